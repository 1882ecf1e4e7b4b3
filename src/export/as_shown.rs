//! A model with its poses and instance colours worked into plain meshes and materials.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::Vec4;

use crate::model::{Model, Placement, Primitive};
use crate::render::materials::material::Material;

pub(super) fn as_shown(model: &Model) -> Cow<'_, Model> {
    let is_plain = |placed: &Placement| placed.binding.is_none() && placed.color == Vec4::ONE;
    if model.placements.iter().all(is_plain) && model.lights.iter().all(|mark| mark.binding.is_none()) {
        return Cow::Borrowed(model);
    }
    let (mut shown, mut made) = (model.clone(), HashMap::new());
    shown.placements.retain(|placed| model.shows_at_rest(placed.binding));
    shown.lights.retain(|mark| model.shows_at_rest(mark.binding));
    for placed in shown.placements.iter_mut().filter(|placed| !is_plain(placed)) {
        // The writer refuses an index that is out of range.
        let Ok((primitive, material)) = model.primitive(placed.primitive) else { continue };
        let key = (placed.node, placed.primitive, placed.color.to_array().map(f32::to_bits));
        placed.primitive = *made.entry(key).or_insert_with(|| match model.posed(placed) {
            Ok(mesh) if matches!(mesh, Cow::Owned(_)) || placed.color != Vec4::ONE => {
                shown
                    .materials
                    .push(Material { base_color: material.base_color * placed.color, ..material.clone() });
                let plain = Primitive::new(mesh.into_owned(), shown.materials.len() - 1);
                shown.primitives.push(Primitive { deforms: primitive.deforms, ..plain });
                shown.primitives.len() - 1
            }
            _ => placed.primitive,
        });
    }
    Cow::Owned(shown)
}
