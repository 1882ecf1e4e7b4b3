//! Finds one cell's set, by trying to prove each target hidden from each source.
//!
//! Only two things leave a target out: portals, and umbrae. Rays just suggest which occluders to try
//! and when to stop trying, so a poor ray costs culling and never the picture.

use std::ops::{ControlFlow, Range};

use glam::{Vec3, Vec3A};

use super::boxes::halves;
use super::gather::Scene;
use super::open::OpenSpace;
use super::ranks::Ranks;
use super::umbra::{Cover, Target, Umbra};
use crate::core::bounds::Aabb;
use crate::core::rooms::flood::Flood;

/// Targets grow by this share of their distance, for the rasteriser's rounding of their corners.
const SPREAD: f32 = 2e-5;
/// A group of targets whose radius is below this share of its distance is judged as one.
const SMALLEST_GROUP: f32 = 0.02;
/// A source is halved while it is longer than this share of a cell.
const SMALLEST_SOURCE: f32 = 0.3;
/// A source is halved only if what is in doubt is this share of the set so far.
const LEAST_GAIN: f32 = 0.1;
/// How many occluders along one ray are tried.
const MOST_HITS: u32 = 12;
/// How many of a cell's largest solids are tried on every target.
const NEARBY: usize = 8;

/// The working memory of one thread.
pub(super) struct Surveyor<'a> {
    scene: &'a Scene,
    /// The cell's set so far.
    seen: Ranks,
    /// The targets that portals leave to the source.
    possible: Ranks,
    flood: Flood,
    source: Aabb,
    /// The occluders that have been tried from the source, with their umbrae.
    umbrae: Vec<(u32, Option<Umbra>)>,
    /// Each occluder's index in `umbrae`, where that entry names it.
    umbra_of: Vec<u32>,
    /// A stack of lists: for each node on the way down, the umbrae that cover part of it.
    active: Vec<u32>,
    /// The umbra that last hid something, and is likely to hide what is next to that.
    last: Option<u32>,
}

/// What a ray to a target found.
#[derive(PartialEq)]
enum Probe {
    /// An occluder that hides it from the whole source.
    Hidden,
    /// Occluders that hide it from a part, so that smaller sources may do better.
    Blocked,
    Clear,
}

