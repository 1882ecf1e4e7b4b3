//! Keeps uploads until they have run, so that an encoder that the host drops loses no edit.

use std::collections::VecDeque;

use super::receipt::Receipt;

pub(super) enum Upload {
    /// All of one buffer, to an offset in another.
    Copy {
        from: wgpu::Buffer,
        to: wgpu::Buffer,
        offset: u64,
    },
    Dispatch {
        pipeline: wgpu::ComputePipeline,
        bindings: wgpu::BindGroup,
        workgroups: u32,
    },
}

#[derive(Default)]
pub(crate) struct Journal {
    unrecorded: Vec<Upload>,
    /// What each encoder took, oldest first.
    recorded: VecDeque<(Receipt, Vec<Upload>)>,
}

impl Journal {
    pub(super) fn push(&mut self, upload: Upload) {
        self.unrecorded.push(upload);
    }

    /// Records the new uploads. Those of a dropped encoder come first, and so do all that followed
    /// them, since a later write must still win.
    pub(crate) fn record(&mut self, encoder: &mut wgpu::CommandEncoder) {
        while self.recorded.pop_front_if(|(receipt, _)| receipt.has_run()).is_some() {}
        if let Some(first) = self.recorded.iter().position(|(receipt, _)| receipt.take_dropped()) {
            self.unrecorded.splice(..0, self.recorded.drain(first..).flat_map(|(_, uploads)| uploads));
        }
        if self.unrecorded.is_empty() {
            return;
        }
        for upload in &self.unrecorded {
            match upload {
                Upload::Copy { from, to, offset } => {
                    encoder.copy_buffer_to_buffer(from, 0, to, *offset, from.size())
                }
                Upload::Dispatch { pipeline, bindings, workgroups } => {
                    let mut pass = encoder.begin_compute_pass(&Default::default());
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, bindings, &[]);
                    pass.dispatch_workgroups(*workgroups, 1, 1);
                }
            }
        }
        let receipt = Receipt::default();
        receipt.watch(encoder);
        self.recorded.push_back((receipt, std::mem::take(&mut self.unrecorded)));
    }
}
