//! Generated levels of detail.

use crate::clusters::ball;
use crate::harness::*;

/// On screen, the drawn surface is within this many times the setting of the full one.
const FACTOR: f32 = 2.0;

/// A ball with lumps of three sizes.
fn rock(rings: u32) -> Mesh {
    let mut mesh = ball(rings);
    let lumps = |at: Vec3, rate: f32| (at * rate).map(f32::sin).element_product() / rate;
    mesh.positions
        .iter_mut()
        .for_each(|at| *at *= 1.0 + lumps(*at, 4.0) + lumps(*at, 11.0) + lumps(*at, 29.0));
    mesh
}

fn detailed(scene: &mut Scene, mesh: &Mesh, finish: impl FnOnce(&mut Material)) -> MeshId {
    let id = scene.mesh(mesh, finish);
    scene.renderer.add_detail(id, &Detail::generate(mesh, &mut |_| {}).unwrap()).unwrap();
    id
}

fn views<S: Into<Settings> + Copy>(scene: &mut Scene, modes: &[S], pixels: f32) -> Vec<RenderView> {
    let mut views: Vec<_> = modes.iter().map(|&mode| scene.view(mode)).collect();
    scene.show(&mut views, |view| view.set_detail(pixels).unwrap());
    views
}

#[test]
fn every_mode_chooses_the_same_cut_and_still_culls_even_when_its_lists_overflow() {
    on_each_device(|scene| {
        let (solid, glass) =
            (detailed(scene, &rock(64), |_| {}), detailed(scene, &rock(16), |it| it.alpha = Alpha::Blend));
        scene.put(solid, placed(Vec3::ZERO, vec3(-4.0, 3.0, 2.0)));
        for k in 0..40 {
            let at = vec3((k % 5) as f32 - 2.0, 0.1 * k as f32 - 2.0, -3.0 * (k / 5 + 1) as f32);
            scene.put(
                if k % 8 == 0 { glass } else { solid },
                placed(at * vec3(if k < 30 { 0.5 } else { 8.0 }, 1.0, 1.0), Vec3::splat(0.4)),
            );
        }
        for lens in LENSES {
            scene.lens = lens;
            let mut views = views(scene, &[Mode::Frustum, Mode::Proxy, Mode::Hybrid, Mode::Hybrid], 1.0);
            views[3].limit_stream(37, 500);
            for distance in [14.0, 12.0, 10.0, 7.0] {
                let camera = scene.camera(vec3(0.2, 0.1, distance), Vec3::ZERO);
                let all: Vec<_> = views.iter_mut().map(|view| scene.step(view, &camera)).collect();
                assert!(
                    all[0].triangles < 15_000 && all[1].occluded >= 20 && all[2].occluded >= 20,
                    "{lens:?}: {all:?}"
                );
                assert!(all[3].spilled && all[3].triangles < 30_000, "{lens:?}: {all:?}");
            }
        }
    });
}

#[test]
fn until_a_view_asks_for_less_the_mesh_is_drawn_in_full() {
    let (mut scene, mesh) = (Scene::new(&best_gpu()), rock(32));
    let id = scene.mesh_by(Emitter::Records, &mesh, |_| {});
    // It starts with a draw record, and is in a set of authored levels too.
    let group = scene.renderer.add_levels(&[(id, 0.05), (scene.cube, 0.0)]).unwrap();
    for k in 0..64 {
        let at = vec3((k % 8) as f32 * 2.0 - 7.0, 0.0, (k / 8) as f32 * -8.0);
        scene.put([id, group][k % 2], placed(at.with_y(at.z * -0.2 - 3.0), Vec3::splat(0.9)));
    }
    let (camera, mut view) = (scene.front(), scene.view(Mode::Off));
    let (before, full) = (scene.render(&mut view, &camera), view.counters().unwrap().triangles);
    scene.renderer.add_detail(id, &Detail::generate(&mesh, &mut |_| {}).unwrap()).unwrap();
    assert_eq!(scene.render(&mut view, &camera).compare(&before).wrong, 0);
    assert_eq!(view.counters().unwrap().triangles, full);

    let counters =
        views(&mut scene, &[Mode::Hybrid], 1.0).iter_mut().map(|view| scene.step(view, &camera)).next();
    assert!(counters.unwrap().triangles < full / 8, "{counters:?} of {full}");
    let other = Detail::generate(&rock(8), &mut |_| {}).unwrap();
    assert!(
        scene.renderer.add_detail(id, &other).is_err() && scene.renderer.add_detail(group, &other).is_err()
    );
    assert!([-1.0, f32::NAN, f32::INFINITY].into_iter().all(|pixels| view.set_detail(pixels).is_err()));
}

