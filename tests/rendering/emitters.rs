//! Which meshes are drawn by records, and which by the stream.

use occlux::model::{Model, Placement, Primitive, Proxies};

use crate::harness::*;

/// How many clusters the stream drew, and how many draws the frame took.
fn clusters_and_draws(scene: &mut Scene) -> (u32, u32) {
    let (mut view, camera) = (scene.view(Mode::Frustum), scene.front());
    (scene.step(&mut view, &camera).clusters, view.draw_records())
}

fn tile(nth: u32) -> Affine3A {
    placed(
        vec3((nth % 40) as f32 * 0.2 - 4.0, (nth / 40 % 40) as f32 * 0.2 - 4.0, nth as f32 * -1e-3),
        Vec3::splat(0.08),
    )
}

#[test]
fn a_mesh_keeps_its_emitter_however_many_instances_it_gets() {
    for emitter in [Emitter::Records, Emitter::Stream] {
        let scene = &mut Scene::new(&best_gpu());
        let mesh = scene.mesh_by(emitter, &sheet(), |_| {});
        for count in 1..=64 {
            let before = scene.renderer.culler().revision();
            scene.put(mesh, tile(count));
            assert_eq!(
                scene.renderer.culler().revision(),
                before + 1,
                "instance {count} was more than one edit"
            );
            if [1, 31, 32, 64].contains(&count) {
                assert_eq!(clusters_and_draws(scene).0, if emitter == Emitter::Stream { count } else { 0 });
            }
        }
    }
}

#[test]
fn by_default_the_first_96_small_meshes_get_records_and_a_removed_one_gives_its_record_back() {
    on_each_device(|scene| {
        let material = scene.renderer.add_material(&Material::default()).unwrap();
        let add = |scene: &mut Scene, nth| {
            let mesh = scene.renderer.add_mesh(&sheet(), material).unwrap();
            (mesh, scene.put(mesh, tile(nth)))
        };
        let added: Vec<_> = (0..300).map(|nth| add(scene, nth)).collect();
        // The scene's own cube and sheet have two of the records.
        let (clusters, draws) = clusters_and_draws(scene);
        assert!(clusters == 300 - 94 && draws <= 96, "{clusters} clusters, {draws} draws");

        scene.renderer.remove_instance(added[0].1).unwrap();
        scene.renderer.remove_mesh(added[0].0).unwrap();
        add(scene, 0);
        assert_eq!(clusters_and_draws(scene).0, clusters);
    });
}

#[test]
fn a_large_or_blended_mesh_is_streamed_though_it_asks_for_a_record() {
    let scene = &mut Scene::new(&best_gpu());
    let mut large = sheet();
    large.indices = large.indices.repeat(1025);
    let large = scene.mesh_by(Emitter::Records, &large, |_| {});
    let blended = scene.mesh_by(Emitter::Records, &sheet(), |material| material.alpha = Alpha::Blend);
    for mesh in [large, blended] {
        let id = scene.put(mesh, tile(0));
        assert!(clusters_and_draws(scene).0 > 0);
        scene.renderer.remove_instance(id).unwrap();
    }
}

#[test]
fn sets_of_levels_take_their_meshes_emitter_and_a_bounded_number_of_records() {
    let scene = &mut Scene::new(&best_gpu());
    let streamed = scene.mesh(&sheet(), |_| {});
    for nth in 0..=200 {
        let coarse = if nth == 0 { streamed } else { scene.sheet };
        let levels = scene.renderer.add_levels(&[(scene.sheet, 0.5), (coarse, 0.0)]).unwrap();
        scene.put(levels, tile(nth));
    }
    let (clusters, draws) = clusters_and_draws(scene);
    assert!(clusters == 201 - 48 && draws <= 98, "{clusters} clusters, {draws} draws");
}

#[test]
fn an_instance_with_its_own_material_keeps_its_meshs_emitter_unless_it_blends() {
    let scene = &mut Scene::new(&best_gpu());
    let mesh = scene.mesh_by(Emitter::Records, &sheet(), |_| {});
    let id = scene.put(mesh, Affine3A::IDENTITY);
    for (alpha, clusters) in [(Alpha::Mask(0.5), 0), (Alpha::Blend, 1), (Alpha::Opaque, 0)] {
        let mut material = Material::default();
        material.alpha = alpha;
        let material = scene.renderer.add_material(&material).unwrap();
        scene.renderer.set_material(id, Some(material)).unwrap();
        assert_eq!(clusters_and_draws(scene).0, clusters, "{alpha:?}");
        assert!(matches!(scene.renderer.remove_mesh(mesh), Err(Error::InUse(_))));
    }
    scene.renderer.culler_mut().remove_instance(id).unwrap();
    scene.renderer.remove_mesh(mesh).unwrap();
}

#[test]
fn records_follow_their_vertices_when_the_buffers_are_packed() {
    let scene = &mut Scene::new(&best_gpu());
    let mut large = sheet();
    (large.indices, large.uvs) = (large.indices.repeat(1000), Vec::new());
    large.positions.resize(2000, Vec3::ZERO);
    let unloaded: Vec<_> = (0..20).map(|_| scene.mesh_by(Emitter::Records, &large, |_| {})).collect();
    let kept = scene.mesh_by(Emitter::Records, &Mesh::cuboid(Vec3::ONE), |_| {});
    let levels = scene.renderer.add_levels(&[(kept, 0.01), (scene.sheet, 0.0)]).unwrap();
    let ids = [(kept, -3.0), (levels, 0.0), (kept, 3.0)]
        .map(|(mesh, x)| scene.put(mesh, Affine3A::from_translation(Vec3::X * x)));
    let mut two_sided = Material::default();
    two_sided.double_sided = true;
    let two_sided = scene.renderer.add_material(&two_sided).unwrap();
    scene.renderer.set_material(ids[2], Some(two_sided)).unwrap();
    let (before, full) = (scene.truth(&scene.front()), scene.renderer.mesh_memory().held);

    unloaded.into_iter().for_each(|mesh| scene.renderer.remove_mesh(mesh).unwrap());
    let after = scene.truth(&scene.front());
    assert!(ids.iter().all(|&id| owned(&after, id) > 100) && after.color == before.color);
    assert!(scene.renderer.mesh_memory().held * 50 < full);
    assert_eq!(clusters_and_draws(scene).0, 0);
}

#[test]
fn staging_gives_records_to_the_most_placed_of_the_meshes_that_have_32_instances() {
    // The first 100 meshes have 32 instances each, the next has 64 and the last 31.
    for (first, streamed) in [(100, 31), (0, 5 * 32 + 31)] {
        let scene = &mut Scene::new(&best_gpu());
        [scene.cube, scene.sheet].into_iter().for_each(|mesh| scene.renderer.remove_mesh(mesh).unwrap());
        let mut model = Model::default();
        model.materials.push(Material::default());
        for count in [32; 100].into_iter().chain([64, 31]).skip(first) {
            let start = model.placements.len() as u32;
            let mesh = model.primitives.len();
            model
                .placements
                .extend((start..start + count).map(|node| Placement::new(node, mesh, tile(node))));
            model.primitives.push(Primitive::new(sheet(), 0));
        }
        model.stage(&mut scene.renderer, Proxies::None).unwrap();
        assert_eq!(clusters_and_draws(scene).0, streamed);
    }
}
