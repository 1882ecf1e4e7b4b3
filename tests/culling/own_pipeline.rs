//! A host with its own pipelines, which uses the culler alone.

use occlux::wgpu::util::{BufferInitDescriptor, DeviceExt};
use occlux::wgpu::{BufferUsages, LoadOp, StoreOp, TextureFormat};

use crate::harness::*;

/// Draws each instance as a square from -1 to 1 that faces +Z, in a colour of its own. Like a device with short
/// indices, it loses any vertex of the stream whose index is above `LARGEST_INDEX`.
const SHADER: &str = "
    override LARGEST_INDEX: u32;
    @group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;
    @group(0) @binding(1) var<storage> instances: array<Instance>;

    struct Corner { @builtin(position) position: vec4f, @location(0) color: vec4f }

    fn corner(vertex: u32, id: u32) -> Corner {
        let local = vec4f(vec2f(vec2u(vertex & 1u, (vertex >> 1u) & 1u)) * 2.0 - 1.0, 0.0, 1.0);
        let world = local * mat3x4f(instances[id].row_x, instances[id].row_y, instances[id].row_z);
        return Corner(clip_from_world * vec4f(world, 1.0), vec4f(f32(id % 200u + 1u) / 200.0, 1.0, 0.0, 1.0));
    }

    @vertex
    fn record(@builtin(vertex_index) vertex: u32, @location(0) id: u32) -> Corner {
        return corner(vertex, id);
    }

    @vertex
    fn streamed(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> Corner {
        let found = stream_vertex(index, copy);
        var out = corner(found.vertex, found.instance);
        out.position = select(out.position, vec4f(2.0, 2.0, 2.0, 1.0), found.is_padding || index > LARGEST_INDEX);
        return out;
    }

    @fragment
    fn paint(in: Corner) -> @location(0) vec4f {
        return in.color;
    }
";
const SQUARE: [u32; 6] = [0, 1, 3, 0, 3, 2];
const FLAT: Vec3 = vec3(1.0, 1.0, 0.0);

struct Host {
    gpu: Gpu,
    canvas: Canvas,
    culler: Culler,
    camera: Camera,
    /// The square as a record.
    square: ShapeId,
    /// For records, and for the stream.
    pipelines: [wgpu::RenderPipeline; 2],
    layout: wgpu::BindGroupLayout,
    indices: wgpu::Buffer,
    /// Whether it draws all bins as one, or else bin 0 alone.
    draws_all: bool,
}

impl Host {
    /// The camera sees from -10 to 10 each way, and looks along -Z.
    fn new(size: [u32; 2], order: DepthOrder, largest_index: u32) -> Self {
        let gpu = best_gpu();
        let (device, mut culler) = (&gpu.device, Culler::new(&gpu.device, &gpu.queue).unwrap());
        let square = culler.add_shape(&Shape::new(Aabb::new(-FLAT, FLAT), Draw::new(0..6))).unwrap();
        let (near, far) = if order == DepthOrder::Reversed { (20.0, 0.0) } else { (0.0, 20.0) };
        let lens = glam::camera::rh::proj::directx::orthographic(-10.0, 10.0, -10.0, 10.0, near, far);

        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries = &[
            entry(0, wgpu::BufferBindingType::Uniform),
            entry(1, wgpu::BufferBindingType::Storage { read_only: true }),
        ];
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let source = wgpu::ShaderSource::Wgsl(
            [Culler::INSTANCE_WGSL, &Culler::stream_wgsl(1), SHADER].concat().into(),
        );
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let constants = &[("LARGEST_INDEX", largest_index.into())];
        let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let ids = wgpu::VertexBufferLayout {
            array_stride: 4,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Uint32],
        };
        #[cfg(not(occlux_wgpu_29))]
        let ids = Some(ids);
        let pipeline = |entry_point, bind_group_layouts: &[_], buffers: &[_]| {
            let groups =
                wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size: 0 };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: Some(&device.create_pipeline_layout(&groups)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(entry_point),
                    compilation_options: options(),
                    buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: options(),
                    targets: &[Some(Canvas::COLOR_FORMAT.into())],
                }),
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: TextureFormat::Depth32Float,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(order.compare()),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            pipelines: [
                pipeline("record", &[Some(&layout)], &[ids]),
                pipeline("streamed", &[Some(&layout), Some(culler.stream_layout())], &[]),
            ],
            indices: buffer(device, bytemuck::cast_slice(&SQUARE), BufferUsages::INDEX),
            canvas: Canvas::new(&gpu, size[0], size[1]).unwrap(),
            camera: Camera::new(Mat4::IDENTITY, lens, order).unwrap(),
            draws_all: false,
            layout,
            square,
            culler,
            gpu,
        }
    }

    fn put(&mut self, shape: ShapeId, center: Vec3, half: f32) -> InstanceId {
        self.culler.add_instance(Instance::new(shape, placed(center, Vec3::splat(half)))).unwrap()
    }

    /// A depth texture of the canvas's size.
    fn depth(&self, layers: u32) -> wgpu::Texture {
        self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { depth_or_array_layers: layers, ..self.canvas.color().size() },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TextureFormat::Depth32Float,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            #[cfg(occlux_wgpu_31)]
            texture_binding_view_dimension: None,
        })
    }

    /// Draws a frame into a layer of `target`, and returns its colours and counters.
    fn frame(&mut self, view: &mut View, target: DepthTarget<'_>, layer: u32) -> (Vec<[u8; 4]>, Counters) {
        let (mut encoder, target) = (self.gpu.encoder(), target.with_layer(layer));
        self.culler.cull(&mut encoder, view, &self.camera, &target).unwrap();
        for phase in [Phase::First, Phase::Second] {
            if phase == Phase::First || self.culler.confirm(&mut encoder, view).unwrap() {
                self.draw(&mut encoder, self.culler.draws(view, phase).unwrap(), phase, (target, layer));
            }
        }
        let picture = self.canvas.read(encoder).unwrap();
        view.poll();
        (picture.color, view.counters().unwrap())
    }

    fn plain_frame(&mut self, view: &mut View) -> (Vec<[u8; 4]>, Counters) {
        self.frame(view, DepthTarget::new(&self.depth(1)), 0)
    }

    fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        draws: Draws<'_>,
        phase: Phase,
        (target, layer): (DepthTarget<'_>, u32),
    ) {
        fn clear_once<V>(phase: Phase, value: V) -> wgpu::Operations<V> {
            let load = if phase == Phase::First { LoadOp::Clear(value) } else { LoadOp::Load };
            wgpu::Operations { load, store: StoreOp::Store }
        }
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.canvas.color().create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: clear_once(phase, wgpu::Color::BLACK),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &target.texture().create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2),
                    base_array_layer: layer,
                    array_layer_count: Some(1),
                    ..Default::default()
                }),
                depth_ops: Some(clear_once(phase, self.camera.depth_order().far())),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        target.viewport().apply(&mut pass);
        let camera = buffer(
            &self.gpu.device,
            bytemuck::bytes_of(&self.camera.clip_from_world()),
            BufferUsages::UNIFORM,
        );
        let entries = &[(0, &camera), (1, self.culler.instance_buffer())]
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let bindings = wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries };
        pass.set_bind_group(0, &self.gpu.device.create_bind_group(&bindings), &[]);
        pass.set_pipeline(&self.pipelines[0]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        if self.draws_all {
            draws.draw_all(&mut pass, 0)
        } else {
            draws.draw(&mut pass, 0, 0)
        }
        pass.set_pipeline(&self.pipelines[1]);
        let whole = self.draws_all.then(|| draws.whole_stream());
        draws
            .stream(0..u32::from(!self.draws_all))
            .chain(whole)
            .for_each(|bin| draws.draw_stream(&mut pass, 1, bin));
    }
}

