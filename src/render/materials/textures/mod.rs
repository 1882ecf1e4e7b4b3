//! Every material's textures, in a few array textures.
//!
//! WebGPU has no bindless textures, so each *set* of arrays and samplers that a material needs is a bin of its own.

mod acquire;
pub(crate) mod adopted;
mod array;
pub(crate) mod blocks;
mod limits;
mod mipmap;
pub(crate) mod set;
mod stretch;
mod upload;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

use self::adopted::Adopted;
use self::array::{Storage, TextureArray};
use self::limits::TextureLimits;
use self::mipmap::Mipmaps;
use self::set::{Binding, Encoding, ROLES, Role, Roles, Samplers, Set, SetKey};
use self::upload::{Pixels, Place, Uploads};
use crate::core::error::Error;
use crate::core::slots::Slots;
use crate::gpu::compat::texture_descriptor;
use crate::gpu::journal::Journal;
use crate::render::materials::image::Image;

struct StoredImage {
    /// Keeps the address that the image is known by from being reused, without keeping its pixels.
    source: Weak<Image>,
    /// Its pixels, until they are uploaded.
    waiting: Option<Pixels>,
    encoding: Encoding,
    /// Whether it holds colours, and any of them is not opaque.
    has_alpha: bool,
    storage: Storage,
    array: u32,
    layer: Option<u32>,
    /// The materials that have it, and as what.
    users: BTreeSet<(u32, Role)>,
}

impl StoredImage {
    fn place(&self, array: &TextureArray) -> Option<Place> {
        Some(Place { texture: array.texture.clone()?, layer: self.layer?, storage: self.storage })
    }
}

/// What a material holds of the textures.
#[derive(Clone, Copy)]
pub(crate) struct TextureUse {
    images: [Option<u32>; ROLES],
    pub(crate) binding: Binding,
}

impl TextureUse {
    /// A number that is the same for as long as the role has the same image.
    pub(crate) fn image(&self, role: Role) -> Option<u32> {
        self.images[role as usize]
    }
}

/// An image's address, and how it is read.
type ImageKey = (usize, Encoding);

pub(crate) struct Textures {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: TextureLimits,
    pub(crate) layout: wgpu::BindGroupLayout,
    mipmaps: Mipmaps,
    adopted: Adopted,
    /// The arrays that are textures of the host's.
    adopted_arrays: BTreeSet<u32>,
    images: Slots<StoredImage>,
    known: HashMap<ImageKey, u32>,
    arrays: Slots<TextureArray>,
    changed_arrays: BTreeSet<u32>,
    /// The images that have not been uploaded.
    waiting: BTreeSet<u32>,
    /// The images whose materials have not been told where they are.
    placed: BTreeSet<u32>,
    sets: Slots<Set>,
    samplers: Samplers,
    /// What a bin that samples nothing is drawn with.
    blank: wgpu::BindGroup,
    _blank_texel: crate::gpu::owned::Owned<wgpu::Texture>,
}

