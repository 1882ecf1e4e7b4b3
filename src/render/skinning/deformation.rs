//! A mesh's skin and morph targets as the GPU reads them, and bounds for any pose that need no vertex.
//!
//! A morphed vertex lies in its rest box, widened by each target's box of changes times its weight. A
//! skinned one is a weighted mean of where its joints take it, so it lies in the box round each joint's
//! own vertices as that joint takes them.

use glam::{Affine3A, Vec3, Vec3A};

use crate::core::bounds::Aabb;
use crate::core::error::Error;
use crate::render::meshes::mesh::{Mesh, MorphTarget};

pub(crate) const DELTA_WORDS: usize = 7;

#[derive(Debug)]
pub(crate) struct Deformation {
    /// Described in `deform.wgsl`.
    pub(crate) words: Vec<u32>,
    /// The most joints that move one vertex.
    pub(crate) influences: u32,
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
        let stride = 1 + 2 * influences;
        let mut words = vec![0; count * stride + 1];
        let mut joints = vec![Aabb::EMPTY; mesh.joint_count()];
        for (vertex, &position) in mesh.positions.iter().enumerate() {
            let own = vertex * stride;
            words[own] = words.len() as u32;
            for (nth, (joint, weight)) in mesh.influences(vertex).enumerate() {
                words[own + 1 + 2 * nth..][..2].copy_from_slice(&[joint as u32, weight.to_bits()]);
                joints[joint] = joints[joint].union(Aabb::new(position, position));
            }
            for (index, target) in (0..).zip(&mesh.targets) {
                let changes = target.changes(vertex);
                if changes != [Vec3::ZERO; 2] {
                    words.push(index);
                    words.extend(bytemuck::cast::<_, [u32; DELTA_WORDS - 1]>(changes));
                }
            }
        }
        words[count * stride] = words.len() as u32;
        let reach =
            |target: &MorphTarget| Aabb::from_points((0..count.max(1)).map(|at| target.changes(at)[0]));
        let targets = mesh.targets.iter().map(reach).collect();
        Some(Self { words, influences: influences as u32, whole: mesh.bounds(), joints, targets })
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
        let ([mut low, mut high, mut reach], mut terms) = ([Vec3::ZERO; 3], 16 + 2 * self.influences);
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
