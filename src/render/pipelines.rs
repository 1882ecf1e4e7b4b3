//! The pipelines of the surfaces and the sky, made when first needed.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroU32;

use wgpu::{BindGroupLayout, ColorTargetState, ColorWrites, TextureFormat};

use crate::core::topology::Topology;
use crate::cull::Culler;
use crate::cull::shadows::draws::ShadowDraws;
use crate::cull::shadows::passes::ShadowStage;
use crate::gpu::bind;
use crate::gpu::shader::Shader;
use crate::render::bindings::FrameGroup;
use crate::render::bins::RenderQueue;
use crate::render::blending;
use crate::render::custom::join;
use crate::render::custom::program::Program;
use crate::render::lights::lighting::Shading;
use crate::render::meshes::prepared::Emitter;
use crate::render::meshes::vertices;
use crate::render::state::{Output, Purpose, Subject, SurfaceState};
use crate::render::target::{self, Target};

/// The renderer's own layouts for group 1, of which a pipeline has at most one, and those of blending.
pub(super) struct GroupLayouts {
    pub(super) textures: BindGroupLayout,
    pub(super) pyramid: BindGroupLayout,
    pub(super) finished_depth: [BindGroupLayout; 2],
    pub(super) blending: blending::Layouts,
}

const BLENDING: &str = "render/blending/passes.wgsl";

/// The stamp of a material's own shader, if it has one.
type ProgramKey = Option<NonZeroU32>;

pub(super) struct Pipelines {
    device: wgpu::Device,
    own_layouts: GroupLayouts,
    stream_layout: BindGroupLayout,
    /// For requests, for casting and for sampling.
    shadow_layouts: [BindGroupLayout; 3],
    /// By program, by file, and by whether they have hooks.
    modules: HashMap<(ProgramKey, &'static str, bool), wgpu::ShaderModule>,
    made: HashMap<(ProgramKey, Output, Subject), wgpu::RenderPipeline>,
}

/// The shaders of a pipeline.
struct Entries {
    file: &'static str,
    vertex: String,
    fragment: Option<&'static str>,
    /// How many vertex buffers they need.
    buffers: usize,
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, culler: &Culler, own_layouts: GroupLayouts) -> Self {
        let stages = [ShadowStage::Request, ShadowStage::Cast, ShadowStage::Sample];
        Self {
            device: device.clone(),
            own_layouts,
            stream_layout: culler.stream_layout().clone(),
            shadow_layouts: stages.map(|stage| culler.shadow_layout(stage).clone()),
            modules: HashMap::new(),
            made: HashMap::new(),
        }
    }

    pub(super) fn get(
        &mut self,
        output: Output,
        subject: Subject,
        frame: &FrameGroup,
    ) -> &wgpu::RenderPipeline {
        let key = (frame.program.as_ref().map(|program| program.stamp), output, subject);
        if !self.made.contains_key(&key) {
            let pipeline = self.make(output, subject, frame);
            self.made.insert(key, pipeline);
        }
        &self.made[&key]
    }

    /// Drops what was made for the custom shaders that do not have one of these stamps.
    pub(super) fn keep_only_programs(&mut self, stamps: &BTreeSet<NonZeroU32>) {
        let is_kept = |program: &ProgramKey| program.is_none_or(|stamp| stamps.contains(&stamp));
        self.modules.retain(|(program, ..), _| is_kept(program));
        self.made.retain(|(program, ..), _| is_kept(program));
    }

