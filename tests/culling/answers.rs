//! What comes back a frame late: visibility, changes, reasons and timings.

use crate::harness::*;

#[test]
fn visibility_is_unknown_until_a_frame_with_the_instance_comes_back() {
    on_each_device(|scene| {
        let ((wall, props), mut view, camera) =
            (scene.wall_and_props(), scene.view(Mode::Hybrid), scene.front());
        assert_eq!(view.visibility(scene.renderer.culler(), wall), Visibility::Unknown);
        scene.step(&mut view, &camera);
        scene.step(&mut view, &camera);
        assert_eq!(view.visibility(scene.renderer.culler(), wall), Visibility::Visible { frame: 1 });
        assert_eq!(view.visibility(scene.renderer.culler(), props[7]), Visibility::Hidden { frame: 1 });

        // A frame is in flight while the slot changes hands.
        let mut encoder = scene.gpu.encoder();
        scene.renderer.render(&mut encoder, &mut view, &camera, &scene.canvas.target()).unwrap();
        scene.renderer.remove_instance(props[7]).unwrap();
        let heir = scene.prop(Vec3::Z * 3.0, 0.5);
        assert_eq!(heir.index(), props[7].index());
        scene.gpu.finish(encoder).unwrap();
        view.poll();
        assert_eq!(view.counters().unwrap().frame, 2);
        assert_eq!(
            [heir, props[7]].map(|id| view.visibility(scene.renderer.culler(), id)),
            [Visibility::Unknown; 2]
        );
        scene.step(&mut view, &camera);
        assert_eq!(view.visibility(scene.renderer.culler(), heir), Visibility::Visible { frame: 3 });
    });
}

#[test]
fn changes_are_reported_once_each_also_for_bounds_that_draw_nothing() {
    on_each_device(|scene| {
        let (wall, mut view, camera) =
            (scene.wall(Vec3::ZERO, vec3(3.0, 3.0, 0.1)), scene.view(Mode::Hybrid), scene.front());
        let culler = scene.renderer.culler_mut();
        let glow = culler.add_shape(&Shape::bounds_only(Aabb::from_center(Vec3::ZERO, Vec3::ONE))).unwrap();
        let light = culler.add_instance(Instance::new(glow, placed(Vec3::Z * -4.0, Vec3::ONE))).unwrap();
        let mut changes = |scene: &mut Scene| {
            assert_eq!(scene.step(&mut view, &camera).instances, 1);
            let mut changes = Vec::new();
            view.take_changes(scene.renderer.culler(), |id, visible| changes.push((id, visible)));
            changes
        };
        assert_eq!(changes(scene), [(wall, true)]);
        assert_eq!(changes(scene), []);
        for (x, visible) in [(8.0, true), (0.0, false), (8.0, true)] {
            scene.renderer.set_transform(light, placed(vec3(x, 0.0, -4.0), Vec3::ONE)).unwrap();
            assert_eq!(changes(scene), [(light, visible)]);
        }
        scene.renderer.remove_instance(light).unwrap();
        let heir = scene
            .renderer
            .culler_mut()
            .add_instance(Instance::new(glow, placed(Vec3::Z * 3.0, Vec3::ONE)))
            .unwrap();
        assert_eq!(changes(scene), [(heir, true)]);
    });
}

#[test]
fn reasons_tell_the_frustum_from_occlusion() {
    on_each_device(|scene| {
        let ((wall, props), mut view) = (scene.wall_and_props(), scene.view(Mode::Proxy));
        let behind = scene.prop(Vec3::Z * 30.0, 1.0);
        scene.renderer.set_hidden(props[1], true).unwrap();
        scene.step(&mut view, &scene.front());
        assert_eq!(
            [wall, props[0], props[1], behind].map(|id| view.reason(scene.renderer.culler(), id)),
            [Reason::Visible, Reason::Occluded, Reason::HiddenByHost, Reason::OutsideFrustum]
        );
    });
}

#[test]
fn frames_go_on_while_no_readback_returns_and_after_one_is_abandoned() {
    on_each_device(|scene| {
        scene.wall_and_props();
        let (mut view, camera) = (scene.view(Mode::Proxy), scene.front());
        scene.step(&mut view, &camera);
        let unsubmitted: Vec<_> = (0..20)
            .map(|_| {
                let mut encoder = scene.gpu.encoder();
                scene.renderer.render(&mut encoder, &mut view, &camera, &scene.canvas.target()).unwrap();
                encoder
            })
            .collect();
        assert_eq!(view.counters().unwrap().frame, 0);
        drop(unsubmitted);
        let counters = scene.step(&mut view, &camera);
        assert_eq!((counters.frame, counters.occluded), (21, 50));
    });
}

