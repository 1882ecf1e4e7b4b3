//! Makes mipmaps: on the GPU within a staging buffer, and on the CPU by the same filter.

use std::borrow::Cow;
use std::sync::LazyLock;

use glam::Vec4;
use wgpu::{BufferUsages, Extent3d};

use super::set::Encoding;
use crate::gpu::journal::Journal;
use crate::gpu::owned::Owned;
use crate::gpu::{self, bind, grow, shader};
use crate::render::materials::image::Image;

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
pub(super) struct Level {
    pub(super) size: [u32; 2],
    pub(super) start: u64,
    pub(super) stride: u32,
}

impl Level {
    pub(super) fn end(self) -> u64 {
        self.start + u64::from(self.stride) * u64::from(self.size[1])
    }

    pub(super) fn extent(self) -> Extent3d {
        Extent3d { width: self.size[0], height: self.size[1], depth_or_array_layers: 1 }
    }

    fn words(self) -> [u32; 4] {
        [self.size[0], self.size[1], self.start as u32, self.stride]
    }
}

pub(super) fn halved(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| (side / 2).max(1))
}

pub(super) fn levels(size: [u32; 2]) -> impl Iterator<Item = Level> + Clone {
    let level = |size: [u32; 2], start| Level {
        size,
        start,
        stride: size[0].next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / 4),
    };
    std::iter::successors(Some(level(size, 0)), move |last| {
        (last.size != [1, 1]).then(|| level(halved(last.size), last.end()))
    })
}

pub(super) fn staging_bytes(size: [u32; 2]) -> u64 {
    levels(size).last().map_or(0, Level::end) * 4
}

/// A staging buffer whose first level is filled, and whose other levels the GPU is to make.
pub(super) struct MipChain {
    pub(super) texels: wgpu::Buffer,
    pub(super) levels: Vec<Level>,
    pub(super) encoding: Encoding,
}

pub(super) struct Mipmaps {
    pub(super) device: wgpu::Device,
    limits: wgpu::Limits,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
}

impl Mipmaps {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let types = [bind::UNIFORM_AT_OFFSET, bind::WRITE];
        let layout = bind::layout(device, "occlux mipmap", wgpu::ShaderStages::COMPUTE, &types);
        let pipeline = bind::compute(
            device,
            &shader::Shader::at("render/mipmap.wgsl").module(device),
            "halve",
            &[&layout],
        );
        Self { device: device.clone(), limits: device.limits(), layout, pipeline }
    }

    /// Whether the GPU can make the mipmaps of an image of this size.
    pub(super) fn can_make(&self, size: [u32; 2]) -> bool {
        staging_bytes(size) <= grow::size_limit(&self.limits, BufferUsages::STORAGE)
            && size[0].max(size[1]).div_ceil(16) <= self.limits.max_compute_workgroups_per_dimension
    }

    /// Journals one compute pass that makes the levels of all these chains.
    pub(super) fn make(&self, journal: &mut Journal, chains: Vec<MipChain>) {
        if chains.is_empty() {
            return;
        }
        let (bind_groups, uniforms): (Vec<_>, Vec<_>) = chains.iter().map(|chain| self.bind(chain)).unzip();
        let pipeline = self.pipeline.clone();
        journal.push(move |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            for (chain, bind_group) in chains.iter().zip(&bind_groups) {
                for (offset, level) in (0..).step_by(UNIFORM_WORDS * 4).zip(&chain.levels[1..]) {
                    pass.set_bind_group(0, bind_group, &[offset]);
                    pass.dispatch_workgroups(level.size[0].div_ceil(8), level.size[1].div_ceil(8), 1);
                }
            }
        });
        uniforms.into_iter().for_each(|buffer| journal.release(buffer));
    }

    /// A chain's bind group, and the buffer that has a uniform for each level to be made.
    fn bind(&self, chain: &MipChain) -> (wgpu::BindGroup, Owned<wgpu::Buffer>) {
        let mut words = Vec::new();
        for pair in chain.levels.windows(2) {
            words.extend(pair.iter().flat_map(|level| level.words()).chain([chain.encoding as u32]));
            words.resize(words.len().next_multiple_of(UNIFORM_WORDS), 0);
        }
        let uniforms = gpu::buffer_with(&self.device, "occlux mipmap", &words, BufferUsages::UNIFORM);
        let resources = [bind::part(&uniforms, 0, 48), chain.texels.as_entire_binding()];
        (bind::group(&self.device, &self.layout, resources), uniforms.into())
    }
}

