//! Every material's textures, in a few array textures. WebGPU has no bindless textures, so each *set* of arrays
//! and samplers that a material needs is a bin of its own. Sorted surfaces must share one bin, and use the atlases.

mod mipmap;
mod pool;
pub(crate) mod set;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

use self::mipmap::{Mipmaps, Pixels, Place};
use self::pool::Pool;
use self::set::{BOUND_ROLES, Encoding, ROLES, Role, Samplers, Sampling, Set, SetKey, sampler_of};
use crate::core::error::Error;
use crate::core::slots::Slots;
use crate::gpu::journal::Journal;
use crate::render::materials::material::{Image, Texture};

/// An array holds no more bytes than this, unless one image does, so that growing it never copies much.
const ARRAY_BYTES: u64 = 64 << 20;
/// With this many sets bound, further materials of small images go to the atlases, and with the second number all do.
const MOST_BINDINGS: [u32; 2] = [24, 96];
const SMALL_TEXELS: u64 = 512 * 512;
/// The slots of the atlases among the pools.
const ATLASES: [u32; 2] = [Encoding::Color as u32, Encoding::Data as u32];

/// What a bin binds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Binding {
    Nothing,
    Atlas,
    Array(u32),
}

impl Binding {
    pub(crate) fn number(self) -> u32 {
        match self {
            Self::Nothing => 0,
            Self::Atlas => 1,
            Self::Array(slot) => slot + 2,
        }
    }

    pub(crate) fn from_number(number: u32) -> Self {
        match number {
            0 => Self::Nothing,
            1 => Self::Atlas,
            _ => Self::Array(number - 2),
        }
    }
}

struct StoredImage {
    /// Keeps the address that the image is known by from being reused, without keeping its pixels.
    source: Weak<Image>,
    /// Its pixels, until they are uploaded.
    waiting: Option<Pixels>,
    size: [u32; 2],
    pool: u32,
    origin: Option<wgpu::Origin3d>,
    /// The materials that have it, and as what.
    users: BTreeSet<(u32, Role)>,
}

impl StoredImage {
    fn place(&self, pool: &Pool) -> Option<Place> {
        Some(Place {
            texture: pool.texture.clone()?,
            origin: self.origin?,
            size: self.size,
            levels: pool.levels_of(self.size),
        })
    }
}

/// What a material holds of the textures.
#[derive(Clone, Copy)]
pub(crate) struct TextureUse {
    images: [Option<u32>; ROLES],
    pub(crate) binding: Binding,
    is_sorted: bool,
}

/// An image's address, how it is read, and whether it is in an atlas.
type ImageKey = (usize, Encoding, bool);

/// A texture that a material asks for.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    texture: &'a Texture,
    role: Role,
    size: [u32; 2],
}

impl Wanted<'_> {
    fn key(self, in_atlas: bool) -> ImageKey {
        (Arc::as_ptr(&self.texture.image) as usize, self.role.encoding(), in_atlas)
    }
}

pub(crate) struct Textures {
    device: wgpu::Device,
    limits: wgpu::Limits,
    pub(crate) layout: wgpu::BindGroupLayout,
    mipmaps: Mipmaps,
    images: Slots<StoredImage>,
    known: HashMap<ImageKey, u32>,
    pools: Slots<Pool>,
    changed_pools: BTreeSet<u32>,
    /// The images that have not been uploaded.
    waiting: BTreeSet<u32>,
    /// The images whose materials have not been told where they are.
    placed: BTreeSet<u32>,
    sets: Slots<Set>,
    samplers: Samplers,
    atlas_group: Option<wgpu::BindGroup>,
    /// How many materials take each role from the atlases: of those that are not sorted, and of those that are.
    atlas_users: [[u32; ROLES]; 2],
}

