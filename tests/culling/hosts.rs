//! What a game asks of instances and views: looks, layers, picking, LODs and transforms from the GPU.

use wgpu::util::DeviceExt;

use crate::harness::*;

fn middle(scene: &mut Scene, view: &mut RenderView, camera: &Camera) -> [u8; 4] {
    scene.render(view, camera).color[54 * 192 + 96]
}

#[test]
fn an_instance_changes_material_tint_and_mesh_in_place() {
    on_each_device(|scene| {
        let ((wall, _), mut view, camera) = (scene.wall_and_props(), scene.view(Mode::Hybrid), scene.front());
        scene.step(&mut view, &camera);
        let [white, glass] = [Alpha::Opaque, Alpha::Blend].map(|alpha| {
            let mut material = Material::new([1.0, 1.0, 1.0, 0.5]);
            material.alpha = alpha;
            scene.renderer.add_material(&material).unwrap()
        });
        scene.renderer.set_material(wall, Some(white)).unwrap();
        scene.renderer.set_tint(wall, [1.0, 0.0, 1.0, 1.0]).unwrap();
        assert_eq!(scene.step(&mut view, &camera).occluded, 50);
        assert_eq!(middle(scene, &mut view, &camera), [255, 0, 255, 255]);
        assert_eq!(scene.renderer.remove_material(white), Err(Error::InUse("material")));

        scene.renderer.set_material(wall, Some(glass)).unwrap();
        scene.renderer.remove_material(white).unwrap();
        view.declare_cut();
        assert!(scene.step(&mut view, &camera).occluded < 10, "glass hides nothing");
        assert_eq!(scene.renderer.remove_mesh(scene.cube), Err(Error::InUse("mesh")));

        scene.renderer.set_mesh(wall, scene.sheet).unwrap();
        scene.renderer.remove_material(glass).unwrap();
        scene.step(&mut view, &camera);
        assert_eq!(scene.step(&mut view, &camera).occluded, 50);
        assert_eq!(owned(&scene.truth(&camera), wall), 192 * 108);
    });
}

#[test]
fn a_layer_that_a_view_leaves_out_hides_nothing_from_it() {
    on_each_device(|scene| {
        let ((wall, _), camera) = (scene.wall_and_props(), scene.front());
        scene
            .renderer
            .culler_mut()
            .add_room(Affine3A::from_translation(Vec3::Z * -4.0), vec3(6.0, 6.0, 3.9))
            .unwrap();
        scene.renderer.culler_mut().set_layers(wall, 1 << 31).unwrap();
        let mut views =
            ["frustum", "portal+proxy", "hybrid"].map(|mode| scene.view(mode.parse::<Settings>().unwrap()));
        for (layers, least_occluded, shows_wall) in
            [(u32::MAX, 50, true), (1, 0, false), (1 << 31 | 1, 50, true)]
        {
            scene.show(&mut views, |view| view.set_layers(layers));
            assert_eq!(owned(&scene.truth(&camera), wall) > 0, shows_wall);
            for view in &mut views[1..] {
                // What comes back hides from the second frame after, as history is of the first phase's depth.
                let [.., counters] = [(); 3].map(|()| scene.step(view, &camera));
                assert!(
                    counters.occluded >= least_occluded && (shows_wall || counters.drawn > 40),
                    "{counters:?}"
                );
            }
        }
    });
}

#[test]
fn picking_names_the_instance_under_a_pixel_and_never_its_successor() {
    on_each_device(|scene| {
        scene.props(40, Vec3::ZERO, Vec3::ONE);
        scene.prop(vec3(3.0, 2.0, 0.0), 1.0);
        let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
        let picture = scene.render(&mut view, &camera);
        let mut pick = |scene: &mut Scene, pixel| {
            let mut encoder = scene.gpu.encoder();
            scene.renderer.pick(&mut encoder, &mut view, pixel)?;
            scene.gpu.finish(encoder).map(|()| view.picked(scene.renderer.culler()).unwrap())
        };
        assert!(matches!(pick(scene, [192, 0]), Err(Error::Invalid(_))));
        for [x, y] in (0..30).map(|k| [86 + k, 62 - k]).chain([[124, 35]]) {
            let expected = picture.samples[(y * 192 + x) as usize].instance();
            assert_eq!(pick(scene, [x, y]).unwrap().instance.map(InstanceId::index), expected, "{x} {y}");
        }
        let large = view.picked(scene.renderer.culler()).unwrap().instance.unwrap();
        scene.renderer.remove_instance(large).unwrap();
        assert_eq!(scene.prop(Vec3::ZERO, 1.0).index(), large.index());
        assert_eq!(view.picked(scene.renderer.culler()).unwrap().instance, None);
    });
}

