//! A cluster's oriented box and cone of normals. They are worked out in double precision from the
//! numbers as they will be stored, and every rounding makes them looser.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, Vec3};

use crate::core::bounds::Obb;

/// With a normal whose cosine to the axis is below this, the cone would hardly ever refuse anything.
const WIDEST_COSINE: f64 = 0.1;
const SNORM: f64 = 32767.0;

/// Described in `cluster.wgsl`.
#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub(super) struct Header {
    pub(super) center: Vec3,
    pub(super) half_axes: [Vec3; 3],
    pub(super) cone: [i16; 4],
    pub(super) setback: u16,
    pub(super) least_altitude: u16,
    pub(super) body: u32,
}

struct Face {
    corner: DVec3,
    /// Its length is twice the area.
    normal: DVec3,
    /// Its sides, shortest first.
    sides: [DVec3; 3],
}

/// The triangles, but for those with two corners in one place, which no rasteriser draws.
fn faces<'a>(positions: &'a [Vec3], triangles: &'a [[u32; 3]]) -> impl Iterator<Item = Face> + 'a {
    triangles.iter().filter_map(|corners| {
        let [a, b, c] = corners.map(|index| positions[index as usize].as_dvec3());
        let mut sides = [b - a, c - b, a - c];
        for (low, high) in [(0, 1), (1, 2), (0, 1)] {
            if sides[low].length_squared() > sides[high].length_squared() {
                sides.swap(low, high);
            }
        }
        (sides[0] != DVec3::ZERO).then(|| Face { corner: a, normal: (b - a).cross(c - a), sides })
    })
}

impl Header {
    pub(super) fn new(positions: &[Vec3], primitives: &[[u32; 3]], vertices: &[u32], body: u32) -> Self {
        let faces: Vec<_> = faces(positions, primitives).collect();
        let points = vertices.iter().map(|&vertex| positions[vertex as usize].as_dvec3());
        let Obb { center, half_axes } = tightest_box(points, &faces);
        let no_cone = Self { center, half_axes, cone: [0, 0, i16::MAX, i16::MAX], body, ..Self::zeroed() };
        no_cone.with_cone(&faces).unwrap_or(no_cone)
    }

    fn with_cone(self, faces: &[Face]) -> Option<Self> {
        let normals = faces.iter().map(|face| face.normal.try_normalize()).collect::<Option<Vec<_>>>()?;
        let (low, high) =
            normals.iter().fold((DVec3::ONE, DVec3::NEG_ONE), |(low, high), &n| (low.min(n), high.max(n)));
        let stored = ((low + high).try_normalize()? * SNORM).round();
        let axis = stored.normalize();
        let cosine = normals.iter().map(|normal| normal.dot(axis)).fold(1.0, f64::min);
        if cosine < WIDEST_COSINE {
            return None;
        }
        let sine = ((1.0 - cosine * cosine).sqrt() * SNORM).ceil();
        let (mut setback, mut altitude) = (0f64, f64::INFINITY);
        for (face, normal) in faces.iter().zip(normals) {
            setback = setback.max(normal.dot(self.center.as_dvec3() - face.corner) / normal.dot(axis));
            altitude = altitude.min(face.normal.length() / face.sides[2].length());
        }
        let upper_half = |value: f64| ((value as f32).to_bits() >> 16) as u16;
        Some(Self {
            cone: stored.extend(sine).to_array().map(|number| number as i16),
            setback: upper_half(setback) + 1,
            least_altitude: upper_half(altitude).saturating_sub(1),
            ..self
        })
    }
}

/// The better of the upright box and those that lie along the largest face or the mean normal.
fn tightest_box(points: impl Iterator<Item = DVec3> + Clone, faces: &[Face]) -> Obb {
    let largest = faces.iter().max_by(|a, b| a.normal.length_squared().total_cmp(&b.normal.length_squared()));
    let mean: DVec3 = faces.iter().map(|face| face.normal).sum();
    let along = |normal: DVec3, side: DVec3| {
        let z = normal.try_normalize()?;
        let y = z.cross(side).try_normalize().filter(|y| y.dot(z).abs() < 1e-9)?;
        Some(DMat3::from_cols(y.cross(z), y, z))
    };
    let turned =
        largest.into_iter().flat_map(|face| [along(face.normal, face.sides[1]), along(mean, face.sides[1])]);
    let fitted = std::iter::once(DMat3::IDENTITY).chain(turned.flatten()).map(|axes| {
        let local = points.clone().map(|point| axes.transpose() * point);
        let (low, high) =
            local.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(l, h), p| (l.min(p), h.max(p)));
        (axes, axes * ((low + high) * 0.5), (high - low) * 0.5)
    });
    let area = |half: &DVec3| half.x * half.y + half.y * half.z + half.z * half.x;
    let (axes, center, half) =
        fitted.min_by(|a, b| area(&a.2).total_cmp(&area(&b.2))).expect("one is upright");
    // This covers the rounding of the middle and the axes, and gives a flat box a direction across it.
    let rounding =
        center.distance(center.as_vec3().as_dvec3()) + half.length() * 2.0 * f64::from(f32::EPSILON);
    Obb {
        center: center.as_vec3(),
        half_axes: [0, 1, 2].map(|k| (axes.col(k) * (half[k] + rounding)).as_vec3()),
    }
}
