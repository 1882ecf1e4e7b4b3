//! Markup in its full form, and as Blender writes it.

use occlux::glam::{Vec2, Vec3};
use occlux::import::ErrorKind;
use occlux::model::{Model, OccluderShape};
use serde_json::{Value, json};

use crate::file::{File, warns};

fn marked(key: &str, value: Value) -> File {
    File::triangle().with(&format!("/nodes/0/extras/{key}"), value)
}

fn shapes(model: &Model) -> Vec<OccluderShape> {
    model.occluders.iter().map(|mark| mark.shape).collect()
}

#[test]
fn every_spelling_of_half_extents_gives_the_same_box() {
    let half = Vec3::new(1.0, 2.5, 3.0);
    let typed = [
        "1, 2.5, 3",
        "1,2.5,3",
        "1 2.5 3",
        "1; 2.5; 3",
        "(1, 2.5, 3)",
        "[1, 2.5, 3]",
        "{'halfExtents': [1, 2.5, 3]}",
    ];
    let structured =
        [json!({ "halfExtents": [1, 2.5, 3] }), json!([1, 2.5, 3]), json!({ "halfExtents": "1 2.5 3" })];
    for value in structured.into_iter().chain(typed.map(Value::from)) {
        assert_eq!(shapes(&marked("occluder", value.clone()).load()), [OccluderShape::Box(half)], "{value}");
        assert_eq!(marked("room", value).load().rooms[0].half_extents, half);
    }
    for value in [json!({ "halfExtents": [1, 2] }), json!([1, 2, 0]), json!("1,2"), json!("1 2")] {
        assert_eq!(marked("portal", value).load().portals[0].half_extents, Vec2::new(1.0, 2.0));
    }
}

#[test]
fn a_box_on_an_empty_node_ignores_scale() {
    let node = json!({ "scale": [9, 9, 9], "translation": [5, 0, 0], "extras": { "room": [1, 2, 3], "occluder": [1, 2, 3] } });
    let model = File::triangle().with("/nodes/0", node).load();
    assert_eq!(model.rooms[0].bounds().aabb().max, Vec3::new(6.0, 2.0, 3.0));
    assert_eq!((model.occluders.len(), model.placements.len()), (1, 0));
}

#[test]
fn a_mesh_is_its_own_proxy_or_only_a_proxy() {
    for value in [json!("mesh"), json!(" Mesh"), json!(true), json!(1)] {
        let model = marked("occluder", value).load();
        assert_eq!((shapes(&model), model.placements.len()), (vec![OccluderShape::Mesh(0)], 1));
    }
    let model = marked("occluder", json!("only")).load();
    assert_eq!((shapes(&model), model.placements.len()), (vec![OccluderShape::Only(0)], 0));
}

#[test]
fn flags_take_booleans_numbers_and_words() {
    let plain = File::triangle().load();
    assert!(
        plain.placements[0].may_occlude && !plain.placements[0].never_cull && plain.materials[0].depth_test
    );
    assert!(marked("cull", json!("never")).load().placements[0].never_cull);
    for no in [json!(false), json!(0), json!(0.0), json!("false"), json!("False"), json!("0")] {
        assert!(!marked("occluder", no.clone()).load().placements[0].may_occlude);
        assert!(marked("cull", no.clone()).load().placements[0].never_cull);
        assert!(!marked("depthTest", no).load().materials[0].depth_test);
    }
}

#[test]
fn turning_off_the_depth_test_leaves_the_meshs_other_nodes_alone() {
    let file = marked("depthTest", json!(false))
        .with("/nodes/1/mesh", json!(0))
        .with("/scenes/0/nodes", json!([0, 1]));
    let model = file.load();
    let tested =
        |node: usize| model.materials[model.primitives[model.placements[node].primitive].material].depth_test;
    assert_eq!([tested(0), tested(1)], [false, true]);
}

