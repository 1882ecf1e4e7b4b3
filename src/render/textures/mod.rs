//! Every material's texture, in a few array textures. WebGPU has no bindless textures, so each array
//! with each sampler is a bin of its own. Sorted surfaces must share one bin, and use the atlas.

mod mipmap;
mod pool;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

use wgpu::{BindingResource, FilterMode, MipmapFilterMode};

use self::mipmap::Mipmaps;
use self::pool::Pool;
use super::material::{Image, Texture};
use crate::core::error::Error;
use crate::core::slots::Slots;
use crate::gpu::bind;
use crate::gpu::journal::Journal;

/// An array holds no more bytes than this, unless one image does, so that growing it never copies much.
const ARRAY_BYTES: u64 = 64 << 20;
/// With this many arrays bound, further small images go to the atlas, and with the second number all do.
const MOST_BINDINGS: [u32; 2] = [24, 96];
const SMALL_TEXELS: u64 = 512 * 512;
/// The slot of the atlas among the pools.
const ATLAS: u32 = 0;

/// What a bin binds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Binding {
    Nothing,
    Atlas,
    Array(u32),
}

impl Binding {
    pub(super) fn number(self) -> u32 {
        match self {
            Self::Nothing => 0,
            Self::Atlas => 1,
            Self::Array(slot) => slot + 2,
        }
    }

    pub(super) fn from_number(number: u32) -> Self {
        match number {
            0 => Self::Nothing,
            1 => Self::Atlas,
            _ => Self::Array(number - 2),
        }
    }
}

type SamplerKey = ([wgpu::AddressMode; 2], FilterMode, FilterMode);

struct StoredImage {
    /// Keeps the address that the image is known by from being reused, without keeping its pixels.
    source: Weak<Image>,
    /// Its pixels, until they are uploaded.
    waiting: Option<Arc<Image>>,
    size: [u32; 2],
    pool: u32,
    address: Option<u64>,
    materials: BTreeSet<u32>,
}

struct ArrayBinding {
    pool: u32,
    sampler: SamplerKey,
    users: u32,
    group: Option<wgpu::BindGroup>,
}

/// What a material holds of the textures.
#[derive(Clone, Copy)]
pub(super) struct TextureUse {
    image: u32,
    pub(super) binding: Binding,
}

pub(super) struct Textures {
    device: wgpu::Device,
    limits: wgpu::Limits,
    pub(super) layout: wgpu::BindGroupLayout,
    mipmaps: Mipmaps,
    images: Slots<StoredImage>,
    /// Each image's slot, by its address and whether it is in the atlas.
    known: HashMap<(usize, bool), u32>,
    pools: Slots<Pool>,
    changed_pools: BTreeSet<u32>,
    /// The images that have not been uploaded.
    waiting: BTreeSet<u32>,
    /// The images whose materials have not been told where they are.
    placed: BTreeSet<u32>,
    arrays: Slots<ArrayBinding>,
    atlas_group: Option<wgpu::BindGroup>,
}

