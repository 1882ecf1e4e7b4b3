//! Counts at the edges of words, workgroups and limits.

use crate::harness::*;

/// Tops the scene up to `count` tiny sheets. Those whose number divides by 3 are before the wall.
fn fill(scene: &mut Scene, sheets: &mut u32, count: u32) {
    for i in *sheets..count {
        let at = vec3(
            (i % 256) as f32 / 32.0 - 4.0,
            (i / 256) as f32 / 32.0 - 4.0,
            if i % 3 == 0 { 1.0 } else { -1.0 },
        );
        scene
            .renderer
            .add_instance(Instance::new(scene.sheet, placed(at, Vec3::splat(0.06))).without_proxies())
            .unwrap();
    }
    *sheets = count;
}

#[test]
fn instances_round_32_64_and_65536_are_all_counted_and_drawn_in_order() {
    on_each_device(|scene| {
        scene.assert_occludes(scene.front(), 0);
        scene.wall(Vec3::ZERO, vec3(30.0, 20.0, 0.1));
        let mut sheets = 0;
        for count in [0, 1, 31, 32, 33, 63, 64, 65, 2048, 2049, 65_535, 65_536, 65_537] {
            fill(scene, &mut sheets, count);
            for counters in scene.follow(&EXACT_MODES, &[scene.front()]) {
                let front = count.div_ceil(3);
                assert_eq!(
                    (counters.drawn, counters.occluded, counters.triangles),
                    (front + 1, count - front, u64::from(front) * 2 + 12)
                );
            }
        }
    });
}

#[test]
fn occluders_round_64_and_65536_are_all_taken() {
    on_each_device(|scene| {
        scene.resize(48, 27);
        scene.block(placed(Vec3::ZERO, vec3(30.0, 20.0, 0.1)));
        scene.prop(Vec3::Z * -3.0, 0.5);
        let mut occluders = 0;
        for count in [0, 1, 63, 64, 65, 65_535, 65_536, 65_537] {
            for _ in std::mem::replace(&mut occluders, count)..count {
                scene
                    .renderer
                    .culler_mut()
                    .add_occluder(Occluder::Box(vec3(2.5, 2.5, 0.1)), Affine3A::IDENTITY)
                    .unwrap();
            }
            let counters = scene.follow(&[Mode::Proxy], &[scene.front()])[0];
            assert_eq!((counters.occluders, counters.occluded), (count, count.min(1)));
        }
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "a browser gives no device less than the default limits")]
fn dispatches_longer_than_the_devices_limit_are_folded() {
    let limits = wgpu::Limits { max_compute_workgroups_per_dimension: 48, ..wgpu::Limits::default() };
    let scene = &mut Scene::new(&Gpu::with(wgpu::Features::empty(), limits).unwrap());
    scene.resize(120, 68);
    scene.wall(Vec3::ZERO, vec3(30.0, 20.0, 0.1));
    // More groups than one row of workgroups can test.
    let mut sheets = 0;
    fill(scene, &mut sheets, 66_000);
    (0..6000).for_each(|i| _ = scene.prop(Vec3::Z * (20.0 + i as f32), 0.1));
    let counters = scene.follow(&[Mode::Frustum, Mode::Proxy], &[scene.front()]);
    assert_eq!((counters[0].drawn, counters[1].drawn, counters[1].occluded), (66_001, 22_001, 44_000));

    fill(scene, &mut sheets, 150_000);
    let (mut view, camera) = (scene.view(Mode::Off), scene.front());
    let refusal = scene.renderer.render(&mut scene.gpu.encoder(), &mut view, &camera, &scene.canvas.target());
    assert!(matches!(refusal, Err(Error::Limit { .. })), "{refusal:?}");
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "a browser gives no device less than the default limits")]
fn a_full_binding_refuses_the_next_instance_and_the_scene_still_draws() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 64 << 10, ..wgpu::Limits::default() };
    let scene = &mut Scene::new(&Gpu::with(wgpu::Features::empty(), limits).unwrap());
    scene.wall(Vec3::ZERO, vec3(30.0, 20.0, 0.1));
    let mut add = |i: u32| {
        let transform = placed(vec3((i % 40) as f32 * 0.1, (i / 40) as f32 * 0.1, -2.0), Vec3::splat(0.1));
        scene.renderer.add_instance(Instance::new(scene.cube, transform).without_proxies()).err()
    };
    let (added, error) = (0..5000).find_map(|i| Some((i, add(i)?))).unwrap();
    assert!(matches!(error, Error::Limit { limit: 65_536, .. }) && added > 1000, "{error}");
    scene.assert_occludes(scene.front(), added);
}

#[test]
fn triangles_are_counted_past_32_bits() {
    let gpu = &best_gpu();
    let (mut culler, scene) = (Culler::new(&gpu.device, &gpu.queue).unwrap(), Scene::new(gpu));
    for triangles in [4_000_000_000, 70_001] {
        let mut draw = Draw::new(0..3);
        draw.triangles = triangles;
        let shape = culler.add_shape(&Shape::new(Aabb::from_center(Vec3::ZERO, Vec3::ONE), draw)).unwrap();
        (0..70_000).for_each(|i| {
            _ = culler.add_instance(Instance::new(shape, placed(Vec3::X * i as f32, Vec3::ONE))).unwrap()
        });
    }
    let (mut view, mut encoder) = (View::new(&culler, Mode::Off), gpu.encoder());
    culler.cull(&mut encoder, &mut view, &scene.front(), &DepthTarget::new(scene.canvas.depth())).unwrap();
    gpu.finish(encoder).unwrap();
    view.poll();
    assert_eq!(view.counters().unwrap().triangles, 70_000 * 4_000_070_001);
}

#[test]
fn a_steady_frame_of_a_streamed_level_has_a_short_chain() {
    let scene = &mut Scene::new(&best_gpu());
    let mesh = scene.mesh_by(Emitter::Stream, &Mesh::cuboid(Vec3::ONE), |_| {});
    scene.put(mesh, placed(Vec3::ZERO, vec3(30.0, 20.0, 0.1)));
    scene.put(mesh, placed(Vec3::Z * -5.0, Vec3::ONE));
    let (camera, mut view) = (scene.front(), scene.view(Mode::Hybrid));
    (0..3).for_each(|_| assert_eq!(scene.step(&mut view, &camera).occluded, 1));
    // Five for each phase, two for the pyramid, and two that settle ties.
    assert!(view.dispatches() <= 14, "{}", view.dispatches());
}
