//! Rooms, portals and bakes, on the GPU.

use std::ops::ControlFlow;
use std::sync::Arc;

use occlux::model::{
    Model, OccluderMark, OccluderShape, Placement, PortalMark, Primitive, Proxies, RoomMark, Staged,
};

use crate::harness::*;

/// Rooms 6 wide, 3 high and 6 deep in a row along -Z from z = 3, each with ten props along its sides.
/// `doors` gives the x of each door in the walls between them, and `slack` grows the rooms' boxes.
fn row(rooms: usize, doors: &[f32], slack: f32) -> Model {
    let mut model = Model::default();
    model.materials.push(Material::new([0.6, 0.5, 0.4, 1.0]));
    model.primitives.push(Primitive::new(Mesh::cuboid(Vec3::ONE), 0));
    let block = |model: &mut Model, center: Vec3, half: Vec3| {
        let node = model.placements.len() as u32;
        model.placements.push(Placement::new(node, 0, placed(center, half)));
        if half.max_element() > 1.0 {
            model.occluders.push(OccluderMark::new(node, placed(center, half), OccluderShape::Box(half)));
        }
    };
    block(&mut model, Vec3::Z * 3.0, vec3(3.1, 1.6, 0.1));
    for room in 0..rooms {
        let middle = Vec3::Z * -6.0 * room as f32;
        model.rooms.push(RoomMark::new(0, placed(middle, Vec3::ONE), vec3(3.0, 1.5, 3.0 + slack)));
        for side in [-1.0, 1.0] {
            block(&mut model, middle + Vec3::X * 3.0 * side, vec3(0.1, 1.6, 3.1));
            block(&mut model, middle + Vec3::Y * 1.5 * side, vec3(3.1, 0.1, 3.1));
            (0..5).for_each(|i| {
                block(&mut model, middle + vec3(side * 2.4, -1.0, i as f32 - 2.0), Vec3::splat(0.2))
            });
        }
        let (wall, mut from) = (middle - Vec3::Z * 3.0, -3.0);
        for &door in doors.iter().filter(|_| room + 1 < rooms).chain(&[3.5]) {
            block(
                &mut model,
                wall + Vec3::X * (from + door - 0.5) / 2.0,
                vec3((door - 0.5 - from) / 2.0, 1.5, 0.1),
            );
            if door < 3.0 {
                model.portals.push(PortalMark::new(
                    0,
                    placed(wall + Vec3::X * door, Vec3::ONE),
                    Vec2::new(0.5, 1.5),
                ));
            }
            from = door + 0.5;
        }
    }
    model
}

fn stage(scene: &mut Scene, model: &Model) -> Staged {
    model.stage(&mut scene.renderer, Proxies::Authored).unwrap()
}

fn modes<const N: usize>(names: [&str; N]) -> [Settings; N] {
    names.map(|name| name.parse().unwrap())
}

fn ahead(scene: &Scene, eye: Vec3) -> Camera {
    scene.camera(eye, eye + Vec3::NEG_Z)
}

#[test]
fn the_next_room_stays_while_the_camera_crosses_its_door_in_millimetres() {
    for slack in [0.0, -0.025, 0.025] {
        on_each_device(|scene| {
            stage(scene, &row(4, &[0.0], slack));
            let steps = (-4..=4)
                .map(|mm| mm as f32 * 0.001)
                .chain([-0.15, -0.101, -0.1, -0.099, 0.099, 0.1, 0.101, 0.15]);
            let eyes: Vec<_> = steps.map(|z| Vec3::Z * (z - 3.0)).collect();
            let mut cameras: Vec<_> = eyes.iter().map(|&eye| ahead(scene, eye)).collect();
            assert!(
                scene.follow(&modes(["portal"]), &cameras).iter().all(|counters| counters.occluded >= 10)
            );
            cameras = eyes.iter().map(|&eye| scene.camera(eye, eye + vec3(1.0, 0.0, 0.2))).collect();
            scene.follow(&modes(["portal", "portal+hybrid"]), &cameras);
        });
    }
}