fn buffer(device: &wgpu::Device, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
}

/// The square as one cluster.
fn streamed_square() -> Shape {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, y)| vec3(x, y, 0.0));
    Shape::streamed(Clusters::new(&corners, &SQUARE, Topology::Triangles).unwrap(), StreamDraw::default())
}

#[test]
fn every_mode_draws_the_same_records_and_those_that_test_occlusion_draw_fewer() {
    let mut host = Host::new([128, 128], DepthOrder::Reversed, u32::MAX);
    for (center, half) in
        [(vec3(0.0, 0.0, -5.0), 3.0), (vec3(0.0, 0.0, -9.0), 0.5), (vec3(6.0, 0.0, -9.0), 0.5)]
    {
        host.put(host.square, center, half);
    }
    host.culler
        .add_occluder(Occluder::Box(vec3(2.5, 2.5, 0.01)), Affine3A::from_translation(Vec3::Z * -5.1))
        .unwrap();
    let frames = [Mode::Off, Mode::Frustum, Mode::Proxy, Mode::Hybrid]
        .map(|mode| host.plain_frame(&mut View::new(&host.culler, mode)));
    assert_eq!(frames.each_ref().map(|(_, counters)| counters.drawn), [3, 3, 2, 2]);
    assert!(frames.iter().all(|(colors, _)| *colors == frames[0].0));
    let [wall, beside, background] = [64, 102, 120].map(|x| frames[0].0[64 * 128 + x]);
    assert!(wall != background && beside != background && wall != beside);
}

