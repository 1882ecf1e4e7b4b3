//! Writes the boxes into a copy of the scene, when asked to and when the viewer fails.

use std::path::{Path, PathBuf};

use occlux::import;
use occlux::import::{ImportError, escaped};

use super::Editor;
use crate::cli::failure::Failure;
use crate::cli::names::{stem, unused_name};
use crate::cli::output;
use crate::cli::source::Source;
use crate::viewer::notices::Notices;
use crate::viewer::system;

/// An unused name beside the scene's file, or in the current folder for a built-in scene.
fn beside(source: &Source) -> PathBuf {
    in_folder(source, Path::new(&source.name).parent().unwrap_or("".as_ref()))
}

fn in_folder(source: &Source, folder: &Path) -> PathBuf {
    let stem = stem(&source.name);
    let base = folder.join(format!("{}-occluders", stem.strip_suffix("-occluders").unwrap_or(&stem)));
    let extension = Path::new(&source.name).extension().unwrap_or("glb".as_ref());
    unused_name(&base.to_string_lossy(), &extension.to_string_lossy())
}

impl Editor {
    /// Where the last save went, or else a name that no file has.
    pub fn destination(&self) -> PathBuf {
        self.saved_to.clone().unwrap_or_else(|| beside(&self.source))
    }

    pub fn save(&mut self, mut destination: PathBuf, notices: &mut Notices) -> Result<(), Failure> {
        let warnings = match self.write(&destination) {
            // The scene's file is gone or damaged, and what stands in for it may not replace a better copy.
            Err(error) if error.path().is_some_and(|file| self.source.model.files().next() == Some(file)) => {
                destination = in_folder(&self.source, destination.parent().unwrap_or("".as_ref()));
                self.write(&destination)
            }
            written => written,
        }?;
        self.boxes.mark_saved();
        notices.take_warning();
        notices.tell(format_args!("Saved {}", destination.display()));
        if !warnings.is_empty() {
            notices.warn(format_args!("Saved {}, but {}", destination.display(), warnings.join("; and ")));
        }
        self.saved_to = Some(destination);
        Ok(())
    }

    fn write(&self, destination: &Path) -> Result<Vec<String>, ImportError> {
        let boxes: Vec<_> = self.boxes.iter().map(|(_, each)| each.clone()).collect();
        let _busy = output::writing();
        system::use_files(self.files);
        import::save_occluders(&self.source.model, destination, &boxes)
    }
}

/// Edits that are unsaved here were not given up: the device, the window or the program has failed.
impl Drop for Editor {
    fn drop(&mut self) {
        if !self.boxes.is_unsaved() {
            return;
        }
        for path in [beside(&self.source), in_folder(&self.source, &system::spare_folder())] {
            match self.write(&path) {
                Ok(warnings) => {
                    warnings.iter().for_each(|warning| output::note(format_args!("occlux: {warning}")));
                    return output::note(escaped(&format!(
                        "occlux: unsaved edits are in {}",
                        path.display()
                    )));
                }
                Err(failure) => output::note(format_args!("occlux: could not keep unsaved edits: {failure}")),
            }
        }
    }
}
