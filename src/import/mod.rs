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
mod animation;
pub(crate) mod atomic;
mod attempt;
mod buffers;
mod camera;
pub(crate) mod container;
mod deformation;
pub(crate) mod document;
mod draco;
pub(crate) mod error;
mod escape;
mod fallback;
pub(crate) mod files;
pub(crate) mod hierarchy;
mod instancing;
mod ktx2;
mod lights;
pub(crate) mod limits;
mod loose_rooms;
pub(crate) mod markup;
mod material;
mod meshes;
mod meshopt;
pub(crate) mod numbers;
mod optimize;
mod origin;
mod other_formats;
pub(crate) mod path;
mod pixels;
pub(crate) mod primitive;
mod rig;
mod scene;
pub(crate) mod schema;
pub(crate) mod switched_off;
pub(crate) mod texture;
pub(crate) mod uri;

use std::path::Path;

pub use atomic::write_atomically;
pub use error::{ErrorKind, ImportError};
pub use escape::escaped;
#[cfg(target_family = "wasm")]
pub use files::{FileSystem, set_file_system};
pub use path::{parse_path, read_path, read_path_relative, write_path, write_path_relative};

pub use crate::export::glb::export;
pub use crate::export::save::{OccluderBox, save_occluders, save_occluders_relative};

use crate::model::Model;
use buffers::Buffers;
use container::Container;
use scene::Built;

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
    LoadOptions::default().load(path, progress)
}

/// Like [`load`], from a file's contents. Its URIs are resolved from `folder`; with `None`, no file
/// is ever opened.
///
/// # Errors
/// As [`load`].
pub fn from_bytes(bytes: &[u8], folder: Option<&Path>) -> Result<Model, ImportError> {
    LoadOptions::default().read(bytes, folder)
}

/// How to read a scene. The defaults are those of [`load`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Measure a scene that lies far from its file's origin, as map and Earth-centred ones do, from a
    /// point within it: [`Model::origin`]. Without this, positions 5,400 km out are rounded to half a
    /// metre. A scene near the origin is the same either way.
    pub near_origin: bool,
}

impl LoadOptions {
    /// [`load_with_progress`] with these options.
    ///
    /// # Errors
    /// As [`load`].
    pub fn load(&self, path: impl AsRef<Path>, progress: &mut dyn FnMut(f32)) -> Result<Model, ImportError> {
        /// A rough share of the time that goes on all but the images inside the file.
        const BUILT: f32 = 0.7;
        let path = path.as_ref();
        progress(0.0);
        let mut load = || {
            let (bytes, folder) = (uri::read_file(path, None)?, Some(uri::folder_of(path)));
            let mut built = self.build(&bytes, folder, true, &mut |share| progress(BUILT * share))?;
            let (images, rest) =
                (std::mem::take(&mut built.deferred), &mut |share| progress(BUILT + (1.0 - BUILT) * share));
            pixels::decode_deferred(bytes, images, &mut built.model, &mut built.warnings, rest)?;
            progress(1.0);
            Ok(built.finish())
        };
        load().map_err(|fault: error::Fault| fault.in_file(Some(path)))
    }

    /// [`from_bytes`] with these options.
    ///
    /// # Errors
    /// As [`load`].
    pub fn read(&self, bytes: &[u8], folder: Option<&Path>) -> Result<Model, ImportError> {
        self.build(bytes, folder, false, &mut |_| {}).map(Built::finish).map_err(|fault| fault.in_file(None))
    }

    fn build(
        &self,
        bytes: &[u8],
        folder: Option<&Path>,
        defers_images: bool,
        progress: &mut dyn FnMut(f32),
    ) -> error::Result<Built> {
        /// A rough share of the time that goes on reading the file and its JSON.
        const PARSED: f32 = 0.25;
        let container = Container::split(bytes)?;
        let document = document::parse(&container)?;
        progress(PARSED);
        let buffers = Buffers::new(&document, container.bin(), folder);
        let rest = &mut |share| progress(PARSED + (1.0 - PARSED) * share);
        scene::build(&buffers, defers_images.then_some(bytes), self.near_origin, rest)
    }
}
