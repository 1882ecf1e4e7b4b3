//! The sun and sky, and the uniform that carries them with the camera.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use crate::core::camera::Camera;
use crate::cull::target::{DepthTarget, Viewport};
use crate::cull::view::View;

const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
/// How much brighter the sky is on the side of a sun of 1 or more.
const SUN_SIDE: f32 = 0.35;

/// How surfaces are coloured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// Textured, and lit by the sun, the sky and any [lights](crate::Light).
    #[default]
    Lit,
    /// The base colour alone, with no light, sky or textures except for alpha masks and transmission.
    Flat,
}

/// How light that is too bright for a screen is brought within its range. Unlit surfaces are left as they are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Khronos PBR Neutral, which keeps hues and whitens only highlights.
    #[default]
    Neutral,
    /// Light is stored as it is, for a host that maps a float target itself.
    None,
}

/// The light in a scene. Colours are linear, and +Y is up.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// Whether any of the rest applies.
    pub shading: Shading,
    /// The direction from the scene to the sun.
    pub toward_sun: Vec3,
    /// The sun's light on a surface that faces it.
    pub sun_color: Vec3,
    /// The sky overhead.
    pub sky_color: Vec3,
    /// The sky at the horizon, and the haze.
    pub horizon_color: Vec3,
    /// The light from below.
    pub ground_color: Vec3,
    /// How much of the sky's hue its light keeps, from 0 to 1. Eyes adapt to it, so that white still looks white.
    pub sky_saturation: f32,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// How highlights are brought within range.
    pub tone_mapping: ToneMapping,
    /// The way from the ground to the top of the sky. It starts as +Y.
    pub up: Vec3,
    /// Whether the sky is drawn behind the scene, in place of the target's clear colour.
    pub draw_sky: bool,
    /// The share of a surface's light that haze replaces in each unit of distance.
    pub haze: f32,
    /// If set, the sun casts shadows to this distance from the camera, from casters at any distance. What the camera
    /// cannot see still casts. For a camera outside the scene the distance starts where the scene does, and an
    /// orthographic one has shadows on all that it sees.
    pub shadow_distance: Option<f32>,
    /// Whether the lights that are set to [cast shadows](crate::Light::casts_shadows) do, as at first.
    pub lamp_shadows: bool,
    /// Whether lit surfaces show how many [lights](crate::Light) each pixel has to try, in place of their colour: black
    /// for none, and then through blue, green and yellow to red at 64.
    pub count_lights: bool,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            shading: Shading::Lit,
            toward_sun: Vec3::new(0.5, 0.78, 0.33),
            sun_color: Vec3::new(0.82, 0.75, 0.62),
            sky_color: Vec3::new(0.17, 0.36, 0.78),
            horizon_color: Vec3::new(0.68, 0.77, 0.86),
            ground_color: Vec3::new(0.27, 0.245, 0.215),
            sky_saturation: 0.4,
            exposure: 1.0,
            tone_mapping: ToneMapping::Neutral,
            up: Vec3::Y,
            draw_sky: true,
            haze: 0.0,
            shadow_distance: None,
            lamp_shadows: true,
            count_lights: false,
        }
    }
}

impl Lighting {
    pub(crate) fn shows_sky(&self) -> bool {
        self.draw_sky && self.shading == Shading::Lit
    }

    pub(crate) fn sun(&self) -> Vec3 {
        self.toward_sun.normalize_or(Vec3::Y)
    }

    /// The light from overhead, from the horizon and from below.
    fn surroundings(&self) -> [Vec3; 3] {
        let paled = |color: Vec3| Vec3::splat(color.dot(LUMINANCE)).lerp(color, self.sky_saturation);
        [paled(self.sky_color), paled(self.horizon_color), self.ground_color]
    }

    /// The quadratic in a normal's height through the light on a floor, a wall and a ceiling. The horizon's shares
    /// are the shader's gradient, integrated against each one's cosine.
    fn irradiance(&self) -> [Vec3; 3] {
        let [overhead, horizon, ground] = self.surroundings();
        let (floor, wall) = (overhead.lerp(horizon, 0.1), overhead.lerp(horizon, 0.307).midpoint(ground));
        [wall, (floor - ground) / 2.0, floor.midpoint(ground) - wall]
    }
}

/// Which lamps a pass takes for each pixel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LampChoice {
    /// Those that the view listed for the pixel's tile.
    OfTile,
    /// All that the view kept, for another camera than its own.
    Kept,
    All,
}

