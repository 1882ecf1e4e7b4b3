//! `occlux compare`: each mode's cost, and whether its picture is right.

mod chart;
mod exhibits;
mod findings;
mod json;
mod page;
mod plan;
mod table;
mod verdict;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use occlux::Mode;
use occlux::headless::Gpu;
use occlux::import::escaped;

use self::exhibits::Exhibits;
use self::findings::{Contender, Findings, Row};
use super::measure::Bench;
use crate::cli::args::{DrawOptions, SCENE_HELP, ViewArgs};
use crate::cli::failure::{FOUND_FAULTS, Failure};
use crate::cli::output;
use crate::cli::route::Route;
use crate::cli::setup::{self, Setup};
use crate::cli::source::Source;

/// `ideal` needs a second copy of the scene on the GPU, so for a larger one it runs only when asked for.
const MOST_BYTES_TO_COPY: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct CompareArgs {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    /// Modes as for `render`, and ideal: only the clusters that own a pixel are drawn, at no culling cost
    /// [default: frustum,proxy,hybrid, with ideal for the verdict]
    #[arg(long, value_name = "MODE,...", value_delimiter = ',')]
    cull: Vec<Contender>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also write one HTML page: the verdict, frame times, a plan, pictures and the meshes that waste the most
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also time each GPU pass, in a run of its own
    #[arg(long)]
    passes: bool,
    /// Only time. Pictures are not checked, and ideal is not available
    #[arg(long)]
    no_check: bool,
    /// Use a device with WebGPU's default limits and no optional feature
    #[arg(long)]
    baseline: bool,
    #[command(flatten)]
    options: DrawOptions,
}

impl CompareArgs {
    /// The viewer's mode against the frustum alone.
    pub fn of_view(args: &ViewArgs) -> Self {
        let mut cull = vec![Mode::Frustum.into(), args.cull];
        cull.dedup();
        let cull = cull.into_iter().map(Contender::from).collect();
        let (scene, options) = (args.scene.clone(), args.options.clone());
        Self {
            scene,
            cull,
            json: false,
            report: None,
            passes: false,
            no_check: false,
            baseline: false,
            options,
        }
    }

    fn contenders(&self) -> Vec<Contender> {
        let usual =
            [Mode::Frustum, Mode::Proxy, Mode::Hybrid].map(|mode| occlux::Settings::from(mode).into());
        if self.cull.is_empty() { usual.into() } else { self.cull.clone() }
    }
}

pub fn run(args: &CompareArgs) -> Result<ExitCode, Failure> {
    args.report.as_deref().map_or(Ok(()), output::check_writable)?;
    let start = Instant::now();
    let (gpu, mut source) = setup::open(&args.scene, &args.options, args.baseline)?;
    source.protect(&args.report, args.options.inputs())?;
    compare(args, &gpu, &mut source, start)
}

/// `start` is when loading began.
pub fn compare(
    args: &CompareArgs,
    gpu: &Gpu,
    source: &mut Source,
    start: Instant,
) -> Result<ExitCode, Failure> {
    let (options, contenders, before_route) = (&args.options, args.contenders(), Instant::now());
    let (route, cameras) = Route::with_cameras(source, options)?;
    let route_time = before_route.elapsed();
    let bake = setup::read_bake(source, options)?;
    let modes: Vec<_> = contenders.iter().filter_map(|each| Some(options.settings(each.settings?))).collect();
    modes.iter().try_for_each(|settings| setup::check_filters(source, options, settings))?;
    let asks_ideal = modes.len() < contenders.len();
    let allows_ideal = !args.no_check && options.shadows != Some(true);
    if asks_ideal && !allows_ideal {
        return Err(Failure::input(
            "ideal draws what the checked pictures show, so it goes with neither --no-check nor shadows",
        ));
    }
    let canvas = options.canvas(gpu)?;
    let bench = |source: &mut Source, bake| {
        Setup::new(gpu, source, options, bake).map(|setup| Bench {
            gpu,
            canvas: &canvas,
            setup,
            cameras: &cameras,
        })
    };
    let mut main = bench(source, bake)?;
    let load_time = start.elapsed() - route_time;

    let renderer = &main.setup.renderer;
    let held = [renderer.culler().memory(), renderer.mesh_memory(), renderer.material_memory()];
    let wants_ideal = (args.cull.is_empty() || args.report.is_some())
        && held.iter().map(|memory| memory.held).sum::<u64>() <= MOST_BYTES_TO_COPY;
    let second = || bench(&mut source.reloaded()?, None);
    let mut ideal = if asks_ideal {
        Some(second()?)
    } else {
        (wants_ideal && allows_ideal).then(second).and_then(Result::ok)
    };

    let about = |error| Failure::from(error).about(&source.name);
    let checked = (!args.no_check).then(|| main.check(source, &modes)).transpose().map_err(about)?;
    let (mut runs, (ideal_run, ideal_difference)) = main.time(&modes, ideal.as_mut()).map_err(about)?;
    if args.passes {
        let mut pairs = modes.iter().zip(&mut runs);
        pairs.try_for_each(|(&settings, run)| main.time_passes(settings, run)).map_err(about)?;
    }

    let unasked = (ideal.take().is_some() && !asks_ideal).then(|| (Contender::ideal(), false));
    let mut measured = runs.into_iter().enumerate();
    let row = |(contender, is_asked): (Contender, bool)| {
        let (run, difference) = match contender.settings.and_then(|_| measured.next()) {
            Some((index, run)) => (run, checked.as_ref().map(|checked| checked.differences[index])),
            None => (ideal_run.clone(), Some(ideal_difference)),
        };
        Row { contender, is_asked, run, difference }
    };
    let rows: Vec<_> =
        contenders.into_iter().map(|contender| (contender, true)).chain(unasked).map(row).collect();
    let doubts_markup = rows.iter().any(|row| row.trusts_markup() && row.breaks_promise());
    let markup_faults =
        if doubts_markup { occlux::check::check(&source.model, &mut |_| {}).faults } else { Vec::new() };
    let findings = Findings {
        source,
        options,
        route,
        rows,
        markup_faults,
        adapter: gpu.name(),
        is_software: gpu.is_software(),
        visible: checked.map(|checked| checked.visible.iter().sum::<usize>() as f64 / cameras.len() as f64),
        load_time,
        route_time,
        culler_bytes: main.setup.renderer.culler().memory().held,
    };

    // The figures come first, so that a page that cannot be written does not take them with it.
    if !args.json {
        table::print(&findings)?;
    }
    if let Some(path) = &args.report {
        let exhibits = Exhibits::gather(&mut main, &findings).map_err(about)?;
        let page = page::write(&findings, &exhibits).map_err(|error| Failure::in_file(path, error))?;
        output::write(path, page.as_bytes())?;
        output::note(format_args!("Wrote {}", escaped(&path.to_string_lossy())));
    }
    if args.json {
        output::print(json::of(&findings))?;
    }
    let fails = findings.rows.iter().any(|row| row.is_asked && row.breaks_promise());
    Ok(if fails { FOUND_FAULTS.into() } else { ExitCode::SUCCESS })
}
