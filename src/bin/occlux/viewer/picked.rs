//! What a click in the picture found.

use occlux::glam::Vec3;
use occlux::model::Ray;
use occlux::{InstanceId, Obb};

/// An instance that was clicked.
pub struct Picked {
    pub id: InstanceId,
    pub placement: usize,
    pub bounds: Obb,
    pub ray: Ray,
    pub point: Vec3,
}
