//! Draws lines.

use bytemuck::{Pod, Zeroable};
use wgpu::{BufferUsages, CompareFunction};

use super::lines::{Lines, Vertex};
use super::pipeline::PassFormat;
use crate::core::camera::{Camera, DepthOrder};
use crate::gpu::owned::Owned;
use crate::gpu::{self, bind, shader};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Sight {
    clip_from_eye: [f32; 16],
    eye: [f32; 3],
    is_linear: u32,
}

/// Draws [`Lines`], one pixel wide, into passes of one format.
#[derive(Debug)]
pub struct LinePainter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    format: PassFormat,
    sight: Owned<wgpu::Buffer>,
    bindings: wgpu::BindGroup,
    vertices: Owned<wgpu::Buffer>,
    /// For reversed depth, for ordinary depth, and for lines on top.
    pipelines: [wgpu::RenderPipeline; 3],
}

impl LinePainter {
    /// A painter on the host's device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: PassFormat) -> Self {
        let layout = bind::layout(device, "occlux lines", wgpu::ShaderStages::VERTEX, &[bind::UNIFORM]);
        let module = shader::Shader::at("debug/lines.wgsl").module(device);
        let attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4];
        let buffers =
            [bind::vertex_buffer(size_of::<Vertex>() as u64, wgpu::VertexStepMode::Vertex, &attributes)];
        let tests = [DepthOrder::Reversed.compare(), DepthOrder::Ordinary.compare(), CompareFunction::Always];
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let sight = Owned::from(gpu::buffer(device, "occlux lines", size_of::<Sight>() as u64, usage));
        Self {
            device: device.clone(),
            queue: queue.clone(),
            format,
            bindings: bind::group(device, &layout, [sight.as_entire_binding()]),
            sight,
            vertices: vertex_buffer(device, 0).into(),
            pipelines: tests.map(|test| {
                format.pipeline(device, (&module, &layout), &buffers, wgpu::PrimitiveTopology::LineList, test)
            }),
        }
    }

    /// Uploads the lines and draws them. Any that do not fit the device's largest buffer are left out.
    ///
    /// The upload goes through the queue, so a painter draws once for each submission. Give each
    /// view its own.
    pub fn draw(&mut self, pass: &mut wgpu::RenderPass<'_>, lines: &Lines, camera: &Camera) {
        const STRIDE: u64 = size_of::<Vertex>() as u64;
        let needed = (lines.in_scene.len() + lines.on_top.len()) as u64 * STRIDE;
        if needed > self.vertices.size() {
            let size = needed.next_power_of_two().min(self.device.limits().max_buffer_size);
            if size > self.vertices.size() {
                // Its last draw is submitted, or the upload would spoil that anyway.
                std::mem::replace(&mut self.vertices, vertex_buffer(&self.device, size).into()).destroy();
            }
        }
        let sight = Sight {
            clip_from_eye: camera.clip_from_eye().to_cols_array(),
            eye: camera.eye().into(),
            is_linear: self.format.is_linear(),
        };
        self.queue.write_buffer(&self.sight, 0, bytemuck::bytes_of(&sight));
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));

        let [reversed, ordinary, on_top] = &self.pipelines;
        let in_scene = if camera.depth_order() == DepthOrder::Reversed { reversed } else { ordinary };
        let (room, mut start) = ((self.vertices.size() / STRIDE).min(u32::MAX.into()) as usize & !1, 0);
        for (pipeline, vertices) in [(in_scene, &lines.in_scene), (on_top, &lines.on_top)] {
            let count = vertices.len().min(room - start);
            // A browser warns of an empty draw.
            if count == 0 {
                continue;
            }
            let bytes = bytemuck::cast_slice(&vertices[..count]);
            self.queue.write_buffer(&self.vertices, start as u64 * STRIDE, bytes);
            pass.set_pipeline(pipeline);
            pass.draw(start as u32..(start + count) as u32, 0..1);
            start += count;
        }
    }
}

fn vertex_buffer(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    gpu::buffer(device, "occlux lines", size, BufferUsages::VERTEX | BufferUsages::COPY_DST)
}

#[cfg(test)]
#[test]
fn sight_matches_the_shader() {
    shader::tests::assert_layout!(shader::Shader::at("debug/lines.wgsl"), "Sight", Sight, clip_from_eye eye is_linear);
}
