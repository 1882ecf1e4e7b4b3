//! What rooms and portals let a whole box see.
//!
//! A ray keeps its direction, so it passes a row of portals only if that direction leads from the
//! source to each of them, and from each to every later one. Rows of portals are followed one cube
//! face of directions at a time. Where they are too many, directions are flooded as a camera's pixels
//! are, which forgets all but the first portal.

use glam::{Vec3A, Vec3Swizzles, Vec4};

use super::boxes::{halves, subtract};
use super::ranks::Ranks;
use crate::core::bounds::{Aabb, Obb};
use crate::core::rooms::block::Block;
use crate::core::rooms::flood::{Flood, Rays, WHOLE, overlap};
use crate::core::rooms::{Portal, RoomGraph, Space};
use crate::core::tree::Tree;
use crate::model::Model;

/// How many times a source is halved to find out whether turned rooms hold all of it.
const HALVINGS: u32 = 6;

/// How many rooms are entered row by row beyond one portal. Rows can multiply with every room.
const MOST_STEPS: u32 = 64;

/// How many of a row's last portals each target is held against.
const LATEST_PORTALS: usize = 2;

/// The still rooms, with every door open.
pub(super) struct Interior {
    graph: RoomGraph,
    /// The targets that the outside may see other than through a portal.
    outdoors: Ranks,
}

impl Interior {
    /// `None` if the model has no rooms. `targets` are in the bake's order.
    pub fn new(model: &Model, targets: impl ExactSizeIterator<Item = Obb>) -> Option<Self> {
        let mut graph = RoomGraph::default();
        model.rooms.iter().find(|room| !room.moves)?;
        for (slot, room) in (0..).zip(&model.rooms).filter(|(_, room)| !room.moves) {
            graph.set_room(slot, Some(room.bounds()));
        }
        let mut unsure = Vec::new();
        for (slot, mark) in (0..).zip(&model.portals) {
            let portal =
                Portal { world_from_portal: mark.transform, half_extents: mark.half_extents, open: true };
            graph.set_portal(slot, Some(portal));
            unsure.extend(mark.moves.then(|| graph.joins(slot)).into_iter().flatten().flatten());
        }
        // A portal that moves could open any part of its rooms, so they count as outside.
        unsure.into_iter().for_each(|slot| graph.set_room(slot, None));
        graph.settle();

        let (mut outdoors, mut rooms) = (Ranks::new(targets.len()), Vec::new());
        for (rank, bounds) in (0..).zip(targets) {
            graph.rooms_near(bounds.aabb(), &mut rooms);
            if !graph.is_indoors(&rooms, bounds) {
                outdoors.insert(rank..rank + 1);
            }
        }
        Some(Self { graph, outdoors })
    }

    /// Adds to `possible` the targets that the source may see. No camera is in any of `solids`.
    pub fn mark(
        &self,
        targets: &Tree,
        solids: &[(u32, Block)],
        source: Aabb,
        flood: &mut Flood,
        possible: &mut Ranks,
    ) {
        let block = Block::from(source);
        let mut starts = Vec::new();
        self.graph.starts(&block, |space| starts.push(space));
        let mut inside = self.graph.interiors(&block);
        inside.extend(solids.iter().map(|&(_, solid)| solid));
        if !is_covered(source, &inside, HALVINGS) {
            starts.push(Space::OUTSIDE);
        }
        starts.sort_unstable();
        starts.dedup();
        for space in starts {
            match self.graph.outer(space) {
                Some(room) => {
                    possible.insert_leaves(targets, |_, node| room.aabb().intersects(node.bounds()))
                }
                None => possible.insert_all(&self.outdoors),
            }
            for (axis, backward) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
                let rays = Directions { source: block.aabb(), axis, backward };
                flood.clear();
                // The outside may have thousands of portals, which are followed together.
                if space == Space::OUTSIDE {
                    for (portal, _) in self.graph.exits(space) {
                        flood.cross(&self.graph, space, portal, WHOLE, &rays);
                    }
                    self.follow(targets, &rays, flood, possible);
                    continue;
                }
                let mut row = Row { source: rays, portals: Vec::new(), steps: 0, left: Vec::new() };
                for (portal, passage) in self.graph.exits(space) {
                    row.steps = 0;
                    self.pass(targets, (space, WHOLE), (portal, passage), &mut row, flood, possible);
                    row.left.drain(..).for_each(|(space, rect)| flood.admit(space, rect));
                    self.follow(targets, &Directions { source: passage.aabb(), ..rays }, flood, possible);
                }
            }
        }
    }

    /// Adds what the rays that have come along the row into a room may see through one of its portals.
    /// `flood` is only working memory, and is clear before and after.
    fn pass(
        &self,
        targets: &Tree,
        (space, rect): (Space, Vec4),
        (portal, passage): (u32, Block),
        row: &mut Row,
        flood: &mut Flood,
        possible: &mut Ranks,
    ) {
        flood.cross(&self.graph, space, portal, rect, row);
        let beyond: Vec<_> = flood.reached().collect();
        flood.clear();
        row.portals.push((portal, Directions { source: passage.aabb(), ..row.source }));
        for (space, rect) in beyond {
            let Some(room) = self.graph.outer(space).filter(|_| row.steps < MOST_STEPS) else {
                row.left.push((space, rect));
                continue;
            };
            row.steps += 1;
            let room = room.aabb();
            possible.insert_leaves(targets, |possible, node| {
                room.intersects(node.bounds())
                    && !possible.contains(node.items.clone())
                    && row.may_lead_to(node.bounds(), rect)
            });
            for exit in self.graph.exits(space) {
                // A straight line crosses a portal once.
                if row.portals.iter().all(|&(passed, _)| passed != exit.0) {
                    self.pass(targets, (space, rect), exit, row, flood, possible);
                }
            }
        }
        row.portals.pop();
    }

    /// Spreads the flood, adds the targets that it reaches to `possible`, and clears it.
    fn follow(&self, targets: &Tree, rays: &Directions, flood: &mut Flood, possible: &mut Ranks) {
        if !flood.spread(&self.graph, rays) {
            possible.insert(0..targets.order.len() as u32);
        }
        for (space, rect) in flood.reached() {
            let room = self.graph.outer(space).map(|room| room.aabb());
            possible.insert_leaves(targets, |possible, node| {
                let there = match room {
                    Some(room) => room.intersects(node.bounds()),
                    None => self.outdoors.exceeds(possible, node.items.clone()),
                };
                there && rays.toward(node.bounds()).and_then(|toward| overlap(toward, rect)).is_some()
            });
        }
        flood.clear();
    }
}

