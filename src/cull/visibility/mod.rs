//! Finds the visible set: regions, their groups, their members, then the clusters of those that remain.
//! It knows bounds, and nothing of how anything is drawn.

use wgpu::{BindGroup, BindGroupLayout, BindingResource, ComputePipeline};

use super::bindings::buffers::Buffers;
use super::bindings::uniforms::{Dispatch, Frame, STRIDE, StepId, Uniforms};
use super::scene::Tables;
use super::scene::rows::LANES;
use crate::gpu::bind::{self, READ, UNIFORM, UNIFORM_AT_OFFSET, WRITE};
use crate::gpu::compute::Compute;
use crate::gpu::owned::Owned;
use crate::gpu::{self, shader};

pub(crate) struct VisibilityPasses {
    groups_layout: BindGroupLayout,
    members_layout: BindGroupLayout,
    list_layout: BindGroupLayout,
    clusters_layout: BindGroupLayout,
    dispatch_layout: BindGroupLayout,
    depth_layout: BindGroupLayout,
    /// Bound when a step has no pixels to test.
    no_depth: BindGroup,
    _blank: Owned<wgpu::Texture>,
    cull_regions: ComputePipeline,
    cull_groups: ComputePipeline,
    cull_members: ComputePipeline,
    count_clusters: ComputePipeline,
    list_clusters: ComputePipeline,
    cull_clusters: ComputePipeline,
}

pub(crate) struct VisibilityBindings {
    regions: BindGroup,
    groups: BindGroup,
    members: BindGroup,
    list: BindGroup,
    clusters: BindGroup,
    dispatch: BindGroup,
    dispatch_buffer: wgpu::Buffer,
}

