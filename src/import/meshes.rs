//! The model's primitives and materials, made from the meshes that the scene uses.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use serde_json::value::RawValue;

use super::buffers::Buffers;
use super::error::{At, Fault, Result, Warnings};
use super::material::{self, UvSource};
use super::optimize::optimize;
use super::primitive;
use super::schema::{Int, Node};
use super::texture::Textures;
use crate::markup::Markup;
use crate::model::{Model, Primitive, PrimitiveLabel};
use crate::render::materials::material::{Alpha, Material};

/// A glTF mesh as some node uses it. The depth test is the material's, so a mesh that is used both
/// ways is made twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MeshUse {
    pub mesh: usize,
    pub depth_test: bool,
}

impl MeshUse {
    pub fn of(node: &Node<'_>, markup: Markup) -> Option<Self> {
        Some(Self { mesh: node.mesh?.index(), depth_test: markup.depth_test.unwrap_or(true) })
    }
}

pub(super) struct MeshReader<'a> {
    buffers: &'a Buffers<'a>,
    pub textures: Textures<'a>,
    /// From a glTF material and a depth test to the model's material.
    materials: HashMap<(Option<u32>, bool), (usize, Option<UvSource>)>,
    material_names: HashMap<Option<usize>, Arc<str>>,
    listed: HashMap<u32, Arc<[Vec3]>>,
}

/// A name that is no text is as good as none.
fn name_of(name: Option<&RawValue>) -> Arc<str> {
    name.and_then(|name| serde_json::from_str::<String>(name.get()).ok()).unwrap_or_default().into()
}

impl<'a> MeshReader<'a> {
    /// Refuses `meshes` if their textures are too large. `file` is as for [`Textures::new`].
    pub fn new(
        buffers: &'a Buffers<'a>,
        file: Option<&'a [u8]>,
        meshes: impl Iterator<Item = MeshUse>,
    ) -> Result<Self> {
        let (document, textures) = (buffers.document, Textures::new(buffers, file));
        let primitives = meshes.flat_map(|used| &document.meshes[used.mesh].primitives);
        let materials =
            primitives.filter_map(|primitive| document.materials.get(primitive.material?.index()));
        textures.admit(materials.flat_map(|source| material::textures(source)))?;
        Ok(Self {
            buffers,
            textures,
            materials: HashMap::new(),
            material_names: HashMap::new(),
            listed: HashMap::new(),
        })
    }

    /// Appends the mesh's primitives, and any new materials, to the model.
    pub fn read(&mut self, used: MeshUse, model: &mut Model, warnings: &mut Warnings) -> Result<()> {
        let document = self.buffers.document;
        let mesh_name = name_of(document.meshes[used.mesh].name.as_deref());
        for (index, source) in document.meshes[used.mesh].primitives.iter().enumerate() {
            let location = format_args!("meshes[{}].primitives[{index}]", used.mesh);
            let (material, uv_source) =
                self.material(source.material, used.depth_test, model, warnings).at(location)?;
            let mut warn = |warning: &str| warnings.push(format_args!("{location}: {warning}"));
            let Some((mut mesh, partial)) =
                primitive::read(source, uv_source, self.buffers, &mut warn).at(location)?
            else {
                warn("it has nothing to draw and is left out");
                continue;
            };
            // The optimiser is native code that trusts its indices.
            mesh.validate().map_err(Fault::invalid).at(location)?;
            // Stored levels of detail hold a checksum of the order, so which meshes keep theirs must never change.
            let own = &model.materials[material];
            optimize(&mut mesh, own.alpha == Alpha::Blend || own.has_transmission() || !used.depth_test);
            let listed =
                partial.then(|| self.listed(source.attributes["POSITION"])).transpose().at(location)?;
            let in_file = source.material.map(Int::index);
            let material_name = self
                .material_names
                .entry(in_file)
                .or_insert_with(|| name_of(in_file.and_then(|at| document.materials[at].name.as_deref())));
            let label = Some(PrimitiveLabel {
                mesh: used.mesh,
                mesh_name: mesh_name.clone(),
                index,
                material: in_file,
                material_name: material_name.clone(),
            });
            model.primitives.push(Primitive {
                mesh,
                material,
                deforms: primitive::deforms(source),
                label,
                listed,
            });
        }
        Ok(())
    }

    /// Every finite position in an accessor.
    fn listed(&mut self, accessor: Int) -> Result<Arc<[Vec3]>> {
        if !self.listed.contains_key(&accessor.0) {
            let all = self.buffers.accessor(accessor, 3..=3)?;
            self.buffers.budget.spend((all.count * size_of::<Vec3>()) as u64)?;
            let positions = (0..all.count).map(|vertex| all.vector(vertex).truncate());
            self.listed.insert(accessor.0, positions.filter(|position| position.is_finite()).collect());
        }
        Ok(self.listed[&accessor.0].clone())
    }

    fn material(
        &mut self,
        index: Option<Int>,
        depth_test: bool,
        model: &mut Model,
        warnings: &mut Warnings,
    ) -> Result<(usize, Option<UvSource>)> {
        let key = (index.map(|index| index.0), depth_test);
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let (material, uv_source) = match index {
            None => (material::factors(&Default::default())?, None),
            Some(index) => {
                let source = index.of(&self.buffers.document.materials, "materials")?;
                material::read(source, &mut self.textures, warnings).at(format_args!("materials[{index}]"))?
            }
        };
        model.materials.push(Material { depth_test, ..material });
        Ok(*self.materials.entry(key).or_insert((model.materials.len() - 1, uv_source)))
    }
}
