//! A world that never holds still: chunks stream in and out, a crowd walks, a compute pass moves
//! particles, a layer blinks, and the wall under the cursor is repainted. Each culled picture is
//! checked against the one that draws everything.
//!
//! `cargo run --example live_world`

mod boxes;

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{
    Camera, Error, Instance, InstanceId, Material, MaterialId, Mesh, MeshId, MeshOptions, Mode, PreparedMesh,
    RenderView, Renderer,
};
use wgpu::BufferUsages;

const WIDTH: u32 = 640;
const HEIGHT: u32 = 360;
const CURSOR: [u32; 2] = [WIDTH / 2, HEIGHT / 2];
const CHUNK_WIDTH: f32 = 8.0;
/// Chunks are kept while they are this near the camera, along the street.
const REACH: f32 = 20.0;
/// Every instance starts in the lowest layer.
const WORLD_LAYER: u32 = 1;
const SIGN_LAYER: u32 = 2;

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let canvas = Canvas::new(&gpu, WIDTH, HEIGHT)?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let mut street = Street::new(&mut renderer)?;
    let paint = renderer.add_material(&Material::new([0.2, 0.4, 0.9, 1.0]))?;
    let crowd = add_boxes(&mut renderer, vec3(0.15, 0.8, 0.15), paint, 600)?;
    let sparks = add_boxes(&mut renderer, Vec3::splat(0.04), paint, 500)?;
    let particles = Particles::new(&gpu.device, sparks.len());
    renderer.culler_mut().add_driver(&sparks, &particles.rows)?;
    // A sign that is wide enough to hide much, but only in the views that show its layer.
    let sign = add_boxes(&mut renderer, vec3(30.0, 0.5, 0.05), paint, 1)?[0];
    renderer.set_transform(sign, Affine3A::from_translation(vec3(10.0, 0.9, 2.0)))?;
    renderer.culler_mut().set_layers(sign, SIGN_LAYER)?;

    let [mut off, mut view] = [Mode::Off, Mode::Hybrid].map(|mode| RenderView::new(&renderer, mode));
    view.settings_mut().always_cull = true;
    let mut repainted = 0;
    for frame in 0..24 {
        let (seconds, eye) = (frame as f32 / 10.0, vec3(0.1 + frame as f32 * 0.8, 1.7, 6.0));
        let camera = Camera::look_at(eye, eye - Vec3::Z, 1.0, WIDTH as f32 / HEIGHT as f32, 0.1)?;

        // Edits come first, and then the pass that writes the driven transforms.
        street.follow(&mut renderer, eye.x)?;
        let walk = |(i, &id): (usize, _)| {
            let (row, speed) = ((i / 60) as f32, if (i / 60).is_multiple_of(2) { 1.4 } else { -1.4 });
            (
                id,
                Affine3A::from_translation(vec3(
                    (i % 60) as f32 - 20.0 + seconds * speed,
                    0.8,
                    -1.0 - row * 0.6,
                )),
            )
        };
        renderer.set_transforms(&crowd.iter().enumerate().map(walk).collect::<Vec<_>>())?;
        let shows_sign = frame % 8 >= 4;
        for view in [&mut off, &mut view] {
            view.set_layers(if shows_sign { WORLD_LAYER | SIGN_LAYER } else { WORLD_LAYER });
        }
        let mut encoder = gpu.encoder();
        particles.fly(&gpu.queue, &mut encoder, seconds);

        renderer.render(&mut encoder, &mut off, &camera, &canvas.target_with_ids())?;
        let reference = canvas.capture(&mut encoder);
        renderer.render(&mut encoder, &mut view, &camera, &canvas.target_with_ids())?;
        renderer.pick(&mut encoder, &mut view, CURSOR)?;

        // An application would not wait: it would take the counters and the pick of an earlier frame.
        let picture = canvas.read(encoder)?;
        view.poll();
        let counters = view.counters().expect("the frame has finished");
        let picked = view.picked(renderer.culler()).expect("the frame has finished").instance;
        if let Some(id) = picked.filter(|&id| street.chunks.iter().any(|chunk| chunk.instance == id)) {
            renderer.set_material(id, Some(paint))?;
            renderer.set_tint(id, [1.0, 1.0 - seconds / 3.0, 0.5, 1.0])?;
            repainted += 1;
        }

        let wrong = picture.compare(&reference.wait()?).wrong;
        println!(
            "frame {frame:2}: {} chunks, {:3} drawn, {:3} behind others, {wrong} pixels differ from off",
            street.chunks.len(),
            counters.drawn,
            counters.occluded
        );
        let shows =
            |id: &InstanceId| picture.samples.iter().any(|sample| sample.instance() == Some(id.index()));
        let under_cursor = picture.samples[(CURSOR[1] * WIDTH + CURSOR[0]) as usize].instance();
        assert_eq!(wrong, 0);
        assert!(counters.occluded > 0 && sparks.iter().any(shows));
        assert_eq!(shows(&sign), shows_sign);
        assert_eq!(picked.map(InstanceId::index), under_cursor);
    }
    assert!(repainted > 0 && street.unloaded > 0);
    Ok(())
}

