//! Whether culling really culls: what a view draws, against what a still camera settles to at that pose.

/// A frame is in excess if it draws more than this many times what it should, and then some.
const RATIO: f32 = 1.25;
const SLACK: f32 = 4.0;
/// A cut or a burst of edits explains an excess for fewer frames in a row than this.
const LASTING: u32 = 8;

#[derive(Default)]
pub struct Waste {
    pub drawn: u64,
    pub settled: u64,
    /// Runs of frames in excess that lasted.
    pub lasting: u64,
}

impl Waste {
    /// Takes in one frame of a view, whose frames in excess `run` counts. Says whether that has just lasted.
    pub fn add(&mut self, run: &mut u32, drawn: u32, settled: u32) -> bool {
        (self.drawn, self.settled) = (self.drawn + u64::from(drawn), self.settled + u64::from(settled));
        *run = if drawn as f32 > settled as f32 * RATIO + SLACK { *run + 1 } else { 0 };
        self.lasting += u64::from(*run == LASTING);
        *run == LASTING
    }

    pub fn ratio(&self) -> f64 {
        self.drawn as f64 / self.settled.max(1) as f64
    }
}

#[test]
fn spikes_pass_and_an_excess_that_lasts_is_reported_once() {
    let (mut waste, mut run) = (Waste::default(), 0);
    assert!(!(0..40).any(|frame| waste.add(&mut run, if frame % 5 < 3 { 90 } else { 21 }, 20)));
    assert_eq!((0..40).filter(|_| waste.add(&mut run, 40, 20)).count(), 1);
    assert_eq!(waste.lasting, 1);
}
