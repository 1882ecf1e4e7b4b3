//! The plain wgpu that a host with its own pipelines already has. None of it culls.

use occlux::headless::Canvas;
use occlux::{DepthOrder, Phase};
use wgpu::util::DeviceExt;
use wgpu::{BufferBindingType, FrontFace, LoadOp};

pub const DEPTH_ORDER: DepthOrder = DepthOrder::Reversed;

/// A shader, and what it binds. Group 0 is the camera's uniform and then some storage buffers.
pub struct Shader<'a> {
    pub source: &'a str,
    pub storage_buffers: usize,
    /// From group 1 on.
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub vertex_buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
}

/// A shader's opaque pipelines, which cull back faces: one for each front face, with colour and without.
pub struct Pipelines {
    layout: wgpu::BindGroupLayout,
    facing: [[wgpu::RenderPipeline; 2]; 2],
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, canvas: &Canvas, shader: &Shader<'_>) -> Self {
        let storage = BufferBindingType::Storage { read_only: true };
        let entry = |binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty: wgpu::BindingType::Buffer {
                ty: if binding == 0 { BufferBindingType::Uniform } else { storage },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = (0..=shader.storage_buffers as u32).map(entry).collect();
        let layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let all: Vec<_> = [&layout].into_iter().chain(shader.groups.iter().copied()).map(Some).collect();
        let groups = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &all,
            ..Default::default()
        });
        let source = wgpu::ShaderSource::Wgsl(shader.source.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let targets = [Some(canvas.color().format().into())];
        let pipeline = |phase, front_face| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("host"),
                layout: Some(&groups),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: shader.vertex_buffers,
                },
                primitive: wgpu::PrimitiveState {
                    front_face,
                    cull_mode: Some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: canvas.depth().format(),
                    depth_write_enabled: Some(true),
                    depth_compare: Some(DEPTH_ORDER.compare()),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                fragment: (phase == Phase::Second).then(|| wgpu::FragmentState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &targets,
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let facing = [Phase::First, Phase::Second]
            .map(|phase| [FrontFace::Ccw, FrontFace::Cw].map(|face| pipeline(phase, face)));
        Self { layout, facing }
    }

    /// The first phase's has no colour.
    pub fn facing(&self, phase: Phase, front_face: FrontFace) -> &wgpu::RenderPipeline {
        &self.facing[usize::from(phase == Phase::Second)][usize::from(front_face == FrontFace::Cw)]
    }

    /// Group 0, of these buffers in turn.
    pub fn bind(&self, device: &wgpu::Device, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }
}

/// A buffer that starts with these contents, and that the queue can write.
pub fn buffer(
    device: &wgpu::Device,
    contents: &[impl bytemuck::Pod],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let (contents, usage) = (bytemuck::cast_slice(contents), usage | wgpu::BufferUsages::COPY_DST);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

/// The first phase's pass is a depth prepass. The second's draws colour over that depth.
pub fn begin_phase<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    canvas: &Canvas,
    phase: Phase,
) -> wgpu::RenderPass<'a> {
    match phase {
        Phase::First => begin_pass(encoder, canvas, None, LoadOp::Clear(DEPTH_ORDER.far())),
        Phase::Second => begin_pass(encoder, canvas, Some(LoadOp::Clear(wgpu::Color::BLACK)), LoadOp::Load),
    }
}

pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    canvas: &Canvas,
    color: Option<LoadOp<wgpu::Color>>,
    depth: LoadOp<f32>,
) -> wgpu::RenderPass<'a> {
    let (view, store) = (&canvas.color().create_view(&Default::default()), wgpu::StoreOp::Store);
    let color = color.map(|load| {
        let ops = wgpu::Operations { load, store };
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: color.as_slice(),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &canvas.depth().create_view(&Default::default()),
            depth_ops: Some(wgpu::Operations { load: depth, store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
