//! Records and the stream, drawn through render bundles with the pipelines of the examples.

#[path = "../examples/boxes/mod.rs"]
mod boxes;
#[expect(dead_code, reason = "these tests use no prepass")]
#[path = "../examples/host/mod.rs"]
mod host;

use occlux::glam::{Affine3A, Mat4, Vec3, vec3};
use occlux::headless::{Canvas, Gpu, Picture};
use occlux::{
    BundleKey, Camera, Clusters, Culler, DepthTarget, Draw, Draws, Instance, InstanceId, Mesh, Mode,
    Occluder, Phase, Shape, StreamDraw, View,
};
use wgpu::{BufferUsages, IndexFormat, VertexStepMode};

use self::host::{Pipelines, Shader};

const ID_SLOT: u32 = 1;
const STREAM_GROUP: u32 = 1;
const BINS: std::ops::Range<u32> = 0..2;
const WALL: Vec3 = vec3(3.0, 2.0, 0.2);

/// A wall and cubes as records, and merged crates in the stream. Some of each show past the wall, some
/// are behind it, and some are mirrored.
struct Yard {
    gpu: Gpu,
    canvas: Canvas,
    culler: Culler,
    crates: Mesh,
    movers: Vec<InstanceId>,
    records: Pipelines,
    stream: Pipelines,
    camera: wgpu::Buffer,
    transforms: wgpu::Buffer,
    cube_positions: wgpu::Buffer,
    cube_indices: wgpu::Buffer,
    crate_positions: wgpu::Buffer,
}

/// A view, and for each phase the bundle that it last recorded.
struct Bundled {
    view: View,
    bundles: [Option<(BundleKey, wgpu::RenderBundle)>; 2],
    recordings: u32,
}

fn cube_shape(bin: u32) -> Shape {
    Shape::new(Mesh::cuboid(Vec3::ONE).bounds(), Draw::new(0..36).in_bin(bin))
}

fn streamed(mesh: &Mesh, bin: u32) -> Shape {
    let mut draw = StreamDraw::default();
    (draw.bin, draw.tag, draw.one_sided) = (bin, u32::MAX, true);
    Shape::streamed(Clusters::new(&mesh.positions, &mesh.indices, mesh.topology).unwrap(), draw)
}

fn placed(at: Vec3, scale: Vec3) -> Affine3A {
    Affine3A::from_translation(at) * Affine3A::from_scale(scale)
}

impl Yard {
    /// Each exact mode that occludes, on the best device and on the least.
    fn each() -> impl Iterator<Item = (Self, Bundled)> {
        let gpus = [Gpu::new(), Gpu::with(wgpu::Features::empty(), wgpu::Limits::defaults())];
        gpus.into_iter().map(Result::unwrap).flat_map(|gpu| {
            [Mode::Proxy, Mode::Hybrid].into_iter().map(move |mode| {
                let mut yard = Self::new(gpu.clone());
                let view = View::new(&yard.culler, mode);
                let mut bundled = Bundled { view, bundles: [None, None], recordings: 0 };
                bundled.view.settings_mut().always_cull = true;
                // The view's lists take their size from the first results.
                (0..4).for_each(|_| _ = yard.check(&mut bundled, 0.0));
                (yard, bundled)
            })
        })
    }

