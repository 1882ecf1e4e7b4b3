//! Generates levels of detail, after Cignoni and others, "Batched Multi Triangulation", 2005.
//!
//! Neighbouring clusters are gathered into groups. Each group is simplified with its border locked, and split into
//! new clusters. The next round gathers those afresh, so the old borders come to lie inside groups.

mod distance;
mod group;
pub(crate) mod overlays;
mod snap;
mod surface;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use glam::Affine3A;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use self::overlays::Placed;
use self::surface::Surface;
use crate::core::bounds::Aabb;
use crate::core::clusters::detail::{Detail, Deviation, Extent, Origin, Patch};
use crate::core::clusters::partition::partition;
use crate::core::clusters::{MOST_PRIMITIVES, PART_PRIMITIVES};
use crate::core::error::Error;
use crate::core::proxy::split::split_mesh;
use crate::render::meshes::mesh::Mesh;

/// Clusters in a group, unless that makes too little progress.
const GROUP_CLUSTERS: usize = 20;
/// A mesh is simplified until it has no more triangles than this.
const FEWEST_TRIANGLES: usize = 4;
/// The clusters of the coarsest part, and of every other. A small mesh is one part.
const FIRST_PART_CLUSTERS: usize = 128;
const PART_CLUSTERS: usize = 256;
/// Groups between two reports of progress.
const BATCH: usize = 128;

/// On every core, with the `parallel` feature.
pub(crate) fn map_all<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    #[cfg(feature = "parallel")]
    return items.par_iter().map(work).collect();
    #[cfg(not(feature = "parallel"))]
    items.iter().map(work).collect()
}

impl Detail {
    /// Simplifies a mesh over and over, down to a handful of triangles. It keeps seams, hard edges, colours, foliage
    /// and overlays for as long as they could show. Open meshes and unwelded triangles are fine.
    ///
    /// It needs no device, and gives the same result on any number of cores. `progress` gets the share done.
    ///
    /// # Errors
    /// If the mesh is not valid, is not triangles, or has joints or morph targets.
    pub fn generate(mesh: &Mesh, progress: &mut dyn FnMut(f32)) -> Result<Self, Error> {
        Self::generate_among(mesh, None, progress)
    }

    /// `gaps` are those that were found among other meshes. With `None`, the mesh is taken alone.
    pub(crate) fn generate_among(
        mesh: &Mesh,
        gaps: Option<&[f32]>,
        progress: &mut dyn FnMut(f32),
    ) -> Result<Self, Error> {
        mesh.validate()?;
        if mesh.triangles() == 0 || !mesh.is_rigid() {
            return Err(Error::Invalid(
                "only a rigid mesh of triangles can have generated levels of detail".into(),
            ));
        }
        let alone =
            || overlays::gaps(&[Placed { mesh, transform: Affine3A::IDENTITY, material: 0 }]).remove(0);
        let gaps = gaps.map_or_else(|| Cow::Owned(alone()), Cow::Borrowed);
        let (origin, surface) = (Origin::of(&mesh.positions, &mesh.indices), Surface::new(mesh, &gaps));
        let (mut coarsest, mut replaced) = (finest(&surface, origin.bounds), Vec::new());
        // Finding the finest clusters is about a quarter of the work, and all rounds take twice the triangles.
        let (mut group_clusters, mut done) = (GROUP_CLUSTERS, 0);
        while triangles(&coarsest) > FEWEST_TRIANGLES {
            let (before, groups) =
                (triangles(&coarsest), surface.gather(std::mem::take(&mut coarsest), group_clusters));
            let locked = surface.borders(&groups);
            let mut outcomes = Vec::new();
            for batch in groups.chunks(BATCH) {
                outcomes.extend(map_all(batch, |group| coarsen(&surface, group, &locked, origin.bounds)));
                done += batch.iter().map(|group| triangles(group)).sum::<usize>();
                progress(0.25 + 0.7 * (done as f32 / 2.0 / origin.triangles as f32).min(1.0));
            }
            let is_last = groups.len() == 1;
            for (group, outcome) in groups.into_iter().zip(outcomes) {
                let Some(coarse) = outcome else {
                    coarsest.extend(group);
                    continue;
                };
                replaced.extend(group.into_iter().map(|patch| Patch { coarser: coarse[0].own, ..patch }));
                coarsest.extend(coarse);
            }
            if triangles(&coarsest) == before && is_last {
                break;
            } else if triangles(&coarsest) > before / 4 * 3 {
                group_clusters = group_clusters.saturating_mul(2);
            }
        }
        let mut all = coarsest;
        all.append(&mut replaced);
        let parts = arrange(&mut all);
        let detail = Self::assemble(
            &mesh.positions,
            origin,
            &parts.into_iter().map(|part| &all[part]).collect::<Vec<_>>(),
        );
        progress(1.0);
        Ok(detail)
    }
}

