//! The exact box round a model's vertices, by branch and bound: boxes round runs of vertices rule
//! out nearly all of them.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DVec3, Mat3, Vec3};

use super::{Model, Placement, Primitive};
use crate::core::bounds::Aabb;

/// Vertices in a run. Meshes are ordered for the vertex cache, so a run lies close together.
const RUN: usize = 32;

impl Model {
    /// The smallest box round every vertex of every instance, counting, as glTF's own bounds do, any
    /// that a file lists but does not index, and leaving skins and morph targets unposed. Only the instances that might stick out have their
    /// vertices read, so it takes little longer than [`Model::bounds`].
    pub fn exact_bounds(&self) -> Aabb {
        // Thousands of primitives may share one array.
        let mut shared = HashMap::new();
        let clouds: Vec<Rc<PointCloud>> = (self.primitives.iter().map(vertices))
            .map(|all| shared.entry(all.as_ptr()).or_insert_with(|| Rc::new(PointCloud::new(all))).clone())
            .collect();
        let cloud =
            |placed: &Placement| clouds.get(placed.primitive).filter(|cloud| !cloud.bounds.is_empty());
        // Sides 0 to 2 are the maxima; 3 to 5 are the minima, negated.
        let mut reached = [f64::NEG_INFINITY; 6];
        // A coarse sample first, or instances in rising order would each beat the one before.
        for step in [1024, 32, 1] {
            for placed in self.placements.iter().rev().step_by(step) {
                let Some(cloud) = cloud(placed) else { continue };
                let rows = Mat3::from(placed.transform.matrix3).as_dmat3().transpose();
                for (side, best) in reached.iter_mut().enumerate() {
                    let sign = if side < 3 { 1.0 } else { -1.0 };
                    let offset = f64::from(placed.transform.translation[side % 3]) * sign;
                    cloud.raise(best, rows.col(side % 3) * sign, offset);
                }
            }
        }
        Aabb::new(-DVec3::from_slice(&reached[3..]).as_vec3(), DVec3::from_slice(&reached[..3]).as_vec3())
    }
}

fn vertices(primitive: &Primitive) -> &[Vec3] {
    primitive.listed.as_deref().unwrap_or(&primitive.mesh.positions)
}

/// A primitive's vertices, with a box round each run of them.
struct PointCloud<'a> {
    positions: &'a [Vec3],
    runs: Vec<Aabb>,
    bounds: Aabb,
}

impl<'a> PointCloud<'a> {
    fn new(positions: &'a [Vec3]) -> Self {
        let runs: Vec<Aabb> =
            positions.chunks(RUN).map(|run| Aabb::from_points(run.iter().copied())).collect();
        Self { positions, bounds: runs.iter().copied().fold(Aabb::EMPTY, Aabb::union), runs }
    }

    /// Raises `best` to the most that `direction . vertex + offset` comes to. A box's farthest corner
    /// goes through the same rounded, monotonic sum as a vertex, so no vertex inside can beat it.
    fn raise(&self, best: &mut f64, direction: DVec3, offset: f64) {
        let along = |point: DVec3| direction.dot(point) + offset;
        let ahead = direction.cmpgt(DVec3::ZERO);
        let at_most =
            |bounds: &Aabb| along(DVec3::select(ahead, bounds.max.as_dvec3(), bounds.min.as_dvec3()));
        if at_most(&self.bounds) > *best {
            for (run, bounds) in self.positions.chunks(RUN).zip(&self.runs) {
                if at_most(bounds) > *best {
                    *best = run.iter().map(|vertex| along(vertex.as_dvec3())).fold(*best, f64::max);
                }
            }
        }
    }
}
