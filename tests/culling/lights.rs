//! Lights are culled and listed for each tile, and the picture is that of `off`, which tries every one in every pixel.

use crate::harness::*;

fn lit(scene: &mut Scene) {
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.sun_color) = (Shading::Lit, Vec3::splat(0.05));
    [lighting.sky_color, lighting.horizon_color, lighting.ground_color] = [Vec3::splat(0.02); 3];
}

fn lamp(scene: &mut Scene, at: Vec3, range: f32) -> LightId {
    let mut light = Light::new(LightKind::Point, Vec3::splat(range * range));
    light.range = Some(range);
    scene.renderer.add_light(&light, Affine3A::from_translation(at)).unwrap()
}

/// Places on a grid that faces +Z, about a point.
fn grid(columns: u32, rows: u32, step: f32, middle: Vec3) -> impl Iterator<Item = Vec3> {
    let corner = middle - vec3(columns as f32 - 1.0, rows as f32 - 1.0, 0.0) * step / 2.0;
    (0..columns * rows)
        .map(move |nth| corner + vec3((nth % columns) as f32, (nth / columns) as f32, 0.0) * step)
}

fn red_at(picture: &Picture, camera: &Camera, at: Vec3) -> u8 {
    let ndc = camera.clip_from_world().project_point3(at);
    let (x, y) = ((0.5 + ndc.x / 2.0) * picture.width as f32, (0.5 - ndc.y / 2.0) * picture.height as f32);
    picture.color[y as usize * picture.width as usize + x as usize][0]
}

#[test]
fn lamps_behind_a_wall_or_out_of_view_are_culled_under_every_lens() {
    on_each_device(|scene| {
        lit(scene);
        scene.wall_and_props();
        for (middle, range) in [(Vec3::Z * 0.5, 1.0), (Vec3::Z * -4.0, 2.0), (Vec3::X * 60.0, 2.0)] {
            grid(5, 4, 1.5, middle).for_each(|at| _ = lamp(scene, at, range));
        }
        for lens in LENSES {
            scene.lens = lens;
            let kept = scene.follow(&[Mode::Off, Mode::Frustum, Mode::Proxy, Mode::Hybrid], &[scene.front()]);
            assert_eq!(
                kept.iter().map(|counters| counters.lights).collect::<Vec<_>>(),
                [60, 40, 40, 20],
                "{lens:?}"
            );
        }
    });
}

#[test]
fn each_of_ten_thousand_lamps_lights_its_own_spot_as_they_all_move() {
    on_each_device(|scene| {
        lit(scene);
        scene.resize(500, 500);
        scene.wall_and_props();
        let (camera, mut view) = (scene.front(), scene.view(Mode::Hybrid));
        let dark = scene.render(&mut view, &camera);
        let places: Vec<_> = grid(100, 100, 0.1, Vec3::Z * 0.13).collect();
        let ids: Vec<_> = places.iter().map(|&at| lamp(scene, at, 0.05)).collect();
        let mut light = Light::new(LightKind::Point, Vec3::splat(0.003));
        light.range = Some(0.05);
        for shift in [0.0, 0.05].map(|shift| vec3(shift, shift, 0.0)) {
            for (&id, &at) in ids.iter().zip(&places) {
                scene.renderer.set_light(id, &light, Affine3A::from_translation(at + shift)).unwrap();
            }
            let picture = scene.render(&mut view, &camera);
            let is_lit = |at: Vec3| red_at(&picture, &camera, at) > red_at(&dark, &camera, at) + 20;
            assert!(places.iter().all(|&at| is_lit((at + shift).with_z(0.1))));
            assert_eq!(view.counters().unwrap().lights, 10_000);
        }
    });
}

#[test]
fn lists_that_overflow_lose_no_light() {
    on_each_device(|scene| {
        lit(scene);
        scene.renderer.lighting_mut().exposure = 0.005;
        scene.wall_and_props();
        // Each reaches every tile, and the lists have space for 64 in each.
        grid(20, 10, 0.3, Vec3::Z * 6.0).for_each(|at| _ = lamp(scene, at, 20.0));
        lamp(scene, Vec3::Z * -5.0, 1.0);
        assert_eq!(scene.follow(&[Mode::Hybrid], &[scene.front()])[0].lights, 200);
    });
}

