//! A box with square corners, in the form that makes it cheap to grow and to test.

use glam::{Mat3, Vec3, Vec4Swizzles};

use crate::core::bounds::{Aabb, Obb};
use crate::core::camera::Camera;

/// A box about `center` that reaches `half` along each of three orthonormal `axes`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Block {
    pub center: Vec3,
    pub axes: Mat3,
    pub half: Vec3,
}

impl Block {
    /// The box of no size whose first two axes are `x` and `y`.
    pub fn frame(center: Vec3, x: Vec3, y: Vec3) -> Self {
        Self { center, axes: Mat3::from_cols(x, y, x.cross(y)), half: Vec3::ZERO }
    }

    /// `None` unless the box is finite, has volume and has square corners.
    pub fn new(bounds: Obb) -> Option<Self> {
        let [x, y, z] = bounds.half_axes.map(|axis| axis.as_dvec3());
        let half = Vec3::from([x, y, z].map(|axis| axis.length() as f32));
        let [x, y, z] = [x.try_normalize()?, y.try_normalize()?, z.try_normalize()?].map(|a| a.as_vec3());
        let square = x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs()) < 1e-4;
        let block = Self { half, ..Self::frame(bounds.center, x, y) };
        (square && block.rounding().is_finite()).then_some(block)
    }

    /// The box round a camera's near rectangle, where sight starts. `None` if the near plane is so
    /// oblique that a corner is not ahead of the eye.
    pub fn near(camera: &Camera) -> Option<Self> {
        let z = camera.forward();
        let across = camera.clip_from_eye().row(0).xyz().reject_from_normalized(z);
        let x = across.try_normalize().unwrap_or_else(|| z.any_orthonormal_vector());
        let frame = Self::frame(camera.eye(), x, z.cross(x));
        let corners = Aabb::from_points(camera.near_corners().map(|corner| frame.local(corner)));
        let block = frame.with_local_bounds(corners);
        (camera.is_orthographic() || corners.min.z > -block.rounding()).then(|| block.grown(block.rounding()))
    }

    /// A bound on the rounding of any position in the box.
    pub fn rounding(&self) -> f32 {
        (self.center.abs() + self.half).element_sum() * (2.0 * f32::EPSILON)
    }

    #[must_use]
    pub fn grown(&self, by: f32) -> Self {
        Self { half: self.half + by, ..*self }
    }

    pub fn obb(&self) -> Obb {
        Obb { center: self.center, half_axes: [0, 1, 2].map(|k| self.axes.col(k) * self.half[k]) }
    }

    pub fn aabb(&self) -> Aabb {
        self.obb().aabb().grown(self.rounding())
    }

    /// A point in the box's own frame.
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.axes.transpose() * (point - self.center)
    }

    /// The extent of another box in this one's frame.
    pub fn local_bounds(&self, other: Obb) -> Aabb {
        Aabb::from_center(
            self.local(other.center),
            Vec3::from([0, 1, 2].map(|k| other.reach(self.axes.col(k)))),
        )
    }

    /// The box that has this extent in this one's frame.
    pub fn with_local_bounds(&self, bounds: Aabb) -> Self {
        Self {
            center: self.center + self.axes * bounds.center(),
            axes: self.axes,
            half: bounds.half_extents(),
        }
    }

    /// Whether all of the other box is inside. `false` if it is not finite.
    pub fn holds(&self, other: Obb) -> bool {
        let other = self.local_bounds(other);
        other.min.cmpge(-self.half).all() && other.max.cmple(self.half).all()
    }

    /// Whether no face of either box separates them, which errs toward `true`.
    pub fn touches(&self, other: &Self) -> bool {
        let reaches = |a: &Self, b: &Self| a.local_bounds(b.obb()).intersects(Aabb::new(-a.half, a.half));
        reaches(self, other) && reaches(other, self)
    }
}

impl From<Aabb> for Block {
    fn from(bounds: Aabb) -> Self {
        Self { center: bounds.center(), axes: Mat3::IDENTITY, half: bounds.half_extents() }
    }
}
