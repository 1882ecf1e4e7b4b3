//! Thins out flat ground and finely tessellated walls by collapsing edges within their plane.
//!
//! A vertex goes only if its triangles close round it and lie exactly in one plane, and only if none
//! turns over. So the outline stays, vertex for vertex, and the same pixels are covered: joining two
//! outline edges into one would round differently on screen, and could close a gap.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use glam::DVec3;

use super::surface::Surface;

/// Vertices with more triangles than this stay, which bounds the work on a fan.
const MOST_TRIANGLES: usize = 32;
/// Each round removes a share of the inner vertices, so this many are ample for any patch.
const MOST_ROUNDS: usize = 64;

/// Removes what inner vertices it can. The triangles that stay keep their order.
pub(super) fn without_inner_vertices(surface: &Surface, triangles: &mut Vec<[u32; 3]>) {
    for _ in 0..MOST_ROUNDS {
        let before = triangles.len();
        collapse_round(surface, triangles);
        if triangles.len() == before {
            break;
        }
    }
}

/// Collapses vertices of which no two are neighbours, which keeps the triangles evenly sized.
fn collapse_round(surface: &Surface, triangles: &mut Vec<[u32; 3]>) {
    let mut uses: Vec<(u32, usize)> = (triangles.iter().enumerate())
        .flat_map(|(triangle, corners)| corners.map(|vertex| (vertex, triangle)))
        .collect();
    uses.sort_unstable();
    // A vertex that has gone maps to where it went, and one that must stay for this round to itself.
    let mut moved = HashMap::with_hasher(RandomState::default());
    let mut ring = Vec::new();
    for fan in uses.chunk_by(|a, b| a.0 == b.0) {
        let vertex = fan[0].0;
        if fan.len() > MOST_TRIANGLES || moved.contains_key(&vertex) {
            continue;
        }
        ring.clear();
        ring.extend(fan.iter().map(|&(_, triangle)| match triangles[triangle] {
            [a, b, c] if a == vertex => [b, c],
            [a, b, c] if b == vertex => [c, a],
            [a, b, _] => [a, b],
        }));
        if let Some(target) = collapse_target(surface, vertex, &ring) {
            moved.extend(ring.iter().map(|&[neighbour, _]| (neighbour, neighbour)));
            moved.insert(vertex, target);
        }
    }
    triangles.retain_mut(|corners| {
        *corners = corners.map(|vertex| moved.get(&vertex).copied().unwrap_or(vertex));
        let [a, b, c] = *corners;
        a != b && b != c && c != a
    });
}

/// The nearest neighbour that `vertex` can move onto. `ring` has the far edge of each of its triangles.
fn collapse_target(surface: &Surface, vertex: u32, ring: &[[u32; 2]]) -> Option<u32> {
    let count = |end: usize, of: u32| ring.iter().filter(|edge| edge[end] == of).count();
    if !ring.iter().all(|&[from, _]| count(0, from) == 1 && count(1, from) == 1) {
        return None;
    }
    let offset = |other: u32| surface.point(other) - surface.point(vertex);
    let normal = offset(ring[0][0]).cross(offset(ring[0][1])).try_normalize()?;
    // The allowance is for this arithmetic alone, and is far finer than a position can be stored.
    if ring.iter().any(|&[from, _]| offset(from).dot(normal).abs() > offset(from).length() * 1e-12) {
        return None;
    }
    let faces_front = |apex: DVec3, [from, to]: [u32; 2]| {
        let (u, v) = (offset(from) - apex, offset(to) - apex);
        u.cross(v).dot(normal) > u.length() * v.length() * 1e-4
    };
    if !ring.iter().all(|&edge| faces_front(DVec3::ZERO, edge)) {
        return None;
    }
    (ring.iter().map(|&[target, _]| target))
        .filter(|&target| {
            ring.iter().all(|&edge| edge.contains(&target) || faces_front(offset(target), edge))
        })
        .min_by(|&a, &b| offset(a).length_squared().total_cmp(&offset(b).length_squared()))
}
