//! Meshes split into clusters: small patches that are culled one by one.

pub(crate) mod detail;
mod detail_file;
mod fit;
pub(crate) mod partition;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::Vec3;

use self::detail::STREAM_LEVEL_SHIFT;
use self::fit::Header;
use super::bounds::Aabb;
use super::error::Error;
use super::proxy::split::split_mesh;
use super::topology::Topology;

/// The most primitives in a cluster.
pub(crate) const MOST_PRIMITIVES: usize = 64;
/// The most primitives in a part: the clusters that are tested together before each is tested alone.
pub(crate) const PART_PRIMITIVES: usize = 1024;

// The layout that `cluster.wgsl` describes.
pub(crate) const STREAM_HEADER_WORDS: u32 = size_of::<Header>() as u32 / 4;
pub(crate) const STREAM_BODY_AT: u32 = STREAM_HEADER_WORDS - 1;
pub(crate) const STREAM_VERTICES_AT: u32 = 2;

/// A mesh's indices, split into clusters (meshlets) of up to 64 primitives, each with tight bounds and
/// a cone of normals. [`Shape::streamed`](crate::Shape::streamed) makes a shape of them.
///
/// Building them needs no device, so it can be done on any thread. The same input always gives the
/// same clusters.
#[doc(alias = "meshlets")]
#[derive(Debug, Clone)]
pub struct Clusters {
    topology: Topology,
    /// Each says where its body is in `bodies`.
    headers: Vec<Header>,
    /// With tags of 0, and the mesh's own vertex numbers.
    bodies: Vec<u32>,
    pub(crate) parts: Vec<ClusterPart>,
    /// The highest index.
    pub(crate) last_vertex: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct ClusterPart {
    pub(crate) bounds: Aabb,
    pub(crate) clusters: Range<u32>,
    pub(crate) indices: u32,
    /// Where its table of errors is in the bodies, if its clusters are levels of detail.
    errors: Option<u32>,
}

impl Clusters {
    /// Splits a mesh. Primitives keep their corners' order, and their own within a cluster.
    ///
    /// # Errors
    /// If there is no primitive or part of one, an index is out of range, or a position is not finite.
    pub fn new(positions: &[Vec3], indices: &[u32], topology: Topology) -> Result<Self, Error> {
        topology.validate(positions, indices)?;
        Ok(Self::of_valid(positions, indices, topology, MOST_PRIMITIVES))
    }

    /// Clusters of at most `most` primitives, from input that is known to be valid.
    pub(crate) fn of_valid(positions: &[Vec3], indices: &[u32], topology: Topology, most: usize) -> Self {
        // A line or a point is handled as a triangle that repeats its last corner.
        let corners = topology.corners();
        let mut padded: Vec<u32> =
            indices.chunks(corners).flat_map(|own| [0, 1, 2].map(|k| own[k.min(corners - 1)])).collect();
        let parts = split_mesh(positions, &mut padded, PART_PRIMITIVES);
        let whole = Aabb::from_points(indices.iter().map(|&index| positions[index as usize]));

        let last_vertex = indices.iter().copied().max().unwrap_or(0);
        let mut made = Self::empty(topology, last_vertex);
        for part in parts {
            let own = &padded[part.start as usize..part.end as usize];
            let (first, primitives) = (made.headers.len() as u32, own.as_chunks::<3>().0);
            partition::partition(positions, primitives, most.clamp(1, MOST_PRIMITIVES), whole, |cluster| {
                made.push(positions, cluster, 0);
            });
            made.parts.push(ClusterPart {
                bounds: Aabb::from_points(own.iter().map(|&index| positions[index as usize])),
                clusters: first..made.headers.len() as u32,
                indices: (primitives.len() * corners) as u32,
                errors: None,
            });
        }
        made.headers.shrink_to_fit();
        made.bodies.shrink_to_fit();
        made
    }

