//! A GPU buffer that grows and shrinks, and is written in the encoder's order.

use wgpu::{BufferUsages, Device};

use super::journal::Journal;
use super::owned::Owned;
use crate::core::error::Error;

/// Keeps each staging buffer well inside any device's limits.
const STAGING_BYTES: usize = 16 << 20;
/// Less than this is never worth giving up.
const KEPT_BYTES: u64 = 16 << 10;

/// The largest buffer with this usage that the device can create and bind.
pub(crate) fn size_limit(limits: &wgpu::Limits, usage: BufferUsages) -> u64 {
    let binding =
        if usage.contains(BufferUsages::STORAGE) { limits.max_storage_buffer_binding_size } else { u64::MAX };
    // Some drivers that report more address buffers with signed 32-bit offsets.
    limits.max_buffer_size.min(binding).min(i32::MAX as u64) & !3
}

/// The size to give a buffer that must hold `needed` bytes. An eighth to spare makes growth cost a
/// constant for each byte added, while wasting little.
pub(crate) fn size_for(what: &'static str, needed: u64, limit: u64) -> Result<u64, Error> {
    if needed > limit {
        return Err(Error::Limit { what, needed, limit });
    }
    Ok((needed + needed / 8).next_multiple_of(256).min(limit))
}

/// Whether so little of some bytes is in use that the rest should be given up. The wide gap between
/// this and growing keeps both at a constant cost for each edit.
pub(crate) fn is_sparse(used: u64, held: u64) -> bool {
    held > KEPT_BYTES && used < held / 4
}

pub(crate) struct GrowBuffer {
    /// Names the contents, with their unit, in errors.
    what: &'static str,
    buffer: Owned<wgpu::Buffer>,
    limit: u64,
    /// Offsets and bytes waiting for the next flush, oldest first.
    pending: Vec<(u64, Vec<u8>)>,
}

impl GrowBuffer {
    pub(crate) fn new(device: &Device, what: &'static str, usage: BufferUsages) -> Self {
        let usage = usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let limit = size_limit(&device.limits(), usage);
        Self { what, buffer: super::buffer(device, what, 0, usage).into(), limit, pending: Vec::new() }
    }

    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// Refuses a size that the device could not hold.
    pub(crate) fn check(&self, size: u64) -> Result<(), Error> {
        size_for(self.what, size, self.limit).map(drop)
    }

    /// Queues bytes for the next flush. Later writes win.
    pub(crate) fn write(&mut self, offset: u64, bytes: &[u8]) {
        match self.pending.last_mut() {
            Some((start, run)) if *start + run.len() as u64 == offset && run.len() < STAGING_BYTES => {
                run.extend_from_slice(bytes)
            }
            _ => self.pending.push((offset, bytes.to_vec())),
        }
    }

    /// Makes space for `size` bytes, keeping that many. Space that is mostly unused is given up.
    pub(crate) fn fit(&mut self, device: &Device, journal: &mut Journal, size: u64) -> Result<(), Error> {
        if size > self.buffer.size() || is_sparse(size, self.buffer.size()) {
            let old = self.replace(device, size)?;
            journal.copy(&old, 0..old.size().min(size), &self.buffer, 0);
            journal.release(old);
        }
        Ok(())
    }

    /// Starts again with space for `size` bytes, and returns the old buffer to be [released](Journal::release).
    pub(crate) fn replace(&mut self, device: &Device, size: u64) -> Result<Owned<wgpu::Buffer>, Error> {
        let new =
            super::buffer(device, self.what, size_for(self.what, size, self.limit)?, self.buffer.usage());
        Ok(std::mem::replace(&mut self.buffer, new.into()))
    }

    /// Copies bytes into space that is already reserved.
    pub(crate) fn upload(&self, device: &Device, journal: &mut Journal, offset: u64, bytes: &[u8]) {
        for (at, chunk) in (offset..).step_by(STAGING_BYTES).zip(bytes.chunks(STAGING_BYTES)) {
            let staging = super::staging(device, chunk);
            journal.copy(&staging, 0..chunk.len() as u64, &self.buffer, at);
            journal.release(staging);
        }
    }

    /// Journals the queued writes to the first `size` bytes, and returns how many bytes they were.
    pub(crate) fn flush(&mut self, device: &Device, journal: &mut Journal, size: u64) -> Result<u64, Error> {
        self.fit(device, journal, size)?;
        let mut uploaded = 0;
        for (offset, mut bytes) in std::mem::take(&mut self.pending) {
            bytes.truncate(size.saturating_sub(offset) as usize);
            self.upload(device, journal, offset, &bytes);
            uploaded += bytes.len() as u64;
        }
        Ok(uploaded)
    }
}
