//! The bind group that every pass of a frame has at index 0.

use wgpu::{BindingResource, ShaderStages};

use super::Renderer;
use crate::cull::view::View;
use crate::gpu::bind;

pub(super) struct FrameBindings {
    pub(super) layout: wgpu::BindGroupLayout,
    /// For the shadow pass, and for the main passes.
    cached: [Option<Cached>; 2],
}

/// A bind group, with those of its resources that can be replaced.
struct Cached {
    buffers: [wgpu::Buffer; 8],
    shadow_map: wgpu::TextureView,
    bind_group: wgpu::BindGroup,
}

impl FrameBindings {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let shadow_map = bind::texture(wgpu::TextureSampleType::Depth, false);
        let shadow_sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let runs: [(_, &[_]); 3] = [
            (ShaderStages::VERTEX_FRAGMENT, &[bind::UNIFORM]),
            (ShaderStages::VERTEX, &[bind::READ; 5]),
            (ShaderStages::FRAGMENT, &[shadow_map, shadow_sampler, bind::READ, bind::READ, bind::READ]),
        ];
        Self { layout: bind::layout_by_stage(device, "occlux frame", &runs), cached: [None, None] }
    }
}

impl Renderer {
    /// The shadow pass cannot bind the map that it draws, so it goes without.
    pub(super) fn frame_bind_group(&mut self, view: &View, with_shadow_map: bool) -> &wgpu::BindGroup {
        let [positions, uvs, normals_and_colors] = self.vertices.buffers();
        let [materials, maps] = self.materials.buffers();
        let instances = self.culler.instance_buffer();
        let (lamps, light_lists) = (self.lamps.buffer(), view.light_lists());
        let buffers = [instances, materials, positions, uvs, normals_and_colors, maps, lamps, light_lists];
        let shadow_map =
            if with_shadow_map { self.shadow.map_or_stand_in() } else { &self.shadow.stand_in.1 };

        let cached = &mut self.bindings.cached[usize::from(with_shadow_map)];
        cached.take_if(|cached| (cached.buffers.each_ref(), &cached.shadow_map) != (buffers, shadow_map));
        let make = || {
            let resources = [
                self.uniform.as_entire_binding(),
                instances.as_entire_binding(),
                materials.as_entire_binding(),
                positions.as_entire_binding(),
                uvs.as_entire_binding(),
                normals_and_colors.as_entire_binding(),
                BindingResource::TextureView(shadow_map),
                BindingResource::Sampler(&self.shadow.sampler),
                lamps.as_entire_binding(),
                maps.as_entire_binding(),
                light_lists.as_entire_binding(),
            ];
            let bind_group = bind::group(&self.device, &self.bindings.layout, resources);
            Cached { buffers: buffers.map(Clone::clone), shadow_map: shadow_map.clone(), bind_group }
        };
        &cached.get_or_insert_with(make).bind_group
    }
}
