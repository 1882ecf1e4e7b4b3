//! Uploads an image with its mipmaps.
//!
//! A large one can go up in *bands* of rows, so that it is never in memory twice. Each band makes its own part of the
//! finest levels, and adds its rows to the *tail*: a small image from which the rest are made.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use glam::Vec4;
use wgpu::{BufferUsages, Extent3d, Origin3d, TexelCopyTextureInfo, Texture};

use crate::core::error::Error;
use crate::gpu::journal::Journal;
use crate::gpu::owned::Owned;
use crate::gpu::{self, bind, grow, shader};
use crate::render::materials::material::Image;

/// The CPU makes the mipmaps of an image with no more texels than this, sooner than record a dispatch for each.
const CPU_TEXELS: u32 = 64 * 64;
/// A band has about this many bytes, and makes this many levels. Its rows start at a multiple of 2 to that power,
/// so its texels are those of the whole.
const BAND_BYTES: u32 = 1 << 20;
const BAND_LEVELS: usize = 4;
/// Words between the uniforms of two levels.
const UNIFORM_WORDS: usize = 64;

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

static PLAIN: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|byte| byte as f32));

/// Where a level lies in a staging buffer, in words. Described in `mipmap.wgsl`.
#[derive(Clone, Copy)]
struct Level {
    size: [u32; 2],
    start: u64,
    stride: u32,
}

impl Level {
    fn end(self) -> u64 {
        self.start + u64::from(self.stride) * u64::from(self.size[1])
    }

    fn extent(self) -> Extent3d {
        Extent3d { width: self.size[0], height: self.size[1], depth_or_array_layers: 1 }
    }

    fn words(self) -> [u32; 4] {
        [self.size[0], self.size[1], self.start as u32, self.stride]
    }
}

fn halved(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| (side / 2).max(1))
}

fn levels(size: [u32; 2]) -> impl Iterator<Item = Level> + Clone {
    let level = |size: [u32; 2], start| Level {
        size,
        start,
        stride: size[0].next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / 4),
    };
    std::iter::successors(Some(level(size, 0)), move |last| {
        (last.size != [1, 1]).then(|| level(halved(last.size), last.end()))
    })
}

fn staging_bytes(size: [u32; 2]) -> u64 {
    levels(size).last().map_or(0, Level::end) * 4
}

/// The size at which an image is stored. One too large for the device loses its finest levels.
pub(super) fn stored_size(image: &Image, limits: &wgpu::Limits) -> Result<[u32; 2], Error> {
    let Image { width, height, rgba } = image;
    if rgba.is_empty() || rgba.len() as u128 != u128::from(*width) * u128::from(*height) * 4 {
        return Err(Error::Invalid(format!("{} bytes are not a {width}x{height} RGBA image", rgba.len())));
    }
    let (mut size, longest) = ([*width, *height], 1 << limits.max_texture_dimension_2d.ilog2().min(15));
    while size[0].max(size[1]) > longest || staging_bytes(size) > limits.max_buffer_size {
        size = halved(size);
    }
    Ok(size)
}

/// Where an image is stored, at its [`stored_size`] and with this many levels.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) texture: Owned<Texture>,
    pub(super) origin: Origin3d,
    pub(super) size: [u32; 2],
    pub(super) levels: usize,
}

impl Place {
    fn is_color(&self) -> bool {
        self.texture.format() == wgpu::TextureFormat::Rgba8UnormSrgb
    }

    /// A level, from the row that this row of the finest becomes.
    fn level(&self, mip: usize, row: u32) -> TexelCopyTextureInfo<'_> {
        let Origin3d { x, y, z } = self.origin;
        let origin = Origin3d { x: x >> mip, y: (y >> mip) + (row >> mip), z };
        TexelCopyTextureInfo { mip_level: mip as u32, origin, ..self.texture.as_image_copy() }
    }

    /// Fills these levels from `row` down, out of a buffer whose first level has `size`.
    fn fill(
        &self,
        journal: &mut Journal,
        from: &wgpu::Buffer,
        size: [u32; 2],
        mips: std::ops::Range<usize>,
        row: u32,
    ) {
        let (place, buffer) = (self.clone(), from.clone());
        journal.push(move |encoder| {
            for (mip, level) in (mips.start..mips.end.min(place.levels)).zip(levels(size)) {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: level.start * 4,
                    bytes_per_row: Some(level.stride * 4),
                    rows_per_image: None,
                };
                encoder.copy_buffer_to_texture(
                    wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                    place.level(mip, row),
                    level.extent(),
                );
            }
        });
    }
}

/// Copies an image with its mipmaps from one texture to another.
pub(super) fn copy(journal: &mut Journal, from: Place, to: Place) {
    journal.push(move |encoder| {
        for (mip, level) in levels(to.size).take(to.levels).enumerate() {
            encoder.copy_texture_to_texture(from.level(mip, 0), to.level(mip, 0), level.extent());
        }
    });
}

