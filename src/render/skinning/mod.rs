//! Skinned and morphed instances.
//!
//! A posed instance is drawn from a *copy* of its mesh, which is a mesh like any other but for having no
//! proxy. The culler tests it by bounds of its own, so its vertices are needed only once it has passed.

pub(crate) mod deform;
pub(crate) mod deformation;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Affine3A;
use wgpu::CommandEncoder;

use crate::core::bounds::Aabb;
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::cull::shape::InstanceId;
use crate::cull::target::DepthTarget;
use crate::cull::view::View;
use crate::render::materials::MaterialId;
use crate::render::meshes::MeshId;
use crate::render::meshes::prepared::Outline;
use crate::render::meshes::{Contents, Surface};
use crate::render::skinning::deform::{Block, Deform};
use crate::render::skinning::deformation::Deformation;
use crate::render::{RenderView, Renderer};

struct Pose {
    source: MeshId,
    /// The copies of its surfaces, and last that of their group if they are levels.
    copies: Vec<MeshId>,
    /// For each surface that deforms: its block, and which mesh is its copy.
    blocks: Vec<(Block, Arc<Deformation>, u32)>,
    joints: Vec<Affine3A>,
    weights: Vec<f32>,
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
    /// its own copy of the mesh, [bounds](crate::Culler::set_bounds) that hold the pose and that you must
    /// leave alone, and none of its mesh's proxies. Occluders anchored to it remain.
    ///
    /// # Errors
    /// If the handle is stale, the mesh is rigid, there are some joints but too few, a number is not finite,
    /// or the device has no room.
    #[doc(alias("skinning", "morph", "blend shapes"))]
    pub fn set_pose(&mut self, id: InstanceId, joints: &[Affine3A], weights: &[f32]) -> Result<(), Error> {
        let (shape, known) = (self.culler.shape(id)?, self.poses.all.get(&id));
        if known.is_some_and(|pose| (&pose.joints[..], &pose.weights[..]) == (joints, weights)) {
            return Ok(());
        }
        let source = known.map(|pose| pose.source.0.slot).or(self.meshes.by_shape.get(&shape).copied());
        let source = source.map(|slot| match self.meshes.stored[slot].contents {
            Contents::Variant(mesh, _) => mesh,
            _ => slot,
        });
        let surfaces = source.map(|slot| self.meshes.surfaces(&self.meshes.stored[slot].contents));
        let outlines = || surfaces.iter().flatten().map(|surface| &surface.outline);
        let source = source.filter(|_| outlines().any(|outline| outline.deformation.is_some()));
        let Some(source) = source.and_then(|slot| self.meshes.stored.key(slot)) else {
            return Err(Error::Invalid("the instance has no mesh with joints or morph targets".into()));
        };
        let mut bounds = Aabb::EMPTY;
        for Outline { deformation, bounds: rigid, .. } in outlines() {
            bounds = bounds.union(deformation.as_ref().map_or(Ok(*rigid), |it| it.bounds(joints, weights))?);
        }
        match known {
            Some(_) => self.culler.set_bounds(id, Some(bounds))?,
            None => self.begin_posing(id, MeshId(source), bounds)?,
        }

        if let (Some(pose), Some(pass)) = (self.poses.all.get_mut(&id), &mut self.poses.pass) {
            joints.clone_into(&mut pose.joints);
            weights.clone_into(&mut pose.weights);
            pose.blocks
                .iter()
                .for_each(|(block, deformation, _)| pass.pose(block, deformation, joints, weights));
        }
        self.aim(id);
        Ok(())
    }

    /// Gives an instance its copy and its bounds, or changes nothing.
    fn begin_posing(&mut self, id: InstanceId, source: MeshId, bounds: Aabb) -> Result<(), Error> {
        let material = self.overrides.get(&id).and_then(|&slot| self.materials.stored.key(slot));
        let restyle = |renderer: &mut Self, mesh| {
            renderer.set_mesh(id, mesh).and_then(|()| renderer.set_material(id, material.map(MaterialId)))
        };
        let mut pose = Pose { source, copies: vec![], blocks: vec![], joints: vec![], weights: vec![] };
        self.meshes.stored[source.0.slot].groups += 1;
        let done = self.copy_mesh(&mut pose, source.0.slot).and_then(|copy| {
            let drawn = restyle(self, copy).and_then(|()| self.culler.set_bounds(id, Some(bounds)));
            drawn.inspect_err(|_| _ = restyle(self, source))
        });
        match done {
            Ok(()) => _ = self.poses.all.insert(id, pose),
            Err(_) => self.release(pose),
        }
        done
    }

