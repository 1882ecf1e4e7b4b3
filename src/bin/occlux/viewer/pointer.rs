//! The ray under the pointer.

use occlux::Camera;
use occlux::glam::{Mat3, Vec2, Vec3};
use occlux::model::Ray;

/// Through a point of clip space: from the eye, or from the near plane of an orthographic camera.
pub fn ray(camera: &Camera, at: Vec2) -> Ray {
    let ([start, further], turn) =
        (in_view(camera, at, 0.5), Mat3::from_mat4(camera.view_from_world()).transpose());
    Ray::new(camera.eye() + turn * start, (turn * (further - start)).normalize())
}

/// How far along that ray a depth is.
pub fn distance_to(camera: &Camera, at: Vec2, depth: f32) -> f32 {
    let [start, end] = in_view(camera, at, depth);
    start.distance(end)
}

/// Where the ray starts, and its point at a depth.
fn in_view(camera: &Camera, at: Vec2, depth: f32) -> [Vec3; 2] {
    let lens = camera.clip_from_view().as_dmat4();
    let point = |depth: f32| lens.inverse().project_point3(at.extend(depth).as_dvec3()).as_vec3();
    let is_orthographic = lens.z_axis.w == 0.0;
    [if is_orthographic { point(1.0 - camera.depth_order().far()) } else { Vec3::ZERO }, point(depth)]
}
