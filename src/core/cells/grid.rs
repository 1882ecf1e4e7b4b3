//! Where the cells are.

use glam::{UVec3, Vec3};

use crate::core::bounds::Aabb;

/// Cubes laid from the region's lowest corner, numbered along X, then Z, then Y.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Grid {
    pub region: Aabb,
    pub cell_size: f32,
    /// How far beyond its faces a cell's set holds, so that a near rectangle may reach over them.
    pub margin: f32,
    pub counts: UVec3,
}

impl Grid {
    pub fn len(&self) -> u64 {
        self.counts.to_array().into_iter().fold(1, |all, count| all.saturating_mul(count.into()))
    }

    /// The cell that holds the point, or is nearest to it.
    pub fn nearest(&self, point: Vec3) -> u32 {
        let steps = (point.as_dvec3() - self.region.min.as_dvec3()) / f64::from(self.cell_size);
        let at = steps.as_uvec3().min(self.counts - 1);
        at.x + self.counts.x * (at.z + self.counts.z * at.y)
    }

    pub fn bounds(&self, cell: u32) -> Aabb {
        let row = cell / self.counts.x;
        let at = UVec3::new(cell % self.counts.x, row / self.counts.z, row % self.counts.z);
        let corner =
            |at: UVec3| (self.region.min.as_dvec3() + at.as_dvec3() * f64::from(self.cell_size)).as_vec3();
        Aabb::new(corner(at), Vec3::select((at + 1).cmpeq(self.counts), self.region.max, corner(at + 1)))
    }

    /// The box that a cell's set holds for.
    pub fn reach(&self, cell: u32) -> Aabb {
        self.bounds(cell).grown(self.margin)
    }
}
