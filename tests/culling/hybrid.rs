//! `hybrid` predicts, confirms and backs off, and old results never decide a draw.

use crate::clusters::mesh_worth_culling;
use crate::harness::*;

#[test]
fn a_proxy_that_is_too_big_costs_a_rescue_and_not_the_picture() {
    on_each_device(|scene| {
        let wall = scene.block(placed(Vec3::ZERO, vec3(2.0, 2.0, 0.1)));
        scene.renderer.culler_mut().add_occluder(Occluder::Box(vec3(8.0, 8.0, 0.1)), wall).unwrap();
        for x in [-5.0, 0.0, 5.0] {
            scene.prop(vec3(x, 0.0, -2.0), 0.5);
        }
        let frames = scene.follow(&[Mode::Hybrid], &[scene.front(); 2]);
        assert_eq!(
            frames.iter().map(|counters| (counters.rescued, counters.occluded)).collect::<Vec<_>>(),
            [(2, 1), (0, 1)]
        );

        let (truth, mut proxy) = (scene.truth(&scene.front()), scene.view(Mode::Proxy));
        assert!(
            scene.render(&mut proxy, &scene.front()).compare(&truth).wrong > 0,
            "proxy mode trusts the box"
        );
    });
}

#[test]
fn with_no_proxies_it_culls_from_the_second_frame_and_through_cuts() {
    on_each_device(|scene| {
        scene.block(placed(Vec3::ZERO, vec3(30.0, 20.0, 0.1)));
        scene.props(50, vec3(0.0, 0.0, -4.0), Vec3::splat(2.0));
        scene.props(30, vec3(0.0, 0.0, 4.0), Vec3::splat(2.0));
        let (front, back) = (scene.front(), scene.camera(Vec3::Z * -10.0, Vec3::ZERO));
        let frames = scene.follow(&[Mode::Hybrid], &[front, front, back, back]);
        assert!(
            frames[0].occluded == 0 && frames[1].occluded >= 50 && frames[3].occluded >= 30,
            "{frames:?}"
        );
    });
}

#[test]
fn cuts_are_noticed_or_declared_and_are_predicted_from_proxies() {
    on_each_device(|scene| {
        scene.wall_and_props();
        let (mut view, eye) = (scene.view(Mode::Hybrid), Vec3::Z * 10.0);
        let mut method = |scene: &mut Scene, eye: Vec3, ahead: Vec3, declare: bool| {
            if declare {
                view.declare_cut();
            }
            scene.step(&mut view, &scene.camera(eye, eye + ahead)).method
        };
        assert_eq!(method(scene, eye, Vec3::NEG_Z, false), Method::PredictFromProxies);
        assert_eq!(
            method(scene, eye + Vec3::X * 0.05, vec3(0.1, 0.0, -1.0), false),
            Method::PredictFromHistory
        );
        assert_eq!(method(scene, eye, Vec3::Z, false), Method::PredictFromProxies, "turned round");
        assert_eq!(method(scene, -eye, Vec3::Z, false), Method::PredictFromProxies, "teleported");
        assert_eq!(method(scene, -eye, Vec3::Z, false), Method::PredictFromHistory);
        assert_eq!(method(scene, -eye, Vec3::Z, true), Method::PredictFromProxies);
    });
}

#[test]
fn removing_the_last_occluder_shows_everything_in_that_very_frame() {
    for mode in EXACT_MODES {
        on_each_device(|scene| {
            let ((wall, props), mut view, camera) = (scene.wall_and_props(), scene.view(mode), scene.front());
            assert!((0..3).all(|_| scene.step(&mut view, &camera).occluded == 50));
            scene.renderer.remove_instance(wall).unwrap();
            assert_eq!(scene.step(&mut view, &camera).drawn, 50);
            props.into_iter().for_each(|id| scene.renderer.remove_instance(id).unwrap());
            assert_eq!(scene.step(&mut view, &camera).instances, 0);
        });
    }
}

#[test]
fn it_backs_off_while_nothing_is_hidden_and_returns_as_soon_as_something_is() {
    on_each_device(|scene| {
        let prop = mesh_worth_culling(scene, 16);
        for i in 0..400 {
            let center = vec3((i % 25) as f32 * 0.8 - 9.6, (i / 25) as f32 * 0.7 - 5.2, -1.0);
            scene.put_without_proxies(prop, placed(center, Vec3::splat(0.2)));
        }
        let (mut view, camera) = (RenderView::new(&scene.renderer, Mode::Hybrid), scene.front());
        let frames: Vec<_> = (0..12).map(|_| scene.step(&mut view, &camera)).collect();
        assert!(frames[2..].iter().all(|counters| counters.method == Method::BackedOff), "{frames:?}");

        scene.block(placed(Vec3::Z, vec3(30.0, 20.0, 0.1)));
        let frames: Vec<_> = (0..6).map(|_| scene.step(&mut view, &camera)).collect();
        assert!(frames[1..].iter().all(|counters| counters.method != Method::BackedOff), "{frames:?}");
        assert_eq!(frames[5].occluded, 400);
    });
}