#[test]
fn name_suffixes_survive_blenders_counters() {
    let named = |name: &str| shapes(&File::triangle().with("/nodes/0/name", json!(name)).load());
    for name in ["wall-occ", "wall-occ.001", "Wall.002-OCC"] {
        assert_eq!(named(name), [OccluderShape::Mesh(0)], "{name}");
    }
    assert_eq!(named("wall-occonly.012"), [OccluderShape::Only(0)]);
    for name in ["occ", "wall-occupied", "wall-occ.old", "wall_occ"] {
        assert_eq!(named(name), [], "{name}");
    }
}

#[test]
fn a_node_overrules_its_name_which_overrules_its_mesh() {
    let file = File::triangle().with("/meshes/0/extras", json!({ "occluder": [1, 1, 1], "cull": "never" }));
    assert_eq!(shapes(&file.load()), [OccluderShape::Box(Vec3::ONE)]);
    let file = file.with("/nodes/0/name", json!("wall-occ"));
    assert_eq!(shapes(&file.load()), [OccluderShape::Mesh(0)]);
    let model = file.with("/nodes/0/extras/occluder", json!("auto")).load();
    assert!(model.occluders.is_empty() && model.placements[0].may_occlude && model.placements[0].never_cull);
}

#[test]
fn other_tools_extras_pass_and_a_near_miss_is_pointed_out() {
    for extras in
        [json!("text"), json!([1]), json!({ "Room": "Kitchen", "a": { "occluder": 5 }, "portal": null })]
    {
        assert_eq!(File::triangle().with("/nodes/0/extras", extras).load().warnings, [""; 0]);
    }
    warns(&marked("depth_test", json!(false)).load(), &["nodes[0]", "\"depthTest\""]);
}

#[test]
fn markup_of_the_wrong_type_is_refused_with_its_node_and_key() {
    for (key, value, cause) in [
        ("occluder", json!("mehs"), "but is \"mehs\""),
        ("occluder", json!("box"), "but is \"box\""),
        ("occluder", json!({ "halfextents": [1, 1, 1] }), "[x, y, z]"),
        ("occluder", json!({ "halfExtents": [1, 1] }), "[x, y, z]"),
        ("occluder", json!([1, "1", 1]), "[x, y, z]"),
        ("occluder", json!([1, -1, 1]), "not negative"),
        ("occluder", json!([1, 1e39, 1]), "finite"),
        ("occluder", json!("nan, 1, 1"), "finite"),
        ("occluder", json!("1,5 2"), "[x, y, z]"),
        ("room", json!("4 3"), "[x, y, z]"),
        ("room", json!({ "half_extents": [1, 1, 1] }), "[x, y, z]"),
        ("room", json!("{halfExtents: [1, 1, 1]}"), "[x, y, z]"),
        ("portal", json!([1, 0, 2]), "[x, y]"),
        ("cull", json!("nevr"), "\"never\""),
        ("depthTest", json!("flase"), "true or false"),
    ] {
        let file = marked(key, value).with("/nodes/0/name", json!("wall"));
        file.is_refused(ErrorKind::Invalid, &["nodes[0] \"wall\"", &format!("extras.{key}"), cause]);
    }
}

#[test]
fn another_programs_use_of_a_key_gets_one_warning() {
    let long = "x".repeat(70_000);
    let values = json!([
        "Kitchen", "Room 101", "2.01", "Level 2, Room 101", "", 101, ["a", "b"], [], { "id": 7, "to": [1, 2, 3] }, "back", long,
    ]);
    for key in ["room", "portal", "occluder", "cull", "depthTest"] {
        for value in values.as_array().unwrap() {
            let node = json!({ "mesh": 0, "extras": { key: value } });
            let model =
                File::triangle().with("/nodes", json!([node, node])).with("/scenes", json!([])).load();
            assert_eq!((model.rooms.len(), model.portals.len(), model.occluders.len()), (0, 0, 0));
            assert_eq!((model.placements.len(), model.warnings.len()), (2, 1), "{key}");
            warns(&model, &["nodes[0]", &format!("extras.{key} is not markup"), "1 more"]);
        }
    }
    let model = marked("portal", json!(true)).with("/nodes/0/extras/room", json!([1, 2, 3])).load();
    assert_eq!((model.rooms.len(), model.portals.len()), (1, 0));
}
