//! Spreads sight through portals, after Luebke and Georges, "Portals and Mirrors" (1995).
//!
//! A ray is a point in a square: the screen, or a face of a cube of directions. Each space keeps one
//! rectangle round all the rays that reach it, and is visited again only when that grows. Cycles and
//! second routes therefore need no special case.

use std::collections::VecDeque;

use glam::{Vec4, Vec4Swizzles};

use super::block::Block;
use super::{RoomGraph, Space};

/// Every ray.
pub(crate) const WHOLE: Vec4 = Vec4::new(-1.0, -1.0, 1.0, 1.0);
const NONE: Vec4 = Vec4::new(f32::INFINITY, f32::INFINITY, f32::NEG_INFINITY, f32::NEG_INFINITY);

/// The rays that are in both rectangles, if any are.
pub(crate) fn overlap(a: Vec4, b: Vec4) -> Option<Vec4> {
    let (low, high) = (a.xy().max(b.xy()), a.zw().min(b.zw()));
    low.cmple(high).all().then_some(Vec4::new(low.x, low.y, high.x, high.y))
}

/// A family of rays.
pub(crate) trait Rays {
    /// Whether a ray may cross the passage from its -Z side, and from its +Z side.
    fn enter_from(&self, passage: &Block) -> [bool; 2];
    /// A rectangle round the rays that meet the passage.
    fn through(&self, passage: &Block) -> Option<Vec4>;
}

/// The spaces reached so far. It keeps its memory from one use to the next.
#[derive(Debug, Clone, Default)]
pub(crate) struct Flood {
    /// For each space, its rectangle and whether it is in `queue`.
    spaces: Vec<(Vec4, bool)>,
    reached: Vec<Space>,
    queue: VecDeque<Space>,
}

impl Flood {
    pub fn clear(&mut self) {
        self.queue.clear();
        for space in self.reached.drain(..) {
            self.spaces[space.0 as usize] = (NONE, false);
        }
    }

    /// Lets the rays of `rect` into a space.
    pub fn admit(&mut self, space: Space, rect: Vec4) {
        if self.spaces.len() <= space.0 as usize {
            self.spaces.resize(space.0 as usize + 1, (NONE, false));
        }
        let (old, queued) = &mut self.spaces[space.0 as usize];
        let (low, high) = (old.xy().min(rect.xy()), old.zw().max(rect.zw()));
        let new = Vec4::new(low.x, low.y, high.x, high.y);
        if *old == NONE {
            self.reached.push(space);
        }
        if std::mem::replace(old, new) != new && !std::mem::replace(queued, true) {
            self.queue.push_back(space);
        }
    }

    /// Each space that sight reaches, with its rectangle.
    pub fn reached(&self) -> impl Iterator<Item = (Space, Vec4)> {
        self.reached.iter().map(|&space| (space, self.spaces[space.0 as usize].0))
    }

    /// Spreads until nothing grows. `false` means that it gave up, and anything may be visible.
    #[must_use]
    pub fn spread(&mut self, graph: &RoomGraph, rays: &impl Rays) -> bool {
        // A portal is tried from each side and again for each later route. Real layouts need few.
        graph.lost.is_empty() && self.spread_within(graph, rays, 256 + 32 * graph.doorways.len())
    }

    pub(super) fn spread_within(&mut self, graph: &RoomGraph, rays: &impl Rays, mut tries: usize) -> bool {
        while let Some(space) = self.queue.pop_front() {
            let (rect, queued) = &mut self.spaces[space.0 as usize];
            let rect = *rect;
            *queued = false;
            let exits = &graph.exits[space.0 as usize];
            let Some(left) = tries.checked_sub(exits.len()) else { return false };
            tries = left;
            exits.iter().for_each(|&portal| self.cross(graph, space, portal, rect, rays));
        }
        true
    }

    /// Admits to the spaces beyond a portal those rays of `rect` that leave `space` through it.
    pub fn cross(&mut self, graph: &RoomGraph, space: Space, portal: u32, rect: Vec4, rays: &impl Rays) {
        let doorway = &graph.doorways[portal as usize];
        let here = doorway.links.iter().find(|link| link.space == space);
        let (true, Some(here), Some(passage)) = (doorway.open, here, &doorway.passage) else { return };
        let enters = rays.enter_from(passage);
        let from = [0, 1].map(|side| enters[side] && here.sides[side]);
        if from == [false; 2] {
            return;
        }
        let Some(rect) = rays.through(passage).and_then(|through| overlap(rect, through)) else { return };
        for link in &doorway.links {
            // The outside may be a gap on this side, which sight crosses before the portal.
            if link.space == Space::OUTSIDE || from[0] && link.sides[1] || from[1] && link.sides[0] {
                self.admit(link.space, rect);
            }
        }
    }
}

impl RoomGraph {
    /// The portals that lead from a space, each with the box that all sight through it crosses.
    pub fn exits(&self, space: Space) -> impl Iterator<Item = (u32, Block)> {
        let passage = |&portal: &u32| Some((portal, self.doorways[portal as usize].passage?));
        self.exits[space.0 as usize].iter().filter_map(passage)
    }

    /// Calls `each` for the spaces in which sight that starts in `source` may start: the rooms that it
    /// touches, and both ends of each passage that it touches, since it may start past the portal.
    /// Whether it also starts outside is for the caller to decide.
    pub fn starts(&self, source: &Block, mut each: impl FnMut(Space)) {
        let mut home = None;
        self.rooms_touching(source, |_, room| {
            if room.inner().holds(source.obb()) && home.is_none_or(|home: super::Room| home.encloses(room)) {
                home = Some(*room);
            }
        });
        self.rooms_touching(source, |slot, room| {
            if !home.is_some_and(|home| room.encloses(&home)) {
                each(Space::room(slot));
            }
        });
        self.doorway_index.near(source.aabb(), |slot| {
            let doorway = &self.doorways[slot as usize];
            if doorway.passage.is_some_and(|passage| passage.touches(source)) {
                doorway.links.iter().for_each(|link| each(link.space));
            }
        });
    }

    /// The boxes near `source` that are not outside: rooms, and the passages between them.
    pub fn interiors(&self, source: &Block) -> Vec<Block> {
        let mut blocks = Vec::new();
        self.rooms_touching(source, |_, room| blocks.push(room.block.grown(room.block.rounding())));
        self.doorway_index.near(source.aabb(), |slot| {
            let doorway = &self.doorways[slot as usize];
            let inside = !doorway.links.is_empty() && !doorway.leads_to(Space::OUTSIDE);
            blocks.extend(doorway.passage.filter(|_| inside));
        });
        blocks
    }
}
