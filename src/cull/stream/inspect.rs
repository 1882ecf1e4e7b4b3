//! Reads what a phase's stream draws from copies of its buffers, for the tools that measure culling.

use std::ops::Range;

use super::layout::{CALL_ARGUMENTS_AT, STREAM_BLOCK};
use crate::core::clusters::STREAM_VERTICES_AT;
use crate::cull::draws::Draws;

// As in `cluster.wgsl`.
const STREAM_FILLED_SHIFT: u32 = 26;
const STREAM_BODY_SHIFT: u32 = 3;

/// The indexed draw of one bin. What is in its spill is left out.
#[cfg_attr(not(feature = "program"), expect(dead_code, reason = "only the yardstick rewrites draws"))]
pub(crate) struct DrawnBin<'a> {
    pub(crate) number: u32,
    /// Where its indices start in their buffer, and where their count is in the buffer of calls, in words.
    pub(crate) first_index: u32,
    pub(crate) count_at: u32,
    pub(crate) clusters: Vec<DrawnCluster<'a>>,
}

#[cfg_attr(not(feature = "program"), expect(dead_code, reason = "only the yardstick reads the indices"))]
pub(crate) struct DrawnCluster<'a> {
    pub(crate) instance: u32,
    /// 0 for lines and points.
    pub(crate) triangles: u32,
    /// The ids that its vertices write to pixels.
    pub(crate) vertex_ids: Range<u32>,
    pub(crate) indices: &'a [u32],
}

impl<'a> Draws<'a> {
    /// The buffers that [`Self::drawn_bins`] needs copies of: the calls, indices, lists and clusters. They are the
    /// same for both phases.
    pub(crate) fn stream_buffers(&self) -> [&'a wgpu::Buffer; 4] {
        let ([.., clusters], own) = (self.scene.emitters.stream.tables(), &self.buffers.stream);
        [&own.calls, &own.indices, &own.lists, clusters]
    }

    pub(crate) fn drawn_bins<'c>(
        &self,
        [calls, indices, lists, clusters]: &'c [Vec<u32>; 4],
    ) -> Vec<DrawnBin<'c>> {
        let layout = &self.step_or_first().stream;
        let instance_and_body = |index: u32| {
            let at = (layout.blocks + index / STREAM_BLOCK * 2) as usize;
            (lists[at] % (1 << STREAM_FILLED_SHIFT), lists[at + 1] >> STREAM_BODY_SHIFT)
        };
        let cluster = |indices: &'c [u32]| {
            let (instance, body) = instance_and_body(indices[0]);
            let [count, vertices, corners, _] = clusters[body as usize + 1].to_le_bytes().map(u32::from);
            let (triangles, first) = (if corners == 3 { count / 3 } else { 0 }, body + STREAM_VERTICES_AT);
            DrawnCluster { instance, triangles, vertex_ids: first..first + vertices, indices }
        };
        let bins = self.stream(0..u32::MAX).map(|bin| {
            let count_at = layout.calls_of(bin.index)[0] + CALL_ARGUMENTS_AT;
            let (count, first_index) = (calls[count_at as usize], calls[count_at as usize + 2]);
            let drawn = &indices[first_index as usize..][..count as usize];
            let clusters =
                drawn.chunk_by(|&a, &b| instance_and_body(a) == instance_and_body(b)).map(cluster).collect();
            DrawnBin { number: bin.bin, first_index, count_at, clusters }
        });
        bins.collect()
    }
}

#[test]
fn blocks_are_as_the_shaders_declare_them() {
    use crate::gpu::shader::{Shader, tests};
    tests::assert_constants!(Shader::at("cull/stream/cluster.wgsl"), STREAM_FILLED_SHIFT STREAM_BODY_SHIFT);
}
