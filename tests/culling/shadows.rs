//! Shadows cost what is visible, are kept until something changes in them, and give the picture of `off`.

use occlux::wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::harness::*;

/// A floor under a sun that is almost overhead, and a camera that looks down at its middle.
fn yard(scene: &mut Scene) -> Camera {
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.shadow_distance, lighting.toward_sun) =
        (Shading::Lit, Some(60.0), vec3(0.2, 1.0, 0.1));
    scene.block(placed(Vec3::Y * -0.5, vec3(300.0, 0.5, 300.0)));
    scene.camera(vec3(0.0, 1.7, 5.0), Vec3::ZERO)
}

/// Checks a frame against `off`, and returns what its shadows took.
#[track_caller]
fn step(scene: &mut Scene, view: &mut RenderView, camera: &Camera) -> ShadowCounters {
    let frame = scene.step(view, camera).frame;
    view.shadow_counters().filter(|shadows| shadows.frame == frame).unwrap()
}

fn first_frame(scene: &mut Scene, camera: &Camera) -> ShadowCounters {
    let mut view = scene.view(Mode::Hybrid);
    step(scene, &mut view, camera)
}

fn lamp(scene: &mut Scene, at: Vec3, range: f32) -> (LightId, Light) {
    let mut light = Light::new(LightKind::Point, Vec3::splat(range * range / 4.0));
    (light.range, light.casts_shadows) = (Some(range), true);
    (scene.renderer.add_light(&light, Affine3A::from_translation(at)).unwrap(), light)
}

#[test]
fn nothing_casts_onto_hidden_ground_or_from_below_what_is_seen() {
    on_each_device(|scene| {
        yard(scene);
        scene.wall(vec3(0.0, 5.0, 0.0), vec3(30.0, 5.0, 0.1));
        scene.prop(vec3(0.0, 1.0, 1.0), 0.3);
        scene.resize(480, 270);
        let camera = scene.camera(vec3(0.0, 1.7, 3.0), Vec3::Y);
        let before = first_frame(scene, &camera);
        scene.props(300, vec3(0.0, 3.0, -30.0), vec3(15.0, 2.0, 15.0));
        scene.props(200, vec3(-6.0, -30.0, -1.0), vec3(2.0, 3.0, 2.0));
        assert!(before.triangles > 0 && first_frame(scene, &camera).triangles == before.triangles);
    });
}

#[test]
fn a_roof_hides_from_the_sun_the_small_things_under_it() {
    on_each_device(|scene| {
        let camera = yard(scene);
        scene.block(placed(Vec3::Y * 9.0, vec3(40.0, 0.1, 40.0)));
        let bare = first_frame(scene, &camera).triangles;
        (0..400).for_each(|i| {
            _ = scene.prop(vec3((i % 20) as f32 * 0.6 - 6.0, 1.0, (i / 20) as f32 * -0.4 - 4.0), 0.03)
        });
        let furnished = first_frame(scene, &camera).triangles;
        assert!(furnished < bare + 400, "{furnished} against {bare}");
    });
}

#[test]
fn an_edit_redraws_only_the_pages_that_it_changes() {
    on_each_device(|scene| {
        yard(scene);
        scene.resize(480, 270);
        let (camera, mut view) = (scene.camera(vec3(0.0, 1.7, 5.0), Vec3::ZERO), scene.view(Mode::Hybrid));
        scene.show(std::slice::from_mut(&mut view), |view| view.set_layers(1));
        let [walker, pebble] = [vec3(-1.0, 0.5, 2.0), Vec3::X * 5000.0].map(|at| scene.prop(at, 0.2));
        let mut glass = Material::new([1.0, 1.0, 1.0, 0.5]);
        glass.alpha = Alpha::Blend;
        let glass = scene.renderer.add_material(&glass).unwrap();
        let all = step(scene, &mut view, &camera).pages;
        assert_eq!(step(scene, &mut view, &camera).drawn_pages, 0);
        scene.renderer.set_transform(pebble, placed(Vec3::X * 5001.0, Vec3::ONE)).unwrap();
        assert_eq!(step(scene, &mut view, &camera).drawn_pages, 0);

        let sheet = scene.sheet;
        type Edit<'a> = &'a dyn Fn(&mut Renderer) -> Result<(), Error>;
        let edits: [Edit<'_>; 11] = [
            &|it| it.set_transform(walker, placed(vec3(1.0, 0.5, 2.0), Vec3::splat(0.2))),
            &|it| it.set_hidden(walker, true),
            &|it| it.set_hidden(walker, false),
            &|it| it.set_casts_shadows(walker, false),
            &|it| it.set_casts_shadows(walker, true),
            &|it| it.culler_mut().set_layers(walker, 2),
            &|it| it.culler_mut().set_layers(walker, 1),
            &|it| it.set_material(walker, Some(glass)),
            &|it| it.set_tint(walker, Vec4::new(1.0, 1.0, 1.0, 0.1)),
            &|it| it.set_mesh(walker, sheet),
            &|it| it.remove_instance(walker),
        ];
        for (nth, edit) in edits.into_iter().enumerate() {
            edit(&mut scene.renderer).unwrap();
            let drawn = step(scene, &mut view, &camera).drawn_pages;
            assert!(drawn > 0 && drawn <= all / 2, "edit {nth} drew {drawn} of {all}");
        }
    });
}

