//! The near plane, and cameras that touch or enter occluders.

use crate::harness::*;

#[test]
fn bounds_that_cross_the_near_plane_are_drawn() {
    on_each_device(|scene| {
        scene.wall_and_props();
        // Its far end is behind the wall, and its near end behind the camera.
        let beams = [0.3, 3.0].map(|x| scene.block(placed(vec3(x, -0.3, 5.0), vec3(0.1, 0.1, 30.0))));
        assert!(beams.iter().all(|&beam| owned(&scene.truth(&scene.front()), beam) > 0));
        scene.assert_occludes(scene.front(), 50);
    });
}

#[test]
fn corridor_walls_that_cross_the_near_plane_still_hide_what_is_beside_them() {
    on_each_device(|scene| {
        for side in [-1.0, 1.0] {
            scene.wall(vec3(side, 0.0, 0.0), vec3(0.2, 30.0, 40.0));
            scene.props(30, vec3(side * 4.0, 0.0, -4.0), Vec3::splat(2.0));
        }
        scene.assert_occludes(scene.front(), 60);
    });
}

#[test]
fn a_wall_that_the_near_plane_cuts_open_does_not_hide_what_shows_through() {
    on_each_device(|scene| {
        scene.wall(vec3(1.0, 0.0, 0.0), vec3(1.0, 200.0, 400.0));
        scene.props(600, vec3(12.0, 0.0, -10.0), vec3(9.0, 5.0, 6.0));
        let mut occluded = 0;
        for gap in [-0.01, 0.002, 0.03, 0.05, 0.07, 0.09, 0.12, 0.3, 0.6] {
            let eye = vec3(-gap, 0.0, 0.0);
            let cameras = [0.0, 0.5, 1.0, 3.0].map(|x| scene.camera(eye, eye + vec3(x, 0.0, -1.0)));
            occluded +=
                scene.follow(&[Mode::Proxy], &cameras).iter().map(|counters| counters.occluded).sum::<u32>();
        }
        assert!(occluded > 1000, "{occluded}");
    });
}

#[test]
fn a_box_that_holds_the_camera_is_ignored() {
    on_each_device(|scene| {
        scene.wall_and_props();
        scene.wall(Vec3::Z * 10.0, Vec3::splat(2.0));
        let between = scene.prop(Vec3::Z * 3.0, 0.5);
        assert!(owned(&scene.truth(&scene.front()), between) > 0);
        scene.assert_occludes(scene.front(), 50);
    });
}

#[test]
fn a_room_of_six_slabs_hides_the_outside() {
    on_each_device(|scene| {
        for side in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            scene.wall(side * 3.0, Vec3::splat(3.2) - side.abs() * 3.0);
            scene.props(20, side * 9.0, Vec3::splat(2.0));
        }
        let cameras =
            [Vec3::X, Vec3::NEG_Z, vec3(0.1, 1.0, 0.2)].map(|target| scene.camera(Vec3::ZERO, target));
        scene.assert_occludes_along(&cameras, 20);
    });
}