#[test]
fn a_distant_prop_is_a_handful_of_triangles() {
    let mut scene = Scene::new(&best_gpu());
    let id = detailed(&mut scene, &rock(23), |_| {});
    scene.put(id, placed(Vec3::Z * -140.0, Vec3::ONE));
    let mut view = views(&mut scene, &[Mode::Frustum], 1.0).remove(0);
    let counters = scene.step(&mut view, &scene.front());
    assert!((1..=16).contains(&counters.triangles) && counters.clusters == 1, "{counters:?}");
}

#[test]
fn what_a_shrunken_level_uncovers_is_drawn_though_a_box_covers_it() {
    let mut scene = Scene::new(&best_gpu());
    let round = detailed(&mut scene, &ball(48), |_| {});
    let id = scene.put(round, placed(Vec3::ZERO, Vec3::splat(5.0)));
    scene.renderer.culler_mut().add_occluder(Occluder::Box(vec3(3.5, 3.5, 0.1)), id).unwrap();
    let props = scene.props(200, Vec3::Z * -7.0, vec3(5.0, 5.0, 0.5));
    let camera = scene.front();
    let shown = |picture: Picture| props.iter().filter(|&&id| owned(&picture, id) > 0).count();
    scene.assert_occludes(camera, 200);
    assert_eq!(shown(scene.truth(&camera)), 0);

    let mut modes = [Mode::Proxy, Mode::Late, Mode::Hybrid].map(Settings::from);
    modes[2].portals = true;
    for mut view in views(&mut scene, &modes, 400.0) {
        let uncovered = shown(scene.truth(&camera));
        assert!(uncovered > 10, "{uncovered}");
        assert!((0..3).all(|_| scene.step(&mut view, &camera).occluded > 0));
    }
}

/// The distance from a point to a triangle, by a search over the triangle that shares no code with the library.
fn distance(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    const STEPS: u32 = 6;
    let shares =
        (0..=STEPS).flat_map(|u| (0..=STEPS - u).map(move |v| [u, v].map(|k| k as f32 / STEPS as f32)));
    shares.map(|[u, v]| point.distance(a + (b - a) * u + (c - a) * v)).fold(f32::INFINITY, f32::min)
}

