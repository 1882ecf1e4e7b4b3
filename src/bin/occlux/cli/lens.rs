//! The lens that the options and a file's own camera come to.

use occlux::Camera;
use occlux::glam::Quat;
use occlux::model::{CameraMark, Model, Pose};

use super::args::DrawOptions;

const DEFAULT_FOV_DEGREES: f32 = 60.0;
pub const DEFAULT_NEAR: f32 = 0.1;

#[derive(Clone, Copy)]
pub struct Lens {
    /// In radians.
    pub fov_y: f32,
    pub near: f32,
    /// The turn that takes +Y to the scene's up.
    pub upright: Quat,
    /// The field of view and the near plane that the options insist on.
    asked: [Option<f32>; 2],
    /// The file's camera. Its roll, far plane and projection hold only at its own pose.
    own: Option<CameraMark>,
}

impl Lens {
    pub fn new(options: &DrawOptions, model: &Model) -> Self {
        let asked @ [fov_y, near] = [options.fov.map(f32::to_radians), options.near];
        let fov_y = fov_y.unwrap_or(DEFAULT_FOV_DEGREES.to_radians());
        Self { fov_y, near: near.unwrap_or(DEFAULT_NEAR), upright: model.upright(), asked, own: None }
    }

    /// With the near plane no further than this, unless the options say where it is.
    pub fn within(self, distance: f32) -> Self {
        Self { near: self.asked[1].unwrap_or(self.near.min(distance)), ..self }
    }

    /// A camera's own lens, but for what the options say.
    pub fn of_file(self, camera: &CameraMark) -> Self {
        let ([fov_y, near], mut own) = (self.asked, *camera);
        let depth = if own.fov_y.is_some() { own.near } else { self.near };
        own.fov_y = fov_y.or(own.fov_y);
        own.near = near.unwrap_or(if own.fov_y.is_some() { depth } else { own.near });
        own.far = own.far.filter(|&far| far > own.near || own.fov_y.is_none());
        Self { fov_y: own.fov_y.unwrap_or(self.fov_y), near: near.unwrap_or(depth), own: Some(own), ..self }
    }

    pub fn camera(self, pose: Pose, [width, height]: [u32; 2]) -> Result<Camera, occlux::Error> {
        let (aspect, sight) =
            (width as f32 / height as f32, |pose: Pose| (pose.target - pose.eye).normalize());
        let is_there =
            |own: &CameraMark| own.pose.eye == pose.eye && sight(own.pose).distance(sight(pose)) < 0.02;
        match self.own.filter(is_there) {
            Some(own) => own.camera(aspect),
            None => pose.camera(self.upright, self.fov_y, aspect, self.near),
        }
    }
}