/// Described in `globals.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Globals {
    clip_from_eye: Mat4,
    ray_from_ndc: Mat4,
    shadow_eye: Vec3,
    unrequested_light: f32,
    eye: Vec3,
    time: f32,
    parallel: Vec3,
    far_depth: f32,
    toward_sun: Vec3,
    haze: f32,
    sun_color: Vec3,
    exposure: f32,
    sky_color: Vec3,
    lamp_count: u32,
    horizon_color: Vec3,
    lamp_choice: u32,
    surroundings: [Vec4; 3],
    irradiance: [Vec4; 3],
    sun_side: Vec3,
    sky_texels: u32,
    viewport: Vec4,
    clip_planes: [Vec4; View::MAX_CLIP_PLANES],
    steady_clip_from_eye: Mat4,
    last_clip_from_eye: Mat4,
    last_eye: Vec3,
    last_time: f32,
    eye_step: Vec3,
    mip_bias: f32,
    up: Vec3,
    depth_step: f32,
    line_lift: f32,
    line_reach: f32,
    padding: [f32; 2],
}

/// A view's last frame, for motion vectors.
pub(crate) struct LastFrame {
    pub(crate) camera: Camera,
    pub(crate) time: f32,
    /// How far the eye has come since.
    pub(crate) eye_step: Vec3,
}

impl Globals {
    pub(crate) fn new(camera: &Camera, lighting: &Lighting, clip_planes: &[Vec4]) -> Self {
        let from_eye =
            |plane: &Vec4| plane.with_w(plane.as_dvec4().dot(camera.eye().as_dvec3().extend(1.0)) as f32);
        Self {
            clip_from_eye: camera.clip_from_eye(),
            ray_from_ndc: Mat4::from_mat3(camera.rays().1.as_mat3()),
            eye: camera.eye(),
            parallel: if camera.is_orthographic() { camera.sight() } else { Vec3::ZERO },
            far_depth: camera.depth_order().far(),
            toward_sun: lighting.sun(),
            up: lighting.up.normalize_or(Vec3::Y),
            haze: lighting.haze,
            sun_color: lighting.sun_color,
            exposure: lighting.exposure,
            sky_color: lighting.sky_color,
            horizon_color: lighting.horizon_color,
            lamp_choice: LampChoice::All as u32,
            surroundings: lighting.surroundings().map(|color| color.extend(0.0)),
            irradiance: lighting.irradiance().map(|term| term.extend(0.0)),
            sun_side: lighting.sun() * SUN_SIDE * lighting.sun_color.dot(LUMINANCE).min(1.0),
            clip_planes: std::array::from_fn(|plane| clip_planes.get(plane).map_or(Vec4::W, from_eye)),
            steady_clip_from_eye: camera.steady_clip_from_eye(),
            ..Self::zeroed()
        }
    }

    /// `culled` is the camera that the shadows were requested for. Under that one only a stray sample has requested none,
    /// and it stays dark, so that no light enters a closed room.
    pub(crate) fn with_shadows(self, camera: &Camera, culled: &Camera) -> Self {
        Self {
            shadow_eye: camera.eye() - culled.eye(),
            unrequested_light: u8::from(camera != culled).into(),
            ..self
        }
    }

    pub(crate) fn with_target(self, camera: &Camera, depth: &DepthTarget<'_>, depth_rounding: f32) -> Self {
        let Viewport { x, y, width, height } = depth.viewport();
        Self {
            viewport: glam::uvec4(x, y, width, height).as_vec4(),
            depth_step: depth.depth_step() + depth_rounding,
            line_lift: camera.line_lift([width, height]),
            line_reach: camera.line_reach([width, height]),
            ..self
        }
    }

    pub(crate) fn with_sky(self, sky_texels: u32) -> Self {
        Self { sky_texels, ..self }
    }

    pub(crate) fn with_materials(self, time: f32, mip_bias: f32) -> Self {
        Self { time, mip_bias, ..self }
    }

    pub(crate) fn with_motion(self, last: Option<LastFrame>) -> Self {
        let Some(LastFrame { camera, time, eye_step }) = last else { return self };
        Self {
            last_clip_from_eye: camera.steady_clip_from_eye(),
            last_eye: camera.eye(),
            last_time: time,
            eye_step,
            ..self
        }
    }

    pub(crate) fn with_lamps(self, lamp_count: u32, choice: LampChoice) -> Self {
        Self { lamp_count, lamp_choice: choice as u32, ..self }
    }
}

#[test]
fn the_uniform_matches_the_shader() {
    crate::gpu::shader::tests::assert_layout!(crate::gpu::shader::Shader::at("render/surface.wgsl"), "Globals", Globals,
        clip_from_eye ray_from_ndc shadow_eye unrequested_light eye time parallel far_depth toward_sun haze
        sun_color exposure sky_color lamp_count horizon_color lamp_choice surroundings irradiance sun_side sky_texels
        viewport clip_planes steady_clip_from_eye last_clip_from_eye last_eye last_time eye_step mip_bias
        up depth_step line_lift line_reach);
}
