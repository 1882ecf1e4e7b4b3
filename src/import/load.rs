//! Loading a scene, from its file to a [`Model`].

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::buffers::Buffers;
use super::census::Census;
use super::container::{self, Container};
use super::error::{ErrorKind, Fault, ImportError, Result};
use super::hierarchy::Hierarchy;
use super::markup::MarkupReader;
use super::sandbox::Sandbox;
use super::scene::{self, Built};
use super::{document, files, other_formats, pixels, uri};
use crate::model::Model;
use crate::model::capacity::Capacity;
use crate::model::occluder_box::OccluderBox;
use crate::model::source::{Revision, Source};

/// Reads the default scene of a `.gltf` or `.glb` file. What had to be left out or stood in for,
/// such as a missing texture, is in [`Model::warnings`].
///
/// The scene may open only files under its own folder. One that lies far from its file's origin is
/// measured from a point within it, [`Model::origin`].
///
/// # Errors
/// If the file or a buffer cannot be read, is damaged, passes a limit, has markup of the wrong form
/// or requires an unknown extension.
pub fn load(path: impl AsRef<Path>) -> Result<Model, ImportError> {
    LoadOptions::default().load(path, &mut |_| {})
}

/// Like [`load`], from a file's contents. It may open files under `folder`, and with `None` it opens none.
///
/// # Errors
/// As [`load`].
pub fn from_bytes(bytes: &[u8], folder: Option<&Path>) -> Result<Model, ImportError> {
    LoadOptions::default().read(bytes, folder)
}

/// The buffers and images that a scene names under its own folder, whether or not they exist. A page fetches these
/// before it loads the scene.
///
/// # Errors
/// If the file cannot be read, or is no glTF.
pub fn named_files(path: impl AsRef<Path>) -> Result<Vec<PathBuf>, ImportError> {
    let path = path.as_ref();
    let list = || {
        let json = container::glb_json(files::open(path)?).or_else(|_| uri::read_file(path, None))?;
        other_formats::refuse(path, &json)?;
        let (container, sandbox) = (Container::split(&json)?, Sandbox::of_file(path, &[])?);
        let mut named = sandbox.named_by(&document::parse(&container)?);
        named.retain(|file| sandbox.allows(file));
        Ok(named)
    };
    list().map_err(|fault: Fault| fault.in_file(Some(path)))
}

/// How to read a scene. The defaults are those of [`load`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Folders under which the scene may open files, as well as under its own. An entry may also be one file.
    pub assets: Vec<PathBuf>,
    /// What the device that will draw the scene can hold. A larger scene is then refused from the counts
    /// in its file, before anything is decoded.
    pub capacity: Option<Capacity>,
}

impl LoadOptions {
    /// [`load`] with these options. `progress` hears of the share done, which rises from 0 to 1.
    ///
    /// # Errors
    /// As [`load`], or if one of the [`assets`](Self::assets) does not exist.
    pub fn load(&self, path: impl AsRef<Path>, progress: &mut dyn FnMut(f32)) -> Result<Model, ImportError> {
        /// A rough share of the time that goes on all but the images inside the file.
        const BUILT: f32 = 0.7;
        let (path, mut outside) = (path.as_ref(), Vec::new());
        progress(0.0);
        let mut load = || {
            self.count_ahead(path)?;
            let bytes = uri::read_file(path, None)?;
            other_formats::refuse(path, &bytes)?;
            let sandbox = Sandbox::of_file(path, &self.assets)?;
            let first = &mut |share| progress(BUILT * share);
            let mut built = self.build(&bytes, Some(path), sandbox, &mut outside, first)?;
            let (images, rest) =
                (std::mem::take(&mut built.deferred), &mut |share| progress(BUILT + (1.0 - BUILT) * share));
            pixels::decode_deferred(bytes, images, &mut built.model, &mut built.warnings, rest)?;
            progress(1.0);
            Ok(built.finish())
        };
        load().map_err(|fault| refusal(fault, Some(path), outside))
    }

    /// [`from_bytes`] with these options.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn read(&self, bytes: &[u8], folder: Option<&Path>) -> Result<Model, ImportError> {
        let mut outside = Vec::new();
        Sandbox::of_folder(folder, &self.assets)
            .and_then(|sandbox| self.build(bytes, None, sandbox, &mut outside, &mut |_| {}))
            .map(Built::finish)
            .map_err(|fault| refusal(fault, None, outside))
    }

    /// Holds a GLB that is mostly binary data to the limits before that data is read. Any other fault is
    /// left for the load itself to report.
    fn count_ahead(&self, path: &Path) -> Result<()> {
        /// The JSON is parsed again afterwards, so it must be no more than this part of the file.
        const JSON_SHARE: u64 = 256;
        let count = || {
            let most = files::size(path)? / JSON_SHARE;
            let json = container::glb_json(files::open(path)?.take(most))?;
            let container = Container::split(&json)?;
            let document = document::parse(&container)?;
            let (hierarchy, mut markups) = (Hierarchy::new(&document)?, MarkupReader::new(&document));
            Census::take(&document, &hierarchy, &mut markups, self.capacity).map(drop)
        };
        count().or_else(|fault| if fault.kind == ErrorKind::Limit { Err(fault) } else { Ok(()) })
    }

    /// `outside` becomes the files that the scene names and may not open.
    fn build(
        &self,
        bytes: &[u8],
        file: Option<&Path>,
        sandbox: Sandbox,
        outside: &mut Vec<PathBuf>,
        progress: &mut dyn FnMut(f32),
    ) -> Result<Built> {
        /// A rough share of the time that goes on reading the file and its JSON.
        const PARSED: f32 = 0.25;
        let container = Container::split(bytes)?;
        let document = document::parse(&container)?;
        progress(PARSED);
        let named = sandbox.named_by(&document);
        outside
            .extend(named.iter().filter(|file| !sandbox.allows(file) && files::size(file).is_ok()).cloned());

        let buffers = Buffers::new(&document, container.bin(), &sandbox);
        let rest = &mut |share| progress(PARSED + (1.0 - PARSED) * share);
        // The bytes of a file are ours to give back, piece by piece, while its images are decoded.
        let mut built = scene::build(&buffers, file.map(|_| bytes), self.capacity, rest)?;
        let revision = Revision { checksum: container.checksum(), boxes: OccluderBox::all_in(&built.model) };
        built.model.source = Some(Arc::new(Source {
            file: file.map(|file| std::path::absolute(file).unwrap_or_else(|_| file.to_owned())),
            assets: sandbox.assets.clone(),
            named,
            outside: outside.clone(),
            revision: Mutex::new(revision),
        }));
        Ok(built)
    }
}

fn refusal(fault: Fault, path: Option<&Path>, outside: Vec<PathBuf>) -> ImportError {
    let mut error = fault.in_file(path);
    if error.kind() == ErrorKind::Outside {
        error.outside = outside;
    }
    error
}
