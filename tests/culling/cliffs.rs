//! Things that games do all the time, none of which may switch culling off.

use crate::clusters::{ball, merged};
use crate::harness::*;

#[test]
fn a_wall_keeps_its_history_while_its_neighbours_come_move_and_go() {
    on_each_device(|scene| {
        let planks = merged((0..300).map(|i| Vec3::X * (i as f32 * 0.2 - 30.0)), vec3(0.11, 20.0, 0.1));
        let [whole, other] = [(); 2].map(|()| scene.mesh(&planks, |_| {}));
        let wall = scene.put(whole, Affine3A::IDENTITY);
        scene.props(2000, vec3(0.0, 0.0, -6.0), vec3(4.0, 3.0, 3.0));
        let (mut view, camera, mut random, mut near) =
            (scene.view(Mode::Hybrid), scene.front(), Rng::with_seed(2), Vec::new());
        for frame in 0..90 {
            let mut beside = || vec3(random.f32() * 4.0 - 2.0, random.f32() * 2.0 - 1.0, 0.5 + random.f32());
            near.push(scene.prop(beside(), 0.05));
            scene
                .renderer
                .set_transform(near[frame * 7 % near.len()], placed(beside(), Vec3::splat(0.05)))
                .unwrap();
            match frame % 30 {
                9 => scene.renderer.set_mesh(wall, if frame % 60 == 9 { other } else { whole }).unwrap(),
                19 => scene
                    .renderer
                    .set_transform(wall, Affine3A::from_translation(Vec3::Y * frame as f32 * 0.01))
                    .unwrap(),
                29 => near.drain(..20).for_each(|id| scene.renderer.remove_instance(id).unwrap()),
                _ => {}
            }
            let counters = scene.step(&mut view, &camera);
            assert!(frame == 0 || counters.drawn <= near.len() as u32 + 1, "frame {frame}: {counters:?}");
        }
    });
}

/// Rows of round vessels, which get no proxies, from z = 5 back.
fn plant(scene: &mut Scene) {
    let vessel = scene.mesh(&ball(10), |_| {});
    for i in 0..3000 {
        let at = vec3(
            (i % 25) as f32 * 3.0 - 36.0 + (i / 125 % 2) as f32 * 1.5,
            (i / 25 % 5) as f32 * 3.0 - 6.0,
            5.0 - (i / 125) as f32 * 3.0,
        );
        scene
            .renderer
            .add_instance(Instance::new(vessel, placed(at, Vec3::splat(2.0))).without_proxies())
            .unwrap();
    }
}

#[test]
fn a_steady_run_is_no_cut_whatever_tiny_things_lie_elsewhere_and_its_first_frame_is_culled() {
    let mut scene = Scene::new(&best_gpu());
    plant(&mut scene);
    (0..20_000).for_each(|i| {
        _ = scene.prop(vec3((i % 200) as f32 * 0.1, 0.0, 60.0 + (i / 200) as f32 * 0.1), 0.005)
    });
    let cameras: Vec<_> =
        (0..6).map(|k| scene.camera(Vec3::Z * (12.0 - k as f32 * 0.3), Vec3::ZERO)).collect();
    let frames = scene.follow(&[Mode::Hybrid], &cameras);
    assert!(
        frames[1..].iter().all(|frame| frame.method == Method::PredictFromHistory && frame.drawn <= 150),
        "{frames:?}"
    );
    assert!(frames[0].drawn <= 700 && frames[0].occluded > 1000 && frames[0].rescued == 0, "{:?}", frames[0]);
}

#[test]
fn a_cut_to_a_city_from_the_air_draws_at_most_twice_what_a_still_camera_does() {
    let mut scene = Scene::new(&best_gpu());
    let prop = scene.mesh(&ball(16), |_| {});
    for i in 0..900 {
        let at = vec3((i % 30) as f32 * 10.0 - 150.0, 0.0, (i / 30) as f32 * -10.0);
        scene.block(placed(at, Vec3::splat(4.5)));
        scene.put(prop, Affine3A::from_translation(at));
    }
    let camera = scene.camera(vec3(0.3, 200.0, 50.0), Vec3::Z * -150.0);
    let frames = scene.follow(&[Mode::Hybrid], &[camera; 3]);
    assert!(frames[2].occluded > 800 && frames[0].triangles <= 2 * frames[2].triangles, "{frames:?}");
}

