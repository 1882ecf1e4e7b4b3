//! Makes a camera path for a model that has none.
//!
//! ```
//! use occlux::tour::{Tour, TourKind};
//!
//! let tour = Tour::generate(&occlux::scenes::offices());
//! assert!(matches!(tour.kind, TourKind::Walk { .. }) && tour.poses.len() >= 30);
//! ```

mod space;
mod survey;
mod walk;
mod walker;
mod walls;

use std::f32::consts::TAU;

use glam::Vec3;

use self::space::Space;
use self::survey::Survey;
use self::walker::{LENS_ROOM, heading};
use crate::core::bounds::Aabb;
use crate::model::{Model, Pose};

const POSES: usize = walk::LEGS * walk::LEG_POSES;
const USUAL_NEAR: f32 = 0.1;

/// How a tour shows its model.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum TourKind {
    /// On foot through rooms or streets, in a few legs with a cut between each and the next.
    #[non_exhaustive]
    Walk {
        /// From the floor to the eye, in the model's unit.
        eye_height: f32,
    },
    /// Once round a model that has no inside and no streets.
    Orbit,
}

/// A generated camera path, for a lens of about 60 degrees.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Tour {
    /// One for each frame.
    pub poses: Vec<Pose>,
    /// How it shows the model.
    pub kind: TourKind,
    /// A near plane that clips nothing along it: 0.1, or less in a tiny model.
    pub near: f32,
}

impl Tour {
    /// Walks through the free space at eye height where the model has floors or streets to walk on, and otherwise
    /// circles it. The model may be in any unit, and have [its own up](Model::own_up). The same model always gives the same tour.
    ///
    /// It casts a bounded number of rays on the calling thread, and needs no device.
    pub fn generate(model: &Model) -> Self {
        Self::generate_with(model, &mut |_| {})
    }

    /// As [`Self::generate`]. `progress` hears of the share of the most work that is done, so it seldom gets to 1.
    pub fn generate_with(model: &Model, progress: &mut dyn FnMut(f32)) -> Self {
        let progress = std::cell::RefCell::new(progress);
        let report = |share| progress.borrow_mut()(share);
        let space = Space::new(model, &report);
        let walked = Survey::new(&space, &mut fastrand::Rng::with_seed(0)).and_then(|survey| {
            Some(Self {
                poses: walk::walk(&survey)?,
                kind: TourKind::Walk { eye_height: survey.walker.height },
                near: USUAL_NEAR * (survey.walker.head_room() / LENS_ROOM).min(1.0),
            })
        });
        let mut tour = walked.filter(|_| !space.is_spent()).unwrap_or_else(|| Self::orbit(model, &space));
        tour.poses.iter_mut().for_each(|pose| *pose = pose.turned(model.upright()));
        tour
    }

    fn orbit(model: &Model, space: &Space<'_>) -> Self {
        let is_usable = |bounds: &Aabb| !bounds.is_empty() && bounds.half_extents().length().is_normal();
        let subject = model.subject();
        let subject = if model.own_up.is_some() && is_usable(&space.bounds) { space.bounds } else { subject };
        let bounds = Some(subject).filter(is_usable).unwrap_or(Aabb::from_center(Vec3::ZERO, Vec3::ONE));
        let target = bounds.center();
        // Far from the origin, a smaller circle would be rounded to a point.
        let radius = bounds.half_extents().length().max(target.abs().max_element() * 1e-5);
        let pose = |index: usize| {
            let outward = (heading(0.35 + index as f32 * TAU / POSES as f32) + Vec3::Y * 0.3).normalize();
            // The backdrop may be a room round the object, or a hill beside it.
            let room = space.cast(target + outward * radius, outward, radius);
            let beyond = room.map_or(radius * 0.8, |hit| hit.distance * 0.7);
            Pose { eye: target + outward * (radius + beyond), target }
        };
        Self {
            poses: (0..POSES).map(pose).collect(),
            kind: TourKind::Orbit,
            near: USUAL_NEAR.min(radius / 8.0),
        }
    }
}

/// For each point, how far the surfaces round it are: the distance within which three quarters of those that it sees lie.
#[cfg(feature = "import")]
pub(crate) fn distances_round(model: &Model, points: impl Iterator<Item = Vec3>) -> Vec<f32> {
    const RAYS: u8 = 24;
    const GOLDEN_ANGLE: f32 = 2.4;
    let space = Space::new(model, &|_| {});
    let distance = |point: Vec3| {
        let point = model.upright().inverse() * point;
        let way = |ray: u8| {
            let rise = (2.0 * f32::from(ray) + 1.0) / f32::from(RAYS) - 1.0;
            heading(f32::from(ray) * GOLDEN_ANGLE) * (1.0 - rise * rise).sqrt() + Vec3::Y * rise
        };
        let hits = (0..RAYS).filter_map(|ray| Some(space.look(point, way(ray))?.distance));
        survey::quantile(hits, 0.75).unwrap_or_else(|| point.distance(space.bounds.center()))
    };
    points.map(distance).collect()
}
