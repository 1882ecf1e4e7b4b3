//! `occlux compare`: each mode's cost, and whether its picture is right.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use occlux::headless::{Canvas, Difference, Gpu};
use occlux::import::escaped;
use occlux::{Counters, Mode, Settings};
use serde_json::{Map, Value, json};

use super::measure::{Bench, Run};
use crate::cli::args::{DrawOptions, SCENE_HELP};
use crate::cli::failure::{FOUND_FAULTS, Failure};
use crate::cli::output::{self, count};
use crate::cli::setup::{self, Setup};
use crate::cli::source::Source;

#[derive(clap::Args)]
pub struct CompareArgs {
    #[arg(help = SCENE_HELP)]
    pub scene: PathBuf,
    /// Modes as for `render`, and ideal: only the clusters that own a pixel are drawn, at no culling cost
    #[arg(long, value_name = "MODE,...", value_delimiter = ',', default_value = "frustum,proxy,hybrid")]
    pub cull: Vec<Contender>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Also time each GPU pass, in a run of its own
    #[arg(long)]
    pub passes: bool,
    /// Only time. Pictures are not checked, and ideal is not available
    #[arg(long)]
    pub no_check: bool,
    /// Use a device with WebGPU's default limits and no optional feature
    #[arg(long)]
    pub baseline: bool,
    #[command(flatten)]
    pub options: DrawOptions,
}

/// A mode under the name that the user gave it. `ideal` has no settings.
#[derive(Clone)]
pub struct Contender(pub String, pub Option<Settings>);

impl std::str::FromStr for Contender {
    type Err = occlux::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim().to_ascii_lowercase();
        let settings = (name != "ideal").then(|| name.parse()).transpose()?;
        Ok(Self(name, settings))
    }
}

struct Row {
    contender: Contender,
    run: Run,
    difference: Option<Difference>,
}

impl Row {
    /// Only `hybrid`, and `ideal` which starts from it, may show the other of two surfaces at equal depth.
    fn pixels(&self) -> Option<(u64, u64)> {
        let may_tie = self.contender.1.is_none_or(|settings| settings.mode == Mode::Hybrid);
        self.difference
            .map(|Difference { wrong, ties, .. }| if may_tie { (wrong, ties) } else { (wrong + ties, 0) })
    }

    fn breaks_promise(&self) -> bool {
        self.contender.1.is_none_or(|settings| settings.is_exact())
            && self.pixels().is_some_and(|(wrong, _)| wrong > 0)
    }

    fn mean(&self, of: impl Fn(&Counters) -> u64) -> f64 {
        self.run.counters.iter().map(of).sum::<u64>() as f64 / self.run.counters.len() as f64
    }
}