#[test]
fn each_pass_is_timed_where_the_device_has_timestamps() {
    on_each_device(|scene| {
        scene.wall_and_props();
        let mut view = scene.view(Mode::Hybrid);
        view.settings_mut().timing = true;
        (0..2).for_each(|_| _ = scene.step(&mut view, &scene.front()));
        let passes = view.timings().map(|timings| (timings.frame(), timings.passes().count()));
        // There are no lights to list, and GL and browsers draw depth first, with no probe.
        let has_probe = !scene.is_gl() && cfg!(not(target_family = "wasm"));
        assert_eq!(
            passes,
            scene
                .gpu
                .device
                .features()
                .contains(wgpu::Features::TIMESTAMP_QUERY)
                .then_some((0, if has_probe { 10 } else { 8 }))
        );
    });
}

#[test]
fn a_view_whose_answers_are_read_keeps_culling_where_it_would_back_off() {
    let scene = &mut Scene::new(&best_gpu());
    let (wall, behind) = (scene.wall(Vec3::ZERO, vec3(1.0, 1.0, 0.1)), scene.prop(Vec3::Z * -3.0, 0.2));
    let camera = scene.front();
    for reads_changes in [false, true] {
        let mut view = RenderView::new(&scene.renderer, Mode::Hybrid);
        for _ in 0..5 {
            scene.step(&mut view, &camera);
            view.reason(scene.renderer.culler(), behind);
        }
        assert_eq!(view.counters().unwrap().method, Method::BackedOff, "asking for reasons changes nothing");

        let mut changes = Vec::new();
        for frame in 5..25 {
            if reads_changes {
                view.take_changes(scene.renderer.culler(), |id, is_visible| changes.push((id, is_visible)));
            } else {
                let expected =
                    if frame == 5 { Visibility::Unknown } else { Visibility::Hidden { frame: frame - 1 } };
                assert_eq!(view.visibility(scene.renderer.culler(), behind), expected);
            }
            assert_ne!(scene.step(&mut view, &camera).method, Method::BackedOff);
        }
        assert_eq!(changes, if reads_changes { vec![(wall, true)] } else { vec![] });
    }
}

#[test]
fn any_number_of_views_can_be_timed_with_one_query_set() {
    let scene = &mut Scene::new(&best_gpu());
    scene.wall_and_props();
    let mut views: Vec<_> = (0..40).map(|_| scene.view(Mode::Frustum)).collect();
    views.iter_mut().for_each(|view| view.settings_mut().timing = true);
    for _ in 0..2 {
        views.iter_mut().for_each(|view| _ = scene.render(view, &scene.front()));
    }
    let has_timestamps = scene.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    assert!(views.iter().all(|view| view.timings().is_some() == has_timestamps));

    let writes: Vec<_> = views.iter().filter_map(|view| view.timestamp_writes(Phase::First)).collect();
    assert!(writes.iter().all(|each| each.query_set == writes[0].query_set));
    let places: std::collections::BTreeSet<_> =
        writes.iter().map(|each| each.beginning_of_pass_write_index).collect();
    assert_eq!(places.len(), if has_timestamps { 40 } else { 0 });
}

