//! Shapes as the culler stores them.

use std::collections::BTreeMap;

use glam::Vec3;

use super::rows::{EXPONENT_SHIFT, Flags, PartRow, when};
use super::store::Store;
use crate::core::bounds::Aabb;
use crate::core::clusters::STREAM_HEADER_WORDS;
use crate::core::error::Error;
use crate::core::slots::Slots;
use crate::core::topology::Topology;
use crate::cull::shape::{Content, Draw, Part, Shape};

/// The most bins that the host's streamed shapes can use. A sorted bin counts apart from an unsorted one.
pub(crate) const MOST_STREAM_BINS: usize = 2048;
/// The eye may sway by this many radii, over the size at which the finest LOD ends, before LODs are
/// chosen again. With a usual lens that is 0.4 to 1.7% of the distance at which they first change.
const LOD_LAG: f32 = 1.0 / 32.0;
/// The indices of a box occluder: three faces.
pub(crate) const BOX_INDICES: u32 = 18;

/// What one pipeline draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BinKind {
    Boxes,
    OneSided,
    TwoSided,
    Host(u32),
}

pub(crate) struct StoredPart {
    pub(crate) row: PartRow,
    pub(crate) content: Content,
    /// Where the headers of all the clusters in its content start.
    stored_at: Option<u32>,
}

/// What the stream draws of a part.
#[derive(Clone, Copy)]
pub(super) struct Streamed {
    pub(super) bin: BinKind,
    pub(super) headers: u32,
    pub(super) clusters: u32,
    pub(super) indices: u32,
}

impl StoredPart {
    /// Its bin and its draw, if it has a draw record.
    pub(super) fn record(&self) -> Option<(BinKind, Draw)> {
        match &self.content {
            Content::Draw(draw) => Some((BinKind::Host(draw.bin), draw.clone())),
            Content::Box => Some((BinKind::Boxes, Draw::new(0..BOX_INDICES))),
            _ => None,
        }
    }

    /// Where its ladder is stored, if its clusters are levels of detail.
    pub(super) fn ladder(&self) -> Option<u32> {
        let Content::Stream(clusters, part, _) = &self.content else { return None };
        Some(self.stored_at? + clusters.ladder(*part)?)
    }

    pub(super) fn streamed(&self) -> Option<Streamed> {
        let (bin, clusters, indices) = match &self.content {
            Content::Stream(clusters, part, draw) => {
                let part = &clusters.parts[*part];
                (BinKind::Host(draw.bin), part.clusters.clone(), part.indices)
            }
            // Any part of a proxy is a proxy, and no screen is large enough for one of more clusters to pay.
            Content::Proxy(proxy) => {
                let bin = if proxy.mesh.is_double_sided() { BinKind::TwoSided } else { BinKind::OneSided };
                (
                    bin,
                    0..proxy.clusters.count().min(u16::MAX.into()) as u32,
                    proxy.mesh.indices().len() as u32,
                )
            }
            _ => return None,
        };
        let headers = self.stored_at? + clusters.start * STREAM_HEADER_WORDS;
        Some(Streamed { bin, headers, clusters: clusters.len() as u32, indices })
    }
}

/// What one instance of a shape takes of things that have a limit.
#[derive(Clone, Copy, Default)]
pub(super) struct Claim {
    pub(super) members: u64,
    pub(super) seats: u64,
    pub(super) clusters: u64,
    pub(super) sorted_clusters: u64,
}

impl Claim {
    pub(super) fn plus(self, other: Self, times: i64) -> Self {
        let add = |sum: u64, more: u64| sum.saturating_add_signed((more as i64).saturating_mul(times));
        Self {
            members: add(self.members, other.members),
            seats: add(self.seats, other.seats),
            clusters: add(self.clusters, other.clusters),
            sorted_clusters: add(self.sorted_clusters, other.sorted_clusters),
        }
    }
}

pub(crate) struct StoredShape {
    pub(crate) parts: Vec<StoredPart>,
    /// Round all parts, proxies included.
    pub(super) bounds: Aabb,
    pub(crate) draws: bool,
    pub(super) claim: Claim,
    /// Its sets of plain and of mirrored instances, where it has any.
    pub(super) instance_sets: [Option<u32>; 2],
}

pub(crate) struct Shapes {
    pub(crate) stored: Slots<StoredShape>,
    /// The shape of every box occluder.
    pub(super) cuboid: u32,
    pub(super) store: Store,
    /// How many parts each of the host's stream bins has, sorted or not.
    stream_bins: BTreeMap<(u32, bool), u32>,
}

fn is_proxy(part: &Part) -> bool {
    matches!(part.content, Content::Proxy(_) | Content::Box)
}

fn stream_bin(content: &Content) -> Option<(u32, bool)> {
    if let Content::Stream(.., draw) = content { Some((draw.bin, draw.sorted)) } else { None }
}

