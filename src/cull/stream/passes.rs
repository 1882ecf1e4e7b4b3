//! Lists the clusters of the members that passed and, once those are tested, sorts the blended ones and writes the
//! indices of all that are visible.

use wgpu::BindGroup;

use super::layout::{CALL_ARGUMENTS_AT, StreamBuffers};
use super::tables::StreamTables;
use crate::cull::bindings::Binding::*;
use crate::cull::kernel::{Kernel, StepRecorder};
use crate::cull::uniforms;
use crate::gpu::bind::{self, READ, UNIFORM_AT_OFFSET};
use crate::gpu::owned::Owned;
use crate::gpu::shader::Shader;
use crate::gpu::sort::Sort;
use crate::gpu::{self, WORKGROUP};

/// One workgroup counts and lists up to this many words of ranks, which spares a dispatch.
const FEW_WORDS: u32 = 8 * WORKGROUP;

pub(crate) struct StreamPasses {
    count: Kernel,
    list: Kernel,
    count_and_list: Kernel,
    sort: Sort,
    place_sorted: Kernel,
    widen: Kernel,
    emit: Kernel,
    no_limit: Option<Owned<wgpu::Buffer>>,
    /// What `decode.wgsl` binds in a vertex shader.
    pub(crate) draw_layout: wgpu::BindGroupLayout,
}

/// A view's bind groups for the sort and for drawing.
pub(crate) struct StreamBindings {
    sort: BindGroup,
    pub(super) draw: BindGroup,
    /// A draw count that limits nothing, if the device takes counts.
    pub(super) no_limit: Option<Owned<wgpu::Buffer>>,
}

impl StreamPasses {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let list = &Shader::at("cull/stream/list.wgsl").module(device);
        let emit = &Shader::at("cull/stream/emit.wgsl").module(device);
        let for_drawing = [UNIFORM_AT_OFFSET, READ, READ, READ];
        let listing =
            |name| Kernel::new(device, list, name, &[Parts, StreamMembers, Order], &[State, Dispatch, Lists]);
        let has_counts = device.features().contains(wgpu::Features::MULTI_DRAW_INDIRECT_COUNT);
        let no_limit =
            || gpu::buffer_with(device, "occlux no limit", &[u32::MAX], wgpu::BufferUsages::INDIRECT).into();
        Self {
            no_limit: has_counts.then(no_limit),
            count: Kernel::new(device, list, "count_clusters", &[StreamMembers, Order], &[State]),
            list: listing("list_clusters"),
            count_and_list: listing("count_and_list_clusters"),
            sort: Sort::new(device),
            place_sorted: Kernel::new(device, emit, "place_sorted", &[Clusters], &[State, Lists]),
            widen: Kernel::new(
                device,
                emit,
                "widen_stream",
                &[Parts, StreamMembers, Clusters],
                &[State, Lists],
            ),
            emit: Kernel::new(
                device,
                emit,
                "emit_stream",
                &[Order, Clusters],
                &[State, Lists, Indices, Calls],
            ),
            draw_layout: bind::layout(device, "occlux stream", wgpu::ShaderStages::VERTEX, &for_drawing),
        }
    }

    pub(crate) fn bind(
        &self,
        device: &wgpu::Device,
        tables: &StreamTables,
        view: &StreamBuffers,
    ) -> StreamBindings {
        let [members, _, clusters] = tables.tables();
        let call = bind::part(&view.calls, 0, CALL_ARGUMENTS_AT as usize * 4);
        let read = [&view.lists, members, clusters].map(wgpu::Buffer::as_entire_binding);
        StreamBindings {
            no_limit: self.no_limit.clone(),
            sort: self.sort.bind(device, &view.lists),
            draw: bind::group(device, &self.draw_layout, std::iter::once(call).chain(read)),
        }
    }

    pub(crate) fn list(&self, step: &mut StepRecorder<'_>) {
        let words = step.step.stream.word_count;
        if words <= FEW_WORDS {
            return step.run(&self.count_and_list, words.min(WORKGROUP));
        }
        step.run(&self.count, words);
        step.run(&self.list, words);
    }

    pub(crate) fn sort(&self, step: &mut StepRecorder<'_>, bindings: &StreamBindings) {
        let most_sorted = step.step.stream.sort_capacity;
        if most_sorted > 0 && step.plan.goal.is_last_phase() {
            let size = (step.dispatch, step.id.dispatch(uniforms::Dispatch::Sort));
            self.sort.record(&mut step.pass, &bindings.sort, most_sorted, size);
            step.run_indirect(&self.place_sorted, uniforms::Dispatch::Sort);
        }
    }

    /// Adds to the retest's clusters those of the first phase that are visible.
    pub(crate) fn widen(&self, step: &mut StepRecorder<'_>) {
        step.run_over_clusters(&self.widen);
    }

    pub(crate) fn emit(&self, step: &mut StepRecorder<'_>) {
        step.run_over_clusters(&self.emit);
    }
}
