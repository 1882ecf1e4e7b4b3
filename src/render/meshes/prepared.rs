//! All the work of adding a mesh that needs no renderer.

use std::sync::Arc;

use crate::core::bounds::Aabb;
use crate::core::clusters::Clusters;
use crate::core::error::Error;
use crate::core::proxy::ProxyMesh;
use crate::core::proxy::split::split_mesh;
use crate::core::shell::{self, Facing};
use crate::cull::shape::Shape;
use crate::render::materials::material::Material;
use crate::render::meshes::mesh::Mesh;
use crate::render::meshes::vertices::Packed;
use crate::render::skinning::deformation::Deformation;

/// How the culler hands a mesh's visible instances to the GPU. Both ways give the same picture, but for which
/// of two coplanar surfaces shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Emitter {
    /// One indirect draw record draws all its instances, and each is culled whole. That is cheapest for a small
    /// mesh that is placed many times.
    ///
    /// Every record costs each frame a little, so only 96 meshes can have one at a time. Later ones are streamed,
    /// as are those that have more than 2,048 primitives, are lines, are blended or have no depth test.
    #[default]
    Records,
    /// Each cluster is culled by itself, and those that pass share a draw with other meshes. That is cheapest
    /// for a mesh that is placed fewer than about 32 times, and it leaves the records to those that are placed more.
    Stream,
}

/// How a mesh is prepared for culling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshOptions {
    /// The most triangles in the generated proxy of each part, or 0 for no proxies. Only opaque
    /// meshes get them.
    pub proxy_budget: usize,
    /// A mesh with more triangles than this is split into compact parts, each with a proxy of its own.
    /// No cluster is larger either, so parts are culled apart.
    pub part_triangles: usize,
    /// How its instances are drawn. It holds for as long as the mesh does.
    pub emitter: Emitter,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { proxy_budget: ProxyMesh::DEFAULT_BUDGET, part_triangles: 4096, emitter: Emitter::default() }
    }
}

/// What the renderer keeps of a mesh to make shapes from.
#[derive(Debug, Clone)]
pub(crate) struct Geometry {
    pub(crate) clusters: Arc<Clusters>,
    pub(crate) bounds: Aabb,
    pub(crate) vertex_count: usize,
    pub(crate) triangles: usize,
    pub(crate) proxies: Vec<Shape>,
    /// Whether the proxies may rely on back faces being drawn.
    pub(crate) double_sided: bool,
    pub(crate) deformation: Option<Arc<Deformation>>,
    /// Whether it is a shell that is seen from within. One that also glows is taken for a sky, and casts no shadow.
    pub(crate) faces_inward: bool,
}

/// A mesh with its clusters and proxies built, so that [`Renderer::add_prepared`](crate::Renderer::add_prepared)
/// only copies it. Make it on any thread.
#[derive(Debug, Clone)]
pub struct PreparedMesh {
    pub(crate) vertices: Packed,
    pub(crate) geometry: Geometry,
    pub(crate) emitter: Emitter,
}

impl PreparedMesh {
    /// Prepares a mesh for a material, of which only the sides and the kind of alpha matter. Under
    /// a material that hides less it still draws rightly, with no proxies.
    ///
    /// # Errors
    /// If an index is out of range, a position is not finite, or an attribute has the wrong length.
    pub fn new(mesh: &Mesh, material: &Material, options: MeshOptions) -> Result<Self, Error> {
        Self::for_surface(mesh, material.is_solid(), material.double_sided, options)
    }

    pub(crate) fn for_surface(
        mesh: &Mesh,
        is_solid: bool,
        double_sided: bool,
        options: MeshOptions,
    ) -> Result<Self, Error> {
        mesh.validate()?;
        let mut proxies = Vec::new();
        if is_solid && mesh.triangles() > 0 && options.proxy_budget > 0 {
            let mut indices = mesh.indices.clone();
            for part in split_mesh(&mesh.positions, &mut indices, options.part_triangles) {
                let own = &indices[part.start as usize..part.end as usize];
                proxies.extend(
                    ProxyMesh::generate(&mesh.positions, own, double_sided, options.proxy_budget)
                        .map(Shape::proxy),
                );
            }
        }
        let clusters =
            Clusters::of_valid(&mesh.positions, &mesh.indices, mesh.topology, options.part_triangles);
        let bounds = clusters.parts.iter().fold(Aabb::EMPTY, |all, part| all.union(part.bounds));
        let (triangles, deformation) = (mesh.triangles(), Deformation::new(mesh).map(Arc::new));
        let faces_inward = shell::facing(mesh.triangle_corners(), bounds) == Some(Facing::Inward);
        let geometry = Geometry {
            clusters: clusters.into(),
            bounds,
            vertex_count: mesh.positions.len(),
            triangles,
            proxies,
            double_sided,
            deformation,
            faces_inward,
        };
        Ok(Self { vertices: Packed::new(mesh), geometry, emitter: options.emitter })
    }
}
