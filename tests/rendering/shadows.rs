//! What casts shadows, what takes them, and how they look.

use occlux::glam::camera::lh;
use occlux::glam::camera::rh::{proj::directx as lens, view::look_at_mat4};

use crate::harness::*;

/// How many pixels shadows darken. The picture with them is the same in `hybrid`.
fn shaded(scene: &mut Scene, camera: &Camera, distance: f32) -> usize {
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.shadow_distance) = (Shading::Lit, None);
    let without = scene.truth(camera);
    scene.renderer.lighting_mut().shadow_distance = Some(distance);
    let (with, mut view) = (scene.truth(camera), scene.view(Mode::Hybrid));
    assert!(scene.render(&mut view, camera).color == with.color);
    darkened(&with, &without)
}

/// A floor that reaches this far from a point, and a camera that looks down at that point.
fn yard(scene: &mut Scene, middle: Vec3, half: f32) -> (InstanceId, Camera) {
    let floor = scene.block(placed(middle - Vec3::Y * 0.5, vec3(half, 0.5, half)));
    (floor, scene.camera(middle + vec3(0.0, 3.0, 3.0), middle))
}

fn awning(half: f32) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        Vec3::splat(half),
        Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2),
        Vec3::Y * 6.0,
    )
}

/// Half a sphere of radius 1 that faces its middle.
fn dome() -> Mesh {
    let point = |i: u32| {
        Quat::from_rotation_y((i % 13) as f32 * std::f32::consts::TAU / 12.0)
            * Quat::from_rotation_z((i / 13) as f32 * std::f32::consts::FRAC_PI_8)
            * Vec3::X
    };
    let quad = |i: u32| [0, 14, 1, 0, 13, 14].map(|corner| i + i / 12 + corner);
    Mesh::new((0..65).map(point).collect(), (0..48).flat_map(quad).collect())
}

#[test]
fn a_one_sided_ceiling_casts_whichever_way_it_faces_streamed_or_as_a_record() {
    let scene = &mut Scene::new(&best_gpu());
    let floor = scene.block(placed(Vec3::Y * -0.5, vec3(4.0, 0.5, 4.0)));
    let camera = scene.camera(vec3(0.0, 1.7, 3.0), Vec3::ZERO);
    let (area, masked) =
        (owned(&scene.truth(&camera), floor), scene.mesh(&sheet(), |it| it.alpha = Alpha::Mask(0.5)));
    assert_eq!(shaded(scene, &camera, 20.0), 0, "the floor does not shadow itself");
    let [streamed, recorded] =
        [Emitter::Stream, Emitter::Records].map(|it| scene.mesh_by(it, &sheet(), |_| {}));
    for (mesh, turn) in [(streamed, -1.0), (streamed, 1.0), (masked, 1.0), (recorded, -1.0), (recorded, 1.0)]
    {
        let facing = Quat::from_rotation_x(turn * std::f32::consts::FRAC_PI_2);
        let roof = Affine3A::from_scale_rotation_translation(Vec3::splat(12.0), facing, Vec3::Y * 3.0);
        let id = scene.put(mesh, roof);
        assert_eq!(shaded(scene, &camera, 20.0), area);
        scene.renderer.remove_instance(id).unwrap();
    }
}

#[test]
fn shadows_show_under_every_kind_of_camera_at_any_scale() {
    let scene = &mut Scene::new(&best_gpu());
    let [ground, slab] = [(); 2].map(|()| scene.block(Affine3A::IDENTITY));
    for unit in [1e-4, 1.0, 1e5] {
        let put = |center: Vec3, half: Vec3| placed(center * unit, half * unit);
        let moves = [
            (ground, put(Vec3::Y * -0.5, vec3(900.0, 0.5, 900.0))),
            (slab, put(Vec3::Y * 3.0, vec3(2.0, 0.1, 2.0))),
        ];
        scene.renderer.set_transforms(&moves).unwrap();
        let eye = |away: f32| vec3(0.0, 0.6, 0.8) * away * unit;
        let from = |away: f32| look_at_mat4(eye(away), Vec3::ZERO, Vec3::Y);
        let fov = |away: f32| 2.0 * (6.0 / away).atan();
        let perspective = |away: f32| lens::perspective_infinite_reverse(fov(away), 16.0 / 9.0, 0.1 * unit);
        let (x, y) = (6.0 * unit * 16.0 / 9.0, 6.0 * unit);
        let parallel = |near: f32, far: f32| lens::orthographic(-x, x, -y, y, far * unit, near * unit);
        let left_handed = lh::proj::directx::perspective_infinite_reverse(fov(14.0), 16.0 / 9.0, 0.1 * unit);
        let cameras = [
            ("near", from(14.0), perspective(14.0)),
            ("telephoto", from(600.0), perspective(600.0)),
            ("mirrored", from(14.0), Mat4::from_scale(vec3(-1.0, 1.0, 1.0)) * perspective(14.0)),
            ("left-handed", lh::view::look_at_mat4(eye(14.0), Vec3::ZERO, Vec3::Y), left_handed),
            ("orthographic from afar", from(600.0), parallel(0.1, 2000.0)),
            ("orthographic from within", from(1.0), parallel(-1000.0, 1000.0)),
        ];
        for (name, view, projection) in cameras {
            let count =
                shaded(scene, &Camera::new(view, projection, DepthOrder::Reversed).unwrap(), 20.0 * unit);
            // The slab's shadow is 36 pixels wide and 22 high.
            assert!((500..900).contains(&count), "{name} at a unit of {unit}: {count}");
        }
    }
}

