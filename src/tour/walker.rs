//! Where a person of some height can stand and step.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use super::space::{Hit, Side, Space};

/// A floor's unit normal has at least this along Y.
pub(super) const LEVEL: f32 = 0.75;
/// The room that the corners of a near plane at 0.1 need, with the default lens.
pub(super) const LENS_ROOM: f32 = 0.16;
// As shares of the eye's height:
const HEAD_RADIUS: f32 = 0.18;
const WAIST_RADIUS: f32 = 0.14;
const KNEE: f32 = 0.3;
const HIGHEST_STEP: f32 = 0.22;

/// The level direction of an angle about Y.
pub(super) fn heading(yaw: f32) -> Vec3 {
    vec3(yaw.sin(), 0.0, yaw.cos())
}

pub(super) struct Walker<'a> {
    pub space: &'a Space<'a>,
    /// From the floor to the eye.
    pub height: f32,
    /// The height of a floor that the model lacks, as when a town is only its buildings.
    pub ground: Option<f32>,
}

impl Walker<'_> {
    /// How near to the eye a surface may come.
    pub fn head_room(&self) -> f32 {
        (self.height * HEAD_RADIUS).max(LENS_ROOM.min(self.height * 0.6))
    }

    /// The eye of one who stands on the floor below a point, if that is within `reach`.
    fn above_floor(&self, from: Vec3, reach: f32) -> Option<Vec3> {
        let floor = match self.space.cast(from, Vec3::NEG_Y, reach) {
            Some(hit) => (hit.side != Side::Back && hit.level >= LEVEL).then_some(from.y - hit.distance),
            None => self.ground.filter(|ground| from.y - ground <= reach),
        };
        Some(from.with_y(floor? + self.height))
    }

    fn has_room(&self, eye: Vec3) -> bool {
        let bounds = self.space.bounds;
        bounds.min.cmple(eye.with_y(bounds.min.y)).all()
            && bounds.max.cmpge(eye.with_y(bounds.max.y)).all()
            && !self.space.touches(eye, self.head_room())
            && !self.space.touches(eye - Vec3::Y * self.height * 0.55, self.height * WAIST_RADIUS)
    }

    /// The eye of one who stands on the floor below a point, if there is room.
    pub fn stand(&self, from: Vec3) -> Option<Vec3> {
        let eye = self.above_floor(from, f32::MAX)?;
        let is_under_cover = eye.y > from.y && self.space.cast(from, Vec3::Y, eye.y - from.y).is_some();
        (!is_under_cover && self.has_room(eye)).then_some(eye)
    }

    /// Whether the ground below slopes by less than about six degrees.
    pub fn is_on_the_level(&self, eye: Vec3) -> bool {
        self.space.cast(eye, Vec3::NEG_Y, f32::MAX).is_none_or(|hit| hit.level > 0.995)
    }

    /// Whether the ground for a stride all round is about one plane, as a floor or a cave's is and a bowl's is not.
    pub fn is_on_a_floor(&self, eye: Vec3) -> bool {
        const REACH: f32 = 0.3;
        const MOST_SAG: f32 = 0.01;
        let drop = |point: Vec3| self.above_floor(point, self.height * 2.0).map(|there| eye.y - there.y);
        let sag = |nth: u8| {
            let aside = heading(f32::from(nth) * TAU / 8.0) * self.height * REACH;
            Some(-(drop(eye + aside)? + drop(eye - aside)?) / 2.0)
        };
        // A wall or a table may be in the way on one side.
        let sags: Vec<_> = (0..4).map(sag).collect();
        let is_bent = |sag: &&Option<f32>| sag.is_none_or(|sag| sag > MOST_SAG * self.height);
        sags.iter().filter(is_bent).count() <= 1
    }

    /// Whether the floor falls away on most sides, near or far, as it does on a bed or a roof.
    pub fn is_perched(&self, eye: Vec3) -> bool {
        let below = self.height * (1.0 + HIGHEST_STEP);
        let falls_away = |slope: f32| {
            let way = |ray: u8| (heading(f32::from(ray) * TAU / 8.0 + 0.2) - Vec3::Y * slope).normalize();
            (0..8).map(way).filter(|&way| self.space.cast(eye, way, below / -way.y).is_none()).count() >= 5
        };
        eye.y - below > self.ground.unwrap_or(self.space.bounds.min.y)
            && [1.0, 0.3, 0.08].into_iter().any(falls_away)
    }

    /// Where the eye is after a level stride, unless there is something in the way or nothing to tread on.
    pub fn step(&self, eye: Vec3, stride: Vec3) -> Option<Vec3> {
        let half = |from: Vec3| {
            let to = self.above_floor(from + stride / 2.0, self.height * (1.0 + HIGHEST_STEP))?;
            (to.y - from.y <= self.height * HIGHEST_STEP).then_some(to)
        };
        let next = half(half(eye)?)?;
        let (direction, length) = (next - eye).normalize_and_length();
        let is_clear = |below: f32| self.space.cast(eye - Vec3::Y * below, direction, length).is_none();
        (is_clear(0.0) && is_clear(self.height * (1.0 - KNEE)) && self.has_room(next)).then_some(next)
    }
}

/// What is round a point, each as a share of the rays that were cast.
pub(super) struct Surroundings {
    /// Of the level rays, those that meet something.
    pub walled: f32,
    /// Of the rising rays, those that meet something.
    pub roofed: f32,
}

impl Surroundings {
    const RAYS: usize = 12;

    /// `None` inside a solid, or behind the walls of a one-sided level.
    pub fn of(space: &Space<'_>, point: Vec3) -> Option<Self> {
        let ring = |rise: f32| -> Vec<Hit> {
            let way = |ray| heading((ray as f32 + 0.3 + rise) * TAU / Self::RAYS as f32) + Vec3::Y * rise;
            (0..Self::RAYS).filter_map(|ray| space.look(point, way(ray).normalize())).collect()
        };
        let (level, rising) = (ring(0.0), ring(1.5));
        let on = |side| level.iter().chain(&rising).filter(move |hit| hit.side == side);
        // A shell that is seen from behind all round is a solid, unless it has furniture.
        let is_furnished = || {
            let falling = ring(-0.35);
            let things =
                falling.iter().chain(&level).filter(|hit| hit.side == Side::Front && hit.level < LEVEL);
            let shell: Vec<_> = on(Side::Reverse).map(|hit| hit.body).collect();
            let mut bodies: Vec<_> =
                things.map(|hit| hit.body).filter(|body| !shell.contains(body)).collect();
            bodies.sort_unstable();
            bodies.dedup();
            bodies.len() >= 2
        };
        let is_in_shell = on(Side::Reverse).count() >= Self::RAYS * 3 / 2 && !is_furnished();
        let share = |hits: &[Hit]| hits.len() as f32 / Self::RAYS as f32;
        (on(Side::Back).count() <= 2 && !is_in_shell)
            .then(|| Self { walled: share(&level), roofed: share(&rising) })
    }
}
