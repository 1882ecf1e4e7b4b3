//! Saving an editor's occluder boxes into a copy of a file.

use std::path::Path;

use occlux::glam::{Quat, Vec3};
use occlux::import::{self, ErrorKind, OccluderBox, save_occluders};
use serde_json::{Value, json};

use crate::file::{File, fixture, refused, write};

/// Boxes on a mesh under a scaled, turned parent, on an empty root, and on a root with a child.
pub fn scene() -> File {
    let nodes = json!([
        { "children": [1], "rotation": [0, 0.6, 0, 0.8], "scale": [2, -2, 2] },
        { "mesh": 0, "name": "wall", "translation": [1, 2, 3], "extras": { "occluder": "1, 2, 3", "cost": 7 } },
        { "name": "box", "extras": { "occluder": [1, 1, 1] } },
        { "children": [4], "extras": { "occluder": [2, 2, 2] } },
        { "mesh": 0 },
    ]);
    File::triangle()
        .with("/nodes", nodes)
        .with("/scenes/0/nodes", json!([0, 2, 3]))
        .with("/extensions/ACME_notes", json!([1]))
}

/// Edits and saves the file, claims that it reopens to the edited boxes, and gives its JSON and their nodes.
fn saved(file: &File, edit: impl Fn(&mut Vec<OccluderBox>)) -> (Value, Vec<u32>) {
    let folder = tempfile::tempdir().unwrap();
    let (source, copy) = (file.write(folder.path(), "source.gltf"), folder.path().join("copy.gltf"));
    let mut boxes = OccluderBox::all_in(&file.load());
    edit(&mut boxes);
    assert_eq!(save_occluders(&import::load(source).unwrap(), &copy, &boxes).unwrap(), [""; 0]);
    let nodes = reopens_to(&copy, &boxes);
    (serde_json::from_slice(&std::fs::read(copy).unwrap()).unwrap(), nodes)
}

/// Claims that the file has exactly these boxes, and gives the node of each.
#[track_caller]
pub fn reopens_to(path: &Path, boxes: &[OccluderBox]) -> Vec<u32> {
    let mut found = OccluderBox::all_in(&import::load(path).unwrap());
    assert_eq!(found.len(), boxes.len(), "{found:?}");
    let node = |wanted: &OccluderBox| {
        let is_it = |found: &OccluderBox| {
            let mut corners = found.bounds().corners().into_iter().zip(wanted.bounds().corners());
            (found.position, found.half_extents, &found.name)
                == (wanted.position, wanted.half_extents, &wanted.name)
                && corners.all(|(a, b)| a.abs_diff_eq(b, 1e-5))
        };
        let at = found.iter().position(is_it).unwrap_or_else(|| panic!("{wanted:?} is not in {found:?}"));
        found.remove(at).node.unwrap()
    };
    boxes.iter().map(node).collect()
}

fn json_of(file: File) -> Value {
    serde_json::from_str(&file.text()).unwrap()
}

#[test]
fn with_no_edit_nothing_changes() {
    assert_eq!(saved(&scene(), |_| {}), (json_of(scene()), vec![1, 2, 3]));
}

#[test]
fn a_resized_box_changes_only_its_markup() {
    let expected = scene().with("/nodes/1/extras/occluder", json!({ "halfExtents": [0.1, 2.0, 3.0] }));
    assert_eq!(saved(&scene(), |boxes| boxes[0].half_extents.x = 0.1).0, json_of(expected));
}

#[test]
fn a_moved_box_takes_its_node_along_only_if_that_carries_nothing_else() {
    let moved: fn(&mut OccluderBox) = |edited| edited.position.x += 0.001;
    for edit in [moved, |edited| edited.rotation *= Quat::from_rotation_x(0.001)] {
        let (json, nodes) = saved(&scene(), |boxes| boxes.iter_mut().for_each(edit));
        assert_eq!((nodes, &json["scenes"][0]["nodes"]), (vec![5, 2, 6], &json!([0, 2, 3, 5, 6])));
        assert_eq!(
            json["nodes"][1],
            json_of(scene().with("/nodes/1/extras", json!({ "cost": 7 })))["nodes"][1]
        );
        assert_eq!(json["nodes"][3], json!({ "children": [4] }));
    }
}

#[test]
fn new_and_copied_boxes_get_new_nodes() {
    let new = OccluderBox::new(Vec3::splat(1e4), Quat::from_rotation_y(1.0), Vec3::ONE);
    assert_eq!(saved(&scene(), |boxes| boxes.extend([boxes[0].clone(), new.clone()])).1, [1, 2, 3, 5, 6]);
    let bare = File::triangle().with("/scenes", json!([])).with("/nodes", json!([]));
    assert_eq!(saved(&bare, |boxes| boxes.push(new.clone())).1, [0]);
}

#[test]
fn a_removed_box_does_not_come_back_from_its_mesh_or_name() {
    let file =
        scene().with("/meshes/0/extras/occluder", json!([5, 5, 5])).with("/nodes/2/name", json!("box-occ"));
    let (json, _) = saved(&file, Vec::clear);
    assert_eq!(json["nodes"][2]["extras"]["occluder"], "auto");
    assert_eq!((json["nodes"].as_array().unwrap().len(), &json["meshes"]), (5, &file.json["meshes"]));
}

#[test]
fn numbers_keep_every_digit() {
    let folder = tempfile::tempdir().unwrap();
    let digits = "123456789012345678901234567890.10";
    let path = write(
        folder.path(),
        "a.gltf",
        scene().text().replace("\"cost\":7", &format!("\"cost\":{digits}")).as_bytes(),
    );
    save_occluders(&import::load(&path).unwrap(), &path, &[]).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().contains(digits));
    reopens_to(&path, &[]);
}

#[test]
fn a_glb_keeps_its_compressed_data_in_either_form() {
    let folder = tempfile::tempdir().unwrap();
    let boxes = [OccluderBox::new(Vec3::X, Quat::IDENTITY, Vec3::ONE)];
    let original = import::load(fixture("meshopt-jpeg.glb")).unwrap();
    for (name, start) in [("a.GLB", b'g'), ("a.gltf", b'{'), ("a", b'g')] {
        let copy = folder.path().join(name);
        save_occluders(&original, &copy, &boxes).unwrap();
        reopens_to(&copy, &boxes);
        assert_eq!(std::fs::read(&copy).unwrap()[0], start);
        assert_eq!(import::load(&copy).unwrap().primitives[0].mesh, original.primitives[0].mesh);
    }
}

#[test]
fn a_refused_save_leaves_the_destination_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let copy = write(folder.path(), "copy.glb", b"old");
    for bad in [
        OccluderBox::new(Vec3::NAN, Quat::IDENTITY, Vec3::ONE),
        OccluderBox::new(Vec3::X, Quat::IDENTITY, -Vec3::ONE),
    ] {
        refused(
            save_occluders(&import::load(fixture("markup.glb")).unwrap(), &copy, &[bad]),
            ErrorKind::Invalid,
            &["box 0"],
        );
    }
    assert_eq!(std::fs::read(copy).unwrap(), b"old");
}
