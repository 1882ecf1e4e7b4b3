//! A primitive's joints, weights and morph targets.

use glam::{Vec3, Vec4Swizzles};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::error::{At, Result, refuse};
use super::limits::{collected, reserved};
use super::schema::{Attributes, Primitive};
use crate::render::meshes::mesh::{MOST_INFLUENCES, MorphTarget};

/// The joints and weights of the `used` vertices, from as many sets of four as `attribute` finds.
pub(super) fn skin<'a>(
    attribute: impl Fn(&str) -> Result<Option<Elements<'a>>>,
    used: &[u32],
    buffers: &Buffers<'_>,
) -> Result<(Vec<u16>, Vec<f32>)> {
    let mut sets = Vec::new();
    for set in 0..MOST_INFLUENCES / 4 {
        let Some(joints) = attribute(&format!("JOINTS_{set}"))? else { break };
        let Some(weights) = attribute(&format!("WEIGHTS_{set}"))? else {
            refuse!("it has JOINTS_{set} but no WEIGHTS_{set}");
        };
        covers(&joints, used)
            .and(covers(&weights, used))
            .at(format_args!("JOINTS_{set} or WEIGHTS_{set}"))?;
        sets.push([joints, weights]);
    }
    let count = (used.len() * sets.len() * 4) as u64;
    buffers.budget.spend(count * 6)?;
    let (mut joints, mut weights) = (reserved(count)?, reserved(count)?);
    for &vertex in used {
        for set in &sets {
            let [indices, shares] = set.each_ref().map(|all| all.vector(vertex as usize).to_array());
            joints.extend(indices.map(|joint| joint as u16));
            weights.extend(shares.map(|weight| if weight.is_finite() { weight.max(0.0) } else { 0.0 }));
        }
    }
    Ok((joints, weights))
}

/// The morph targets of the `used` vertices. Draco never compresses them.
pub(super) fn targets(
    primitive: &Primitive,
    used: &[u32],
    buffers: &Buffers<'_>,
) -> Result<Vec<MorphTarget>> {
    let changes = |target: &Attributes, name: &str| {
        let Some(&index) = target.get(name) else { return Ok(Vec::new()) };
        let all = buffers.accessor(index, 3..=3)?;
        covers(&all, used)?;
        buffers.budget.spend(size_of_val(used) as u64 * 3)?;
        let changes = used.iter().map(|&vertex| all.vector(vertex as usize).xyz());
        collected(changes.map(|change| if change.is_finite() { change } else { Vec3::ZERO }))
    };
    // Preparing a mesh visits every vertex of every target, even an empty one.
    buffers.budget.spend(primitive.targets.len() as u64 * used.len() as u64)?;
    let read = |(index, target)| {
        let read = |name| changes(target, name).at(format_args!("targets[{index}].{name}"));
        Ok(MorphTarget { positions: read("POSITION")?, normals: read("NORMAL")? })
    };
    primitive.targets.iter().enumerate().map(read).collect()
}

/// `used` is in order.
fn covers(elements: &Elements<'_>, used: &[u32]) -> Result<()> {
    match used.last() {
        Some(&last) if last as usize >= elements.count => {
            refuse!("it has {} elements, too few for vertex {last}", elements.count)
        }
        _ => Ok(()),
    }
}
