//! Where things in the world show in the picture, and how large.

use egui::{Pos2, Rect, vec2};
use occlux::glam::Vec3;
use occlux::{Camera, Obb};

/// From the world to the picture's rectangle in the window.
pub struct Projection {
    pub camera: Camera,
    pub rect: Rect,
}

impl Projection {
    /// `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let in_view = self.camera.view_from_world().transform_vector3(point - self.camera.eye());
        let clip = self.camera.clip_from_view() * in_view.extend(1.0);
        (clip.w > clip.z)
            .then(|| self.rect.center() + vec2(clip.x, -clip.y) / clip.w * self.rect.size() / 2.0)
    }
}

/// About the angle that a box spans, or 0 if it is out of the picture.
pub fn apparent_size(camera: &Camera, bounds: Obb) -> f32 {
    let radius = bounds.half_axes.iter().map(|axis| axis.length_squared()).sum::<f32>().sqrt();
    if camera.sees(bounds) { radius / bounds.center.distance(camera.eye()).max(radius) } else { 0.0 }
}
