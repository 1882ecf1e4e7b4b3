//! One array texture and the images in it.
//!
//! An *array* has images of one size, one to a layer. The *atlas* gives each image a square cell whose
//! side is a power of two. Cells lie along a Morton curve at multiples of their area, so they pack with
//! no gaps and stay apart at every mip level.

use std::collections::{BTreeMap, BTreeSet};

use wgpu::{Extent3d, Origin3d};

/// The atlas takes larger pages before it takes more layers than this.
const PREFERRED_LAYERS: u64 = 16;

pub(super) struct Pool {
    /// The size of every image, or `None` for the atlas.
    pub(super) image_size: Option<[u32; 2]>,
    pub(super) images: BTreeSet<u32>,
    /// The room that the images need, in layers or in texels of cells.
    pub(super) needed: u64,
    pub(super) texture: Option<wgpu::Texture>,
    /// Where the unused room starts, and the cells before it that are free, by area.
    end: u64,
    free: BTreeMap<u64, Vec<u64>>,
}

impl Pool {
    pub(super) fn new(image_size: Option<[u32; 2]>) -> Self {
        Self { image_size, images: BTreeSet::new(), needed: 0, texture: None, end: 0, free: BTreeMap::new() }
    }

    pub(super) fn room_for(&self, size: [u32; 2]) -> u64 {
        self.image_size.map_or(u64::from(size[0].max(size[1]).next_power_of_two()).pow(2), |_| 1)
    }

    pub(super) fn capacity(&self) -> u64 {
        let layers = |texture: &wgpu::Texture| u64::from(texture.depth_or_array_layers());
        self.texture.as_ref().map_or(0, |texture| layers(texture) * self.room_for([texture.width(); 2]))
    }

    /// Finds an address for an image in the texture as it is.
    pub(super) fn take(&mut self, size: [u32; 2]) -> Option<u64> {
        let room = self.room_for(size);
        self.free.get_mut(&room).and_then(Vec::pop).or_else(|| {
            let (start, page) =
                (self.end.next_multiple_of(room), self.room_for([self.texture.as_ref()?.width(); 2]));
            (room <= page && start + room <= self.capacity()).then(|| {
                self.end = start + room;
                start
            })
        })
    }

    pub(super) fn give_back(&mut self, size: [u32; 2], address: u64) {
        self.free.entry(self.room_for(size)).or_default().push(address);
    }

    /// The layer and corner of an address.
    pub(super) fn origin(&self, address: u64) -> Origin3d {
        let page = self.texture.as_ref().map_or(1, |texture| self.room_for([texture.width(); 2]));
        let coordinate =
            |first: u32| (0..16).map(|bit| (((address % page) >> (2 * bit + first) & 1) as u32) << bit).sum();
        Origin3d { x: coordinate(0), y: coordinate(1), z: (address / page) as u32 }
    }

    /// Starts again with an empty texture that has `room`, of which `largest` is the most that one image takes.
    pub(super) fn replace(&mut self, device: &wgpu::Device, room: u64, largest: u64) {
        let limits = device.limits();
        let [width, height] = self.image_size.unwrap_or_else(|| {
            let side = (largest.max(room / PREFERRED_LAYERS).isqrt() as u32).next_power_of_two();
            [side.min(1 << limits.max_texture_dimension_2d.ilog2()); 2]
        });
        let mut layers = room
            .div_ceil(self.room_for([width, height]))
            .clamp(1, limits.max_texture_array_layers.into()) as u32;
        // wgpu's GL back end takes one layer for a plain texture, and a multiple of six for cube maps.
        if device.adapter_info().backend == wgpu::Backend::Gl && (layers == 1 || layers.is_multiple_of(6)) {
            layers += 1;
        }
        let size = Extent3d { width, height, depth_or_array_layers: layers };
        use wgpu::TextureUsages as Usage;
        self.texture = Some(device.create_texture(&wgpu::TextureDescriptor {
            label: Some("occlux images"),
            size,
            mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
            view_formats: &[],
        }));
        (self.end, self.free) = Default::default();
    }
}
