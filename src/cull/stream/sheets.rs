//! Finds the *sheets*: flat, sorted parts so much larger than others that distance cannot order
//! them. `blend_order.wgsl` keeps the rest on the right side of each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Vec3, Vec4};

use crate::core::bounds::Obb;

pub(crate) const MAX_SHEETS: usize = 4;
/// How many of the largest flat parts are looked at, since several may lie in one plane.
const LOOKED_AT: usize = 32;
/// A sheet is at least this many times the size of the smallest sorted part.
const LEAST_RATIO: f32 = 3.0;

/// An instance and a part.
type MemberId = (u32, u32);

/// The bits of a positive float, which order as it does.
type Size = u32;

#[derive(Default)]
pub(crate) struct Sheets {
    /// Each sorted member's size when it was added, and its box in its own space if it is flat.
    members: BTreeMap<MemberId, (Size, Option<Obb>)>,
    by_size: BTreeSet<(Size, MemberId)>,
    flat: BTreeSet<(Reverse<Size>, MemberId)>,
}

impl Sheets {
    pub(super) fn insert(&mut self, member: MemberId, bounds: Obb, flat: Option<Obb>) {
        let size = bounds.half_axes.iter().map(|axis| axis.length_squared()).sum::<f32>().sqrt().to_bits();
        self.members.insert(member, (size, flat));
        self.by_size.insert((size, member));
        self.flat.extend(flat.map(|_| (Reverse(size), member)));
    }

    pub(super) fn remove(&mut self, member: MemberId) {
        if let Some((size, _)) = self.members.remove(&member) {
            self.by_size.remove(&(size, member));
            self.flat.remove(&(Reverse(size), member));
        }
    }

    /// Fills in each sheet's plane, measured from the eye and facing it, and half its thickness, and
    /// returns how many there are. `toward_eye` is the eye as a homogeneous point, from itself.
    pub(crate) fn planes(
        &self,
        transform_of: impl Fn(u32) -> Affine3A,
        (eye, toward_eye): (Vec3, Vec4),
        planes: &mut [Vec4; MAX_SHEETS],
        thickness: &mut Vec4,
    ) -> u32 {
        let least = self.by_size.first().map_or(0.0, |&(size, _)| f32::from_bits(size) * LEAST_RATIO);
        let large = self.flat.iter().take_while(|(size, _)| f32::from_bits(size.0) >= least);
        let mut count = 0;
        for (_, member) in large.take(LOOKED_AT) {
            let (Some(local), transform) = (self.members[member].1, transform_of(member.0)) else { continue };
            let center = (transform.transform_point3(local.center) - eye).extend(1.0);
            let [x, y, z] = local.half_axes.map(|axis| transform.transform_vector3(axis));
            let Some(normal) = x.as_dvec3().cross(y.as_dvec3()).try_normalize().map(|n| n.as_vec3()) else {
                continue;
            };
            let lies_in = |other: usize| {
                planes[other].dot(center).abs() <= thickness[other]
                    && planes[other].truncate().dot(normal).abs() > 0.99
            };
            if count < MAX_SHEETS && !(0..count).any(lies_in) {
                let plane = normal.extend(-normal.dot(center.truncate()));
                planes[count] = plane * plane.dot(toward_eye).signum();
                thickness[count] = z.dot(normal).abs() + (center.abs().element_sum() + x.length()) * 1e-6;
                count += 1;
            }
        }
        count as u32
    }
}
