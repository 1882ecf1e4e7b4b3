//! Bevy with no window, stepped a frame at a time, with no anti-aliasing or post-processing.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bevy::asset::uuid_handle;
use bevy::camera::RenderTarget;
use bevy::camera::visibility::NoCpuCulling;
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::CascadeShadowConfigBuilder;
use bevy::light::cluster::ClusterConfig;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::occlusion_culling::OcclusionCulling;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{AsBindGroup, PollType, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::shader::ShaderRef;
use bevy::window::ExitCondition;

use crate::Outcome;

const LOAD_LIMIT: Duration = Duration::from_secs(300);
const GREY_SHADER: Handle<Shader> = uuid_handle!("b3a9e0d4-51c7-4e2b-8f06-7c2d94a1e635");
const GREY_WGSL: &str = "
@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(vec3f(sqrt(at.z)), 1.0);
}";

/// Stands in for every material of a flat frame. On a software adapter Bevy's own would dwarf the cost of culling.
#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct Grey {}

impl Material for Grey {
    fn fragment_shader() -> ShaderRef {
        ShaderRef::Handle(GREY_SHADER)
    }
}

#[derive(Clone, Copy)]
pub struct SetUp {
    pub occlusion: bool,
    pub cpu_culling: bool,
}

#[derive(Clone, Copy)]
pub enum Look {
    Flat,
    /// The file's materials and lamps, and a sun whose one cascade reaches this far. At 0 it casts no shadow.
    Lit {
        shadow_distance: f32,
    },
}

pub struct Engine {
    app: App,
    camera: Entity,
    target: Handle<Image>,
}

impl Engine {
    pub fn open(scene: &Path, set_up: SetUp, look: Look, pose: Transform) -> Outcome<Self> {
        let scene = scene.canonicalize().map_err(|error| format!("{scene:?}: {error}"))?;
        let (folder, file) = scene.parent().zip(scene.file_name()).ok_or("the scene is not a file")?;
        let mut app = start(folder);
        let meshes = spawn_scene(&mut app, Path::new(file))?;

        let world = app.world_mut();
        let light_lists = match look {
            Look::Flat => {
                paint_grey(world, &meshes)?;
                ClusterConfig::Single
            }
            Look::Lit { shadow_distance } => {
                add_sun(world, shadow_distance, set_up);
                ClusterConfig::default()
            }
        };
        world.query::<&mut Camera>().iter_mut(world).for_each(|mut own| own.is_active = false);

        let target =
            world.add_asset(Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None));
        let lens = PerspectiveProjection { fov: 60f32.to_radians(), near: 0.1, far: 1e5, ..default() };
        let plain = (Msaa::Off, Tonemapping::None, DebandDither::Disabled, light_lists);
        let output = RenderTarget::from(target.clone());
        let mut camera =
            world.spawn((Camera3d::default(), Projection::Perspective(lens), output, plain, pose));
        if set_up.occlusion {
            camera.insert((DepthPrepass, OcclusionCulling));
        }
        let camera = camera.id();
        if !set_up.cpu_culling {
            // Bevy never draws a mesh that opts out before the camera's first frame.
            step(&mut app)?;
            app.world_mut().insert_batch(meshes.into_iter().map(|mesh| (mesh, NoCpuCulling)));
        }
        Ok(Self { app, camera, target })
    }

    pub fn frame(&mut self, pose: Transform) -> Outcome<Duration> {
        self.app.world_mut().entity_mut(self.camera).insert(pose);
        step(&mut self.app)
    }

    pub fn save(&mut self, file: PathBuf) -> Outcome<()> {
        self.app.world_mut().spawn(Screenshot::image(self.target.clone())).observe(save_to_disk(file));
        // The picture takes a few frames to come back.
        (0..5).try_for_each(|_| step(&mut self.app).map(drop))
    }

    pub fn adapter(&self) -> &str {
        &self.app.world().resource::<RenderAdapterInfo>().name
    }
}

fn paint_grey(world: &mut World, meshes: &[Entity]) -> Outcome<()> {
    world.resource_mut::<Assets<Shader>>().insert(&GREY_SHADER, Shader::from_wgsl(GREY_WGSL, "grey"))?;
    let grey = MeshMaterial3d(world.add_asset::<Grey>(Grey {}));
    for &mesh in meshes {
        world.entity_mut(mesh).remove::<MeshMaterial3d<StandardMaterial>>().insert(grey.clone());
    }
    Ok(())
}

/// It stands where Occlux's default sun does.
fn add_sun(world: &mut World, shadow_distance: f32, set_up: SetUp) {
    let casts = shadow_distance > 0.0;
    let light = DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: casts, ..default() };
    let mut sun = world.spawn((light, Transform::default().looking_to(-vec3(0.5, 0.78, 0.33), Dir3::Y)));
    if casts {
        let cascade =
            CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: shadow_distance, ..default() };
        sun.insert(cascade.build());
    }
    if set_up.occlusion {
        sun.insert(OcclusionCulling);
    }
}

fn start(folder: &Path) -> App {
    let assets = AssetPlugin { file_path: folder.display().to_string(), ..default() };
    let windows = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    // Otherwise a frame may skip draws whose pipelines are not ready, or overlap with the next.
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    let plugins = DefaultPlugins.set(assets).set(windows).set(render).disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, MaterialPlugin::<Grey>::default()));
    app.finish();
    app.cleanup();
    app
}

/// Steps until the file's first scene is in the world, and returns its meshes.
fn spawn_scene(app: &mut App, file: &Path) -> Outcome<Vec<Entity>> {
    let server = app.world().resource::<AssetServer>().clone();
    let scene = server.load(GltfAssetLabel::Scene(0).from_asset(file.to_owned()));
    app.world_mut().spawn(WorldAssetRoot(scene.clone()));
    let mut with_mesh = app.world_mut().query_filtered::<Entity, With<Mesh3d>>();
    let start = Instant::now();
    while start.elapsed() < LOAD_LIMIT && !server.load_state(&scene).is_failed() {
        step(app)?;
        let meshes: Vec<_> = with_mesh.iter(app.world()).collect();
        if !meshes.is_empty() {
            return Ok(meshes);
        }
    }
    Err(format!("Bevy loaded no meshes from {file:?}").into())
}

/// Runs a frame, and times it until the GPU is idle.
fn step(app: &mut App) -> Outcome<Duration> {
    let start = Instant::now();
    app.update();
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    match app.should_exit() {
        Some(_) => Err("Bevy stopped rendering".into()),
        None => Ok(start.elapsed()),
    }
}
