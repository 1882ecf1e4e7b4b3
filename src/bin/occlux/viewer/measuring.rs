//! "Measure this level": `occlux compare` on a fresh copy of the scene, in turns with the window's own frames.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::Poll;

use occlux::Mode;
use web_time::{Duration, Instant};

use super::choices::Choices;
use super::device::Device;
use super::scene::Scene;
use super::system::{self, Task};
use crate::cli::args::DrawOptions;
use crate::cli::failure::Failure;
use crate::commands::compare::trial::{Outcome, Request, Trial};
use crate::commands::measure::pace::{self, Stage, Watcher};

/// The window has a frame after each turn of this length, and never during a frame that is timed.
const TURN: Duration = Duration::from_millis(250);

struct Turns {
    /// `None` while the copy is being set up.
    progress: Cell<Option<(Stage, f32)>>,
    began: Cell<Instant>,
    is_over: Cell<bool>,
}

impl Watcher for Turns {
    fn wants_pause(&self, stage: Stage, share: f32) -> bool {
        let is_new_stage = self.progress.replace(Some((stage, share))).is_none_or(|(last, _)| last != stage);
        self.is_over.set(is_new_stage || self.began.get().elapsed() > TURN);
        self.is_over.get()
    }
}

/// Dropping it cancels the measurement.
pub struct Measuring {
    turns: Rc<Turns>,
    work: Pin<Box<dyn Future<Output = Result<Outcome, Failure>>>>,
}

impl Measuring {
    /// Measures the frame that the window shows, against the frustum alone.
    pub fn start(device: Device, scene: &Scene, choices: &Choices) -> Self {
        let options = DrawOptions {
            size: scene.resolution.size,
            samples: Some(scene.resolution.samples),
            shadows: Some(choices.shadows),
            detail: (choices.detail > 0.0).then_some(choices.detail),
            ..scene.options.clone()
        };
        let occludes = choices.culling != Mode::Frustum.into() && choices.culling.mode != Mode::Off;
        let mut request =
            Request::against_frustum(if occludes { choices.culling } else { Mode::Hybrid.into() }, options);
        request.wants_page = true;

        let (source, files) = (scene.source.clone(), scene.editor.files);
        let turns =
            Turns { progress: Cell::new(None), began: Cell::new(Instant::now()), is_over: Cell::new(false) };
        let turns = Rc::new(turns);
        let watcher = turns.clone();
        // It starts in the next frame, which first shows that there is work.
        let work = async move {
            let preparing = Task::start(async move || {
                let (start, device) = (Instant::now(), device.another().await?);
                system::use_files(files);
                let trial = Trial::prepare(request, device.gpu.clone(), source.reloaded()?, start);
                Ok((device, trial))
            });
            while !preparing.is_done() {
                watcher.is_over.set(true);
                pace::pause().await;
            }
            let stopped = || Err(Failure::input("measuring stopped on an internal error"));
            let (device, trial) = preparing.finish().unwrap_or_else(stopped)?;
            let outcome = device.fault().and(trial)?.run(&*watcher, |_| Ok(())).await;
            // A fault of the device is the cause of whatever else went wrong.
            device.fault().and(outcome)
        };
        Self { turns, work: Box::pin(work) }
    }

    /// Measures for one turn, and gives the outcome if that was the last.
    pub async fn take_turn(&mut self) -> Option<Result<Outcome, Failure>> {
        self.turns.began.set(Instant::now());
        std::future::poll_fn(|context| match self.work.as_mut().poll(context) {
            Poll::Ready(outcome) => Poll::Ready(Some(outcome)),
            Poll::Pending if self.turns.is_over.take() => Poll::Ready(None),
            Poll::Pending => Poll::Pending,
        })
        .await
    }

    /// What it is doing, and the share of the whole that is done once that can be told.
    pub fn progress(&self) -> (String, Option<f32>) {
        let Some((stage, share)) = self.turns.progress.get() else {
            return ("Measuring: preparing the tour…".into(), None);
        };
        let [from, to] = match stage {
            Stage::Checking => [0.0, 0.35],
            Stage::WarmingUp => [0.35, 0.4],
            Stage::Timing | Stage::TimingPasses => [0.4, 0.85],
            Stage::Reporting => [0.85, 1.0],
        };
        (format!("Measuring: {}…", stage.name()), Some(from + (to - from) * share))
    }
}
