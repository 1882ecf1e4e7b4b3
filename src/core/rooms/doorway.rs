//! Works out which spaces a portal joins. In doubt it joins more, which draws more.

use glam::{Mat3, Vec3};

use super::block::Block;
use super::{Portal, Room, RoomGraph, Space};
use crate::core::bounds::{Aabb, without_scale};

/// The widest gap between two rooms that counts as a wall, as a share of the portal's larger half
/// extent: 33 cm for a door 2.2 m high. A wider gap may be a lane, so the outside is joined too.
const WALL: f32 = 0.3;

/// A space that a portal leads to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link {
    pub space: Space,
    /// Whether the space lies on the portal's -Z side and on its +Z side.
    pub sides: [bool; 2],
    /// How far from the portal's plane the space starts on each side. Negative if it reaches across.
    starts: [f32; 2],
}

/// A portal with what it joins.
#[derive(Debug, Clone, Default)]
pub(super) struct Doorway {
    /// The portal's rectangle. `None` for an empty slot.
    pub opening: Option<Block>,
    /// The rectangle drawn out to the faces of its rooms. All sight between them passes through it.
    pub passage: Option<Block>,
    pub open: bool,
    pub stale: bool,
    pub links: Vec<Link>,
}

/// A portal as a flat box, if it is finite.
pub(super) fn opening(portal: Portal) -> Option<Block> {
    let frame = without_scale(portal.world_from_portal);
    let half = portal.half_extents.abs().extend(0.0);
    let block = Block { center: frame.translation.into(), axes: Mat3::from(frame.matrix3), half };
    (portal.world_from_portal.is_finite() && block.rounding().is_finite()).then_some(block)
}

/// The box in which a portal looks for rooms.
pub(super) fn search(opening: Block) -> Block {
    Block { half: opening.half.with_z(opening.half.max_element()), ..opening }.grown(opening.rounding())
}

impl Doorway {
    pub fn mark_stale(&mut self, slot: u32, stale: &mut Vec<u32>) {
        if !std::mem::replace(&mut self.stale, true) {
            stale.push(slot);
        }
    }

    pub fn leads_to(&self, space: Space) -> bool {
        self.links.iter().any(|link| link.space == space)
    }

    /// Finds the links and the passage, and returns the chief room on each side.
    pub fn join(&mut self, graph: &RoomGraph) -> [Option<u32>; 2] {
        self.links.clear();
        self.passage = None;
        let Some(opening) = self.opening else { return [None; 2] };
        let search = search(opening);
        // Narrowed so that the room below a door's sill, which only touches it, is left out.
        let narrowed = Block { half: opening.half * 0.98 + Vec3::Z * search.half.z, ..opening };
        graph.rooms_touching(&search, |slot, room| {
            let reaches_out = Block { half: narrowed.half + Vec3::Z * room.tolerance, ..narrowed };
            if room.block.touches(&reaches_out) {
                let span = opening.local_bounds(room.block.obb());
                let rounding = opening.rounding() + room.block.rounding();
                let sides = [span.min.z < -rounding, span.max.z > rounding];
                let sides = if sides == [false; 2] { [true; 2] } else { sides };
                self.links.push(Link { space: Space::room(slot), sides, starts: [-span.max.z, span.min.z] });
            }
        });

        let chief = [0, 1].map(|side| self.chief(graph, &opening, side));
        let starts = [0, 1].map(|side| chief[side].map(|(link, _)| link.starts[side].max(0.0)));
        let walls: f32 = chief.iter().flatten().map(|(_, room)| room.tolerance).sum();
        let wall = walls.min(WALL * search.half.z) + 2.0 * opening.rounding();
        let gap: f32 = starts.iter().flatten().sum();
        let shut = [0, 1].map(|side| {
            gap <= wall
                && chief[side].is_some_and(|(link, room)| self.fills(graph, &opening, side, &link, room))
        });
        // A room that lies behind the one that fills a side is not joined.
        self.links.retain(|link| (0..2).all(|side| !shut[side] || link.starts[side] <= wall));

        let depth = |side: usize| self.links.iter().fold(0.0, |most, link| link.starts[side].max(most));
        let extent = Aabb::new((-opening.half).with_z(-depth(0)), opening.half.with_z(depth(1)));
        self.passage = Some(opening.with_local_bounds(extent).grown(2.0 * search.rounding()));
        if shut != [true; 2] && !self.links.is_empty() {
            self.links.push(Link { space: Space::OUTSIDE, sides: shut.map(|shut| !shut), starts: [0.0; 2] });
        }
        chief.map(|chief| chief.and_then(|(link, _)| link.space.slot()))
    }

    fn rooms<'a>(&self, graph: &'a RoomGraph) -> impl Iterator<Item = (Link, &'a Room)> {
        self.links.iter().filter_map(|&link| Some((link, graph.room(link.space.slot()?)?)))
    }

    /// Of the rooms that reach well into a side, the nearest, and of nested ones the innermost.
    fn chief<'a>(&self, graph: &'a RoomGraph, opening: &Block, side: usize) -> Option<(Link, &'a Room)> {
        let reaches = |(link, room): &(Link, &Room)| {
            -link.starts[1 - side]
                > room.tolerance.max(WALL * opening.half.max_element()).min(room.block.half.min_element())
        };
        let rank = |(link, room): &(Link, &Room)| {
            ((link.starts[side] - room.tolerance).max(0.0), room.block.half.element_sum(), link.space.0)
        };
        self.rooms(graph)
            .filter(reaches)
            .min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal))
    }

    /// Whether sight that leaves the portal on this side can only be in `room`.
    fn fills(&self, graph: &RoomGraph, opening: &Block, side: usize, link: &Link, room: &Room) -> bool {
        let toward = opening.axes.z_axis * if side == 0 { -1.0 } else { 1.0 };
        let mouth = Block { center: opening.center + toward * link.starts[side].max(0.0), ..*opening };
        // A portal deep in a lone room's box may be in a slanted outer wall, with the outside beyond.
        let at_face = -link.starts[side] <= room.tolerance.max(WALL * opening.half.max_element());
        room.outer().holds(mouth.obb())
            && (at_face || self.rooms(graph).any(|(_, other)| room.encloses(other)))
    }
}