#[test]
fn a_view_that_another_renderer_has_refused_still_gets_shadows_from_its_own() {
    let [mut own, mut other] = [(); 2].map(|()| Scene::new(&best_gpu()));
    for scene in [&mut own, &mut other] {
        scene.wall_and_props();
        let lighting = scene.renderer.lighting_mut();
        (lighting.shading, lighting.shadow_distance) = (Shading::Lit, Some(30.0));
    }
    let (mut view, camera) = (own.view(Mode::Hybrid), own.front());
    let refused = other.renderer.render(&mut other.gpu.encoder(), &mut view, &camera, &other.canvas.target());
    assert!(matches!(refused, Err(Error::Stale("view"))));
    assert_eq!(own.step(&mut view, &camera).occluded, 50);
}

#[test]
fn near_shadows_are_the_same_whatever_their_distance_the_size_of_the_ground_and_the_place() {
    // How many pixels are in shadow, and the depth of the ground in a corner.
    let draw = |x: f32, half: f32, distance: f32| {
        let (scene, middle) = (&mut Scene::new(&best_gpu()), Vec3::X * x);
        scene.resize(480, 270);
        let (_, camera) = yard(scene, middle, half);
        for nth in 0..10 {
            scene.block(placed(middle + vec3(0.3 * nth as f32 - 1.5, 0.6, 0.0), vec3(0.025, 0.6, 0.025)));
        }
        (shaded(scene, &camera, distance), scene.truth(&camera).samples[0].depth)
    };
    let (count, depth) = draw(0.0, 30.0, 25.0);
    let is_alike = |other: usize| other.abs_diff(count) * 5 < count;
    assert!(count > 500, "{count}");
    assert_eq!(draw(0.0, 30.0, 4000.0).0, count);
    for (x, half, distance) in [(20_000.0, 30.0, 25.0), (0.0, 3000.0, 4000.0)] {
        let other = draw(x, half, distance).0;
        assert!(is_alike(other), "{other} for {count}, on a ground that reaches {half} from {x}");
    }

    // SwiftShader draws this ground a third of a metre too high, where no shadow could be right.
    let (vast_count, vast_depth) = draw(0.0, 10_000.0, 4000.0);
    let is_misplaced = (vast_depth / depth - 1.0).abs() > 0.05;
    assert!(is_alike(vast_count) || is_misplaced, "{vast_count} for {count}");
}

#[test]
fn no_sun_enters_a_closed_hut() {
    let scene = &mut Scene::new(&best_gpu());
    yard(scene, Vec3::ZERO, 600.0);
    scene.block(placed(Vec3::Y * 2.5, vec3(2.0, 0.05, 2.0)));
    for side in [-2.0, 2.0] {
        scene.block(placed(vec3(side, 1.25, 0.0), vec3(0.05, 1.3, 2.05)));
        scene.block(placed(vec3(0.0, 1.25, side), vec3(2.0, 1.3, 0.05)));
    }
    scene.props(30, Vec3::Y, Vec3::splat(0.9));
    for (samples, toward_sun) in
        [(1, vec3(0.4, 0.6, -0.7)), (1, Vec3::Y), (1, vec3(1.0, 0.1, 0.0)), (4, vec3(-0.4, 0.6, 0.7))]
    {
        if !scene.set_canvas(wgpu::TextureFormat::Depth32Float, samples) {
            continue;
        }
        let camera = scene.camera(vec3(-1.5, 1.6, 1.5), vec3(2.0, 1.0, -2.0));
        let lighting = scene.renderer.lighting_mut();
        (lighting.shading, lighting.toward_sun, lighting.shadow_distance) =
            (Shading::Lit, toward_sun, Some(400.0));
        // The sky brightens with the sun only up to a strength of 1.
        let [dim, bright] = [2.0, 20.0].map(|strength| {
            scene.renderer.lighting_mut().sun_color = Vec3::splat(strength);
            scene.truth(&camera)
        });
        assert_eq!(darkened(&dim, &bright), 0, "{toward_sun}");
    }
}

