//! The sphere that each light reaches, and where those that cast shadows shine from.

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
/// Stands for the source of a light that casts no shadow.
const NO_SOURCE: Vec4 = Vec4::NEG_W;

pub(crate) struct LightBounds {
    spheres: Vec<Sphere>,
    /// One for each light, or none at all if no light casts.
    sources: Vec<Option<Sphere>>,
    /// Where the scene's origin was when they were given.
    origin: DVec3,
    pub(super) version: u64,
    /// A centre and a radius for each.
    table: Table<Vec4>,
    source_table: Table<Vec4>,
    /// The version and the origin that the table is for.
    flushed: (u64, DVec3),
}

impl LightBounds {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self {
            spheres: Vec::new(),
            sources: Vec::new(),
            source_table: Table::new(device, "the table of the lights' sources, in bytes,"),
            origin: DVec3::ZERO,
            version: 0,
            table: Table::new(device, "the table of the lights' bounds, in bytes,"),
            flushed: (0, DVec3::ZERO),
        }
    }

    pub(crate) fn count(&self) -> u32 {
        self.spheres.len() as u32
    }

    pub(crate) fn source_count(&self) -> u32 {
        self.sources.len() as u32
    }

    /// The bounds and the sources.
    pub(crate) fn buffers(&self) -> [&wgpu::Buffer; 2] {
        [self.table.buffer(), self.source_table.buffer()]
    }

    pub(super) fn set_sources(&mut self, sources: &[Option<Sphere>], origin: DVec3) -> Result<(), Error> {
        if sources.len() != self.spheres.len() {
            let (given, lights) = (sources.len(), self.spheres.len());
            return Err(Error::Invalid(format!("there are {given} sources for {lights} lights")));
        }
        if sources.iter().flatten().any(|source| !source.center.is_finite() || !source.radius.is_finite()) {
            return Err(Error::NotFinite("a light's source"));
        }
        let as_given = |source: Sphere| Sphere {
            center: (source.center.as_dvec3() + (origin - self.origin)).as_vec3(),
            ..source
        };
        self.sources.clear();
        if sources.iter().any(Option::is_some) {
            self.sources.extend(sources.iter().map(|source| source.map(as_given)));
        }
        self.version += 1;
        Ok(())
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
        self.sources.clear();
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
        let center = |sphere: &Sphere| (sphere.center.as_dvec3() + (self.origin - origin)).as_vec3();
        for (index, sphere) in (0..).zip(&self.spheres) {
            let radius = sphere.radius.abs();
            self.table
                .set(index, center(sphere).extend(if radius > LARGEST_RADIUS { EVERYWHERE } else { radius }));
        }
        for (index, source) in (0..).zip(&self.sources) {
            self.source_table.set(index, source.map_or(NO_SOURCE, |it| center(&it).extend(it.radius.abs())));
        }
        let bytes = self.table.flush(device, journal, scatter, self.count())?
            + self.source_table.flush(device, journal, scatter, self.source_count())?;
        self.flushed = (self.version, origin);
        Ok(bytes)
    }
}
