//! Geometry as the host hands it over.

use glam::{Vec2, Vec3, Vec4};

use crate::core::bounds::Aabb;
use crate::core::error::Error;
use crate::core::topology::Topology;

/// Indexed geometry. Each optional attribute is either empty or as long as `positions`.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Where the vertices are.
    pub positions: Vec<Vec3>,
    /// Optional. Without them, and where one is zero, faces are shaded flat, and lines and points
    /// as if they faced up.
    pub normals: Vec<Vec3>,
    /// Optional coordinates in the material's texture.
    pub uvs: Vec<Vec2>,
    /// Optional linear colours and alphas from 0 to 1, which multiply the material's.
    pub colors: Vec<Vec4>,
    /// Indices into the attributes.
    pub indices: Vec<u32>,
    /// What the indices describe.
    pub topology: Topology,
}

impl Mesh {
    /// Triangles with no attribute but position.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// A closed box about the origin.
    pub fn cuboid(half_extents: Vec3) -> Self {
        let mut mesh = Self::default();
        for axis in 0..3 {
            for side in [1.0, -1.0] {
                let [normal, u, v] = [0, 1, 2].map(|k| Vec3::AXES[(axis + k) % 3]);
                let first = mesh.positions.len() as u32;
                for (a, b) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
                    mesh.positions.push(((normal + u * a) * side + v * b) * half_extents);
                    mesh.normals.push(normal * side);
                    mesh.uvs.push(Vec2::new(a, -b) * 0.5 + 0.5);
                }
                mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
            }
        }
        mesh
    }

    /// The box round all the vertices.
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.positions.iter().copied())
    }

    /// How many triangles the mesh has: none if it is lines or points.
    pub fn triangles(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let vertices = self.positions.len();
        for (name, len) in
            [("normals", self.normals.len()), ("uvs", self.uvs.len()), ("colors", self.colors.len())]
        {
            if len != 0 && len != vertices {
                return Err(Error::Invalid(format!("the mesh has {len} {name} for {vertices} positions")));
            }
        }
        self.topology.validate(&self.positions, &self.indices)
    }
}