    fn new(gpu: Gpu) -> Self {
        let (device, canvas) = (&gpu.device, Canvas::new(&gpu, 192, 108).unwrap());
        let small = |i| (vec3((i % 30) as f32 * 0.5, 0.3, -4.0 - (i / 30) as f32 * 0.5), Vec3::splat(0.15));
        let (cube, crates) = (Mesh::cuboid(Vec3::ONE), boxes::merged((0..300).map(small)));
        let mut culler = Culler::new(device, &gpu.queue).unwrap();
        let [one, many] =
            [cube_shape(0), streamed(&crates, 0)].map(|shape| culler.add_shape(&shape).unwrap());
        let wall = culler.add_instance(Instance::new(one, placed(Vec3::Y, WALL))).unwrap();
        culler.add_occluder(Occluder::Box(WALL), wall).unwrap();
        let mut movers = Vec::new();
        for side in [1.0, -1.0] {
            let mirror = vec3(side, 1.0, 1.0);
            let cubes = (1..9).map(|i| (one, placed(vec3(side * i as f32, 1.3, -3.0), mirror * 0.3)));
            for (shape, transform) in cubes.chain([(many, placed(Vec3::X * side, mirror))]) {
                movers.push(culler.add_instance(Instance::new(shape, transform)).unwrap());
            }
        }

        let attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32]
            .map(|attribute| [wgpu::VertexAttribute { offset: 0, ..attribute }]);
        let vertex_buffers =
            &[(12, VertexStepMode::Vertex, &attributes[0]), (4, VertexStepMode::Instance, &attributes[1])]
                .map(|(array_stride, step_mode, attributes)| {
                    Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
                });
        let source = include_str!("../examples/own_renderer.wgsl");
        let records = Shader { source, storage_buffers: 1, groups: &[], vertex_buffers };
        let own = include_str!("../examples/own_stream.wgsl");
        let source = &[Culler::INSTANCE_WGSL, &Culler::stream_wgsl(STREAM_GROUP), own].concat();
        let stream =
            Shader { source, storage_buffers: 2, groups: &[culler.stream_layout()], vertex_buffers: &[] };
        Self {
            records: Pipelines::new(device, &canvas, &records),
            stream: Pipelines::new(device, &canvas, &stream),
            camera: host::buffer(device, &[Mat4::ZERO], BufferUsages::UNIFORM),
            transforms: host::buffer(device, &[Mat4::ZERO; 64], BufferUsages::STORAGE),
            cube_positions: host::buffer(device, &cube.positions, BufferUsages::VERTEX),
            cube_indices: host::buffer(device, &cube.indices, BufferUsages::INDEX),
            crate_positions: host::buffer(device, &crates.positions, BufferUsages::STORAGE),
            gpu,
            canvas,
            culler,
            crates,
            movers,
        }
    }

    /// Group 0 of the records' pipelines, and of the stream's.
    fn bindings(&self) -> [wgpu::BindGroup; 2] {
        let (device, instances) = (&self.gpu.device, self.culler.instance_buffer());
        [
            self.records.bind(device, &[&self.camera, &self.transforms]),
            self.stream.bind(device, &[&self.camera, instances, &self.crate_positions]),
        ]
    }

    /// The reference uses no bundle, so that a fault in bundles cannot be in both pictures.
    fn draw_directly(&self, pass: &mut wgpu::RenderPass<'_>, draws: Draws<'_>) {
        let [records, stream] = self.bindings();
        pass.set_bind_group(0, &records, &[]);
        pass.set_vertex_buffer(0, self.cube_positions.slice(..));
        pass.set_index_buffer(self.cube_indices.slice(..), IndexFormat::Uint32);
        for (bin, front_face) in draws.bins(BINS) {
            pass.set_pipeline(self.records.facing(Phase::Second, front_face));
            draws.draw_facing(pass, ID_SLOT, bin, front_face);
        }
        pass.set_bind_group(0, &stream, &[]);
        for bin in draws.stream(BINS) {
            pass.set_pipeline(self.stream.facing(Phase::Second, bin.front_face));
            draws.draw_stream(pass, STREAM_GROUP, bin);
        }
    }

    fn record(&self, draws: Draws<'_>) -> wgpu::RenderBundle {
        let [records, stream] = self.bindings();
        let format = self.canvas.depth().format();
        let mut bundle = self.gpu.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            color_formats: &[Some(Canvas::COLOR_FORMAT)],
            depth_stencil: Some(wgpu::RenderBundleDepthStencil {
                format,
                depth_read_only: false,
                stencil_read_only: true,
            }),
            sample_count: 1,
            ..Default::default()
        });
        bundle.set_bind_group(0, &records, &[]);
        bundle.set_vertex_buffer(0, self.cube_positions.slice(..));
        bundle.set_index_buffer(self.cube_indices.slice(..), IndexFormat::Uint32);
        for (bin, front_face) in draws.bins(BINS) {
            bundle.set_pipeline(self.records.facing(Phase::Second, front_face));
            draws.bundle_facing(&mut bundle, ID_SLOT, bin, front_face);
        }
        bundle.set_bind_group(0, &stream, &[]);
        for bin in draws.stream(BINS) {
            bundle.set_pipeline(self.stream.facing(Phase::Second, bin.front_face));
            draws.bundle_stream(&mut bundle, STREAM_GROUP, bin);
        }
        bundle.finish(&Default::default())
    }

    fn frame(
        &mut self,
        view: &mut View,
        x: f32,
        mut draw: impl FnMut(&Self, &mut wgpu::RenderPass<'_>, Phase, Draws<'_>),
    ) -> Picture {
        let (eye, queue) = (vec3(x, 1.7, 6.0), &self.gpu.queue);
        let camera = Camera::look_at(eye, eye - Vec3::Z, 1.0, 16.0 / 9.0, 0.1).unwrap();
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&camera.clip_from_world()));
        for id in self.culler.instances() {
            let matrix = Mat4::from(self.culler.transform(id).unwrap());
            queue.write_buffer(&self.transforms, u64::from(id.index()) * 64, bytemuck::bytes_of(&matrix));
        }
        let mut encoder = self.gpu.encoder();
        self.culler.cull(&mut encoder, view, &camera, &DepthTarget::new(self.canvas.depth())).unwrap();
        for phase in [Phase::First, Phase::Second] {
            if phase == Phase::First || self.culler.confirm(&mut encoder, view).unwrap() {
                let mut pass = begin_pass(&mut encoder, &self.canvas, phase);
                draw(self, &mut pass, phase, self.culler.draws(view, phase).unwrap());
            }
        }
        let picture = self.canvas.read(encoder).unwrap();
        view.poll();
        picture
    }

    /// Draws a frame from `x` through bundles, which it records only under a new key. Asserts that it has
    /// `off`'s picture, and that both records and clusters were occluded.
    #[track_caller]
    fn check(&mut self, Bundled { view, bundles, recordings }: &mut Bundled, x: f32) -> Picture {
        let picture = self.frame(view, x, |yard, pass, phase, draws| {
            let (kept, key) = (&mut bundles[usize::from(phase == Phase::Second)], draws.bundle_key());
            kept.take_if(|(recorded_under, _)| *recorded_under != key);
            *recordings += u32::from(kept.is_none());
            pass.execute_bundles([&kept.get_or_insert_with(|| (key, yard.record(draws))).1]);
        });
        let [(reference, _), (_, frustum)] = [Mode::Off, Mode::Frustum].map(|mode| {
            let mut plain = View::new(&self.culler, mode);
            let picture = self.frame(&mut plain, x, |yard, pass, _, draws| yard.draw_directly(pass, draws));
            (picture, plain.counters().unwrap())
        });
        let counters = view.counters().unwrap();
        assert_eq!(picture.mismatches(&reference).count(), 0, "{counters:?}");
        assert!(counters.occluded >= 4, "{counters:?}");
        assert!((1..frustum.clusters).contains(&counters.clusters), "{counters:?} against {frustum:?}");
        picture
    }
}