#[test]
fn an_edit_out_of_sight_shows_when_the_camera_turns_back() {
    let scene = &mut Scene::new(&best_gpu());
    yard(scene);
    scene.resize(480, 270);
    let [ahead, back] = [-1.0, 1.0].map(|side| scene.camera(Vec3::Y * 1.7, Vec3::Z * 5.0 * side));
    let (post, mut view) = (scene.prop(vec3(0.0, 0.5, -8.0), 0.4), scene.view(Mode::Hybrid));
    for camera in [ahead, back] {
        assert!(step(scene, &mut view, &camera).drawn_pages > 0);
    }
    assert_eq!(step(scene, &mut view, &ahead).drawn_pages, 0);
    step(scene, &mut view, &back);
    scene.renderer.remove_instance(post).unwrap();
    step(scene, &mut view, &back);
    assert!(step(scene, &mut view, &ahead).drawn_pages > 0);
}

#[test]
fn a_page_is_drawn_again_when_a_deeper_receiver_comes_into_view() {
    let scene = &mut Scene::new(&best_gpu());
    yard(scene);
    scene.renderer.lighting_mut().toward_sun = Vec3::Y;
    let shelf = scene.block(placed(Vec3::Y * 99.5, vec3(300.0, 0.5, 300.0)));
    scene.renderer.set_casts_shadows(shelf, false).unwrap();
    scene.prop(Vec3::Y * 20.0, 1.0);
    // The shelf and the floor need the same pages, and only the floor is below the caster.
    let mut view = scene.view(Mode::Hybrid);
    let drawn = [100.0, 0.0, 100.0].map(|height| {
        let camera = scene.camera(vec3(0.0, height + 1.7, 5.0), Vec3::Y * height);
        step(scene, &mut view, &camera).drawn_pages
    });
    assert!(drawn[1] > 0 && drawn[2] == 0, "{drawn:?}");
}

#[test]
fn a_driver_redraws_only_where_and_when_it_moves_something() {
    on_each_device(|scene| {
        let (camera, mut view) = (yard(scene), scene.view(Mode::Hybrid));
        let rows = |at: Vec3| Mat4::from(placed(at, Vec3::splat(0.4))).transpose().to_cols_array();
        let buffer = scene.gpu.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&rows(Vec3::Y)),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
        });
        let driven = scene.prop(Vec3::X * 9000.0, 0.4);
        let driver = scene.renderer.culler_mut().add_driver(&[driven], &buffer).unwrap();
        step(scene, &mut view, &camera);
        for (at, redraws) in [(0.0, false), (1.0, true), (5000.0, true), (5001.0, false), (0.0, true)] {
            scene.gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&rows(vec3(at, 1.0, 0.0))));
            assert_eq!(step(scene, &mut view, &camera).drawn_pages > 0, redraws, "at {at}");
        }
        scene.renderer.culler_mut().remove_driver(driver).unwrap();
        assert!(step(scene, &mut view, &camera).drawn_pages > 0);
    });
}

#[test]
fn a_caster_changes_its_level_of_detail_with_the_cameras() {
    let scene = &mut Scene::new(&best_gpu());
    let (camera, mut view) = (yard(scene), scene.view(Mode::Hybrid));
    let levels = scene.renderer.add_levels(&[(scene.cube, 0.2), (scene.sheet, 0.0)]).unwrap();
    scene.put(levels, placed(Vec3::Y, Vec3::splat(0.5)));
    step(scene, &mut view, &camera);
    // Going back crosses the threshold, and sees the same pages as a frame did before it.
    let path = [7.0, 9.0, 7.0, 7.001].map(|z| scene.camera(vec3(0.0, 1.7, z), Vec3::ZERO));
    let drawn = path.map(|camera| step(scene, &mut view, &camera).drawn_pages);
    assert!(drawn[2] > 0 && drawn[3] == 0, "{drawn:?}");
}

