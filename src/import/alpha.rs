//! Finds the materials that are exported as BLEND and need not be.
//!
//! Many exporters blend whatever has an alpha channel. Where alpha is 1 everywhere the surface is opaque, and where it is
//! only 0 or 1 it is a cut-out. Either writes depth, so it hides things, can be picked and costs far less.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::Model;
use crate::render::materials::image::Image;
use crate::render::materials::material::{Alpha, Material};
use crate::render::meshes::mesh::Mesh;

/// The values that some alphas take. Those of a product are the greatest of its factors'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Values {
    One,
    ZeroOrOne,
    Any,
}

impl Values {
    fn of(alpha: f32) -> Self {
        match alpha {
            1.0 => Self::One,
            0.0 => Self::ZeroOrOne,
            _ => Self::Any,
        }
    }

    fn of_all(values: impl Iterator<Item = Self>) -> Self {
        let mut most = Self::One;
        for next in values {
            most = most.max(next);
            if most == Self::Any {
                break;
            }
        }
        most
    }

    fn of_image(image: &Image) -> Self {
        Self::of_all(image.rgba.as_chunks::<4>().0.iter().map(|pixel| Self::of(f32::from(pixel[3]) / 255.0)))
    }

    /// Between corners that differ, alpha takes every value.
    fn of_vertices(mesh: &Mesh) -> Self {
        let alpha = |index: &u32| mesh.colors.get(*index as usize).map_or(1.0, |color| color.w);
        let of_element = |corners: &[u32]| match corners.iter().all(|it| alpha(it) == alpha(&corners[0])) {
            true => Self::of(alpha(&corners[0])),
            false => Self::Any,
        };
        Self::of_all(mesh.indices.chunks(mesh.topology.corners()).map(of_element))
    }
}

/// Gives each primitive the simplest kind of alpha that draws it rightly. Primitives that share a material and differ in
/// that get a copy each. All images must have been decoded.
pub(super) fn simplify(model: &mut Model) {
    let blends = |material: &Material| material.alpha == Alpha::Blend;
    let mut of_instances = vec![Values::One; model.primitives.len()];
    for placed in &model.placements {
        of_instances[placed.primitive] = of_instances[placed.primitive].max(Values::of(placed.color.w));
    }
    let written: Vec<_> = model.materials.iter().map(blends).collect();
    let (mut images, mut made, mut is_taken) = (HashMap::new(), HashMap::new(), vec![false; written.len()]);
    for (primitive, of_instances) in model.primitives.iter_mut().zip(of_instances) {
        let (index, material) = (primitive.material, &model.materials[primitive.material]);
        if !written[index] {
            continue;
        }
        let mut values = Values::of(material.base_color.w).max(of_instances);
        if let Some(image) = material.texture.as_ref().map(|it| &it.image).filter(|_| values < Values::Any) {
            values = values.max(*images.entry(Arc::as_ptr(image)).or_insert_with(|| Values::of_image(image)));
        }
        values = values.max(Values::of_vertices(&primitive.mesh));

        primitive.material = *made.entry((index, values)).or_insert_with(|| {
            let mut own = index;
            if std::mem::replace(&mut is_taken[index], true) {
                own = model.materials.len();
                model.materials.push(model.materials[index].clone());
            }
            model.materials[own].alpha = [Alpha::Opaque, Alpha::Mask(0.5), Alpha::Blend][values as usize];
            model.exported_as_blended.insert(own);
            own
        });
    }
}
