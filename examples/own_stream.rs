//! The culler alone, with the host's own pipeline on the stream. The level is one merged mesh, so only
//! its clusters can be culled. Each culled picture is checked against the one that draws everything.
//!
//! `cargo run --example own_stream`

mod boxes;
mod host;

use occlux::glam::{Affine3A, Mat4, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{Camera, Clusters, Culler, DepthTarget, Error, Instance, Mode, Phase, Shape, StreamDraw, View};
use wgpu::BufferUsages;

use self::host::{DEPTH_ORDER, Pipelines, Shader};

/// The bind group that the host leaves for the stream.
const STREAM_GROUP: u32 = 1;

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let (device, canvas) = (&gpu.device, Canvas::new(&gpu, 640, 360)?);
    let wall = (vec3(0.0, 3.0, 0.0), vec3(8.0, 3.0, 0.2));
    let small = |i| (vec3((i % 50) as f32 - 25.0, 0.3, -2.0 - (i / 50) as f32), Vec3::splat(0.3));
    let level = boxes::merged((0..2500).map(small).chain([wall]));

    // The culler keeps the indices, as clusters. The vertices stay in the host's buffer.
    let mut culler = Culler::new(device, &gpu.queue)?;
    let clusters = Clusters::new(&level.positions, &level.indices, level.topology)?;
    let mut draw = StreamDraw::default();
    draw.tag = u32::from_le_bytes([230, 170, 90, 255]);
    draw.one_sided = true;
    let shape = culler.add_shape(&Shape::streamed(clusters, draw))?;
    culler.add_instance(Instance::new(shape, Affine3A::IDENTITY))?;

    // The pipeline has no vertex buffers: its shader asks the stream which vertex to fetch.
    let stream_wgsl = Culler::stream_wgsl(STREAM_GROUP);
    let source = &[Culler::INSTANCE_WGSL, &stream_wgsl, include_str!("own_stream.wgsl")].concat();
    let shader =
        Shader { source, storage_buffers: 2, groups: &[culler.stream_layout()], vertex_buffers: &[] };
    let pipelines = Pipelines::new(device, &canvas, &shader);
    let uniform = host::buffer(device, &[Mat4::ZERO], BufferUsages::UNIFORM);
    let positions = host::buffer(device, &level.positions, BufferUsages::STORAGE);

    let frame = |culler: &mut Culler, view: &mut View, camera: &Camera| {
        let mut encoder = gpu.encoder();
        gpu.queue.write_buffer(&uniform, 0, bytemuck::bytes_of(&camera.clip_from_world()));
        culler.cull(&mut encoder, view, camera, &DepthTarget::new(canvas.depth()))?;
        // `cull` may replace the instance buffer, so it is bound afterwards.
        let bindings = pipelines.bind(device, &[&uniform, culler.instance_buffer(), &positions]);
        for phase in [Phase::First, Phase::Second] {
            if phase == Phase::Second {
                culler.confirm_all(&mut encoder, view)?;
            }
            let draws = culler.draws(view, phase)?;
            let mut pass = host::begin_phase(&mut encoder, &canvas, phase);
            pass.set_bind_group(0, &bindings, &[]);
            for bin in draws.stream(0..1) {
                pass.set_pipeline(pipelines.facing(phase, bin.front_face));
                draws.draw_stream(&mut pass, STREAM_GROUP, bin);
            }
        }
        let picture = canvas.read(encoder)?;
        view.poll();
        Ok::<_, Error>((picture, view.counters().expect("the frame has finished").triangles))
    };

    let [mut off, mut frustum, mut hybrid] =
        [Mode::Off, Mode::Frustum, Mode::Hybrid].map(|mode| View::new(&culler, mode));
    hybrid.settings_mut().always_cull = true;
    for step in 0..6 {
        let eye = vec3(step as f32 * 0.8, 1.7, 6.0);
        let camera = Camera::look_at(eye, eye - Vec3::Z, 1.0, 640.0 / 360.0, 0.1)?;
        let (reference, all) = frame(&mut culler, &mut off, &camera)?;
        let (_, in_frustum) = frame(&mut culler, &mut frustum, &camera)?;
        let (picture, drawn) = frame(&mut culler, &mut hybrid, &camera)?;
        let wrong = picture.compare(&reference).wrong;
        println!(
            "frame {step}: {all} triangles, {in_frustum} in the frustum, {drawn:5} drawn, {wrong} pixels differ from off"
        );
        assert!(picture.samples.iter().any(|sample| sample.depth != DEPTH_ORDER.far()));
        assert_eq!(wrong, 0);
        // With no proxy to predict from, the first frame may draw its whole frustum.
        assert!(step == 0 || drawn < in_frustum / 2);
    }
    Ok(())
}
