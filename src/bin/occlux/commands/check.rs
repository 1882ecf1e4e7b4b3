//! `occlux check`: markup that is not true.

use std::path::PathBuf;
use std::process::ExitCode;

use occlux::check::{Fault, check};
use occlux::model::Model;
use serde_json::json;

use crate::cli::args::{Assets, SCENE_HELP};
use crate::cli::failure::{FOUND_FAULTS, Failure};
use crate::cli::output::{self, Progress, count};
use crate::cli::source::Source;

#[derive(clap::Args)]
pub struct CheckArgs {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    #[command(flatten)]
    assets: Assets,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &CheckArgs) -> Result<ExitCode, Failure> {
    let model = Source::open_to_survey(&args.scene, &args.assets.load_options())?.model;
    let mut progress = Progress::new("checking");
    let report = check(&model, &mut |share| progress.set(share));
    drop(progress);

    if args.json {
        let list = |faults: &[Fault]| faults.iter().map(|fault| to_json(fault, &model)).collect::<Vec<_>>();
        output::print(json!({ "faults": list(&report.faults), "warnings": list(&report.warnings) }))?;
    } else {
        for fault in report.faults.iter().chain(&report.warnings) {
            let level = if fault.kind.is_warning() { "warning" } else { "fault" };
            let name = if fault.name.is_empty() { String::new() } else { format!(" {:?}", fault.name) };
            output::print(format_args!("{level}: node {}{name}: {}", fault.node, fault.message))?;
        }
        let [occluders, rooms, portals, faults, warnings] = [
            model.occluders.len(),
            model.rooms.len(),
            model.portals.len(),
            report.faults.len(),
            report.warnings.len(),
        ]
        .map(count);
        output::print(format_args!(
            "Occluders {occluders}, rooms {rooms}, portals {portals}. Faults {faults}, warnings {warnings}."
        ))?;
    }
    Ok(if report.faults.is_empty() { ExitCode::SUCCESS } else { FOUND_FAULTS.into() })
}

fn to_json(fault: &Fault, model: &Model) -> serde_json::Value {
    json!({
        "node": fault.node,
        "name": fault.name,
        "kind": fault.kind.as_str(),
        "message": fault.message,
        "position": fault.position.map(|position| model.in_file(position).to_array()),
        "distance": fault.distance,
        "suggestion": fault.suggestion.as_ref().map(|fit| json!({ "center": model.in_file(fit.center).to_array(), "halfExtents": fit.half_extents.to_array() })),
    })
}
