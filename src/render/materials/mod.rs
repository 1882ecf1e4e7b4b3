//! Materials as rows of one table, and the maps of those that have any as rows of another.

mod edit;
pub(crate) mod image;
pub(crate) mod material;
pub(crate) mod rows;
pub(crate) mod textures;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use self::edit::Coverage;
use self::image::Image;
use self::material::{Alpha, Material};
use self::rows::{MAPS, MapRow, MaterialRow, maps_of};
use self::textures::set::Role;
use self::textures::{TextureUse, Textures};
use crate::core::error::Error;
use crate::core::slots::{Key, Slots, handle};
use crate::cull::shape::InstanceId;
use crate::gpu::journal::Journal;
use crate::gpu::scatter::Scatter;
use crate::gpu::table::Table;
use crate::render::Renderer;
use crate::render::bins::{DrawState, RenderQueue};

handle! {
    /// Names a [`Material`] in a renderer.
    MaterialId;
}

/// Each of these takes effect from the next [`Renderer::render`]. One that returns an error changes nothing.
impl Renderer {
    /// Adds a material.
    ///
    /// # Errors
    /// If a number is not finite, an image's bytes do not match its size, the device lacks its format, or the materials would pass the device's
    /// limits.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId, Error> {
        self.materials.add(material).map(MaterialId)
    }

    /// Removes a material.
    ///
    /// # Errors
    /// If the handle is stale, or a mesh or an instance still uses it.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<(), Error> {
        if self.materials.stored.get(id.0)?.users > 0 {
            let overridden = self.materials.overrides.keys().copied();
            let removed: Vec<_> = overridden.filter(|&id| self.culler.data(id).is_err()).collect();
            removed.into_iter().for_each(|id| self.materials.set_override(id, None));
        }
        let custom = self.materials.stored.get(id.0)?.state.custom;
        self.materials.remove(id.0)?;
        if custom.is_some() {
            self.forget_shader(custom);
        }
        Ok(())
    }

    /// An image that is a texture of the host's own, such as a video or what another view has drawn. Materials read that as it
    /// is, with the mipmaps that it has, so what is written to it shows from the next frame. They read its first layer.
    ///
    /// # Errors
    /// If it is not a 2D texture with `TEXTURE_BINDING`, one sample and a format that can be filtered. On OpenGL it must have
    /// two layers or more, and not a multiple of six.
    pub fn adopt_texture(&mut self, texture: &wgpu::Texture) -> Result<Arc<Image>, Error> {
        self.materials.textures.adopt(texture)
    }

    /// Records the upload of a few megabytes of the images that new materials have brought, and says whether
    /// more are waiting.
    ///
    /// The next frame would upload them all at once, with a staging copy of each. To load a scene in
    /// little more memory than its textures take on the GPU, drop your own `Arc`s to the images, and then
    /// call this, submit and wait until it returns `false`.
    pub fn upload_textures(&mut self, encoder: &mut wgpu::CommandEncoder) -> bool {
        const BATCH_BYTES: u64 = 4 << 20;
        // This lets go of the last batch's staging buffers before the next are made.
        self.recover_lost_uploads();
        let more = self.materials.textures.upload(&mut self.journal, BATCH_BYTES);
        self.journal.record(&self.device, encoder);
        more
    }
}

/// What decides how much a surface hides, and what hides it. The most solid kind is the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MaterialKind {
    queue: RenderQueue,
    is_one_sided: bool,
    /// The bits of its margin.
    margin: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct StoredMaterial {
    pub(crate) state: DrawState,
    textures: TextureUse,
    coverage: Coverage,
    map_slot: Option<u32>,
    is_unlit: bool,
    pub(crate) glows: bool,
    /// Meshes and instances that use it.
    pub(crate) users: u32,
}

pub(crate) struct Materials {
    pub(crate) stored: Slots<StoredMaterial>,
    pub(crate) textures: Textures,
    /// The material that each instance has in place of its mesh's. It may still list instances that the
    /// host removed through the culler.
    overrides: HashMap<InstanceId, u32>,
    /// Those of them that may need another shape, since a material has been edited.
    stale_overrides: BTreeSet<InstanceId>,
    /// Whether a margin has changed since the bounds of posed instances were fitted.
    has_new_margins: bool,
    /// How many are unlit.
    pub(crate) unlit: u32,
    rows: Table<MaterialRow>,
    map_rows: Table<[MapRow; MAPS]>,
    map_slots: Slots<()>,
    pub(crate) scatter: Scatter,
    pub(crate) uploaded: u64,
}

