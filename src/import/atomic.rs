//! Writing a file so that it is either whole or as it was.

use std::path::Path;

use super::error::{At, ImportError, Result, refuse};
#[cfg(target_family = "wasm")]
use super::files::write;
use super::sandbox::resolved;

/// Writes a file whole or not at all: the bytes go to a temporary file beside it, are synced, and
/// then take its name. An existing file keeps its permissions, and a symbolic link is followed.
///
/// # Errors
/// If the file cannot be written, as on a full disk, or is read-only or not an ordinary file. The
/// old contents are then untouched and the temporary file is gone.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), ImportError> {
    let path = path.as_ref();
    write(path, bytes).at("cannot write it").map_err(|fault| fault.in_file(Some(path)))
}

/// Refuses a destination that is one of a scene's files, under any name.
pub(crate) fn refuse_to_replace(
    destination: &Path,
    files: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let destination = resolved(destination);
    if files.into_iter().any(|file| resolved(file.as_ref()) == destination) {
        refuse!("the scene uses this file, so it is not written over");
    }
    Ok(())
}

#[cfg(not(target_family = "wasm"))]
fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    use std::io::Write;

    use super::error::Fault;
    use super::uri::folder_of;

    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let old = std::fs::metadata(&path).ok();
    // A rename would replace these, where an ordinary write would not.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(Fault::unsupported("it is not an ordinary file"));
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(std::io::Error::new(std::io::ErrorKind::PermissionDenied, "it is read-only").into());
    }
    // Opened here, because tempfile's own files are private to their owner.
    let create = |name: &Path| std::fs::File::create_new(name);
    let mut file =
        tempfile::Builder::new().prefix(".occlux-").suffix(".tmp").make_in(folder_of(&path), create)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map_err(|error| error.error)?;
    Ok(())
}
