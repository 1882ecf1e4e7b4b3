//! The meshes round one box, and whether a point among them is in solid.
//!
//! A ray that leaves more surfaces than it has entered started inside. That holds for overlapping
//! and unwelded meshes alike, and a vote among rays carries it over to open ones.

use std::cell::Cell;
use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::{DAffine3, DMat3, DVec3};

use super::solids::{Instance, Solids};
use super::zone::Zone;
use crate::core::bounds::Aabb;

/// Up to this many instances are quicker to run through than to look up.
const FEW: usize = 12;
/// If this many rays agree, the others are not cast.
const FIRST_RAYS: usize = 6;
/// The back of a double-sided surface can be looked at, so it encloses only what is within this many
/// diagonals of the box. Otherwise a sky dome would make everything solid.
const DOUBLE_SIDED_REACH: f64 = 4.0;

/// With +Y up: six that are well spread, a level ring, and a spiral over the sphere. None follows an
/// axis or a diagonal, where the edges of meshes lie.
static DIRECTIONS: LazyLock<Vec<DVec3>> = LazyLock::new(|| {
    let toward =
        |yaw: f64, y: f64| DVec3::new(yaw.cos(), 0.0, yaw.sin()) * (1.0 - y * y).sqrt() + DVec3::Y * y;
    let first =
        (0..6).map(|k| toward(0.31 + f64::from(k) * TAU / 6.0, if k % 2 == 0 { -0.59 } else { 0.56 }));
    let level = (0..8).map(|k| toward(0.17 + f64::from(k) * TAU / 8.0, 0.0));
    let golden = PI * (3.0 - 5.0_f64.sqrt());
    let spiral = (0..34).map(|k| toward(1.0 + f64::from(k) * golden, (f64::from(k) + 0.5) / 17.0 - 1.0));
    first.chain(level).chain(spiral).collect()
});

/// What a point is in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Medium {
    /// Shut in on all sides.
    Solid,
    /// Inside an open mesh, which points nearby need not be.
    Sheltered,
    Air,
}

/// What a ray finds.
#[derive(Clone, Copy, PartialEq)]
enum Sighting {
    /// It leaves a solid.
    Back,
    Front,
    Nothing,
}

pub(super) struct Survey<'a> {
    solids: &'a Solids,
    owner: Option<u32>,
    region: Aabb,
    /// The owner's instances, if there are few.
    few: Option<&'a [Instance]>,
    /// Turns +Y to whichever axis of the box points most nearly up.
    upright: DMat3,
    diagonal: f64,
    tolerance: f64,
    effort: Cell<u64>,
}

impl<'a> Survey<'a> {
    /// The meshes that come near `zone`, or only those of the node `owner`.
    pub fn new(solids: &'a Solids, zone: &Zone, owner: Option<u32>) -> Self {
        let (diagonal, tolerance) = (zone.half().length() * 2.0, zone.tolerance());
        let axes = zone.world_from_zone.matrix3;
        let up = axes.row(1).abs().max_position();
        let [y, z, x] = [0, 1, 2].map(|k| axes.col((up + k) % 3));
        let upright = DMat3::from_cols(x, y * y.y.signum(), z);
        let region = zone.grown(diagonal / 2.0 + tolerance * 4.0).obb().aabb();
        let few = owner.map(|owner| solids.of_node(owner)).filter(|own| own.len() <= FEW);
        Self { solids, owner, region, few, upright, diagonal, tolerance, effort: Cell::new(0) }
    }

    /// How many triangles have been looked at so far: a measure of time that is the same on every run.
    pub fn effort(&self) -> u64 {
        self.effort.get()
    }

