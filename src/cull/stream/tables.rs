//! What the stream knows of the scene: the clusters of every shape, and the order in which members are drawn.

use std::collections::BTreeMap;

use super::clusters::ClusterBuffer;
use super::ranks::{Ranks, StreamMember, Winding};
use crate::core::clusters::STREAM_HEADER_WORDS;
use crate::core::error::Error;
use crate::cull::scene::rows::{Bin, Flags, Member, PartRow};
use crate::cull::shape::{Caster, Content};
use crate::gpu::table::Uploader;
use crate::gpu::{WORKGROUP, grow, sort};

/// The most bins that the host's streamed shapes can use. A sorted bin counts apart from an unsorted one.
const MOST_BINS: usize = 2048;
/// The most clusters that all instances can have between them, so that their count fits a word.
const MOST_CLUSTERS: u64 = i32::MAX as u64;

/// What the stream draws of a part.
#[derive(Clone, Copy)]
struct Streamed {
    bin: Bin,
    /// Where its clusters' headers start.
    headers: u32,
    clusters: u32,
    indices: u32,
}

/// What the stream would draw if nothing were culled.
#[derive(Clone, Copy, Default)]
pub(crate) struct StreamTotals {
    pub(crate) members: u32,
    pub(super) clusters: u32,
    indices: u64,
}

impl StreamTotals {
    /// With a triangle of padding for each cluster.
    pub(super) fn most_indices(self) -> u64 {
        self.indices + 3 * u64::from(self.clusters)
    }
}

pub(crate) struct StreamTables {
    clusters: ClusterBuffer,
    pub(super) ranks: Ranks,
    /// How many parts each of the host's bins has, sorted or not.
    parts_in_bin: BTreeMap<(u32, bool), u32>,
    /// Of the members that are shown: those that the host draws, and those that are proxies.
    pub(super) surfaces: StreamTotals,
    pub(super) proxies: StreamTotals,
    pub(super) sorted_clusters: u32,
    /// The most clusters that a view can list on this device.
    pub(super) most_listed: u32,
}

fn host_bin(content: &Content) -> Option<(u32, bool)> {
    if let Content::Stream(.., draw) = content { Some((draw.bin, draw.sorted)) } else { None }
}