#[test]
fn a_caster_counts_however_far_toward_the_sun_it_is() {
    for far in [200.0, 1500.0, 1e6] {
        let scene = &mut Scene::new(&best_gpu());
        let (floor, camera) = yard(scene, Vec3::ZERO, 20.0);
        scene.block(placed(Vec3::X * far, vec3(10.0, far * 0.9, 200.0)));
        scene.renderer.lighting_mut().toward_sun = vec3(1.0, 0.7, 0.0);
        assert_eq!(shaded(scene, &camera, 50.0), owned(&scene.truth(&camera), floor), "{far}");
    }
}

#[test]
fn an_edge_is_soft_runs_through_the_levels_unbroken_and_stays_put_as_the_camera_turns() {
    let scene = &mut Scene::new(&best_gpu());
    scene.resize(480, 270);
    yard(scene, Vec3::ZERO, 600.0);
    scene.block(placed(vec3(50.0, 90.0, 0.0), vec3(50.0, 0.1, 600.0)));
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.toward_sun, lighting.shadow_distance) = (Shading::Lit, Vec3::Y, Some(900.0));
    let (eye, mut view) = (Vec3::Y * 1.7, scene.view(Mode::Hybrid));
    let picture = scene.render(&mut view, &scene.camera(eye, Vec3::Z * -4.0));
    // The edge runs up the middle of the picture. How many pixels of each row are partly in shadow?
    let widths: Vec<_> = (picture.color.chunks(480).skip(70))
        .map(|row| {
            row[220..260]
                .iter()
                .filter(|color| color[0] > row[262][0] + 4 && color[0] + 4 < row[218][0])
                .count()
        })
        .collect();
    assert!(widths.iter().all(|width| (2..=8).contains(width)), "{widths:?}");
    assert!(widths.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 2), "{widths:?}");
    scene.render(&mut view, &scene.camera(eye, vec3(0.3, 0.0, -4.0)));
    assert!(
        scene.render(&mut view, &scene.camera(eye, Vec3::Z * -4.0)) == picture
            && view.shadow_counters().unwrap().drawn_pages == 0
    );
}

#[test]
fn a_blended_surface_casts_evenly_by_its_alpha_and_an_invisible_one_casts_nothing() {
    let scene = &mut Scene::new(&best_gpu());
    let (_, camera) = yard(scene, Vec3::ZERO, 30.0);
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.toward_sun, lighting.shadow_distance) = (Shading::Lit, Vec3::Y, Some(60.0));
    let mut floor_under = |alpha: Alpha, share: f32| {
        let mesh = scene.mesh(&sheet(), |it| (it.alpha, it.base_color.w) = (alpha, share));
        let id = scene.put(mesh, awning(20.0));
        let row: Vec<_> =
            scene.truth(&camera).color[54 * 192 + 86..][..20].iter().map(|color| color[0]).collect();
        scene.renderer.remove_instance(id).unwrap();
        assert!(row.iter().all(|red| red.abs_diff(row[0]) <= 1), "{row:?}");
        row[0]
    };
    let reds = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| floor_under(Alpha::Blend, share));
    assert!(reds.windows(2).all(|pair| pair[0] > pair[1] + 5), "{reds:?}");
    assert_eq!([floor_under(Alpha::Mask(0.5), 0.0), floor_under(Alpha::Opaque, 0.0)], [reds[0], reds[4]]);
}

#[test]
fn glass_against_the_sky_takes_the_shadow_of_what_is_out_of_sight() {
    let scene = &mut Scene::new(&best_gpu());
    scene.renderer.lighting_mut().toward_sun = vec3(0.0, 1.0, 1.0);
    let glass =
        scene.mesh(&sheet(), |it| (it.alpha, it.base_color) = (Alpha::Blend, Vec4::new(0.6, 0.6, 0.6, 0.9)));
    scene.put(glass, placed(Vec3::ZERO, Vec3::splat(3.0)));
    for samples in [1, 4] {
        if scene.set_canvas(wgpu::TextureFormat::Depth32Float, samples) {
            let camera = scene.front();
            assert_eq!(shaded(scene, &camera, 30.0), 0);
            let caster = scene.prop(vec3(0.0, 20.0, 20.0), 1.0);
            // Its shadow is 2 units wide and 4 high, where a unit is 9.4 pixels.
            assert!((600..850).contains(&shaded(scene, &camera, 30.0)));
            scene.renderer.remove_instance(caster).unwrap();
        }
    }
}

