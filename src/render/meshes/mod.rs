//! The host's meshes: each is one surface, or several as levels of detail.

pub(crate) mod mesh;
pub(crate) mod prepared;
pub(crate) mod shapes;
pub(crate) mod vertices;

use std::ops::{Index, Range};

use self::mesh::Mesh;
use self::prepared::{Emitter, Geometry, MeshOptions, PreparedMesh};
use self::shapes::ShapeKey;
use crate::core::clusters::detail::Detail;
use crate::core::error::Error;
use crate::core::slots::{Key, Slots, handle};
use crate::cull::shape::ShapeId;
use crate::render::Renderer;
use crate::render::bins::RenderQueue;
use crate::render::materials::MaterialId;

handle! {
    /// Names a mesh with its material, or a set of levels of detail, in a renderer.
    MeshId;
}

/// A larger mesh gains more from having its clusters culled than from instancing.
pub(crate) const MOST_RECORD_PRIMITIVES: usize = 2048;
/// The most meshes that have draw records. It bounds the draws that a frame hands to wgpu.
pub(crate) const MOST_RECORDS: usize = 96;

/// Geometry with a material.
pub(crate) struct Surface {
    pub(crate) geometry: Geometry,
    pub(crate) material: u32,
    pub(crate) vertices: Range<u32>,
    /// Its part of the index buffer, if it has a draw record. The stream needs none.
    indices: Option<Range<u32>>,
    /// The sets of levels that have it, once for each time that they do.
    level_of: Vec<u32>,
}

enum StoredMesh {
    Surface(Surface),
    /// Surfaces, finest first, each with the least size at which it is drawn.
    Levels(Vec<(u32, f32)>),
}

pub(crate) struct Meshes {
    stored: Slots<StoredMesh>,
    /// How many surfaces have draw records, and how many may.
    records: usize,
    most_records: usize,
}

impl Meshes {
    pub(crate) fn new() -> Self {
        Self { stored: Slots::new("mesh"), records: 0, most_records: MOST_RECORDS }
    }

    pub(crate) fn slot(&self, key: Key) -> Result<u32, Error> {
        self.stored.slot(key)
    }

    /// The slots of a mesh's surfaces, finest first.
    pub(crate) fn surface_slots(&self, mesh: u32) -> impl Iterator<Item = u32> {
        let (own, levels) = match &self.stored[mesh] {
            StoredMesh::Surface(_) => (Some(mesh), &[][..]),
            StoredMesh::Levels(levels) => (None, &levels[..]),
        };
        own.into_iter().chain(levels.iter().map(|&(level, _)| level))
    }

    pub(crate) fn surfaces(&self, mesh: u32) -> impl Iterator<Item = &Surface> {
        self.surface_slots(mesh).map(|slot| &self[slot])
    }

    fn surface_mut(&mut self, slot: u32) -> &mut Surface {
        match &mut self.stored[slot] {
            StoredMesh::Surface(surface) => surface,
            StoredMesh::Levels(_) => unreachable!("the slot is that of a surface"),
        }
    }

    /// The slots of the meshes that are not sets of levels.
    fn all_surfaces(&self) -> Vec<u32> {
        let surfaces = self.stored.iter().filter(|(_, mesh)| matches!(mesh, StoredMesh::Surface(_)));
        surfaces.map(|(key, _)| key.slot).collect()
    }
}

impl Index<u32> for Meshes {
    type Output = Surface;

    fn index(&self, slot: u32) -> &Surface {
        match &self.stored[slot] {
            StoredMesh::Surface(surface) => surface,
            StoredMesh::Levels(_) => unreachable!("the slot is that of a surface"),
        }
    }
}

/// Each of these takes effect from the next [`Renderer::render`]. One that returns an error changes nothing.
impl Renderer {
    /// Adds a mesh, splitting it into clusters and generating proxies for it. To choose [options](MeshOptions),
    /// or to do that work on another thread, make a [`PreparedMesh`].
    ///
    /// # Errors
    /// If the material is stale, an index is out of range, a position is not finite, or the scene would pass
    /// the device's limits.
    pub fn add_mesh(&mut self, mesh: &Mesh, material: MaterialId) -> Result<MeshId, Error> {
        let state = self.materials.stored.get(material.0)?.state;
        let (is_solid, options) = (state.queue == RenderQueue::Opaque, MeshOptions::default());
        self.add_prepared(&PreparedMesh::for_surface(mesh, is_solid, state.double_sided, options)?, material)
    }