impl Shapes {
    pub(super) fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let mut shapes = Self {
            stored: Slots::new("shape"),
            cuboid: 0,
            store: Store::new(device),
            stream_bins: BTreeMap::new(),
        };
        let cuboid = shapes.store(&Shape::of(Aabb::from_center(Vec3::ZERO, Vec3::ONE), Content::Box))?;
        shapes.cuboid = shapes.stored.insert(cuboid).slot;
        Ok(shapes)
    }

    /// Uploads a shape. The result must be inserted or [released](Self::release).
    pub(crate) fn store(&mut self, shape: &Shape) -> Result<StoredShape, Error> {
        shape.validate()?;
        let contents = shape.parts.iter().map(|part| &part.content);
        self.store.check(contents.clone())?;
        let mut new_bins: Vec<_> =
            contents.filter_map(stream_bin).filter(|bin| !self.stream_bins.contains_key(bin)).collect();
        new_bins.sort_unstable();
        new_bins.dedup();
        let (needed, limit) = ((self.stream_bins.len() + new_bins.len()) as u64, MOST_STREAM_BINS as u64);
        if needed > limit {
            return Err(Error::Limit { what: "the stream, in bins,", needed, limit });
        }

        let tested = || shape.parts.iter().filter(|part| !is_proxy(part));
        let whole = tested().fold(Aabb::EMPTY, |all, part| all.union(part.bounds));
        // Levels of one part each share their bounds, so that culling does not depend on the level.
        let split = tested().zip(tested().skip(1)).any(|(a, b)| a.sizes.is_none() || a.sizes == b.sizes)
            || tested().any(|part| matches!(part.content, Content::Nothing)) && tested().count() > 1;
        let bounds = shape.parts.iter().fold(Aabb::EMPTY, |all, part| all.union(part.bounds));

        let finest = shape
            .parts
            .iter()
            .filter_map(|part| part.sizes.as_ref())
            .fold(0f32, |most, sizes| most.max(sizes.start));
        let parts = Vec::with_capacity(shape.parts.len());
        let mut stored =
            StoredShape { parts, bounds, draws: false, claim: Claim::default(), instance_sets: [None; 2] };
        for part in &shape.parts {
            let mut row = row_of(&part.content, if split || is_proxy(part) { part.bounds } else { whole });
            if let Some(sizes) = &part.sizes {
                let sphere = if whole.is_empty() { bounds } else { whole };
                row.lod_sphere = sphere.center().extend(sphere.half_extents().length());
                row.lod_range = [sizes.start, sizes.end];
                row.flags |= Flags::HAS_LODS
                    | Flags::from_bits_retain((LOD_LAG / finest).to_bits() >> 23 << EXPONENT_SHIFT);
            }
            if let Content::Draw(_) | Content::Stream(..) = part.content {
                row.flags |= when(split, Flags::SPLIT) | when(split || !stored.draws, Flags::COUNTED);
                stored.draws = true;
            }
            stream_bin(&part.content)
                .into_iter()
                .for_each(|bin| *self.stream_bins.entry(bin).or_default() += 1);
            let part = StoredPart {
                row,
                content: part.content.clone(),
                stored_at: self.store.acquire(&part.content),
            };
            let clusters = part.streamed().map_or(0, |streamed| u64::from(streamed.clusters));
            let sorted_clusters = clusters * u64::from(row.flags.contains(Flags::SORTED));
            stored.claim =
                stored.claim.plus(Claim { members: 1, seats: clusters.min(1), clusters, sorted_clusters }, 1);
            stored.parts.push(part);
        }
        Ok(stored)
    }

    pub(crate) fn release(&mut self, shape: StoredShape) {
        for part in shape.parts {
            self.store.release(&part.content);
            let Some(bin) = stream_bin(&part.content) else { continue };
            self.stream_bins.entry(bin).and_modify(|parts| *parts -= 1);
            if self.stream_bins[&bin] == 0 {
                self.stream_bins.remove(&bin);
            }
        }
    }

    /// Stores all clusters again, with no gaps between them. No member may have a seat.
    pub(super) fn pack(&mut self) {
        let slots: Vec<_> = self.stored.iter().map(|(key, _)| key.slot).collect();
        slots
            .iter()
            .flat_map(|&slot| &self.stored[slot].parts)
            .for_each(|part| self.store.release(&part.content));
        for slot in slots {
            self.stored[slot]
                .parts
                .iter_mut()
                .for_each(|part| part.stored_at = self.store.acquire(&part.content));
        }
    }
}

fn row_of(content: &Content, bounds: Aabb) -> PartRow {
    let (triangles, flags) = match content {
        Content::Nothing => (0, Flags::empty()),
        Content::Draw(draw) => (
            draw.triangles,
            when(draw.never_cull, Flags::NEVER_CULL) | when(draw.triangles == 0, Flags::THIN),
        ),
        Content::Stream(clusters, part, draw) => {
            let is_thin = clusters.topology() != Topology::Triangles;
            let flags = when(draw.never_cull, Flags::NEVER_CULL)
                | when(is_thin, Flags::THIN)
                | when(draw.sorted, Flags::SORTED)
                | when(clusters.ladder(*part).is_some(), Flags::DETAILED)
                | when(draw.one_sided && !is_thin, Flags::ONE_SIDED);
            (if is_thin { 0 } else { clusters.parts[*part].indices / 3 }, flags | Flags::STREAMED)
        }
        Content::Proxy(proxy) => (
            proxy.mesh.indices().len() as u32 / 3,
            Flags::PROXY | Flags::STREAMED | when(!proxy.mesh.is_double_sided(), Flags::ONE_SIDED),
        ),
        Content::Box => (BOX_INDICES / 3, Flags::PROXY),
    };
    PartRow { triangles, flags, ..PartRow::with_bounds(bounds) }
}
