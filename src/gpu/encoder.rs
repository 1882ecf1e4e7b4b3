//! The commands that a render pass and a render bundle share. wgpu's own trait for this would have
//! every buffer outlive a pass, which only a bundle needs.

use wgpu::{BindGroup, Buffer, IndexFormat};

pub(crate) trait DrawEncoder<'a> {
    fn indices(&mut self, buffer: &'a Buffer);
    fn bind(&mut self, index: u32, group: &'a BindGroup, offset: u32);
    /// `count` is where the same buffer holds a 1, for a pass to draw by. A bundle cannot.
    fn indexed(&mut self, arguments: &'a Buffer, offset: u64, count: Option<u64>);
    fn unindexed(&mut self, arguments: &'a Buffer, offset: u64, count: Option<u64>);
}

macro_rules! state {
    () => {
        fn indices(&mut self, buffer: &'a Buffer) {
            self.set_index_buffer(buffer.slice(..), IndexFormat::Uint32);
        }

        fn bind(&mut self, index: u32, group: &'a BindGroup, offset: u32) {
            self.set_bind_group(index, group, &[offset]);
        }
    };
}

impl<'a> DrawEncoder<'a> for wgpu::RenderPass<'_> {
    state!();

    fn indexed(&mut self, arguments: &'a Buffer, offset: u64, count: Option<u64>) {
        match count {
            Some(at) => self.multi_draw_indexed_indirect_count(arguments, offset, arguments, at, 1),
            None => self.draw_indexed_indirect(arguments, offset),
        }
    }

    fn unindexed(&mut self, arguments: &'a Buffer, offset: u64, count: Option<u64>) {
        match count {
            Some(at) => self.multi_draw_indirect_count(arguments, offset, arguments, at, 1),
            None => self.draw_indirect(arguments, offset),
        }
    }
}

impl<'a> DrawEncoder<'a> for wgpu::RenderBundleEncoder<'a> {
    state!();

    fn indexed(&mut self, arguments: &'a Buffer, offset: u64, _: Option<u64>) {
        self.draw_indexed_indirect(arguments, offset);
    }

    fn unindexed(&mut self, arguments: &'a Buffer, offset: u64, _: Option<u64>) {
        self.draw_indirect(arguments, offset);
    }
}
