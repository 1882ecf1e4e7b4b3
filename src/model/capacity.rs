//! Tells from counts alone that a scene cannot fit a device, before the long work of preparing its meshes.

use fixedbitset::FixedBitSet;

use super::Model;
use crate::core::error::Error;
use crate::gpu::grow::size_limit;

/// A mesh with no more triangles than this gets no levels of detail, since it is a handful already.
pub(super) const LEAST_SIMPLIFIED: usize = 16;

pub(super) const TRIANGLES: &str = "the scene, in triangles of distinct meshes,";
pub(super) const DETAILED_TRIANGLES: &str = "the scene, in triangles with levels of detail,";

// The fewest bytes that each thing takes in its buffer, so that no scene that fits is refused.
const INSTANCE_BYTES: u64 = 64;
const VERTEX_BYTES: u64 = 12;
/// A full cluster has 64 triangles of 3 bytes, at least 34 vertices of 4 bytes, and 72 bytes besides.
const TRIANGLE_BYTES: u64 = 6;
/// Each level of detail has half the triangles of the one before, so together they have twice the mesh's.
const DETAILED_TRIANGLE_BYTES: u64 = 2 * TRIANGLE_BYTES;

/// The most that a device can hold of a scene.
///
/// It is an upper bound. A scene that passes may still be refused by [`Model::stage`], since what a triangle
/// takes depends on its mesh.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capacity {
    buffer_bytes: u64,
    has_detail: bool,
}

/// What a scene asks of a device. Each mesh counts once, however many instances it has.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demand {
    pub instances: u64,
    vertices: u64,
    triangles: u64,
    /// The triangles of the meshes that would get levels of detail.
    simplified: u64,
}

impl Demand {
    pub fn add_mesh(&mut self, triangles: u64, deforms: bool) {
        self.triangles += triangles;
        if triangles > LEAST_SIMPLIFIED as u64 && !deforms {
            self.simplified += triangles;
        }
    }
}

/// Says in triangles what a buffer's refusal says in bytes. The buffer was full after `tried` of `all` the
/// triangles. In bytes, a scene of any size would seem to be only just too large.
pub(super) fn in_triangles(error: Error, what: &'static str, tried: usize, all: usize) -> Error {
    match error {
        Error::Limit { what: buffer, needed, limit } if buffer.contains("bytes") && tried > 0 => {
            let fit = u128::from(limit) * tried as u128 / u128::from(needed.max(1));
            Error::Limit { what, needed: all as u64, limit: fit as u64 }
        }
        other => other,
    }
}

impl Capacity {
    /// For a device with these limits.
    pub fn new(limits: &wgpu::Limits) -> Self {
        Self { buffer_bytes: size_limit(limits, wgpu::BufferUsages::STORAGE), has_detail: false }
    }

    /// The same device, for a scene that will or will not be given generated levels of detail.
    #[must_use]
    pub fn with_detail(self, has_detail: bool) -> Self {
        Self { has_detail, ..self }
    }

    /// Refuses a model that cannot fit. [`Model::stage`] does this first.
    ///
    /// # Errors
    /// [`Error::Limit`], in instances, triangles or vertices.
    pub fn check(self, model: &Model) -> Result<(), Error> {
        let mut demand = Demand { instances: model.placements.len() as u64, ..Demand::default() };
        let mut counted = FixedBitSet::with_capacity(model.primitives.len());
        for placed in &model.placements {
            let (primitive, _) = model.primitive(placed.primitive)?;
            if !counted.put(placed.primitive) {
                demand.add_mesh(primitive.mesh.triangles() as u64, primitive.deforms);
                demand.vertices += primitive.mesh.positions.len() as u64;
            }
        }
        self.admit(demand)
    }

    pub(crate) fn admit(self, demand: Demand) -> Result<(), Error> {
        let Demand { instances, vertices, triangles, simplified } = demand;
        let check = |what, needed, bytes_each| {
            let limit = self.buffer_bytes / bytes_each;
            if needed > limit { Err(Error::Limit { what, needed, limit }) } else { Ok(()) }
        };
        check("the scene, in instances,", instances, INSTANCE_BYTES)?;
        if self.has_detail {
            check(DETAILED_TRIANGLES, simplified, DETAILED_TRIANGLE_BYTES)?;
        }
        check(TRIANGLES, triangles, TRIANGLE_BYTES)?;
        check("the scene, in vertices of distinct meshes,", vertices, VERTEX_BYTES)
    }
}
