//! How finely a model's large meshes are split.
//!
//! Finer parts cull more of a building that shows only in part. But each is a draw record, and a
//! test and 16 bytes for each placement, so only a model with few large meshes can afford them.

use super::Model;
use crate::render::prepared::MeshOptions;

/// A mesh of at most this many triangles stays whole.
pub(super) const WHOLE_TRIANGLES: usize = 2048;
/// Smaller draws would leave a GPU waiting on its command processor.
const FINEST: usize = 256;
/// The most parts that large meshes may make: in all, and counted once for each placement.
const MOST_RECORDS: usize = 1024;
const MOST_PLACED: usize = 8192;

/// The most triangles in a part of a large mesh.
pub(super) fn affordable_size(model: &Model) -> usize {
    let triangles = |primitive: usize| {
        let count = model.primitives.get(primitive).map_or(0, |primitive| primitive.mesh.triangles());
        if count > WHOLE_TRIANGLES { count } else { 0 }
    };
    let stored: usize = (0..model.primitives.len()).map(triangles).sum();
    let placed =
        model.placements.iter().map(|placed| triangles(placed.primitive)).fold(0, usize::saturating_add);
    (stored / MOST_RECORDS).max(placed / MOST_PLACED).clamp(FINEST, MeshOptions::default().part_triangles)
}
