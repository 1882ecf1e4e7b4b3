//! Cameras of each kind.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::visibility::{NoCpuCulling, RenderLayers};
use bevy::camera::{ScalingMode, Viewport};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::material::OpaqueRendererMethod;
use bevy::render::occlusion_culling::OcclusionCulling;
use occlux::wgpu::Features;

use crate::harness::*;

fn viewport(at: UVec2, size: UVec2) -> Option<Viewport> {
    Some(Viewport { physical_position: at, physical_size: size, ..default() })
}

#[test]
fn cuts_change_no_pixel_in_either_mode() {
    let mut pair = Pair::hiding(default(), yard);
    assert_eq!(pair.counters().meshes_drawn, 2);
    pair.tour();
    let proxy = OccluxSettings { mode: OccluxMode::Proxy, always_cull: true, ..default() };
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(proxy));
    pair.tour();
}

#[test]
fn a_jump_is_culled_in_its_first_frame() {
    let mut pair = Pair::hiding(default(), yard);
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(front().looking_to(Vec3::Z, Vec3::Y)));
    assert_eq!(pair.settle().meshes_hidden, 0);
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(front()));
    // The counters are one frame late.
    pair.frame();
    pair.frame();
    assert_eq!(pair.counters().meshes_hidden, BALLS);
}

#[test]
fn an_odd_size_with_msaa_and_then_a_viewport_change_no_pixel() {
    let mut pair = Pair::hiding(Setup { size: uvec2(157, 91), ..default() }, |world| {
        yard(world);
        the::<Camera3d>(world).insert(Msaa::Sample4);
    });
    pair.tour();
    pair.show(|world| {
        the::<Camera3d>(world).get_mut::<Camera>().unwrap().viewport = viewport(uvec2(13, 7), uvec2(101, 67))
    });
    pair.tour();
}

#[test]
fn an_orthographic_camera_is_culled() {
    let mut pair = Pair::hiding(default(), |world| {
        yard(world);
        let scaling_mode = ScalingMode::FixedVertical { viewport_height: 9.0 };
        the::<Camera3d>(world).insert(Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_3d()
        }));
    });
    pair.tour();
}

#[test]
fn a_wall_hides_things_only_from_the_camera_whose_layers_have_it() {
    let mut pair = Pair::hiding(default(), |world| {
        yard(world);
        the::<Wall>(world).insert(RenderLayers::layer(1));
        let left = Camera { viewport: viewport(UVec2::ZERO, uvec2(80, 96)), ..default() };
        the::<Camera3d>(world).insert((left, RenderLayers::from_layers(&[0, 1])));
        spawn_camera(world).insert(Camera {
            viewport: viewport(uvec2(80, 0), uvec2(80, 96)),
            order: 1,
            ..default()
        });
    });
    let counters = pair.settle();
    assert_eq!((counters.cameras, counters.meshes_hidden), (2, BALLS));
    pair.tour();
    assert_eq!(pair.show(|world| _ = the::<Wall>(world).remove::<RenderLayers>()).meshes_hidden, 2 * BALLS);
    let counters = pair.show(|world| the::<Camera3d>(world).despawn());
    assert_eq!((counters.cameras, counters.meshes_hidden), (1, BALLS));
}

#[test]
fn a_camera_is_turned_off_and_on_in_any_frame() {
    let mut pair = Pair::hiding(default(), yard);
    for frame in 0..6 {
        pair.edit_each::<Camera3d>(|mut camera| {
            _ = camera.insert(OccluxSettings::OFF).insert(front().with_translation(vec3(9.0, 2.0, 5.0)))
        });
        pair.edit(|world| {
            the::<Wall>(world).get_mut::<Transform>().unwrap().translation.z += 0.01 * frame as f32
        });
        pair.frame();
        pair.edit_each::<Camera3d>(|mut camera| _ = camera.remove::<OccluxSettings>().insert(front()));
        pair.frame();
    }
    assert_eq!(pair.settle().meshes_hidden, BALLS);
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(OccluxSettings::OFF));
    assert_eq!(pair.settle(), OccluxCounters::default());
}

#[test]
fn taa_on_a_deferred_camera_changes_no_pixel() {
    let mut pair = Pair::new(default(), |world| {
        lit_yard(world);
        for (_, material) in world.resource_mut::<Assets<StandardMaterial>>().iter_mut() {
            material.opaque_render_method = OpaqueRendererMethod::Deferred;
        }
        the::<Camera3d>(world).insert((DeferredPrepass, TemporalAntiAliasing::default()));
    });
    // Each app's history has the frames in which it was still loading.
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(TemporalAntiAliasing { reset: true }));
    pair.wait_for_bevy();
    pair.until(|counters| counters.meshes_hidden == BALLS);
    pair.tour();
}

#[test]
fn a_wall_that_is_not_in_the_prepass_hides_nothing() {
    let mut pair = Pair::hiding(default(), yard);
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(DepthPrepass));
    assert_eq!(pair.settle().meshes_hidden, 0);
}

#[test]
fn it_works_beside_bevys_own_gpu_culling() {
    let mut pair = Pair::hiding(default(), |world| {
        lit_yard(world);
        the::<Camera3d>(world).insert((DepthPrepass, OcclusionCulling));
    });
    pair.edit_each::<Mesh3d>(|mut mesh| _ = mesh.insert(NoCpuCulling));
    pair.tour();
}

#[test]
fn it_backs_off_in_the_open_and_comes_back_behind_a_wall() {
    let mut pair = Pair::new(Setup { settings: default(), ..default() }, |world| {
        yard(world);
        let heavy = mesh(world, Sphere::new(0.3).mesh().uv(60, 40));
        all::<Ball>(world).into_iter().for_each(|ball| _ = world.entity_mut(ball).insert(heavy.clone()));
    });
    pair.until(|counters| counters.meshes_hidden == BALLS);
    pair.show(|world| _ = the::<Wall>(world).insert(Visibility::Hidden));
    let culled_frames = (0..40).filter(|_| !pair.frame().is_empty() && pair.counters().cameras > 0).count();
    assert!(culled_frames <= 8, "{culled_frames}");
    pair.edit(|world| _ = the::<Wall>(world).insert(Visibility::Visible));
    pair.until(|counters| counters.meshes_hidden == BALLS);
}

#[test]
fn a_device_on_which_bevy_cannot_cull_is_left_alone() {
    let mut pair =
        Pair::new(Setup { without_features: Features::INDIRECT_FIRST_INSTANCE, ..default() }, |world| {
            yard(world);
            the::<Ball>(world).insert(Seen::default());
        });
    assert_eq!(pair.show(|world| the::<Wall>(world).despawn()), OccluxCounters::default());
    assert!(the::<Ball>(pair.ours.world_mut()).get::<Seen>().unwrap().get());
}
