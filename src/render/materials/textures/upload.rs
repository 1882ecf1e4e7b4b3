//! Uploads images with their mipmaps.
//!
//! A large image can go up in *bands* of rows, so that it is never in memory twice. Each band makes its own part of
//! the finest levels, and adds its rows to the *mip tail*: a small image from which the coarser levels are made.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use wgpu::{Buffer, BufferUsages, CommandEncoder, Origin3d, TexelCopyTextureInfo, Texture};

use super::array::Storage;
use super::blocks::Blocks;
use super::limits::TextureLimits;
use super::mipmap::{Level, MipChain, Mipmaps, halved, levels, shrink, staging_bytes};
use super::set::Encoding;
use super::stretch::stretched;
use crate::core::error::Error;
use crate::gpu;
use crate::gpu::journal::Journal;
use crate::gpu::owned::Owned;
use crate::render::materials::image::Image;

/// The CPU makes the mipmaps of an image with no more texels than this, since that costs less than the dispatches.
const CPU_TEXELS: u32 = 64 * 64;
/// A band has about this many bytes, and makes this many levels. Its rows start at a multiple of 2 to that power,
/// so its texels are those of the whole.
const BAND_BYTES: u32 = 1 << 20;
const BAND_LEVELS: usize = 4;
const LABEL: &str = "occlux image";

/// The size at which an image is stored. One that is too large for the device loses its finest levels.
pub(super) fn stored_size(image: &Image, limits: TextureLimits) -> Result<[u32; 2], Error> {
    let Image { width, height, rgba, .. } = image;
    if rgba.is_empty() || rgba.len() as u128 != u128::from(*width) * u128::from(*height) * 4 {
        return Err(Error::Invalid(format!("{} bytes are not a {width}x{height} RGBA image", rgba.len())));
    }
    let mut size = [*width, *height];
    while !fits(size, limits) {
        size = halved(size);
    }
    Ok(size)
}

/// Whether a device can hold pixels at this size.
pub(super) fn fits(size: [u32; 2], limits: TextureLimits) -> bool {
    size[0].max(size[1]) <= limits.side
        && staging_bytes(size) <= limits.buffer_bytes
        && limits.most_layers(size) > 0
}

/// Where an image is stored.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) texture: Owned<Texture>,
    pub(super) layer: u32,
    pub(super) storage: Storage,
}

impl Place {
    /// A level, from the row that this row of the finest becomes.
    fn level(&self, mip: usize, row: u32) -> TexelCopyTextureInfo<'_> {
        let origin = Origin3d { x: 0, y: row >> mip, z: self.layer };
        TexelCopyTextureInfo { mip_level: mip as u32, origin, ..self.texture.as_image_copy() }
    }
}

/// An image on its way to the GPU. Bands go from the bottom up.
pub(super) struct Pixels {
    image: Arc<Image>,
    encoding: Encoding,
    rows_left: u32,
    tail: Option<Buffer>,
}

impl Pixels {
    pub(super) fn new(image: Arc<Image>, encoding: Encoding) -> Self {
        Self { rows_left: image.height, image, encoding, tail: None }
    }

    pub(super) fn are_begun(&self) -> bool {
        self.tail.is_some()
    }

    pub(super) fn are_sent(&self) -> bool {
        self.rows_left == 0
    }
}

enum TextureCopy {
    /// Fills some levels from `row` down, out of a staging buffer whose first level has `size`.
    Staged { from: Buffer, size: [u32; 2], to: Place, mips: Range<usize>, row: u32 },
    /// Fills every level of a compressed image, out of a staging buffer that has them end to end.
    Blocks { from: Buffer, blocks: Blocks, to: Place },
    /// Moves an image with its mipmaps to another texture.
    Moved { from: Place, to: Place },
}

impl TextureCopy {
    fn record(&self, encoder: &mut CommandEncoder) {
        match self {
            Self::Staged { from, size, to, mips, row } => {
                for (mip, level) in mips.clone().zip(levels(*size)) {
                    let layout = wgpu::TexelCopyBufferLayout {
                        offset: level.start * 4,
                        bytes_per_row: Some(level.stride * 4),
                        rows_per_image: None,
                    };
                    let from = wgpu::TexelCopyBufferInfo { buffer: from, layout };
                    encoder.copy_buffer_to_texture(from, to.level(mip, *row), level.extent());
                }
            }
            Self::Blocks { from, blocks, to } => {
                let mut offset = 0;
                for (mip, level) in blocks.levels(to.storage.size).enumerate() {
                    let layout = wgpu::TexelCopyBufferLayout {
                        offset,
                        bytes_per_row: Some(level.stride()),
                        rows_per_image: None,
                    };
                    encoder.copy_buffer_to_texture(
                        wgpu::TexelCopyBufferInfo { buffer: from, layout },
                        to.level(mip, 0),
                        level.extent,
                    );
                    offset += u64::from(level.stride()) * u64::from(level.rows);
                }
            }
            Self::Moved { from, to } => {
                for (mip, level) in levels(to.storage.size).take(to.storage.mip_levels as usize).enumerate() {
                    let extent = level.extent().physical_size(to.texture.format());
                    encoder.copy_texture_to_texture(from.level(mip, 0), to.level(mip, 0), extent);
                }
            }
        }
    }
}

