//! The host's own shading, with the culler's lists of lights. The picture is checked against the one in which every
//! pixel tries every light.
//!
//! `cargo run --example own_lights`

mod host;

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{
    Camera, Clusters, Culler, DepthTarget, Error, Instance, Mesh, Mode, Phase, Shape, Sphere, StreamDraw,
    View,
};
use wgpu::BufferUsages;

use self::host::{Pipelines, Shader};

const STREAM_GROUP: u32 = 1;
/// Where the host's group 0 has the lists.
const LISTS_BINDING: u32 = 4;

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let (device, canvas) = (&gpu.device, Canvas::new(&gpu, 320, 180)?);
    let cube = Mesh::cuboid(Vec3::ONE);

    // A floor with 400 lamps over it, and a wall across it.
    let mut culler = Culler::new(device, &gpu.queue)?;
    let clusters = Clusters::new(&cube.positions, &cube.indices, cube.topology)?;
    let shape = culler.add_shape(&Shape::streamed(clusters, StreamDraw::default()))?;
    for (at, half) in [(Vec3::NEG_Y, vec3(40.0, 1.0, 40.0)), (Vec3::Y * 3.0, vec3(30.0, 3.0, 0.2))] {
        culler.add_instance(Instance::new(
            shape,
            Affine3A::from_translation(at) * Affine3A::from_scale(half),
        ))?;
    }
    let lamp =
        |i: u32| Sphere::new(vec3((i % 20) as f32 * 2.0 - 19.0, 0.5, 5.0 - (i / 20) as f32 * 2.0), 1.5);
    let lamps: Vec<_> = (0..400).map(lamp).collect();
    // The culler gets only the spheres. What a lamp is stays in the host's buffer, in the same order.
    culler.set_lights(&lamps)?;
    let rows: Vec<_> = lamps.iter().map(|lamp| lamp.center.extend(lamp.radius)).collect();

    let (stream_wgsl, lights_wgsl) =
        (Culler::stream_wgsl(STREAM_GROUP), Culler::lights_wgsl(0, LISTS_BINDING));
    let source =
        &[Culler::INSTANCE_WGSL, &stream_wgsl, &lights_wgsl, include_str!("own_lights.wgsl")].concat();
    let shader =
        Shader { source, storage_buffers: 4, groups: &[culler.stream_layout()], vertex_buffers: &[] };
    let pipelines = Pipelines::new(device, &canvas, &shader);
    let camera = Camera::look_at(vec3(0.0, 3.0, 10.0), Vec3::ZERO, 1.0, 320.0 / 180.0, 0.1)?;
    let uniform = host::buffer(device, &[camera.clip_from_world()], BufferUsages::UNIFORM);
    let positions = host::buffer(device, &cube.positions, BufferUsages::STORAGE);
    let rows = host::buffer(device, &rows, BufferUsages::STORAGE);

    let mut frame = |mode: Mode| {
        let (view, mut encoder) = (&mut View::new(&culler, mode), gpu.encoder());
        culler.cull(&mut encoder, view, &camera, &DepthTarget::new(canvas.depth()))?;
        // `cull` may replace the instances and the lists, so they are bound afterwards.
        let buffers = [&uniform, culler.instance_buffer(), &positions, &rows, view.light_lists()];
        let bindings = pipelines.bind(device, &buffers);
        for phase in [Phase::First, Phase::Second] {
            if phase == Phase::Second {
                culler.confirm_all(&mut encoder, view)?;
            }
            let (draws, mut pass) =
                (culler.draws(view, phase)?, host::begin_phase(&mut encoder, &canvas, phase));
            pass.set_bind_group(0, &bindings, &[]);
            for bin in draws.stream(0..1) {
                pass.set_pipeline(pipelines.facing(phase, bin.front_face));
                draws.draw_stream(&mut pass, STREAM_GROUP, bin);
            }
        }
        let picture = canvas.read(encoder)?;
        view.poll();
        Ok::<_, Error>((picture, view.counters().expect("the frame has finished").lights))
    };

    let ((reference, all), (_, in_frustum)) = (frame(Mode::Off)?, frame(Mode::Frustum)?);
    let (picture, kept) = frame(Mode::Hybrid)?;
    let wrong = picture.compare(&reference).wrong;
    println!("{all} lamps, {in_frustum} in the frustum, {kept} kept, {wrong} pixels differ from off");
    assert!(picture.color.iter().any(|color| color[0] > 200));
    assert_eq!(wrong, 0);
    assert!(kept < in_frustum / 4);
    Ok(())
}
