//! What the plugin needs of a mesh's vertices. Its bounds are taken at once, and the rest is built on another thread.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::Mesh;
use occlux::glam::Vec3;
use occlux::{Aabb, Clusters, ProxyMesh, Shape, Topology, split_mesh};

/// A mesh is split into parts of this many triangles, and each gets a proxy.
const PART_TRIANGLES: usize = 4096;
/// How far from 1 the weights of a skinned vertex may sum, for Bevy's bounds of the pose to be trusted.
pub(super) const WEIGHT_TOLERANCE: f32 = 1e-5;

/// Where a mesh can draw.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// In the box round its vertices.
    Rigid(Aabb),
    /// In the bounds that Bevy can fit to each pose.
    Skinned,
    Unknown,
}

fn positions(mesh: &Mesh) -> Option<&[Vec3]> {
    match mesh.try_attribute(Mesh::ATTRIBUTE_POSITION) {
        Ok(VertexAttributeValues::Float32x3(positions)) => Some(bytemuck::cast_slice(positions)),
        _ => None,
    }
}

impl Extent {
    pub(super) fn of(mesh: &Mesh) -> Self {
        let Some(positions) = positions(mesh).filter(|_| mesh.try_has_morph_targets().is_ok_and(|has| !has))
        else {
            return Self::Unknown;
        };
        if let Ok(weights) = mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT) {
            let is_convex = |weights: &[f32; 4]| {
                weights.iter().all(|&weight| weight >= 0.0)
                    && (weights.iter().sum::<f32>() - 1.0).abs() <= WEIGHT_TOLERANCE
            };
            // Bevy fits the bounds in the main world, so the mesh must stay there.
            let is_fitted = mesh.skinned_mesh_bounds().is_some()
                && mesh.asset_usage.contains(RenderAssetUsages::MAIN_WORLD)
                && matches!(weights, VertexAttributeValues::Float32x4(all) if all.iter().all(is_convex));
            return if is_fitted { Self::Skinned } else { Self::Unknown };
        }
        let bounds = Aabb::from_points(positions.iter().copied());
        // A mesh that is all at one point has yet to be filled in by a shader.
        if positions.iter().all(|position| position.is_finite()) && bounds.min.cmplt(bounds.max).any() {
            Self::Rigid(bounds)
        } else {
            Self::Unknown
        }
    }
}

/// A copy of a mesh's list of triangles.
pub(super) struct Triangles {
    positions: Vec<Vec3>,
    indices: Vec<u32>,
}

/// A mesh in the form in which it can hide others.
pub(super) struct Geometry {
    pub(super) positions: Vec<Vec3>,
    pub(super) clusters: Arc<Clusters>,
    /// For a material that draws only front faces, and for one that draws both.
    pub(super) proxies: [Vec<Shape>; 2],
}

/// The count of its indices, or of its vertices if it has none, over three.
pub(super) fn triangle_count(mesh: &Mesh) -> u32 {
    let corners = match mesh.try_indices() {
        Ok(indices) => indices.len(),
        Err(_) => positions(mesh).map_or(0, <[_]>::len),
    };
    (corners / 3) as u32
}

impl Triangles {
    pub(super) fn of(mesh: &Mesh) -> Option<Self> {
        let positions =
            positions(mesh).filter(|_| mesh.primitive_topology() == PrimitiveTopology::TriangleList)?;
        let indices = match mesh.try_indices() {
            Ok(indices) => indices.iter().map(|index| index as u32).collect(),
            Err(_) => (0..positions.len() as u32).collect(),
        };
        Some(Self { positions: positions.to_vec(), indices })
    }

    /// `None` if the indices do not make triangles.
    pub(super) fn build(self) -> Option<Geometry> {
        let Self { positions, mut indices } = self;
        let clusters = Clusters::new(&positions, &indices, Topology::Triangles).ok()?.into();
        let [mut one_sided, mut two_sided] = [Vec::new(), Vec::new()];
        for part in split_mesh(&positions, &mut indices, PART_TRIANGLES) {
            let part = &indices[part.start as usize..part.end as usize];
            let generate =
                |is_two_sided| ProxyMesh::generate(&positions, part, is_two_sided, ProxyMesh::DEFAULT_BUDGET);
            // What is not worth a proxy from both sides is not worth one from the front.
            let Some(proxy) = generate(true) else { continue };
            let is_two_sided = proxy.is_double_sided();
            let proxy = Shape::proxy(proxy);
            one_sided.extend(if is_two_sided {
                generate(false).map(Shape::proxy)
            } else {
                Some(proxy.clone())
            });
            two_sided.push(proxy);
        }
        Some(Geometry { positions, clusters, proxies: [one_sided, two_sided] })
    }
}
