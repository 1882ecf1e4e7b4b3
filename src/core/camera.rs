//! A camera as two plain matrices, and what culling derives from them.

use glam::{DMat3, DMat4, DVec3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::core::bounds::Obb;
use crate::core::error::Error;

/// Rounding tilts an ordinary near plane by less than this.
const OBLIQUE_SINE: f32 = 1e-4;

/// Which end of the depth range is near.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DepthOrder {
    /// Near is 1 and far is 0. Depth is cleared to 0. With float depth this is far more precise.
    Reversed,
    /// Near is 0 and far is 1. Depth is cleared to 1.
    Ordinary,
}

/// A point of view: any perspective or orthographic projection onto wgpu's clip space, whether
/// off-centre, jittered, mirrored or left-handed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    view_from_world: Mat4,
    clip_from_view: Mat4,
    depth_order: DepthOrder,
    /// Takes positions measured from `eye`, which stay precise far from the world's origin.
    clip_from_eye: Mat4,
    eye: Vec3,
    forward: Vec3,
    near_corners: [Vec3; 4],
    orthographic: bool,
    mirrored: bool,
    /// How far [`Self::jittered`] has moved the picture, where the viewport runs from -1 to 1.
    jitter: Vec2,
}

impl Camera {
    /// A camera from the host's matrices.
    ///
    /// # Errors
    /// If a matrix is not finite or has no inverse, or a perspective projection has the other
    /// depth order.
    pub fn new(view_from_world: Mat4, clip_from_view: Mat4, depth_order: DepthOrder) -> Result<Self, Error> {
        if !(view_from_world.is_finite() && clip_from_view.is_finite()) {
            return Err(Error::NotFinite("the camera"));
        }
        let clip_from_world = clip_from_view.as_dmat4() * view_from_world.as_dmat4();
        let determinant = clip_from_world.determinant();
        if !determinant.is_normal() {
            return Err(Error::Singular("the camera"));
        }
        let world_from_clip = clip_from_world.inverse();
        let reversed = depth_order == DepthOrder::Reversed;
        let near_depth = f64::from(u8::from(reversed));
        let on_near_plane = |x, y| world_from_clip.project_point3(DVec3::new(x, y, near_depth));
        let orthographic = clip_from_world.row(3).xyz() == DVec3::ZERO;

        let (eye, forward) = if orthographic {
            let deeper = clip_from_world.row(2).xyz();
            (on_near_plane(0.0, 0.0), if reversed { -deeper } else { deeper })
        } else {
            // The eye is the one point whose clip x, y and w are all zero.
            let eye = world_from_clip.z_axis;
            if (eye.w > 0.0) != reversed {
                return Err(Error::Invalid(format!("the projection does not have {depth_order:?} depth")));
            }
            (eye.xyz() / eye.w, clip_from_world.row(3).xyz())
        };
        let eye = eye.as_vec3();
        let camera = Self {
            view_from_world,
            clip_from_view,
            depth_order,
            clip_from_eye: (clip_from_world * DMat4::from_translation(eye.as_dvec3())).as_mat4(),
            eye,
            forward: forward.normalize().as_vec3(),
            near_corners: [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                .map(|(x, y)| on_near_plane(x, y).as_vec3()),
            orthographic,
            jitter: Vec2::ZERO,
            mirrored: (determinant > 0.0) != reversed,
        };
        let usable = camera.clip_from_eye.is_finite() && camera.near_corners.iter().all(|c| c.is_finite());
        usable.then_some(camera).ok_or(Error::Singular("the camera"))
    }

    /// A right-handed perspective camera with +Y up, reversed depth and no far plane. `fov_y` is in
    /// radians and `aspect` is width over height. Looking straight down, -Z is up on screen.
    ///
    /// # Errors
    /// If `eye` is `target`, or the lens is impossible.
    pub fn look_at(eye: Vec3, target: Vec3, fov_y: f32, aspect: f32, near: f32) -> Result<Self, Error> {
        if !(eye.is_finite() && target.is_finite()) {
            return Err(Error::NotFinite("the camera"));
        }
        if !(fov_y > 0.0 && fov_y < std::f32::consts::PI && aspect > 0.0 && near > 0.0) {
            return Err(Error::Invalid(format!(
                "no lens has a field of view of {fov_y} radians, aspect {aspect} and near plane {near}"
            )));
        }
        let forward = (target.as_dvec3() - eye.as_dvec3())
            .try_normalize()
            .ok_or_else(|| Error::Invalid("the camera looks at its own position".into()))?;
        let upright = forward.cross(DVec3::Y).length() > 1e-6;
        let up = if upright { DVec3::Y } else { DVec3::Z * forward.y.signum() };
        Self::new(
            glam::dcamera::rh::view::look_to_mat4(eye.as_dvec3(), forward, up).as_mat4(),
            glam::camera::rh::proj::directx::perspective_infinite_reverse(fov_y, aspect, near),
            DepthOrder::Reversed,
        )
    }

    /// The same camera with its picture moved right and down by some pixels of a viewport of this size, as for temporal
    /// antialiasing. [Motion vectors](crate::Target::with_motion) leave that move out.
    ///
    /// # Errors
    /// If the move is not finite, or the size is zero.
    #[doc(alias = "TAA")]
    pub fn jittered(&self, pixels: Vec2, [width, height]: [u32; 2]) -> Result<Self, Error> {
        let step = 2.0 * pixels / Vec2::new(width as f32, -(height as f32));
        let clip_from_view = Mat4::from_translation(step.extend(0.0)) * self.clip_from_view;
        let moved = Self::new(self.view_from_world, clip_from_view, self.depth_order)?;
        Ok(Self { jitter: self.jitter + step, ..moved })
    }

    /// [`Self::clip_from_eye`] without the jitter.
    pub(crate) fn steady_clip_from_eye(&self) -> Mat4 {
        Mat4::from_translation(-self.jitter.extend(0.0)) * self.clip_from_eye
    }

    /// The view matrix.
    pub fn view_from_world(&self) -> Mat4 {
        self.view_from_world
    }

    /// The projection matrix.
    pub fn clip_from_view(&self) -> Mat4 {
        self.clip_from_view
    }

    /// The projection times the view.
    pub fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view * self.view_from_world
    }