impl StreamTables {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        // A listed cluster takes up to 12 words of one buffer, and an invocation.
        let limits = device.limits();
        let by_size = grow::size_limit(&limits, wgpu::BufferUsages::STORAGE) / 64;
        let by_dispatch =
            u64::from(limits.max_compute_workgroups_per_dimension).pow(2).saturating_mul(WORKGROUP.into());
        Self {
            clusters: ClusterBuffer::new(device),
            ranks: Ranks::new(device),
            parts_in_bin: BTreeMap::new(),
            surfaces: StreamTotals::default(),
            proxies: StreamTotals::default(),
            sorted_clusters: 0,
            most_listed: by_size.min(by_dispatch).min(sort::MOST_KEYS.into()) as u32,
        }
    }

    /// The members by rank, the order of their pages, and the clusters.
    pub(crate) fn tables(&self) -> [&wgpu::Buffer; 3] {
        [self.ranks.members.buffer(), self.ranks.order.buffer(), self.clusters.buffer()]
    }

    pub(crate) fn totals(&self, of_proxies: bool) -> StreamTotals {
        if of_proxies { self.proxies } else { self.surfaces }
    }

    /// One past the last rank.
    pub(crate) fn rank_end(&self) -> u32 {
        self.ranks.end()
    }

    /// Counts the bins that have come and gone.
    pub(crate) fn layouts(&self) -> u64 {
        self.ranks.layouts
    }

    /// Stores the clusters of a shape's parts, all or none.
    pub(crate) fn add_shape<'a>(
        &mut self,
        parts: impl Iterator<Item = &'a Content> + Clone,
    ) -> Result<(), Error> {
        self.clusters.check(parts.clone())?;
        let mut new_bins: Vec<_> =
            parts.clone().filter_map(host_bin).filter(|bin| !self.parts_in_bin.contains_key(bin)).collect();
        new_bins.sort_unstable();
        new_bins.dedup();
        let (needed, limit) = ((self.parts_in_bin.len() + new_bins.len()) as u64, MOST_BINS as u64);
        if needed > limit {
            return Err(Error::Limit { what: "the stream, in bins,", needed, limit });
        }
        for content in parts {
            self.clusters.acquire(content);
            host_bin(content).into_iter().for_each(|bin| *self.parts_in_bin.entry(bin).or_default() += 1);
        }
        Ok(())
    }

    pub(crate) fn remove_shape<'a>(&mut self, parts: impl Iterator<Item = &'a Content>) {
        for content in parts {
            self.clusters.release(content);
            let Some(bin) = host_bin(content) else { continue };
            self.parts_in_bin.entry(bin).and_modify(|parts| *parts -= 1);
            if self.parts_in_bin[&bin] == 0 {
                self.parts_in_bin.remove(&bin);
            }
        }
    }

    /// Whether most of the buffer of clusters is gaps.
    pub(crate) fn is_sparse(&self) -> bool {
        self.clusters.is_sparse()
    }

    /// Stores the clusters of all shapes again, with no gaps between them. No member may have a rank.
    pub(crate) fn pack<'a>(&mut self, parts: impl Iterator<Item = &'a Content> + Clone) {
        parts.clone().for_each(|content| self.clusters.release(content));
        parts.for_each(|content| self.clusters.acquire(content));
    }

    /// Refuses a scene whose instances have more streamed members or clusters than the device can hold.
    pub(crate) fn check(&self, members: u64, clusters: u64, sorted_clusters: u64) -> Result<(), Error> {
        self.ranks.members.check(members)?;
        for (what, needed, limit) in [
            ("the scene, in clusters of all instances,", clusters, MOST_CLUSTERS),
            ("sorting, in clusters of all instances,", sorted_clusters, self.most_listed.into()),
        ] {
            if needed > limit {
                return Err(Error::Limit { what, needed, limit });
            }
        }
        Ok(())
    }

    pub(crate) fn cluster_count(&self, content: &Content) -> u32 {
        self.streamed(content).map_or(0, |streamed| streamed.clusters)
    }

    /// Where the headers of a part's casting clusters start, and how many there are.
    pub(crate) fn casting_clusters(&self, content: &Content, caster: &Caster) -> Option<(u32, u32)> {
        match &caster.clusters {
            Some(all @ Content::Stream(clusters, ..)) => {
                Some((self.clusters.start_of(all)?, clusters.count() as u32))
            }
            _ => self.streamed(content).map(|streamed| (streamed.headers, streamed.clusters)),
        }
    }

    /// Where a part's table of errors is, if its clusters are levels of detail.
    pub(crate) fn errors_of(&self, content: &Content) -> Option<u32> {
        let Content::Stream(clusters, part, _) = content else { return None };
        Some(clusters.errors(*part)? + self.clusters.start_of(content)?)
    }

    fn streamed(&self, content: &Content) -> Option<Streamed> {
        let (bin, clusters, indices) = match content {
            Content::Stream(clusters, part, draw) => {
                let part = &clusters.parts[*part];
                (Bin::Host(draw.bin), part.clusters.clone(), part.indices)
            }
            // Any part of a proxy is a proxy, and no screen is large enough for one of more clusters to pay.
            Content::Proxy(proxy) => {
                let bin = if proxy.mesh.is_double_sided() { Bin::TwoSided } else { Bin::OneSided };
                (
                    bin,
                    0..proxy.clusters.count().min(u16::MAX.into()) as u32,
                    proxy.mesh.indices().len() as u32,
                )
            }
            _ => return None,
        };
        let headers = self.clusters.start_of(content)? + clusters.start * STREAM_HEADER_WORDS;
        Some(Streamed { bin, headers, clusters: clusters.len() as u32, indices })
    }

    /// Returns the member's rank, if it is streamed. `part` is the row that it names.
    pub(crate) fn add_member(&mut self, member: Member, part: &PartRow, content: &Content) -> Option<u32> {
        let streamed = self.streamed(content)?;
        self.count(part.flags, streamed, 1);
        let winding = match content {
            Content::Stream(.., draw) if draw.sorted => Winding::Sorted,
            _ if part.flags.contains(Flags::MIRRORED) => Winding::Mirrored,
            _ => Winding::Plain,
        };
        let Member { instance, part, .. } = member;
        let row =
            StreamMember { instance, part, headers: streamed.headers, clusters_and_bin: streamed.clusters };
        Some(self.ranks.take((streamed.bin, winding), row))
    }

    pub(crate) fn remove_member(&mut self, member: Member, part: &PartRow, content: &Content) {
        if let Some(streamed) = self.streamed(content) {
            self.count(part.flags, streamed, -1);
            self.ranks.give_back(member.rank);
        }
    }

    /// Counts a member that comes, with a `sign` of 1, or goes, with -1.
    fn count(&mut self, flags: Flags, streamed: Streamed, sign: i32) {
        let totals = if flags.contains(Flags::PROXY) { &mut self.proxies } else { &mut self.surfaces };
        let clusters = sign * streamed.clusters as i32;
        totals.members = totals.members.wrapping_add_signed(sign);
        totals.clusters = totals.clusters.wrapping_add_signed(clusters);
        totals.indices = totals.indices.wrapping_add_signed(i64::from(sign) * i64::from(streamed.indices));
        if flags.contains(Flags::SORTED) {
            self.sorted_clusters = self.sorted_clusters.wrapping_add_signed(clusters);
        }
    }

    pub(crate) fn flush(&mut self, uploader: &mut Uploader<'_>) -> Result<(), Error> {
        *uploader.bytes += self.clusters.flush(uploader.device, uploader.journal)?;
        self.ranks.flush(uploader)
    }
}
