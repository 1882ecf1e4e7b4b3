//! Reads, from copies of a view's buffers, every piece that a phase submitted.

use std::ops::Range;

use super::bindings::uniforms::StepCounters;
use super::draws::Draws;

// As in `cluster.wgsl`.
const FLIPPED: u32 = 1 << 31;
const EMPTY: u32 = u32::MAX;
const VERTICES_AT: u32 = 2;

impl Draws<'_> {
    /// The buffers that [`Self::each_submitted`] reads. They are the same for both phases.
    pub(crate) fn ledgers(&self) -> [wgpu::Buffer; 4] {
        let buffers = self.buffers;
        [&*buffers.state, &buffers.ids, &buffers.lists, &self.scene.tables().clusters].map(Clone::clone)
    }

    /// Calls `each` for every cluster, and every instance of a record: with its instance, its triangles, and
    /// the ids that its vertices write to pixels. Clusters that had no room for a slot are left out.
    pub(crate) fn each_submitted(
        &self,
        [state, ids, lists, clusters]: [&[u32]; 4],
        mut each: impl FnMut(u32, u32, Range<u32>),
    ) {
        let Some(step) = self.step.map(|id| self.uniforms.step(id)) else { return };
        let frame = &self.uniforms.frame;
        for (index, &count) in (0..frame.record_count).zip(&state[step.counts as usize..]) {
            if count > 0 {
                let record = &self.scene.batches.records[index];
                let instances = &ids[(step.ids + record.first_rank) as usize..][..count as usize];
                instances.iter().for_each(|&instance| each(instance, record.triangles, 0..u32::MAX));
            }
        }
        let counters: &StepCounters = bytemuck::from_bytes(
            &bytemuck::cast_slice(&state[step.counters as usize..])[..size_of::<StepCounters>()],
        );
        let slots = lists.get(step.slots as usize..).unwrap_or_default().as_chunks().0;
        for &[instance, body] in slots.iter().take(counters.listed_clusters.min(frame.cluster_room) as usize)
        {
            let counts = if instance == EMPTY { 0 } else { clusters[body as usize + 1] };
            let [indices, vertices, corners, _] = counts.to_le_bytes().map(u32::from);
            if corners == 3 {
                each(instance & !FLIPPED, indices / 3, body..body + VERTICES_AT + vertices);
            }
        }
    }
}
