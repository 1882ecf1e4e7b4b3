//! Two apps that are edited and stepped together.

use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::log::LogPlugin;
pub use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{PipelineCache, TextureFormat, TextureUsages};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue};
use bevy::render::settings::WgpuSettings;
use bevy::render::texture::GpuImage;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
pub use bevy_occlux::*;
use occlux::wgpu;

pub use crate::paint::{Paint, Quirk, paint, plain};

/// The balls that [`yard`] puts behind its wall.
pub const BALLS: u32 = 24;
/// Far more than loading Bevy's shaders and building a mesh take, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Component)]
pub struct Wall;

#[derive(Component)]
pub struct Ball;

/// The image that every camera of an app draws into.
#[derive(Resource, Clone)]
pub struct Screen(Handle<Image>);

pub struct Pair {
    pub ours: App,
    /// Without the plugin.
    pub reference: App,
    frames: u32,
}

pub struct Setup {
    pub size: UVec2,
    pub settings: OccluxSettings,
    pub without_features: wgpu::Features,
}

impl Default for Setup {
    /// These scenes are too light to pay for culling.
    fn default() -> Self {
        let settings = OccluxSettings { always_cull: true, ..default() };
        Self { size: uvec2(160, 96), settings, without_features: wgpu::Features::empty() }
    }
}

fn app(setup: &Setup, plugin: Option<OccluxPlugin>) -> App {
    let wgpu = WgpuSettings { disabled_features: Some(setup.without_features), ..default() };
    let defaults = DefaultPlugins
        .set(AssetPlugin { file_path: env!("CARGO_TARGET_TMPDIR").into(), ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin {
            synchronous_pipeline_compilation: true,
            render_creation: wgpu.into(),
            ..default()
        })
        .disable::<PipelinedRenderingPlugin>()
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>();
    let mut app = App::new();
    app.add_plugins((defaults, crate::paint::plugin));
    if let Some(plugin) = plugin {
        app.add_plugins(plugin);
    }
    app.finish();
    app.cleanup();
    assert_ne!(
        app.world().resource::<RenderAdapterInfo>().backend,
        wgpu::Backend::Gl,
        "the tests need Vulkan, Metal or DX12"
    );

    let mut image =
        Image::new_target_texture(setup.size.x, setup.size.y, TextureFormat::Rgba8UnormSrgb, None);
    image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let screen = Screen(app.world_mut().add_asset(image));
    app.insert_resource(screen);
    app
}

/// Runs a frame to its end, and reads its pixels.
fn step(app: &mut App) -> Vec<[u8; 4]> {
    app.update();
    assert!(app.should_exit().is_none(), "Bevy met an error in rendering");
    let world = app.sub_app(RenderApp).world();
    let device = world.resource::<RenderDevice>().wgpu_device();
    let texture =
        &world.resource::<RenderAssets<GpuImage>>().get(&app.world().resource::<Screen>().0).unwrap().texture;
    let stride = (texture.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (stride * texture.height()).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..default() };
    let mut encoder = device.create_command_encoder(&default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
    world.resource::<RenderQueue>().submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let bytes = buffer.get_mapped_range(..).unwrap();
    bytes
        .chunks(stride as usize)
        .flat_map(|row| &row.as_chunks().0[..texture.width() as usize])
        .copied()
        .collect()
}

impl Pair {
    /// Builds the same scene in both apps, and waits for Bevy to load its shaders.
    pub fn new(setup: Setup, build: impl Fn(&mut World)) -> Self {
        let plugin = OccluxPlugin { settings: setup.settings };
        let mut pair = Self { ours: app(&setup, Some(plugin)), reference: app(&setup, None), frames: 0 };
        pair.edit(build);
        pair.wait_for_bevy();
        pair
    }

    /// Runs frames without comparing them, until this has held of both apps for a few. Each loads files in its own time.
    pub fn wait_until(&mut self, holds: impl Fn(&mut App) -> bool) {
        let (start, mut frames) = (Instant::now(), 0);
        while frames < 3 {
            assert!(start.elapsed() < PATIENCE, "Bevy never finished loading");
            let each = [&mut self.ours, &mut self.reference].map(|app| {
                step(app);
                holds(app)
            });
            frames = if each == [true; 2] { frames + 1 } else { 0 };
        }
    }

    pub fn wait_for_bevy(&mut self) {
        self.wait_until(|app| {
            app.sub_app(RenderApp).world().resource::<PipelineCache>().waiting_pipelines().next().is_none()
        });
    }

    /// As [`Self::new`], and waits until the wall of [`yard`] hides its balls.
    pub fn hiding(setup: Setup, build: impl Fn(&mut World)) -> Self {
        let mut pair = Self::new(setup, build);
        pair.until(|counters| counters.meshes_hidden >= BALLS);
        pair
    }

    pub fn edit(&mut self, edit: impl Fn(&mut World)) {
        edit(self.ours.world_mut());
        edit(self.reference.world_mut());
    }

    /// Edits each entity that has a `C`.
    pub fn edit_each<C: Component>(&mut self, edit: impl Fn(EntityWorldMut)) {
        self.edit(|world| all::<C>(world).into_iter().for_each(|entity| edit(world.entity_mut(entity))));
    }

    /// Runs a frame of each app, and asserts that they drew the same.
    #[track_caller]
    pub fn frame(&mut self) -> Vec<[u8; 4]> {
        let (ours, reference) = (step(&mut self.ours), step(&mut self.reference));
        let wrong = ours.iter().zip(&reference).filter(|(ours, reference)| ours != reference).count();
        assert_eq!(wrong, 0, "pixels differ from Bevy's own in frame {}", self.frames);
        self.frames += 1;
        reference
    }

    pub fn counters(&self) -> OccluxCounters {
        *self.ours.world().resource()
    }

    /// Runs frames until what is hidden has settled and its counters have come back.
    #[track_caller]
    pub fn settle(&mut self) -> OccluxCounters {
        for _ in 0..3 {
            self.frame();
        }
        self.counters()
    }

    /// For what waits on the building of a mesh, which is done on another thread.
    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(OccluxCounters) -> bool) -> OccluxCounters {
        let (start, mut counters) = (Instant::now(), self.settle());
        while !is_done(counters) {
            assert!(start.elapsed() < PATIENCE, "it stays at {counters:?}");
            counters = self.settle();
        }
        counters
    }

    /// Asserts that an edit changes the picture, so that the comparison has something to find.
    #[track_caller]
    pub fn show(&mut self, edit: impl Fn(&mut World)) -> OccluxCounters {
        let before = self.frame();
        self.edit(edit);
        let counters = self.settle();
        assert!(self.frame() != before, "the edit changed no pixel");
        counters
    }

    /// Slides past the end of the wall, jumps about the yard and comes back. Asserts that it still hides the balls then.
    #[track_caller]
    pub fn tour(&mut self) {
        let slide = (0..6).map(|step| (vec3(step as f32 * 2.3, 1.5, 8.0), vec3(0.0, 1.5, 0.0)));
        let cuts = [
            (vec3(0.3, 1.5, -12.0), vec3(0.0, 1.0, 0.0)),
            (vec3(0.0, 1.5, 0.25), vec3(0.0, 1.5, -1.0)),
            (vec3(1.0, 16.0, 3.0), vec3(0.0, 0.0, -3.0)),
            (vec3(0.0, 1.5, 8.0), vec3(0.0, 1.5, 20.0)),
            (vec3(-9.0, 0.7, -3.0), vec3(0.0, 0.7, -4.0)),
        ];
        for (eye, target) in slide.chain(cuts) {
            self.edit_each::<Camera3d>(|mut camera| {
                _ = camera.insert(Transform::from_translation(eye).looking_at(target, Vec3::Y))
            });
            self.frame();
        }
        self.edit_each::<Camera3d>(|mut camera| _ = camera.insert(front()));
        let counters = self.settle();
        assert!(counters.meshes_hidden >= BALLS, "{counters:?}");
    }
}

pub fn all<C: Component>(world: &mut World) -> Vec<Entity> {
    let mut found: Vec<_> = world.query_filtered::<Entity, With<C>>().iter(world).collect();
    found.sort_by_key(|entity| entity.index_u32());
    found
}

pub fn the<C: Component>(world: &mut World) -> EntityWorldMut<'_> {
    let entity = all::<C>(world)[0];
    world.entity_mut(entity)
}

