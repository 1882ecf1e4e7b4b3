//! Checks that each portal joins something, and that each opening of a room has a portal.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::facet::{Facet, Piece, Segment, sides};
use super::fault::{Fault, FaultKind, number, point, spot};
use super::solids::Solids;
use super::survey::{Medium, Survey};
use super::zone::Zone;
use crate::core::bounds::Aabb;
use crate::core::rooms::{Portal, RoomGraph, Space};
use crate::core::tree::Tree;
use crate::model::Model;

/// A model's rooms and portals, joined as the culler joins them.
pub(super) struct Plan<'a> {
    model: &'a Model,
    graph: RoomGraph,
    /// The portals that are finite, as flat boxes.
    openings: Vec<Zone>,
    near: Tree,
}

impl<'a> Plan<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut graph = RoomGraph::default();
        for (room, slot) in model.rooms.iter().zip(0..) {
            graph.set_room(slot, Some(room.bounds()));
        }
        let mut openings = Vec::new();
        for (mark, slot) in model.portals.iter().zip(0..) {
            let portal =
                Portal { world_from_portal: mark.transform, half_extents: mark.half_extents, open: true };
            graph.set_portal(slot, Some(portal));
            openings.extend(Zone::on_owner(mark.transform, mark.half_extents.extend(0.0)));
        }
        let near = Tree::in_order(openings.iter().map(|opening| opening.grown(reach(opening)).obb().aabb()));
        Self { model, graph, openings, near }
    }

    pub fn portal(&self, slot: usize) -> Vec<Fault> {
        let mark = &self.model.portals[slot];
        let position = mark.transform.translation.into();
        let (kind, message) = if !(mark.transform.is_finite() && mark.half_extents.is_finite()) {
            let message = "the portal's transform or extents are not finite".into();
            return vec![Fault::new(self.model, mark.node, FaultKind::Unusable, message)];
        } else if mark.half_extents.abs().min_element() == 0.0 {
            (
                FaultKind::NoVolume,
                format!("the portal has no area: its half extents are {}", mark.half_extents),
            )
        } else {
            let why = match self.graph.joins(slot as u32) {
                [None, None] => "there is no room on either side of its XY plane".into(),
                [Some(back), Some(front)] if back == front => {
                    format!(
                        "the room of node {} is on both sides of it",
                        self.model.rooms[back as usize].node
                    )
                }
                _ => return Vec::new(),
            };
            (
                FaultKind::PortalJoinsNothing,
                format!("the portal at {} joins nothing: {why}", spot(position, self.model.origin)),
            )
        };
        vec![Fault { position: Some(position), ..Fault::new(self.model, mark.node, kind, message) }]
    }

    pub fn room(&self, solids: &Solids, slot: usize) -> Vec<Fault> {
        let mark = &self.model.rooms[slot];
        let fault = |kind, message| Fault::new(self.model, mark.node, kind, message);
        let Some(zone) = Zone::on_owner(mark.transform, mark.half_extents) else {
            return vec![fault(FaultKind::Unusable, "the room's transform or extents are not finite".into())];
        };
        let Some(walled) = self.graph.outer(Space::room(slot as u32)) else {
            let message = format!("the room has no volume: its half extents are {}", mark.half_extents);
            return vec![fault(FaultKind::NoVolume, message)];
        };
        let wall = f64::from(walled.half.min_element()) - zone.half().min_element();
        let open = self.open_pieces(solids, zone, wall);
        let Some((side, largest)) = open.iter().max_by(|a, b| a.1.area.total_cmp(&b.1.area)) else {
            return Vec::new();
        };
        let area: f64 = open.iter().map(|(_, piece)| piece.area).sum();
        let message = format!(
            "the room's {side} side is open at {}, and no portal covers it; its uncovered area is {} in all",
            point(largest.center + self.model.origin, largest.area.sqrt() / 100.0),
            number(area, area / 100.0),
        );
        let mut fault =
            Fault { position: Some(largest.center.as_vec3()), ..fault(FaultKind::UncoveredOpening, message) };
        if zone
            .with_y_and_z_swapped()
            .is_some_and(|swapped| self.open_pieces(solids, swapped, wall).is_empty())
        {
            fault.blame_axes(mark.half_extents);
        }
        vec![fault]
    }

    /// The parts of a box's sides that neither a wall nor a portal shuts, each with its side's name.
    fn open_pieces(&self, solids: &Solids, zone: Zone, wall: f64) -> Vec<(&'static str, Piece)> {
        let mut shell = Shell { survey: Survey::new(solids, &zone, None), zone, wall, portals: Vec::new() };
        let region = zone.grown(wall).obb().aabb();
        self.near.visit(|bounds: Aabb| bounds.intersects(region), |k| shell.portals.push(self.openings[k]));
        sides(&zone)
            .flat_map(|side| shell.open_pieces(&side.facet).into_iter().map(move |piece| (side.name, piece)))
            .collect()
    }
}

/// How far from its plane a portal finds rooms.
fn reach(opening: &Zone) -> f64 {
    opening.half().max_element()
}

/// What should shut one room in.
struct Shell<'a> {
    survey: Survey<'a>,
    zone: Zone,
    /// How far a wall may stand from a side of the box.
    wall: f64,
    portals: Vec<Zone>,
}

impl Shell<'_> {
    fn open_pieces(&self, side: &Facet) -> Vec<Piece> {
        let tolerance = self.zone.tolerance();
        let mut dividers = side.dividers(&self.survey, -self.wall..self.wall, tolerance);
        dividers.extend(self.portals.iter().flat_map(|portal| outline(portal, side)));
        let open = |piece: &Piece| {
            !self.has_portal(piece.center, side.normal()) && !self.is_walled(piece.center, side.normal())
        };
        side.pieces(dividers, 2.0 * tolerance).filter(open).collect()
    }

    /// Whether a line through `point` along `way` passes through a portal, near enough to count.
    fn has_portal(&self, point: DVec3, way: DVec3) -> bool {
        self.portals.iter().any(|portal| {
            let portal_from_world = portal.world_from_zone.inverse();
            let (point, way) =
                (portal_from_world.transform_point3(point), portal_from_world.transform_vector3(way));
            let distance = -point.z / way.z;
            let within =
                (point + way * distance).xy().abs().cmple(portal.max.xy() + 2.0 * self.zone.tolerance());
            distance.abs() <= reach(portal).max(self.wall) && within.all()
        })
    }

    /// Whether geometry bars the way from the room's inside, past `point`, to beyond the wall.
    fn is_walled(&self, point: DVec3, out: DVec3) -> bool {
        let (before, beyond) = (point - out * self.wall, point + out * self.wall);
        // The rim of a box that is a little large lies outside the walls next to this one.
        let inner = self.zone.grown(-self.wall);
        let local = inner.world_from_zone.inverse().transform_point3(before);
        let sideways = inner.world_from_zone.transform_vector3(local.max(inner.min).min(inner.max) - local);
        let on_rim = sideways.length() > self.zone.tolerance();
        self.survey.blocks(before, beyond)
            || (on_rim
                && (self.survey.blocks(before, before + sideways)
                    || self.has_portal(before, sideways.normalize())))
            || self.survey.medium(point) != Medium::Air
    }
}

/// A portal's edges as they fall on a side of a room.
fn outline(portal: &Zone, side: &Facet) -> [Segment; 4] {
    let side_from_portal = side.world_from_facet.inverse() * portal.world_from_zone;
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|corner| side_from_portal.transform_point3(DVec2::from(corner).extend(0.0) * portal.max).xy());
    std::array::from_fn(|k| [corners[k], corners[(k + 1) % 4]])
}
