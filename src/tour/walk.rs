//! Walks a few legs, each found by a beam search for a way that keeps going and has something to look at.
//!
//! Nothing here knows what culling would save, so a tour does not flatter it.

use std::f32::consts::TAU;

use glam::Vec3;

use super::space::Side;
use super::survey::Survey;
use super::walker::{Walker, heading};
use crate::model::Pose;

pub(super) const LEGS: usize = 4;
pub(super) const LEG_POSES: usize = 15;
/// Legs that are walked, to choose from.
const TRIALS: usize = 12;
/// Ways that are kept after each step.
const BEAM: usize = 5;
/// The unit of turning, in radians. Two in a step stay under what `hybrid` takes for a cut.
const TURN: f32 = TAU / 36.0;
/// The turns, and whether to go forward.
const MOVES: [(i32, bool); 7] =
    [(0, true), (-1, true), (1, true), (-2, true), (2, true), (-2, false), (2, false)];
// In eye heights:
const LONGEST_STRIDE: f32 = 0.4;
/// A view is as good as any once it is this deep.
const DEEP: f32 = 4.0;
/// A model in which no leg gets this far is not one to walk in.
const SHORTEST_LEG: f32 = 1.5;

#[derive(Clone, Default)]
struct Leg {
    /// Each eye, and its heading in turns.
    steps: Vec<(Vec3, i32)>,
    score: f32,
}

impl Leg {
    fn span(&self) -> f32 {
        self.steps[0].0.distance(self.steps[self.steps.len() - 1].0)
    }

    /// The share of it that is within `distance` of another.
    fn overlap(&self, other: &Self, distance: f32) -> f32 {
        let is_near = |eye: Vec3| other.steps.iter().any(|step| step.0.distance(eye) < distance);
        self.steps.iter().filter(|step| is_near(step.0)).count() as f32 / self.steps.len() as f32
    }
}

/// `None` if there is no space to walk.
pub(super) fn walk(Survey { walker, places }: &Survey<'_>) -> Option<Vec<Pose>> {
    let size = walker.space.bounds.half_extents().with_y(0.0).length() * 2.0;
    let stride = (walker.height * LONGEST_STRIDE).min(size / 40.0);
    let trials: Vec<_> = spread(places).into_iter().map(|start| search(walker, start, stride)).collect();
    trials.iter().find(|leg| leg.span() >= SHORTEST_LEG * walker.height)?;

    let mut legs: Vec<&Leg> = Vec::new();
    for _ in 0..LEGS {
        let worth = |leg: &Leg| {
            let repeated: f32 = legs.iter().map(|other| leg.overlap(other, walker.height)).sum();
            let is_taken = legs.iter().any(|&other| std::ptr::eq(other, leg));
            leg.score - (repeated + f32::from(is_taken)) * LEG_POSES as f32
        };
        legs.extend(trials.iter().max_by(|a, b| worth(a).total_cmp(&worth(b))));
    }
    let pose = |&(eye, turns): &(Vec3, i32)| {
        let ahead = heading(turns as f32 * TURN) - Vec3::Y * 0.04;
        Pose { eye, target: eye + ahead * DEEP * walker.height }
    };
    Some(legs.iter().flat_map(|leg| &leg.steps).map(pose).collect())
}

/// Starts that are apart and yet typical, after Mitchell's best candidate: of each few random places,
/// the farthest from those already taken.
fn spread(places: &[Vec3]) -> Vec<Vec3> {
    let mut starts: Vec<Vec3> = Vec::new();
    for few in places.chunks((places.len() / TRIALS).clamp(1, 4)).take(TRIALS) {
        let apart = |place: &Vec3| starts.iter().map(|start| start.distance(*place)).fold(f32::MAX, f32::min);
        starts.extend(few.iter().max_by(|a, b| apart(a).total_cmp(&apart(b))));
    }
    starts
}

fn search(walker: &Walker<'_>, start: Vec3, stride: f32) -> Leg {
    // The first view is the first impression, so it counts for several.
    let facing = |turns| Leg { steps: vec![(start, turns)], score: 3.0 * view(walker, start, turns) };
    let mut beam = best((0..36).step_by(2).map(facing).collect(), stride);
    for _ in 1..LEG_POSES {
        let next = beam.iter().flat_map(|leg| MOVES.map(|way| extended(walker, leg, way, stride))).flatten();
        beam = best(next.collect(), stride);
    }
    // A turn on the spot is always possible, so the beam is never empty.
    beam.swap_remove(0)
}

fn extended(walker: &Walker<'_>, leg: &Leg, (turn, goes): (i32, bool), stride: f32) -> Option<Leg> {
    let ((start, _), (eye, turns)) = (leg.steps[0], leg.steps[leg.steps.len() - 1]);
    let last_turn = leg.steps.iter().rev().nth(1).map_or(0, |before| turns - before.1);
    let next = if goes { walker.step(eye, heading((turns + turn) as f32 * TURN) * stride)? } else { eye };
    let progress = (next.distance(start) - eye.distance(start)) / stride;
    let effort =
        0.04 * turn.abs() as f32 + 0.12 * (turn - last_turn).abs() as f32 + (next.y - eye.y).abs() / stride;
    let score = view(walker, next, turns + turn) + 0.4 * progress + if goes { 0.3 } else { 0.0 } - effort;
    Some(Leg { steps: [&leg.steps[..], &[(next, turns + turn)]].concat(), score: leg.score + score })
}

/// The best legs, with no two that end alike.
fn best(mut legs: Vec<Leg>, stride: f32) -> Vec<Leg> {
    legs.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut kept: Vec<Leg> = Vec::new();
    for leg in legs {
        let (eye, turns) = leg.steps[leg.steps.len() - 1];
        let is_alike =
            |other: &(Vec3, i32)| other.0.distance(eye) < stride * 0.7 && (other.1 - turns).abs() < 2;
        if kept.len() < BEAM && !kept.iter().filter_map(|other| other.steps.last()).any(is_alike) {
            kept.push(leg);
        }
    }
    kept
}

/// Up to 1, for a view that is deep and has things in it. The sky is dull, and so are a hillside and a
/// wall at arm's length. The back of a wall is worse.
fn view(walker: &Walker<'_>, eye: Vec3, turns: i32) -> f32 {
    const FAN: [f32; 5] = [-4.0, -1.7, 0.0, 1.7, 4.0];
    let worth = |aside: f32| match walker.space.look(eye, heading((turns as f32 + aside) * TURN)) {
        None => 0.2,
        Some(hit) if hit.side == Side::Back => -2.0,
        Some(hit) => {
            let depth = (hit.distance / (DEEP * walker.height)).min(1.0).sqrt() * 1.5 - 0.5;
            if hit.level > 0.3 { depth.min(0.3) } else { depth }
        }
    };
    FAN.map(worth).iter().sum::<f32>() / FAN.len() as f32
}
