//! Geometry that stands in for a level's.

use occlux::Mesh;
use occlux::glam::Vec3;

/// Boxes, each a centre and half extents, in one mesh, as an exporter that merges by material leaves them.
pub fn merged(boxes: impl IntoIterator<Item = (Vec3, Vec3)>) -> Mesh {
    let mut all = Mesh::default();
    for (center, half_extents) in boxes {
        let (one, first) = (Mesh::cuboid(half_extents), all.positions.len() as u32);
        all.positions.extend(one.positions.iter().map(|&position| center + position));
        all.normals.extend(one.normals);
        all.uvs.extend(one.uvs);
        all.indices.extend(one.indices.iter().map(|index| first + index));
    }
    all
}
