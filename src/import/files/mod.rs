//! Where paths lead: to the disk, or in a browser to files that the host supplies.

#[cfg(not(target_family = "wasm"))]
mod disk;
#[cfg(target_family = "wasm")]
mod hosted;

#[cfg(not(target_family = "wasm"))]
pub(crate) use disk::{canonical, create_folder, exists, open, size};
#[cfg(target_family = "wasm")]
pub use hosted::{FileSystem, set_file_system};
#[cfg(target_family = "wasm")]
pub(crate) use hosted::{canonical, create_folder, exists, open, size, write};
