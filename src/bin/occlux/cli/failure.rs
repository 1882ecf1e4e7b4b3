//! Why the program stops, and with which status.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use occlux::import::escaped;

/// The exit status when `check` finds faults or `compare` finds wrong pixels.
pub const FOUND_FAULTS: u8 = 1;
const BAD_INPUT: u8 = 2;
const NO_DEVICE: u8 = 3;

#[derive(Debug)]
pub struct Failure {
    pub status: u8,
    message: String,
    /// The files outside its folder that a scene was refused for naming.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer asks about them"))]
    pub outside_files: Vec<PathBuf>,
}

impl Failure {
    pub fn input(message: impl Display) -> Self {
        Self { status: BAD_INPUT, message: message.to_string(), outside_files: Vec::new() }
    }

    pub fn in_file(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::input(format!("{}: {cause}", path.as_ref().display()))
    }

    pub fn device(message: impl Display) -> Self {
        Self { status: NO_DEVICE, message: message.to_string(), outside_files: Vec::new() }
    }

    /// Names the scene, unless the device is at fault.
    pub fn about(self, scene: &str) -> Self {
        if self.status == BAD_INPUT { Self::in_file(scene, self) } else { self }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&escaped(&self.message))
    }
}

impl From<occlux::Error> for Failure {
    fn from(error: occlux::Error) -> Self {
        use occlux::Error::{Device, Lost, NoAdapter};
        if matches!(error, NoAdapter | Device(_) | Lost(_)) {
            Self::device(error)
        } else {
            Self::input(error)
        }
    }
}

impl From<occlux::import::ImportError> for Failure {
    fn from(error: occlux::import::ImportError) -> Self {
        Self { outside_files: error.outside_files().to_vec(), ..Self::input(error) }
    }
}