/// Gathers uploads, so that any number of them take at most two compute passes. wgpu opens command buffers for
/// each pass, and Metal loses the device when 4,096 are waiting.
#[derive(Default)]
pub(super) struct Uploads {
    /// Whole images and bands.
    chains: Vec<MipChain>,
    /// For each band: its buffer and the bytes of its coarsest level, and the mip tail and offset that they go to.
    tail_rows: Vec<(Buffer, Range<u64>, Buffer, u64)>,
    /// The mip tails whose last band has come.
    tails: Vec<MipChain>,
    copies: Vec<TextureCopy>,
    /// The staging buffers that end with these uploads.
    spent: Vec<Owned<Buffer>>,
    /// The size of the staging buffers that were filled.
    pub(super) bytes: u64,
}

impl Uploads {
    /// Adds an image, or with `in_bands` perhaps only its next band.
    pub(super) fn add(&mut self, mipmaps: &Mipmaps, pixels: &mut Pixels, place: &Place, in_bands: bool) {
        if let Some(blocks) = place.storage.blocks() {
            pixels.rows_left = 0;
            return self.add_blocks(&mipmaps.device, &pixels.image, blocks, place);
        }
        let size = place.storage.size;
        let rows = (BAND_BYTES / (4 * size[0])).max(1).next_multiple_of(1 << BAND_LEVELS);
        let can_band = [pixels.image.width, pixels.image.height] == size
            && size[1] >= 2 * rows
            && mipmaps.can_make([size[0], 2 * rows])
            && mipmaps.can_make(tail_size(size));
        if pixels.are_begun() || in_bands && can_band {
            return self.add_band(&mipmaps.device, pixels, place, rows);
        }
        let image = match size[0] > pixels.image.width || size[1] > pixels.image.height {
            true => Cow::Owned(stretched(&pixels.image, size, pixels.encoding)),
            false => Cow::Borrowed(&*pixels.image),
        };
        self.add_whole(mipmaps, image, pixels.encoding, place);
        pixels.rows_left = 0;
    }

    /// Moves an image, as the uploads so far leave it, to another texture.
    pub(super) fn relocate(&mut self, from: Place, to: Place) {
        self.copies.push(TextureCopy::Moved { from, to });
    }

    pub(super) fn journal(self, mipmaps: &Mipmaps, journal: &mut Journal) {
        mipmaps.make(journal, self.chains);
        for (band, bytes, tail, offset) in self.tail_rows {
            journal.copy(&band, bytes, &tail, offset);
        }
        mipmaps.make(journal, self.tails);
        for copy in self.copies {
            journal.push(move |encoder| copy.record(encoder));
        }
        self.spent.into_iter().for_each(|buffer| journal.release(buffer));
    }

    fn add_whole(&mut self, mipmaps: &Mipmaps, mut image: Cow<'_, Image>, encoding: Encoding, place: &Place) {
        let size = place.storage.size;
        let own: Vec<_> = levels(size).collect();
        let (mip_levels, on_gpu) = (own.len(), size[0] * size[1] > CPU_TEXELS && mipmaps.can_make(size));
        let usage =
            BufferUsages::COPY_SRC | if on_gpu { BufferUsages::STORAGE } else { BufferUsages::MAP_WRITE };
        let staging = gpu::buffer_filled(&mipmaps.device, LABEL, staging_bytes(size), usage, |mapped| {
            for &level in if on_gpu { &own[..1] } else { &own } {
                shrink(&mut image, level.size, encoding);
                write_rows(mapped, level, &image.rgba);
            }
        });
        if on_gpu {
            self.chains.push(MipChain { texels: staging.clone(), levels: own, encoding });
        }
        self.bytes += staging.size();
        self.copy_out(staging, size, place, 0..mip_levels, 0);
    }

