//! Whether culling a camera pays, judged from counts. Either choice gives the same picture, so a wrong one costs only time.
//!
//! The unit of cost is a triangle that Bevy draws, and the constants are fitted on lavapipe. Nothing reads a clock, so runs repeat.

/// What a mesh costs beside its triangles.
const MESH_COST: u64 = 16;
/// What the passes cost however small the viewport is.
const FRAME_COST: u64 = 20_000;
/// Drawing depth and building its pyramid cost one for this many samples.
const SAMPLES_PER_UNIT: u64 = 16;
/// What a triangle of the plugin's own depth costs, with the tests of its cluster.
const OCCLUDER_TRIANGLE_COST: u64 = 3;
/// What finding the receivers of one cascade costs.
const CASCADE_COST: u64 = 10_000;
/// Frames in a row that must fail to pay before the camera backs off.
const PATIENCE: u32 = 2;
/// Culling is tried again once Bevy has drawn this many times what it costs. A trial lasts about four frames, so
/// trials take under 2% of the time.
const REST_PER_COST: u64 = 256;

pub(super) fn cost(triangles: u64, meshes: u64) -> u64 {
    triangles + meshes * MESH_COST
}

/// All that a decision depends on.
#[derive(Clone, Copy)]
pub(super) struct Situation {
    pub(super) samples: u64,
    pub(super) cascades: u64,
    /// The cost of all that Bevy has queued and that could be culled. No frame can save more.
    pub(super) queued: u64,
    pub(super) always_cull: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Decision {
    Cull,
    Rest,
}

#[derive(Default)]
pub(super) struct Payoff {
    /// What culling costs before any occluder is drawn, and what was queued, in the latest frame.
    overhead: u64,
    queued: u64,
    /// Results in a row that did not pay.
    poor_frames: u32,
    rest: Option<Rest>,
}

/// Either of these ends it.
struct Rest {
    /// What Bevy may still draw.
    budget: u64,
    /// With this much queued, culling would pay if all that has been added is hidden.
    promising_queue: u64,
}

impl Payoff {
    pub(super) fn decide(&mut self, now: Situation) -> Decision {
        self.overhead = FRAME_COST + now.samples / SAMPLES_PER_UNIT + now.cascades * CASCADE_COST;
        self.queued = now.queued;
        self.rest.take_if(|rest| {
            rest.budget = rest.budget.saturating_sub(now.queued);
            rest.budget == 0 || now.queued >= rest.promising_queue
        });
        if now.always_cull || self.rest.is_none() && now.queued > self.overhead {
            Decision::Cull
        } else {
            Decision::Rest
        }
    }

    /// Takes in what a frame spared Bevy, and the triangles that the plugin drew for its depth.
    pub(super) fn learn(&mut self, saving: u64, occluder_triangles: u64) {
        let cost = self.overhead + occluder_triangles * OCCLUDER_TRIANGLE_COST;
        self.poor_frames = if saving >= cost { 0 } else { self.poor_frames + 1 };
        self.rest = (self.poor_frames >= PATIENCE).then(|| {
            self.poor_frames = 0;
            // A quarter more than would just pay, so that it does not go on and off.
            let promising_queue = self.queued.saturating_sub(saving) + cost + cost / 4;
            Rest { budget: cost * REST_PER_COST, promising_queue }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of these frames are culled at 1280x720, if each result comes a frame late.
    fn culled(payoff: &mut Payoff, frames: usize, queued: u64, hidden: u64) -> usize {
        let now = Situation { samples: 1280 * 720, cascades: 0, queued, always_cull: false };
        let mut is_culled =
            || (payoff.decide(now) == Decision::Cull).then(|| payoff.learn(hidden, 10_000)).is_some();
        (0..frames).filter(|_| is_culled()).count()
    }

    #[test]
    fn a_level_too_light_to_pay_is_never_tried() {
        assert_eq!(culled(&mut Payoff::default(), 1000, 60_000, 60_000), 0);
    }

    #[test]
    fn a_level_that_pays_is_always_culled() {
        assert_eq!(culled(&mut Payoff::default(), 1000, 600_000, 300_000), 1000);
    }

    #[test]
    fn an_open_view_is_tried_less_often_the_lighter_it_is() {
        let [light, heavy] =
            [200_000, 2_000_000].map(|queued| culled(&mut Payoff::default(), 1000, queued, 0));
        assert!((2..20).contains(&light) && (light + 1..150).contains(&heavy), "{light} {heavy}");
    }

    #[test]
    fn a_rest_ends_at_once_when_much_more_is_queued() {
        let mut payoff = Payoff::default();
        assert_eq!(culled(&mut payoff, 10, 200_000, 0), PATIENCE as usize);
        assert_eq!(culled(&mut payoff, 10, 250_000, 50_000), 0);
        assert_eq!(culled(&mut payoff, 10, 900_000, 700_000), 10);
    }
}
