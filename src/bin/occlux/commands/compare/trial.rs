//! One comparison, from setting the scene up to its verdict. The command and the viewer both run this.

use occlux::headless::{Canvas, Gpu};
use occlux::{Camera, Mode, Settings};
use serde_json::Value;
use web_time::{Duration, Instant};

use super::exhibits::Exhibits;
use super::findings::{Contender, Findings, Row};
use super::{json, page, verdict};
use crate::cli::args::DrawOptions;
use crate::cli::failure::Failure;
use crate::cli::route::Route;
use crate::cli::setup::{self, Setup};
use crate::cli::source::Source;
use crate::commands::measure::Bench;
use crate::commands::measure::pace::Watcher;

/// `ideal` needs a second copy of the scene on the GPU, so for a larger one it runs only when asked for.
const MOST_BYTES_TO_COPY: u64 = if cfg!(target_family = "wasm") { 1 << 28 } else { 1 << 30 };

/// What to compare, and how.
#[derive(clap::Args)]
pub struct Request {
    /// Modes as for `render`, and ideal: only the clusters that own a pixel are drawn, at no culling cost
    /// [default: frustum,proxy,hybrid, with ideal for the verdict]
    #[arg(long, value_name = "MODE,...", value_delimiter = ',')]
    cull: Vec<Contender>,
    /// Also time each GPU pass, in a run of its own
    #[arg(long)]
    passes: bool,
    /// Only time. Pictures are not checked, and ideal is not available
    #[arg(long)]
    no_check: bool,
    #[arg(skip)]
    pub wants_page: bool,
    #[command(flatten)]
    pub options: DrawOptions,
}

impl Request {
    /// One mode against the frustum alone.
    pub fn against_frustum(settings: Settings, options: DrawOptions) -> Self {
        let mut cull = vec![Mode::Frustum.into(), settings];
        cull.dedup();
        let cull = cull.into_iter().map(Contender::from).collect();
        Self { cull, passes: false, no_check: false, wants_page: false, options }
    }

    fn contenders(&self) -> Vec<Contender> {
        let usual = [Mode::Frustum, Mode::Proxy, Mode::Hybrid].map(|mode| Settings::from(mode).into());
        if self.cull.is_empty() { usual.into() } else { self.cull.clone() }
    }

    /// The settings of each contender but `ideal`.
    fn modes(&self) -> Vec<Settings> {
        self.contenders().iter().filter_map(|each| Some(self.options.settings(each.settings?))).collect()
    }

    fn asks_ideal(&self) -> bool {
        self.cull.iter().any(|each| each.settings.is_none())
    }
}

/// A scene that is on the GPU and ready to be measured.
pub struct Trial {
    request: Request,
    gpu: Gpu,
    source: Source,
    route: Route,
    cameras: Vec<Camera>,
    canvas: Canvas,
    main: Setup,
    ideal: Option<Setup>,
    load_time: Duration,
    route_time: Duration,
}

pub struct Outcome {
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "the command prints it with the table"))]
    pub verdict: Vec<String>,
    pub json: Value,
    /// The HTML report, if it was wanted.
    pub page: Option<String>,
    /// Whether an exact mode that was asked for changed the picture.
    pub breaks_promise: bool,
}

impl Trial {
    /// `start` is when loading began.
    pub fn prepare(
        mut request: Request,
        gpu: Gpu,
        mut source: Source,
        start: Instant,
    ) -> Result<Self, Failure> {
        request.options = request.options.as_viewed(&gpu);
        let (options, before_route) = (&request.options, Instant::now());
        let (route, cameras) = Route::with_cameras(&source, options)?;
        let route_time = before_route.elapsed();
        let bake = setup::read_bake(&source, options)?;
        request.modes().iter().try_for_each(|settings| setup::check_filters(&source, options, settings))?;
        if request.asks_ideal() && request.no_check {
            return Err(Failure::input(
                "ideal draws what the checked pictures show, so it does not go with --no-check",
            ));
        }
        let (canvas, main) = (options.canvas(&gpu)?, Setup::new(&gpu, &mut source, options, bake)?);
        let load_time = start.elapsed() - route_time;

        let renderer = &main.renderer;
        let held = [renderer.culler().memory(), renderer.mesh_memory(), renderer.material_memory()];
        let wants_ideal = (request.cull.is_empty() || request.wants_page)
            && !request.no_check
            && held.iter().map(|memory| memory.held).sum::<u64>() <= MOST_BYTES_TO_COPY;
        let second = || Setup::new(&gpu, &mut source.reloaded()?, options, None);
        let ideal = if request.asks_ideal() {
            Some(second()?)
        } else {
            wants_ideal.then(second).and_then(Result::ok)
        };
        Ok(Self { request, gpu, source, route, cameras, canvas, main, ideal, load_time, route_time })
    }

