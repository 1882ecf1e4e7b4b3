//! Gathers the nodes and skins that something in the model follows.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DVec3};

use super::buffers::Buffers;
use super::error::{At, Result, Warnings, refuse, spared};
use super::hierarchy::{self, Hierarchy, Visit};
use super::schema::Int;
use crate::model::clip::State;
use crate::model::rig::{Binding, Node, Rig, Skin};
use crate::render::meshes::mesh::Mesh;

pub(super) struct RigReader<'a> {
    buffers: &'a Buffers<'a>,
    hierarchy: &'a Hierarchy<'a>,
    pub rig: Rig,
    /// The rig's skin for each of the file's, unless that is damaged.
    skins: HashMap<u32, Option<u32>>,
    /// How many joints each primitive needs, and its radius.
    needs: HashMap<usize, (usize, f32)>,
}

impl<'a> RigReader<'a> {
    pub fn new(buffers: &'a Buffers<'a>, hierarchy: &'a Hierarchy<'a>) -> Self {
        Self { buffers, hierarchy, rig: Rig::default(), skins: HashMap::new(), needs: HashMap::new() }
    }

    /// The rig's node for one of the file's, which is added with those above it if it is new.
    pub fn node(&mut self, number: u32) -> Result<u32> {
        let line = std::iter::successors(Some(number), |&node| self.hierarchy.parent(node));
        let new: Vec<u32> = line.take_while(|node| !self.rig.by_number.contains_key(node)).collect();
        for number in new.into_iter().rev() {
            let (document, motion) = (self.buffers.document, self.hierarchy.motion(number));
            let node = &document.nodes[number as usize];
            let mesh = node.mesh.and_then(|mesh| document.meshes.get(mesh.index()));
            let targets = mesh.iter().flat_map(|mesh| &mesh.primitives).map(|it| it.targets.len()).max();
            self.buffers.budget.spend(targets.unwrap_or(0) as u64 * 4)?;
            let written = hierarchy::weights(node, document).iter().copied().chain(std::iter::repeat(0.0));
            let mut rest = State {
                translation: node.translation.into(),
                rotation: node.rotation.into(),
                scale: node.scale.map_or(DVec3::ONE, DVec3::from),
                visible: hierarchy::is_visible(node),
                weights: written.take(targets.unwrap_or(0)).collect(),
            };
            let mut matrix = node.matrix.as_ref().map(|_| Box::new(hierarchy::local(node)));
            // glTF forbids a matrix on an animated node, but exporters write one.
            if let Some(matrix) = matrix.take_if(|matrix| motion.moves && matrix.matrix3.determinant() != 0.0)
            {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                rest = State { translation, rotation: rotation.into(), scale, ..rest };
            }
            let parent = self.hierarchy.parent(number).map(|parent| self.rig.by_number[&parent]);
            self.rig.by_number.insert(number, self.rig.nodes.len() as u32);
            self.rig.nodes.push(Node { parent, matrix, rest, morphs: motion.morphs });
        }
        Ok(self.rig.by_number[&number])
    }

    /// Binds something at `local` in a node's space, unless it neither moves nor deforms. `primitive` is its
    /// number in the model and its mesh.
    pub fn bind(
        &mut self,
        visit: Visit<'_>,
        local: DAffine3,
        primitive: Option<(usize, &Mesh)>,
        warnings: &mut Warnings,
    ) -> Result<Option<u32>> {
        let mut skin = None;
        if let Some((index, (primitive, mesh))) = visit.node.skin.zip(primitive)
            && !mesh.joints.is_empty()
            && let Some(found) = self.skin(index, warnings)?
        {
            let measure = || (mesh.joint_count(), mesh.bounds().half_extents().length());
            let (needs, radius) = *self.needs.entry(primitive).or_insert_with(measure);
            let has = self.rig.skins[found as usize].len();
            self.buffers.budget.spend((has * size_of::<DAffine3>()) as u64)?;
            skin = (needs <= has).then_some((found, radius));
            if skin.is_none() {
                warnings
                    .push(format_args!("{visit}: its mesh needs {needs} joints of {has}, so is not skinned"));
            }
        }
        let morphs = visit.deforms && primitive.is_some_and(|(_, mesh)| !mesh.targets.is_empty());
        if visit.body.is_none() && skin.is_none() && !morphs {
            return Ok(None);
        }
        let node = self.node(visit.index)?;
        self.rig.bindings.push(Binding { node, local, skin });
        Ok(Some(self.rig.bindings.len() as u32 - 1))
    }

    fn skin(&mut self, index: Int, warnings: &mut Warnings) -> Result<Option<u32>> {
        if !self.skins.contains_key(&index.0) {
            let read = self.read_skin(index).at(format_args!("skins[{index}]"));
            let skin = spared(read, |fault| warnings.push(format_args!("{fault}; the skin is ignored")))?;
            self.skins.insert(index.0, skin.as_ref().map(|_| self.rig.skins.len() as u32));
            self.rig.skins.extend(skin);
        }
        Ok(self.skins[&index.0])
    }

    fn read_skin(&mut self, index: Int) -> Result<Skin> {
        let buffers = self.buffers;
        let skin = index.of(&buffers.document.skins, "skins")?;
        let unbinds = skin.inverse_bind_matrices.map(|index| buffers.accessor(index, 16..=16));
        let unbinds = unbinds.transpose().at("inverseBindMatrices")?;
        if skin.joints.is_empty() || unbinds.as_ref().is_some_and(|all| all.count < skin.joints.len()) {
            refuse!("it has no joints, or too few inverse bind matrices for them");
        }
        let mut joints = Vec::new();
        for (nth, joint) in skin.joints.iter().enumerate() {
            joint.of(&buffers.document.nodes, "nodes").at("joints")?;
            let numbers = unbinds.as_ref().map(|all| all.numbers(nth).map(f64::from).collect::<Vec<_>>());
            let unbind = numbers.map_or(DMat4::IDENTITY, |numbers| DMat4::from_cols_slice(&numbers));
            if !unbind.is_finite() {
                refuse!("inverse bind matrix {nth} is not finite");
            }
            joints.push((self.node(joint.0)?, DAffine3::from_mat4(unbind)));
        }
        Ok(joints)
    }
}
