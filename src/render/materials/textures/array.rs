//! One array texture and the places of the images in it.

use std::collections::{BTreeMap, BTreeSet};

use wgpu::{Extent3d, Origin3d, TextureUsages};

use super::blocks::Blocks;
use super::limits::TextureLimits;
use super::packing::{Rectangles, Shelves, area};
use super::set::Encoding;
use super::strip::{folded_size, is_strip};
use crate::gpu::compat::texture_descriptor;
use crate::gpu::owned::Owned;

/// An array of whole layers holds no more bytes than this, unless one image does, so that growing it never
/// copies much.
const MOST_LAYERED_BYTES: u64 = 64 << 20;

pub(super) enum Layout {
    /// Every image has this size and a layer of its own, so a sampler can filter it. All are compressed alike, or none is.
    Layers([u32; 2], Option<Blocks>),
    /// One image, which is a texture of the host's.
    Adopted(wgpu::Texture),
    /// Images of any size lie side by side, and the shader filters them.
    Atlas(Rectangles),
}

/// The space that an image takes in an array.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub(super) size: [u32; 2],
    pub(super) mip_levels: usize,
    /// Whether the image is a [strip](super::strip) in an atlas.
    pub(super) is_folded: bool,
    pub(super) blocks: Option<Blocks>,
}

impl Footprint {
    pub(super) fn new(size: [u32; 2], in_atlas: bool) -> Self {
        if in_atlas && is_strip(size) {
            return Self { size: folded_size(size), mip_levels: 1, is_folded: true, blocks: None };
        }
        // In an atlas, a level whose shorter side is under a texel would overlap its neighbours.
        let side = if in_atlas { size[0].min(size[1]) } else { size[0].max(size[1]) };
        Self { size, mip_levels: side.ilog2() as usize + 1, is_folded: false, blocks: None }
    }

    pub(super) fn of_blocks(size: [u32; 2], blocks: Blocks) -> Self {
        Self { size, mip_levels: blocks.mip_levels as usize, is_folded: false, blocks: Some(blocks) }
    }
}

pub(super) struct TextureArray {
    pub(super) layout: Layout,
    pub(super) encoding: Encoding,
    pub(super) images: BTreeSet<u32>,
    /// The texels of its images' footprints.
    pub(super) texels: u64,
    /// The texels that the texture was made for.
    capacity: u64,
    pub(super) texture: Option<Owned<wgpu::Texture>>,
    shelves: Shelves,
    /// The places that have been given back, by size.
    free: BTreeMap<[u32; 2], Vec<Origin3d>>,
}

impl TextureArray {
    pub(super) fn new(layout: Layout, encoding: Encoding) -> Self {
        let (images, shelves, free) = Default::default();
        Self { layout, encoding, images, texels: 0, capacity: 0, texture: None, shelves, free }
    }

    /// Whether it can give a layer of its own to one more image of this kind.
    pub(super) fn has_layer_for(
        &self,
        size: [u32; 2],
        blocks: Option<Blocks>,
        encoding: Encoding,
        limits: TextureLimits,
    ) -> bool {
        matches!(self.layout, Layout::Layers(own, own_blocks) if (own, own_blocks) == (size, blocks))
            && self.encoding == encoding
            && self.images.len() < most_images(size, blocks, limits) as usize
    }

    /// What a bind group takes.
    pub(super) fn bound(&self) -> Option<&wgpu::Texture> {
        if let Layout::Adopted(texture) = &self.layout { Some(texture) } else { self.texture.as_deref() }
    }

    pub(super) fn is_sparse(&self) -> bool {
        self.texels.max(1) * 4 < self.capacity
    }

    /// Finds a place for a footprint in the texture as it is.
    pub(super) fn take(&mut self, size: [u32; 2]) -> Option<Origin3d> {
        let layers = self.texture.as_ref()?.depth_or_array_layers();
        let reused = self.free.get_mut(&size).and_then(Vec::pop);
        reused.or_else(|| self.shelves.take(size).filter(|origin| origin.z < layers))
    }

    /// Takes out an image, which has an `origin` if it was given a place.
    pub(super) fn remove(&mut self, image: u32, size: [u32; 2], origin: Option<Origin3d>) {
        self.images.remove(&image);
        self.texels -= area(size);
        self.free.entry(size).or_default().extend(origin);
        if let Layout::Atlas(rectangles) = &mut self.layout {
            rectangles.remove(size);
        }
    }

    /// Starts again with an empty texture. All its images fit if they are taken tallest first, and then widest
    /// first. As far as the limits allow, it has space for `spare` more texels.
    pub(super) fn replace(&mut self, device: &wgpu::Device, limits: TextureLimits, spare: u64) {
        let (layer_size, filled, most, blocks) = match &self.layout {
            &Layout::Layers(size, blocks) => {
                (size, self.images.len() as u32, most_images(size, blocks, limits), blocks)
            }
            Layout::Atlas(rectangles) => {
                let (size, filled) = rectangles.best_layout(limits);
                (size, filled, limits.most_layers(size), None)
            }
            Layout::Adopted(_) => return,
        };
        let spare_layers = (u64::from(filled) * spare).div_ceil(self.texels.max(1)) as u32;
        let layers = limits.layers_to_make((filled + spare_layers).min(most));
        let size = Extent3d { width: layer_size[0], height: layer_size[1], depth_or_array_layers: layers };
        let format = blocks.map_or(self.encoding.format(), |blocks| blocks.format);
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: blocks
                .map_or(size.max_mips(wgpu::TextureDimension::D2), |blocks| blocks.mip_levels),
            ..texture_descriptor("occlux images", size, format, usage)
        });
        self.texture = Some(texture.into());
        self.capacity = (self.texels + spare).min(area(layer_size) * u64::from(layers));
        (self.shelves, self.free) = (Shelves::new(layer_size), BTreeMap::new());
    }
}

/// How many images of one kind share an array.
fn most_images(size: [u32; 2], blocks: Option<Blocks>, limits: TextureLimits) -> u32 {
    // wgpu cannot copy compressed texels on GL, so an array of them could not grow there.
    if blocks.is_some() && limits.is_gl {
        return 1;
    }
    let bytes = blocks.map_or(area(size) * 4, |blocks| blocks.staging_bytes(size));
    ((MOST_LAYERED_BYTES / bytes) as u32).clamp(1, 1023).min(limits.most_layers(size))
}
