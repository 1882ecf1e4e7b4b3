//! The records' memory in one view.

use bytemuck::{Pod, Zeroable};
use wgpu::{BufferUsages as Usage, Features};

use super::batches::Batches;
use crate::gpu::arena::{Arena, Cursor};
use crate::gpu::scan;

/// Words of an indexed draw record.
pub(super) const RECORD_WORDS: u32 = 5;
/// The indirect buffer starts with a record that draws nothing, and after it a count that limits nothing.
pub(super) const NO_LIMIT_AT: u32 = RECORD_WORDS;
const HEADER_WORDS: u32 = NO_LIMIT_AT + 1;

/// Where the records keep things in one step. `layout.wgsl` describes each field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct RecordsLayout {
    pub(crate) word_count: u32,
    pub(crate) record_count: u32,
    pub(crate) bits: u32,
    pub(crate) first_bits: u32,
    pub(crate) instance_at_rank: u32,
    pub(crate) word_queue: u32,
    pub(crate) bit_scan: u32,
    pub(crate) counts: u32,
    pub(crate) filled_scan: u32,
    pub(crate) ids: u32,
    pub(crate) draws: u32,
    pub(crate) draw_counts: u32,
    pub(crate) has_first_instance: u32,
    pub(crate) is_packed: u32,
    padding: [u32; 2],
}

pub(crate) struct RecordsBuffers {
    /// For each phase, the ids of each batch's instances.
    pub(crate) ids: Arena,
    /// For each step, the records and then the count of each bin.
    pub(crate) indirect: Arena,
}

impl RecordsBuffers {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let written = Usage::STORAGE | Usage::COPY_SRC;
        Self {
            ids: Arena::new(device, "a view's id lists, in bytes,", written | Usage::VERTEX),
            indirect: Arena::new(
                device,
                "a view's draw records, in bytes,",
                written | Usage::INDIRECT | Usage::COPY_DST,
            ),
        }
    }

    /// A bundle draws the records after a bin's count too, so they must be empty.
    pub(crate) fn clear(&self, encoder: &mut wgpu::CommandEncoder, memory: &RecordsMemory) {
        let header = u64::from(HEADER_WORDS);
        encoder.clear_buffer(&self.indirect, header * 4, Some((memory.indirect_words - header) * 4));
    }
}

/// The layouts of a frame's three steps, and the sizes that they need of the buffers.
pub(crate) struct RecordsMemory {
    pub(crate) steps: [RecordsLayout; 3],
    pub(crate) id_words: u64,
    pub(crate) indirect_words: u64,
}

impl RecordsMemory {
    /// Takes words of `state`: from `zeroed` those that must start as zeros, and from `scratch` the rest.
    pub(crate) fn new(
        batches: &Batches,
        features: Features,
        zeroed: &mut Cursor,
        scratch: &mut Cursor,
    ) -> Self {
        let (word_count, record_count) = (batches.word_ranges.end(), batches.record_ranges.end());
        let ranks = batches.rank_ranges.end();
        let shared = RecordsLayout {
            word_count,
            record_count,
            instance_at_rank: scratch.take(ranks),
            word_queue: scratch.take(word_count),
            has_first_instance: features.contains(Features::INDIRECT_FIRST_INSTANCE).into(),
            is_packed: features
                .contains(Features::INDIRECT_FIRST_INSTANCE | Features::MULTI_DRAW_INDIRECT_COUNT)
                .into(),
            ..Zeroable::zeroed()
        };
        let mut indirect = Cursor { end: HEADER_WORDS.into() };
        // Proxies are drawn before the first phase's ids are written, so they borrow that list.
        let mut steps = [0, 0, ranks].map(|ids| RecordsLayout {
            bits: zeroed.take(word_count),
            bit_scan: zeroed.take(scan::words(word_count)),
            counts: zeroed.take(record_count),
            filled_scan: zeroed.take(scan::words(record_count)),
            ids,
            draws: indirect.take(u64::from(record_count) * u64::from(RECORD_WORDS)),
            draw_counts: indirect.take(record_count),
            ..shared
        });
        let [_, first, second] = &mut steps;
        second.first_bits = first.bits;
        Self { steps, id_words: 2 * u64::from(ranks), indirect_words: indirect.end }
    }
}

#[test]
fn the_count_that_limits_nothing_is_where_the_shader_writes_it() {
    use crate::gpu::shader::{Shader, tests};
    tests::assert_constants!(Shader::at("cull/records/emit.wgsl"), NO_LIMIT_AT);
}
