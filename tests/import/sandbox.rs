//! A scene opens only files under its own folder, unless its user allows more.
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use occlux::import::{self, ErrorKind, LoadOptions};
use serde_json::json;
use tempfile::TempDir;

use crate::file::{CORNERS, File, corners, png, refused, warns, write};

/// `scene/` beside `scene-private/`, which holds `secret`, and every way to name that from the first.
fn neighbours(secret: &[u8]) -> (TempDir, PathBuf, Vec<String>) {
    let folder = TempDir::new().unwrap();
    let file = write(folder.path(), "scene-private/secret", secret).canonicalize().unwrap();
    write(folder.path(), "scene/maps/own", b"");
    symlink(&file, folder.path().join("scene/link")).unwrap();
    symlink("../scene-private", folder.path().join("scene/folder")).unwrap();
    let relative = [
        "../scene-private/secret",
        "..\\scene-private\\secret",
        "%2e%2e%2fscene-private%2fsecret",
        "maps/../../scene-private/secret",
        "link",
        "folder/secret",
        "folder/../scene-private/secret",
    ];
    let uris = relative.map(String::from).into_iter().chain([file.display().to_string()]).collect();
    (folder, file, uris)
}

fn allowing(assets: &Path) -> LoadOptions {
    let mut options = LoadOptions::default();
    options.assets.push(assets.to_owned());
    options
}

#[test]
fn an_image_outside_is_a_warning_until_its_folder_is_allowed() {
    let (folder, secret, uris) = neighbours(&png(&[[9; 4]]));
    for uri in uris {
        let file = File::triangle().textured(&uri);
        let scene = file.write(folder.path(), "scene/a.gltf");
        let from_bytes = import::from_bytes(file.text().as_bytes(), scene.parent()).unwrap();
        for model in [import::load(&scene).unwrap(), from_bytes] {
            warns(&model, &["images[0]", &uri, "outside the scene's folder", "--assets"]);
            assert!(model.materials[0].texture.is_none(), "{uri}");
            assert_eq!(model.outside_files(), std::slice::from_ref(&secret));
        }
        let model = allowing(secret.parent().unwrap()).load(&scene, &mut |_| {}).unwrap();
        assert_eq!(model.materials[0].texture.as_ref().unwrap().image.rgba, [9; 4]);
        assert!(model.warnings.is_empty() && model.outside_files().is_empty());
    }
}

#[test]
fn a_buffer_outside_is_an_error_until_it_is_allowed() {
    let (folder, secret, uris) = neighbours(&File::triangle().bin);
    for uri in uris {
        let scene = File::triangle().with("/buffers/0/uri", json!(uri)).write(folder.path(), "scene/a.gltf");
        refused(import::load(&scene), ErrorKind::Outside, &["a.gltf", &uri, "--assets"]);
        assert_eq!(import::load(&scene).unwrap_err().outside_files(), std::slice::from_ref(&secret));
        let elsewhere = allowing(&folder.path().join("scene/maps")).load(&scene, &mut |_| {});
        refused(elsewhere, ErrorKind::Outside, &[]);
        assert_eq!(corners(&allowing(&secret).load(&scene, &mut |_| {}).unwrap()), CORNERS);
    }
}

#[test]
fn a_refusal_does_not_tell_whether_the_file_exists() {
    let (folder, ..) = neighbours(b"");
    for start in ["../scene-private", "folder"] {
        let [there, missing] = ["secret", "absent"].map(|name| {
            let scene =
                File::triangle().textured(&format!("{start}/{name}")).write(folder.path(), "scene/a.gltf");
            import::load(scene).unwrap().warnings[0].replace(name, "")
        });
        assert_eq!(there, missing);
    }
}

#[test]
fn a_missing_folder_on_the_way_does_not_lead_past_a_link() {
    let (folder, ..) = neighbours(&png(&[[9; 4]]));
    let scene = File::triangle().textured("gone/../link").write(folder.path(), "scene/a.gltf");
    assert!(import::load(scene).unwrap().materials[0].texture.is_none());
}

#[test]
fn links_that_stay_inside_and_links_to_the_scene_work() {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "scene/data/mesh.bin", &File::triangle().bin);
    File::triangle().with("/buffers/0/uri", json!("mesh.bin")).write(folder.path(), "scene/a.gltf");
    for (target, link) in
        [("data/mesh.bin", "scene/mesh.bin"), ("scene", "alias"), ("../scene/a.gltf", "links/a.gltf")]
    {
        std::fs::create_dir_all(folder.path().join(link).parent().unwrap()).unwrap();
        symlink(target, folder.path().join(link)).unwrap();
    }
    for name in ["scene/a.gltf", "alias/a.gltf", "links/a.gltf"] {
        assert_eq!(corners(&import::load(folder.path().join(name)).unwrap()), CORNERS, "{name}");
    }
    let missing = allowing(&folder.path().join("gone")).load(folder.path().join("scene/a.gltf"), &mut |_| {});
    refused(missing, ErrorKind::Io(std::io::ErrorKind::NotFound), &["assets", "gone"]);
}