    /// Which end of the depth range is near.
    pub fn depth_order(&self) -> DepthOrder {
        self.depth_order
    }

    /// The centre of projection, or for an orthographic camera the middle of its near plane.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// The unit direction in which depth grows.
    pub fn forward(&self) -> Vec3 {
        self.forward
    }

    /// Whether the frustum may hold part of the box. Errs toward `true`.
    pub fn sees(&self, bounds: Obb) -> bool {
        let center = (bounds.center - self.eye).extend(1.0);
        let rounding = (bounds.aabb().half_extents() + bounds.center.abs() + self.eye.abs()) * 1e-6;
        !self.planes().iter().any(|plane| {
            plane.dot(center) + bounds.reach(plane.xyz()) + plane.xyz().abs().dot(rounding) < 0.0
        })
    }

    /// The same view of a world in which everything is further along by `step`.
    pub(crate) fn shifted(&self, step: DVec3) -> Self {
        let moved = |point: Vec3| (point.as_dvec3() + step).as_vec3();
        let view_from_world = (self.view_from_world.as_dmat4() * DMat4::from_translation(-step)).as_mat4();
        Self { view_from_world, eye: moved(self.eye), near_corners: self.near_corners.map(moved), ..*self }
    }

    /// The direction that an orthographic camera looks in. With an oblique near plane that is not [`Self::forward`].
    pub(crate) fn sight(&self) -> Vec3 {
        let [x, y] = [0, 1].map(|row| self.clip_from_eye.row(row).xyz().as_dvec3());
        let along = x.cross(y).normalize().as_vec3();
        if self.orthographic { along * along.dot(self.forward).signum() } else { self.forward }
    }

