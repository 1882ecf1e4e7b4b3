//! Changes how an instance looks, in place.
//!
//! An instance's own material is a word of its data, which the shader prefers to the mesh's. Only where
//! that material needs another bin does the instance change shape, to a *variant* of its mesh.

use glam::Vec4;

use crate::core::error::Error;
use crate::cull::shape::InstanceId;
use crate::render::Renderer;
use crate::render::materials::MaterialId;
use crate::render::materials::rows::root_bytes;
use crate::render::meshes::Contents;
use crate::render::meshes::MeshId;

/// The instance keeps its handle, its occluders and its history. A call that returns an error changes nothing.
impl Renderer {
    /// Gives an instance another mesh, with that mesh's own material and no pose.
    ///
    /// # Errors
    /// If a handle is stale, or the device has no room.
    pub fn set_mesh(&mut self, id: InstanceId, mesh: MeshId) -> Result<(), Error> {
        self.restyle(id, self.meshes.stored.slot(mesh.0)?, None).map(|()| self.forget_pose(id))
    }

    /// Gives an instance a material in place of its mesh's, at every level of detail. `None` takes it away.
    ///
    /// # Errors
    /// If a handle is stale, the instance is not of a mesh, or the device has no room.
    pub fn set_material(&mut self, id: InstanceId, material: Option<MaterialId>) -> Result<(), Error> {
        let material = material.map(|id| self.materials.stored.slot(id.0)).transpose()?;
        let current = self.meshes.by_shape.get(&self.culler.shape(id)?);
        let current = *current
            .ok_or_else(|| Error::Invalid("the instance is not of one of the renderer's meshes".into()))?;
        let mesh = if let Contents::Variant(mesh, _) = self.meshes.stored[current].contents {
            mesh
        } else {
            current
        };
        let look = material.map(|material| self.materials.stored[material].look());
        let surfaces = self.meshes.surfaces(&self.meshes.stored[mesh].contents);
        let Some(look) = look.filter(|&look| {
            surfaces.iter().any(|surface| self.materials.stored[surface.material].look() != look)
        }) else {
            return self.restyle(id, mesh, material);
        };
        let is_it = |variant: &u32| matches!(self.meshes.stored[*variant].contents, Contents::Variant(_, other) if other == look);
        let variant = match self.meshes.stored[mesh].variants.iter().copied().find(is_it) {
            Some(variant) => variant,
            None => {
                self.drop_unused_variants(mesh);
                let variant = self.store_mesh(Contents::Variant(mesh, look))?.slot;
                self.meshes.stored[mesh].variants.push(variant);
                variant
            }
        };
        self.restyle(id, variant, material)
    }

    /// Multiplies an instance's base colour and alpha by numbers from 0 to 1, kept to 8 bits.
    ///
    /// # Errors
    /// If the handle is stale, or a number is not finite.
    pub fn set_tint(&mut self, id: InstanceId, tint: impl Into<Vec4>) -> Result<(), Error> {
        let tint: Vec4 = tint.into();
        if !tint.is_finite() {
            return Err(Error::NotFinite("the tint"));
        }
        self.culler.set_data(id, [self.culler.data(id)?[0], !u32::from_le_bytes(root_bytes(tint))])
    }

    fn restyle(&mut self, id: InstanceId, mesh: u32, material: Option<u32>) -> Result<(), Error> {
        self.culler.set_shape(id, self.meshes.stored[mesh].shape)?;
        self.culler.set_data(id, [material.map_or(0, |material| material + 1), self.culler.data(id)?[1]])?;
        self.forget_override(id);
        if let Some(material) = material {
            self.materials.stored[material].users += 1;
            self.overrides.insert(id, material);
        }
        self.choose_emitter(mesh);
        Ok(())
    }

    pub(super) fn forget_override(&mut self, id: InstanceId) {
        if let Some(material) = self.overrides.remove(&id) {
            self.materials.stored[material].users -= 1;
        }
    }

    pub(super) fn drop_unused_variants(&mut self, mesh: u32) {
        for variant in std::mem::take(&mut self.meshes.stored[mesh].variants) {
            match self.culler.remove_shape(self.meshes.stored[variant].shape) {
                Ok(()) => _ = self.forget_mesh(variant),
                Err(_) => self.meshes.stored[mesh].variants.push(variant),
            }
        }
    }
}
