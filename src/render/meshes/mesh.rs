//! Geometry as the host hands it over.

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec4};

use crate::core::bounds::Aabb;
use crate::core::error::Error;
use crate::core::topology::Topology;

/// The most joints that may move one vertex.
pub(crate) const MOST_INFLUENCES: usize = 64;

/// A shape that a mesh can be blended toward. Each list is either empty or has a change for every vertex.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("blend shape", "shape key"))]
pub struct MorphTarget {
    /// What a weight of 1 adds to the positions.
    pub positions: Vec<Vec3>,
    /// What it adds to the normals.
    pub normals: Vec<Vec3>,
}

impl MorphTarget {
    /// A target that leaves the normals as they are.
    pub fn new(positions: Vec<Vec3>) -> Self {
        Self { positions, normals: Vec::new() }
    }

    pub(crate) fn changes(&self, vertex: usize) -> [Vec3; 2] {
        [&self.positions, &self.normals].map(|changes| changes.get(vertex).copied().unwrap_or_default())
    }
}

/// Indexed geometry. Each optional attribute is either empty or as long as `positions`.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Where the vertices are.
    pub positions: Vec<Vec3>,
    /// Optional. Without them, and where one is zero, faces are shaded flat, and lines and points
    /// are unlit.
    pub normals: Vec<Vec3>,
    /// Optional coordinates in the material's texture.
    pub uvs: Vec<Vec2>,
    /// Optional coordinates for the maps that [ask for them](crate::Map::second_uvs). A mesh that has
    /// `colors` too takes twice the memory on the GPU.
    pub second_uvs: Vec<Vec2>,
    /// Optional linear colours and alphas from 0 to 1, which multiply the material's.
    pub colors: Vec<Vec4>,
    /// Optional. The joints that move each vertex in turn when it is [posed](crate::Renderer::set_pose): the
    /// same number for every vertex, usually 4 and at most 64.
    pub joints: Vec<u16>,
    /// The weight of each of `joints`. A vertex's are scaled to add up to 1, and if all are 0 it follows its
    /// first joint.
    pub joint_weights: Vec<f32>,
    /// Optional morph targets, which apply before the joints.
    pub targets: Vec<MorphTarget>,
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

    /// The rigid mesh that [`Renderer::set_pose`](crate::Renderer::set_pose) draws, worked out on the CPU.
    ///
    /// # Errors
    /// If the mesh is not valid, there are some joints but too few, or a number is not finite.
    pub fn posed(&self, joints: &[Affine3A], weights: &[f32]) -> Result<Self, Error> {
        self.validate()?;
        check_pose(self.joint_count(), joints, weights)?;
        let mut posed =
            Self { joints: Vec::new(), joint_weights: Vec::new(), targets: Vec::new(), ..self.clone() };
        for (vertex, position) in posed.positions.iter_mut().enumerate() {
            let rest = self.normals.get(vertex).and_then(|normal| normal.try_normalize());
            let mut normal = rest.unwrap_or_default();
            for (target, &weight) in self.targets.iter().zip(weights) {
                let [moved, turned] = target.changes(vertex);
                (*position, normal) = (*position + moved * weight, normal + turned * weight);
            }
            if !joints.is_empty() && !self.joints.is_empty() {
                let mut mean = Affine3A::ZERO;
                for (joint, weight) in self.influences(vertex) {
                    mean.matrix3 += joints[joint].matrix3 * weight;
                    mean.translation += joints[joint].translation * weight;
                }
                let Mat3A { x_axis: x, y_axis: y, z_axis: z } = mean.matrix3;
                let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
                normal = cofactors * normal * mean.matrix3.determinant().signum();
                *position = mean.transform_point3(*position);
            }
            if rest.is_some() {
                posed.normals[vertex] = normal.normalize_or_zero();
            }
        }
        Ok(posed)
    }

    pub(crate) fn is_rigid(&self) -> bool {
        self.joints.is_empty() && self.targets.is_empty()
    }

    /// The joints that move a vertex of a valid mesh, with weights that add up to 1.
    pub(crate) fn influences(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let each = self.joints.len() / self.positions.len();
        let (joints, weights) =
            (&self.joints[vertex * each..][..each], &self.joint_weights[vertex * each..][..each]);
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        let share = move |(&joint, &weight): (&u16, &f32)| (joint.into(), (f64::from(weight) / total) as f32);
        let unweighted = joints.first().filter(|_| total == 0.0).map(|&joint| (joint.into(), 1.0));
        joints.iter().zip(weights).filter(|(_, weight)| **weight > 0.0).map(share).chain(unweighted)
    }

    /// One more than the highest joint that moves a vertex of a valid mesh.
    pub(crate) fn joint_count(&self) -> usize {
        let influences = (0..self.positions.len()).flat_map(|vertex| self.influences(vertex));
        influences.map(|(joint, _)| joint + 1).max().unwrap_or(0)
    }

    /// Whether any vertex's colour changes the material's.
    pub(crate) fn is_colored(&self) -> bool {
        self.colors.iter().any(|&color| color != Vec4::ONE)
    }

    /// Leaves out any that has an index out of range.
    pub(crate) fn triangle_corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let corner = |index: u32| self.positions.get(index as usize).copied();
        let triangles = self.indices.as_chunks().0.iter().take(self.triangles());
        triangles.filter_map(move |&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]))
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let vertices = self.positions.len();
        let changes = || self.targets.iter().flat_map(|target| [&target.positions, &target.normals]);
        let attributes = [
            ("normals", self.normals.len()),
            ("uvs", self.uvs.len()),
            ("second_uvs", self.second_uvs.len()),
            ("colors", self.colors.len()),
        ];
        for (name, len) in
            attributes.into_iter().chain(changes().map(|all| ("changes in a target", all.len())))
        {
            if len != 0 && len != vertices {
                return Err(Error::Invalid(format!("the mesh has {len} {name} for {vertices} positions")));
            }
        }
        let (joints, weights) = (self.joints.len(), self.joint_weights.len());
        if joints != weights || !joints.is_multiple_of(vertices) || joints > vertices * MOST_INFLUENCES {
            return Err(Error::Invalid(format!(
                "the mesh has {joints} joints and {weights} joint weights for {vertices} positions"
            )));
        }
        if !self.joint_weights.iter().all(|weight| (0.0..f32::INFINITY).contains(weight)) {
            return Err(Error::Invalid("a joint weight is negative or not finite".into()));
        }
        if !changes().flatten().all(|change| change.is_finite()) {
            return Err(Error::NotFinite("a change in a morph target"));
        }
        self.topology.validate(&self.positions, &self.indices)
    }
}

/// Refuses a pose for a mesh that needs so many joints.
pub(crate) fn check_pose(needed: usize, joints: &[Affine3A], weights: &[f32]) -> Result<(), Error> {
    if (1..needed).contains(&joints.len()) {
        return Err(Error::OutOfRange { what: "joint", index: needed as u64 - 1, len: joints.len() as u64 });
    }
    if !(joints.iter().all(|joint| joint.is_finite()) && weights.iter().all(|weight| weight.is_finite())) {
        return Err(Error::NotFinite("a joint or a weight"));
    }
    Ok(())
}
