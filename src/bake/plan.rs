//! Lays out the grid, and refuses one that would be too large before any work is done.

use glam::DVec3;

use super::options::BakeOptions;
use crate::core::bounds::Aabb;
use crate::core::cells::error::BakeError;
use crate::core::cells::grid::Grid;
use crate::model::Model;

/// The most cells in a bake.
const MOST_CELLS: f64 = (1 << 24) as f64;
/// The bytes that a cell takes in memory besides its record.
pub(super) const CELL_BYTES: u64 = 16;
/// A set is expected to take one byte for this many of the scene's instances.
const INSTANCES_PER_BYTE: f64 = 64.0;

pub(super) fn grid(model: &Model, options: &BakeOptions) -> Result<Grid, BakeError> {
    let invalid = |message: String| Err(BakeError::Invalid(message));
    let cell_size = options.cell_size;
    if !(cell_size.is_normal() && cell_size > 0.0) {
        return invalid(format!("the cell size must be a positive number, not {cell_size}"));
    }
    // Half the diagonal of the near rectangle is 0.12 for a 60 degree, 16:9 lens with its near plane at 0.1.
    let margin = options.margin.unwrap_or((cell_size / 32.0).max((cell_size / 4.0).min(0.15)));
    if !(0.0..f32::MAX).contains(&margin) {
        return invalid(format!("the margin must be zero or a positive number, not {margin}"));
    }
    if options.region.is_none() && model.placements.is_empty() {
        return invalid("the scene has no instances, so there is nothing to bake".into());
    }
    let region = options.region.unwrap_or_else(|| model.bounds());
    if let Err(cause) = region.validate().and_then(|()| region.grown(margin).validate()) {
        return invalid(format!("the region cannot be baked: {cause}"));
    }
    let counts = counts(region, cell_size);
    let per_cell = CELL_BYTES as f64 + model.placements.len() as f64 / INSTANCES_PER_BYTE;
    let cells = counts.element_product();
    if cells > MOST_CELLS || cells * per_cell > options.memory_limit as f64 {
        return Err(too_large(region, options, per_cell));
    }
    Ok(Grid { region, cell_size, margin, counts: counts.as_uvec3() })
}

/// The error for a table whose cells take `per_cell` bytes each, with a round size that would fit.
pub(super) fn too_large(region: Aabb, options: &BakeOptions, per_cell: f64) -> BakeError {
    let limit = (options.memory_limit as f64).min(MOST_CELLS * per_cell);
    let needed = |cell_size| counts(region, cell_size).element_product() * per_cell;
    let decade = options.cell_size.log10().floor() as i32;
    let steps = |power| [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0].map(|step| (step * 10_f64.powi(power)) as f32);
    let mut sizes = (decade..38).flat_map(steps).filter(|&size| size > options.cell_size);
    match sizes.find(|&size| needed(size) <= limit) {
        Some(fits) => BakeError::TooLarge {
            cell_size: options.cell_size,
            needed: needed(options.cell_size) as u64,
            limit: limit as u64,
            fits,
        },
        None => BakeError::Invalid(format!("a memory limit of {limit} bytes is too small for even one cell")),
    }
}

fn counts(region: Aabb, cell_size: f32) -> DVec3 {
    // A last cell that would be only a rounding error wide is left to its neighbour.
    ((region.max.as_dvec3() - region.min.as_dvec3()) / f64::from(cell_size) - 1e-3).ceil().max(DVec3::ONE)
}
