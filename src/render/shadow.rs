//! The sun's shadow map, and the camera that it is drawn from.

use glam::{Mat4, Vec3};

use crate::core::camera::{Camera, DepthOrder};
use crate::core::error::Error;
use crate::cull::settings::Mode;
use crate::gpu;
use crate::gpu::receipt::Receipt;

const SIZE: u32 = 2048;
pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// How far toward the sun casters may be, in shadow distances.
const REACH: f32 = 16.0;
/// The map moves in steps of this share of the shadow distance. That is a whole number of texels, so
/// edges do not crawl, and it is coarse, so a still scene seldom needs its shadows drawn again.
const STEP: f32 = 1.0 / 8.0;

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
    pub(super) layers: u32,
}

pub(super) struct Shadow {
    /// Made when first needed.
    map: Option<wgpu::TextureView>,
    /// Bound in the map's place while there is none, or while it is being drawn.
    pub(super) stand_in: wgpu::TextureView,
    pub(super) sampler: wgpu::Sampler,
    pub(super) contents: Option<Contents>,
    /// Says when `contents` were never really drawn.
    pub(super) receipt: Receipt,
}

fn depth_view(device: &wgpu::Device, size: u32) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    gpu::texture(device, "occlux shadow", [size; 2], FORMAT, 1, usage).create_view(&Default::default())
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
            stand_in: depth_view(device, 1),
            sampler,
            contents: None,
            receipt: Receipt::default(),
        }
    }

    pub(super) fn map(&mut self, device: &wgpu::Device) -> wgpu::TextureView {
        self.map.get_or_insert_with(|| depth_view(device, SIZE)).clone()
    }

    pub(super) fn map_or_stand_in(&self) -> &wgpu::TextureView {
        self.map.as_ref().unwrap_or(&self.stand_in)
    }
}

/// The sun's camera for the space in front of `camera`, and the size of a texel in the world.
pub(super) fn sun_camera(camera: &Camera, toward_sun: Vec3, distance: f32) -> Result<(Camera, f32), Error> {
    if !(distance.is_finite() && distance > 0.0) {
        return Err(Error::Invalid(format!("the shadow distance is {distance}, and must be above 0")));
    }
    let turn =
        glam::camera::rh::view::look_to_mat4(Vec3::ZERO, -toward_sun, toward_sun.any_orthonormal_vector());
    let middle = turn.transform_point3(camera.eye() + camera.forward() * distance * 0.6);
    let middle = (middle / (distance * STEP)).round() * (distance * STEP);
    let (near, far) = (-REACH * distance, 4.0 * distance);
    let lens =
        glam::camera::rh::proj::directx::orthographic(-distance, distance, -distance, distance, far, near);
    Ok((
        Camera::new(Mat4::from_translation(-middle) * turn, lens, DepthOrder::Reversed)?,
        2.0 * distance / SIZE as f32,
    ))
}
