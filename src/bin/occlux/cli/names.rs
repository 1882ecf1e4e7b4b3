//! Names for the files that the program writes unasked.

use std::path::{Path, PathBuf};

/// A scene's name with no folder or extension.
pub fn stem(scene: impl AsRef<Path>) -> String {
    scene.as_ref().file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// `base.extension`, numbered if need be so that it is never a file that is already there.
pub fn unused_name(base: &str, extension: &str) -> PathBuf {
    let name = |n| if n == 1 { format!("{base}.{extension}") } else { format!("{base}-{n}.{extension}") };
    (1..).map(name).map(PathBuf::from).find(|name| !name.exists()).unwrap_or_default()
}