/// Halves an image on the CPU until it has this size, which must be that of one of its levels.
pub(super) fn shrink(image: &mut Cow<'_, Image>, size: [u32; 2], encoding: Encoding) {
    while [image.width, image.height] != size {
        *image = Cow::Owned(halve(image, encoding));
    }
}

/// A weighted mean of texels. Colours are averaged in linear light.
pub(super) struct Mean {
    encoding: Encoding,
    /// What each byte stands for.
    values: &'static [f32; 256],
    /// Red, green and blue, and the sum of their weights.
    color: Vec4,
    alpha: f32,
    shares: f32,
}

impl Mean {
    pub(super) fn new(encoding: Encoding) -> Self {
        let values = if encoding == Encoding::Data { &*PLAIN } else { &*LINEAR };
        Self { encoding, values, color: Vec4::ZERO, alpha: 0.0, shares: 0.0 }
    }

    pub(super) fn add(&mut self, [r, g, b, a]: [u8; 4], share: f32) {
        let [r, g, b] = [r, g, b].map(|byte| self.values[usize::from(byte)]);
        let coverage = if self.encoding == Encoding::Coverage { f32::from(a) + 1.0 } else { 1.0 };
        self.color += Vec4::new(r, g, b, 1.0) * (coverage * share);
        (self.alpha, self.shares) = (self.alpha + f32::from(a) * share, self.shares + share);
    }

    pub(super) fn texel(&self) -> [u8; 4] {
        let nearest_byte = |value: f32| {
            let above = self.values.partition_point(|&step| step < value).clamp(1, 255);
            (above - usize::from(value - self.values[above - 1] < self.values[above] - value)) as u8
        };
        let [r, g, b] = (self.color.truncate() / self.color.w).to_array().map(nearest_byte);
        [r, g, b, (self.alpha / self.shares + 0.5) as u8]
    }
}

fn halve(image: &Image, encoding: Encoding) -> Image {
    let [from_width, from_height] = [image.width, image.height].map(|size| size as usize);
    let [width, height] = [from_width, from_height].map(|size| (size / 2).max(1));
    let texels = image.rgba.as_chunks::<4>().0;
    let mut rgba = Vec::with_capacity(width * height * 4);
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let (mut mean, columns) = (Mean::new(encoding), x * from_width / width..(x + 1) * from_width / width);
        for row in y * from_height / height..(y + 1) * from_height / height {
            texels[row * from_width..][columns.clone()].iter().for_each(|&texel| mean.add(texel, 1.0));
        }
        rgba.extend(mean.texel());
    }
    Image::new(width as u32, height as u32, rgba)
}

#[test]
fn black_and_white_average_in_linear_light_and_clear_texels_do_not_tint() {
    assert_eq!(
        halve(&Image::new(2, 1, vec![0, 0, 0, 255, 255, 255, 255, 255]), Encoding::Color).rgba,
        [188, 188, 188, 255]
    );
    assert_eq!(
        halve(&Image::new(2, 1, vec![0, 0, 0, 255, 200, 200, 200, 1]), Encoding::Data).rgba,
        [100, 100, 100, 128]
    );
    let fringe = halve(
        &Image::new(1, 3, [[255, 0, 0, 255], [0, 255, 0, 0], [255, 0, 0, 255]].concat()),
        Encoding::Coverage,
    );
    assert!(fringe.rgba[0] == 255 && fringe.rgba[1] < 10 && fringe.rgba[3] == 170, "{fringe:?}");
}
