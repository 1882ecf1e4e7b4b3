//! Changes parts of a glTF file. What is not changed is carried as text, so unknown extensions and
//! every digit of every number survive.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::import::container::{self, BIN, Container};
use crate::import::error::{At, Fault, Result};
use crate::import::uri::data_uri;

/// A JSON value as text.
pub(super) type Raw = Box<RawValue>;
/// A JSON object, opened one level deep.
pub(super) type Object = BTreeMap<String, Raw>;

pub(super) fn raw(value: &impl Serialize) -> Result<Raw> {
    serde_json::value::to_raw_value(value).map_err(Fault::invalid)
}

pub(super) fn object(value: &RawValue) -> Result<Object> {
    serde_json::from_str(value.get())
        .map_err(|_| Fault::invalid("it is not an object, so nothing can be added to it"))
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted))
}

/// A file on its way to being written again.
pub(super) struct Rewrite<'a> {
    container: &'a Container<'a>,
    root: Object,
}

impl<'a> Rewrite<'a> {
    pub fn new(container: &'a Container<'a>) -> Result<Self> {
        Ok(Self { container, root: serde_json::from_str(container.text()).map_err(Fault::invalid)? })
    }

    pub fn list(&self, name: &str) -> Result<Vec<Raw>> {
        let Some(list) = self.root.get(name) else { return Ok(Vec::new()) };
        serde_json::from_str(list.get()).map_err(Fault::invalid).at(name)
    }

    /// glTF forbids empty lists, so one that was absent stays absent.
    pub fn set_list(&mut self, name: &str, list: &[Raw]) -> Result<()> {
        if !list.is_empty() {
            self.root.insert(name.into(), raw(&list)?);
        }
        Ok(())
    }

    /// The bytes of the file, as they must be for it to be read at `destination`. `new_uri` gives what
    /// stands in place of each buffer's or image's URI, or `None` to keep it.
    pub fn finish(
        mut self,
        destination: &Path,
        mut new_uri: impl FnMut(&str) -> Result<Option<String>>,
    ) -> Result<Vec<u8>> {
        let as_glb =
            has_extension(destination, "glb") || self.container.is_glb && !has_extension(destination, "gltf");
        for name in ["buffers", "images"] {
            let mut list = self.list(name)?;
            for (index, entry) in list.iter_mut().enumerate() {
                let mut entries = object(entry).at(format_args!("{name}[{index}]"))?;
                let uri = entries.get("uri").and_then(|uri| serde_json::from_str::<String>(uri.get()).ok());
                let changed = match uri {
                    Some(uri) => new_uri(&uri)?,
                    None if (name, index) == ("buffers", 0) && !as_glb => self.embedded(&entries),
                    _ => None,
                };
                if let Some(uri) = changed {
                    entries.insert("uri".into(), raw(&uri)?);
                    *entry = raw(&entries)?;
                }
            }
            self.set_list(name, &list)?;
        }

        if as_glb {
            // A binary chunk must come before any of an extension's.
            let mut chunks = self.container.chunks.clone();
            chunks.sort_by_key(|(kind, _)| *kind != BIN);
            return container::glb(raw(&self.root)?.get(), &chunks);
        }
        serde_json::to_vec_pretty(&self.root).map_err(Fault::invalid)
    }

    /// The binary chunk as a data URI, without its padding.
    fn embedded(&self, buffer: &Object) -> Option<String> {
        let bin = self.container.bin()?;
        let length = buffer.get("byteLength").and_then(|length| length.get().parse().ok());
        Some(data_uri(length.and_then(|length: usize| bin.get(..length)).unwrap_or(bin)))
    }
}
