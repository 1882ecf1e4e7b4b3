//! Finds the rooms that an animation may open, by moving a wall or a portal of their shells.

use glam::Affine3A;

use super::switched_off::open_rooms;
use crate::core::bounds::{Aabb, Obb, without_scale};
use crate::core::tree::Tree;
use crate::model::Model;
use crate::model::rig::Rig;

/// A door may be this many times the size of its portal.
const DOOR_MARGIN: f32 = 1.25;

/// What moves as one: the nearest animated node at or above some node, if there is any.
pub(super) type Body = Option<u32>;

/// The nodes of those rooms, in order. `body` takes a node, and `morphs` says whether a clip changes its
/// weights. A room with a loose wall is also marked as moving, so that no bake relies on it.
pub(super) fn find(
    model: &mut Model,
    rig: &Rig,
    body: impl Fn(u32) -> Body,
    morphs: impl Fn(u32) -> bool,
) -> Vec<u32> {
    let openings: Vec<Obb> = (model.portals.iter())
        .map(|portal| {
            Obb::on_owner(portal.transform, portal.half_extents.extend(portal.half_extents.max_element()))
        })
        .collect();
    let portals = Tree::in_order(openings.iter().map(|opening| opening.aabb()));
    // A door's leaf uncovers only its portal, unless that goes with it.
    let is_door = |node: u32, bounds: Obb| {
        portals.meeting(bounds.aabb()).into_iter().any(|index| {
            let portal = &model.portals[index as usize];
            let (half, from_world) = (portal.half_extents, without_scale(portal.transform).inverse());
            let reach = half.extend(2.0 * half.max_element()) * DOOR_MARGIN;
            (body(portal.node) != body(node) || morphs(node)) && fits(bounds, from_world, reach)
        })
    };

    let local: Vec<Aabb> = model.primitives.iter().map(|primitive| primitive.mesh.bounds()).collect();
    let (nodes, walls): (Vec<u32>, Vec<Obb>) = (model.placements.iter())
        .filter(|placed| placed.moves || morphs(placed.node))
        .filter(|placed| placed.binding.is_some_and(|index| rig.bindings[index as usize].skin.is_none()))
        .map(|placed| (placed.node, local[placed.primitive].transformed(placed.transform)))
        .filter(|&(node, bounds)| !is_door(node, bounds))
        .unzip();
    let parts = |node: u32, room: u32| body(node).is_some() && body(node) != body(room);
    let by_wall =
        open_rooms(&model.rooms, &walls, |wall, room| parts(nodes[wall], room) || morphs(nodes[wall]));
    let by_portal =
        open_rooms(&model.rooms, &openings, |portal, room| parts(model.portals[portal].node, room));

    let mut loose = Vec::new();
    for (room, (by_wall, by_portal)) in model.rooms.iter_mut().zip(by_wall.into_iter().zip(by_portal)) {
        room.moves |= by_wall;
        loose.extend((by_wall || by_portal).then_some(room.node));
    }
    loose.sort_unstable();
    loose
}

fn fits(bounds: Obb, from_world: Affine3A, reach: glam::Vec3) -> bool {
    bounds.corners().into_iter().all(|corner| from_world.transform_point3(corner).abs().cmple(reach).all())
}
