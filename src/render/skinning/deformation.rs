//! A mesh's skin and morph targets as the GPU reads them, and bounds for any pose that need no vertex.
//!
//! A morphed vertex lies in its rest box, widened by each target's box of changes times its weight. A
//! skinned one is a weighted mean of where its joints take it, so it lies in the box round each joint's
//! own vertices as that joint takes them.

use glam::{Affine3A, Vec3, Vec3A};

use crate::core::bounds::Aabb;
use crate::core::error::Error;
use crate::gpu::texels::Texel;
use crate::render::meshes::mesh::{Mesh, MorphTarget};

#[derive(Debug)]
pub(crate) struct Deformation {
    /// Those of its vertices and then of their changes, as `pose.wgsl` describes them.
    pub(crate) texels: Vec<Texel>,
    /// How many texels of joints each vertex has, with two joints in each.
    pub(crate) joint_pairs: u32,
    whole: Aabb,
    /// Round the vertices that each joint moves.
    joints: Vec<Aabb>,
    /// Round the changes that each target makes.
    targets: Vec<Aabb>,
}

impl Deformation {
    /// `None` for a rigid mesh. The mesh is valid.
    pub(crate) fn new(mesh: &Mesh) -> Option<Self> {
        if mesh.is_rigid() {
            return None;
        }
        let count = mesh.positions.len();
        let influences = (0..count).map(|vertex| mesh.influences(vertex).count()).max().unwrap_or(0);
        let (joint_pairs, first_pair) = (influences.div_ceil(2), usize::from(!mesh.targets.is_empty()));
        let stride = first_pair + joint_pairs;
        let mut texels = vec![[0; 4]; count * stride];
        let mut joints = vec![Aabb::EMPTY; mesh.joint_count()];
        for (vertex, &position) in mesh.positions.iter().enumerate() {
            let own = vertex * stride;
            for (nth, (joint, weight)) in mesh.influences(vertex).enumerate() {
                texels[own + first_pair + nth / 2][nth % 2 * 2..][..2]
                    .copy_from_slice(&[joint as u32, weight.to_bits()]);
                joints[joint] = joints[joint].union(Aabb::new(position, position));
            }
            let first_change = texels.len();
            for (index, target) in (0..).zip(&mesh.targets) {
                let changes = target.changes(vertex);
                if changes != [Vec3::ZERO; 2] {
                    texels.extend(
                        changes.map(|change| {
                            [change.x.to_bits(), change.y.to_bits(), change.z.to_bits(), index]
                        }),
                    );
                }
            }
            if !mesh.targets.is_empty() {
                texels[own] = [first_change as u32, ((texels.len() - first_change) / 2) as u32, 0, 0];
            }
        }
        let reach =
            |target: &MorphTarget| Aabb::from_points((0..count.max(1)).map(|at| target.changes(at)[0]));
        let targets = mesh.targets.iter().map(reach).collect();
        Some(Self { texels, joint_pairs: joint_pairs as u32, whole: mesh.bounds(), joints, targets })
    }

    pub(crate) fn joint_count(&self) -> usize {
        self.joints.len()
    }

    pub(crate) fn target_count(&self) -> usize {
        self.targets.len()
    }

    /// A box that holds every vertex as the GPU works it out.
    pub(crate) fn bounds(&self, joints: &[Affine3A], weights: &[f32]) -> Result<Aabb, Error> {
        crate::render::meshes::mesh::check_pose(self.joints.len(), joints, weights)?;
        let ([mut low, mut high, mut reach], mut terms) = ([Vec3::ZERO; 3], 16 + 4 * self.joint_pairs);
        for (changes, &weight) in self.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let [a, b] = [changes.min * weight, changes.max * weight];
            (low, high, terms) = (low + a.min(b), high + a.max(b), terms + 2);
            reach += a.abs().max(b.abs());
        }
        // Each sum and product, here and in the shader, rounds by a share of the largest number in it.
        let under = |rest: Aabb, joint: Affine3A| {
            let largest = Vec3A::from(rest.min.abs().max(rest.max.abs()) + reach);
            let rounding = (joint.matrix3.abs() * largest + joint.translation.abs()).max_element();
            let moved = Aabb::new(rest.min + low, rest.max + high).transformed(joint).aabb();
            moved.validate().map(|()| (moved, rounding))
        };
        let (mut all, mut largest) = (Aabb::EMPTY, 0f32);
        let unskinned =
            (joints.is_empty() || self.joints.is_empty()).then_some((&self.whole, &Affine3A::IDENTITY));
        for (&rest, &joint) in self.joints.iter().zip(joints).chain(unskinned).filter(|it| !it.0.is_empty()) {
            let (moved, rounding) = under(rest, joint)?;
            (all, largest) = (all.union(moved), largest.max(rounding));
        }
        Ok(all.grown(largest * terms as f32 * f32::EPSILON))
    }
}
