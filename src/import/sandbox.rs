//! Which files a scene may open: those under its own folder, and under the folders that the user allows.

use std::path::{Path, PathBuf};

use super::container::refuse_lfs_pointer;
use super::error::{At, ErrorKind, Fault, Result, quoted};
use super::files;
use super::limits::Budget;
use super::schema::Document;
use super::uri::{self, folder_of};

/// Every path in it has its links resolved.
#[derive(Default)]
pub(crate) struct Sandbox {
    /// Where relative URIs start. A scene that is opened through a link has two: the link's folder, and
    /// then its own. A scene that is given as bytes may have none.
    pub folders: Vec<PathBuf>,
    pub assets: Vec<PathBuf>,
}

impl Sandbox {
    pub fn of_file(scene: &Path, assets: &[PathBuf]) -> Result<Self> {
        let mut sandbox = Self::of_folder(Some(folder_of(scene)), assets)?;
        sandbox.folders.push(folder_of(&resolved(scene)).to_owned());
        sandbox.folders.dedup();
        Ok(sandbox)
    }

    pub fn of_folder(folder: Option<&Path>, assets: &[PathBuf]) -> Result<Self> {
        let existing = |path: &PathBuf| {
            files::canonical(path).at(format_args!("the folder of assets {}", path.display()))
        };
        Ok(Self {
            folders: folder.map(resolved).into_iter().collect(),
            assets: assets.iter().map(existing).collect::<Result<_>>()?,
        })
    }

    /// Where a URI leads, whether or not the scene may open that or anything is there.
    pub fn locate(&self, uri: &str) -> Result<PathBuf> {
        let spellings = uri::local_names(uri)?;
        let places = self.folders.iter().flat_map(|folder| spellings.iter().map(|name| folder.join(name)));
        let place = places.clone().find(|place| files::exists(place)).or(places.clone().next());
        place
            .map(|place| resolved(&place))
            .ok_or_else(|| Fault::unsupported("a scene given as bytes has no folder to find this file in"))
    }

    /// `file` comes from [`Self::locate`].
    pub fn allows(&self, file: &Path) -> bool {
        self.folders.iter().chain(&self.assets).any(|root| file.starts_with(root))
    }

    /// The file behind a URI, if the scene may open it. The refusal does not say whether the file exists.
    pub fn admit(&self, uri: &str) -> Result<PathBuf> {
        let file = self.locate(uri)?;
        if !self.allows(&file) {
            return Err(Fault::new(
                ErrorKind::Outside,
                "it leads outside the scene's folder, so it is not opened. If you trust the scene, allow \
                 the folder that holds it with --assets DIR, or LoadOptions::assets",
            ));
        }
        // A path that could not be resolved to its end may still hold a link, so it is never opened.
        match files::canonical(&file)? == file {
            true => Ok(file),
            false => Err(Fault::unsupported("its path changed while it was being opened")),
        }
    }

    /// The bytes behind a URI: its own data, or a file that the scene may open.
    pub fn read(&self, uri: &str, budget: &Budget) -> Result<Vec<u8>> {
        if uri::is_data(uri) {
            return uri::read_data(uri, budget);
        }
        let bytes = self.admit(uri).and_then(|file| uri::read_file(&file, Some(budget)));
        bytes.and_then(|bytes| refuse_lfs_pointer(&bytes).map(|()| bytes)).at(quoted(uri))
    }

    /// Every buffer and image file that a document names, used or not, and each once.
    pub fn named_by(&self, document: &Document<'_>) -> Vec<PathBuf> {
        let buffers = document.buffers.iter().map(|buffer| &buffer.uri);
        let uris = buffers.chain(document.images.iter().map(|image| &image.uri)).flatten();
        let mut named: Vec<_> = uris.filter_map(|uri| self.locate(&uri.0).ok()).collect();
        named.sort();
        named.dedup();
        named
    }
}

/// A path with its links resolved as far as it exists, and the rest of it as it is written.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let found = path.ancestors().find_map(|start| {
        // `join` makes an empty path mean the current folder.
        Some(files::canonical(&Path::new(".").join(start)).ok()?.join(path.strip_prefix(start).ok()?))
    });
    // `components` drops the slash that joining an empty rest leaves.
    found.map_or_else(|| path.to_owned(), |found| found.components().collect())
}
