//! Files that must give the picture of a plainer twin, and inputs that are too large.

use std::fs;
use std::path::Path;

use occlux::glam::{Affine3A, DVec3, Quat, Vec3, dvec3, vec3};
use occlux::model::{Model, OccluderMark, OccluderShape, Placement, Primitive};
use occlux::{Material, Mesh, import};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::occlux;

/// A folder with `scene.gltf` and `walk.txt`: a crate, and before it a wall of touching panels under
/// a parent of this scale, all under a root at `root`.
fn panels(root: DVec3, scale: f32) -> TempDir {
    let (folder, mut model) = (TempDir::new().unwrap(), Model::default());
    model.materials.push(Material::default());
    model.primitives.push(Primitive::new(Mesh::cuboid(Vec3::ONE), 0));
    model.placements.push(Placement::new(0, 0, Affine3A::from_translation(Vec3::Z * -3.0)));
    let half = vec3(0.15, 4.0, 0.05);
    for node in 1..=30 {
        let at = Vec3::X * (node as f32 * 0.3 - 4.65);
        let transform = Affine3A::from_scale_rotation_translation(half, Quat::IDENTITY, at);
        model.placements.push(Placement::new(node, 0, transform));
    }
    model.occluders.push(OccluderMark::new(31, Affine3A::IDENTITY, OccluderShape::Box(half.with_x(4.4))));
    let path = folder.path().join("scene.gltf");
    import::export(&model, &path).unwrap();

    let mut file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let wall = json!({ "children": (1..=31).collect::<Vec<_>>(), "scale": [scale, scale, scale] });
    file["nodes"]
        .as_array_mut()
        .unwrap()
        .extend([wall, json!({ "children": [0, 32], "translation": root.to_array() })]);
    file["scenes"][0]["nodes"] = json!([33]);
    fs::write(path, file.to_string()).unwrap();
    let pose = [root + dvec3(0.125, 0.125, 5.125), root].map(|at| format!("{} {} {}", at.x, at.y, at.z));
    fs::write(folder.path().join("walk.txt"), pose.join(" ")).unwrap();
    folder
}

/// The ids of the one frame, and how many instances were occluded.
fn frame(folder: &Path, options: &str) -> (Vec<u8>, u64) {
    occlux(folder, &format!("render scene.gltf --path walk.txt --size 97x55 --raw --out out {options}"))
        .assert_ok();
    let stats: Value = serde_json::from_slice(&fs::read(folder.join("out/stats.jsonl")).unwrap()).unwrap();
    (fs::read(folder.join("out/0000.ids")).unwrap(), stats["occluded"].as_u64().unwrap())
}

#[test]
fn a_scene_in_map_or_earth_centred_coordinates_draws_culls_and_bakes_as_at_the_origin() {
    let twin = frame(panels(DVec3::ZERO, 1.0).path(), "--cull proxy");
    assert_eq!(twin.1, 1);
    for root in [dvec3(5_400_000.0, 0.0, -700_000.0), dvec3(4_157_222.543, 4_774_952.099, -664_789.307)] {
        let folder = panels(root, 1.0);
        assert!(frame(folder.path(), "--cull proxy") == twin);
        let max = occlux(folder.path(), "info scene.gltf --json").json(0)["max"][2].as_f64().unwrap();
        assert!((max - root.z - 0.05).abs() < 1e-5, "{max}");

        let region = [root + dvec3(-0.5, -0.5, 4.5), root + dvec3(0.5, 0.5, 5.5)]
            .map(|at| format!("{},{},{}", at.x, at.y, at.z));
        occlux(
            folder.path(),
            &format!("bake scene.gltf --out scene.bake --cell 2 --region {}", region.join(",")),
        )
        .assert_ok();
        assert!(frame(folder.path(), "--cull baked --baked scene.bake") == twin);

        // As the first release baked it: from the rounded scene.
        let rounded = import::load(folder.path().join("scene.gltf")).unwrap();
        let old =
            occlux::bake::bake(&rounded, &Default::default(), |_, _| std::ops::ControlFlow::Continue(()));
        fs::write(folder.path().join("old.bake"), old.unwrap().to_bytes()).unwrap();
        assert!(frame(folder.path(), "--cull baked --baked old.bake").0 == twin.0);
    }
}

#[test]
fn a_wall_under_a_scale_of_zero_hides_nothing_and_is_no_fault() {
    let folder = panels(DVec3::ZERO, 0.0);
    occlux(folder.path(), "bake scene.gltf --out scene.bake --cell 2 --region -1,-1,4,1,1,6").assert_ok();
    let reference = frame(folder.path(), "--cull off");
    assert!(reference.0.contains(&1));
    assert!(frame(folder.path(), "--cull baked+proxy --baked scene.bake") == reference);
    assert_eq!(occlux(folder.path(), "check scene.gltf --json").json(0)["faults"], json!([]));
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_cap_on_memory_a_large_texture_is_refused_in_words() {
    let (folder, mut model) = (TempDir::new().unwrap(), Model::default());
    let mut material = Material::default();
    let image = occlux::Image::new(8192, 4096, vec![0; 128 << 20]);
    material.texture = Some(occlux::Texture::new(image.into()));
    model.materials.push(material);
    model.primitives.push(Primitive::new(Mesh::cuboid(Vec3::ONE), 0));
    model.placements.push(Placement::new(0, 0, Affine3A::IDENTITY));
    import::export(&model, folder.path().join("scene.glb")).unwrap();
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", "ulimit -v 200000 && exec \"$0\" info scene.glb", env!("CARGO_BIN_EXE_occlux")]);
    crate::finish(capped.current_dir(folder.path())).assert_refused(&["scene.glb", "not enough memory"]);
}

#[test]
fn textures_that_go_up_in_batches_reach_their_own_surfaces() {
    let (folder, mut model) = (TempDir::new().unwrap(), Model::default());
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255]];
    for (node, color) in colors.into_iter().enumerate() {
        let (mut material, mut mesh) = (Material::default(), Mesh::cuboid(Vec3::ONE));
        let image = occlux::Image::new(1024, 1024, color.repeat(1 << 20));
        (material.texture, material.unlit) = (Some(occlux::Texture::new(image.into())), true);
        material.alpha = if node < 2 { occlux::Alpha::Opaque } else { occlux::Alpha::Blend };
        mesh.uvs = vec![occlux::glam::Vec2::splat(0.5); mesh.positions.len()];
        model.materials.push(material);
        model.primitives.push(Primitive::new(mesh, node));
        let at = Affine3A::from_translation(Vec3::X * (node as f32 * 2.0 - 3.0));
        model.placements.push(Placement::new(node as u32, node, at));
    }
    import::export(&model, folder.path().join("scene.glb")).unwrap();
    fs::write(folder.path().join("walk.txt"), "0 0 4.4641 0 0 0").unwrap();
    occlux(folder.path(), "render scene.glb --path walk.txt --size 64x32 --out out").assert_ok();
    let picture = image::open(folder.path().join("out/0000.png")).unwrap().into_rgba8();
    let is_lit = |pixel: [u8; 4]| pixel.map(|channel| channel > 128);
    assert_eq!([8, 24, 40, 56].map(|x| is_lit(picture.get_pixel(x, 16).0)), colors.map(is_lit));
}
