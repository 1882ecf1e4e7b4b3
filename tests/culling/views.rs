//! Several views of one scene, shadows, and targets that change.

use crate::harness::*;

#[test]
fn six_views_in_one_submission_each_keep_their_own_answers() {
    on_each_device(|scene| {
        scene.wall_and_props();
        scene.props(20, vec3(0.0, 0.0, 1.0), vec3(4.0, 3.0, 0.0));
        let cameras =
            [1.0, -1.0, 1.0, -1.0, 1.0, -1.0].map(|side| scene.camera(Vec3::Z * 12.0 * side, Vec3::ZERO));
        scene.resize(384, 324);
        let modes = [Mode::Proxy, Mode::Proxy, Mode::Hybrid, Mode::Hybrid, Mode::Frustum, Mode::Hybrid];
        let (mut views, mut references) =
            (modes.map(|mode| scene.view(mode)), modes.map(|_| scene.view(Mode::Off)));
        let mut split_screen = |views: &mut [RenderView; 6]| {
            let mut encoder = scene.gpu.encoder();
            for (i, (view, camera)) in (0..).zip(views.iter_mut().zip(&cameras)) {
                let viewport = Viewport { x: i % 2 * 192, y: i / 2 * 108, width: 191, height: 107 };
                let target = scene
                    .canvas
                    .target_with_ids()
                    .with_viewport(viewport)
                    .with_clear((i == 0).then_some(wgpu::Color::BLUE));
                scene.renderer.render(&mut encoder, view, camera, &target).unwrap();
            }
            scene.canvas.read(encoder).unwrap()
        };
        for _ in 0..2 {
            assert_eq!(split_screen(&mut views).compare(&split_screen(&mut references)).wrong, 0);
            views.iter_mut().for_each(|view| view.poll());
            for (view, hidden) in views.iter().zip([50, 20, 50, 20, 0, 20]) {
                assert!(
                    (hidden..hidden + 5).contains(&view.counters().unwrap().occluded),
                    "{:?}",
                    view.counters()
                );
            }
        }
    });
}

#[test]
fn a_hidden_poles_shadow_is_the_same_in_every_mode() {
    on_each_device(|scene| {
        let lighting = scene.renderer.lighting_mut();
        (lighting.shading, lighting.shadow_distance, lighting.toward_sun) =
            (Shading::Lit, Some(20.0), vec3(-1.0, 0.4, 0.0));
        scene.block(placed(vec3(0.0, -3.5, 0.0), vec3(30.0, 0.5, 30.0)));
        scene.wall(vec3(-6.0, 0.0, 1.0), vec3(5.0, 9.0, 0.1));
        let (camera, without) = (scene.front(), scene.truth(&scene.front()));
        let pole = scene.block(placed(vec3(-4.0, 0.0, -1.0), vec3(0.4, 3.0, 0.4)));
        let truth = scene.truth(&camera);
        assert!(owned(&truth, pole) == 0 && truth.compare(&without).wrong > 30, "only its shadow shows");
        for mode in [Mode::Frustum, Mode::Proxy, Mode::Hybrid, Mode::Late] {
            let mut view = scene.view(mode);
            for _ in 0..2 {
                assert!(truth == scene.render(&mut view, &camera), "{mode:?}");
            }
            assert_eq!(view.counters().unwrap().occluded, u32::from(mode != Mode::Frustum));
        }
    });
}

#[test]
fn resizing_through_tiny_targets_and_switching_modes_with_readbacks_pending() {
    on_each_device(|scene| {
        scene.wall_and_props();
        let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
        let mut held = Vec::new();
        let modes = [Mode::Hybrid, Mode::Proxy, Mode::Off, Mode::Hybrid, Mode::Late, Mode::Hybrid];
        for ((width, height), mode) in
            [(1, 1), (3, 3), (64, 1), (300, 200), (2, 5), (1, 1)].into_iter().zip(modes)
        {
            scene.resize(width, height);
            view.settings_mut().mode = mode;
            let mut encoder = scene.gpu.encoder();
            let minimised = scene.canvas.target().with_viewport(Viewport { x: 0, y: 0, width: 0, height: 0 });
            assert!(matches!(
                scene.renderer.render(&mut encoder, &mut view, &camera, &minimised),
                Err(Error::Target(_))
            ));
            scene.renderer.render(&mut encoder, &mut view, &camera, &scene.canvas.target()).unwrap();
            held.push(encoder.finish());
        }
        scene.gpu.queue.submit(held);
        for (width, height) in [(1, 1), (3, 3), (192, 108)] {
            scene.resize(width, height);
            assert_eq!(scene.step(&mut view, &camera).occluded, 50);
        }
    });
}

#[test]
fn a_redraw_from_behind_shows_what_was_culled_as_missing() {
    on_each_device(|scene| {
        let ((wall, _), mut view) = (scene.wall_and_props(), scene.view(Mode::Hybrid));
        scene.step(&mut view, &scene.front());
        let (mut encoder, behind) = (scene.gpu.encoder(), scene.camera(Vec3::Z * -10.0, Vec3::ZERO));
        scene.renderer.redraw(&mut encoder, &view, &behind, &scene.canvas.target_with_ids()).unwrap();
        assert_eq!(owned(&scene.canvas.read(encoder).unwrap(), wall), 192 * 108);
        assert!(owned(&scene.truth(&behind), wall) < 192 * 108);
    });
}