#[test]
fn a_camera_in_the_ceiling_that_a_portal_reaches_into_sees_the_outside() {
    on_each_device(|scene| {
        stage(scene, &row(4, &[0.0], 0.0));
        let outdoors = scene.block(placed(vec3(9.0, 1.0, -2.5), Vec3::splat(2.0)));
        scene.resize(64, 48);
        let [inside, below] = [1.42, 1.0].map(|y| scene.camera(vec3(0.0, y, -2.5), vec3(1.0, y, -2.5)));
        assert!(owned(&scene.truth(&inside), outdoors) > 0);
        let frames = scene.follow(&modes(["portal"]), &[inside, below]);
        assert!(frames[1].occluded > 0, "{frames:?}");
    });
}

#[test]
fn a_point_in_a_distant_room_shows_past_walls_thinner_than_its_pixel() {
    on_each_device(|scene| {
        stage(scene, &row(1, &[], 0.0));
        let mut point = Mesh::new(vec![Vec3::ZERO], vec![0]);
        point.topology = Topology::Points;
        let point = scene.mesh(&point, |_| {});
        let point = scene.put(point, Affine3A::from_translation(Vec3::Y));
        let cameras = [0.0, 1.0, 2.0, 3.0].map(|y| ahead(scene, vec3(0.0, y, 400.0)));
        assert!(cameras.iter().any(|camera| owned(&scene.truth(camera), point) > 0));
        assert!(scene.follow(&modes(["portal"]), &cameras).iter().all(|counters| counters.occluded == 10));
    });
}

#[test]
fn a_ball_that_shows_through_only_one_of_two_doors_is_drawn() {
    on_each_device(|scene| {
        stage(scene, &row(3, &[-1.5, 1.5], 0.0));
        let (ball, camera) = (scene.prop(Vec3::ZERO, 0.1), ahead(scene, Vec3::Z * 2.0));
        for x in [-2.1, 2.1] {
            scene.renderer.set_transform(ball, placed(vec3(x, 0.5, -5.0), Vec3::splat(0.1))).unwrap();
            assert!(owned(&scene.truth(&camera), ball) > 0);
            let frames = scene.follow(&modes(["portal", "portal+proxy"]), &[camera]);
            assert!(frames[1].occluded >= 10 && frames[1].occluded >= frames[0].occluded);
        }
    });
}

#[test]
fn a_corridor_of_forty_rooms_shows_its_end_and_one_too_long_to_list_draws_more() {
    for (rooms, least) in [(40, 300), (140, 0)] {
        on_each_device(|scene| {
            stage(scene, &row(rooms, &[0.0], 0.0));
            let (far, camera) =
                (scene.prop(vec3(0.0, 0.0, -6.0 * (rooms - 1) as f32), 0.9), ahead(scene, Vec3::ZERO));
            let camera = Camera::look_at(camera.eye(), Vec3::NEG_Z, 0.05, 16.0 / 9.0, 0.1).unwrap();
            assert!(owned(&scene.truth(&camera), far) > 0);
            assert!(scene.follow(&modes(["portal"]), &[camera])[0].occluded >= least);
        });
    }
}

#[test]
fn doors_close_and_rooms_hide_their_contents_from_outside_until_they_move_away() {
    on_each_device(|scene| {
        let staged = stage(scene, &row(3, &[0.0], 0.0));
        let (inside, mut view) = (ahead(scene, Vec3::Z * 2.0), scene.view(modes(["portal"])[0]));
        let open = scene.step(&mut view, &inside).occluded;
        scene.block(placed(Vec3::Z * -3.0, vec3(0.6, 1.5, 0.05)));
        scene.renderer.culler_mut().set_portal_open(staged.portals[0], false).unwrap();
        assert!(scene.step(&mut view, &inside).occluded > open.max(20));

        let (outside, stray) =
            (scene.camera(vec3(20.0, 6.0, -6.0), Vec3::Z * -6.0), scene.prop(Vec3::ZERO, 0.3));
        assert_eq!(scene.step(&mut view, &outside).occluded, 31);
        assert_eq!(view.reason(scene.renderer.culler(), stray), Reason::Portals);
        scene.renderer.set_transform(stray, placed(Vec3::X * 3.0, Vec3::splat(0.3))).unwrap();
        assert_eq!(scene.step(&mut view, &outside).occluded, 30, "it now pokes through the wall");
        scene
            .renderer
            .culler_mut()
            .set_room_transform(staged.rooms[2], placed(Vec3::Y * 500.0, Vec3::ONE))
            .unwrap();
        assert!(scene.step(&mut view, &outside).occluded <= 20);
    });
}