/// wgpu's GL back end takes a square array of 6 layers for a cube, and one of 12 for two cubes.
#[test]
fn a_layer_of_any_array_culls_as_a_plain_texture_does() {
    for (order, size) in [(DepthOrder::Reversed, [64, 64]), (DepthOrder::Ordinary, [64, 48])] {
        let mut host = Host::new(size, order, u32::MAX);
        // The wall is off centre both ways, so depth that was read turned or mirrored would hide the wrong squares.
        host.put(host.square, vec3(-5.0, 3.0, -5.0), 5.0);
        for i in 0..100 {
            host.put(host.square, vec3((i % 10) as f32 * 2.0 - 9.0, (i / 10) as f32 * 2.0 - 9.0, -9.0), 0.3);
        }
        let viewport = Viewport { x: 6, y: 2, width: 56, height: 44 };
        let mut settled = |mode: Mode, layers, layer| {
            let (depth, mut view) = (host.depth(layers), View::new(&host.culler, always(mode)));
            let target = DepthTarget::new(&depth).with_viewport(viewport);
            (0..3).map(|_| host.frame(&mut view, target, layer)).last().unwrap()
        };
        let (truth, plain) = (settled(Mode::Off, 1, 0).0, settled(Mode::Hybrid, 1, 0));
        assert!(plain.0 == truth && plain.1.occluded == 25, "{:?}", plain.1);
        for (layers, layer) in [(4, 0), (4, 3), (12, 7)].into_iter().chain((0..6).map(|face| (6, face))) {
            let layered = settled(Mode::Hybrid, layers, layer);
            assert!(layered == plain, "layer {layer} of {layers}, {order:?}: {:?}", layered.1);
        }
    }
}

#[test]
fn the_range_of_the_streams_indices_follows_what_is_drawn_and_not_what_is_listed() {
    let mut host = Host::new([64, 64], DepthOrder::Reversed, 255);
    // One mesh whose clusters are listed, since its bounds show, and nearly all culled. Then a square that shows.
    let corners = (0..4096).flat_map(|i| {
        let center = vec3(if i == 0 { -12.0 } else { 12.0 + i as f32 }, 0.0, -5.0);
        [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| center + corner)
    });
    let (corners, indices): (Vec<_>, Vec<_>) = corners.zip(0..).unzip();
    let clusters = Clusters::new(&corners, &indices, Topology::Triangles).unwrap();
    let out_of_sight = host.culler.add_shape(&Shape::streamed(clusters, StreamDraw::default())).unwrap();
    let square = host.culler.add_shape(&streamed_square()).unwrap();
    host.put(out_of_sight, Vec3::ZERO, 1.0);
    let (background, _) = host.plain_frame(&mut View::new(&host.culler, Mode::Frustum));
    host.put(square, vec3(5.0, 5.0, -3.0), 2.0);
    let (colors, counters) = host.plain_frame(&mut View::new(&host.culler, Mode::Frustum));
    assert!(counters.clusters <= 2, "{counters:?}");
    assert_ne!(colors[16 * 64 + 48], background[16 * 64 + 48]);
}

