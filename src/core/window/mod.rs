//! Whether something can be seen through a rectangular opening.

pub(crate) mod frustum;
pub(crate) mod set;

use glam::{Affine3A, Vec2, Vec3};

use self::frustum::WindowFrustum;
use super::bounds::without_scale;

/// A rectangular opening, centred in the XY plane of its transform. It has no front or back.
///
/// ```
/// use occlux::glam::{Affine3A, Vec2, Vec3};
/// use occlux::{Sphere, Window};
///
/// let window = Window::new(Affine3A::from_translation(Vec3::new(0.0, 0.0, -2.0)), Vec2::new(1.2, 0.8));
/// let frustum = window.frustum(Vec3::ZERO);
/// assert!(frustum.sees_sphere(Sphere::new(Vec3::new(1.0, 0.0, -20.0), 0.5)));
/// assert!(!frustum.sees_sphere(Sphere::new(Vec3::new(9.0, 0.0, -20.0), 0.5)));
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    /// Where the window is and how it is turned. As for rooms and portals, scale is not read.
    pub transform: Affine3A,
    /// Its whole width and height in world units.
    pub size: Vec2,
}

impl Window {
    /// A window of this width and height.
    pub const fn new(transform: Affine3A, size: Vec2) -> Self {
        Self { transform, size }
    }

    /// The corners in the world, counter-clockwise about the window's +Z from the lowest X and Y.
    pub fn corners(&self) -> [Vec3; 4] {
        let world_from_window = without_scale(self.transform);
        [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|side| world_from_window.transform_point3((Vec2::from(side) * self.size.abs()).extend(0.0)))
    }

    /// What `eye` can see through the window. Make a new one whenever either moves.
    pub fn frustum(&self, eye: Vec3) -> WindowFrustum {
        WindowFrustum::new(self, eye)
    }
}

/// A bounding sphere.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sphere {
    /// The middle of the sphere.
    pub center: Vec3,
    /// Its radius. The sign is not read.
    pub radius: f32,
}

impl Sphere {
    /// The sphere about `center`.
    pub const fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius }
    }
}
