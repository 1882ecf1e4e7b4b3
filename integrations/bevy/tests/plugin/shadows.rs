//! What is hidden still casts, and what casts onto nothing visible is left out.

use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, PointLightShadowMap};

use crate::harness::*;

fn shine_from(world: &mut World, direction: Vec3) {
    the::<DirectionalLight>(world)
        .insert(Transform::from_translation(direction).looking_at(Vec3::ZERO, Vec3::Y));
}

fn sunny_yard(world: &mut World) {
    lit_yard(world);
    world.insert_resource(DirectionalLightShadowMap { size: 512 });
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 2,
        first_cascade_far_bound: 9.0,
        maximum_distance: 25.0,
        ..default()
    };
    the::<DirectionalLight>(world)
        .insert(cascades.build())
        .get_mut::<DirectionalLight>()
        .unwrap()
        .shadow_maps_enabled = true;
}

fn spawn_caster(world: &mut World, at: Vec3) {
    let material = the::<Wall>(world).get::<MeshMaterial3d<StandardMaterial>>().unwrap().clone();
    let bundle = (mesh(world, Cuboid::from_length(1.0)), material, Transform::from_translation(at));
    world.spawn(bundle);
}

#[test]
fn cascades_lose_only_the_casters_whose_shadows_are_hidden() {
    let mut pair = Pair::hiding(default(), sunny_yard);
    let counters = pair.settle();
    assert!(counters.shadow_triangles_hidden > 0, "{counters:?}");
    pair.tour();

    // Far above the near plane of any cascade.
    pair.show(|world| spawn_caster(world, vec3(0.0, 1.0, 0.1) + vec3(0.3, 1.0, 0.4) * 500.0));
    // Hidden itself, with a shadow that reaches past the end of the wall.
    pair.show(|world| shine_from(world, vec3(-1.0, 0.35, -0.1)));
    assert_eq!(pair.show(|world| spawn_caster(world, vec3(3.0, 2.2, -2.0))).meshes_hidden, BALLS + 1);
    for turn in 0..8 {
        pair.edit(|world| {
            shine_from(
                world,
                Quat::from_rotation_y(turn as f32 * 0.8) * vec3(1.0, 0.15 + 0.1 * turn as f32, 0.0),
            )
        });
        pair.frame();
    }
    pair.tour();

    let only_meshes = OccluxSettings { cull_shadows: false, always_cull: true, ..default() };
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(only_meshes));
    assert_eq!(pair.settle().shadow_triangles_hidden, 0);
}

#[test]
fn a_hidden_mesh_still_casts_from_a_lamp() {
    let mut pair = Pair::hiding(default(), |world| {
        lit_yard(world);
        world.insert_resource(PointLightShadowMap { size: 128 });
        let lamp = PointLight { shadow_maps_enabled: true, intensity: 3e6, ..default() };
        world.spawn((lamp, Transform::from_xyz(0.0, 2.8, -2.0)));
    });
    assert_eq!(pair.show(|world| spawn_caster(world, vec3(2.5, 1.9, -2.0))).meshes_hidden, BALLS + 1);
}
