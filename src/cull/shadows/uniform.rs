//! What the host asks of a view's shadows, and the uniform that tells the shaders. `frame.wgsl` describes each field.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4, DVec3, Vec2, Vec3, Vec4};

use super::layout::ShadowLayout;
use super::levels::{Levels, SHADOW_LEVELS, ShadowLevel};
use crate::core::camera::{Camera, DepthOrder};
use crate::core::error::Error;
use crate::cull::uniforms::{Frame, LOD_EYES};

/// A reach that stands for all distances, and whose square is still finite.
const FARTHEST: f32 = 1e19;

/// A viewport that is lower than this gets the shadows of one this high, but with no more than so many texels to a pixel.
const LEAST_ROWS: f32 = 400.0;
const LEAST_FINENESS: f32 = 0.25;

/// Which shadows a view wants.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ShadowOptions {
    /// The direction from the scene to the sun.
    pub toward_sun: Vec3,
    /// How far from the eye surfaces get the sun's shadows, which may be infinity. With `None` the sun casts none.
    pub distance: Option<f32>,
    /// Whether the lights that [have a source](crate::Culler::set_light_sources) cast.
    pub lamps: bool,
    /// The [layers](crate::Culler::set_layers) that cast. They need not be those that the view shows.
    pub layers: u32,
}

impl Default for ShadowOptions {
    fn default() -> Self {
        Self { toward_sun: Vec3::Y, distance: None, lamps: true, layers: u32::MAX }
    }
}

impl ShadowOptions {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        match self.distance {
            Some(distance) if distance.is_nan() || distance <= 0.0 => {
                Err(Error::Invalid(format!("the shadow distance is {distance}, and must be above 0")))
            }
            _ => Ok(()),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ShadowFrame {
    sun_axes: [Vec4; 3],
    ray_origin: [Vec4; 3],
    ray_direction: [Vec4; 3],
    along: Vec4,
    divisor: Vec4,
    eye: Vec3,
    reach: f32,
    pixel: Vec2,
    depth_error: Vec2,
    pub(super) depth_origin: [u32; 2],
    pub(super) viewport: [u32; 2],
    lowest_level: f32,
    pub(super) detail: f32,
    pub(super) layers: u32,
    pub(super) source_count: u32,
    pub(super) page_count: u32,
    pub(super) table_bits: u32,
    pub(super) stale_levels: u32,
    pub(super) serial: u32,
    pub(super) change_count: u32,
    pub(super) driven_count: u32,
    pub(super) tests_members_only: u32,
    pub(super) block: u32,
    fineness: f32,
    pub(super) ticked: u32,
    pub(super) last_lod_orthographic: u32,
    pub(super) last_lod_scale: f32,
    pub(super) last_lod_eyes: [Vec4; LOD_EYES],
    pub(super) at: ShadowLayout,
    pub(super) spill_scan_starts: [u32; 8],
    levels: [ShadowLevel; SHADOW_LEVELS],
}

impl ShadowFrame {
    /// Fills in what follows from the camera and the sun, and leaves the cache's part as zeros. `frame` is the view's, and
    /// `depth_step` that of the depth which is read.
    pub(super) fn new(
        camera: &Camera,
        frame: &Frame,
        depth_step: f32,
        options: &ShadowOptions,
    ) -> (Self, Levels) {
        let (origin, direction, axis) = camera.rays();
        let w_row = camera.clip_from_eye().row(3);
        let pixel = frame.pixel
            * if camera.is_orthographic() {
                Vec2::X * w_row.w.abs()
            } else {
                Vec2::Y * w_row.truncate().length()
            };
        let fineness = (frame.size[1] as f32 / LEAST_ROWS).clamp(LEAST_FINENESS, 1.0);
        let finest_pixel = fineness * (pixel.x + pixel.y * camera.near_plane().w.abs());
        let levels = Levels::new(options.toward_sun, camera.eye(), finest_pixel);

        let half = DVec3::new(f64::from(frame.size[0]), -f64::from(frame.size[1]), 2.0) / 2.0;
        let clip_from_pixel =
            DMat4::from_translation(DVec3::new(-1.0, 1.0, 0.0)) * DMat4::from_scale(half.recip());
        let rows = (camera.clip_from_eye().as_dmat4().inverse() * clip_from_pixel).transpose();
        let (along, divisor) = ((rows * axis.extend(0.0)).as_vec4(), rows.w_axis.as_vec4());
        // Only reversed depth under a square perspective lens has a rounding that shrinks with the depth.
        let is_relative =
            camera.depth_order() == DepthOrder::Reversed && !camera.is_orthographic() && !camera.is_oblique();
        let step = depth_step + if is_relative { 0.0 } else { 4.0 * f32::EPSILON };
        let per_step = if camera.is_orthographic() {
            Vec2::X * along.z / divisor.w
        } else {
            Vec2::Y * divisor.z / along.w
        };

        let columns = |matrix: DMat3| [0, 1, 2].map(|column| matrix.col(column).as_vec3().extend(0.0));
        let uniform = Self {
            sun_axes: columns(levels.axes.as_dmat3()),
            ray_origin: columns(origin),
            ray_direction: columns(direction),
            along,
            divisor,
            eye: camera.eye(),
            reach: options.distance.map_or(-1.0, |distance| distance.min(FARTHEST)),
            pixel,
            fineness,
            depth_error: per_step.abs() * step,
            lowest_level: levels.lowest as f32,
            layers: options.layers,
            levels: levels.slots,
            ..Self::zeroed()
        };
        (uniform, levels)
    }
}

#[test]
fn the_uniform_matches_the_shader() {
    use crate::gpu::shader::Shader;
    use crate::gpu::shader::tests::{assert_constants, assert_layout};
    const ALLOCATE: Shader = Shader::at("cull/shadows/allocate.wgsl");

    assert_constants!(ALLOCATE, SHADOW_LEVELS);
    assert_layout!(ALLOCATE, "ShadowLevel", ShadowLevel, anchor texel eye page anchor_in_page);
    assert_layout!(ALLOCATE, "ShadowFrame", ShadowFrame,
        sun_axes ray_origin ray_direction along divisor eye reach pixel depth_error depth_origin viewport lowest_level detail
        layers source_count page_count table_bits stale_levels serial change_count driven_count tests_members_only block fineness ticked
        last_lod_orthographic last_lod_scale last_lod_eyes at spill_scan_starts levels);
}
