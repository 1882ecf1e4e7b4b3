//! How much a view's stream has room for. It follows what the view has needed, not what the scene
//! holds: a frame that outgrows it is drawn whole by the spill, and a later one gets more.

use crate::cull::bindings::layout::StreamRoom;
use crate::cull::scene::Scene;

/// What a view starts with, if its scene has as much.
const FIRST: StreamRoom = StreamRoom { clusters: 1 << 16, indices: [3 << 19, 3 << 17] };

pub(crate) struct Needs {
    wanted: StreamRoom,
    /// The host's limit, in clusters and in indices.
    pub(super) limit: [u32; 2],
}

impl Default for Needs {
    fn default() -> Self {
        Self { wanted: FIRST, limit: [u32::MAX; 2] }
    }
}

impl Needs {
    /// Takes in what a frame needed. Room grows before it runs out, so a view that changes smoothly never spills.
    pub(super) fn learn(&mut self, needed: StreamRoom) {
        let StreamRoom { clusters, indices: [first, second] } = &mut self.wanted;
        for (wanted, needed) in
            [(clusters, needed.clusters), (first, needed.indices[0]), (second, needed.indices[1])]
        {
            if needed.saturating_add(needed / 4) > *wanted {
                *wanted = needed.saturating_add(needed / 2);
            }
        }
    }

    /// `most_words` is the most that one buffer holds. Only a view with two phases needs a second list.
    pub(crate) fn room(&self, scene: &Scene, most_words: u64, two_phase: bool) -> StreamRoom {
        let (totals, [most_clusters, most_indices]) = (&scene.totals, self.limit);
        let all_clusters = totals.stream.clusters.max(totals.proxy_stream.clusters);
        let all_indices =
            totals.stream.most_indices().max(totals.proxy_stream.most_indices()).min(most_indices.into());
        let [first, second] = self.wanted.indices.map(|wanted| all_indices.min(wanted.into()));
        let second = if two_phase { second.min(most_words / 3) } else { 0 };
        let clusters = self.wanted.clusters.min(all_clusters).min(most_clusters).min(scene.most_listed);
        StreamRoom {
            clusters: clusters.max(totals.sorted_clusters),
            indices: [first.min(most_words - second) as u32, second as u32],
        }
    }
}
