//! Keeps uploads until they have run, so that an encoder that the host drops loses no edit.

use std::collections::VecDeque;
use std::ops::Range;

use super::receipt::Receipt;

/// Commands that can be recorded again.
type Upload = Box<dyn Record>;

trait Record: Fn(&mut wgpu::CommandEncoder) + wgpu::WasmNotSendSync {}

impl<F: Fn(&mut wgpu::CommandEncoder) + wgpu::WasmNotSendSync> Record for F {}

#[derive(Default)]
pub(crate) struct Journal {
    unrecorded: Vec<Upload>,
    /// What each encoder took, oldest first.
    recorded: VecDeque<(Receipt, Vec<Upload>)>,
}

impl Journal {
    pub(crate) fn push(
        &mut self,
        upload: impl Fn(&mut wgpu::CommandEncoder) + wgpu::WasmNotSendSync + 'static,
    ) {
        self.unrecorded.push(Box::new(upload));
    }

    /// Copies a range of bytes to an offset in another buffer.
    pub(crate) fn copy(&mut self, from: &wgpu::Buffer, bytes: Range<u64>, to: &wgpu::Buffer, offset: u64) {
        let (from, to) = (from.clone(), to.clone());
        self.push(move |encoder| {
            encoder.copy_buffer_to_buffer(&from, bytes.start, &to, offset, bytes.end - bytes.start)
        });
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
        self.unrecorded.iter().for_each(|upload| upload(encoder));
        let receipt = Receipt::default();
        receipt.watch(encoder);
        self.recorded.push_back((receipt, std::mem::take(&mut self.unrecorded)));
    }
}
