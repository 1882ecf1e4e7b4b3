//! The elements of the scene's tables. Each is described where the shaders declare it.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec4};

use crate::core::bounds::{Aabb, Obb};
use crate::gpu::NONE;

/// Members of a group: one word of bits.
pub(crate) const LANES: u32 = 32;
/// An instance's flags are below this bit of the word that it shares with its own bounds.
const BOUNDS_SHIFT: u32 = 4;
/// The unit of cost, in triangles.
pub(crate) const COST_UNIT: u32 = 16;
/// A bound on rounding, as a share of the largest coordinates involved.
pub(crate) const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// What one pipeline draws with one call: a kind of proxy, or one of the host's numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Bin {
    Boxes,
    OneSided,
    TwoSided,
    Host(u32),
}

#[repr(transparent)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct GroupFlags(u32);

/// The flags of instances and parts. A member has those of both.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct Flags(u32);

bitflags! {
    impl GroupFlags: u32 {
        const OF_PROXIES = 1;
        const EXEMPT = 2;
        const SPLIT = 4;
        const THIN = 8;
        const MOVING = 16;
        const LODS = 32;
        const CLOCKED = 64;
    }

    impl Flags: u32 {
        const NEVER_CULL = 1;
        const OCCLUDER = 2;
        const ANCHORED = 4;
        const NO_SHADOW = 8;
        /// The part is a proxy. Only the CPU reads this.
        const PROXY = 16;
        /// The part stands for its instance in the counters. Only the CPU reads this.
        const COUNTED = 32;
        const THIN = 64;
        const STREAMED = 128;
        const SORTED = 256;
        const ONE_SIDED = 512;
        const MIRRORED = 1024;
        const HAS_LODS = 2048;
        const DETAILED = 4096;
        const SPLIT = 8192;
        const LAST_PHASE = 16384;
    }
}

/// Some flags, or none of them.
pub(crate) fn when<F: bitflags::Flags>(on: bool, flags: F) -> F {
    if on { flags } else { F::empty() }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct InstanceRow {
    pub(crate) row_x: Vec4,
    pub(crate) row_y: Vec4,
    pub(crate) row_z: Vec4,
    flags_and_bounds: u32,
    pub(crate) layers: u32,
    pub(crate) data: [u32; 2],
}

impl InstanceRow {
    pub(crate) fn transform(&self) -> Affine3A {
        Affine3A::from_mat4(Mat4::from_cols(self.row_x, self.row_y, self.row_z, Vec4::W).transpose())
    }

    pub(crate) fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.flags_and_bounds % (1 << BOUNDS_SHIFT))
    }

    /// The row of the parts table whose bounds stand in for those of all its parts.
    pub(crate) fn own_bounds(&self) -> Option<u32> {
        (self.flags_and_bounds >> BOUNDS_SHIFT).checked_sub(1)
    }

    pub(crate) fn set(&mut self, flags: Flags, own_bounds: Option<u32>) {
        self.flags_and_bounds = flags.bits() | own_bounds.map_or(0, |part| part + 1) << BOUNDS_SHIFT;
    }

    /// Tells an anchored occluder which instance carries it, and which part has all that one's bounds. The host can
    /// set no data on an occluder, so they go in those words.
    pub(crate) fn set_owner(&mut self, owner: Option<(u32, u32)>) {
        self.data = owner.map_or([0; 2], |(instance, part)| [instance + 1, part]);
    }

    /// The row of the parts table that holds the bounds of one of its parts.
    pub(crate) fn bounds_for(&self, part: u32) -> u32 {
        self.own_bounds().unwrap_or(part)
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
    pub(crate) flags: Flags,
    pub(crate) half_extents: Vec3,
    pub(crate) triangles: u32,
    pub(crate) lod_sphere: Vec4,
    pub(crate) lod_range: [f32; 2],
    pub(crate) lod_lag_exponent: u32,
    pub(crate) version: u32,
    pub(crate) first_word: u32,
    pub(crate) first_rank: u32,
    pub(crate) errors: u32,
    pub(crate) caster_headers: u32,
    pub(crate) caster_clusters_and_bin: u32,
    pub(crate) margin: f32,
    pub(crate) clocks: u32,
    pub(crate) deformed_vertices: u32,
}

impl PartRow {
    pub(crate) fn with_bounds(bounds: Aabb) -> Self {
        let (center, half_extents) = (bounds.center(), bounds.half_extents());
        Self { center, half_extents, first_word: NONE, ..Self::zeroed() }
    }

    pub(crate) fn in_world(&self, transform: Affine3A) -> Obb {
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
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GroupRow {
    pub(crate) center: Vec3,
    pub(crate) lanes: u32,
    pub(crate) half_extents: Vec3,
    pub(crate) flags: GroupFlags,
    pub(crate) counted: u32,
    pub(crate) indoors: u32,
    pub(crate) cost: u32,
    pub(crate) version: u32,
    pub(crate) any_layers: u32,
    pub(crate) all_layers: u32,
    pub(crate) fresh: u32,
    pub(crate) instances: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Member {
    pub(crate) instance: u32,
    pub(crate) part: u32,
    pub(crate) rank: u32,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::clusters::detail::{ERROR_ROW_WORDS, ERRORS_HEAD_WORDS, STREAM_LEVEL_SHIFT};
    use crate::core::clusters::{MOST_PRIMITIVES, STREAM_BODY_AT, STREAM_HEADER_WORDS, STREAM_VERTICES_AT};
    use crate::gpu::shader::Shader;
    use crate::gpu::shader::tests::{assert_constants, assert_layout, constant};

    const CULL: Shader = Shader::at("cull/visibility/clusters.wgsl");

    #[test]
    fn rows_and_constants_match_the_shaders() {
        assert_layout!(CULL, "Instance", InstanceRow, row_x row_y row_z flags_and_bounds layers data);
        assert_layout!(CULL, "Group", GroupRow,
            center lanes half_extents flags counted indoors cost version any_layers all_layers fresh instances);
        assert_layout!(CULL, "Member", Member, instance part rank);
        assert_layout!(CULL, "Part", PartRow,
            center flags half_extents triangles lod_sphere lod_range lod_lag_exponent version first_word first_rank errors
            caster_headers caster_clusters_and_bin margin clocks deformed_vertices);
        assert_constants!(CULL, LANES BOUNDS_SHIFT COST_UNIT STREAM_HEADER_WORDS STREAM_BODY_AT STREAM_VERTICES_AT);
        assert_constants!(CULL, ERRORS_HEAD_WORDS ERROR_ROW_WORDS STREAM_LEVEL_SHIFT);
        assert_eq!(constant(&CULL, "STREAM_MOST_INDICES") as usize, MOST_PRIMITIVES * 3);
        for (name, flag) in GroupFlags::all().iter_names() {
            assert_eq!(constant(&CULL, &format!("GROUP_{name}")), flag.bits());
        }
        for (name, flag) in (Flags::all() - Flags::PROXY - Flags::COUNTED).iter_names() {
            assert_eq!(constant(&CULL, name), flag.bits());
        }
    }
}
