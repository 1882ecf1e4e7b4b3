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

/// At most `target` indices if the locks allow, and how far an attribute may seem to have moved.
pub(super) fn to_grid(
    positions: &[Vec3],
    attributes: &[[f32; ATTRIBUTES]],
    locks: &[SimplifyVertex],
    indices: &[u32],
    target: usize,
) -> (Vec<u32>, f32) {
    let bounds = Aabb::from_points(positions.iter().copied());
    // Each triangle that is left, before and after.
    let snapped = |cells: f32| -> Vec<[[usize; 3]; 2]> {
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
    let triangles = Some(snapped(coarse)).filter(|left| !left.is_empty()).unwrap_or_else(|| snapped(fine));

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
