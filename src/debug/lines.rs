//! Shapes as line segments, in memory that is reused.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use crate::core::bounds::{Aabb, Obb};
use crate::core::camera::Camera;
use crate::core::proxy::ProxyMesh;
use crate::core::window::{Sphere, Window};

const CIRCLE_SEGMENTS: u32 = 24;

#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub(super) struct Vertex {
    position: Vec3,
    color: [u8; 4],
}

/// One frame's lines, in world space. Colours are sRGB and alpha.
#[derive(Debug, Clone, Default)]
pub struct Lines {
    pub(super) in_scene: Vec<Vertex>,
    pub(super) on_top: Vec<Vertex>,
}

impl Lines {
    /// No lines.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forgets the lines and keeps their memory.
    pub fn clear(&mut self) {
        self.in_scene.clear();
        self.on_top.clear();
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.in_scene.is_empty() && self.on_top.is_empty()
    }

    /// A pen whose lines are hidden by nearer surfaces.
    pub fn in_scene(&mut self, color: [u8; 4]) -> Pen<'_> {
        Pen { vertices: &mut self.in_scene, color }
    }

    /// A pen whose lines show through everything.
    pub fn on_top(&mut self, color: [u8; 4]) -> Pen<'_> {
        Pen { vertices: &mut self.on_top, color }
    }
}

/// Adds shapes of one colour to [`Lines`]. It leaves out any segment that is not finite.
#[derive(Debug)]
pub struct Pen<'a> {
    vertices: &'a mut Vec<Vertex>,
    color: [u8; 4],
}

impl Pen<'_> {
    /// A segment.
    pub fn line(&mut self, from: Vec3, to: Vec3) {
        if from.is_finite() && to.is_finite() {
            self.vertices.extend([from, to].map(|position| Vertex { position, color: self.color }));
        }
    }

    /// A closed outline.
    pub fn polygon(&mut self, corners: &[Vec3]) {
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.line(from, to);
        }
    }

    /// A segment with a head at `to`.
    pub fn arrow(&mut self, from: Vec3, to: Vec3) {
        let Some(direction) = (to - from).try_normalize() else { return };
        let ((u, v), head) = (direction.any_orthonormal_pair(), from.distance(to) / 4.0);
        self.line(from, to);
        for side in [u, v, -u, -v] {
            self.line(to, to + (side * 0.4 - direction) * head);
        }
    }

    /// The twelve edges of an [`Aabb`] or an [`Obb`].
    pub fn bounds(&mut self, bounds: impl Into<Obb>) {
        let corners = bounds.into().corners();
        for axis in [1, 2, 4] {
            for corner in (0..8).filter(|corner| corner & axis == 0) {
                self.line(corners[corner], corners[corner | axis]);
            }
        }
    }

    /// Three great circles.
    pub fn sphere(&mut self, sphere: Sphere) {
        for (u, v) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            self.polygon(&std::array::from_fn::<_, { CIRCLE_SEGMENTS as usize }, _>(|step| {
                let (sin, cos) = (step as f32 * TAU / CIRCLE_SEGMENTS as f32).sin_cos();
                sphere.center + (u * cos + v * sin) * sphere.radius
            }));
        }
    }

    /// The edges of a camera's frustum, from its near plane to `depth` beyond it.
    pub fn frustum(&mut self, camera: &Camera, depth: f32) {
        let near = camera.near_corners();
        let far = near.map(|corner| {
            let ray = if camera.is_orthographic() { camera.forward() } else { corner - camera.eye() };
            corner + ray * (depth / ray.dot(camera.forward()))
        });
        self.tube(near, far);
    }

    /// A window, and the edges of what `eye` sees through it for `length` beyond it.
    pub fn window(&mut self, window: &Window, eye: Vec3, length: f32) {
        let corners = window.corners();
        self.tube(corners, corners.map(|corner| corner + (corner - eye).normalize_or_zero() * length));
    }

    /// The inward normal of each of a window's five planes, as an arrow from its edge or its middle.
    pub fn window_normals(&mut self, window: &Window, eye: Vec3, length: f32) {
        let [a, b, c, d] = window.corners();
        let feet = [(a, d), (b, c), (a, b), (c, d), (a, c)].map(|(from, to)| from.midpoint(to));
        for (foot, plane) in feet.into_iter().zip(window.frustum(eye).planes()) {
            self.arrow(foot, foot + plane.truncate() * length);
        }
    }

    /// A proxy, as [`Culler::visit_proxies`](crate::Culler::visit_proxies) gives it.
    pub fn proxy(&mut self, world_from_local: Affine3A, mesh: Option<&ProxyMesh>) {
        let Some(mesh) = mesh else {
            return self.bounds(Aabb::new(Vec3::NEG_ONE, Vec3::ONE).transformed(world_from_local));
        };
        let to_world = |index: u32| world_from_local.transform_point3(mesh.positions()[index as usize]);
        for triangle in mesh.indices().as_chunks::<3>().0 {
            self.polygon(&triangle.map(to_world));
        }
    }

    fn tube(&mut self, near: [Vec3; 4], far: [Vec3; 4]) {
        self.polygon(&near);
        self.polygon(&far);
        near.into_iter().zip(far).for_each(|(from, to)| self.line(from, to));
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn a_second_frame_reuses_the_memory_of_the_first() {
        let mut lines = Lines::new();
        let mut frame = || {
            lines.clear();
            (0..100).for_each(|x| lines.on_top([255; 4]).sphere(Sphere::new(Vec3::X * x as f32, 1.0)));
            (lines.on_top.as_ptr(), lines.on_top.capacity(), lines.on_top.len())
        };
        assert_eq!(frame(), frame());
    }

    #[test]
    fn a_frustum_outlines_the_picture() {
        let camera = Camera::look_at(Vec3::new(1.0, 2.0, 3.0), Vec3::ZERO, 1.0, 1.5, 0.1).unwrap();
        let mut lines = Lines::new();
        lines.in_scene([255; 4]).frustum(&camera, 50.0);
        assert_eq!(lines.in_scene.len(), 24);
        for vertex in &lines.in_scene {
            let on_screen = camera.clip_from_world().project_point3(vertex.position).truncate();
            assert!(on_screen.abs().abs_diff_eq(Vec2::ONE, 1e-3), "{on_screen}");
        }
    }

    #[test]
    fn each_normal_of_a_window_starts_on_its_plane() {
        let window = Window::new(Affine3A::from_rotation_y(0.4), Vec2::new(2.0, 1.0));
        let (eye, mut lines) = (Vec3::new(0.5, 0.3, 2.0), Lines::new());
        lines.on_top([255; 4]).window_normals(&window, eye, 0.5);
        assert_eq!(lines.on_top.len(), 50);
        for (arrow, plane) in lines.on_top.chunks(10).zip(window.frustum(eye).planes()) {
            let [foot, tip] = [0, 1].map(|end| plane.dot(arrow[end].position.extend(1.0)));
            assert!(foot.abs() < 1e-4 && (tip - 0.5).abs() < 1e-4, "{foot} {tip}");
        }
    }
}
