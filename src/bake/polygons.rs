//! Joins a proxy's triangles into convex polygons, since a proof rests on one occluder at a time.

use std::collections::HashMap;

use glam::Vec3;

use super::occluder::{MOST_CORNERS, area_vector, edges};
use super::strips::{bits, with_strips};
use crate::core::proxy::ProxyMesh;

/// The sine of the largest angle that counts as flat or straight: a few roundings.
const FLAT: f32 = 1e-6;
/// Stops a polygon from gathering so many corners on its straight sides that joining is slow.
const LONGEST_OUTLINE: usize = 256;

/// Convex polygons that cover the proxy's triangles and nothing else, with the same winding.
pub(super) fn convex_polygons(proxy: &ProxyMesh) -> Vec<Vec<Vec3>> {
    let points = proxy.positions();
    let mut first_at = HashMap::new();
    let mut weld = |index: u32| *first_at.entry(bits(points[index as usize])).or_insert(index);
    let mut outlines: Vec<Vec<u32>> =
        proxy.indices().chunks(3).map(|corners| corners.iter().map(|&i| weld(i)).collect()).collect();
    let positions = |outline: &[u32]| outline.iter().map(|&index| points[index as usize]).collect::<Vec<_>>();
    outlines.retain(|outline| area_vector(&positions(outline)).try_normalize().is_some());

    let mut owner = HashMap::new();
    let mut shared = Vec::new();
    for (index, outline) in outlines.iter().enumerate() {
        for (a, b) in edges(outline) {
            owner.insert((a, b), index);
            shared.extend(owner.contains_key(&(b, a)).then_some((a, b)));
        }
    }
    // The longest edges are the diagonals of quads, so those go first.
    let length = |&(a, b): &(u32, u32)| points[a as usize].distance_squared(points[b as usize]);
    shared.sort_by(|a, b| length(b).total_cmp(&length(a)));
    while !shared.is_empty() {
        let before = shared.len();
        shared.retain(|&(a, b)| {
            let (one, other) = (owner[&(a, b)], owner[&(b, a)]);
            let Some(outline) =
                (one != other).then(|| join(&outlines[one], &outlines[other], a, b)).flatten()
            else {
                return false;
            };
            let normal = |index: usize| area_vector(&positions(&outlines[index])).normalize_or_zero();
            if normal(one).distance(normal(other)) > FLAT {
                return false;
            }
            if turning_corners(&positions(&outline)).is_none() {
                return true;
            }
            owner.extend(edges(&outline).map(|edge| (edge, one)));
            (outlines[one], outlines[other]) = (outline, Vec::new());
            false
        });
        if shared.len() == before {
            break;
        }
    }
    with_strips(outlines.iter().filter_map(|outline| turning_corners(&positions(outline))).collect())
}

/// The outline of two polygons that have the edge from `a` to `b` in opposite senses, and perhaps
/// the edges next to it.
fn join(one: &[u32], other: &[u32], a: u32, b: u32) -> Option<Vec<u32>> {
    let after = |outline: &[u32], edge| {
        let at = edges(outline).position(|found| found == edge)?;
        Some(outline.iter().copied().cycle().skip(at + 1).take(outline.len() - 1).collect::<Vec<_>>())
    };
    let mut outline = [after(one, (a, b))?, after(other, (b, a))?].concat();
    while let Some(at) =
        (0..outline.len()).find(|&i| outline.len() > 3 && outline[i] == outline[(i + 2) % outline.len()])
    {
        outline.rotate_left(at);
        outline.drain(..2);
    }
    (outline.len() <= LONGEST_OUTLINE).then_some(outline)
}

/// The corners at which the outline turns, if it is convex and they are few enough.
fn turning_corners(outline: &[Vec3]) -> Option<Vec<Vec3>> {
    let normal = area_vector(outline).try_normalize()?;
    let mut corners = Vec::new();
    for ((a, b), (_, c)) in edges(outline).zip(edges(outline).skip(1).chain(edges(outline))) {
        let (before, after) = ((b - a).try_normalize()?, (c - b).try_normalize()?);
        let turn = before.cross(after).dot(normal);
        if turn > FLAT {
            corners.push(b);
        } else if turn < -FLAT || before.dot(after) < 0.0 {
            return None;
        }
    }
    (3..=MOST_CORNERS).contains(&corners.len()).then_some(corners)
}

#[cfg(test)]
mod tests {
    use glam::{Quat, vec3};

    use super::*;

    #[test]
    fn polygons_cover_the_squares_of_a_holed_sheet_and_no_hole() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut polygons, mut triangles) = (0, 0);
        for round in 0..200 {
            let turn = if round % 4 < 2 { Quat::IDENTITY } else { Quat::from_rotation_z(0.4) };
            let flip = vec3(if round % 2 == 0 { 1.0 } else { -1.0 }, 1.0, 1.0);
            let to_world = |x: f32, y: f32| turn * (vec3(x, y, 2.0) * flip);
            let filled: Vec<u32> = (0..36).filter(|_| rng.f32() < 0.8).collect();
            let split = |i: u32| {
                if rng.bool() {
                    [i, i + 1, i + 8, i, i + 8, i + 7]
                } else {
                    [i, i + 1, i + 7, i + 1, i + 8, i + 7]
                }
            };
            let indices = filled.iter().map(|square| square + square / 6).flat_map(split).collect();
            let positions = (0..49).map(|i| to_world((i % 7) as f32, (i / 7) as f32)).collect();
            let found = convex_polygons(&ProxyMesh::new(positions, indices, false).unwrap());
            for square in 0..36 {
                let point = to_world((square % 6) as f32 + rng.f32(), (square / 6) as f32 + rng.f32());
                let holds = |polygon: &Vec<Vec3>| {
                    edges(polygon).all(|(a, b)| (b - a).cross(point - a).z * flip.x >= 0.0)
                };
                assert_eq!(
                    found.iter().any(holds),
                    filled.contains(&square),
                    "round {round}, square {square}"
                );
            }
            (polygons, triangles) = (polygons + found.len(), triangles + 2 * filled.len());
        }
        assert!(polygons * 3 < triangles, "{polygons} polygons for {triangles} triangles");
    }
}
