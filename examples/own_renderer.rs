//! The culler alone, with the host's own shader, buffers and passes. Each culled picture is checked
//! against the one that draws everything.
//!
//! `cargo run --example own_renderer`

use occlux::glam::{Affine3A, Mat4, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{
    Camera, Culler, DepthOrder, DepthTarget, Draw, Draws, Error, Instance, Mesh, Mode, Occluder, Phase,
    Shape, View,
};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

/// The vertex buffer slot that the host leaves for instance ids.
const ID_SLOT: u32 = 1;
const DEPTH_ORDER: DepthOrder = DepthOrder::Reversed;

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
            // A frame: cull, draw, confirm, and draw what the first phase missed.
            let mut encoder = gpu.encoder();
            culler.cull(&mut encoder, view, &camera, &DepthTarget::new(canvas.depth()))?;
            host.draw(&mut encoder, culler.draws(view, Phase::First)?, true);
            if culler.confirm(&mut encoder, view)? {
                host.draw(&mut encoder, culler.draws(view, Phase::Second)?, false);
            }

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
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    camera: wgpu::Buffer,
    positions: wgpu::Buffer,
    indices: wgpu::Buffer,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Host {
    fn new(device: &wgpu::Device, canvas: &Canvas, mesh: &Mesh, transforms: &[Mat4]) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("own_renderer.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("host"),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[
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
                ],
            },
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: canvas.depth().format(),
                depth_write_enabled: Some(true),
                depth_compare: Some(DEPTH_ORDER.compare()),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(canvas.color().format().into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let buffer = |contents, usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let camera = buffer(&[0; size_of::<Mat4>()], BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let transforms = buffer(bytemuck::cast_slice(transforms), BufferUsages::STORAGE);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: transforms.as_entire_binding() },
            ],
        });
        Self {
            pipeline,
            bindings,
            camera,
            positions: buffer(bytemuck::cast_slice(&mesh.positions), BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX),
            color: canvas.color().create_view(&Default::default()),
            depth: canvas.depth().create_view(&Default::default()),
        }
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder, draws: Draws<'_>, clear: bool) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: operations(clear.then_some(wgpu::Color::BLACK)),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(operations(clear.then_some(DEPTH_ORDER.far()))),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_vertex_buffer(0, self.positions.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        draws.draw(&mut pass, ID_SLOT, 0);
    }
}

fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
    wgpu::Operations {
        load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: wgpu::StoreOp::Store,
    }
}