#[test]
fn a_bake_hides_nothing_new_stands_aside_off_its_grid_and_is_dropped_with_a_wall() {
    let model = row(6, &[2.0], 0.0);
    let mut options = bake::BakeOptions::default();
    options.cell_size = 3.0;
    let table = Arc::new(bake::bake(&model, &options, |_, _| ControlFlow::Continue(())).unwrap());
    on_each_device(|scene| {
        let staged = stage(scene, &model);
        staged.set_bake(&model, &mut scene.renderer, table.clone()).unwrap();
        let mut random = Rng::with_seed(5);
        let mut point =
            || vec3(random.f32() * 5.6 - 2.8, random.f32() * 2.6 - 1.3, 2.8 - random.f32() * 35.0);
        let cameras: Vec<_> = (0..60).map(|_| scene.camera(point(), point())).collect();
        let frames = scene.follow(&modes(["baked", "baked+hybrid"]), &cameras);
        assert!(frames.iter().step_by(2).filter(|counters| counters.occluded > 0).count() > 30);

        let (camera, mut view) = (ahead(scene, vec3(-1.0, 0.0, 1.5)), scene.view(modes(["baked"])[0]));
        let before = scene.step(&mut view, &camera);
        scene.prop(vec3(-2.0, 0.0, -30.0), 0.2);
        let after = scene.step(&mut view, &camera);
        assert!(before.occluded >= 20 && after.drawn == before.drawn + 1, "{before:?} {after:?}");
        assert_eq!(scene.step(&mut view, &scene.camera(Vec3::splat(40.0), Vec3::ZERO)).occluded, 0);

        scene.renderer.remove_instance(staged.instances[15]).unwrap();
        assert!(scene.renderer.culler().bake().is_none());
        assert_eq!(scene.step(&mut view, &camera).occluded, 0);
    });
}

#[test]
fn a_bake_and_rooms_follow_a_moved_origin_and_a_bake_a_scene_that_moves_as_a_whole() {
    let model = row(6, &[2.0], 0.0);
    let mut options = bake::BakeOptions::default();
    options.cell_size = 3.0;
    let table = Arc::new(bake::bake(&model, &options, |_, _| ControlFlow::Continue(())).unwrap());
    on_each_device(|scene| {
        let (staged, step) = (stage(scene, &model), vec3(0.0, 0.0, 16.0));
        staged.set_bake(&model, &mut scene.renderer, table.clone()).unwrap();
        let occluded = |scene: &mut Scene, mode, offset: Vec3| {
            scene.follow(&modes([mode]), &[ahead(scene, vec3(-1.0, 0.0, 1.5) + offset)])[0].occluded
        };
        let before = ["baked", "portal"].map(|mode| occluded(scene, mode, Vec3::ZERO));
        scene.renderer.culler_mut().move_origin(step).unwrap();
        assert!(before[0] >= 20 && before[1] >= 20);
        assert_eq!(["baked", "portal"].map(|mode| occluded(scene, mode, -step)), before);

        for (&id, placed) in staged.instances.iter().zip(&model.placements) {
            scene.renderer.set_transform(id, Affine3A::from_translation(step) * placed.transform).unwrap();
        }
        staged.set_bake(&model, &mut scene.renderer, table.clone()).unwrap();
        assert_eq!(occluded(scene, "baked", step), before[0]);
        scene.renderer.set_transform(staged.instances[3], model.placements[3].transform).unwrap();
        assert!(matches!(
            staged.set_bake(&model, &mut scene.renderer, table.clone()),
            Err(Error::Invalid(_))
        ));
    });
}