#[test]
fn two_eyes_share_their_pages_and_views_that_take_turns_keep_their_own() {
    let scene = &mut Scene::new(&best_gpu());
    yard(scene);
    scene.props(40, Vec3::Y, vec3(9.0, 0.5, 9.0));
    let at = |scene: &Scene, x: f32| scene.camera(vec3(x, 1.7, 5.0), Vec3::X * x);
    let [mut left, mut right, mut other_mode] =
        [Mode::Hybrid, Mode::Hybrid, Mode::Frustum].map(|mode| scene.view(mode));
    for x in [0.0, 100.0] {
        let (first, second) =
            (step(scene, &mut left, &at(scene, x)), step(scene, &mut right, &at(scene, x + 0.06)));
        assert!(second.triangles * 5 < first.triangles, "{first:?}, {second:?}");
        let own = step(scene, &mut other_mode, &at(scene, x));
        assert!(own.drawn_pages > own.pages / 2, "{own:?}");
    }
    let shared = scene.renderer.shadow_memory();
    for turn in 0..4 {
        for (view, x) in [(&mut left, -200.0), (&mut right, 200.0), (&mut other_mode, 100.0)] {
            let drawn = step(scene, view, &at(scene, x)).drawn_pages;
            assert!(turn < 2 || drawn == 0, "{drawn} pages at {x} in turn {turn}");
        }
    }
    assert!(scene.renderer.shadow_memory() > shared);
    scene.renderer.lighting_mut().shadow_distance = None;
    drop((left, right));
    scene.step(&mut other_mode, &at(scene, 0.0));
    assert!(scene.renderer.shadow_memory() == 0 && other_mode.shadow_counters().is_none());
}

#[test]
fn a_lamp_costs_nothing_unless_it_reaches_a_visible_pixel_and_is_redrawn_only_if_it_moves() {
    on_each_device(|scene| {
        let camera = yard(scene);
        scene.renderer.lighting_mut().shadow_distance = None;
        scene.wall(vec3(0.0, 9.0, -3.0), vec3(30.0, 9.0, 0.1));
        scene.prop(vec3(0.0, 0.4, 0.0), 0.4);
        let (id, light) = lamp(scene, vec3(1.0, 2.0, 0.0), 4.0);
        let mut view = scene.view(Mode::Hybrid);
        let one = step(scene, &mut view, &camera);
        (0..200)
            .for_each(|i| _ = lamp(scene, vec3((i % 20) as f32 - 10.0, 1.0, -8.0 - (i / 20) as f32), 3.0));
        let many = step(scene, &mut view, &camera);
        assert!(one.triangles > 0 && (many.pages, many.drawn_pages) == (one.pages, 0), "{one:?}, {many:?}");
        scene.renderer.set_light(id, &light, Affine3A::from_translation(vec3(-1.0, 2.0, 0.0))).unwrap();
        let moved = step(scene, &mut view, &camera);
        assert_eq!(moved.drawn_pages, moved.pages);
    });
}

#[test]
fn more_pages_than_fit_are_coarsened_alike_in_every_mode() {
    let scene = &mut Scene::new(&best_gpu());
    let camera = yard(scene);
    scene.props(20, Vec3::Y * 0.3, vec3(3.0, 0.1, 3.0));
    (0..150).for_each(|i| {
        _ = lamp(scene, vec3((i % 15) as f32 * 0.6 - 4.2, 0.6, (i / 15) as f32 * -0.6 + 2.0), 1.0)
    });
    for mode in [Mode::Frustum, Mode::Hybrid] {
        let mut view = scene.view(mode);
        let shadows = step(scene, &mut view, &camera);
        assert!((1..5).contains(&shadows.coarsened) && shadows.triangles > 0, "{shadows:?}");
    }
}

#[test]
fn casters_that_outgrow_their_lists_are_all_drawn() {
    on_each_device(|scene| {
        let camera = yard(scene);
        scene.props(30, Vec3::Y, vec3(3.0, 0.5, 3.0));
        let masked = scene.mesh(&sheet(), |it| it.alpha = Alpha::Mask(0.5));
        scene.put(masked, placed(Vec3::Y * 2.0, Vec3::ONE) * Affine3A::from_rotation_x(1.0));
        for (pairs, triangles) in [(0, u32::MAX), (u32::MAX, 0), (u32::MAX, 100)] {
            let mut view = scene.view(Mode::Hybrid);
            view.limit_stream(pairs, triangles);
            assert!(step(scene, &mut view, &camera).spilled);
        }
    });
}

