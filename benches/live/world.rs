//! A renderer with one `hybrid` view, and the timing of its frames.

use std::time::{Duration, Instant};

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{
    Camera, Counters, Error, Instance, InstanceId, Material, MaterialId, Mesh, MeshId, Mode, RenderView,
    Renderer, Shading,
};

use crate::times::Times;

pub const TIMED_FRAMES: usize = 101;
/// The size at which whole frames are timed.
pub const SCREEN: [u32; 2] = [640, 360];
/// Where only the CPU is timed, a target this small keeps the run short on any adapter.
pub const THUMBNAIL: [u32; 2] = [64, 64];

pub struct World {
    gpu: Gpu,
    canvas: Canvas,
    pub renderer: Renderer,
    pub view: RenderView,
    pub material: MaterialId,
    pub eye: Vec3,
    pub forward: Vec3,
}

/// How long a frame took, from before its edits.
pub struct FrameTime {
    /// Until its commands were encoded.
    pub cpu: Duration,
    /// Until the GPU was idle.
    pub whole: Duration,
}

impl World {
    pub fn new(gpu: &Gpu, [width, height]: [u32; 2]) -> Result<Self, Error> {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        // On a software adapter, lighting would be most of a frame and would mask a hitch.
        renderer.lighting_mut().shading = Shading::Flat;
        let material = renderer.add_material(&Material::default())?;
        let mut view = RenderView::new(&renderer, Mode::Hybrid);
        view.settings_mut().always_cull = true;
        let (canvas, eye) = (Canvas::new(gpu, width, height)?, vec3(0.0, 1.5, 0.0));
        Ok(Self { gpu: gpu.clone(), canvas, renderer, view, material, eye, forward: Vec3::NEG_Z })
    }

    /// A square of boxes, with a wall between the camera and all but the first few rows.
    pub fn field(gpu: &Gpu, size: [u32; 2], boxes: usize) -> Result<(Self, Vec<InstanceId>), Error> {
        let mut world = Self::new(gpu, size)?;
        let wall = world.renderer.add_mesh(&Mesh::cuboid(vec3(50.0, 20.0, 0.1)), world.material)?;
        let small = world.renderer.add_mesh(&Mesh::cuboid(Vec3::splat(0.3)), world.material)?;
        world.place(wall, vec3(0.0, 0.0, -8.5))?;
        let side = boxes.isqrt();
        let at = |i| vec3((i % side) as f32 - side as f32 / 2.0, 0.0, -2.0 - (i / side) as f32);
        let boxes = (0..boxes).map(|i| world.place(small, at(i))).collect::<Result<_, _>>()?;
        world.warm_up()?;
        Ok((world, boxes))
    }

    pub fn place(&mut self, mesh: MeshId, at: Vec3) -> Result<InstanceId, Error> {
        self.renderer.add_instance(Instance::new(mesh, Affine3A::from_translation(at)))
    }

    /// Uploads the scene, compiles its pipelines and gives the view a history.
    pub fn warm_up(&mut self) -> Result<(), Error> {
        (0..5).try_for_each(|_| self.still_frame().map(drop))
    }

    pub fn still_frame(&mut self) -> Result<FrameTime, Error> {
        self.frame(|_| Ok(()))
    }

    /// Edits the world, and draws it.
    pub fn frame(&mut self, edit: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<FrameTime, Error> {
        let start = Instant::now();
        edit(self)?;
        let aspect = self.canvas.color().width() as f32 / self.canvas.color().height() as f32;
        let camera = Camera::look_at(self.eye, self.eye + self.forward, 1.0, aspect, 0.1)?;
        let mut encoder = self.gpu.encoder();
        self.renderer.render(&mut encoder, &mut self.view, &camera, &self.canvas.target())?;
        let commands = encoder.finish();
        let cpu = start.elapsed();
        self.gpu.queue.submit([commands]);
        self.gpu.wait()?;
        Ok(FrameTime { cpu, whole: start.elapsed() })
    }

    /// The last frame's counters. A time means nothing unless its frame both drew and culled.
    pub fn counters(&mut self) -> Counters {
        self.view.poll();
        let counters = self.view.counters().expect("a frame has come back");
        assert!(counters.drawn > 0 && counters.occluded > 0, "the scene shows nothing or hides nothing");
        counters
    }
}

/// The median CPU time of a still frame of each, in milliseconds. They take turns, so that a machine
/// whose speed drifts slows them all alike.
pub fn still_cpu_times(worlds: &mut [World]) -> Result<Vec<f64>, Error> {
    let mut times: Vec<_> = worlds.iter().map(|_| Times::default()).collect();
    for _ in 0..TIMED_FRAMES {
        for (world, times) in worlds.iter_mut().zip(&mut times) {
            times.push(world.still_frame()?.cpu);
        }
    }
    Ok(times.iter().map(Times::median).collect())
}
