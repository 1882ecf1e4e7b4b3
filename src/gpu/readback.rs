//! A ring of tagged buffers that brings results back without a wait.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use super::compat;
use super::owned::Owned;

/// With this many copies in flight, a frame goes without rather than wait.
const MAX_IN_FLIGHT: usize = 8;

pub(super) const PENDING: u8 = 0;
pub(super) const MAPPED: u8 = 1;
pub(super) const FAILED: u8 = 2;

/// Marks its landing as failed unless the map succeeds, even if wgpu drops the callback unrun, as it
/// does when an encoder is never submitted.
pub(super) struct Arrival(pub(super) Arc<AtomicU8>);

impl Arrival {
    pub(super) fn settle(&self, state: u8) {
        _ = self.0.compare_exchange(PENDING, state, Ordering::Release, Ordering::Relaxed);
    }
}

impl Drop for Arrival {
    fn drop(&mut self) {
        self.settle(FAILED);
    }
}

/// A buffer that one copy lands in.
struct Landing {
    buffer: Owned<wgpu::Buffer>,
    state: Arc<AtomicU8>,
}

pub(crate) struct Readback<Tag> {
    /// Oldest first, each with the bytes asked for.
    in_flight: Vec<(Landing, u64, Tag)>,
    idle: Vec<Landing>,
}

impl<Tag> Default for Readback<Tag> {
    fn default() -> Self {
        Self { in_flight: Vec::with_capacity(MAX_IN_FLIGHT), idle: Vec::with_capacity(MAX_IN_FLIGHT) }
    }
}

impl<Tag> Readback<Tag> {
    /// Copies byte ranges of buffers, end to end, and maps them once the encoder is submitted.
    pub(crate) fn request(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        ranges: &[(&wgpu::Buffer, std::ops::Range<u64>)],
        tag: Tag,
    ) {
        if self.in_flight.len() == MAX_IN_FLIGHT {
            return;
        }
        let size = ranges.iter().map(|(_, range)| range.end - range.start).sum();
        let landing = self
            .idle
            .pop()
            .filter(|landing| {
                landing.buffer.size() >= size && !super::grow::is_sparse(size, landing.buffer.size())
            })
            .unwrap_or_else(|| {
                let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
                let buffer =
                    super::buffer(device, "occlux readback", (size + size / 8).next_multiple_of(8), usage);
                Landing { buffer: buffer.into(), state: Arc::default() }
            });
        let mut at = 0;
        for (source, range) in ranges {
            encoder.copy_buffer_to_buffer(source, range.start, &landing.buffer, at, range.end - range.start);
            at += range.end - range.start;
        }
        landing.state.store(PENDING, Ordering::Relaxed);
        let arrival = Arrival(landing.state.clone());
        encoder.map_buffer_on_submit(&landing.buffer, wgpu::MapMode::Read, ..size, move |result| {
            arrival.settle(if result.is_ok() { MAPPED } else { FAILED });
        });
        self.in_flight.push((landing, size, tag));
    }

    /// Hands over each copy that has arrived, oldest first. A failed one is forgotten.
    pub(crate) fn collect(&mut self, mut each: impl FnMut(Tag, &[u32])) {
        let settled =
            |(landing, ..): &mut (Landing, u64, Tag)| landing.state.load(Ordering::Acquire) != PENDING;
        for (mut landing, size, tag) in self.in_flight.extract_if(.., settled) {
            if landing.state.load(Ordering::Acquire) == FAILED {
                continue;
            }
            let Ok(bytes) = compat::mapped(&landing.buffer, ..size) else { continue };
            each(tag, bytemuck::cast_slice(&bytes));
            drop(bytes);
            landing.buffer.unmap();
            // The callback may still be ending on another thread, and must not touch the next use.
            if Arc::get_mut(&mut landing.state).is_some() {
                self.idle.push(landing);
            }
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        let landings = self.in_flight.iter().map(|(landing, ..)| landing).chain(&self.idle);
        landings.map(|landing| landing.buffer.size()).sum()
    }
}
