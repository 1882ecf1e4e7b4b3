//! One array texture and the images in it.
//!
//! An *array* has images of one size, one to a layer. An *atlas* has images of any size, in rows on its layers.
//! At each mip level an image's corner and size are both halved and rounded down, so neighbours never overlap
//! until a side would fall below one texel. An image in an atlas has no level past that.

use std::collections::{BTreeMap, BTreeSet};

use wgpu::{Extent3d, Origin3d};

use super::set::Encoding;
use crate::gpu::compat::texture_descriptor;
use crate::gpu::owned::Owned;

/// A cell in an atlas is no thinner than this share of its length, so that a strip keeps most of its levels.
/// `THINNEST` in the shader.
const THINNEST: u32 = 16;

/// Fills layers in rows, from the top left. Cells that come tallest first leave little unused.
#[derive(Clone, Copy, Default)]
struct Shelves {
    page: [u32; 2],
    next: Origin3d,
    row_height: u32,
}

impl Shelves {
    /// `None` if the cell is larger than a layer.
    fn take(&mut self, [width, height]: [u32; 2]) -> Option<Origin3d> {
        if width > self.page[0] || height > self.page[1] {
            return None;
        }
        if self.next.x + width > self.page[0] {
            (self.next.x, self.next.y, self.row_height) = (0, self.next.y + self.row_height, 0);
        }
        if self.next.y + height > self.page[1] {
            (self.next, self.row_height) = (Origin3d { x: 0, y: 0, z: self.next.z + 1 }, 0);
        }
        let origin = self.next;
        (self.next.x, self.row_height) = (origin.x + width, self.row_height.max(height));
        Some(origin)
    }
}

pub(super) struct Pool {
    /// The size of every image, or `None` for an atlas.
    pub(super) image_size: Option<[u32; 2]>,
    pub(super) encoding: Encoding,
    pub(super) images: BTreeSet<u32>,
    /// The room that the images need, in layers or in texels of cells, and what the texture was made for.
    pub(super) needed: u64,
    pub(super) capacity: u64,
    pub(super) texture: Option<Owned<wgpu::Texture>>,
    shelves: Shelves,
    /// The cells that have been given back, by size.
    free: BTreeMap<[u32; 2], Vec<Origin3d>>,
}

impl Pool {
    pub(super) fn new(image_size: Option<[u32; 2]>, encoding: Encoding) -> Self {
        let (images, shelves, free) = Default::default();
        Self { image_size, encoding, images, needed: 0, capacity: 0, texture: None, shelves, free }
    }

    fn cell(&self, size: [u32; 2]) -> [u32; 2] {
        self.image_size.unwrap_or(size.map(|side| side.max(size[0].max(size[1]) / THINNEST)))
    }

    pub(super) fn room_for(&self, size: [u32; 2]) -> u64 {
        self.image_size.map_or(area(self.cell(size)), |_| 1)
    }

    /// How many mip levels an image has here.
    pub(super) fn levels_of(&self, size: [u32; 2]) -> usize {
        let [width, height] = self.cell(size);
        self.image_size.map_or(width.min(height), |_| width.max(height)).ilog2() as usize + 1
    }

    /// Finds a place for an image in the texture as it is.
    pub(super) fn take(&mut self, size: [u32; 2]) -> Option<Origin3d> {
        let (cell, layers) = (self.cell(size), self.texture.as_ref()?.depth_or_array_layers());
        self.free
            .get_mut(&cell)
            .and_then(Vec::pop)
            .or_else(|| self.shelves.take(cell).filter(|origin| origin.z < layers))
    }

    pub(super) fn give_back(&mut self, size: [u32; 2], origin: Origin3d) {
        self.free.entry(self.cell(size)).or_default().push(origin);
    }