#[test]
fn a_level_of_detail_holds_while_the_head_sways_and_follows_the_bias_in_every_mode() {
    on_each_device(|scene| {
        let levels = [1.0, 0.0]
            .map(|red| scene.mesh(&Mesh::cuboid(Vec3::ONE), |material| material.base_color.x = red));
        let group = scene.renderer.add_levels(&[(levels[0], 0.25), (levels[1], 0.0)]).unwrap();
        scene.put(group, Affine3A::IDENTITY);
        let edge = 3f32.sqrt() / 30f32.to_radians().tan() / 0.25;
        for mode in [Mode::Off, Mode::Proxy, Mode::Hybrid] {
            let mut view = scene.view(mode);
            let mut is_fine = |view: &mut RenderView, distance: f32| {
                let camera = scene.camera(Vec3::Z * distance, Vec3::ZERO);
                middle(scene, view, &camera)[0] > 128
            };
            assert!((0..8).all(|k| !is_fine(&mut view, edge + [0.02, -0.02][k % 2])));
            assert!(is_fine(&mut view, edge * 0.95) && !is_fine(&mut view, edge * 1.9));
            view.set_lod_bias(2.0).unwrap();
            assert!(is_fine(&mut view, edge * 1.9) && view.set_lod_bias(0.0).is_err());
            view.set_lod_hysteresis(false);
            assert!(is_fine(&mut view, edge * 2.0 - 0.01) && !is_fine(&mut view, edge * 2.0 + 0.01));
        }
    });
}

#[test]
fn instances_follow_a_buffer_that_the_gpu_writes_while_the_scene_grows_and_shrinks() {
    on_each_device(|scene| {
        let (_, props) = scene.wall_and_props();
        let rows = |z: f32| -> Vec<_> {
            (0..50)
                .flat_map(|k| {
                    [
                        Vec4::new(0.1, 0.0, 0.0, k as f32 * 0.2 - 5.0),
                        Vec4::Y * 0.1,
                        Vec4::new(0.0, 0.0, 0.1, z),
                    ]
                })
                .collect()
        };
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
        let behind = rows(-3.0);
        let descriptor =
            wgpu::util::BufferInitDescriptor { label: None, contents: bytemuck::cast_slice(&behind), usage };
        let (buffer, culler) =
            (scene.gpu.device.create_buffer_init(&descriptor), scene.renderer.culler_mut());
        assert!(culler.add_driver(&[props[0]; 2], &buffer).is_err());
        let driver = culler.add_driver(&props, &buffer).unwrap();
        assert!(culler.set_transform(props[0], Affine3A::IDENTITY).is_err());
        scene.assert_occludes(scene.front(), 50);

        scene.gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&rows(1.0)));
        scene.assert_occludes(scene.front(), 0);
        scene.renderer.remove_instance(props[0]).unwrap();
        scene.props(500, Vec3::Z * -5.0, Vec3::ONE);
        scene.assert_occludes(scene.front(), 500);
        scene.renderer.culler_mut().remove_driver(driver).unwrap();
        scene.assert_occludes(scene.front(), 549);
    });
}

#[test]
fn a_mesh_prepared_on_another_thread_draws_and_hides_as_any_other() {
    on_each_device(|scene| {
        let prepare =
            || PreparedMesh::new(&Mesh::cuboid(Vec3::ONE), &Material::default(), MeshOptions::default());
        let prepared = if cfg!(target_family = "wasm") {
            prepare()
        } else {
            std::thread::spawn(prepare).join().unwrap()
        }
        .unwrap();
        scene.props(50, Vec3::Z * -4.0, Vec3::splat(2.0));
        let id = scene.put(scene.cube, placed(Vec3::ZERO, vec3(30.0, 20.0, 0.1)));
        for (alpha, occluded) in [(Alpha::Opaque, 50), (Alpha::Blend, 0)] {
            let mut material = Material::default();
            material.alpha = alpha;
            let material = scene.renderer.add_material(&material).unwrap();
            let mesh = scene.renderer.add_prepared(&prepared, material).unwrap();
            scene.renderer.set_mesh(id, mesh).unwrap();
            assert_eq!(scene.follow(&[Mode::Proxy], &[scene.front()])[0].occluded, occluded);
        }
    });
}
