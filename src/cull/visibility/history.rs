//! Where a view keeps its *history*: the bits of what passed the last retest, which `history.wgsl` reads and writes.
//!
//! The retest writes them into one stretch of the view's `state` buffer. `confirm` copies that stretch to the
//! `history` buffer, since `state` is laid out afresh for every frame.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::gpu::arena::Cursor;

/// The offset and the length of each section, in words of the `history` buffer.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct LastHistory {
    pub(crate) instances: [u32; 2],
    pub(crate) regions: [u32; 2],
    pub(crate) lanes: [u32; 2],
    pub(crate) ranks: [u32; 2],
    pub(crate) clusters: [u32; 2],
    pub(crate) starts: [u32; 2],
    pub(crate) version: u32,
    padding: [u32; 3],
}

/// Offsets in `state`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct NextHistory {
    pub(crate) regions: u32,
    pub(crate) lanes: u32,
    pub(crate) ranks: u32,
    pub(crate) clusters: u32,
}

/// How many of each thing a frame has.
pub(crate) struct HistorySize {
    pub(crate) instances: u32,
    pub(crate) regions: u32,
    pub(crate) groups: u32,
    pub(crate) stream_ranks: u32,
    pub(crate) listed_clusters: u32,
}

/// The history that one frame leaves.
#[derive(Clone, Default)]
pub(crate) struct HistoryLayout {
    /// Its stretch of that frame's `state`.
    pub(crate) words: Range<u32>,
    pub(crate) sections: LastHistory,
}

impl HistoryLayout {
    /// Takes the next words of `state`. `version` is that of the groups.
    pub(crate) fn new(state: &mut Cursor, size: HistorySize, version: u32) -> Self {
        let mut own = Cursor::default();
        let mut section = |words: u32| [own.take(words), words];
        let sections = LastHistory {
            instances: section(size.instances.div_ceil(32)),
            regions: section(size.regions.div_ceil(32)),
            lanes: section(size.groups),
            ranks: section(size.stream_ranks.div_ceil(32)),
            clusters: section(size.listed_clusters.div_ceil(32)),
            starts: section(size.stream_ranks),
            version,
            padding: [0; 3],
        };
        Self { words: state.take(own.end)..state.end as u32, sections }
    }

    /// Where a section is in `state`.
    pub(crate) fn in_state(&self, [offset, _]: [u32; 2]) -> u32 {
        self.words.start.wrapping_add(offset)
    }

    pub(crate) fn next(&self) -> NextHistory {
        let LastHistory { regions, lanes, ranks, clusters, .. } = self.sections;
        let [regions, lanes, ranks, clusters] =
            [regions, lanes, ranks, clusters].map(|section| self.in_state(section));
        NextHistory { regions, lanes, ranks, clusters }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.words.len() as u64 * 4
    }

    /// Keeps what the retest wrote for the next frame.
    pub(crate) fn keep(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        state: &wgpu::Buffer,
        history: &wgpu::Buffer,
    ) {
        encoder.copy_buffer_to_buffer(state, u64::from(self.words.start) * 4, history, 0, self.bytes());
    }
}
