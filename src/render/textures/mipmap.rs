//! Uploads an image with its mipmaps.

use std::borrow::Cow;
use std::sync::LazyLock;

use glam::Vec4;
use wgpu::{BufferUsages, Extent3d, Origin3d, TexelCopyTextureInfo, Texture};

use crate::core::error::Error;
use crate::gpu::journal::Journal;
use crate::gpu::{self, bind, grow, shader};
use crate::render::material::Image;

/// The CPU makes the mipmaps of an image with no more texels than this, sooner than record a dispatch for each.
const CPU_TEXELS: u32 = 64 * 64;
/// Words between the uniforms of two levels.
const UNIFORM_WORDS: usize = 64;

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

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

fn level_of((texture, origin): (&Texture, Origin3d), mip_level: u32) -> TexelCopyTextureInfo<'_> {
    let origin = Origin3d { x: origin.x >> mip_level, y: origin.y >> mip_level, z: origin.z };
    TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() }
}

/// Copies an image with its mipmaps from one texture to another.
pub(super) fn copy(
    journal: &mut Journal,
    from: (&Texture, Origin3d),
    to: (&Texture, Origin3d),
    size: [u32; 2],
) {
    let [from, to] = [from, to].map(|(texture, origin)| (texture.clone(), origin));
    journal.push(move |encoder| {
        for (mip, level) in (0..).zip(levels(size)) {
            encoder.copy_texture_to_texture(
                level_of((&from.0, from.1), mip),
                level_of((&to.0, to.1), mip),
                level.extent(),
            );
        }
    });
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

    /// Journals the upload of an image at its [`stored_size`], to an origin in a texture.
    pub(super) fn upload(
        &self,
        journal: &mut Journal,
        image: &Image,
        size: [u32; 2],
        texture: &Texture,
        origin: Origin3d,
    ) {
        let on_gpu = size[0] * size[1] > CPU_TEXELS
            && staging_bytes(size) <= grow::size_limit(&self.limits, BufferUsages::STORAGE)
            && size[0].max(size[1]).div_ceil(16) <= self.limits.max_compute_workgroups_per_dimension;
        let mut image = Cow::Borrowed(image);
        let usage =
            BufferUsages::COPY_SRC | if on_gpu { BufferUsages::STORAGE } else { BufferUsages::MAP_WRITE };
        let staging =
            gpu::buffer_filled(&self.device, "occlux image", staging_bytes(size), usage, |mapped| {
                for level in levels(size).take(if on_gpu { 1 } else { usize::MAX }) {
                    while [image.width, image.height] != level.size {
                        image = Cow::Owned(halve(&image));
                    }
                    let starts = (level.start as usize * 4..).step_by(level.stride as usize * 4);
                    for (start, row) in starts.zip(image.rgba.chunks(image.width as usize * 4)) {
                        mapped.slice(start..start + row.len()).copy_from_slice(row);
                    }
                }
            });
        if on_gpu {
            self.halve_all(journal, &staging, size);
        }
        let texture = texture.clone();
        journal.push(move |encoder| {
            for (mip, level) in (0..).zip(levels(size)) {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: level.start * 4,
                    bytes_per_row: Some(level.stride * 4),
                    rows_per_image: None,
                };
                encoder.copy_buffer_to_texture(
                    wgpu::TexelCopyBufferInfo { buffer: &staging, layout },
                    level_of((&texture, origin), mip),
                    level.extent(),
                );
            }
        });
    }

    fn halve_all(&self, journal: &mut Journal, texels: &wgpu::Buffer, size: [u32; 2]) {
        let uniform = |(fine, coarse): (Level, Level)| {
            fine.words().into_iter().chain(coarse.words()).chain([0; UNIFORM_WORDS - 8])
        };
        let words: Vec<u32> = levels(size).zip(levels(size).skip(1)).flat_map(uniform).collect();
        let uniforms = gpu::buffer_with(&self.device, "occlux mipmap", &words, BufferUsages::UNIFORM);
        let bindings = bind::group(
            &self.device,
            &self.layout,
            [bind::part(&uniforms, 0, 32), texels.as_entire_binding()],
        );
        let pipeline = self.pipeline.clone();
        journal.push(move |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            for (offset, level) in (0..).step_by(UNIFORM_WORDS * 4).zip(levels(size).skip(1)) {
                pass.set_bind_group(0, &bindings, &[offset]);
                pass.dispatch_workgroups(level.size[0].div_ceil(8), level.size[1].div_ceil(8), 1);
            }
        });
    }
}

/// Averages in linear light, weighting by alpha so that the colour of clear texels does not bleed.
fn halve(image: &Image) -> Image {
    let [from_width, from_height] = [image.width, image.height].map(|size| size as usize);
    let [width, height] = [from_width, from_height].map(|size| (size / 2).max(1));
    let (texels, linear) = (image.rgba.as_chunks::<4>().0, &*LINEAR);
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
                sum += Vec4::new(r, g, b, 1.0) * (f32::from(a) + 1.0);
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
    assert_eq!(halve(&Image::new(2, 1, vec![0, 0, 0, 255, 255, 255, 255, 255])).rgba, [188, 188, 188, 255]);
    let fringe = halve(&Image::new(1, 3, [[255, 0, 0, 255], [0, 255, 0, 0], [255, 0, 0, 255]].concat()));
    assert!(fringe.rgba[0] == 255 && fringe.rgba[1] < 10 && fringe.rgba[3] == 170, "{fringe:?}");
}
