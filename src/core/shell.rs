//! Tells a shell, such as a sky's dome or box, from other shapes.

use glam::Vec3;

use super::bounds::Aabb;

/// The middle must be at least this share of the shell's radius from the plane of each triangle, so nothing flat is one.
const LEAST_CLEARANCE: f32 = 0.02;
/// A triangle with less than this share of the square of that radius is a sliver, as at a pole, and says nothing.
const LEAST_AREA: f32 = 1e-7;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Facing {
    Inward,
    Outward,
}

/// Which way the triangles face, if all face toward the middle of their bounds or all away from it.
pub(crate) fn facing(triangles: impl Iterator<Item = [Vec3; 3]>, bounds: Aabb) -> Option<Facing> {
    let (middle, radius, mut found) = (bounds.center(), bounds.half_extents().length(), None);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| (corner - middle) / radius);
        let normal = (b - a).cross(c - a);
        if normal.length() < LEAST_AREA {
            continue;
        }
        let height = normal.normalize().dot(a);
        let facing = if height < 0.0 { Facing::Inward } else { Facing::Outward };
        if height.is_nan() || height.abs() < LEAST_CLEARANCE || *found.get_or_insert(facing) != facing {
            return None;
        }
    }
    found
}
