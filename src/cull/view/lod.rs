//! Where a view chooses levels of detail (LOD) from. `lod.wgsl` says why the hysteresis is in the eye.

use glam::{DVec3, Vec4Swizzles};

use crate::core::camera::Camera;
use crate::cull::uniforms::{Frame, LEAST_LAG_EXPONENT, LOD_EYES};

#[derive(Clone)]
pub(crate) struct Lod {
    pub(super) camera: Option<Camera>,
    pub(super) bias: f32,
    pub(super) hysteresis: bool,
    /// Each jumps to the real eye when that is further from it than its lag. They are measured from the
    /// scene's first origin.
    eyes: [DVec3; LOD_EYES],
}

impl Default for Lod {
    fn default() -> Self {
        Self { camera: None, bias: 1.0, hysteresis: true, eyes: [DVec3::INFINITY; LOD_EYES] }
    }
}

impl Lod {
    /// Follows the view's camera for a frame. `origin` is where the scene's origin now is.
    pub(crate) fn follow(&mut self, own: &Camera, origin: DVec3, frame: &mut Frame) {
        let camera = self.camera.as_ref().unwrap_or(own);
        let (real, w_row) = (origin + camera.eye().as_dvec3(), camera.clip_from_eye().row(3));
        for ((exponent, eye), uniform) in (LEAST_LAG_EXPONENT..).zip(&mut self.eyes).zip(&mut frame.lod_eyes)
        {
            if !self.hysteresis || eye.distance(real) > 2f64.powi(exponent) {
                *eye = real;
            }
            *uniform = (*eye - origin).as_vec3().extend(0.0);
        }
        let per_w = if camera.is_orthographic() { w_row.w } else { w_row.xyz().length() };
        frame.lod_scale = self.bias * camera.focal_length(1) / per_w;
        frame.lod_orthographic = camera.is_orthographic().into();
    }
}
