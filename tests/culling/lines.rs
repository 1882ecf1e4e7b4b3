//! Lines that run far off screen, as they do near the camera in a scene in millimetres.

use crate::harness::*;

fn lines(ends: Vec<Vec3>) -> Mesh {
    let mut mesh = Mesh::new(ends.clone(), (0..ends.len() as u32).collect());
    mesh.topology = Topology::Lines;
    mesh
}

/// A camera at the origin that looks along -Z at a wall 3 m away, with props behind that.
fn room_in_millimetres(scene: &mut Scene) -> Camera {
    scene.resize(320, 180);
    scene.wall(Vec3::Z * -3000.0, vec3(9000.0, 9000.0, 100.0));
    (0..10).for_each(|i| _ = scene.prop(vec3(i as f32 * 200.0, 0.0, -5000.0), 50.0));
    scene.camera(Vec3::ZERO, Vec3::NEG_Z)
}

/// The llvmpipe of Mesa 26 draws blocks of pixels for such a line unless it is clipped first.
#[test]
fn a_line_that_ends_beside_the_eye_and_never_enters_the_screen_draws_nothing_in_any_mode() {
    on_each_device(|scene| {
        let (camera, mut random) = (room_in_millimetres(scene), Rng::with_seed(7));
        let mut between = |least: f32, most: f32| least + random.f32() * (most - least);
        let ends = (0..200).flat_map(|_| {
            let height = between(-1000.0, 1000.0);
            [
                vec3(between(3000.0, 4000.0), height, -2800.0),
                vec3(between(500.0, 2000.0), height, -between(0.5, 20.0)),
            ]
        });
        let mesh = scene.mesh(&lines(ends.collect()), |_| {});
        let id = scene.put(mesh, Affine3A::IDENTITY);
        assert_eq!(owned(&scene.truth(&camera), id), 0);
        scene.assert_occludes_along(&[camera; 2], 10);
    });
}

#[test]
fn a_line_that_leaves_the_screen_toward_the_eye_keeps_its_place_and_its_colours() {
    on_each_device(|scene| {
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let camera = room_in_millimetres(scene);
        let (far, near) = (vec3(100.0, 333.0, -2500.0), vec3(1500.0, 333.0, -2.0));
        // The shorter one ends just off screen.
        let [long, short] = [1.0, 0.65].map(|share| {
            let mut mesh = lines(vec![far, far.lerp(near, share)]);
            mesh.colors = vec![Vec4::W, Vec4::new(share, 0.0, 0.0, 1.0)];
            let mesh =
                scene.mesh(&mesh, |material| (material.base_color, material.unlit) = (Vec4::ONE, true));
            let id = scene.put(mesh, Affine3A::IDENTITY);
            scene.assert_occludes_along(&[camera; 2], 10);
            let picture = scene.truth(&camera);
            assert!(owned(&picture, id) > 140);
            scene.renderer.remove_instance(id).unwrap();
            picture.color
        });
        let differs = |(a, b): (&[u8; 4], &[u8; 4])| a[0].abs_diff(b[0]) > 2;
        assert!(long.iter().zip(&short).filter(|&pair| differs(pair)).count() <= 4);
    });
}
