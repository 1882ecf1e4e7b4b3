//! From Bevy's version of glam to Occlux's.

use bevy::math::{Affine3A, Mat4, Vec3};
use occlux::glam;

pub(super) fn vec3(vector: impl Into<Vec3>) -> glam::Vec3 {
    vector.into().to_array().into()
}

pub(super) fn mat4(matrix: Mat4) -> glam::Mat4 {
    glam::Mat4::from_cols_array(&matrix.to_cols_array())
}

pub(super) fn affine(transform: Affine3A) -> glam::Affine3A {
    glam::Affine3A::from_cols_array(&transform.to_cols_array())
}
