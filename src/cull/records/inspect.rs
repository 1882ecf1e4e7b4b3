//! Reads what a phase's records draw from copies of its buffers, for the tools that measure culling.

use crate::cull::draws::Draws;

impl<'a> Draws<'a> {
    /// The buffers that [`Self::drawn_instances`] needs copies of. They are the same for both phases.
    pub(crate) fn record_buffers(&self) -> [&'a wgpu::Buffer; 2] {
        [&self.buffers.state, &self.buffers.records.ids]
    }

    /// Each instance that a record draws, with that record's triangles.
    pub(crate) fn drawn_instances(&self, [state, ids]: &[Vec<u32>; 2]) -> impl Iterator<Item = (u32, u32)> {
        let (layout, records) = (&self.step_or_first().records, &self.scene.emitters.records.records);
        let counts = (0..self.step.map_or(0, |_| layout.record_count)).zip(&state[layout.counts as usize..]);
        counts.filter(|&(_, &count)| count > 0).flat_map(move |(index, &count)| {
            let record = &records[index];
            let instances = &ids[(layout.ids + record.first_rank) as usize..][..count as usize];
            instances.iter().map(|&instance| (instance, record.triangles))
        })
    }
}
