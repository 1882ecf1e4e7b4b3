//! A still frame as the scene grows.

use occlux::Error;
use occlux::headless::Gpu;

use crate::world::{THUMBNAIL, TIMED_FRAMES, World, still_cpu_times};

pub fn run(gpu: &Gpu) -> Result<(), Error> {
    let mut worlds = Vec::new();
    for instances in [10_000, 100_000, 1_000_000] {
        // The wall is one of them.
        worlds.push(World::field(gpu, THUMBNAIL, instances - 1)?.0);
    }
    let times = still_cpu_times(&mut worlds)?;
    println!("\nA still frame (median of {TIMED_FRAMES}), and GPU bytes for each instance");
    println!("instances   drawn   CPU ms   scene   each view");
    for (world, time) in worlds.iter_mut().zip(times) {
        let counters = world.counters();
        let [scene, view] = [world.renderer.culler().memory().held, world.view.memory().for_scene]
            .map(|bytes| bytes as f64 / f64::from(counters.instances));
        println!("{:9} {:7} {time:8.3} {scene:7.1} {view:11.1}", counters.instances, counters.drawn);
    }
    Ok(())
}
