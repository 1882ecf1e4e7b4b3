//! Several windows at once, for one object or for many.

use std::array::from_fn;

use glam::{BVec4A, Mat4, Vec4};

use super::Sphere;
use super::frustum::{ROUNDING, WindowFrustum, padded_radius};
use crate::core::bounds::{Aabb, Obb};
use crate::core::error::Error;

/// Vectors of four objects in a block: enough to pay for spreading each plane across a vector.
const VECTORS: usize = 16;
const BLOCK: usize = 4 * VECTORS;

/// Answers "through any of these windows?". It borrows the frustums and never allocates.
///
/// ```
/// use occlux::glam::{Affine3A, Vec2, Vec3};
/// use occlux::{Sphere, Window, WindowSet};
///
/// let at = |z| Window::new(Affine3A::from_translation(Vec3::Z * z), Vec2::ONE);
/// let frustums = [at(-1.0), at(1.0)].map(|window| window.frustum(Vec3::ZERO));
/// let spheres = [Vec3::Z, Vec3::X, Vec3::NEG_Z].map(|way| Sphere::new(way * 30.0, 1.0));
/// let mut seen = [false; 3];
/// WindowSet::new(&frustums).sees_spheres(&spheres, &mut seen)?;
/// assert_eq!(seen, [true, false, true]);
/// # Ok::<(), occlux::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct WindowSet<'a> {
    frustums: &'a [WindowFrustum],
}

impl<'a> WindowSet<'a> {
    /// The set of these frustums, which may have different eyes. An empty set sees nothing.
    pub const fn new(frustums: &'a [WindowFrustum]) -> Self {
        Self { frustums }
    }

    /// Whether part of the sphere may be seen through any window.
    #[inline]
    pub fn sees_sphere(&self, sphere: Sphere) -> bool {
        let radius = padded_radius(sphere);
        self.frustums.iter().any(|frustum| frustum.reaches(sphere.center, radius))
    }

    /// Whether part of the box, an [`Aabb`] or an [`Obb`], may be seen through any window.
    #[inline]
    pub fn sees_box(&self, bounds: impl Into<Obb>) -> bool {
        let bounds = bounds.into();
        self.frustums.iter().any(|frustum| frustum.sees_box(bounds))
    }

    /// Writes [`Self::sees_sphere`] of each sphere to `seen`, testing four at a time.
    ///
    /// # Errors
    /// If the slices differ in length.
    pub fn sees_spheres(&self, spheres: &[Sphere], seen: &mut [bool]) -> Result<(), Error> {
        same_length(spheres.len(), seen.len())?;
        for (spheres, seen) in spheres.chunks(BLOCK).zip(seen.chunks_mut(BLOCK)) {
            let mut lanes = across(spheres, |sphere| sphere.center.extend(sphere.radius));
            for [x, y, z, radius] in &mut lanes {
                *radius = -(radius.abs() + ROUNDING * (x.abs() + y.abs() + z.abs() + radius.abs()));
            }
            self.sees_block(&lanes, seen, |plane, i| height(plane, &lanes[i]));
        }
        Ok(())
    }

    /// Writes [`Self::sees_box`] of each box to `seen`, testing four at a time.
    ///
    /// # Errors
    /// If the slices differ in length.
    pub fn sees_boxes(&self, boxes: &[Aabb], seen: &mut [bool]) -> Result<(), Error> {
        same_length(boxes.len(), seen.len())?;
        for (boxes, seen) in boxes.chunks(BLOCK).zip(seen.chunks_mut(BLOCK)) {
            let halves = across(boxes, |bounds| bounds.half_extents().abs().extend(0.0));
            let lanes = across(boxes, |bounds| {
                let magnitude = (bounds.center().abs() + bounds.half_extents().abs()).element_sum();
                bounds.center().extend(-ROUNDING * magnitude)
            });
            self.sees_block(&lanes, seen, |plane, i| {
                let [x, y, z, _] = halves[i];
                height(plane, &lanes[i]) + (plane[0].abs() * x + plane[1].abs() * y + plane[2].abs() * z)
            });
        }
        Ok(())
    }

    /// An object is outside a frustum when its `top` over some plane is below its fourth lane. That
    /// lane is NaN or minus infinity for an object that is not finite, which is therefore seen.
    #[inline]
    fn sees_block(&self, lanes: &Lanes, seen: &mut [bool], top: impl Fn(&[Vec4; 4], usize) -> Vec4) {
        let vectors = seen.len().div_ceil(4).min(VECTORS);
        let mut hidden = [BVec4A::TRUE; VECTORS];
        for frustum in self.frustums {
            let [a, b, c, d, e] = &frustum.planes.map(|plane| plane.to_array().map(Vec4::splat));
            for i in 0..vectors {
                let lowest = top(a, i).min(top(b, i)).min(top(c, i).min(top(d, i))).min(top(e, i));
                hidden[i] &= lowest.cmplt(lanes[i][3]);
            }
        }
        let bits = hidden.iter().rev().fold(0, |bits, four| bits << 4 | u64::from(four.bitmask()));
        for (i, seen) in seen.iter_mut().enumerate() {
            *seen = bits >> i & 1 == 0;
        }
    }
}

/// Four numbers for each object of a block, laid so that a vector holds one number of four objects.
type Lanes = [[Vec4; 4]; VECTORS];

#[inline]
fn across<T>(objects: &[T], numbers: impl Fn(&T) -> Vec4) -> Lanes {
    let turn = |[a, b, c, d]: [Vec4; 4]| {
        let turned = Mat4::from_cols(a, b, c, d).transpose();
        [turned.x_axis, turned.y_axis, turned.z_axis, turned.w_axis]
    };
    let mut lanes = [[Vec4::ZERO; 4]; VECTORS];
    let (fours, rest) = objects.as_chunks::<4>();
    for (lanes, [a, b, c, d]) in lanes.iter_mut().zip(fours) {
        *lanes = turn([numbers(a), numbers(b), numbers(c), numbers(d)]);
    }
    if let Some(last) = lanes.get_mut(fours.len()) {
        *last = turn(from_fn(|i| rest.get(i).map_or(Vec4::ZERO, &numbers)));
    }
    lanes
}

#[inline]
fn height(plane: &[Vec4; 4], [x, y, z, _]: &[Vec4; 4]) -> Vec4 {
    plane[0] * *x + plane[1] * *y + plane[2] * *z + plane[3]
}

fn same_length(objects: usize, answers: usize) -> Result<(), Error> {
    if objects == answers {
        return Ok(());
    }
    Err(Error::Invalid(format!("there are {objects} objects but room for {answers} answers")))
}
