//! A table that lives in a texture, for vertex shaders, which have no storage buffer to spare within WebGPU's default limits.
//!
//! An element is one texel of four words, and elements run along rows. `texels.wgsl` reads them.

use std::collections::BTreeSet;

use wgpu::{Device, Extent3d, Origin3d, TexelCopyTextureInfo, Texture, TextureUsages, TextureView};

use super::grow::{is_sparse, size_for};
use super::journal::Journal;
use super::owned::Owned;
use crate::core::error::Error;

pub(crate) type Texel = [u32; 4];

pub(crate) const TEXEL_BYTES: u64 = size_of::<Texel>() as u64;
/// A table with fewer texels than this is one shorter row.
const TEXELS_PER_ROW: u32 = 2048;
/// Changes go up in aligned *pieces* of this many texels.
const PIECE: u32 = 64;
/// The most pieces in one staging buffer, which keeps that within any device's limits.
const PIECES_AT_ONCE: usize = 1024;

pub(crate) const BINDING: wgpu::BindingType = super::bind::texture(wgpu::TextureSampleType::Uint, false);

/// A texture that holds a table.
pub(crate) struct TexelTexture {
    texture: Owned<Texture>,
    pub(crate) view: TextureView,
}

impl TexelTexture {
    /// Zeros, with space for this many texels. That has been [checked](check).
    pub(crate) fn new(device: &Device, len: u32) -> Self {
        let size =
            [len.clamp(1, TEXELS_PER_ROW).next_multiple_of(PIECE), len.div_ceil(TEXELS_PER_ROW).max(1)];
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let texture = super::texture(device, "occlux table", size, wgpu::TextureFormat::Rgba32Uint, 1, usage);
        Self { view: texture.create_view(&Default::default()), texture: texture.into() }
    }

    pub(crate) fn capacity(&self) -> u32 {
        self.texture.width() * self.texture.height()
    }

    pub(crate) fn bytes(&self) -> u64 {
        u64::from(self.capacity()) * TEXEL_BYTES
    }

    /// Becomes a copy of another.
    pub(crate) fn copy_texture(&mut self, device: &Device, encoder: &mut wgpu::CommandEncoder, from: &Self) {
        if self.texture.size() != from.texture.size() {
            *self = Self::new(device, from.capacity());
        }
        encoder.copy_texture_to_texture(
            from.texture.as_image_copy(),
            self.texture.as_image_copy(),
            from.texture.size(),
        );
    }

    /// Becomes a copy of a buffer, whose size has been [checked](check).
    pub(crate) fn copy_buffer(
        &mut self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::Buffer,
    ) {
        let len = (from.size() / TEXEL_BYTES) as u32;
        if self.capacity() < len || is_sparse(from.size(), self.bytes()) {
            *self = Self::new(device, len);
        }
        let whole_rows = len - len % TEXELS_PER_ROW;
        for (start, count) in [(0, whole_rows), (whole_rows, len - whole_rows)] {
            copy(encoder, (from, start), (&self.texture, start), count);
        }
    }
}

/// Copies texels, which lie within one row or are whole rows, from a place in a buffer to one in a table's texture.
fn copy(
    encoder: &mut wgpu::CommandEncoder,
    (buffer, from): (&wgpu::Buffer, u32),
    (texture, to): (&Texture, u32),
    count: u32,
) {
    let layout = wgpu::TexelCopyBufferLayout {
        offset: u64::from(from) * TEXEL_BYTES,
        bytes_per_row: Some(TEXELS_PER_ROW * TEXEL_BYTES as u32),
        rows_per_image: None,
    };
    let origin = Origin3d { x: to % TEXELS_PER_ROW, y: to / TEXELS_PER_ROW, z: 0 };
    let size = Extent3d {
        width: count.min(TEXELS_PER_ROW),
        height: count.div_ceil(TEXELS_PER_ROW),
        depth_or_array_layers: 1,
    };
    if count > 0 {
        let to = TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
        encoder.copy_buffer_to_texture(wgpu::TexelCopyBufferInfo { buffer, layout }, to, size);
    }
}

fn most_bytes(device: &Device) -> u64 {
    u64::from(device.limits().max_texture_dimension_2d.min(32_768) * TEXELS_PER_ROW) * TEXEL_BYTES
}