    /// Adds a mesh that was prepared ahead, for little more than the cost of copying it.
    ///
    /// # Errors
    /// If the material is stale, or the scene would pass the device's limits.
    pub fn add_prepared(&mut self, mesh: &PreparedMesh, material: MaterialId) -> Result<MeshId, Error> {
        let material = self.materials.stored.slot(material.0)?;
        let vertices = self.vertices.add(&mesh.vertices, material)?;
        let geometry = mesh.geometry.clone();
        let surface = Surface { geometry, material, vertices, indices: None, level_of: Vec::new() };
        let key = self.meshes.stored.insert(StoredMesh::Surface(surface));
        if mesh.emitter == Emitter::Records
            && mesh.geometry.clusters.primitives() <= MOST_RECORD_PRIMITIVES
            && !self.materials.stored[material].state.queue.is_late(mesh.geometry.clusters.topology())
            && self.meshes.records < self.meshes.most_records
        {
            self.take_record(key.slot);
        }
        self.materials.stored[material].users += 1;
        self.finish_adding(key)
    }

    /// Makes one mesh of several levels of detail, which the GPU chooses between the same way in every mode.
    /// The sizes are as for [`Shape::from_levels`](crate::Shape::from_levels). It is drawn by records if all
    /// its levels [are](Emitter::Records), and else by the stream.
    ///
    /// # Errors
    /// If there are none, one is stale or has levels itself, or the sizes do not fall.
    #[doc(alias = "LOD")]
    pub fn add_levels(&mut self, levels: &[(MeshId, f32)]) -> Result<MeshId, Error> {
        let level = |&(id, least): &(MeshId, f32)| match self.meshes.stored.get(id.0)? {
            StoredMesh::Surface(_) => Ok((id.0.slot, least)),
            StoredMesh::Levels(_) => {
                Err(Error::Invalid("a level of detail cannot have levels of its own".into()))
            }
        };
        let levels = levels.iter().map(level).collect::<Result<Vec<_>, _>>()?;
        let slot = self.meshes.stored.next_slot();
        levels.iter().for_each(|&(level, _)| self.meshes.surface_mut(level).level_of.push(slot));
        let key = self.meshes.stored.insert(StoredMesh::Levels(levels));
        self.finish_adding(key)
    }

    /// Gives a mesh its generated levels of detail, among which each view [chooses](crate::View::set_detail). The mesh
    /// is in the stream from then on. It costs an edit for each of its instances.
    ///
    /// # Errors
    /// If the handle is stale or is from [`Self::add_levels`], the mesh deforms, the levels were made from another
    /// mesh, or the scene would pass the device's limits.
    #[doc(alias = "LOD")]
    pub fn add_detail(&mut self, id: MeshId, detail: &Detail) -> Result<(), Error> {
        let StoredMesh::Surface(Surface { geometry, .. }) = self.meshes.stored.get(id.0)? else {
            return Err(Error::Invalid(
                "a set of levels cannot have generated levels of detail, but its meshes can".into(),
            ));
        };
        if geometry.deformation.is_some() {
            return Err(Error::Invalid("a mesh that deforms cannot have generated levels of detail".into()));
        }
        let made_from = (detail.origin.vertices, detail.origin.triangles, detail.origin.bounds);
        if made_from != (geometry.vertex_count, geometry.triangles, geometry.bounds) {
            return Err(Error::Invalid("the levels of detail were made from another mesh".into()));
        }

        let (slot, surface) = (id.0.slot, self.meshes.surface_mut(id.0.slot));
        let clusters = std::mem::replace(&mut surface.geometry.clusters, detail.clusters.clone());
        let indices = surface.indices.take();
        if let Err(error) = self.rebuild_shape(ShapeKey::plain(slot)) {
            let surface = self.meshes.surface_mut(slot);
            (surface.geometry.clusters, surface.indices) = (clusters, indices);
            return Err(error);
        }
        self.free_indices(indices);
        self.shapes.mark_variants_stale(slot);
        self.meshes[slot].level_of.iter().for_each(|&levels| self.shapes.mark_stale(levels));
        Ok(())
    }

    /// Removes a mesh or a set of levels.
    ///
    /// # Errors
    /// If the handle is stale, or an instance or a set of levels still uses it.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<(), Error> {
        let is_level =
            matches!(self.meshes.stored.get(id.0)?, StoredMesh::Surface(it) if !it.level_of.is_empty());
        let keys: Vec<_> = self.shapes.of_mesh(id.0.slot).collect();
        if is_level || keys.iter().any(|&key| self.is_shape_in_use(key)) {
            return Err(Error::InUse("mesh"));
        }
        self.forget_poses_of(id.0.slot);
        keys.into_iter().for_each(|key| self.drop_shape_if_unused(key));
        self.forget_mesh(id.0.slot);
        Ok(())
    }
}

