//! Keeps uploads until they have run, so that an encoder that is dropped or rejected loses no edit.

use std::collections::VecDeque;
use std::ops::Range;

use super::owned::{self, Owned};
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
    /// Is lost as soon as any upload since the last recovery is. What the GPU worked out meanwhile is suspect.
    pub(crate) intact: Receipt,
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

    /// Ends a buffer or texture, once all the uploads so far have run.
    pub(crate) fn release<T: wgpu::WasmNotSendSync + 'static>(&mut self, resource: Owned<T>) {
        // Elsewhere an upload's own clone of the resource is enough.
        if cfg!(target_family = "wasm") {
            self.push(move |_| _ = std::convert::identity(&resource));
        }
    }

    /// Queues again the uploads that never ran, and all that followed them, since a later write must
    /// still win. Says whether there were any.
    pub(crate) fn recover(&mut self) -> bool {
        while self.recorded.pop_front_if(|(receipt, _)| receipt.has_run()).is_some() {}
        let first = self.recorded.iter().position(|(receipt, _)| receipt.is_lost());
        if let Some(first) = first {
            self.unrecorded.splice(..0, self.recorded.drain(first..).flat_map(|(_, uploads)| uploads));
            self.intact = Receipt::default();
        }
        first.is_some()
    }

    /// Records the uploads that are waiting.
    pub(crate) fn record(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        if self.unrecorded.is_empty() {
            return;
        }
        owned::in_use_by(encoder);
        self.unrecorded.iter().for_each(|upload| upload(encoder));
        let receipt = Receipt::default();
        receipt.prove(&self.intact, device, encoder);
        self.recorded.push_back((receipt, std::mem::take(&mut self.unrecorded)));
    }
}
