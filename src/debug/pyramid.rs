//! Shows a level of a view's pyramid.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::pipeline::PassFormat;
use crate::cull::view::PyramidLevel;
use crate::gpu::owned::Owned;
use crate::gpu::{self, bind, shader};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Level {
    span: [f32; 2],
    size: [u32; 2],
    offset: u32,
    is_linear: u32,
}

/// Fills a pass's viewport with a [`PyramidLevel`] of the Hi-Z pyramid: pale where near, violet where
/// far, and black where it hides nothing.
#[doc(alias("Hi-Z", "HiZ", "HZB"))]
#[derive(Debug)]
pub struct PyramidPainter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    format: PassFormat,
    level: Owned<wgpu::Buffer>,
    layout: wgpu::BindGroupLayout,
    /// The bindings, with the pyramid that is in them.
    bindings: Option<(wgpu::Buffer, wgpu::BindGroup)>,
    pipeline: wgpu::RenderPipeline,
}

impl PyramidPainter {
    /// A painter on the host's device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: PassFormat) -> Self {
        let stage = wgpu::ShaderStages::FRAGMENT;
        let layout = bind::layout(device, "occlux pyramid level", stage, &[bind::UNIFORM, bind::READ]);
        let module = shader::Shader::at("debug/pyramid.wgsl").module(device);
        let (topology, test) = (wgpu::PrimitiveTopology::TriangleList, wgpu::CompareFunction::Always);
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        Self {
            device: device.clone(),
            queue: queue.clone(),
            format,
            level: gpu::buffer(device, "occlux pyramid level", size_of::<Level>() as u64, usage).into(),
            pipeline: format.pipeline(device, (&module, &layout), &[], topology, test),
            layout,
            bindings: None,
        }
    }

    /// Draws a level of a view that was culled for a viewport of `size` pixels. Like a
    /// [`LinePainter`](super::LinePainter), it draws once for each submission.
    pub fn draw(&mut self, pass: &mut wgpu::RenderPass<'_>, level: PyramidLevel<'_>, size: [u32; 2]) {
        let uniform = Level {
            span: size.map(|pixels| pixels as f32 / level.texel_size as f32),
            size: [level.width, level.height],
            offset: level.offset,
            is_linear: self.format.is_linear(),
        };
        self.queue.write_buffer(&self.level, 0, bytemuck::bytes_of(&uniform));
        self.bindings.take_if(|(buffer, _)| buffer != level.buffer);
        let (_, bindings) = self.bindings.get_or_insert_with(|| {
            let resources = [self.level.as_entire_binding(), level.buffer.as_entire_binding()];
            (level.buffer.clone(), bind::group(&self.device, &self.layout, resources))
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}

#[cfg(test)]
#[test]
fn level_matches_the_shader() {
    shader::tests::assert_layout!(shader::Shader::at("debug/pyramid.wgsl"), "Level", Level, span size offset is_linear);
}
