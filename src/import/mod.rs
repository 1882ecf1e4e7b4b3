//! Reads and writes files: glTF scenes with their markup, and camera paths.
//!
//! A file is never trusted. Each count is held to a limit before memory is taken for it, URIs reach
//! only ordinary local files, and every error names the file, the place and the cause. Every write
//! is atomic. `docs/formats.md` lists what is read, the markup and the limits.
//!
//! ```no_run
//! let model = occlux::import::load("castle.glb")?;
//! for warning in &model.warnings {
//!     eprintln!("{warning}");
//! }
//! println!("{} instances", model.placements.len());
//! # Ok::<(), occlux::import::ImportError>(())
//! ```

pub(crate) mod accessor;
pub(crate) mod atomic;
mod buffers;
pub(crate) mod container;
pub(crate) mod document;
mod draco;
pub(crate) mod error;
mod escape;
pub(crate) mod hierarchy;
mod instancing;
pub(crate) mod limits;
pub(crate) mod markup;
mod material;
mod meshes;
mod meshopt;
mod numbers;
mod optimize;
pub(crate) mod path;
pub(crate) mod primitive;
mod scene;
pub(crate) mod schema;
pub(crate) mod texture;
pub(crate) mod uri;

use std::path::Path;

pub use atomic::write_atomically;
pub use error::{ErrorKind, ImportError};
pub use escape::escaped;
pub use path::{parse_path, read_path, write_path};

pub use crate::export::glb::export;
pub use crate::export::save::{OccluderBox, save_occluders};

use crate::model::Model;
use buffers::Buffers;
use container::Container;

/// Reads the default scene of a `.gltf` or `.glb` file. What had to be left out or stood in for,
/// such as a missing texture, is in [`Model::warnings`].
///
/// # Errors
/// If the file or a buffer cannot be read, is damaged, passes a limit, has markup of the wrong form
/// or requires an unknown extension.
pub fn load(path: impl AsRef<Path>) -> Result<Model, ImportError> {
    load_with_progress(path, &mut |_| {})
}

/// Like [`load`], and tells `progress` the share done, which rises from 0 to 1.
///
/// # Errors
/// As [`load`].
pub fn load_with_progress(
    path: impl AsRef<Path>,
    progress: &mut dyn FnMut(f32),
) -> Result<Model, ImportError> {
    let path = path.as_ref();
    progress(0.0);
    uri::read_file(path, None)
        .and_then(|bytes| read(&bytes, Some(uri::folder_of(path)), progress))
        .map_err(|fault| fault.in_file(Some(path)))
}

/// Like [`load`], from a file's contents. Its URIs are resolved from `folder`; with `None`, no file
/// is ever opened.
///
/// # Errors
/// As [`load`].
pub fn from_bytes(bytes: &[u8], folder: Option<&Path>) -> Result<Model, ImportError> {
    read(bytes, folder, &mut |_| {}).map_err(|fault| fault.in_file(None))
}

fn read(bytes: &[u8], folder: Option<&Path>, progress: &mut dyn FnMut(f32)) -> error::Result<Model> {
    /// A rough share of the time that goes on reading the file and its JSON.
    const PARSED: f32 = 0.25;
    let container = Container::split(bytes)?;
    let document = document::parse(&container)?;
    progress(PARSED);
    let buffers = Buffers::new(&document, container.bin(), folder);
    let model = scene::build(&buffers, &mut |share| progress(PARSED + (1.0 - PARSED) * share))?;
    progress(1.0);
    Ok(model)
}
