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

mod boxes;
mod fuse;
mod gather;
mod occluder;
mod open;
mod options;
mod plan;
mod polygons;
mod portals;
mod ranks;
mod strips;
mod survey;
mod table;
mod umbra;

use std::ops::ControlFlow;

pub use options::BakeOptions;

use crate::core::bounds::Aabb;
use crate::core::cells::Bake;
use crate::core::cells::error::BakeError;
use crate::model::Model;
use crate::model::fingerprint::{self, Fit};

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
    table::fill(&scene, grid, model, options, progress)
}

/// Checks that a bake was made from this scene. Only what bears on sight counts: new colours, names
/// or cameras, or the same triangles in another order, leave a bake current.
///
/// # Errors
/// [`BakeError::Foreign`] or [`BakeError::Stale`].
pub fn verify(bake: &Bake, model: &Model) -> Result<(), BakeError> {
    fingerprint::fit(bake, model).map(drop)
}

/// The options that bake the same cells again, if a stored bake can hide nothing in this model. That is so
/// for a version 1 bake of a distant scene, which was made from walls that were rounded out of place.
pub fn renewal(bake: &Bake, model: &Model) -> Option<BakeOptions> {
    let Aabb { min, max } = bake.region();
    let [min, max] = [min, max].map(|corner| (corner.as_dvec3() - model.origin).as_vec3());
    (model.is_shifted && fingerprint::fit(bake, model) == Ok(Fit::Rounded)).then(|| BakeOptions {
        cell_size: bake.cell_size(),
        region: Some(Aabb::new(min, max)),
        margin: Some(bake.grid.margin),
        ..BakeOptions::default()
    })
}
