//! One storage buffer with the positions of every mesh that hides others.

use std::ops::Range;

use occlux::glam::Vec3;
use occlux::wgpu::{self, BufferUsages};
use range_alloc::RangeAllocator;

const VERTEX_BYTES: u64 = size_of::<Vec3>() as u64;
const FIRST_CAPACITY: u32 = 1 << 14;

pub(super) struct Positions {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(super) buffer: wgpu::Buffer,
    ranges: RangeAllocator<u32>,
}

fn create_buffer(device: &wgpu::Device, vertices: u32) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("occlux positions"),
        size: u64::from(vertices) * VERTEX_BYTES,
        usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

impl Positions {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let buffer = create_buffer(device, FIRST_CAPACITY);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            buffer,
            ranges: RangeAllocator::new(0..FIRST_CAPACITY),
        }
    }

    /// `None` if the device can bind no buffer that large.
    pub(super) fn add(&mut self, positions: &[Vec3]) -> Option<Range<u32>> {
        let count = u32::try_from(positions.len()).ok()?;
        let range = self.ranges.allocate_range(count).ok().or_else(|| {
            self.grow_by(count)?;
            self.ranges.allocate_range(count).ok()
        })?;
        self.queue.write_buffer(
            &self.buffer,
            u64::from(range.start) * VERTEX_BYTES,
            bytemuck::cast_slice(positions),
        );
        Some(range)
    }

    pub(super) fn remove(&mut self, range: Range<u32>) {
        self.ranges.free_range(range);
    }

    fn grow_by(&mut self, count: u32) -> Option<()> {
        let limits = self.device.limits();
        let most_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let most = u32::try_from(most_bytes / VERTEX_BYTES).unwrap_or(u32::MAX);
        let capacity = self.ranges.initial_range().end;
        let needed = capacity.checked_add(count).filter(|&needed| needed <= most)?;
        let capacity = needed.max(capacity.saturating_add(capacity / 2).min(most));

        // Submitted now, so that the copy comes after the writes before it and before those that follow.
        let larger = create_buffer(&self.device, capacity);
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.buffer.size());
        self.queue.submit([encoder.finish()]);
        self.buffer = larger;
        self.ranges.grow_to(capacity);
        Some(())
    }
}
