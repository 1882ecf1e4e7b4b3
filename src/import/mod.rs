//! Reads and writes files: glTF scenes with their markup, and camera paths.
//!
//! A file is never trusted. Each count is held to a limit before memory is taken for it, a scene
//! opens only files under its own folder, and every error names the file, the place and the cause.
//! Every write is atomic. `docs/formats.md` lists what is read, the markup and the limits.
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
mod alpha;
mod animation;
pub(crate) mod atomic;
mod buffers;
mod camera;
mod census;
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
mod load;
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
pub(crate) mod path_text;
mod pixels;
pub(crate) mod primitive;
mod rig;
pub(crate) mod sandbox;
mod scene;
pub(crate) mod schema;
pub(crate) mod switched_off;
pub(crate) mod texture;
mod up;
pub(crate) mod uri;

pub use atomic::write_atomically;
pub use error::{ErrorKind, ImportError};
pub use escape::escaped;
#[cfg(target_family = "wasm")]
pub use files::{FileSystem, set_file_system};
pub use load::{LoadOptions, from_bytes, load, named_files};
pub use path::{parse_path, read_path, write_path};

// The writers only have their public paths here. Nothing in this folder uses them.
pub use crate::export::glb::export;
pub use crate::export::save::save_occluders;
pub use crate::model::occluder_box::OccluderBox;
