//! Which of a model's meshes get draw records.

use std::cmp::Reverse;

use super::Model;
use crate::render::meshes::prepared::Emitter;
use crate::render::meshes::{MOST_RECORD_PRIMITIVES, MOST_RECORDS};

/// With this many instances, instancing a small mesh costs less than writing its clusters' indices for each.
const LEAST_INSTANCES: usize = 32;

/// The emitter that suits a mesh with this many instances.
pub(super) fn for_count(instances: usize) -> Emitter {
    if instances >= LEAST_INSTANCES { Emitter::Records } else { Emitter::Stream }
}

/// The emitter of each primitive. Records are few, so they go to the most placed of the meshes that can take one.
pub(super) fn choose(model: &Model) -> Vec<Emitter> {
    let mut counts = vec![0; model.primitives.len()];
    for placed in &model.placements {
        if let Some(count) = counts.get_mut(placed.primitive) {
            *count += 1;
        }
    }
    let can_take_record = |&index: &usize| {
        model.primitive(index).is_ok_and(|(primitive, material)| {
            let primitives = primitive.mesh.indices.len() / primitive.mesh.topology.corners();
            primitives <= MOST_RECORD_PRIMITIVES && material.writes_depth()
        })
    };
    let mut candidates: Vec<_> = (0..counts.len()).filter(can_take_record).collect();
    candidates.sort_by_key(|&index| Reverse(counts[index]));
    let mut emitters = vec![Emitter::Stream; counts.len()];
    candidates.into_iter().take(MOST_RECORDS).for_each(|index| emitters[index] = for_count(counts[index]));
    emitters
}
