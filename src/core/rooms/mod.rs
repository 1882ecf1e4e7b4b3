//! Rooms, the portals between them, and what can be seen through those.

pub(crate) mod block;
mod doorway;
pub(crate) mod flood;
mod flow;
mod index;
#[cfg(test)]
mod tests;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::core::bounds::{Aabb, Obb};
use block::Block;
use doorway::Doorway;
use flood::Flood;
use index::BoxIndex;

/// How far a wall may stand from the face of its room's box, as a share of the box's least half
/// extent: 19 cm for a room 3 m high. A share works in any unit of length.
const TOLERANCE: f32 = 0.125;

/// A rectangular opening in the XY plane of its transform, whose scale is not read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Portal {
    pub world_from_portal: Affine3A,
    pub half_extents: Vec2,
    pub open: bool,
}

/// What one camera sees. A rectangle is min x, min y, max x and max y in normalised device coordinates.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Sight {
    /// Each room that can be seen, grown by its tolerance, and the rectangle that it is seen through.
    pub rooms: Vec<(Obb, Vec4)>,
    /// The rectangle that the outside is seen through.
    pub outside: Option<Vec4>,
}

/// Where sight can be: the outside or a room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Space(u32);

impl Space {
    pub const OUTSIDE: Self = Self(0);

    pub fn room(slot: u32) -> Self {
        Self(slot + 1)
    }

