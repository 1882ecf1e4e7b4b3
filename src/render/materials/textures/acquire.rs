//! Decides how and where a material's textures are stored.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::array::{Footprint, Layout, TextureArray};
use super::blocks::Blocks;
use super::packing::area;
use super::set::{Binding, MOST_SETS, ROLES, Role, Set, SetKey, sampler_of};
use super::upload::{self, Pixels};
use super::{ATLASES, ImageKey, StoredImage, TextureUse, Textures};
use crate::core::error::Error;
use crate::render::materials::image::Source;
use crate::render::materials::material::Texture;

/// With this many sets bound, further materials of small images go to the atlases, and with the second number all do.
const MOST_BINDINGS: [u32; 2] = [24, 96];
const SMALL_TEXELS: u64 = 512 * 512;

/// A texture that a material asks for.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    texture: &'a Texture,
    role: Role,
    size: [u32; 2],
    blocks: Option<Blocks>,
}

impl Wanted<'_> {
    fn key(self, in_atlas: bool) -> ImageKey {
        (Arc::as_ptr(&self.texture.image) as usize, self.role.encoding(), in_atlas)
    }
}

impl Textures {
    /// Finds a material's textures their arrays and a binding. Their pixels go up at the next flush.
    pub(crate) fn acquire(
        &mut self,
        textures: [Option<&Texture>; ROLES],
        material: u32,
        is_sorted: bool,
    ) -> Result<TextureUse, Error> {
        let has_pixels = |texture: &&Texture| {
            !matches!(texture.image.source, Source::Blocks { .. } | Source::Adopted { .. })
        };
        let is_sorted_with_rest = is_sorted && textures.iter().flatten().all(has_pixels);
        if is_sorted && !is_sorted_with_rest && textures[Role::Transmission as usize].is_some() {
            return Err(Error::Invalid(
                "a material with a transmission map needs plain pixels in all its images".into(),
            ));
        }
        let mut wanted = [None; ROLES];
        for (role, texture) in Role::ALL.into_iter().zip(textures) {
            wanted[role as usize] =
                texture.map(|texture| self.want(texture, role, is_sorted_with_rest)).transpose()?;
        }
        let Some(texels) = wanted.iter().flatten().map(|it| area(it.size)).max() else {
            return Ok(TextureUse { images: [None; ROLES], binding: Binding::Nothing, is_sorted });
        };
        let key = |textures: &Self| -> SetKey {
            wanted.map(|it| it.map(|it| (textures.array_for(it).unwrap_or(u32::MAX), sampler_of(it.texture))))
        };
        let is_full = self.sets.len() >= MOST_BINDINGS[usize::from(texels > SMALL_TEXELS)];
        // A surface that is not sorted can always have a set of its own, so a full atlas does not refuse it.
        let are_pixels =
            wanted.iter().flatten().all(|it| it.blocks.is_none() && !it.texture.image.is_adopted());
        let in_atlas = match is_sorted_with_rest {
            true => self.reserve_in_atlases(&wanted).map(|()| true)?,
            false => {
                is_full
                    && are_pixels
                    && self.set_of(&key(self)).is_none()
                    && self.reserve_in_atlases(&wanted).is_ok()
            }
        };
        if !in_atlas && self.sets.next_slot() >= MOST_SETS {
            return Err(Error::Limit {
                what: "the scene, in sets of textures,",
                needed: u64::from(MOST_SETS) + 1,
                limit: MOST_SETS.into(),
            });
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
                .unwrap_or_else(|| self.sets.insert(Set { key, users: 0, bind_group: None }).slot);
            self.sets[slot].users += 1;
            Binding::Set(slot)
        };
        Ok(TextureUse { images, binding, is_sorted })
    }

