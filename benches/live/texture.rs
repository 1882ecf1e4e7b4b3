//! A frame that brings a large texture.

use occlux::glam::{Vec3, vec3};
use occlux::headless::Gpu;
use occlux::{Error, Image, Material, Mesh, Shading, Texture};

use crate::times::Times;
use crate::world::{SCREEN, World};

pub const LARGE_SIDE: u32 = 2048;
const TEXTURES: usize = 9;

/// A material with an image that no other shares.
pub fn textured(side: u32) -> Material {
    let texel = |i: u32| [(i % side) as u8, (i / side) as u8, ((i % side) ^ (i / side)) as u8, 255];
    let mut material = Material::default();
    let image = Image::new(side, side, (0..side * side).flat_map(texel).collect());
    material.texture = Some(Texture::new(image.into()));
    material
}

pub fn run(gpu: &Gpu) -> Result<(), Error> {
    let (mut world, _) = World::field(gpu, SCREEN, 400)?;
    // Flat shading uploads textures, but does not sample them.
    world.renderer.lighting_mut().shading = Shading::Lit;
    // A small texture compiles the pipelines, which a game does while it loads.
    let small = world.renderer.add_material(&textured(256))?;
    let mesh = world.renderer.add_mesh(&Mesh::cuboid(Vec3::ONE), small)?;
    let poster = world.place(mesh, vec3(0.0, 1.5, -6.0))?;
    world.warm_up()?;

    let [mut usual, mut whole, mut cpu] = std::array::from_fn(|_| Times::default());
    for _ in 0..TEXTURES {
        let material = textured(LARGE_SIDE);
        let time = world.frame(|World { renderer, .. }| {
            let id = renderer.add_material(&material)?;
            renderer.set_material(poster, Some(id))
        })?;
        whole.push(time.whole);
        cpu.push(time.cpu);
        for _ in 0..5 {
            usual.push(world.still_frame()?.whole);
        }
    }
    world.counters();
    let [width, height] = SCREEN;
    println!(
        "\nA lit frame at {width}x{height} that adds and shows a {LARGE_SIDE}x{LARGE_SIDE} texture ({TEXTURES} in turn, all kept)"
    );
    println!("                    median ms   worst ms");
    for (name, times) in
        [("the frames between", usual), ("with the texture", whole), ("of which the CPU", cpu)]
    {
        println!("{name:18} {:10.2} {:10.2}", times.median(), times.percentile(100));
    }
    Ok(())
}