impl Textures {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let mut pools = Slots::new("pool");
        for encoding in [Encoding::Color, Encoding::Data] {
            pools.insert(Pool::new(None, encoding));
        }
        Self {
            device: device.clone(),
            limits: device.limits(),
            layout: set::layout(device),
            mipmaps: Mipmaps::new(device),
            images: Slots::new("image"),
            known: HashMap::new(),
            pools,
            changed_pools: ATLASES.into(),
            waiting: BTreeSet::new(),
            placed: BTreeSet::new(),
            sets: Slots::new("binding"),
            samplers: Samplers::default(),
            atlas_group: None,
            atlas_users: Default::default(),
        }
    }

    /// Finds a material's textures their pools and a binding. Their pixels go up at the next flush.
    pub(crate) fn acquire(
        &mut self,
        textures: [Option<&Texture>; ROLES],
        material: u32,
        is_sorted: bool,
    ) -> Result<TextureUse, Error> {
        let mut wanted = [None; ROLES];
        for (role, texture) in Role::ALL.into_iter().zip(textures) {
            let Some(texture) = texture else { continue };
            if texture.wrap.contains(&wgpu::AddressMode::ClampToBorder) {
                return Err(Error::Invalid("a texture cannot clamp to a border".into()));
            }
            wanted[role as usize] =
                Some(Wanted { texture, role, size: mipmap::stored_size(&texture.image, &self.limits)? });
        }
        let Some(texels) =
            wanted.iter().flatten().map(|it| u64::from(it.size[0]) * u64::from(it.size[1])).max()
        else {
            return Ok(TextureUse { images: [None; ROLES], binding: Binding::Nothing, is_sorted });
        };
        let key = |textures: &Self| -> SetKey {
            wanted.map(|it| it.map(|it| (textures.array_for(it).unwrap_or(u32::MAX), sampler_of(it.texture))))
        };
        let is_full = self.sets.len() >= MOST_BINDINGS[usize::from(texels > SMALL_TEXELS)];
        let in_atlas = is_sorted || is_full && self.set_of(&key(self)).is_none();
        if in_atlas {
            self.check_atlases(&wanted)?;
        }

        let images = wanted.map(|it| it.map(|it| self.store(it, material, in_atlas)));
        let binding = if in_atlas {
            let users = &mut self.atlas_users[usize::from(is_sorted)];
            wanted.iter().flatten().for_each(|it| users[it.role as usize] += 1);
            Binding::Atlas
        } else {
            let key = key(self);
            let slot = self
                .set_of(&key)
                .unwrap_or_else(|| self.sets.insert(Set { key, users: 0, group: None }).slot);
            self.sets[slot].users += 1;
            Binding::Array(slot)
        };
        Ok(TextureUse { images, binding, is_sorted })
    }

    /// The array that has an image, or else one with room for it.
    fn array_for(&self, it: Wanted<'_>) -> Option<u32> {
        let has_room = |pool: &Pool| {
            (pool.image_size, pool.encoding) == (Some(it.size), it.role.encoding())
                && pool.needed < self.most_layers(it.size)
        };
        (self.known.get(&it.key(false)).map(|&image| self.images[image].pool))
            .or_else(|| self.pools.iter().find(|(_, pool)| has_room(pool)).map(|(key, _)| key.slot))
    }

    fn set_of(&self, key: &SetKey) -> Option<u32> {
        self.sets.iter().find(|(_, set)| set.key == *key).map(|(key, _)| key.slot)
    }

    fn check_atlases(&self, wanted: &[Option<Wanted<'_>>]) -> Result<(), Error> {
        let side = 1u64 << self.limits.max_texture_dimension_2d.ilog2();
        // However badly cells fit together, they fill a quarter of their layers.
        let limit = side * side * u64::from(self.limits.max_texture_array_layers - 1) / 4;
        let mut needed = ATLASES.map(|atlas| self.pools[atlas].needed);
        for it in wanted.iter().flatten().filter(|it| !self.known.contains_key(&it.key(true))) {
            let atlas = it.role.encoding() as u32;
            needed[atlas as usize] += self.pools[atlas].room_for(it.size);
        }
        let too_many = needed.into_iter().find(|&needed| needed > limit);
        too_many.map_or(Ok(()), |needed| Err(Error::Limit { what: "the atlas, in texels,", needed, limit }))
    }

    fn store(&mut self, it: Wanted<'_>, material: u32, in_atlas: bool) -> u32 {
        let (Wanted { texture, role, size }, encoding) = (it, it.role.encoding());
        let pool = if in_atlas { Some(encoding as u32) } else { self.array_for(it) };
        let pool = pool.unwrap_or_else(|| self.pools.insert(Pool::new(Some(size), encoding)).slot);
        let image = *self.known.entry(it.key(in_atlas)).or_insert_with(|| {
            let (source, waiting) =
                (Arc::downgrade(&texture.image), Some(Pixels::new(texture.image.clone())));
            let image = StoredImage { source, waiting, size, pool, origin: None, users: BTreeSet::new() };
            let (slot, pool) = (self.images.insert(image).slot, &mut self.pools[pool]);
            pool.images.insert(slot);
            pool.needed += pool.room_for(size);
            self.waiting.insert(slot);
            slot
        });
        self.images[image].users.insert((material, role));
        // It may have gone up long ago, for another material.
        self.placed.insert(image);
        self.changed_pools.insert(pool);
        image
    }

    /// One is kept back for the spare layer that GL may need.
    fn most_layers(&self, [width, height]: [u32; 2]) -> u64 {
        (ARRAY_BYTES / (u64::from(width) * u64::from(height) * 4))
            .clamp(1, u64::from(self.limits.max_texture_array_layers.min(1024)) - 1)
    }

    pub(crate) fn release(&mut self, used: TextureUse, material: u32) {
        if let Binding::Array(slot) = used.binding {
            self.sets[slot].users -= 1;
            if self.sets[slot].users == 0 {
                self.sets.remove(slot);
            }
        }
        for (role, image) in Role::ALL.into_iter().zip(used.images) {
            let Some(image) = image else { continue };
            self.atlas_users[usize::from(used.is_sorted)][role as usize] -=
                u32::from(used.binding == Binding::Atlas);
            self.images[image].users.remove(&(material, role));
            if self.images[image].users.is_empty() {
                self.forget(image, role.encoding());
            }
        }
    }

    fn forget(&mut self, slot: u32, encoding: Encoding) {
        let image = self.images.remove(slot);
        let in_atlas = ATLASES.contains(&image.pool);
        self.known.remove(&(image.source.as_ptr() as usize, encoding, in_atlas));
        self.waiting.remove(&slot);
        self.placed.remove(&slot);
        let pool = &mut self.pools[image.pool];
        pool.images.remove(&slot);
        pool.needed -= pool.room_for(image.size);
        image.origin.into_iter().for_each(|origin| pool.give_back(image.size, origin));
        self.changed_pools.insert(image.pool);
        if pool.images.is_empty() && !in_atlas {
            self.pools.remove(image.pool);
            self.changed_pools.remove(&image.pool);
        }
    }

    /// Journals the uploads of waiting images until they come to `most` bytes, and says whether any are
    /// left. A pool's texture is made when its first image goes up, and each image's pixels are let go.
    pub(crate) fn upload(&mut self, journal: &mut Journal, most: u64) -> bool {
        let mut bytes = 0;
        while bytes < most
            && let Some(&slot) = self.waiting.first()
        {
            let image = &mut self.images[slot];
            let pool = image.pool;
            image.origin = image.origin.or_else(|| self.pools[pool].take(image.size));
            if image.origin.is_none() {
                self.repack(journal, pool, true);
            }
            let image = &mut self.images[slot];
            if let (Some(place), Some(mut pixels)) = (image.place(&self.pools[pool]), image.waiting.take()) {
                bytes += self.mipmaps.upload(journal, &mut pixels, &place, most < u64::MAX);
                image.waiting = Some(pixels).filter(|pixels| !pixels.are_sent());
            }
            if image.waiting.is_none() {
                self.waiting.remove(&slot);
            }
        }
        !self.waiting.is_empty()
    }

    /// Journals the uploads, and calls `moved` with each material and role whose texture has a new layer, origin and size.
    pub(crate) fn flush(&mut self, journal: &mut Journal, mut moved: impl FnMut(u32, Role, [u32; 3])) {
        self.upload(journal, u64::MAX);
        let is_changed = !self.changed_pools.is_empty();
        for slot in std::mem::take(&mut self.changed_pools) {
            let pool = &self.pools[slot];
            let is_sparse = pool.needed.max(1) * 4 < pool.capacity;
            if pool.texture.is_none() || is_sparse {
                self.repack(journal, slot, !is_sparse);
            }
        }
        if is_changed {
            self.bind();
        }
        for slot in std::mem::take(&mut self.placed) {
            let image = &self.images[slot];
            let Some(origin) = image.origin else { continue };
            let words = [origin.z, origin.x | origin.y << 16, image.size[0] | image.size[1] << 16];
            image.users.iter().for_each(|&(material, role)| moved(material, role, words));
        }
    }

    /// Moves a pool's images to a new texture, with no gaps. One that has grown before gets room to spare.
    fn repack(&mut self, journal: &mut Journal, slot: u32, grows: bool) {
        let most = self.pools[slot].image_size.map_or(u64::MAX, |size| self.most_layers(size));
        let pool = &mut self.pools[slot];
        let uploaded = |image: &StoredImage| {
            image.place(pool).filter(|_| image.waiting.as_ref().is_none_or(Pixels::are_begun))
        };
        let mut images: Vec<_> = pool
            .images
            .iter()
            .map(|&image| (self.images[image].size, image, uploaded(&self.images[image])))
            .collect();
        images.sort_by_key(|&([width, height], ..)| std::cmp::Reverse([height, width]));
        let spare = if grows && images.iter().any(|(.., from)| from.is_some()) { pool.needed / 2 } else { 0 };
        let sizes: Vec<_> = images.iter().map(|&(size, ..)| size).collect();
        pool.replace(&self.device, &sizes, (pool.needed + spare).min(most));
        for (size, image, from) in images {
            let image = &mut self.images[image];
            image.origin = pool.take(size);
            if let Some((from, to)) = from.zip(image.place(pool)) {
                mipmap::copy(journal, from, to);
            }
        }
        self.placed.extend(&pool.images);
        self.atlas_group.take_if(|_| ATLASES.contains(&slot));
        for set in self.sets.values_mut() {
            set.group.take_if(|_| set.key.iter().flatten().any(|&(pool, _)| pool == slot));
        }
    }

    /// Makes the bind groups that are lacking. A role that is not in use is bound to one that is.
    fn bind(&mut self) {
        let mut group = |key: SetKey| {
            let spare = key.into_iter().flatten().next()?;
            let pairs = key[..BOUND_ROLES].iter().map(|bound| bound.unwrap_or(spare));
            let pairs: Option<Vec<_>> =
                pairs.map(|(pool, sampler)| Some((self.pools[pool].texture.as_deref()?, sampler))).collect();
            Some(self.samplers.group(&self.device, &self.layout, &pairs?))
        };
        if self.atlas_group.is_none() {
            self.atlas_group =
                group(Role::ALL.map(|role| Some((role.encoding() as u32, Default::default()))));
        }
        self.sets.values_mut().filter(|set| set.group.is_none()).for_each(|set| set.group = group(set.key));
    }

    /// What a bin's pipeline must sample.
    pub(crate) fn sampling(&self, binding: Binding, is_sorted: bool) -> Sampling {
        match binding {
            Binding::Nothing => Sampling::default(),
            Binding::Atlas => {
                Sampling::new(true, self.atlas_users[usize::from(is_sorted)].map(|users| users > 0))
            }
            Binding::Array(slot) => self.sets.key(slot).map_or_else(Sampling::default, |_| {
                Sampling::new(false, self.sets[slot].key.map(|bound| bound.is_some()))
            }),
        }
    }

    /// The bind group of a binding, once it has been flushed. Bins that need none take the atlas's.
    pub(crate) fn group(&self, binding: Binding) -> Option<&wgpu::BindGroup> {
        match binding {
            Binding::Array(slot) => self.sets.key(slot).and_then(|_| self.sets[slot].group.as_ref()),
            _ => self.atlas_group.as_ref(),
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        let textures = self.pools.iter().filter_map(|(_, pool)| pool.texture.as_ref());
        textures.map(|texture| texture.format().theoretical_memory_footprint(texture.size()) * 4 / 3).sum()
    }
}