/// An image on its way to the GPU. Bands go from the bottom up.
pub(super) struct Pixels {
    image: Arc<Image>,
    rows_left: u32,
    tail: Option<wgpu::Buffer>,
}

impl Pixels {
    pub(super) fn new(image: Arc<Image>) -> Self {
        Self { rows_left: image.height, image, tail: None }
    }

    pub(super) fn are_begun(&self) -> bool {
        self.tail.is_some()
    }

    pub(super) fn are_sent(&self) -> bool {
        self.rows_left == 0
    }
}

fn write_rows(mapped: &mut wgpu::BufferViewMut, level: Level, rgba: &[u8]) {
    let starts = (level.start as usize * 4..).step_by(level.stride as usize * 4);
    for (start, row) in starts.zip(rgba.chunks(level.size[0] as usize * 4)) {
        mapped.slice(start..start + row.len()).copy_from_slice(row);
    }
}

pub(super) struct Mipmaps {
    device: wgpu::Device,
    limits: wgpu::Limits,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
}

impl Mipmaps {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let layout = bind::layout(
            device,
            "occlux mipmap",
            wgpu::ShaderStages::COMPUTE,
            &[bind::UNIFORM_AT_OFFSET, bind::WRITE],
        );
        let pipeline = bind::compute(device, &shader::MIPMAP.module(device), "halve", &[&layout]);
        Self { device: device.clone(), limits: device.limits(), layout, pipeline }
    }

    /// Journals the upload of an image, or with `in_bands` of its next band, and says how many bytes that was.
    pub(super) fn upload(
        &self,
        journal: &mut Journal,
        pixels: &mut Pixels,
        place: &Place,
        in_bands: bool,
    ) -> u64 {
        let [width, height] = place.size;
        let rows = (BAND_BYTES / (4 * width)).max(1).next_multiple_of(1 << BAND_LEVELS);
        let can_band = [pixels.image.width, pixels.image.height] == place.size
            && height >= 2 * rows
            && self.can_halve([width, 2 * rows])
            && self.can_halve(place.size.map(|side| (side >> BAND_LEVELS).max(1)));
        if pixels.are_begun() || in_bands && can_band {
            return self.upload_band(journal, pixels, place, rows);
        }

        let (mut image, is_color) = (Cow::Borrowed(&*pixels.image), place.is_color());
        let on_gpu = width * height > CPU_TEXELS && self.can_halve(place.size);
        let usage =
            BufferUsages::COPY_SRC | if on_gpu { BufferUsages::STORAGE } else { BufferUsages::MAP_WRITE };
        let staging =
            gpu::buffer_filled(&self.device, "occlux image", staging_bytes(place.size), usage, |mapped| {
                for level in levels(place.size).take(if on_gpu { 1 } else { usize::MAX }) {
                    while [image.width, image.height] != level.size {
                        image = Cow::Owned(halve(&image, is_color));
                    }
                    write_rows(mapped, level, &image.rgba);
                }
            });
        if on_gpu {
            self.halve_all(journal, &staging, levels(place.size), is_color);
        }
        place.fill(journal, &staging, place.size, 0..place.levels, 0);
        pixels.rows_left = 0;
        release(journal, staging)
    }

    /// Whether the GPU can make the mipmaps of an image of this size.
    fn can_halve(&self, size: [u32; 2]) -> bool {
        staging_bytes(size) <= grow::size_limit(&self.limits, BufferUsages::STORAGE)
            && size[0].max(size[1]).div_ceil(16) <= self.limits.max_compute_workgroups_per_dimension
    }

    fn upload_band(&self, journal: &mut Journal, pixels: &mut Pixels, place: &Place, rows: u32) -> u64 {
        // The lowest band takes the rows that are left over too.
        let top = (pixels.rows_left / rows - 1) * rows;
        let (size, is_color) = ([place.size[0], pixels.rows_left - top], place.is_color());
        let [start, end] = [top, pixels.rows_left].map(|row| row as usize * size[0] as usize * 4);
        let (own, usage) =
            (levels(size).take(BAND_LEVELS + 1), BufferUsages::COPY_SRC | BufferUsages::STORAGE);
        let band = gpu::buffer_filled(&self.device, "occlux image", staging_bytes(size), usage, |mapped| {
            own.clone().take(1).for_each(|finest| write_rows(mapped, finest, &pixels.image.rgba[start..end]));
        });
        self.halve_all(journal, &band, own.clone(), is_color);
        place.fill(journal, &band, size, 0..BAND_LEVELS, top);

        let tail_size = place.size.map(|side| (side >> BAND_LEVELS).max(1));
        let new_tail = || {
            gpu::buffer(
                &self.device,
                "occlux image",
                staging_bytes(tail_size),
                usage | BufferUsages::COPY_DST,
            )
        };
        let tail = pixels.tail.get_or_insert_with(new_tail);
        if let Some(last) = own.last() {
            journal.copy(
                &band,
                last.start * 4..last.end() * 4,
                tail,
                u64::from(top >> BAND_LEVELS) * u64::from(last.stride) * 4,
            );
        }
        if top == 0 {
            self.halve_all(journal, tail, levels(tail_size), is_color);
            place.fill(journal, tail, tail_size, BAND_LEVELS..place.levels, 0);
            release(journal, tail.clone());
        } else if Arc::strong_count(&pixels.image) == 1 {
            let rgba = &mut Arc::make_mut(&mut pixels.image).rgba;
            rgba.truncate(start);
            rgba.shrink_to_fit();
        }
        pixels.rows_left = top;
        release(journal, band)
    }

    fn halve_all(
        &self,
        journal: &mut Journal,
        texels: &wgpu::Buffer,
        levels: impl Iterator<Item = Level> + Clone,
        is_color: bool,
    ) {
        let uniform = |(fine, coarse): (Level, Level)| {
            fine.words()
                .into_iter()
                .chain(coarse.words())
                .chain([is_color.into()])
                .chain([0; UNIFORM_WORDS - 9])
        };
        let words: Vec<u32> = levels.clone().zip(levels.clone().skip(1)).flat_map(uniform).collect();
        let uniforms = gpu::buffer_with(&self.device, "occlux mipmap", &words, BufferUsages::UNIFORM);
        let bindings = bind::group(
            &self.device,
            &self.layout,
            [bind::part(&uniforms, 0, 48), texels.as_entire_binding()],
        );
        let (pipeline, coarser) = (self.pipeline.clone(), levels.skip(1).collect::<Vec<_>>());
        journal.push(move |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            for (offset, level) in (0..).step_by(UNIFORM_WORDS * 4).zip(&coarser) {
                pass.set_bind_group(0, &bindings, &[offset]);
                pass.dispatch_workgroups(level.size[0].div_ceil(8), level.size[1].div_ceil(8), 1);
            }
        });
        release(journal, uniforms);
    }
}

