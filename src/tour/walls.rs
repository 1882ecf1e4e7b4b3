//! Random points on a model's walls. People go where the walls are, however far the ground runs.

use std::collections::HashMap;

use fastrand::Rng;
use glam::{Mat3A, Vec3, Vec3A};

use super::space::Space;
use crate::model::ray::corners;
use crate::render::meshes::mesh::Mesh;

/// A surface whose unit normal has more than this along Y is no wall. That leaves out hillsides.
const STEEPEST: f32 = 0.15;
/// Points that may be tried for each that is wanted.
const ATTEMPTS: usize = 16;

pub(super) struct WallPoint {
    pub position: Vec3,
    /// The level direction that a drawn side faces.
    pub outward: Vec3,
}

/// Up to `count` points, spread by area.
pub(super) fn sample(space: &Space<'_>, count: usize, random: &mut Rng) -> Vec<WallPoint> {
    // A mesh's area is kept as its shadow along each axis, since a placement may stretch and turn it.
    let (bodies, mut shadows) = (&space.bodies[space.backdrops..], HashMap::new());
    let by_body_and_axis = running_sums(bodies.iter().flat_map(|body| {
        let shadow = *shadows.entry(body.primitive).or_insert_with(|| areas(body.mesh).sum::<Vec3A>());
        let normals = cofactors(body.transform.matrix3);
        [0, 1, 2].map(|axis| shadow[axis] * normals.col(axis).with_y(0.0).length())
    }));
    let mut by_triangle = HashMap::new();
    let point = |_| {
        let chosen = choose(&by_body_and_axis, random)?;
        let (body, axis) = (&bodies[chosen / 3], chosen % 3);
        let sums = by_triangle
            .entry((body.primitive, axis))
            .or_insert_with(|| running_sums(areas(body.mesh).map(|area| area[axis])));
        let [a, b, c] = corners(body.mesh, choose(sums, random)?)?;
        let normal = (cofactors(body.transform.matrix3) * (b - a).cross(c - a)).try_normalize()?;
        let is_mirrored = body.transform.matrix3.determinant() < 0.0;
        let is_turned = if body.double_sided { random.bool() } else { is_mirrored };
        let local = a.lerp(b.lerp(c, random.f32()), random.f32().sqrt());
        (normal.y.abs() < STEEPEST).then(|| WallPoint {
            position: body.transform.transform_point3a(local).into(),
            outward: Vec3::from(normal).with_y(0.0).normalize() * if is_turned { -1.0 } else { 1.0 },
        })
    };
    (0..count * ATTEMPTS).filter_map(point).take(count).collect()
}

fn areas(mesh: &Mesh) -> impl Iterator<Item = Vec3A> {
    (0..mesh.triangles()).map(|triangle| {
        let area = corners(mesh, triangle).map(|[a, b, c]| (b - a).cross(c - a).abs());
        area.filter(|area| area.is_finite()).unwrap_or_default()
    })
}

/// What a transform does to the cross product of two edges.
fn cofactors(Mat3A { x_axis, y_axis, z_axis }: Mat3A) -> Mat3A {
    Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis))
}

fn running_sums(weights: impl Iterator<Item = f32>) -> Vec<f64> {
    let add = |sum: &mut f64, weight: f32| {
        *sum += if weight.is_finite() { weight.into() } else { 0.0 };
        Some(*sum)
    };
    weights.scan(0.0, add).collect()
}

fn choose(sums: &[f64], random: &mut Rng) -> Option<usize> {
    let at = sums.last()? * random.f64();
    Some(sums.partition_point(|&sum| sum <= at)).filter(|&index| index < sums.len())
}