impl<'a> Surveyor<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let targets = scene.targets.order.len();
        let seen = Ranks::new(targets + scene.constant.len());
        let mut possible = seen.clone();
        possible.insert(0..targets as u32);
        Self {
            scene,
            seen,
            possible,
            flood: Flood::default(),
            source: Aabb::EMPTY,
            umbrae: Vec::new(),
            umbra_of: vec![0; scene.occluders.len()],
            active: Vec::new(),
            last: None,
        }
    }

    /// The runs, in the bake's order, of what may be seen from the open space.
    pub fn survey(&mut self, open: &OpenSpace) -> Vec<Range<u32>> {
        let targets = self.scene.targets.order.len() as u32;
        self.seen.clear();
        self.seen.insert(targets..targets + self.scene.constant.len() as u32);
        for &source in &open.sources {
            if let Some(interior) = &self.scene.interior {
                // What is in the set already need not be looked for.
                self.possible.clear();
                self.possible.insert_all(&self.seen);
                interior.mark(&self.scene.targets, &open.solids, source, &mut self.flood, &mut self.possible);
            }
            self.resolve(open, source, self.scene.targets.root().as_slice());
        }
        self.seen.runs()
    }

    /// Adds what the source may see under these nodes. What stays in doubt goes to its halves.
    fn resolve(&mut self, open: &OpenSpace, source: Aabb, nodes: &[u32]) {
        let scene = self.scene;
        if nodes.is_empty() || open.is_solid(source) {
            return;
        }
        (self.source, self.last) = (source, None);
        self.umbrae.clear();
        self.active.clear();
        // The floor and the walls at hand trim most targets, though no ray to one may meet them.
        for &(occluder, _) in open.solids.iter().take(NEARBY) {
            let umbra = self.umbra(occluder);
            self.active.extend(umbra);
        }
        let size = 2.0 * source.half_extents().max_element();
        let divisible = size > SMALLEST_SOURCE * scene.cell_size && !halves(source).contains(&source);
        let mut doubtful = Vec::new();
        for &node in nodes {
            self.visit(node, 0..self.active.len(), divisible.then_some(&mut doubtful));
        }
        let items = |&node: &u32| scene.targets.nodes[node as usize].items.clone();
        let at_stake: usize = doubtful.iter().map(|node| items(node).len()).sum();
        if at_stake > 0 && at_stake as f32 > LEAST_GAIN * self.seen.count() as f32 {
            halves(source).into_iter().for_each(|half| self.resolve(open, half, &doubtful));
        } else {
            doubtful.iter().for_each(|node| self.seen.insert_from(&self.possible, items(node)));
        }
    }

    /// `inherited` is the part of `active` that may cover the node.
    fn visit(&mut self, index: u32, inherited: Range<usize>, mut doubtful: Option<&mut Vec<u32>>) {
        let node = &self.scene.targets.nodes[index as usize];
        if !self.possible.exceeds(&self.seen, node.items.clone()) {
            return;
        }
        let center = (node.min + node.max) * 0.5 - Vec3A::from(self.source.center());
        let half = (node.max - node.min) * 0.5;
        let (distance, radius) = (center.length(), half.length());
        let mut target = Target { center, half: half + SPREAD * (distance + radius) };

        let own = self.active.len();
        let hidden = inherited.into_iter().any(|at| self.try_umbra(self.active[at], &mut target))
            || self
                .last
                .is_some_and(|last| !self.active[own..].contains(&last) && self.try_umbra(last, &mut target));
        let probe = if hidden {
            Probe::Hidden
        } else if radius > distance {
            Probe::Blocked
        } else {
            self.probe(own, &mut target)
        };
        let children = self.scene.targets.children(index).filter(|_| radius > SMALLEST_GROUP * distance);
        match (probe, children, doubtful.as_deref_mut()) {
            (Probe::Hidden, ..) => {}
            (_, Some(children), _) => {
                for child in children {
                    self.visit(child, own..self.active.len(), doubtful.as_deref_mut());
                }
            }
            (Probe::Blocked, None, Some(doubtful)) => doubtful.push(index),
            _ => self.seen.insert_from(&self.possible, node.items.clone()),
        }
        self.active.truncate(own);
    }

    /// Tries the first few occluders on the way to the target. Those from `own` on in `active` have
    /// been tried already.
    fn probe(&mut self, own: usize, target: &mut Target) -> Probe {
        let scene = self.scene;
        let from = self.source.center();
        let to = from + Vec3::from(target.center);
        let (mut probe, mut hits) = (Probe::Clear, 0);
        scene.occluder_tree.along(from, to, |occluder| {
            if scene.occluders[occluder as usize].hit(from, to).is_some_and(|hit| hit.blocks) {
                let fresh = self.umbra(occluder).filter(|umbra| !self.active[own..].contains(umbra));
                probe = if fresh.is_some_and(|umbra| self.try_umbra(umbra, target)) {
                    Probe::Hidden
                } else {
                    Probe::Blocked
                };
                hits += 1;
            }
            if probe == Probe::Hidden || hits == MOST_HITS {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        probe
    }

    /// Whether the umbra hides the target. If it covers a part, it goes on `active`.
    #[inline]
    fn try_umbra(&mut self, index: u32, target: &mut Target) -> bool {
        let cover = self.umbrae[index as usize].1.as_ref().map_or(Cover::None, |umbra| umbra.cover(target));
        match cover {
            Cover::None => {}
            Cover::Part => self.active.push(index),
            Cover::All => self.last = Some(index),
        }
        cover == Cover::All
    }

    /// The index of the occluder's umbra from the source, if it has one.
    fn umbra(&mut self, occluder: u32) -> Option<u32> {
        let index = &mut self.umbra_of[occluder as usize];
        if self.umbrae.get(*index as usize).is_none_or(|&(of, _)| of != occluder) {
            *index = self.umbrae.len() as u32;
            self.umbrae.push((occluder, Umbra::new(&self.scene.occluders[occluder as usize], self.source)));
        }
        self.umbrae[*index as usize].1.is_some().then_some(*index)
    }
}
