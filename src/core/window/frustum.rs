//! The five planes round what one eye sees through one window.

use glam::{DVec3, Vec3, Vec4};

use super::{Sphere, Window};
use crate::core::bounds::{Obb, without_scale};

/// Bounds the rounding of a plane test, as a share of the numbers that go into it.
pub(super) const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// The space that one eye sees through one [`Window`]. Its tests err toward `true`, as they do for
/// any number that is not finite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WindowFrustum {
    pub(super) planes: [Vec4; 5],
}

impl WindowFrustum {
    /// Zero planes reject nothing.
    const EVERYTHING: Self = Self { planes: [Vec4::ZERO; 5] };

    pub(super) fn new(window: &Window, eye: Vec3) -> Self {
        let frame = without_scale(window.transform).as_daffine3();
        let (center, eye) = (frame.translation, eye.as_dvec3());
        let half = window.size.abs().as_dvec2() * 0.5;
        let rounding = f64::from(ROUNDING) * ((center.abs() + eye.abs()).element_sum() + half.element_sum());
        let to_center = center - eye;
        let depth = frame.matrix3.z_axis.dot(to_center);
        if !(window.transform.is_finite() && depth.abs() > rounding) {
            return Self::EVERYTHING;
        }
        let away = frame.matrix3.z_axis * depth.signum();
        let plane = |normal: DVec3, through: DVec3| {
            let normal = normal.normalize().as_vec3();
            normal.extend((rounding - normal.as_dvec3().dot(through)) as f32)
        };
        // Widening the window, and not just moving its planes, covers rounding at any distance.
        let edge = |outward: DVec3, half: f64| {
            plane(away * (outward.dot(to_center) + half + rounding) - outward * depth.abs(), eye)
        };
        let (x, y) = (frame.matrix3.x_axis, frame.matrix3.y_axis);
        let planes =
            [edge(-x, half.x), edge(x, half.x), edge(-y, half.y), edge(y, half.y), plane(away, center)];
        if planes.iter().all(|plane| plane.is_finite()) { Self { planes } } else { Self::EVERYTHING }
    }

    /// The planes through the eye and the window's -X, +X, -Y and +Y edges, then the window's own.
    ///
    /// Each is a unit normal that faces in, and an offset: a point `p` is inside when
    /// `plane.dot(p.extend(1.0)) >= 0.0`. All are zero when the eye is in the window's plane.
    pub fn planes(&self) -> [Vec4; 5] {
        self.planes
    }

    /// Whether part of the sphere may be seen through the window.
    #[inline]
    pub fn sees_sphere(&self, sphere: Sphere) -> bool {
        self.reaches(sphere.center, padded_radius(sphere))
    }

    /// Whether part of the box, an [`Aabb`](crate::Aabb) or an [`Obb`], may be seen through the window.
    #[inline]
    pub fn sees_box(&self, bounds: impl Into<Obb>) -> bool {
        let bounds = bounds.into();
        let [x, y, z] = bounds.half_axes;
        let rounding = ROUNDING * (bounds.center.abs() + (x.abs() + y.abs() + z.abs())).element_sum();
        !self
            .planes
            .iter()
            .any(|&plane| height(plane, bounds.center) + bounds.reach(plane.truncate()) < -rounding)
    }

    #[inline]
    pub(super) fn reaches(&self, center: Vec3, radius: f32) -> bool {
        !self.planes.iter().any(|&plane| height(plane, center) < -radius)
    }
}

/// The radius with room for rounding. It is not finite if any part of the sphere is not.
#[inline]
pub(super) fn padded_radius(sphere: Sphere) -> f32 {
    let radius = sphere.radius.abs();
    radius + ROUNDING * (sphere.center.abs().element_sum() + radius)
}

#[inline]
fn height(plane: Vec4, point: Vec3) -> f32 {
    plane.x * point.x + plane.y * point.y + plane.z * point.z + plane.w
}
