//! Takes a scene's buffers and images along when a copy of it is saved in another folder.

use std::path::{Path, PathBuf};

use crate::import::atomic::write_atomically;
use crate::import::error::{At, Fault, Result};
use crate::import::files;
use crate::import::sandbox::{Sandbox, resolved};
use crate::import::uri::{folder_of, read_file, relative};

pub(super) struct Carrier<'a> {
    /// The source's. A file that the scene may not open is not copied either.
    sandbox: &'a Sandbox,
    /// The copy's folder. If the destination is a link, this is the folder that it leads to.
    home: PathBuf,
    /// Where in that folder the files go.
    store: PathBuf,
    left_behind: usize,
}

impl<'a> Carrier<'a> {
    pub fn new(sandbox: &'a Sandbox, destination: &Path) -> Self {
        let copy = resolved(destination);
        let home = folder_of(&copy).to_owned();
        let store = home.join(format!("{}-files", copy.file_stem().unwrap_or_default().display()));
        Self { sandbox, home, store, left_behind: 0 }
    }

    /// The URI that the copy needs in place of this one, if it needs another.
    pub fn carry(&mut self, uri: &str) -> Result<Option<String>> {
        let Ok(file) = self.sandbox.locate(uri) else { return Ok(None) };
        if self.sandbox.folders.contains(&self.home) {
            let from_copy = Sandbox { folders: vec![self.home.clone()], assets: Vec::new() };
            if from_copy.locate(uri)? == file {
                return Ok(None);
            }
        }
        let Ok(bytes) = self.sandbox.admit(uri).and_then(|file| read_file(&file, None)) else {
            self.left_behind += 1;
            return Ok(relative(&self.home, &file));
        };
        let stored = self.store(&file, &bytes).at(format_args!("cannot copy {} for it", file.display()))?;
        Ok(relative(&self.home, &stored))
    }

    pub fn warning(&self) -> Option<String> {
        let count = self.left_behind;
        (count > 0).then(|| {
            format!(
                "{count} of the scene's files cannot be read or are outside its folder, so were not copied"
            )
        })
    }

    /// Replaces no file. One with the same contents, as an earlier save leaves, is used again.
    fn store(&self, original: &Path, bytes: &[u8]) -> Result<PathBuf> {
        files::canonical(&self.home)?;
        files::create_folder(&self.store)?;
        if resolved(&self.store) != self.store {
            return Err(Fault::unsupported(format_args!("{} is a link", self.store.display())));
        }
        let name = original.file_name().unwrap_or_default().display();
        let mut place = self.store.join(name.to_string());
        for number in 2.. {
            if !files::exists(&place) {
                write_atomically(&place, bytes)?;
                break;
            } else if resolved(&place) == place && read_file(&place, None).is_ok_and(|held| held == bytes) {
                break;
            }
            place = self.store.join(format!("{number}-{name}"));
        }
        Ok(place)
    }
}
