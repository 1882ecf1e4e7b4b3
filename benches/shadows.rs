//! What shadows add to a lit frame, along a path at 1280x720.
//!
//! `cargo bench --bench shadows -- SCENE PATH DISTANCE [WALKERS [ahead]]`
//!
//! A view with shadows and one without take turns frame by frame, so that a machine whose speed drifts treats both alike.
//! Every lamp casts. Walkers are the size of a person, and move in both views' frames. They are spread over the
//! whole scene, or with `ahead` they crowd the way that the camera goes.

use std::error::Error;
use std::time::Instant;

use occlux::glam::{Affine3A, Vec2, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::model::{Pose, Proxies};
use occlux::{Aabb, Camera, Instance, InstanceId, Material, Mesh, Mode, RenderView, Renderer, import};

const WIDTH: u32 = 1280;
const HEIGHT: u32 = 720;
/// Each pose's time is its median over this many laps, after one that compiles the pipelines.
const LAPS: usize = 3;
/// How far ahead of the camera a crowd reaches, and how far a walker goes in a frame.
const WALKERS_SPREAD: f32 = 40.0;
const STEP: f32 = 0.025;

struct Walker {
    id: InstanceId,
    start: Vec3,
    step: Vec3,
}

/// They are spread over `area`, if there is one.
fn add_walkers(
    renderer: &mut Renderer,
    count: usize,
    poses: &[Pose],
    area: Option<Aabb>,
) -> Result<Vec<Walker>, occlux::Error> {
    let material = renderer.add_material(&Material::new([0.8, 0.2, 0.2, 1.0]))?;
    let mesh = renderer.add_mesh(&Mesh::cuboid(vec3(0.25, 0.9, 0.15)), material)?;
    let mut random = fastrand::Rng::with_seed(1);
    let add = |nth: usize| {
        let Pose { eye, target } = poses[nth * poses.len() / count];
        let (ahead, heading) =
            ((target - eye).with_y(0.0).normalize_or_zero(), Vec2::from_angle(random.f32() * 6.3));
        let step = vec3(heading.x, 0.0, heading.y) * STEP;
        let in_crowd = eye + ahead * (3.0 + random.f32() * WALKERS_SPREAD) + step * (2.0 / STEP);
        let anywhere = |area: Aabb| area.min + (area.max - area.min) * vec3(random.f32(), 0.0, random.f32());
        let start = area.map_or(in_crowd, anywhere).with_y(eye.y - 0.8);
        Ok(Walker {
            id: renderer.add_instance(Instance::new(mesh, Affine3A::from_translation(start)))?,
            start,
            step,
        })
    };
    (0..count).map(add).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [scene, path, distance, walkers @ ..] = &arguments[..] else {
        eprintln!("usage: cargo bench --bench shadows -- SCENE PATH DISTANCE [WALKERS [ahead]]");
        return Ok(());
    };
    let (gpu, mut model, distance) = (Gpu::new()?, import::load(scene)?, distance.parse()?);
    let (canvas, poses) = (Canvas::new(&gpu, WIDTH, HEIGHT)?, import::read_path(path, &model)?);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    model.lights.iter_mut().for_each(|mark| mark.light.casts_shadows = true);
    model.stage(&mut renderer, Proxies::Both)?;
    let (count, area) =
        (walkers.first().map_or(Ok(0), |count| count.parse())?, (walkers.len() < 2).then(|| model.bounds()));
    let walkers = add_walkers(&mut renderer, count, &poses, area)?;
    let lens = |pose: &Pose| {
        Camera::look_at(pose.eye, pose.target, 60_f32.to_radians(), WIDTH as f32 / HEIGHT as f32, 0.1)
    };
    let cameras = poses.iter().map(lens).collect::<Result<Vec<_>, _>>()?;

    // Without shadows and with them: each pose's times.
    let mut times = [(); 2].map(|()| vec![Vec::new(); poses.len()]);
    let (mut triangles, mut dispatches) = (0, [0; 2]);
    for _ in 0..=LAPS {
        let mut views = [(); 2].map(|()| RenderView::new(&renderer, Mode::Hybrid));
        // A view takes its memory in a frame that is not timed, and in which nothing casts.
        for view in &mut views {
            let mut encoder = gpu.encoder();
            view.set_shadow_layers(Some(0));
            renderer.render(&mut encoder, view, &cameras[0], &canvas.target())?;
            gpu.finish(encoder)?;
            view.set_shadow_layers(None);
            view.declare_cut();
        }
        triangles = 0;
        for (frame, camera) in cameras.iter().enumerate() {
            for (has_shadows, view) in [false, true].into_iter().zip(&mut views) {
                let lighting = renderer.lighting_mut();
                (lighting.shadow_distance, lighting.lamp_shadows) =
                    (has_shadows.then_some(distance), has_shadows);
                let (start, mut encoder, turn) = (Instant::now(), gpu.encoder(), usize::from(has_shadows));
                for walker in &walkers {
                    let place = walker.start + walker.step * (frame as f32 + 0.5 * turn as f32);
                    renderer.set_transform(walker.id, Affine3A::from_translation(place))?;
                }
                renderer.render(&mut encoder, view, camera, &canvas.target())?;
                gpu.finish(encoder)?;
                times[turn][frame].push(start.elapsed().as_secs_f64() * 1e3);
                view.poll();
                triangles += view.shadow_counters().map_or(0, |shadows| shadows.triangles);
                dispatches[turn] = view.dispatches();
            }
        }
    }

    let [without, with] = times.map(|poses| {
        let median = |mut laps: Vec<f64>| *laps[1..].select_nth_unstable_by(LAPS / 2, f64::total_cmp).1;
        let frames: Vec<_> = poses.into_iter().map(median).collect();
        [frames.iter().sum::<f64>() / frames.len() as f64, frames.into_iter().fold(0.0, f64::max)]
    });
    println!("{}", gpu.name());
    for (name, without, with) in [("mean", without[0], with[0]), ("worst", without[1], with[1])] {
        println!("{name} frame: {without:.1} ms, and {with:.1} with shadows: {:.2} times", with / without);
    }
    println!("mean shadow triangles: {}", triangles / poses.len() as u64);
    println!("dispatches in the last frame: {}, and {} with shadows", dispatches[0], dispatches[1]);
    Ok(())
}