    /// Copies a mesh, and notes in `pose` all that this takes. A level that is rigid is not copied.
    fn copy_mesh(&mut self, pose: &mut Pose, slot: u32) -> Result<MeshId, Error> {
        let copy = match &self.meshes.stored[slot].contents {
            Contents::Surface(Surface { outline, vertices, material }) => {
                let outline = Outline { proxies: Vec::new(), ..outline.clone() };
                let (count, material) = (vertices.len() as u32, *material);
                let Some(deformation) = outline.deformation.clone() else {
                    return self.meshes.stored.key(slot).map(MeshId).ok_or(Error::Stale("mesh"));
                };
                let pass = self.poses.pass.get_or_insert_with(|| Deform::new(&self.device));
                let block = pass.add(slot, &deformation, count)?;
                pose.blocks.push((block, deformation, self.meshes.stored.next_slot()));
                let vertices = self.vertices.reserve(count.into())?;
                self.add_surface(Surface { outline, vertices, material })?
            }
            Contents::Levels(levels) => {
                let levels = levels.clone();
                let copy = |(level, least)| Ok((self.copy_mesh(pose, level)?, least));
                let levels = levels.into_iter().map(copy).collect::<Result<Vec<_>, Error>>()?;
                self.add_levels(&levels)?
            }
            &Contents::Variant(mesh, _) => return self.copy_mesh(pose, mesh),
        };
        pose.copies.push(copy);
        Ok(copy)
    }

    /// Has an instance's copy deformed again, from and to where its vertices now are.
    fn aim(&mut self, id: InstanceId) {
        let (Some(pose), Some(pass)) = (self.poses.all.get_mut(&id), &mut self.poses.pass) else { return };
        for (block, _, copy) in &mut pose.blocks {
            let first = [block.mesh, *copy].map(|mesh| match &self.meshes.stored[mesh].contents {
                Contents::Surface(surface) => surface.vertices.start,
                _ => unreachable!("only surfaces have blocks"),
            });
            pass.aim(block, id.index(), first);
        }
    }

    /// Frees the pose of an instance that is gone, or that has another mesh.
    pub(crate) fn forget_pose(&mut self, id: InstanceId) {
        if let Some(pose) = self.poses.all.remove(&id) {
            _ = self.culler.set_bounds(id, None);
            self.release(pose);
        }
    }

    /// Frees the poses of the instances that the host removed through the culler.
    pub(crate) fn forget_lost_poses(&mut self) {
        let gone: Vec<_> =
            self.poses.all.keys().copied().filter(|&id| self.culler.data(id).is_err()).collect();
        gone.into_iter().for_each(|id| self.forget_pose(id));
    }

    fn release(&mut self, pose: Pose) {
        if let Some(pass) = &mut self.poses.pass {
            pose.blocks.into_iter().for_each(|(block, ..)| pass.remove(block));
        }
        pose.copies.into_iter().rev().for_each(|copy| _ = self.remove_mesh(copy));
        self.meshes.stored[pose.source.0.slot].groups -= 1;
    }

    pub(crate) fn flush_poses(&mut self) -> Result<(), Error> {
        if std::mem::take(&mut self.poses.are_stale) {
            self.poses.all.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.aim(id));
        }
        if let Some(pass) = &mut self.poses.pass {
            self.vertices.uploaded += pass.flush(&self.device, &mut self.journal)?;
        }
        Ok(())
    }

    /// [`Culler::cull`](crate::Culler::cull), and then deforms what passed.
    pub(crate) fn cull(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
        target: &DepthTarget<'_>,
    ) -> Result<(), Error> {
        self.culler.cull(encoder, view, camera, target)?;
        self.deform(encoder, view, Phase::First)
    }

    /// [`Culler::confirm`](crate::Culler::confirm), and then deforms what it added.
    pub(crate) fn confirm(&self, encoder: &mut CommandEncoder, view: &mut View) -> Result<bool, Error> {
        let has_second_phase = self.culler.confirm(encoder, view)?;
        self.deform(encoder, view, Phase::Second).map(|()| has_second_phase)
    }

    fn deform(&self, encoder: &mut CommandEncoder, view: &View, phase: Phase) -> Result<(), Error> {
        if let Some(pass) = self.poses.pass.as_ref().filter(|_| !self.poses.all.is_empty())
            && let Some(drawn) = self.culler.draws(view, phase)?.instance_bits()
        {
            pass.record(&self.device, encoder, drawn, self.vertices.buffers());
        }
        Ok(())
    }

    /// Ends a view's frame.
    pub(crate) fn count_deformed(&self, encoder: &mut CommandEncoder, view: &mut RenderView) {
        view.deformed_vertices();
        match self.poses.pass.as_ref().filter(|_| !self.poses.all.is_empty()) {
            Some(pass) => pass.request_count(&self.device, encoder, &mut view.deformed.0),
            None => view.deformed.1 = 0,
        }
    }
}

impl RenderView {
    /// How many vertices the GPU [skinned or morphed](Renderer::set_pose) for the latest frame that has come
    /// back, its shadows included.
    pub fn deformed_vertices(&mut self) -> u32 {
        let (readback, latest) = &mut self.deformed;
        readback.collect(|(), words| *latest = words[0]);
        *latest
    }
}