/// Whether the blocks hold every point of the box. Errs toward `false`.
fn is_covered(bounds: Aabb, blocks: &[Block], halvings: u32) -> bool {
    let mut left = vec![bounds];
    for block in blocks {
        subtract(&mut left, block, 0.0);
    }
    left.into_iter().all(|part| {
        let touched = blocks.iter().any(|block| block.holds(Aabb::new(part.center(), part.center()).into()));
        touched && halvings > 0 && halves(part).into_iter().all(|half| is_covered(half, blocks, halvings - 1))
    })
}

/// The rays from a box whose direction is nearest to one way along one axis.
#[derive(Clone, Copy)]
struct Directions {
    source: Aabb,
    axis: usize,
    backward: bool,
}

impl Directions {
    /// A rectangle round the slopes of the rays that meet the box.
    fn toward(&self, bounds: Aabb) -> Option<Vec4> {
        let turn = |step: Vec3A| match self.axis {
            0 => step.yzx(),
            1 => step.zxy(),
            _ => step,
        };
        let [low, high] =
            [bounds.min - self.source.max, bounds.max - self.source.min].map(|step| turn(step.into()));
        let (near, far) = if self.backward { (-high.z, -low.z) } else { (low.z, high.z) };
        if far <= 0.0 {
            return None;
        }
        // With the high side negated, the least of each is the outermost.
        let sides = Vec4::new(low.x, low.y, -high.x, -high.y);
        let outermost = (sides / near.max(f32::MIN_POSITIVE)).min(sides / far) - 1e-4;
        overlap(outermost * Vec4::new(1.0, 1.0, -1.0, -1.0), WHOLE)
    }
}

impl Rays for Directions {
    fn enter_from(&self, passage: &Block) -> [bool; 2] {
        let span = passage.local_bounds(self.source.into());
        [span.min.z <= passage.half.z, span.max.z >= -passage.half.z]
    }

    fn through(&self, passage: &Block) -> Option<Vec4> {
        self.toward(passage.aabb())
    }
}

/// The rays from a source that pass some portals in turn.
struct Row {
    source: Directions,
    portals: Vec<(u32, Directions)>,
    steps: u32,
    /// The spaces that were reached and not entered, with their rectangles.
    left: Vec<(Space, Vec4)>,
}

impl Row {
    /// Whether part of `rect` leads to the box from both ends of the row. The portals between them have narrowed `rect`
    /// already and seldom rule out more, and asking them all would make a long corridor cost the square of its length.
    fn may_lead_to(&self, bounds: Aabb, rect: Vec4) -> bool {
        let (earlier, latest) = self.portals.split_at(self.portals.len().saturating_sub(LATEST_PORTALS));
        let portals = latest.iter().rev().chain(earlier.first()).map(|(_, rays)| rays);
        leading_from_all(portals.chain([&self.source]), bounds, rect).is_some()
    }
}

/// The part of `rect` that leads to the box from every stage.
fn leading_from_all<'a>(
    mut stages: impl Iterator<Item = &'a Directions>,
    bounds: Aabb,
    rect: Vec4,
) -> Option<Vec4> {
    stages.try_fold(rect, |rect, rays| overlap(rect, rays.toward(bounds)?))
}

impl Rays for Row {
    fn enter_from(&self, passage: &Block) -> [bool; 2] {
        // The side is judged from where sight starts. A later stage may be in this portal's own plane.
        self.source.enter_from(passage)
    }

    fn through(&self, passage: &Block) -> Option<Vec4> {
        // The latest first, since that rules out the most.
        let portals = self.portals.iter().rev().map(|(_, rays)| rays);
        leading_from_all(portals.chain([&self.source]), passage.aabb(), WHOLE)
    }
}
