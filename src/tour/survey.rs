//! Finds whether a model has an inside or streets, how tall a person is in it, and places to stand.

use fastrand::Rng;
use glam::Vec3;

use super::space::{Side, Space};
use super::walker::{LEVEL, Surroundings, Walker};
use super::walls;

const WALL_POINTS: usize = 700;
/// Places that are kept, to start from.
const PLACES: usize = 80;
/// The eye's height in a model that is in metres, as glTF asks, and the estimates that let it pass for one.
const EYE_IN_METRES: f32 = 1.65;
const LIKE_METRES: std::ops::Range<f32> = 0.8..8.0;
const CEILINGS_IN_METRES: std::ops::Range<f32> = 2.0..12.0;
/// A place is among walls if this share of the level rays from it meet something.
const WALLED: f32 = 0.5;
/// It is indoors if this share of the rising rays do.
const ROOFED: f32 = 0.9;
/// There is somewhere to walk if this share of the walls that show stand beside such a place.
const LEAST_SHARE: f32 = 0.12;
/// A model has streets only if it is this many times as wide as it is high. A taller one needs an inside.
const SPRAWL: f32 = 2.0;
/// A landscape or a town is at least this many eye heights each way.
const LEAST_WIDTH: f32 = 16.0;
/// In a building or a street, at least this share of the places are on level ground.
const MOSTLY_LEVEL: f32 = 0.7;

/// A point in the open in front of a wall.
struct Probe {
    position: Vec3,
    /// From the wall to the one that faces it.
    width: Option<f32>,
    /// How far below the floor is. `None` if there is nothing below at all.
    drop: Option<f32>,
    /// How far above the ceiling is.
    rise: Option<f32>,
    around: Surroundings,
}

#[derive(Clone, Copy)]
struct Place {
    eye: Vec3,
    is_indoors: bool,
    /// How far above the eye the point of the wall is that it was found from.
    wall_above: f32,
}

pub(super) struct Survey<'a> {
    pub walker: Walker<'a>,
    /// The eyes of people who stand among walls, in random order.
    pub places: Vec<Vec3>,
}

impl<'a> Survey<'a> {
    /// `None` for a lone object.
    pub fn new(space: &'a Space<'a>, random: &mut Rng) -> Option<Self> {
        let (mut probes, mut showing) = probe(space, random);
        let size = space.bounds.half_extents();
        let is_flat = size.x.max(size.z) >= SPRAWL * size.y;
        let sprawls = is_flat || has_wide_floors(&probes);
        if sprawls && !is_flat {
            // What holds a town up, such as a cliff, has no say in whether it is one.
            showing = probes.iter().filter(|probe| probe.drop.is_some()).count();
        }
        let is_enclosed =
            |around: &Surroundings| around.walled >= WALLED && (sprawls || around.roofed >= ROOFED);
        probes.retain(|probe| is_enclosed(&probe.around));

        let floating = probes.iter().filter(|probe| probe.drop.is_none()).count();
        let ground = (is_flat && floating * 2 > probes.len()).then_some(space.bounds.min.y);
        for probe in &mut probes {
            probe.drop = probe.drop.or(ground.map(|ground| probe.position.y - ground));
        }
        probes.retain(|probe| probe.drop.is_some());

        let walker = Walker { space, height: eye_height(&probes)?, ground };
        let stand = |probe: &Probe| {
            let eye = walker.stand(probe.position)?;
            let around = Surroundings::of(space, eye).filter(is_enclosed)?;
            Some(Place { eye, is_indoors: around.roofed >= ROOFED, wall_above: probe.position.y - eye.y })
        };
        let mut places: Vec<_> = probes.iter().filter_map(stand).collect();
        if places.len() as f32 <= showing as f32 * LEAST_SHARE || !is_made_for_walking(&walker, &places) {
            return None;
        }
        // A place counts by the length of its walls and not by their height, or a chasm would win.
        narrow(&mut places, 0.15, |place| place.wall_above < walker.height * 2.0);
        // A building is walked inside, though the views are longer round it.
        if narrow(&mut places, 0.67, |place| place.is_indoors) {
            // If most places are on a few flat floors, the rest are on furniture or ledges.
            let heights: Vec<_> = places.iter().map(|place| place.eye.y).collect();
            let company =
                |y: f32| heights.iter().filter(|&other| (other - y).abs() < walker.height * 0.08).count();
            narrow(&mut places, 0.5, |place| company(place.eye.y) * 8 >= heights.len());
        }
        places.truncate(PLACES);
        narrow(&mut places, 0.15, |place| !walker.is_perched(place.eye));
        Some(Self { walker, places: places.iter().map(|place| place.eye).collect() })
    }
}

/// A person of some size has room to stand inside a hull, a suit of armour or a tree's crown too. What tells a building or a
/// town from those is its floors.
fn is_made_for_walking(walker: &Walker<'_>, places: &[Place]) -> bool {
    let share = |test: &dyn Fn(&Place) -> bool| {
        places.iter().filter(|it| test(it)).count() as f32 / places.len() as f32
    };
    let size = walker.space.bounds.half_extents() * 2.0;
    let (is_wide, is_metric) =
        (size.x.min(size.z) >= LEAST_WIDTH * walker.height, walker.height == EYE_IN_METRES);
    // Hills and caves are not level, but nor is much else, so those must be of a size to walk in.
    let has_floors = share(&|place| walker.is_on_a_floor(place.eye)) >= 0.5
        && (share(&|place| walker.is_on_the_level(place.eye)) >= MOSTLY_LEVEL || is_wide && is_metric);
    // A few things side by side on a table have gaps between them, but no streets.
    has_floors && (is_wide || is_metric || share(&|place| place.is_indoors) >= 0.5)
}

