//! What a bin binds: for each role that a texture can have, an array and a sampler.

use std::collections::HashMap;

use wgpu::{AddressMode, BindingResource, FilterMode, MipmapFilterMode};

use crate::gpu::bind;
use crate::render::materials::material::Texture;

pub(crate) const ROLES: usize = 6;
/// Transmission is only ever in the atlas of data, which the other maps bind already.
pub(super) const BOUND_ROLES: usize = ROLES - 1;

/// A bin's number has space for this many sets.
pub(super) const MOST_SETS: u32 = 8190;

/// What a texture is for. Described in `material.wgsl`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    BaseColor,
    Emissive,
    Normal,
    Finish,
    Occlusion,
    Transmission,
}

impl Role {
    pub(crate) const ALL: [Self; ROLES] =
        [Self::BaseColor, Self::Emissive, Self::Normal, Self::Finish, Self::Occlusion, Self::Transmission];

    pub(super) fn encoding(self) -> Encoding {
        if matches!(self, Self::BaseColor | Self::Emissive) { Encoding::Color } else { Encoding::Data }
    }
}

/// What an image's bytes mean. Each has an atlas, whose slot among the arrays is its number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    /// sRGB, with alpha for coverage.
    Color,
    /// Four numbers.
    Data,
}

impl Encoding {
    /// The format of images that are stored as pixels.
    pub(super) fn format(self) -> wgpu::TextureFormat {
        match self {
            Self::Color => wgpu::TextureFormat::Rgba8UnormSrgb,
            Self::Data => wgpu::TextureFormat::Rgba8Unorm,
        }
    }
}

/// What a bin binds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Binding {
    Nothing,
    Atlas,
    /// The arrays and samplers of the [`Set`] in this slot.
    Set(u32),
}

impl Binding {
    pub(crate) const fn number(self) -> u32 {
        match self {
            Self::Nothing => 0,
            Self::Set(slot) => slot + 1,
            Self::Atlas => MOST_SETS + 1,
        }
    }

    pub(crate) fn from_number(number: u32) -> Self {
        match number {
            0 => Self::Nothing,
            1..=MOST_SETS => Self::Set(number - 1),
            _ => Self::Atlas,
        }
    }
}

/// How a pipeline samples.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub(crate) from_atlas: bool,
    /// A bit for each role in use.
    pub(crate) roles: u8,
}

impl Sampling {
    pub(super) fn new(from_atlas: bool, in_use: [bool; ROLES]) -> Self {
        Self { from_atlas, roles: in_use.iter().rfold(0, |bits, &is_used| bits << 1 | u8::from(is_used)) }
    }

    /// Only what decides where a surface can be seen through.
    pub(crate) fn for_coverage(self) -> Self {
        Self { roles: self.roles & (1 << Role::BaseColor as u8 | 1 << Role::Transmission as u8), ..self }
    }
}

pub(crate) type SamplerKey = ([AddressMode; 2], FilterMode, FilterMode);

pub(super) fn sampler_of(texture: &Texture) -> SamplerKey {
    (texture.wrap, texture.mag_filter, texture.min_filter)
}

/// The array and sampler of each role in use.
pub(super) type SetKey = [Option<(u32, SamplerKey)>; ROLES];

pub(super) struct Set {
    pub(super) key: SetKey,
    pub(super) users: u32,
    /// Made again whenever one of its arrays has a new texture.
    pub(super) bind_group: Option<wgpu::BindGroup>,
}

pub(crate) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let pair = [
        wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        },
        wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
    ];
    bind::layout(device, "occlux textures", wgpu::ShaderStages::FRAGMENT, &pair.repeat(BOUND_ROLES))
}

/// One sampler of each kind, for all sets.
#[derive(Default)]
pub(super) struct Samplers(HashMap<SamplerKey, wgpu::Sampler>);

impl Samplers {
    pub(super) fn bind_group(
        &mut self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        pairs: &[(&wgpu::Texture, SamplerKey)],
    ) -> wgpu::BindGroup {
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let made = |&(texture, key): &(&wgpu::Texture, SamplerKey)| {
            let view = texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
            (view, self.0.entry(key).or_insert_with(|| sampler(device, key)).clone())
        };
        let pairs: Vec<_> = pairs.iter().map(made).collect();
        let resources = pairs.iter().flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        bind::group(device, layout, resources)
    }
}

pub(crate) fn sampler(device: &wgpu::Device, (wrap, mag_filter, min_filter): SamplerKey) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap[0],
        address_mode_v: wrap[1],
        address_mode_w: wrap[0],
        mag_filter,
        min_filter,
        mipmap_filter: if min_filter == FilterMode::Linear {
            MipmapFilterMode::Linear
        } else {
            MipmapFilterMode::Nearest
        },
        ..Default::default()
    })
}
