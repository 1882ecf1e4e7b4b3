//! The pipelines of the main pass, the shadow pass and the sky, made when first needed.

use std::collections::HashMap;

use wgpu::{ColorWrites, FrontFace, TextureFormat};

use crate::core::camera::DepthOrder;
use crate::core::topology::Topology;
use crate::gpu::{bind, shader};
use crate::render::bins::Stage;
use crate::render::lights::lighting::Shading;
use crate::render::materials::textures::set::Sampling;
use crate::render::meshes::vertices;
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
    /// Whether the view has clip planes.
    pub(super) clips: bool,
    pub(super) shadows: bool,
    /// Whether the scene has punctual lights.
    pub(super) punctual: bool,
    pub(super) tone_maps: bool,
}

/// Where pipelines bind the stream. `STREAM_GROUP` in the shader.
pub(super) const STREAM_GROUP: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Emitter {
    Records,
    Stream,
}

/// What of a surface is fixed in a pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Style {
    pub(super) emitter: Emitter,
    pub(super) stage: Stage,
    pub(super) topology: Topology,
    pub(super) double_sided: bool,
    pub(super) front_face: FrontFace,
    pub(super) textures: Sampling,
}

/// What is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Surface(Style),
    Sky,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    pub(super) frame_layout: wgpu::BindGroupLayout,
    surface: wgpu::ShaderModule,
    /// For each emitter.
    surface_layouts: [wgpu::PipelineLayout; 2],
    sky: (wgpu::ShaderModule, wgpu::PipelineLayout),
    made: HashMap<(Output, Subject), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub(super) fn new(
        device: &wgpu::Device,
        textures: &wgpu::BindGroupLayout,
        stream: &wgpu::BindGroupLayout,
    ) -> Self {
        use wgpu::ShaderStages as Stages;
        let for_pixels = [
            bind::texture(wgpu::TextureSampleType::Depth, false),
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            bind::UNIFORM,
            bind::READ,
        ];
        let frame_layout = bind::layout_by_stage(
            device,
            "occlux frame",
            &[
                (Stages::VERTEX_FRAGMENT, &[bind::UNIFORM]),
                (Stages::VERTEX, &[bind::READ; 5]),
                (Stages::FRAGMENT, &for_pixels),
            ],
        );
        Self {
            device: device.clone(),
            surface: shader::SURFACE.module(device),
            surface_layouts: [2, 3]
                .map(|groups| bind::pipeline_layout(device, &[&frame_layout, textures, stream][..groups])),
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
        let mut constants = Vec::new();
        let (module, layout, vertex, fragment, buffers) = match subject {
            Subject::Sky => (&self.sky.0, &self.sky.1, "corner".into(), Some("sky"), 0),
            Subject::Surface(style) => {
                primitive.front_face = style.front_face;
                primitive.cull_mode = (!style.double_sided).then_some(wgpu::Face::Back);
                primitive.topology = match style.topology {
                    Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                    Topology::Lines => wgpu::PrimitiveTopology::LineList,
                    Topology::Points => wgpu::PrimitiveTopology::PointList,
                };
                writes_depth = !style.stage.is_sorted();
                blend = style.stage.is_sorted().then_some(wgpu::BlendState::ALPHA_BLENDING);
                if style.stage == Stage::Overlay {
                    compare = wgpu::CompareFunction::Always;
                }
                constants = vec![
                    ("FROM_ATLAS", u8::from(style.textures.from_atlas).into()),
                    ("TEXTURES", style.textures.roles.into()),
                    ("SHADOWS", u8::from(output.shadows).into()),
                    ("PUNCTUAL", u8::from(output.punctual).into()),
                    ("CLIPS", u8::from(output.clips).into()),
                    ("FLAT", u8::from(output.shading == Shading::Flat).into()),
                ];
                let (vertex, fragment, buffers) = match (output.color.map(|_| output.shading), style.stage) {
                    (None, Stage::Opaque) => ("bare", None, 2),
                    (None, _) => ("full", Some("shadow_cutout"), 4),
                    _ if output.clips => ("full", Some("see_through"), 4),
                    (Some(Shading::Flat), Stage::Opaque) if output.ids => ("named", Some("named"), 3),
                    (Some(Shading::Flat), Stage::Opaque) => ("plain", Some("plain"), 3),
                    (Some(_), Stage::Opaque) => ("full", Some("solid"), 4),
                    (Some(_), _) => ("full", Some("see_through"), 4),
                };
                let (prefix, buffers) =
                    if style.emitter == Emitter::Records { ("record", buffers) } else { ("stream", 0) };
                (
                    &self.surface,
                    &self.surface_layouts[style.emitter as usize],
                    format!("{prefix}_{vertex}"),
                    fragment,
                    buffers,
                )
            }
        };
        // These formats are for display, but do not encode sRGB themselves.
        let encodes = matches!(
            output.color,
            Some(TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm | TextureFormat::Rgb10a2Unorm)
        );
        constants.push(("ENCODE_SRGB", u8::from(encodes).into()));
        constants.push(("TONE_MAPS", u8::from(output.tone_maps).into()));
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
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
                entry_point: Some(&vertex),
                compilation_options: options.clone(),
                buffers: &vertices::layouts()[..buffers],
            },
            primitive,
            depth_stencil: Some(bind::depth_state(output.depth, writes_depth, compare)),
            multisample: wgpu::MultisampleState { count: output.samples, ..Default::default() },
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: &targets[..usize::from(output.color.is_some()) + usize::from(output.ids)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
