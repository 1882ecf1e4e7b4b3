//! Damaged and oversized files: each is refused with the place and the cause.

use occlux::import::ErrorKind::{Invalid, Io, Limit, Unsupported};
use occlux::import::{self, from_bytes};
use serde_json::{Value, json};

use crate::file::{File, fixture, refused, warns, write};

#[test]
fn an_error_names_the_file() {
    let folder = tempfile::tempdir().unwrap();
    refused(import::load(folder.path().join("gone.glb")), Io(std::io::ErrorKind::NotFound), &["gone.glb"]);
    refused(import::load(folder.path()), Unsupported, &["a folder"]);
    let pointer = write(
        folder.path(),
        "big.glb",
        b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    );
    refused(import::load(&pointer), Invalid, &["big.glb", "Git LFS"]);
    assert_eq!(import::load(&pointer).unwrap_err().path(), Some(&*pointer));
}

#[test]
fn other_kinds_of_file() {
    refused(from_bytes(b"", None), Invalid, &["empty"]);
    refused(from_bytes(b"<html>", None), Invalid, &["not a glTF", "<html>"]);
    refused(from_bytes(b"{}", None), Invalid, &["not glTF"]);
    refused(from_bytes(b"glTF\x01\0\0\0\x0c\0\0\0", None), Unsupported, &["version 1"]);
    refused(from_bytes(br#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#, None), Unsupported, &["1.0"]);
    File::triangle().with("/asset/minVersion", json!("2.1")).is_refused(Unsupported, &["minVersion", "2.1"]);
    File::triangle()
        .with("/extensionsRequired", json!(["ACME_holes"]))
        .is_refused(Unsupported, &["ACME_holes"]);
}

#[test]
fn a_file_truncated_at_any_byte() {
    for whole in [std::fs::read(fixture("markup.glb")).unwrap(), File::triangle().text().into_bytes()] {
        for end in 4..whole.len() {
            refused(from_bytes(&whole[..end], None), Invalid, &["truncated"]);
        }
    }
}

#[test]
fn any_one_damaged_byte_of_compressed_data_gives_an_error_or_a_sound_mesh() {
    for name in ["draco-png.glb", "draco-sequential-webp.glb", "meshopt-jpeg.glb"] {
        let whole = std::fs::read(fixture(name)).unwrap();
        let bin = whole.windows(4).position(|kind| kind == b"BIN\0").unwrap();
        let mut errors = 0;
        for at in bin..whole.len() {
            let mut damaged = whole.clone();
            damaged[at] ^= 1 << (at % 8);
            let Ok(model) = from_bytes(&damaged, None).inspect_err(|_| errors += 1) else { continue };
            for mesh in model.primitives.iter().map(|primitive| &primitive.mesh) {
                assert!(mesh.indices.iter().all(|&index| mesh.positions[index as usize].is_finite()));
            }
        }
        assert!(errors > 10, "{name}");
    }
}

#[test]
fn references_counts_and_types_that_do_not_fit() {
    for (pointer, value, words) in [
        ("/scene", json!(3), &["scenes[3] does not exist"][..]),
        ("/scenes/0/nodes", json!([9]), &["scenes[0]", "nodes[9] does not exist"]),
        ("/nodes/0/children", json!([9]), &["nodes[0].children", "nodes[9]"]),
        ("/nodes/0/mesh", json!(9), &["nodes[0]", "meshes[9]"]),
        ("/nodes/0/mesh", json!(-1), &["nodes[0].mesh", "whole number"]),
        ("/nodes/0/camera", json!(0), &["nodes[0]", "cameras[0]"]),
        ("/nodes/0/translation", json!([1, 2]), &["nodes[0].translation", "length"]),
        ("/meshes/0/primitives/0/material", json!(9), &["meshes[0].primitives[0]", "materials[9]"]),
        ("/meshes/0/primitives/0/mode", json!(7), &["7 is not a primitive mode"]),
        (
            "/accessors/0/count",
            json!(4),
            &["POSITION", "accessors[0]", "past the 36 bytes of bufferViews[0]"],
        ),
        ("/accessors/0/count", json!(u32::MAX), &["accessors[0]", "past the 36 bytes"]),
        ("/accessors/0/count", json!(2), &["indices", "is 2, past the 2 vertices"]),
        ("/accessors/0/byteOffset", json!(u32::MAX), &["accessors[0]", "past"]),
        ("/accessors/0/type", json!("VEC2"), &["accessors[0]", "must be VEC3"]),
        ("/accessors/0/componentType", json!(1), &["accessors[0]", "componentType"]),
        ("/accessors/1/componentType", json!(5120), &["indices", "unsigned"]),
        ("/bufferViews/0/byteStride", json!(4), &["overlap"]),
        ("/bufferViews/0/byteLength", json!(999), &["bufferViews[0]", "past the 40 bytes of buffers[0]"]),
        ("/buffers/0/byteLength", json!(999), &["buffers[0]", "truncated"]),
        ("/buffers/0/uri", json!("data:;base64,@@"), &["buffers[0]", "base64"]),
    ] {
        File::triangle().with(pointer, value).is_refused(Invalid, words);
    }
}

#[test]
fn a_short_attribute_and_a_sparse_index_past_the_end() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["NORMAL"] = file.floats(&[[0.0; 3]; 2], "VEC3").into();
    file.is_refused(Invalid, &["NORMAL has 2 elements for 3 vertices"]);
    let indices = json!({ "bufferView": file.view(&[3]), "componentType": 5121 });
    let sparse = json!({ "count": 1, "indices": indices, "values": { "bufferView": 0 } });
    file.with("/accessors/0/sparse", sparse).is_refused(Invalid, &["accessors[0]", "sparse index 3"]);
}

#[test]
fn cycles_and_shared_children() {
    for (nodes, cause) in [
        (json!([{ "children": [0] }]), "nodes[0] is its own ancestor"),
        (json!([{}, {}, { "children": [3, 1] }, { "children": [2] }]), "cycle"),
        (json!([{ "children": [1] }, { "children": [2] }, { "children": [1] }]), "cycle"),
        (json!([{ "children": [1, 2] }, { "children": [2] }, {}]), "nodes[2] is a child of both"),
    ] {
        File::triangle().with("/nodes", nodes).is_refused(Invalid, &[cause]);
    }
}

#[test]
fn numbers_that_are_not_finite() {
    let mut file = File::triangle();
    file.bin[12..16].copy_from_slice(&f32::NAN.to_le_bytes());
    let model = file.load();
    assert!(model.placements.is_empty());
    warns(&model, &["POSITION", "vertex 1", "not finite"]);
    file.bin[12..16].copy_from_slice(&1e30f32.to_le_bytes());
    file.with("/nodes/0/scale", json!([1e30, 1, 1])).is_refused(Invalid, &["nodes[0]", "not finite"]);
    File::triangle()
        .with("/nodes/0/translation", json!([1e39, 0, 0]))
        .is_refused(Invalid, &["nodes[0]", "not finite"]);
    File::triangle()
        .material(json!({ "emissiveFactor": [1e39, 0, 0] }))
        .is_refused(Invalid, &["materials[0].emissiveFactor", "out of range"]);
    let text = File::triangle().with("/nodes/0/scale", json!([1, 777, 1])).text();
    for word in ["NaN", "Infinity", "-Infinity"] {
        refused(
            from_bytes(text.replace("777", word).as_bytes(), None),
            Invalid,
            &["nodes[0]", "not finite at line 1"],
        );
    }
}

#[test]
fn nesting_up_to_the_limit_and_no_further() {
    let chain = |depth: usize| {
        let nodes: Value =
            (1..depth).map(|child| json!({ "children": [child] })).chain([json!({ "mesh": 0 })]).collect();
        File::triangle().with("/nodes", nodes)
    };
    assert_eq!(chain(10_000).load().placements.len(), 1);
    chain(10_001).is_refused(Limit, &["nodes[10000]", "nesting", "limit is 10000"]);
    let deep = format!(
        r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"extras": {{"occluder": {}{}}}}}]}}"#,
        "[".repeat(30_000),
        "]".repeat(30_000)
    );
    refused(from_bytes(deep.as_bytes(), None), Invalid, &["extras.occluder", "recursion"]);
}