#[test]
fn a_dome_that_glows_is_a_sky_and_one_that_takes_light_is_a_room() {
    let scene = &mut Scene::new(&best_gpu());
    let (floor, camera) = yard(scene, Vec3::ZERO, 4.0);
    for unlit in [true, false] {
        let mesh = scene.mesh(&dome(), |it| it.unlit = unlit);
        scene.put(mesh, placed(Vec3::ZERO, Vec3::splat(40.0)));
        let count = shaded(scene, &camera, 20.0);
        assert!(if unlit { count == 0 } else { count >= owned(&scene.truth(&camera), floor) }, "{count}");
    }
}

#[test]
fn a_model_has_its_sky_found_whatever_its_material() {
    use occlux::model::{Model, Placement, Primitive, Proxies};
    let cube = Mesh::cuboid(Vec3::ONE);
    for (shell, radius, is_sky) in
        [(dome(), 60.0, true), (cube.clone(), 500.0, true), (cube.clone(), 8.0, false)]
    {
        let (scene, mut model) = (&mut Scene::new(&best_gpu()), Model::default());
        model.materials.push(Material::new([0.5, 0.5, 0.5, 1.0]));
        model.materials[0].double_sided = true;
        model.primitives = vec![Primitive::new(shell, 0), Primitive::new(cube.clone(), 0)];
        let things = [
            (0, Vec3::ZERO, Vec3::splat(radius)),
            (1, Vec3::Y * -0.5, vec3(300.0, 0.5, 300.0)),
            (1, Vec3::Y, Vec3::splat(0.5)),
        ];
        model.placements = (0..)
            .zip(things)
            .map(|(node, (primitive, at, half))| Placement::new(node, primitive, placed(at, half)))
            .collect();
        model.stage(&mut scene.renderer, Proxies::Both).unwrap();
        let count = shaded(scene, &scene.camera(vec3(0.0, 3.0, 3.0), Vec3::ZERO), 20.0);
        assert!(count > 50 && (count < 2000) == is_sky, "{count} under {radius}");
    }
}

#[test]
fn an_instance_can_cast_unseen_or_be_seen_and_not_cast() {
    let scene = &mut Scene::new(&best_gpu());
    let ((_, camera), post) =
        (yard(scene, Vec3::ZERO, 30.0), scene.block(placed(Vec3::Y, vec3(0.3, 1.0, 0.3))));
    let both = shaded(scene, &camera, 20.0);
    scene.renderer.set_casts_shadows(post, false).unwrap();
    assert!(both > 100 && shaded(scene, &camera, 20.0) == 0, "{both}");

    scene.renderer.set_casts_shadows(post, true).unwrap();
    scene.renderer.culler_mut().set_layers(post, 2).unwrap();
    scene.show(&mut [], |view| view.set_layers(1));
    let without = scene.truth(&camera);
    scene.show(&mut [], |view| view.set_shadow_layers(Some(3)));
    let with = scene.truth(&camera);
    assert!(owned(&with, post) == 0 && darkened(&with, &without) >= both);
}

#[test]
fn a_lamp_that_casts_stops_at_a_wall_and_shines_out_of_its_bulb() {
    let spot = LightKind::Spot { inner_angle: 1.2, outer_angle: 1.4 };
    for (kind, samples) in [(LightKind::Point, 1), (spot, 1), (LightKind::Point, 4)] {
        let scene = &mut Scene::new(&best_gpu());
        if !scene.set_canvas(wgpu::TextureFormat::Depth32Float, samples) {
            continue;
        }
        yard(scene, Vec3::ZERO, 30.0);
        scene.block(placed(Vec3::Y * 3.0, vec3(0.05, 3.0, 30.0)));
        let (at, mut light) = (vec3(-1.5, 2.0, 0.0), Light::new(kind, Vec3::splat(30.0)));
        scene.prop(at, 0.05);
        (light.range, light.casts_shadows, scene.renderer.lighting_mut().shading) =
            (Some(9.0), true, Shading::Lit);
        let cameras = [-3.0, 3.0].map(|x| scene.camera(vec3(x, 3.0, 3.0), Vec3::X * x * 0.7));
        let unlit = cameras.map(|camera| scene.truth(&camera));
        scene
            .renderer
            .add_light(
                &light,
                Affine3A::from_rotation_translation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2), at),
            )
            .unwrap();
        let casting = cameras.map(|camera| scene.truth(&camera));
        scene.renderer.lighting_mut().lamp_shadows = false;
        let plain = cameras.map(|camera| scene.truth(&camera));
        // On its own side it loses only a line of pixels, in the corner of the floor and the wall.
        let lost = darkened(&casting[0], &plain[0]);
        assert!(darkened(&unlit[0], &casting[0]) > 5000 && lost < 108, "{kind:?}: {lost}");
        assert!(darkened(&unlit[1], &plain[1]) > 1000 && darkened(&unlit[1], &casting[1]) == 0, "{kind:?}");
    }
}
