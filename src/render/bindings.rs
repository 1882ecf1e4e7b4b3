//! The bind group that every pass of a frame has at index 0.

use wgpu::ShaderStages;

use super::Renderer;
use crate::cull::view::View;
use crate::gpu::bind;

pub(super) struct FrameBindings {
    pub(super) layout: wgpu::BindGroupLayout,
    /// With those of its buffers that can be replaced.
    cached: Option<([wgpu::Buffer; 8], wgpu::BindGroup)>,
}

impl FrameBindings {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let runs: [(_, &[_]); 3] = [
            (ShaderStages::VERTEX_FRAGMENT, &[bind::UNIFORM]),
            (ShaderStages::VERTEX, &[bind::READ; 5]),
            (ShaderStages::FRAGMENT, &[bind::READ; 3]),
        ];
        Self { layout: bind::layout_by_stage(device, "occlux frame", &runs), cached: None }
    }
}

impl Renderer {
    pub(super) fn frame_bind_group(&mut self, view: &View) -> &wgpu::BindGroup {
        let [positions, uvs, normals_and_colors] = self.vertices.buffers();
        let [materials, maps] = self.materials.buffers();
        let instances = self.culler.instance_buffer();
        let (lamps, light_lists) = (self.lamps.buffer(), view.light_lists());
        let buffers = [instances, materials, positions, uvs, normals_and_colors, lamps, maps, light_lists];

        self.bindings.cached.take_if(|(bound, _)| bound.each_ref() != buffers);
        let make = || {
            let resources =
                std::iter::once(&*self.uniform).chain(buffers).map(wgpu::Buffer::as_entire_binding);
            (buffers.map(Clone::clone), bind::group(&self.device, &self.bindings.layout, resources))
        };
        &self.bindings.cached.get_or_insert_with(make).1
    }
}