impl Textures {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let types = [
            wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: wgpu::TextureViewDimension::D2Array,
                multisampled: false,
            },
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let mut pools = Slots::new("pool");
        pools.insert(Pool::new(None));
        Self {
            device: device.clone(),
            limits: device.limits(),
            layout: bind::layout(device, "occlux textures", wgpu::ShaderStages::FRAGMENT, &types),
            mipmaps: Mipmaps::new(device),
            images: Slots::new("image"),
            known: HashMap::new(),
            pools,
            changed_pools: [ATLAS].into(),
            waiting: BTreeSet::new(),
            placed: BTreeSet::new(),
            arrays: Slots::new("binding"),
            atlas_group: None,
        }
    }

    /// Finds a texture a pool and a binding. Its pixels go up at the next flush.
    pub(super) fn acquire(
        &mut self,
        texture: &Texture,
        material: u32,
        is_sorted: bool,
    ) -> Result<TextureUse, Error> {
        if texture.wrap.contains(&wgpu::AddressMode::ClampToBorder) {
            return Err(Error::Invalid("a texture cannot clamp to a border".into()));
        }
        let size = mipmap::stored_size(&texture.image, &self.limits)?;
        let (address, sampler) =
            (Arc::as_ptr(&texture.image) as usize, (texture.wrap, texture.mag_filter, texture.min_filter));
        let has_room = |pool: &Pool| pool.image_size == Some(size) && pool.needed < self.most_layers(size);
        let array = (self.known.get(&(address, false)).map(|&image| self.images[image].pool))
            .or_else(|| self.pools.iter().find(|(_, pool)| has_room(pool)).map(|(key, _)| key.slot));
        let bound = self
            .arrays
            .iter()
            .find(|(_, bound)| (Some(bound.pool), bound.sampler) == (array, sampler))
            .map(|(key, _)| key.slot);
        let is_large = u64::from(size[0]) * u64::from(size[1]) > SMALL_TEXELS;
        let in_atlas =
            is_sorted || bound.is_none() && self.arrays.len() >= MOST_BINDINGS[usize::from(is_large)];

        let (pool, binding) = if in_atlas {
            let (atlas, side) = (&self.pools[ATLAS], 1u64 << self.limits.max_texture_dimension_2d.ilog2());
            let more = if self.known.contains_key(&(address, true)) { 0 } else { atlas.room_for(size) };
            let (needed, limit) =
                (atlas.needed + more, side * side * u64::from(self.limits.max_texture_array_layers - 1));
            if needed > limit {
                return Err(Error::Limit { what: "the atlas, in texels,", needed, limit });
            }
            (ATLAS, Binding::Atlas)
        } else {
            let pool = array.unwrap_or_else(|| self.pools.insert(Pool::new(Some(size))).slot);
            let slot = bound.unwrap_or_else(|| {
                self.arrays.insert(ArrayBinding { pool, sampler, users: 0, group: None }).slot
            });
            self.arrays[slot].users += 1;
            (pool, Binding::Array(slot))
        };
        let image = *self.known.entry((address, in_atlas)).or_insert_with(|| {
            let (source, waiting) = (Arc::downgrade(&texture.image), Some(texture.image.clone()));
            let slot = self
                .images
                .insert(StoredImage {
                    source,
                    waiting,
                    size,
                    pool,
                    address: None,
                    materials: BTreeSet::new(),
                })
                .slot;
            let pool = &mut self.pools[pool];
            pool.images.insert(slot);
            pool.needed += pool.room_for(size);
            self.waiting.insert(slot);
            slot
        });
        self.images[image].materials.insert(material);
        self.changed_pools.insert(pool);
        Ok(TextureUse { image, binding })
    }

    /// One is kept back for the spare layer that GL may need.
    fn most_layers(&self, [width, height]: [u32; 2]) -> u64 {
        (ARRAY_BYTES / (u64::from(width) * u64::from(height) * 4))
            .clamp(1, u64::from(self.limits.max_texture_array_layers.min(1024)) - 1)
    }

    pub(super) fn release(&mut self, used: TextureUse, material: u32) {
        if let Binding::Array(slot) = used.binding {
            self.arrays[slot].users -= 1;
            if self.arrays[slot].users == 0 {
                self.arrays.remove(slot);
            }
        }
        self.images[used.image].materials.remove(&material);
        if !self.images[used.image].materials.is_empty() {
            return;
        }
        let image = self.images.remove(used.image);
        self.known.remove(&(image.source.as_ptr() as usize, image.pool == ATLAS));
        self.waiting.remove(&used.image);
        self.placed.remove(&used.image);
        let pool = &mut self.pools[image.pool];
        pool.images.remove(&used.image);
        pool.needed -= pool.room_for(image.size);
        image.address.into_iter().for_each(|address| pool.give_back(image.size, address));
        self.changed_pools.insert(image.pool);
        if pool.images.is_empty() && image.pool != ATLAS {
            self.pools.remove(image.pool);
            self.changed_pools.remove(&image.pool);
        }
    }

    /// Journals the uploads of waiting images until they come to `most` bytes, and says whether any are
    /// left. A pool's texture is made when its first image goes up, and each image's pixels are let go.
    pub(super) fn upload(&mut self, journal: &mut Journal, most: u64) -> bool {
        let mut bytes = 0;
        while bytes < most
            && let Some(slot) = self.waiting.pop_first()
        {
            let image = &mut self.images[slot];
            let pool = image.pool;
            image.address = image.address.or_else(|| self.pools[pool].take(image.size));
            if image.address.is_none() {
                self.repack(journal, pool, true);
            }
            let (image, pool) = (&mut self.images[slot], &self.pools[pool]);
            if let (Some(address), Some(texture), Some(pixels)) =
                (image.address, &pool.texture, image.waiting.take())
            {
                bytes += pixels.rgba.len() as u64;
                self.mipmaps.upload(journal, &pixels, image.size, texture, pool.origin(address));
            }
            self.placed.insert(slot);
        }
        !self.waiting.is_empty()
    }

    /// Journals the uploads, and calls `moved` with each material whose texture has a new layer, origin and size.
    pub(super) fn flush(&mut self, journal: &mut Journal, mut moved: impl FnMut(u32, [u32; 3])) {
        self.upload(journal, u64::MAX);
        for slot in std::mem::take(&mut self.changed_pools) {
            let pool = &self.pools[slot];
            let is_sparse = pool.needed.max(1) * 4 < pool.capacity();
            if pool.texture.is_none() || is_sparse {
                self.repack(journal, slot, !is_sparse);
            }
            self.bind(slot);
        }
        for slot in std::mem::take(&mut self.placed) {
            let image = &self.images[slot];
            let Some(address) = image.address else { continue };
            let origin = self.pools[image.pool].origin(address);
            let words = [origin.z, origin.x | origin.y << 16, image.size[0] | image.size[1] << 16];
            image.materials.iter().for_each(|&material| moved(material, words));
        }
    }

    /// Moves a pool's images to a new texture, with no gaps. One that has grown before gets room to spare.
    fn repack(&mut self, journal: &mut Journal, slot: u32, grows: bool) {
        let most = self.pools[slot].image_size.map_or(u64::MAX, |size| self.most_layers(size));
        let pool = &mut self.pools[slot];
        let uploaded = |image: &StoredImage| {
            image.address.filter(|_| image.waiting.is_none()).map(|address| pool.origin(address))
        };
        let mut images: Vec<_> = pool
            .images
            .iter()
            .map(|&image| (pool.room_for(self.images[image].size), image, uploaded(&self.images[image])))
            .collect();
        images.sort_by_key(|&(room, ..)| std::cmp::Reverse(room));
        let spare = if grows && images.iter().any(|(.., from)| from.is_some()) { pool.needed / 2 } else { 0 };
        let old = pool.texture.take();
        pool.replace(
            &self.device,
            (pool.needed + spare).min(most),
            images.first().map_or(1, |&(room, ..)| room),
        );
        for (_, image, from) in images {
            let image = &mut self.images[image];
            image.address = pool.take(image.size);
            if let (Some(old), Some(from), Some(new), Some(address)) =
                (&old, from, &pool.texture, image.address)
            {
                mipmap::copy(journal, (old, from), (new, pool.origin(address)), image.size);
            }
        }
        self.placed.extend(&pool.images);
        self.atlas_group.take_if(|_| slot == ATLAS);
        let stale: Vec<_> =
            self.arrays.iter().filter(|(_, bound)| bound.pool == slot).map(|(key, _)| key.slot).collect();
        stale.into_iter().for_each(|bound| self.arrays[bound].group = None);
    }

    /// Makes the bind groups that a pool lacks.
    fn bind(&mut self, slot: u32) {
        let Some(texture) = &self.pools[slot].texture else { return };
        let group = |(wrap, mag_filter, min_filter): SamplerKey| {
            let dimension = Some(wgpu::TextureViewDimension::D2Array);
            let view = texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
            let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wrap[0],
                address_mode_v: wrap[1],
                mag_filter,
                min_filter,
                mipmap_filter: if min_filter == FilterMode::Linear {
                    MipmapFilterMode::Linear
                } else {
                    MipmapFilterMode::Nearest
                },
                ..Default::default()
            });
            bind::group(
                &self.device,
                &self.layout,
                [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)],
            )
        };
        if slot == ATLAS {
            self.atlas_group.get_or_insert_with(|| group(Default::default()));
        }
        let unbound = self.arrays.iter().filter(|(_, bound)| bound.pool == slot && bound.group.is_none());
        for (bound, sampler) in unbound.map(|(key, bound)| (key.slot, bound.sampler)).collect::<Vec<_>>() {
            self.arrays[bound].group = Some(group(sampler));
        }
    }

    /// The bind group of a binding, once it has been flushed. Bins that need none take the atlas's.
    pub(super) fn group(&self, binding: Binding) -> Option<&wgpu::BindGroup> {
        match binding {
            Binding::Array(slot) => self.arrays.key(slot).and_then(|_| self.arrays[slot].group.as_ref()),
            _ => self.atlas_group.as_ref(),
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        let textures = self.pools.iter().filter_map(|(_, pool)| pool.texture.as_ref());
        textures.map(|texture| texture.format().theoretical_memory_footprint(texture.size()) * 4 / 3).sum()
    }
}
