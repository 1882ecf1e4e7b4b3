//! How `hybrid` chooses its prediction, and when it backs off. Every choice here is between exact
//! methods, so a wrong one costs only time. Nothing reads a clock, so runs repeat.

use glam::Vec3;

use super::results::Outcome;
use crate::core::camera::Camera;
use crate::cull::scene::rows::COST_UNIT;
use crate::cull::scene::totals::Totals;
use crate::cull::settings::{Mode, Settings};
use crate::cull::view::results::Method;

/// A turn of more than 25 degrees in one frame is a cut.
const CUT_COSINE: f32 = 0.906;
/// So is a step that differs from the last by this many typical object sizes, or is itself this long.
const CUT_JERK: f32 = 4.0;
const CUT_STEP: f32 = 16.0;
/// Building the pyramid and retesting costs about as much as one triangle for this many samples.
const SAMPLES_PER_TRIANGLE: u64 = 32;
/// While backed off, an estimate is made whenever the frames since the last have cost this many
/// times the overhead. Heavy frames all get one, and a late one can lose only light frames.
const OVERHEADS_PER_ESTIMATE: u64 = 16;
/// A view of few triangles may still have the overdraw for culling to pay, so it waits no longer than this.
const MOST_FRAMES_PER_ESTIMATE: u64 = 8;
/// Frames in a row that must fail to pay before culling backs off.
const PATIENCE: u32 = 2;
/// The share of the screen under which no proxy pays, and over which all do.
const PROXY_SHARES: [f32; 2] = [0.0005, 0.05];
/// What a proxy must be expected to hide, in units of cost, to pay for itself.
const PROXY_COST: f32 = 80.0;

/// The least share of the screen at which a view takes a proxy.
///
/// A proxy hides about its own share of the scene, so a light scene repays only large ones. Where
/// the caller wants culling at any cost, or has nothing but proxies, small ones are taken too.
pub(crate) fn proxy_share(settings: &Settings, totals: &Totals) -> f32 {
    let [least, most] = PROXY_SHARES;
    if settings.mode == Mode::Hybrid && !settings.always_cull {
        (PROXY_COST / totals.cost as f32).clamp(least, most)
    } else {
        least
    }
}

#[derive(Clone, Copy)]
enum State {
    Culling {
        poor_frames: u32,
        /// The estimate that brought culling back, until that proves right.
        doubted_estimate: u64,
    },
    BackedOff {
        /// The estimated saving that brings culling back.
        resume_above: u64,
    },
}

impl Default for State {
    fn default() -> Self {
        Self::Culling { poor_frames: 0, doubted_estimate: 0 }
    }
}

#[derive(Default)]
pub(crate) struct Strategy {
    pub(crate) last_camera: Option<Camera>,
    last_step: Vec3,
    /// The typical radius of what was last in view: a length that suits any unit, whatever lies elsewhere.
    typical_size: Option<f32>,
    pub(super) declared_cut: bool,
    /// The frame of the last cut. Results from before it say nothing of what is seen now.
    pub(crate) cut_frame: u64,
    pub(crate) has_history: bool,
    /// What occlusion must save to pay, in units of cost.
    overhead: u64,
    state: State,
    /// What the last frame drew, in units of cost.
    drawn_cost: u64,
}

impl Strategy {
    /// Takes this frame's camera, and returns the last frame's unless there was a cut between them.
    pub(crate) fn follow(&mut self, camera: &Camera, frame: u64) -> Option<Camera> {
        let last = self.last_camera.replace(*camera);
        // Sliding an orthographic camera uncovers nothing.
        let step =
            last.filter(|_| !camera.is_orthographic()).map_or(Vec3::ZERO, |last| camera.eye() - last.eye());
        let size = self.typical_size.unwrap_or(f32::INFINITY);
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
            self.state = State::default();
        }
        if let State::BackedOff { .. } = self.state {
            Method::BackedOff
        } else if !self.has_history || is_cut && totals.proxies > 0 {
            Method::PredictFromProxies
        } else {
            Method::PredictFromHistory
        }
    }

    /// Whether a backed-off frame should estimate what culling would save.
    pub(crate) fn wants_estimate(&self, frame: u64) -> bool {
        let interval = OVERHEADS_PER_ESTIMATE * self.overhead / self.drawn_cost.max(1);
        (frame - self.cut_frame).is_multiple_of(interval.clamp(1, MOST_FRAMES_PER_ESTIMATE))
    }

    pub(super) fn learn(&mut self, outcome: &Outcome) {
        let counters = &outcome.counters;
        self.typical_size = outcome.typical_size.or(self.typical_size);
        self.drawn_cost = counters.triangles / u64::from(COST_UNIT) + u64::from(counters.drawn);
        if counters.frame < self.cut_frame {
            return;
        }
        let (saving, was_culled) = (outcome.hidden_cost, counters.method.has_second_phase());
        self.state = match self.state {
            State::Culling { .. } if was_culled && saving >= self.overhead => State::default(),
            State::Culling { poor_frames, doubted_estimate } if was_culled => {
                if poor_frames + 1 < PATIENCE {
                    State::Culling { poor_frames: poor_frames + 1, doubted_estimate }
                } else {
                    // The estimate can miss gaps. Asking more of it than last time stops a see-saw.
                    State::BackedOff { resume_above: self.overhead.max(doubted_estimate) * 3 / 2 }
                }
            }
            State::BackedOff { resume_above }
                if counters.method == Method::BackedOff && saving > resume_above =>
            {
                State::Culling { poor_frames: 0, doubted_estimate: saving }
            }
            unchanged => unchanged,
        };
    }
}
