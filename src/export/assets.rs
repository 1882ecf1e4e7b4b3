//! A model's geometry as glTF.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::writer::Writer;
use crate::core::topology::Topology;
use crate::import::accessor::{Component, TYPES};
use crate::import::error::{At, Fault, Result, refuse};
use crate::import::primitive::unit;
use crate::model::Model;
use crate::render::meshes::mesh::Mesh;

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
        let textured = material.textures().next().is_some();
        let mut entry = writer.geometry(&primitive.mesh, textured).at(format_args!("primitive {index}"))?;
        entry["material"] = primitive.material.into();
        Ok(entry)
    });
    primitives.collect()
}

impl Writer {
    pub(super) fn view(&mut self, bytes: &[u8], target: Option<u32>) -> Result<usize> {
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
            ("TEXCOORD_1", bytemuck::cast_slice(if textured { &mesh.second_uvs } else { &[] }), 2),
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
}
