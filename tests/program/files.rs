//! Which files a command may read for a scene, and which it may not write.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::occlux;

const VIEW: &str = "--path walk.txt --size 32x32";

/// `level/scene.gltf`: one triangle from the file `buffer`, which has the image `image` as its colour.
fn level(buffer: &str, image: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let at = |uri: &str| folder.path().join("level").join(uri);
    ["level", "private"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
    let corners: [f32; 9] = [-9.0, -9.0, 0.0, 9.0, -9.0, 0.0, 0.0, 9.0, 0.0];
    fs::write(at(buffer), bytemuck::cast_slice(&corners)).unwrap();
    image::RgbImage::from_pixel(1, 1, image::Rgb([255, 0, 0])).save(at(image)).unwrap();
    let material = json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
        "extensions": { "KHR_materials_unlit": {} },
    });
    let accessors = ["VEC3", "VEC2"]
        .map(|kind| json!({ "bufferView": 0, "componentType": 5126, "count": 3, "type": kind }));
    let scene = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [material],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": image }],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": buffer, "byteLength": 36 }],
    });
    fs::write(at("scene.gltf"), scene.to_string()).unwrap();
    fs::write(folder.path().join("walk.txt"), "0 0 3 0 0 0").unwrap();
    folder
}

#[test]
fn a_picture_outside_the_scenes_folder_shows_only_with_assets() {
    let folder = level("mesh.bin", "../private/photo.png");
    let render = |assets: &str| {
        let outcome = occlux(folder.path(), &format!("render level/scene.gltf --out out {VIEW}{assets}"));
        outcome.assert_ok();
        let [red, green, _] =
            image::open(folder.path().join("out/0000.png")).unwrap().into_rgb8()[(16, 16)].0;
        (
            red > 200 && green < 100,
            outcome.stderr.contains("photo.png") && outcome.stderr.contains("--assets"),
        )
    };
    assert_eq!([render(""), render(" --assets private")], [(false, true), (true, false)]);
}

#[test]
fn every_command_refuses_a_buffer_outside_and_takes_assets() {
    let folder = level("../private/mesh.bin", "wood.png");
    for command in [
        "info SCENE",
        "check SCENE",
        "tour SCENE --out tour.txt",
        "bake SCENE --out scene.bake",
        &format!("render SCENE --out out {VIEW}"),
        &format!("compare SCENE --cull frustum {VIEW}"),
        #[cfg(target_os = "linux")]
        &format!("SCENE {VIEW} --shadows off"),
    ] {
        let command = command.replace("SCENE", "level/scene.gltf");
        occlux(folder.path(), &command).assert_refused(&["scene.gltf", "../private/mesh.bin", "--assets"]);
        occlux(folder.path(), &format!("{command} --assets private")).assert_ok();
    }
}

#[test]
fn no_command_writes_over_a_file_that_its_scene_uses() {
    let folder = level("mesh.bin", "0000.png");
    fs::copy(folder.path().join("walk.txt"), folder.path().join("stats.jsonl")).unwrap();
    for (command, file) in [
        ("tour SCENE --out level/mesh.bin", "level/mesh.bin"),
        ("tour SCENE --out private/../level/0000.png", "level/0000.png"),
        ("bake SCENE --out level/mesh.bin", "level/mesh.bin"),
        ("compare SCENE --report level/0000.png", "level/0000.png"),
        ("compare SCENE --path walk.txt --report walk.txt", "walk.txt"),
        ("render SCENE --out level", "level/0000.png"),
        ("render SCENE --out . --path stats.jsonl", "stats.jsonl"),
    ] {
        let before = fs::read(folder.path().join(file)).unwrap();
        occlux(folder.path(), &command.replace("SCENE", "level/scene.gltf"))
            .assert_refused(&[file, "not written over"]);
        assert_eq!(fs::read(folder.path().join(file)).unwrap(), before, "{command}");
    }
}

#[test]
fn a_scene_with_too_many_triangles_is_refused_from_its_counts() {
    let folder = level("mesh.bin", "wood.png");
    let path = folder.path().join("level/scene.gltf");
    let mut scene: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    for (triangles, detail, words) in
        [(30_000_000, "", "triangles"), (15_000_000, " --detail 1", "levels of detail")]
    {
        scene["accessors"][0]["count"] = json!(3 * triangles);
        fs::write(&path, scene.to_string()).unwrap();
        occlux(folder.path(), &format!("compare level/scene.gltf --baseline{detail}")).assert_refused(&[
            "scene.gltf",
            words,
            &triangles.to_string(),
        ]);
    }
}

#[test]
fn stored_bakes_of_a_distant_scene_cull_exactly() {
    let folder = TempDir::new().unwrap();
    for name in ["far.gltf", "far-1.bake", "far-2.bake"] {
        let stored = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name);
        fs::copy(stored, folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join("walk.txt"), "5400001 1 -699986 5400000 0 -700000").unwrap();
    for bake in ["far-1.bake", "far-2.bake"] {
        let found =
            occlux(folder.path(), &format!("compare far.gltf --json --cull baked --baked {bake} {VIEW}"))
                .json(0);
        assert!(
            found["modes"]["baked"]["drawn"] == 2.0 && found["modes"]["baked"]["wrong_pixels"] == 0,
            "{found}"
        );
    }
}
