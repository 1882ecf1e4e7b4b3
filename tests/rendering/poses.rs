//! Skinned and morphed instances.

use crate::harness::*;

/// A closed column of four boxes from y = -2 to 2, each mostly on a joint of its own, with two targets.
fn column() -> Mesh {
    let mut mesh = Mesh::default();
    for joint in 0..4 {
        let cube = Mesh::cuboid(Vec3::splat(0.5));
        mesh.indices.extend(cube.indices.iter().map(|index| index + mesh.positions.len() as u32));
        for position in cube.positions {
            mesh.positions.push(position + Vec3::Y * (f32::from(joint) - 1.5));
            mesh.joints.extend([joint, (joint + 1) % 4, 9]);
            mesh.joint_weights.extend([6.0, 2.0 * (position.y + 0.5), 0.0]);
        }
        mesh.normals.extend(cube.normals);
    }
    let mut lean = MorphTarget::new(mesh.positions.iter().map(|at| Vec3::X * at.y.max(0.0)).collect());
    lean.normals = mesh.positions.iter().map(|at| Vec3::Y * at.y.max(0.0) * -0.3).collect();
    mesh.targets = vec![MorphTarget::new(vec![Vec3::X * 6.0; mesh.positions.len()]), lean];
    mesh
}

fn moved(by: Vec3) -> [Affine3A; 4] {
    [Affine3A::from_translation(by); 4]
}

fn bent() -> [Affine3A; 4] {
    [0.0, 1.0, 2.0, 3.0].map(|nth| {
        Affine3A::from_scale_rotation_translation(
            vec3(2.0, 1.0, 0.5),
            Quat::from_rotation_z(0.2 * nth),
            Vec3::X,
        )
    })
}

fn posed(scene: &mut Scene, at: Vec3) -> (MeshId, InstanceId) {
    let mesh = scene.mesh(&column(), |_| {});
    let id = scene.put(mesh, Affine3A::from_translation(at));
    scene.renderer.set_pose(id, &bent(), &[]).unwrap();
    (mesh, id)
}

/// Checks a view's next frame, and returns the instance's samples.
#[track_caller]
fn shown(scene: &mut Scene, view: &mut RenderView, id: InstanceId) -> usize {
    let camera = scene.front();
    let picture = scene.render(view, &camera);
    assert_eq!(picture.compare(&scene.truth(&camera)).wrong, 0);
    owned(&picture, id)
}

#[test]
fn the_gpu_draws_and_lights_what_the_cpu_poses() {
    on_each_device(|scene| {
        scene.renderer.lighting_mut().shading = Shading::Lit;
        let (camera, weights) = (scene.camera(vec3(3.0, 2.0, 7.0), Vec3::ZERO), [-0.25, 0.5]);
        let (_, id) = posed(scene, Vec3::ZERO);
        scene.renderer.set_pose(id, &bent(), &weights).unwrap();
        let skinned = scene.truth(&camera);
        let rigid = scene.mesh(&column().posed(&bent(), &weights).unwrap(), |_| {});
        scene.renderer.set_mesh(id, rigid).unwrap();
        let plain = scene.truth(&camera);
        assert!(owned(&plain, id) > 300);
        let differ = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|k| a[k].abs_diff(b[k]) > 1);
        assert!(skinned.color.iter().zip(&plain.color).filter(differ).count() <= 2);
    });
}

#[test]
fn a_pose_mixes_its_joints_after_its_targets() {
    let mut mesh = Mesh::new(vec![Vec3::X, Vec3::Y, Vec3::Z], vec![0, 1, 2]);
    (mesh.joints, mesh.joint_weights) = (vec![0, 1, 1, 0, 1, 0], vec![1.0, 3.0, 0.5, 0.0, 0.0, 0.0]);
    mesh.targets.push(MorphTarget::new(vec![Vec3::X; 3]));
    let joints = [Affine3A::from_translation(Vec3::Y * 4.0), Affine3A::from_scale(Vec3::splat(2.0))];
    let expected = [vec3(5.25, 1.0, 0.0), vec3(4.0, 2.0, 0.0), vec3(4.0, 0.0, 2.0)];
    assert_eq!(mesh.posed(&joints, &[2.0]).unwrap().positions, expected);
}

#[test]
fn a_figure_is_culled_where_its_pose_puts_it_and_deformed_only_when_drawn() {
    on_each_device(|scene| {
        scene.wall(Vec3::ZERO, vec3(4.0, 6.0, 0.1));
        let (_, id) = posed(scene, Vec3::Z * -3.0);
        for mode in EXACT_MODES {
            let mut view = scene.view(mode);
            let poses = [
                (moved(Vec3::ZERO), 0.0, false),
                (moved(Vec3::X * 8.0), 0.0, true),
                (moved(Vec3::Y), 0.0, false),
                (moved(Vec3::ZERO), -1.3, true),
                (moved(Vec3::X * -6.0), 1.0, false),
            ];
            for (joints, weight, shows) in poses {
                scene.renderer.set_pose(id, &joints, &[weight]).unwrap();
                assert_eq!(shown(scene, &mut view, id) > 0, shows, "{mode:?} {weight}");
                assert!(!shows || view.deformed_vertices() == 96);
                // History draws once more what has just gone.
                scene.renderer.set_pose(id, &joints, &[weight, 0.01]).unwrap();
                shown(scene, &mut view, id);
                if weight != 1.0 {
                    let found = (view.deformed_vertices(), view.counters().unwrap().occluded);
                    assert_eq!(found, if shows { (96, 0) } else { (0, 1) }, "{mode:?} {weight}");
                }
            }
        }
    });
}