/// Refuses a table of more bytes than the device could hold.
pub(crate) fn check(device: &Device, what: &'static str, bytes: u64) -> Result<(), Error> {
    size_for(what, bytes, most_bytes(device)).map(drop)
}

/// A table that lives on both sides, and uploads only what changed. What was never set is zeros.
pub(crate) struct TexelTable {
    /// Names the contents, with their unit, in errors.
    what: &'static str,
    most_bytes: u64,
    /// Always whole pieces.
    texels: Vec<Texel>,
    changed_pieces: BTreeSet<u32>,
    pub(crate) gpu: TexelTexture,
    /// Counts the flushes that changed it.
    pub(crate) version: u64,
}

impl TexelTable {
    pub(crate) fn new(device: &Device, what: &'static str) -> Self {
        let (most_bytes, gpu) = (most_bytes(device), TexelTexture::new(device, 0));
        Self { what, most_bytes, texels: Vec::new(), changed_pieces: BTreeSet::new(), gpu, version: 0 }
    }

    /// Refuses a length that the device could not hold.
    pub(crate) fn check(&self, len: u64) -> Result<(), Error> {
        size_for(self.what, len * TEXEL_BYTES, self.most_bytes).map(drop)
    }

    pub(crate) fn get(&self, index: u32) -> Texel {
        self.texels.get(index as usize).copied().unwrap_or_default()
    }

    /// Sets some texels in a row, whose end has been [checked](Self::check).
    pub(crate) fn set(&mut self, start: u32, texels: impl IntoIterator<Item = Texel>) {
        let mut last_piece = None;
        for (index, texel) in (start..).zip(texels) {
            if self.get(index) == texel {
                continue;
            }
            if last_piece.replace(index / PIECE) != Some(index / PIECE) {
                self.changed_pieces.insert(index / PIECE);
                self.texels
                    .resize(self.texels.len().max((index + 1).next_multiple_of(PIECE) as usize), [0; 4]);
            }
            self.texels[index as usize] = texel;
        }
    }

    /// Lets go of what lies after the first `len` texels, if that is most of it.
    pub(crate) fn trim(&mut self, device: &Device, len: u32) {
        if is_sparse(u64::from(len.max(1).next_multiple_of(PIECE)) * TEXEL_BYTES, self.gpu.bytes()) {
            self.texels.truncate(len.next_multiple_of(PIECE) as usize);
            self.texels.shrink_to_fit();
            self.replace(device, self.texels.len() as u32);
        }
    }

    fn replace(&mut self, device: &Device, len: u32) {
        self.gpu = TexelTexture::new(device, len);
        self.changed_pieces = (0..self.texels.len() as u32 / PIECE).collect();
        self.version += 1;
    }

    /// Journals the changes, and returns the bytes uploaded.
    pub(crate) fn flush(&mut self, device: &Device, journal: &mut Journal) -> u64 {
        let len = self.texels.len() as u32;
        if len > self.gpu.capacity() {
            self.replace(device, (len + len / 8).min((self.most_bytes / TEXEL_BYTES) as u32));
        }
        let pieces: Vec<_> = std::mem::take(&mut self.changed_pieces).into_iter().collect();
        for pieces in pieces.chunks(PIECES_AT_ONCE) {
            let texels =
                pieces.iter().flat_map(|&piece| &self.texels[(piece * PIECE) as usize..][..PIECE as usize]);
            let staging = super::staging(device, &texels.copied().collect::<Vec<_>>());
            let runs = pieces.chunk_by(|&a, &b| a + 1 == b && !(b * PIECE).is_multiple_of(TEXELS_PER_ROW));
            let runs: Vec<_> = runs.map(|run| (run[0] * PIECE, run.len() as u32 * PIECE)).collect();
            let texture = self.gpu.texture.clone();
            journal.push(move |encoder| {
                let mut from = 0;
                for &(to, count) in &runs {
                    copy(encoder, (&staging, from), (&texture, to), count);
                    from += count;
                }
            });
            self.version += 1;
        }
        pieces.len() as u64 * u64::from(PIECE) * TEXEL_BYTES
    }
}

#[test]
fn the_shader_has_the_same_rows() {
    use super::shader::{Shader, tests};
    tests::assert_constants!(Shader::at("gpu/texels.wgsl"), TEXELS_PER_ROW);
}
