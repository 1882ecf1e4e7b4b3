//! What casts the sun's shadows, and where the map lies.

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
    with.color
        .iter()
        .zip(&without.color)
        .filter(|(with, without)| without[0].saturating_sub(with[0]) > 16)
        .count()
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
