//! A model's triangles as things to look at and bump into.

use std::cell::{Cell, OnceCell};

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::core::bounds::Aabb;
use crate::core::runs::Runs;
use crate::model::ray::{Ray, corners};
use crate::model::subject::{self, Piece};
use crate::model::{Model, Placement};
use crate::render::meshes::mesh::Mesh;

/// About the most leaves that the trees have, for triangles and for placements, however large the model.
const MOST_LEAVES: usize = 50_000;
/// A level that is merged by material has many bodies that each span much of it, and every ray would visit
/// them all. Those above this share of its size go into one tree, up to this many triangles.
const SPANNING: f32 = 0.1;
const MOST_MERGED: usize = 150_000;

/// The most triangles and bodies that all rays together may try, which takes a second or two. Real levels need a twentieth of
/// it. Where thousands of things overlap, each ray tries them all, and past this the space seems empty.
const MOST_TRIES: u64 = 40_000_000;
const TRIES_PER_REPORT: u64 = MOST_TRIES / 100;

/// The side of a triangle that a ray meets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Front,
    /// The back of a double-sided surface.
    Reverse,
    /// A back that is not drawn: the ray began inside a solid, or outside a level.
    Back,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub distance: f32,
    pub side: Side,
    /// How level the surface is: 1 for a floor or ceiling, and 0 for a wall.
    pub level: f32,
    pub body: usize,
}

/// A placement that has triangles.
pub(super) struct Body<'a> {
    pub primitive: usize,
    pub transform: Affine3A,
    pub mesh: &'a Mesh,
    pub double_sided: bool,
    bounds: Aabb,
}

pub(super) struct Space<'a> {
    /// From the largest to the smallest.
    pub bodies: Vec<Body<'a>>,
    /// How many of the first bodies are a backdrop, such as a sky or a ground that runs to the horizon.
    pub backdrops: usize,
    /// The box round the rest, but for outliers.
    pub bounds: Aabb,
    /// Of the bodies that are not merged.
    index: Runs,
    /// The body and the corners in the world of each merged triangle, and their tree.
    merged: (Vec<(usize, [Vec3A; 3])>, Runs),
    /// For each primitive, made when a ray first comes near it.
    triangles: Vec<OnceCell<Runs>>,
    run_length: usize,
    tries: Cell<u64>,
    /// Hears of the share of the most tries that is spent.
    progress: &'a dyn Fn(f32),
}

