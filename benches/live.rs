//! What a live scene costs: a still frame as the scene grows, a frame with a few moves, and memory
//! while a world streams past. `cargo bench --bench live` prints the tables, and `-- streaming`,
//! `-- moving` or `-- still` only one.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{
    Camera, Error, Instance, InstanceId, Material, MaterialId, Mesh, MeshId, Mode, Occluder, RenderView,
    Renderer, Shading,
};

const WARM_UP_FRAMES: usize = 5;
const TIMED_FRAMES: usize = 101;
const MOVED: usize = 1000;
const STREAMED_FRAMES: usize = 10_000;
/// The strips of the streaming world that exist at once. One comes and one goes on every frame.
const STRIPS: usize = 32;

/// A renderer with one `hybrid` view, and a target so small that frames are quick on any adapter.
struct World {
    gpu: Gpu,
    canvas: Canvas,
    renderer: Renderer,
    view: RenderView,
    material: MaterialId,
}

impl World {
    fn new(gpu: &Gpu) -> Result<Self, Error> {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        renderer.lighting_mut().shading = Shading::Flat;
        let material = renderer.add_material(&Material::default())?;
        let mut view = RenderView::new(&renderer, Mode::Hybrid);
        view.settings_mut().always_cull = true;
        Ok(Self { gpu: gpu.clone(), canvas: Canvas::new(gpu, 64, 64)?, renderer, view, material })
    }

    fn place(&mut self, mesh: MeshId, at: Vec3) -> Result<InstanceId, Error> {
        self.renderer.add_instance(Instance::new(mesh, Affine3A::from_translation(at)))
    }

    /// A square of boxes, with a wall between the origin and all but the first few rows.
    fn field(gpu: &Gpu, instances: usize) -> Result<(Self, Vec<InstanceId>), Error> {
        let mut world = Self::new(gpu)?;
        let wall = world.renderer.add_mesh(&Mesh::cuboid(vec3(50.0, 20.0, 0.1)), world.material)?;
        let small = world.renderer.add_mesh(&Mesh::cuboid(Vec3::splat(0.3)), world.material)?;
        world.place(wall, vec3(0.0, 0.0, -8.5))?;
        let side = instances.isqrt();
        let at = |i| vec3((i % side) as f32 - side as f32 / 2.0, 0.0, -2.0 - (i / side) as f32);
        let boxes = (1..instances).map(|i| world.place(small, at(i))).collect::<Result<_, _>>()?;
        for _ in 0..WARM_UP_FRAMES {
            world.frame(0.0)?;
        }
        Ok((world, boxes))
    }

    /// Draws a frame from `x`, looking along -Z. Returns the CPU time to record and encode it.
    fn frame(&mut self, x: f32) -> Result<Duration, Error> {
        let eye = vec3(x, 1.5, 0.0);
        let camera = Camera::look_at(eye, eye - Vec3::Z, 1.0, 1.0, 0.1)?;
        let start = Instant::now();
        let mut encoder = self.gpu.encoder();
        self.renderer.render(&mut encoder, &mut self.view, &camera, &self.canvas.target())?;
        let commands = encoder.finish();
        let time = start.elapsed();
        self.gpu.queue.submit([commands]);
        self.gpu.wait().map(|()| time)
    }

    fn drawn(&self) -> u32 {
        let counters = self.view.counters().expect("a frame has come back");
        assert!(counters.drawn > 0 && counters.occluded > 0, "the scene shows nothing or hides nothing");
        counters.drawn
    }
}

fn median_microseconds(mut times: Vec<Duration>) -> u128 {
    times.sort();
    times[times.len() / 2].as_micros()
}

/// The process's resident memory in KiB, where the system says.
fn resident() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.into())
}

fn still(gpu: &Gpu) -> Result<(), Error> {
    let mut runs = Vec::new();
    for instances in [10_000, 100_000, 1_000_000] {
        runs.push((instances, World::field(gpu, instances)?.0, Vec::new()));
    }
    // The scenes take turns, so that a machine whose speed drifts slows them all alike.
    for _ in 0..TIMED_FRAMES {
        for (_, world, times) in &mut runs {
            times.push(world.frame(0.0)?);
        }
    }
    println!("\nA still frame (median of {TIMED_FRAMES}), and GPU bytes for each instance");
    println!("instances   drawn   CPU µs   scene   each view");
    for (instances, world, times) in runs {
        let each = |bytes: u64| bytes as f64 / instances as f64;
        let (scene, view) =
            (each(world.renderer.culler().memory().held), each(world.view.memory().for_scene));
        let (drawn, time) = (world.drawn(), median_microseconds(times));
        println!("{instances:9} {drawn:7} {time:8} {scene:7.1} {view:11.1}");
    }
    Ok(())
}

