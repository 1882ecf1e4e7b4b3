//! A ray, and where it meets boxes, triangles and meshes. The tour finds its way with rays, and the viewer
//! picks with them.

use glam::{Affine3A, Vec3, Vec3A};

use crate::core::bounds::{Aabb, Obb};
use crate::render::meshes::mesh::Mesh;

/// Distances along it are in lengths of `direction`.
#[derive(Debug, Clone, Copy)]
pub struct Ray {
    origin: Vec3A,
    pub(crate) direction: Vec3A,
    slope: Vec3A,
}

impl Ray {
    /// The direction need not be a unit vector.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        let direction = Vec3A::from(direction);
        Self { origin: origin.into(), direction, slope: direction.recip().clamp(Vec3A::MIN, Vec3A::MAX) }
    }

    /// The point at a distance along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        (self.origin + self.direction * distance).into()
    }

    /// How far it goes before it is in the box. Infinite if it never is.
    pub(crate) fn entry(&self, min: Vec3A, max: Vec3A) -> f32 {
        let (a, b) = ((min - self.origin) * self.slope, (max - self.origin) * self.slope);
        let entry = a.min(b).max_element().max(0.0);
        if entry <= a.max(b).min_element() * 1.000_01 { entry } else { f32::INFINITY }
    }

    /// How far it goes before it has left the box behind.
    pub(crate) fn exit(&self, bounds: Aabb) -> f32 {
        let [a, b] = [bounds.min, bounds.max].map(|corner| (Vec3A::from(corner) - self.origin) * self.slope);
        a.max(b).min_element().max(0.0)
    }

    /// Where it meets a triangle from either side, after Möller and Trumbore. The triangle is a little
    /// grown, so that no ray slips between two.
    pub(crate) fn meets(&self, [a, b, c]: [Vec3A; 3]) -> Option<f32> {
        const SEAM: f32 = 1e-4;
        let (ab, ac, from) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.direction.cross(ac), from.cross(ab));
        let scale = ab.dot(p).recip();
        let (u, v, distance) = (from.dot(p) * scale, self.direction.dot(q) * scale, ac.dot(q) * scale);
        (u >= -SEAM && v >= -SEAM && u + v <= 1.0 + SEAM && distance >= 0.0).then_some(distance)
    }

    /// How far along it enters the box. `None` if it misses, or starts inside.
    pub fn enters(&self, bounds: Obb) -> Option<f32> {
        let (origin, direction) = (Vec3::from(self.origin), Vec3::from(self.direction));
        let (mut near, mut far) = (f32::NEG_INFINITY, f32::INFINITY);
        for axis in 0..3 {
            // From the other two axes, so that a flat box still has this pair of faces.
            let [along, u, v] = [0, 1, 2].map(|next| bounds.half_axes[(axis + next) % 3]);
            let normal = u.cross(v).try_normalize().or(along.try_normalize())?;
            let (middle, rate) = (normal.dot(bounds.center - origin), normal.dot(direction));
            let [a, b] = [-1.0, 1.0].map(|side| (middle + side * normal.dot(along)) / rate);
            (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
        }
        (near > 0.0 && near <= far).then_some(near)
    }

    /// The distance to the first of a mesh's triangles beyond `after`, and its normal on the ray's side.
    pub fn meets_mesh(&self, mesh: &Mesh, world_from_local: Affine3A, after: f32) -> Option<(f32, Vec3)> {
        let hit = |triangle: usize| {
            let [a, b, c] = corners(mesh, triangle)?.map(|corner| world_from_local.transform_point3a(corner));
            let distance =
                self.meets([a, b, c]).filter(|&distance| distance > after && distance.is_finite())?;
            let normal = (b - a).cross(c - a).try_normalize()?;
            Some((distance, Vec3::from(normal * -normal.dot(self.direction).signum())))
        };
        (0..mesh.triangles()).filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// A triangle's corners, unless it is malformed.
pub(crate) fn corners(mesh: &Mesh, triangle: usize) -> Option<[Vec3A; 3]> {
    let corner = |k: usize| mesh.positions.get(mesh.indices[triangle * 3 + k] as usize).copied();
    Some([corner(0)?.into(), corner(1)?.into(), corner(2)?.into()])
}

#[cfg(test)]
#[test]
fn a_ray_enters_solid_and_flat_boxes_in_front_of_it() {
    let enters = |center, half_extents| {
        Ray::new(Vec3::ZERO, Vec3::Z).enters(Aabb::from_center(center, half_extents).into())
    };
    assert_eq!(enters(Vec3::Z * 5.0, Vec3::ONE), Some(4.0));
    assert_eq!(enters(Vec3::Z * 5.0, Vec3::ONE.with_z(0.0)), Some(5.0));
    for center in [Vec3::ZERO, Vec3::Z * -5.0, Vec3::new(2.0, 0.0, 5.0)] {
        assert_eq!(enters(center, Vec3::ONE), None);
    }
}

#[cfg(test)]
#[test]
fn a_ray_meets_both_sides_of_a_wall_in_turn() {
    let (ray, wall) = (Ray::new(Vec3::ZERO, Vec3::Z), Mesh::cuboid(Vec3::ONE));
    let meets = |after| ray.meets_mesh(&wall, Affine3A::from_translation(Vec3::Z * 5.0), after);
    assert_eq!([0.0, 4.5, 6.5].map(meets), [Some((4.0, Vec3::NEG_Z)), Some((6.0, Vec3::NEG_Z)), None]);
}
