//! Skins, morph targets and clips, as read.

use occlux::glam::{Mat4, Vec3, vec3};
use occlux::import;
use occlux::model::Model;
use serde_json::{Value, json};

use crate::file::{CORNERS, File, warns};

/// The first placement's corners in the world, as posed.
fn posed(model: &Model) -> Vec<Vec3> {
    let (placed, mesh) = (&model.placements[0], model.posed(&model.placements[0]).unwrap());
    mesh.indices
        .iter()
        .map(|&index| placed.transform.transform_point3(mesh.positions[index as usize]))
        .collect()
}

#[track_caller]
fn assert_at(model: &Model, expected: [Vec3; 3]) {
    let found = posed(model);
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b, 1e-4)), "{found:?}");
    let (bounds, expected) = (model.bounds(), occlux::Aabb::from_points(expected));
    assert!(bounds.min.abs_diff_eq(expected.min, 1e-4) && bounds.max.abs_diff_eq(expected.max, 1e-4));
}

/// The last corner is shared between joints 1 and 2 by two sets of weights. Node 2 is outside the scene.
fn skinned() -> File {
    let mut file = File::triangle();
    for (set, joint, weights) in [(0, 0, [255, 255, 60]), (1, 1, [0, 0, 60])] {
        let joints = file.accessor(&[joint, 7, 7, 7].repeat(3), 5121, "VEC4", 3);
        let weights = file.accessor(weights.map(|first| [first, 0, 0, 0]).as_flattened(), 5121, "VEC4", 3);
        file.json["accessors"][weights]["normalized"] = true.into();
        file.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        file.primitive()["attributes"][format!("WEIGHTS_{set}")] = weights.into();
    }
    let unbinds = file.floats(&[Mat4::from_translation(Vec3::NEG_X).to_cols_array(); 2], "MAT4");
    let joints = [json!({ "translation": [1, 0, 2], "children": [2] }), json!({ "translation": [0, 4, 0] })];
    file.with("/nodes", json!([{ "mesh": 0, "skin": 0 }, joints[0], joints[1]]))
        .with("/skins", json!([{ "joints": [1, 2], "inverseBindMatrices": unbinds }]))
}

const SKINNED: [Vec3; 3] = [vec3(0.0, 0.0, 2.0), vec3(1.0, 0.0, 2.0), vec3(0.0, 3.0, 2.0)];

#[test]
fn joints_alone_place_a_skin_whatever_its_node_does() {
    for (key, value) in [
        ("scale", json!([0.01, 0.01, 0.01])),
        ("scale", json!([0, 0, 0])),
        ("scale", json!([-1, 1, 1])),
        ("rotation", json!([0.1, 0.2, 0.3, 0.9])),
        ("translation", json!([5e6, 0, 0])),
    ] {
        let model = skinned().with(&format!("/nodes/0/{key}"), value).load();
        assert_at(&model, SKINNED);
        assert!(model.placements[0].transform.matrix3.determinant() > 0.0 && model.warnings.is_empty());
    }
    let mirrored = skinned().with("/nodes/1/scale", json!([1, 1, -1])).load();
    assert!(mirrored.placements[0].transform.matrix3.determinant() < 0.0);
}

#[test]
fn a_nodes_weights_overrule_its_meshs() {
    let mut file = File::triangle();
    let [up, out] = [[0.0, 2.0, 0.0], [0.0, 0.0, 2.0]].map(|change| file.floats(&[change; 3], "VEC3"));
    let file =
        file.with("/meshes/0/primitives/0/targets", json!([{ "POSITION": up }, {}, { "POSITION": out }]));
    assert_at(&file.load(), CORNERS);
    let file = file.with("/meshes/0/weights", json!([0.5, 1, -1]));
    assert_at(&file.load(), CORNERS.map(|corner| corner + vec3(0.0, 1.0, -2.0)));
    assert_at(&file.clone().with("/nodes/0/weights", json!([0, 0, 0])).load(), CORNERS);
    assert_at(
        &file.with("/nodes/0/weights", json!([2])).load(),
        CORNERS.map(|corner| corner + Vec3::Y * 4.0),
    );
}

#[test]
fn vertices_that_meet_at_rest_still_part() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["POSITION"] = file.floats(&[[0.0; 3]; 3], "VEC3").into();
    let file = file.with("/meshes/0/primitives/0/targets", json!([{ "POSITION": 0 }]));
    assert_at(&file.with("/meshes/0/weights", json!([1])).load(), CORNERS);
}

