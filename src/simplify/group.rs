//! Halves the triangles of one group of clusters, and finds what that costs.

use std::collections::HashMap;

use glam::Vec3;
use meshopt::{SimplifyOptions, SimplifyVertex};

use super::distance::Triangle;
use super::surface::{ATTRIBUTES, NORMAL, Surface, WEIGHTS, adapter};
use super::{distance, snap};
use crate::core::clusters::detail::Patch;

/// A level that keeps more than this share of the triangles is not worth having.
const MOST_KEPT: f32 = 0.8;
/// Collapsing edges takes loose pieces away one by one, until a hedge or a wall of bricks is full of holes.
/// So a result with less than this share of the full mesh's area must compete with snapping, which joins them.
const LEAST_AREA: f32 = 0.9;
/// An overlay may show through where a vertex moves by this share of its gap. The rest is for the other surface, and for
/// earlier steps.
const SAFE_GAP: f32 = 0.25;
/// A blemish counts as an error of this share of its width.
const BLEMISH: f32 = 0.25;

/// What replaces a group.
pub(super) struct Simplified {
    /// In the mesh's numbers.
    pub triangles: Vec<[u32; 3]>,
    /// How far they are from the group's own.
    pub step: f32,
    /// The error that stands for the patches in which an overlay is pierced.
    pub blemish: f32,
    /// Their area over that of the full mesh's triangles that they stand for.
    pub kept: f32,
}

/// A group's triangles, over vertices of its own.
pub(super) struct Group {
    /// The mesh's number for each vertex.
    vertices: Vec<u32>,
    positions: Vec<Vec3>,
    attributes: Vec<[f32; ATTRIBUTES]>,
    /// Its border is locked, and its seams in textures and colours are protected.
    flags: Vec<SimplifyVertex>,
    indices: Vec<u32>,
    gaps: Vec<f32>,
    /// The area of the full mesh's triangles that it stands for.
    full_area: f32,
}

impl Group {
    pub fn new(surface: &Surface<'_>, patches: &[Patch], locked: &[bool]) -> Self {
        let (mut own, mut vertices) = (HashMap::<_, _, foldhash::fast::FixedState>::default(), Vec::new());
        let mut number = |&vertex: &u32| {
            *own.entry(vertex).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        let indices =
            patches.iter().flat_map(|patch| patch.triangles.as_flattened()).map(&mut number).collect();
        let usable = |number: f32| if number.abs() < 1e6 { number } else { 0.0 };
        let attributes: Vec<_> =
            vertices.iter().map(|&vertex| surface.attributes(vertex).map(usable)).collect();

        let places = || vertices.iter().map(|&vertex| surface.places[vertex as usize]);
        let mut seams = HashMap::<_, _, foldhash::fast::FixedState>::default();
        for (place, own) in places().zip(&attributes) {
            let (first, is_seam) = seams.entry(place).or_insert((own, false));
            *is_seam |= first[NORMAL..] != own[NORMAL..];
        }
        let flags = |place: u32| {
            let mut flags = SimplifyVertex::empty();
            flags.set(SimplifyVertex::Lock, locked[place as usize]);
            flags.set(SimplifyVertex::Protect, seams[&place].1);
            flags
        };
        let flags = places().map(flags).collect();
        let positions = vertices.iter().map(|&vertex| surface.mesh.positions[vertex as usize]).collect();
        let gaps = vertices.iter().filter_map(|&vertex| surface.gaps.get(vertex as usize).copied()).collect();
        let in_full =
            |patch: &Patch| area(&surface.mesh.positions, patch.triangles.as_flattened()) / patch.kept;
        Self {
            vertices,
            positions,
            attributes,
            flags,
            indices,
            gaps,
            full_area: patches.iter().map(in_full).sum(),
        }
    }

    /// Fewer triangles with the same border.
    pub fn simplify(&self) -> Option<Simplified> {
        let target = self.indices.len() / 6 * 3;
        let is_useful = |(indices, _): &(Vec<u32>, f32)| {
            !indices.is_empty() && indices.len() as f32 <= self.indices.len() as f32 * MOST_KEPT
        };
        let locks: Vec<_> = self.flags.iter().map(|&flags| flags & SimplifyVertex::Lock).collect();
        let judge = |(indices, estimate): (Vec<u32>, f32)| self.judge(&indices, estimate);
        let collapsed = Some(self.collapse(&self.flags, target))
            .filter(is_useful)
            .or_else(|| (locks != self.flags).then(|| self.collapse(&locks, target)).filter(is_useful))
            .map(judge);
        let snapped = collapsed
            .as_ref()
            .is_none_or(|it| it.kept < LEAST_AREA)
            .then(|| {
                snap::to_grid(
                    &self.positions,
                    &self.attributes,
                    &locks,
                    &self.indices,
                    (target, self.full_area),
                )
            })
            .filter(is_useful)
            .map(judge);
        let cost = |it: &Simplified| it.step.max(it.blemish) / it.kept.min(1.0).powi(4);
        collapsed.into_iter().chain(snapped).min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    fn judge(&self, indices: &[u32], estimate: f32) -> Simplified {
        let kept =
            Some(area(&self.positions, indices) / self.full_area).filter(|it| it.is_normal()).unwrap_or(1.0);
        let in_mesh = |triangle: &[u32; 3]| triangle.map(|index| self.vertices[index as usize]);
        Simplified {
            triangles: indices.as_chunks().0.iter().map(in_mesh).collect(),
            // The simplifier's estimate is a mean over an area, so the distance is measured too.
            step: distance::between(&self.positions, &self.indices, indices, estimate),
            blemish: BLEMISH * self.pierced_area(indices).sqrt(),
            kept,
        }
    }

    /// The area round the vertices that the result is too far from for their gaps.
    fn pierced_area(&self, indices: &[u32]) -> f32 {
        if self.gaps.iter().all(|gap| gap.is_infinite()) {
            return 0.0;
        }
        let coarse = Triangle::all(&self.positions, indices);
        let has_strayed =
            |(&position, &gap): (&Vec3, &f32)| !distance::is_within(position, &coarse, gap * SAFE_GAP);
        let strayed: Vec<_> = self.positions.iter().zip(&self.gaps).map(has_strayed).collect();
        let near = self.indices.chunks(3).filter(|own| own.iter().any(|&index| strayed[index as usize]));
        near.map(|own| area(&self.positions, own)).sum()
    }

    fn collapse(&self, flags: &[SimplifyVertex], target: usize) -> (Vec<u32>, f32) {
        let varies = |k: usize| self.attributes.iter().any(|own| own[k] != self.attributes[0][k]);
        let weights: [f32; ATTRIBUTES] = std::array::from_fn(|k| if varies(k) { WEIGHTS[k] } else { 0.0 });
        let mut error = 0.0;
        let indices = meshopt::simplify_with_attributes_and_locks(
            &self.indices,
            &adapter(&self.positions),
            self.attributes.as_flattened(),
            &weights,
            size_of::<[f32; ATTRIBUTES]>(),
            flags,
            target,
            f32::MAX,
            SimplifyOptions::ErrorAbsolute | SimplifyOptions::ErrorClamped | SimplifyOptions::Permissive,
            Some(&mut error),
        );
        (indices, error)
    }
}

fn area(positions: &[Vec3], indices: &[u32]) -> f32 {
    let corners = indices.as_chunks::<3>().0.iter().map(|own| own.map(|index| positions[index as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}
