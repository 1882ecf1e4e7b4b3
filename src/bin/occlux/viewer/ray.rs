//! Rays from the pointer, and what they meet.

use occlux::glam::{Affine3A, Mat3, Vec2, Vec3};
use occlux::{Camera, Mesh, Obb};

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
}

impl Ray {
    /// From the eye of a centred perspective camera through a point of clip space.
    pub fn through(camera: &Camera, at: Vec2) -> Self {
        let lens = camera.clip_from_view();
        let in_view = Vec3::new(at.x / lens.x_axis.x, at.y / lens.y_axis.y, -1.0);
        let direction = Mat3::from_mat4(camera.view_from_world()).transpose() * in_view;
        Self { origin: camera.eye(), direction: direction.normalize() }
    }

    pub fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// How far along it enters the box. `None` if it misses, or starts inside.
    pub fn enters(self, bounds: Obb) -> Option<f32> {
        let (mut near, mut far) = (f32::NEG_INFINITY, f32::INFINITY);
        for axis in 0..3 {
            // From the other two axes, so that a flat box still has this pair of faces.
            let [along, u, v] = [0, 1, 2].map(|next| bounds.half_axes[(axis + next) % 3]);
            let normal = u.cross(v).try_normalize().or(along.try_normalize())?;
            let (middle, rate) = (normal.dot(bounds.center - self.origin), normal.dot(self.direction));
            let [a, b] = [-1.0, 1.0].map(|side| (middle + side * normal.dot(along)) / rate);
            (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
        }
        (near > 0.0 && near <= far).then_some(near)
    }

    /// The distance to the first of a mesh's triangles beyond `after`, and its normal on the ray's side.
    pub fn meets(self, mesh: &Mesh, world_from_local: Affine3A, after: f32) -> Option<(f32, Vec3)> {
        let to_world =
            |index: u32| world_from_local.transform_point3(mesh.positions[index as usize]) - self.origin;
        let hit = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(to_world);
            let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|edge| edge.dot(self.direction));
            let is_inside = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
            let normal = (b - a).cross(c - a).try_normalize().filter(|_| is_inside)?;
            let (distance, facing) = (normal.dot(a) / normal.dot(self.direction), normal.dot(self.direction));
            (distance > after && distance.is_finite()).then_some((distance, normal * -facing.signum()))
        };
        mesh.indices
            .as_chunks()
            .0
            .iter()
            .take(mesh.triangles())
            .filter_map(hit)
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

#[cfg(test)]
#[test]
fn a_ray_enters_solid_and_flat_boxes_in_front_of_it() {
    let enters = |center, half_extents| {
        Ray { origin: Vec3::ZERO, direction: Vec3::Z }
            .enters(occlux::Aabb::from_center(center, half_extents).into())
    };
    assert_eq!(enters(Vec3::Z * 5.0, Vec3::ONE), Some(4.0));
    assert_eq!(enters(Vec3::Z * 5.0, Vec3::ONE.with_z(0.0)), Some(5.0));
    for center in [Vec3::ZERO, Vec3::Z * -5.0, Vec3::new(2.0, 0.0, 5.0)] {
        assert_eq!(enters(center, Vec3::ONE), None);
    }
}
