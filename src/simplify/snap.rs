//! Simplifies by merging the vertices in each cell of a grid, after Rossignac and Borrel, "Multi-resolution 3D
//! approximations for rendering complex scenes", 1993. It needs no connected surface.

use std::collections::HashMap;

use glam::Vec3;
use meshopt::SimplifyVertex;

use super::surface::{ATTRIBUTES, WEIGHTS};
use crate::core::bounds::Aabb;

/// The finest grid that is tried has this many cells along a side.
const FINEST: f32 = 256.0;
const HALVINGS: u32 = 8;

/// Each triangle that is left, before and after.
type Snapped = Vec<[[usize; 3]; 2]>;

/// At most `target` indices if the locks allow, with about `area` between them if pieces have vanished, and how far an
/// attribute may seem to have moved.
pub(super) fn to_grid(
    positions: &[Vec3],
    attributes: &[[f32; ATTRIBUTES]],
    locks: &[SimplifyVertex],
    indices: &[u32],
    (target, area): (usize, f32),
) -> (Vec<u32>, f32) {
    let bounds = Aabb::from_points(positions.iter().copied());
    let snapped = |cells: f32| -> Snapped {
        let cell =
            |at: Vec3| ((at - bounds.min) * (cells / 2.0 / bounds.half_extents().max_element())).as_ivec3();
        let mut chosen = HashMap::<_, _, foldhash::fast::FixedState>::default();
        let mut snap = |(vertex, &at): (usize, &Vec3)| match locks[vertex].is_empty() {
            true => *chosen.entry(cell(at)).or_insert(vertex),
            false => vertex,
        };
        let to: Vec<_> = positions.iter().enumerate().map(&mut snap).collect();
        let both = indices
            .as_chunks::<3>()
            .0
            .iter()
            .map(|own| [own.map(|at| at as usize), own.map(|at| to[at as usize])]);
        both.filter(|[_, after]| (0..3).all(|k| positions[after[k]] != positions[after[(k + 1) % 3]]))
            .collect()
    };
    let (mut coarse, mut fine) = (0.99, FINEST);
    for _ in 0..HALVINGS {
        let middle = f32::sqrt(coarse * fine);
        *(if snapped(middle).len() * 3 <= target { &mut coarse } else { &mut fine }) = middle;
    }
    let mut triangles =
        Some(snapped(coarse)).filter(|left| !left.is_empty()).unwrap_or_else(|| snapped(fine));
    spread(&mut triangles, positions, locks, indices, area);

    let smear = |&[before, after]: &[[usize; 3]; 2]| {
        let change = |corner: usize, k: usize| {
            (attributes[before[corner]][k] - attributes[after[corner]][k]).abs() * WEIGHTS[k]
        };
        let most =
            (0..3).flat_map(|corner| (0..ATTRIBUTES).map(move |k| change(corner, k))).fold(0.0, f32::max);
        let [a, b, c] = after.map(|vertex| positions[vertex]);
        most.min(1.0) * ((b - a).cross(c - a).length() / 2.0).sqrt()
    };
    let error = triangles.iter().map(smear).fold(0.0, f32::max);
    (triangles.into_iter().flat_map(|[_, after]| after.map(|vertex| vertex as u32)).collect(), error)
}

/// Pieces that are smaller than a cell vanish, so foliage thins at any distance. To make up their area, this stretches the
/// triangles that are left to where those pieces were.
fn spread(triangles: &mut Snapped, positions: &[Vec3], locks: &[SimplifyVertex], indices: &[u32], area: f32) {
    let area_of = |corners: [usize; 3]| {
        let [a, b, c] = corners.map(|vertex| positions[vertex]);
        (b - a).cross(c - a).length() / 2.0
    };
    let (mut users, mut is_left) = (vec![Vec::new(); positions.len()], vec![false; positions.len()]);
    for (nth, [before, after]) in triangles.iter().enumerate() {
        after.iter().for_each(|&vertex| users[vertex].push(nth));
        before.iter().chain(after).for_each(|&vertex| is_left[vertex] = true);
    }
    let mut movable: Vec<_> =
        (0..positions.len()).filter(|&it| !users[it].is_empty() && locks[it].is_empty()).collect();
    let vanished = indices.chunks(3).filter(|own| own.iter().all(|&vertex| !is_left[vertex as usize]));
    let mut orphans: Vec<_> =
        vanished.flatten().map(|&vertex| vertex as usize).filter(|&it| locks[it].is_empty()).collect();
    orphans.sort_unstable();
    orphans.dedup();
    // Neighbours in the list are of one piece, and the area may be made up before it ends.
    fastrand::Rng::with_seed(0).shuffle(&mut orphans);

    let mut lacking = area - triangles.iter().map(|&[_, after]| area_of(after)).sum::<f32>();
    for orphan in orphans {
        let distance = |nth: &usize| positions[movable[*nth]].distance_squared(positions[orphan]);
        let Some(nearest) = (0..movable.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
            return;
        };
        let vertex = movable[nearest];
        let moved =
            |corners: [usize; 3]| corners.map(|corner| if corner == vertex { orphan } else { corner });
        let gain: f32 = users[vertex]
            .iter()
            .map(|&nth| area_of(moved(triangles[nth][1])) - area_of(triangles[nth][1]))
            .sum();
        if gain > 0.0 && gain < 2.0 * lacking {
            users[vertex].iter().for_each(|&nth| triangles[nth][1] = moved(triangles[nth][1]));
            movable.swap_remove(nearest);
            lacking -= gain;
        }
    }
}
