//! Takes hidden meshes out of Bevy's work lists, on the GPU.
//!
//! A work item names a mesh's *input*, which has its transform, and the *batch* that draws it. A list cannot be shortened there,
//! so a hidden item is pointed at a spare input that fails Bevy's own frustum test. It is put in a spare batch too, since Bevy
//! takes a batch's indices from the input of the first item that it finds in it.

use std::any::TypeId;
use std::mem::offset_of;

use bevy::core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d};
use bevy::core_pipeline::deferred::{AlphaMask3dDeferred, Opaque3dDeferred};
use bevy::core_pipeline::prepass::{AlphaMask3dPrepass, Opaque3dPrepass};
use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::{ScheduleSystem, SystemParam};
use bevy::pbr::{
    MeshCullingData, MeshCullingDataBuffer, MeshFlags, MeshInputUniform, MeshUniform, Shadow, Transmissive3d,
};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::{
    BatchedInstanceBuffers, PhaseIndirectParametersBuffers, PreprocessWorkItem, PreprocessWorkItemBuffers,
};
use bevy::render::render_phase::PhaseItem;
use bevy::render::render_resource::BindGroupEntries;
use bevy::render::view::RetainedViewEntity;
use bytemuck::{Pod, Zeroable};
use occlux::wgpu;

use super::tally::Pass;
use crate::render::Occlusion;
use crate::render::cameras::CASTER_LAYER;

const WORKGROUP_SIZE: u32 = 64;

const _: () =
    assert!(size_of::<PreprocessWorkItem>() == 8 && offset_of!(PreprocessWorkItem, input_index) == 0);
const _: () = assert!(size_of::<MeshCullingData>() == 32 && size_of::<MeshInputUniform>().is_multiple_of(16));

/// As in `filter.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    clip_from_world: [f32; 16],
    spare_input: u32,
    spare_batch: u32,
    item_count: u32,
    layer: u32,
    first_word: u32,
    counts: u32,
    padding: [u32; 2],
}

#[derive(SystemParam)]
pub(in crate::render) struct WorkLists<'w> {
    instances: Res<'w, BatchedInstanceBuffers<MeshUniform, MeshInputUniform>>,
    culling_data: Res<'w, MeshCullingDataBuffer>,
}

/// One of Bevy's views, and what the culler found visible in it.
pub(super) struct Job<'a> {
    pub(super) view: RetainedViewEntity,
    pub(super) layer: u32,
    pub(super) clip_from_world: Mat4,
    /// From [`occlux::Culler::visible_bits`].
    pub(super) bits: (&'a wgpu::Buffer, u32),
}

pub(in crate::render) struct Filter {
    device: wgpu::Device,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    spare_input: Option<u32>,
    /// The phases that are filtered, by their type.
    phases: HashMap<TypeId, FilteredPhase>,
}

struct FilteredPhase {
    pass: Pass,
    /// In this frame, for the meshes with indices and for those without.
    spare_batches: [u32; 2],
}

/// The systems that reserve the spares, before Bevy makes its batches.
///
/// These are Bevy's own phases. Any other, such as one that draws outlines through walls, is left whole.
pub(in crate::render) fn reserve_spares() -> ScheduleConfigs<ScheduleSystem> {
    (
        reserve_input,
        reserve_batches::<Opaque3d>(Pass::Main),
        reserve_batches::<AlphaMask3d>(Pass::Main),
        reserve_batches::<Transmissive3d>(Pass::Main),
        reserve_batches::<Transparent3d>(Pass::Main),
        reserve_batches::<Opaque3dDeferred>(Pass::Main),
        reserve_batches::<AlphaMask3dDeferred>(Pass::Main),
        reserve_batches::<Opaque3dPrepass>(Pass::Prepass),
        reserve_batches::<AlphaMask3dPrepass>(Pass::Prepass),
        reserve_batches::<Shadow>(Pass::Shadows),
    )
        .chain()
}

