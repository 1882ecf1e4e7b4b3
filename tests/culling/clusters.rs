//! Meshes that are culled cluster by cluster, and the stream that draws them.

use crate::harness::*;

/// Cubes of this half size in one mesh, as an exporter merges a level by material.
pub fn merged(centers: impl IntoIterator<Item = Vec3>, half: Vec3) -> Mesh {
    let (cube, mut mesh) = (Mesh::cuboid(half), Mesh::default());
    for center in centers {
        mesh.indices.extend(cube.indices.iter().map(|index| index + mesh.positions.len() as u32));
        mesh.positions.extend(cube.positions.iter().map(|&position| position + center));
    }
    mesh
}

/// A unit sphere of `2 * rings * rings` triangles.
pub fn ball(rings: u32) -> Mesh {
    let point = |i: u32| {
        let [around, down] =
            [i % (rings + 1) * 2, i / (rings + 1)].map(|k| k as f32 / rings as f32 * std::f32::consts::PI);
        vec3(down.sin() * around.cos(), down.cos(), down.sin() * around.sin())
    };
    let quad = |i: u32| [0, 1, rings + 2, 0, rings + 2, rings + 1].map(|corner| i + i / rings + corner);
    Mesh::new((0..(rings + 1).pow(2)).map(point).collect(), (0..rings * rings).flat_map(quad).collect())
}

/// The cube, or on a GPU a [`ball`], since there culling pays only for a heavier scene.
pub fn mesh_worth_culling(scene: &mut Scene, rings: u32) -> MeshId {
    if scene.is_on_a_gpu() { scene.mesh_by(Emitter::Records, &ball(rings), |_| {}) } else { scene.cube }
}

/// One mesh of 12,000 triangles: 500 crates before z = 0 and off to the side, and 500 behind it.
fn level() -> Mesh {
    let crates = |z: f32, x: f32| {
        (0..500).map(move |i| vec3(x + (i % 25) as f32 * 0.4 - 5.0, (i / 25) as f32 * 0.4 - 4.0, z))
    };
    merged(crates(-3.0, 0.0).chain(crates(2.0, 40.0)).chain([Vec3::Z * 3.0]), Vec3::splat(0.15))
}

#[test]
fn of_a_merged_level_only_the_clusters_in_sight_are_drawn() {
    for lens in LENSES {
        on_each_device(|scene| {
            scene.lens = lens;
            scene.wall(Vec3::ZERO, vec3(30.0, 20.0, 0.1));
            let mesh = scene.mesh(&level(), |_| {});
            let id = scene.put(mesh, Affine3A::IDENTITY);
            assert!(owned(&scene.truth(&scene.front()), id) > 0);
            for counters in scene.follow(&EXACT_MODES, &[scene.front(); 3]) {
                assert!(counters.drawn == 2 && counters.triangles <= 150, "{lens:?}: {counters:?}");
            }
            let frustum = scene.follow(&[Mode::Frustum], &[scene.front()])[0];
            assert!((2000..6200).contains(&frustum.triangles) && frustum.occluded == 0, "{frustum:?}");
        });
    }
}

