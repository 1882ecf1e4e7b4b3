//! Lines that lie on faces, and lines that run far off screen, as they do near the camera in a scene in millimetres.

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

/// Joints each way on a floor at y = 0, with one along the foot of a wall at z = -6.
fn joints(scene: &mut Scene, alpha: Alpha) -> InstanceId {
    let each_way =
        |k: f32| [vec3(k, 0.0, -6.0), vec3(k + 0.3, 0.0, 4.0), vec3(-5.0, 0.0, k), vec3(5.0, 0.0, k + 0.2)];
    let ends = (-4..4).flat_map(|k| each_way(k as f32)).chain([vec3(-5.0, 0.0, -6.0), vec3(5.0, 0.0, -6.0)]);
    let mesh = scene.mesh(&lines(ends.collect()), |it| {
        (it.base_color, it.alpha) = (Vec4::new(0.0, 0.0, 1.0, 0.9), alpha)
    });
    scene.put(mesh, Affine3A::IDENTITY)
}

fn blue_pixels(picture: &Picture) -> usize {
    picture.color.iter().filter(|color| color[2] > 200).count()
}

#[test]
fn lines_on_a_floor_and_in_its_corner_are_whole_from_high_and_low_and_exact_in_every_mode() {
    for (samples, alpha) in [(1, Alpha::Opaque), (4, Alpha::Opaque), (1, Alpha::Blend)] {
        let scene = &mut Scene::new(&best_gpu());
        if !scene.set_canvas(wgpu::TextureFormat::Depth32Float, samples) {
            continue;
        }
        let id = joints(scene, alpha);
        let faces = [(Vec3::NEG_Y, vec3(30.0, 1.0, 30.0)), (Vec3::Z * -7.0, vec3(30.0, 30.0, 1.0))]
            .map(|(center, half)| scene.wall(center, half));
        scene.props(20, Vec3::Y * -5.0, Vec3::ONE);
        for (lens, height) in LENSES.into_iter().flat_map(|lens| [(lens, 6.0), (lens, 1.5)]) {
            scene.lens = lens;
            let camera = scene.camera(vec3(0.4, height, 9.0), Vec3::ZERO);
            let on_faces = scene.truth(&camera);
            if lens != Lens::Orthographic {
                scene.assert_occludes_along(&[camera; 2], 15);
            }
            faces.iter().for_each(|&face| scene.renderer.set_hidden(face, true).unwrap());
            let alone = scene.truth(&camera);
            faces.iter().for_each(|&face| scene.renderer.set_hidden(face, false).unwrap());
            let shown = |picture: &Picture| {
                if alpha == Alpha::Blend { blue_pixels(picture) } else { owned(picture, id) }
            };
            let (on_faces, alone) = (shown(&on_faces), shown(&alone));
            assert!(
                alone > 500 && on_faces * 100 >= alone * 99,
                "{on_faces} of {alone}: {lens:?} from {height}, {samples} samples"
            );
        }
    }
}

#[test]
fn a_line_behind_a_thin_panel_stays_hidden() {
    let scene = &mut Scene::new(&best_gpu());
    let mesh = scene.mesh(&lines(vec![vec3(-3.0, -1.0, -0.03), vec3(3.0, 1.0, -0.03)]), |_| {});
    let id = scene.put(mesh, Affine3A::IDENTITY);
    assert!(owned(&scene.truth(&scene.front()), id) > 40);
    scene.put(scene.sheet, placed(Vec3::ZERO, Vec3::splat(5.0)));
    assert_eq!(owned(&scene.truth(&scene.front()), id), 0);
}

/// Its box is behind the depth at every pixel round it, so only the lift that culling allows for keeps it.
#[test]
fn a_line_that_is_lifted_out_of_a_crease_is_not_culled() {
    on_each_device(|scene| {
        for angle in [1.2, -1.2] {
            let turn = Affine3A::from_rotation_x(angle) * placed(Vec3::ZERO, Vec3::splat(8.0));
            scene.put(scene.sheet, turn);
        }
        scene.props(20, Vec3::Z * -9.0, Vec3::ONE);
        let mesh = scene.mesh(&lines(vec![vec3(-1.0, 0.0, -0.03), vec3(1.0, 0.0, -0.03)]), |_| {});
        let id = scene.put(mesh, Affine3A::IDENTITY);
        let camera = scene.camera(vec3(0.0, 0.05, 10.0), Vec3::Y * 0.05);
        assert!(owned(&scene.truth(&camera), id) > 10);
        assert!(scene.follow(&[Mode::Hybrid], &[camera; 3])[2].occluded >= 20);
    });
}

#[test]
fn lines_and_points_are_lit_only_if_they_have_normals() {
    for topology in [Topology::Lines, Topology::Points] {
        let scene = &mut Scene::new(&best_gpu());
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let colors = [Vec::new(), vec![Vec3::NEG_Y; 2]].map(|normals| {
            let mut mesh = lines(vec![vec3(-2.0, 0.3, 0.0), vec3(2.0, 0.3, 0.0)]);
            (mesh.topology, mesh.normals) = (topology, normals);
            let mesh = scene.mesh(&mesh, |it| {
                (it.base_color, it.emissive) = (Vec4::new(1.0, 0.0, 0.0, 1.0), Vec3::Y * 0.5)
            });
            let id = scene.put(mesh, Affine3A::IDENTITY);
            let picture = scene.truth(&scene.front());
            scene.renderer.remove_instance(id).unwrap();
            picture.color[picture.samples.iter().position(|it| it.instance().is_some()).unwrap()]
        });
        assert!(colors[0][0] == 255 && colors[0][1].abs_diff(188) < 2 && colors[1][0] < 200, "{colors:?}");
    }
}