pub fn mesh(world: &mut World, mesh: impl Into<Mesh>) -> Mesh3d {
    Mesh3d(world.add_asset(mesh))
}

/// Where the wall hides every ball.
pub fn front() -> Transform {
    Transform::from_xyz(0.0, 1.5, 8.0)
}

/// A place behind the wall that no ball takes.
pub fn behind() -> Transform {
    Transform::from_xyz(0.0, 1.6, -2.0)
}

pub fn spawn_camera(world: &mut World) -> EntityWorldMut<'_> {
    let target = RenderTarget::from(world.resource::<Screen>().0.clone());
    world.spawn((Camera3d::default(), target, Msaa::Off, Tonemapping::None, front()))
}

pub fn spawn_balls(world: &mut World, material: impl Bundle + Clone) {
    let ball = mesh(world, Sphere::new(0.3).mesh().uv(10, 6));
    for index in 0..BALLS {
        let at = Transform::from_xyz((index % 6) as f32 - 2.5, 0.5, -2.0 - (index / 6) as f32);
        world.spawn((Ball, ball.clone(), material.clone(), at));
    }
}

/// A camera, a floor, a wall 8 m wide and 3 m high, and balls behind it.
pub fn yard_of(world: &mut World, material: impl Bundle + Clone) {
    spawn_camera(world);
    let (floor, wall) =
        (mesh(world, Plane3d::new(Vec3::Y, Vec2::splat(15.0))), mesh(world, Cuboid::new(8.0, 3.2, 0.2)));
    world.spawn((floor, material.clone()));
    world.spawn((Wall, wall, material.clone(), Transform::from_xyz(0.0, 1.4, 0.0)));
    spawn_balls(world, material);
}

pub fn yard(world: &mut World) {
    let material = plain(world);
    yard_of(world, material);
}

/// In Bevy's standard material, under a sun.
pub fn lit_yard(world: &mut World) {
    let material = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.8, 0.6, 0.4)));
    yard_of(world, material);
    let sun = DirectionalLight { illuminance: 1500.0, ..default() };
    world.spawn((sun, Transform::from_xyz(0.3, 1.0, 0.4).looking_at(Vec3::ZERO, Vec3::Y)));
}
