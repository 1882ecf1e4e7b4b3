//! Files as people save them, and what their URIs may reach.

use occlux::import::{self, ErrorKind};
use serde_json::json;

use crate::file::{CORNERS, File, corners, png, refused, warns, write};

fn with_buffer(uri: &str) -> File {
    File::triangle().with("/buffers/0/uri", json!(uri))
}

#[test]
fn names_may_be_encoded_or_not_and_use_backslashes() {
    let folder = tempfile::tempdir().unwrap();
    for (uri, name) in [
        ("my%20mesh.bin", "scene/my mesh.bin"),
        ("ü ❤.bin", "scene/ü ❤.bin"),
        ("%C3%A9.bin", "scene/é.bin"),
        ("100%41.bin", "scene/100%41.bin"),
        (".\\data\\mesh.bin", "scene/data/mesh.bin"),
        ("../scene/round.bin", "scene/round.bin"),
    ] {
        write(folder.path(), name, &File::triangle().bin);
        let model = import::load(with_buffer(uri).write(folder.path(), "scene/A.GLTF")).unwrap();
        assert_eq!(corners(&model), CORNERS, "{uri}");
    }
}

#[test]
fn a_byte_order_mark_and_other_encodings_give_the_same_scene() {
    let text = File::triangle().with("/nodes/0/name", json!("é")).text();
    let marked = format!("\u{feff}\r\n{text}\r\n");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = text.chars().map(|c| c as u8).collect();
    for (bytes, name) in [(marked.into_bytes(), "é"), (utf16, "é"), (latin1, "\u{fffd}")] {
        let model = import::from_bytes(&bytes, None).unwrap();
        assert_eq!((corners(&model), model.name(0)), (CORNERS.into(), name));
    }
}

#[test]
fn a_buffer_that_is_missing_short_or_a_pointer_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let scene = with_buffer("mesh.bin").write(folder.path(), "scene.gltf");
    let not_found = ErrorKind::Io(std::io::ErrorKind::NotFound);
    refused(import::load(&scene), not_found, &["scene.gltf", "buffers[0]", "mesh.bin"]);
    write(folder.path(), "mesh.bin", &[0; 10]);
    refused(import::load(&scene), ErrorKind::Invalid, &["mesh.bin is truncated"]);
    write(folder.path(), "mesh.bin", b"version https://git-lfs.github.com/spec/v1\n");
    refused(import::load(&scene), ErrorKind::Invalid, &["mesh.bin", "Git LFS"]);
}

#[test]
fn a_missing_image_is_only_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let scene = File::triangle().textured("wood.png").write(folder.path(), "scene.gltf");
    warns(&import::load(&scene).unwrap(), &["images[0]", "wood.png"]);
    write(folder.path(), "wood.png", &png(&[[9; 4]]));
    assert_eq!(import::load(&scene).unwrap().materials[0].texture.as_ref().unwrap().image.rgba, [9; 4]);
}

#[test]
fn bytes_open_files_only_when_given_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "mesh.bin", &File::triangle().bin);
    with_buffer("mesh.bin").is_refused(ErrorKind::Unsupported, &["no folder"]);
    assert_eq!(
        corners(&import::from_bytes(with_buffer("mesh.bin").text().as_bytes(), Some(folder.path())).unwrap()),
        CORNERS
    );
}

/// Each URI leads to this test's own server or file.
#[test]
#[cfg(unix)]
fn the_network_and_special_files_are_never_opened() {
    let folder = tempfile::tempdir().unwrap();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let share = format!("/{}", write(folder.path(), "mesh.bin", &File::triangle().bin).display());
    let _socket = std::os::unix::net::UnixListener::bind(folder.path().join("socket")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
    std::os::unix::fs::symlink("pipe", folder.path().join("link")).unwrap();
    for (uri, cause) in [
        (&*format!("http://{}/mesh.bin", server.local_addr().unwrap()), "never the network"),
        (&share, "never the network"),
        (&share.replace('/', "%5C"), "never the network"),
        ("socket", "not an ordinary file"),
        ("pipe", "not an ordinary file"),
        ("link", "not an ordinary file"),
    ] {
        refused(
            import::load(with_buffer(uri).write(folder.path(), "a.gltf")),
            ErrorKind::Unsupported,
            &[cause],
        );
        warns(
            &import::load(File::triangle().textured(uri).write(folder.path(), "b.gltf")).unwrap(),
            &[cause],
        );
    }
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}
