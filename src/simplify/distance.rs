//! Measures how far apart two small surfaces are.

use glam::{Vec3, Vec3A};

pub(super) struct Triangle {
    corners: [Vec3A; 3],
    low: Vec3A,
    high: Vec3A,
}

impl Triangle {
    pub fn new(corners @ [a, b, c]: [Vec3A; 3]) -> Self {
        Self { corners, low: a.min(b).min(c), high: a.max(b).max(c) }
    }

    pub fn all(positions: &[Vec3], indices: &[u32]) -> Vec<Self> {
        let triangle = |own: &[u32; 3]| Self::new(own.map(|index| positions[index as usize].into()));
        indices.as_chunks().0.iter().map(triangle).collect()
    }

    pub fn normal(&self) -> Vec3A {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize_or_zero()
    }

    /// How far a point is from its plane, if it is straight over or under the triangle.
    pub fn height_of(&self, point: Vec3A) -> Option<f32> {
        let ([a, b, c], normal) = (self.corners.map(|corner| corner - point), self.normal());
        [(a, b), (b, c), (c, a)]
            .iter()
            .all(|(from, to)| from.cross(*to).dot(normal) > 0.0)
            .then(|| normal.dot(a).abs())
    }

    fn distance_squared(&self, point: Vec3A) -> f32 {
        if let Some(height) = self.height_of(point) {
            return height * height;
        }
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let to_side = |(from, to): (Vec3A, Vec3A)| {
            let along = -from.dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
            from.lerp(to, along.clamp(0.0, 1.0)).length_squared()
        };
        [(a, b), (b, c), (c, a)].into_iter().map(to_side).fold(f32::INFINITY, f32::min)
    }
}

/// The greatest distance from a vertex of `fine` to `coarse`, or from the middle of a triangle or a side of
/// `coarse` to `fine`, if that is more than `least`. Every position is a vertex of `fine`.
pub(super) fn between(positions: &[Vec3], fine: &[u32], coarse: &[u32], least: f32) -> f32 {
    let [fine, coarse] = [fine, coarse].map(|indices| Triangle::all(positions, indices));
    let middles = coarse.iter().flat_map(|&Triangle { corners: [a, b, c], .. }| {
        [a + ((b - a) + (c - a)) / 3.0, a.midpoint(b), b.midpoint(c), c.midpoint(a)]
    });
    let outward = farthest(positions.iter().map(|&position| position.into()), &coarse, least * least);
    farthest(middles, &fine, outward).sqrt()
}

/// Whether a point is within a distance of a surface.
pub(super) fn is_within(point: Vec3, surface: &[Triangle], distance: f32) -> bool {
    farthest([point.into()].into_iter(), surface, distance * distance) <= distance * distance
}

/// In squares. A point is done with as soon as it is known not to be the farthest.
fn farthest(points: impl Iterator<Item = Vec3A>, surface: &[Triangle], mut most: f32) -> f32 {
    // The next point is likely to be near the triangles that are listed beside the last one's.
    let mut last = 0;
    for point in points {
        let (mut nearest, start) = (f32::INFINITY, last);
        for step in 0..surface.len() {
            let ahead =
                if step % 2 == 0 { start + step / 2 } else { start + surface.len() - step.div_ceil(2) };
            let index = if ahead < surface.len() { ahead } else { ahead - surface.len() };
            let triangle = &surface[index];
            if point.max(triangle.low).min(triangle.high).distance_squared(point) < nearest {
                let distance = triangle.distance_squared(point);
                (nearest, last) = if distance < nearest { (distance, index) } else { (nearest, last) };
                if nearest <= most {
                    break;
                }
            }
        }
        most = most.max(nearest);
    }
    most
}