/// Keeps only the places that pass a test, if more than a share of them do.
fn narrow(places: &mut Vec<Place>, share: f32, test: impl Fn(&Place) -> bool) -> bool {
    let kept: Vec<_> = places.iter().copied().filter(test).collect();
    let is_enough = kept.len() as f32 > places.len() as f32 * share;
    if is_enough {
        *places = kept;
    }
    is_enough
}

/// Whether the floors among walls spread far wider than the walls are high, whatever lies under or over them.
fn has_wide_floors(probes: &[Probe]) -> bool {
    let walled = || probes.iter().filter(|probe| probe.drop.is_some() && probe.around.walled >= WALLED);
    let spread = |axis: usize| {
        let [low, high] = [0.1, 0.9].map(|share| quantile(walled().map(|probe| probe.position[axis]), share));
        Some(high? - low?)
    };
    let height = spread(1)
        .zip(quantile(walled().filter_map(|probe| probe.drop), 0.5))
        .map(|(spread, drop)| spread.max(drop * 2.0));
    walled().count() >= WALL_POINTS / 20
        && [0, 2].into_iter().any(|axis| spread(axis) > height.map(|height| height * 2.0 * SPRAWL))
}

/// The probes that are not over a slope or an edge, and how many points were in the open at all.
fn probe(space: &Space<'_>, random: &mut Rng) -> (Vec<Probe>, usize) {
    let rounding = space.bounds.min.abs().max(space.bounds.max.abs()).max_element() * 1e-5;
    let across = |point: walls::WallPoint| {
        let width = space.look(point.position + point.outward * rounding, point.outward);
        (point, width.map(|hit| hit.distance))
    };
    let points: Vec<_> = walls::sample(space, WALL_POINTS, random).into_iter().map(across).collect();
    let Some(wide) = quantile(points.iter().filter_map(|&(_, width)| width), 0.75) else {
        return Default::default();
    };
    let (mut probes, mut showing) = (Vec::new(), 0);
    for (point, width) in points {
        let span = width.unwrap_or(wide).min(wide);
        let position = point.position + point.outward * span * (0.25 + random.f32() * 0.5);
        // A crack between two things is no place.
        let Some(around) = (span > wide / 16.0).then(|| Surroundings::of(space, position)).flatten() else {
            continue;
        };
        showing += 1;
        let floor = space.cast(position, Vec3::NEG_Y, f32::MAX);
        if floor.is_none_or(|hit| hit.side != Side::Back && hit.level >= LEVEL) {
            let [drop, rise] = [floor, space.look(position, Vec3::Y)].map(|hit| Some(hit?.distance));
            probes.push(Probe { position, width, drop, rise, around });
        }
    }
    (probes, showing)
}

/// Files come in any unit, so a person is sized by the ceilings, the walls and the ways between them.
fn eye_height(probes: &[Probe]) -> Option<f32> {
    // Cupboards and cavities have much wall and little room, so each probe counts by its room.
    let room = |probe: &Probe| {
        probe.width.into_iter().chain(probe.drop.zip(probe.rise).map(|(a, b)| a + b)).reduce(f32::min)
    };
    let roomy = quantile(probes.iter().filter_map(room), 0.75)?;
    let by_room = || {
        let times = |probe: &Probe| (room(probe).unwrap_or(roomy) / roomy * 4.0).min(4.0) as usize;
        probes.iter().flat_map(move |probe| std::iter::repeat_n(probe, times(probe)))
    };
    let ceilings = || by_room().filter_map(|probe| Some(probe.drop? + probe.rise?));
    let is_indoors = ceilings().count() * 2 > by_room().count();
    let width = quantile(by_room().filter_map(|probe| probe.width), 0.4)?;
    // The middle point of the walls is half way up a typical one.
    let wall = 2.0 * quantile(by_room().filter_map(|probe| probe.drop), 0.5)?;
    let [low_ceiling, ceiling] = [0.1, 0.5].map(|share| quantile(ceilings(), share).filter(|_| is_indoors));
    // Ceilings that are all alike are made for people. Where they vary, as in a game's halls, even low ones are high.
    let under = |(low, usual): (f32, f32)| low * 0.6 * (low / usual).max(0.4);
    let estimate = low_ceiling.zip(ceiling).map_or((wall * 0.3).min(width * 0.4), under);
    let is_metric = LIKE_METRES.contains(&estimate)
        || ceiling.is_some_and(|ceiling| CEILINGS_IN_METRES.contains(&ceiling));
    let height = if is_metric { EYE_IN_METRES } else { estimate };
    Some(height.min(ceiling.unwrap_or(f32::MAX) * 0.7)).filter(|height| height.is_normal())
}

pub(super) fn quantile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut sorted: Vec<_> = values.collect();
    sorted.sort_unstable_by(f32::total_cmp);
    sorted.get((sorted.len() as f32 * share) as usize).copied()
}