#[test]
fn culling_is_back_within_eight_frames_of_sliding_from_blinds_to_a_wall() {
    for height in [0.0, 0.013, 0.037] {
        let mut scene = Scene::new(&best_gpu());
        let slats = scene
            .mesh(&merged((-60..60).map(|k| Vec3::Y * k as f32 * 0.05), vec3(4.0, 0.0185, 0.001)), |_| {});
        scene.put(slats, Affine3A::IDENTITY);
        scene.block(placed(Vec3::X * 14.0, vec3(10.0, 4.0, 0.1)));
        let person =
            scene.mesh_by(Emitter::Records, &ball(if scene.is_on_a_gpu() { 26 } else { 10 }), |_| {});
        (0..150).for_each(|i| {
            _ = scene.put(
                person,
                placed(
                    vec3((i % 15) as f32 * 3.0 - 21.0, (i / 15) as f32 * 3.0 - 14.0, -30.0),
                    Vec3::splat(1.4),
                ),
            )
        });
        let mut view = RenderView::new(&scene.renderer, Mode::Hybrid);
        let mut at =
            |x: f32| scene.step(&mut view, &scene.camera(vec3(x, height, 1.86), vec3(x, height, -10.0)));
        assert_eq!((0..20).map(|_| at(0.0)).last().unwrap().method, Method::BackedOff);
        (1..14).for_each(|k| _ = at(k as f32 * 0.5));
        let behind: Vec<_> = (0..12).map(|_| at(7.0).drawn).collect();
        assert!(behind[7..].iter().all(|&drawn| drawn <= 2), "{behind:?}");
    }
}

#[test]
fn what_stops_moving_goes_back_to_the_groups_and_its_rooms() {
    on_each_device(|scene| {
        let (_, props) = scene.wall_and_props();
        let moves: Vec<_> = (0..)
            .zip(&props)
            .map(|(k, &id)| (id, placed(vec3(k as f32 * 0.1, 0.0, -3.0), Vec3::splat(0.1))))
            .collect();
        let singular = [moves[0], (props[1], Affine3A::ZERO)];
        assert!(scene.renderer.set_transforms(&singular).is_err());
        assert_ne!(scene.renderer.culler().transform(props[0]), Ok(moves[0].1));
        scene.renderer.set_transforms(&moves).unwrap();
        let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
        let uploads: Vec<_> = (0..30)
            .map(|_| {
                assert_eq!(scene.step(&mut view, &camera).occluded, 50);
                scene.renderer.culler().memory().uploaded
            })
            .collect();
        // They stop counting as moving after 32 frames of any view, and the harness renders three views in a step.
        assert!(
            uploads[0] == uploads[9] && uploads[9] < uploads[11] && uploads[11] == uploads[29],
            "{uploads:?}"
        );
    });
}

#[test]
fn moving_the_origin_keeps_the_picture_and_the_history() {
    on_each_device(|scene| {
        let (_, props) = scene.wall_and_props();
        let (mut view, to) = (scene.view(Mode::Hybrid), vec3(512.0, 0.0, -1024.0));
        let before = scene.render(&mut view, &scene.front());
        scene.renderer.culler_mut().move_origin(to).unwrap();
        let camera = scene.camera(Vec3::Z * 10.0 - to, -to);
        let counters = scene.step(&mut view, &camera);
        assert_eq!((counters.method, counters.occluded), (Method::PredictFromHistory, 50));
        assert!(scene.truth(&camera).color == before.color);
        props[1..].iter().for_each(|&id| scene.renderer.remove_instance(id).unwrap());
        assert_eq!(scene.step(&mut view, &camera).occluded, 1);
    });
}

#[test]
fn a_small_viewport_in_a_large_target_takes_memory_for_itself_alone() {
    on_each_device(|scene| {
        scene.wall_and_props();
        scene.resize(1024, 1024);
        let (mut view, mut encoder) = (scene.view(Mode::Proxy), scene.gpu.encoder());
        let target = scene.canvas.target().with_viewport(Viewport { x: 960, y: 960, width: 64, height: 64 });
        let camera = scene.front();
        scene.renderer.render(&mut encoder, &mut view, &camera, &target).unwrap();
        scene.gpu.finish(encoder).unwrap();
        view.poll();
        assert!(view.counters().unwrap().occluded == 50 && view.memory().for_pixels < 64 * 64 * 5);
    });
}
