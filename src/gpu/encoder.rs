//! The commands that a render pass and a render bundle share. wgpu's own trait for this would have
//! every buffer outlive a pass, which only a bundle needs.

use wgpu::{BindGroup, Buffer, IndexFormat};

/// One indirect draw's arguments.
pub(crate) struct Arguments<'a> {
    pub(crate) buffer: &'a Buffer,
    pub(crate) offset: u64,
    pub(crate) is_indexed: bool,
    /// A draw count that limits nothing. wgpu checks the arguments of a pass's plain indirect draws with a new buffer, a
    /// dispatch and three barriers, and leaves those with a count alone. Ours are within their buffers as they are made.
    pub(crate) no_limit: Option<&'a Buffer>,
}

pub(crate) trait DrawEncoder<'a> {
    fn indices(&mut self, buffer: &'a Buffer);
    fn bind(&mut self, index: u32, group: &'a BindGroup, offset: u32);
    fn issue(&mut self, arguments: Arguments<'a>);
}

impl<'a> DrawEncoder<'a> for wgpu::RenderPass<'_> {
    fn indices(&mut self, buffer: &'a Buffer) {
        self.set_index_buffer(buffer.slice(..), IndexFormat::Uint32);
    }

    fn bind(&mut self, index: u32, group: &'a BindGroup, offset: u32) {
        self.set_bind_group(index, group, &[offset]);
    }

    fn issue(&mut self, Arguments { buffer, offset, is_indexed, no_limit }: Arguments<'a>) {
        match (is_indexed, no_limit) {
            (true, Some(count)) => self.multi_draw_indexed_indirect_count(buffer, offset, count, 0, 1),
            (false, Some(count)) => self.multi_draw_indirect_count(buffer, offset, count, 0, 1),
            (true, None) => self.draw_indexed_indirect(buffer, offset),
            (false, None) => self.draw_indirect(buffer, offset),
        }
    }
}

impl<'a> DrawEncoder<'a> for wgpu::RenderBundleEncoder<'a> {
    fn indices(&mut self, buffer: &'a Buffer) {
        self.set_index_buffer(buffer.slice(..), IndexFormat::Uint32);
    }

    fn bind(&mut self, index: u32, group: &'a BindGroup, offset: u32) {
        self.set_bind_group(index, group, &[offset]);
    }

    fn issue(&mut self, Arguments { buffer, offset, is_indexed, .. }: Arguments<'a>) {
        if is_indexed {
            self.draw_indexed_indirect(buffer, offset)
        } else {
            self.draw_indirect(buffer, offset)
        }
    }
}
