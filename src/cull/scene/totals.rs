//! Sums over all that is shown.

use std::collections::BTreeMap;

use super::rows::{Flags, PartRow};
use super::shapes::Streamed;

#[derive(Default)]
pub(crate) struct Totals {
    /// Instances that draw something.
    pub(crate) instances: u32,
    /// How many of those have each mask of layers.
    masks: BTreeMap<u32, u32>,
    pub(crate) proxies: u32,
    pub(crate) cost: u64,
    /// What the stream would draw of the host's shapes, and of proxies, if nothing were culled.
    pub(crate) stream: StreamTotals,
    pub(crate) proxy_stream: StreamTotals,
    pub(crate) sorted_clusters: u32,
    /// Members whose clusters are levels of detail.
    pub(crate) detailed: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct StreamTotals {
    pub(crate) members: u32,
    pub(crate) clusters: u32,
    indices: u64,
}

impl StreamTotals {
    /// With a triangle of padding for each cluster.
    pub(crate) fn most_indices(self) -> u64 {
        self.indices + 3 * u64::from(self.clusters)
    }
}

impl Totals {
    pub(super) fn count_instance(&mut self, layers: u32, sign: i32) {
        self.instances = self.instances.wrapping_add_signed(sign);
        let count = self.masks.entry(layers).or_default();
        *count = count.wrapping_add_signed(sign);
        if *count == 0 {
            self.masks.remove(&layers);
        }
    }

    /// Whether a view of these layers shows every instance.
    pub(crate) fn are_all_in(&self, layers: u32) -> bool {
        self.masks.keys().all(|mask| mask & layers != 0)
    }

    /// Counts a member that comes, with a `sign` of 1, or goes, with -1.
    pub(super) fn count(&mut self, part: &PartRow, streamed: Option<Streamed>, sign: i32) {
        let is_proxy = part.flags.contains(Flags::PROXY);
        if is_proxy {
            self.proxies = self.proxies.wrapping_add_signed(sign);
        } else {
            self.cost = self.cost.wrapping_add_signed(i64::from(sign) * i64::from(part.cost()));
        }
        let Some(streamed) = streamed else { return };
        let (sums, clusters) =
            (if is_proxy { &mut self.proxy_stream } else { &mut self.stream }, streamed.clusters as i32);
        sums.members = sums.members.wrapping_add_signed(sign);
        sums.clusters = sums.clusters.wrapping_add_signed(sign * clusters);
        sums.indices = sums.indices.wrapping_add_signed(i64::from(sign) * i64::from(streamed.indices));
        if part.flags.contains(Flags::DETAILED) {
            self.detailed = self.detailed.wrapping_add_signed(sign);
        }
        if part.flags.contains(Flags::SORTED) {
            self.sorted_clusters = self.sorted_clusters.wrapping_add_signed(sign * clusters);
        }
    }
}
