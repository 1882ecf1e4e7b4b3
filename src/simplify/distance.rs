//! Measures how far apart two small surfaces are.

use glam::{Vec3, Vec3A};

struct Triangle {
    corners: [Vec3A; 3],
    low: Vec3A,
    high: Vec3A,
}

impl Triangle {
    fn distance_squared(&self, point: Vec3A) -> f32 {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let (sides, normal) = ([(a, b), (b, c), (c, a)], (b - a).cross(c - a).normalize_or_zero());
        if sides.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
            return normal.dot(a).powi(2);
        }
        let to_side = |(from, to): (Vec3A, Vec3A)| {
            let along = -from.dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
            from.lerp(to, along.clamp(0.0, 1.0)).length_squared()
        };
        sides.into_iter().map(to_side).fold(f32::INFINITY, f32::min)
    }
}

/// The greatest distance from a vertex of `fine` to `coarse`, or from the middle of a triangle or a side of
/// `coarse` to `fine`, if that is more than `least`. Every position is a vertex of `fine`.
pub(super) fn between(positions: &[Vec3], fine: &[u32], coarse: &[u32], least: f32) -> f32 {
    let triangle = |indices: &[u32; 3]| {
        let corners @ [a, b, c] = indices.map(|index| Vec3A::from(positions[index as usize]));
        Triangle { corners, low: a.min(b).min(c), high: a.max(b).max(c) }
    };
    let [fine, coarse] = [fine, coarse].map(|all| all.as_chunks().0.iter().map(triangle).collect::<Vec<_>>());
    let middles = coarse.iter().flat_map(|&Triangle { corners: [a, b, c], .. }| {
        [a + ((b - a) + (c - a)) / 3.0, a.midpoint(b), b.midpoint(c), c.midpoint(a)]
    });
    let outward = farthest(positions.iter().map(|&position| position.into()), &coarse, least * least);
    farthest(middles, &fine, outward).sqrt()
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