    fn module(
        &mut self,
        file: &'static str,
        program: Option<&Program>,
        has_motion: bool,
    ) -> wgpu::ShaderModule {
        let make = || {
            let text = match program {
                Some(program) => join::joined(Shader::at(file), &program.text),
                None if has_motion => join::joined(Shader::at(file), &join::no_shader()),
                None => Shader::at(file).source(),
            };
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(file),
                source: wgpu::ShaderSource::Wgsl(text.into()),
            })
        };
        self.modules
            .entry((program.map(|program| program.stamp), file, has_motion || program.is_some()))
            .or_insert_with(make)
            .clone()
    }

    fn layout(&self, purpose: Purpose, subject: Subject, frame: &BindGroupLayout) -> wgpu::PipelineLayout {
        let GroupLayouts { textures, pyramid, finished_depth, blending } = &self.own_layouts;
        let ([request, cast, sample], stream) = (&self.shadow_layouts, &self.stream_layout);
        let groups: &[_] = match (subject, purpose) {
            (Subject::Sky, _) => &[frame],
            (Subject::UncoveredSky, _) => &[frame, pyramid],
            (_, Purpose::Cast) => &[frame, textures, cast],
            (_, Purpose::Request { reads_samples, .. }) => {
                &[frame, &finished_depth[usize::from(reads_samples)], request, stream]
            }
            (_, Purpose::List { reads_samples }) => {
                &[frame, textures, &blending.listing[usize::from(reads_samples)], stream]
            }
            (Subject::Surface(surface), Purpose::Color(_)) if !surface.queue.writes_depth() => {
                &[frame, textures, &blending.counting, stream]
            }
            (Subject::Surface(SurfaceState { emitter: Emitter::Records, .. }), _) => {
                &[frame, textures, sample]
            }
            (Subject::Surface(_), _) => &[frame, textures, sample, stream],
        };
        bind::pipeline_layout(&self.device, groups)
    }

    fn make(&mut self, output: Output, subject: Subject, frame: &FrameGroup) -> wgpu::RenderPipeline {
        let program = frame.program.as_deref();
        let surface = if let Subject::Surface(surface) = subject { Some(surface) } else { None };
        let listed_samples = blending::listed_samples(&self.device, output.samples);
        let Entries { file, vertex, fragment, buffers } = match subject {
            Subject::Sky => Entries::of_sky("corner"),
            Subject::UncoveredSky => Entries::of_sky("uncovered_corner"),
            Subject::Surface(surface) => Entries::of_surface(output, surface, program, listed_samples > 1),
        };
        let module = &self.module(file, program, output.motion && surface.is_some());
        let mut constants = constants(output, surface, program);
        if surface.is_some() {
            let quirks = crate::gpu::quirks::Quirks::of(&self.device);
            constants.extend(quirks.lacks_anisotropy.then_some(("LACKS_ANISOTROPY", 1.0)));
            constants.extend(quirks.ignores_gradients.then_some(("IGNORES_GRADIENTS", 1.0)));
        }
        if file == BLENDING {
            constants.extend(blending::constants(listed_samples));
        }
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let queue = surface.map(|surface| surface.queue);
        let writes_depth = queue.is_some_and(RenderQueue::writes_depth) && output.purpose != Purpose::Probe;
        let compare = match output.purpose {
            _ if queue == Some(RenderQueue::Overlay) => wgpu::CompareFunction::Always,
            Purpose::Probe => wgpu::CompareFunction::Equal,
            _ => output.order.compare(),
        };
        let targets = color_targets(output, queue);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: fragment.or(Some("depth")),
            layout: Some(&self.layout(output.purpose, subject, &frame.layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&vertex),
                compilation_options: options.clone(),
                buffers: &vertices::layouts()[..buffers],
            },
            primitive: surface.map(primitive_state).unwrap_or_default(),
            depth_stencil: match output.purpose {
                Purpose::Request { .. } | Purpose::List { .. } => None,
                Purpose::Cast => Some(ShadowDraws::depth_state()),
                _ => Some(bind::depth_state(output.depth, writes_depth, compare)),
            },
            multisample: wgpu::MultisampleState { count: output.samples, ..Default::default() },
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: target::up_to_last(&targets),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

fn primitive_state(surface: SurfaceState) -> wgpu::PrimitiveState {
    wgpu::PrimitiveState {
        topology: match surface.topology {
            Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
            Topology::Lines => wgpu::PrimitiveTopology::LineList,
            Topology::Points => wgpu::PrimitiveTopology::PointList,
        },
        front_face: surface.front_face,
        cull_mode: (!surface.double_sided).then_some(wgpu::Face::Back),
        ..Default::default()
    }
}

/// Colour, ids, motion and normals. `queue` is `None` for the sky, which has no id.
fn color_targets(output: Output, queue: Option<RenderQueue>) -> [Option<ColorTargetState>; 4] {
    let is_blended = queue.is_some_and(|queue| !queue.writes_depth());
    let (blend, writes_color) = match output.purpose {
        Purpose::Color(_) => (is_blended.then_some(blending::DIM), true),
        Purpose::Add(_) => (Some(blending::ADD), true),
        _ => (None, false),
    };
    let mask = |writes: bool| if writes { ColorWrites::ALL } else { ColorWrites::empty() };
    let further = |is_there: bool, format, writes| {
        is_there.then(|| ColorTargetState { format, blend: None, write_mask: mask(writes) })
    };
    [
        output.color().map(|format| ColorTargetState { format, blend, write_mask: mask(writes_color) }),
        further(output.ids, Target::ID_FORMAT, queue.is_some() && !is_blended),
        further(output.motion, Target::MOTION_FORMAT, !is_blended),
        further(output.normals, Target::NORMAL_FORMAT, !is_blended),
    ]
}

/// The values of the shaders' overrides, which describe themselves there.
fn constants(
    output: Output,
    surface: Option<SurfaceState>,
    program: Option<&Program>,
) -> Vec<(&'static str, f64)> {
    // These formats are for display, but do not encode sRGB themselves.
    let encodes = matches!(
        output.color(),
        Some(TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm | TextureFormat::Rgb10a2Unorm)
    );
    let mut switches = vec![
        ("ENCODE_SRGB", encodes),
        ("TONE_MAPS", output.tone_maps),
        ("MOTION", output.motion),
        ("NORMALS", output.normals),
    ];
    let mut numbers = Vec::new();
    if let Some(surface) = surface {
        let is_flat = output.shading == Shading::Flat;
        switches.extend([
            ("TRANSMITS", surface.queue.may_transmit()),
            ("SUN_SHADOWS", output.sun_shadows),
            ("LAMP_SHADOWS", output.lamp_shadows),
            ("HAS_UNLIT", output.has_unlit),
            ("ALL_UNLIT", is_flat),
            ("FLAT", is_flat && program.is_none()),
            ("LAMPS", output.lamps),
            ("COUNTS_LAMPS", output.counts_lamps),
            ("MULTISAMPLED", output.samples > 1),
            ("IGNORES_DEPTH", surface.queue == RenderQueue::Overlay),
            ("CLIPS", output.clips),
            ("LINES", surface.topology == Topology::Lines),
            ("THIN", surface.topology != Topology::Triangles),
            ("POSED", surface.is_posed),
        ]);
        numbers.push(("TEXTURES", surface.textures.0.into()));
        if matches!(output.purpose, Purpose::Request { .. }) {
            numbers.push(("FINISHED_SAMPLES", output.samples.into()));
        }
    }
    if let Some(program) = program {
        switches.extend([
            ("CUSTOM_VERTEX", program.vertex.is_some()),
            ("CUSTOM_SURFACE", program.surface.is_some()),
        ]);
    }
    numbers.extend(switches.into_iter().map(|(name, is_on)| (name, u8::from(is_on).into())));
    numbers
}

impl Entries {
    fn of_sky(vertex: &str) -> Self {
        Self { file: "render/sky.wgsl", vertex: vertex.into(), fragment: Some("sky"), buffers: 0 }
    }

    /// The cheapest that will do.
    fn of_surface(
        output: Output,
        surface: SurfaceState,
        program: Option<&Program>,
        lists_samples: bool,
    ) -> Self {
        const SHADOWS: &str = "render/shadows.wgsl";
        let streamed = |file, vertex: &str, fragment| Self {
            file,
            vertex: vertex.into(),
            fragment: Some(fragment),
            buffers: 0,
        };
        let discards = output.clips || surface.queue != RenderQueue::Opaque;
        let (is_line, is_blended) = (surface.topology == Topology::Lines, !surface.queue.writes_depth());
        let has_custom_surface = program.is_some_and(|program| program.surface.is_some());
        // A custom shader may move a vertex by any of its attributes.
        let has_custom_vertex = program.is_some_and(|program| program.vertex.is_some());
        let is_one_color =
            output.shading == Shading::Flat && program.is_none() && !output.motion && !output.normals;
        let (vertex, fragment, buffers) = match output.purpose {
            Purpose::Cast if !discards => return streamed(SHADOWS, "solid_caster", "cast_solid"),
            Purpose::Cast if has_custom_surface => {
                return streamed("render/custom/casters.wgsl", "custom_caster", "cast_custom");
            }
            Purpose::Cast => return streamed(SHADOWS, "sheer_caster", "cast_sheer"),
            Purpose::Request { reads_samples: true, .. } => {
                return streamed(SHADOWS, "stream_full", "request_over_samples");
            }
            Purpose::Request { .. } => return streamed(SHADOWS, "stream_full", "request"),
            Purpose::List { reads_samples: true } => {
                return streamed(BLENDING, "stream_full", "list_over_samples");
            }
            Purpose::List { .. } => return streamed(BLENDING, "stream_full", "list_over_depth"),
            Purpose::Add(_) => {
                let [face, line] = if lists_samples {
                    ["add_to_samples", "add_line_to_samples"]
                } else {
                    ["add", "add_line"]
                };
                return streamed(BLENDING, "stream_full", if is_line { line } else { face });
            }
            Purpose::Color(_) if is_blended => {
                return streamed(BLENDING, "stream_full", if is_line { "dim_line" } else { "dim" });
            }
            Purpose::Prepass if discards => ("full", Some("cut_out_depth"), 4),
            Purpose::Prepass | Purpose::Probe if has_custom_vertex => ("full", None, 4),
            Purpose::Prepass | Purpose::Probe => ("bare", None, 2),
            Purpose::Color(_) if is_line => ("full", Some("line"), 4),
            Purpose::Color(_) if discards => ("full", Some("cut_out"), 4),
            Purpose::Color(_) if is_one_color && output.ids => ("named", Some("named"), 3),
            Purpose::Color(_) if is_one_color => ("plain", Some("plain"), 3),
            Purpose::Color(_) => ("full", Some("solid"), 4),
        };
        let (emitter, buffers) =
            if surface.emitter == Emitter::Records { ("record", buffers) } else { ("stream", 0) };
        Self { file: "render/surface.wgsl", vertex: format!("{emitter}_{vertex}"), fragment, buffers }
    }
}
