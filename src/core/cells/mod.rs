//! Baked visibility: a grid of cells, each with its potentially visible set (PVS) of instances.

pub(crate) mod error;
mod format;
pub(crate) mod grid;
pub(crate) mod record;

use std::fmt;

use glam::DVec3;

use super::rooms::block::Block;
use crate::core::bounds::Aabb;
use crate::core::camera::Camera;
use grid::Grid;
use record::Reader;

/// A table from cell to potentially visible set (PVS), for one static scene. [`bake`](crate::bake::bake)
/// makes one.
///
/// It knows instances by their index in [`Model::placements`](crate::model::Model::placements). Its
/// boxes and cameras are in that model's coordinates.
#[doc(alias("PVS", "potentially visible set"))]
#[derive(Clone, PartialEq)]
pub struct Bake {
    /// Hashes of the scene's meshes, instances and markup.
    pub(crate) fingerprint: [u64; 3],
    /// The baked model's origin in its file.
    pub(crate) origin: DVec3,
    pub(crate) grid: Grid,
    /// The instances, sorted by position so that a visible set is a few long runs.
    pub(crate) order: Vec<u32>,
    /// The boxes in which the table does not hold.
    pub(crate) solids: Vec<Block>,
    /// One [`record`] for each cell. They are checked when read from a file.
    pub(crate) records: Vec<u8>,
    /// Where each cell's record starts.
    pub(crate) starts: Vec<usize>,
}

impl Bake {
    /// How many instances the scene had.
    pub fn instances(&self) -> usize {
        self.order.len()
    }

    /// The box that the cells fill.
    pub fn region(&self) -> Aabb {
        self.grid.region
    }

    /// The side of a cell. The last cell along each axis ends with the region.
    pub fn cell_size(&self) -> f32 {
        self.grid.cell_size
    }

    /// How many cells there are along X, Y and Z.
    pub fn cells(&self) -> [u32; 3] {
        self.grid.counts.to_array()
    }

    /// The box of the cell whose set the camera would use, or `None` where it skips the table.
    pub fn cell_bounds(&self, camera: &Camera) -> Option<Aabb> {
        self.cell(camera).map(|cell| self.grid.bounds(cell))
    }

    /// The instances that the camera may see, in no set order, or `None` where it skips the table:
    /// outside the region, inside or touching an occluder, or with too large a near rectangle.
    #[doc(alias = "PVS")]
    pub fn visible_from(&self, camera: &Camera) -> Option<impl Iterator<Item = u32> + use<'_>> {
        self.cell(camera).map(|cell| self.set(cell))
    }

    /// The cell whose set holds everything that the camera can see.
    pub(crate) fn cell(&self, camera: &Camera) -> Option<u32> {
        // Every ray starts on the near rectangle, whatever the projection, so only that matters.
        let near = Block::near(camera)?;
        let eye = Block::from(Aabb::from_points([camera.eye()]));
        if !self.grid.region.intersects(eye.grown(near.rounding()).aabb()) {
            return None;
        }
        let cell = self.grid.nearest(near.center);
        let (reach, bounds) = (self.grid.reach(cell), near.obb().aabb());
        let mut solids = self.record(cell).solids().map(|solid| &self.solids[solid as usize]);
        let covered = reach.union(bounds) == reach;
        (covered && !solids.any(|solid| solid.touches(&near) || solid.touches(&eye))).then_some(cell)
    }

    /// Calls `each` with every instance that can be seen from a cell.
    pub(crate) fn visible(&self, cell: u32, each: impl FnMut(u32)) {
        self.set(cell).for_each(each);
    }

    fn set(&self, cell: u32) -> impl Iterator<Item = u32> + use<'_> {
        self.record(cell).runs().flat_map(|run| &self.order[run]).copied()
    }

    fn record(&self, cell: u32) -> Reader<'_> {
        Reader(&self.records[self.starts[cell as usize]..])
    }
}

impl fmt::Debug for Bake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bake")
            .field("instances", &self.instances())
            .field("grid", &self.grid)
            .finish_non_exhaustive()
    }
}
