//! A host with its own pipeline, which draws the culler's indirect records.

use occlux::glam::{Affine3A, Vec3, Vec4, vec4};
use occlux::headless::{Canvas, Gpu};
use occlux::wgpu::util::{BufferInitDescriptor, DeviceExt};
use occlux::wgpu::{self, BufferUsages, LoadOp, StoreOp};
use occlux::{
    Aabb, Camera, Culler, DepthTarget, Draw, Draws, Error, Instance, Mode, Occluder, Phase, Shape, View,
};

/// Squares that face +Z, as a centre and a half width: a wall, one behind it and one beside it.
const SQUARES: [Vec4; 3] = [vec4(0.0, 0.0, 0.0, 3.0), vec4(0.0, 0.0, -5.0, 0.5), vec4(6.0, 0.0, -5.0, 0.5)];

const SHADER: &str = "
    struct Scene { clip_from_world: mat4x4f, squares: array<vec4f, 3> }
    @group(0) @binding(0) var<uniform> scene: Scene;

    @vertex
    fn vertex(@builtin(vertex_index) corner: u32, @location(0) id: u32) -> @builtin(position) vec4f {
        let square = scene.squares[id];
        let local = vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0;
        return scene.clip_from_world * vec4f(square.xyz + vec3f(local * square.w, 0.0), 1.0);
    }
";

#[test]
fn culled_records_draw_the_same_depth_in_the_hosts_pipeline() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let canvas = Canvas::new(&gpu, 128, 128)?;
    let camera = Camera::look_at(Vec3::Z * 10.0, Vec3::ZERO, 1.0, 1.0, 0.1)?;

    let mut culler = Culler::new(&gpu.device, &gpu.queue)?;
    let flat = Vec3::ONE.with_z(0.0);
    let shape = culler.add_shape(&Shape::new(Aabb::new(-flat, flat), Draw::new(0..6)))?;
    let mut squares = [Vec4::ZERO; 3];
    for square in SQUARES {
        let transform =
            Affine3A::from_translation(square.truncate()) * Affine3A::from_scale(Vec3::splat(square.w));
        squares[culler.add_instance(Instance::new(shape, transform))?.index() as usize] = square;
    }
    culler
        .add_occluder(Occluder::Box(Vec3::new(2.5, 2.5, 0.01)), Affine3A::from_translation(Vec3::Z * -0.1))?;
    let host = Host::new(&gpu.device, &canvas, &camera, squares);

    let mut reference = None;
    for (mode, drawn) in [(Mode::Off, 3), (Mode::Frustum, 3), (Mode::Proxy, 2), (Mode::Hybrid, 2)] {
        let mut view = View::new(&culler, mode);
        view.settings_mut().always_cull = true;
        let mut encoder = gpu.encoder();
        culler.cull(&mut encoder, &mut view, &camera, &DepthTarget::new(canvas.depth()))?;
        host.draw(
            &mut encoder,
            culler.draws(&view, Phase::First)?,
            LoadOp::Clear(camera.depth_order().far()),
        );
        if culler.confirm(&mut encoder, &mut view)? {
            host.draw(&mut encoder, culler.draws(&view, Phase::Second)?, LoadOp::Load);
        }
        let depths: Vec<f32> = canvas.read(encoder)?.samples.iter().map(|sample| sample.depth).collect();
        view.poll();
        assert_eq!(view.counters().unwrap().drawn, drawn, "{mode:?}");
        // Reversed depth is the near distance over the distance.
        assert!((depths[64 * 128 + 64] - 0.1 / 10.0).abs() < 1e-6, "{mode:?} lost the wall");
        assert!((depths[64 * 128 + 111] - 0.1 / 15.0).abs() < 1e-6, "{mode:?} lost the square beside it");
        assert!(*reference.get_or_insert_with(|| depths.clone()) == depths, "{mode:?}");
    }
    Ok(())
}

struct Host {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    indices: wgpu::Buffer,
    depth: wgpu::TextureView,
}

impl Host {
    fn new(device: &wgpu::Device, canvas: &Canvas, camera: &Camera, squares: [Vec4; 3]) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let buffers = &[Some(wgpu::VertexBufferLayout {
            array_stride: 4,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Uint32],
        })];
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers,
            },
            fragment: None,
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: canvas.depth().format(),
                depth_write_enabled: Some(true),
                depth_compare: Some(camera.depth_order().compare()),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let buffer = |contents, usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let scene = [bytemuck::bytes_of(&camera.clip_from_world()), bytemuck::bytes_of(&squares)].concat();
        let scene = buffer(&scene, BufferUsages::UNIFORM);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: scene.as_entire_binding() }],
        });
        let indices = buffer(bytemuck::cast_slice(&[0u16, 1, 3, 0, 3, 2]), BufferUsages::INDEX);
        Self { pipeline, bindings, indices, depth: canvas.depth().create_view(&Default::default()) }
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder, draws: Draws<'_>, load: LoadOp<f32>) {
        let depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth,
            depth_ops: Some(wgpu::Operations { load, store: StoreOp::Store }),
            stencil_ops: None,
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment,
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        draws.draw(&mut pass, 0, 0);
    }
}
