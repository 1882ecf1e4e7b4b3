//! What the viewer needs of a desktop or a browser, besides a window.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;

#[cfg(target_family = "wasm")]
pub use browser::{Task, choose_destination, choose_scene, show_progress, spare_folder, use_files};
#[cfg(not(target_family = "wasm"))]
pub use desktop::{Task, choose_destination, choose_scene, show_progress, spare_folder, use_files};

/// The number of a set of files that the user chose together. In a browser, two sets may have files of the
/// same name.
pub type FileSet = u32;

/// Whether the user can say where a file goes. A browser decides that itself.
pub const NAMES_FILES: bool = !cfg!(target_family = "wasm");

/// Whether the viewer draws warnings and progress itself. A page shows them as text of its own, even while the viewer is busy.
pub const DRAWS_NOTICES: bool = !cfg!(target_family = "wasm");

/// The extensions of camera paths.
pub const PATH_EXTENSIONS: [&str; 4] = ["path", "txt", "csv", "tsv"];
