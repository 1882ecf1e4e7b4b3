//! Turns the bits of the members that passed into id lists and draw records.

use crate::cull::bindings::Binding::*;
use crate::cull::kernel::{Kernel, StepRecorder};
use crate::cull::uniforms::STRIDE;
use crate::gpu::shader::Shader;

pub(crate) struct RecordsPasses {
    count: Kernel,
    widen: Kernel,
    emit: Kernel,
}

impl RecordsPasses {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let module = &Shader::at("cull/records/emit.wgsl").module(device);
        Self {
            count: Kernel::new(device, module, "count_instances", &[Records, RecordOfWord], &[State]),
            widen: Kernel::new(device, module, "widen_records", &[Records, RecordOfWord], &[State]),
            emit: Kernel::new(
                device,
                module,
                "emit_records",
                &[Records, RecordOfWord],
                &[State, Ids, Indirect],
            ),
        }
    }

    pub(crate) fn count(&self, step: &mut StepRecorder<'_>) {
        step.run(&self.count, step.step.records.word_count.min(STRIDE));
    }

    /// Adds to the retest's counted instances those of the first phase that are visible.
    pub(crate) fn widen(&self, step: &mut StepRecorder<'_>) {
        step.run(&self.widen, step.step.records.word_count.min(STRIDE));
    }

    pub(crate) fn emit(&self, step: &mut StepRecorder<'_>) {
        let layout = step.step.records;
        step.run(&self.emit, layout.word_count.min(STRIDE).max(layout.record_count));
    }
}
