//! The files that a model was read from.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::Model;
use super::occluder_box::OccluderBox;

#[derive(Debug)]
pub(crate) struct Source {
    /// `None` for a scene that was given as bytes.
    pub file: Option<PathBuf>,
    /// Where it was allowed to open files, besides its own folder.
    pub assets: Vec<PathBuf>,
    /// Its buffers and images, with their links resolved.
    pub named: Vec<PathBuf>,
    /// Those of them that exist and that it was not allowed to open.
    pub outside: Vec<PathBuf>,
    /// What the file held when it was loaded, or when a save last replaced it.
    pub revision: Mutex<Revision>,
}

/// One version of a scene's file. A save compares it with the file, to tell the editor's changes from
/// those of another program.
#[derive(Debug)]
pub(crate) struct Revision {
    /// Of the JSON.
    pub checksum: u32,
    pub boxes: Vec<OccluderBox>,
}

impl Model {
    /// The scene's own file, and then every buffer and image file that it names. Do not write over these.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.source.iter().flat_map(|source| source.file.iter().chain(&source.named)).map(PathBuf::as_path)
    }

    /// The files that the scene names and was not allowed to open, because they are outside its folder. If
    /// the user agrees, load it again with these as its [`assets`](crate::import::LoadOptions::assets).
    pub fn outside_files(&self) -> &[PathBuf] {
        self.source.as_ref().map_or(&[], |source| &source.outside)
    }
}
