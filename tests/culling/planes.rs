//! Clip planes and oblique near planes, which cut solids open.

use crate::harness::*;

/// From below the water at y = 0, which is its near plane, as a reflection is drawn.
fn from_below(scene: &Scene) -> Camera {
    let plain = scene.camera(vec3(0.0, -1.5, 0.0), vec3(0.0, -0.5, -3.0));
    let (view, lens) = (plain.view_from_world(), plain.clip_from_view());
    let mut rows = lens.transpose();
    rows.z_axis = rows.w_axis - view.inverse().transpose() * Vec4::Y * 0.2;
    Camera::new(view, rows.transpose(), DepthOrder::Reversed).unwrap()
}

/// A wall at z = -5.5 from this height up, with a box set inside it and pebbles behind it.
fn sea_wall(scene: &mut Scene, bottom: f32, inset: f32) {
    let half = vec3(8.0, 4.0, 0.5);
    let wall = scene.block(placed(vec3(0.0, bottom + 4.0, -5.5), half));
    scene.renderer.culler_mut().add_occluder(Occluder::Box(half - inset), wall).unwrap();
    (0..80).for_each(|i| _ = scene.prop(vec3(i as f32 * 0.1 - 4.0, 0.4 + i as f32 * 0.02, -7.0), 0.04));
}

#[test]
fn a_wall_that_a_plane_cuts_open_hides_nothing_and_one_just_clear_of_it_still_does() {
    // The second wall is cut, though its box is not.
    for (bottom, inset, least) in [(-4.0, 0.3, 0), (-0.2, 0.3, 0), (-4.0, 0.0, 0), (0.01, 0.0, 40)] {
        for is_oblique in [true, false] {
            on_each_device(|scene| {
                scene.resize(480, 270);
                sea_wall(scene, bottom, inset);
                let mut views = EXACT_MODES.map(|mode| scene.view(mode));
                let mut camera = from_below(scene);
                if !is_oblique {
                    camera = scene.camera(camera.eye(), camera.eye() + camera.forward());
                    scene.show(&mut views, |view| view.set_clip_planes(&[Vec4::Y * 3.0]).unwrap());
                }
                for view in &mut views {
                    let counters = scene.step(view, &camera);
                    assert!(
                        counters.occluded >= least && counters.rescued == 0,
                        "{bottom} {is_oblique}: {counters:?}"
                    );
                }
            });
        }
    }
}

#[test]
fn a_section_draws_what_it_uncovers_and_nothing_that_it_cuts_away() {
    on_each_device(|scene| {
        let ((wall, props), camera) = (scene.wall_and_props(), scene.front());
        scene
            .renderer
            .culler_mut()
            .add_room(Affine3A::from_translation(Vec3::Z * -4.0), vec3(6.0, 6.0, 3.9))
            .unwrap();
        let mut views = ["portal+proxy", "hybrid"].map(|mode| scene.view(mode.parse::<Settings>().unwrap()));
        let planes = [Vec4::new(0.0, 0.0, -1.0, -1.0), Vec4::X];
        scene.show(&mut views, |view| view.set_clip_planes(&planes).unwrap());
        let (truth, culler) = (scene.truth(&camera), scene.renderer.culler());
        let kept = props.iter().filter(|&&id| culler.bounds(id).unwrap().aabb().max.x > 0.0).count() as u32;
        assert_eq!(owned(&truth, wall), 0);
        assert!(
            truth.samples.chunks(192).all(|row| row[..96].iter().all(|sample| sample.instance().is_none()))
        );
        for view in &mut views {
            assert!((15..=kept).contains(&scene.step(view, &camera).drawn));
        }
        assert!(matches!(views[0].set_clip_planes(&[Vec4::X; 7]), Err(Error::Limit { .. })));
        assert!(views[0].set_clip_planes(&[Vec4::W]).is_err() && views[0].clip_planes() == planes);
    });
}

#[test]
fn a_multisampled_cut_is_the_same_whether_what_covers_it_is_drawn_before_or_after() {
    on_each_device(|scene| {
        if !scene.set_canvas(wgpu::TextureFormat::Depth32Float, 4) {
            return;
        }
        let bars = (0..40).map(|bar| Vec3::Y * (bar as f32 * 0.11 - 2.2));
        let fence = scene.mesh(&crate::clusters::merged(bars, vec3(1.0, 0.02, 0.002)), |_| {});
        let fence = scene.put(fence, Affine3A::from_translation(vec3(-4.0, 0.0, -0.3)));
        scene.block(placed(Vec3::ZERO, vec3(8.0, 5.0, 0.01)));
        let (mut views, camera) = ([scene.view(Mode::Hybrid)], scene.front());
        // It cuts the wall along a slanting line, and misses the fence.
        scene.show(&mut views, |view| view.set_clip_planes(&[Vec4::new(-1.0, 0.2, 3.0, 0.0)]).unwrap());
        let [view] = &mut views;
        assert_eq!([(); 2].map(|()| scene.step(view, &camera).occluded)[1], 1);
        // It was hidden, so it is now drawn after the wall.
        scene.renderer.culler_mut().set_transform(fence, Affine3A::from_translation(Vec3::Z * 2.0)).unwrap();
        assert_eq!(scene.step(view, &camera).drawn, 2);
    });
}