#[test]
#[cfg(not(any(target_family = "wasm", occlux_wgpu_29)))]
fn the_visible_bits_are_this_frames_also_for_bounds_that_draw_nothing() {
    on_each_device(|scene| {
        let (wall, mut view, camera) =
            (scene.wall(Vec3::ZERO, vec3(3.0, 3.0, 0.1)), scene.view(Mode::Hybrid), scene.front());
        view.settings_mut().always_cull = true;
        let culler = scene.renderer.culler_mut();
        let glow = culler.add_shape(&Shape::bounds_only(Aabb::from_center(Vec3::ZERO, Vec3::ONE))).unwrap();
        let light = culler.add_instance(Instance::new(glow, Affine3A::IDENTITY)).unwrap();
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let descriptor = wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false };
        let word = scene.gpu.device.create_buffer(&descriptor);

        for (x, is_visible) in [(0.0, false), (8.0, true), (0.0, false)] {
            scene.renderer.set_transform(light, placed(vec3(x, 0.0, -4.0), Vec3::ONE)).unwrap();
            let mut encoder = scene.gpu.encoder();
            scene.renderer.render(&mut encoder, &mut view, &camera, &scene.canvas.target()).unwrap();
            let (bits, first_word) = scene.renderer.culler().visible_bits(&view).unwrap();
            encoder.copy_buffer_to_buffer(bits, u64::from(first_word) * 4, &word, 0, 4);
            encoder.map_buffer_on_submit(&word, wgpu::MapMode::Read, .., Result::unwrap);
            scene.gpu.finish(encoder).unwrap();
            let found: u32 = bytemuck::pod_read_unaligned(&word.get_mapped_range(..).unwrap());
            word.unmap();
            assert_eq!(found, 1 << wall.index() | u32::from(is_visible) << light.index());
        }
    });
}

#[test]
#[cfg(not(any(target_family = "wasm", occlux_wgpu_29)))]
fn each_phase_has_a_bit_for_the_instances_that_it_draws() {
    let scene = &mut Scene::new(&best_gpu());
    let (wall, prop) = (scene.wall(Vec3::ZERO, vec3(3.0, 3.0, 0.1)), scene.prop(Vec3::Z * -4.0, 0.2));
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let words = scene.gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 8,
        usage,
        mapped_at_creation: false,
    });
    for x in [0.0, 8.0] {
        scene.renderer.set_transform(prop, placed(vec3(x, 0.0, -4.0), Vec3::splat(0.2))).unwrap();
        let mut encoder = scene.gpu.encoder();
        scene.renderer.render(&mut encoder, &mut view, &camera, &scene.canvas.target()).unwrap();
        for (at, phase) in [(0, Phase::First), (4, Phase::Second)] {
            let (bits, first_word) =
                scene.renderer.culler().draws(&view, phase).unwrap().instance_bits().unwrap();
            encoder.copy_buffer_to_buffer(bits, u64::from(first_word) * 4, &words, at, 4);
        }
        encoder.map_buffer_on_submit(&words, wgpu::MapMode::Read, .., Result::unwrap);
        scene.gpu.finish(encoder).unwrap();
        let [first, second]: [u32; 2] = bytemuck::pod_read_unaligned(&words.get_mapped_range(..).unwrap());
        words.unmap();
        assert_eq!(first | second, 1 << wall.index() | u32::from(x > 0.0) << prop.index());
    }
}

#[test]
fn a_view_that_takes_only_answers_draws_a_coarse_wall_and_not_a_fine_ball() {
    on_each_device(|scene| {
        let ((wall, props), camera) = (scene.wall_and_props(), scene.front());
        let fine = scene.mesh_by(Emitter::Stream, &crate::clusters::ball(40), |_| {});
        let ball = scene.put(fine, placed(Vec3::Z * 2.0, Vec3::splat(0.3)));
        let (mut culler_view, target) =
            (View::new(scene.renderer.culler(), always(Mode::Hybrid)), scene.canvas.depth().clone());
        culler_view.take_answers_only(true);
        // The renderer leaves the depth that a host would have drawn.
        let mut view = scene.view(Mode::Hybrid);
        let all_triangles = (0..3).map(|_| scene.step(&mut view, &camera).triangles).last().unwrap();
        for _ in 0..3 {
            let (mut encoder, culler) = (scene.gpu.encoder(), scene.renderer.culler_mut());
            culler.cull(&mut encoder, &mut culler_view, &camera, &DepthTarget::new(&target)).unwrap();
            assert!(!culler.confirm(&mut encoder, &mut culler_view).unwrap());
            assert!(matches!(culler.draws(&culler_view, Phase::Second), Err(Error::Order(_))));
            scene.gpu.finish(encoder).unwrap();
            culler_view.poll();
        }
        let is_hidden = |id| culler_view.visibility(scene.renderer.culler(), id).is_hidden();
        assert!(!is_hidden(wall) && !is_hidden(ball) && props.iter().all(|&prop| is_hidden(prop)));
        assert!(all_triangles > 500);
        assert!((1..=12).contains(&culler_view.counters().unwrap().triangles));
    });
}
