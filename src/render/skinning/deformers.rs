//! A *deformer* is the skin and morph targets of a mesh, at all its levels of detail. It is on the GPU while any instance of the
//! mesh is posed, and they all share it.

use std::collections::HashMap;
use std::ops::Range;

use super::deformation::Deformation;
use crate::core::error::Error;
use crate::gpu::ranges::Ranges;
use crate::gpu::texels::TexelTable;
use crate::render::meshes::{Meshes, Surface};

const HAS_TARGETS: u32 = 256;
const HAS_NEXT_LEVEL: u32 = 512;

pub(super) struct Deformer {
    pub(super) texels: Range<u32>,
    /// The most that any of its levels has.
    pub(super) joints: usize,
    pub(super) targets: usize,
    users: u32,
}

pub(super) struct Deformers {
    pub(super) table: TexelTable,
    pub(super) ranges: Ranges,
    of_mesh: HashMap<u32, Deformer>,
}

/// The surfaces of a mesh that deform.
pub(super) fn levels(meshes: &Meshes, mesh: u32) -> impl Iterator<Item = (&Surface, &Deformation)> {
    meshes.surfaces(mesh).filter_map(|surface| Some((surface, surface.geometry.deformation.as_deref()?)))
}

impl Deformers {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let table = TexelTable::new(device, "the table of skins and morph targets, in bytes,");
        Self { table, ranges: Ranges::default(), of_mesh: HashMap::new() }
    }

    pub(super) fn get(&self, mesh: u32) -> Option<&Deformer> {
        self.of_mesh.get(&mesh)
    }

    /// A mesh's deformer, with one more user.
    pub(super) fn acquire(&mut self, meshes: &Meshes, mesh: u32) -> Result<&Deformer, Error> {
        if !self.of_mesh.contains_key(&mesh) {
            let deformations = || levels(meshes, mesh).map(|(_, deformation)| deformation);
            let len = deformations().map(|it| 1 + it.texels.len() as u64).sum();
            let texels = self.ranges.take_within(len, |end| self.table.check(end))?;
            write_levels(&mut self.table, texels.start, meshes, mesh);
            self.table.set(
                texels.start + deformations().count() as u32,
                deformations().flat_map(|it| &it.texels).copied(),
            );
            let most = |count: fn(&Deformation) -> usize| deformations().map(count).max().unwrap_or(0);
            let (joints, targets) = (most(Deformation::joint_count), most(Deformation::target_count));
            self.of_mesh.insert(mesh, Deformer { texels, joints, targets, users: 0 });
        }
        let deformer = self.of_mesh.get_mut(&mesh).expect("it is there by now");
        deformer.users += 1;
        Ok(deformer)
    }

    pub(super) fn release(&mut self, mesh: u32) {
        let deformer = self.of_mesh.get_mut(&mesh).expect("it was acquired");
        deformer.users -= 1;
        if deformer.users == 0 {
            self.ranges.give_back(deformer.texels.clone());
            self.of_mesh.remove(&mesh);
        }
    }

    /// Tells each deformer where its meshes' vertices now are.
    pub(super) fn follow_vertices(&mut self, meshes: &Meshes) {
        self.of_mesh
            .iter()
            .for_each(|(&mesh, deformer)| write_levels(&mut self.table, deformer.texels.start, meshes, mesh));
    }
}

/// Writes the `DeformerLevel`s that a deformer starts with.
fn write_levels(table: &mut TexelTable, first: u32, meshes: &Meshes, mesh: u32) {
    let end = first + levels(meshes, mesh).count() as u32;
    let mut start = end;
    for (at, (Surface { vertices, geometry, .. }, deformation)) in (first..).zip(levels(meshes, mesh)) {
        let flags = if deformation.target_count() > 0 { HAS_TARGETS } else { 0 }
            | if at + 1 < end { HAS_NEXT_LEVEL } else { 0 };
        table.set(
            at,
            [[vertices.start, geometry.vertex_count as u32, start, flags | deformation.joint_pairs]],
        );
        start += deformation.texels.len() as u32;
    }
}

#[test]
fn the_shader_has_the_same_flags() {
    use crate::gpu::shader::{Shader, tests};
    tests::assert_constants!(Shader::at("render/pose.wgsl"), HAS_TARGETS HAS_NEXT_LEVEL);
}