    /// Checks a texture, and says how it is to be stored.
    fn want<'a>(&self, texture: &'a Texture, role: Role, as_pixels: bool) -> Result<Wanted<'a>, Error> {
        if texture.wrap.contains(&wgpu::AddressMode::ClampToBorder) {
            return Err(Error::Invalid("a texture cannot clamp to a border".into()));
        }
        let image = &texture.image;
        let whole = Wanted { texture, role, size: [image.width, image.height], blocks: None };
        if image.is_adopted() {
            let own = self.adopted.of(image).ok_or(Error::Stale("adopted texture"))?;
            return Ok(Wanted { size: [own.width(), own.height()], ..whole });
        }
        let blocks = match self.known.get(&whole.key(false)) {
            _ if as_pixels => None,
            Some(&known) => self.images[known].footprint.blocks,
            None => Blocks::of(image, role.encoding(), self.device.features(), self.limits)?,
        };
        let size = if blocks.is_some() { whole.size } else { upload::stored_size(image, self.limits)? };
        Ok(Wanted { size, blocks, ..whole })
    }

    /// The array of whole layers that has an image, or else one with a layer for it.
    fn array_for(&self, it: Wanted<'_>) -> Option<u32> {
        let has_layer = |array: &TextureArray| {
            !it.texture.image.is_adopted()
                && array.has_layer_for(it.size, it.blocks, it.role.encoding(), self.limits)
        };
        (self.known.get(&it.key(false)).map(|&image| self.images[image].array))
            .or_else(|| self.arrays.iter().find(|(_, array)| has_layer(array)).map(|(key, _)| key.slot))
    }

    fn set_of(&self, key: &SetKey) -> Option<u32> {
        self.sets.iter().find(|(_, set)| set.key == *key).map(|(key, _)| key.slot)
    }

    /// Makes sure of space in the atlases for the images that they lack, or changes nothing.
    fn reserve_in_atlases(&mut self, wanted: &[Option<Wanted<'_>>]) -> Result<(), Error> {
        let lacking: HashMap<_, _> = (wanted.iter().flatten())
            .map(|it| (it.key(true), Footprint::new(it.size, true).size))
            .filter(|(key, _)| !self.known.contains_key(key))
            .collect();
        let mut grown = Vec::new();
        for atlas in ATLASES {
            let array = &self.arrays[atlas];
            let sizes = lacking.iter().filter(|((_, encoding, _), _)| *encoding == array.encoding);
            if let Layout::Atlas(rectangles) = &array.layout {
                grown.push((atlas, rectangles.with(sizes.map(|(_, &size)| size), self.limits)?));
            }
        }
        grown.into_iter().for_each(|(atlas, all)| self.arrays[atlas].layout = Layout::Atlas(all));
        Ok(())
    }

    fn store(&mut self, it: Wanted<'_>, material: u32, in_atlas: bool) -> u32 {
        let (Wanted { texture, role, size, blocks }, encoding) = (it, it.role.encoding());
        let adopted = self.adopted.of(&texture.image);
        let layout = || adopted.cloned().map_or(Layout::Layers(size, blocks), Layout::Adopted);
        let array = if in_atlas { Some(encoding as u32) } else { self.array_for(it) };
        let array = array.unwrap_or_else(|| self.arrays.insert(TextureArray::new(layout(), encoding)).slot);
        let image = *self.known.entry(it.key(in_atlas)).or_insert_with(|| {
            let footprint =
                blocks.map_or(Footprint::new(size, in_atlas), |blocks| Footprint::of_blocks(size, blocks));
            let image = StoredImage {
                source: Arc::downgrade(&texture.image),
                waiting: adopted.is_none().then(|| Pixels::new(texture.image.clone())),
                size,
                footprint,
                array,
                origin: adopted.map(|_| wgpu::Origin3d::ZERO),
                users: BTreeSet::new(),
            };
            let slot = self.images.insert(image).slot;
            self.arrays[array].images.insert(slot);
            self.arrays[array].texels += area(footprint.size);
            match adopted {
                Some(_) => self.adopted_arrays.insert(array),
                None => self.waiting.insert(slot),
            };
            slot
        });
        self.images[image].users.insert((material, role));
        // It may have gone up long ago, for another material.
        self.placed.insert(image);
        self.changed_arrays.insert(array);
        image
    }
}
