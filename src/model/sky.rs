//! Finds a sky that is modelled as a dome or a box. It must cast no shadow, or the whole scene is in the dark.

use std::collections::HashMap;

use super::{Model, Placement};
use crate::core::bounds::Aabb;
use crate::core::shell;

/// A sky may be in layers, and a ground may be larger still.
const MOST_CANDIDATES: usize = 4;
/// A shell that does not glow could be a room. It is a sky only if it is this many times the size of what it holds, and
/// either rounder than a box or this large.
const LEAST_RATIO: f32 = 4.0;
const BOX_TRIANGLES: usize = 12;
const LEAST_BOX_RADIUS: f32 = 200.0;
/// What is lower than this share of its width, and has this share of a shell's width, is the ground under it.
const GROUND_HEIGHT: f32 = 0.25;
const GROUND_WIDTH: f32 = 0.1;

fn radius(bounds: Aabb) -> f32 {
    bounds.half_extents().length()
}

/// The placements that are part of a sky: a node whose triangles make a shell round all that is smaller.
pub(super) fn placements(model: &Model) -> Vec<usize> {
    let local: Vec<_> = model.primitives.iter().map(|primitive| primitive.mesh.bounds()).collect();
    let mut by_node: HashMap<u32, Aabb> = HashMap::new();
    for placed in
        model.placements.iter().filter(|placed| local.get(placed.primitive).is_some_and(|it| !it.is_empty()))
    {
        let all = by_node.entry(placed.node).or_insert(Aabb::EMPTY);
        *all = all.union(local[placed.primitive].transformed(placed.transform).aabb());
    }
    let mut nodes: Vec<_> = by_node.into_iter().collect();
    nodes.sort_unstable_by(|a, b| radius(b.1).total_cmp(&radius(a.1)).then(a.0.cmp(&b.0)));

    let mut found = Vec::new();
    for (nth, &(node, bounds)) in nodes.iter().enumerate().take(MOST_CANDIDATES) {
        let own = || model.placements.iter().enumerate().filter(move |(_, placed)| placed.node == node);
        let is_ground = |other: &Aabb| {
            let width = other.half_extents().x.max(other.half_extents().z);
            other.half_extents().y < GROUND_HEIGHT * width && width > GROUND_WIDTH * bounds.half_extents().x
        };
        let smaller = nodes[nth + 1..].iter().map(|&(_, other)| other);
        let held = smaller.filter(|other| !is_ground(other)).fold(Aabb::EMPTY, Aabb::union);
        if is_sky(model, own().map(|(_, placed)| placed), bounds, held) {
            found.extend(own().map(|(index, _)| index));
        }
    }
    found
}

fn is_sky<'a>(
    model: &Model,
    parts: impl Iterator<Item = &'a Placement> + Clone,
    bounds: Aabb,
    held: Aabb,
) -> bool {
    // A dome may stand on the ground that the rest is sunk into.
    let is_round_it = held.max.cmplt(bounds.max).all()
        && held.min.x > bounds.min.x
        && held.min.z > bounds.min.z
        && held.max.y > bounds.min.y;
    if held.is_empty() || !is_round_it {
        return false;
    }
    let parts = parts.filter_map(|placed| Some((placed.transform, model.primitive(placed.primitive).ok()?)));
    let glows = parts.clone().all(|(_, (_, material))| material.glows());
    let is_round =
        parts.clone().map(|(_, (primitive, _))| primitive.mesh.triangles()).sum::<usize>() > BOX_TRIANGLES;
    let is_vast =
        radius(bounds) > LEAST_RATIO * radius(held) && (is_round || radius(bounds) > LEAST_BOX_RADIUS);
    let triangles = parts.flat_map(|(transform, (primitive, _))| {
        primitive
            .mesh
            .triangle_corners()
            .map(move |corners| corners.map(|corner| transform.transform_point3(corner)))
    });
    (glows || is_vast) && shell::facing(triangles, bounds).is_some()
}
