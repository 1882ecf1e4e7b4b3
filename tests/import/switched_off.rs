//! Hidden nodes, and markup under a scale of zero.

use occlux::import::{self, OccluderBox};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::file::{File, warns};

fn under(parent: Value, extras: Value) -> File {
    let nodes = json!([parent, { "mesh": 0, "extras": extras }]);
    File::triangle().with("/nodes", nodes).with("/nodes/0/children", json!([1]))
}

#[test]
fn markup_goes_with_the_axes_that_it_needs() {
    let boxes = json!({ "occluder": [6, 6, 1], "room": [1, 1, 1], "portal": [1, 1] });
    let cases = [
        (json!({ "scale": [0, 0, 0] }), [0, 0, 0, 0]),
        (json!({ "matrix": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 1] }), [0, 0, 0, 0]),
        (json!({ "scale": [1e-30, 1e-30, 1e-30] }), [0, 0, 0, 0]),
        (json!({ "scale": [0, 1, 0] }), [0, 0, 0, 0]),
        (json!({ "scale": [1, 0, 1] }), [0, 0, 0, 1]),
        (json!({ "scale": [1, 1, 0] }), [0, 0, 1, 1]),
        (json!({ "scale": [1e-5, 1e-5, 1e-5] }), [1, 1, 1, 1]),
    ];
    for (parent, expected) in cases {
        let [model, only] =
            [&boxes, &json!({ "occluder": "only" })].map(|it| under(parent.clone(), it.clone()).load());
        let found = [model.occluders.len(), model.rooms.len(), model.portals.len(), only.occluders.len()];
        assert_eq!(found, expected, "{parent}");
        assert_eq!((model.placements.len(), only.placements.len(), only.warnings.len()), (1, 0, 0));
    }
}

#[test]
fn a_room_whose_wall_or_portal_is_switched_off_hides_nothing() {
    let room = |x: f32| json!({ "translation": [x, 0, 0], "extras": { "room": [4, 2, 4] } });
    for (extras, z, left) in [
        (json!({ "occluder": [4, 2, 0.1] }), 4, vec![3]),
        (json!({ "portal": [0.5, 1] }), 4, vec![3]),
        (json!({ "occluder": [0.5, 0.5, 0.5] }), 1, vec![2, 3]),
    ] {
        let model = under(json!({ "scale": [0, 0, 0] }), extras)
            .with("/nodes/1/translation", json!([0, 0, z]))
            .with("/nodes/2", room(0.0))
            .with("/nodes/3", room(20.0))
            .with("/scenes", json!([]))
            .load();
        assert_eq!(model.rooms.iter().map(|room| room.node).collect::<Vec<_>>(), left);
        if left.len() == 1 {
            warns(&model, &["nodes[2]", "scaled to zero"]);
        }
    }
}

#[test]
fn saving_keeps_a_box_that_the_editor_never_had() {
    let (folder, file) =
        (TempDir::new().unwrap(), under(json!({ "scale": [0, 0, 0] }), json!({ "occluder": [6, 6, 1] })));
    let (path, boxes) = (file.write(folder.path(), "scene.gltf"), OccluderBox::all_in(&file.load()));
    assert_eq!(boxes, []);
    import::save_occluders(&import::load(&path).unwrap(), &path, &boxes).unwrap();
    let saved: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(saved["nodes"], file.json["nodes"]);
}

fn hidden() -> Value {
    json!({ "KHR_node_visibility": { "visible": false } })
}

#[test]
fn a_hidden_node_takes_the_meshes_and_markup_under_it_but_not_the_cameras() {
    let boxes = json!({ "occluder": [6, 6, 1], "room": [1, 1, 1], "portal": [1, 1] });
    for extras in [boxes, json!({ "occluder": "mesh" }), json!({ "occluder": "only" })] {
        let model = under(json!({ "extensions": hidden() }), extras)
            .with("/nodes/1/extensions", json!({ "KHR_node_visibility": { "visible": true } }))
            .with("/nodes/1/camera", json!(0))
            .with("/cameras", json!([{ "perspective": { "yfov": 1, "znear": 1 } }]))
            .with("/extensionsRequired", json!(["KHR_node_visibility"]))
            .load();
        let marks = model.occluders.len() + model.rooms.len() + model.portals.len();
        assert_eq!((model.placements.len(), marks, model.cameras.len()), (0, 0, 1));
        assert_eq!(model.warnings, [""; 0]);
    }
}

#[test]
fn a_hidden_wall_opens_its_room_and_hidden_furniture_does_not() {
    for (z, rooms) in [(2, 0), (0, 1), (9, 1)] {
        let wall = json!({ "mesh": 0, "translation": [0, 0, z], "extensions": hidden() });
        let nodes = json!([wall, { "extras": { "room": [2, 2, 2] } }]);
        let model = File::triangle().with("/nodes", nodes).with("/scenes", json!([])).load();
        assert_eq!((model.rooms.len(), model.warnings.len()), (rooms, 1 - rooms), "at {z}");
    }
}
