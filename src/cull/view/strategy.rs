//! How `hybrid` chooses its prediction, and when it backs off. Every choice here is between exact
//! methods, so a wrong one costs only time. Nothing reads a clock, so runs repeat.

use glam::Vec3;

use super::results::Outcome;
use crate::cull::scene::entries::Totals;
use crate::cull::scene::rows::COST_UNIT;
use crate::{Camera, Method};

/// A turn of more than 25 degrees in one frame is a cut.
const CUT_COSINE: f32 = 0.906;
/// So is a step that differs from the last by this many typical object sizes, or is itself this long.
const CUT_JERK: f32 = 4.0;
const CUT_STEP: f32 = 16.0;
/// Building the pyramid and retesting costs about as much as one triangle for this many samples.
const SAMPLES_PER_TRIANGLE: u64 = 32;
/// A view with too few triangles for culling to pay may still have the overdraw, so it is looked at
/// once in this many frames.
const LIGHT_VIEW_INTERVAL: u64 = 8;
/// Frames in a row that must fail to pay before culling backs off.
const PATIENCE: u32 = 2;

#[derive(Default)]
pub(crate) struct Strategy {
    pub(crate) last_camera: Option<Camera>,
    last_step: Vec3,
    pub(super) declared_cut: bool,
    /// The frame of the last cut. Results from before it say nothing of what is seen now.
    pub(crate) cut_frame: u64,
    pub(crate) has_history: bool,
    /// What occlusion must save to pay, in units of cost.
    overhead: u64,
    poor_frames: u32,
    /// While backed off, the estimated saving that brings culling back.
    resume_above: Option<u64>,
    /// The estimate that last brought culling back, until that proves right.
    doubted_estimate: u64,
    /// What the last frame drew, in units of cost.
    drawn_cost: u64,
}

impl Strategy {
    /// Takes this frame's camera, and returns the last frame's unless there was a cut between them.
    pub(crate) fn follow(&mut self, camera: &Camera, frame: u64, totals: &Totals) -> Option<Camera> {
        let last = self.last_camera.replace(*camera);
        // Sliding an orthographic camera uncovers nothing.
        let step =
            last.filter(|_| !camera.is_orthographic()).map_or(Vec3::ZERO, |last| camera.eye() - last.eye());
        let size = totals.typical_size();
        let jumped = step.length() > CUT_STEP * size
            || step.length() > CUT_JERK * size && step.distance(self.last_step) > CUT_JERK * size;
        self.last_step = step;
        let declared = std::mem::take(&mut self.declared_cut);
        let last =
            last.filter(|last| !declared && !jumped && last.forward().dot(camera.forward()) >= CUT_COSINE);
        if last.is_none() {
            self.cut_frame = frame;
        }
        last
    }

    /// The method for a `hybrid` frame, after [`Self::follow`].
    pub(crate) fn choose(&mut self, frame: u64, totals: &Totals, samples: u64, always_cull: bool) -> Method {
        self.overhead = samples / SAMPLES_PER_TRIANGLE / u64::from(COST_UNIT);
        let is_cut = self.cut_frame == frame;
        if always_cull || is_cut && totals.cost > self.overhead {
            (self.resume_above, self.poor_frames, self.doubted_estimate) = (None, 0, 0);
        }
        if self.resume_above.is_some() {
            Method::BackedOff
        } else if !self.has_history || is_cut && totals.proxies > 0 {
            Method::PredictFromProxies
        } else {
            Method::PredictFromHistory
        }
    }

    /// Whether a backed-off frame should estimate what culling would save.
    pub(crate) fn wants_estimate(&self, frame: u64) -> bool {
        (frame - self.cut_frame).is_multiple_of(LIGHT_VIEW_INTERVAL)
            || self.resume_above.is_some_and(|bar| self.drawn_cost > bar)
    }

    pub(super) fn learn(&mut self, outcome: &Outcome) {
        let counters = &outcome.counters;
        self.drawn_cost = counters.triangles / u64::from(COST_UNIT) + u64::from(counters.drawn);
        if counters.frame < self.cut_frame {
            return;
        }
        match (counters.method, self.resume_above) {
            (Method::PredictFromProxies | Method::PredictFromHistory, None)
                if outcome.hidden_cost < self.overhead =>
            {
                self.poor_frames += 1;
                if self.poor_frames >= PATIENCE {
                    // The estimate can miss gaps. Asking more of it than last time stops a see-saw.
                    self.resume_above = Some(self.overhead.max(self.doubted_estimate) * 3 / 2);
                }
            }
            (Method::PredictFromProxies | Method::PredictFromHistory, None) => {
                (self.poor_frames, self.doubted_estimate) = (0, 0);
            }
            (Method::BackedOff, Some(bar)) if outcome.hidden_cost > bar => {
                (self.resume_above, self.poor_frames, self.doubted_estimate) = (None, 0, outcome.hidden_cost);
            }
            _ => {}
        }
    }
}
