//! Windows against rays through the opening.

use occlux::glam::{Affine3A, DVec3, Quat, Vec2, Vec3, Vec4, vec3};
use occlux::{Aabb, Error, Sphere, Window, WindowFrustum, WindowSet};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::anywhere;

fn any_window(rng: &mut fastrand::Rng, around: Vec3, scale: f32) -> (Window, Quat) {
    let turn = Quat::from_scaled_axis(anywhere(rng) * 3.0);
    let transform = Affine3A::from_rotation_translation(turn, around + anywhere(rng) * 3.0 * scale);
    (Window::new(transform, (anywhere(rng).truncate().abs() * 3.0 + 0.01) * scale), turn)
}

fn ahead() -> WindowFrustum {
    Window::new(Affine3A::from_translation(Vec3::Z * 2.0), Vec2::splat(2.0)).frustum(Vec3::ZERO)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_a_ray_through_the_opening_reaches_is_seen(
        seed: u64,
        (scale, offset) in prop::sample::select(&[(1.0, 0.0), (1e-3, 0.0), (1e3, 0.0), (1.0, 1e4_f32)]),
        height in prop::sample::select(&[0.0, 1e-6, -1e-4, 0.01, -1.0, 5.0_f32]),
    ) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (window, _) = any_window(rng, Vec3::splat(offset), scale);
        let eye = window.transform.transform_point3((anywhere(rng) * 4.0).with_z(height) * scale);
        let frustum = [window.frustum(eye)];
        let set = WindowSet::new(&frustum);
        for _ in 0..20 {
            // Half the rays graze an edge, and many stop at the window itself.
            let on = (anywhere(rng).truncate() * 1.5).clamp(-Vec2::ONE, Vec2::ONE) * window.size / 2.0;
            let on = window.transform.as_daffine3().transform_point3(on.extend(0.0).as_dvec3());
            let point = on + (on - eye.as_dvec3()) * [0.0, 0.5, 300.0][rng.usize(..3)];
            // The shapes touch the point and no more.
            let center = point.as_vec3() + anywhere(rng) * scale * rng.f32().powi(4);
            let reach: DVec3 = (center.as_dvec3() - point).abs();
            let sphere = Sphere::new(center, (reach.length() as f32).next_up());
            let bounds = Aabb::from_center(center, reach.as_vec3());
            let bounds = Aabb::new(bounds.min.map(f32::next_down), bounds.max.map(f32::next_up));
            let mut seen = [false; 2];
            set.sees_spheres(&[sphere], &mut seen[..1]).unwrap();
            set.sees_boxes(&[bounds], &mut seen[1..]).unwrap();
            prop_assert_eq!([frustum[0].sees_sphere(sphere), frustum[0].sees_box(bounds), seen[0], seen[1]], [true; 4]);
        }
    }

    #[test]
    fn a_point_that_no_ray_through_the_opening_reaches_is_rejected(seed: u64) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (window, turn) = any_window(rng, Vec3::ZERO, 1.0);
        let side = if rng.bool() { 1.0 } else { -1.0 };
        let (eye, point) = ((anywhere(rng) * 3.0).with_z(side * (0.5 + rng.f32())), anywhere(rng) * 10.0);
        let crossing = eye.lerp(point, eye.z / (eye.z - point.z)).truncate();
        let beyond = point.z * side < -0.01;
        let hidden = point.z * side > 0.01 || beyond && crossing.abs().cmpgt(window.size / 2.0 + 0.01).any();
        let place = |local| turn * local + Vec3::from(window.transform.translation);
        let frustum = window.frustum(place(eye));
        let seen = frustum.sees_sphere(Sphere::new(place(point), 0.0)) || frustum.sees_box(Aabb::from_points([place(point)]));
        prop_assert!(!(hidden && seen));
    }
}

