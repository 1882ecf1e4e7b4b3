//! The stream's memory in one view.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages as Usage;

use super::capacity::Capacity;
use super::tables::StreamTables;
use crate::gpu::arena::{Arena, Cursor};
use crate::gpu::{scan, sort};

/// Words for each call, which is a uniform's least alignment, and where the draw's arguments are in them.
pub(super) const CALL_WORDS: u32 = 64;
pub(super) const CALL_ARGUMENTS_AT: u32 = 8;
/// The vertices in a block. `cluster.wgsl` says what a block is.
pub(super) const STREAM_BLOCK: u32 = 32;
/// With no more blocks than this, every index is below 2^24.
const MOST_BLOCKS_FOR_SHORT_INDICES: u64 = (1 << 24) / STREAM_BLOCK as u64;

/// Where the stream keeps things in one step. `layout.wgsl` describes each field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct StreamLayout {
    pub(crate) word_count: u32,
    pub(crate) sorted_word_count: u32,
    pub(crate) bin_count: u32,
    pub(crate) is_padded: u32,
    pub(crate) cluster_capacity: u32,
    pub(crate) sort_capacity: u32,
    pub(crate) index_capacity: u32,
    pub(crate) block_capacity: u32,
    pub(crate) passed: u32,
    pub(crate) exempt: u32,
    pub(crate) indoors: u32,
    pub(crate) spans: u32,
    pub(crate) starts: u32,
    pub(crate) member_scan: u32,
    pub(crate) cluster_scan: u32,
    pub(crate) index_scan: u32,
    pub(crate) block_scan: u32,
    pub(crate) cluster_queue: u32,
    pub(crate) members: u32,
    pub(crate) verdicts: u32,
    pub(crate) blocks: u32,
    pub(crate) spill_bits: u32,
    pub(crate) indices: u32,
    pub(crate) calls: u32,
    pub(crate) first_passed: u32,
    pub(crate) first_starts: u32,
    pub(crate) first_verdicts: u32,
    padding: u32,
}

impl StreamLayout {
    /// Where a bin's two calls are in their buffer, in words: that of its indices, and that of its spill.
    pub(super) fn calls_of(&self, bin: u32) -> [u32; 2] {
        [0, 1].map(|call| self.calls + (bin * 2 + call) * CALL_WORDS)
    }
}

/// The most blocks that this many clusters take, with this many indices between them.
pub(super) fn most_blocks(clusters: u32, indices: u64) -> u64 {
    (indices / u64::from(STREAM_BLOCK) + u64::from(clusters)).min(indices)
}

pub(crate) struct StreamBuffers {
    /// What the vertex shader reads too: the keys of the sort, and for each phase its members, verdicts and blocks.
    pub(crate) lists: Arena,
    pub(crate) indices: Arena,
    pub(crate) calls: Arena,
}

impl StreamBuffers {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        // `inspect` copies them.
        let written = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
        Self {
            lists: Arena::new(device, "a view's lists of clusters, in bytes,", written),
            indices: Arena::new(device, "a view's indices, in bytes,", written | Usage::INDEX),
            calls: Arena::new(
                device,
                "a view's stream calls, in bytes,",
                written | Usage::INDIRECT | Usage::UNIFORM,
            ),
        }
    }
}

/// What the stream's memory depends on, besides its tables.
pub(crate) struct StreamOptions {
    pub(crate) capacity: Capacity,
    /// Whether any member has generated levels of detail.
    pub(crate) has_detail: bool,
    pub(crate) is_padded: bool,
    pub(crate) has_short_indices: bool,
    /// The most that one buffer holds.
    pub(crate) most_words: u64,
}

/// The layouts of a frame's three steps, and the sizes that they need of the buffers.
pub(crate) struct StreamMemory {
    pub(crate) steps: [StreamLayout; 3],
    pub(crate) list_words: u64,
    pub(crate) index_words: u64,
    pub(crate) call_words: u64,
}