impl Materials {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            stored: Slots::new("material"),
            textures: Textures::new(device, queue),
            overrides: HashMap::new(),
            stale_overrides: BTreeSet::new(),
            has_new_margins: false,
            unlit: 0,
            rows: Table::new(device, "the table of materials, in bytes,"),
            map_rows: Table::new(device, "the table of materials' maps, in bytes,"),
            map_slots: Slots::new("map"),
            scatter: Scatter::new(device),
            uploaded: 0,
        }
    }

    pub(crate) fn are_mostly_lit(&self) -> bool {
        2 * self.unlit < self.stored.len()
    }

    /// The tables of materials and of maps.
    pub(crate) fn buffers(&self) -> [&wgpu::Buffer; 2] {
        [self.rows.buffer(), self.map_rows.buffer()]
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.buffers().map(wgpu::Buffer::size).iter().sum::<u64>() + self.textures.bytes()
    }

    fn add(&mut self, material: &Material) -> Result<Key, Error> {
        let stored = self.store(self.stored.next_slot(), material, None)?;
        Ok(self.stored.insert(stored))
    }

    /// Takes all that a material needs, and writes its rows. If there is one in the slot, `old_map_slot` is that one's, and
    /// it must then be released.
    fn store(
        &mut self,
        slot: u32,
        material: &Material,
        old_map_slot: Option<u32>,
    ) -> Result<StoredMaterial, Error> {
        let maps = maps_of(material);
        let map_slot =
            maps.iter().any(Option::is_some).then(|| old_map_slot.unwrap_or(self.map_slots.next_slot()));
        let (row, map_rows) = (MaterialRow::new(material, map_slot)?, MapRow::all_of(material)?);
        self.rows.check(u64::from(slot) + 1)?;
        self.map_rows.check(map_slot.map_or(0, |slot| u64::from(slot) + 1))?;
        let queue = match material.alpha {
            _ if !material.depth_test => RenderQueue::Overlay,
            _ if material.transmits() => RenderQueue::Transmissive,
            Alpha::Opaque => RenderQueue::Opaque,
            Alpha::Mask(_) => RenderQueue::Masked,
            Alpha::Blend => RenderQueue::Blended,
        };
        let textures = Role::ALL.map(|role| match role {
            Role::BaseColor => material.texture.as_ref(),
            _ => maps[role as usize - 1].map(|map| &map.texture),
        });
        let textures = self.textures.acquire(textures, slot, material.alpha != Alpha::Opaque)?;
        let state = DrawState {
            queue,
            double_sided: material.double_sided,
            textures: textures.binding,
            has_live_alpha: match material.transmits() {
                true => material.textures().any(|texture| texture.image.is_adopted()),
                false => material.texture.as_ref().is_some_and(|texture| texture.image.is_adopted()),
            },
            custom: None,
        };
        let stored = StoredMaterial {
            state,
            textures,
            coverage: Coverage::new(&row, &map_rows, textures, material.transmits()),
            map_slot,
            is_unlit: material.unlit,
            glows: material.glows(),
            users: 0,
        };
        if let Some(map_slot) = map_slot {
            if old_map_slot.is_none() {
                self.map_slots.insert(());
            }
            *self.map_rows.edit(map_slot) = map_rows;
        }
        self.unlit += u32::from(stored.is_unlit);
        *self.rows.edit(slot) = row;
        Ok(stored)
    }

    /// Counts an instance among the users of the material that overrides its mesh's.
    pub(crate) fn set_override(&mut self, instance: InstanceId, material: Option<u32>) {
        if let Some(old) = self.overrides.remove(&instance) {
            self.stored[old].users -= 1;
        }
        if let Some(new) = material {
            self.stored[new].users += 1;
            self.overrides.insert(instance, new);
        }
    }

    fn remove(&mut self, key: Key) -> Result<(), Error> {
        if self.stored.get(key)?.users > 0 {
            return Err(Error::InUse("material"));
        }
        let stored = self.stored.remove(key.slot);
        self.release(key.slot, &stored);
        Ok(())
    }

    /// Gives back what a material took, but for what its successor in the slot, if there is one, has too.
    fn release(&mut self, slot: u32, old: &StoredMaterial) {
        let successor = self.stored.key(slot).map(|_| &self.stored[slot]);
        self.unlit -= u32::from(old.is_unlit);
        self.textures.release(old.textures, slot, successor.map(|it| it.textures));
        if let Some(map_slot) = old.map_slot.filter(|_| successor.is_none_or(|it| it.map_slot.is_none())) {
            self.map_slots.remove(map_slot);
        }
    }

    pub(crate) fn flush(&mut self, device: &wgpu::Device, journal: &mut Journal) -> Result<(), Error> {
        self.textures.flush(journal, |material, role, words| {
            let image = match self.stored[material].map_slot.filter(|_| role != Role::BaseColor) {
                Some(slot) => &mut self.map_rows.edit(slot)[role as usize - 1].image,
                None => &mut self.rows.edit(material).image,
            };
            image[1..].copy_from_slice(&words);
        });
        self.uploaded += self.rows.flush(device, journal, &self.scatter, self.stored.end())?;
        self.uploaded += self.map_rows.flush(device, journal, &self.scatter, self.map_slots.end())?;
        Ok(())
    }
}
