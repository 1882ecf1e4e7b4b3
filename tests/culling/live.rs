//! Scenes that change.

use crate::harness::*;

#[test]
fn an_occluder_moves_hides_and_mirrors_with_its_instance() {
    for mode in EXACT_MODES {
        on_each_device(|scene| {
            let ((wall, _), mut view, camera) = (scene.wall_and_props(), scene.view(mode), scene.front());
            let half = vec3(30.0, 20.0, 0.1);
            let mut occluded = |scene: &mut Scene| {
                view.declare_cut();
                scene.step(&mut view, &camera).occluded
            };
            scene.renderer.set_transform(wall, placed(Vec3::Z * -9.0, half)).unwrap();
            assert_eq!(occluded(scene), 0);
            scene.renderer.set_transform(wall, placed(Vec3::Z, half * vec3(-1.0, 1.0, 1.0))).unwrap();
            assert_eq!(occluded(scene), 50);
            scene.renderer.set_hidden(wall, true).unwrap();
            assert_eq!(occluded(scene), 0);
            scene.renderer.set_hidden(wall, false).unwrap();
            assert_eq!(occluded(scene), 50);
        });
    }
}

#[test]
fn bounds_of_its_own_replace_an_instances_rest_pose_and_its_proxies() {
    on_each_device(|scene| {
        let wall = scene.put(scene.cube, placed(Vec3::ZERO, vec3(3.0, 3.0, 0.1)));
        let arm = scene.prop(Vec3::Z * -3.0, 0.5);
        let occluded = |scene: &mut Scene| scene.follow(&[Mode::Proxy], &[scene.front()])[0].occluded;
        assert_eq!(occluded(scene), 1);
        for (reach, expected) in [(20.0, 0), (2.0, 1), (20.0, 0)] {
            scene
                .renderer
                .culler_mut()
                .set_bounds(arm, Some(Aabb::new(Vec3::NEG_ONE, vec3(reach, 1.0, 1.0))))
                .unwrap();
            assert_eq!(occluded(scene), expected);
        }
        scene.renderer.culler_mut().set_bounds(arm, None).unwrap();
        assert_eq!(occluded(scene), 1);
        scene.renderer.culler_mut().set_bounds(wall, Some(Aabb::new(Vec3::NEG_ONE, Vec3::ONE))).unwrap();
        assert_eq!(occluded(scene), 0, "a deformed mesh no longer holds its proxy");
    });
}

#[test]
fn four_doors_among_ten_thousand_occluders_upload_only_themselves() {
    on_each_device(|scene| {
        scene.wall_and_props();
        for i in 0..10_000 {
            scene.wall(vec3((i % 100) as f32 * 3.0, 0.0, 20.0 + (i / 100) as f32 * 3.0), vec3(1.0, 1.0, 0.1));
        }
        let doors = [-3.0, -1.0, 1.0, 3.0].map(|x| (x, scene.wall(vec3(x, 0.0, 2.0), vec3(0.5, 1.0, 0.05))));
        let (mut view, camera) = (scene.view(Mode::Proxy), scene.front());
        scene.step(&mut view, &camera);
        for frame in 1..4 {
            let before = scene.renderer.culler().memory().uploaded;
            for (x, door) in doors {
                let turn = Quat::from_rotation_y(frame as f32 * 0.3);
                scene
                    .renderer
                    .set_transform(
                        door,
                        Affine3A::from_scale_rotation_translation(
                            vec3(0.5, 1.0, 0.05),
                            turn,
                            vec3(x, 0.0, 2.0),
                        ),
                    )
                    .unwrap();
            }
            assert_eq!(scene.step(&mut view, &camera).occluded, 50);
            // The first move takes them to the pool. Later ones write their eight rows and no more.
            let uploaded = scene.renderer.culler().memory().uploaded - before;
            assert!((512..if frame == 1 { 3000 } else { 600 }).contains(&uploaded), "{uploaded}");
        }
    });
}

#[test]
fn a_world_that_streams_past_reuses_its_space() {
    on_each_device(|scene| {
        let (mut view, mut chunks, mut held) =
            (scene.view(Mode::Hybrid), std::collections::VecDeque::new(), Vec::new());
        for step in 0..60 {
            let (x, mesh) = (step as f32 * 4.0, scene.mesh(&Mesh::cuboid(Vec3::ONE), |_| {}));
            let mut ids = scene.props(100, vec3(x, 0.0, -3.0), Vec3::splat(2.0));
            ids.push(scene.put(mesh, placed(Vec3::X * x, vec3(2.1, 9.0, 0.1))));
            chunks.push_back((mesh, ids));
            if let Some((mesh, ids)) = (chunks.len() > 5).then(|| chunks.pop_front()).flatten() {
                ids.into_iter().for_each(|id| scene.renderer.remove_instance(id).unwrap());
                scene.renderer.remove_mesh(mesh).unwrap();
            }
            let counters =
                scene.step(&mut view, &scene.camera(vec3(x - 8.0, 0.0, 10.0), Vec3::X * (x - 8.0)));
            assert!(step < 5 || counters.occluded == 500, "{counters:?}");
            held.push(scene.renderer.culler().memory().held + scene.renderer.mesh_memory().held);
        }
        assert!(held[59] <= held[15] + held[15] / 20, "{held:?}");
    });
}
