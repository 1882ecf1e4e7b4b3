//! What was measured of one mode along a path.

use occlux::{Counters, ShadowCounters, ViewMemory};

use super::pass_times::PassTimes;

/// One mode's frames.
#[derive(Default, Clone)]
pub struct Run {
    pub frame_ms: Vec<f64>,
    pub cpu_ms: Vec<f64>,
    pub counters: Vec<Counters>,
    /// One for each frame that had shadows.
    pub shadows: Vec<ShadowCounters>,
    /// The most in one frame.
    pub draw_records: u32,
    pub dispatches: Vec<f64>,
    pub memory: Option<ViewMemory>,
    pub passes: PassTimes,
}

impl Run {
    pub fn median_ms(&self) -> f64 {
        median(&self.frame_ms)
    }

    pub fn mean_ms(&self) -> f64 {
        self.frame_ms.iter().sum::<f64>() / self.frame_ms.len() as f64
    }

    pub fn worst_ms(&self) -> f64 {
        self.frame_ms.iter().copied().fold(0.0, f64::max)
    }

    pub fn mean(&self, of: impl Fn(&Counters) -> u64) -> f64 {
        self.counters.iter().map(of).sum::<u64>() as f64 / self.counters.len() as f64
    }

    /// The mean for a frame, where one with no shadows counts as 0.
    pub fn mean_for_shadows(&self, of: impl Fn(&ShadowCounters) -> u64) -> f64 {
        self.shadows.iter().map(of).sum::<u64>() as f64 / self.counters.len() as f64
    }

    /// The mean for a frame.
    pub fn triangles(&self) -> f64 {
        self.mean(|counters| counters.triangles)
    }
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len() / 2).copied().unwrap_or(0.0)
}
