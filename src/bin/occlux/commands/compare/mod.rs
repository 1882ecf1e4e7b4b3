//! `occlux compare`: each mode's cost, and whether its picture is right.

mod chart;
mod exhibits;
mod findings;
mod json;
mod page;
mod plan;
mod table;
pub mod trial;
mod verdict;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use occlux::import::escaped;
use web_time::Instant;

use self::trial::{Request, Trial};
use super::measure::pace::Terminal;
use crate::cli::args::SCENE_HELP;
use crate::cli::failure::{FOUND_FAULTS, Failure};
use crate::cli::{output, setup};

#[derive(clap::Args)]
pub struct CompareArgs {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also write one HTML page: the verdict, frame times, a plan, pictures and the meshes that waste the most
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Use a device with WebGPU's default limits and no optional feature
    #[arg(long)]
    baseline: bool,
    #[command(flatten)]
    request: Request,
}

pub fn run(
    CompareArgs { scene, json, report, baseline, mut request }: CompareArgs,
) -> Result<ExitCode, Failure> {
    report.as_deref().map_or(Ok(()), output::check_writable)?;
    let start = Instant::now();
    let (gpu, source) = setup::open(&scene, &request.options, baseline)?;
    source.protect(&report, request.options.inputs())?;
    request.wants_page = report.is_some();
    run_and_print(Trial::prepare(request, gpu, source, start)?, json, report.as_deref())
}

pub fn run_and_print(trial: Trial, as_json: bool, report: Option<&Path>) -> Result<ExitCode, Failure> {
    let terminal = Terminal::default();
    let outcome = pollster::block_on(
        trial.run(&terminal, |findings| if as_json { Ok(()) } else { table::print(findings) }),
    )?;
    if let Some((path, page)) = report.zip(outcome.page) {
        output::write(path, page.as_bytes())?;
        output::note(format_args!("Wrote {}", escaped(&path.to_string_lossy())));
    }
    if as_json {
        output::print(outcome.json)?;
    }
    Ok(if outcome.breaks_promise { FOUND_FAULTS.into() } else { ExitCode::SUCCESS })
}
