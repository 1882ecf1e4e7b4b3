//! Camera paths: one pose a line, as six numbers.

use std::io::Read;
use std::path::Path;

use glam::DVec3;

use super::atomic::{refuse_to_replace, write_atomically};
use super::error::{ImportError, Result};
use super::limits::PATH_BYTES;
use super::numbers::Coordinate;
use super::path_text::parse;
use crate::model::{Model, Pose};

/// Reads a camera path for a model from a file. See [`parse_path`] for its form.
///
/// # Errors
/// If the file cannot be read, or as [`parse_path`].
pub fn read_path(path: impl AsRef<Path>, model: &Model) -> Result<Vec<Pose>, ImportError> {
    let read = || {
        // A pipe is welcome here: the user named it, and a script may be making the path.
        let mut bytes = Vec::new();
        super::files::open(path.as_ref())?.take(PATH_BYTES.most() + 1).read_to_end(&mut bytes)?;
        parse(&bytes, model.origin)
    };
    read().map_err(|fault| fault.in_file(Some(path.as_ref())))
}

/// Reads a camera path from text: one pose a line, as `eye_x eye_y eye_z target_x target_y target_z`.
/// The text is in the coordinates of the scene's file, and the poses are in the model's.
///
/// Spaces, tabs, commas or semicolons part the numbers. Blank lines, `#` comments and a header are
/// skipped, and a header that names the six columns may put them in any order among others.
///
/// ```
/// let model = occlux::model::Model::default();
/// let poses = occlux::import::parse_path("0, 1.7, 5, 0, 1.7, 0  # the door", &model)?;
/// assert_eq!(poses[0].eye.y, 1.7);
/// # Ok::<(), occlux::import::ImportError>(())
/// ```
///
/// # Errors
/// If there is no pose, a line is not six finite numbers, an eye is at its target, or a comma could
/// be read two ways.
pub fn parse_path(text: impl AsRef<[u8]>, model: &Model) -> Result<Vec<Pose>, ImportError> {
    parse(text.as_ref(), model.origin).map_err(|fault| fault.in_file(None))
}

/// Writes a model's poses as a camera path, atomically. The path is in the coordinates of the scene's file,
/// with the digits that read back to the same poses.
///
/// # Errors
/// If the path could not be read back, or the file cannot be written or is one that the scene uses.
pub fn write_path(path: impl AsRef<Path>, poses: &[Pose], model: &Model) -> Result<(), ImportError> {
    let line = |&pose| numbers_of(pose, model.origin).map(|number| number.to_string()).join(" ") + "\n";
    let (path, text) = (path.as_ref(), poses.iter().map(line).collect::<String>());
    refuse_to_replace(path, model.files())
        .and_then(|()| parse(text.as_bytes(), model.origin))
        .map_err(|fault| fault.in_file(Some(path)))?;
    write_atomically(path, text.as_bytes())
}

/// A pose as a file holds it.
pub(crate) fn numbers_of(Pose { eye, target }: Pose, origin: DVec3) -> [Coordinate; 6] {
    std::array::from_fn(|k| Coordinate::new([eye, target][k / 3][k % 3], origin[k % 3]))
}
