//! The sun's shadow map.

pub(crate) mod fit;

use crate::core::camera::{Camera, DepthOrder};
use crate::cull::settings::Mode;
use crate::gpu;
use crate::gpu::owned::Owned;
use crate::gpu::receipt::Receipt;
use crate::render::shadows::fit::{Extent, SIZE};

pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Everything that decides what the map holds, or how it was culled.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Contents {
    pub(crate) sun: Camera,
    pub(crate) texel: f32,
    pub(crate) revision: u64,
    pub(crate) mode: Mode,
    /// The player's camera, if levels of detail depend on it.
    pub(crate) detail: Option<Camera>,
    pub(crate) lod_bias: f32,
    pub(crate) error: f32,
    pub(crate) layers: u32,
}

pub(crate) struct Shadow {
    /// Made when first needed.
    map: Option<(Owned<wgpu::Texture>, wgpu::TextureView)>,
    /// Bound in the map's place while there is none, or while it is being drawn.
    pub(crate) stand_in: (Owned<wgpu::Texture>, wgpu::TextureView),
    pub(crate) sampler: wgpu::Sampler,
    pub(crate) contents: Option<Contents>,
    /// Says when `contents` were never really drawn.
    pub(crate) receipt: Receipt,
    pub(crate) extent: Extent,
}

fn depth_map(device: &wgpu::Device, size: u32) -> (Owned<wgpu::Texture>, wgpu::TextureView) {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    let texture = gpu::texture(device, "occlux shadow", [size; 2], FORMAT, 1, usage);
    let view = texture.create_view(&Default::default());
    (texture.into(), view)
}

impl Shadow {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(DepthOrder::Reversed.compare()),
            ..Default::default()
        });
        Self {
            map: None,
            stand_in: depth_map(device, 1),
            sampler,
            contents: None,
            receipt: Receipt::default(),
            extent: Extent::default(),
        }
    }

    pub(crate) fn map(&mut self, device: &wgpu::Device) -> wgpu::TextureView {
        self.map.get_or_insert_with(|| depth_map(device, SIZE)).1.clone()
    }

    pub(crate) fn map_or_stand_in(&self) -> &wgpu::TextureView {
        &self.map.as_ref().unwrap_or(&self.stand_in).1
    }
}