    /// Matrices that take `(x, y, 1)` on screen to the origin and the direction of the line of sight there, and the axis
    /// along which each direction has a length of 1. They leave depth out, so they hold however the near plane is tilted.
    pub(crate) fn rays(&self) -> (DMat3, DMat3, DVec3) {
        let [x, y, w] = [0, 1, 3].map(|row| self.clip_from_eye().row(row).as_dvec4());
        let w_per_unit = if self.is_orthographic() { 0.0 } else { w.xyz().length() };
        let (axis, at_eye) = if self.is_orthographic() {
            (self.sight().as_dvec3(), 0.0)
        } else {
            (w.xyz() / w_per_unit, w.w / w_per_unit)
        };
        let inverse = DMat3::from_cols(x.xyz(), y.xyz(), axis).transpose().inverse();
        let w_at_origin = if self.is_orthographic() { w.w } else { 0.0 };
        let middle = inverse * -DVec3::new(x.w, y.w, at_eye);
        let origin = DMat3::from_cols(inverse.x_axis * w_at_origin, inverse.y_axis * w_at_origin, middle);
        let direction =
            DMat3::from_cols(inverse.x_axis * w_per_unit, inverse.y_axis * w_per_unit, inverse.z_axis);
        (origin, direction, axis)
    }

    /// The near plane as a unit plane from the eye.
    pub(crate) fn near_plane(&self) -> Vec4 {
        let plane = self.planes()[if self.depth_order == DepthOrder::Reversed { 5 } else { 4 }];
        plane / plane.xyz().length()
    }

    /// Whether the near plane is not square to the view, as in most reflections.
    pub(crate) fn is_oblique(&self) -> bool {
        self.near_plane().xyz().cross(self.sight()).length() > OBLIQUE_SINE
    }

    /// The frustum's planes, facing in, for positions measured from the eye. Not normalised.
    fn planes(&self) -> [Vec4; 6] {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.clip_from_eye.row(row));
        [w + x, w - x, w + y, w - y, z, w - z]
    }

    /// Projects positions measured from [`Self::eye`], which stay precise far from the origin.
    pub fn clip_from_eye(&self) -> Mat4 {
        self.clip_from_eye
    }

    /// How much of the screen's half-width or half-height a unit across the view covers at a `w` of 1.
    pub(crate) fn focal_length(&self, axis: usize) -> f32 {
        self.clip_from_eye.row(axis).truncate().reject_from_normalized(self.forward()).length()
    }

    /// The longer side of a pixel at a `w` of 1.
    pub(crate) fn pixel_size(&self, [width, height]: [u32; 2]) -> f32 {
        2.0 / (width as f32 * self.focal_length(0)).min(height as f32 * self.focal_length(1))
    }

    /// How far toward the eye a line may be drawn, so that it is whole on a face that it lies on. It is in the world's
    /// units if the camera is orthographic, and else a share of the line's distance.
    pub(crate) fn line_reach(&self, size: [u32; 2]) -> f32 {
        /// The size of this many pixels is enough for a face that is seen at two degrees.
        const PIXELS: f32 = 16.0;
        PIXELS
            * self.pixel_size(size)
            * if self.orthographic {
                self.clip_from_eye.w_axis.w
            } else {
                self.clip_from_eye.row(3).truncate().length()
            }
    }

    /// What [`Self::line_reach`] is in clip `z`, where it is the same at any distance.
    pub(crate) fn line_lift(&self, size: [u32; 2]) -> f32 {
        let depth = self.clip_from_eye.row(2);
        self.line_reach(size)
            * if self.orthographic { depth.truncate().dot(self.sight()) } else { depth.w }.abs()
    }

    /// The corners of the near rectangle in the world, where sight really starts.
    #[doc(hidden)]
    pub fn near_corners(&self) -> [Vec3; 4] {
        self.near_corners
    }

    /// Whether its lines of sight are parallel.
    pub fn is_orthographic(&self) -> bool {
        self.orthographic
    }

    /// Whether a counter-clockwise triangle that faces the camera is clockwise on screen.
    pub fn is_mirrored(&self) -> bool {
        self.mirrored
    }
}