fn reserve_input(
    mut occlusion: ResMut<Occlusion>,
    mut instances: ResMut<BatchedInstanceBuffers<MeshUniform, MeshInputUniform>>,
    mut culling_data: ResMut<MeshCullingDataBuffer>,
) {
    occlusion.filter.spare_input.get_or_insert_with(|| {
        let input = instances.current_input_buffer.add(MeshInputUniform {
            world_from_local: [Vec4::X, Vec4::Y, Vec4::Z],
            flags: MeshFlags::LOD_INDEX_MASK.bits(),
            ..default()
        });
        // A box that is inside out by this much is outside every plane.
        culling_data.grow(input + 1);
        culling_data
            .set(input, MeshCullingData { aabb_center: Vec4::ZERO, aabb_half_extents: Vec4::splat(-1e30) });
        input
    });
}

fn reserve_batches<P: PhaseItem>(pass: Pass) -> ScheduleConfigs<ScheduleSystem> {
    let reserve = move |mut occlusion: ResMut<Occlusion>,
                        mut batches: If<ResMut<PhaseIndirectParametersBuffers<P>>>| {
        let spare_batches = [true, false].map(|is_indexed| batches.buffers.allocate(is_indexed, 1));
        occlusion.filter.phases.insert(TypeId::of::<P>(), FilteredPhase { pass, spare_batches });
    };
    reserve.into_configs()
}

impl Filter {
    pub(in crate::render) fn new(device: &wgpu::Device) -> Self {
        let constants = [
            ("WORKGROUP_SIZE", WORKGROUP_SIZE as usize),
            ("CASTER_LAYER", CASTER_LAYER as usize),
            ("INPUT_VECTORS", size_of::<MeshInputUniform>() / 16),
            ("INPUT_TRANSFORM_VECTOR", offset_of!(MeshInputUniform, world_from_local) / 16),
            ("INPUT_INDEX_COUNT_WORD", offset_of!(MeshInputUniform, index_count) / 4),
        ];
        let constants = constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat();
        let label = Some("occlux filter");
        let source = wgpu::ShaderSource::Wgsl((constants + include_str!("filter.wgsl")).into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: default(),
            cache: None,
        });
        let layout = pipeline.get_bind_group_layout(0);
        Self { device: device.clone(), pipeline, layout, spare_input: None, phases: default() }
    }

    pub(super) fn run(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        jobs: &[Job<'_>],
        lists: &WorkLists,
        slots: &wgpu::Buffer,
        tally: &wgpu::Buffer,
    ) {
        let inputs = lists.instances.current_input_buffer.buffer().buffer();
        let (Some(spare_input), Some(inputs), Some(bounds)) =
            (self.spare_input, inputs, lists.culling_data.buffer())
        else {
            return;
        };
        let label = Some("occlux filter");
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes: None });
        pass.set_pipeline(&self.pipeline);
        for (job, (id, phase)) in
            jobs.iter().flat_map(|job| self.phases.iter().map(move |phase| (job, phase)))
        {
            let buffers = lists
                .instances
                .phase_instance_buffers
                .get(id)
                .and_then(|it| it.work_item_buffers.get(&job.view));
            let Some(PreprocessWorkItemBuffers::Indirect { indexed, non_indexed, .. }) = buffers else {
                continue;
            };
            for (items, spare_batch) in [indexed, non_indexed].into_iter().zip(phase.spare_batches) {
                let Some(buffer) = items.buffer().filter(|_| !items.is_empty()) else { continue };
                let (item_count, (visible, first_word)) = (items.len() as u32, job.bits);
                let parameters = Parameters {
                    clip_from_world: job.clip_from_world.to_cols_array(),
                    spare_input,
                    spare_batch,
                    item_count,
                    layer: job.layer,
                    first_word,
                    counts: phase.pass as u32,
                    padding: default(),
                };
                let entries = BindGroupEntries::sequential((
                    buffer.as_entire_binding(),
                    slots.as_entire_binding(),
                    visible.as_entire_binding(),
                    inputs.as_entire_binding(),
                    bounds.as_entire_binding(),
                    tally.as_entire_binding(),
                ));
                let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label,
                    layout: &self.layout,
                    entries: &entries,
                });
                pass.set_bind_group(0, &group, &[]);
                pass.set_immediates(0, bytemuck::bytes_of(&parameters));
                pass.dispatch_workgroups(item_count.div_ceil(WORKGROUP_SIZE), 1, 1);
            }
        }
    }
}
