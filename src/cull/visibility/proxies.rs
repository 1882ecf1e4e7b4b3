//! Draws the depth of the proxies that a view took: boxes from records, and meshes from the stream.

use std::collections::HashMap;

use glam::Vec3;
use wgpu::{BufferUsages, FrontFace, VertexStepMode};

use crate::core::camera::DepthOrder;
use crate::cull::bindings::{Binding, PassBindings};
use crate::cull::draws::Draws;
use crate::cull::scene::rows::Bin;
use crate::cull::shape::BOX_INDICES;
use crate::cull::uniforms::StepId;
use crate::gpu::owned::Owned;
use crate::gpu::shader::Shader;
use crate::gpu::{self, bind};

/// Only one-sided proxies care which way they wind.
const STATES: [(Bin, FrontFace); 4] = [
    (Bin::Boxes, FrontFace::Ccw),
    (Bin::TwoSided, FrontFace::Ccw),
    (Bin::OneSided, FrontFace::Ccw),
    (Bin::OneSided, FrontFace::Cw),
];

type Key = (wgpu::TextureFormat, u32, DepthOrder);

pub(crate) struct ProxyPass {
    pub(crate) bindings: PassBindings,
    stream_layout: wgpu::BindGroupLayout,
    module: wgpu::ShaderModule,
    box_corners: Owned<wgpu::Buffer>,
    box_indices: Owned<wgpu::Buffer>,
    /// One for each of `STATES`.
    pipelines: HashMap<Key, [wgpu::RenderPipeline; 4]>,
}

impl ProxyPass {
    pub(crate) fn new(device: &wgpu::Device, stream_layout: &wgpu::BindGroupLayout) -> Self {
        // Three faces, in the form that `cuboid` in the shader reads.
        let corners: [Vec3; 12] = std::array::from_fn(|i| {
            let [normal, u, v] = [0, 1, 2].map(|k| Vec3::AXES[(i / 4 + k) % 3]);
            normal * 2.0 + u * [-1.0, 1.0, 1.0, -1.0][i % 4] + v * [-1.0, -1.0, 1.0, 1.0][i % 4]
        });
        let indices: [u32; BOX_INDICES as usize] =
            std::array::from_fn(|i| i as u32 / 6 * 4 + [0, 1, 2, 0, 2, 3][i % 6]);
        Self {
            bindings: PassBindings::new(
                device,
                "occlux proxy",
                wgpu::ShaderStages::VERTEX,
                &[Binding::Instances],
                &[],
            ),
            stream_layout: stream_layout.clone(),
            module: Shader::at("cull/visibility/proxy.wgsl").module(device),
            box_corners: gpu::buffer_with(device, "occlux box", &corners, BufferUsages::VERTEX).into(),
            box_indices: gpu::buffer_with(device, "occlux box", &indices, BufferUsages::INDEX).into(),
            pipelines: HashMap::new(),
        }
    }

    /// Makes the pipelines for a depth texture, if they are new.
    pub(crate) fn prepare(&mut self, device: &wgpu::Device, depth: &wgpu::Texture, order: DepthOrder) {
        let box_buffers = [
            bind::vertex_buffer(
                12,
                VertexStepMode::Vertex,
                &const { wgpu::vertex_attr_array![0 => Float32x3] },
            ),
            bind::vertex_buffer(
                4,
                VertexStepMode::Instance,
                &const { wgpu::vertex_attr_array![1 => Uint32] },
            ),
        ];
        let pipeline = |(kind, front_face): (Bin, FrontFace)| {
            let (entry, groups, buffers): (_, &[_], &[_]) = match kind {
                Bin::Boxes => ("cuboid", &[&self.bindings.layout], &box_buffers),
                _ => ("mesh", &[&self.bindings.layout, &self.stream_layout], &[]),
            };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("occlux proxy"),
                layout: Some(&bind::pipeline_layout(device, groups)),
                vertex: wgpu::VertexState {
                    module: &self.module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    buffers,
                },
                primitive: wgpu::PrimitiveState {
                    front_face,
                    cull_mode: (kind == Bin::OneSided).then_some(wgpu::Face::Back),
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
            .or_insert_with(|| STATES.map(pipeline));
    }

    pub(crate) fn record(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        bindings: &wgpu::BindGroup,
        draws: Draws<'_>,
        depth: &wgpu::Texture,
        order: DepthOrder,
    ) {
        let [boxes, two_sided, counter_clockwise, clockwise] =
            &self.pipelines[&(depth.format(), depth.sample_count(), order)];
        pass.set_bind_group(0, bindings, &StepId::Proxies.offset());
        pass.set_pipeline(boxes);
        pass.set_vertex_buffer(0, self.box_corners.slice(..));
        pass.set_index_buffer(self.box_indices.slice(..), wgpu::IndexFormat::Uint32);
        draws.draw_records(pass, 1, Bin::Boxes, draws.front_face(false));
        for (kind, bin) in draws.stream_of(Bin::OneSided..Bin::Host(0)) {
            pass.set_pipeline(match (kind, bin.front_face) {
                (Bin::TwoSided, _) => two_sided,
                (_, FrontFace::Ccw) => counter_clockwise,
                (_, FrontFace::Cw) => clockwise,
            });
            draws.draw_stream(pass, 1, bin);
        }
    }
}
