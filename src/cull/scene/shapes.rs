//! Shapes as the culler stores them.

use super::rows::{Flags, PartRow, when};
use crate::core::bounds::Aabb;
use crate::core::error::Error;
use crate::core::topology::Topology;
use crate::cull::emitters::Emitters;
use crate::cull::shape::{BOX_INDICES, Caster, Content, Part, ShaderEffects, Shape};

/// The eye may sway by this many radii, over the size at which the finest LOD ends, before LODs are
/// chosen again. With a usual lens that is 0.4 to 1.7% of the distance at which they first change.
const LOD_LAG: f32 = 1.0 / 32.0;

pub(crate) struct StoredPart {
    pub(crate) row: PartRow,
    pub(crate) content: Content,
    pub(crate) caster: Option<Caster>,
}

/// How much some instances take of the things that have a limit.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub(super) members: u64,
    pub(super) streamed_members: u64,
    pub(super) clusters: u64,
    pub(super) sorted_clusters: u64,
}

impl Usage {
    pub(super) fn plus(self, other: Self, times: i64) -> Self {
        let add = |sum: u64, more: u64| sum.saturating_add_signed((more as i64).saturating_mul(times));
        Self {
            members: add(self.members, other.members),
            streamed_members: add(self.streamed_members, other.streamed_members),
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
    /// That of one instance.
    pub(super) usage: Usage,
    /// Its sets of plain and of mirrored instances, where it has any.
    pub(super) instance_sets: [Option<u32>; 2],
}

impl StoredShape {
    /// Uploads a shape. The result must be kept or [released](Self::release).
    pub(crate) fn new(shape: &Shape, emitters: &mut Emitters) -> Result<Self, Error> {
        shape.validate()?;
        let caster_bins = || shape.parts.iter().filter_map(|part| Some(part.caster.as_ref()?.bin));
        emitters.caster_bins.check(caster_bins())?;
        emitters.stream.add_shape(shape.parts.iter().flat_map(Part::contents))?;
        caster_bins().for_each(|bin| emitters.caster_bins.acquire(bin));

        let tested = || shape.parts.iter().filter(|part| !part.is_proxy());
        let whole = tested().fold(Aabb::EMPTY, |all, part| all.union(part.reach()));
        // A margin does not change which level is chosen.
        let at_rest = tested().fold(Aabb::EMPTY, |all, part| all.union(part.bounds));
        // Levels of one part each share their bounds, so that culling does not depend on the level.
        let split = tested().zip(tested().skip(1)).any(|(a, b)| a.sizes.is_none() || a.sizes == b.sizes)
            || tested().any(|part| matches!(part.content, Content::Nothing)) && tested().count() > 1;
        let bounds = shape.parts.iter().fold(Aabb::EMPTY, |all, part| all.union(part.reach()));
        let finest = shape
            .parts
            .iter()
            .filter_map(|part| part.sizes.as_ref())
            .fold(0f32, |most, sizes| most.max(sizes.start));

        let parts = Vec::with_capacity(shape.parts.len());
        let mut stored =
            Self { parts, bounds, draws: false, usage: Usage::default(), instance_sets: [None; 2] };
        for part in &shape.parts {
            let mut row = row_of(&part.content, if split || part.is_proxy() { part.reach() } else { whole });
            let ShaderEffects { margin, clocks, vertices } = part.effects;
            (row.margin, row.clocks, row.deformed_vertices) = (margin, clocks, vertices);
            if let Some(sizes) = &part.sizes {
                let sphere = if at_rest.is_empty() { bounds } else { at_rest };
                row.flags |= Flags::HAS_LODS;
                row.lod_sphere = sphere.center().extend(sphere.half_extents().length());
                row.lod_range = [sizes.start, sizes.end];
                row.lod_lag_exponent = (LOD_LAG / finest).to_bits() >> 23 & 0xff;
            }
            if let Content::Draw(_) | Content::Stream(..) = part.content {
                row.flags |= when(split, Flags::SPLIT) | when(split || !stored.draws, Flags::COUNTED);
                stored.draws = true;
            }
            let clusters = u64::from(emitters.stream.cluster_count(&part.content));
            let sorted_clusters = clusters * u64::from(row.flags.contains(Flags::SORTED));
            let usage = Usage { members: 1, streamed_members: clusters.min(1), clusters, sorted_clusters };
            stored.usage = stored.usage.plus(usage, 1);
            stored.parts.push(StoredPart { row, content: part.content.clone(), caster: part.caster.clone() });
        }
        Ok(stored)
    }

    pub(super) fn contents(&self) -> impl Iterator<Item = &Content> + Clone {
        let casters = self.parts.iter().filter_map(|part| part.caster.as_ref()?.clusters.as_ref());
        self.parts.iter().map(|part| &part.content).chain(casters)
    }

    pub(super) fn release(self, emitters: &mut Emitters) {
        emitters.stream.remove_shape(self.contents());
        self.parts
            .iter()
            .flat_map(|part| &part.caster)
            .for_each(|caster| emitters.caster_bins.release(caster.bin));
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
                | when(draw.sorted || draw.last_phase, Flags::LAST_PHASE)
                | when(clusters.errors(*part).is_some(), Flags::DETAILED)
                | when(draw.one_sided && !is_thin, Flags::ONE_SIDED);
            (if is_thin { 0 } else { clusters.parts[*part].indices / 3 }, flags | Flags::STREAMED)
        }
        Content::Proxy(proxy) => (
            proxy.mesh.indices().len() as u32 / 3,
            Flags::PROXY | Flags::STREAMED | when(!proxy.mesh.is_double_sided(), Flags::ONE_SIDED),
        ),
        Content::Box => (BOX_INDICES / 3, Flags::PROXY),
    };
    let mut row = PartRow::with_bounds(bounds);
    (row.triangles, row.flags) = (triangles, flags);
    row
}