impl StreamMemory {
    /// Takes words of `state`: from `zeroed` those that must start as zeros, and from `scratch` the rest.
    pub(crate) fn new(
        tables: &StreamTables,
        options: StreamOptions,
        zeroed: &mut Cursor,
        scratch: &mut Cursor,
    ) -> Self {
        let (ranks, capacity) = (&tables.ranks, options.capacity);
        let shared = StreamLayout {
            word_count: ranks.words(),
            sorted_word_count: ranks.sorted_words,
            bin_count: ranks.bin_count(),
            is_padded: options.is_padded.into(),
            cluster_capacity: capacity.clusters,
            sort_capacity: tables.sorted_clusters,
            spans: scratch.take(ranks.end()),
            cluster_queue: scratch.take(capacity.clusters),
            ..Zeroable::zeroed()
        };

        let (mut lists, mut indices) = (Cursor { end: sort::SORT_HEADER_WORDS.into() }, Cursor::default());
        lists.take(u64::from(tables.sorted_clusters) * u64::from(sort::WORDS_PER_KEY + 2));
        let members = tables.surfaces.members.max(tables.proxies.members);
        // Of the levels of detail that do not fit in the list, the spill must still draw only those that are chosen.
        let needs_spill_bits = options.has_detail && tables.surfaces.clusters > capacity.clusters;
        // The retest's are a section of the history, which the view lays out.
        let starts = [scratch.take(ranks.end()), 0];
        let mut phases = [0, 1].map(|phase| StreamLayout {
            starts: starts[phase],
            members: lists.take(u64::from(members) * 2),
            verdicts: lists.take(u64::from(capacity.clusters) * 2),
            spill_bits: if needs_spill_bits {
                lists.take(tables.surfaces.clusters.div_ceil(64) * 2)
            } else {
                0
            },
            indices: indices.take(capacity.indices[phase]),
            index_capacity: capacity.indices[phase],
            ..shared
        });
        // Blocks come last, since they can do with whatever is left.
        let allowed = if options.has_short_indices {
            MOST_BLOCKS_FOR_SHORT_INDICES
        } else {
            (u32::MAX / STREAM_BLOCK).into()
        };
        for phase in &mut phases {
            let left = options.most_words.saturating_sub(lists.end) / 2;
            let blocks = most_blocks(capacity.clusters, phase.index_capacity.into()).min(allowed).min(left);
            (phase.blocks, phase.block_capacity) = (lists.take(blocks * 2), blocks as u32);
        }

        // Proxies are drawn before the first phase's lists are written, so they borrow them.
        let mut calls = Cursor::default();
        let mut steps =
            [StreamLayout { spill_bits: 0, ..phases[0] }, phases[0], phases[1]].map(|phase| StreamLayout {
                passed: zeroed.take(ranks.end() / 32),
                exempt: zeroed.take(ranks.end() / 32),
                indoors: zeroed.take(ranks.end() / 32),
                member_scan: zeroed.take(scan::words(shared.word_count)),
                cluster_scan: zeroed.take(scan::words(shared.word_count)),
                index_scan: zeroed.take(scan::words(capacity.clusters)),
                block_scan: zeroed.take(scan::words(capacity.clusters)),
                calls: calls.take((shared.bin_count + 1) * 2 * CALL_WORDS),
                ..phase
            });
        let [_, first, second] = &mut steps;
        (second.first_passed, second.first_starts, second.first_verdicts) =
            (first.passed, first.starts, first.verdicts);
        Self { steps, list_words: lists.end, index_words: indices.end, call_words: calls.end }
    }
}

#[test]
fn calls_and_blocks_are_as_the_shaders_declare_them() {
    use crate::gpu::shader::{Shader, tests};
    tests::assert_constants!(Shader::at("cull/stream/emit.wgsl"), CALL_WORDS CALL_ARGUMENTS_AT STREAM_BLOCK);
}