/// Adds copies of a box, all at the origin.
fn add_boxes(
    renderer: &mut Renderer,
    half_extents: Vec3,
    material: MaterialId,
    count: usize,
) -> Result<Vec<InstanceId>, Error> {
    let mesh = renderer.add_mesh(&Mesh::cuboid(half_extents), material)?;
    (0..count).map(|_| renderer.add_instance(Instance::new(mesh, Affine3A::IDENTITY))).collect()
}

struct Chunk {
    x: f32,
    mesh: MeshId,
    instance: InstanceId,
}

/// A row of chunks along X, which a thread prepares a few ahead.
struct Street {
    prepared: Receiver<Result<PreparedMesh, Error>>,
    material: MaterialId,
    chunks: VecDeque<Chunk>,
    next_x: f32,
    unloaded: u32,
}

impl Street {
    fn new(renderer: &mut Renderer) -> Result<Self, Error> {
        let plaster = Material::new([0.8, 0.7, 0.6, 1.0]);
        let (material, (sender, prepared)) = (renderer.add_material(&plaster)?, sync_channel(2));
        // Clusters and proxies are the costly part of a mesh, and need no renderer. The thread ends
        // when the street is dropped.
        std::thread::spawn(move || {
            (0..).try_for_each(|number| {
                let prepared = PreparedMesh::new(&chunk_mesh(number), &plaster, MeshOptions::default());
                sender.send(prepared).ok()
            })
        });
        Ok(Self { prepared, material, chunks: VecDeque::new(), next_x: -2.0 * CHUNK_WIDTH, unloaded: 0 })
    }

    fn follow(&mut self, renderer: &mut Renderer, x: f32) -> Result<(), Error> {
        while self.next_x < x + REACH {
            // A game would use `try_recv`, and go on without the chunk. Waiting makes every run the same.
            let prepared = self.prepared.recv().expect("the thread outlives the street")?;
            let mesh = renderer.add_prepared(&prepared, self.material)?;
            let place = Affine3A::from_translation(Vec3::X * self.next_x);
            let instance = renderer.add_instance(Instance::new(mesh, place))?;
            self.chunks.push_back(Chunk { x: self.next_x, mesh, instance });
            self.next_x += CHUNK_WIDTH;
        }
        while let Some(chunk) = self.chunks.pop_front_if(|chunk| chunk.x < x - REACH) {
            renderer.remove_instance(chunk.instance)?;
            renderer.remove_mesh(chunk.mesh)?;
            self.unloaded += 1;
        }
        Ok(())
    }
}

/// A wall with a gap beside it, and crates behind.
fn chunk_mesh(number: u32) -> Mesh {
    let half_height = 1.5 + (number % 3) as f32 * 0.25;
    let wall = (Vec3::Y * half_height, vec3(3.5, half_height, 0.2));
    let small = |i| (vec3((i % 8) as f32 - 3.5, 0.3, -8.0 - (i / 8) as f32), Vec3::splat(0.3));
    boxes::merged((0..160).map(small).chain([wall]))
}

/// The host's own compute pass, which writes a transform for each particle.
struct Particles {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    rows: wgpu::Buffer,
    clock: wgpu::Buffer,
    count: u32,
}

impl Particles {
    fn new(device: &wgpu::Device, count: usize) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("particles"),
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("live_world.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let buffer = |size, usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        let rows = buffer((count * size_of::<[[f32; 4]; 3]>()) as u64, BufferUsages::STORAGE);
        let clock = buffer(4, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: rows.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: clock.as_entire_binding() },
            ],
        });
        Self { pipeline, bindings, rows, clock, count: count as u32 }
    }

    fn fly(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, seconds: f32) {
        queue.write_buffer(&self.clock, 0, bytemuck::bytes_of(&seconds));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(self.count.div_ceil(64), 1, 1);
    }
}
