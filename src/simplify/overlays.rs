//! Finds where one surface lies just over another that looks different, as a road does over the ground.
//!
//! If simplifying moves either by more than the gap between them, the lower shows through in patches that are far larger
//! than that move.

use glam::{Affine3A, Vec3, Vec3A};

use super::distance::Triangle;
use super::map_all;
use crate::core::bounds::Aabb;
use crate::core::runs::Runs;
use crate::render::meshes::mesh::Mesh;

/// Two surfaces face the same way if the cosine between them is above this.
const PARALLEL: f32 = 0.8;
/// The widest gap, in lengths of the edges round a vertex and as a share of its mesh's radius.
const MOST_EDGES: f32 = 4.0;
const MOST_SHARE: f32 = 0.02;
const RUN: usize = 8;

/// A valid mesh of triangles, among others.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub mesh: &'a Mesh,
    pub transform: Affine3A,
    /// Meshes with the same number differ in look only by their vertices.
    pub material: usize,
}

impl Placed<'_> {
    fn indices(&self, triangle: usize) -> [usize; 3] {
        let [a, b, c] = [0, 1, 2].map(|corner| self.mesh.indices[triangle * 3 + corner] as usize);
        if self.transform.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] }
    }

    fn point(&self, vertex: usize) -> Vec3A {
        self.transform.transform_point3a(self.mesh.positions[vertex].into())
    }

    fn looks_like(&self, vertex: usize, other: &Self, others_vertex: usize) -> bool {
        self.material == other.material
            && self.mesh.colors.get(vertex) == other.mesh.colors.get(others_vertex)
            && self.mesh.uvs.get(vertex) == other.mesh.uvs.get(others_vertex)
    }

    /// For each vertex, its unit normal and how far along that to search.
    fn probes(&self) -> Vec<(usize, Vec3A, f32)> {
        let most = self.mesh.bounds().transformed(self.transform).aabb().half_extents().length() * MOST_SHARE;
        let mut sums = vec![(Vec3A::ZERO, 0.0f32); self.mesh.positions.len()];
        for corners in (0..self.mesh.triangles()).map(|triangle| self.indices(triangle)) {
            let [a, b, c] = corners.map(|vertex| self.point(vertex));
            let normal = (b - a).cross(c - a);
            corners.iter().for_each(|&vertex| {
                sums[vertex] = (sums[vertex].0 + normal, sums[vertex].1.max(normal.length()))
            });
        }
        let probe = |(vertex, (normal, square)): (usize, (Vec3A, f32))| {
            Some((vertex, normal.try_normalize()?, most.min(MOST_EDGES * square.sqrt())))
        };
        sums.into_iter().enumerate().filter_map(probe).collect()
    }
}

/// For each vertex of each mesh, the gap to such a surface in the mesh's own unit, or infinity. The list of a mesh that has
/// none is empty.
pub(crate) fn gaps(all: &[Placed<'_>]) -> Vec<Vec<f32>> {
    let mut gaps = vec![Vec::new(); all.len()];
    let is_plain = |it: &Placed<'_>| {
        it.material == all[0].material && it.mesh.colors.is_empty() && it.mesh.uvs.is_empty()
    };
    if all.iter().all(is_plain) {
        return gaps;
    }
    let mut starts = vec![0];
    all.iter().for_each(|it| starts.push(starts[starts.len() - 1] + it.mesh.triangles()));
    let triangle = |number: usize| {
        let owner = starts.partition_point(|&start| start <= number) - 1;
        let vertices = all[owner].indices(number - starts[owner]);
        (owner, vertices, vertices.map(|vertex| all[owner].point(vertex)))
    };
    let bounds = |number| {
        Some(Aabb::from_points(triangle(number).2.map(Vec3::from))).filter(|it| it.validate().is_ok())
    };
    let runs = Runs::new(starts[all.len()], RUN, bounds);

    for (index, placed) in all.iter().enumerate() {
        let nearest = |&(vertex, normal, reach): &(usize, Vec3A, f32)| {
            let (point, mut found) = (placed.point(vertex), None::<(f32, usize)>);
            runs.any_near(Aabb::from_center(point.into(), (normal.abs() * reach).into()), |number| {
                let (owner, vertices, corners) = triangle(number);
                let other = Triangle::new(corners);
                let gap = other.height_of(point).filter(|&gap| {
                    gap < found.map_or(reach, |(least, _)| least)
                        && other.normal().dot(normal) > PARALLEL
                        && !corners.contains(&point)
                        && !placed.looks_like(vertex, &all[owner], vertices[0])
                });
                found = gap.map(|gap| (gap, number)).or(found);
                false
            });
            found.map(|(gap, number)| (vertex, gap, number))
        };
        // The other's corners may all lie beyond a narrow overlay, so they hear of the gap too.
        for (vertex, gap, number) in map_all(&placed.probes(), nearest).into_iter().flatten() {
            let (other, corners, _) = triangle(number);
            for (owner, vertex) in corners.map(|corner| (other, corner)).into_iter().chain([(index, vertex)])
            {
                let scale = all[owner].transform.matrix3.determinant().abs().cbrt();
                gaps[owner].resize(all[owner].mesh.positions.len(), f32::INFINITY);
                gaps[owner][vertex] = gaps[owner][vertex].min(gap / scale);
            }
        }
    }
    gaps
}
