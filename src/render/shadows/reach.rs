//! How far from a camera the sun's shadows reach. No length here is in any unit but the scene's own.

use glam::DVec3;

use crate::core::bounds::Aabb;
use crate::core::camera::Camera;
use crate::cull::Culler;

/// A scene that keeps changing is measured again at this many instances for each frame.
const MEASURED_EACH_FRAME: u32 = 2048;

/// A box round the scene. It only lengthens the reach, so in a large scene it may lag behind the edits.
#[derive(Default)]
pub(super) struct Extent {
    /// Its corners, from where the origin began.
    corners: Option<[DVec3; 2]>,
    /// How many instances it held.
    count: u32,
    /// The last revision that was seen, and how many have been seen since it was measured.
    revision: u64,
    lag: u32,
}

impl Extent {
    /// The shadow distance starts where the scene does. From further off a pixel covers more, so shadows can too, and an
    /// orthographic camera has no distance at all.
    pub(super) fn reach(&mut self, distance: f32, camera: &Camera, culler: &Culler) -> f32 {
        if camera.is_orthographic() {
            return f32::INFINITY;
        }
        let start = self.distance_from(camera.eye().as_dvec3() + culler.origin(), culler) as f32;
        start + distance.max(2.0 * start)
    }

    fn distance_from(&mut self, eye: DVec3, culler: &Culler) -> f64 {
        let distance_to = |[min, max]: [DVec3; 2]| eye.clamp(min, max).distance(eye);
        let is_edited = std::mem::replace(&mut self.revision, culler.revision()) != culler.revision();
        self.lag = self.lag.saturating_add(is_edited.into());
        // A camera within a large scene, as a player's is, never pays for measuring it again.
        let matters = self.count < MEASURED_EACH_FRAME || self.corners.is_none_or(|it| distance_to(it) > 0.0);
        if matters && self.lag > self.count / MEASURED_EACH_FRAME {
            let boxes = culler.instances().filter_map(|id| culler.bounds(id).ok());
            let (all, count) =
                boxes.fold((Aabb::EMPTY, 0), |(all, count), one| (all.union(one.aabb()), count + 1));
            self.corners = (!all.is_empty())
                .then(|| [all.min, all.max].map(|corner| corner.as_dvec3() + culler.origin()));
            (self.count, self.lag) = (count, 0);
        }
        self.corners.map_or(0.0, distance_to)
    }
}
