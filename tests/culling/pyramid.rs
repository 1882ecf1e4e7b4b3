//! The pyramid claims only what every pixel under it holds.

use crate::harness::*;

/// Walls with gaps of half a pixel to three, and props behind them.
fn slits(scene: &mut Scene, roll: f32) -> Vec<InstanceId> {
    let (turn, pixel) = (Quat::from_rotation_z(roll), 11.55 / 108.0);
    let mut x = -14.0;
    for gap in [0.5, 1.0, 3.0, 1.5, 2.0, 0.7, 1.0] {
        scene.turned_wall(turn * vec3(x + 2.0, 0.0, 0.0), vec3(2.0, 16.0, 0.01), turn);
        x += 4.0 + gap * pixel;
    }
    scene.props(500, vec3(0.0, 0.0, -1.5), vec3(8.0, 5.0, 0.5))
}

#[test]
fn slits_stay_open_as_the_camera_slides_by_quarter_pixels() {
    for roll in [0.0, std::f32::consts::FRAC_PI_2, 0.4] {
        on_each_device(|scene| {
            let props = slits(scene, roll);
            for lens in LENSES {
                scene.lens = lens;
                let cameras = [0.0, 1.0, 2.0, 3.0]
                    .map(|i| vec3(i, i, 0.0) * 0.027)
                    .map(|at| scene.camera(at + Vec3::Z * 10.0, at));
                let truth = scene.truth(&cameras[0]);
                assert!(props.iter().filter(|&&id| owned(&truth, id) > 0).count() > 5);
                scene.assert_occludes_along(&cameras, 350);
            }
        });
    }
}

#[test]
fn slits_between_samples_stay_open_with_multisampling() {
    on_each_device(|scene| {
        slits(scene, 0.2);
        if !scene.set_canvas(wgpu::TextureFormat::Depth32Float, 4) {
            return;
        }
        for lens in [Lens::Perspective, Lens::Orthographic] {
            scene.lens = lens;
            scene.assert_occludes_along(&[scene.front(); 2], 250);
        }
    });
}

/// A camera for which one unit is one pixel, from the top left corner, with Y negative.
fn pixel_camera(width: u32, height: u32) -> Camera {
    let lens = glam::camera::rh::proj::directx::orthographic(
        0.0,
        width as f32,
        -(height as f32),
        0.0,
        100.0,
        -100.0,
    );
    Camera::new(Mat4::IDENTITY, lens, DepthOrder::Reversed).unwrap()
}

/// A sheet over the pixels from `min` up to `max`.
fn cover(scene: &mut Scene, min: Vec2, max: Vec2, z: f32) -> InstanceId {
    let (center, half) = ((min + max) / 2.0, (max - min) / 2.0);
    let instance = Instance::new(scene.sheet, placed(vec3(center.x, -center.y, z), half.extend(1.0)));
    scene.renderer.add_instance(if z < 0.0 { instance.without_proxies() } else { instance }).unwrap()
}

#[test]
fn what_shows_only_in_the_last_row_or_column_of_an_odd_size_is_drawn() {
    for (width, height) in [(1366, 768), (1023, 767), (257, 129), (67, 130)] {
        on_each_device(|scene| {
            scene.resize(width, height);
            let end = Vec2::new(width as f32, height as f32);
            cover(scene, Vec2::splat(-5.0), end - 1.0, 0.0);
            let mut edge = Vec::new();
            for reach in [3.0, 40.0] {
                edge.push(cover(
                    scene,
                    Vec2::new(end.x - reach, reach),
                    Vec2::new(end.x + 3.0, reach + 4.0),
                    -5.0,
                ));
                edge.push(cover(
                    scene,
                    Vec2::new(reach, end.y - reach),
                    Vec2::new(reach + 4.0, end.y + 3.0),
                    -5.0,
                ));
            }
            cover(scene, Vec2::splat(8.0), Vec2::splat(24.0), -5.0);
            let camera = pixel_camera(width, height);
            let truth = scene.truth(&camera);
            assert!(edge.iter().all(|&id| owned(&truth, id) == 4));
            scene.assert_occludes(camera, 1);
        });
    }
}

#[test]
fn a_box_that_shows_by_one_pixel_is_drawn_at_every_size_and_corner() {
    on_each_device(|scene| {
        scene.resize(400, 400);
        let camera = pixel_camera(400, 400);
        let (mut hybrid, mut proxy) = (scene.view(Mode::Hybrid), scene.view(Mode::Proxy));
        // The hole takes each of a texel's 16 places in turn.
        let sizes = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 40, 47];
        for (turn, texels) in sizes.into_iter().enumerate() {
            let (hole, side) =
                (Vec2::new((196 + turn % 4) as f32, (200 + turn / 4) as f32), texels as f32 * 4.0);
            let mut all = vec![
                cover(scene, Vec2::ZERO, Vec2::new(hole.x, 400.0), 0.0),
                cover(scene, Vec2::new(hole.x + 1.0, 0.0), Vec2::splat(400.0), 0.0),
                cover(scene, Vec2::new(hole.x - 9.0, 0.0), Vec2::new(hole.x + 9.0, hole.y), 0.0),
                cover(scene, Vec2::new(hole.x - 9.0, hole.y + 1.0), Vec2::new(hole.x + 9.0, 400.0), 0.0),
                cover(scene, Vec2::splat(2.0), Vec2::splat(2.0 + side.min(100.0)), -9.0),
            ];
            for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
                let min = hole - corner * (side - 1.0);
                let id = cover(scene, min, min + side, -5.0);
                all.push(id);
                let truth = scene.truth(&camera);
                assert_eq!(owned(&truth, id), 1);
                assert!(
                    scene.step(&mut proxy, &camera).occluded >= 1
                        && scene.step(&mut hybrid, &camera).occluded >= 1
                );
                scene.renderer.remove_instance(all.pop().unwrap()).unwrap();
            }
            all.into_iter().for_each(|id| scene.renderer.remove_instance(id).unwrap());
        }
    });
}