impl Renderer {
    /// Gives a new mesh its plain shape. If the culler refuses that, all that the mesh had taken is free again.
    fn finish_adding(&mut self, key: Key) -> Result<MeshId, Error> {
        self.shape_for(ShapeKey::plain(key.slot)).inspect_err(|_| self.forget_mesh(key.slot))?;
        Ok(MeshId(key))
    }

    /// Frees a mesh that has no shapes left.
    fn forget_mesh(&mut self, slot: u32) {
        match self.meshes.stored.remove(slot) {
            StoredMesh::Surface(surface) => {
                self.vertices.remove(surface.vertices);
                self.free_indices(surface.indices);
                self.materials.stored[surface.material].users -= 1;
            }
            StoredMesh::Levels(levels) => {
                for (level, _) in levels {
                    self.meshes.surface_mut(level).level_of.retain(|&other| other != slot);
                }
            }
        }
    }

    /// If the index buffer is full the surface stays in the stream, which draws it as rightly.
    fn take_record(&mut self, slot: u32) {
        let surface = self.meshes.surface_mut(slot);
        surface.indices = self.vertices.add_indices(&surface.record_indices()).ok();
        self.meshes.records += usize::from(self.meshes[slot].indices.is_some());
    }

    fn give_back_record(&mut self, slot: u32) {
        let indices = self.meshes.surface_mut(slot).indices.take();
        self.free_indices(indices);
    }

    fn free_indices(&mut self, indices: Option<Range<u32>>) {
        if let Some(indices) = indices {
            self.vertices.remove_indices(indices);
            self.meshes.records -= 1;
        }
    }

    /// Marks as stale the shapes of the meshes that have a material, which has changed, and returns them.
    pub(crate) fn mark_meshes_stale(&mut self, material: u32) -> Vec<ShapeId> {
        let mut meshes = self.meshes.all_surfaces();
        meshes.retain(|&slot| self.meshes[slot].material == material);
        // Only the stream draws what is blended.
        if !self.materials.stored[material].state.queue.writes_depth() {
            meshes.iter().for_each(|&slot| self.give_back_record(slot));
        }
        let levels: Vec<_> = meshes.iter().flat_map(|&slot| self.meshes[slot].level_of.clone()).collect();
        meshes.extend(levels);
        meshes.iter().for_each(|&mesh| self.shapes.mark_stale(mesh));
        meshes.iter().flat_map(|&mesh| self.shapes.drawn_by_own_materials(mesh)).collect()
    }

    /// Puts every mesh in the stream for good, so that every triangle is in a cluster.
    #[cfg(feature = "program")]
    pub(crate) fn stream_everything(&mut self) -> Result<(), Error> {
        if std::mem::take(&mut self.meshes.most_records) > 0 {
            self.meshes.all_surfaces().into_iter().for_each(|slot| self.give_back_record(slot));
            self.shapes.mark_records_stale();
        }
        self.rebuild_stale_shapes()
    }

    /// Closes the gaps in the vertex buffers, once they are mostly gaps. Every shape is then stale.
    pub(crate) fn pack_vertices(&mut self) -> Result<(), Error> {
        if !self.vertices.is_sparse() {
            return Ok(());
        }
        let surfaces = self.meshes.stored.values_mut().filter_map(|mesh| match mesh {
            StoredMesh::Surface(surface) => Some(&mut surface.vertices),
            StoredMesh::Levels(_) => None,
        });
        self.vertices.pack(&self.device, &mut self.journal, surfaces)?;
        // Indices name vertices, so they are written again. Freeing them all first closes their gaps too.
        let mut with_records = self.meshes.all_surfaces();
        with_records.retain(|&slot| self.meshes[slot].indices.is_some());
        with_records.iter().for_each(|&slot| self.give_back_record(slot));
        with_records.iter().for_each(|&slot| self.take_record(slot));
        self.shapes.mark_all_stale();
        self.poses.follow_vertices(&self.meshes);
        Ok(())
    }
}

impl Surface {
    /// These count from the start of the vertex buffers, because ids use the shader's vertex index, and not
    /// every back end adds a base vertex to that.
    fn record_indices(&self) -> Vec<u32> {
        let clusters = &self.geometry.clusters;
        let own = (0..clusters.count()).flat_map(|cluster| clusters.indices(cluster));
        own.map(|index| index + self.vertices.start).collect()
    }
}