impl Textures {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let limits = TextureLimits::new(&device.limits(), device.adapter_info().backend);
        let (layout, mut samplers) = (set::layout(device), Samplers::default());
        let size = wgpu::Extent3d { depth_or_array_layers: limits.layers_to_make(1), ..Default::default() };
        let (format, usage) = (Encoding::Data.format(), wgpu::TextureUsages::TEXTURE_BINDING);
        let texel = device.create_texture(&texture_descriptor("occlux blank", size, format, usage));
        Self {
            device: device.clone(),
            queue: queue.clone(),
            limits,
            blank: samplers.bind_group(device, &layout, &[(&texel, Default::default()); ROLES]),
            _blank_texel: texel.into(),
            layout,
            mipmaps: Mipmaps::new(device),
            adopted: Adopted::default(),
            adopted_arrays: BTreeSet::new(),
            images: Slots::new("image"),
            known: HashMap::new(),
            arrays: Slots::new("array"),
            changed_arrays: BTreeSet::new(),
            waiting: BTreeSet::new(),
            placed: BTreeSet::new(),
            sets: Slots::new("binding"),
            samplers,
        }
    }

    pub(crate) fn adopt(&mut self, texture: &wgpu::Texture) -> Result<Arc<Image>, Error> {
        self.adopted.add(&self.device, texture)
    }

    /// Whether any material has a texture of the host's.
    pub(crate) fn has_adopted(&self) -> bool {
        !self.adopted_arrays.is_empty()
    }

    /// Whether any material has this one.
    pub(crate) fn read(&self, texture: &wgpu::Texture) -> bool {
        self.adopted_arrays.iter().any(|&array| self.arrays[array].bound() == Some(texture))
    }

    /// `successor` is what the same material has acquired in its place, if anything.
    pub(crate) fn release(&mut self, used: TextureUse, material: u32, successor: Option<TextureUse>) {
        if let Binding::Set(slot) = used.binding {
            self.sets[slot].users -= 1;
            if self.sets[slot].users == 0 {
                self.sets.remove(slot);
            }
        }
        for (role, image) in Role::ALL.into_iter().zip(used.images) {
            let Some(image) = image else { continue };
            if successor.is_some_and(|successor| successor.image(role) == Some(image)) {
                continue;
            }
            self.images[image].users.remove(&(material, role));
            if self.images[image].users.is_empty() {
                self.forget(image);
            }
        }
    }

    fn forget(&mut self, slot: u32) {
        let image = self.images.remove(slot);
        self.known.remove(&(image.source.as_ptr() as usize, image.encoding));
        self.waiting.remove(&slot);
        self.placed.remove(&slot);
        let array = &mut self.arrays[image.array];
        array.remove(slot, image.layer);
        self.changed_arrays.insert(image.array);
        if array.images.is_empty() {
            self.arrays.remove(image.array);
            self.changed_arrays.remove(&image.array);
            self.adopted_arrays.remove(&image.array);
        }
    }

    /// Journals the uploads of waiting images until they come to `most` bytes, and says whether any are
    /// left. An array's texture is made when its first image goes up, and each image's pixels are let go.
    pub(crate) fn upload(&mut self, journal: &mut Journal, most: u64) -> bool {
        let mut uploads = Uploads::default();
        while uploads.bytes < most
            && let Some(&slot) = self.waiting.first()
        {
            let image = &mut self.images[slot];
            let array = image.array;
            image.layer = image.layer.or_else(|| self.arrays[array].take());
            if image.layer.is_none() {
                self.repack(&mut uploads, array, true);
            }
            let image = &mut self.images[slot];
            if let (Some(place), Some(mut pixels)) = (image.place(&self.arrays[array]), image.waiting.take())
            {
                if let Some(blocks) = image.storage.blocks().filter(|_| self.limits.is_gl) {
                    upload::write_blocks(&self.queue, &pixels, blocks, &place);
                    uploads.bytes += blocks.staging_bytes(image.storage.size);
                } else {
                    uploads.add(&self.mipmaps, &mut pixels, &place, most < u64::MAX);
                    image.waiting = Some(pixels).filter(|pixels| !pixels.are_sent());
                }
            }
            if image.waiting.is_none() {
                self.waiting.remove(&slot);
            }
        }
        uploads.journal(&self.mipmaps, journal);
        !self.waiting.is_empty()
    }

    /// Journals the uploads, and calls `moved` with each material and role whose texture has a new layer and size.
    pub(crate) fn flush(&mut self, journal: &mut Journal, mut moved: impl FnMut(u32, Role, [u32; 2])) {
        self.adopted.drop_unused();
        self.upload(journal, u64::MAX);
        let (is_changed, mut moves) = (!self.changed_arrays.is_empty(), Uploads::default());
        for slot in std::mem::take(&mut self.changed_arrays) {
            if self.arrays[slot].bound().is_none() || self.arrays[slot].is_sparse() {
                self.repack(&mut moves, slot, false);
            }
        }
        moves.journal(&self.mipmaps, journal);
        if is_changed {
            self.bind();
        }
        for slot in std::mem::take(&mut self.placed) {
            let image = &self.images[slot];
            let (Some(layer), [width, height]) = (image.layer, image.storage.size) else { continue };
            let words = [layer, width | height << 16];
            image.users.iter().for_each(|&(material, role)| moved(material, role, words));
        }
    }

    /// Moves an array's images to a new texture, with no gaps. One that has grown before gets space to spare.
    fn repack(&mut self, uploads: &mut Uploads, slot: u32, grows: bool) {
        let array = &mut self.arrays[slot];
        let uploaded = |image: &StoredImage| {
            image.place(array).filter(|_| image.waiting.as_ref().is_none_or(Pixels::are_begun))
        };
        let images: Vec<_> =
            array.images.iter().map(|&image| (image, uploaded(&self.images[image]))).collect();
        let has_grown = grows && images.iter().any(|(_, from)| from.is_some());
        array.replace(&self.device, self.limits, if has_grown { images.len().div_ceil(2) as u32 } else { 0 });
        for (image, from) in images {
            let image = &mut self.images[image];
            image.layer = array.take();
            if let Some((from, to)) = from.zip(image.place(array)) {
                uploads.relocate(from, to);
            }
        }
        self.placed.extend(&array.images);
        for set in self.sets.values_mut() {
            set.bind_group.take_if(|_| set.key.iter().flatten().any(|&(array, _)| array == slot));
        }
    }

    /// Makes the bind groups that are lacking. A role that is not in use is bound to one that is.
    fn bind(&mut self) {
        let mut bind_group = |key: SetKey| {
            let spare = key.into_iter().flatten().next()?;
            let pairs = key.iter().map(|bound| bound.unwrap_or(spare));
            let pairs: Option<Vec<_>> =
                pairs.map(|(array, sampler)| Some((self.arrays[array].bound()?, sampler))).collect();
            Some(self.samplers.bind_group(&self.device, &self.layout, &pairs?))
        };
        self.sets
            .values_mut()
            .filter(|set| set.bind_group.is_none())
            .for_each(|set| set.bind_group = bind_group(set.key));
    }

    /// A binding's bind group and what a pipeline must sample from it, once it has been flushed.
    pub(crate) fn bound(&self, binding: Binding) -> Option<(&wgpu::BindGroup, Roles)> {
        let Binding::Set(slot) = binding else { return Some((&self.blank, Roles::default())) };
        let set = self.sets.key(slot).map(|_| &self.sets[slot])?;
        Some((set.bind_group.as_ref()?, Roles::new(set.key.map(|bound| bound.is_some()))))
    }

    pub(crate) fn bytes(&self) -> u64 {
        let textures = self.arrays.iter().filter_map(|(_, array)| array.texture.as_ref());
        let finest = |texture: &wgpu::Texture| texture.format().theoretical_memory_footprint(texture.size());
        textures.map(|texture| finest(texture) * if texture.mip_level_count() > 1 { 4 } else { 3 } / 3).sum()
    }
}
