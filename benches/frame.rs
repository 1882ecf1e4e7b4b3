//! The time of a whole frame in each mode, from recording until the GPU is idle, on the tours of the
//! built-in scenes with flat shading.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use occlux::headless::{Canvas, Gpu};
use occlux::model::{Model, Proxies};
use occlux::{Camera, Error, RenderView, Renderer, Settings, Shading, scenes};

const WIDTH: u32 = 1280;
const HEIGHT: u32 = 720;
const MODES: [&str; 5] = ["off", "frustum", "proxy", "hybrid", "late"];
/// For scenes with rooms.
const PORTAL_MODES: [&str; 2] = ["portal", "portal+hybrid"];

fn tour(criterion: &mut Criterion, gpu: &Gpu, name: &str, model: &Model) -> Result<(), Error> {
    let canvas = Canvas::new(gpu, WIDTH, HEIGHT)?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    renderer.lighting_mut().shading = Shading::Flat;
    model.stage(&mut renderer, Proxies::Both)?;
    let cameras: Vec<_> = (model.tour.iter())
        .map(|pose| {
            Camera::look_at(pose.eye, pose.target, 60_f32.to_radians(), WIDTH as f32 / HEIGHT as f32, 0.1)
        })
        .collect::<Result<_, _>>()?;

    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for mode in MODES.into_iter().chain(PORTAL_MODES.into_iter().filter(|_| !model.rooms.is_empty())) {
        let mut view = RenderView::new(&renderer, mode.parse::<Settings>()?);
        // Poses differ widely in cost, so each iteration walks the whole tour and reports its mean.
        let mut walk = || {
            let start = Instant::now();
            for camera in &cameras {
                let mut encoder = gpu.encoder();
                renderer
                    .render(&mut encoder, &mut view, camera, &canvas.target())
                    .expect("the frame records");
                gpu.finish(encoder).expect("the frame finishes");
            }
            start.elapsed() / cameras.len() as u32
        };
        group.bench_function(mode, |bencher| bencher.iter_custom(|tours| (0..tours).map(|_| walk()).sum()));
    }
    group.finish();
    Ok(())
}

fn main() -> Result<(), Error> {
    // `cargo bench` passes this flag and `cargo test` does not.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let gpu = Gpu::new()?;
    eprintln!("{}, {WIDTH}x{HEIGHT}", gpu.name());
    // One tour warms up, and each sample is one more.
    let least = Duration::from_millis(1);
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(least)
        .measurement_time(least)
        .configure_from_args();
    tour(&mut criterion, &gpu, "city", &scenes::city())?;
    tour(&mut criterion, &gpu, "offices", &scenes::offices())?;
    criterion.final_summary();
    Ok(())
}
