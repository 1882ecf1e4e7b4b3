//! Ctrl+C, and other requests to end.

use std::sync::atomic::{AtomicBool, Ordering};

use super::output::{exit, note};

/// Whether the next interrupt is left to the viewer, which may have edits to ask about.
static VIEWER_TAKES_INTERRUPT: AtomicBool = AtomicBool::new(false);

/// Leaves the next interrupt to the caller, who learns of it from the returned test. The one after
/// ends the program as usual, in case the caller is stuck.
#[cfg(feature = "viewer")]
pub fn take_next() -> impl Fn() -> bool {
    VIEWER_TAKES_INTERRUPT.store(true, Ordering::Relaxed);
    || !VIEWER_TAKES_INTERRUPT.swap(true, Ordering::Relaxed)
}

pub fn exit_cleanly() {
    let handled = ctrlc::set_handler(|| {
        if VIEWER_TAKES_INTERRUPT.swap(false, Ordering::Relaxed) {
            return;
        }
        note("\nocclux: interrupted; no file is left half written");
        exit(130)
    });
    if let Err(error) = handled {
        log::warn!("an interrupt may leave a temporary file: {error}");
    }
}