#[test]
fn a_light_scene_takes_small_proxies_only_when_it_must_always_cull() {
    on_each_device(|scene| {
        scene.wall_and_props();
        scene.wall(Vec3::Z, Vec3::splat(0.4));
        let mut thrifty = RenderView::new(&scene.renderer, Mode::Hybrid);
        let frames =
            [&mut scene.view(Mode::Hybrid), &mut thrifty].map(|view| scene.step(view, &scene.front()));
        assert_eq!(frames.map(|counters| (counters.occluders, counters.occluded)), [(2, 50), (1, 50)]);
    });
}

#[test]
fn late_mode_is_a_frame_behind_but_draws_the_new_the_moved_and_all_after_a_cut() {
    on_each_device(|scene| {
        let ((wall, props), mut view, camera) =
            (scene.wall_and_props(), scene.view(Mode::Late), scene.front());
        let aside = scene.prop(vec3(11.5, 0.0, 0.5), 0.3);
        assert_eq!(scene.step(&mut view, &camera).occluded, 0, "nothing is known yet");
        assert_eq!(scene.step(&mut view, &camera).occluded, 50);
        assert_eq!(view.late_draws(scene.renderer.culler()).collect::<Vec<_>>(), [wall]);

        let new = scene.prop(Vec3::Z * 2.0, 0.3);
        scene.renderer.set_transform(props[0], placed(vec3(2.0, 0.0, 2.0), Vec3::splat(0.3))).unwrap();
        let turned = scene.camera(Vec3::Z * 10.0, Vec3::X * 2.0);
        scene.step(&mut view, &turned);
        assert_eq!(
            view.late_draws(scene.renderer.culler()).collect::<Vec<_>>(),
            [wall, props[0], aside, new]
        );
        view.declare_cut();
        assert_eq!(scene.step(&mut view, &turned).occluded, 0);

        scene.step(&mut view, &turned);
        scene.renderer.remove_instance(wall).unwrap();
        let truth = scene.truth(&turned);
        assert!(scene.render(&mut view, &turned).compare(&truth).wrong > 0, "the props appear a frame late");
        scene.step(&mut view, &turned);
    });
}

#[test]
fn even_a_light_scene_culls_its_first_frame_by_generated_proxies() {
    let scene = &mut Scene::new(&best_gpu());
    scene.put(scene.cube, placed(Vec3::ZERO, vec3(30.0, 20.0, 0.1)));
    scene.props(50, vec3(0.0, 0.0, -4.0), vec3(4.0, 3.0, 2.0));
    let counters = scene.step(&mut RenderView::new(&scene.renderer, Mode::Hybrid), &scene.front());
    assert_eq!((counters.occluders, counters.occluded), (1, 50));
}

#[test]
fn hiding_a_few_thin_things_that_pass_the_eye_does_not_pay() {
    let scene = &mut Scene::new(&best_gpu());
    scene.block(placed(Vec3::X, vec3(0.1, 200.0, 400.0)));
    for rail in 0..8 {
        scene.block(placed(vec3(3.0, rail as f32 * 0.3 - 1.0, 0.0), vec3(0.01, 0.01, 20.0)));
    }
    let camera = scene.front();
    assert_eq!(scene.follow(&[Mode::Hybrid], &[camera; 3])[2].occluded, 8);

    let mut view = RenderView::new(&scene.renderer, Mode::Hybrid);
    let last = (0..5).map(|_| scene.step(&mut view, &camera)).last().unwrap();
    assert_eq!(last.method, Method::BackedOff);
}

#[test]
fn a_distant_sheet_that_faces_the_eye_is_not_hidden_by_its_own_depth() {
    let scene = &mut Scene::new(&best_gpu());
    let mut sheets = Vec::new();
    for i in 0..40 {
        let distance = 40.0 + i as f32 * 3.7;
        let toward = vec3((i % 8) as f32 * 0.2 - 0.7, (i / 8) as f32 * 0.2 - 0.4, -1.0);
        let at = Vec3::Z * 10.0 + toward * distance;
        sheets.push(scene.put(scene.sheet, placed(at, Vec3::splat(distance * 0.06))));
        scene.prop(at + toward * 5.0, distance * 0.02);
    }
    let (camera, mut view) = (scene.front(), scene.view(Mode::Hybrid));
    for frame in 0..4 {
        let counters = scene.step(&mut view, &camera);
        assert!(frame == 0 || counters.occluded == 40, "{counters:?}");
        assert!(sheets.iter().all(|&sheet| !view.visibility(scene.renderer.culler(), sheet).is_hidden()));
    }
}