#[test]
fn the_batch_forms_agree_with_the_single_forms_at_any_count() {
    let rng = &mut fastrand::Rng::with_seed(9);
    for count in [0, 1, 3, 4, 63, 64, 65, 78, 1000] {
        let frustums = [(); 6].map(|()| any_window(rng, Vec3::ZERO, 1.0).0.frustum(Vec3::ZERO));
        let set = WindowSet::new(&frustums);
        let spheres: Vec<_> =
            (0..count).map(|_| Sphere::new(anywhere(rng) * 30.0, rng.f32() * 3.0)).collect();
        let boxes: Vec<_> =
            (0..count).map(|_| Aabb::from_center(anywhere(rng) * 30.0, anywhere(rng).abs() * 3.0)).collect();
        let mut seen = vec![true; count];
        set.sees_spheres(&spheres, &mut seen).unwrap();
        assert!(spheres.iter().map(|&sphere| set.sees_sphere(sphere)).eq(seen.iter().copied()));
        set.sees_boxes(&boxes, &mut seen).unwrap();
        assert!(boxes.iter().map(|&bounds| set.sees_box(bounds)).eq(seen.iter().copied()));
        assert!(count < 1000 || seen.contains(&true) && seen.contains(&false));
    }
}

#[test]
fn the_fifth_plane_is_the_windows_own_and_does_not_face_the_eye() {
    let window = Window::new(Affine3A::IDENTITY, Vec2::new(4.0, 1.0));
    let frustum = window.frustum(vec3(-10.0, 0.0, 1.0));
    assert!(frustum.planes()[4].abs_diff_eq(Vec4::NEG_Z, 1e-4));
    assert!(
        frustum.sees_sphere(Sphere::new(vec3(-1.0, 0.0, -0.05), 0.01)),
        "nearer than the middle, but outside"
    );
    assert!(
        !frustum.sees_sphere(Sphere::new(vec3(1.0, 0.0, 0.05), 0.01)),
        "farther than the middle, but inside"
    );
}

#[test]
fn a_turned_box_is_tested_as_it_lies() {
    let pole = Aabb::from_center(Vec3::ZERO, vec3(5.0, 0.1, 0.1));
    let turned = |angle| {
        pole.transformed(Affine3A::from_rotation_translation(
            Quat::from_rotation_z(angle),
            vec3(8.0, 0.0, 10.0),
        ))
    };
    assert!(ahead().sees_box(turned(0.0)));
    assert!(!ahead().sees_box(turned(1.5)));
}

#[test]
fn numbers_that_are_not_finite_count_as_seen() {
    let frustums = [ahead()];
    let set = WindowSet::new(&frustums);
    let behind = Sphere::new(Vec3::Z * -9.0, 1.0);
    assert!(!set.sees_sphere(behind));
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let spheres = [Sphere::new(behind.center.with_x(bad), 1.0), Sphere::new(behind.center, bad)];
        let bounds = Aabb::new(behind.center.with_x(bad), behind.center);
        let mut seen = [false; 3];
        set.sees_spheres(&spheres, &mut seen[..2]).unwrap();
        set.sees_boxes(&[bounds], &mut seen[2..]).unwrap();
        assert!(
            seen == [true; 3]
                && spheres.iter().all(|&sphere| set.sees_sphere(sphere))
                && set.sees_box(bounds)
        );
        let window = Window::new(Affine3A::from_translation(Vec3::Z), Vec2::ONE);
        assert!(window.frustum(Vec3::splat(bad)).sees_sphere(behind));
        assert!(Window { size: Vec2::splat(bad), ..window }.frustum(Vec3::ZERO).sees_sphere(behind));
    }
}

#[test]
fn an_empty_set_sees_nothing_and_slices_of_two_lengths_are_refused() {
    let (set, spheres, mut seen) = (WindowSet::new(&[]), [Sphere::new(Vec3::ZERO, 1.0)], [true]);
    assert!(matches!(set.sees_spheres(&spheres, &mut []), Err(Error::Invalid(_))));
    set.sees_spheres(&spheres, &mut seen).unwrap();
    assert!(!seen[0] && !set.sees_sphere(spheres[0]));
}
