//! What rooms and portals let a whole box see.
//!
//! A ray keeps its direction, so it passes a row of portals only if that direction leads from the
//! first to each of the others.
//! Directions are flooded as a camera's pixels are, one cube face at a time.

use glam::{Vec3, Vec3Swizzles, Vec4};

use super::bits::Bits;
use super::boxes::{halves, subtract};
use crate::core::bounds::{Aabb, Obb};
use crate::core::rooms::block::Block;
use crate::core::rooms::flood::{Flood, Rays, WHOLE, overlap};
use crate::core::rooms::{Portal, RoomGraph, Space};
use crate::core::tree::Tree;
use crate::model::Model;

/// How many times a source is halved to find out whether turned rooms hold all of it.
const HALVINGS: u32 = 6;

/// The still rooms, with every door open.
pub(super) struct Interior {
    graph: RoomGraph,
    /// The targets that the outside may see other than through a portal.
    outdoors: Bits,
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

        let (mut outdoors, mut rooms) = (Bits::new(targets.len()), Vec::new());
        for (rank, bounds) in (0..).zip(targets) {
            graph.rooms_near(bounds.aabb(), &mut rooms);
            if !graph.is_indoors(&rooms, bounds) {
                outdoors.insert(rank..rank + 1);
            }
        }
        Some(Self { graph, outdoors })
    }

    /// Replaces `possible` with the targets that the source may see. No camera is in any of `solids`.
    pub fn mark(
        &self,
        targets: &Tree,
        solids: &[(u32, Block)],
        source: Aabb,
        flood: &mut Flood,
        possible: &mut Bits,
    ) {
        possible.clear();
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
                for (portal, passage) in self.graph.exits(space) {
                    flood.cross(&self.graph, space, portal, WHOLE, &rays);
                    // A room's few portals are narrower sources than the box, so each is followed
                    // alone. The outside may have thousands, which are followed together.
                    if space != Space::OUTSIDE {
                        self.follow(targets, &Directions { source: passage.aabb(), ..rays }, flood, possible);
                    }
                }
                self.follow(targets, &rays, flood, possible);
            }
        }
    }

    /// Spreads the flood, adds the targets that it reaches to `possible`, and clears it.
    fn follow(&self, targets: &Tree, rays: &Directions, flood: &mut Flood, possible: &mut Bits) {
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
struct Directions {
    source: Aabb,
    axis: usize,
    backward: bool,
}

impl Directions {
    /// A rectangle round the slopes of the rays that meet the box.
    fn toward(&self, bounds: Aabb) -> Option<Vec4> {
        let turn = |step: Vec3| [step.yzx(), step.zxy(), step][self.axis];
        let (low, high) = (turn(bounds.min - self.source.max), turn(bounds.max - self.source.min));
        let (near, far) = if self.backward { (-high.z, -low.z) } else { (low.z, high.z) };
        if far <= 0.0 {
            return None;
        }
        let near = near.max(f32::MIN_POSITIVE);
        let (low, high) = (low.xy(), high.xy());
        let (low, high) = ((low / near).min(low / far) - 1e-4, (high / near).max(high / far) + 1e-4);
        overlap(Vec4::new(low.x, low.y, high.x, high.y), WHOLE)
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
