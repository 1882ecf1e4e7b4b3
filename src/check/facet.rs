//! Splits a flat facet wherever the geometry by it begins or ends.
//!
//! Nothing changes from solid to air within one of the pieces, so one point stands for each, and a
//! narrow slit is found as surely as an arch.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::survey::Survey;
use super::zone::Zone;

pub(super) type Segment = [DVec2; 2];

/// A convex, counter-clockwise polygon in the XY plane of a frame that only turns and moves.
pub(super) struct Facet {
    pub world_from_facet: DAffine3,
    pub outline: Vec<DVec2>,
}

/// A convex piece of a facet, in the world.
pub(super) struct Piece {
    pub corners: Vec<DVec3>,
    pub center: DVec3,
    pub area: f64,
}

/// One side of a box, whose facet faces out.
pub(super) struct Side {
    pub name: &'static str,
    pub facet: Facet,
}

/// The sides of a box that have area, in the order -X, +X, -Y, +Y, -Z, +Z.
pub(super) fn sides(zone: &Zone) -> impl Iterator<Item = Side> {
    (0..6).filter_map(|side| {
        let (axis, sign) = (side / 2, if side % 2 == 0 { -1.0 } else { 1.0 });
        let [out, across, up] = [0, 1, 2].map(|k| (axis + k) % 3);
        let direction = |axis| zone.world_from_zone.matrix3.col(axis);
        let half = zone.half();
        let origin = zone.center() + direction(out) * sign * half[out];
        let frame =
            DAffine3::from_cols(direction(across) * sign, direction(up), direction(out) * sign, origin);
        let outline = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|corner| DVec2::from(corner) * DVec2::new(half[across], half[up]));
        let name = ["-X", "+X", "-Y", "+Y", "-Z", "+Z"][side];
        (half[across] > 0.0 && half[up] > 0.0)
            .then(|| Side { name, facet: Facet { world_from_facet: frame, outline: outline.into() } })
    })
}

impl Facet {
    /// `None` if the triangle has no area.
    pub fn triangle([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let (x, z) = ((b - a).try_normalize()?, (b - a).cross(c - a).try_normalize()?);
        let y = z.cross(x);
        let outline = [a, b, c].map(|corner| DVec2::new((corner - a).dot(x), (corner - a).dot(y))).into();
        Some(Self { world_from_facet: DAffine3::from_cols(x, y, z, a), outline })
    }

    pub fn normal(&self) -> DVec3 {
        self.world_from_facet.matrix3.z_axis
    }

    /// Where surfaces cross the facet, and the outlines of those that face it from within `depth`.
    pub fn dividers(&self, survey: &Survey, depth: Range<f64>, tolerance: f64) -> Vec<Segment> {
        let min = self.outline.iter().fold(DVec2::INFINITY, |min, &corner| min.min(corner));
        let max = self.outline.iter().fold(DVec2::NEG_INFINITY, |max, &corner| max.max(corner));
        let zone = Zone {
            world_from_zone: self.world_from_facet,
            min: min.extend(depth.start),
            max: max.extend(depth.end),
        };
        let mut dividers = Vec::new();
        let mut outlines = BTreeMap::new();
        survey.triangles(&zone, |[a, b, c]| {
            let edges = [[a, b], [b, c], [c, a]];
            let flush = [a, b, c].iter().all(|corner| corner.z.abs() <= 2.0 * tolerance);
            let mut crossings = (edges.iter().filter(|[from, to]| (from.z < 0.0) != (to.z < 0.0)))
                .map(|&[from, to]| from.lerp(to, from.z / (from.z - to.z)).xy());
            if let (false, Some(from), Some(to)) = (flush, crossings.next(), crossings.next()) {
                dividers.push([from, to]);
            }
            let facing = (b - a).cross(c - a).normalize_or_zero().z;
            if facing.abs() > 0.5 {
                // An edge between two like triangles is no outline, and cancels.
                let key = |ends: [DVec3; 2]| {
                    (flush, facing > 0.0, ends.map(|end| end.to_array().map(f64::to_bits)))
                };
                for [from, to] in edges {
                    if outlines.remove(&key([to, from])).is_none() {
                        outlines.insert(key([from, to]), [from.xy(), to.xy()]);
                    }
                }
            }
        });
        dividers.extend(outlines.into_values());
        dividers
    }

    /// The pieces that `dividers` leave, except those narrower than `tolerance`.
    pub fn pieces(&self, mut dividers: Vec<Segment>, tolerance: f64) -> impl Iterator<Item = Piece> {
        let slack = tolerance / 8.0;
        for edge in edges(&self.outline) {
            dividers = dividers.into_iter().filter_map(|divider| left_part(divider, edge, slack)).collect();
        }
        // In random order, a divider splits few of the others.
        let mut random = fastrand::Rng::with_seed(0);
        (1..dividers.len()).for_each(|last| dividers.swap(last, random.u64(..=last as u64) as usize));
        let mut pending = vec![(self.outline.clone(), dividers)];
        std::iter::from_fn(move || {
            loop {
                let (outline, mut dividers) = pending.pop()?;
                let area: f64 = edges(&outline).map(|[a, b]| (a - outline[0]).perp_dot(b - a) / 2.0).sum();
                if area * 2.0 <= tolerance * edges(&outline).map(|[a, b]| a.distance(b)).sum::<f64>() {
                    continue;
                }
                let Some([from, to]) = dividers.pop() else {
                    let world = |corner: &DVec2| self.world_from_facet.transform_point3(corner.extend(0.0));
                    let center = world(&(outline.iter().sum::<DVec2>() / outline.len() as f64));
                    return Some(Piece { corners: outline.iter().map(world).collect(), center, area });
                };
                for line in [[from, to], [to, from]] {
                    let rest =
                        dividers.iter().filter_map(|&divider| left_part(divider, line, slack)).collect();
                    pending.push((left_polygon(&outline, line), rest));
                }
            }
        })
    }
}

fn edges(outline: &[DVec2]) -> impl Iterator<Item = Segment> {
    (0..outline.len()).map(|k| [outline[k], outline[(k + 1) % outline.len()]])
}

/// How far each end of a segment is to the left of a line.
fn heights(segment: Segment, [from, to]: Segment) -> [f64; 2] {
    let along = (to - from).normalize_or_zero();
    segment.map(|end| along.perp_dot(end - from))
}

/// What lies to the left of a line, unless that is within `slack` of the line or of being a point.
fn left_part([a, b]: Segment, line: Segment, slack: f64) -> Option<Segment> {
    let [first, second] = heights([a, b], line);
    let crossing = || a.lerp(b, first / (first - second));
    let part = [if first < 0.0 { crossing() } else { a }, if second < 0.0 { crossing() } else { b }];
    (first.max(second) > slack && part[0].distance(part[1]) > slack).then_some(part)
}

fn left_polygon(outline: &[DVec2], line: Segment) -> Vec<DVec2> {
    let mut kept = Vec::with_capacity(outline.len() + 1);
    for [a, b] in edges(outline) {
        let [first, second] = heights([a, b], line);
        if first >= 0.0 {
            kept.push(a);
        }
        if first * second < 0.0 {
            kept.push(a.lerp(b, first / (first - second)));
        }
    }
    kept
}
