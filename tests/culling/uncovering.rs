//! What a door or a near plane opens to view does not make a frame draw all that lies behind the next wall.

use crate::clusters::mesh_worth_culling;
use crate::harness::*;

/// A door that fills the view from [`Scene::front`], and beyond it a wall that hides 3,000 props.
fn door_and_wall(scene: &mut Scene) -> InstanceId {
    scene.wall(Vec3::ZERO, vec3(30.0, 20.0, 0.1));
    // On a GPU, drawing a sliver's worth of cubes costs less than starting from proxies, and is no spike.
    let prop = mesh_worth_culling(scene, 22);
    for center in scattered(3000, Vec3::Z * -10.0, vec3(16.0, 6.0, 4.0)) {
        scene.put_without_proxies(prop, placed(center, Vec3::splat(0.12)));
    }
    scene.block(door_at(0.0))
}

fn door_at(x: f32) -> Affine3A {
    placed(vec3(x, 0.0, 9.4), vec3(1.0, 1.5, 0.03))
}

/// Asserts that no frame draws any prop, as `open` takes the door away step by step and returns the eye.
fn assert_no_spike(steps: u32, open: impl Fn(&mut Scene, InstanceId, f32) -> Vec3) {
    on_each_device(|scene| {
        let (door, mut view) = (door_and_wall(scene), RenderView::new(&scene.renderer, Mode::Hybrid));
        for frame in 0..3 + steps {
            let eye = if frame < 3 { Vec3::Z * 10.0 } else { open(scene, door, (frame - 2) as f32 * 0.1) };
            let counters = scene.step(&mut view, &scene.camera(eye, Vec3::ZERO));
            assert!(counters.drawn <= 2, "frame {frame}: {counters:?}");
        }
        let settled = view.counters().unwrap();
        assert_eq!((settled.method, settled.drawn), (Method::PredictFromHistory, 1));
    });
}

#[test]
fn a_door_that_is_hidden_makes_no_spike() {
    assert_no_spike(3, |scene, door, _| {
        scene.renderer.set_hidden(door, true).unwrap();
        Vec3::Z * 10.0
    });
}

#[test]
fn a_door_that_slides_makes_no_spike() {
    assert_no_spike(20, |scene, door, x| {
        scene.renderer.set_transform(door, door_at(x)).unwrap();
        Vec3::Z * 10.0
    });
}

#[test]
fn a_door_that_is_walked_through_makes_no_spike() {
    assert_no_spike(10, |_, _, z| Vec3::Z * (10.0 - z));
}

#[test]
fn a_wall_just_beyond_a_mirror_that_is_faced_squarely_hides_what_is_behind_it() {
    on_each_device(|scene| {
        scene.wall_and_props();
        // The mirror, and so the near plane, is 8 units from the reflected eye, and the wall is 2 beyond it.
        let player = Camera::look_at(Vec3::Z * 10.0, Vec3::ZERO, 1.0, 16.0 / 9.0, 8.0).unwrap();
        let flipped = Mat4::from_scale(vec3(-1.0, 1.0, 1.0)) * player.view_from_world();
        scene.assert_occludes(
            Camera::new(flipped, player.clip_from_view(), player.depth_order()).unwrap(),
            50,
        );
        // A camera that is not mirrored has to learn how far away things are.
        assert_eq!(scene.follow(&[Mode::Proxy], &[player; 2])[1].occluded, 50);
    });
}
