//! Materials, meshes and instances coming and going.

use glam::Affine3A;

use crate::core::clusters::detail::Detail;
use crate::core::error::Error;
use crate::cull::shape::{Instance, InstanceId};
use crate::render::Renderer;
use crate::render::bins::Stage;
use crate::render::materials::MaterialId;
use crate::render::materials::material::Material;
use crate::render::meshes::MeshId;
use crate::render::meshes::mesh::Mesh;
use crate::render::meshes::prepared::{MeshOptions, Outline, PreparedMesh};
use crate::render::meshes::{Contents, Surface};

/// Each of these takes effect from the next [`Renderer::render`]. One that returns an error changes nothing.
impl Renderer {
    /// Adds a material.
    ///
    /// # Errors
    /// If a number is not finite, its image's bytes do not match its size, or the device has no room.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId, Error> {
        self.materials.add(material).map(MaterialId)
    }

    /// Removes a material.
    ///
    /// # Errors
    /// If the handle is stale, or a mesh or an instance still uses it.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<(), Error> {
        if self.materials.stored.get(id.0)?.users > 0 {
            let gone: Vec<_> =
                self.overrides.keys().copied().filter(|&id| self.culler.data(id).is_err()).collect();
            gone.into_iter().for_each(|id| self.forget_override(id));
        }
        self.materials.remove(id.0)
    }

    /// Adds a mesh, cutting it into clusters and generating proxies for it.
    ///
    /// # Errors
    /// If the material is stale, an index is out of range, a position is not finite, or the device
    /// has no room.
    pub fn add_mesh(&mut self, mesh: &Mesh, material: MaterialId) -> Result<MeshId, Error> {
        self.add_mesh_with(mesh, material, MeshOptions::default())
    }

    /// Adds a mesh, prepared as the options say.
    ///
    /// # Errors
    /// As for [`Self::add_mesh`].
    pub fn add_mesh_with(
        &mut self,
        mesh: &Mesh,
        material: MaterialId,
        options: MeshOptions,
    ) -> Result<MeshId, Error> {
        let stored = self.materials.stored.get(material.0)?;
        let prepared =
            PreparedMesh::for_surface(mesh, stored.stage == Stage::Opaque, stored.double_sided, options)?;
        self.add_prepared(&prepared, material)
    }

    /// Adds a mesh that was prepared ahead, for little more than the cost of copying it.
    ///
    /// # Errors
    /// If the material is stale, or the device has no room.
    pub fn add_prepared(&mut self, mesh: &PreparedMesh, material: MaterialId) -> Result<MeshId, Error> {
        let material = self.materials.stored.slot(material.0)?;
        let vertices = self.vertices.add(&mesh.vertices, material)?;
        self.add_surface(Surface { outline: mesh.outline.clone(), vertices, material })
    }

    /// After a failure its vertices are free again.
    pub(super) fn add_surface(&mut self, surface: Surface) -> Result<MeshId, Error> {
        let (vertices, material) = (surface.vertices.clone(), surface.material);
        let key =
            self.store_mesh(Contents::Surface(surface)).inspect_err(|_| self.vertices.remove(vertices))?;
        self.materials.stored[material].users += 1;
        Ok(MeshId(key))
    }

    /// Gives a mesh its generated levels of detail, among which each view [chooses](crate::View::set_detail). The mesh
    /// is in the stream from then on. It costs an edit for each of its instances.
    ///
    /// # Errors
    /// If the handle is stale or is that of a group, the mesh deforms, the levels were made from another
    /// mesh, or the device has no room.
    #[doc(alias = "LOD")]
    pub fn add_detail(&mut self, id: MeshId, detail: &Detail) -> Result<(), Error> {
        let Contents::Surface(Surface { outline, vertices, .. }) = &self.meshes.stored.get(id.0)?.contents
        else {
            return Err(Error::Invalid(
                "a group cannot have generated levels of detail, but its meshes can".into(),
            ));
        };
        if outline.deformation.is_some() {
            return Err(Error::Invalid("a mesh that deforms cannot have generated levels of detail".into()));
        }
        let made_from = (detail.origin.vertices, detail.origin.triangles, detail.origin.bounds);
        if made_from != (vertices.len(), outline.triangles, outline.bounds) {
            return Err(Error::Invalid("the levels of detail were made from another mesh".into()));
        }
        self.use_detail(
            id.0.slot,
            Outline { clusters: detail.clusters.clone(), is_detailed: true, ..outline.clone() },
        )
    }

    /// Groups meshes as levels of detail, which the GPU chooses between the same way in every mode.
    /// The sizes are as for [`Shape::from_levels`](crate::Shape::from_levels).
    ///
    /// # Errors
    /// If there are none, one is stale or is itself a group, or the sizes do not fall.
    #[doc(alias = "LOD")]
    pub fn add_levels(&mut self, levels: &[(MeshId, f32)]) -> Result<MeshId, Error> {
        let level = |&(id, least): &(MeshId, f32)| match self.meshes.stored.get(id.0)?.contents {
            Contents::Surface(_) => Ok((id.0.slot, least)),
            _ => Err(Error::Invalid("a level of detail cannot have levels of its own".into())),
        };
        let key = self.store_mesh(Contents::Levels(levels.iter().map(level).collect::<Result<_, _>>()?))?;
        levels.iter().for_each(|(id, _)| self.meshes.stored[id.0.slot].groups += 1);
        self.level_groups += 1;
        Ok(MeshId(key))
    }

    /// Removes a mesh or a group of levels.
    ///
    /// # Errors
    /// If the handle is stale, or an instance or group still uses it.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<(), Error> {
        if self.meshes.stored.get(id.0)?.groups > 0 {
            self.forget_lost_poses();
        }
        self.drop_unused_variants(id.0.slot);
        let mesh = &self.meshes.stored[id.0.slot];
        if mesh.groups > 0 || !mesh.variants.is_empty() {
            return Err(Error::InUse("mesh"));
        }
        self.culler.remove_shape(mesh.shape).map_err(|_| Error::InUse("mesh"))?;
        match self.forget_mesh(id.0.slot) {
            Contents::Surface(surface) => {
                self.vertices.remove(surface.vertices);
                self.materials.stored[surface.material].users -= 1;
            }
            Contents::Levels(levels) => {
                levels.into_iter().for_each(|(level, _)| self.meshes.stored[level].groups -= 1);
                self.level_groups -= 1;
            }
            Contents::Variant(..) => {}
        }
        Ok(())
    }

    /// Adds an instance of a mesh.
    ///
    /// # Errors
    /// If the mesh is stale, the transform is singular or not finite, or the device has no room.
    pub fn add_instance(&mut self, instance: Instance<MeshId>) -> Result<InstanceId, Error> {
        let Instance { of, world_from_local, never_cull, use_proxies } = instance;
        let shape = self.meshes.stored.get(of.0)?.shape;
        let id =
            self.culler.add_instance(Instance { of: shape, world_from_local, never_cull, use_proxies })?;
        self.choose_emitter(of.0.slot);
        Ok(id)
    }

    /// Removes an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<(), Error> {
        self.culler.remove_instance(id)?;
        self.forget_override(id);
        self.forget_pose(id);
        Ok(())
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

    /// Hides or shows an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_hidden(&mut self, id: InstanceId, hidden: bool) -> Result<(), Error> {
        self.culler.set_hidden(id, hidden)
    }
}
