//! Works out, once, the potentially visible set (PVS) of each cell of a static scene.
//!
//! An instance is left out of a cell's set only on proof that no sight line reaches it from anywhere
//! in the cell's open space. `docs/baking.md` gives the argument.
//!
//! ```
//! use std::ops::ControlFlow;
//! use occlux::bake::{self, BakeOptions};
//! use occlux::{Bake, BakeError, model::Model};
//!
//! fn there_and_back(model: &Model) -> Result<Bake, BakeError> {
//!     let bytes = bake::bake(model, &BakeOptions::default(), |_, _| ControlFlow::Continue(()))?.to_bytes();
//!     let table = Bake::from_bytes(&bytes)?;
//!     bake::verify(&table, model)?;
//!     Ok(table)
//! }
//! ```

#![doc(alias("PVS", "precomputed visibility"))]

mod bits;
mod boxes;
pub(crate) mod fingerprint;
mod fuse;
mod gather;
mod occluder;
mod open;
mod options;
mod plan;
mod polygons;
mod portals;
mod strips;
mod survey;
mod table;
mod umbra;

use std::ops::ControlFlow;

pub use options::BakeOptions;

use crate::core::cells::error::BakeError;
use crate::core::cells::{Bake, Shifted};
use crate::model::Model;

/// Bakes a scene, on every core under the `parallel` feature. The result does not depend on how many
/// there are.
///
/// `progress` is called on this thread with the cells done and the cells in all, and may break to
/// cancel.
///
/// # Errors
/// If the options make no sense, an index in the model is out of range, the table would be too
/// large, or `progress` cancels.
pub fn bake(
    model: &Model,
    options: &BakeOptions,
    progress: impl FnMut(u64, u64) -> ControlFlow<()>,
) -> Result<Bake, BakeError> {
    gather::check_indices(model)?;
    if !model.origin.is_finite() {
        return Err(BakeError::Invalid("the model's origin is not finite".into()));
    }
    let grid = plan::grid(model, options)?;
    let scene = gather::Scene::new(model, options, &grid);
    let now = fingerprint::of(model);
    let shifted =
        model.shift().map(|origin| Shifted { origin, rounded: rounded(model, now).unwrap_or_default() });
    Ok(Bake { shifted, ..table::fill(&scene, grid, now, options, progress)? })
}

/// The fingerprint of the same scene in its file's coordinates, if that is known.
fn rounded(model: &Model, now: [u64; 3]) -> Option<[u64; 3]> {
    if model.shift().is_none() {
        return Some(now);
    }
    model.rounded.filter(|rounded| rounded.of == now).map(|rounded| rounded.fingerprint)
}

/// Checks that a bake was made from this scene. Only what bears on sight counts: new colours, names
/// or cameras, or the same triangles in another order, leave a bake current.
///
/// # Errors
/// [`BakeError::Foreign`] or [`BakeError::Stale`].
pub fn verify(bake: &Bake, model: &Model) -> Result<(), BakeError> {
    let now = fingerprint::of(model);
    let (then, now) = match bake.shifted {
        shifted if shifted.map(|shifted| shifted.origin) == model.shift() => (bake.fingerprint, now),
        // They are measured from different points, so both are compared in the file's coordinates.
        shifted => match rounded(model, now) {
            Some(rounded) => (shifted.map_or(bake.fingerprint, |shifted| shifted.rounded), rounded),
            None => return Err(BakeError::Stale("position")),
        },
    };
    let [meshes, instances, markup] = [0, 1, 2].map(|part| now[part] != then[part]);
    let (baked, found) = (bake.instances(), model.placements.len());
    match (meshes, instances || baked != found, markup) {
        (true, true, _) => Err(BakeError::Foreign { baked, found }),
        (true, false, _) => Err(BakeError::Stale("meshes or materials")),
        (false, true, _) => Err(BakeError::Stale("instances")),
        (false, false, true) => Err(BakeError::Stale("markup or choice of meshes")),
        (false, false, false) => Ok(()),
    }
}
