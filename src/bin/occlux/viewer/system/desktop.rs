//! Threads, the system's dialogs and its temporary folder.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use rfd::AsyncFileDialog;

/// Work that goes on beside the frames.
pub struct Task<T>(JoinHandle<T>);

impl<T: Send + 'static> Task<T> {
    pub fn start(work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        Self(std::thread::spawn(move || pollster::block_on(work())))
    }

    pub fn is_done(&self) -> bool {
        self.0.is_finished()
    }

    /// `None` if the work panicked.
    pub fn finish(self) -> Option<T> {
        self.0.join().ok()
    }
}

/// The viewer's own frames show it.
pub fn show_progress(_: &Path, _: f32) {}

pub fn choose_scene(current: Option<&Path>) -> Task<Option<PathBuf>> {
    let dialog =
        beside(current.unwrap_or("scene".as_ref())).add_filter("Camera paths", &super::PATH_EXTENSIONS);
    let chosen = dialog.set_title("Open a scene").pick_file();
    Task::start(async || Some(chosen.await?.path().to_owned()))
}

pub fn choose_destination(suggested: &Path) -> Task<Option<PathBuf>> {
    let dialog = beside(suggested).set_file_name(suggested.file_name().unwrap_or_default().to_string_lossy());
    let chosen = dialog.set_title("Save a copy with the occluders").save_file();
    let extension = suggested.extension().unwrap_or_default().to_owned();
    Task::start(async move || {
        let path = chosen.await?.path().to_owned();
        // The dialog has asked about replacing only the name that was typed.
        let completed = path.with_extension(extension);
        Some(if path.extension().is_none() && !completed.exists() { completed } else { path })
    })
}

fn beside(file: &Path) -> AsyncFileDialog {
    let folder = std::path::absolute(file).ok().and_then(|file| Some(file.parent()?.to_owned()));
    let dialog = AsyncFileDialog::new().add_filter("glTF scenes", &["glb", "gltf", "GLB", "GLTF"]);
    folder.into_iter().fold(dialog, AsyncFileDialog::set_directory)
}

/// Where a file can go when its own folder refuses it.
pub fn spare_folder() -> PathBuf {
    std::env::temp_dir()
}

/// A desktop has one set of files.
pub fn use_files(_: super::FileSet) {}