#[test]
fn what_deforms_has_no_occluder_and_is_exported_as_posed() {
    for (occluder, words) in [(json!("mesh"), "no rigid triangles"), (json!([1, 1, 1]), "its mesh deforms")] {
        let model = skinned().with("/nodes/0/extras/occluder", occluder).load();
        assert!(model.primitives[0].deforms && model.occluders.is_empty());
        warns(&model, &["nodes[0]", words]);
    }
    let folder = tempfile::TempDir::new().unwrap();
    import::export(&skinned().load(), folder.path().join("copy.glb")).unwrap();
    assert_at(&import::load(folder.path().join("copy.glb")).unwrap(), SKINNED);
}

#[test]
fn a_damaged_skin_or_target_is_left_out_with_a_warning() {
    for (pointer, value, words) in [
        ("/nodes/0/skin", json!(4), "skins[4]"),
        ("/skins/0/joints", json!([1]), "needs 2 joints of 1"),
        ("/skins/0/joints", json!([1, 9]), "nodes[9]"),
        ("/skins/0/joints", json!([]), "no joints"),
        ("/skins/0/inverseBindMatrices", json!(0), "must be MAT4"),
        ("/meshes/0/primitives/0/attributes/WEIGHTS_0", json!(0), "WEIGHTS_0"),
        ("/accessors/2/count", json!(2), "too few"),
    ] {
        let model = skinned().with(pointer, value).load();
        assert_at(&model, CORNERS);
        warns(&model, &[words]);
    }
    let model = File::triangle().with("/meshes/0/primitives/0/targets", json!([{ "POSITION": 1 }])).load();
    warns(&model, &["targets[0].POSITION", "not morphed"]);
}

fn animated(mut file: File, target: Value, times: &[[f32; 1]]) -> File {
    let sampler = json!({ "input": file.floats(times, "SCALAR"), "output": 0 });
    let clip =
        json!({ "name": "lift", "samplers": [sampler], "channels": [{ "sampler": 0, "target": target }] });
    file.with("/animations", json!([clip]))
}

#[test]
fn a_clip_loops_and_a_damaged_channel_is_left_out_with_a_warning() {
    let target = json!({ "node": 0, "path": "translation" });
    let file = |times: &[[f32; 1]]| animated(File::triangle(), target.clone(), times);
    let sound = file(&[[0.0], [0.05], [0.1]]);
    let model = sound.load();
    assert_eq!(
        (model.clips[0].name.as_str(), model.clips[0].duration, model.warnings.len()),
        ("lift", 0.1, 0)
    );
    assert_eq!([0.0, 0.1, 0.3].map(|time| model.clips[0].looped(time)), [0.0; 3]);
    assert!((model.clips[0].looped(0.225) - 0.025).abs() < 1e-6);
    for (file, words) in [
        (file(&[[0.0], [2.0], [1.0]]), "backwards"),
        (file(&[[0.0], [1.0]]), "3 values for 2 times"),
        (file(&[[0.0], [1.0], [f32::NAN]]), "not finite"),
        (sound.clone().with("/animations/0/samplers/0/interpolation", json!("EASE")), "EASE"),
        (sound.with("/animations/0/channels/0/sampler", json!(3)), "samplers[3]"),
    ] {
        warns(&file.load(), &["animations[0].channels[0]", words, "not played"]);
    }
}

#[test]
fn no_bake_relies_on_a_room_whose_wall_moves_but_a_door_may() {
    let moves = |scale: f32, z: f32| {
        let leaf = json!({ "mesh": 0, "translation": [-0.5, -0.5, z], "scale": [scale, scale, scale] });
        let portal = json!({ "translation": [0, 0, 2], "extras": { "portal": [0.5, 0.5] } });
        let file =
            File::triangle().with("/nodes", json!([leaf, portal, { "extras": { "room": [2, 2, 2] } }]));
        let target = json!({ "node": 0, "path": "translation" });
        animated(file.with("/scenes", json!([])), target, &[[0.0], [1.0], [2.0]]).load().rooms[0].moves
    };
    assert_eq!([moves(2.0, 2.0), moves(1.0, 2.0), moves(2.0, 0.0)], [true, false, false]);
}
