//! The culler alone, with the host's own shader, buffers and passes, and a depth prepass. Each culled picture is checked
//! against the one that draws everything.
//!
//! `cargo run --example own_renderer`

mod host;

use occlux::glam::{Affine3A, Mat4, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{
    Camera, Culler, DepthTarget, Draw, Draws, Error, Instance, Mesh, Mode, Occluder, Phase, Shape, View,
};
use wgpu::BufferUsages;

use self::host::{DEPTH_ORDER, Pipelines, Shader};

/// The vertex buffer slot that the host leaves for instance ids.
const ID_SLOT: u32 = 1;

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let canvas = Canvas::new(&gpu, 640, 360)?;
    let cube = Mesh::cuboid(Vec3::ONE);

    // The culler gets bounds and an index range. It never sees the vertices.
    let mut culler = Culler::new(&gpu.device, &gpu.queue)?;
    let shape = culler.add_shape(&Shape::new(cube.bounds(), Draw::new(0..cube.indices.len() as u32)))?;
    let mut transforms = Vec::new();
    let mut place = |at, half_extents| {
        let world_from_local = Affine3A::from_translation(at) * Affine3A::from_scale(half_extents);
        let id = culler.add_instance(Instance::new(shape, world_from_local))?;
        transforms.resize(transforms.len().max(id.index() as usize + 1), Mat4::ZERO);
        transforms[id.index() as usize] = world_from_local.into();
        Ok::<_, Error>(id)
    };
    for i in 0..2500 {
        place(vec3((i % 50) as f32 - 25.0, 0.3, -2.0 - (i / 50) as f32), Vec3::splat(0.3))?;
    }
    let half_wall = vec3(8.0, 3.0, 0.2);
    let wall = place(vec3(0.0, 3.0, 0.0), half_wall)?;
    culler.add_occluder(Occluder::Box(half_wall), wall)?;

    let host = Host::new(&gpu.device, &canvas, &cube, &transforms);
    let mut views = [Mode::Off, Mode::Proxy, Mode::Hybrid].map(|mode| View::new(&culler, mode));
    for step in 0..4 {
        let eye = vec3(3.0 + step as f32 * 1.5, 1.7, 6.0);
        let camera = Camera::look_at(eye, eye - Vec3::Z, 1.0, 640.0 / 360.0, 0.1)?;
        gpu.queue.write_buffer(&host.camera, 0, bytemuck::bytes_of(&camera.clip_from_world()));
        let mut reference = None;
        for view in &mut views {
            // A frame: cull, draw the depth of what is predicted, confirm, and draw the colour of all that is visible.
            let mut encoder = gpu.encoder();
            culler.cull(&mut encoder, view, &camera, &DepthTarget::new(canvas.depth()))?;
            host.draw(&mut encoder, &canvas, Phase::First, culler.draws(view, Phase::First)?);
            culler.confirm_all(&mut encoder, view)?;
            host.draw(&mut encoder, &canvas, Phase::Second, culler.draws(view, Phase::Second)?);

            let picture = canvas.read(encoder)?;
            let wrong = picture.compare(reference.get_or_insert_with(|| picture.clone())).wrong;
            view.poll();
            let (settings, counters) = (view.settings(), view.counters().expect("the frame has finished"));
            println!(
                "frame {step}, {settings:6}: {:4} drawn, {wrong} pixels differ from off",
                counters.drawn
            );
            assert!(picture.samples.iter().any(|sample| sample.depth != DEPTH_ORDER.far()));
            assert_eq!(wrong, 0);
            assert_eq!(counters.occluded > 0, settings.mode != Mode::Off);
        }
    }
    Ok(())
}

/// The renderer that the host already had, with one more vertex buffer slot.
struct Host {
    pipelines: Pipelines,
    bindings: wgpu::BindGroup,
    camera: wgpu::Buffer,
    positions: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl Host {
    fn new(device: &wgpu::Device, canvas: &Canvas, mesh: &Mesh, transforms: &[Mat4]) -> Self {
        let vertex_buffers = &[
            Some(wgpu::VertexBufferLayout {
                array_stride: 12,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3],
            }),
            Some(wgpu::VertexBufferLayout {
                array_stride: 4,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![1 => Uint32],
            }),
        ];
        let source = include_str!("own_renderer.wgsl");
        let shader = Shader { source, storage_buffers: 1, groups: &[], vertex_buffers };
        let pipelines = Pipelines::new(device, canvas, &shader);
        let camera = host::buffer(device, &[Mat4::ZERO], BufferUsages::UNIFORM);
        let transforms = host::buffer(device, transforms, BufferUsages::STORAGE);
        Self {
            bindings: pipelines.bind(device, &[&camera, &transforms]),
            pipelines,
            camera,
            positions: host::buffer(device, &mesh.positions, BufferUsages::VERTEX),
            indices: host::buffer(device, &mesh.indices, BufferUsages::INDEX),
        }
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder, canvas: &Canvas, phase: Phase, draws: Draws<'_>) {
        let mut pass = host::begin_phase(encoder, canvas, phase);
        pass.set_pipeline(self.pipelines.facing(phase, wgpu::FrontFace::Ccw));
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_vertex_buffer(0, self.positions.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        draws.draw(&mut pass, ID_SLOT, 0);
    }
}
