//! The shapes by which the culler knows the renderer's meshes.
//!
//! A shape says which bin draws it and where its vertices are. Most instances of a mesh share its plain shape. An
//! instance needs a variant of it if its own material belongs in another bin, or if it is posed, which takes another
//! pipeline. A [`ShapeKey`] says what differs, and everything else is read from the mesh.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{MOST_RECORDS, StoredMesh, Surface};
use crate::core::error::Error;
use crate::cull::shape::{Draw, Shape, ShapeId, StreamDraw};
use crate::render::Renderer;
use crate::render::bins::{DrawState, RenderQueue};

/// All that decides an instance's shape. Keys sort by mesh, and a mesh's plain key comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ShapeKey {
    pub(crate) mesh: u32,
    pub(crate) posed: bool,
    /// What stands in for the draw state of the mesh's own materials.
    pub(crate) state: Option<DrawState>,
}

impl ShapeKey {
    pub(crate) fn plain(mesh: u32) -> Self {
        Self { mesh, posed: false, state: None }
    }
}

#[derive(Clone, Copy)]
struct StoredShape {
    id: ShapeId,
    has_records: bool,
}

#[derive(Default)]
pub(crate) struct Shapes {
    by_key: BTreeMap<ShapeKey, StoredShape>,
    keys: HashMap<ShapeId, ShapeKey, foldhash::fast::FixedState>,
    /// Those that name vertices that have since moved, or clusters that were replaced.
    stale: BTreeSet<ShapeKey>,
    /// The draw records of variants and of sets of levels. They reuse their surfaces' indices, but each is another
    /// draw, so they have a limit of their own.
    extra_records: usize,
}

impl Shapes {
    /// `None` for a shape that the host made.
    pub(crate) fn key(&self, shape: ShapeId) -> Option<ShapeKey> {
        self.keys.get(&shape).copied()
    }

    fn from(&self, first: ShapeKey) -> impl Iterator<Item = ShapeKey> {
        self.by_key.range(first..).map(|(&key, _)| key)
    }

    pub(super) fn of_mesh(&self, mesh: u32) -> impl Iterator<Item = ShapeKey> {
        self.from(ShapeKey::plain(mesh)).take_while(move |key| key.mesh == mesh)
    }

    /// The shapes of a mesh that take their draw state from its own materials.
    pub(super) fn drawn_by_own_materials(&self, mesh: u32) -> impl Iterator<Item = ShapeId> {
        self.of_mesh(mesh).filter(|key| key.state.is_none()).map(|key| self.by_key[&key].id)
    }

    /// The keys that differ from this one at most in their draw state.
    pub(crate) fn in_any_state(&self, key: ShapeKey) -> Vec<ShapeKey> {
        let is_alike = |other: &ShapeKey| (other.mesh, other.posed) == (key.mesh, key.posed);
        self.from(ShapeKey { state: None, ..key }).take_while(is_alike).collect()
    }

    pub(super) fn mark_stale(&mut self, mesh: u32) {
        self.stale.extend(self.of_mesh(mesh).collect::<Vec<_>>());
    }

    pub(super) fn mark_variants_stale(&mut self, mesh: u32) {
        self.stale.extend(self.of_mesh(mesh).skip(1).collect::<Vec<_>>());
    }

    #[cfg(feature = "program")]
    pub(super) fn mark_records_stale(&mut self) {
        self.stale.extend(self.by_key.iter().filter(|(_, shape)| shape.has_records).map(|(key, _)| key));
    }

    pub(super) fn mark_all_stale(&mut self) {
        self.stale.extend(self.by_key.keys());
    }
}

impl Renderer {
    /// The shape with this key, which is made if there is none.
    pub(crate) fn shape_for(&mut self, key: ShapeKey) -> Result<ShapeId, Error> {
        if let Some(shape) = self.shapes.by_key.get(&key) {
            return Ok(shape.id);
        }
        // A variant that is no longer used stays until now, so that switching a highlight on and off is cheap.
        for other in self.shapes.in_any_state(key).into_iter().filter(|other| other.state.is_some()) {
            self.drop_shape_if_unused(other);
        }
        let extra = self.extra_records(key);
        let has_records = self.can_have_records(key) && self.shapes.extra_records + extra <= MOST_RECORDS;
        let id = self.culler.add_shape(&self.describe(key, has_records)?)?;
        self.shapes.extra_records += if has_records { extra } else { 0 };
        self.shapes.by_key.insert(key, StoredShape { id, has_records });
        self.shapes.keys.insert(id, key);
        Ok(id)
    }

    pub(super) fn is_shape_in_use(&self, key: ShapeKey) -> bool {
        self.culler.users(self.shapes.by_key[&key].id).is_ok_and(|users| users > 0)
    }

