//! The textbook baseline: hardware occlusion queries on bounding boxes, read a frame late.
//!
//! Each frame draws what passed the last frame's queries, shrinks its depth to a quarter of the
//! resolution, and queries boxes against that. Occlux's renderer does the drawing, with flat shading,
//! so only the culling differs from `occlux compare`. Prints one JSON object.

mod batches;
mod boxes;

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use occlux::headless::{Canvas, Gpu};
use occlux::model::{Model, Pose, Proxies};
use occlux::{Camera, InstanceId, Mode, RenderView, Renderer, Shading, Target, import, scenes};
use serde_json::json;

use batches::Batches;
use boxes::Queries;

type Outcome<T> = Result<T, Box<dyn Error>>;

// The defaults of `occlux compare`.
const SIZE: [u32; 2] = [1280, 720];
const FOV_Y: f32 = 60f32.to_radians();
const NEAR: f32 = 0.1;

#[derive(Parser)]
#[command(name = "queries", about = "Times hardware occlusion queries along a camera path")]
struct Args {
    /// A .gltf or .glb file, or a built-in scene
    scene: Option<PathBuf>,
    /// Camera path [default: the scene's tour]
    path: Option<PathBuf>,
    /// The most instances that share one query while they are hidden
    #[arg(long, default_value = "64")]
    batch: NonZeroUsize,
    /// Count wrong pixels at these poses only, counted from 0 [default: all]
    #[arg(long, value_delimiter = ',')]
    check: Vec<usize>,
    /// Only print the poses, six numbers a line
    #[arg(long)]
    print_path: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// The scene on the GPU, frustum-culled and nothing more.
struct Stage {
    renderer: Renderer,
    view: RenderView,
    instances: Vec<InstanceId>,
}

impl Stage {
    fn new(gpu: &Gpu, model: &Model) -> Outcome<Self> {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        renderer.lighting_mut().shading = Shading::Flat;
        let instances = model.stage(&mut renderer, Proxies::None)?.instances;
        Ok(Self { view: RenderView::new(&renderer, Mode::Frustum), renderer, instances })
    }
}

struct Baseline<'a> {
    gpu: &'a Gpu,
    stage: Stage,
    batches: Batches,
    queries: Queries,
}

struct Frame {
    milliseconds: f64,
    cpu_milliseconds: f64,
    drawn: u32,
    queries: usize,
}

impl Baseline<'_> {
    /// Runs a frame, timed as `occlux compare` does it: from the first CPU work until the GPU is idle.
    fn frame(&mut self, camera: &Camera, target: &Target<'_>) -> Outcome<Frame> {
        let start = Instant::now();
        let Stage { renderer, view, instances } = &mut self.stage;
        self.batches.take_answers(&self.queries.answers()?);
        self.batches.plan(camera, |placement, hidden| renderer.set_hidden(instances[placement], hidden))?;
        let mut encoder = self.gpu.encoder();
        renderer.render(&mut encoder, view, camera, target)?;
        self.queries.record(self.gpu, &mut encoder, camera, self.batches.asked());
        let commands = encoder.finish();
        let cpu_milliseconds = start.elapsed().as_secs_f64() * 1e3;
        self.gpu.queue.submit([commands]);
        self.gpu.wait()?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        view.poll();
        let drawn = view.counters().ok_or("a frame's counters did not come back")?.drawn;
        Ok(Frame { milliseconds, cpu_milliseconds, drawn, queries: self.batches.asked().len() })
    }

    /// Stands at the first pose until the batches have answered, and then their members.
    fn settle(&mut self, camera: &Camera, target: &Target<'_>) -> Outcome<()> {
        (0..3).try_for_each(|_| self.frame(camera, target).map(drop))
    }
}

fn load(scene: &Path) -> Outcome<Model> {
    Ok(scene.to_str().and_then(scenes::by_name).map_or_else(|| import::load(scene), Ok)?)
}

fn run(scene: &Path, args: &Args) -> Outcome<()> {
    let poses = match &args.path {
        Some(path) => import::read_path(path, &load(scene)?)?,
        None => load(scene)?.tour,
    };
    if poses.is_empty() {
        return Err("the scene has no tour, so name a camera path".into());
    }
    if args.print_path {
        for Pose { eye, target } in poses {
            println!("{} {} {} {} {} {}", eye.x, eye.y, eye.z, target.x, target.y, target.z);
        }
        return Ok(());
    }
    let aspect = SIZE[0] as f32 / SIZE[1] as f32;
    let camera = |pose: &Pose| Camera::look_at(pose.eye, pose.target, FOV_Y, aspect, NEAR);
    let cameras = poses.iter().map(camera).collect::<Result<Vec<_>, _>>()?;
    let mut checked: Vec<_> = (0..cameras.len()).collect();
    checked.retain(|pose| args.check.is_empty() || args.check.contains(pose));

    let (model, gpu) = (load(scene)?, Gpu::new()?);
    let canvas = Canvas::new(&gpu, SIZE[0], SIZE[1])?;
    let stage = Stage::new(&gpu, &model)?;
    let batches = Batches::new(&model, args.batch.get());
    let queries = Queries::new(&gpu, canvas.depth(), batches.boxes());
    let mut baseline = Baseline { gpu: &gpu, stage, batches, queries };

    let target = canvas.target();
    baseline.settle(&cameras[0], &target)?;
    let frames = cameras.iter().map(|camera| baseline.frame(camera, &target)).collect::<Outcome<Vec<_>>>()?;

    // Ids slow a frame, so pictures come from a second walk.
    let (mut reference, target) = (Stage::new(&gpu, &model)?, canvas.target_with_ids());
    let mut wrong_pixels = 0;
    baseline.settle(&cameras[0], &target)?;
    for (pose, camera) in cameras.iter().enumerate() {
        baseline.frame(camera, &target)?;
        if checked.contains(&pose) {
            let (picture, mut encoder) = (canvas.read(gpu.encoder())?, gpu.encoder());
            reference.renderer.render(&mut encoder, &mut reference.view, camera, &target)?;
            wrong_pixels += picture.compare(&canvas.read(encoder)?).wrong;
        }
    }

    let each = |of: fn(&Frame) -> f64| frames.iter().map(of).collect::<Vec<_>>();
    let ranked = |mut values: Vec<f64>, rank: usize| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
    let (times, middle) = (each(|frame| frame.milliseconds), frames.len() / 2);
    let drawn = checked.iter().map(|&pose| f64::from(frames[pose].drawn)).sum::<f64>() / checked.len() as f64;
    let report = json!({
        "adapter": gpu.name(),
        "median_ms": ranked(times.clone(), middle),
        "max_ms": ranked(times.clone(), frames.len() - 1),
        "cpu_ms": ranked(each(|frame| frame.cpu_milliseconds), middle),
        "queries": ranked(each(|frame| frame.queries as f64), middle),
        "checked_poses": checked,
        "drawn": drawn,
        "wrong_pixels": wrong_pixels,
        "frame_ms": times,
    });
    println!("{report}");
    Ok(())
}

fn main() -> ExitCode {
    let args = Args::parse();
    let Some(scene) = &args.scene else {
        println!("queries: skipped. To run it: cargo bench --bench queries -- SCENE [PATH]");
        return ExitCode::SUCCESS;
    };
    match run(scene, &args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("queries: {error}");
            ExitCode::from(2)
        }
    }
}
