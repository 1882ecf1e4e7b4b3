//! The commands that a render pass and a render bundle share. wgpu's own trait for this would have
//! every buffer outlive a pass, which only a bundle needs.

use wgpu::{BindGroup, Buffer, IndexFormat};

pub(crate) trait DrawEncoder<'a> {
    fn indices(&mut self, buffer: &'a Buffer);
    fn bind(&mut self, index: u32, group: &'a BindGroup, offset: u32);
    fn indexed(&mut self, arguments: &'a Buffer, offset: u64);
    fn unindexed(&mut self, arguments: &'a Buffer, offset: u64);
}

macro_rules! implement {
    ($($encoder:ty),+) => {$(
        impl<'a> DrawEncoder<'a> for $encoder {
            fn indices(&mut self, buffer: &'a Buffer) {
                self.set_index_buffer(buffer.slice(..), IndexFormat::Uint32);
            }

            fn bind(&mut self, index: u32, group: &'a BindGroup, offset: u32) {
                self.set_bind_group(index, group, &[offset]);
            }

            fn indexed(&mut self, arguments: &'a Buffer, offset: u64) {
                self.draw_indexed_indirect(arguments, offset);
            }

            fn unindexed(&mut self, arguments: &'a Buffer, offset: u64) {
                self.draw_indirect(arguments, offset);
            }
        }
    )+};
}
implement!(wgpu::RenderPass<'_>, wgpu::RenderBundleEncoder<'a>);