#[test]
fn the_true_error_on_screen_is_within_a_factor_of_the_setting() {
    let (mut scene, mesh) = (Scene::new(&best_gpu()), rock(64));
    let id = detailed(&mut scene, &mesh, |_| {});
    // In the middle of the picture, and stretched in its corner.
    let transforms = [placed(Vec3::ZERO, Vec3::splat(3.0)), placed(vec3(7.5, 3.5, 0.0), vec3(2.0, 1.0, 1.0))];
    let full = transforms.map(|transform| {
        scene.put(id, transform);
        let corners = |own: &[u32; 3]| own.map(|at| transform.transform_point3(mesh.positions[at as usize]));
        mesh.indices.as_chunks().0.iter().map(corners).collect::<Vec<_>>()
    });
    let (camera, [width, height]) = (scene.front(), [192, 108]);
    let whole = scene.truth(&camera);
    let (to_world, pixel) =
        (camera.clip_from_world().as_dmat4().inverse(), 2.0 * 30f32.to_radians().tan() / height as f32);
    let place = |index: usize| Vec2::new((index % width) as f32 + 0.5, (index / width) as f32 + 0.5);
    let covered = |picture: &Picture| {
        (0..width * height).filter(|&at| picture.samples[at].depth > 0.0).collect::<Vec<_>>()
    };

    for pixels in [1.0, 2.0, 4.0, 8.0] {
        let mut view = views(&mut scene, &[Mode::Frustum], pixels).remove(0);
        let picture = scene.render(&mut view, &camera);
        let (drawn, mut worst) = (covered(&picture), 0f32);
        // From each drawn point to the full surface, in the pixels at its depth.
        for &at in drawn.iter().step_by(3) {
            let clip =
                (place(at) / Vec2::new(width as f32, height as f32) * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
            let point = to_world.project_point3(clip.extend(picture.samples[at].depth).as_dvec3()).as_vec3();
            let near = full.iter().flatten().filter(|corners| corners[0].distance_squared(point) < 2.0);
            let least = near.map(|&corners| distance(point, corners)).fold(f32::INFINITY, f32::min);
            worst = worst.max(least / (pixel * (camera.eye().z - point.z)));
        }
        // From each pixel of the full outline to the drawn one. Pixels themselves are up to one apart.
        for at in covered(&whole).into_iter().filter(|&at| picture.samples[at].depth == 0.0) {
            worst = worst.max(
                drawn.iter().map(|&other| place(other).distance(place(at))).fold(f32::INFINITY, f32::min)
                    - 1.0,
            );
        }
        let triangles = view.counters().unwrap().triangles;
        println!("at {pixels} pixels the error is {worst}, with {triangles} triangles");
        assert!(
            worst <= pixels * FACTOR && worst > pixels / 8.0 && triangles < 8192,
            "{worst} at {pixels}, {triangles}"
        );
    }
}

#[test]
fn the_sun_chooses_its_own_cut() {
    let mut scene = Scene::new(&best_gpu());
    let id = detailed(&mut scene, &rock(64), |_| {});
    scene.put(id, Affine3A::IDENTITY);
    scene.block(placed(Vec3::Y * -2.0, vec3(9.0, 0.1, 9.0)));
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.shadow_distance) = (Shading::Lit, Some(200.0));
    let camera = scene.camera(vec3(0.0, 4.0, 30.0), Vec3::ZERO);
    let [full, coarse] = [0.0, 1.0].map(|pixels| {
        let mut view = views(&mut scene, &[Mode::Frustum], pixels).remove(0);
        [scene.step(&mut view, &camera).triangles, view.shadow_counters().unwrap().triangles]
    });
    assert!(coarse[1] < full[1] / 2 && coarse[0] != coarse[1], "{full:?}, {coarse:?}");
}

#[test]
fn a_coarse_surface_does_not_shade_itself_under_the_sun_or_a_lamp() {
    let mut scene = Scene::new(&best_gpu());
    let point = |i: u32| {
        let (x, z) = ((i % 65) as f32 * 0.5 - 16.0, 16.0 - (i / 65) as f32 * 0.5);
        vec3(x, 0.5 * (x * 0.7).sin() * (z * 0.6).cos(), z)
    };
    let quad = |i: u32| [0, 1, 66, 0, 66, 65].map(|corner| i + i / 64 + corner);
    let hills = detailed(
        &mut scene,
        &Mesh::new((0..65 * 65).map(point).collect(), (0..64 * 64).flat_map(quad).collect()),
        |_| {},
    );
    let hills = scene.put(hills, Affine3A::IDENTITY);
    let mut lamp = Light::new(LightKind::Point, Vec3::splat(600.0));
    lamp.casts_shadows = true;
    scene.renderer.add_light(&lamp, Affine3A::from_translation(Vec3::Y * 25.0)).unwrap();
    scene.renderer.lighting_mut().shading = Shading::Lit;
    for (height, pixels) in [(4.0, 1.0), (20.0, 1.0), (10.0, 4.0)] {
        let (camera, mut view) = (
            scene.camera(vec3(0.0, height, 14.0), Vec3::ZERO),
            views(&mut scene, &[Mode::Hybrid], pixels).remove(0),
        );
        let [without, with] = [false, true].map(|on| {
            let lighting = scene.renderer.lighting_mut();
            (lighting.shadow_distance, lighting.lamp_shadows) = (on.then_some(60.0), on);
            scene.render(&mut view, &camera)
        });
        assert!(
            view.counters().unwrap().triangles < 64 * 64 && view.shadow_counters().unwrap().triangles > 0
        );
        assert!(
            darkened(&with, &without) * 100 < owned(&with, hills),
            "from {height} at {pixels}: {}",
            darkened(&with, &without)
        );
    }
}