/// Ends a buffer once the uploads so far have run, and returns its size.
fn release(journal: &mut Journal, buffer: wgpu::Buffer) -> u64 {
    let size = buffer.size();
    journal.release(Owned::from(buffer));
    size
}

/// Colours are averaged in linear light, and weighted by alpha so that those of clear texels do not bleed.
fn halve(image: &Image, is_color: bool) -> Image {
    let [from_width, from_height] = [image.width, image.height].map(|size| size as usize);
    let [width, height] = [from_width, from_height].map(|size| (size / 2).max(1));
    let (texels, linear) = (image.rgba.as_chunks::<4>().0, if is_color { &*LINEAR } else { &*PLAIN });
    let encode = |value: f32| {
        let above = linear.partition_point(|&step| step < value).clamp(1, 255);
        (above - usize::from(value - linear[above - 1] < linear[above] - value)) as u8
    };
    let mut rgba = Vec::with_capacity(width * height * 4);
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let (mut sum, mut alpha, mut count) = (Vec4::ZERO, 0, 0);
        for row in y * from_height / height..(y + 1) * from_height / height {
            for &[r, g, b, a] in
                &texels[row * from_width..][x * from_width / width..(x + 1) * from_width / width]
            {
                let [r, g, b] = [r, g, b].map(|byte| linear[usize::from(byte)]);
                sum += Vec4::new(r, g, b, 1.0) * if is_color { f32::from(a) + 1.0 } else { 1.0 };
                (alpha, count) = (alpha + u32::from(a), count + 1);
            }
        }
        rgba.extend((sum.truncate() / sum.w).to_array().map(encode));
        rgba.push(((alpha + count / 2) / count) as u8);
    }
    Image::new(width as u32, height as u32, rgba)
}

#[test]
fn black_and_white_average_in_linear_light_and_clear_texels_do_not_tint() {
    assert_eq!(
        halve(&Image::new(2, 1, vec![0, 0, 0, 255, 255, 255, 255, 255]), true).rgba,
        [188, 188, 188, 255]
    );
    assert_eq!(
        halve(&Image::new(2, 1, vec![0, 0, 0, 255, 200, 200, 200, 1]), false).rgba,
        [100, 100, 100, 128]
    );
    let fringe =
        halve(&Image::new(1, 3, [[255, 0, 0, 255], [0, 255, 0, 0], [255, 0, 0, 255]].concat()), true);
    assert!(fringe.rgba[0] == 255 && fringe.rgba[1] < 10 && fringe.rgba[3] == 170, "{fringe:?}");
}
