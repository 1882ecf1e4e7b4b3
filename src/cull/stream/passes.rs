//! Lists the clusters of the members that passed and, once those are tested, sorts the blended ones and writes the
//! indices of all that are visible.

use wgpu::BindGroup;

use super::layout::{CALL_ARGUMENTS_AT, StreamBuffers};
use super::tables::StreamTables;
use crate::cull::bindings::Binding::*;
use crate::cull::kernel::{Kernel, StepRecorder};
use crate::cull::uniforms;
use crate::gpu::bind::{self, READ, UNIFORM_AT_OFFSET};
use crate::gpu::shader::Shader;
use crate::gpu::sort::Sort;

pub(crate) struct StreamPasses {
    count: Kernel,
    list: Kernel,
    sort: Sort,
    place_sorted: Kernel,
    widen: Kernel,
    emit: Kernel,
    /// What `decode.wgsl` binds in a vertex shader.
    pub(crate) draw_layout: wgpu::BindGroupLayout,
}

/// A view's bind groups for the sort and for drawing.
pub(crate) struct StreamBindings {
    sort: BindGroup,
    pub(super) draw: BindGroup,
}

impl StreamPasses {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let list = &Shader::at("cull/stream/list.wgsl").module(device);
        let emit = &Shader::at("cull/stream/emit.wgsl").module(device);
        let for_drawing = [UNIFORM_AT_OFFSET, READ, READ, READ];
        Self {
            count: Kernel::new(device, list, "count_clusters", &[StreamMembers, Order], &[State]),
            list: Kernel::new(
                device,
                list,
                "list_clusters",
                &[Parts, StreamMembers, Order],
                &[State, Dispatch, Lists],
            ),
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
            sort: self.sort.bind(device, &view.lists),
            draw: bind::group(device, &self.draw_layout, std::iter::once(call).chain(read)),
        }
    }

    pub(crate) fn list(&self, step: &mut StepRecorder<'_>) {
        let words = step.step.stream.word_count;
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
        step.run_indirect(&self.widen, uniforms::Dispatch::Clusters);
    }

    pub(crate) fn emit(&self, step: &mut StepRecorder<'_>) {
        step.run_indirect(&self.emit, uniforms::Dispatch::Clusters);
    }
}
