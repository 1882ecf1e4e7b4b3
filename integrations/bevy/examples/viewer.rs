//! Opens a glTF file in Bevy. Space turns Occlux off and on, and the window shows what a frame takes each way.
//!
//! `cargo run --release --example viewer -- level.glb [X Y Z]`
//!
//! The camera starts at that point, or else among the level's meshes.

use std::path::PathBuf;

use bevy::camera::primitives::Aabb;
use bevy::camera_controller::free_camera::{FreeCamera, FreeCameraPlugin};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::window::PresentMode;
use bevy_occlux::{OccluxCounters, OccluxMode, OccluxPlugin, OccluxSettings};

const USAGE: &str = "usage: viewer FILE.glb [X Y Z]";
/// After a toggle, this many frames were still on their way to the screen.
const FRAMES_IN_FLIGHT: u32 = 3;

#[derive(Resource)]
struct Level {
    file: PathBuf,
    /// `None` until there is a level to find a place in.
    eye: Option<Vec3>,
}

/// Smoothed milliseconds.
#[derive(Resource, Default)]
struct FrameTimes {
    with_occlux: Option<f32>,
    without: Option<f32>,
    frames_since_toggle: u32,
}

fn main() -> AppExit {
    let (folder, level) = match read_arguments() {
        Ok(found) => found,
        Err(message) => {
            eprintln!("{message}");
            return AppExit::from_code(2);
        }
    };
    // With vsync both times would be the display's.
    let window = Window { present_mode: PresentMode::AutoNoVsync, ..default() };
    let defaults = DefaultPlugins
        .set(AssetPlugin { file_path: folder, ..default() })
        .set(WindowPlugin { primary_window: Some(window), ..default() });
    App::new()
        .add_plugins((defaults, FreeCameraPlugin, OccluxPlugin::default()))
        .insert_resource(level)
        .init_resource::<FrameTimes>()
        .add_systems(Startup, set_up)
        .add_systems(Update, (enter_the_level, silence_the_files_cameras, (toggle, measure, show).chain()))
        .run()
}

/// Gives the file's folder too.
fn read_arguments() -> Result<(String, Level), String> {
    let mut arguments = std::env::args_os().skip(1);
    let given = PathBuf::from(arguments.next().ok_or(USAGE)?);
    let numbers: Option<Vec<f32>> = arguments.map(|word| word.to_str()?.parse().ok()).collect();
    let eye = match numbers.as_deref() {
        Some([]) => None,
        Some(&[x, y, z]) => Some(vec3(x, y, z)),
        _ => return Err(USAGE.into()),
    };
    let path = given.canonicalize().map_err(|error| format!("cannot open {given:?}: {error}"))?;
    let (folder, file) = path.parent().zip(path.file_name()).ok_or(USAGE)?;
    Ok((folder.display().to_string(), Level { file: file.into(), eye }))
}

fn set_up(mut commands: Commands, assets: Res<AssetServer>, level: Res<Level>) {
    commands.spawn(WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(level.file.clone()))));
    commands.spawn((
        DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(0.5, 0.8, 0.3).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        (Camera3d::default(), Msaa::Off, Tonemapping::ReinhardLuminance, IsDefaultUiCamera),
        AmbientLight { brightness: 300.0, ..default() },
        (Transform::from_translation(level.eye.unwrap_or_default()), FreeCamera::default()),
        OccluxSettings::default(),
    ));
    commands.spawn((
        Text::default(),
        Node { padding: UiRect::all(px(8)), ..default() },
        BackgroundColor(Color::BLACK.with_alpha(0.8)),
    ));
}

/// Takes the camera to the mean of the meshes' middles, and a little above, which is where most of a level's detail is.
fn enter_the_level(
    mut level: ResMut<Level>,
    meshes: Query<(&Aabb, &GlobalTransform)>,
    mut camera: Single<&mut Transform, With<FreeCamera>>,
) {
    if level.eye.is_none() && !meshes.is_empty() {
        let sum: Vec3 =
            meshes.iter().map(|(bounds, place)| place.transform_point(bounds.center.into())).sum();
        camera.translation = *level.eye.insert(sum / meshes.iter().len() as f32 + Vec3::Y);
    }
}

fn silence_the_files_cameras(mut cameras: Query<&mut Camera, (Added<Camera>, Without<FreeCamera>)>) {
    cameras.iter_mut().for_each(|mut camera| camera.is_active = false);
}

fn toggle(
    keys: Res<ButtonInput<KeyCode>>,
    mut settings: Single<&mut OccluxSettings>,
    mut times: ResMut<FrameTimes>,
) {
    if keys.just_pressed(KeyCode::Space) {
        settings.mode = if settings.mode == OccluxMode::Off { OccluxMode::Hybrid } else { OccluxMode::Off };
        times.frames_since_toggle = 0;
    }
}

fn measure(time: Res<Time<Real>>, settings: Single<&OccluxSettings>, mut times: ResMut<FrameTimes>) {
    times.frames_since_toggle += 1;
    let Some(counted) = times.frames_since_toggle.checked_sub(FRAMES_IN_FLIGHT + 1) else { return };
    let smoothed = if settings.mode == OccluxMode::Off { &mut times.without } else { &mut times.with_occlux };
    let (seconds, before) = (time.delta_secs(), smoothed.filter(|_| counted > 0));
    // About the last half second.
    let weight = 1.0 - (-2.0 * seconds).exp();
    *smoothed = Some(before.map_or(seconds * 1e3, |before| before.lerp(seconds * 1e3, weight)));
}

fn show(
    mut text: Single<&mut Text>,
    settings: Single<&OccluxSettings>,
    times: Res<FrameTimes>,
    counters: Res<OccluxCounters>,
) {
    let time = |time: Option<f32>| time.map_or("press Space".into(), |time| format!("{time:.1} ms"));
    let state = match (settings.mode, counters.cameras) {
        (OccluxMode::Off, _) => "off".into(),
        (_, 0) => "on, and has backed off".into(),
        _ => format!(
            "on, and hides {} of {} meshes",
            counters.meshes_hidden,
            counters.meshes_hidden + counters.meshes_drawn
        ),
    };
    text.0 = format!(
        "Occlux is {state}\nWith Occlux  {}\nWithout      {}\nSpace toggles. WASD and the right mouse button fly",
        time(times.with_occlux),
        time(times.without),
    );
}
