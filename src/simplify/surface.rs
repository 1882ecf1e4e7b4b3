//! What simplifying needs to know of a whole mesh: which vertices are one, and which clusters are neighbours.

use std::collections::HashMap;
use std::hash::Hash;

use glam::Vec3;

use crate::core::clusters::detail::Patch;
use crate::render::meshes::mesh::Mesh;

/// The numbers of a vertex's normal. Its coordinates in two textures, and its colour, follow them.
pub(super) const NORMAL: usize = 3;
pub(super) const ATTRIBUTES: usize = NORMAL + 2 + 2 + 4;
/// A change in an attribute that is this many times smaller than 1 counts as much as moving a triangle by its own size.
pub(super) const WEIGHTS: [f32; ATTRIBUTES] = [0.25, 0.25, 0.25, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0];

pub(super) struct Surface<'a> {
    pub mesh: &'a Mesh,
    /// For each vertex, the first that has its position.
    pub places: Vec<u32>,
    /// Each vertex's [gap](super::overlays::gaps), or none at all.
    pub gaps: &'a [f32],
}

/// For each key, the first that equals it.
fn firsts<K: Hash + Eq>(keys: impl ExactSizeIterator<Item = K>) -> Vec<u32> {
    let mut seen = HashMap::with_capacity_and_hasher(keys.len(), foldhash::fast::FixedState::default());
    (0..).zip(keys).map(|(index, key)| *seen.entry(key).or_insert(index)).collect()
}

/// Adding 0 makes the two zeros one.
fn bits<const N: usize>(numbers: [f32; N]) -> [u32; N] {
    numbers.map(|number| (number + 0.0).to_bits())
}

pub(super) fn adapter(positions: &[Vec3]) -> meshopt::VertexDataAdapter<'_> {
    meshopt::VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0)
        .expect("they are whole")
}

impl<'a> Surface<'a> {
    pub fn new(mesh: &'a Mesh, gaps: &'a [f32]) -> Self {
        Self { mesh, gaps, places: firsts(mesh.positions.iter().map(|position| bits(position.to_array()))) }
    }

    pub fn attributes(&self, vertex: u32) -> [f32; ATTRIBUTES] {
        let Mesh { normals, uvs, second_uvs, colors, .. } = self.mesh;
        fn of<T: Copy + Default>(all: &[T], vertex: u32) -> T {
            all.get(vertex as usize).copied().unwrap_or_default()
        }
        let ([x, y, z], [r, g, b, a]) = (of(normals, vertex).to_array(), of(colors, vertex).to_array());
        let [[u, v], [s, t]] = [uvs, second_uvs].map(|all| of(all, vertex).to_array());
        [x, y, z, u, v, s, t, r, g, b, a]
    }

    /// The mesh's indices, with vertices that are alike in everything made one.
    pub fn welded_indices(&self) -> Vec<u32> {
        let key = |(vertex, &place): (usize, &u32)| (place, bits(self.attributes(vertex as u32)));
        let welded = firsts(self.places.iter().enumerate().map(key));
        self.mesh.indices.iter().map(|&index| welded[index as usize]).collect()
    }

    fn places_of(&self, patch: &Patch) -> impl Iterator<Item = u32> {
        patch.triangles.as_flattened().iter().map(|&index| self.places[index as usize])
    }

    /// Gathers clusters that touch, or else are near each other, into groups of about `size`.
    pub fn gather(&self, patches: Vec<Patch>, size: usize) -> Vec<Vec<Patch>> {
        if patches.len() <= size.saturating_add(size / 3) {
            return vec![patches];
        }
        let places: Vec<_> = patches.iter().flat_map(|patch| self.places_of(patch)).collect();
        let counts: Vec<_> = patches.iter().map(|patch| patch.triangles.len() as u32 * 3).collect();
        let (mut numbers, positions) = (vec![0; patches.len()], adapter(&self.mesh.positions));
        let count =
            meshopt::partition_clusters_with_positions(&mut numbers, &places, &counts, &positions, size);
        let mut groups = vec![Vec::new(); count];
        patches.into_iter().zip(numbers).for_each(|(patch, group)| groups[group as usize].push(patch));
        groups
    }

    /// For each place, whether two groups meet there.
    pub fn borders(&self, groups: &[Vec<Patch>]) -> Vec<bool> {
        let (mut owners, mut shared) = (vec![None; self.places.len()], vec![false; self.places.len()]);
        for (group, patches) in (0u32..).zip(groups) {
            for place in patches.iter().flat_map(|patch| self.places_of(patch)) {
                shared[place as usize] |= *owners[place as usize].get_or_insert(group) != group;
            }
        }
        shared
    }
}
