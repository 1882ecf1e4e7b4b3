//! The table by which the filter finds the culler's instances. It has a row for each of Bevy's mesh inputs.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use occlux::wgpu::{self, BufferUsages};

/// As `Slot` in `filter.wgsl`. All zeros leaves the mesh alone.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slot {
    /// The layers in which the mesh may be culled.
    pub(super) layers: u32,
    pub(super) instance: u32,
    pub(super) caster: u32,
}

pub(super) struct Slots {
    device: wgpu::Device,
    queue: wgpu::Queue,
    rows: Vec<Slot>,
    /// Holds every row that has changed since the last upload.
    changed: Option<Range<usize>>,
    pub(super) buffer: wgpu::Buffer,
}

fn create_buffer(device: &wgpu::Device, rows: usize) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("occlux slots"),
        size: (rows * size_of::<Slot>()) as u64,
        usage: BufferUsages::STORAGE | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

impl Slots {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            rows: Vec::new(),
            changed: None,
            buffer: create_buffer(device, 1),
        }
    }

    pub(super) fn set(&mut self, input: u32, slot: Slot) {
        let row = input as usize;
        self.rows.resize(self.rows.len().max(row + 1), Slot::default());
        self.rows[row] = slot;
        let changed = self.changed.take().unwrap_or(row..row);
        self.changed = Some(changed.start.min(row)..changed.end.max(row + 1));
    }

    pub(super) fn upload(&mut self) {
        let Some(mut changed) = self.changed.take() else { return };
        if size_of_val(self.rows.as_slice()) as u64 > self.buffer.size() {
            self.buffer = create_buffer(&self.device, self.rows.len().next_power_of_two());
            changed = 0..self.rows.len();
        }
        let offset = (changed.start * size_of::<Slot>()) as u64;
        self.queue.write_buffer(&self.buffer, offset, bytemuck::cast_slice(&self.rows[changed]));
    }
}
