//! Staging buffers that are used again, for the small writes that every frame makes.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::owned::{self, Owned};
use super::readback::{Arrival, FAILED, MAPPED, PENDING};
use super::{compat, staging};

/// Past this many, the one that has waited the longest is let go.
const MOST_KEPT: usize = 32;

/// Each buffer is mapped again as soon as its copy has run.
#[derive(Default)]
pub(crate) struct Recycled(Mutex<Vec<(Owned<wgpu::Buffer>, Arc<AtomicU8>)>>);

impl Recycled {
    /// As [`write`](super::write) to a buffer's start, for data that has the same size in frame after frame.
    pub(crate) fn write<T: bytemuck::Pod>(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        to: &wgpu::Buffer,
        data: &[T],
    ) {
        let (bytes, mut kept) =
            (bytemuck::cast_slice(data), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let size = bytes.len() as u64;
        kept.retain(|(_, state)| state.load(Ordering::Acquire) != FAILED);
        // The callback may still be ending on another thread, and must not touch the next use.
        let is_free =
            |state: &Arc<AtomicU8>| state.load(Ordering::Acquire) == MAPPED && Arc::strong_count(state) == 1;
        let free = kept.iter().position(|(buffer, state)| buffer.size() == size && is_free(state));
        let refilled = free.map(|at| kept.remove(at)).and_then(|(buffer, state)| {
            compat::mapped_mut(&buffer)?.copy_from_slice(bytes);
            buffer.unmap();
            Some((buffer, state))
        });
        let (buffer, state) = refilled.unwrap_or_else(|| (staging(device, bytes), Arc::default()));

        owned::in_use_by(encoder);
        encoder.copy_buffer_to_buffer(&buffer, 0, to, 0, size);
        state.store(PENDING, Ordering::Relaxed);
        let arrival = Arrival(state.clone());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |result| {
            arrival.settle(if result.is_ok() { MAPPED } else { FAILED });
        });
        if kept.len() == MOST_KEPT {
            kept.remove(0);
        }
        kept.push((buffer, state));
    }
}
