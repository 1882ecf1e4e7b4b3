//! Writes an editor's occluder boxes into a copy of a glTF file.

use std::path::Path;
use std::sync::PoisonError;

use super::as_shown::as_shown;
use super::boxes::Markings;
use super::carry::Carrier;
use super::rewrite::Rewrite;
use super::{glb, merge};
use crate::import::atomic::{refuse_to_replace, write_atomically};
use crate::import::container::Container;
use crate::import::error::{ErrorKind, Fault, ImportError, Result, refuse};
use crate::import::sandbox::{Sandbox, resolved};
use crate::import::{document, files, uri};
use crate::model::Model;
use crate::model::occluder_box::OccluderBox;
use crate::model::source::{Revision, Source};

/// Writes a copy of a model's file with an editor's occluder boxes, atomically. `boxes` is what the editor
/// has made of [`OccluderBox::all_in`]. It returns warnings that the user should see.
///
/// Everything else in the file is kept, and no node's index changes. The copy is a GLB or plain JSON as
/// its extension says, or else as the source is. It may replace the source. In another folder, it takes
/// its buffers and images with it.
///
/// If the file has changed since it was loaded, the copy is of the newer file, with all of that file's
/// boxes and the editor's changes to them. If the model has no file, or the file can no longer be read, the
/// copy is [exported](crate::import::export) from the model.
///
/// # Errors
/// If a box is not finite, or the copy cannot be written or would replace a buffer or an image of the scene.
/// A copy that stands in for an unreadable file holds less than that did, so it replaces no file.
pub fn save_occluders(
    model: &Model,
    destination: impl AsRef<Path>,
    boxes: &[OccluderBox],
) -> Result<Vec<String>, ImportError> {
    let destination = destination.as_ref();
    let in_copy = |fault: Fault| fault.in_file(Some(destination));
    let save = Save { model, destination, boxes };
    save.validate().map_err(in_copy)?;
    let Some(source) = model.source.as_deref() else { return save.exported(model).map(|()| Vec::new()) };
    let cause = match source.file.as_deref().map(|file| save.copied(source, file)) {
        Some(Ok(written)) => return written,
        Some(Err(cause)) if files::exists(destination) => {
            return Err(cause.at("it can no longer be read").in_file(source.file.as_deref()));
        }
        Some(Err(cause)) => cause,
        None => Fault::unsupported("it was given as bytes"),
    };
    // An export takes more memory than a copy does.
    let (scene, holds) = match cause.kind {
        ErrorKind::Limit => (&Model { origin: model.origin, ..Model::default() }, "only the boxes"),
        _ => (model, "the boxes and the loaded meshes, and may lack textures, animations and extensions"),
    };
    save.exported(scene)?;
    Ok(vec![format!("the scene's file cannot be read ({cause}), so the copy holds {holds}")])
}

struct Save<'a> {
    model: &'a Model,
    destination: &'a Path,
    boxes: &'a [OccluderBox],
}

/// Whether a copy was written, and the warnings about it.
type Written = Result<Vec<String>, ImportError>;

impl Save<'_> {
    fn validate(&self) -> Result<()> {
        if !self.model.origin.is_finite() {
            refuse!("the model's origin is not finite");
        }
        for (index, OccluderBox { position, rotation, half_extents, .. }) in self.boxes.iter().enumerate() {
            if !(position.is_finite() && rotation.normalize().is_normalized() && half_extents.is_finite()) {
                refuse!(
                    "box {index}: its position, rotation or half extents are not finite, or its rotation is zero"
                );
            }
            if half_extents.min_element() < 0.0 {
                refuse!("box {index}: its half extents {half_extents} are negative");
            }
        }
        refuse_to_replace(self.destination, self.model.source.iter().flat_map(|source| &source.named))
    }

    /// The outer error is a fault of the source, and the inner one a fault of the destination.
    fn copied(&self, source: &Source, file: &Path) -> Result<Written> {
        let bytes = uri::read_file(file, None)?;
        let container = Container::split(&bytes)?;
        let document = document::parse(&container)?;
        let sandbox = Sandbox { assets: source.assets.clone(), ..Sandbox::of_file(file, &[])? };
        let markings = Markings::read(&document, self.model.origin)?;
        let mut revision = source.revision.lock().unwrap_or_else(PoisonError::into_inner);
        let (boxes, conflicts) = merge::boxes(&revision.boxes, self.boxes, markings.boxes());
        let mut rewrite = Rewrite::new(&container)?;
        markings.replace(&boxes, &mut rewrite)?;

        let mut warnings = Vec::new();
        if container.checksum() != revision.checksum {
            warnings.push(
                "the scene's file has changed since it was opened, so the copy is of the newer file, with its \
                 own boxes and your edits"
                    .to_owned(),
            );
        }
        if conflicts > 0 {
            warnings.push(format!(
                "the newer file has also changed or removed {conflicts} of the boxes that you edited, and both \
                 versions are kept"
            ));
        }
        let mut carrier = Carrier::new(&sandbox, self.destination);
        let copy = refuse_to_replace(self.destination, sandbox.named_by(&document))
            .and_then(|()| rewrite.finish(self.destination, |uri| carrier.carry(uri)));
        warnings.extend(carrier.warning());
        Ok(copy.map_err(|fault| fault.in_file(Some(self.destination))).and_then(|copy| {
            write_atomically(self.destination, &copy)?;
            if resolved(self.destination) == resolved(file) {
                let checksum = Container::split(&copy).map_or(0, |copy| copy.checksum());
                *revision = Revision { checksum, boxes: self.boxes.to_vec() };
            }
            Ok(warnings)
        }))
    }

    fn exported(&self, scene: &Model) -> Result<(), ImportError> {
        let copy = || {
            let bytes = glb::glb(&as_shown(scene))?;
            let container = Container::split(&bytes)?;
            let (document, mut rewrite) = (document::parse(&container)?, Rewrite::new(&container)?);
            Markings::read(&document, scene.origin)?.replace(self.boxes, &mut rewrite)?;
            rewrite.finish(self.destination, |_| Ok(None))
        };
        write_atomically(self.destination, &copy().map_err(|fault| fault.in_file(Some(self.destination)))?)
    }
}
