//! How finely a model's large meshes are split into parts, each with a proxy of its own.
//!
//! Finer parts let a view take only the proxies that are near. But each is a test and a row for each
//! placement, so only a model with few large meshes can afford them.

use super::Model;
use crate::render::meshes::prepared::MeshOptions;

/// A mesh of at most this many triangles stays whole.
pub(super) const WHOLE_TRIANGLES: usize = 2048;
/// Smaller parts would seldom be large enough on screen to be taken.
const FINEST: usize = 256;
/// The most parts that large meshes may make: in all, and counted once for each placement.
const MOST_STORED: usize = 1024;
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
    (stored / MOST_STORED).max(placed / MOST_PLACED).clamp(FINEST, MeshOptions::default().part_triangles)
}