    fn instances(&self, wanted: impl Fn(Aabb) -> bool, mut visit: impl FnMut(&'a Instance)) {
        if let Some(few) = self.few {
            return few.iter().filter(|instance| wanted(instance.bounds)).for_each(visit);
        }
        let wanted = |bounds: Aabb| bounds.intersects(self.region) && wanted(bounds);
        self.solids.tree.visit(wanted, |index| {
            let instance = &self.solids.instances[index];
            if self.owner.is_none_or(|owner| owner == instance.node) && wanted(instance.bounds) {
                visit(instance);
            }
        });
    }

    /// Visits the triangles whose bounds meet `zone`, in its frame and counter-clockwise from the front.
    pub fn triangles(&self, zone: &Zone, mut visit: impl FnMut([DVec3; 3])) {
        let zone_from_world = zone.world_from_zone.inverse();
        self.instances(zone.meets(DAffine3::IDENTITY), |instance| {
            let zone_from_local = zone_from_world * instance.world_from_local;
            let mirrored = zone_from_local.matrix3.determinant() < 0.0;
            self.solids.mesh(instance).visit(zone.meets(instance.world_from_local), |corners| {
                self.effort.update(|effort| effort + 1);
                let [a, b, c] = corners.map(|corner| zone_from_local.transform_point3(corner));
                if a.min(b).min(c).cmple(zone.max).all() && a.max(b).max(c).cmpge(zone.min).all() {
                    visit(if mirrored { [a, c, b] } else { [a, b, c] });
                }
            });
        });
    }

    /// Whether a surface, facing either way, lies between two points.
    pub fn blocks(&self, from: DVec3, to: DVec3) -> bool {
        let ray = Ray { origin: from, direction: to - from, length: 1.0 };
        let mut blocked = false;
        self.instances(ray.meets(), |instance| self.crossings(instance, &ray, |_, _| blocked = true));
        blocked
    }

    pub fn medium(&self, point: DVec3) -> Medium {
        let mut seen = Vec::with_capacity(DIRECTIONS.len());
        for &direction in DIRECTIONS.iter() {
            seen.push((direction.y, self.look(point, self.upright * direction)));
            if seen.len() == FIRST_RAYS {
                match seen.iter().filter(|ray| ray.1 == Sighting::Back).count() {
                    FIRST_RAYS => return Medium::Solid,
                    0 => return Medium::Air,
                    _ => {}
                }
            }
        }
        let shut = |lowest: f64, share: f64| {
            let rays = seen.iter().filter(|ray| ray.0 >= lowest);
            rays.clone().filter(|ray| ray.1 == Sighting::Back).count() as f64 >= rays.count() as f64 * share
        };
        let leaky = shut(-1.0, 0.8);
        let floorless = shut(0.0, 0.95);
        let underground = shut(0.1, 1.0) && seen.iter().all(|ray| ray.1 != Sighting::Front);
        if leaky || floorless || underground { Medium::Sheltered } else { Medium::Air }
    }

    fn look(&self, origin: DVec3, direction: DVec3) -> Sighting {
        let ray = Ray { origin, direction, length: f64::INFINITY };
        let mut crossings = Vec::new();
        // Closed meshes are also counted apart: they are solid whatever loose sheets run through them.
        let mut enclosing = 0;
        self.instances(ray.meets(), |instance| {
            let (mesh, first) = (self.solids.mesh(instance), crossings.len());
            self.crossings(instance, &ray, |distance, leaves| {
                // Where two faces touch, entering counts first, so that they enclose nothing.
                crossings.push(if leaves { (distance + self.tolerance, 1) } else { (distance, -1) });
            });
            let own = &crossings[first..];
            if mesh.double_sided && own.iter().all(|hit| hit.0 > self.diagonal * DOUBLE_SIDED_REACH) {
                crossings.truncate(first);
            } else if mesh.closed {
                enclosing += own.iter().map(|hit| hit.1).sum::<i32>();
            }
        });
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = 0;
        let leaves = |crossing: &(f64, i32)| {
            left += crossing.1;
            left > 0
        };
        match (enclosing > 0 || crossings.iter().any(leaves), crossings.is_empty()) {
            (true, _) => Sighting::Back,
            (false, false) => Sighting::Front,
            (false, true) => Sighting::Nothing,
        }
    }

    /// Visits each crossing of an instance with how far along it is, and whether it is from behind.
    fn crossings(&self, instance: &Instance, ray: &Ray, mut visit: impl FnMut(f64, bool)) {
        let local = Ray {
            origin: instance.local_from_world.transform_point3(ray.origin),
            direction: instance.local_from_world.transform_vector3(ray.direction),
            length: ray.length,
        };
        self.solids.mesh(instance).visit(local.meets(), |triangle| {
            self.effort.update(|effort| effort + 1);
            if let Some((distance, leaves)) = local.crosses(triangle) {
                visit(distance, leaves);
            }
        });
    }

    /// How far the nearest surface is, unless none is within twice the box's diagonal.
    pub fn distance(&self, point: DVec3) -> Option<f64> {
        [1.0 / 128.0, 1.0 / 32.0, 1.0 / 8.0, 0.5, 2.0].into_iter().find_map(|share| {
            let reach = DVec3::splat(self.diagonal * share);
            let zone = Zone { world_from_zone: DAffine3::from_translation(point), min: -reach, max: reach };
            let mut nearest = f64::INFINITY;
            self.triangles(&zone, |triangle| nearest = nearest.min(distance_from_origin(triangle)));
            (nearest <= reach.x).then_some(nearest)
        })
    }
}

/// The points `origin + direction * t`, for `t` from 0 to `length`.
struct Ray {
    origin: DVec3,
    direction: DVec3,
    length: f64,
}

impl Ray {
    fn meets(&self) -> impl Fn(Aabb) -> bool {
        let per_unit = self.direction.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        move |bounds| {
            let a = (bounds.min.as_dvec3() - self.origin) * per_unit;
            let b = (bounds.max.as_dvec3() - self.origin) * per_unit;
            a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(self.length) * (1.0 + 1e-9)
        }
    }

    /// A ray along the edge between two triangles crosses both, and never neither.
    fn crosses(&self, [a, b, c]: [DVec3; 3]) -> Option<(f64, bool)> {
        const EDGE: f64 = 1e-9;
        let (ab, ac, offset) = (b - a, c - a, self.origin - a);
        let (normal, swept) = (ab.cross(ac), offset.cross(self.direction));
        let along = self.direction.dot(normal);
        let (u, v, t) = (-ac.dot(swept) / along, ab.dot(swept) / along, -offset.dot(normal) / along);
        let within = u >= -EDGE && v >= -EDGE && u + v <= 1.0 + EDGE;
        (within && (0.0..=self.length).contains(&t)).then_some((t, along > 0.0))
    }
}

fn distance_from_origin([a, b, c]: [DVec3; 3]) -> f64 {
    let (edges, normal) = ([(a, b), (b, c), (c, a)], (b - a).cross(c - a));
    if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
        return a.dot(normal).abs() / normal.length();
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        from.lerp(to, (from.dot(from - to) / from.distance_squared(to)).clamp(0.0, 1.0)).length()
    };
    edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
}
