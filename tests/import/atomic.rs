//! A written file is whole or as it was, with nothing left beside it.

use occlux::import::{ErrorKind, write_atomically};

use crate::file::{refused, write};

#[test]
fn a_file_is_replaced_and_nothing_else_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "a", b"a longer, older text");
    write_atomically(&path, b"new").unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"new");
    let not_found = ErrorKind::Io(std::io::ErrorKind::NotFound);
    refused(write_atomically(folder.path().join("gone/b"), b""), not_found, &["gone", "cannot write"]);
    refused(write_atomically(folder.path(), b""), ErrorKind::Unsupported, &["not an ordinary file"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn permissions_and_links_are_as_after_an_ordinary_write() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (plain, new, link) =
        (write(folder.path(), "plain", b""), folder.path().join("new"), folder.path().join("link"));
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    write_atomically(&new, b"").unwrap();
    assert_eq!(mode(&new), mode(&plain));

    std::fs::set_permissions(&plain, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&plain, &link).unwrap();
    write_atomically(&link, b"new").unwrap();
    assert!(link.is_symlink() && mode(&plain) == 0o640 && std::fs::read(&plain).unwrap() == b"new");

    std::fs::set_permissions(&plain, PermissionsExt::from_mode(0o440)).unwrap();
    refused(
        write_atomically(&plain, b""),
        ErrorKind::Io(std::io::ErrorKind::PermissionDenied),
        &["read-only"],
    );
}

/// A limit on file size fails a write part way, as a full disk does. It holds for a whole process,
/// so the test runs itself again under one.
#[test]
#[cfg(unix)]
fn a_write_that_fails_part_way_keeps_the_old_file() {
    const TARGET: &str = "OCCLUX_TEST_LIMITED_FILE";
    if let Some(path) = std::env::var_os(TARGET) {
        let too_large = ErrorKind::Io(std::io::ErrorKind::FileTooLarge);
        return refused(write_atomically(path, &vec![0; 1 << 20]), too_large, &["cannot write"]);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "a", b"old");
    let run = std::process::Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" fails_part_way"])
        .arg(std::env::current_exe().unwrap())
        .env(TARGET, &path)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains("ok. 1 passed"), "{run:?}");
    assert_eq!(
        (std::fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()),
        (b"old".into(), 1)
    );
}
