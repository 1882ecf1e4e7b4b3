//! Saving after the scene's file has changed: the edits are kept, and so is all that the newer file has.

use std::path::PathBuf;

use occlux::glam::{Quat, Vec3};
use occlux::import::{self, ErrorKind, OccluderBox, save_occluders};
use occlux::model::Model;
use serde_json::json;
use tempfile::TempDir;

use crate::file::{File, refused};
use crate::save::reopens_to;

fn box_at(x: f32) -> OccluderBox {
    OccluderBox::new(Vec3::X * x, Quat::IDENTITY, Vec3::ONE)
}

/// Writes the level as an exporter would, with a box at each of these places and then a triangle.
fn export(folder: &TempDir, places: &[f32]) -> PathBuf {
    let boxes =
        places.iter().map(|x| json!({ "translation": [x, 0, 0], "extras": { "occluder": [1, 1, 1] } }));
    let nodes = boxes.chain([json!({ "mesh": 0 })]).collect();
    File::triangle().with("/nodes", nodes).with("/scenes", json!([])).write(folder.path(), "level.gltf")
}

fn opened(places: &[f32]) -> (TempDir, Model, Vec<OccluderBox>) {
    let folder = TempDir::new().unwrap();
    let model = import::load(export(&folder, places)).unwrap();
    let boxes = OccluderBox::all_in(&model);
    (folder, model, boxes)
}

#[test]
fn the_edits_are_applied_to_the_newer_file_however_its_nodes_are_numbered() {
    let (folder, model, mut boxes) = opened(&[10.0, 20.0, 30.0, 40.0]);
    boxes[0].position.x = 11.0;
    boxes.remove(1);
    boxes.push(box_at(50.0));
    // The exporter has added the box at 60, removed the one at 40 and turned the order round.
    export(&folder, &[60.0, 30.0, 20.0, 10.0]);
    let copy = folder.path().join("copy.gltf");
    let warnings = save_occluders(&model, &copy, &boxes).unwrap();
    assert!(warnings.len() == 1 && warnings[0].contains("has changed since it was opened"), "{warnings:?}");
    assert_eq!(reopens_to(&copy, &[60.0, 30.0, 11.0, 50.0].map(box_at)), [0, 1, 3, 5]);
}

#[test]
fn a_box_that_both_sides_changed_is_kept_both_ways_with_a_warning() {
    let (folder, model, mut boxes) = opened(&[10.0]);
    boxes[0].position.x = 11.0;
    let level = export(&folder, &[12.0]);
    assert!(save_occluders(&model, &level, &boxes).unwrap()[1].contains("both versions are kept"));
    reopens_to(&level, &[11.0, 12.0].map(box_at));
}

#[test]
fn saving_over_the_source_again_and_again_leaves_exactly_the_editors_boxes() {
    let (folder, model, first) = opened(&[10.0]);
    let (level, old) = (folder.path().join("level.gltf"), first[0].clone());
    for boxes in [vec![old.clone(), box_at(20.0)], vec![box_at(21.0)], vec![old, box_at(21.0)], vec![]] {
        assert_eq!(save_occluders(&model, &level, &boxes).unwrap(), [""; 0]);
        reopens_to(&level, &boxes);
    }
}

#[test]
fn edits_are_saved_when_the_source_is_gone_or_half_written_but_replace_no_better_copy() {
    for is_gone in [false, true] {
        let (folder, model, mut boxes) = opened(&[10.0]);
        let [level, copy] = ["level.gltf", "copy.gltf"].map(|name| folder.path().join(name));
        if is_gone { std::fs::remove_file(level) } else { std::fs::write(level, "{\"asset\":") }.unwrap();
        boxes.push(box_at(20.0));
        assert!(save_occluders(&model, &copy, &boxes).unwrap()[0].contains("cannot be read"));
        reopens_to(&copy, &boxes);
        assert_eq!(import::load(&copy).unwrap().triangles(), 1);

        let kind = if is_gone { ErrorKind::Io(std::io::ErrorKind::NotFound) } else { ErrorKind::Invalid };
        refused(save_occluders(&model, &copy, &[]), kind, &["level.gltf", "no longer be read"]);
        reopens_to(&copy, &boxes);
    }
}
