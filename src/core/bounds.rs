//! Axis-aligned and oriented boxes.

use glam::{Affine3A, Mat3, Vec3};

use crate::core::error::Error;

/// Bounds grow by this many times a shader's margin, which covers the rounding of a move by the whole of that.
pub(crate) const MARGIN_SLACK: f32 = 1.001;

/// An axis-aligned box.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing. Its union with any box is that box.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box between two corners.
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The box that reaches `half_extents` each way from `center`.
    pub fn from_center(center: Vec3, half_extents: Vec3) -> Self {
        Self::new(center - half_extents, center + half_extents)
    }

    /// The smallest box that holds the points.
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self::new(point, point)))
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// Whether the box holds no point. A flat box is not empty.
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle of the box.
    pub fn center(self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// Half the size along each axis.
    pub fn half_extents(self) -> Vec3 {
        self.max * 0.5 - self.min * 0.5
    }

    /// Whether the boxes share a point.
    pub fn intersects(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The box after a transform, which may turn, scale, mirror and shear it.
    pub fn transformed(self, world_from_local: Affine3A) -> Obb {
        let axes = Mat3::from(world_from_local.matrix3) * Mat3::from_diagonal(self.half_extents());
        Obb {
            center: world_from_local.transform_point3(self.center()),
            half_axes: [axes.x_axis, axes.y_axis, axes.z_axis],
        }
    }

    pub(crate) fn grown(self, by: f32) -> Self {
        Self::new(self.min - by, self.max + by)
    }

    pub(crate) fn validate(self) -> Result<(), Error> {
        if !(self.min.is_finite() && self.max.is_finite()) {
            return Err(Error::NotFinite("a corner of the bounds"));
        }
        if self.is_empty() {
            return Err(Error::Invalid(format!(
                "the bounds' min {} is above their max {}",
                self.min, self.max
            )));
        }
        Ok(())
    }
}

/// An oriented box: the points `center + a * half_axes[0] + b * half_axes[1] + c * half_axes[2]`
/// for `a`, `b` and `c` from -1 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Obb {
    /// The middle of the box.
    pub center: Vec3,
    /// From the middle to three of the faces.
    pub half_axes: [Vec3; 3],
}

impl Obb {
    /// A box as the markup places it: `half_extents` are in world units, about the owner's position
    /// and turned by its rotation. The owner's scale is not read.
    #[doc(hidden)]
    pub fn on_owner(world_from_owner: Affine3A, half_extents: Vec3) -> Self {
        Aabb::from_center(Vec3::ZERO, half_extents).transformed(without_scale(world_from_owner))
    }

    /// The smallest axis-aligned box that holds this one.
    pub fn aabb(self) -> Aabb {
        let [x, y, z] = self.half_axes;
        Aabb::from_center(self.center, x.abs() + y.abs() + z.abs())
    }

    /// The eight corners. Bit `k` of the index picks the side along `half_axes[k]`.
    pub fn corners(self) -> [Vec3; 8] {
        let [x, y, z] = self.half_axes;
        let side = |corner: usize, bit: usize| if corner & bit == 0 { -1.0 } else { 1.0 };
        std::array::from_fn(|i| self.center + x * side(i, 1) + y * side(i, 2) + z * side(i, 4))
    }

    /// How far the box reaches from its middle along `direction`, in lengths of `direction`.
    pub(crate) fn reach(self, direction: Vec3) -> f32 {
        self.half_axes.iter().map(|axis| axis.dot(direction).abs()).sum()
    }
}

impl From<Aabb> for Obb {
    fn from(bounds: Aabb) -> Self {
        bounds.transformed(Affine3A::IDENTITY)
    }
}

/// The position and rotation of a transform. A mirror leaves the X and Y axes where they point and
/// turns Z round, and a shear is squared up from X.
pub(crate) fn without_scale(transform: Affine3A) -> Affine3A {
    let axes = Mat3::from(transform.matrix3).as_dmat3();
    let normal = axes.y_axis.cross(axes.z_axis);
    let x = axes.x_axis.try_normalize().or(normal.try_normalize()).unwrap_or(glam::DVec3::X);
    let y = (x.cross(axes.y_axis).cross(x).try_normalize())
        .or(axes.z_axis.cross(x).try_normalize())
        .unwrap_or_else(|| x.any_orthonormal_vector());
    let rotation = Mat3::from_cols(x.as_vec3(), y.as_vec3(), x.cross(y).as_vec3());
    Affine3A::from_mat3_translation(rotation, transform.translation.into())
}

/// Refuses a transform that is not finite or has no inverse, and says whether it mirrors.
#[inline(always)]
pub(crate) fn mirrors(transform: Affine3A) -> Result<bool, Error> {
    if !transform.is_finite() {
        return Err(Error::NotFinite("the transform"));
    }
    let determinant = Mat3::from(transform.matrix3).as_dmat3().determinant();
    if determinant == 0.0 {
        return Err(Error::Singular("the transform"));
    }
    Ok(determinant < 0.0)
}
