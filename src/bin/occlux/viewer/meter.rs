//! What recent frames cost, with occlusion on and with it off.

use std::collections::VecDeque;

use occlux::{Camera, Counters};

use super::choices::Choices;
use super::reveal::Sections;
use super::screen::Resolution;

/// Frames in the plot.
pub const HISTORY: usize = 120;
/// Frames in a median.
pub const WINDOW: usize = 15;

/// One frame, with its times in milliseconds.
#[derive(Clone, Copy)]
pub struct Sample {
    pub frame: f32,
    pub cpu: f32,
    pub counters: Counters,
    pub camera: Camera,
    /// What was [taken away](super::reveal::Reveal::stamp).
    pub reveal: (u64, Sections),
    pub resolution: Resolution,
    pub choices: Choices,
}

#[derive(Default)]
pub struct Meter {
    pub history: VecDeque<Sample>,
    /// With occlusion off and on: the latest frame, with the median times of those like it.
    sides: [Option<Sample>; 2],
}

impl Meter {
    pub fn add(&mut self, sample: Sample) {
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(sample);
        let is_alike =
            |other: &&Sample| (other.choices, other.resolution) == (sample.choices, sample.resolution);
        let median = |time: fn(&Sample) -> f32| {
            let mut times: Vec<f32> =
                self.history.iter().rev().take(WINDOW).take_while(is_alike).map(time).collect();
            times.sort_by(f32::total_cmp);
            times[(times.len() - 1) / 2]
        };
        let typical =
            Sample { frame: median(|sample| sample.frame), cpu: median(|sample| sample.cpu), ..sample };
        // Times taken at another size or detail, or with other light, say nothing of these.
        let other = &mut self.sides[usize::from(!sample.choices.is_on)];
        other.take_if(|other| {
            let [then, now] =
                [&*other, &sample].map(|it| (it.resolution, it.choices.shadows, it.choices.detail));
            then != now
        });
        self.sides[usize::from(sample.choices.is_on)] = Some(typical);
    }

    pub fn side(&self, is_on: bool) -> Option<&Sample> {
        self.sides[usize::from(is_on)].as_ref()
    }

    /// How many times faster occlusion is, and whether both sides were measured from the same view.
    pub fn speed_up(&self) -> Option<(f32, bool)> {
        let (on, off) = self.side(true).zip(self.side(false))?;
        Some((off.frame / on.frame, (on.camera, on.reveal) == (off.camera, off.reveal)))
    }
}