#[test]
fn small_files_that_ask_for_huge_scenes() {
    let unbacked = |count: u32| json!({ "componentType": 5126, "type": "VEC3", "count": count });
    let unindexed = File::triangle().with("/meshes/0/primitives/0/indices", json!(null));
    unindexed
        .clone()
        .with("/accessors/0", unbacked(4_000_000_000))
        .is_refused(Limit, &["meshes[0].primitives[0]", "vertices"]);
    unindexed
        .with("/accessors/0", unbacked(50_000_000))
        .is_refused(Limit, &["accessors[0]", "no buffer view"]);
    File::triangle().with("/accessors/1/count", json!(700_000_000)).is_refused(Limit, &["indices"]);
    File::triangle()
        .with("/accessors/2", unbacked(9_000_000))
        .with("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", json!(2))
        .with("/meshes/0/primitives", json!([{}, {}, {}]))
        .is_refused(Limit, &["nodes[0]", "27000000 instances"]);
    let packed =
        json!({ "buffer": 0, "byteLength": 36, "byteStride": 256, "count": 4_000_000, "mode": "ATTRIBUTES" });
    File::triangle()
        .with("/bufferViews/0/extensions/EXT_meshopt_compression", packed)
        .is_refused(Invalid, &["cannot hold"]);
}