    /// `found` has the figures before the page is made, so that a fault in that does not take them with it.
    pub async fn run(
        self,
        watcher: &dyn Watcher,
        found: impl FnOnce(&Findings<'_>) -> Result<(), Failure>,
    ) -> Result<Outcome, Failure> {
        let Self { request, gpu, source, route, cameras, canvas, main, ideal, load_time, route_time } = self;
        let bench = |setup| Bench { gpu: &gpu, canvas: &canvas, setup, cameras: &cameras, watcher };
        let (mut main, about) = (bench(main), |error| Failure::from(error).about(&source.name));
        let (rows, visible) = measure(&request, &source, &mut main, ideal.map(bench)).await.map_err(about)?;

        let doubts_markup = rows.iter().any(|row| row.trusts_markup() && row.breaks_promise());
        let markup_faults =
            if doubts_markup { occlux::check::check(&source.model, &mut |_| {}).faults } else { Vec::new() };
        let findings = Findings {
            source: &source,
            options: &request.options,
            route,
            rows,
            markup_faults,
            adapter: gpu.name(),
            is_software: gpu.is_software(),
            visible,
            load_time,
            route_time,
            culler_bytes: main.setup.renderer.culler().memory().held,
        };
        found(&findings)?;

        let mut page = None;
        if request.wants_page {
            let exhibits = Exhibits::gather(&mut main, &findings).await.map_err(about)?;
            let unwritten = |error| Failure::input(format!("the report could not be made: {error}"));
            page = Some(page::write(&findings, &exhibits).map_err(unwritten)?);
        }
        let breaks_promise = findings.rows.iter().any(|row| row.is_asked && row.breaks_promise());
        Ok(Outcome { verdict: verdict::of(&findings), json: json::of(&findings), page, breaks_promise })
    }
}

/// A row for each contender, and the mean number of instances that show if pictures are checked.
async fn measure<'a>(
    request: &Request,
    source: &Source,
    main: &mut Bench<'a>,
    mut ideal: Option<Bench<'a>>,
) -> Result<(Vec<Row>, Option<f64>), occlux::Error> {
    let modes = request.modes();
    let checked = if request.no_check { None } else { Some(main.check(source, &modes).await?) };
    let (mut runs, (ideal_run, ideal_difference)) = main.time(&modes, ideal.as_mut()).await?;
    for (&settings, run) in modes.iter().zip(&mut runs).filter(|_| request.passes) {
        main.time_passes(settings, run).await?;
    }

    let unasked = (ideal.is_some() && !request.asks_ideal()).then(|| (Contender::ideal(), false));
    let mut measured = runs.into_iter().enumerate();
    let row =
        |(contender, is_asked): (Contender, bool)| match contender.settings.and_then(|_| measured.next()) {
            Some((index, run)) => {
                let difference = checked.as_ref().map(|checked| checked.differences[index]);
                let worst_frame = checked.as_ref().and_then(|checked| checked.worst_frames[index].clone());
                Row { contender, is_asked, run, difference, worst_frame }
            }
            None => Row {
                contender,
                is_asked,
                run: ideal_run.clone(),
                difference: Some(ideal_difference),
                worst_frame: None,
            },
        };
    let rows =
        request.contenders().into_iter().map(|contender| (contender, true)).chain(unasked).map(row).collect();
    let visible =
        checked.map(|checked| checked.visible.iter().sum::<usize>() as f64 / main.cameras.len() as f64);
    Ok((rows, visible))
}
