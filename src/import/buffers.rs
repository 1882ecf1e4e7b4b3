//! Buffers and buffer views, each read or decompressed once and only if something needs it.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::error::{At, Result, refuse};
use super::limits::{Budget, DATA_BYTES};
use super::meshopt;
use super::sandbox::Sandbox;
use super::schema::{Document, Int};

/// The binary data of a document.
pub(super) struct Buffers<'a> {
    pub document: &'a Document<'a>,
    pub budget: Budget,
    bin: Option<&'a [u8]>,
    sandbox: &'a Sandbox,
    loaded: Cache,
    decompressed: Cache,
    /// For accessors that are sparse or have no view.
    pub expanded: Cache,
}

/// Bytes that are made when first asked for, one cell for each entry of a list.
pub(super) struct Cache(Vec<OnceCell<Vec<u8>>>);

impl Cache {
    fn new(entries: usize) -> Self {
        Self(vec![OnceCell::new(); entries])
    }

    pub fn get(&self, entry: Int, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
        let cell = &self.0[entry.index()];
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes = make()?;
        Ok(cell.get_or_init(|| bytes))
    }
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document<'a>, bin: Option<&'a [u8]>, sandbox: &'a Sandbox) -> Self {
        Self {
            document,
            budget: Budget::new(DATA_BYTES),
            bin,
            sandbox,
            loaded: Cache::new(document.buffers.len()),
            decompressed: Cache::new(document.buffer_views.len()),
            expanded: Cache::new(document.accessors.len()),
        }
    }

    /// A view's bytes, and its stride or zero.
    pub fn view(&self, index: Int) -> Result<(&[u8], usize)> {
        let view = index.of(&self.document.buffer_views, "bufferViews")?;
        let bytes = match &view.extensions.meshopt {
            None => self.range(view.buffer, view.byte_offset, view.byte_length),
            Some(packed) => self.decompressed.get(index, || {
                let source = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                meshopt::decode(packed, source, &self.budget).at("meshopt")
            }),
        };
        Ok((bytes.at(format_args!("bufferViews[{index}]"))?, view.byte_stride.index()))
    }

    /// An image's file. It is read for its header and again for its pixels, and is paid for the `first` time.
    pub fn image(&self, image: &super::schema::Image<'_>, first: bool) -> Result<Cow<'_, [u8]>> {
        let budget = if first { &self.budget } else { &Budget::new(DATA_BYTES) };
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => {
                // Any number of images may name one view, and each is decoded.
                let bytes = self.view(view)?.0;
                budget.spend(bytes.len() as u64).map(|()| bytes.into())
            }
            (None, Some(uri)) => Ok(self.sandbox.read(&uri.0, budget)?.into()),
            (None, None) => refuse!("it has neither a URI nor a buffer view"),
        }
    }

    fn range(&self, index: Int, offset: Int, length: Int) -> Result<&[u8]> {
        let (bytes, end) = (self.buffer(index)?, offset.wide() + length.wide());
        if end > bytes.len() as u64 {
            refuse!("it ends at byte {end}, past the {} bytes of buffers[{index}]", bytes.len());
        }
        Ok(&bytes[offset.index()..end as usize])
    }

    fn buffer(&self, index: Int) -> Result<&[u8]> {
        let buffer = index.of(&self.document.buffers, "buffers")?;
        let (bytes, name) = match (&buffer.uri, self.bin) {
            (Some(uri), _) => {
                let read = || self.sandbox.read(&uri.0, &self.budget).at(format_args!("buffers[{index}]"));
                (
                    self.loaded.get(index, read)?,
                    if uri.0.starts_with("data:") { "the data URI" } else { &uri.0 },
                )
            }
            (None, Some(bin)) if index.0 == 0 => (bin, "the GLB's binary chunk"),
            (None, _) => refuse!("buffers[{index}] has no URI and is not a GLB's binary chunk"),
        };
        let length = buffer.byte_length;
        match bytes.get(..length.index()) {
            Some(bytes) => Ok(bytes),
            None => {
                refuse!("buffers[{index}]: {name} is truncated: it has {} of {length} bytes", bytes.len())
            }
        }
    }
}