#[test]
fn a_large_block_behind_a_doorway_at_the_screens_edge_is_drawn() {
    on_each_device(|scene| {
        scene.wall(vec3(-11.0, 0.0, 0.0), vec3(20.0, 20.0, 0.1));
        let block = scene.prop(vec3(14.0, 0.0, -4.2), 4.0);
        scene.props(40, vec3(0.0, 0.0, -3.0), Vec3::splat(2.0));
        assert!(owned(&scene.truth(&scene.front()), block) > 0);
        scene.assert_occludes(scene.front(), 40);
    });
}

#[test]
fn separate_planks_fuse_and_hide_even_a_huge_cube_just_behind_them() {
    on_each_device(|scene| {
        for k in -30..=30 {
            scene.wall(vec3(k as f32 * 0.5, 0.0, 0.05 * (k & 1) as f32), vec3(0.28, 16.0, 0.05));
        }
        let huge = scene.prop(vec3(0.0, 0.0, -12.3), 12.0);
        for lens in LENSES {
            scene.lens = lens;
            for mode in EXACT_MODES {
                let mut view = scene.view(mode);
                assert_eq!(scene.step(&mut view, &scene.front()).occluded, 1);
                assert!(view.visibility(scene.renderer.culler(), huge).is_hidden());
            }
        }
    });
}

#[test]
fn tiles_hide_neither_themselves_nor_a_poster_flush_with_them() {
    on_each_device(|scene| {
        for (x, y) in (-4..=4).flat_map(|x| (-3..=3).map(move |y| (x as f32 * 3.0, y as f32 * 3.0))) {
            scene.put(scene.sheet, placed(vec3(x, y, 0.0), vec3(1.5, 1.5, 1.0)));
        }
        let poster = scene.mesh(&sheet(), |_| {});
        let posters =
            [0.0, 0.001].map(|z| scene.put(poster, placed(vec3(z * 3000.0, 0.0, z), vec3(0.4, 0.6, 1.0))));
        scene.props(30, vec3(0.0, 0.0, -2.0), Vec3::ONE);
        for format in [
            wgpu::TextureFormat::Depth32Float,
            wgpu::TextureFormat::Depth24Plus,
            wgpu::TextureFormat::Depth16Unorm,
        ] {
            scene.canvas = Canvas::with(&scene.gpu, 192, 108, format, 1).unwrap();
            for lens in LENSES {
                scene.lens = lens;
                assert!(owned(&scene.truth(&scene.front()), posters[1]) > 0);
                scene.assert_occludes(scene.front(), 30);
            }
        }
    });
}

#[test]
fn scenes_in_millimetres_and_far_from_the_origin_stay_exact() {
    for (unit, origin) in [(1000.0, Vec3::ZERO), (1.0, vec3(10_000.0, 300.0, -10_000.0))] {
        on_each_device(|scene| {
            for k in -4..=4 {
                scene.wall(origin + vec3(k as f32 * 3.1, 0.0, 0.0) * unit, vec3(1.5, 9.0, 0.1) * unit);
            }
            for i in 0..300 {
                scene.prop(
                    origin + vec3((i % 30) as f32 * 0.47 - 7.0, (i / 30) as f32 - 5.0, -1.0) * unit,
                    0.1 * unit,
                );
            }
            let cameras = [0.0, 0.03, 0.06]
                .map(|x| scene.camera(origin + vec3(x, 0.0, 10.0) * unit, origin + Vec3::X * x * unit));
            scene.assert_occludes_along(&cameras, 200);
        });
    }
}

#[test]
fn multisampled_depth_hides_to_the_pixel_wherever_the_texels_fall() {
    on_each_device(|scene| {
        if !scene.set_canvas(wgpu::TextureFormat::Depth32Float, 4) {
            return;
        }
        // A pixel is 0.107 wide here. Each post is 2.5 pixels wider than its prop on both sides, and each is a pixel
        // further across its texels than the last.
        scene.lens = Lens::Orthographic;
        for nth in 0..4 {
            let x = (nth as f32 * 17.0 - 24.0) * 0.107;
            scene.block(placed(Vec3::X * x, vec3(0.57, 4.0, 0.1)));
            scene.prop(vec3(x, 0.0, -1.0), 0.3);
        }
        assert_eq!(scene.follow(&[Mode::Hybrid], &[scene.front(); 2])[1].occluded, 4);
    });
}