impl VisibilityPasses {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let layout = |label, types: &[_]| bind::layout(device, label, wgpu::ShaderStages::COMPUTE, types);
        let shared = [UNIFORM, UNIFORM_AT_OFFSET, WRITE, UNIFORM, READ, READ, READ, READ, READ, READ];
        let groups_layout = layout("occlux groups", &shared[..9]);
        let members_layout = layout("occlux members", &[&shared[..], &[READ]].concat());
        let clusters_layout = layout("occlux clusters", &[&shared[..], &[WRITE]].concat());
        let list_layout =
            layout("occlux list", &[UNIFORM, UNIFORM_AT_OFFSET, WRITE, READ, READ, READ, WRITE, WRITE]);
        let dispatch_layout = layout("occlux dispatch", &[WRITE]);
        let depth_layout = layout("occlux pixels", &[bind::depth(false)]);
        let usage = wgpu::TextureUsages::TEXTURE_BINDING;
        let blank = gpu::texture(device, "occlux no depth", [1, 1], wgpu::TextureFormat::R32Float, 1, usage);
        let pipeline = |shader: shader::Shader, entry, layouts: &[_]| {
            bind::compute(device, &shader.module(device), entry, layouts)
        };
        Self {
            no_depth: bind::group(
                device,
                &depth_layout,
                [BindingResource::TextureView(&blank.create_view(&Default::default()))],
            ),
            _blank: blank.into(),
            cull_regions: pipeline(shader::CULL_GROUPS, "cull_regions", &[&groups_layout]),
            cull_groups: pipeline(shader::CULL_GROUPS, "cull_groups", &[&groups_layout, &dispatch_layout]),
            cull_members: pipeline(shader::CULL_MEMBERS, "cull_members", &[&members_layout, &depth_layout]),
            count_clusters: pipeline(shader::LIST_CLUSTERS, "count_clusters", &[&list_layout]),
            list_clusters: pipeline(shader::LIST_CLUSTERS, "list_clusters", &[&list_layout]),
            cull_clusters: pipeline(
                shader::CULL_CLUSTERS,
                "cull_clusters",
                &[&clusters_layout, &depth_layout],
            ),
            groups_layout,
            members_layout,
            list_layout,
            clusters_layout,
            dispatch_layout,
            depth_layout,
        }
    }

    pub(crate) fn bind(&self, device: &wgpu::Device, scene: &Tables, view: &Buffers) -> VisibilityBindings {
        let [frame, step, rooms] = Uniforms::bindings(&view.uniforms);
        let whole = wgpu::Buffer::as_entire_binding;
        let group = |layout, head: &[BindingResource<'_>], buffers: &[&wgpu::Buffer]| {
            bind::group(
                device,
                layout,
                head.iter().cloned().chain(buffers.iter().map(|buffer| buffer.as_entire_binding())),
            )
        };
        let state = [frame, step, whole(&view.state), rooms];
        let [of_regions, of_parts] =
            [[&scene.regions, &scene.region_members], [&scene.instances, &scene.parts]].map(|tables| {
                [&state[..], &[tables[0], tables[1], &view.pyramid, &view.given].map(whole)].concat()
            });
        VisibilityBindings {
            regions: group(&self.groups_layout, &of_regions, &[&scene.regions]),
            groups: group(&self.groups_layout, &of_regions, &[&scene.groups]),
            members: group(
                &self.members_layout,
                &of_parts,
                &[&scene.groups, &scene.members, &scene.clusters],
            ),
            list: group(
                &self.list_layout,
                &state[..3],
                &[&scene.seats, &scene.order, &scene.parts, &view.lists, &view.dispatch],
            ),
            clusters: group(&self.clusters_layout, &of_parts, &[&scene.seats, &scene.clusters, &view.lists]),
            dispatch: group(&self.dispatch_layout, &[], &[&view.dispatch]),
            dispatch_buffer: wgpu::Buffer::clone(&view.dispatch),
        }
    }

    /// Binds the depth that a pyramid is made from, if it has one sample for each pixel.
    pub(crate) fn bind_depth(&self, device: &wgpu::Device, depth: &wgpu::TextureView) -> Option<BindGroup> {
        (depth.texture().sample_count() == 1)
            .then(|| bind::group(device, &self.depth_layout, [BindingResource::TextureView(depth)]))
    }

    pub(crate) fn cull_regions(
        &self,
        pass: &mut Compute<'_>,
        bindings: &VisibilityBindings,
        frame: &Frame,
        step: StepId,
    ) {
        pass.bind(0, &bindings.regions, &step.offset());
        pass.run(&self.cull_regions, frame.region_count, frame.row);
    }

    /// Tests the groups, and the members of those that remain.
    pub(crate) fn cull_members(
        &self,
        pass: &mut Compute<'_>,
        bindings: &VisibilityBindings,
        depth: Option<&BindGroup>,
        frame: &Frame,
        step: StepId,
    ) {
        pass.bind(0, &bindings.groups, &step.offset());
        pass.bind(1, &bindings.dispatch, &[]);
        pass.run(&self.cull_groups, (frame.region_count * LANES).min(STRIDE), frame.row);
        pass.bind(0, &bindings.members, &step.offset());
        pass.bind(1, depth.unwrap_or(&self.no_depth), &[]);
        pass.run_indirect(&self.cull_members, &bindings.dispatch_buffer, step.dispatch(Dispatch::Members));
    }

    /// Lists the clusters of the streamed members that passed, and tests them.
    pub(crate) fn cull_clusters(
        &self,
        pass: &mut Compute<'_>,
        bindings: &VisibilityBindings,
        depth: Option<&BindGroup>,
        frame: &Frame,
        step: StepId,
    ) {
        pass.bind(0, &bindings.list, &step.offset());
        pass.run(&self.count_clusters, frame.seat_words, frame.row);
        pass.run(&self.list_clusters, frame.seat_words, frame.row);
        pass.bind(0, &bindings.clusters, &step.offset());
        pass.bind(1, depth.unwrap_or(&self.no_depth), &[]);
        pass.run_indirect(&self.cull_clusters, &bindings.dispatch_buffer, step.dispatch(Dispatch::Clusters));
    }
}
