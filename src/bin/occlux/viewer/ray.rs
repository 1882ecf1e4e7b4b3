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
    /// Through a point of clip space: from the eye, or from the near plane of an orthographic camera.
    pub fn through(camera: &Camera, at: Vec2) -> Self {
        let ([start, further], turn) =
            (Self::in_view(camera, at, 0.5), Mat3::from_mat4(camera.view_from_world()).transpose());
        Self { origin: camera.eye() + turn * start, direction: (turn * (further - start)).normalize() }
    }

    /// How far along that ray a depth is.
    pub fn distance_to(camera: &Camera, at: Vec2, depth: f32) -> f32 {
        let [start, end] = Self::in_view(camera, at, depth);
        start.distance(end)
    }

    /// Where the ray starts, and its point at a depth.
    fn in_view(camera: &Camera, at: Vec2, depth: f32) -> [Vec3; 2] {
        let lens = camera.clip_from_view().as_dmat4();
        let point = |depth: f32| lens.inverse().project_point3(at.extend(depth).as_dvec3()).as_vec3();
        let is_orthographic = lens.z_axis.w == 0.0;
        [if is_orthographic { point(1.0 - camera.depth_order().far()) } else { Vec3::ZERO }, point(depth)]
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
