//! Splits a cell's open space into boxes, the sources.
//!
//! Every point of the cell ends up in a source or in a solid that the cell's record lists. A camera
//! that touches a listed solid skips the table, so no choice made here can lose an instance.

use std::ops::ControlFlow;

use glam::Vec3;

use super::boxes::subtract;
use super::gather::Scene;
use super::occluder::{Convex, Hit};
use crate::core::bounds::Aabb;
use crate::core::rooms::block::Block;

/// A solid is subtracted from a source only if it spans this share of the source's cross-section.
const LEAST_SPAN: f32 = 0.3;
/// Subtracting stops at this many sources.
const MOST_SOURCES: usize = 24;

#[derive(Debug, Default)]
pub(super) struct OpenSpace {
    pub sources: Vec<Aabb>,
    /// The occluders that a camera must not touch, with their solids grown by the clearance.
    pub solids: Vec<(u32, Block)>,
    /// The parts that are within a mesh or behind its only side, or that solids separate from the region.
    pub buried: Vec<Aabb>,
}

impl OpenSpace {
    pub fn new(scene: &Scene, reach: Aabb, region: Aabb) -> Self {
        let near = scene.occluder_tree.meeting(reach.grown(2.0 * scene.clearance));
        let solid =
            |index: u32| Some((index, scene.occluders[index as usize].solid()?.grown(scene.clearance)));
        let mut solids: Vec<_> = near.into_iter().filter_map(solid).collect();
        solids.retain(|(_, solid)| solid.touches(&reach.into()));
        let area = |&(index, _): &(u32, Block)| scene.occluders[index as usize].area();
        solids.sort_by(|a, b| area(b).total_cmp(&area(a)));

        let mut sources = vec![reach];
        solids.retain(|(index, solid)| {
            let is_subtracted = sources.len() < MOST_SOURCES && subtract(&mut sources, solid, LEAST_SPAN);
            is_subtracted || matches!(scene.occluders[*index as usize].convex, Convex::Box { .. })
        });
        // No eye is in the margin beyond the region's last wall. From the edge of the roof there, no one
        // occluder hides anything, so every wall of the building would be tried and then kept.
        let is_shut = |&source: &Aabb| !source.intersects(region) || is_buried(scene, source);
        let (buried, sources) = sources.into_iter().partition(is_shut);
        Self { sources, solids, buried }
    }

    pub fn is_solid(&self, bounds: Aabb) -> bool {
        self.solids.iter().any(|(_, solid)| solid.holds(bounds.into()))
    }
}

/// Whether, all over the box, the nearest surfaces above and below show only their backs. From inside
/// a single-sided ground or slab everything can be seen, which would fill the set of the whole cell.
fn is_buried(scene: &Scene, bounds: Aabb) -> bool {
    let Some(all) = scene.occluder_tree.nodes.first() else { return false };
    let first_hit = |from: Vec3, y: f32| {
        // Of two faces in one plane, the one that faces up counts: the ground and not the base of a house.
        let rank = |hit: &Hit| {
            hit.at * (y - from.y).abs() + if hit.blocks == (y > from.y) { scene.clearance } else { 0.0 }
        };
        let mut first: Option<Hit> = None;
        scene.occluder_tree.along(from, from.with_y(y), |index| {
            let hit = scene.occluders[index as usize].hit(from, from.with_y(y)).filter(|hit| hit.at >= 0.0);
            first = first.into_iter().chain(hit).min_by(|a, b| rank(a).total_cmp(&rank(b)));
            ControlFlow::Continue(())
        });
        first
    };
    let spots = [(0.0, 0.0), (-0.7, -0.7), (0.7, -0.7), (-0.7, 0.7), (0.7, 0.7)];
    let (mut backs, mut fronts) = (false, false);
    for from in spots.map(|(x, z)| bounds.center() + bounds.half_extents() * Vec3::new(x, 0.0, z)) {
        let ends = [all.min.y.min(from.y) - scene.cell_size, all.max.y.max(from.y) + scene.cell_size];
        for hit in ends.into_iter().filter_map(|y| first_hit(from, y)) {
            (backs, fronts) = (backs || !hit.blocks, fronts || hit.blocks);
        }
        if fronts {
            return false;
        }
    }
    backs
}
