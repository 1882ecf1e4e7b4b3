//! Finds markup that would hide things that can be seen, from the geometry and not from any camera.
//!
//! ```
//! let report = occlux::check::check(&occlux::scenes::train(), &mut |_| {});
//! assert!(report.faults.is_empty());
//! ```

mod checker;
mod facet;
mod fault;
mod fit;
mod overhang;
mod rooms;
mod solids;
mod survey;
mod zone;

pub use checker::Checker;
pub use fault::{Fault, FaultKind, Suggestion};
pub use overhang::Overhang;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::model::Model;

/// All that is wrong with a model's markup: occluders first, then portals, then rooms, each in the
/// model's order.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Markup that is untrue or cannot be used.
    pub faults: Vec<Fault>,
    /// Markup that is probably a slip: those kinds for which [`FaultKind::is_warning`] holds.
    pub warnings: Vec<Fault>,
}

/// Checks every occluder, portal and room against the model's opaque, rigid meshes where they stand.
///
/// `progress` is told the share done, which rises from 0 to 1, on the calling thread. With the
/// `parallel` feature the work is spread over every core, and the report is the same.
pub fn check(model: &Model, progress: &mut dyn FnMut(f32)) -> Report {
    progress(0.0);
    let (occluders, portals) = (model.occluders.len(), model.portals.len());
    let total = occluders + portals + model.rooms.len();
    let mut report = Report::default();
    if total == 0 {
        progress(1.0);
        return report;
    }
    let (checker, plan) = (Checker::new(model), rooms::Plan::new(model));
    let judge = |mark: usize| match mark.checked_sub(occluders) {
        None => checker.occluder(model, &model.occluders[mark]),
        Some(portal) if portal < portals => plan.portal(portal),
        Some(room) => plan.room(&checker.solids, room - portals),
    };
    let batch = total.div_ceil(100).max(16);
    for start in (0..total).step_by(batch) {
        let end = total.min(start + batch);
        let marks = start..end;
        #[cfg(feature = "parallel")]
        let marks = marks.into_par_iter();
        for fault in marks.map(judge).collect::<Vec<_>>().into_iter().flatten() {
            if fault.kind.is_warning() { &mut report.warnings } else { &mut report.faults }.push(fault);
        }
        progress(end as f32 / total as f32);
    }
    report
}