    fn empty(topology: Topology, last_vertex: u32) -> Self {
        Self { topology, headers: Vec::new(), bodies: Vec::new(), parts: Vec::new(), last_vertex }
    }

    fn push(&mut self, positions: &[Vec3], primitives: &[[u32; 3]], level: u8) {
        let (start, corners) = (self.bodies.len(), self.topology.corners());
        let first_vertex = start + STREAM_VERTICES_AT as usize;
        self.bodies.resize(first_vertex, 0);
        let (mut bytes, mut count) = ([0; MOST_PRIMITIVES * 3], 0);
        for &vertex in primitives.iter().flat_map(|primitive| &primitive[..corners]) {
            let known = &self.bodies[first_vertex..];
            // Lines share no vertex, so that a shader finds the other end of each beside it.
            let shared =
                known.iter().rposition(|&other| other == vertex).filter(|_| self.topology != Topology::Lines);
            let local = shared.unwrap_or(known.len());
            if local == known.len() {
                self.bodies.push(vertex);
            }
            bytes[count] = local as u8;
            count += 1;
        }
        let vertices = &self.bodies[first_vertex..];
        self.headers.push(Header::new(positions, primitives, vertices, start as u32));
        self.bodies[start + 1] =
            (count | vertices.len() << 8 | corners << 16) as u32 | u32::from(level) << STREAM_LEVEL_SHIFT;
        self.bodies
            .extend(bytes.as_chunks().0[..count.div_ceil(4)].iter().map(|&four| u32::from_le_bytes(four)));
    }

    /// How many clusters there are.
    pub fn count(&self) -> usize {
        self.headers.len()
    }

    /// What the indices describe.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The indices of one cluster, or none if there is no such cluster.
    pub fn indices(&self, cluster: usize) -> impl Iterator<Item = u32> + '_ {
        self.headers.get(cluster).into_iter().flat_map(|header| {
            let (vertices, count) = self.body(header);
            let (vertices, bytes) = (&self.bodies[vertices.clone()], &self.bodies[vertices.end..]);
            bytes
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .take(count)
                .map(|local| vertices[usize::from(local)])
        })
    }

    /// Where a cluster's vertices are in `bodies`, and how many indices follow them.
    fn body(&self, header: &Header) -> (Range<usize>, usize) {
        let [indices, vertices, ..] = self.bodies[header.body as usize + 1].to_le_bytes().map(usize::from);
        let first = (header.body + STREAM_VERTICES_AT) as usize;
        (first..first + vertices, indices)
    }

    pub(crate) fn primitives(&self) -> usize {
        self.parts.iter().map(|part| part.indices as usize).sum::<usize>() / self.topology.corners()
    }

    /// Where a part's table of errors is among the [words](Self::words), if its clusters are levels of detail.
    pub(crate) fn errors(&self, part: usize) -> Option<u32> {
        Some(self.parts[part].errors? + self.headers.len() as u32 * STREAM_HEADER_WORDS)
    }

    pub(crate) fn word_count(&self) -> u64 {
        self.headers.len() as u64 * u64::from(STREAM_HEADER_WORDS) + self.bodies.len() as u64
    }

    /// The headers and then the bodies, as they must be when stored from word `at` of a buffer.
    pub(crate) fn words(&self, at: u32, tag: u32, first_vertex: u32) -> Vec<u32> {
        let mut words = [bytemuck::cast_slice(&self.headers), &self.bodies[..]].concat();
        let (headers, bodies) = words.split_at_mut(self.headers.len() * STREAM_HEADER_WORDS as usize);
        let first_body = at + headers.len() as u32;
        for (stored, header) in headers.chunks_mut(STREAM_HEADER_WORDS as usize).zip(&self.headers) {
            stored[STREAM_BODY_AT as usize] += first_body;
            bodies[header.body as usize] = tag;
            bodies[self.body(header).0].iter_mut().for_each(|vertex| *vertex += first_vertex);
        }
        words
    }
}
