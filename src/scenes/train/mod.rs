//! A carriage with six windows that runs round a track, past things that move only while seen.

mod carriage;
mod landscape;

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use glam::{Affine3A, Vec3, vec3};

use self::landscape::Animated;
use super::stage::{Stage, at};
use crate::core::window::set::WindowSet;
use crate::core::window::{Sphere, Window};
use crate::model::Model;

/// The radius of the track, which leaves the origin along +X and bends toward +Z.
const RADIUS: f32 = 300.0;
/// In metres a second.
const SPEED: f32 = 16.0;

/// A carriage in a landscape, as it is at time zero. It is one room with a portal in each of its six
/// windows. [`Train`] sets it going.
pub fn train() -> Model {
    build().0
}

/// Animates the [`train`] scene, and skips whatever a passenger cannot see. Times are in seconds.
///
/// ```
/// use occlux::scenes::{self, Train};
///
/// let (mut model, train) = (scenes::train(), Train::new());
/// let time = 12.5;
/// let eye = train.carriage(time).transform_point3(model.tour[0].eye);
/// let mut updated = 0;
/// for (placement, transform) in train.updates(time, eye) {
///     model.placements[placement].transform = transform;
///     updated += 1;
/// }
/// assert!(0 < updated && updated < Train::ANIMATED);
/// ```
#[derive(Debug, Clone)]
pub struct Train {
    carriage: Range<usize>,
    animated: Vec<Animated>,
}

impl Train {
    /// How many things in the landscape are animated.
    pub const ANIMATED: usize = 78;

    /// The animation of the model that [`train`] gives.
    pub fn new() -> Self {
        build().1
    }

    /// Takes the carriage from where the model has it to where it is at `time`. Apply it to
    /// [`Self::carriage_placements`], to every occluder, room and portal, and to a passenger's camera.
    pub fn carriage(&self, time: f32) -> Affine3A {
        along_track(time * SPEED / RADIUS)
    }

    /// Which of the model's placements are the carriage.
    pub fn carriage_placements(&self) -> Range<usize> {
        self.carriage.clone()
    }

    /// The carriage's windows at `time`.
    pub fn windows(&self, time: f32) -> [Window; 6] {
        let carriage = self.carriage(time);
        carriage::windows().map(|window| Window::new(carriage * window, carriage::WINDOW * 2.0))
    }

    /// For each animated thing, a sphere round everywhere it goes, and whether `eye` may see into
    /// that sphere at `time`. From outside the carriage, everything may be seen.
    pub fn visibility(&self, time: f32, eye: Vec3) -> impl Iterator<Item = (Sphere, bool)> {
        let seat = self.carriage(time).inverse().transform_point3(eye);
        let aboard = seat.cmpgt(carriage::ROOM.min).all() && seat.cmplt(carriage::ROOM.max).all();
        let frustums = self.windows(time).map(|window| window.frustum(eye));
        self.animated.iter().map(move |animated| {
            let sphere = Sphere::new(animated.home.translation.into(), animated.reach);
            (sphere, !aboard || WindowSet::new(&frustums).sees_sphere(sphere))
        })
    }

    /// The index in the model's placements, and the transform at `time`, of each animated thing that
    /// `eye` may see. The others cost no more than their test, and are left as they were.
    pub fn updates(&self, time: f32, eye: Vec3) -> impl Iterator<Item = (usize, Affine3A)> {
        (self.animated.iter().zip(self.visibility(time, eye)))
            .filter(|(_, (_, seen))| *seen)
            .map(move |(animated, _)| (animated.placement, animated.transform(time)))
    }
}

impl Default for Train {
    fn default() -> Self {
        Self::new()
    }
}

/// The frame on the track `angle` radians round from the origin, with +X along the track.
fn along_track(angle: f32) -> Affine3A {
    at(0.0, 0.0, RADIUS, -angle) * at(0.0, 0.0, -RADIUS, 0.0)
}

fn build() -> (Model, Train) {
    let mut stage = Stage::new(3);
    stage.moves = true;
    carriage::build(&mut stage);
    let carriage = 0..stage.model.placements.len();
    stage.moves = false;
    landscape::build(&mut stage);
    let animated = landscape::animate(&mut stage);

    let eye = |x, height, z| vec3(x, carriage::FLOOR + height, z);
    stage.shot([eye(-0.8, 1.35, 0.3), eye(-0.5, 1.35, 0.5)], [0.7, 0.1], 0.0);
    stage.shot([eye(-4.0, 1.6, 0.0), eye(-2.6, 1.6, 0.0)], [FRAC_PI_2 - 0.35, FRAC_PI_2 + 0.35], -0.08);
    stage.shot([eye(3.4, 1.5, 0.3), eye(2.6, 1.5, 0.0)], [PI, PI + 0.8], -0.03);
    (stage.model, Train { carriage, animated })
}