fn triangles(patches: &[Patch]) -> usize {
    patches.iter().map(|patch| patch.triangles.len()).sum()
}

/// A cluster that nothing replaces yet.
fn patch(triangles: &[[u32; 3]], level: u8, own: Deviation, kept: f32) -> Patch {
    Patch { triangles: triangles.to_vec(), level, own, coarser: Deviation { error: f32::MAX, ..own }, kept }
}

fn finest(surface: &Surface<'_>, whole: Aabb) -> Vec<Patch> {
    let (positions, mut indices) = (&surface.mesh.positions[..], surface.welded_indices());
    let parts = split_mesh(positions, &mut indices, PART_PRIMITIVES * 4);
    let cluster_part = |part: &Range<u32>| {
        let (own, mut patches) = (indices[part.start as usize..part.end as usize].as_chunks().0, Vec::new());
        partition(positions, own, MOST_PRIMITIVES, whole, |triangles| {
            let points = triangles.as_flattened().iter().map(|&index| positions[index as usize]);
            patches.push(patch(triangles, 0, Deviation { extent: Extent::round(points), error: 0.0 }, 1.0));
        });
        patches
    };
    map_all(&parts, cluster_part).into_iter().flatten().collect()
}

/// The clusters that replace a group, if it can be simplified. There is at least one.
fn coarsen(surface: &Surface<'_>, group: &[Patch], locked: &[bool], whole: Aabb) -> Option<Vec<Patch>> {
    let extent = Extent::round(group.iter().flat_map(|patch| patch.own.extent.corners()));
    let inherited = group.iter().map(|patch| patch.own.error).fold(0.0, f32::max);
    let group::Simplified { triangles, step, blemish, kept } =
        group::Group::new(surface, group, locked).simplify()?;
    // The errors of two steps seldom lie in one place and one direction. Each level must also be clearly worse
    // than the last, so that no rounding can find it fine where that is not.
    let error = inherited
        .hypot(step)
        .max(blemish)
        .max(inherited * 1.01)
        .max(extent.half.max_element() * 1e-7)
        .max(f32::MIN_POSITIVE);
    let level = group.iter().map(|patch| patch.level).max().unwrap_or(0).saturating_add(1);
    let mut patches = Vec::new();
    partition(&surface.mesh.positions, &triangles, MOST_PRIMITIVES, whole, |triangles| {
        patches.push(patch(triangles, level, Deviation { extent, error }, kept));
    });
    (error < f32::MAX && extent.half.is_finite()).then_some(patches)
}

/// Orders the clusters into parts, each of which is compact and is needed at about one distance. A view then
/// refuses most clusters by their part, and finds the rest at the start of theirs.
fn arrange(patches: &mut [Patch]) -> Vec<Range<usize>> {
    let by_error = |a: &Patch, b: &Patch| b.coarser.error.total_cmp(&a.coarser.error);
    patches.sort_by(by_error);
    let ends = std::iter::successors(Some(FIRST_PART_CLUSTERS), |end| Some(end * 4));
    let bands = [0].into_iter().chain(ends.clone()).zip(ends).take_while(|&(start, _)| start < patches.len());
    let mut pending: Vec<_> = bands.map(|(start, end)| start..end.min(patches.len())).collect();
    let mut parts = Vec::new();
    while let Some(range) = pending.pop() {
        let own = &mut patches[range.clone()];
        if own.len() <= PART_CLUSTERS {
            own.sort_by(by_error);
            parts.push(range);
            continue;
        }
        let center = |patch: &Patch| patch.coarser.extent.center;
        let axis = Aabb::from_points(own.iter().map(center)).half_extents().max_position();
        own.sort_by(|a, b| center(a)[axis].total_cmp(&center(b)[axis]));
        let middle = range.start + own.len().div_ceil(PART_CLUSTERS) / 2 * PART_CLUSTERS;
        pending.extend([range.start..middle, middle..range.end]);
    }
    parts
}
