//! The cameras that a scene places, with their lenses.

use glam::camera::rh::proj::directx as lens;
use glam::{Mat4, Quat, Vec3, Vec4};

use super::Pose;
use crate::core::camera::{Camera, DepthOrder};
use crate::core::error::Error;

impl Pose {
    /// The same pose after a turn about the origin.
    #[must_use]
    pub fn turned(self, turn: Quat) -> Self {
        Self { eye: turn * self.eye, target: turn * self.target }
    }

    /// As [`Camera::look_at`], in a model that is [upright](super::Model::upright) after this turn.
    ///
    /// # Errors
    /// As for `look_at`.
    pub fn camera(self, upright: Quat, fov_y: f32, aspect: f32, near: f32) -> Result<Camera, Error> {
        if upright == Quat::IDENTITY {
            return Camera::look_at(self.eye, self.target, fov_y, aspect, near);
        }
        let level =
            Camera::look_at(Vec3::ZERO, upright.inverse() * (self.target - self.eye), fov_y, aspect, near)?;
        let view =
            level.view_from_world() * Mat4::from_quat(upright.inverse()) * Mat4::from_translation(-self.eye);
        Camera::new(view, level.clip_from_view(), level.depth_order())
    }

    /// The view matrix that [`Camera::look_at`] has there.
    pub(crate) fn view_from_world(self) -> Result<Mat4, Error> {
        Camera::look_at(self.eye, self.target, 1.0, 1.0, 1.0).map(|camera| camera.view_from_world())
    }
}

/// A camera that the scene places.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CameraMark {
    /// The node that carries it.
    pub node: u32,
    /// Where it is and what it faces.
    pub pose: Pose,
    /// How far it is turned from upright about its line of sight, in radians, anticlockwise from behind.
    pub roll: f32,
    /// Its vertical field of view in radians, unless it is orthographic.
    pub fov_y: Option<f32>,
    /// Half the height of what it shows, if it is orthographic.
    pub half_height: Option<f32>,
    /// The distance to its near plane.
    pub near: f32,
    /// The distance to its far plane, if it has one. An orthographic camera must.
    pub far: Option<f32>,
}

impl CameraMark {
    /// The camera, with reversed depth, for a picture of this width over height.
    ///
    /// # Errors
    /// If it has no direction, or its lens is impossible.
    pub fn camera(&self, aspect: f32) -> Result<Camera, Error> {
        let (Pose { eye, target }, near) = (self.pose, self.near);
        if let Some(far) = self.far.filter(|&far| far <= near) {
            return Err(Error::Invalid(format!(
                "the near plane at {near} is not before the far plane at {far}"
            )));
        }
        let clip_from_view = match (self.fov_y, self.half_height, self.far) {
            (Some(fov_y), _, far) => {
                let mut matrix = Camera::look_at(eye, target, fov_y, aspect, near)?.clip_from_view();
                if let Some(far) = far {
                    let share = near / (far - near);
                    (matrix.z_axis, matrix.w_axis) =
                        (Vec4::new(0.0, 0.0, share, -1.0), Vec4::Z * far * share);
                }
                matrix
            }
            (None, Some(half), Some(far)) => {
                lens::orthographic(-half * aspect, half * aspect, -half, half, far, near)
            }
            _ => return Err(Error::Invalid("the camera has no lens".into())),
        };
        let view_from_world = Mat4::from_rotation_z(-self.roll) * self.pose.view_from_world()?;
        Camera::new(view_from_world, clip_from_view, DepthOrder::Reversed)
    }
}