    fn add_blocks(&mut self, device: &wgpu::Device, image: &Image, blocks: Blocks, place: &Place) {
        let (size, usage) = (place.storage.size, BufferUsages::COPY_SRC | BufferUsages::MAP_WRITE);
        let staging = gpu::buffer_filled(device, LABEL, blocks.staging_bytes(size), usage, |mapped| {
            let mut start = 0;
            for (level, bytes) in blocks.levels(size).zip(blocks.bytes_of(image).iter()) {
                let starts = (start..).step_by(level.stride() as usize).take(level.rows as usize);
                for (start, row) in starts.zip(bytes.chunks(level.row_bytes as usize)) {
                    mapped.slice(start..start + row.len()).copy_from_slice(row);
                }
                start += level.stride() as usize * level.rows as usize;
            }
        });
        self.bytes += staging.size();
        self.spent.push(staging.clone().into());
        self.copies.push(TextureCopy::Blocks { from: staging, blocks, to: place.clone() });
    }

    fn add_band(&mut self, device: &wgpu::Device, pixels: &mut Pixels, place: &Place, rows: u32) {
        // The lowest band takes the rows that are left over too.
        let top = (pixels.rows_left / rows - 1) * rows;
        let (size, encoding) = ([place.storage.size[0], pixels.rows_left - top], pixels.encoding);
        let [start, end] = [top, pixels.rows_left].map(|row| row as usize * size[0] as usize * 4);
        let own: Vec<_> = levels(size).take(BAND_LEVELS + 1).collect();
        let usage = BufferUsages::COPY_SRC | BufferUsages::STORAGE;
        let band = gpu::buffer_filled(device, LABEL, staging_bytes(size), usage, |mapped| {
            write_rows(mapped, own[0], &pixels.image.rgba[start..end]);
        });
        self.bytes += band.size();

        let (tail_size, coarsest) = (tail_size(place.storage.size), own[BAND_LEVELS]);
        let new_tail =
            || gpu::buffer(device, LABEL, staging_bytes(tail_size), usage | BufferUsages::COPY_DST);
        let tail = pixels.tail.get_or_insert_with(new_tail).clone();
        let offset = u64::from(top >> BAND_LEVELS) * u64::from(coarsest.stride) * 4;
        self.chains.push(MipChain { texels: band.clone(), levels: own, encoding });
        self.tail_rows.push((band.clone(), coarsest.start * 4..coarsest.end() * 4, tail.clone(), offset));
        self.copy_out(band, size, place, 0..BAND_LEVELS, top);

        if top == 0 {
            self.tails.push(MipChain { texels: tail.clone(), levels: levels(tail_size).collect(), encoding });
            self.copy_out(tail, tail_size, place, BAND_LEVELS..place.storage.mip_levels as usize, 0);
        } else if Arc::strong_count(&pixels.image) == 1 {
            let rgba = &mut Arc::make_mut(&mut pixels.image).rgba;
            rgba.truncate(start);
            rgba.shrink_to_fit();
        }
        pixels.rows_left = top;
    }

    /// Copies a staging buffer's levels to the texture, and then ends the buffer.
    fn copy_out(&mut self, from: Buffer, size: [u32; 2], to: &Place, mips: Range<usize>, row: u32) {
        self.spent.push(from.clone().into());
        self.copies.push(TextureCopy::Staged { from, size, to: to.clone(), mips, row });
    }
}

/// Writes a compressed image on GL, where wgpu cannot take its rows from a buffer, since those must be padded. The queue writes
/// before any encoder runs, which does no harm, as the image has a new texture to itself there.
pub(super) fn write_blocks(queue: &wgpu::Queue, pixels: &Pixels, blocks: Blocks, to: &Place) {
    for (mip, (level, bytes)) in
        blocks.levels(to.storage.size).zip(blocks.bytes_of(&pixels.image).iter()).enumerate()
    {
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(level.row_bytes), ..Default::default() };
        queue.write_texture(to.level(mip, 0), bytes, layout, level.extent);
    }
}

fn tail_size(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| (side >> BAND_LEVELS).max(1))
}

fn write_rows(mapped: &mut wgpu::BufferViewMut, level: Level, rgba: &[u8]) {
    let starts = (level.start as usize * 4..).step_by(level.stride as usize * 4);
    for (start, row) in starts.zip(rgba.chunks(level.size[0] as usize * 4)) {
        mapped.slice(start..start + row.len()).copy_from_slice(row);
    }
}

#[test]
fn an_image_that_would_pass_2_gib_with_the_spare_layer_of_gl_loses_its_finest_level() {
    let limits =
        wgpu::Limits { max_texture_dimension_2d: 16384, max_buffer_size: 4 << 30, ..Default::default() };
    let image = Image::new(16384, 16384, vec![0; 1 << 30]);
    let on = |backend| stored_size(&image, TextureLimits::new(&limits, backend)).unwrap();
    assert_eq!([wgpu::Backend::Vulkan, wgpu::Backend::Gl].map(on), [[16384; 2], [8192; 2]]);
}
