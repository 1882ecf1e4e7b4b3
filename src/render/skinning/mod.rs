//! Skinned and morphed instances.
//!
//! The vertex shader deforms each vertex as it draws it. So an instance holds only its joints and weights, a level that is not
//! drawn is not deformed, and the last frame's pose is at hand for motion vectors. The culler tests a posed instance by bounds
//! that need no vertex.

pub(crate) mod deformation;
mod deformers;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Affine3A, Mat4};

use self::deformers::{Deformer, Deformers};
use crate::core::bounds::{Aabb, MARGIN_SLACK};
use crate::core::error::Error;
use crate::cull::shape::InstanceId;
use crate::gpu::journal::Journal;
use crate::gpu::ranges::Ranges;
use crate::gpu::texels::TexelTable;
use crate::render::meshes::Meshes;
use crate::render::meshes::shapes::ShapeKey;
use crate::render::supplements::PosePlace;
use crate::render::{RenderView, Renderer};

struct Pose {
    instance: InstanceId,
    mesh: u32,
    texels: Range<u32>,
    joints: Vec<Affine3A>,
    weights: Vec<f32>,
    /// Round the posed vertices, and the margin of its material that the culler's bounds add to that.
    bounds: Aabb,
    margin: f32,
}

pub(crate) struct Poses {
    /// By the index of the instance. It may still list instances that the host removed through the culler.
    all: BTreeMap<u32, Pose>,
    pub(crate) table: TexelTable,
    ranges: Ranges,
    deformers: Deformers,
}

impl Poses {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let table = TexelTable::new(device, "the table of poses, in bytes,");
        Self { all: BTreeMap::new(), table, ranges: Ranges::default(), deformers: Deformers::new(device) }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.table.gpu.bytes() + self.deformers.table.gpu.bytes()
    }

    /// Call this when vertices have moved in their buffers.
    pub(crate) fn follow_vertices(&mut self, meshes: &Meshes) {
        self.deformers.follow_vertices(meshes);
    }

    /// Journals the changes, and returns the bytes uploaded.
    pub(crate) fn flush(&mut self, device: &wgpu::Device, journal: &mut Journal) -> u64 {
        self.table.trim(device, self.ranges.end());
        self.deformers.table.trim(device, self.deformers.ranges.end());
        self.table.flush(device, journal) + self.deformers.table.flush(device, journal)
    }

    fn of(&self, id: InstanceId) -> Option<&Pose> {
        self.all.get(&id.index()).filter(|pose| pose.instance == id)
    }
}

impl Pose {
    fn write(&self, deformer: &Deformer, table: &mut TexelTable) -> PosePlace {
        let weight = |target: usize| self.weights.get(target).copied().unwrap_or(0.0);
        let weights =
            (0..deformer.targets.div_ceil(4)).map(|texel| [0, 1, 2, 3].map(|nth| weight(texel * 4 + nth)));
        let joints = self.joints.iter().take(deformer.joints).flat_map(|&joint| {
            let rows = Mat4::from(joint).transpose();
            [rows.x_axis, rows.y_axis, rows.z_axis].map(|row| row.to_array())
        });
        let first_joint = self.texels.start + weights.len() as u32;
        table.set(self.texels.start, weights.chain(joints).map(|numbers| numbers.map(f32::to_bits)));
        PosePlace {
            deformer: deformer.texels.start,
            weights: self.texels.start,
            joints: (!self.joints.is_empty()).then_some(first_joint),
        }
    }
}

fn with_margin(bounds: Aabb, margin: f32) -> Aabb {
    bounds.grown(margin * MARGIN_SLACK)
}

impl Renderer {
    /// Skins and morphs an instance of a mesh that has [joints](crate::Mesh::joints) or
    /// [targets](crate::Mesh::targets), from the next frame.
    ///
    /// Each of `joints` takes the mesh's vertices to the instance's own space: it is the joint's transform
    /// there times its inverse bind matrix. With none, the mesh is not skinned. `weights` are those of the
    /// morph targets, and missing ones are 0.
    ///
    /// The CPU's work and the instance's memory follow the joints and not the vertices. The GPU deforms those as it
    /// draws them. From its first pose until [`Self::set_mesh`], an instance has [bounds](crate::Culler::set_bounds)
    /// that hold the pose and that you must leave alone, and none of its mesh's proxies. Occluders anchored to it remain.
    ///
    /// # Errors
    /// If the handle is stale, the mesh is rigid, there are some joints but too few, a number is not finite,
    /// or the scene would pass the device's limits.
    #[doc(alias("skinning", "morph", "blend shapes"))]
    pub fn set_pose(&mut self, id: InstanceId, joints: &[Affine3A], weights: &[f32]) -> Result<(), Error> {
        let (shape, known) = (self.culler.shape(id)?, self.poses.of(id));
        if known.is_some_and(|pose| (&pose.joints[..], &pose.weights[..]) == (joints, weights)) {
            return Ok(());
        }
        let key = known.map(|pose| ShapeKey::plain(pose.mesh)).or_else(|| self.shapes.key(shape));
        let Some(key) = key.filter(|key| deformers::levels(&self.meshes, key.mesh).next().is_some()) else {
            return Err(Error::Invalid("the instance has no mesh with joints or morph targets".into()));
        };
        let mut bounds = Aabb::EMPTY;
        for geometry in self.meshes.surfaces(key.mesh).map(|surface| &surface.geometry) {
            let posed = geometry.deformation.as_ref().map(|deformation| deformation.bounds(joints, weights));
            bounds = bounds.union(posed.unwrap_or(Ok(geometry.bounds))?);
        }
        match known {
            Some(pose) => self.culler.set_bounds(id, Some(with_margin(bounds, pose.margin)))?,
            None => self.begin_posing(id, key, bounds).inspect_err(|_| {
                _ = self.culler.set_shape(id, shape);
                self.forget_pose(id.index());
            })?,
        }

        let Poses { all, table, deformers, .. } = &mut self.poses;
        if let Some((pose, deformer)) = all.get_mut(&id.index()).zip(deformers.get(key.mesh)) {
            joints.clone_into(&mut pose.joints);
            weights.clone_into(&mut pose.weights);
            pose.bounds = bounds;
            self.supplements.set_pose(id.index(), pose.write(deformer, table));
        }
        Ok(())
    }

