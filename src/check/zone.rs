//! A box in double precision, which keeps small distances exact far from the origin.

use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec3, Vec3Swizzles};

use crate::core::bounds::{Aabb, Obb, without_scale};

/// The box from `min` to `max` in a frame that only turns and moves. It may be flat.
#[derive(Debug, Clone, Copy)]
pub(super) struct Zone {
    pub world_from_zone: DAffine3,
    pub min: DVec3,
    pub max: DVec3,
}

impl Zone {
    /// The box that markup describes, if it is finite.
    pub fn on_owner(owner: Affine3A, half_extents: Vec3) -> Option<Self> {
        let half = half_extents.abs().as_dvec3();
        let zone = || Self { world_from_zone: without_scale(owner).as_daffine3(), min: -half, max: half };
        (owner.is_finite() && half.is_finite()).then(zone)
    }

    /// The same box, if it is finite. One that is sheared is squared up outward.
    pub fn from_obb(bounds: Obb) -> Option<Self> {
        if !bounds.half_axes.iter().all(|axis| axis.is_finite()) {
            return None;
        }
        let [x, y, z] = bounds.half_axes.map(Into::into);
        let mut zone = Self::on_owner(Affine3A::from_cols(x, y, z, bounds.center.into()), Vec3::ZERO)?;
        let zone_from_world = zone.world_from_zone.matrix3.transpose();
        zone.max = bounds.half_axes.iter().map(|axis| (zone_from_world * axis.as_dvec3()).abs()).sum();
        zone.min = -zone.max;
        Some(zone)
    }

    /// What was meant if the half extents were typed along Blender's axes, unless that is the same box.
    pub fn with_y_and_z_swapped(&self) -> Option<Self> {
        (self.half().y != self.half().z).then(|| self.between(self.min.xzy(), self.max.xzy()))
    }

    pub fn obb(&self) -> Obb {
        let axes = self.world_from_zone.matrix3 * DMat3::from_diagonal(self.half());
        Obb { center: self.center().as_vec3(), half_axes: [0, 1, 2].map(|k| axes.col(k).as_vec3()) }
    }

    /// The middle of the box in the world.
    pub fn center(&self) -> DVec3 {
        self.world_from_zone.transform_point3((self.min + self.max) / 2.0)
    }

    pub fn half(&self) -> DVec3 {
        (self.max - self.min) / 2.0
    }

    /// The area of its surface, which is in proportion to how much it can hide.
    pub fn area(&self) -> f64 {
        let DVec3 { x, y, z } = self.max - self.min;
        2.0 * (x * y + y * z + z * x)
    }

    #[must_use]
    pub fn between(&self, min: DVec3, max: DVec3) -> Self {
        Self { min, max, ..*self }
    }

    /// Grown on every side, or shrunk as far as flat.
    #[must_use]
    pub fn grown(&self, by: f64) -> Self {
        let by = (-self.half()).max(DVec3::splat(by));
        self.between(self.min - by, self.max + by)
    }

    /// The distance that counts as touching: a ten-thousandth of the box's breadth, and what single
    /// precision loses at its size and place.
    pub fn tolerance(&self) -> f64 {
        let half = self.half();
        let breadth = half.element_sum() - half.max_element() - half.min_element();
        let far = self.center().abs().max_element() + half.max_element();
        breadth * 1e-4 + far * 2.0 * f64::from(f32::EPSILON)
    }

    /// A test of whether boxes in another space may meet this one.
    pub fn meets(&self, world_from_other: DAffine3) -> impl Fn(Aabb) -> bool + use<> {
        let zone_from_other = self.world_from_zone.inverse() * world_from_other;
        let (spread, Self { min, max, .. }) = (zone_from_other.matrix3.abs(), *self);
        move |bounds| {
            let (low, high) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
            let center = zone_from_other.transform_point3((low + high) / 2.0);
            let half = spread * (high - low) / 2.0;
            (center - half).cmple(max).all() && (center + half).cmpge(min).all()
        }
    }
}
