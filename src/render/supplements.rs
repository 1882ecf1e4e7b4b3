//! What vertex shaders know of an instance beyond the culler's row. `pose.wgsl` describes the table.
//!
//! It reaches only to the last instance that has anything in it, so a scene with no pose, data or motion vectors pays nothing.

use std::sync::Arc;

use glam::Vec4;

use crate::core::error::Error;
use crate::gpu::texels::TexelTable;

const SUPPLEMENT_TEXELS: u32 = 2;

/// Where the parts of an instance's pose start.
#[derive(Clone, Copy)]
pub(crate) struct PosePlace {
    pub(crate) deformer: u32,
    pub(crate) weights: u32,
    pub(crate) joints: Option<u32>,
}

pub(crate) struct Supplements {
    pub(crate) table: TexelTable,
    last_serial: u32,
    /// Each view that has motion vectors holds a clone. While there is none, instances need no serial numbers.
    pub(crate) watchers: Arc<()>,
}

impl Supplements {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let table = TexelTable::new(device, "the table of instances' poses and data, in bytes,");
        Self { table, last_serial: 0, watchers: Arc::default() }
    }

    /// Refuses an instance that the table could not reach.
    pub(crate) fn check(&self, index: u32) -> Result<(), Error> {
        self.table.check((u64::from(index) + 1) * u64::from(SUPPLEMENT_TEXELS))
    }

    /// Forgets all about the instance that last had this index.
    pub(crate) fn reset(&mut self, index: u32) {
        self.forget_pose(index);
        self.set_data(index, Vec4::ZERO);
    }

    /// Takes an instance's pose away. What views remember of it no longer applies, so it counts as new.
    pub(crate) fn forget_pose(&mut self, index: u32) {
        let is_watched = Arc::strong_count(&self.watchers) > 1 && self.check(index).is_ok();
        self.last_serial = self.last_serial % u32::MAX + 1;
        self.table.set(index * SUPPLEMENT_TEXELS, [[if is_watched { self.last_serial } else { 0 }, 0, 0, 0]]);
    }

    pub(crate) fn set_pose(&mut self, index: u32, PosePlace { deformer, weights, joints }: PosePlace) {
        let [serial, ..] = self.table.get(index * SUPPLEMENT_TEXELS);
        self.table.set(
            index * SUPPLEMENT_TEXELS,
            [[serial, deformer + 1, weights + 1, joints.map_or(0, |start| start + 1)]],
        );
    }

    pub(crate) fn set_data(&mut self, index: u32, data: Vec4) {
        self.table.set(index * SUPPLEMENT_TEXELS + 1, [data.to_array().map(f32::to_bits)]);
    }
}

#[test]
fn the_shader_has_as_many_texels_for_each_instance() {
    use crate::gpu::shader::{Shader, tests};
    tests::assert_constants!(Shader::at("render/pose.wgsl"), SUPPLEMENT_TEXELS);
}