    /// Gives an instance space for a pose, a shape that deforms and bounds of its own. After a failure, its pose lists all
    /// that was taken.
    fn begin_posing(&mut self, id: InstanceId, key: ShapeKey, bounds: Aabb) -> Result<(), Error> {
        self.supplements.check(id.index())?;
        self.forget_pose(id.index());
        let margin = self.margin_of(key);
        let Poses { all, table, ranges, deformers } = &mut self.poses;
        let deformer = deformers.acquire(&self.meshes, key.mesh)?;
        let len = (deformer.targets.div_ceil(4) + 3 * deformer.joints) as u64;
        let texels =
            ranges.take_within(len, |end| table.check(end)).inspect_err(|_| deformers.release(key.mesh))?;
        all.insert(
            id.index(),
            Pose {
                instance: id,
                mesh: key.mesh,
                texels,
                joints: Vec::new(),
                weights: Vec::new(),
                bounds,
                margin,
            },
        );

        let shape = self.shape_for(ShapeKey { posed: true, ..key })?;
        self.culler.set_shape(id, shape)?;
        self.culler.set_bounds(id, Some(with_margin(bounds, margin)))
    }

    /// Fits a posed instance's bounds to the margin of the material that it now has.
    pub(crate) fn refit_pose(&mut self, id: InstanceId) -> Result<(), Error> {
        let key = self.poses.of(id).and_then(|_| self.shapes.key(self.culler.shape(id).ok()?));
        let Some(margin) = key.map(|key| self.margin_of(key)) else { return Ok(()) };
        if let Some(pose) = self.poses.all.get_mut(&id.index()).filter(|pose| pose.margin != margin) {
            self.culler.set_bounds(id, Some(with_margin(pose.bounds, margin)))?;
            pose.margin = margin;
        }
        Ok(())
    }

    pub(crate) fn refit_all_poses(&mut self) -> Result<(), Error> {
        let posed: Vec<_> = self.poses.all.values().map(|pose| pose.instance).collect();
        posed.into_iter().try_for_each(|id| self.refit_pose(id))
    }

    /// Frees the pose, if there is one, of the instance that has or had an index.
    pub(crate) fn forget_pose(&mut self, index: u32) {
        let Some(pose) = self.poses.all.remove(&index) else { return };
        self.poses.ranges.give_back(pose.texels);
        self.poses.deformers.release(pose.mesh);
        self.supplements.forget_pose(index);
        _ = self.culler.set_bounds(pose.instance, None);
        let key = ShapeKey { posed: true, ..ShapeKey::plain(pose.mesh) };
        self.shapes.in_any_state(key).into_iter().for_each(|key| self.drop_shape_if_unused(key));
    }

    /// Frees the poses of a mesh that has no instances, which the host must have removed through the culler.
    pub(crate) fn forget_poses_of(&mut self, mesh: u32) {
        if self.poses.deformers.get(mesh).is_some() {
            let of_mesh = self.poses.all.iter().filter(|(_, pose)| pose.mesh == mesh);
            of_mesh
                .map(|(&index, _)| index)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|index| self.forget_pose(index));
        }
    }

    /// The supplements, the deformers and the poses.
    pub(crate) fn pose_tables(&self) -> [&wgpu::TextureView; 3] {
        [&self.supplements.table, &self.poses.deformers.table, &self.poses.table].map(|table| &table.gpu.view)
    }
}

impl RenderView {
    /// How many [skinned or morphed](Renderer::set_pose) vertices the latest frame that has come back drew. Each counts
    /// once, however many passes draw it, and shadows are left out.
    pub fn deformed_vertices(&mut self) -> u32 {
        self.poll();
        self.counters().map_or(0, |counters| counters.deformed_vertices)
    }
}
