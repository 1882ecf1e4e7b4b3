//! The sun's shadow map.

use super::shadow_fit::{Extent, SIZE};
use crate::core::camera::{Camera, DepthOrder};
use crate::cull::settings::Mode;
use crate::gpu;
use crate::gpu::owned::Owned;
use crate::gpu::receipt::Receipt;

pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Everything that decides what the map holds, or how it was culled.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Contents {
    pub(super) sun: Camera,
    pub(super) texel: f32,
    pub(super) revision: u64,
    pub(super) mode: Mode,
    /// The player's camera, if levels of detail depend on it.
    pub(super) detail: Option<Camera>,
    pub(super) lod_bias: f32,
    pub(super) error: f32,
    pub(super) layers: u32,
}

pub(super) struct Shadow {
    /// Made when first needed.
    map: Option<(Owned<wgpu::Texture>, wgpu::TextureView)>,
    /// Bound in the map's place while there is none, or while it is being drawn.
    pub(super) stand_in: (Owned<wgpu::Texture>, wgpu::TextureView),
    pub(super) sampler: wgpu::Sampler,
    pub(super) contents: Option<Contents>,
    /// Says when `contents` were never really drawn.
    pub(super) receipt: Receipt,
    pub(super) extent: Extent,
}

fn depth_map(device: &wgpu::Device, size: u32) -> (Owned<wgpu::Texture>, wgpu::TextureView) {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    let texture = gpu::texture(device, "occlux shadow", [size; 2], FORMAT, 1, usage);
    let view = texture.create_view(&Default::default());
    (texture.into(), view)
}

impl Shadow {
    pub(super) fn new(device: &wgpu::Device) -> Self {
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

    pub(super) fn map(&mut self, device: &wgpu::Device) -> wgpu::TextureView {
        self.map.get_or_insert_with(|| depth_map(device, SIZE)).1.clone()
    }

    pub(super) fn map_or_stand_in(&self) -> &wgpu::TextureView {
        &self.map.as_ref().unwrap_or(&self.stand_in).1
    }
}
