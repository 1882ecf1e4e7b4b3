//! Materials with small shaders. Bevy's standard one takes seconds to compile for a software adapter.

use bevy::asset::uuid_handle;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, CompareFunction, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;

const PLAIN: Handle<Shader> = uuid_handle!("0d5c6a1e-3f0b-4d0c-8a56-5b1f6f1c0001");
const LIFTED: Handle<Shader> = uuid_handle!("0d5c6a1e-3f0b-4d0c-8a56-5b1f6f1c0002");
const THROUGH_MODULE: Handle<Shader> = uuid_handle!("0d5c6a1e-3f0b-4d0c-8a56-5b1f6f1c0003");
const MODULE: Handle<Shader> = uuid_handle!("0d5c6a1e-3f0b-4d0c-8a56-5b1f6f1c0004");
const NEAREST: Handle<Shader> = uuid_handle!("0d5c6a1e-3f0b-4d0c-8a56-5b1f6f1c0005");
const NEVER_LOADED: Handle<Shader> = uuid_handle!("0d5c6a1e-3f0b-4d0c-8a56-5b1f6f1c0006");

const PLAIN_WESL: &str = "
import bevy_pbr::render::forward_io::VertexOutput;
// It does not discard.
@fragment fn fragment(in: VertexOutput) -> @location(0) vec4f {
    return vec4f(fract(in.world_position.xyz * 0.37 + 0.11), 0.5);
}";
const LIFTED_WESL: &str = "
import bevy_pbr::render::{forward_io::{Vertex, VertexOutput}, mesh_functions, view_transformations};
@vertex fn vertex(in: Vertex) -> VertexOutput {
    var out: VertexOutput;
    out.world_position = mesh_functions::get_world_from_local(in.instance_index) * vec4f(in.position, 1.0) + vec4f(0.0, 5.0, 0.0, 0.0);
    out.position = view_transformations::position_world_to_clip(out.world_position.xyz);
    return out;
}";
const THROUGH_MODULE_WESL: &str = "
import package::stencils::apply;
@fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    apply(at.xy);
    return vec4f(1.0, 0.0, 1.0, 1.0);
}";
const NEAREST_WESL: &str = "
struct Output { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
@fragment fn fragment() -> Output { return Output(vec4f(0.0, 1.0, 1.0, 1.0), 1.0); }";

/// What a [`Paint`] does that is unusual.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Quirk {
    #[default]
    None,
    TwoSided,
    /// Its vertex shader moves it 5 m up.
    Lifted,
    /// Its fragment shader calls the module that [`set_module`] writes.
    ThroughModule,
    WritesNearestDepth,
    IgnoresDepth,
    /// It ignores the depth, and writes its own over it.
    ErasesDepth,
    NeverCompiles,
}

/// Colours a surface by its place in the world.
#[derive(Asset, TypePath, AsBindGroup, Clone, Default)]
#[bind_group_data(Quirk)]
pub struct Paint {
    pub quirk: Quirk,
    pub alpha_mode: AlphaMode,
}

impl From<&Paint> for Quirk {
    fn from(paint: &Paint) -> Self {
        paint.quirk
    }
}

impl Material for Paint {
    fn fragment_shader() -> ShaderRef {
        PLAIN.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        self.alpha_mode
    }

    fn enable_prepass() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        pipeline: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let (Some(fragment), Some(depth)) = (&mut pipeline.fragment, &mut pipeline.depth_stencil) else {
            return Ok(());
        };
        match key.bind_group_data {
            Quirk::None => {}
            Quirk::TwoSided => pipeline.primitive.cull_mode = None,
            Quirk::Lifted => pipeline.vertex.shader = LIFTED,
            Quirk::ThroughModule => fragment.shader = THROUGH_MODULE,
            Quirk::WritesNearestDepth => fragment.shader = NEAREST,
            Quirk::NeverCompiles => fragment.shader = NEVER_LOADED,
            Quirk::IgnoresDepth | Quirk::ErasesDepth => {
                depth.depth_compare = Some(CompareFunction::Always);
                depth.depth_write_enabled = Some(key.bind_group_data == Quirk::ErasesDepth);
            }
        }
        Ok(())
    }
}

fn set_shader(world: &mut World, handle: &Handle<Shader>, path: &str, source: String) {
    world.resource_mut::<Assets<Shader>>().insert(handle, Shader::from_wesl(source, path)).unwrap();
}

/// `body` is a function of `pixel`.
pub fn set_module(world: &mut World, body: &str) {
    set_shader(world, &MODULE, "stencils.wesl", format!("fn apply(pixel: vec2f) {{ {body} }}"));
}

pub fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<Paint>::default());
    for (handle, path, source) in [
        (PLAIN, "plain.wesl", PLAIN_WESL),
        (LIFTED, "lifted.wesl", LIFTED_WESL),
        (THROUGH_MODULE, "through_module.wesl", THROUGH_MODULE_WESL),
        (NEAREST, "nearest.wesl", NEAREST_WESL),
    ] {
        set_shader(app.world_mut(), &handle, path, source.into());
    }
    set_module(app.world_mut(), "");
}

pub fn paint(world: &mut World, quirk: Quirk, alpha_mode: AlphaMode) -> MeshMaterial3d<Paint> {
    MeshMaterial3d(world.add_asset(Paint { quirk, alpha_mode }))
}

pub fn plain(world: &mut World) -> MeshMaterial3d<Paint> {
    paint(world, Quirk::None, AlphaMode::Opaque)
}
