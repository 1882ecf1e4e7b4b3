//! Writes a [`Model`] as a GLB.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use super::as_shown::as_shown;
use super::materials::PUNCTUAL;
use super::rewrite::{Object, Rewrite, has_extension, raw};
use super::writer::Writer;
use super::{assets, nodes};
use crate::import::atomic::{refuse_to_replace, write_atomically};
use crate::import::container::{self, BIN, Container};
use crate::import::error::{At, ImportError, Result, refuse};
use crate::import::{path, path_text};
use crate::model::{Model, Pose};

/// Writes a model with its markup, atomically, as a GLB, or as plain JSON if the name ends in
/// `.gltf`. [`load`](crate::import::load) reads it back to the same scene, up to rounding. The file
/// has [`Model::origin`] added back, in double precision.
///
/// Nodes keep their indices. Where one node has instances or markup that a single glTF node cannot
/// hold, the rest go to new nodes at the end. Clips are not written, and skinned or morphed
/// meshes are written as [posed](Model::posed), rigid ones that generate no proxy.
///
/// # Errors
/// If the model has an index out of range or a number that is not finite, or the file cannot be written or
/// is one of the model's own buffers or images.
pub fn export(model: &Model, destination: impl AsRef<Path>) -> Result<(), ImportError> {
    let destination = destination.as_ref();
    let in_named_form = |glb: Vec<u8>| match has_extension(destination, "gltf") {
        true => Rewrite::new(&Container::split(&glb)?)?.finish(destination, |_| Ok(None)),
        false => Ok(glb),
    };
    let bytes = refuse_to_replace(destination, model.source.iter().flat_map(|source| &source.named))
        .and_then(|()| in_named_form(glb(&as_shown(model))?))
        .map_err(|fault| fault.in_file(Some(destination)))?;
    write_atomically(destination, &bytes)
}

pub(super) fn glb(model: &Model) -> Result<Vec<u8>> {
    if !model.origin.is_finite() {
        refuse!("the model's origin is not finite");
    }
    let mut writer = Writer::default();
    let primitives = assets::write(model, &mut writer)?;
    let roots = nodes::write(model, &primitives, &mut writer)?;

    let mut scene = Object::new();
    if !roots.is_empty() {
        scene.insert("nodes".into(), raw(&roots)?);
    }
    if !model.tour.is_empty() {
        let numbers = |Pose { eye, target }: &Pose| [eye.x, eye.y, eye.z, target.x, target.y, target.z];
        model.tour.iter().try_for_each(|pose| path_text::pose(numbers(pose)).map(drop)).at("the tour")?;
        let tour: Vec<_> = model.tour.iter().map(|&pose| path::numbers_of(pose, model.origin)).collect();
        scene.insert("extras".into(), raw(&BTreeMap::from([("occluxTour", tour)]))?);
    }
    writer.push("scenes", &scene)?;
    if !writer.bin.is_empty() {
        writer.push("buffers", &json!({ "byteLength": writer.bin.len() }))?;
    }

    let asset = json!({ "version": "2.0", "generator": concat!("Occlux ", env!("CARGO_PKG_VERSION")) });
    let mut root = Object::from([("asset".into(), raw(&asset)?), ("scene".into(), raw(&0)?)]);
    if !writer.extensions.is_empty() {
        root.insert("extensionsUsed".into(), raw(&writer.extensions)?);
    }
    if !writer.lights.is_empty() {
        root.insert("extensions".into(), raw(&json!({ PUNCTUAL: { "lights": writer.lights } }))?);
    }
    for (name, list) in writer.lists {
        root.insert(name.into(), raw(&list)?);
    }
    let chunk = [(BIN, writer.bin.as_slice())];
    container::glb(raw(&root)?.get(), if writer.bin.is_empty() { &[] } else { &chunk })
}