#[test]
fn clusters_that_face_away_are_left_out_under_any_scale_mirror_and_lens() {
    on_each_device(|scene| {
        let (mesh, mut random) = (scene.mesh(&ball(32), |_| {}), Rng::with_seed(5));
        let id = scene.put(mesh, Affine3A::IDENTITY);
        let mut triangles = 0;
        for (round, lens) in (0..24).zip(LENSES.into_iter().cycle()) {
            let mut vector = || vec3(random.f32(), random.f32(), random.f32());
            let scale = (vector() * 2.0 + 1.5) * vec3(if round % 3 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
            let [inner, outer] =
                [(); 2].map(|()| Affine3A::from_quat(Quat::from_scaled_axis(vector() * 3.0)));
            scene.lens = lens;
            scene.renderer.set_transform(id, outer * Affine3A::from_scale(scale) * inner).unwrap();
            triangles += scene.follow(&[Mode::Frustum], &[scene.front()])[0].triangles;
        }
        assert!(triangles < 24 * 2048 * 9 / 10, "{triangles}");

        let both_sides = scene.mesh(&ball(32), |material| material.double_sided = true);
        scene.renderer.set_mesh(id, both_sides).unwrap();
        assert_eq!(scene.follow(&[Mode::Frustum], &[scene.front()])[0].triangles, 2048);
    });
}

#[test]
fn a_sheared_orthographic_camera_culls_by_its_line_of_sight() {
    on_each_device(|scene| {
        let mesh = scene.mesh(&ball(32), |_| {});
        scene.put(mesh, placed(Vec3::ZERO, Vec3::splat(4.0)));
        scene.lens = Lens::Orthographic;
        let (plain, mut tilt) = (scene.front(), Mat4::IDENTITY);
        (tilt.x_axis.z, tilt.w_axis.z) = (0.15, -0.4);
        let camera =
            Camera::new(plain.view_from_world(), tilt * plain.clip_from_view(), plain.depth_order()).unwrap();
        assert!(scene.follow(&[Mode::Frustum], &[camera])[0].triangles < 2048);
    });
}

#[test]
fn lists_that_overflow_still_draw_everything_in_the_same_order() {
    on_each_device(|scene| {
        scene.wall(Vec3::X * 16.0, vec3(15.0, 20.0, 0.1));
        let mut lines = ball(6);
        lines.topology = Topology::Points;
        let glass = |material: &mut Material| (material.alpha, material.base_color.w) = (Alpha::Blend, 0.5);
        let meshes = [scene.mesh(&level(), |_| {}), scene.mesh(&ball(12), glass), scene.mesh(&lines, |_| {})];
        for (mesh, mirror) in meshes.into_iter().flat_map(|mesh| [(mesh, 1.0), (mesh, -1.0)]) {
            scene.put(mesh, placed(Vec3::X * (mirror * 0.7 - 2.0), vec3(mirror, 1.0, 1.0)));
        }
        let cameras = [0.0, 1.0, 2.0].map(|x| scene.camera(vec3(x, 0.0, 10.0), Vec3::ZERO));
        for mode in [Mode::Off, Mode::Frustum, Mode::Proxy, Mode::Hybrid] {
            for (clusters, triangles) in [(0, 0), (60, u32::MAX), (u32::MAX, 500), (150, 1000)] {
                let mut view = scene.view(mode);
                view.limit_stream(clusters, triangles);
                assert!(cameras.iter().all(|camera| scene.step(&mut view, camera).spilled), "{mode:?}");
                view.limit_stream(u32::MAX, u32::MAX);
                assert!(!scene.step(&mut view, &cameras[0]).spilled);
            }
        }
    });
}

#[test]
fn draws_follow_arrays_of_textures_and_not_meshes_materials_or_glass() {
    on_each_device(|scene| {
        scene.wall(Vec3::ZERO, vec3(30.0, 20.0, 0.1));
        let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
        let records = [8, 800].map(|count| {
            for i in 0..count {
                let mesh = scene.mesh(&Mesh::cuboid(Vec3::splat(0.1 + i as f32 * 1e-4)), |material| {
                    material.alpha = if i % 2 == 0 { Alpha::Blend } else { Alpha::Opaque };
                    let side = 4 << (i % 4 / 2);
                    material.texture = Some(Texture::new(
                        Image::new(side, side, vec![i as u8; (side * side * 4) as usize]).into(),
                    ));
                });
                scene.put(
                    mesh,
                    Affine3A::from_translation(vec3(
                        (i % 40) as f32 * 0.2 - 4.0,
                        (i / 40) as f32 * 0.2,
                        -3.0,
                    )),
                );
            }
            view.declare_cut();
            assert!(scene.step(&mut view, &camera).occluded >= count);
            view.draw_records()
        });
        // Each pass draws once for each array of textures, and with default limits an array holds 256.
        assert!(records[0] <= 32 && records[1] < 2 * records[0], "{records:?}");
    });
}

#[test]
fn a_mesh_looks_the_same_by_either_emitter() {
    on_each_device(|scene| {
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let id = scene.put(scene.cube, placed(Vec3::ZERO, Vec3::splat(3.0)));
        let (mut view, camera) = (scene.view(Mode::Frustum), scene.front());
        let [streamed, recorded] = [Emitter::Stream, Emitter::Records].map(|emitter| {
            let mesh = scene.mesh_by(emitter, &ball(8), |_| {});
            scene.renderer.set_mesh(id, mesh).unwrap();
            (scene.render(&mut view, &camera), view.counters().unwrap().clusters)
        });
        assert!(streamed.1 > 0 && recorded.1 == 0);
        assert!(streamed.0.compare(&recorded.0).wrong == 0 && streamed.0.color == recorded.0.color);
    });
}

/// What the ideal draws from the front, having checked that it is the whole picture.
#[cfg(feature = "program")]
fn ideal(scene: &mut Scene) -> Counters {
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    let kept = headless::keep_only_owners(&scene.gpu, &mut scene.renderer, &mut view, &camera, &scene.canvas);
    let (whole, counters) = pollster::block_on(kept).unwrap();
    let mut encoder = scene.gpu.encoder();
    scene.renderer.redraw(&mut encoder, &view, &camera, &scene.canvas.target_with_ids()).unwrap();
    assert!(scene.canvas.read(encoder).unwrap() == whole);
    counters
}

#[test]
#[cfg(feature = "program")]
fn the_ideal_draws_only_the_clusters_that_own_a_pixel() {
    on_each_device(|scene| {
        let mesh = scene.mesh(&level(), |_| {});
        scene.put(mesh, Affine3A::IDENTITY);
        scene.wall_and_props();
        let counters = ideal(scene);
        assert!(counters.drawn == 2 && counters.clusters == 2, "{counters:?}");
    });
}

#[test]
#[cfg(feature = "program")]
fn the_ideal_keeps_a_face_that_its_lines_wholly_cover() {
    on_each_device(|scene| {
        let ends = (-40..=40).flat_map(|row| [-2.0, 2.0].map(|x| vec3(x, row as f32 * 0.05, 0.0)));
        let mut hatching = Mesh::new(ends.collect(), (0..162).collect());
        hatching.topology = Topology::Lines;
        let place = Affine3A::from_rotation_y(0.8) * Affine3A::from_scale(Vec3::splat(0.5));
        let [face, _] = [scene.sheet, scene.mesh(&hatching, |_| {})].map(|mesh| scene.put(mesh, place));
        scene.prop(Vec3::Z * -5.0, 0.1);
        assert_eq!(owned(&scene.truth(&scene.front()), face), 0);
        assert_eq!(ideal(scene).drawn, 2);
    });
}

#[test]
fn memory_shrinks_when_most_is_unloaded_though_the_newest_meshes_stay() {
    on_each_device(|scene| {
        let (wall, _) = scene.wall_and_props();
        let mut added: Vec<_> = (0..120u8)
            .map(|i| {
                let mut material = Material::new([1.0; 4]);
                material.alpha = if i % 2 == 0 { Alpha::Blend } else { Alpha::Opaque };
                material.texture =
                    Some(Texture::new(Image::new(32, 32, [i, 200, 0, 255].repeat(1024)).into()));
                let mut options = MeshOptions::default();
                options.emitter = Emitter::Stream;
                let mesh = PreparedMesh::new(&ball(12), &material, options).unwrap();
                let material = scene.renderer.add_material(&material).unwrap();
                let mesh = scene.renderer.add_prepared(&mesh, material).unwrap();
                let ids: Vec<_> = (0..20)
                    .map(|k| scene.put(mesh, placed(vec3(k as f32, 0.0, -9.0), Vec3::splat(0.3))))
                    .collect();
                (material, mesh, ids)
            })
            .collect();
        let kept = added.split_off(118);
        for (_, _, ids) in &kept {
            ids.iter().for_each(|&id| scene.renderer.remove_instance(id).unwrap());
        }
        scene.renderer.set_mesh(wall, kept[1].1).unwrap();
        let pane = scene.props(1, Vec3::Z * 3.0, Vec3::ZERO)[0];
        scene.renderer.set_mesh(pane, kept[0].1).unwrap();
        scene.renderer.lighting_mut().shading = Shading::Lit;

        let (mut view, camera) = (scene.view(Mode::Frustum), scene.front());
        let mut look = |scene: &mut Scene| {
            scene.step(&mut view, &camera);
            let (picture, renderer) = (scene.render(&mut view, &camera), &scene.renderer);
            let held = [renderer.culler().memory(), renderer.mesh_memory(), renderer.material_memory()]
                .map(|memory| memory.held);
            (picture, [held[0], held[1], held[2], view.memory().for_scene])
        };
        let (before, full) = look(scene);
        for (material, mesh, ids) in added {
            ids.into_iter().for_each(|id| scene.renderer.remove_instance(id).unwrap());
            scene.renderer.remove_mesh(mesh).unwrap();
            scene.renderer.remove_material(material).unwrap();
        }
        let (after, left) = look(scene);
        assert!(before.color == after.color && before.compare(&after).wrong == 0);
        assert!(full.iter().zip(left).all(|(&full, left)| left * 3 < full), "{full:?} became {left:?}");
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "a browser gives no device less than the default limits")]
fn each_limit_of_the_stream_refuses_the_edit_and_changes_nothing() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 64 << 10, ..Default::default() };
    let mut scene = Scene::new(&Gpu::with(wgpu::Features::empty(), limits).unwrap());
    scene.wall_and_props();
    let glass = scene.mesh(&ball(12), |material| material.alpha = Alpha::Blend);
    let behind = Instance::new(glass, Affine3A::from_translation(Vec3::Z * -5.0));
    let is_limit =
        |error: Error, name: &str| matches!(error, Error::Limit { what, .. } if what.contains(name));
    let added = (0..).take_while(|_| scene.renderer.add_instance(behind).is_ok()).count() as u32;
    assert!(is_limit(scene.renderer.add_instance(behind).unwrap_err(), "instances"));

    let material = scene.renderer.add_material(&Material::default()).unwrap();
    assert!(is_limit(scene.renderer.add_mesh(&ball(80), material).unwrap_err(), "vertex"));
    assert!(is_limit(scene.renderer.add_mesh(&ball(70), material).unwrap_err(), "clusters"));
    scene.renderer.remove_material(material).unwrap();
    let refusal = (0..2000).find_map(|_| scene.renderer.add_material(&Material::default()).err());
    assert!(is_limit(refusal.unwrap(), "materials"));

    let (sheet, culler) = (sheet(), scene.renderer.culler_mut());
    let clusters =
        std::sync::Arc::new(Clusters::new(&sheet.positions, &sheet.indices, Topology::Triangles).unwrap());
    let refusal = (0..3000)
        .find_map(|bin| culler.add_shape(&Shape::streamed(clusters.clone(), StreamDraw::in_bin(bin))).err());
    assert!(is_limit(refusal.unwrap(), "bins"));
    scene.assert_occludes(scene.front(), 50 + added);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "a browser gives no device less than the default limits")]
