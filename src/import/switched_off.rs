//! Markup on nodes that are switched off: hidden, or under a scale of zero.
//!
//! Half extents do not read scale, so they would go on hiding things behind a wall that is not drawn.

use std::collections::hash_map::{Entry, HashMap};

use glam::{Affine3A, DMat3, DVec3};

use super::buffers::Buffers;
use super::error::{At, Result};
use super::hierarchy::{LEAST_SCALE, Visit};
use super::limits::{Budget, INDICES, INSTANCES};
use super::{instancing, primitive};
use crate::core::bounds::{Aabb, Obb};
use crate::core::rooms::{RoomGraph, Space};
use crate::markup::{Markup, Occluder};
use crate::model::RoomMark;

/// What is left of a node's markup under its world transform. A box needs all three axes, a portal
/// its own two, and a mesh any two. Nothing says that a box lies inside a mesh that deforms.
pub(crate) fn in_force(markup: Markup, visit: Visit<'_>) -> Markup {
    let axes = if visit.visible { visit.world.matrix3 } else { DMat3::ZERO };
    let unit = |axis: DVec3| if axis.length() > LEAST_SCALE { axis.normalize() } else { DVec3::ZERO };
    let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis].map(unit);
    let spans = |a: DVec3, b: DVec3| a.cross(b).length() > 1e-12;
    let has_volume = x.cross(y).dot(z).abs() > 1e-12;
    Markup {
        occluder: markup
            .occluder
            .filter(|occluder| has_volume && !visit.deforms || !matches!(occluder, Occluder::Box(_))),
        room: markup.room.filter(|_| has_volume),
        portal: markup.portal.filter(|_| spans(x, y)),
        has_no_area: !(spans(x, y) || spans(y, z) || spans(z, x)),
        ..markup
    }
}

/// Where the walls and portals that [`in_force`] took from `markup` would stand if their node, whose
/// mesh has these bounds, were switched on at `transform`.
pub(super) fn gaps(
    markup: Markup,
    left: Markup,
    transform: Affine3A,
    mesh: Option<Aabb>,
) -> impl Iterator<Item = Obb> {
    let wall = match markup.occluder {
        Some(Occluder::Box(half)) if left.occluder.is_none() => Some(Obb::on_owner(transform, half)),
        Some(Occluder::Mesh | Occluder::Only) if left.has_no_area => mesh.map(|it| it.transformed(transform)),
        _ => None,
    };
    // A portal finds its rooms up to this far from its plane.
    let opening = |half: glam::Vec2| Obb::on_owner(transform, half.extend(half.max_element()));
    wall.into_iter().chain(markup.portal.filter(|_| left.portal.is_none()).map(opening))
}

/// Where hidden nodes' meshes would be. One that is a room's wall or roof needs no markup to leave a gap.
pub(super) fn hidden_meshes(hidden: &[Visit<'_>], buffers: &Buffers<'_>) -> Result<Vec<Obb>> {
    let (mut known, mut gaps) = (HashMap::new(), Vec::new());
    let [indices, instances] = [INDICES, INSTANCES].map(Budget::new);
    for (visit, mesh) in hidden.iter().filter_map(|visit| Some((visit, visit.node.mesh?.index()))) {
        if let Entry::Vacant(new) = known.entry(mesh) {
            let mut bounds = Aabb::EMPTY;
            for source in &buffers.document.meshes[mesh].primitives {
                indices.spend(primitive::size(source, buffers.document).at(visit)?.1)?;
                let read = primitive::read(source, None, buffers, &mut |_| {}).at(visit)?;
                bounds = read.map_or(bounds, |(mesh, _)| bounds.union(mesh.bounds()));
            }
            new.insert(bounds);
        }
        for (local, _) in instancing::copies(visit.node, buffers).at(visit)? {
            instances.spend(1)?;
            gaps.push(known[&mesh].transformed((visit.switched_on * local).as_affine3a()));
        }
    }
    Ok(gaps)
}

/// Removes the rooms whose shell has one of the gaps, since they can be seen out of where there is no
/// portal. Returns their nodes.
pub(super) fn remove_open_rooms(rooms: &mut Vec<RoomMark>, gaps: &[Obb]) -> Vec<u32> {
    let mut is_open = open_rooms(rooms, gaps, |_, _| true).into_iter();
    rooms.extract_if(.., |_| is_open.next() == Some(true)).map(|room| room.node).collect()
}

/// For each room, whether its shell has one of the gaps. `opens` takes a gap's number and a room's node.
pub(super) fn open_rooms(rooms: &[RoomMark], gaps: &[Obb], opens: impl Fn(usize, u32) -> bool) -> Vec<bool> {
    if gaps.is_empty() {
        return vec![false; rooms.len()];
    }
    let mut graph = RoomGraph::default();
    (0..).zip(rooms).for_each(|(slot, room)| graph.set_room(slot, Some(room.bounds())));
    let (mut is_open, mut near) = (vec![false; rooms.len()], Vec::new());
    for (nth, &gap) in gaps.iter().enumerate().filter(|(_, gap)| gap.aabb().validate().is_ok()) {
        graph.rooms_near(gap.aabb(), &mut near);
        for &slot in near.iter().filter(|&&slot| opens(nth, rooms[slot as usize].node)) {
            let touches = graph
                .outer(Space::room(slot))
                .is_some_and(|room| room.local_bounds(gap).intersects(Aabb::new(-room.half, room.half)));
            is_open[slot as usize] |= touches && !graph.is_indoors(&[slot], gap);
        }
    }
    is_open
}
