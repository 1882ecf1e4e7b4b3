//! Redraws a wall with square holes as long rectangles.
//!
//! However such a wall was triangulated, upright and level strips are its broadest convex parts, and
//! they can be joined to the strips of the next wall.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::occluder::{area_vector, edges};

/// The sweep takes time with the square of the edges, so a longer outline is left as it is.
const MOST_EDGES: usize = 1024;

/// Replaces the polygons of each plane that faces along an axis, if their outline runs along axes too.
/// The result covers just the same points.
pub(super) fn with_strips(polygons: Vec<Vec<Vec3>>) -> Vec<Vec<Vec3>> {
    let (mut planes, mut result) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for polygon in polygons {
        let normal = area_vector(&polygon);
        let axis = normal.abs().max_position();
        if polygon.iter().all(|corner| corner[axis] == polygon[0][axis]) {
            planes.entry((axis, normal[axis] > 0.0, bits(polygon[0])[axis])).or_default().push(polygon);
        } else {
            result.push(polygon);
        }
    }
    for ((axis, upward, _), polygons) in planes {
        let Some(outline) = (polygons.len() > 1).then(|| square_outline(&polygons)).flatten() else {
            result.extend(polygons);
            continue;
        };
        let [u, v] = if upward { [1, 2] } else { [2, 1] }.map(|k| (axis + k) % 3);
        let mut strips = [sweep(&outline, u, v, 1), sweep(&outline, v, u, -1)].concat();
        strips.sort_by_key(|&(low, high)| (bits(low), bits(high)));
        strips.dedup();
        result.extend(
            strips
                .into_iter()
                .map(|(low, high)| vec![low, with(low, u, high[u]), high, with(low, v, high[v])]),
        );
    }
    result
}

/// The edges that no neighbour cancels, unless one of them is slanted.
fn square_outline(polygons: &[Vec<Vec3>]) -> Option<Vec<(Vec3, Vec3)>> {
    let mut uses = BTreeMap::<_, i32>::new();
    for (a, b) in polygons.iter().flat_map(|polygon| edges(polygon)).map(|(a, b)| (bits(a), bits(b))) {
        *uses.entry((a.min(b), a.max(b))).or_default() += if a < b { 1 } else { -1 };
    }
    let point = |bits: [u32; 3]| Vec3::from(bits.map(f32::from_bits));
    let repeat = |((a, b), uses): (_, i32)| {
        std::iter::repeat_n(
            if uses > 0 { (point(a), point(b)) } else { (point(b), point(a)) },
            uses.unsigned_abs() as usize,
        )
    };
    let outline: Vec<_> = uses.into_iter().flat_map(repeat).collect();
    let square = outline.iter().all(|&(a, b)| a.cmpne(b).bitmask().count_ones() == 1);
    (square && outline.len() <= MOST_EDGES).then_some(outline)
}

/// The lowest and highest corners of strips that reach from edge to edge `across`, and run `along` for
/// as far as those edges do. An edge that runs in the direction `opens` has the wall above it.
fn sweep(outline: &[(Vec3, Vec3)], along: usize, across: usize, opens: i32) -> Vec<(Vec3, Vec3)> {
    let mut stops: Vec<f32> = outline.iter().map(|(a, _)| a[along]).collect();
    stops.sort_by(f32::total_cmp);
    stops.dedup();
    let (mut strips, mut growing) = (Vec::<(Vec3, Vec3)>::new(), BTreeSet::<usize>::new());
    for (&from, &to) in stops.iter().zip(stops.iter().skip(1)) {
        let spans = |&&(a, b): &&(Vec3, Vec3)| a[along].min(b[along]) <= from && to <= a[along].max(b[along]);
        let step = |&(a, b): &(Vec3, Vec3)| (a, if a[along] < b[along] { opens } else { -opens });
        let mut steps: Vec<(Vec3, i32)> = outline.iter().filter(spans).map(step).collect();
        steps.sort_by(|a, b| a.0[across].total_cmp(&b.0[across]).then(b.1.cmp(&a.1)));
        let (before, mut layers, mut low) = (std::mem::take(&mut growing), 0, Vec3::ZERO);
        for (point, step) in steps {
            layers += step;
            if (layers, step) == (1, 1) {
                low = with(point, along, from);
            } else if layers == 0 && step < 0 && point[across] > low[across] {
                let same = |&at: &usize| {
                    (strips[at].0[across], strips[at].1[across]) == (low[across], point[across])
                };
                let at = before.iter().copied().find(same).unwrap_or(strips.len());
                strips.resize(strips.len().max(at + 1), (low, low));
                strips[at].1 = with(point, along, to);
                growing.insert(at);
            }
        }
    }
    strips
}

fn with(mut point: Vec3, axis: usize, value: f32) -> Vec3 {
    point[axis] = value;
    point
}

/// Equal for equal points, -0 and 0 included.
pub(super) fn bits(point: Vec3) -> [u32; 3] {
    (point + 0.0).to_array().map(f32::to_bits)
}
