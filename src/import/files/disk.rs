//! The operating system's files.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::import::error::{Fault, Result};

/// The size of an ordinary file. Ask this first, because merely opening a pipe or a device can block
/// or have effects.
pub(crate) fn size(path: &Path) -> Result<u64> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a device, pipe or socket" };
        return Err(Fault::unsupported(format_args!("it is {kind}, not an ordinary file")));
    }
    Ok(metadata.len())
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn exists(path: &Path) -> bool {
    path.exists()
}

pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}