fn median(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

fn worst(times: &[f64]) -> f64 {
    times.iter().copied().fold(0.0, f64::max)
}

pub fn run(args: &CompareArgs) -> Result<ExitCode, Failure> {
    let start = Instant::now();
    compare(args, &mut Source::open(&args.scene)?, start)
}

/// `start` is when loading began.
pub fn compare(args: &CompareArgs, source: &mut Source, start: Instant) -> Result<ExitCode, Failure> {
    let options = &args.options;
    let (cameras, bake) = (source.cameras(options)?, setup::read_bake(source, options)?);
    let modes: Vec<_> =
        args.cull.iter().filter_map(|contender| Some(options.settings(contender.1?))).collect();
    modes.iter().try_for_each(|settings| setup::check_filters(source, options, settings))?;
    let has_ideal = modes.len() < args.cull.len();
    if has_ideal && (args.no_check || options.shadows == Some(true)) {
        return Err(Failure::input(
            "ideal draws what the checked pictures show, so it goes with neither --no-check nor shadows",
        ));
    }
    let gpu = setup::gpu(args.baseline)?;
    let canvas = Canvas::new(&gpu, options.size[0], options.size[1])?;
    let bench = |source: &mut Source, bake| {
        Setup::new(&gpu, source, options, bake).map(|setup| Bench {
            gpu: &gpu,
            canvas: &canvas,
            setup,
            cameras: &cameras,
        })
    };
    let mut main = bench(source, bake)?;
    let load_seconds = start.elapsed().as_secs_f64();

    let about = |error| Failure::from(error).about(&source.name);
    let mut ideal = has_ideal.then(|| bench(&mut source.reloaded()?, None)).transpose()?;
    let checked = (!args.no_check).then(|| main.check(source, &modes)).transpose().map_err(about)?;
    let (mut runs, (ideal_run, ideal_difference)) = main.time(&modes, ideal.as_mut()).map_err(about)?;
    if args.passes {
        modes
            .iter()
            .zip(&mut runs)
            .try_for_each(|(&settings, run)| main.time_passes(settings, run))
            .map_err(about)?;
    }

    let mut measured = runs.into_iter().enumerate();
    let mut rows = Vec::new();
    for contender in &args.cull {
        let (run, difference) = match contender.1.and_then(|_| measured.next()) {
            Some((index, run)) => (run, checked.as_ref().map(|checked| checked.differences[index])),
            None => (ideal_run.clone(), Some(ideal_difference)),
        };
        rows.push(Row { contender: contender.clone(), run, difference });
    }
    let visible = checked.map(|checked| checked.visible.iter().sum::<usize>() as f64 / cameras.len() as f64);

    if args.json {
        let modes: Map<_, _> = rows.iter().map(|row| (row.contender.0.clone(), to_json(row))).collect();
        output::print(json!({
            "adapter": gpu.name(), "frames": cameras.len(), "instances": source.model.placements.len(), "visible": visible,
            "load_s": load_seconds, "culler_bytes": main.setup.renderer.culler().memory().held, "modes": modes,
        }))?;
    } else {
        print_table(source, options, &gpu, &rows, visible)?;
    }
    Ok(if rows.iter().any(Row::breaks_promise) { FOUND_FAULTS.into() } else { ExitCode::SUCCESS })
}

fn to_json(row: &Row) -> Value {
    let passes: Map<_, _> =
        row.run.passes.iter().map(|(&(_, name), &time)| (name.to_owned(), time.into())).collect();
    json!({
        "median_ms": median(&row.run.frame_ms),
        "max_ms": worst(&row.run.frame_ms),
        "cpu_ms": median(&row.run.cpu_ms),
        "drawn": row.mean(|counters| counters.drawn.into()),
        "triangles": row.mean(|counters| counters.triangles),
        "clusters": row.mean(|counters| counters.clusters.into()),
        "draw_records": row.run.draw_records,
        "wrong_pixels": row.pixels().map(|(wrong, _)| wrong),
        "tie_pixels": row.pixels().map(|(_, ties)| ties),
        "stray_pixels": row.difference.map(|difference| difference.strays),
        "view_bytes": row.run.memory.map(|memory| memory.for_scene),
        "pixel_bytes": row.run.memory.map(|memory| memory.for_pixels),
        "pass_ms": passes,
        "frame_ms": row.run.frame_ms,
    })
}

fn print_table(
    source: &Source,
    options: &DrawOptions,
    gpu: &Gpu,
    rows: &[Row],
    visible: Option<f64>,
) -> Result<(), Failure> {
    let (instances, frames, [width, height]) =
        (count(source.model.placements.len()), rows[0].run.frame_ms.len(), options.size);
    output::print(format_args!(
        "{}: {instances} instances, {frames} frames at {width}x{height}",
        escaped(&source.name)
    ))?;
    output::print(format_args!(
        "{}{}\n",
        gpu.name(),
        if gpu.is_software() { " (software: a real GPU is far faster)" } else { "" }
    ))?;

    let line = |cells: [&str; 11]| {
        let [mode, median, worst, speed, cpu, drawn, triangles, records, wrong, ties, strays] = cells;
        output::print(format_args!(
            "{mode:20}{median:>10}{worst:>10}{speed:>10}{cpu:>8}{drawn:>11}{triangles:>14}{records:>9}{wrong:>14}{ties:>7}{strays:>8}"
        ))
    };
    line([
        "mode",
        "median ms",
        "worst ms",
        "speed-up",
        "CPU ms",
        "drawn",
        "triangles",
        "records",
        "wrong pixels",
        "ties",
        "strays",
    ])?;
    let base = rows.iter().find(|row| row.contender.0 == "frustum").unwrap_or(&rows[0]);
    for row in rows {
        let (time, pixels) =
            (median(&row.run.frame_ms), row.pixels().map(|(wrong, ties)| [wrong, ties].map(count)));
        let [wrong, ties] = pixels.unwrap_or(["-".into(), "-".into()]);
        line([
            &row.contender.0,
            &format!("{time:.2}"),
            &format!("{:.2}", worst(&row.run.frame_ms)),
            &format!("{:.2}x", median(&base.run.frame_ms) / time),
            &format!("{:.2}", median(&row.run.cpu_ms)),
            &count(row.mean(|counters| counters.drawn.into()).round() as u64),
            &count(row.mean(|counters| counters.triangles).round() as u64),
            &count(row.run.draw_records),
            &wrong,
            &ties,
            &row.difference.map_or("-".into(), |difference| count(difference.strays)),
        ])?;
        for (&(_, pass), time) in &row.run.passes {
            output::print(format_args!("  {pass:18}{time:>10.2} mean"))?;
        }
    }
    output::print(format_args!(
        "\nSpeed-up is against {}. Drawn and triangles are means for a frame, and records the most in one.",
        base.contender.0
    ))?;
    if let Some(visible) = visible {
        output::print(format_args!(
            "Pixels are summed over the path, against frustum. On average {visible:.0} instances show."
        ))?;
    }
    if rows.iter().any(|row| row.difference.is_some_and(|difference| difference.strays > 0)) {
        output::print(
            "Strays are pixels that the rasteriser got wrong in frustum's picture, and are no fault.",
        )?;
    }
    for row in rows.iter().filter(|row| row.breaks_promise()) {
        let trusts_markup =
            |settings: Settings| settings.mode == Mode::Proxy || settings.portals || settings.baked;
        let advice = if row.contender.1.is_some_and(trusts_markup) {
            "`occlux check` finds markup that is not true"
        } else {
            "See docs/troubleshooting.md"
        };
        output::print(format_args!("{} changed the picture. {advice}.", row.contender.0))?;
    }
    Ok(())
}