#[test]
fn glass_and_overlays_get_lamps_that_reach_nothing_with_depth() {
    on_each_device(|scene| {
        lit(scene);
        scene.wall_and_props();
        let glass = scene.mesh(&sheet(), |it| (it.alpha, it.base_color) = (Alpha::Blend, Vec4::splat(0.9)));
        let overlay = scene.mesh(&sheet(), |it| (it.depth_test, it.base_color) = (false, Vec4::ONE));
        let places = [vec3(-2.0, 0.0, 5.0), vec3(4.0, 0.0, -3.0)];
        for (mesh, at) in [glass, overlay].into_iter().zip(places) {
            scene.put(mesh, placed(at, Vec3::ONE));
            grid(2, 2, 0.2, at + Vec3::Z * 0.5).for_each(|at| _ = lamp(scene, at, 1.0));
        }
        let camera = scene.front();
        assert_eq!(scene.follow(&[Mode::Hybrid], &[camera])[0].lights, 4);
        let truth = scene.truth(&camera);
        assert!(places.iter().all(|&at| red_at(&truth, &camera, at) > 200));
    });
}

#[test]
fn spots_and_samples_keep_the_picture() {
    on_each_device(|scene| {
        lit(scene);
        if !scene.set_canvas(wgpu::TextureFormat::Depth32Float, 4) {
            return;
        }
        scene.wall_and_props();
        scene.props(60, Vec3::Z * 3.0, Vec3::splat(3.0));
        let mut random = Rng::with_seed(1);
        for at in grid(10, 6, 1.0, Vec3::ZERO) {
            let outer_angle = random.f32() * 2.0;
            let mut light = Light::new(LightKind::Spot { inner_angle: 0.0, outer_angle }, Vec3::splat(5.0));
            light.range = Some(2.5);
            let turn = Quat::from_scaled_axis(vec3(random.f32(), random.f32(), random.f32()) * 3.0);
            let place = Affine3A::from_rotation_translation(turn, at.with_z(random.f32() * 12.0 - 7.0));
            scene.renderer.add_light(&light, place).unwrap();
        }
        let cameras = [0.0, 3.0, 9.0].map(|x| scene.camera(vec3(x, 1.0, 10.0 - x), Vec3::ZERO));
        for counters in scene.follow(&[Mode::Hybrid], &cameras) {
            assert!((10..55).contains(&counters.lights), "{counters:?}");
        }
    });
}

#[test]
fn a_lamp_with_no_range_gets_one_from_its_brightness_and_the_exposure() {
    let scene = &mut Scene::new(&best_gpu());
    lit(scene);
    scene.wall_and_props();
    // It reaches 4 units, and 16 times as far with 256 times the exposure.
    let faint = Light::new(LightKind::Point, Vec3::splat(0.05));
    scene.renderer.add_light(&faint, Affine3A::from_translation(Vec3::Z * -8.0)).unwrap();
    for (exposure, kept) in [(1.0, 0), (256.0, 1)] {
        scene.renderer.lighting_mut().exposure = exposure;
        assert_eq!(scene.follow(&[Mode::Hybrid], &[scene.front()])[0].lights, kept);
    }
}

#[test]
fn a_redraw_has_the_lamps_of_the_frame_and_those_added_since() {
    let scene = &mut Scene::new(&best_gpu());
    lit(scene);
    scene.wall_and_props();
    grid(4, 2, 2.0, Vec3::Z).for_each(|at| _ = lamp(scene, at, 1.5));
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    scene.step(&mut view, &camera);
    let aside = scene.camera(vec3(2.0, 0.0, 8.0), Vec3::X * 2.0);
    for (camera, adds) in [(camera, false), (aside, false), (camera, true)] {
        if adds {
            lamp(scene, vec3(0.0, 4.0, 1.0), 1.5);
        }
        let mut encoder = scene.gpu.encoder();
        scene.renderer.redraw(&mut encoder, &view, &camera, &scene.canvas.target_with_ids()).unwrap();
        let picture = scene.canvas.read(encoder).unwrap();
        assert!(picture == scene.truth(&camera));
    }
}

#[test]
fn a_light_past_the_limit_is_refused_and_the_rest_stay() {
    let scene = &mut Scene::new(&best_gpu());
    lit(scene);
    let ids: Vec<_> = (0..Culler::MAX_LIGHTS).map(|_| lamp(scene, Vec3::ZERO, 1.0)).collect();
    let light = Light::new(LightKind::Point, Vec3::ONE);
    assert!(matches!(scene.renderer.add_light(&light, Affine3A::IDENTITY), Err(Error::Limit { .. })));
    let broken = [Sphere::new(Vec3::NAN, 1.0)];
    assert!(matches!(scene.renderer.culler_mut().set_lights(&broken), Err(Error::NotFinite(_))));
    assert_eq!(scene.follow(&[Mode::Hybrid], &[scene.front()])[0].lights, Culler::MAX_LIGHTS as u32);
    scene.renderer.remove_light(ids[0]).unwrap();
    scene.renderer.add_light(&light, Affine3A::IDENTITY).unwrap();
}
