//! Turns a step's bits into id lists and draw records.

use crate::cull::bindings::buffers::Buffers;
use crate::cull::bindings::uniforms::{Frame, STRIDE, StepId, Uniforms};
use crate::cull::scene::Tables;
use crate::gpu::bind::{self, READ, UNIFORM, UNIFORM_AT_OFFSET, WRITE};
use crate::gpu::compute::Compute;
use crate::gpu::shader;

pub(crate) struct EmitRecords {
    layout: wgpu::BindGroupLayout,
    tally: wgpu::ComputePipeline,
    emit: wgpu::ComputePipeline,
}

impl EmitRecords {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let types = [UNIFORM, UNIFORM_AT_OFFSET, WRITE, READ, READ, WRITE, WRITE];
        let layout = bind::layout(device, "occlux records", wgpu::ShaderStages::COMPUTE, &types);
        let module = shader::EMIT_RECORDS.module(device);
        let [tally, emit] =
            ["tally", "emit_records"].map(|entry| bind::compute(device, &module, entry, &[&layout]));
        Self { layout, tally, emit }
    }

    pub(crate) fn bind(&self, device: &wgpu::Device, scene: &Tables, view: &Buffers) -> wgpu::BindGroup {
        let [frame, step, _] = Uniforms::bindings(&view.uniforms);
        let buffers = [&view.state, &scene.records, &scene.record_of_word, &view.ids, &view.indirect];
        bind::group(
            device,
            &self.layout,
            [frame, step].into_iter().chain(buffers.map(wgpu::Buffer::as_entire_binding)),
        )
    }

    pub(crate) fn record(
        &self,
        pass: &mut Compute<'_>,
        bindings: &wgpu::BindGroup,
        frame: &Frame,
        step: StepId,
    ) {
        pass.bind(0, bindings, &step.offset());
        pass.run(&self.tally, frame.record_words.min(STRIDE), frame.row);
        pass.run(&self.emit, frame.record_words.min(STRIDE).max(frame.record_count), frame.row);
    }
}
