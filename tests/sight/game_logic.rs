//! Game logic that asks what shows through an opening, with no GPU.

use occlux::glam::{Affine3A, Vec2, Vec3, vec3};
use occlux::{Aabb, Error, Sphere, Window, WindowSet};

#[test]
fn a_window_shows_only_what_is_beyond_it() -> Result<(), Error> {
    let frustum = Window::new(Affine3A::from_translation(Vec3::Z * -2.0), Vec2::ONE).frustum(Vec3::ZERO);
    assert!(frustum.sees_box(Aabb::new(vec3(-1.0, -1.0, -21.0), vec3(1.0, 1.0, -19.0))));

    let [beyond, aside, before] = [Vec3::Z * -20.0, vec3(20.0, 0.0, -20.0), Vec3::Z * -1.0];
    let mut seen = [false; 3];
    WindowSet::new(&[frustum])
        .sees_spheres(&[beyond, aside, before].map(|at| Sphere::new(at, 0.5)), &mut seen)?;
    assert_eq!(seen, [true, false, false]);
    Ok(())
}
