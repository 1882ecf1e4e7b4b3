//! Whether occlusion pays, judged from counters. Every choice here is between exact methods, so a wrong one costs
//! only time. Nothing reads a clock, so runs repeat.
//!
//! A *unit of cost* is what [`COST_UNIT`] triangles take to draw.

use super::scene::rows::COST_UNIT;
use super::scene::totals::Totals;
use super::settings::{Mode, Settings};

/// Building the pyramid and retesting costs about as much as one triangle for this many samples.
const SAMPLES_PER_TRIANGLE: u64 = 32;
/// While backed off, an estimate is made this often, so culling is back within 8 frames of when it would pay.
const MOST_FRAMES_PER_ESTIMATE: u64 = 6;
/// Once instances have come or gone, or a quarter more is drawn, one is made as soon as the frames since
/// the last have cost this many times the overhead. So a late one can lose only light frames.
const OVERHEADS_PER_ESTIMATE: u64 = 16;
/// A cut draws at once all that it predicts if that is fewer triangles than this, or than two for each
/// sample. Waiting would then save little.
const CHEAP_CUT_TRIANGLES: u64 = 1 << 18;
/// Up to this many lights cost little more in every pixel than in those that they reach.
const FEW_LIGHTS: u32 = 4;
/// Frames in a row that must fail to pay before culling backs off.
const PATIENCE: u32 = 2;
/// The share of the screen under which no proxy pays, and over which all do.
const PROXY_SHARES: [f32; 2] = [0.0005, 0.05];
/// What a proxy must be expected to hide, in units of cost, to pay for itself.
const PROXY_COST: f32 = 80.0;

/// What a second phase costs in a viewport of this many samples.
///
/// A software adapter pays only for the samples. A GPU also waits at each link of the chain of dispatches. That is taken
/// to be 50 µs in all, at 2.6 triangles a nanosecond on a discrete GPU and a quarter of that on an integrated one: these
/// are estimates, which no hardware has checked. A browser does not say what it has, and there culling stays on the longest.
pub(super) fn overhead(samples: u64, device: wgpu::DeviceType) -> u64 {
    let chain = match device {
        wgpu::DeviceType::DiscreteGpu => 1 << 17,
        wgpu::DeviceType::IntegratedGpu | wgpu::DeviceType::VirtualGpu => 1 << 15,
        wgpu::DeviceType::Cpu | wgpu::DeviceType::Other => 0,
    };
    (chain + samples / SAMPLES_PER_TRIANGLE) / u64::from(COST_UNIT)
}

/// The least share of the screen at which a view takes a proxy.
///
/// A proxy hides about its own share of the scene, so a light scene repays only large ones. Where
/// the caller wants culling at any cost, or has nothing but proxies, small ones are taken too.
pub(super) fn proxy_share(settings: &Settings, totals: &Totals) -> f32 {
    let [least, most] = PROXY_SHARES;
    if settings.mode == Mode::Hybrid && !settings.always_cull {
        (PROXY_COST / totals.cost as f32).clamp(least, most)
    } else {
        least
    }
}

pub(super) fn cheap_cut_cost(samples: u64) -> u32 {
    (CHEAP_CUT_TRIANGLES.max(2 * samples) / u64::from(COST_UNIT)).min(1 << 24) as u32
}

/// What a view has learnt from its results.
#[derive(Default)]
pub(crate) struct Payoff {
    /// Results in a row that did not pay.
    poor_frames: u32,
    /// What the latest frame drew, in units of cost.
    drawn_cost: u64,
    last_retest: LastRetest,
}

/// How things stood at the last test against the real depth.
#[derive(Default)]
struct LastRetest {
    frame: u64,
    instances: u32,
    drawn_cost: u64,
}

impl Payoff {
    pub(super) fn has_backed_off(&self) -> bool {
        self.poor_frames >= PATIENCE
    }

    /// Whether depth is worth having for the lights that it hides, whatever else it does. It is, unless the frame
    /// draws so much that shading is the lesser cost.
    pub(super) fn pays_for_lights(&self, lights: u32, pixels: u64) -> bool {
        lights > FEW_LIGHTS && self.drawn_cost * u64::from(COST_UNIT) < pixels
    }

    /// Whether drawing this much more than the last frame did would cost more than starting from proxies.
    pub(super) fn is_spike(&self, cost: u64, overhead: u64) -> bool {
        cost > self.drawn_cost + overhead
    }

    /// Whether a frame that has backed off should find out what culling would save.
    pub(super) fn is_estimate_due(&self, frame: u64, instances: u32, overhead: u64) -> bool {
        let last = &self.last_retest;
        let has_changed =
            last.instances != instances || self.drawn_cost > last.drawn_cost + last.drawn_cost / 4;
        let wait =
            if has_changed { OVERHEADS_PER_ESTIMATE * overhead / self.drawn_cost.max(1) } else { u64::MAX };
        frame - last.frame >= wait.min(MOST_FRAMES_PER_ESTIMATE)
    }

    pub(super) fn start_afresh(&mut self) {
        self.poor_frames = 0;
    }

    pub(super) fn note_retest(&mut self, frame: u64, instances: u32) {
        self.last_retest = LastRetest { frame, instances, drawn_cost: self.drawn_cost };
    }

    pub(super) fn learn_what_was_drawn(&mut self, triangles: u64, instances: u32) {
        self.drawn_cost = triangles / u64::from(COST_UNIT) + u64::from(instances);
    }

    /// Takes in what a frame of two phases saved. Those still in flight when it backs off say nothing more.
    pub(super) fn learn_from_retest(&mut self, saving: u64, overhead: u64) {
        if !self.has_backed_off() {
            self.poor_frames = if saving >= overhead { 0 } else { self.poor_frames + 1 };
        }
    }

    /// Culling comes back only for a quarter more than it costs, so that it does not go on and off.
    pub(super) fn learn_from_estimate(&mut self, saving: u64, overhead: u64) {
        if saving > overhead + overhead / 4 {
            self.start_afresh();
        }
    }
}
