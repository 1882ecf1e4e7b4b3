//! Turns a step's bits into id lists, draw records and counters.

use super::frame::{Frame, StepId, Uniforms};
use crate::cull::scene::Scene;
use crate::cull::view::buffers::Buffers;
use crate::gpu::bind::{self, READ, UNIFORM, UNIFORM_AT_OFFSET, WRITE};
use crate::gpu::shader;

pub(crate) struct Compact {
    layout: wgpu::BindGroupLayout,
    tally: wgpu::ComputePipeline,
    compact: wgpu::ComputePipeline,
}

impl Compact {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let types = [UNIFORM, UNIFORM_AT_OFFSET, READ, READ, READ, WRITE, WRITE, WRITE];
        let layout = bind::layout(device, "occlux compact", wgpu::ShaderStages::COMPUTE, &types);
        let module = shader::COMPACT.module(device);
        let [tally, compact] =
            ["tally", "compact"].map(|entry| bind::compute(device, &module, entry, &[&layout]));
        Self { layout, tally, compact }
    }

    pub(crate) fn bind(&self, device: &wgpu::Device, scene: &Scene, view: &Buffers) -> wgpu::BindGroup {
        let [frame, step, _] = Uniforms::bindings(&view.uniforms);
        let [.., records, record_of_word, ranks] = scene.tables().map(wgpu::Buffer::as_entire_binding);
        let [state, ids, indirect] =
            [&view.state, &view.ids, &view.indirect].map(wgpu::Buffer::as_entire_binding);
        bind::group(device, &self.layout, [frame, step, records, record_of_word, ranks, state, ids, indirect])
    }

    pub(crate) fn record(
        &self,
        pass: &mut wgpu::ComputePass<'_>,
        bindings: &wgpu::BindGroup,
        frame: &Frame,
        step: StepId,
    ) {
        pass.set_bind_group(0, bindings, &step.offset());
        super::dispatch(pass, &self.tally, frame.word_count.max(frame.instance_words), frame.row);
        super::dispatch(pass, &self.compact, frame.word_count.max(frame.record_count), frame.row);
    }
}
