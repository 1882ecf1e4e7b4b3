//! The pipelines of the main pass, the shadow pass and the sky, made when first needed.

use std::collections::HashMap;

use wgpu::{ColorWrites, FrontFace, TextureFormat};

use super::materials::Style;
use super::vertices;
use crate::core::camera::DepthOrder;
use crate::gpu::{bind, shader};
use crate::render::lighting::Shading;
use crate::render::mesh::Topology;
use crate::render::target::Target;

/// What a pass draws into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Output {
    /// `None` for shadows.
    pub(super) color: Option<TextureFormat>,
    pub(super) depth: TextureFormat,
    pub(super) samples: u32,
    pub(super) ids: bool,
    pub(super) order: DepthOrder,
    pub(super) shading: Shading,
}

/// What is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Surface(Style, Topology, FrontFace),
    Sky,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    pub(super) frame_layout: wgpu::BindGroupLayout,
    surface: (wgpu::ShaderModule, wgpu::PipelineLayout),
    sky: (wgpu::ShaderModule, wgpu::PipelineLayout),
    made: HashMap<(Output, Subject), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, material_layout: &wgpu::BindGroupLayout) -> Self {
        let types = [
            bind::UNIFORM,
            bind::READ,
            bind::texture(wgpu::TextureSampleType::Depth, false),
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        ];
        let frame_layout =
            bind::layout(device, "occlux setting", wgpu::ShaderStages::VERTEX_FRAGMENT, &types);
        Self {
            device: device.clone(),
            surface: (
                shader::SURFACE.module(device),
                bind::pipeline_layout(device, &[&frame_layout, material_layout]),
            ),
            sky: (shader::SKY.module(device), bind::pipeline_layout(device, &[&frame_layout])),
            frame_layout,
            made: HashMap::new(),
        }
    }

    pub(super) fn get(&mut self, output: Output, subject: Subject) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&(output, subject)) {
            self.made.insert((output, subject), self.make(output, subject));
        }
        &self.made[&(output, subject)]
    }

    fn make(&self, output: Output, subject: Subject) -> wgpu::RenderPipeline {
        let mut primitive = wgpu::PrimitiveState::default();
        let (mut compare, mut writes_depth, mut blend) = (output.order.compare(), false, None);
        let ((module, layout), vertex, fragment, buffers) = match subject {
            Subject::Sky => (&self.sky, "corner", Some("sky"), 0),
            Subject::Surface(style, topology, front_face) => {
                primitive.front_face = front_face;
                primitive.cull_mode = (!style.double_sided).then_some(wgpu::Face::Back);
                primitive.topology = match topology {
                    Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                    Topology::Lines => wgpu::PrimitiveTopology::LineList,
                    Topology::Points => wgpu::PrimitiveTopology::PointList,
                };
                writes_depth = !style.is_sorted();
                blend = style.blend.then_some(wgpu::BlendState::ALPHA_BLENDING);
                if !style.depth_test {
                    compare = wgpu::CompareFunction::Always;
                }
                match (output.color.map(|_| output.shading), style.cutout) {
                    (None, false) => (&self.surface, "bare", None, 2),
                    (Some(Shading::Flat), false) if !output.ids => {
                        (&self.surface, "bare", Some("flat_without_id"), 2)
                    }
                    (None, true) => (&self.surface, "full", Some("shadow_cutout"), 3),
                    (Some(Shading::Flat), false) => (&self.surface, "plain", Some("flat_solid"), 2),
                    (Some(Shading::Flat), true) => (&self.surface, "full", Some("flat_cutout"), 3),
                    (Some(Shading::Lit), false) => (&self.surface, "full", Some("lit_solid"), 3),
                    (Some(Shading::Lit), true) => (&self.surface, "full", Some("lit_cutout"), 3),
                }
            }
        };
        // These formats are for display, but do not encode sRGB themselves.
        let encodes = matches!(
            output.color,
            Some(TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm | TextureFormat::Rgb10a2Unorm)
        );
        let constants = &[("ENCODE_SRGB", f64::from(u8::from(encodes)))];
        let id_mask = if writes_depth { ColorWrites::ALL } else { ColorWrites::empty() };
        let targets = [
            output.color.map(|format| wgpu::ColorTargetState { format, blend, write_mask: ColorWrites::ALL }),
            Some(wgpu::ColorTargetState { format: Target::ID_FORMAT, blend: None, write_mask: id_mask }),
        ];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: fragment.or(Some("shadow")),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &vertices::layouts()[..buffers],
            },
            primitive,
            depth_stencil: Some(bind::depth_state(output.depth, writes_depth, compare)),
            multisample: wgpu::MultisampleState { count: output.samples, ..Default::default() },
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
                targets: &targets[..usize::from(output.color.is_some()) + usize::from(output.ids)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
