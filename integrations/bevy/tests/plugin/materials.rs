//! Shaders and surfaces that hide less than their mesh, or show where it does not.

use bevy::pbr::ScreenSpaceTransmission;

use crate::harness::*;
use crate::paint::set_module;

fn repaint_wall(world: &mut World, quirk: Quirk, alpha_mode: AlphaMode) {
    let material = paint(world, quirk, alpha_mode);
    the::<Wall>(world).insert(material);
}

fn spawn_behind(world: &mut World, quirk: Quirk, alpha_mode: AlphaMode, at: Transform) {
    let bundle = (mesh(world, Cuboid::new(3.0, 1.0, 0.2)), paint(world, quirk, alpha_mode), at);
    world.spawn(bundle);
}

#[test]
fn a_custom_vertex_shader_is_neither_hidden_nor_hides() {
    let mut pair = Pair::hiding(default(), yard);
    let low = behind().with_translation(vec3(0.0, 0.0, -7.0));
    assert_eq!(
        pair.show(|world| spawn_behind(world, Quirk::Lifted, AlphaMode::Opaque, low)).meshes_hidden,
        BALLS
    );
    pair.tour();
    pair.show(|world| repaint_wall(world, Quirk::Lifted, AlphaMode::Opaque));
}

#[test]
fn a_wall_stops_hiding_when_a_module_of_its_shader_starts_to_discard() {
    let mut pair = Pair::hiding(default(), |world| {
        yard(world);
        repaint_wall(world, Quirk::ThroughModule, AlphaMode::Opaque);
    });
    pair.show(|world| set_module(world, "if pixel.x % 8.0 < 4.0 { discard; }"));
    assert_eq!(pair.show(|world| set_module(world, "")).meshes_hidden, BALLS);
}

#[test]
fn a_wall_whose_pipeline_is_not_ready_hides_nothing() {
    let mut pair = Pair::hiding(default(), yard);
    pair.show(|world| repaint_wall(world, Quirk::NeverCompiles, AlphaMode::Opaque));
    assert_eq!(pair.show(|world| repaint_wall(world, Quirk::None, AlphaMode::Opaque)).meshes_hidden, BALLS);
}

#[test]
fn what_shows_through_a_wall_is_drawn() {
    let mut pair = Pair::hiding(default(), yard);
    for (quirk, alpha_mode, y) in
        [(Quirk::WritesNearestDepth, AlphaMode::Opaque, 2.4), (Quirk::IgnoresDepth, AlphaMode::Blend, 1.2)]
    {
        let at = behind().with_translation(vec3(0.0, y, -1.0));
        assert_eq!(pair.show(|world| spawn_behind(world, quirk, alpha_mode, at)).meshes_hidden, BALLS);
    }
}

#[test]
fn what_shows_through_erased_depth_is_drawn() {
    let mut pair = Pair::hiding(default(), yard);
    let far = behind().with_translation(vec3(0.0, 1.6, -9.0));
    pair.show(|world| spawn_behind(world, Quirk::ErasesDepth, AlphaMode::Blend, far));
    pair.show(|world| spawn_behind(world, Quirk::None, AlphaMode::Blend, behind()));
}

#[test]
fn blended_glass_is_hidden_and_hides_nothing() {
    let mut pair = Pair::hiding(default(), |world| {
        yard(world);
        spawn_behind(world, Quirk::None, AlphaMode::Blend, behind());
    });
    assert_eq!(pair.settle().meshes_hidden, BALLS + 1);
    pair.tour();
    pair.show(|world| repaint_wall(world, Quirk::None, AlphaMode::Blend));
}

#[test]
fn a_standard_material_stops_hiding_when_it_is_cut_out_or_transmits() {
    let mut pair = Pair::hiding(default(), |world| {
        lit_yard(world);
        let own = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
        the::<Wall>(world).insert(own);
        the::<Camera3d>(world).insert(ScreenSpaceTransmission::default());
    });
    let cut_out = StandardMaterial { alpha_mode: AlphaMode::Mask(0.5), ..Color::NONE.into() };
    let glass = StandardMaterial { specular_transmission: 1.0, perceptual_roughness: 0.1, ..default() };
    for material in [cut_out, glass] {
        pair.show(|world| {
            let id = the::<Wall>(world).get::<MeshMaterial3d<StandardMaterial>>().unwrap().id();
            world.resource_mut::<Assets<StandardMaterial>>().insert(id, material.clone()).unwrap();
        });
    }
}