    pub(crate) fn drop_shape_if_unused(&mut self, key: ShapeKey) {
        if let Some(&StoredShape { id, has_records }) = self.shapes.by_key.get(&key)
            && !matches!(self.culler.remove_shape(id), Err(Error::InUse(_)))
        {
            self.shapes.extra_records -= if has_records { self.extra_records(key) } else { 0 };
            self.shapes.by_key.remove(&key);
            self.shapes.keys.remove(&id);
            self.shapes.stale.remove(&key);
        }
    }

    /// Describes a shape to the culler again. It loses its records if its surfaces have.
    pub(super) fn rebuild_shape(&mut self, key: ShapeKey) -> Result<(), Error> {
        let old = self.shapes.by_key[&key];
        let has_records = old.has_records && self.can_have_records(key);
        self.culler.replace_shape(old.id, &self.describe(key, has_records)?)?;
        self.shapes.extra_records -= if has_records == old.has_records { 0 } else { self.extra_records(key) };
        self.shapes.by_key.insert(key, StoredShape { has_records, ..old });
        self.shapes.stale.remove(&key);
        Ok(())
    }

    /// After an error it can be tried again.
    pub(crate) fn rebuild_stale_shapes(&mut self) -> Result<(), Error> {
        while let Some(&key) = self.shapes.stale.first() {
            self.rebuild_shape(key)?;
        }
        Ok(())
    }

    /// Only the stream draws what is blended.
    fn can_have_records(&self, key: ShapeKey) -> bool {
        key.state.is_none_or(|state| state.queue.writes_depth())
            && self.meshes.surfaces(key.mesh).all(|surface| surface.indices.is_some())
    }

    /// How many records a shape would have, unless it is the plain shape of a surface, whose record is the mesh's own.
    fn extra_records(&self, key: ShapeKey) -> usize {
        match &self.meshes.stored[key.mesh] {
            StoredMesh::Surface(_) => usize::from(key != ShapeKey::plain(key.mesh)),
            StoredMesh::Levels(levels) => levels.len(),
        }
    }

    fn state_of(&self, key: ShapeKey, surface: &Surface) -> DrawState {
        key.state.unwrap_or(self.materials.stored[surface.material].state)
    }

    /// How far the materials of a shape may move a vertex.
    pub(crate) fn margin_of(&self, key: ShapeKey) -> f32 {
        self.meshes.surfaces(key.mesh).map(|surface| self.state_of(key, surface).margin()).fold(0.0, f32::max)
    }

    fn describe(&self, key: ShapeKey, has_records: bool) -> Result<Shape, Error> {
        let surfaces = self.meshes.surfaces(key.mesh).map(|surface| {
            let is_sky = surface.geometry.faces_inward && self.materials.stored[surface.material].glows;
            let is_posed = key.posed && surface.geometry.deformation.is_some();
            describe_surface(surface, self.state_of(key, surface), has_records, is_posed, !is_sky)
        });
        match &self.meshes.stored[key.mesh] {
            StoredMesh::Surface(_) => Ok(Shape::from_parts(surfaces)),
            StoredMesh::Levels(levels) => {
                Shape::from_levels(surfaces.zip(levels.iter().map(|&(_, least)| least)))
            }
        }
    }
}

fn describe_surface(
    surface: &Surface,
    state: DrawState,
    has_record: bool,
    is_posed: bool,
    casts: bool,
) -> Shape {
    let geometry = &surface.geometry;
    let bin = state.bin(geometry.clusters.topology(), is_posed).number();
    let stream = StreamDraw {
        bin,
        tag: surface.material,
        first_vertex: surface.vertices.start,
        one_sided: !state.double_sided,
        sorted: false,
        last_phase: state.queue.is_late(geometry.clusters.topology()),
        never_cull: state.queue == RenderQueue::Overlay,
    };
    let mut drawn = match surface.indices.clone().filter(|_| has_record) {
        Some(indices) => Shape::new(
            geometry.bounds,
            Draw { triangles: geometry.triangles as u32, ..Draw::new(indices).in_bin(bin) },
        ),
        None => Shape::streamed(geometry.clusters.clone(), stream),
    };
    if let Some(bin) = state.caster_bin(is_posed).filter(|_| casts) {
        drawn = drawn
            .with_shadow(geometry.clusters.clone(), StreamDraw { bin: bin.number(), ..stream })
            .on_clocks(state.clocks());
    }
    if is_posed {
        drawn = drawn.with_deformed_vertices(geometry.vertex_count as u32);
    }
    // A proxy holds only for the mesh at rest, under a material that hides all that its first one did.
    let occludes =
        !is_posed && state.queue == RenderQueue::Opaque && (state.double_sided || !geometry.double_sided);
    Shape::from_parts(std::iter::once(drawn).chain(geometry.proxies.iter().filter(|_| occludes).cloned()))
        .with_margin(state.margin())
}
