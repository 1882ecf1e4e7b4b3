//! The files that a host supplies in a browser, which has none of its own.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use crate::import::error::Result;

/// What every path means in a browser: usually the files that the user chose, and downloads. The paths
/// that it is given start with `/`, and hold no `.` or `..`.
pub trait FileSystem {
    /// A file's size in bytes, and its contents.
    ///
    /// # Errors
    /// If there is no such file.
    fn open(&self, path: &Path) -> io::Result<(u64, Box<dyn Read>)>;

    /// Takes a whole file.
    ///
    /// # Errors
    /// If it cannot be kept.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
}

thread_local!(static FILES: RefCell<Option<Rc<dyn FileSystem>>> = RefCell::default());

/// Lets the functions of this module that take a path work in a browser. Without it only
/// [`from_bytes`](crate::import::from_bytes) does, and only for a scene that is one file.
pub fn set_file_system(files: impl FileSystem + 'static) {
    FILES.set(Some(Rc::new(files)));
}

fn files() -> io::Result<Rc<dyn FileSystem>> {
    let missing = || io::Error::other("a browser has no files until `import::set_file_system` is called");
    FILES.with_borrow(Clone::clone).ok_or_else(missing)
}

pub(crate) fn size(path: &Path) -> Result<u64> {
    Ok(files()?.open(&canonical(path)?)?.0)
}

pub(crate) fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(files()?.open(&canonical(path)?)?.1)
}

pub(crate) fn exists(path: &Path) -> bool {
    size(path).is_ok()
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(files()?.write(&canonical(path)?, bytes)?)
}

/// A host's files have folders only in their paths.
pub(crate) fn create_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    let mut whole = PathBuf::from("/");
    for part in path.components() {
        match part {
            Component::Normal(name) => whole.push(name),
            Component::ParentDir => _ = whole.pop(),
            _ => {}
        }
    }
    Ok(whole)
}
