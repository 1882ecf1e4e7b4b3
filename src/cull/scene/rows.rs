//! The elements of the scene's tables. Each is described where the shaders declare it.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec4};

use crate::core::bounds::{Aabb, Obb};

/// Members of a group: one word of bits.
pub(crate) const LANES: u32 = 32;
/// The unit of cost, in triangles.
pub(crate) const COST_UNIT: u32 = 16;
/// A bound on rounding, as a share of the largest coordinates involved.
pub(crate) const ROUNDING: f32 = 4.0 * f32::EPSILON;

pub(crate) const GROUP_OF_PROXIES: u32 = 1;
pub(crate) const GROUP_EXEMPT: u32 = 2;
pub(crate) const GROUP_SPLIT: u32 = 4;
pub(crate) const GROUP_THIN: u32 = 8;

pub(crate) const NEVER_CULL: u32 = 1;
pub(crate) const OCCLUDER: u32 = 2;
pub(crate) const HAS_LEVELS: u32 = 4;
pub(crate) const SPLIT: u32 = 8;
/// The part is a proxy. Only the CPU reads this.
pub(crate) const PROXY: u32 = 16;
/// The part stands for its instance in the counters. Only the CPU reads this.
pub(crate) const COUNTED: u32 = 32;
pub(crate) const THIN: u32 = 64;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct InstanceRow {
    pub(crate) row_x: Vec4,
    pub(crate) row_y: Vec4,
    pub(crate) row_z: Vec4,
    pub(crate) rank: u32,
    pub(crate) flags: u32,
    pub(crate) bounds: u32,
    pub(crate) padding: u32,
}

impl InstanceRow {
    pub(crate) fn transform(&self) -> Affine3A {
        Affine3A::from_mat4(Mat4::from_cols(self.row_x, self.row_y, self.row_z, Vec4::W).transpose())
    }

    /// The row of the parts table that holds the bounds of one of its parts.
    pub(crate) fn bounds_for(&self, part: u32) -> u32 {
        if self.bounds == crate::gpu::NONE { part } else { self.bounds }
    }

    pub(crate) fn set_transform(&mut self, transform: Affine3A) {
        let rows = Mat4::from(transform).transpose();
        (self.row_x, self.row_y, self.row_z) = (rows.x_axis, rows.y_axis, rows.z_axis);
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PartRow {
    pub(crate) center: Vec3,
    pub(crate) first_word: u32,
    pub(crate) half_extents: Vec3,
    pub(crate) triangles: u32,
    pub(crate) detail_sphere: Vec4,
    pub(crate) detail_range: [f32; 2],
    pub(crate) flags: u32,
    pub(crate) padding: u32,
}

impl PartRow {
    pub(crate) fn with_bounds(bounds: Aabb) -> Self {
        let (center, half_extents) = (bounds.center(), bounds.half_extents());
        Self { center, half_extents, first_word: crate::gpu::NONE, ..Self::zeroed() }
    }

    pub(crate) fn placed(&self, transform: Affine3A) -> Obb {
        let axes = transform.matrix3 * glam::Mat3A::from_diagonal(self.half_extents);
        let half_axes = [axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3::from);
        Obb { center: transform.transform_point3(self.center), half_axes }
    }

    /// How far rounding may move a point of the part, before the eye's share is added.
    pub(crate) fn rounding(&self, instance: &InstanceRow) -> f32 {
        let rows = instance.row_x.abs() + instance.row_y.abs() + instance.row_z.abs();
        ROUNDING * rows.dot((self.center.abs() + self.half_extents).extend(1.0))
    }

    /// What drawing it costs, in units of [`COST_UNIT`] triangles.
    pub(crate) fn cost(&self) -> u32 {
        self.triangles / COST_UNIT + 1
    }
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct GroupRow {
    pub(crate) center: Vec3,
    pub(crate) lanes: u32,
    pub(crate) half_extents: Vec3,
    pub(crate) flags: u32,
    pub(crate) counted: u32,
    pub(crate) indoors: u32,
    pub(crate) cost: u32,
    pub(crate) padding: u32,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
pub(crate) struct Member {
    pub(crate) instance: u32,
    pub(crate) part: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct RecordRow {
    pub(crate) index_count: u32,
    pub(crate) first_index: u32,
    pub(crate) base_vertex: i32,
    pub(crate) triangles: u32,
    pub(crate) first_word: u32,
    pub(crate) first_rank: u32,
    pub(crate) first_id: [u32; 2],
    pub(crate) bin_start: u32,
    pub(crate) bin_end: u32,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::shader::tests::{assert_layout, constant};
    use crate::gpu::shader::{COMPACT, TEST};

    #[test]
    fn rows_and_constants_match_the_shaders() {
        assert_layout!(TEST, "Instance", InstanceRow, row_x, row_y, row_z, rank, flags, bounds);
        assert_layout!(TEST, "Group", GroupRow, center, lanes, half_extents, flags, counted, indoors, cost);
        assert_layout!(TEST, "Member", Member, instance, part);
        assert_layout!(
            TEST,
            "Part",
            PartRow,
            center,
            first_word,
            half_extents,
            triangles,
            detail_sphere,
            detail_range,
            flags
        );
        assert_layout!(
            COMPACT,
            "Record",
            RecordRow,
            index_count,
            first_index,
            base_vertex,
            triangles,
            first_word,
            first_rank,
            first_id,
            bin_start,
            bin_end
        );
        macro_rules! same {
            ($($name:ident),+) => { $(assert_eq!(constant(&TEST, stringify!($name)), $name);)+ };
        }
        same!(
            LANES,
            COST_UNIT,
            GROUP_OF_PROXIES,
            GROUP_EXEMPT,
            GROUP_SPLIT,
            NEVER_CULL,
            OCCLUDER,
            HAS_LEVELS,
            SPLIT,
            GROUP_THIN,
            THIN
        );
    }
}
