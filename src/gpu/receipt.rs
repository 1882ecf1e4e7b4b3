//! Learns whether the host submitted an encoder or dropped it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Watches any number of encoders.
#[derive(Default)]
pub(crate) struct Receipt {
    /// Shared with each encoder until it has run or been dropped.
    dropped: Arc<AtomicBool>,
}

/// Lives in a callback that wgpu drops unrun with an encoder that is never submitted.
struct DropGuard(Option<Arc<AtomicBool>>);

impl DropGuard {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for DropGuard {
    fn drop(&mut self) {
        self.0.iter().for_each(|dropped| dropped.store(true, Ordering::Relaxed));
    }
}

impl Receipt {
    pub(crate) fn watch(&self, encoder: &wgpu::CommandEncoder) {
        let guard = DropGuard(Some(self.dropped.clone()));
        encoder.on_submitted_work_done(move || guard.disarm());
    }

    /// Whether an encoder was dropped since this was last asked.
    pub(crate) fn take_dropped(&self) -> bool {
        self.dropped.swap(false, Ordering::Relaxed)
    }

    /// Whether every encoder has run.
    pub(crate) fn has_run(&mut self) -> bool {
        Arc::get_mut(&mut self.dropped).is_some_and(|dropped| !*dropped.get_mut())
    }
}