#[test]
fn a_wall_that_morphs_away_no_longer_hides() {
    let scene = &mut Scene::new(&best_gpu());
    let mut shutter = sheet();
    shutter.targets.push(MorphTarget::new(vec![Vec3::Y * 3.0; 4]));
    let shutter = scene.mesh(&shutter, |_| {});
    let id = scene.put(shutter, placed(Vec3::ZERO, Vec3::splat(20.0)));
    scene.prop(Vec3::Z * -4.0, 1.0);
    scene.assert_occludes(scene.front(), 1);
    scene.renderer.set_pose(id, &[], &[1.0]).unwrap();
    scene.assert_occludes(scene.front(), 0);
    scene.renderer.set_mesh(id, shutter).unwrap();
    scene.assert_occludes(scene.front(), 1);
}

#[test]
fn a_figure_out_of_sight_casts_the_shadow_of_its_pose() {
    let scene = &mut Scene::new(&best_gpu());
    scene.sun_over_floor();
    let (_, id) = posed(scene, Vec3::Y * 12.0);
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    let before = scene.render(&mut view, &camera);
    scene.renderer.set_pose(id, &moved(Vec3::X * -3.0), &[]).unwrap();
    let after = scene.render(&mut view, &camera);
    assert!(owned(&after, id) == 0 && darkened(&after, &before) > 20 && darkened(&before, &after) > 20);
    assert_eq!(after.compare(&scene.truth(&camera)).wrong, 0);
}

#[test]
fn a_pose_outlives_materials_packing_and_a_dropped_encoder_and_then_frees_its_mesh() {
    let scene = &mut Scene::new(&best_gpu());
    let mut large = sheet();
    large.positions.resize(50_000, Vec3::ZERO);
    large.uvs.clear();
    let large = scene.mesh(&large, |_| {});
    let (mesh, id) = posed(scene, Vec3::ZERO);
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    let samples = shown(scene, &mut view, id);

    let mut two_sided = Material::default();
    two_sided.double_sided = true;
    let two_sided = scene.renderer.add_material(&two_sided).unwrap();
    scene.renderer.set_material(id, Some(two_sided)).unwrap();
    scene.renderer.set_pose(id, &moved(Vec3::X), &[]).unwrap();
    assert_ne!(shown(scene, &mut view, id), samples);
    scene.renderer.remove_mesh(large).unwrap();
    scene.renderer.set_pose(id, &bent(), &[]).unwrap();
    scene.renderer.render(&mut scene.gpu.encoder(), &mut view, &camera, &scene.canvas.target()).unwrap();
    assert_eq!(shown(scene, &mut view, id), samples);
    assert!(scene.renderer.mesh_memory().held < 50_000);

    assert_eq!(scene.renderer.remove_mesh(mesh), Err(Error::InUse("mesh")));
    scene.renderer.culler_mut().remove_instance(id).unwrap();
    scene.renderer.remove_mesh(mesh).unwrap();
    scene.renderer.remove_material(two_sided).unwrap();
}

#[test]
fn a_pose_applies_to_each_level_that_deforms_and_leaves_the_other_instances_at_rest() {
    let scene = &mut Scene::new(&best_gpu());
    let skinned = scene.mesh_by(Emitter::Records, &column(), |_| {});
    let levels = scene.renderer.add_levels(&[(skinned, 0.2), (scene.cube, 0.0)]).unwrap();
    let [posed, at_rest] = [-4.0, 4.0].map(|x| scene.put(levels, Affine3A::from_translation(Vec3::X * x)));
    let (mut view, camera) = (scene.view(Mode::Hybrid), scene.front());
    let before = scene.truth(&camera);
    scene.renderer.set_pose(posed, &bent(), &[]).unwrap();
    assert!(shown(scene, &mut view, posed) > owned(&before, posed));
    assert_eq!(shown(scene, &mut view, at_rest), owned(&before, at_rest));

    // From far off the rigid level is drawn.
    let far = scene.camera(Vec3::Z * 60.0, Vec3::ZERO);
    assert_eq!(view.deformed_vertices(), 96);
    assert_eq!((scene.step(&mut view, &far).triangles, view.deformed_vertices()), (2 * 12, 0));
    scene.renderer.set_mesh(posed, levels).unwrap();
    assert_eq!(scene.truth(&camera).color, before.color);
}