/// Each cluster takes 32 indices of the range, so 2^24 hold 524,288 of them.
#[test]
#[cfg(not(target_family = "wasm"))]
fn no_index_passes_24_bits_on_a_device_that_may_not_allow_it() {
    let adapter = best_gpu().adapter.get_info();
    let has_long_indices = adapter.device_type == wgpu::DeviceType::DiscreteGpu
        || !matches!(adapter.backend, wgpu::Backend::Vulkan | wgpu::Backend::Gl);
    let mut host =
        Host::new([64, 64], DepthOrder::Reversed, if has_long_indices { u32::MAX } else { (1 << 24) - 1 });
    let square = streamed_square();
    let [one, many] = [square.clone(), Shape::from_parts(vec![square; 1000])]
        .map(|shape| host.culler.add_shape(&shape).unwrap());
    (0..530).for_each(|_| _ = host.put(many, vec3(-5.0, -5.0, -9.0), 0.01));
    host.put(one, vec3(5.0, 5.0, -3.0), 2.0);
    // From this frame, which is not drawn, the lists learn to hold every cluster.
    let (mut view, mut encoder) = (View::new(&host.culler, Mode::Frustum), host.gpu.encoder());
    host.culler.cull(&mut encoder, &mut view, &host.camera, &DepthTarget::new(host.canvas.depth())).unwrap();
    host.gpu.finish(encoder).unwrap();

    let (colors, counters) = host.plain_frame(&mut view);
    assert_eq!((counters.clusters, counters.spilled), (530_001, !has_long_indices));
    assert_ne!(colors[16 * 64 + 48], colors[0], "the last square shows");
}

#[test]
fn a_shape_that_is_replaced_draws_all_its_instances_the_new_way_and_still_hides() {
    let mut host = Host::new([64, 64], DepthOrder::Reversed, u32::MAX);
    for (center, half) in
        [(vec3(0.0, 0.0, -5.0), 3.0), (vec3(0.0, 0.0, -9.0), 0.5), (vec3(6.0, 0.0, -9.0), 0.5)]
    {
        host.put(host.square, center, half);
    }
    let mut view = View::new(&host.culler, always(Mode::Hybrid));
    let (as_records, _) = host.plain_frame(&mut view);
    host.culler.replace_shape(host.square, &streamed_square()).unwrap();
    let (streamed, counters) = host.plain_frame(&mut view);
    assert!(streamed == as_records && (counters.clusters, counters.occluded) == (2, 1), "{counters:?}");
}

#[test]
fn all_bins_drawn_as_one_give_the_picture_of_one_bin_in_fewer_calls() {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, y)| vec3(x, y, 0.0));
    let clusters = Clusters::new(&corners, &SQUARE, Topology::Triangles).unwrap();
    let [one_bin, many, spilled] = [(1, u32::MAX), (12, u32::MAX), (12, 3)].map(|(bins, most_clusters)| {
        let mut host = Host::new([64, 64], DepthOrder::Reversed, u32::MAX);
        host.draws_all = bins > 1;
        host.put(host.square, vec3(0.0, 6.0, -2.0), 4.0);
        for nth in 0..24 {
            let (bin, at) =
                (nth / 2 % bins, vec3((nth % 6) as f32 * 3.0 - 7.5, (nth / 6) as f32 * 4.0 - 6.0, -5.0));
            let shape = match nth % 2 {
                0 => Shape::new(Aabb::new(-FLAT, FLAT), Draw::new(0..6).in_bin(bin)),
                _ => Shape::streamed(clusters.clone(), StreamDraw::in_bin(bin)),
            };
            let shape = host.culler.add_shape(&shape).unwrap();
            host.put(shape, at, if nth % 5 == 0 { -1.0 } else { 1.0 });
        }
        let mut view = View::new(&host.culler, always(Mode::Hybrid));
        view.limit_stream(most_clusters, u32::MAX);
        host.plain_frame(&mut view);
        let (color, counters) = host.plain_frame(&mut view);
        assert!(counters.occluded > 0);
        (color, view.draw_records())
    });
    assert!(one_bin.0 == many.0 && one_bin.0 == spilled.0);
    assert!(many.1 <= one_bin.1, "{} against {}", many.1, one_bin.1);
}
