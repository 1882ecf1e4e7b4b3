//! How a measurement tells of its progress, and gives way to a window between its frames.

use std::cell::RefCell;
use std::task::Poll;

use crate::cli::output::Progress;

/// The parts of a measurement, in their order.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Checking,
    WarmingUp,
    Timing,
    TimingPasses,
    Reporting,
}

impl Stage {
    pub fn name(self) -> &'static str {
        ["checking pictures", "warming up", "timing", "timing each pass", "writing the report"][self as usize]
    }
}

/// Whoever waits for a measurement.
pub trait Watcher {
    /// Hears of the share of a stage that is done, at a moment when the GPU is idle. If it returns `true`, the
    /// measurement's future is pending once. To cancel, drop it then.
    fn wants_pause(&self, stage: Stage, share: f32) -> bool;
}

/// Is pending once, and ready when it is polled again.
pub async fn pause() {
    let mut has_paused = false;
    let once = |context: &mut std::task::Context<'_>| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
    };
    std::future::poll_fn(once).await;
}

/// A bar for each stage, which is gone when the stage is done.
#[derive(Default)]
pub struct Terminal(RefCell<Option<Progress>>);

impl Watcher for Terminal {
    fn wants_pause(&self, stage: Stage, share: f32) -> bool {
        let mut bar = self.0.borrow_mut();
        bar.get_or_insert_with(|| Progress::new(stage.name())).set(share);
        bar.take_if(|_| share >= 1.0);
        false
    }
}
