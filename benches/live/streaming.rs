//! Frame times and memory while the camera laps a town that streams in and out, with a crowd in it.

use std::f32::consts::TAU;

use occlux::glam::{Affine3A, Quat, Vec3, vec3};
use occlux::headless::Gpu;
use occlux::{Error, Mesh};

use crate::times::Times;
use crate::town::{ROAD_RADIUS, Town};
use crate::world::{SCREEN, World};

const LAPS: u32 = 5;
const LAP_FRAMES: u32 = 400;
const CROWD: usize = 2000;

fn drive(world: &mut World, frame: u32) {
    let turn = Quat::from_rotation_y(frame as f32 / LAP_FRAMES as f32 * TAU);
    (world.eye, world.forward) = (turn * vec3(ROAD_RADIUS, 2.5, 0.0), turn * Vec3::NEG_Z);
}

/// The process's resident memory in KiB, where the system says.
fn resident() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.into())
}

pub fn run(gpu: &Gpu) -> Result<(), Error> {
    let mut world = World::new(gpu, SCREEN)?;
    let (mut town, mut random) = (Town::new(&mut world)?, fastrand::Rng::with_seed(2));
    let person = world.renderer.add_mesh(&Mesh::cuboid(vec3(0.2, 0.85, 0.15)), world.material)?;
    let (mut crowd, mut steps) = (Vec::new(), Vec::new());
    for _ in 0..CROWD {
        // Each walks along the road, one way or the other.
        let radius = ROAD_RADIUS + random.f32() * 8.0 - 4.0;
        let at = Quat::from_rotation_y(random.f32() * TAU) * vec3(radius, 0.85, 0.0);
        crowd.push((world.place(person, at)?, Affine3A::from_translation(at)));
        steps.push(Affine3A::from_rotation_y(if random.bool() { 0.025 } else { -0.025 } / radius));
    }
    // Only what a loading screen would cover is left out of the times.
    drive(&mut world, 0);
    town.follow(&mut world)?;
    world.warm_up()?;

    let ([width, height], frames) = (SCREEN, LAPS * LAP_FRAMES);
    println!(
        "\nA streaming town with {CROWD} walkers: {frames} flat-shaded frames at {width}x{height}, from the edits until the GPU is idle"
    );
    println!("                             frame ms                  KiB held at the end of the lap");
    println!("lap   loads   drawn   median     p99   worst   culler   meshes   materials    view   process");
    let mut all = Times::default();
    for lap in 1..=LAPS {
        let (mut times, loads, mut drawn) = (Times::default(), town.loads, 0);
        for frame in 1..=LAP_FRAMES {
            let time = world.frame(|world| {
                drive(world, frame);
                town.follow(world)?;
                crowd
                    .iter_mut()
                    .zip(&steps)
                    .for_each(|((_, transform), &step)| *transform = step * *transform);
                world.renderer.set_transforms(&crowd)
            })?;
            times.push(time.whole);
            all.push(time.whole);
            drawn += world.counters().drawn;
        }
        let (renderer, view) = (&world.renderer, world.view.memory());
        let [culler, meshes, materials] =
            [renderer.culler().memory(), renderer.mesh_memory(), renderer.material_memory()]
                .map(|memory| memory.held >> 10);
        let (view, process) =
            ((view.for_scene + view.for_pixels) >> 10, resident().unwrap_or("unknown".into()));
        let [median, p99, worst] = [50, 99, 100].map(|percent| times.percentile(percent));
        print!(
            "{lap:3} {:7} {:7} {median:8.2} {p99:7.2} {worst:7.2}",
            town.loads - loads,
            drawn / LAP_FRAMES
        );
        println!(" {culler:8} {meshes:8} {materials:11} {view:7} {process:>9}");
    }
    let [median, p99, worst] = [50, 99, 100].map(|percent| all.percentile(percent));
    println!("all {median:24.2} {p99:7.2} {worst:7.2}   p99 is {:.2} times the median", p99 / median);
    Ok(())
}
