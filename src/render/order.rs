//! Whether a frame draws its depth before its colour. Both ways give the same picture, so a wrong choice costs only
//! time. It is made from counters and never from a clock, so runs repeat.

/// Up to this many lamps cost less in every pixel than a prepass does.
const FEW_LAMPS: u32 = 4;
/// Drawing one more triangle's depth costs about what a prepass saves in this many lit pixels.
const PIXELS_PER_TRIANGLE: u64 = 18;
/// What shading a lit pixel costs, where flat colour costs 1.
pub(super) const LIT_COST: f32 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Workload {
    /// Whether the shading is lit, and so are most materials.
    pub(super) has_dear_pixels: bool,
    /// The lamps that shine.
    pub(super) lamps: u32,
    pub(super) has_second_phase: bool,
    pub(super) pixels: u64,
    /// What the latest frame that has come back drew.
    pub(super) triangles: Option<u64>,
}

impl Workload {
    pub(super) fn prefers_depth_first(self) -> bool {
        // With two phases, lamps are listed only once there is depth.
        let needs_lists = self.has_second_phase && self.lamps > FEW_LAMPS;
        let has_few_triangles =
            self.triangles.is_some_and(|triangles| triangles * PIXELS_PER_TRIANGLE < self.pixels);
        needs_lists || self.has_dear_pixels && has_few_triangles
    }
}

#[test]
fn depth_comes_first_in_a_lit_frame_with_few_triangles_or_many_lamps() {
    let small = Workload {
        has_dear_pixels: true,
        lamps: 0,
        has_second_phase: true,
        pixels: 1 << 20,
        triangles: Some(20_000),
    };
    let heavy = Workload { triangles: Some(1 << 20), ..small };
    for (workload, is_first) in [
        (small, true),
        (Workload { has_dear_pixels: false, ..small }, false),
        (Workload { triangles: None, ..small }, false),
        (heavy, false),
        (Workload { lamps: 100, ..heavy }, true),
        (Workload { lamps: 100, has_second_phase: false, ..heavy }, false),
    ] {
        assert_eq!(workload.prefers_depth_first(), is_first);
    }
}
