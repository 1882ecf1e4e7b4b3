//! The CPU time that hidden materials and hidden glass add to a frame.

use occlux::glam::{Vec3, vec3};
use occlux::headless::Gpu;
use occlux::{Alpha, Error, Material, Mesh, MeshId};

use crate::world::{THUMBNAIL, TIMED_FRAMES, World, still_cpu_times};

const HIDDEN: u32 = 20_000;

/// Fills a block that is in the frustum and behind the field's wall.
fn hide(
    world: &mut World,
    mut mesh: impl FnMut(&mut World, u32) -> Result<MeshId, Error>,
) -> Result<(), Error> {
    let before = world.counters().occluded;
    for i in 0..HIDDEN {
        let mesh = mesh(world, i)?;
        world.place(mesh, vec3((i % 40) as f32 - 20.0, (i / 40 % 20) as f32, -60.0 - (i / 800) as f32))?;
    }
    world.warm_up()?;
    assert!(world.counters().occluded >= before + HIDDEN, "the wall does not hide them all");
    Ok(())
}

pub fn run(gpu: &Gpu) -> Result<(), Error> {
    let field = || World::field(gpu, THUMBNAIL, 400).map(|(world, _)| world);
    let (mut materials, mut blended, cube) = (field()?, field()?, Mesh::cuboid(Vec3::splat(0.3)));
    hide(&mut materials, |world, i| {
        let material =
            world.renderer.add_material(&Material::new([i as f32 / HIDDEN as f32, 0.5, 0.5, 1.0]))?;
        world.renderer.add_mesh(&cube, material)
    })?;
    let mut glass = Material::new([0.6, 0.8, 0.9, 0.3]);
    glass.alpha = Alpha::Blend;
    let glass = blended.renderer.add_material(&glass)?;
    let pane = blended.renderer.add_mesh(&cube, glass)?;
    hide(&mut blended, |_, _| Ok(pane))?;

    let mut worlds = [field()?, materials, blended];
    let times = still_cpu_times(&mut worlds)?;
    println!("\nA still frame with {HIDDEN} more things behind a wall (median of {TIMED_FRAMES})");
    println!("hidden              drawn   records   CPU ms   added ms");
    for ((name, world), time) in
        ["nothing more", "materials", "blended instances"].iter().zip(&mut worlds).zip(&times)
    {
        let (drawn, records) = (world.counters().drawn, world.view.draw_records());
        println!("{name:17} {drawn:7} {records:9} {time:8.3} {:10.3}", time - times[0]);
    }
    Ok(())
}