fn a_host_is_refused_more_sorted_clusters_than_the_sort_has_room_for() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 64 << 10, ..Default::default() };
    let mut scene = Scene::new(&Gpu::with(wgpu::Features::empty(), limits).unwrap());
    let (ball, culler) = (ball(12), scene.renderer.culler_mut());
    let clusters = Clusters::new(&ball.positions, &ball.indices, Topology::Triangles).unwrap();
    let mut draw = StreamDraw::in_bin(0);
    draw.sorted = true;
    let shape = culler.add_shape(&Shape::streamed(clusters, draw)).unwrap();
    let refusal = (0..2000).find_map(|_| culler.add_instance(Instance::new(shape, Affine3A::IDENTITY)).err());
    assert!(matches!(refusal, Some(Error::Limit { what, .. }) if what.contains("sorting")));
}

#[test]
fn slivers_that_snapping_turns_round_show_alike_whatever_is_drawn_beside_them() {
    on_each_device(|scene| {
        let mut random = Rng::with_seed(3);
        for _ in 0..40 {
            let sliver = |_| {
                let mut within =
                    |half: f32| vec3(random.f32() * 2.0 - 1.0, random.f32() * 2.0 - 1.0, 0.0) * half;
                let [from, to] = [within(5.0), within(5.0)];
                [from, to, to + within(0.0003)]
            };
            let slivers = Mesh::new((0..64).flat_map(sliver).collect(), (0..192).collect());
            for (mesh, x) in [(slivers, 0.0), (sheet(), 100.0)] {
                let mesh = scene.mesh(&mesh, |_| {});
                scene.put(mesh, Affine3A::from_translation(Vec3::X * x));
            }
        }
        let camera = scene.front();
        assert!(scene.truth(&camera).samples.iter().any(|sample| sample.instance().is_some()));
        for most in [u32::MAX, 8] {
            let mut view = scene.view(Mode::Hybrid);
            view.limit_stream(most, u32::MAX);
            for _ in 0..2 {
                assert_eq!(scene.step(&mut view, &camera).culled, 40);
            }
        }
    });
}
