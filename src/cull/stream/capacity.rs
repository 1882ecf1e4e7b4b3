//! How much a view's lists hold. That follows what the view has needed, not what the scene
//! holds: a frame that outgrows them is drawn whole by the spill, and a later one gets more.

use super::tables::StreamTables;

/// An amount of clusters in a step, and of indices in each phase. Proxies use the first phase's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Capacity {
    pub(crate) clusters: u32,
    pub(crate) indices: [u32; 2],
}

/// What a view starts with, if its scene has as much.
const FIRST: Capacity = Capacity { clusters: 1 << 16, indices: [3 << 19; 2] };

pub(crate) struct Needs {
    wanted: Capacity,
    /// The host's limits.
    pub(crate) most_clusters: u32,
    pub(crate) most_indices: u32,
}

impl Default for Needs {
    fn default() -> Self {
        Self { wanted: FIRST, most_clusters: u32::MAX, most_indices: u32::MAX }
    }
}

impl Needs {
    /// Takes in what a frame needed. The lists grow before they are full, so a view that changes smoothly never spills.
    pub(crate) fn learn(&mut self, needed: Capacity) {
        let Capacity { clusters, indices: [first, second] } = &mut self.wanted;
        for (wanted, needed) in
            [(clusters, needed.clusters), (first, needed.indices[0]), (second, needed.indices[1])]
        {
            if needed.saturating_add(needed / 4) > *wanted {
                *wanted = needed.saturating_add(needed / 2);
            }
        }
    }

    /// `most_words` is the most that one buffer holds.
    pub(crate) fn capacity(&self, tables: &StreamTables, most_words: u64, has_two_phases: bool) -> Capacity {
        let StreamTables { surfaces, proxies, .. } = tables;
        let all_clusters = surfaces.clusters.max(proxies.clusters);
        let all_indices = surfaces.most_indices().max(proxies.most_indices()).min(self.most_indices.into());
        let [first, second] = self.wanted.indices.map(|wanted| all_indices.min(wanted.into()));
        // The second phase may have to draw again all that the first did.
        let second = if has_two_phases { second.max(first).min(most_words / 2) } else { 0 };
        let clusters = self.wanted.clusters.min(all_clusters).min(self.most_clusters).min(tables.most_listed);
        Capacity {
            clusters: clusters.max(tables.sorted_clusters),
            indices: [first.min(most_words - second) as u32, second as u32],
        }
    }
}