#[test]
fn too_many_entries_and_too_many_bytes() {
    for (list, most) in [("nodes", 10_000_000), ("materials", 1_000_000)] {
        let text = format!(r#"{{"asset": {{"version": "2.0"}}, "{list}": [{}{{}}]}}"#, "{},".repeat(most));
        refused(from_bytes(text.as_bytes(), None), Limit, &[list, &format!("limit is {most}")]);
    }
    // The file is sparse, so it takes no space.
    if cfg!(unix) {
        let huge = tempfile::NamedTempFile::new().unwrap();
        huge.as_file().set_len(1 << 32).unwrap();
        refused(import::load(huge.path()), Limit, &["4294967296 bytes"]);
    }
}

#[test]
fn text_from_a_file_cannot_drive_a_terminal_or_flood_it() {
    let name = format!("\u{1b}[2J\n{}", "x".repeat(100_000));
    let file = File::triangle().with("/nodes/0/name", json!(name));
    let error =
        from_bytes(file.clone().with("/nodes/0/mesh", json!(name)).text().as_bytes(), None).unwrap_err();
    let nodes = vec![json!({ "name": name[..500], "extras": { "occluder": "mesh" } }); 200];
    let warnings = file.with("/nodes", json!(nodes)).with("/scenes", json!([])).load().warnings;
    assert_eq!((warnings.len(), warnings[50].as_str()), (51, "and 150 more warnings"));
    for message in [&error.to_string(), &warnings[0]] {
        assert!(
            message.len() < 600 && !message.contains(char::is_control) && message.contains("\\u{1b}"),
            "{message}"
        );
    }
}

#[test]
fn another_format_is_refused_with_its_converter() {
    let folder = tempfile::tempdir().unwrap();
    for (name, words) in [
        ("town.obj", ["OBJ", "obj2gltf"]),
        ("town.FBX", ["FBX", "FBX2glTF"]),
        ("house.ifczip", ["IFC", "IfcConvert"]),
        ("part.stp", ["STEP", "FreeCAD"]),
        ("part.stl", ["STL", "Blender"]),
    ] {
        refused(import::load(write(folder.path(), name, b"not glTF")), Unsupported, &words);
        assert_eq!(import::load(File::triangle().write(folder.path(), name)).unwrap().triangles(), 1);
    }
}
