//! Surveys the cells, a round at a time, and puts their records together.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU32, Ordering};

#[cfg(feature = "parallel")]
use rayon::prelude::*;

use super::gather::Scene;
use super::open::OpenSpace;
use super::options::BakeOptions;
use super::plan;
use super::survey::Surveyor;
use crate::core::cells::error::BakeError;
use crate::core::cells::grid::Grid;
use crate::core::cells::{Bake, record};
use crate::core::rooms::block::Block;
use crate::model::{Model, fingerprint};

/// The cells for each thread between two calls of the progress callback.
const ROUND: u32 = 16;

pub(super) fn fill(
    scene: &Scene,
    grid: Grid,
    model: &Model,
    options: &BakeOptions,
    mut progress: impl FnMut(u64, u64) -> ControlFlow<()>,
) -> Result<Bake, BakeError> {
    #[cfg(feature = "parallel")]
    let threads = rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    let threads = 1;
    let mut surveyors: Vec<_> = (0..threads).map(|_| Surveyor::new(scene)).collect();
    let order = [&scene.targets.order[..], &scene.constant].concat();
    let mut bake = Bake {
        fingerprint: fingerprint::of(model),
        origin: model.origin,
        grid,
        order,
        solids: Vec::new(),
        records: Vec::new(),
        starts: Vec::new(),
    };
    let mut listed = HashMap::new();
    loop {
        let done = bake.starts.len() as u64;
        if progress(done, grid.len()).is_break() {
            return Err(BakeError::Cancelled);
        }
        if done == grid.len() {
            bake.records.shrink_to_fit();
            return Ok(bake);
        }
        let cells = done as u32..(done as u32 + ROUND * threads as u32).min(grid.len() as u32);
        for (_, open, runs) in survey_round(&mut surveyors, scene, &grid, cells) {
            let mut list = |solid: Block| {
                bake.solids.push(solid);
                bake.solids.len() as u32 - 1
            };
            let shared = |(occluder, solid)| *listed.entry(occluder).or_insert_with(|| list(solid));
            let mut solids: Vec<u32> = open.solids.into_iter().map(shared).collect();
            solids.extend(open.buried.into_iter().map(|part| list(part.into())));
            bake.starts.push(bake.records.len());
            record::write_solids(&mut bake.records, &solids);
            record::write_runs(&mut bake.records, &runs);
        }
        // The plan rested on a guess at the size of a set.
        let cells = bake.starts.len() as u64;
        let bytes = (bake.records.len() + size_of_val(&bake.solids[..])) as u64 + cells * plan::CELL_BYTES;
        if bytes > options.memory_limit {
            return Err(plan::too_large(grid.region, options, bytes as f64 / cells as f64));
        }
    }
}

/// The open space and the set of each of the cells, in order.
fn survey_round(
    surveyors: &mut [Surveyor],
    scene: &Scene,
    grid: &Grid,
    cells: Range<u32>,
) -> Vec<(u32, OpenSpace, Vec<Range<u32>>)> {
    let next = AtomicU32::new(cells.start);
    let work = |surveyor: &mut Surveyor| {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|cell| cells.contains(cell));
        let survey = |cell| {
            let open = OpenSpace::new(scene, grid.reach(cell), grid.region);
            let runs = surveyor.survey(&open);
            (cell, open, runs)
        };
        std::iter::from_fn(claim).map(survey).collect::<Vec<_>>()
    };
    #[cfg(feature = "parallel")]
    let surveyors = surveyors.par_iter_mut();
    #[cfg(not(feature = "parallel"))]
    let surveyors = surveyors.iter_mut();
    let mut results: Vec<_> = surveyors.flat_map(work).collect();
    results.sort_unstable_by_key(|result| result.0);
    results
}
