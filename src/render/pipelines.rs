//! The pipelines of the surfaces and the sky, made when first needed.

use std::collections::HashMap;
use std::sync::OnceLock;

use wgpu::{ColorWrites, FrontFace, TextureFormat};

use crate::core::camera::DepthOrder;
use crate::core::topology::Topology;
use crate::cull::Culler;
use crate::cull::shadows::draws::ShadowDraws;
use crate::cull::shadows::passes::ShadowStage;
use crate::gpu::{bind, shader};
use crate::render::bins::RenderQueue;
use crate::render::lights::lighting::Shading;
use crate::render::materials::textures::set::Sampling;
use crate::render::meshes::prepared::Emitter;
use crate::render::meshes::vertices;
use crate::render::target::Target;

/// How far above its cutoff a mask must be in a depth prepass.
const MASK_MARGIN: f64 = 1e-5;

/// What a pass is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Color(TextureFormat),
    /// The camera's depth, before its colour.
    Prepass,
    /// Finds whether any surface has exactly the depth that is there, and writes nothing.
    Probe,
    /// Sorted surfaces request shadows, over a colour target that they leave alone. They read a depth with one sample, or
    /// with several.
    Request {
        color: TextureFormat,
        reads_samples: bool,
    },
    /// Casters are drawn into pages of shadow.
    Cast,
}

/// What a pass draws into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Output {
    pub(super) purpose: Purpose,
    pub(super) depth: TextureFormat,
    pub(super) samples: u32,
    pub(super) ids: bool,
    pub(super) order: DepthOrder,
    pub(super) shading: Shading,
    /// Whether the view has clip planes.
    pub(super) clips: bool,
    pub(super) sun_shadows: bool,
    pub(super) lamp_shadows: bool,
    /// Whether the scene has lamps, and whether surfaces show how many they get.
    pub(super) lamps: bool,
    pub(super) counts_lamps: bool,
    pub(super) has_unlit: bool,
    pub(super) tone_maps: bool,
    /// Whether the camera is a mirror image of the one that culled, so that front faces wind the other way.
    pub(super) flips_winding: bool,
}

impl Output {
    /// One with nothing switched on.
    pub(super) fn plain(purpose: Purpose) -> Self {
        Self {
            purpose,
            depth: TextureFormat::Depth32Float,
            samples: 1,
            ids: false,
            order: DepthOrder::Reversed,
            shading: Shading::Flat,
            clips: false,
            sun_shadows: false,
            lamp_shadows: false,
            lamps: false,
            counts_lamps: false,
            has_unlit: false,
            tone_maps: false,
            flips_winding: false,
        }
    }

    /// The same depth target, with nothing that only colour needs.
    pub(super) fn without_color(self, purpose: Purpose) -> Self {
        let clips = self.clips && purpose != Purpose::Probe;
        Self { depth: self.depth, samples: self.samples, order: self.order, clips, ..Self::plain(purpose) }
    }

    /// The same colour target, with only what decides where a surface takes its shadows.
    pub(super) fn for_requests(self, reads_samples: bool) -> Self {
        let purpose = self.color().map_or(self.purpose, |color| Purpose::Request { color, reads_samples });
        Self { samples: self.samples, clips: self.clips, lamps: self.lamps, ..Self::plain(purpose) }
    }

    fn color(self) -> Option<TextureFormat> {
        if let Purpose::Color(color) | Purpose::Request { color, .. } = self.purpose {
            Some(color)
        } else {
            None
        }
    }
}

/// Where pipelines bind the shadows and the stream. The shaders have the same constants.
pub(super) const SHADOW_GROUP: u32 = 2;
pub(super) const STREAM_GROUP: u32 = 3;

/// The part of a surface that is fixed in a pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SurfaceState {
    pub(super) emitter: Emitter,
    pub(super) queue: RenderQueue,
    pub(super) topology: Topology,
    pub(super) double_sided: bool,
    pub(super) front_face: FrontFace,
    pub(super) textures: Sampling,
}

