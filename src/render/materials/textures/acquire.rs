//! Decides how and where a material's textures are stored.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::array::{Storage, TextureArray};
use super::blocks::Blocks;
use super::set::{Binding, Encoding, MOST_SETS, ROLES, Role, Set, SetKey, sampler_of};
use super::upload::{self, Pixels};
use super::{ImageKey, StoredImage, TextureUse, Textures, stretch};
use crate::core::error::Error;
use crate::render::materials::image::Image;
use crate::render::materials::material::Texture;

/// With this many arrays, an image that would need yet another is stretched to a size that others can share.
const MANY_ARRAYS: u32 = 64;

/// A texture that a material asks for.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    texture: &'a Texture,
    role: Role,
    encoding: Encoding,
    storage: Storage,
}

fn key_of(image: &Arc<Image>, encoding: Encoding) -> ImageKey {
    (Arc::as_ptr(image) as usize, encoding)
}

impl Textures {
    /// Finds a material's textures their arrays and a binding. Their pixels go up at the next flush. `reads_alpha` is
    /// whether the base colour's alpha is coverage.
    pub(crate) fn acquire(
        &mut self,
        textures: [Option<&Texture>; ROLES],
        material: u32,
        reads_alpha: bool,
    ) -> Result<TextureUse, Error> {
        let mut wanted = [None; ROLES];
        for (role, texture) in Role::ALL.into_iter().zip(textures) {
            wanted[role as usize] =
                texture.map(|texture| self.want(texture, role, reads_alpha)).transpose()?;
        }
        if wanted.iter().all(Option::is_none) {
            return Ok(TextureUse { images: [None; ROLES], binding: Binding::Nothing });
        }
        if self.sets.next_slot() >= MOST_SETS {
            return Err(Error::Limit {
                what: "the scene, in sets of textures,",
                needed: u64::from(MOST_SETS) + 1,
                limit: MOST_SETS.into(),
            });
        }

        let images = wanted.map(|it| it.map(|it| self.store(it, material)));
        let key: SetKey =
            std::array::from_fn(|role| Some((self.images[images[role]?].array, sampler_of(textures[role]?))));
        let known = self.sets.iter().find(|(_, set)| set.key == key).map(|(key, _)| key.slot);
        let slot = known.unwrap_or_else(|| self.sets.insert(Set { key, users: 0, bind_group: None }).slot);
        self.sets[slot].users += 1;
        Ok(TextureUse { images, binding: Binding::Set(slot) })
    }

    /// Checks a texture, and says how it is to be stored.
    fn want<'a>(&self, texture: &'a Texture, role: Role, reads_alpha: bool) -> Result<Wanted<'a>, Error> {
        if texture.wrap.contains(&wgpu::AddressMode::ClampToBorder) {
            return Err(Error::Invalid("a texture cannot clamp to a border".into()));
        }
        let image = &texture.image;
        let encoding = match role {
            Role::BaseColor if reads_alpha && self.has_alpha(image) => Encoding::Coverage,
            _ if role.is_color() => Encoding::Color,
            _ => Encoding::Data,
        };
        let storage = if image.is_adopted() {
            let own = self.adopted.of(image).ok_or(Error::Stale("adopted texture"))?;
            Storage::of_pixels([own.width(), own.height()], encoding)
        } else if let Some(known) = self.stored(image, encoding) {
            known.storage
        } else if let Some(blocks) = Blocks::of(image, encoding, self.device.features(), self.limits)? {
            Storage::of_blocks([image.width, image.height], blocks)
        } else {
            self.storage_of_pixels(texture, encoding)?
        };
        Ok(Wanted { texture, role, encoding, storage })
    }

    fn stored(&self, image: &Arc<Image>, encoding: Encoding) -> Option<&StoredImage> {
        self.known.get(&key_of(image, encoding)).map(|&slot| &self.images[slot])
    }

    /// An image with none has the same mipmaps under any material, so one copy serves them all.
    fn has_alpha(&self, image: &Arc<Image>) -> bool {
        self.stored(image, Encoding::Color).map_or_else(|| image.has_alpha(), |stored| stored.has_alpha)
    }

    /// Each array is at least one draw, so a scene in which every image has a size of its own cannot keep them all.
    fn storage_of_pixels(&self, texture: &Texture, encoding: Encoding) -> Result<Storage, Error> {
        let own = Storage::of_pixels(upload::stored_size(&texture.image, self.limits)?, encoding);
        let shared = stretch::shared_size(own.size);
        let is_stretched = self.arrays.len() >= MANY_ARRAYS
            && self.array_with_layer_for(own).is_none()
            && texture.mag_filter == wgpu::FilterMode::Linear
            && own.size == [texture.image.width, texture.image.height]
            && upload::fits(shared, self.limits);
        Ok(if is_stretched { Storage::of_pixels(shared, encoding) } else { own })
    }

    fn array_with_layer_for(&self, storage: Storage) -> Option<u32> {
        self.arrays
            .iter()
            .find(|(_, array)| array.has_layer_for(storage, self.limits))
            .map(|(key, _)| key.slot)
    }

    fn store(&mut self, it: Wanted<'_>, material: u32) -> u32 {
        let key = key_of(&it.texture.image, it.encoding);
        let image = self.known.get(&key).copied().unwrap_or_else(|| self.store_new(it));
        self.known.insert(key, image);
        self.images[image].users.insert((material, it.role));
        // It may have gone up long ago, for another material.
        self.placed.insert(image);
        self.changed_arrays.insert(self.images[image].array);
        image
    }

    fn store_new(&mut self, Wanted { texture, encoding, storage, .. }: Wanted<'_>) -> u32 {
        let (image, adopted) = (&texture.image, self.adopted.of(&texture.image));
        let shared = self.array_with_layer_for(storage).filter(|_| adopted.is_none());
        let array =
            shared.unwrap_or_else(|| self.arrays.insert(TextureArray::new(storage, adopted.cloned())).slot);
        let stored = StoredImage {
            source: Arc::downgrade(image),
            waiting: adopted.is_none().then(|| Pixels::new(image.clone(), encoding)),
            encoding,
            has_alpha: encoding != Encoding::Data && image.has_alpha(),
            storage,
            array,
            layer: adopted.map(|_| 0),
            users: BTreeSet::new(),
        };
        let slot = self.images.insert(stored).slot;
        self.arrays[array].images.insert(slot);
        match adopted {
            Some(_) => self.adopted_arrays.insert(array),
            None => self.waiting.insert(slot),
        };
        slot
    }
}