    fn slot(self) -> Option<u32> {
        self.0.checked_sub(1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Room {
    block: Block,
    tolerance: f32,
}

impl Room {
    fn new(block: Block) -> Self {
        Self { block, tolerance: TOLERANCE * block.half.min_element() + block.rounding() }
    }

    /// The room with the walls round it.
    fn outer(&self) -> Block {
        self.block.grown(self.tolerance)
    }

    /// The part of the room that no outer wall reaches into.
    fn inner(&self) -> Block {
        self.block.grown(-self.tolerance)
    }

    fn encloses(&self, other: &Self) -> bool {
        self.block.half.element_sum() > other.outer().half.element_sum()
            && self.outer().holds(other.block.obb())
    }

    /// Whether the box is too deep in the room to be part of its shell, whose outer faces show.
    fn conceals(&self, bounds: Obb) -> bool {
        let local = self.block.local_bounds(bounds);
        let up = self.block.axes.transpose() * Vec3::Y;
        // Turned over where needed so that, along the upright axis, the floor is at the low end.
        let flip = up.cmplt(Vec3::ZERO);
        let (low, high) =
            (Vec3::select(flip, -local.max, local.min), Vec3::select(flip, -local.min, local.max));
        let (inner, upright) = (self.inner().half, up.abs().max_position());
        let floor = -self.block.half[upright];
        let mut lowest = -inner;
        // What rises well clear of the floor stands on it, and is not the floor itself.
        if high[upright] > floor + 2.0 * self.tolerance {
            lowest[upright] = floor - self.block.rounding();
        }
        low.cmpge(lowest).all() && high.cmple(inner).all()
    }
}

/// Rooms and portals by slot. An edit costs what it touches: portals are joined to their rooms again
/// only when one or the other has moved.
#[derive(Debug, Clone, Default)]
pub(crate) struct RoomGraph {
    rooms: Vec<Option<Room>>,
    doorways: Vec<Doorway>,
    room_index: BoxIndex,
    doorway_index: BoxIndex,
    /// The slots of the portals that lead from each [`Space`].
    exits: Vec<Vec<u32>>,
    /// The portals to join again.
    stale: Vec<u32>,
    /// The portals that are not finite. They could be anywhere, so nothing is hidden while one exists.
    lost: Vec<u32>,
    spare: Doorway,
    flood: Flood,
}

impl RoomGraph {
    /// Adds, moves or removes a room. A box that has no volume or is not finite hides nothing.
    pub fn set_room(&mut self, slot: u32, bounds: Option<Obb>) {
        let new = bounds.and_then(Block::new).map(Room::new);
        let old = std::mem::replace(at_slot(&mut self.rooms, slot), new);
        if old == new {
            return;
        }
        self.room_index.set(slot, new.map(|room| room.outer().aabb()));
        for room in old.iter().chain(&new) {
            let mark = |portal: u32| self.doorways[portal as usize].mark_stale(portal, &mut self.stale);
            self.doorway_index.near(room.outer().aabb(), mark);
        }
    }

    /// Adds, moves, opens, closes or removes a portal.
    pub fn set_portal(&mut self, slot: u32, portal: Option<Portal>) {
        let doorway = at_slot(&mut self.doorways, slot);
        let opening = portal.and_then(doorway::opening);
        doorway.open = portal.is_some_and(|portal| portal.open);
        self.lost.retain(|&lost| lost != slot);
        if portal.is_some() && opening.is_none() {
            self.lost.push(slot);
        }
        if std::mem::replace(&mut doorway.opening, opening) != opening {
            doorway.mark_stale(slot, &mut self.stale);
            self.doorway_index.set(slot, opening.map(|opening| doorway::search(opening).aabb()));
        }
    }

    /// Replaces the contents of `out` with the slots of the rooms that may meet `bounds`.
    pub fn rooms_near(&self, bounds: Aabb, out: &mut Vec<u32>) {
        out.clear();
        self.room_index.near(bounds, |slot| out.push(slot));
    }

    /// Whether one of these rooms holds the box so that the outside sees it only through portals.
    pub fn is_indoors(&self, candidates: &[u32], bounds: Obb) -> bool {
        candidates.iter().filter_map(|&slot| self.room(slot)).any(|room| room.conceals(bounds))
    }

    /// The rooms on a portal's -Z and +Z sides. `None` is the outside. A portal that stands in the
    /// middle of a room has that room on both sides.
    pub fn joins(&self, portal: u32) -> [Option<u32>; 2] {
        let opening = self.doorways.get(portal as usize).and_then(|doorway| doorway.opening);
        let mut doorway = Doorway { opening, ..Doorway::default() };
        doorway.join(self)
    }

    /// Joins the portals that edits have touched.
    pub fn settle(&mut self) {
        self.exits.resize_with(self.rooms.len() + 1, Vec::new);
        let mut new = std::mem::take(&mut self.spare);
        while let Some(slot) = self.stale.pop() {
            let old = &self.doorways[slot as usize];
            (new.opening, new.open, new.stale) = (old.opening, old.open, false);
            new.join(self);
            for link in old.links.iter().filter(|link| !new.leads_to(link.space)) {
                self.exits[link.space.0 as usize].retain(|&exit| exit != slot);
            }
            for link in new.links.iter().filter(|link| !old.leads_to(link.space)) {
                self.exits[link.space.0 as usize].push(slot);
            }
            std::mem::swap(&mut self.doorways[slot as usize], &mut new);
        }
        self.spare = new;
    }

    /// The box of a room with its walls, or `None` for the outside.
    pub fn outer(&self, space: Space) -> Option<Block> {
        self.room(space.slot()?).map(Room::outer)
    }

    fn room(&self, slot: u32) -> Option<&Room> {
        self.rooms.get(slot as usize)?.as_ref()
    }

    /// Calls `each` for every room that `block` touches, walls included.
    fn rooms_touching(&self, block: &Block, mut each: impl FnMut(u32, &Room)) {
        self.room_index.near(block.aabb(), |slot| {
            if let Some(room) = self.room(slot).filter(|room| room.outer().touches(block)) {
                each(slot, room);
            }
        });
    }
}

fn at_slot<T: Default>(items: &mut Vec<T>, slot: u32) -> &mut T {
    if items.len() <= slot as usize {
        items.resize_with(slot as usize + 1, T::default);
    }
    &mut items[slot as usize]
}
