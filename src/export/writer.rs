//! The lists and the binary chunk of a GLB, as they are filled.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::rewrite::{Raw, raw};
use crate::import::error::Result;

/// A GLB in the making.
#[derive(Default)]
pub(super) struct Writer {
    pub lists: BTreeMap<&'static str, Vec<Raw>>,
    pub extensions: BTreeSet<&'static str>,
    pub lights: Vec<serde_json::Value>,
    pub bin: Vec<u8>,
}

impl Writer {
    /// Appends to one of the document's lists, and gives the entry's index.
    pub fn push(&mut self, list: &'static str, entry: &impl Serialize) -> Result<usize> {
        let list = self.lists.entry(list).or_default();
        list.push(raw(entry)?);
        Ok(list.len() - 1)
    }
}
