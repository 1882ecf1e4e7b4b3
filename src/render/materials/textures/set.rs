//! What a bin binds: for each role that a texture can have, an array and a sampler.

use std::collections::HashMap;

use wgpu::{AddressMode, BindingResource, FilterMode, MipmapFilterMode};

use crate::gpu::bind;
use crate::gpu::quirks::Quirks;
use crate::render::materials::material::Texture;

pub(crate) const ROLES: usize = 6;

/// The most samples that a sampler takes along a surface that is seen at a slant.
const ANISOTROPY: u16 = 16;
/// A bin's number has space for this many sets.
pub(crate) const MOST_SETS: u32 = 8191;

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

    pub(super) fn is_color(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive)
    }
}

/// What an image's bytes mean, and so how its texels are averaged. Described in `mipmap.wgsl`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    /// Four numbers.
    Data,
    /// sRGB, with an alpha that says nothing of the colours.
    Color,
    /// sRGB, with an alpha for coverage. The colours of clear texels count for almost nothing.
    Coverage,
}

impl Encoding {
    /// The format of images that are stored as pixels.
    pub(super) fn format(self) -> wgpu::TextureFormat {
        match self {
            Self::Color | Self::Coverage => wgpu::TextureFormat::Rgba8UnormSrgb,
            Self::Data => wgpu::TextureFormat::Rgba8Unorm,
        }
    }
}

/// What a bin binds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Binding {
    Nothing,
    /// The arrays and samplers of the [`Set`] in this slot.
    Set(u32),
}

impl Binding {
    pub(crate) const fn number(self) -> u32 {
        match self {
            Self::Nothing => 0,
            Self::Set(slot) => slot + 1,
        }
    }

    pub(crate) fn from_number(number: u32) -> Self {
        number.checked_sub(1).map_or(Self::Nothing, Self::Set)
    }
}

/// A bit for each role that a pipeline samples.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Roles(pub(crate) u8);

impl Roles {
    pub(super) fn new(in_use: [bool; ROLES]) -> Self {
        Self(in_use.iter().rfold(0, |bits, &is_used| bits << 1 | u8::from(is_used)))
    }

    /// Only what decides where a surface can be seen through. Metal does not transmit, so the finish has a say in that.
    pub(crate) fn for_coverage(self, transmits: bool) -> Self {
        let of_glass = if transmits { 1 << Role::Transmission as u8 | 1 << Role::Finish as u8 } else { 0 };
        Self(self.0 & (1 << Role::BaseColor as u8 | of_glass))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct SamplerKey {
    pub(crate) wrap: [AddressMode; 2],
    pub(crate) mag_filter: FilterMode,
    pub(crate) min_filter: FilterMode,
    pub(crate) mipmaps: bool,
}

impl SamplerKey {
    /// WebGPU allows that only where all three filters are linear.
    pub(crate) fn is_anisotropic(self) -> bool {
        self.mipmaps && [self.min_filter, self.mag_filter] == [FilterMode::Linear; 2]
    }
}

pub(crate) fn sampler_of(&Texture { wrap, mag_filter, min_filter, mipmaps, .. }: &Texture) -> SamplerKey {
    SamplerKey { wrap, mag_filter, min_filter, mipmaps }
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
    bind::layout(device, "occlux textures", wgpu::ShaderStages::FRAGMENT, &pair.repeat(ROLES))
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

pub(crate) fn sampler(device: &wgpu::Device, key: SamplerKey) -> wgpu::Sampler {
    let SamplerKey { wrap, mag_filter, min_filter, mipmaps } = key;
    let mixes_levels = mipmaps && min_filter == FilterMode::Linear;
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap[0],
        address_mode_v: wrap[1],
        address_mode_w: wrap[0],
        mag_filter,
        min_filter,
        mipmap_filter: if mixes_levels { MipmapFilterMode::Linear } else { MipmapFilterMode::Nearest },
        // At 0 the sampler would always take itself to be magnifying.
        lod_max_clamp: if mipmaps { 32.0 } else { 0.25 },
        anisotropy_clamp: if key.is_anisotropic() && !Quirks::of(device).lacks_anisotropy {
            ANISOTROPY
        } else {
            1
        },
        ..Default::default()
    })
}
