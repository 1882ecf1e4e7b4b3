//! Chooses where to measure a distant scene from. At 5,400 km, single precision has steps of half a metre.

use glam::{DVec3, Vec3};

use super::error::Result;
use super::hierarchy::Hierarchy;
use crate::core::bounds::Aabb;
use crate::model::{Model, OccluderShape};

/// Nearer than this, single precision has steps of under a two-thousandth of a unit.
const FAR: f64 = 4096.0;
/// Numbers are moved only if that makes them this many times smaller.
const LEAST_GAIN: f64 = 8.0;
/// An origin may always be this far from the middle of the scene.
const LEAST_REACH: f64 = 64.0;

/// What is subtracted from a file's coordinates.
#[derive(Default)]
pub(super) struct Shift {
    /// From every position in the world.
    pub origin: DVec3,
    /// From each primitive's vertices, in their own space. Its transforms add it back.
    pivots: Vec<Vec3>,
}

impl Shift {
    /// `None` if the model, which is in the file's coordinates, has nothing to gain.
    pub fn choose(model: &Model, hierarchy: &Hierarchy<'_>) -> Result<Option<Self>> {
        let local: Vec<Aabb> = model.primitives.iter().map(|primitive| primitive.mesh.bounds()).collect();
        let origin = origin(model, &local, hierarchy)?;
        let undrawn = model.occluders.iter().filter_map(|mark| match mark.shape {
            OccluderShape::Only(primitive) => Some((primitive, mark.transform)),
            _ => None,
        });
        let mut pivots = vec![Vec3::ZERO; local.len()];
        let drawn = model.placements.iter().map(|placed| (placed.primitive, placed.transform));
        for (primitive, transform) in drawn.chain(undrawn) {
            let (transform, bounds) = (transform.as_daffine3(), local[primitive]);
            let center = bounds.center().as_dvec3();
            // Joints would not add a pivot back.
            let may_move =
                pivots[primitive] == Vec3::ZERO && model.primitives[primitive].mesh.joints.is_empty();
            if may_move && size(transform.transform_vector3(center)) > FAR {
                // Meshes under one transform get one pivot, so the vertices that they share stay together.
                let pivot = transform.inverse().transform_point3(origin);
                let left = size(center - pivot) + size(bounds.half_extents().into());
                if pivot.is_finite() && LEAST_GAIN * left < size(center) {
                    pivots[primitive] = pivot.as_vec3();
                }
            }
        }
        let gains = origin != DVec3::ZERO || pivots.iter().any(|&pivot| pivot != Vec3::ZERO);
        Ok(gains.then_some(Self { origin, pivots }))
    }

    pub fn pivot(&self, primitive: usize) -> Option<Vec3> {
        self.pivots.get(primitive).copied().filter(|&pivot| pivot != Vec3::ZERO)
    }

    pub fn move_vertices(&self, model: &mut Model) {
        // Thousands of primitives may share one array. Each entry keeps its key's address in use.
        let mut shared = std::collections::HashMap::new();
        for (index, primitive) in model.primitives.iter_mut().enumerate() {
            let Some(pivot) = self.pivot(index) else { continue };
            primitive.mesh.positions.iter_mut().for_each(|position| *position -= pivot);
            primitive.listed = primitive.listed.take().map(|all| {
                let key = (all.as_ptr(), pivot.to_array().map(f32::to_bits));
                let moved = || (all.iter().map(|&position| position - pivot).collect(), all.clone());
                std::sync::Arc::clone(&shared.entry(key).or_insert_with(moved).0)
            });
        }
    }
}

/// Goes by medians, so that a stray object or a ground that runs to the horizon does not decide.
fn origin(model: &Model, local: &[Aabb], hierarchy: &Hierarchy<'_>) -> Result<DVec3> {
    let boxes = || model.placements.iter().map(|at| local[at.primitive].transformed(at.transform).aabb());
    let median = |of: &dyn Fn(Aabb) -> f32| {
        let mut all: Vec<f32> = boxes().map(of).collect();
        let middle = all.len() / 2;
        if all.is_empty() { 0.0 } else { *all.select_nth_unstable_by(middle, f32::total_cmp).1 }
    };
    let middle = Vec3::from([0, 1, 2].map(|axis| median(&|bounds| bounds.center()[axis])));
    if size(middle.into()) <= FAR {
        return Ok(DVec3::ZERO);
    }
    let spread = f64::from(median(&|bounds| (bounds.max - middle).max(middle - bounds.min).max_element()));
    let middle = middle.as_dvec3();
    if size(middle) <= LEAST_GAIN * spread {
        return Ok(DVec3::ZERO);
    }

    // The point that the author measured from gives back the very numbers that they made, in which
    // walls that touch do so exactly. It is usually a parent's position, or else a round number.
    let (reach, mut parent) = ((4.0 * spread).max(LEAST_REACH), None);
    hierarchy.walk(|visit| {
        let at = visit.world.translation;
        if parent.is_none() && !visit.node.children.is_empty() && size(at - middle) <= reach {
            parent = Some(at);
        }
        Ok(())
    })?;
    let roundest = |number: f64| {
        let rounded =
            (0..40).rev().map(|power| 10_f64.powi(power)).map(|step| (number / step).round() * step);
        rounded.map(|round| round + 0.0).find(|round| (round - number).abs() <= reach).unwrap_or(number)
    };
    Ok(parent.unwrap_or_else(|| middle.map(roundest)))
}

fn size(vector: DVec3) -> f64 {
    vector.abs().max_element()
}
