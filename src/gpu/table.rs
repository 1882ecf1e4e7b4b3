//! An array that lives on both sides, and uploads only what changed.

use std::ops::Index;

use bytemuck::Pod;
use fixedbitset::FixedBitSet;

use super::grow::{GrowBuffer, is_sparse};
use super::journal::Journal;
use super::scatter::Scatter;
use crate::core::error::Error;

pub(crate) struct Table<T> {
    elements: Vec<T>,
    /// How many elements the GPU has. All after them go up in one piece.
    uploaded: usize,
    /// Which of those changed, each once.
    changed: Vec<u32>,
    is_changed: FixedBitSet,
    gpu: GrowBuffer,
}

impl<T: Pod> Table<T> {
    pub(crate) fn new(device: &wgpu::Device, what: &'static str) -> Self {
        let gpu = GrowBuffer::new(device, what, wgpu::BufferUsages::STORAGE);
        Self { elements: Vec::new(), uploaded: 0, changed: Vec::new(), is_changed: FixedBitSet::new(), gpu }
    }

    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        self.gpu.buffer()
    }

    /// Refuses a length that the device could not hold.
    pub(crate) fn check(&self, len: u64) -> Result<(), Error> {
        self.gpu.check(len * size_of::<T>() as u64)
    }

    /// The elements from this one on.
    pub(crate) fn tail(&self, start: u32) -> &[T] {
        self.elements.get(start as usize..).unwrap_or_default()
    }

    /// An element to change. The table grows to hold it, with zeros.
    #[inline(always)]
    pub(crate) fn edit(&mut self, index: u32) -> &mut T {
        let at = index as usize;
        if at >= self.elements.len() {
            self.elements.resize(at + 1, T::zeroed());
        }
        if at < self.uploaded && !self.is_changed.contains(at) {
            self.is_changed.grow_and_insert(at);
            self.changed.push(index);
        }
        &mut self.elements[at]
    }

    /// Sets an element, which is uploaded only if that changes it.
    pub(crate) fn set(&mut self, index: u32, element: T) {
        if self
            .elements
            .get(index as usize)
            .is_none_or(|old| bytemuck::bytes_of(old) != bytemuck::bytes_of(&element))
        {
            *self.edit(index) = element;
        }
    }

    /// Journals the changes to the first `len` elements and returns the bytes uploaded. No shader
    /// reads the rest, which are dropped.
    pub(crate) fn flush(
        &mut self,
        device: &wgpu::Device,
        journal: &mut Journal,
        scatter: &Scatter,
        len: u32,
    ) -> Result<u64, Error> {
        let size = size_of::<T>();
        self.gpu.fit(device, journal, u64::from(len) * size as u64)?;
        self.elements.resize(len as usize, T::zeroed());
        if is_sparse(u64::from(len) * size as u64, (self.elements.capacity() * size) as u64) {
            self.elements.shrink_to_fit();
        }
        self.uploaded = self.uploaded.min(len as usize);
        for &index in &self.changed {
            self.is_changed.remove(index as usize);
        }
        self.changed.retain(|&index| index < len);

        let mut bytes = 0;
        if self.changed.len() > self.uploaded / 3 || self.changed.len() * size / 4 > scatter.max_words {
            self.uploaded = 0;
        } else if !self.changed.is_empty() {
            bytes += scatter.record(device, journal, self.gpu.buffer(), &self.elements, &self.changed);
        }
        let tail: &[u8] = bytemuck::cast_slice(&self.elements[self.uploaded..]);
        self.gpu.upload(device, journal, (self.uploaded * size) as u64, tail);
        self.changed.clear();
        self.uploaded = self.elements.len();
        Ok(bytes + tail.len() as u64)
    }
}

impl<T> Index<u32> for Table<T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        &self.elements[index as usize]
    }
}

/// Flushes several tables into one journal, and counts the bytes.
pub(crate) struct Uploader<'a> {
    pub(crate) device: &'a wgpu::Device,
    pub(crate) journal: &'a mut Journal,
    pub(crate) scatter: &'a Scatter,
    pub(crate) bytes: &'a mut u64,
}

impl Uploader<'_> {
    /// As [`Table::flush`].
    pub(crate) fn flush<T: Pod>(&mut self, table: &mut Table<T>, len: u32) -> Result<(), Error> {
        *self.bytes += table.flush(self.device, self.journal, self.scatter, len)?;
        Ok(())
    }
}
