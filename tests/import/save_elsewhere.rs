//! A copy that is saved in another folder takes its files with it, and no save replaces one of them.

use std::fs;

use occlux::glam::Vec3;
use occlux::import::{self, ErrorKind, LoadOptions, save_occluders};
use occlux::model::{Model, Pose};
use serde_json::json;
use tempfile::TempDir;

use crate::file::{CORNERS, File, corners, png, refused, write};

/// A scene with a buffer beside it, and its image in `textures/`, which is outside its folder.
fn level(is_allowed: bool) -> (TempDir, Model) {
    let folder = TempDir::new().unwrap();
    let file =
        File::triangle().textured("..\\textures\\wood%20é.png").with("/buffers/0/uri", json!("mesh.bin"));
    write(folder.path(), "my scenes/mesh.bin", &file.bin);
    write(folder.path(), "textures/wood é.png", &png(&[[9; 4]]));
    let mut options = LoadOptions::default();
    options.assets.extend(is_allowed.then(|| folder.path().join("textures")));
    let model = options.load(file.write(folder.path(), "my scenes/a.gltf"), &mut |_| {}).unwrap();
    (folder, model)
}

#[track_caller]
fn assert_whole(model: &Model) {
    assert_eq!((corners(model), &model.warnings[..]), (CORNERS.into(), &[][..]));
    assert_eq!(model.materials[0].texture.as_ref().unwrap().image.rgba, [9; 4]);
}

#[test]
fn a_copy_opens_after_the_original_is_gone_and_replaces_nothing() {
    for name in ["b.gltf", "b.glb"] {
        let ((folder, model), away) = (level(true), TempDir::new().unwrap());
        let other = write(away.path(), "b-files/mesh.bin", b"of another scene");
        for _ in 0..2 {
            assert_eq!(save_occluders(&model, away.path().join(name), &[]).unwrap(), [""; 0]);
        }
        drop(folder);
        assert_whole(&import::load(away.path().join(name)).unwrap());
        assert_eq!(fs::read(other).unwrap(), b"of another scene");
        assert_eq!(fs::read_dir(away.path().join("b-files")).unwrap().count(), 3);
    }
}

#[test]
fn a_copy_beside_the_original_shares_its_files() {
    let (folder, model) = level(true);
    save_occluders(&model, folder.path().join("my scenes/b.gltf"), &[]).unwrap();
    assert_eq!(fs::read_dir(folder.path().join("my scenes")).unwrap().count(), 3);
}

#[test]
fn a_file_that_the_scene_may_not_open_is_not_copied() {
    let ((_folder, model), away) = (level(false), TempDir::new().unwrap());
    let warnings = save_occluders(&model, away.path().join("b.gltf"), &[]).unwrap();
    assert!(warnings[0].contains("were not copied"), "{warnings:?}");
    assert_eq!(fs::read_dir(away.path().join("b-files")).unwrap().count(), 1);
    assert!(import::load(away.path().join("b.gltf")).unwrap().materials[0].texture.is_none());
}

#[test]
#[cfg(unix)]
fn a_save_through_a_link_opens_by_either_name() {
    let (folder, model) = level(true);
    let (real, link) =
        (write(folder.path(), "far/away/b.gltf", b"old"), folder.path().join("my scenes/b.gltf"));
    std::os::unix::fs::symlink(&real, &link).unwrap();
    save_occluders(&model, &link, &[]).unwrap();
    [real, link].iter().for_each(|name| assert_whole(&import::load(name).unwrap()));
}

#[test]
fn nothing_is_written_over_a_buffer_or_an_image_of_the_scene() {
    let (folder, model) = level(false);
    for name in ["my scenes/mesh.bin", "my scenes/../textures/wood é.png"] {
        let file = folder.path().join(name);
        let (before, words) = (fs::read(&file).unwrap(), ["the scene uses this file"]);
        refused(save_occluders(&model, &file, &[]), ErrorKind::Invalid, &words);
        refused(import::export(&model, &file), ErrorKind::Invalid, &words);
        let pose = Pose { eye: Vec3::X, target: Vec3::Y };
        refused(import::write_path(&file, &[pose], &model), ErrorKind::Invalid, &words);
        assert_eq!(fs::read(&file).unwrap(), before);
    }
}
