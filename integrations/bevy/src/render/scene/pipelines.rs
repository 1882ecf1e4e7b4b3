//! What each of Bevy's render pipelines does with a mesh, read from its descriptor.

use bevy::platform::collections::HashMap;
use bevy::render::render_resource::{CachedRenderPipelineId, PipelineCache, RenderPipelineDescriptor};
use bevy::render::sync_world::{MainEntity, MainEntityHashSet};
use bevy::shader::ShaderDefVal;
use occlux::wgpu::{ColorWrites, CompareFunction, Face, FrontFace, PolygonMode};

use super::shaders::Shaders;

/// The shader defs under which Bevy's own fragment shaders discard.
const DISCARDING_DEFS: [&str; 3] = ["MAY_DISCARD", "VISIBILITY_RANGE_DITHER", "MATERIAL_OIT_ENABLED"];

/// How a pipeline's fragments meet the depth buffer, from the most usual to the least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DepthUse {
    /// They show only where the surface is in front.
    #[default]
    Tested,
    /// They may show behind a nearer surface.
    ShowsThrough,
    /// They may also push the depth back, so that whatever is drawn later shows through.
    Erases,
}

#[derive(Clone, Copy)]
pub(super) struct Conduct {
    pub(super) depth: DepthUse,
    /// It draws what is before the near plane or beyond the far one.
    pub(super) clamps_depth: bool,
    /// Each vertex is where Bevy's own shader would put it.
    pub(super) has_stock_vertices: bool,
    /// Every sample that a drawn triangle covers gets its depth, and a colour that owes nothing to what is behind.
    pub(super) is_solid: bool,
    /// The winding on screen of the triangles that it drops.
    pub(super) culled_winding: Option<FrontFace>,
}

impl Conduct {
    fn new(pipeline: &RenderPipelineDescriptor, shaders: &Shaders) -> Self {
        let (fragment, primitive, multisample) =
            (pipeline.fragment.as_ref(), pipeline.primitive, pipeline.multisample);
        let may_say = |words| fragment.is_some_and(|fragment| shaders.may_say(fragment.shader.id(), words));
        let writes_depth =
            pipeline.depth_stencil.as_ref().is_some_and(|it| it.depth_write_enabled == Some(true));
        let compare = pipeline.depth_stencil.as_ref().and_then(|it| it.depth_compare);
        let has_bias_or_stencil =
            pipeline.depth_stencil.as_ref().is_some_and(|it| it.bias.is_enabled() || it.stencil.is_enabled());

        let depth = match compare {
            Some(CompareFunction::Greater | CompareFunction::GreaterEqual | CompareFunction::Equal) => {
                if has_bias_or_stencil || may_say(&["frag_depth"]) {
                    DepthUse::ShowsThrough
                } else {
                    DepthUse::Tested
                }
            }
            _ if writes_depth => DepthUse::Erases,
            _ => DepthUse::ShowsThrough,
        };
        let discards = may_say(&["discard", "sample_mask"])
            || fragment.iter().flat_map(|fragment| &fragment.shader_defs).any(
                |def| matches!(def, ShaderDefVal::Bool(name, true) if DISCARDING_DEFS.contains(&name.as_ref())),
            );
        let mut targets = fragment.iter().flat_map(|fragment| &fragment.targets).flatten();
        let is_solid = writes_depth
            && compare != Some(CompareFunction::Equal)
            && !discards
            && targets.all(|target| target.blend.is_none() && target.write_mask == ColorWrites::ALL)
            && !multisample.alpha_to_coverage_enabled
            && multisample.mask == !0;
        let culled_winding = primitive.cull_mode.map(|face| match (face, primitive.front_face) {
            (Face::Front, FrontFace::Ccw) | (Face::Back, FrontFace::Cw) => FrontFace::Ccw,
            (Face::Back, FrontFace::Ccw) | (Face::Front, FrontFace::Cw) => FrontFace::Cw,
        });
        // Bevy puts the position first in each vertex.
        let reads_positions = pipeline.vertex.buffers.first().is_some_and(|buffer| {
            buffer.attributes.iter().any(|attribute| attribute.shader_location == 0 && attribute.offset == 0)
        });
        // Lines along the edges, and conservative rasterisation, reach pixels that the triangles do not.
        let has_stock_vertices = shaders.is_stock_vertex_shader(pipeline.vertex.shader.id())
            && reads_positions
            && primitive.polygon_mode == PolygonMode::Fill
            && !primitive.conservative;
        Self { depth, clamps_depth: primitive.unclipped_depth, has_stock_vertices, is_solid, culled_winding }
    }
}

#[derive(Default)]
pub(super) struct Pipelines {
    ready: HashMap<CachedRenderPipelineId, Conduct>,
    /// Those that are still compiling, with the entities that they will draw.
    waiting: HashMap<CachedRenderPipelineId, MainEntityHashSet>,
}

impl Pipelines {
    /// `None` until the pipeline is ready, since Bevy draws nothing with it till then.
    pub(super) fn conduct(
        &mut self,
        id: CachedRenderPipelineId,
        user: MainEntity,
        (cache, shaders): (&PipelineCache, &Shaders),
    ) -> Option<Conduct> {
        if cache.get_render_pipeline(id).is_none() {
            self.waiting.entry(id).or_default().insert(user);
            return None;
        }
        Some(
            *self
                .ready
                .entry(id)
                .or_insert_with(|| Conduct::new(cache.get_render_pipeline_descriptor(id), shaders)),
        )
    }

    pub(super) fn note_newly_ready(&mut self, cache: &PipelineCache, stale: &mut MainEntityHashSet) {
        stale.extend(
            self.waiting
                .extract_if(|&id, _| cache.get_render_pipeline(id).is_some())
                .flat_map(|(_, users)| users),
        );
    }
}