#[test]
fn a_walk_has_the_picture_of_off_under_every_lens_and_draws_little_at_each_step() {
    let scene = &mut Scene::new(&best_gpu());
    yard(scene);
    scene.props(60, Vec3::Y, vec3(6.0, 0.9, 6.0));
    scene.wall(vec3(3.0, 2.0, 0.0), vec3(0.1, 2.0, 4.0));
    lamp(scene, vec3(1.0, 2.0, 0.0), 5.0);
    let glass = scene.mesh(&sheet(), |it| (it.alpha, it.base_color.w) = (Alpha::Blend, 0.5));
    scene.put(glass, placed(vec3(-1.0, 1.0, 2.0), Vec3::ONE));
    for (lens, samples) in LENSES.into_iter().zip([4, 1, 1, 1]) {
        scene.lens = lens;
        if !scene.set_canvas(wgpu::TextureFormat::Depth32Float, samples) {
            continue;
        }
        let mut view = scene.view(Mode::Hybrid);
        let path = (0..6).map(|nth| vec3(0.1 * nth as f32, 1.7, 5.0 - 0.15 * nth as f32));
        let frames: Vec<_> = path.map(|eye| step(scene, &mut view, &scene.camera(eye, Vec3::ZERO))).collect();
        let later: u64 = frames[1..].iter().map(|shadows| shadows.triangles).sum();
        assert!(later < frames[0].triangles, "{lens:?}: {frames:?}");
    }
}

#[test]
fn a_steady_frame_with_the_sun_has_at_most_twice_the_dispatches() {
    let scene = &mut Scene::new(&best_gpu());
    let (camera, mut view) = (yard(scene), scene.view(Mode::Hybrid));
    scene.wall_and_props();
    let streamed = scene.mesh(&sheet(), |_| {});
    scene.put(streamed, Affine3A::IDENTITY);
    let [with, without] = [Some(60.0), None].map(|distance| {
        scene.renderer.lighting_mut().shadow_distance = distance;
        (0..3).for_each(|_| _ = scene.render(&mut view, &camera));
        view.dispatches()
    });
    assert!(without < with && with <= 2 * without, "{with} against {without}");
}

#[test]
fn a_host_that_takes_the_steps_out_of_turn_is_told() {
    let scene = &mut Scene::new(&best_gpu());
    let (camera, other) = (yard(scene), Culler::new(&scene.gpu.device, &scene.gpu.queue).unwrap());
    let (culler, encoder, depth) =
        (scene.renderer.culler_mut(), &mut scene.gpu.encoder(), &DepthTarget::new(scene.canvas.depth()));
    let (view, cache, options) =
        (&mut View::new(culler, Mode::Hybrid), &mut ShadowCache::new(culler), &mut ShadowOptions::default());
    culler.cull(encoder, view, &camera, depth).unwrap();
    assert!(matches!(culler.request_shadows(encoder, (view, cache), depth, options), Err(Error::Order(_))));
    culler.confirm(encoder, view).unwrap();
    assert!(matches!(culler.cull_shadows(encoder, (view, cache)), Err(Error::Order(_))));
    let foreign = culler.request_shadows(encoder, (view, &mut ShadowCache::new(&other)), depth, options);
    assert!(matches!(foreign, Err(Error::Stale(_))));
    let smaller = depth.with_viewport(Viewport { x: 0, y: 0, width: 8, height: 8 });
    assert!(matches!(
        culler.request_shadows(encoder, (view, cache), &smaller, options),
        Err(Error::Target(_))
    ));
    options.distance = Some(f32::NAN);
    assert!(matches!(culler.request_shadows(encoder, (view, cache), depth, options), Err(Error::Invalid(_))));

    options.distance = Some(f32::INFINITY);
    culler.request_shadows(encoder, (view, cache), depth, options).unwrap();
    assert!(matches!(culler.confirm_shadows(encoder, (view, cache)), Err(Error::Order(_))));
    culler.cull_shadows(encoder, (view, cache)).unwrap();
    assert!(culler.shadow_requests(view).is_err() && !view.has_shadows());
    culler.confirm_shadows(encoder, (view, cache)).unwrap();
    assert!(view.has_shadows());

    let wgsl = [Culler::stream_wgsl(0), Culler::lights_wgsl(1, 0), Culler::shadows_wgsl(2)].concat();
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    _ = scene.gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
}
