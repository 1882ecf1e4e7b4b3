//! Materials, their images and lights as glTF.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use serde_json::{Value, json};
use wgpu::{AddressMode, FilterMode};

use super::writer::Writer;
use crate::import::error::{Fault, Result, refuse};
use crate::import::texture::WRAPS;
use crate::render::lights::{Light, LightKind};
use crate::render::materials::image::Image;
use crate::render::materials::material::{Alpha, Map, Material, Texture};

const GLOSSY: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const PUNCTUAL: &str = "KHR_lights_punctual";

impl Writer {
    pub(super) fn material(
        &mut self,
        material: &Material,
        images: &mut HashMap<*const Image, usize>,
    ) -> Result<()> {
        let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
        let factors =
            [Vec3::new(material.metallic, material.roughness, cutoff), material.emissive, material.specular];
        if !(material.base_color.is_finite() && factors.iter().all(|three| three.is_finite())) {
            refuse!("a factor is not finite");
        }
        let (color, roughness) =
            (material.base_color.clamp(Vec4::ZERO, Vec4::ONE).to_array(), material.roughness.clamp(0.0, 1.0));
        let (strength, specular) =
            (material.emissive.max_element().max(1.0), material.specular.clamp(Vec3::ZERO, Vec3::ONE));
        let mut entry = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": color,
                "metallicFactor": material.metallic.clamp(0.0, 1.0),
                "roughnessFactor": roughness,
            },
            "emissiveFactor": (material.emissive.max(Vec3::ZERO) / strength).to_array(),
            "doubleSided": material.double_sided,
        });
        match material.alpha {
            Alpha::Opaque => {}
            Alpha::Blend => entry["alphaMode"] = "BLEND".into(),
            Alpha::Mask(_) => {
                (entry["alphaMode"], entry["alphaCutoff"]) = ("MASK".into(), cutoff.max(0.0).into())
            }
        }

        let base = material.texture.clone().map(Map::new);
        let mut used =
            |map: &Option<Map>, strength| map.as_ref().map(|map| self.map(map, strength, images)).transpose();
        let (base, glossiness) = (used(&base, None)?, used(&material.specular_glossiness_map, None)?);
        let pbr = &mut entry["pbrMetallicRoughness"];
        set(pbr, "baseColorTexture", base.clone());
        set(pbr, "metallicRoughnessTexture", used(&material.metallic_roughness_map, None)?);
        set(&mut entry, "normalTexture", used(&material.normal_map, Some("scale"))?);
        set(&mut entry, "occlusionTexture", used(&material.occlusion_map, Some("strength"))?);
        set(&mut entry, "emissiveTexture", used(&material.emissive_map, None)?);
        let mut glass = material.has_transmission().then(|| {
            let factor = material.transmission_map.as_ref().map_or(material.transmission, |map| map.strength);
            json!({ "transmissionFactor": factor.clamp(0.0, 1.0) })
        });
        if let Some(glass) = &mut glass {
            set(glass, "transmissionTexture", used(&material.transmission_map, None)?);
        }
        let glossy = glossiness.map(|texture| {
            let mut glossy = json!({
                "diffuseFactor": color, "specularFactor": specular.to_array(), "glossinessFactor": 1.0 - roughness,
                "specularGlossinessTexture": texture,
            });
            set(&mut glossy, "diffuseTexture", base);
            glossy
        });
        let tint = Some(specular / Material::SPECULAR).filter(|&tint| tint != Vec3::ONE && glossy.is_none());
        for (name, value) in [
            ("KHR_materials_unlit", material.unlit.then(|| json!({}))),
            (
                "KHR_materials_emissive_strength",
                (strength > 1.0).then(|| json!({ "emissiveStrength": strength })),
            ),
            ("KHR_materials_specular", tint.map(|tint| json!({ "specularColorFactor": tint.to_array() }))),
            ("KHR_materials_transmission", glass),
            (GLOSSY, glossy),
        ] {
            if let Some(value) = value {
                entry["extensions"][name] = value;
                self.extensions.insert(name);
            }
        }
        self.push("materials", &entry).map(drop)
    }

    /// `strength` is glTF's name for it, where glTF has one. It has no shear either, so that is lost.
    fn map(
        &mut self,
        map: &Map,
        strength: Option<&str>,
        images: &mut HashMap<*const Image, usize>,
    ) -> Result<Value> {
        if !(map.strength.is_finite() && map.transform.is_finite()) {
            refuse!("a number in one of its maps is not finite");
        }
        let mut used = json!({ "index": self.texture(&map.texture, images)? });
        set(&mut used, "texCoord", map.second_uvs.then(|| json!(1)));
        strength.into_iter().for_each(|name| used[name] = map.strength.into());
        if map.transform != Affine2::IDENTITY {
            let (x, y) = (map.transform.x_axis, map.transform.y_axis);
            let along = x.try_normalize().unwrap_or(-y.perp().normalize_or(glam::Vec2::NEG_X));
            used["extensions"]["KHR_texture_transform"] = json!({
                "offset": map.transform.translation.to_array(),
                "rotation": -along.to_angle(),
                "scale": [x.length(), along.perp_dot(y)],
            });
            self.extensions.insert("KHR_texture_transform");
        }
        Ok(used)
    }

    /// Adds a light, and gives the extension by which a node carries it.
    pub(super) fn light(&mut self, light: &Light) -> Result<Value> {
        light.validate().map_err(Fault::invalid)?;
        let intensity = light.intensity.max_element();
        let color = if intensity > 0.0 { light.intensity / intensity } else { Vec3::ONE };
        let mut entry = json!({ "color": color.to_array(), "intensity": intensity });
        set(&mut entry, "range", light.range.filter(|range| range.is_finite()).map(Value::from));
        entry["type"] = match light.kind {
            LightKind::Directional => "directional",
            LightKind::Point => "point",
            LightKind::Spot { inner_angle, outer_angle } => {
                entry["spot"] = json!({ "innerConeAngle": inner_angle, "outerConeAngle": outer_angle });
                "spot"
            }
        }
        .into();
        self.lights.push(entry);
        self.extensions.insert(PUNCTUAL);
        Ok(json!({ "light": self.lights.len() - 1 }))
    }

    fn texture(&mut self, texture: &Texture, images: &mut HashMap<*const Image, usize>) -> Result<usize> {
        let source = match images.get(&Arc::as_ptr(&texture.image)) {
            Some(&known) => known,
            None => self.image(&texture.image)?,
        };
        images.insert(Arc::as_ptr(&texture.image), source);
        // glTF has no border colour, and the edge is nearest to it.
        let wrap = |mode: AddressMode| WRAPS.iter().find(|wrap| wrap.1 == mode).unwrap_or(&WRAPS[1]).0;
        let sampler = json!({
            "wrapS": wrap(texture.wrap[0]),
            "wrapT": wrap(texture.wrap[1]),
            "magFilter": if texture.mag_filter == FilterMode::Nearest { 9728 } else { 9729 },
            "minFilter": match (texture.mipmaps, texture.min_filter) {
                (false, FilterMode::Nearest) => 9728,
                (false, FilterMode::Linear) => 9729,
                (true, FilterMode::Nearest) => 9986,
                (true, FilterMode::Linear) => 9987,
            },
        });
        let sampler = self.push("samplers", &sampler)?;
        self.push("textures", &json!({ "source": source, "sampler": sampler }))
    }

    fn image(&mut self, Image { width, height, rgba, .. }: &Image) -> Result<usize> {
        if u128::from(*width) * u128::from(*height) * 4 != rgba.len() as u128 {
            refuse!("its image is {width} by {height} pixels, but has {} bytes", rgba.len());
        }
        let mut png = Vec::new();
        let written =
            PngEncoder::new(&mut png).write_image(rgba, *width, *height, image::ExtendedColorType::Rgba8);
        written.map_err(Fault::invalid)?;
        let view = self.view(&png, None)?;
        self.push("images", &json!({ "bufferView": view, "mimeType": "image/png" }))
    }
}

fn set(object: &mut Value, key: &str, value: Option<Value>) {
    value.into_iter().for_each(|value| object[key] = value);
}