#[test]
fn only_the_level_that_is_drawn_is_deformed_and_by_its_own_skin() {
    let scene = &mut Scene::new(&best_gpu());
    let mut flag = sheet();
    (flag.joints, flag.joint_weights) = (vec![0, 0, 3, 3], vec![1.0; 4]);
    for emitter in [Emitter::Records, Emitter::Stream] {
        let [fine, coarse] = [&column(), &flag].map(|mesh| scene.mesh_by(emitter, mesh, |_| {}));
        let levels = scene.renderer.add_levels(&[(fine, 0.2), (coarse, 0.0)]).unwrap();
        let id = scene.put(levels, Affine3A::IDENTITY);
        scene.renderer.set_pose(id, &bent(), &[]).unwrap();
        let (mut view, far) = (scene.view(Mode::Hybrid), scene.camera(Vec3::Z * 40.0, Vec3::ZERO));
        let skinned = scene.render(&mut view, &far);
        assert_eq!(view.deformed_vertices(), 4);

        let rigid = scene.mesh(&flag.posed(&bent(), &[]).unwrap(), |_| {});
        scene.renderer.set_mesh(id, rigid).unwrap();
        assert!(owned(&skinned, id) > 10 && skinned.color == scene.truth(&far).color);
        scene.renderer.remove_instance(id).unwrap();
    }
}

#[test]
fn a_crowd_holds_its_poses_and_no_vertices_and_gives_them_back() {
    let scene = &mut Scene::new(&best_gpu());
    let (mesh, camera) = (scene.mesh(&column(), |_| {}), scene.front());
    let ids: Vec<_> = (0..3000)
        .map(|nth| scene.put(mesh, Affine3A::from_translation(Vec3::X * 20.0 * nth as f32)))
        .collect();
    let held = |scene: &mut Scene| {
        let mut view = scene.view(Mode::Hybrid);
        assert!(shown(scene, &mut view, ids[0]) > 0);
        scene.renderer.mesh_memory().held
    };
    let at_rest = held(scene);
    ids.iter().for_each(|&id| scene.renderer.set_pose(id, &bent(), &[0.0, 0.5]).unwrap());
    // Four joints and the weights are 208 bytes. The mesh's vertices are 3,456.
    assert!(held(scene) < at_rest + 3000 * 320);
    let (first, last) = (scene.truth(&camera), scene.camera(vec3(59_980.0, 0.0, 10.0), Vec3::X * 59_980.0));
    assert_eq!(owned(&scene.truth(&last), ids[2999]), owned(&first, ids[0]));
    ids.iter().for_each(|&id| scene.renderer.set_mesh(id, mesh).unwrap());
    assert!(held(scene) < at_rest + 3000 * 50);
}

#[test]
fn an_instance_does_not_inherit_the_pose_of_one_that_the_culler_removed() {
    let scene = &mut Scene::new(&best_gpu());
    let (mesh, gone) = posed(scene, Vec3::ZERO);
    let other = scene.put(mesh, Affine3A::from_translation(Vec3::X * 50.0));
    scene.renderer.set_pose(other, &bent(), &[]).unwrap();
    scene.renderer.culler_mut().remove_instance(gone).unwrap();
    let (id, mut glass) = (scene.put(mesh, Affine3A::IDENTITY), Material::default());
    // Blended surfaces share a pipeline, posed or not.
    glass.alpha = Alpha::Blend;
    let glass = scene.renderer.add_material(&glass).unwrap();
    scene.renderer.set_material(id, Some(glass)).unwrap();
    let with_poses = scene.truth(&scene.front());
    scene.renderer.remove_instance(other).unwrap();
    assert!(id.index() == gone.index() && scene.truth(&scene.front()).color == with_poses.color);
}

#[test]
fn bad_skins_and_poses_are_refused_and_change_nothing() {
    let scene = &mut Scene::new(&best_gpu());
    let mesh = scene.mesh(&column(), |_| {});
    let (id, rigid) = (scene.put(mesh, Affine3A::IDENTITY), scene.prop(Vec3::X * 3.0, 1.0));
    let before = scene.truth(&scene.front());
    let renderer = &mut scene.renderer;
    assert!(matches!(renderer.set_pose(rigid, &[], &[]), Err(Error::Invalid(_))));
    assert!(matches!(renderer.set_pose(id, &bent()[..3], &[]), Err(Error::OutOfRange { index: 3, .. })));
    assert!(matches!(renderer.set_pose(id, &[], &[f32::NAN]), Err(Error::NotFinite(_))));
    assert!(matches!(renderer.set_pose(id, &moved(Vec3::X * 1e30), &[]), Err(Error::Invalid(_))));
    let faults: [fn(&mut Mesh); 4] = [
        |mesh| _ = mesh.joints.pop(),
        |mesh| mesh.joint_weights[0] = -1.0,
        |mesh| mesh.targets[0].positions.truncate(5),
        |mesh| mesh.targets[1].normals[0].x = f32::INFINITY,
    ];
    for fault in faults {
        let mut mesh = column();
        fault(&mut mesh);
        assert!(PreparedMesh::new(&mesh, &Material::default(), MeshOptions::default()).is_err());
    }
    assert_eq!(scene.truth(&scene.front()).color, before.color);
    scene.renderer.remove_instance(id).unwrap();
    scene.renderer.remove_mesh(mesh).unwrap();
}
