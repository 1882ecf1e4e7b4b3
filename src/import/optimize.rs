//! Orders a mesh for the GPU. No triangle is added, dropped or turned over.

use meshopt::VertexStream;

use crate::core::topology::Topology;
use crate::render::meshes::mesh::Mesh;

/// The cache optimiser's time grows with the square of the triangles round one vertex.
const MOST_NEIGHBOURS: u32 = 1024;

/// Welds identical vertices, orders triangles for the vertex cache unless `keep_order`, and orders
/// vertices by first use.
pub(super) fn optimize(mesh: &mut Mesh, keep_order: bool) {
    fn stream<T>(values: &[T]) -> Option<VertexStream<'_>> {
        (!values.is_empty()).then(|| VertexStream::new(values.as_ptr()))
    }
    let streams = [
        stream(&mesh.positions),
        stream(&mesh.normals),
        stream(&mesh.uvs),
        stream(&mesh.second_uvs),
        stream(&mesh.colors),
    ];
    // Vertices that agree at rest may part in a pose, so each of a mesh that deforms is told from the rest.
    let apart: Vec<u32> =
        if mesh.is_rigid() { Vec::new() } else { (0..mesh.positions.len() as u32).collect() };
    let streams: Vec<_> = streams.into_iter().chain([stream(&apart)]).flatten().collect();
    let (count, remap) =
        meshopt::generate_vertex_remap_multi(mesh.positions.len(), &streams, Some(&mesh.indices));
    apply(mesh, count, &remap);

    if mesh.topology == Topology::Triangles && !keep_order && !has_hub(mesh) {
        meshopt::optimize_vertex_cache_in_place(&mut mesh.indices, count);
        let remap = meshopt::optimize_vertex_fetch_remap(&mesh.indices, count);
        apply(mesh, count, &remap);
    }
}

fn has_hub(mesh: &Mesh) -> bool {
    let mut neighbours = vec![0; mesh.positions.len()];
    mesh.indices.iter().any(|&index| {
        neighbours[index as usize] += 1;
        neighbours[index as usize] > MOST_NEIGHBOURS
    })
}

fn apply(mesh: &mut Mesh, count: usize, remap: &[u32]) {
    fn moved<T: Clone + Default>(values: &mut Vec<T>, count: usize, remap: &[u32]) {
        if values.is_empty() {
            return;
        }
        let each = values.len() / remap.len();
        let mut kept = vec![T::default(); count * each];
        for (own, &to) in values.chunks(each).zip(remap).filter(|(_, to)| **to != u32::MAX) {
            kept[to as usize * each..][..each].clone_from_slice(own);
        }
        *values = kept;
    }
    moved(&mut mesh.positions, count, remap);
    moved(&mut mesh.normals, count, remap);
    moved(&mut mesh.uvs, count, remap);
    moved(&mut mesh.second_uvs, count, remap);
    moved(&mut mesh.colors, count, remap);
    moved(&mut mesh.joints, count, remap);
    moved(&mut mesh.joint_weights, count, remap);
    for target in &mut mesh.targets {
        moved(&mut target.positions, count, remap);
        moved(&mut target.normals, count, remap);
    }
    mesh.indices.iter_mut().for_each(|index| *index = remap[*index as usize]);
}