fn moving(gpu: &Gpu) -> Result<(), Error> {
    let (mut world, mut boxes) = World::field(gpu, 100_000)?;
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut edits, mut frames, mut uploads) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..TIMED_FRAMES {
        rng.shuffle(&mut boxes);
        let (before, start) = (world.renderer.culler().memory().uploaded, Instant::now());
        for &id in &boxes[..MOVED] {
            let step = Affine3A::from_translation(vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5));
            world.renderer.set_transform(id, step * world.renderer.culler().transform(id)?)?;
        }
        edits.push(start.elapsed());
        frames.push(world.frame(0.0)?);
        uploads.push(world.renderer.culler().memory().uploaded - before);
    }
    uploads.sort();
    let (edit, frame) = (median_microseconds(edits), median_microseconds(frames));
    println!("\nMoving {MOVED} random instances of 100000 (median of {TIMED_FRAMES})");
    println!("edits µs   frame µs   bytes uploaded   at most");
    println!("{edit:8} {frame:10} {:16} {:9}", uploads[TIMED_FRAMES / 2], uploads[TIMED_FRAMES - 1]);
    Ok(())
}

/// A strip of the streaming world: a length of wall and the boxes behind it, with meshes of their own.
/// Both the size of a mesh and the number of instances vary, so that freed space seldom fits exactly.
fn add_strip(
    world: &mut World,
    x: f32,
    rng: &mut fastrand::Rng,
) -> Result<([MeshId; 2], Vec<InstanceId>), Error> {
    let (half_wall, mut small) = (vec3(0.5, 4.0, 0.1), Mesh::cuboid(Vec3::splat(0.3)));
    let copies = rng.usize(1..8);
    small = Mesh::new(small.positions.repeat(copies), small.indices.repeat(copies));
    let wall = world.renderer.add_mesh(&Mesh::cuboid(half_wall), world.material)?;
    let small = world.renderer.add_mesh(&small, world.material)?;
    let mut instances = vec![world.place(wall, vec3(x, 0.0, -3.0))?];
    world.renderer.culler_mut().add_occluder(Occluder::Box(half_wall), instances[0])?;
    for _ in 0..rng.usize(10..50) {
        instances.push(world.place(small, vec3(x, 0.0, -4.0 - rng.f32() * 20.0))?);
    }
    Ok(([wall, small], instances))
}

fn streaming(gpu: &Gpu) -> Result<(), Error> {
    let (mut world, mut strips, mut rng) = (World::new(gpu)?, VecDeque::new(), fastrand::Rng::with_seed(1));
    println!("\nA streaming world: two meshes, an occluder and about 30 instances come and go each frame");
    println!("frame   instances   drawn   scene KiB   meshes KiB   view KiB   process KiB");
    for strip in 1..=STRIPS + STREAMED_FRAMES {
        strips.push_back(add_strip(&mut world, strip as f32, &mut rng)?);
        if strips.len() <= STRIPS {
            continue;
        }
        let (meshes, instances) = strips.pop_front().expect("there are strips");
        instances.into_iter().try_for_each(|id| world.renderer.remove_instance(id))?;
        meshes.into_iter().try_for_each(|id| world.renderer.remove_mesh(id))?;
        let frame = strip - STRIPS;
        world.frame((frame + STRIPS / 2) as f32)?;
        if frame == 100 || frame.is_multiple_of(1000) {
            let (culler, view) = (world.renderer.culler(), world.view.memory());
            let [scene, meshes, view] =
                [culler.memory().held, world.renderer.mesh_memory().held, view.for_scene + view.for_pixels]
                    .map(|bytes| bytes >> 10);
            let (instances, drawn) = (culler.instances().count(), world.drawn());
            let process = resident().unwrap_or("unknown".into());
            println!("{frame:5} {instances:11} {drawn:7} {scene:11} {meshes:12} {view:10} {process:>13}");
        }
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    // `cargo bench` passes this flag and `cargo test` does not.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let gpu = Gpu::new()?;
    println!("{}", gpu.name());
    // Streaming goes first, so that no memory freed by a larger scene can mask growth.
    let tables = [("streaming", streaming as fn(&Gpu) -> _), ("moving", moving), ("still", still)];
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    tables.iter().filter(|(name, _)| name.contains(&filter)).try_for_each(|(_, table)| table(&gpu))
}
