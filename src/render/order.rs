//! Whether a frame draws its depth before its colour. Both ways give the same picture, so a wrong choice costs only
//! time. It is made from counters and never from a clock, so runs repeat.

use crate::cull::payoff::FEW_LIGHTS;

/// Drawing one more triangle's depth costs about what a prepass saves in this many lit pixels.
const PIXELS_PER_TRIANGLE: u64 = 18;
/// What shading a lit pixel costs, where flat colour costs 1.
pub(super) const LIT_COST: f32 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Workload {
    pub(super) is_lit: bool,
    pub(super) lamps: u32,
    pub(super) has_second_phase: bool,
    pub(super) pixels: u64,
    /// What the latest frame that has come back drew.
    pub(super) triangles: Option<u64>,
}

impl Workload {
    pub(super) fn prefers_depth_first(self) -> bool {
        // With two phases, lamps are listed only once there is depth.
        let needs_lists = self.has_second_phase && self.lamps > FEW_LIGHTS;
        let is_light = self.triangles.is_some_and(|triangles| triangles * PIXELS_PER_TRIANGLE < self.pixels);
        self.is_lit && (needs_lists || is_light)
    }
}

#[test]
fn depth_comes_first_in_a_lit_frame_with_few_triangles_or_many_lamps() {
    let light =
        Workload { is_lit: true, lamps: 0, has_second_phase: true, pixels: 1 << 20, triangles: Some(20_000) };
    let heavy = Workload { triangles: Some(1 << 20), ..light };
    for (workload, is_first) in [
        (light, true),
        (Workload { is_lit: false, ..light }, false),
        (Workload { triangles: None, ..light }, false),
        (heavy, false),
        (Workload { lamps: 100, ..heavy }, true),
        (Workload { lamps: 100, has_second_phase: false, ..heavy }, false),
    ] {
        assert_eq!(workload.prefers_depth_first(), is_first);
    }
}
