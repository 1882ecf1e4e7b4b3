//! Sorts the blended clusters, writes the indices of all that are visible, and draws them.

use wgpu::{BindGroup, BindGroupLayout};

use crate::cull::bindings::buffers::Buffers;
use crate::cull::bindings::layout::{CALL_ARGUMENTS_AT, CALL_COUNT_AT, CALL_WORDS};
use crate::cull::bindings::uniforms::{Dispatch, Step, StepFlags, StepId, Uniforms};
use crate::cull::scene::Tables;
use crate::gpu::bind::{self, READ, UNIFORM, UNIFORM_AT_OFFSET, WRITE};
use crate::gpu::compute::Compute;
use crate::gpu::encoder::DrawEncoder;
use crate::gpu::shader;
use crate::gpu::sort::Sort;

pub(crate) struct EmitStream {
    layout: BindGroupLayout,
    /// What `stream.wgsl` binds.
    pub(crate) draw_layout: BindGroupLayout,
    sort: Sort,
    fill_sorted: wgpu::ComputePipeline,
    emit: wgpu::ComputePipeline,
}

pub(crate) struct StreamBindings {
    sort: BindGroup,
    emit: BindGroup,
    draw: BindGroup,
    view: Buffers,
}

impl EmitStream {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let types = [UNIFORM, UNIFORM_AT_OFFSET, WRITE, READ, READ, WRITE, WRITE, WRITE];
        let layout = bind::layout(device, "occlux emit stream", wgpu::ShaderStages::COMPUTE, &types);
        let module = shader::EMIT_STREAM.module(device);
        let [fill_sorted, emit] =
            ["fill_sorted", "emit_stream"].map(|entry| bind::compute(device, &module, entry, &[&layout]));
        let draw_layout = bind::layout(
            device,
            "occlux stream",
            wgpu::ShaderStages::VERTEX,
            &[UNIFORM_AT_OFFSET, READ, READ, READ],
        );
        Self { layout, draw_layout, sort: Sort::new(device), fill_sorted, emit }
    }

    pub(crate) fn bind(&self, device: &wgpu::Device, scene: &Tables, view: &Buffers) -> StreamBindings {
        let ([frame, step, _], whole) = (Uniforms::bindings(&view.uniforms), wgpu::Buffer::as_entire_binding);
        let written = [&view.state, &scene.order, &scene.clusters, &view.lists, &view.indices, &view.calls];
        let call = bind::part(&view.calls, 0, CALL_ARGUMENTS_AT as usize * 4);
        StreamBindings {
            sort: self.sort.bind(device, &view.lists),
            emit: bind::group(device, &self.layout, [frame, step].into_iter().chain(written.map(whole))),
            draw: bind::group(
                device,
                &self.draw_layout,
                [call, whole(&view.lists), whole(&scene.seats), whole(&scene.clusters)],
            ),
            view: view.clone(),
        }
    }

    /// `sorted` is the most clusters that the step can have to sort.
    pub(crate) fn record(
        &self,
        pass: &mut Compute<'_>,
        bindings: &StreamBindings,
        step: StepId,
        sorted: u32,
    ) {
        let dispatch = &bindings.view.dispatch;
        self.sort.record(pass, &bindings.sort, sorted, (dispatch, step.dispatch(Dispatch::Sort)));
        pass.bind(0, &bindings.emit, &step.offset());
        if sorted > 0 {
            pass.run_indirect(&self.fill_sorted, dispatch, step.dispatch(Dispatch::Sort));
        }
        pass.run_indirect(&self.emit, dispatch, step.dispatch(Dispatch::Clusters));
    }
}

impl StreamBindings {
    /// Draws a bin's run of indices, and then its spill if there can be one.
    pub(crate) fn draw<'a>(
        &'a self,
        pass: &mut impl DrawEncoder<'a>,
        group: u32,
        step: &Step,
        bin: u32,
        may_spill: bool,
    ) {
        let [run, spill] = [0, 1].map(|call| (step.calls + (bin * 2 + call) * CALL_WORDS) * 4);
        // lavapipe goes on using a draw's count buffer for later indirect draws that have none, and so
        // skips them after an empty bin of records. So where those have counts, these do too.
        let count = |call: u32| {
            step.flags.contains(StepFlags::PACK_RECORDS).then_some((call + CALL_COUNT_AT * 4).into())
        };
        pass.indices(&self.view.indices);
        pass.bind(group, &self.draw, run);
        pass.indexed(&self.view.calls, (run + CALL_ARGUMENTS_AT * 4).into(), count(run));
        if may_spill {
            pass.bind(group, &self.draw, spill);
            pass.unindexed(&self.view.calls, (spill + CALL_ARGUMENTS_AT * 4).into(), count(spill));
        }
    }
}
