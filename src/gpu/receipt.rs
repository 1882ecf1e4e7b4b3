//! Learns whether an encoder's commands ran.
//!
//! The host may drop an encoder, and wgpu then drops its callbacks unrun. wgpu may also reject a submit
//! for a mistake of the host's, and then runs the callbacks but not the commands. Only something that
//! the commands wrote can tell that apart from success.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::compat;
use super::owned::Owned;

/// Watches any number of encoders.
#[derive(Default, Clone)]
pub(crate) struct Receipt {
    /// Shared with each encoder until its fate is known.
    lost: Arc<AtomicBool>,
}

/// Lives in a callback, and marks its receipts as lost unless it is disarmed.
struct DropGuard(Option<[Receipt; 2]>);

impl DropGuard {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for DropGuard {
    fn drop(&mut self) {
        self.0.iter().flatten().for_each(|receipt| receipt.lost.store(true, Ordering::Relaxed));
    }
}

impl Receipt {
    /// Notices only an encoder that is dropped, and costs the GPU nothing.
    pub(crate) fn watch(&self, encoder: &wgpu::CommandEncoder) {
        let guard = DropGuard(Some([self.clone(), self.clone()]));
        encoder.on_submitted_work_done(move || guard.disarm());
    }

    /// Notices a rejected submit too, by having the encoder mark an empty buffer. `also` hears of a loss as well.
    pub(crate) fn prove(&self, also: &Self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let proof = super::buffer(device, "occlux receipt", 0, usage);
        // Clearing a full one would prove nothing: wgpu 29 fills it only with the next submit that it takes.
        super::write(device, encoder, &proof, 0, &[u32::MAX]);
        let (guard, mapped) = (DropGuard(Some([self.clone(), also.clone()])), Owned::from(proof.clone()));
        encoder.map_buffer_on_submit(&proof, wgpu::MapMode::Read, .., move |result| {
            if result.is_ok() && compat::mapped(&mapped, ..).is_ok_and(|bytes| bytes[0] != 0) {
                guard.disarm();
            }
        });
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// Whether an encoder was lost since this was last asked.
    pub(crate) fn take_lost(&self) -> bool {
        self.lost.swap(false, Ordering::Relaxed)
    }

    /// Whether every encoder has run.
    pub(crate) fn has_run(&mut self) -> bool {
        Arc::get_mut(&mut self.lost).is_some_and(|lost| !*lost.get_mut())
    }
}
