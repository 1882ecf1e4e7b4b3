//! The mean time of each GPU pass, over the frames whose timestamps came back.

use std::collections::BTreeMap;

use occlux::Pass;

#[derive(Default, Clone)]
pub struct PassTimes {
    /// The milliseconds of each pass over all the frames that count, in the order that the passes run.
    sums: BTreeMap<(usize, &'static str), f64>,
    frames: u32,
    last_frame: Option<u64>,
}

impl PassTimes {
    /// Adds the times of a view's frame.
    ///
    /// A view goes on giving its latest times until newer ones come, so a frame counts only once. A frame that lacks
    /// one of the passes that always run does not count at all: the driver left its timestamps at zero.
    pub fn add(&mut self, frame: u64, passes: impl IntoIterator<Item = (Pass, f32)>) {
        let passes: Vec<_> = passes.into_iter().collect();
        let has = |wanted| passes.iter().any(|&(pass, _)| pass == wanted);
        if self.last_frame.replace(frame) != Some(frame) && has(Pass::Test) && has(Pass::DrawFirst) {
            self.frames += 1;
            for (pass, milliseconds) in passes {
                *self.sums.entry((pass as usize, pass.name())).or_default() += f64::from(milliseconds);
            }
        }
    }

    /// How many frames the means are over.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Each pass's name and mean milliseconds. A frame that did not need a pass counts as 0 for it.
    pub fn means(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.sums.iter().map(|(&(_, name), sum)| (name, sum / f64::from(self.frames)))
    }
}

#[test]
fn frames_whose_timestamps_never_came_do_not_change_the_means() {
    let mut times = PassTimes::default();
    let plain = [(Pass::Test, 1.0), (Pass::DrawFirst, 4.0)];
    times.add(1, plain.into_iter().chain([(Pass::DrawProxies, 3.0)]));
    // Frame 2 never comes, so the view gives frame 1 again. Frame 3 is all zeros, and frame 4 partly.
    times.add(1, plain.into_iter().chain([(Pass::DrawProxies, 3.0)]));
    times.add(3, []);
    times.add(4, [(Pass::Test, 1.0)]);
    times.add(5, plain);
    assert_eq!(times.frames(), 2);
    assert_eq!(Vec::from_iter(times.means()), [("draw proxies", 1.5), ("test", 1.0), ("first draw", 4.0)]);
}
