//! The one buffer that holds every shape's clusters, and the positions of its proxies.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use crate::core::clusters::Clusters;
use crate::core::error::Error;
use crate::cull::shape::Content;
use crate::gpu::grow::{GrowBuffer, is_sparse};
use crate::gpu::journal::Journal;
use crate::gpu::ranges::Ranges;

/// The address of some clusters, their tag and their first vertex. Shapes that agree in all share a copy.
type Identity = (usize, u32, u32);

/// Clusters, and for a proxy the positions that follow them.
struct Source<'a> {
    identity: Identity,
    clusters: &'a Clusters,
    positions: &'a [Vec3],
}

impl<'a> Source<'a> {
    fn of(content: &'a Content) -> Option<Self> {
        let (clusters, tag, first_vertex, positions) = match content {
            Content::Stream(clusters, _, draw) => (clusters, draw.tag, draw.first_vertex, &[][..]),
            Content::Proxy(proxy) => (&proxy.clusters, 0, 0, proxy.mesh.positions()),
            _ => return None,
        };
        Some(Self { identity: (Arc::as_ptr(clusters) as usize, tag, first_vertex), clusters, positions })
    }

    /// Positions start at a multiple of three words, so that a vertex's number finds them.
    fn words(&self) -> u64 {
        self.clusters.word_count() + self.positions.len() as u64 * 3 + 2
    }
}

pub(super) struct ClusterBuffer {
    buffer: GrowBuffer,
    ranges: Ranges,
    /// Where each copy is, and how many parts use it.
    copies: HashMap<Identity, (Range<u32>, u32), foldhash::fast::FixedState>,
}

impl ClusterBuffer {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let buffer =
            GrowBuffer::new(device, "the buffer of clusters, in bytes,", wgpu::BufferUsages::STORAGE);
        Self { buffer, ranges: Ranges::default(), copies: HashMap::default() }
    }

    pub(super) fn buffer(&self) -> &wgpu::Buffer {
        self.buffer.buffer()
    }

    /// Refuses contents that would not all fit, if they were acquired in this order.
    pub(super) fn check<'a>(&mut self, contents: impl Iterator<Item = &'a Content>) -> Result<(), Error> {
        let mut taken: Vec<(Identity, Range<u32>)> = Vec::new();
        let fits = contents.filter_map(Source::of).try_for_each(|source| {
            if !self.copies.contains_key(&source.identity)
                && taken.last().is_none_or(|last| last.0 != source.identity)
            {
                taken.push((
                    source.identity,
                    self.ranges.take_within(source.words(), |end| self.buffer.check(end * 4))?,
                ));
            }
            Ok(())
        });
        taken.into_iter().rev().for_each(|(_, range)| self.ranges.give_back(range));
        fits
    }

    /// Stores a part's clusters unless they are there already.
    pub(super) fn acquire(&mut self, content: &Content) {
        let Some(source) = Source::of(content) else { return };
        let (_, users) = self.copies.entry(source.identity).or_insert_with(|| {
            let (range, (_, tag, mut first_vertex)) =
                (self.ranges.take(source.words() as u32), source.identity);
            let mut padding = 0;
            if !source.positions.is_empty() {
                let end = range.start + source.clusters.word_count() as u32;
                (first_vertex, padding) = (end.div_ceil(3), end.next_multiple_of(3) - end);
            }
            let mut words = source.clusters.words(range.start, tag, first_vertex);
            words.extend(std::iter::repeat_n(0, padding as usize));
            words.extend_from_slice(bytemuck::cast_slice(source.positions));
            words.resize(range.len(), 0);
            self.buffer.write(u64::from(range.start) * 4, bytemuck::cast_slice(&words));
            (range, 0)
        });
        *users += 1;
    }

    /// Where the headers of a part's clusters start, once it is acquired.
    pub(super) fn start_of(&self, content: &Content) -> Option<u32> {
        Some(self.copies[&Source::of(content)?.identity].0.start)
    }

    pub(super) fn release(&mut self, content: &Content) {
        let Some(Source { identity, .. }) = Source::of(content) else { return };
        let (range, users) = self.copies.get_mut(&identity).expect("it was acquired");
        *users -= 1;
        if *users == 0 {
            self.ranges.give_back(range.clone());
            self.copies.remove(&identity);
        }
    }

    pub(super) fn is_sparse(&self) -> bool {
        is_sparse(
            u64::from(self.ranges.used()) * 4,
            self.buffer().size().max(u64::from(self.ranges.end()) * 4),
        )
    }

    pub(super) fn flush(&mut self, device: &wgpu::Device, journal: &mut Journal) -> Result<u64, Error> {
        self.buffer.flush(device, journal, u64::from(self.ranges.end()) * 4)
    }
}
