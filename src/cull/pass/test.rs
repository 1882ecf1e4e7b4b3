//! Tests groups, then the members of those that remain.

use wgpu::BindingResource;

use super::frame::{Frame, StepId, Uniforms};
use crate::cull::scene::Scene;
use crate::cull::view::buffers::Buffers;
use crate::gpu::bind::{self, READ, UNIFORM, UNIFORM_AT_OFFSET, WRITE};
use crate::gpu::shader;

/// Words of the dispatch buffer for each step.
pub(crate) const DISPATCH_WORDS: u32 = 4;

pub(crate) struct Test {
    layout: wgpu::BindGroupLayout,
    dispatch_layout: wgpu::BindGroupLayout,
    depth_layout: wgpu::BindGroupLayout,
    /// Bound when a step has no pixels to test.
    no_depth: wgpu::BindGroup,
    groups: wgpu::ComputePipeline,
    members: wgpu::ComputePipeline,
}

pub(crate) struct Bindings {
    main: wgpu::BindGroup,
    /// Apart, because a dispatch cannot write to the buffer that it takes its size from.
    dispatch: wgpu::BindGroup,
    dispatch_buffer: wgpu::Buffer,
}

impl Test {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let stage = wgpu::ShaderStages::COMPUTE;
        let types = [UNIFORM, UNIFORM_AT_OFFSET, UNIFORM, READ, READ, READ, READ, READ, READ, WRITE];
        let layout = bind::layout(device, "occlux test", stage, &types);
        let dispatch_layout = bind::layout(device, "occlux dispatch", stage, &[WRITE]);
        let depth_layout = bind::layout(device, "occlux pixels", stage, &[bind::depth(false)]);
        let usage = wgpu::TextureUsages::TEXTURE_BINDING;
        let blank =
            crate::gpu::texture(device, "occlux no depth", [1, 1], wgpu::TextureFormat::R32Float, 1, usage);
        let module = shader::TEST.module(device);
        Self {
            no_depth: bind::group(
                device,
                &depth_layout,
                [BindingResource::TextureView(&blank.create_view(&Default::default()))],
            ),
            groups: bind::compute(device, &module, "test_groups", &[&layout, &dispatch_layout]),
            members: bind::compute(device, &module, "test_members", &[&layout, &depth_layout]),
            depth_layout,
            layout,
            dispatch_layout,
        }
    }

    pub(crate) fn bind(&self, device: &wgpu::Device, scene: &Scene, view: &Buffers) -> Bindings {
        let [frame, step, rooms] = Uniforms::bindings(&view.uniforms);
        let [groups, members, instances, parts, ..] = scene.tables().map(wgpu::Buffer::as_entire_binding);
        let [pyramid, refused, state] =
            [&view.pyramid, &view.refused, &view.state].map(wgpu::Buffer::as_entire_binding);
        let resources = [frame, step, rooms, groups, members, instances, parts, pyramid, refused, state];
        Bindings {
            main: bind::group(device, &self.layout, resources),
            dispatch: bind::group(device, &self.dispatch_layout, [view.dispatch.as_entire_binding()]),
            dispatch_buffer: view.dispatch.clone(),
        }
    }

    /// Binds the depth that a pyramid is made from, if it has one sample for each pixel.
    pub(crate) fn bind_depth(
        &self,
        device: &wgpu::Device,
        depth: &wgpu::TextureView,
    ) -> Option<wgpu::BindGroup> {
        (depth.texture().sample_count() == 1)
            .then(|| bind::group(device, &self.depth_layout, [BindingResource::TextureView(depth)]))
    }

    pub(crate) fn record(
        &self,
        pass: &mut wgpu::ComputePass<'_>,
        bindings: &Bindings,
        depth: Option<&wgpu::BindGroup>,
        frame: &Frame,
        step: StepId,
    ) {
        pass.set_bind_group(0, &bindings.main, &step.offset());
        pass.set_bind_group(1, &bindings.dispatch, &[]);
        super::dispatch(pass, &self.groups, frame.group_count, frame.row);
        pass.set_pipeline(&self.members);
        pass.set_bind_group(1, depth.unwrap_or(&self.no_depth), &[]);
        pass.dispatch_workgroups_indirect(
            &bindings.dispatch_buffer,
            u64::from(step as u32 * DISPATCH_WORDS * 4),
        );
    }
}
