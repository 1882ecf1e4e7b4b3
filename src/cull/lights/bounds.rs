//! The sphere that each light reaches.

use glam::{DVec3, Vec4};

use crate::core::error::Error;
use crate::core::window::Sphere;
use crate::cull::Culler;
use crate::gpu::journal::Journal;
use crate::gpu::scatter::Scatter;
use crate::gpu::table::Table;

/// A sphere larger than this is taken to reach everything, since the square of its radius could overflow.
const LARGEST_RADIUS: f32 = 1e15;
/// Stands for the radius of a light that reaches everything.
const EVERYWHERE: f32 = -1.0;

pub(crate) struct LightBounds {
    spheres: Vec<Sphere>,
    /// Where the scene's origin was when they were given.
    origin: DVec3,
    pub(super) version: u64,
    /// A centre and a radius for each.
    table: Table<Vec4>,
    /// The version and the origin that the table is for.
    flushed: (u64, DVec3),
}

impl LightBounds {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self {
            spheres: Vec::new(),
            origin: DVec3::ZERO,
            version: 0,
            table: Table::new(device, "the table of the lights' bounds, in bytes,"),
            flushed: (0, DVec3::ZERO),
        }
    }

    pub(crate) fn count(&self) -> u32 {
        self.spheres.len() as u32
    }

    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        self.table.buffer()
    }

    pub(super) fn set(&mut self, spheres: &[Sphere], origin: DVec3) -> Result<(), Error> {
        let (needed, limit) = (spheres.len() as u64, Culler::MAX_LIGHTS as u64);
        if needed > limit {
            return Err(Error::Limit { what: "the scene, in lights,", needed, limit });
        }
        self.table.check(needed)?;
        if spheres.iter().any(|sphere| !sphere.center.is_finite() || sphere.radius.is_nan()) {
            return Err(Error::NotFinite("a light's sphere"));
        }
        spheres.clone_into(&mut self.spheres);
        (self.origin, self.version) = (origin, self.version + 1);
        Ok(())
    }

    /// Journals what has changed, for a scene whose origin is now here, and returns the bytes uploaded.
    pub(crate) fn flush(
        &mut self,
        device: &wgpu::Device,
        journal: &mut Journal,
        scatter: &Scatter,
        origin: DVec3,
    ) -> Result<u64, Error> {
        if self.flushed == (self.version, origin) {
            return Ok(0);
        }
        for (index, sphere) in (0..).zip(&self.spheres) {
            let center = (sphere.center.as_dvec3() + (self.origin - origin)).as_vec3();
            let radius = sphere.radius.abs();
            self.table.set(index, center.extend(if radius > LARGEST_RADIUS { EVERYWHERE } else { radius }));
        }
        let bytes = self.table.flush(device, journal, scatter, self.count())?;
        self.flushed = (self.version, origin);
        Ok(bytes)
    }
}
