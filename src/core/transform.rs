//! Transforms as files give them, in double precision, and as the culler needs them.

use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec3};

use super::bounds::mirrors;
use super::error::Error;

/// A rotation of length zero, as an absent one has, turns nothing.
pub(crate) fn compose(translation: DVec3, rotation: glam::DVec4, scale: DVec3) -> DAffine3 {
    let rotation = if rotation == glam::DVec4::ZERO {
        DQuat::IDENTITY
    } else {
        DQuat::from_vec4(rotation / rotation.length())
    };
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}

/// The transform in single precision, finite and with an inverse. One that flattens its mesh gets a
/// little thickness, so that the instance is still there to be counted and drawn.
pub(crate) fn invertible(mut world: DAffine3) -> Result<Affine3A, Error> {
    let lengths = [world.x_axis, world.y_axis, world.z_axis].map(DVec3::length);
    // Rounding can leave a flat transform a tiny determinant of either sign.
    let flat = world.matrix3.determinant().abs() <= 1e-12 * lengths.iter().product::<f64>();
    if flat || mirrors(world.as_affine3a()).is_err() {
        let longest = DVec3::from(lengths).max_element();
        world.matrix3 = thickened(world.matrix3, if longest > 1e-20 { longest * 1e-6 } else { 1e-6 });
    }
    let transform = world.as_affine3a();
    mirrors(transform).map(|_| transform)
}

/// Lifts each axis that lies in the span of those before it out of that span by `least`. The result
/// is right-handed, so a plane with no height keeps its front.
fn thickened(mut axes: DMat3, least: f64) -> DMat3 {
    let mut frame = [DVec3::ZERO; 3];
    for axis in 0..3 {
        let rest = frame.iter().fold(axes.col(axis), |rest, &unit| rest - unit * rest.dot(unit));
        if rest.length() > least / 2.0 {
            frame[axis] = rest.normalize();
        }
    }
    for axis in 0..3 {
        if frame[axis] == DVec3::ZERO {
            let (next, last) = (frame[(axis + 1) % 3], frame[(axis + 2) % 3]);
            let beside = (next + last).try_normalize().map(|only| only.any_orthonormal_vector());
            frame[axis] = next.cross(last).try_normalize().or(beside).unwrap_or(DVec3::X);
            *axes.col_mut(axis) += frame[axis] * least;
        }
    }
    axes
}
