//! Turns the bits of the members that passed into id lists and draw records.

use crate::cull::bindings::Binding::*;
use crate::cull::kernel::{Kernel, StepRecorder};
use crate::cull::uniforms::STRIDE;
use crate::gpu::shader::Shader;

pub(crate) struct RecordsPasses {
    count: Kernel,
    emit: Kernel,
}

impl RecordsPasses {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let module = &Shader::at("cull/records/emit.wgsl").module(device);
        Self {
            count: Kernel::new(device, module, "count_instances", &[RecordOfWord], &[State]),
            emit: Kernel::new(
                device,
                module,
                "emit_records",
                &[Records, RecordOfWord],
                &[State, Ids, Indirect],
            ),
        }
    }

    pub(crate) fn emit(&self, step: &mut StepRecorder<'_>) {
        let layout = step.step.records;
        let for_words = layout.word_count.min(STRIDE);
        step.run(&self.count, for_words);
        step.run(&self.emit, for_words.max(layout.record_count));
    }
}
