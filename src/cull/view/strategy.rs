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
/// So is a step that differs from the last by this share of the distance to what is in view, or is itself
/// this long.
const CUT_JERK: f32 = 0.25;
const CUT_STEP: f32 = 1.0;
/// Building the pyramid and retesting costs about as much as one triangle for this many samples.
const SAMPLES_PER_TRIANGLE: u64 = 32;
/// While backed off, an estimate is made this often, so culling is back within 8 frames of when it would pay.
const MOST_FRAMES_PER_ESTIMATE: u64 = 6;
/// Once instances have come or gone, or a quarter more is drawn, one is made as soon as the frames since
/// the last have cost this many times the overhead. So a late one can lose only light frames.
const OVERHEADS_PER_ESTIMATE: u64 = 16;
/// A cut draws at once all that it predicts if that is fewer triangles than this, or than two for each
/// sample. Waiting would then save little, and could show a tie for a frame.
const LIGHT_TRIANGLES: u64 = 1 << 18;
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

/// The cost under which a cut is light.
pub(crate) fn light_cost(samples: u64) -> u32 {
    (LIGHT_TRIANGLES.max(2 * samples) / u64::from(COST_UNIT)).min(1 << 24) as u32
}

#[derive(Default)]
pub(crate) struct Strategy {
    pub(crate) last_camera: Option<Camera>,
    last_step: Vec3,
    /// How far away what last filled the screen was: a length that suits any unit, whatever lies elsewhere.
    typical_distance: Option<f32>,
    pub(super) declared_cut: bool,
    /// The frame of the last cut. Results from before it say nothing of what is seen now.
    pub(crate) cut_frame: u64,
    pub(crate) has_history: bool,
    /// What occlusion must save to pay, in units of cost.
    overhead: u64,
    /// Results in a row that did not pay. At `PATIENCE` it has backed off.
    poor_frames: u32,
    /// The frame of the last retest, and how many instances there were and what was drawn by then.
    last_retest: (u64, u32, u64),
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
        let scale = self.typical_distance.unwrap_or(f32::INFINITY);
        let jumped = step.length() > CUT_STEP * scale
            || step.length() > CUT_JERK * scale && step.distance(self.last_step) > CUT_JERK * scale;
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
            self.poor_frames = 0;
        }
        if self.poor_frames >= PATIENCE {
            Method::BackedOff
        } else if !self.has_history || is_cut && totals.proxies > 0 {
            Method::PredictFromProxies
        } else {
            Method::PredictFromHistory
        }
    }

    /// Whether a frame tests against its real depth: in a second phase, or to learn what one would save.
    pub(crate) fn retests(&mut self, method: Method, frame: u64, totals: &Totals) -> bool {
        let (then, instances, cost) = self.last_retest;
        let has_changed = instances != totals.instances || self.drawn_cost > cost + cost / 4;
        let wait = if has_changed {
            OVERHEADS_PER_ESTIMATE * self.overhead / self.drawn_cost.max(1)
        } else {
            u64::MAX
        };
        let is_due = frame - then >= wait.min(MOST_FRAMES_PER_ESTIMATE) || frame == self.cut_frame;
        let retests = method.has_second_phase() || method == Method::BackedOff && is_due;
        if retests {
            self.last_retest = (frame, totals.instances, self.drawn_cost);
        }
        retests
    }

    pub(super) fn learn(&mut self, outcome: &Outcome) {
        let counters = &outcome.counters;
        self.typical_distance = outcome.typical_distance.or(self.typical_distance);
        self.drawn_cost = counters.triangles / u64::from(COST_UNIT) + u64::from(counters.drawn);
        if counters.frame < self.cut_frame {
            return;
        }
        let (saving, is_backed_off) = (outcome.hidden_cost, self.poor_frames >= PATIENCE);
        if counters.method.has_second_phase() && !is_backed_off {
            self.poor_frames = if saving >= self.overhead { 0 } else { self.poor_frames + 1 };
        } else if counters.method == Method::BackedOff && saving > self.overhead + self.overhead / 4 {
            self.poor_frames = 0;
        }
    }
}