/// How many pixels pass a test in full, and at an error of one pixel, where far fewer triangles must be drawn.
fn pixels_in_full_and_coarse(
    scene: &mut Scene,
    camera: &Camera,
    test: impl Fn(&[u8; 4]) -> bool,
) -> [f32; 2] {
    let [full, coarse] = [0.0, 1.0].map(|pixels| {
        let mut view = scene.view(Mode::Frustum);
        view.set_detail(pixels).unwrap();
        let count = scene.render(&mut view, camera).color.iter().filter(|color| test(color)).count();
        (count as f32, view.counters().unwrap().triangles)
    });
    assert!(full.0 > 100.0 && coarse.1 * 3 < full.1 * 2, "{full:?} and {coarse:?}");
    [full.0, coarse.0]
}

#[test]
fn foliage_of_loose_leaves_keeps_its_cover_as_it_coarsens() {
    let (scene, mut random, mut mesh) = (&mut Scene::new(&best_gpu()), Rng::with_seed(3), Mesh::default());
    let mut point = || vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
    for leaf in 0..4000 {
        let (at, (u, v)) = (point() * 2.0, point().normalize().any_orthonormal_pair());
        mesh.positions.extend([at - u * 0.07, at - v * 0.03, at + u * 0.07, at + v * 0.03]);
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| 4 * leaf + corner));
    }
    let crown = detailed(scene, &mesh, |it| it.double_sided = true);
    (0..36).for_each(|k| {
        _ = scene.put(
            crown,
            Affine3A::from_translation(vec3((k % 6) as f32 - 2.5, (k / 6) as f32 - 2.5, 0.0) * 5.3),
        )
    });
    for distance in [35.0, 60.0, 90.0] {
        let [full, coarse] =
            pixels_in_full_and_coarse(scene, &scene.camera(Vec3::Z * distance, Vec3::ZERO), |it| it[2] > 0);
        assert!((0.8..1.25).contains(&(coarse / full)), "{coarse} of {full} pixels from {distance}");
    }
}

#[test]
fn a_road_just_over_the_ground_stays_on_top_whether_or_not_they_are_one_mesh() {
    let strip = |side: u32, half_width: f32, rise: f32, color: Vec4| {
        let point = |i: u32| {
            let [u, v] = [i % (side + 1), i / (side + 1)].map(|it| it as f32 / side as f32 * 2.0 - 1.0);
            let (x, z) = (u * half_width, v * -16.0);
            vec3(x, 0.6 * (x * 0.5).sin() * (z * 0.4).cos() + rise, z)
        };
        let quad = |i: u32| [0, 1, side + 2, 0, side + 2, side + 1].map(|corner| i + i / side + corner);
        let mut mesh =
            Mesh::new((0..(side + 1).pow(2)).map(point).collect(), (0..side * side).flat_map(quad).collect());
        mesh.colors = vec![color; mesh.positions.len()];
        mesh
    };
    let (ground, road) = (strip(100, 16.0, 0.0, Vec4::ONE), strip(50, 3.0, 0.03, Vec4::W));
    let mut joined = ground.clone();
    joined.indices.extend(road.indices.iter().map(|index| index + ground.positions.len() as u32));
    joined.positions.extend(&road.positions);
    joined.colors.extend(&road.colors);

    for meshes in [vec![joined], vec![ground, road]] {
        let (scene, mut level) = (&mut Scene::new(&best_gpu()), model::Model::default());
        scene.renderer.lighting_mut().shading = Shading::Lit;
        level.materials.push(Material::default());
        level.materials[0].unlit = true;
        for (nth, mesh) in meshes.into_iter().enumerate() {
            level.primitives.push(model::Primitive::new(mesh, 0));
            level.placements.push(model::Placement::new(nth as u32, nth, Affine3A::IDENTITY));
        }
        let staged = level.stage(&mut scene.renderer, model::Proxies::None).unwrap();
        staged.add_detail(&mut scene.renderer, &level.generate_detail(&mut |_| {}).unwrap()).unwrap();
        for height in [20.0, 40.0] {
            let camera = scene.camera(vec3(0.0, height, height * 0.6), Vec3::ZERO);
            let [full, coarse] = pixels_in_full_and_coarse(scene, &camera, |it| it[2] < 20);
            assert!(coarse >= 0.95 * full, "{coarse} of {full} pixels from {height}");
        }
    }
}