impl<'a> Space<'a> {
    /// It is the model turned so that +Y is up.
    pub fn new(model: &'a Model, progress: &'a dyn Fn(f32)) -> Self {
        let level_from_model = Affine3A::from_quat(model.upright().inverse());
        let local: Vec<_> = model.primitives.iter().map(|primitive| primitive.mesh.bounds()).collect();
        let body = |placed: &'a Placement| {
            let primitive = model.primitives.get(placed.primitive)?;
            let transform = level_from_model * placed.transform;
            let bounds = local[placed.primitive].transformed(transform).aabb();
            let double_sided = model.materials.get(primitive.material)?.double_sided;
            let is_usable = primitive.mesh.triangles() > 0 && bounds.half_extents().length().is_normal();
            is_usable.then_some(Body {
                primitive: placed.primitive,
                transform,
                mesh: &primitive.mesh,
                double_sided,
                bounds,
            })
        };
        let mut bodies: Vec<_> = model.placements.iter().filter_map(body).collect();
        bodies.sort_by_cached_key(|body| std::cmp::Reverse(body.bounds.half_extents().length().to_bits()));
        let piece = |body: &Body<'_>| Piece { bounds: body.bounds, elements: body.mesh.triangles() };
        let (backdrops, bounds) = subject::find(&Vec::from_iter(bodies.iter().map(piece)));
        let stored: usize = model.primitives.iter().map(|primitive| primitive.mesh.triangles()).sum();
        let (mut merged, mut is_merged) = (Vec::new(), vec![false; bodies.len()]);
        let spans = |body: &&Body<'_>| {
            body.bounds.half_extents().length() > bounds.half_extents().length() * SPANNING
        };
        for (index, body) in bodies.iter().take_while(spans).enumerate() {
            is_merged[index] = merged.len() + body.mesh.triangles() <= MOST_MERGED;
            let (transform, count) =
                (body.transform, if is_merged[index] { body.mesh.triangles() } else { 0 });
            for [a, b, c] in (0..count).filter_map(|triangle| corners(body.mesh, triangle)) {
                let wound = if transform.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
                merged.push((index, wound.map(|corner| transform.transform_point3a(corner))));
            }
        }
        let tree =
            Runs::new(merged.len(), merged.len() / MOST_LEAVES + 1, |triangle| box_of(merged[triangle].1));
        let loose = |body: usize| (!is_merged[body]).then_some(bodies[body].bounds);
        Self {
            index: Runs::new(bodies.len(), bodies.len() / MOST_LEAVES + 1, loose),
            merged: (merged, tree),
            triangles: local.iter().map(|_| OnceCell::new()).collect(),
            run_length: (stored / MOST_LEAVES).max(2),
            tries: Cell::new(0),
            progress,
            bodies,
            backdrops,
            bounds,
        }
    }

    /// Whether it has stopped answering.
    pub fn is_spent(&self) -> bool {
        self.tries.get() >= MOST_TRIES
    }

    fn count_try(&self) {
        let tries = self.tries.get() + 1;
        self.tries.set(tries);
        if tries.is_multiple_of(TRIES_PER_REPORT) {
            (self.progress)((tries as f32 / MOST_TRIES as f32).min(1.0));
        }
    }

    fn triangles_of(&self, body: &Body<'_>) -> &Runs {
        self.triangles[body.primitive].get_or_init(|| {
            Runs::new(body.mesh.triangles(), self.run_length, |triangle| {
                box_of(corners(body.mesh, triangle)?)
            })
        })
    }

    /// The first surface within `reach` along a unit direction.
    pub fn cast(&self, origin: Vec3, direction: Vec3, mut reach: f32) -> Option<Hit> {
        if self.is_spent() {
            return None;
        }
        let (ray, mut nearest) = (Ray::new(origin, direction), None);
        let mut offer =
            |ray: &Ray, (body, [a, b, c]): (usize, [Vec3A; 3]), inverse: &Mat3A, reach: &mut f32| {
                self.count_try();
                let Some(distance) = ray.meets([a, b, c]) else { return };
                let normal = (b - a).cross(c - a);
                let is_front = normal.dot(ray.direction) < 0.0;
                // Of two faces that lie back to back, the one that shows is taken.
                let ranked = if is_front { distance } else { distance * 1.001 };
                if ranked <= *reach {
                    let back = if self.bodies[body].double_sided { Side::Reverse } else { Side::Back };
                    let level = (inverse.transpose() * normal).normalize_or_zero().y.abs();
                    let side = if is_front { Side::Front } else { back };
                    (*reach, nearest) = (ranked, Some(Hit { distance, side, level, body }));
                }
            };
        let (merged, tree) = &self.merged;
        tree.cast(
            |min, max| ray.entry(min, max),
            &mut reach,
            |triangle, reach| offer(&ray, merged[triangle], &Mat3A::IDENTITY, reach),
        );
        self.index.cast(
            |min, max| ray.entry(min, max),
            &mut reach,
            |index, reach| {
                self.count_try();
                let body = &self.bodies[index];
                if ray.entry(body.bounds.min.into(), body.bounds.max.into()) > *reach {
                    return;
                }
                let inverse = body.transform.inverse();
                let local = Ray::new(inverse.transform_point3(origin), inverse.transform_vector3(direction));
                self.triangles_of(body).cast(
                    |min, max| local.entry(min, max),
                    reach,
                    |triangle, reach| {
                        corners(body.mesh, triangle)
                            .into_iter()
                            .for_each(|all| offer(&local, (index, all), &inverse.matrix3, reach));
                    },
                );
            },
        );
        nearest
    }

    /// The first surface along a unit direction, short of the backdrop.
    pub fn look(&self, origin: Vec3, direction: Vec3) -> Option<Hit> {
        let half = self.bounds.half_extents();
        let limit = Aabb::from_center(self.bounds.center(), half + half.max_element() * 0.01);
        self.cast(origin, direction, Ray::new(origin, direction).exit(limit))
    }

    /// Whether any triangle is within `radius` of a point.
    pub fn touches(&self, center: Vec3, radius: f32) -> bool {
        let near = Aabb::from_center(center, Vec3::splat(radius));
        let (merged, tree) = &self.merged;
        if tree.any_near(near, |triangle| {
            reaches(merged[triangle].1.map(|corner| corner - Vec3A::from(center)), radius)
        }) {
            return true;
        }
        self.index.any_near(near, |index| {
            let (body, transform) = (&self.bodies[index], self.bodies[index].transform);
            let is_near = |triangle| {
                let from_center = |corner| transform.transform_point3a(corner) - Vec3A::from(center);
                corners(body.mesh, triangle).is_some_and(|all| reaches(all.map(from_center), radius))
            };
            body.bounds.intersects(near)
                && self.triangles_of(body).any_near(near.transformed(transform.inverse()).aabb(), is_near)
        })
    }
}

fn box_of([a, b, c]: [Vec3A; 3]) -> Option<Aabb> {
    (a + b + c).is_finite().then(|| Aabb::new(a.min(b).min(c).into(), a.max(b).max(c).into()))
}

/// Whether a triangle comes within `radius` of the origin.
fn reaches([a, b, c]: [Vec3A; 3], radius: f32) -> bool {
    let (normal, edges) = ((b - a).cross(c - a).normalize_or_zero(), [(a, b), (b, c), (c, a)]);
    let on_edge = |&(from, to): &(Vec3A, Vec3A)| {
        let share = -from.dot(to - from) / (to - from).length_squared().max(f32::MIN_POSITIVE);
        from.lerp(to, share.clamp(0.0, 1.0)).length() <= radius
    };
    normal.dot(a).abs() <= radius
        && (edges.iter().all(|&(from, to)| from.cross(to).dot(normal) > 0.0) || edges.iter().any(on_edge))
}
