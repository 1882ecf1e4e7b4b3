//! 10,000 trees in the wind, and a statue that dissolves with a glowing edge. Both are lit and cast shadows like anything else.
//! Each frame is checked against the one that draws everything.
//!
//! `cargo run --example custom_material`

use std::f32::consts::TAU;

use occlux::glam::{Affine3A, Quat, Vec3, Vec4, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{
    Alpha, Camera, Error, Instance, InstanceId, Material, MaterialId, MaterialShader, Mesh, Mode, RenderView,
    Renderer,
};

/// How far the wind bends the top of a tree, in metres.
const SWAY: f32 = 0.3;

const WIND: &str = "
    struct Wind { direction: vec3f, sway: f32 }
    var<uniform> wind: Wind;

    fn vertex(given: Vertex, instance: Instance) -> Vertex {
        var v = given;
        // Gusts roll across the forest, so each tree's place gives it its phase.
        let gust = sin(2.0 * time - 0.3 * dot(instance.world_from_local[3], wind.direction));
        let height = v.position.y / 5.0;
        v.position += wind.direction * (wind.sway * gust * height * height);
        return v;
    }";

const DISSOLVE: &str = "
    fn surface(given: Surface, at: Fragment) -> Surface {
        var s = given;
        let waves = sin(7.0 * at.local_position + 2.0 * sin(5.0 * at.local_position.zxy));
        // How much is left here. The instance's first number is how much has gone.
        let left = 0.5 + (waves.x + waves.y + waves.z) / 6.0 - at.data.x;
        s.color.a = step(0.0, left);
        s.emissive = vec3f(6.0, 1.5, 0.2) * (1.0 - smoothstep(0.0, 0.05, left));
        return s;
    }";

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    renderer.lighting_mut().shadow_distance = Some(40.0);
    let statue = raise_statue(&mut renderer)?;
    let leaves = plant_forest(&mut renderer)?;

    let (canvas, camera) = (
        Canvas::new(&gpu, 320, 180)?,
        Camera::look_at(vec3(0.0, 1.7, 9.0), Vec3::Y * 1.5, 1.0, 16.0 / 9.0, 0.1)?,
    );
    let [mut view, mut off] = [Mode::Hybrid, Mode::Off].map(|mode| RenderView::new(&renderer, mode));
    let draw = |renderer: &mut Renderer, view: &mut RenderView| {
        let mut encoder = gpu.encoder();
        renderer.render(&mut encoder, view, &camera, &canvas.target_with_ids())?;
        let picture = canvas.read(encoder)?;
        view.poll();
        Ok::<_, Error>((picture, view.counters().expect("the frame has finished")))
    };
    let memory =
        |it: &Renderer| it.culler().memory().held + it.mesh_memory().held + it.material_memory().held;

    draw(&mut renderer, &mut view)?;
    let (_, rigid) = draw(&mut renderer, &mut view)?;
    println!("with no wind: {} triangles, {} bytes", rigid.triangles, memory(&renderer));

    renderer.set_shader(leaves, Some(&MaterialShader::new(WIND)?.with_margin(SWAY)))?;
    renderer.set_uniforms(leaves, &[0.8, 0.0, 0.6, SWAY].map(f32::to_le_bytes).concat())?;
    for frame in 1..=5 {
        renderer.set_time(frame as f32 * 0.4)?;
        // The statue stays whole at first, so that those frames show what the wind alone costs.
        renderer.set_instance_data(statue, Vec4::X * (frame - 3).max(0) as f32 * 0.22)?;
        let ((picture, counters), (reference, _)) =
            (draw(&mut renderer, &mut view)?, draw(&mut renderer, &mut off)?);
        let difference = picture.compare(&reference);
        let differ = difference.wrong + difference.ties;
        println!(
            "frame {frame}: {} triangles, {} bytes, {differ} pixels differ from off",
            counters.triangles,
            memory(&renderer)
        );
        assert!(differ == 0 && counters.occluded > 0);
    }
    Ok(())
}

/// The ground, and a grid of firs with a clearing in the middle. Returns the firs' material.
fn plant_forest(renderer: &mut Renderer) -> Result<MaterialId, Error> {
    let grass = renderer.add_material(&Material::new([0.3, 0.36, 0.14, 1.0]))?;
    let ground = renderer.add_mesh(&Mesh::cuboid(vec3(250.0, 0.5, 250.0)), grass)?;
    renderer.add_instance(Instance::new(ground, Affine3A::from_translation(Vec3::Y * -0.5)))?;

    let leaves = renderer.add_material(&Material::new([0.06, 0.25, 0.09, 1.0]))?;
    let fir = renderer.add_mesh(&fir(), leaves)?;
    for index in 0..10_000 {
        let scatter = |rate: f32| (index as f32 * rate).fract() - 0.5;
        let at = vec3(
            (index % 100) as f32 - 49.5 + scatter(0.755),
            0.0,
            (index / 100) as f32 - 49.5 + scatter(0.57),
        ) * 2.5;
        let size = Vec3::splat(1.0 + 0.5 * scatter(0.618));
        renderer.add_instance(Instance::new(
            fir,
            Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, at + at.normalize() * 11.0),
        ))?;
    }
    Ok(leaves)
}

/// Three cones, 5 m high in all.
fn fir() -> Mesh {
    const SIDES: u32 = 8;
    let mut mesh = Mesh::default();
    for (radius, bottom, top) in [(1.6, 0.0, 2.6), (1.2, 1.5, 3.9), (0.8, 2.9, 5.0)] {
        let tip = mesh.positions.len() as u32;
        let rim = (0..SIDES)
            .map(|side| Quat::from_rotation_y(TAU * side as f32 / SIDES as f32) * vec3(radius, bottom, 0.0));
        mesh.positions.extend([Vec3::Y * top].into_iter().chain(rim));
        mesh.indices.extend((0..SIDES).flat_map(|side| [tip, tip + 1 + side, tip + 1 + (side + 1) % SIDES]));
    }
    mesh
}

/// A shader cuts a surface away by its alpha, so the material needs a mask.
fn raise_statue(renderer: &mut Renderer) -> Result<InstanceId, Error> {
    let mut marble = Material::new([0.8, 0.78, 0.72, 1.0]);
    (marble.alpha, marble.double_sided) = (Alpha::Mask(0.5), true);
    let marble = renderer.add_material(&marble)?;
    renderer.set_shader(marble, Some(&MaterialShader::new(DISSOLVE)?))?;
    let block = renderer.add_mesh(&Mesh::cuboid(vec3(0.7, 1.4, 0.7)), marble)?;
    renderer.add_instance(Instance::new(
        block,
        Affine3A::from_rotation_translation(Quat::from_rotation_y(0.6), vec3(0.0, 1.4, 3.0)),
    ))
}
