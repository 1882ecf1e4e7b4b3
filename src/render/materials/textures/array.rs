//! One array texture, which has a layer for each of its images.

use std::collections::BTreeSet;

use wgpu::{Extent3d, TextureFormat, TextureUsages};

use super::blocks::Blocks;
use super::limits::TextureLimits;
use super::set::Encoding;
use crate::gpu::compat::texture_descriptor;
use crate::gpu::owned::Owned;

/// An array holds no more bytes than this, unless one image does, so that growing it never copies much.
const MOST_BYTES: u64 = 64 << 20;

pub(super) fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

/// How an image is stored. Those that are stored alike can share an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Storage {
    pub(super) size: [u32; 2],
    pub(super) format: TextureFormat,
    pub(super) mip_levels: u32,
}

impl Storage {
    pub(super) fn of_pixels(size: [u32; 2], encoding: Encoding) -> Self {
        Self { size, format: encoding.format(), mip_levels: size[0].max(size[1]).max(1).ilog2() + 1 }
    }

    pub(super) fn of_blocks(size: [u32; 2], Blocks { format, mip_levels }: Blocks) -> Self {
        Self { size, format, mip_levels }
    }

    pub(super) fn blocks(self) -> Option<Blocks> {
        self.format.is_compressed().then_some(Blocks { format: self.format, mip_levels: self.mip_levels })
    }

    /// How many such images share an array.
    fn most_images(self, limits: TextureLimits) -> u32 {
        // wgpu cannot copy compressed texels on GL, so an array of them could not grow there.
        if self.blocks().is_some() && limits.is_gl {
            return 1;
        }
        let bytes = self.blocks().map_or(area(self.size) * 4, |blocks| blocks.staging_bytes(self.size));
        ((MOST_BYTES / bytes) as u32).clamp(1, 1023).min(limits.most_layers(self.size))
    }
}

pub(super) struct TextureArray {
    storage: Storage,
    /// A texture of the host's, which is then its one image.
    adopted: Option<wgpu::Texture>,
    pub(super) images: BTreeSet<u32>,
    pub(super) texture: Option<Owned<wgpu::Texture>>,
    free_layers: Vec<u32>,
}

impl TextureArray {
    pub(super) fn new(storage: Storage, adopted: Option<wgpu::Texture>) -> Self {
        Self { storage, adopted, images: BTreeSet::new(), texture: None, free_layers: Vec::new() }
    }

    /// Whether it can take one more image that is stored like this.
    pub(super) fn has_layer_for(&self, storage: Storage, limits: TextureLimits) -> bool {
        self.adopted.is_none()
            && self.storage == storage
            && self.images.len() < storage.most_images(limits) as usize
    }

    /// What a bind group takes.
    pub(super) fn bound(&self) -> Option<&wgpu::Texture> {
        self.adopted.as_ref().or(self.texture.as_deref())
    }

    pub(super) fn is_sparse(&self) -> bool {
        self.free_layers.len() > 3 * self.images.len()
    }

    /// Finds a layer in the texture as it is.
    pub(super) fn take(&mut self) -> Option<u32> {
        self.free_layers.pop()
    }

    /// Takes out an image, which has a `layer` if it was given one.
    pub(super) fn remove(&mut self, image: u32, layer: Option<u32>) {
        self.images.remove(&image);
        self.free_layers.extend(layer);
    }

    /// Starts again with an empty texture, which has a layer for each image and, as far as the limits allow, `spare` more.
    pub(super) fn replace(&mut self, device: &wgpu::Device, limits: TextureLimits, spare: u32) {
        let Storage { size: [width, height], format, mip_levels } = self.storage;
        let layers = (self.images.len() as u32 + spare).min(self.storage.most_images(limits));
        let size = Extent3d { width, height, depth_or_array_layers: limits.layers_to_make(layers) };
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: mip_levels,
            ..texture_descriptor("occlux images", size, format, usage)
        });
        (self.texture, self.free_layers) = (Some(texture.into()), (0..layers).rev().collect());
    }
}
