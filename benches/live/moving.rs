//! Moving instances, against what any renderer pays: packing and uploading all their matrices.

use std::time::Instant;

use occlux::Error;
use occlux::glam::{Mat4, Vec2, vec3a};
use occlux::headless::Gpu;

use crate::times::Times;
use crate::world::{THUMBNAIL, World};

const INSTANCES: usize = 100_000;
const FRAMES: usize = 31;
/// A walking pace at 60 frames a second.
const STEP: f32 = 0.025;

pub fn run(gpu: &Gpu) -> Result<(), Error> {
    println!(
        "\nMoving some of {INSTANCES} instances: CPU time of the edits and the frame (median of {FRAMES})"
    );
    println!(" moved   by               CPU ms   plain upload ms   ratio   KiB uploaded");
    for movers in [INSTANCES / 10, INSTANCES] {
        [false, true].into_iter().try_for_each(|together| row(gpu, movers, together))?;
    }
    Ok(())
}

fn row(gpu: &Gpu, movers: usize, together: bool) -> Result<(), Error> {
    let (mut world, ids) = World::field(gpu, THUMBNAIL, INSTANCES)?;
    let mut random = fastrand::Rng::with_seed(1);
    // The movers are spread evenly through the scene and its ids, so that they share no range of a buffer.
    let walkers = ids.iter().step_by(INSTANCES / movers);
    let standing = ids.iter().enumerate().filter(|(i, _)| !i.is_multiple_of(INSTANCES / movers));
    let mut crowd = Vec::new();
    for &id in walkers.chain(standing.map(|(_, id)| id)) {
        crowd.push((id, world.renderer.culler().transform(id)?));
    }
    let steps: Vec<_> =
        (0..movers).map(|_| Vec2::from_angle(random.f32() * std::f32::consts::TAU) * STEP).collect();
    let plain = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (INSTANCES * size_of::<Mat4>()) as u64,
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    });

    let (mut frames, mut uploads, mut bytes) = (Times::default(), Times::default(), 0);
    for _ in 0..FRAMES {
        for ((_, transform), step) in crowd.iter_mut().zip(&steps) {
            transform.translation += vec3a(step.x, 0.0, step.y);
        }
        let start = Instant::now();
        let matrices: Vec<Mat4> = crowd.iter().map(|&(_, transform)| transform.into()).collect();
        gpu.queue.write_buffer(&plain, 0, bytemuck::cast_slice(&matrices));
        uploads.push(start.elapsed());

        let (moves, before) = (&crowd[..movers], world.renderer.culler().memory().uploaded);
        let time = world.frame(|World { renderer, .. }| match together {
            true => renderer.set_transforms(moves),
            false => moves.iter().try_for_each(|&(id, to)| renderer.set_transform(id, to)),
        })?;
        frames.push(time.cpu);
        bytes = world.renderer.culler().memory().uploaded - before;
    }
    world.counters();
    let (call, frame, upload) =
        (if together { "set_transforms" } else { "set_transform" }, frames.median(), uploads.median());
    println!("{movers:6}   {call:14} {frame:8.2} {upload:17.2} {:7.2} {:14}", frame / upload, bytes >> 10);
    Ok(())
}
