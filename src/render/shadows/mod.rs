//! The sun's shadow map.

mod fit;

use self::fit::{Extent, SIZE};
use crate::core::camera::{Camera, DepthOrder};
use crate::core::error::Error;
use crate::cull::Culler;
use crate::cull::settings::Mode;
use crate::cull::view::View;
use crate::gpu;
use crate::gpu::owned::Owned;
use crate::gpu::receipt::Receipt;
use crate::render::lights::lighting::{Lighting, Shading};

pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Everything that decides what the map holds, or how it was culled.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Contents {
    pub(crate) sun: Camera,
    pub(crate) texel: f32,
    revision: u64,
    pub(crate) mode: Mode,
    /// The player's camera, if levels of detail depend on it.
    detail: Option<Camera>,
    lod_bias: f32,
    pixel_error: f32,
    layers: u32,
}

impl Contents {
    /// Sets the sun's view to cull for these contents, with the levels of detail that `player` draws.
    pub(crate) fn configure(&self, sun_view: &mut View, player: &View) -> Result<(), Error> {
        sun_view.settings_mut().mode = self.mode;
        sun_view.keep_back_faces(true);
        sun_view.list_lights(false);
        sun_view.set_layers(self.layers);
        sun_view.copy_lod_from(player);
        sun_view.set_detail_camera(self.detail);
        sun_view.set_detail(self.pixel_error)
    }
}

pub(crate) struct Shadow {
    /// Made when first needed.
    map: Option<(Owned<wgpu::Texture>, wgpu::TextureView)>,
    /// Bound in the map's place while there is none, or while it is being drawn.
    pub(crate) stand_in: (Owned<wgpu::Texture>, wgpu::TextureView),
    pub(crate) sampler: wgpu::Sampler,
    pub(crate) contents: Option<Contents>,
    /// Says when `contents` were never really drawn.
    receipt: Receipt,
    extent: Extent,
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

    /// What the map must be drawn again to hold, for a frame of this view. `None` if it holds that already, or
    /// if there are no shadows. `has_levels` says whether any mesh has authored levels of detail.
    pub(crate) fn plan(
        &mut self,
        culler: &Culler,
        lighting: &Lighting,
        (view, camera): (&View, &Camera),
        has_levels: bool,
    ) -> Result<Option<Contents>, Error> {
        let Some(distance) = lighting.shadow_distance.filter(|_| lighting.shading == Shading::Lit) else {
            self.contents = None;
            return Ok(None);
        };
        let (sun, texel) =
            fit::sun_camera(camera, lighting.sun(), distance, self.extent.seen_from(camera, culler))?;
        let wanted = Contents {
            sun,
            texel,
            revision: culler.revision(),
            // The camera's filters, proxies and late answers say nothing of what the sun sees.
            mode: match view.settings().mode {
                mode @ (Mode::Off | Mode::Frustum) => mode,
                _ => Mode::Hybrid,
            },
            detail: has_levels.then_some(view.detail_camera().unwrap_or(*camera)),
            layers: view.layers(),
            lod_bias: view.lod_bias(),
            pixel_error: view.detail(),
        };
        let is_current = !self.receipt.take_lost() && !culler.has_drivers() && self.contents == Some(wanted);
        Ok((!is_current).then_some(wanted))
    }

    /// The map to draw into. It holds nothing until the caller has drawn it and set `contents`.
    pub(crate) fn begin(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
    ) -> wgpu::TextureView {
        self.contents = None;
        self.receipt.prove(&self.receipt, device, encoder);
        self.map.get_or_insert_with(|| depth_map(device, SIZE)).1.clone()
    }

    pub(crate) fn map_or_stand_in(&self) -> &wgpu::TextureView {
        &self.map.as_ref().unwrap_or(&self.stand_in).1
    }
}
