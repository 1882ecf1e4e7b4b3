//! What a material looks like without a texture that could not be read.

use glam::Vec3;

use crate::render::materials::material::{Material, Texture};

/// The factors beside a texture are nearly always 1, and alone they would make the whole surface glow or shine.
pub(super) fn retain_textures(material: &mut Material, keep: impl FnMut(&mut Texture) -> bool) {
    let before = material.clone();
    material.retain_textures(keep);
    if before.emissive_map.is_some() && material.emissive_map.is_none() {
        material.emissive = Vec3::ZERO;
    }
    if before.metallic_roughness_map.is_some() && material.metallic_roughness_map.is_none() {
        material.metallic = 0.0;
    }
    if before.specular_glossiness_map.is_some() && material.specular_glossiness_map.is_none() {
        (material.specular, material.roughness) = (Vec3::splat(Material::SPECULAR), 1.0);
    }
    if let Some(map) = before.transmission_map.filter(|_| material.transmission_map.is_none()) {
        material.transmission = map.strength;
    }
}
