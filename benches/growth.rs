//! Times `hybrid` on a scene, and on that scene with copies all round it, at sizes that no file could hold.
//!
//! The two take turns frame by frame along one path, with the lens and size of `occlux compare` and flat shading.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use occlux::glam::{Affine3A, vec3};
use occlux::headless::{Canvas, Gpu, Picture};
use occlux::model::{Model, Proxies};
use occlux::{Camera, Mode, RenderView, Renderer, Shading, import};

type Outcome<T> = Result<T, Box<dyn Error>>;

const SIZE: [u32; 2] = [1280, 720];

#[derive(Parser)]
#[command(name = "growth", about = "Times a scene alone, and among copies of itself")]
struct Args {
    /// A .gltf or .glb file
    #[arg(requires = "path")]
    scene: Option<PathBuf>,
    /// Its camera path
    path: Option<PathBuf>,
    /// Copies along each side of the square
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(i32).range(1..=1000))]
    side: i32,
    /// Also compare these poses of the large scene with the frustum's picture, counted from 0
    #[arg(long, value_delimiter = ',')]
    check: Vec<usize>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// The model's placements and occluders on a square grid, with the original in the middle.
fn tiled(model: &Model, side: i32) -> Model {
    let (mut all, size) = (model.clone(), model.bounds().half_extents() * 2.0);
    let nodes = model.placements.iter().map(|placed| placed.node);
    let nodes = nodes.chain(model.occluders.iter().map(|mark| mark.node)).max().map_or(0, |last| last + 1);
    let cells = (0..side * side).map(|cell| (cell % side - side / 2, cell / side - side / 2));
    for (copy, (x, z)) in (1..).zip(cells.filter(|&cell| cell != (0, 0))) {
        let shift = Affine3A::from_translation(size * vec3(x as f32, 0.0, z as f32));
        for mut placed in model.placements.iter().copied() {
            (placed.node, placed.transform) = (placed.node + copy * nodes, shift * placed.transform);
            all.placements.push(placed);
        }
        for mut mark in model.occluders.iter().copied() {
            (mark.node, mark.transform) = (mark.node + copy * nodes, shift * mark.transform);
            all.occluders.push(mark);
        }
    }
    all
}

struct Stage {
    renderer: Renderer,
    view: RenderView,
    instances: usize,
    milliseconds: Vec<f64>,
}

impl Stage {
    fn new(gpu: &Gpu, model: &Model) -> Outcome<Self> {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        renderer.lighting_mut().shading = Shading::Flat;
        let instances = model.stage(&mut renderer, Proxies::Both)?.instances.len();
        Ok(Self {
            view: RenderView::new(&renderer, Mode::Hybrid),
            renderer,
            instances,
            milliseconds: Vec::new(),
        })
    }

    fn time(&mut self, gpu: &Gpu, canvas: &Canvas, camera: &Camera) -> Outcome<()> {
        let (start, mut encoder) = (Instant::now(), gpu.encoder());
        self.renderer.render(&mut encoder, &mut self.view, camera, &canvas.target())?;
        gpu.finish(encoder)?;
        self.milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
        Ok(())
    }

    fn picture(&mut self, gpu: &Gpu, canvas: &Canvas, camera: &Camera, mode: Mode) -> Outcome<Picture> {
        self.view.settings_mut().mode = mode;
        let mut encoder = gpu.encoder();
        self.renderer.render(&mut encoder, &mut self.view, camera, &canvas.target_with_ids())?;
        Ok(canvas.read(encoder)?)
    }
}

fn run(args: &Args) -> Outcome<()> {
    // `cargo bench` and `cargo test` name no scene.
    let (Some(scene), Some(path)) = (&args.scene, &args.path) else { return Ok(()) };
    let (model, gpu) = (import::load(scene)?, Gpu::new()?);
    let aspect = SIZE[0] as f32 / SIZE[1] as f32;
    let cameras = (import::read_path(path, &model)?.iter())
        .map(|pose| Camera::look_at(pose.eye, pose.target, 60f32.to_radians(), aspect, 0.1))
        .collect::<Result<Vec<_>, _>>()?;
    let canvas = Canvas::new(&gpu, SIZE[0], SIZE[1])?;
    let mut stages = [Stage::new(&gpu, &model)?, Stage::new(&gpu, &tiled(&model, args.side))?];

    // The first walk only warms up.
    for _ in 0..2 {
        stages.iter_mut().for_each(|stage| stage.milliseconds.clear());
        for camera in &cameras {
            stages.iter_mut().try_for_each(|stage| stage.time(&gpu, &canvas, camera))?;
        }
    }
    println!("{}\n\n| Instances | Median ms | Worst ms | Scene's bytes for each | View's |", gpu.name());
    println!("|--:|--:|--:|--:|--:|");
    for Stage { renderer, view, instances, milliseconds } in &mut stages {
        milliseconds.sort_by(f64::total_cmp);
        let (median, worst) = (milliseconds[milliseconds.len() / 2], milliseconds[milliseconds.len() - 1]);
        let [shared, own] = [renderer.culler().memory().held, view.memory().for_scene]
            .map(|bytes| bytes as f64 / *instances as f64);
        println!("| {instances} | {median:.1} | {worst:.1} | {shared:.1} | {own:.1} |");
    }
    for &pose in &args.check {
        let camera = cameras.get(pose).ok_or_else(|| format!("the path has no pose {pose}"))?;
        let culled = stages[1].picture(&gpu, &canvas, camera, Mode::Hybrid)?;
        let wrong = culled.compare(&stages[1].picture(&gpu, &canvas, camera, Mode::Frustum)?).wrong;
        println!("Pose {pose} has {wrong} wrong pixels.");
    }
    Ok(())
}

fn main() -> ExitCode {
    run(&Args::parse())
        .inspect_err(|error| eprintln!("growth: {error}"))
        .map_or(ExitCode::from(2), |()| ExitCode::SUCCESS)
}