#[test]
fn a_bundle_is_reused_while_the_camera_and_instances_move() {
    for (mut yard, mut bundled) in Yard::each() {
        let (recorded, mut last) = (bundled.recordings, yard.check(&mut bundled, 0.0));
        for step in 1..=8 {
            for &id in &yard.movers {
                let moved = Affine3A::from_translation(Vec3::X * 0.1) * yard.culler.transform(id).unwrap();
                yard.culler.set_transform(id, moved).unwrap();
            }
            let picture = yard.check(&mut bundled, step as f32 * 0.15);
            assert!(picture != last);
            assert_eq!(bundled.recordings, recorded, "{} at step {step}", bundled.view.settings());
            last = picture;
        }
    }
}

#[test]
fn a_new_shape_changes_the_key_and_the_next_bundle_draws_it() {
    for (mut yard, mut bundled) in Yard::each() {
        for (shape, at) in
            [(cube_shape(1), vec3(-1.0, 2.0, 2.0)), (streamed(&yard.crates, 1), vec3(0.0, 1.0, 4.0))]
        {
            let before = yard.check(&mut bundled, 0.0);
            let (recorded, shape) = (bundled.recordings, yard.culler.add_shape(&shape).unwrap());
            yard.culler.add_instance(Instance::new(shape, placed(at, Vec3::splat(0.3)))).unwrap();
            assert!(yard.check(&mut bundled, 0.0) != before, "the new instance shows");
            assert!(bundled.recordings > recorded, "{}", bundled.view.settings());
        }
    }
}

/// lavapipe limits every indirect draw to the count of the last one that had a count buffer, which here is 0.
#[test]
fn a_bundle_draws_everything_after_direct_draws_of_an_empty_bin_in_the_same_submit() {
    for (mut yard, mut bundled) in Yard::each() {
        let behind_the_camera = yard.culler.add_shape(&cube_shape(1)).unwrap();
        yard.culler
            .add_instance(Instance::new(behind_the_camera, placed(Vec3::Z * 50.0, Vec3::ONE)))
            .unwrap();
        let truth = yard.check(&mut bundled, 0.0);
        let mixed = yard.frame(&mut bundled.view, 0.0, |yard, pass, _, draws| {
            pass.set_pipeline(yard.records.facing(Phase::Second, wgpu::FrontFace::Ccw));
            pass.set_bind_group(0, &yard.bindings()[0], &[]);
            pass.set_vertex_buffer(0, yard.cube_positions.slice(..));
            pass.set_index_buffer(yard.cube_indices.slice(..), IndexFormat::Uint32);
            draws.draw(pass, ID_SLOT, 1);
            pass.execute_bundles([&yard.record(draws)]);
        });
        assert_eq!(mixed.mismatches(&truth).count(), 0);
        assert!(bundled.view.counters().unwrap().occluded >= 4);
    }
}

/// These tests draw both phases with colour: the first pass clears, and the second draws over it.
fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    canvas: &Canvas,
    phase: Phase,
) -> wgpu::RenderPass<'a> {
    use wgpu::LoadOp::{Clear, Load};
    match phase {
        Phase::First => {
            host::begin_pass(encoder, canvas, Some(Clear(wgpu::Color::BLACK)), Clear(host::DEPTH_ORDER.far()))
        }
        Phase::Second => host::begin_pass(encoder, canvas, Some(Load), Load),
    }
}
