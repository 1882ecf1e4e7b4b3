//! The sun and sky, and the uniform that carries them with the camera.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, Mat4, Vec3, Vec4};

use crate::core::camera::Camera;
use crate::cull::view::View;

/// How surfaces are coloured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// Textured, and lit by the sun and sky.
    #[default]
    Lit,
    /// The base colour alone, with no light, sky or textures except for cut-outs.
    Flat,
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
    /// Whether the sky is drawn behind the scene, in place of the target's clear colour.
    pub draw_sky: bool,
    /// The share of a surface's light that haze replaces in each unit of distance.
    pub haze: f32,
    /// If set, the sun casts shadows to about this distance from the camera, from casters up to 16
    /// times as far away. What the camera cannot see still casts.
    pub shadow_distance: Option<f32>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            shading: Shading::Lit,
            toward_sun: Vec3::new(0.5, 0.78, 0.33),
            sun_color: Vec3::new(0.82, 0.75, 0.62),
            sky_color: Vec3::new(0.17, 0.36, 0.78),
            horizon_color: Vec3::new(0.68, 0.77, 0.86),
            ground_color: Vec3::new(0.46, 0.42, 0.37),
            draw_sky: true,
            haze: 0.0,
            shadow_distance: None,
        }
    }
}

impl Lighting {
    pub(super) fn shows_sky(&self) -> bool {
        self.draw_sky && self.shading == Shading::Lit
    }

    pub(super) fn sun(&self) -> Vec3 {
        self.toward_sun.normalize_or(Vec3::Y)
    }
}

/// Described in `light.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Light {
    clip_from_eye: Mat4,
    eye_from_clip: Mat4,
    shadow_from_eye: Mat4,
    eye: Vec3,
    shadow_texel: f32,
    parallel: Vec3,
    far_depth: f32,
    toward_sun: Vec3,
    haze: f32,
    sun_color: Vec4,
    sky_color: Vec4,
    horizon_color: Vec4,
    ground_color: Vec4,
    clip_planes: [Vec4; View::MAX_CLIP_PLANES],
}

impl Light {
    /// `shadow` is the sun's camera and the size of its texels.
    pub(super) fn new(
        camera: &Camera,
        lighting: &Lighting,
        shadow: Option<(Camera, f32)>,
        clip_planes: &[Vec4],
    ) -> Self {
        let from_eye =
            |plane: &Vec4| plane.with_w(plane.as_dvec4().dot(camera.eye().as_dvec3().extend(1.0)) as f32);
        let shadow_from_eye = shadow.map_or(Mat4::ZERO, |(sun, _)| {
            let step = DMat4::from_translation(camera.eye().as_dvec3() - sun.eye().as_dvec3());
            (sun.clip_from_eye().as_dmat4() * step).as_mat4()
        });
        Self {
            clip_from_eye: camera.clip_from_eye(),
            eye_from_clip: camera.clip_from_eye().as_dmat4().inverse().as_mat4(),
            shadow_from_eye,
            eye: camera.eye(),
            shadow_texel: shadow.map_or(0.0, |(_, texel)| texel),
            parallel: if camera.is_orthographic() { camera.forward() } else { Vec3::ZERO },
            far_depth: camera.depth_order().far(),
            toward_sun: lighting.sun(),
            haze: lighting.haze,
            sun_color: lighting.sun_color.extend(0.0),
            sky_color: lighting.sky_color.extend(0.0),
            horizon_color: lighting.horizon_color.extend(0.0),
            ground_color: lighting.ground_color.extend(0.0),
            clip_planes: std::array::from_fn(|plane| clip_planes.get(plane).map_or(Vec4::W, from_eye)),
        }
    }
}

#[test]
fn the_uniform_matches_the_shader() {
    crate::gpu::shader::tests::assert_layout!(crate::gpu::shader::SURFACE, "Light", Light,
        clip_from_eye eye_from_clip shadow_from_eye eye shadow_texel parallel far_depth toward_sun haze
        sun_color sky_color horizon_color ground_color clip_planes);
}