/// What is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Surface(SurfaceState),
    Sky,
    /// The sky, in the texels of the pyramid that surfaces have not covered.
    UncoveredSky,
}

/// The renderer's own layouts. Every pipeline has the first at group 0, and at most one of the rest at group 1.
pub(super) struct GroupLayouts<'a> {
    pub(super) frame: &'a wgpu::BindGroupLayout,
    pub(super) textures: &'a wgpu::BindGroupLayout,
    pub(super) pyramid: &'a wgpu::BindGroupLayout,
    pub(super) finished_depth: &'a [wgpu::BindGroupLayout; 2],
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    surface: wgpu::ShaderModule,
    record_layout: wgpu::PipelineLayout,
    stream_layout: wgpu::PipelineLayout,
    /// Made at first need.
    shadows: OnceLock<wgpu::ShaderModule>,
    request_layouts: [wgpu::PipelineLayout; 2],
    cast_layout: wgpu::PipelineLayout,
    sky: wgpu::ShaderModule,
    sky_layout: wgpu::PipelineLayout,
    uncovered_sky_layout: wgpu::PipelineLayout,
    made: HashMap<(Output, Subject), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, culler: &Culler, layouts: GroupLayouts<'_>) -> Self {
        let (GroupLayouts { frame, textures, pyramid, finished_depth }, stream) =
            (layouts, culler.stream_layout());
        let [request, cast, sample] = [ShadowStage::Request, ShadowStage::Cast, ShadowStage::Sample]
            .map(|stage| culler.shadow_layout(stage));
        Self {
            device: device.clone(),
            surface: shader::Shader::at("render/surface.wgsl").module(device),
            record_layout: bind::pipeline_layout(device, &[frame, textures, sample]),
            stream_layout: bind::pipeline_layout(device, &[frame, textures, sample, stream]),
            shadows: OnceLock::new(),
            request_layouts: finished_depth
                .each_ref()
                .map(|depth| bind::pipeline_layout(device, &[frame, depth, request, stream])),
            cast_layout: bind::pipeline_layout(device, &[frame, textures, cast]),
            sky: shader::Shader::at("render/sky.wgsl").module(device),
            sky_layout: bind::pipeline_layout(device, &[frame]),
            uncovered_sky_layout: bind::pipeline_layout(device, &[frame, pyramid]),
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
            Subject::Sky => (&self.sky, &self.sky_layout, "corner".into(), Some("sky"), 0),
            Subject::UncoveredSky => {
                (&self.sky, &self.uncovered_sky_layout, "uncovered_corner".into(), Some("sky"), 0)
            }
            Subject::Surface(surface) => {
                primitive.front_face = surface.front_face;
                primitive.cull_mode = (!surface.double_sided).then_some(wgpu::Face::Back);
                primitive.topology = match surface.topology {
                    Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                    Topology::Lines => wgpu::PrimitiveTopology::LineList,
                    Topology::Points => wgpu::PrimitiveTopology::PointList,
                };
                writes_depth = !surface.queue.is_sorted() && output.purpose != Purpose::Probe;
                blend = surface.queue.is_sorted().then_some(wgpu::BlendState::ALPHA_BLENDING);
                if surface.queue == RenderQueue::Overlay {
                    compare = wgpu::CompareFunction::Always;
                } else if output.purpose == Purpose::Probe {
                    compare = wgpu::CompareFunction::Equal;
                }
                constants = vec![
                    ("FROM_ATLAS", u8::from(surface.textures.from_atlas).into()),
                    ("TEXTURES", surface.textures.roles.into()),
                    ("SUN_SHADOWS", u8::from(output.sun_shadows).into()),
                    ("LAMP_SHADOWS", u8::from(output.lamp_shadows).into()),
                    ("HAS_UNLIT", u8::from(output.has_unlit).into()),
                    ("LAMPS", u8::from(output.lamps).into()),
                    ("COUNTS_LAMPS", u8::from(output.counts_lamps).into()),
                    ("MULTISAMPLED", u8::from(output.samples > 1).into()),
                    ("IGNORES_DEPTH", u8::from(surface.queue == RenderQueue::Overlay).into()),
                    ("MASK_MARGIN", if output.purpose == Purpose::Prepass { MASK_MARGIN } else { 0.0 }),
                    ("CLIPS", u8::from(output.clips).into()),
                    ("LINES", u8::from(surface.topology == Topology::Lines).into()),
                    ("FLAT", u8::from(output.shading == Shading::Flat).into()),
                ];
                self.shaders(output, surface)
            }
        };
        // These formats are for display, but do not encode sRGB themselves.
        let encodes = matches!(
            output.color(),
            Some(TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm | TextureFormat::Rgb10a2Unorm)
        );
        constants.push(("ENCODE_SRGB", u8::from(encodes).into()));
        constants.push(("TONE_MAPS", u8::from(output.tone_maps).into()));
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let is_request = matches!(output.purpose, Purpose::Request { .. });
        let id_mask = if writes_depth { ColorWrites::ALL } else { ColorWrites::empty() };
        let targets = [
            output.color().map(|format| wgpu::ColorTargetState {
                format,
                blend,
                write_mask: if is_request { ColorWrites::empty() } else { ColorWrites::ALL },
            }),
            Some(wgpu::ColorTargetState { format: Target::ID_FORMAT, blend: None, write_mask: id_mask }),
        ];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: fragment.or(Some("depth")),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&vertex),
                compilation_options: options.clone(),
                buffers: &vertices::layouts()[..buffers],
            },
            primitive,
            depth_stencil: match output.purpose {
                Purpose::Request { .. } => None,
                Purpose::Cast => Some(ShadowDraws::depth_state()),
                _ => Some(bind::depth_state(output.depth, writes_depth, compare)),
            },
            multisample: wgpu::MultisampleState { count: output.samples, ..Default::default() },
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: &targets[..usize::from(output.color().is_some()) + usize::from(output.ids)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    /// The cheapest shaders that will do for a surface: their module and layout, the vertex shader, the fragment shader, and
    /// how many vertex buffers they need.
    fn shaders(
        &self,
        output: Output,
        surface: SurfaceState,
    ) -> (&wgpu::ShaderModule, &wgpu::PipelineLayout, String, Option<&'static str>, usize) {
        let shadows =
            || self.shadows.get_or_init(|| shader::Shader::at("render/shadows.wgsl").module(&self.device));
        let discards = output.clips || surface.queue != RenderQueue::Opaque;
        let (vertex, fragment, buffers) = match (output.purpose, output.shading) {
            (Purpose::Cast, _) => {
                let (vertex, fragment) =
                    if discards { ("sheer_caster", "cast_sheer") } else { ("solid_caster", "cast_solid") };
                return (shadows(), &self.cast_layout, vertex.into(), Some(fragment), 0);
            }
            (Purpose::Request { reads_samples, .. }, _) => {
                let fragment = if reads_samples { "request_over_samples" } else { "request" };
                return (
                    shadows(),
                    &self.request_layouts[usize::from(reads_samples)],
                    "stream_full".into(),
                    Some(fragment),
                    0,
                );
            }
            (Purpose::Prepass, _) if discards => ("full", Some("cut_out_depth"), 4),
            (Purpose::Prepass | Purpose::Probe, _) => ("bare", None, 2),
            _ if discards => ("full", Some("see_through"), 4),
            (_, Shading::Flat) if output.ids => ("named", Some("named"), 3),
            (_, Shading::Flat) => ("plain", Some("plain"), 3),
            (_, Shading::Lit) => ("full", Some("solid"), 4),
        };
        match surface.emitter {
            Emitter::Records => {
                (&self.surface, &self.record_layout, format!("record_{vertex}"), fragment, buffers)
            }
            Emitter::Stream => (&self.surface, &self.stream_layout, format!("stream_{vertex}"), fragment, 0),
        }
    }
}
