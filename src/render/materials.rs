//! Materials as rows of one table.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use wgpu::{AddressMode, FilterMode};

use super::bins::{Look, Stage};
use super::material::{Alpha, Material};
use super::textures::{Binding, TextureUse, Textures};
use crate::core::error::Error;
use crate::core::slots::{Key, Slots};
use crate::gpu::journal::Journal;
use crate::gpu::scatter::Scatter;
use crate::gpu::table::Table;

bitflags! {
    #[derive(Clone, Copy)]
    struct MaterialFlags: u32 {
        const UNLIT = 1;
        const DOUBLE_SIDED = 2;
        const MAGNIFY_NEAREST = 4;
        const MINIFY_NEAREST = 8;
        const CLAMP_U = 16;
        const CLAMP_V = 32;
        const MIRROR_U = 64;
        const MIRROR_V = 128;
    }
}

/// Described in `vertex.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MaterialRow {
    base_color: Vec4,
    emissive: Vec3,
    cutoff: f32,
    image: [u32; 4],
    metallic: f32,
    roughness: f32,
    least_alpha: f32,
    cuts: f32,
}

impl MaterialRow {
    fn new(material: &Material) -> Result<Self, Error> {
        let cutoff = if let Alpha::Mask(cutoff) = material.alpha { Some(cutoff) } else { None };
        let row = Self {
            base_color: material.base_color,
            emissive: material.emissive,
            cutoff: cutoff.unwrap_or(f32::MIN),
            image: [0; 4],
            metallic: material.metallic.clamp(0.0, 1.0),
            roughness: material.roughness.clamp(0.0, 1.0),
            least_alpha: u8::from(material.alpha != Alpha::Blend).into(),
            cuts: u8::from(cutoff.is_some()).into(),
        };
        if !bytemuck::cast::<_, [f32; 16]>(row).iter().all(|number| number.is_finite()) {
            return Err(Error::NotFinite("a number in the material"));
        }
        let mut flags = MaterialFlags::empty();
        flags.set(MaterialFlags::UNLIT, material.unlit);
        flags.set(MaterialFlags::DOUBLE_SIDED, material.double_sided);
        if let Some(texture) = &material.texture {
            flags.set(MaterialFlags::MAGNIFY_NEAREST, texture.mag_filter == FilterMode::Nearest);
            flags.set(MaterialFlags::MINIFY_NEAREST, texture.min_filter == FilterMode::Nearest);
            flags.set(MaterialFlags::CLAMP_U, texture.wrap[0] == AddressMode::ClampToEdge);
            flags.set(MaterialFlags::CLAMP_V, texture.wrap[1] == AddressMode::ClampToEdge);
            flags.set(MaterialFlags::MIRROR_U, texture.wrap[0] == AddressMode::MirrorRepeat);
            flags.set(MaterialFlags::MIRROR_V, texture.wrap[1] == AddressMode::MirrorRepeat);
        }
        Ok(Self { image: [flags.bits(), 0, 0, 0], ..row })
    }
}

pub(super) struct StoredMaterial {
    pub(super) stage: Stage,
    pub(super) double_sided: bool,
    texture: Option<TextureUse>,
    /// Meshes and instances that use it.
    pub(super) users: u32,
}

impl StoredMaterial {
    pub(super) fn look(&self) -> Look {
        let textures = self.texture.map_or(Binding::Nothing, |used| used.binding);
        Look { stage: self.stage, double_sided: self.double_sided, textures }
    }

    fn is_sorted_from_both_sides(&self) -> bool {
        self.stage.is_sorted() && self.double_sided
    }
}

pub(super) struct Materials {
    pub(super) stored: Slots<StoredMaterial>,
    pub(super) textures: Textures,
    /// While there are none, the pipeline of sorted surfaces can cull back faces itself.
    pub(super) sorted_from_both_sides: u32,
    rows: Table<MaterialRow>,
    scatter: Scatter,
    pub(super) uploaded: u64,
}

impl Materials {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            stored: Slots::new("material"),
            textures: Textures::new(device),
            sorted_from_both_sides: 0,
            rows: Table::new(device, "the table of materials, in bytes,"),
            scatter: Scatter::new(device),
            uploaded: 0,
        }
    }

    pub(super) fn buffer(&self) -> &wgpu::Buffer {
        self.rows.buffer()
    }

    pub(super) fn add(&mut self, material: &Material) -> Result<Key, Error> {
        let (row, slot) = (MaterialRow::new(material)?, self.stored.next_slot());
        self.rows.check(u64::from(slot) + 1)?;
        let stage = match material.alpha {
            _ if !material.depth_test => Stage::Overlay,
            Alpha::Opaque => Stage::Opaque,
            Alpha::Mask(_) => Stage::Cutout,
            Alpha::Blend => Stage::Blended,
        };
        let texture =
            material.texture.as_ref().map(|texture| self.textures.acquire(texture, slot, stage.is_sorted()));
        let stored = StoredMaterial {
            stage,
            double_sided: material.double_sided,
            texture: texture.transpose()?,
            users: 0,
        };
        self.sorted_from_both_sides += u32::from(stored.is_sorted_from_both_sides());
        *self.rows.edit(slot) = row;
        Ok(self.stored.insert(stored))
    }

    pub(super) fn remove(&mut self, key: Key) -> Result<(), Error> {
        if self.stored.get(key)?.users > 0 {
            return Err(Error::InUse("material"));
        }
        let stored = self.stored.remove(key.slot);
        self.sorted_from_both_sides -= u32::from(stored.is_sorted_from_both_sides());
        stored.texture.into_iter().for_each(|used| self.textures.release(used, key.slot));
        Ok(())
    }

    pub(super) fn flush(&mut self, device: &wgpu::Device, journal: &mut Journal) -> Result<(), Error> {
        self.textures
            .flush(journal, |material, words| self.rows.edit(material).image[1..].copy_from_slice(&words));
        self.uploaded += self.rows.flush(device, journal, &self.scatter, self.stored.end())?;
        Ok(())
    }
}

#[test]
fn rows_and_flags_match_the_shader() {
    use crate::gpu::shader::SURFACE;
    use crate::gpu::shader::tests::{assert_layout, constant};

    assert_layout!(SURFACE, "Material", MaterialRow, base_color emissive cutoff image metallic roughness least_alpha cuts);
    MaterialFlags::all()
        .iter_names()
        .for_each(|(name, flag)| assert_eq!(constant(&SURFACE, name), flag.bits()));
}
