//! A model's geometry, materials and images as glTF.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use serde_json::{Value, json};
use wgpu::{AddressMode, FilterMode};

use super::writer::Writer;
use crate::core::topology::Topology;
use crate::import::accessor::{Component, TYPES};
use crate::import::error::{At, Fault, Result, refuse};
use crate::import::primitive::unit;
use crate::import::texture::WRAPS;
use crate::model::Model;
use crate::render::material::{Alpha, Image, Material, Texture};
use crate::render::mesh::Mesh;

const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

/// Writes the materials and the geometry, and gives each primitive's JSON for meshes to list.
pub(super) fn write(model: &Model, writer: &mut Writer) -> Result<Vec<Value>> {
    let mut images = HashMap::new();
    for (index, material) in model.materials.iter().enumerate() {
        writer.material(material, &mut images).at(format_args!("material {index}"))?;
    }
    let primitives = model.primitives.iter().enumerate().map(|(index, primitive)| {
        let Some(material) = model.materials.get(primitive.material) else {
            refuse!("primitive {index}: its material {} does not exist", primitive.material);
        };
        let textured = material.texture.is_some();
        let mut entry = writer.geometry(&primitive.mesh, textured).at(format_args!("primitive {index}"))?;
        entry["material"] = primitive.material.into();
        Ok(entry)
    });
    primitives.collect()
}

impl Writer {
    fn view(&mut self, bytes: &[u8], target: Option<u32>) -> Result<usize> {
        let mut view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.push("bufferViews", &view)
    }

    /// An accessor of floats, `width` to an element, with the bounds that glTF wants for some.
    pub(super) fn floats(&mut self, numbers: &[f32], width: usize, target: Option<u32>) -> Result<usize> {
        if !numbers.iter().all(|number| number.is_finite()) {
            refuse!("a vertex attribute is not finite");
        }
        let bound = |pick: fn(f32, f32) -> f32| -> Vec<_> {
            (0..width).map(|lane| numbers.iter().copied().skip(lane).step_by(width).reduce(pick)).collect()
        };
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let accessor = json!({
            "bufferView": self.view(&bytes, target)?,
            "componentType": Component::F32 as u32,
            "type": TYPES[width - 1],
            "count": numbers.len() / width,
            "min": bound(f32::min),
            "max": bound(f32::max),
        });
        self.push("accessors", &accessor)
    }

    fn geometry(&mut self, mesh: &Mesh, textured: bool) -> Result<Value> {
        mesh.validate().map_err(Fault::invalid)?;
        // glTF has no zero normal, and wants coordinates wherever there is a texture.
        let normals: Vec<Vec3> = mesh.normals.iter().copied().map(unit).collect();
        let normals = if normals.contains(&Vec3::ZERO) { &[][..] } else { &normals };
        let zeros = vec![Vec2::ZERO; if textured { mesh.positions.len() } else { 0 }];
        let uvs = if textured && !mesh.uvs.is_empty() { &mesh.uvs } else { &zeros };
        let colors: Vec<Vec4> = mesh.colors.iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE)).collect();
        let mut attributes = json!({});
        for (name, numbers, width) in [
            ("POSITION", bytemuck::cast_slice::<_, f32>(&mesh.positions), 3),
            ("NORMAL", bytemuck::cast_slice(normals), 3),
            ("TEXCOORD_0", bytemuck::cast_slice(uvs), 2),
            ("COLOR_0", bytemuck::cast_slice(&colors), 4),
        ] {
            if !numbers.is_empty() {
                attributes[name] = self.floats(numbers, width, Some(VERTEX_DATA))?.into();
            }
        }
        let bytes: Vec<u8> = mesh.indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        let indices = json!({
            "bufferView": self.view(&bytes, Some(INDEX_DATA))?,
            "componentType": Component::U32 as u32,
            "type": TYPES[0],
            "count": mesh.indices.len(),
        });
        let mode = match mesh.topology {
            Topology::Points => 0,
            Topology::Lines => 1,
            Topology::Triangles => 4,
        };
        Ok(json!({ "attributes": attributes, "indices": self.push("accessors", &indices)?, "mode": mode }))
    }

    fn material(&mut self, material: &Material, images: &mut HashMap<*const Image, usize>) -> Result<()> {
        let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
        let factors = Vec3::new(material.metallic, material.roughness, cutoff);
        if !(material.base_color.is_finite() && material.emissive.is_finite() && factors.is_finite()) {
            refuse!("a factor is not finite");
        }
        let strength = material.emissive.max_element().max(1.0);
        let mut entry = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": material.base_color.clamp(Vec4::ZERO, Vec4::ONE).to_array(),
                "metallicFactor": material.metallic.clamp(0.0, 1.0),
                "roughnessFactor": material.roughness.clamp(0.0, 1.0),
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
        if let Some(texture) = &material.texture {
            entry["pbrMetallicRoughness"]["baseColorTexture"] =
                json!({ "index": self.texture(texture, images)? });
        }
        for (wanted, name, value) in [
            (material.unlit, "KHR_materials_unlit", json!({})),
            (strength > 1.0, "KHR_materials_emissive_strength", json!({ "emissiveStrength": strength })),
        ] {
            if wanted {
                entry["extensions"][name] = value;
                self.extensions.insert(name);
            }
        }
        self.push("materials", &entry).map(drop)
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
            "minFilter": if texture.min_filter == FilterMode::Nearest { 9986 } else { 9987 },
        });
        let sampler = self.push("samplers", &sampler)?;
        self.push("textures", &json!({ "source": source, "sampler": sampler }))
    }

    fn image(&mut self, Image { width, height, rgba }: &Image) -> Result<usize> {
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
