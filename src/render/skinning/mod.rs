//! Skinned and morphed instances.
//!
//! A posed instance has its own vertices, which a compute pass writes from those of its mesh. The culler tests it
//! by bounds that need no vertex, so that pass runs only for the instances that a view is about to draw.

mod deform;
pub(crate) mod deformation;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Affine3A;
use wgpu::{CommandEncoder, Device};

use self::deform::{Block, Deform};
use crate::core::bounds::Aabb;
use crate::core::error::Error;
use crate::cull::shape::InstanceId;
use crate::gpu::journal::Journal;
use crate::gpu::readback::Readback;
use crate::render::meshes::Meshes;
use crate::render::meshes::shapes::ShapeKey;
use crate::render::meshes::vertices::Vertices;
use crate::render::{RenderView, Renderer};

/// What a posed instance has that the other instances of its mesh do not.
struct Pose {
    mesh: u32,
    /// One for each of the mesh's surfaces, or `None` where that is rigid.
    surfaces: Vec<Option<PosedSurface>>,
    joints: Vec<Affine3A>,
    weights: Vec<f32>,
}

struct PosedSurface {
    /// Where the deformed vertices go.
    vertices: Range<u32>,
    block: Block,
}

#[derive(Default)]
pub(crate) struct Poses {
    /// It may still list instances that the host removed through the culler.
    all: BTreeMap<InstanceId, Pose>,
    /// Made for the first pose.
    pass: Option<Deform>,
    /// Vertices have moved in their buffers, or a lost upload may overwrite what was deformed since.
    pub(crate) are_stale: bool,
}

impl Poses {
    pub(crate) fn bytes(&self) -> u64 {
        self.pass.as_ref().map_or(0, Deform::bytes)
    }

    /// Where an instance's own vertices start, for one of the surfaces of the mesh that it is posed as.
    pub(crate) fn first_vertex(&self, instance: InstanceId, mesh: u32, level: usize) -> Option<u32> {
        let pose = self.all.get(&instance).filter(|pose| pose.mesh == mesh)?;
        Some(pose.surfaces[level].as_ref()?.vertices.start)
    }

    pub(crate) fn vertices_mut(&mut self) -> impl Iterator<Item = &mut Range<u32>> {
        self.all.values_mut().flat_map(|pose| pose.surfaces.iter_mut().flatten()).map(|it| &mut it.vertices)
    }

    /// Journals the changes, and returns the bytes uploaded.
    pub(crate) fn flush(
        &mut self,
        device: &Device,
        journal: &mut Journal,
        meshes: &Meshes,
    ) -> Result<u64, Error> {
        let Some(pass) = &mut self.pass else { return Ok(0) };
        if std::mem::take(&mut self.are_stale) {
            self.all.iter_mut().for_each(|(&instance, pose)| pose.upload(instance, pass, meshes));
        }
        pass.flush(device, journal)
    }

    fn pass_in_use(&self) -> Option<&Deform> {
        self.pass.as_ref().filter(|_| !self.all.is_empty())
    }

    /// Deforms the posed instances whose bits are set, as they are about to be drawn, unless their vertices are up to date.
    pub(crate) fn deform(
        &self,
        device: &Device,
        encoder: &mut CommandEncoder,
        drawn: Option<(&wgpu::Buffer, u32)>,
        vertices: &Vertices,
    ) {
        if let Some((pass, drawn)) = self.pass_in_use().zip(drawn) {
            pass.record(device, encoder, drawn, vertices.buffers());
        }
    }

    /// Asks how many vertices a frame deformed.
    pub(crate) fn count(&self, device: &Device, encoder: &mut CommandEncoder, count: &mut DeformedCount) {
        count.collect();
        match self.pass_in_use() {
            Some(pass) => pass.request_count(device, encoder, &mut count.readback),
            None => count.latest = 0,
        }
    }
}

impl Pose {
    /// Has the instance deformed again, the next time that it is drawn.
    fn upload(&mut self, instance: InstanceId, pass: &mut Deform, meshes: &Meshes) {
        for (posed, surface) in self.surfaces.iter_mut().zip(meshes.surfaces(self.mesh)) {
            if let Some((posed, deformation)) = posed.as_mut().zip(surface.geometry.deformation.as_deref()) {
                pass.set_pose(&posed.block, deformation, &self.joints, &self.weights);
                pass.invalidate(
                    &mut posed.block,
                    instance.index(),
                    [surface.vertices.start, posed.vertices.start],
                );
            }
        }
    }
}

/// How many vertices a view's frames deformed.
#[derive(Default)]
pub(crate) struct DeformedCount {
    readback: Readback<()>,
    latest: u32,
}

impl DeformedCount {
    fn collect(&mut self) -> u32 {
        self.readback.collect(|(), words| self.latest = words[0]);
        self.latest
    }
}

