//! Markup on nodes that a scale of zero has switched off.
//!
//! Half extents do not read scale, so they would go on hiding things behind a wall that is not drawn.

use glam::{Affine3A, DMat3, DVec3};

use super::markup::{Markup, Occluder};
use crate::core::bounds::{Aabb, Obb};
use crate::core::rooms::{RoomGraph, Space};
use crate::model::RoomMark;

/// An axis shorter than this is zero but for an exporter's rounding.
pub(super) const LEAST_SCALE: f64 = 1e-10;

/// What is left of a node's markup under its world transform. A box needs all three axes, a portal
/// its own two, and a mesh any two.
pub(crate) fn in_force(markup: Markup, axes: DMat3) -> Markup {
    let unit = |axis: DVec3| if axis.length() > LEAST_SCALE { axis.normalize() } else { DVec3::ZERO };
    let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis].map(unit);
    let spans = |a: DVec3, b: DVec3| a.cross(b).length() > 1e-12;
    let has_volume = x.cross(y).dot(z).abs() > 1e-12;
    Markup {
        occluder: markup.occluder.filter(|occluder| has_volume || !matches!(occluder, Occluder::Box(_))),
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

/// Removes the rooms whose shell has one of the gaps, since they can be seen out of where there is no
/// portal. Returns their nodes.
pub(super) fn remove_open_rooms(rooms: &mut Vec<RoomMark>, gaps: &[Obb]) -> Vec<u32> {
    if gaps.is_empty() {
        return Vec::new();
    }
    let mut graph = RoomGraph::default();
    (0..).zip(&*rooms).for_each(|(slot, room)| graph.set_room(slot, Some(room.bounds())));
    let (mut is_open, mut near) = (vec![false; rooms.len()], Vec::new());
    for &gap in gaps.iter().filter(|gap| gap.aabb().validate().is_ok()) {
        graph.rooms_near(gap.aabb(), &mut near);
        for &slot in &near {
            let touches = graph
                .outer(Space::room(slot))
                .is_some_and(|room| room.local_bounds(gap).intersects(Aabb::new(-room.half, room.half)));
            is_open[slot as usize] |= touches && !graph.is_indoors(&[slot], gap);
        }
    }
    let mut is_open = is_open.into_iter();
    rooms.extract_if(.., |_| is_open.next() == Some(true)).map(|room| room.node).collect()
}
