//! Editing a material in place.
//!
//! Most of a material is a row that shaders read, and changing that is all there is to do. But its meshes' shapes name its bin,
//! shadows that are kept were drawn with its alpha, and a bake relies on what it hides.

use super::material::Material;
use super::rows::{MAPS, MapRow, MaterialRow};
use super::textures::TextureUse;
use super::textures::set::Role;
use super::{MaterialId, MaterialKind, StoredMaterial};
use crate::core::error::Error;
use crate::cull::shape::InstanceId;
use crate::render::Renderer;
use crate::render::bins::RenderQueue;

/// All of a material that decides how much light a surface that is not opaque stops.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Coverage {
    alpha: f32,
    cutoff: f32,
    flags: u32,
    images: [Option<u32>; 3],
    /// Only if it transmits: its metallic factor, the word that has its transmission, and the maps of the two.
    glass: Option<([u32; 2], [MapRow; 2])>,
}

impl Coverage {
    pub(super) fn new(
        row: &MaterialRow,
        maps: &[MapRow; MAPS],
        textures: TextureUse,
        transmits: bool,
    ) -> Self {
        let of_glass = [Role::Finish, Role::Transmission];
        let [finish, transmission] = of_glass.map(|role| textures.image(role).filter(|_| transmits));
        Self {
            alpha: row.base_color.w,
            cutoff: row.cutoff,
            flags: row.image[0],
            images: [textures.image(Role::BaseColor), finish, transmission],
            glass: transmits
                .then(|| ([row.finish[0], row.finish[2]], of_glass.map(|role| maps[role as usize - 1]))),
        }
    }
}

impl StoredMaterial {
    fn kind(&self) -> MaterialKind {
        MaterialKind {
            queue: self.state.queue,
            is_one_sided: !self.state.double_sided,
            margin: self.state.margin().to_bits(),
        }
    }

    /// Whether its surfaces are in the same bins, and cast the same shadows.
    fn is_drawn_like(&self, other: &Self) -> bool {
        (self.state, self.glows) == (other.state, other.glows)
            && (self.state.queue == RenderQueue::Opaque || self.coverage == other.coverage)
    }
}

impl Renderer {
    /// Changes a material for every mesh and instance that has it, from the next frame. An image that it already has, in the same
    /// `Arc`, is not uploaded again. It keeps its [shader](Self::set_shader).
    ///
    /// A new colour or factor costs one row of a table. A change to the kind of alpha, the sides, the depth test or the textures, or
    /// to the alpha of a surface that is not opaque, also costs an edit for each instance. A mesh keeps the proxies that it was
    /// prepared with, and uses them only while they hold.
    ///
    /// # Errors
    /// If the handle is stale, or as for [`Self::add_material`]. The material is then as it was.
    pub fn replace_material(&mut self, id: MaterialId, material: &Material) -> Result<(), Error> {
        let slot = self.materials.stored.slot(id.0)?;
        let old = self.materials.stored[slot];
        let mut new = self.materials.store(slot, material, old.map_slot)?;
        (new.users, new.state.custom) = (old.users, old.state.custom);
        let edited = self.edit_material(slot, |stored| *stored = new);
        self.materials.release(slot, &old);
        edited
    }

    /// Changes what is stored of a material, and brings the shapes of all that have it up to date.
    pub(crate) fn edit_material(
        &mut self,
        slot: u32,
        edit: impl FnOnce(&mut StoredMaterial),
    ) -> Result<(), Error> {
        let old = self.materials.stored[slot];
        edit(&mut self.materials.stored[slot]);
        let new = self.materials.stored[slot];
        if new.users > 0 && !new.is_drawn_like(&old) {
            self.materials.has_new_margins |= new.state.margin() != old.state.margin();
            self.mark_users_stale(slot, new.kind() != old.kind())?;
            // What does not fit on the device stays stale, and the next frame reports it.
            _ = self.settle_materials();
        }
        Ok(())
    }

    fn mark_users_stale(&mut self, material: u32, is_new_kind: bool) -> Result<(), Error> {
        for shape in self.mark_meshes_stale(material) {
            if is_new_kind {
                self.culler.distrust_bake_of(shape)?;
            }
        }
        // An instance with another material has a variant of its mesh's shape only while the two differ.
        let has_it = |&(&id, &own): &(&InstanceId, &u32)| {
            let key = self.culler.shape(id).ok().and_then(|shape| self.shapes.key(shape));
            key.is_some_and(|key| {
                own == material || self.meshes.surfaces(key.mesh).any(|it| it.material == material)
            })
        };
        let stale: Vec<_> = self.materials.overrides.iter().filter(has_it).map(|(&id, _)| id).collect();
        self.materials.stale_overrides.extend(stale);
        Ok(())
    }

    /// Gives the culler all that edits have left stale. After an error it can be tried again.
    pub(crate) fn settle_materials(&mut self) -> Result<(), Error> {
        self.rebuild_stale_shapes()?;
        while let Some(&id) = self.materials.stale_overrides.first() {
            if let Some(&material) =
                self.materials.overrides.get(&id).filter(|_| self.culler.shape(id).is_ok())
            {
                self.restyle(id, Some(material))?;
            }
            self.materials.stale_overrides.remove(&id);
        }
        if self.materials.has_new_margins {
            self.refit_all_poses()?;
            self.materials.has_new_margins = false;
        }
        Ok(())
    }

    /// The kind of an instance's material. Of levels of detail, it is the least solid.
    pub(crate) fn material_kind(&self, id: InstanceId) -> Option<MaterialKind> {
        let key = self.shapes.key(self.culler.shape(id).ok()?)?;
        let of_mesh = self.meshes.surfaces(key.mesh).map(|surface| surface.material);
        let own = self.materials.overrides.get(&id).copied();
        of_mesh.map(|material| self.materials.stored[own.unwrap_or(material)].kind()).max()
    }
}