impl Renderer {
    /// Skins and morphs an instance of a mesh that has [joints](crate::Mesh::joints) or
    /// [targets](crate::Mesh::targets), from the next frame.
    ///
    /// Each of `joints` takes the mesh's vertices to the instance's own space: it is the joint's transform
    /// there times its inverse bind matrix. With none, the mesh is not skinned. `weights` are those of the
    /// morph targets, and missing ones are 0.
    ///
    /// The CPU's work follows the joints and not the vertices. The GPU deforms those once for each pose, and
    /// only if some view draws the instance. From its first pose until [`Self::set_mesh`], an instance has
    /// its own copy of the mesh's vertices, [bounds](crate::Culler::set_bounds) that hold the pose and that you must
    /// leave alone, and none of its mesh's proxies. Occluders anchored to it remain.
    ///
    /// # Errors
    /// If the handle is stale, the mesh is rigid, there are some joints but too few, a number is not finite,
    /// or the scene would pass the device's limits.
    #[doc(alias("skinning", "morph", "blend shapes"))]
    pub fn set_pose(&mut self, id: InstanceId, joints: &[Affine3A], weights: &[f32]) -> Result<(), Error> {
        let (shape, known) = (self.culler.shape(id)?, self.poses.all.get(&id));
        if known.is_some_and(|pose| (&pose.joints[..], &pose.weights[..]) == (joints, weights)) {
            return Ok(());
        }
        let key = known.map(|pose| ShapeKey::plain(pose.mesh)).or_else(|| self.shapes.key(shape));
        let deforms =
            |key: &ShapeKey| self.meshes.surfaces(key.mesh).any(|it| it.geometry.deformation.is_some());
        let Some(key) = key.filter(deforms) else {
            return Err(Error::Invalid("the instance has no mesh with joints or morph targets".into()));
        };
        let mut bounds = Aabb::EMPTY;
        for geometry in self.meshes.surfaces(key.mesh).map(|surface| &surface.geometry) {
            let posed = geometry.deformation.as_ref().map(|deformation| deformation.bounds(joints, weights));
            bounds = bounds.union(posed.unwrap_or(Ok(geometry.bounds))?);
        }
        match known {
            Some(_) => self.culler.set_bounds(id, Some(bounds))?,
            None => self.begin_posing(id, key, bounds).inspect_err(|_| {
                _ = self.culler.set_shape(id, shape);
                self.forget_pose(id);
            })?,
        }

        if let (Some(pose), Some(pass)) = (self.poses.all.get_mut(&id), &mut self.poses.pass) {
            joints.clone_into(&mut pose.joints);
            weights.clone_into(&mut pose.weights);
            pose.upload(id, pass, &self.meshes);
        }
        Ok(())
    }

    /// Gives an instance its own vertices, shape and bounds. After a failure, its pose lists all that was taken.
    fn begin_posing(&mut self, id: InstanceId, key: ShapeKey, bounds: Aabb) -> Result<(), Error> {
        let pass = self.poses.pass.get_or_insert_with(|| Deform::new(&self.device));
        let empty = Pose { mesh: key.mesh, surfaces: Vec::new(), joints: Vec::new(), weights: Vec::new() };
        let pose = self.poses.all.entry(id).or_insert(empty);
        for slot in self.meshes.surface_slots(key.mesh) {
            let surface = &self.meshes[slot];
            let Some(deformation) = &surface.geometry.deformation else {
                pose.surfaces.push(None);
                continue;
            };
            let count = surface.vertices.len() as u32;
            let vertices = self.vertices.reserve(count.into())?;
            let block =
                pass.add(slot, deformation, count).inspect_err(|_| self.vertices.remove(vertices.clone()))?;
            pose.surfaces.push(Some(PosedSurface { vertices, block }));
        }
        let key = ShapeKey { posed: Some(id), ..key };
        self.shapes.mark_pose_stale(key);
        let shape = self.shape_for(key)?;
        self.culler.set_shape(id, shape)?;
        self.culler.set_bounds(id, Some(bounds))
    }

    /// Frees the pose of an instance that is gone, or that has another shape.
    pub(crate) fn forget_pose(&mut self, id: InstanceId) {
        let (Some(pose), Some(pass)) = (self.poses.all.remove(&id), &mut self.poses.pass) else { return };
        for PosedSurface { vertices, block } in pose.surfaces.into_iter().flatten() {
            pass.remove(block);
            self.vertices.remove(vertices);
        }
        _ = self.culler.set_bounds(id, None);
        let key = ShapeKey { posed: Some(id), ..ShapeKey::plain(pose.mesh) };
        self.shapes.in_any_state(key).into_iter().for_each(|key| self.drop_shape_if_unused(key));
        // If the host gave such a shape to another instance through the culler, it now draws the mesh at rest.
        self.shapes.mark_pose_stale(key);
    }

    /// As [`Self::forget_pose`], unless the instance is now posed as another mesh.
    pub(crate) fn forget_pose_of(&mut self, id: InstanceId, mesh: u32) {
        if self.poses.all.get(&id).is_some_and(|pose| pose.mesh == mesh) {
            self.forget_pose(id);
        }
    }
}

impl RenderView {
    /// How many vertices the GPU [skinned or morphed](Renderer::set_pose) for the latest frame that has come
    /// back, its shadows included.
    pub fn deformed_vertices(&mut self) -> u32 {
        self.deformed.collect()
    }
}
