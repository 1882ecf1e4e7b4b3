//! Decides whether a frame draws the scene. Nothing is drawn while nothing changes.

use web_time::{Duration, Instant};

use super::meter::WINDOW;

/// A change takes this many frames to show in the counters, and in a mode that answers late.
const SETTLING_FRAMES: usize = 3;
/// Further frames are drawn for the median of their cost, but for no longer than this.
const LONGEST_TIMING: Duration = Duration::from_secs(3);
/// The longest step that the camera and the train take in one frame, and the step after a rest, in seconds.
const LONGEST_STEP: f32 = 0.25;
const FIRST_STEP: f32 = 1.0 / 60.0;

pub struct Pacing {
    last_change: Instant,
    frames_since: usize,
    /// When the last frame began, if it drew the scene.
    last_draw: Option<Instant>,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { last_change: Instant::now(), frames_since: 0, last_draw: None }
    }
}

impl Pacing {
    /// Says that the picture may no longer be what was last drawn.
    pub fn note_change(&mut self) {
        (self.last_change, self.frames_since) = (Instant::now(), 0);
    }

    /// How far time moves on in the frame that now begins.
    pub fn step(&self) -> f32 {
        self.last_draw.map_or(FIRST_STEP, |then| then.elapsed().as_secs_f32().min(LONGEST_STEP))
    }

    pub fn wants_draw(&self, shows_cost: bool) -> bool {
        let is_timing =
            shows_cost && self.frames_since < WINDOW && self.last_change.elapsed() < LONGEST_TIMING;
        self.frames_since < SETTLING_FRAMES || is_timing
    }

    /// Call this in each frame, before the scene is drawn if it is.
    pub fn note_frame(&mut self, draws: bool) {
        self.frames_since += usize::from(draws);
        self.last_draw = draws.then(Instant::now);
    }
}
