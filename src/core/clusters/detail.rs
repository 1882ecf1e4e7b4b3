//! Generated levels of detail, as clusters that each know when they are drawn.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use super::{ClusterPart, Clusters};
use crate::core::bounds::Aabb;
use crate::core::camera::Camera;
use crate::core::topology::Topology;

// The layout that `detail.wgsl` describes.
pub(crate) const ERRORS_HEAD_WORDS: u32 = 7;
pub(crate) const ERROR_ROW_WORDS: u32 = size_of::<ErrorRow>() as u32 / 4;
pub(crate) const STREAM_LEVEL_SHIFT: u32 = 24;

/// A box, as the shader reads it. Spheres round spheres would grow with every level.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct Extent {
    pub(crate) center: Vec3,
    pub(crate) half: Vec3,
}

impl Extent {
    /// One that holds the points, with a margin for the rounding of a shader that measures from it.
    pub(crate) fn round(points: impl Iterator<Item = Vec3>) -> Self {
        let bounds = Aabb::from_points(points);
        let (center, half) = (bounds.center(), bounds.half_extents());
        let spare = half.max_element() * 1e-4 + center.abs().element_sum() * 8.0 * f32::EPSILON;
        Self { center, half: half + spare }
    }

    pub(crate) fn corners(self) -> [Vec3; 2] {
        [self.center - self.half, self.center + self.half]
    }
}

/// How far a simplified surface may be from the full one, and a box round both.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct Deviation {
    pub(crate) extent: Extent,
    pub(crate) error: f32,
}

/// A cluster is drawn where its own deviation is too small to see, and that of what replaces it is not.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ErrorRow {
    pub(super) own: Deviation,
    pub(super) coarser: Deviation,
    /// The least own error of it and of the clusters before it in its part.
    least_error: f32,
}

/// A cluster before it is stored.
#[derive(Debug, Clone)]
pub(crate) struct Patch {
    pub(crate) triangles: Vec<[u32; 3]>,
    /// How many times its surface has been simplified.
    pub(crate) level: u8,
    pub(crate) own: Deviation,
    pub(crate) coarser: Deviation,
    /// Its area over that of what it stands for in the full mesh. Only simplifying needs this, so it is not stored.
    #[cfg_attr(not(feature = "detail"), expect(dead_code, reason = "only the generator reads it"))]
    pub(crate) kept: f32,
}

/// Says which mesh some levels were made from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Origin {
    pub(crate) vertices: usize,
    pub(crate) triangles: usize,
    pub(crate) bounds: Aabb,
    pub(super) checksum: u32,
}

impl Origin {
    pub(crate) fn of(positions: &[Vec3], indices: &[u32]) -> Self {
        let mut checksum = crc32fast::Hasher::new();
        positions.iter().flat_map(Vec3::to_array).for_each(|number| checksum.update(&number.to_le_bytes()));
        indices.iter().for_each(|index| checksum.update(&index.to_le_bytes()));
        Self {
            vertices: positions.len(),
            triangles: indices.len() / 3,
            bounds: Aabb::from_points(
                indices.iter().filter_map(|&index| positions.get(index as usize).copied()),
            ),
            checksum: checksum.finalize(),
        }
    }
}

/// A mesh's generated levels of detail: a hierarchy of clusters, in which neighbours of different levels meet
/// without cracks. All levels use the mesh's own vertices. A view [chooses among them](crate::View::set_detail).
///
/// With the `detail` feature, `Detail::generate` makes them. Give them to
/// [`Renderer::add_detail`](crate::Renderer::add_detail) or [`Shape::detailed`](crate::Shape::detailed).
/// A clone shares its data.
#[doc(alias("LOD", "virtual geometry"))]
#[derive(Debug, Clone)]
pub struct Detail {
    pub(crate) clusters: Arc<Clusters>,
    pub(crate) origin: Origin,
}

impl Detail {
    /// Each part has its clusters in falling order of their coarser error.
    pub(crate) fn assemble(positions: &[Vec3], origin: Origin, parts: &[&[Patch]]) -> Self {
        let mut made = Clusters::empty(Topology::Triangles, origin.vertices.saturating_sub(1) as u32);
        for patches in parts {
            let (first, errors) = (made.headers.len(), made.bodies.len() as u32);
            let extents = patches.iter().flat_map(|patch| [patch.own.extent, patch.coarser.extent]);
            made.bodies
                .extend(bytemuck::cast::<_, [u32; 6]>(Extent::round(extents.flat_map(Extent::corners))));
            made.bodies.push(patches.len() as u32);
            let mut least_error = f32::MAX;
            for &Patch { own, coarser, .. } in *patches {
                least_error = least_error.min(own.error);
                made.bodies.extend(bytemuck::cast_slice::<_, u32>(&[ErrorRow { own, coarser, least_error }]));
            }
            patches.iter().for_each(|patch| made.push(positions, &patch.triangles, patch.level));
            let indices = || patches.iter().flat_map(|patch| patch.triangles.as_flattened());
            made.parts.push(ClusterPart {
                bounds: Aabb::from_points(indices().map(|&index| positions[index as usize])),
                clusters: first as u32..made.headers.len() as u32,
                indices: indices().count() as u32,
                errors: Some(errors),
            });
        }
        made.headers.shrink_to_fit();
        made.bodies.shrink_to_fit();
        Self { clusters: made.into(), origin }
    }

    /// The clusters of each part, as they were assembled.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Vec<Patch>> {
        let clusters = &*self.clusters;
        clusters.parts.iter().map(move |part| {
            let words = &clusters.bodies[(part.errors.unwrap_or(0) + ERRORS_HEAD_WORDS) as usize..];
            let rows: &[ErrorRow] =
                bytemuck::cast_slice(&words[..part.clusters.len() * ERROR_ROW_WORDS as usize]);
            let patch = |(cluster, &ErrorRow { own, coarser, .. }): (u32, &ErrorRow)| {
                let indices: Vec<_> = clusters.indices(cluster as usize).collect();
                let counts = clusters.bodies[clusters.headers[cluster as usize].body as usize + 1];
                let level = (counts >> STREAM_LEVEL_SHIFT) as u8;
                Patch { triangles: indices.as_chunks().0.to_vec(), level, own, coarser, kept: 1.0 }
            };
            part.clusters.clone().zip(rows).map(patch).collect()
        })
    }

    /// The indices of the triangles of every level that is not too coarse for a view, the full mesh's included. The view
    /// has this camera and viewport, and allows an error of `pixels`.
    pub fn indices_within(
        &self,
        pixels: f32,
        (camera, size): (&Camera, [u32; 2]),
        world_from_mesh: Affine3A,
    ) -> Vec<u32> {
        let (axes, w) = (world_from_mesh.matrix3, camera.clip_from_eye().row(3));
        let stretch = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
        // The shader judges a patch at its nearest point, which allows less than its middle does.
        let is_fine_enough = |Deviation { extent, error }| {
            let distance = world_from_mesh.transform_point3(extent.center).distance(camera.eye());
            error * stretch
                <= pixels * camera.pixel_size(size) * (w.truncate().length() * distance + w.w.abs())
        };
        let patches = self.parts().flatten().filter(|patch| is_fine_enough(patch.own));
        patches.flat_map(|patch| patch.triangles).flatten().collect()
    }
}