    /// Starts again with an empty texture that holds images of these sizes, taken in this order, and has `room` in all.
    pub(super) fn replace(&mut self, device: &wgpu::Device, sizes: &[[u32; 2]], room: u64) {
        let limits = device.limits();
        let cells: Vec<_> = sizes.iter().map(|&size| self.cell(size)).collect();
        let (page, filled) =
            self.image_size.map_or_else(|| best_page(&cells, &limits), |size| (size, cells.len() as u32));
        let wanted = (u64::from(filled) * room).div_ceil(self.needed.max(1));
        let mut layers = wanted.clamp(1, limits.max_texture_array_layers.into()) as u32;
        // wgpu's GL back end takes one layer for a plain texture, and a multiple of six for cube maps.
        if device.adapter_info().backend == wgpu::Backend::Gl && (layers == 1 || layers.is_multiple_of(6)) {
            layers += 1;
        }
        let size = Extent3d { width: page[0], height: page[1], depth_or_array_layers: layers };
        use wgpu::TextureUsages as Usage;
        let format = match self.encoding {
            Encoding::Color => wgpu::TextureFormat::Rgba8UnormSrgb,
            Encoding::Data => wgpu::TextureFormat::Rgba8Unorm,
        };
        let usage = Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
            ..texture_descriptor("occlux images", size, format, usage)
        });
        self.texture = Some(texture.into());
        (self.shelves, self.free, self.capacity) =
            (Shelves { page, ..Default::default() }, BTreeMap::new(), room);
    }
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

/// The size of layer that holds the cells in the least memory, and how many of them that takes. A layer is
/// cleared whole while the images that will fill it are still in memory. That lasts only for a load, so it
/// weighs just enough to choose the smaller layer of two that hold the cells about as well.
fn best_page(cells: &[[u32; 2]], limits: &wgpu::Limits) -> ([u32; 2], u32) {
    let largest = [0, 1].map(|axis| cells.iter().map(|cell| cell[axis]).max().unwrap_or(1));
    let times =
        |axis: usize, times: u32| (largest[axis] * times).min(limits.max_texture_dimension_2d).min(1 << 15);
    let close = (1..=8).flat_map(|across| (1..=8).map(move |down| [times(0, across), times(1, down)]));
    let pages = close.chain((2..16).map(|power| [0, 1].map(|axis| times(axis, 1 << power))));
    let filled = |page| {
        let mut shelves = Shelves { page, ..Default::default() };
        cells.iter().for_each(|&cell| _ = shelves.take(cell));
        (page, shelves.next.z + 1)
    };
    // Half of the layers are left for growing into.
    let cost = |&(page, layers): &([u32; 2], u32)| {
        (layers.max(limits.max_texture_array_layers / 2), area(page) * u64::from(16 * layers + 1))
    };
    pages.map(filled).min_by_key(cost).unwrap_or((largest, 1))
}

#[test]
fn images_of_any_sizes_fill_most_of_an_atlas_and_stay_apart_at_every_level() {
    crate::gpu::shader::tests::assert_constants!(crate::gpu::shader::SURFACE, THINNEST);
    let (atlas, mut random) = (Pool::new(None, Encoding::Color), fastrand::Rng::with_seed(1));
    let mixed = (0..200).map(|_| [random.u32(1..600), random.u32(1..600)]).collect();
    for mut sizes in [mixed, vec![[1500; 2]; 20], vec![[2048, 1024]; 20], vec![[3, 5]; 1000]] {
        sizes.sort_by_key(|size| std::cmp::Reverse(size[1]));
        let cells: Vec<_> = sizes.iter().map(|&size| atlas.cell(size)).collect();
        let (page, layers) = best_page(&cells, &wgpu::Limits::default());
        let (taken, needed) = (area(page) * u64::from(layers), sizes.iter().copied().map(area).sum::<u64>());
        assert!(taken * 4 <= needed * 5, "{layers} of {page:?} for {needed} texels");
        let mut shelves = Shelves { page, ..Default::default() };
        let placed: Vec<_> = cells.iter().map(|&cell| shelves.take(cell).unwrap()).zip(sizes).collect();
        for level in 0..12 {
            let spans = |&(at, size): &(Origin3d, [u32; 2])| {
                let span = |start: u32, side: u32| start >> level..(start >> level) + (side >> level).max(1);
                (level < atlas.levels_of(size))
                    .then(|| [span(at.x, size[0]), span(at.y, size[1]), at.z..at.z + 1])
            };
            let boxes: Vec<_> = placed.iter().filter_map(spans).collect();
            for (nth, a) in boxes.iter().enumerate() {
                assert!((0..2).all(|k| a[k].end <= page[k] >> level));
                assert!(
                    boxes[..nth]
                        .iter()
                        .all(|b| (0..3).any(|k| a[k].end <= b[k].start || b[k].end <= a[k].start))
                );
            }
        }
    }
}
