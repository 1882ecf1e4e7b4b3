//! Draws the depth of the proxies that a view took.

use std::collections::HashMap;

use wgpu::{FrontFace, VertexStepMode};

use super::frame::{StepId, Uniforms};
use crate::core::camera::DepthOrder;
use crate::cull::draws::Draws;
use crate::cull::scene::Scene;
use crate::cull::scene::batches::BinKind;
use crate::cull::view::buffers::Buffers;
use crate::gpu::bind::{self, READ, UNIFORM, UNIFORM_AT_OFFSET};
use crate::gpu::shader;

/// The bins of proxies. Only one-sided ones care which way they wind.
const BINS: [(BinKind, FrontFace); 6] = [
    (BinKind::Boxes, FrontFace::Ccw),
    (BinKind::Boxes, FrontFace::Cw),
    (BinKind::OneSided, FrontFace::Ccw),
    (BinKind::OneSided, FrontFace::Cw),
    (BinKind::TwoSided, FrontFace::Ccw),
    (BinKind::TwoSided, FrontFace::Cw),
];

type Key = (wgpu::TextureFormat, u32, DepthOrder);

pub(crate) struct Proxy {
    layout: wgpu::BindGroupLayout,
    module: wgpu::ShaderModule,
    /// One for each of `BINS`.
    pipelines: HashMap<Key, [wgpu::RenderPipeline; 6]>,
}

impl Proxy {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let layout = bind::layout(
            device,
            "occlux proxy",
            wgpu::ShaderStages::VERTEX,
            &[UNIFORM, UNIFORM_AT_OFFSET, READ],
        );
        Self { layout, module: shader::PROXY.module(device), pipelines: HashMap::new() }
    }

    pub(crate) fn bind(&self, device: &wgpu::Device, scene: &Scene, view: &Buffers) -> wgpu::BindGroup {
        let [frame, step, _] = Uniforms::bindings(&view.uniforms);
        bind::group(device, &self.layout, [frame, step, scene.instances.buffer().as_entire_binding()])
    }

    /// Makes the pipelines for a depth texture, if they are new.
    pub(crate) fn prepare(&mut self, device: &wgpu::Device, depth: &wgpu::Texture, order: DepthOrder) {
        let pipeline = |(kind, front_face): (BinKind, FrontFace)| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("occlux proxy"),
                layout: Some(&bind::pipeline_layout(device, &[&self.layout])),
                vertex: wgpu::VertexState {
                    module: &self.module,
                    entry_point: Some(if kind == BinKind::Boxes { "cuboid" } else { "mesh" }),
                    compilation_options: Default::default(),
                    buffers: &[
                        bind::vertex_buffer(
                            12,
                            VertexStepMode::Vertex,
                            &wgpu::vertex_attr_array![0 => Float32x3],
                        ),
                        bind::vertex_buffer(
                            4,
                            VertexStepMode::Instance,
                            &wgpu::vertex_attr_array![1 => Uint32],
                        ),
                    ],
                },
                primitive: wgpu::PrimitiveState {
                    front_face,
                    cull_mode: (kind == BinKind::OneSided).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(bind::depth_state(depth.format(), true, order.compare())),
                multisample: wgpu::MultisampleState { count: depth.sample_count(), ..Default::default() },
                fragment: None,
                multiview_mask: None,
                cache: None,
            })
        };
        self.pipelines
            .entry((depth.format(), depth.sample_count(), order))
            .or_insert_with(|| BINS.map(pipeline));
    }

    pub(crate) fn record(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        bindings: &wgpu::BindGroup,
        draws: Draws<'_>,
        depth: &wgpu::Texture,
        order: DepthOrder,
    ) {
        let shapes = &draws.scene.shapes;
        pass.set_bind_group(0, bindings, &StepId::Proxies.offset());
        pass.set_vertex_buffer(0, shapes.vertices.buffer().slice(..));
        pass.set_index_buffer(shapes.indices.buffer().slice(..), wgpu::IndexFormat::Uint32);
        for ((kind, front_face), pipeline) in
            BINS.into_iter().zip(&self.pipelines[&(depth.format(), depth.sample_count(), order)])
        {
            if draws.calls_of(kind, front_face).next().is_some() {
                pass.set_pipeline(pipeline);
                draws.issue(pass, 1, kind, front_face);
            }
        }
    }
}
