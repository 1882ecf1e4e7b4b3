//! An encoder that the host drops, or that wgpu rejects, loses nothing.

use crate::harness::devices;
use crate::harness::*;

fn record(scene: &mut Scene, view: &mut RenderView) -> wgpu::CommandEncoder {
    let (mut encoder, camera) = (scene.gpu.encoder(), scene.front());
    scene.renderer.render(&mut encoder, view, &camera, &scene.canvas.target()).unwrap();
    encoder
}

/// Three rounds of edits that add meshes, outgrow buffers and move what is there, with `between` after each.
fn edit(scene: &mut Scene, mut between: impl FnMut(&mut Scene, usize)) {
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.shadow_distance) = (Shading::Lit, Some(20.0));
    let (_, props) = scene.wall_and_props();
    for round in 0..3 {
        let mesh = scene.mesh(&Mesh::cuboid(Vec3::splat(0.3 + round as f32 * 0.2)), |_| {});
        scene.put(mesh, placed(vec3(round as f32 * 2.0, 2.0, 1.0), Vec3::ONE));
        scene.props(40 << round, vec3(0.0, -2.0, 2.0), Vec3::ONE);
        scene
            .renderer
            .set_transform(props[0], placed(vec3(-2.0 - round as f32, 0.0, 1.0), Vec3::splat(0.4)))
            .unwrap();
        between(scene, round);
    }
}

#[test]
fn the_next_frame_carries_the_edits_and_shadows_of_a_dropped_encoder() {
    on_each_device(|reference| {
        edit(reference, |_, _| {});
        let truth = reference.truth(&reference.front());
        for (dropped, at_once) in [(0, true), (1, true), (2, true), (0, false), (1, false)] {
            let scene = &mut Scene::new(&reference.gpu);
            let (mut view, mut held) = (scene.view(Mode::Hybrid), None);
            view.settings_mut().timing = at_once;
            edit(scene, |scene, round| match record(scene, &mut view) {
                encoder if round == dropped => held = (!at_once).then_some(encoder),
                encoder => scene.gpu.finish(encoder).unwrap(),
            });
            drop(held);
            let picture = scene.render(&mut view, &scene.front());
            assert_eq!(picture.compare(&truth).wrong, 0, "round {dropped}, dropped at once: {at_once}");
            assert!(view.counters().unwrap().occluded >= 49);
        }
    });
}

#[test]
fn a_rejected_submit_loses_no_edit_and_no_visible_thing_is_ever_reported_hidden() {
    on_each_device(|scene| {
        devices::silence(&scene.gpu);
        let mut view = scene.view(Mode::Hybrid);
        scene.wall_and_props();
        for (has_edit, frames_in_flight) in [(true, 0), (false, 0), (true, 2)] {
            let cube = scene
                .prop(vec3(frames_in_flight as f32 * 2.0 - f32::from(u8::from(has_edit)), 0.0, 3.0), 0.3);
            if !has_edit {
                scene.render(&mut view, &scene.front());
            }
            let mut spoiled = record(scene, &mut view);
            spoiled.begin_compute_pass(&Default::default()).dispatch_workgroups(1, 1, 1);
            let later: Vec<_> = (0..frames_in_flight).map(|_| record(scene, &mut view)).collect();
            for encoder in std::iter::once(spoiled).chain(later) {
                scene.gpu.finish(encoder).unwrap();
                view.poll();
                assert!(!view.visibility(scene.renderer.culler(), cube).is_hidden());
            }
            assert!(owned(&scene.render(&mut view, &scene.front()), cube) > 0);
            assert_eq!(scene.step(&mut view, &scene.front()).occluded, 50);
        }
    });
}
