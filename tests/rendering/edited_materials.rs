//! A material that is edited in place looks as one that was added that way.

use std::sync::Arc;

use crate::harness::*;

/// Its left half is clear.
fn half_clear(color: [u8; 3]) -> Texture {
    let texel = |index: u32| [color[0], color[1], color[2], if index % 4 < 2 { 0 } else { 255 }];
    Texture::new(Arc::new(Image::new(4, 4, (0..16).flat_map(texel).collect())))
}

/// Each is the one before with a change, and each looks different from it.
fn history() -> Vec<Material> {
    let (red, blue) = (half_clear([255, 60, 60]), half_clear([60, 60, 255]));
    let edits: [&dyn Fn(&mut Material); 12] = [
        &|_| {},
        &|it| it.base_color = Vec4::new(0.9, 0.9, 0.3, 1.0),
        &|it| it.texture = Some(red.clone()),
        &|it| (it.emissive, it.emissive_map) = (Vec3::splat(0.4), Some(Map::new(blue.clone()))),
        &|it| it.alpha = Alpha::Mask(0.5),
        &|it| it.alpha = Alpha::Mask(0.05),
        &|it| it.double_sided = true,
        &|it| it.alpha = Alpha::Blend,
        &|it| it.base_color.w = 0.3,
        &|it| (it.texture, it.emissive, it.emissive_map) = (Some(blue.clone()), Vec3::ZERO, None),
        &|it| it.depth_test = false,
        &|it| *it = Material::default(),
    ];
    let mut material = Material::default();
    let next = |edit: &dyn Fn(&mut Material)| {
        edit(&mut material);
        material.clone()
    };
    edits.map(next).into()
}

/// Sheets that have the material in each way that there is, over a floor in the sun and before some props.
fn yard(scene: &mut Scene, material: &Material) -> MaterialId {
    let lighting = scene.renderer.lighting_mut();
    (lighting.shading, lighting.shadow_distance) = (Shading::Lit, Some(30.0));
    scene.block(placed(Vec3::Y * -3.0, vec3(12.0, 0.5, 12.0)));
    scene.props(20, vec3(0.0, 0.0, -3.0), vec3(6.0, 1.0, 1.0));

    let renderer = &mut scene.renderer;
    let (edited, other) =
        (renderer.add_material(material).unwrap(), renderer.add_material(&Material::default()).unwrap());
    let [record, streamed] = [Emitter::Records, Emitter::Stream].map(|emitter| {
        let mut options = MeshOptions::default();
        options.emitter = emitter;
        renderer.add_prepared(&PreparedMesh::new(&sheet(), material, options).unwrap(), edited).unwrap()
    });
    let levels = renderer.add_levels(&[(record, 0.01), (scene.sheet, 0.0)]).unwrap();
    let ways = [
        (record, None),
        (streamed, None),
        (levels, None),
        (scene.sheet, Some(edited)),
        (record, Some(other)),
        (record, None),
    ];
    for (index, (mesh, own)) in ways.into_iter().enumerate() {
        // The last faces away.
        let half = vec3(1.2, 2.0, if index == 5 { -1.0 } else { 1.0 });
        let id = scene.put(mesh, placed(Vec3::X * (index as f32 * 2.5 - 6.0), half));
        scene.renderer.set_material(id, own).unwrap();
    }
    edited
}

#[test]
fn each_edit_gives_the_picture_of_a_new_scene_in_every_mode_with_its_shadows() {
    let (gpu, history) = (best_gpu(), history());
    let mut scene = Scene::new(&gpu);
    let (id, camera) = (yard(&mut scene, &history[0]), scene.camera(vec3(0.0, 2.0, 10.0), Vec3::ZERO));
    let (mut views, mut before) = (EXACT_MODES.map(|mode| scene.view(mode)), Vec::new());
    for (step, material) in history.iter().enumerate() {
        scene.renderer.replace_material(id, material).unwrap();
        let occluded = views.each_mut().map(|view| scene.step(view, &camera).occluded);
        let picture = scene.truth(&camera).color;
        assert!(picture != before, "edit {step} changed nothing");
        assert!(material.alpha != Alpha::Opaque || occluded.iter().any(|&count| count > 0), "edit {step}");

        // Compiling a renderer's pipelines is slow, so only some steps are built afresh.
        if [3, 6, 9].contains(&step) {
            let mut fresh = Scene::new(&gpu);
            yard(&mut fresh, material);
            assert!(picture == fresh.truth(&camera).color, "edit {step}");
        }
        before = picture;
    }
}

#[test]
fn a_new_colour_edits_no_instance_and_a_refused_edit_changes_nothing() {
    let mut scene = Scene::new(&best_gpu());
    let mut material = history().swap_remove(3);
    let (id, camera) = (yard(&mut scene, &material), scene.front());
    scene.truth(&camera);
    let (revision, held) = (scene.renderer.culler().revision(), scene.renderer.material_memory().held);
    material.base_color.x = 0.1;
    scene.renderer.replace_material(id, &material).unwrap();
    let picture = scene.truth(&camera);
    assert_eq!((scene.renderer.culler().revision(), scene.renderer.material_memory().held), (revision, held));

    (material.alpha, material.roughness) = (Alpha::Blend, f32::NAN);
    assert!(matches!(scene.renderer.replace_material(id, &material), Err(Error::NotFinite(_))));
    assert!(scene.truth(&camera) == picture);

    scene.renderer.replace_material(id, &Material::default()).unwrap();
    scene.truth(&camera);
    assert!(scene.renderer.material_memory().held < held);
}
