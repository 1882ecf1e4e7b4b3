//! Buffers that hold several arrays, and whose contents need not outlive a frame.

use std::ops::Deref;

use wgpu::BufferUsages;

use super::grow;
use super::owned::Owned;
use crate::core::error::Error;

/// Hands out the words of a buffer in turn. An offset that wraps is never used, as its buffer is then refused.
#[derive(Default)]
pub(crate) struct Cursor {
    pub(crate) end: u64,
}

impl Cursor {
    pub(crate) fn take(&mut self, words: impl Into<u64>) -> u32 {
        let start = self.end;
        self.end += words.into();
        start as u32
    }
}

/// A buffer that is replaced, and so loses its contents, when it is too small or mostly unused.
pub(crate) struct Arena {
    /// Names the contents, with their unit, in errors.
    what: &'static str,
    buffer: Owned<wgpu::Buffer>,
}

impl Arena {
    pub(crate) fn new(device: &wgpu::Device, what: &'static str, usage: BufferUsages) -> Self {
        Self { what, buffer: super::buffer(device, what, 0, usage).into() }
    }

    /// Fits each arena to its number of words, all or none. Those that `may_grow_again` get some to spare.
    pub(crate) fn fit_all(
        device: &wgpu::Device,
        arenas: &mut [(&mut Self, u64)],
        limit: u64,
        may_grow_again: bool,
    ) -> Result<(), Error> {
        arenas
            .iter()
            .try_for_each(|(arena, words)| grow::size_for(arena.what, words * 4, limit).map(drop))?;
        for (Self { what, buffer }, words) in arenas {
            let bytes = *words * 4;
            if bytes > buffer.size() || grow::is_sparse(bytes, buffer.size()) {
                let size = if may_grow_again { grow::size_for(what, bytes, limit)? } else { bytes };
                *buffer = super::buffer(device, what, size, buffer.usage()).into();
            }
        }
        Ok(())
    }

    /// Keeps the present buffer alive after it is replaced.
    pub(crate) fn hold(&self) -> Owned<wgpu::Buffer> {
        self.buffer.clone()
    }
}

impl Deref for Arena {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.buffer
    }
}
