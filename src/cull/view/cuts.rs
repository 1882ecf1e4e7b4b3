//! Notices a *cut*: a frame whose camera has jumped or turned so far that the last frame says nothing of it.

use glam::{DVec3, Vec3};

use crate::core::camera::Camera;

/// The cosine of the largest turn in one frame that is no cut, which is 25 degrees.
const TURN_COSINE: f32 = 0.906;
/// The camera has jumped if it moved farther in one frame than the distance to the surfaces that fill the screen.
/// It has also jumped if it moved this share of that distance, and its velocity changed by as much.
const SUDDEN_SHARE: f32 = 0.25;
/// A near plane is distant if it is this share of the way to the surfaces that fill the screen.
const DISTANT_NEAR_SHARE: f32 = 0.25;

#[derive(Default)]
pub(crate) struct Cuts {
    pub(super) last_camera: Option<Camera>,
    last_move: Vec3,
    /// How far away what last filled the screen was: a length that suits any unit, whatever lies elsewhere.
    pub(super) typical_distance: Option<f32>,
    /// The host has said that the next frame is a cut.
    pub(super) is_declared: bool,
    /// The frame of the last cut. Results from before it say nothing of what is seen now.
    pub(super) last_cut: u64,
}

impl Cuts {
    /// Whether the near plane is far from the eye, as it is on a mirror that is faced squarely. Until a frame has told
    /// how far away things are, that of any mirrored camera is taken to be.
    pub(crate) fn has_distant_near_plane(&self, camera: &Camera) -> bool {
        let is_distant = |typical: f32| -camera.near_plane().w > DISTANT_NEAR_SHARE * typical;
        !camera.is_orthographic() && self.typical_distance.map_or(camera.is_mirrored(), is_distant)
    }

    /// Takes this frame's camera, and returns the last frame's unless there is a cut between them.
    /// `shift` is how far the world has moved since then, because its origin did.
    pub(crate) fn follow(&mut self, camera: &Camera, shift: DVec3, frame: u64) -> Option<Camera> {
        let last = self.last_camera.replace(*camera).map(|last| last.shifted(shift));
        // Sliding an orthographic camera uncovers nothing.
        let moved =
            last.filter(|_| !camera.is_orthographic()).map_or(Vec3::ZERO, |last| camera.eye() - last.eye());
        let scale = self.typical_distance.unwrap_or(f32::INFINITY);
        let is_sudden = moved.length().min(moved.distance(self.last_move)) > SUDDEN_SHARE * scale;
        let has_jumped = moved.length() > scale || is_sudden;
        self.last_move = moved;
        let is_declared = std::mem::take(&mut self.is_declared);
        let last = last.filter(|last| {
            !is_declared && !has_jumped && last.forward().dot(camera.forward()) >= TURN_COSINE
        });
        if last.is_none() {
            self.last_cut = frame;
        }
        last
    }
}
