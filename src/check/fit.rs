//! Finds a box that fits within one that does not, by growing it from points inside the geometry.

use glam::DVec3;

use super::overhang::Trial;
use super::survey::Survey;
use super::zone::Zone;

/// How many of the largest triangles offer a place to start from.
const SEEDS: usize = 32;
/// How many of those places are grown.
const ATTEMPTS: usize = 6;
/// Halvings in the search for a limit that no flat face marks.
const HALVINGS: usize = 7;
/// After looking at this many triangles the search settles for what it has.
const EFFORT: u64 = 3_000_000;

/// What the geometry in the box suggests.
struct Hints {
    /// The part of the box that the geometry's bounds reach.
    limit: Zone,
    /// Along each axis, in order, where there are faces square to it.
    stops: [Vec<f64>; 3],
    /// Small boxes behind, or flat on, the largest triangles.
    seeds: Vec<Zone>,
}

/// The box with the most surface that was found, with the same axes as `zone` and within it.
pub(super) fn fit(survey: &Survey, zone: &Zone) -> Option<Zone> {
    let tolerance = zone.tolerance();
    let hints = Hints::new(survey, zone)?;
    let spent = survey.effort() + EFFORT;
    let fits = |zone: &Zone| {
        // A line or a point has no surface to try, and would pass anywhere.
        zone.grown(-2.0 * tolerance).area() > 0.0
            && survey.effort() < spent
            && Trial::of_box(survey, zone).passes()
    };
    if fits(&hints.limit) {
        return Some(hints.limit);
    }
    let mut found: Vec<Zone> = Vec::new();
    for seed in &hints.seeds {
        let holds = |other: &Zone| {
            let other = other.grown(tolerance);
            other.min.cmple(seed.min).all() && other.max.cmpge(seed.max).all()
        };
        if found.len() < ATTEMPTS && !found.iter().any(holds) && fits(seed) {
            found.push(hints.grow(*seed, tolerance, fits));
        }
    }
    let best = found.into_iter().max_by(|a, b| a.area().total_cmp(&b.area()))?;
    (best.area() > hints.limit.area() * 1e-3).then_some(best)
}

impl Hints {
    fn new(survey: &Survey, zone: &Zone) -> Option<Self> {
        let tolerance = zone.tolerance();
        let (mut min, mut max) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let mut stops: [Vec<f64>; 3] = Default::default();
        let mut faces = Vec::new();
        survey.triangles(&zone.grown(2.0 * tolerance), |corners| {
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
            let [a, b, c] = corners.map(|corner| corner.max(zone.min).min(zone.max));
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            (min, max) = (min.min(low), max.max(high));
            for axis in (0..3).filter(|&axis| high[axis] - low[axis] <= tolerance) {
                stops[axis].push(low[axis]);
            }
            faces.push(((b - a).cross(c - a).length(), (a + b + c) / 3.0, normal));
        });
        for stops in &mut stops {
            stops.sort_unstable_by(f64::total_cmp);
            stops.dedup_by(|next, kept| *next - *kept <= tolerance);
        }
        faces.sort_by(|a, b| b.0.total_cmp(&a.0));
        faces.first()?;

        // A box that is mostly in solid meets few triangles, and their bounds say nothing of the rest.
        let mut limit = zone.between(min, max);
        survey.triangles(&zone.grown(zone.half().length()), |corners| {
            for corner in corners.map(|corner| corner.max(zone.min).min(zone.max)) {
                limit = limit.between(limit.min.min(corner), limit.max.max(corner));
            }
        });
        let size = 8.0 * tolerance;
        let seed =
            |at: DVec3, half: DVec3| zone.between((at - half).max(zone.min), (at + half).min(zone.max));
        let inside = |at: DVec3| seed(at.max(zone.min).min(zone.max), DVec3::splat(size));
        let faces = faces.iter().take(SEEDS);
        let behind = faces.clone().map(|&(_, at, normal)| inside(at - normal * size * 2.0));
        let flat =
            faces.map(|&(_, at, normal)| seed(at, (1.0 - DVec3::AXES[normal.abs().max_position()]) * size));
        let seeds = [inside((limit.min + limit.max) / 2.0)].into_iter().chain(behind).chain(flat).collect();
        Some(Self { limit, stops, seeds })
    }

    fn grow(&self, seed: Zone, tolerance: f64, fits: impl Fn(&Zone) -> bool) -> Zone {
        // Growing evenly at first keeps a box in a rounded shape from becoming a needle.
        let scaled =
            |share| seed.between(seed.min.lerp(self.limit.min, share), seed.max.lerp(self.limit.max, share));
        let mut zone = scaled(farthest(0.0, 1.0, |share| fits(&scaled(share))));
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| self.limit.half()[b].total_cmp(&self.limit.half()[a]));
        for (axis, high) in axes.into_iter().flat_map(|axis| [(axis, false), (axis, true)]) {
            let side = |zone: &Zone| if high { zone.max[axis] } else { zone.min[axis] };
            let moved = |to: f64| {
                let mut moved = zone;
                *if high { &mut moved.max[axis] } else { &mut moved.min[axis] } = to;
                moved
            };
            let (start, end, outward) = (side(&zone), side(&self.limit), if high { 1.0 } else { -1.0 });
            let mut stops: Vec<f64> = self.stops[axis]
                .iter()
                .copied()
                .filter(|stop| (stop - start) * outward > -2.0 * tolerance)
                .collect();
            if !high {
                stops.reverse();
            }
            zone = moved(if fits(&moved(end)) {
                end
            } else {
                let passed = stops.partition_point(|&stop| fits(&moved(stop)));
                let at = passed.checked_sub(1).map_or(start, |last| stops[last]);
                // Where a face stops it, a further search would only use up the tolerance.
                let beyond = at + outward * 8.0 * tolerance;
                let free = (end - beyond) * outward > 0.0 && fits(&moved(beyond));
                if free { farthest(beyond, end, |to| fits(&moved(to))) } else { at }
            });
        }
        zone
    }
}

/// The value nearest to `bad` that was found to pass, starting from `good`, which does.
fn farthest(mut good: f64, mut bad: f64, passes: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..HALVINGS {
        let middle = good.midpoint(bad);
        *if passes(middle) { &mut good } else { &mut bad } = middle;
    }
    good
}
