//! Gives staged instances the colours of their placements.

use std::collections::HashMap;

use glam::Vec4;

use super::Model;
use crate::core::error::Error;
use crate::cull::shape::InstanceId;
use crate::render::Renderer;
use crate::render::materials::MaterialId;
use crate::render::materials::material::Material;

/// A material keeps a colour exactly, so this many get one. The rest are tints, which take no memory.
const MOST_MATERIALS: usize = 4096;

/// The materials that it adds join `materials`.
pub(super) fn apply(
    model: &Model,
    instances: &[InstanceId],
    renderer: &mut Renderer,
    materials: &mut Vec<MaterialId>,
) -> Result<(), Error> {
    let mut made = HashMap::new();
    for (placed, &id) in model.placements.iter().zip(instances).filter(|(it, _)| it.color != Vec4::ONE) {
        let (primitive, plain) = model.primitive(placed.primitive)?;
        let key = (primitive.material, placed.color.to_array().map(f32::to_bits));
        if made.len() < MOST_MATERIALS && !made.contains_key(&key) {
            let base_color = plain.base_color * placed.color;
            materials.push(renderer.add_material(&Material { base_color, ..plain.clone() })?);
            made.insert(key, materials.len() - 1);
        }
        match made.get(&key) {
            Some(&material) => renderer.set_material(id, Some(materials[material]))?,
            None => renderer.set_tint(id, placed.color)?,
        }
    }
    Ok(())
}
