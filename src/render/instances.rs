//! Instances coming, going and changing how they look.
//!
//! The culler holds each instance. What the renderer adds is in the instance's two words of data, which the vertex
//! shader reads: a material that overrides its mesh's, and a tint. Its pose and the host's data are among the [supplements](super::supplements).

use glam::{Affine3A, Vec4};

use super::Renderer;
use super::materials::MaterialId;
use super::materials::rows::root_bytes;
use super::meshes::MeshId;
use super::meshes::shapes::ShapeKey;
use crate::core::error::Error;
use crate::cull::shape::{Instance, InstanceId};

/// Each of these takes effect from the next [`Renderer::render`]. One that returns an error changes nothing.
/// An instance that is changed keeps its handle, its occluders and its history.
impl Renderer {
    /// Adds an instance of a mesh.
    ///
    /// # Errors
    /// If the mesh is stale, the transform is singular or not finite, or the scene would pass the device's limits.
    pub fn add_instance(&mut self, instance: Instance<MeshId>) -> Result<InstanceId, Error> {
        let Instance { of, world_from_local, never_cull, use_proxies } = instance;
        let shape = self.shape_for(ShapeKey::plain(self.meshes.slot(of.0)?))?;
        let id =
            self.culler.add_instance(Instance { of: shape, world_from_local, never_cull, use_proxies })?;
        // The host may have removed the last instance with this index through the culler.
        self.forget_pose(id.index());
        self.supplements.reset(id.index());
        Ok(id)
    }

    /// Removes an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<(), Error> {
        self.culler.remove_instance(id)?;
        self.materials.set_override(id, None);
        self.forget_pose(id.index());
        Ok(())
    }

    /// Gives an instance another mesh, with that mesh's own material and no pose.
    ///
    /// # Errors
    /// If a handle is stale, or the scene would pass the device's limits.
    pub fn set_mesh(&mut self, id: InstanceId, mesh: MeshId) -> Result<(), Error> {
        let shape = self.shape_for(ShapeKey::plain(self.meshes.slot(mesh.0)?))?;
        self.culler.set_shape(id, shape)?;
        self.forget_pose(id.index());
        self.override_material(id, None)
    }

    /// Gives an instance a material in place of its mesh's, at every level of detail. `None` takes it away.
    ///
    /// # Errors
    /// If a handle is stale, the instance is not of a mesh, or the scene would pass the device's limits.
    pub fn set_material(&mut self, id: InstanceId, material: Option<MaterialId>) -> Result<(), Error> {
        let material = material.map(|id| self.materials.stored.slot(id.0)).transpose()?;
        self.restyle(id, material)
    }

    /// As [`Self::set_material`], by the material's slot.
    pub(super) fn restyle(&mut self, id: InstanceId, material: Option<u32>) -> Result<(), Error> {
        let Some(key) = self.shapes.key(self.culler.shape(id)?) else {
            return Err(Error::Invalid("the instance is not of one of the renderer's meshes".into()));
        };
        // The instance needs another shape only if the material puts it in another bin.
        let state_of = |material: u32| self.materials.stored[material].state;
        let differs = |&state: &_| self.meshes.surfaces(key.mesh).any(|it| state_of(it.material) != state);
        let shape = self.shape_for(ShapeKey { state: material.map(state_of).filter(differs), ..key })?;
        let old = self.culler.shape(id)?;
        self.culler.set_shape(id, shape)?;
        self.refit_pose(id).inspect_err(|_| _ = self.culler.set_shape(id, old))?;
        self.override_material(id, material)
    }

    /// The shader takes 0 for the mesh's own material.
    fn override_material(&mut self, id: InstanceId, material: Option<u32>) -> Result<(), Error> {
        let [_, tint] = self.culler.data(id)?;
        self.materials.set_override(id, material);
        self.culler.set_data(id, [material.map_or(0, |material| material + 1), tint])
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
        let [material, _] = self.culler.data(id)?;
        self.culler.set_data(id, [material, !u32::from_le_bytes(root_bytes(tint))])
    }

    /// Sets the four numbers that a [custom shader](crate::MaterialShader) gets as an instance's `data`. They start as zeros.
    ///
    /// # Errors
    /// If the handle is stale, a number is not finite, or the scene would pass the device's limits.
    pub fn set_instance_data(&mut self, id: InstanceId, data: impl Into<Vec4>) -> Result<(), Error> {
        let (data, own): (Vec4, _) = (data.into(), self.culler.data(id)?);
        if !data.is_finite() {
            return Err(Error::NotFinite("the instance's data"));
        }
        self.supplements.check(id.index())?;
        self.supplements.set_data(id.index(), data);
        // The culler takes that for an edit, and has the instance's shadow drawn again.
        self.culler.set_data(id, own)
    }

    /// Moves an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale, or the transform is singular or not finite.
    pub fn set_transform(&mut self, id: InstanceId, world_from_local: Affine3A) -> Result<(), Error> {
        self.culler.set_transform(id, world_from_local)
    }

    /// Moves many instances, all or none.
    ///
    /// # Errors
    /// As for [`Self::set_transform`].
    pub fn set_transforms(&mut self, moves: &[(InstanceId, Affine3A)]) -> Result<(), Error> {
        self.culler.set_transforms(moves)
    }

    /// Says whether an instance casts shadows, as each does at first. For one that casts and is not seen, use
    /// [`RenderView::set_shadow_layers`](crate::RenderView::set_shadow_layers).
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_casts_shadows(&mut self, id: InstanceId, casts: bool) -> Result<(), Error> {
        self.culler.set_casts_shadows(id, casts)
    }

    /// Hides or shows an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_hidden(&mut self, id: InstanceId, hidden: bool) -> Result<(), Error> {
        self.culler.set_hidden(id, hidden)
    }
}
