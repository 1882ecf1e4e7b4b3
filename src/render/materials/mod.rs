//! Materials as rows of one table, and the maps of those that have any as rows of another.

pub(crate) mod material;
pub(crate) mod rows;
pub(crate) mod textures;

use crate::core::error::Error;
use crate::core::slots::{Key, Slots, handle};
use crate::gpu::journal::Journal;
use crate::gpu::scatter::Scatter;
use crate::gpu::table::Table;
use crate::render::bins::{Look, Stage};
use crate::render::materials::material::{Alpha, Material};
use crate::render::materials::rows::{MAPS, MapRow, MaterialRow, maps_of};
use crate::render::materials::textures::set::Role;
use crate::render::materials::textures::{TextureUse, Textures};

handle! {
    /// Names a [`Material`] in a renderer.
    MaterialId;
}

pub(crate) struct StoredMaterial {
    pub(crate) stage: Stage,
    pub(crate) double_sided: bool,
    textures: TextureUse,
    map_slot: Option<u32>,
    /// Meshes and instances that use it.
    pub(crate) users: u32,
}

impl StoredMaterial {
    pub(crate) fn look(&self) -> Look {
        Look { stage: self.stage, double_sided: self.double_sided, textures: self.textures.binding }
    }

    fn is_sorted_from_both_sides(&self) -> bool {
        self.stage.is_sorted() && self.double_sided
    }
}

pub(crate) struct Materials {
    pub(crate) stored: Slots<StoredMaterial>,
    pub(crate) textures: Textures,
    /// While there are none, the pipeline of sorted surfaces can cull back faces itself.
    pub(crate) sorted_from_both_sides: u32,
    rows: Table<MaterialRow>,
    map_rows: Table<[MapRow; MAPS]>,
    map_slots: Slots<()>,
    scatter: Scatter,
    pub(crate) uploaded: u64,
}

impl Materials {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self {
            stored: Slots::new("material"),
            textures: Textures::new(device),
            sorted_from_both_sides: 0,
            rows: Table::new(device, "the table of materials, in bytes,"),
            map_rows: Table::new(device, "the table of materials' maps, in bytes,"),
            map_slots: Slots::new("map"),
            scatter: Scatter::new(device),
            uploaded: 0,
        }
    }

    /// The tables of materials and of maps.
    pub(crate) fn buffers(&self) -> [&wgpu::Buffer; 2] {
        [self.rows.buffer(), self.map_rows.buffer()]
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.buffers().map(wgpu::Buffer::size).iter().sum::<u64>() + self.textures.bytes()
    }

    pub(crate) fn add(&mut self, material: &Material) -> Result<Key, Error> {
        let (maps, slot) = (maps_of(material), self.stored.next_slot());
        let map_slot = maps.iter().any(Option::is_some).then(|| self.map_slots.next_slot());
        let (row, map_rows) = (MaterialRow::new(material, map_slot)?, MapRow::all_of(material)?);
        self.rows.check(u64::from(slot) + 1)?;
        self.map_rows.check(map_slot.map_or(0, |slot| u64::from(slot) + 1))?;
        let stage = match material.alpha {
            _ if !material.depth_test => Stage::Overlay,
            Alpha::Opaque => Stage::Opaque,
            Alpha::Mask(_) => Stage::Cutout,
            Alpha::Blend => Stage::Blended,
        };
        let textures = Role::ALL.map(|role| match role {
            Role::BaseColor => material.texture.as_ref(),
            _ => maps[role as usize - 1].map(|map| &map.texture),
        });
        let textures = self.textures.acquire(textures, slot, stage.is_sorted())?;
        let stored =
            StoredMaterial { stage, double_sided: material.double_sided, textures, map_slot, users: 0 };
        if map_slot.is_some() {
            *self.map_rows.edit(self.map_slots.insert(()).slot) = map_rows;
        }
        self.sorted_from_both_sides += u32::from(stored.is_sorted_from_both_sides());
        *self.rows.edit(slot) = row;
        Ok(self.stored.insert(stored))
    }

    pub(crate) fn remove(&mut self, key: Key) -> Result<(), Error> {
        if self.stored.get(key)?.users > 0 {
            return Err(Error::InUse("material"));
        }
        let stored = self.stored.remove(key.slot);
        self.sorted_from_both_sides -= u32::from(stored.is_sorted_from_both_sides());
        self.textures.release(stored.textures, key.slot);
        stored.map_slot.into_iter().for_each(|slot| self.map_slots.remove(slot));
        Ok(())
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
