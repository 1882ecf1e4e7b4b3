//! Where things lie in a cache's working memory and in a view's requests. `work.wgsl` and `casters.wgsl` describe them.

use bytemuck::{Pod, Zeroable};

use crate::cull::scene::Scene;
use crate::gpu::arena::Cursor;
use crate::gpu::scan::{self, SCAN_RADIX};

/// Texels along the side of a page.
pub(super) const SHADOW_PAGE: u32 = 128;
pub(super) const SHADOW_ATTEMPTS: u32 = 5;
pub(super) const PAGE_ROW_WORDS: u64 = 16;
pub(super) const SEEN_WORDS: u64 = 20;
pub(super) const CALL_WORDS: u32 = 64;
pub(super) const CALL_ARGUMENTS_AT: u32 = 8;
pub(super) const SHADOW_PACKET_CORNERS: u32 = 48;
pub(super) const SHADOW_GUARD_BAND: u32 = 16;
pub(super) const LANES_PER_PAIR: u32 = 8;
const SHADOW_TABLES_AT: u32 = 8;
const SHADOW_ENTRY_WORDS: u32 = 3;
const SHADOW_PAIR_WORDS: u64 = 7;
const SHADOW_PACKET_WORDS: u64 = 3;
const WORK_COUNTER_WORDS: u64 = 28;
const FREE_LISTS: u32 = 8;

/// A cache has this many pages, and one more for each so many pixels of the viewport.
const LEAST_PAGES: u64 = 256;
const PIXELS_PER_PAGE: u64 = 2048;
/// They fill WebGPU's default limit on a binding.
const MOST_PAGES: u64 = 2048;
/// An invocation takes at most this many pairs, since lavapipe ends it after 65,535 turns of its loops.
const PAIRS_IN_TURN: u32 = 32;

/// The counters at the start of the working memory that come back to the CPU.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct WorkCounters {
    pub(super) dirty_pages: u32,
    taken_pages: u32,
    pub(super) requested_pages: u32,
    pub(super) chosen_attempt: u32,
    casting_groups: u32,
    pub(super) pairs: u32,
    pub(super) packets: u32,
    paired_with_all: u32,
    pub(super) spilled_copies: u32,
    pub(super) cast_triangles: u32,
    pub(super) serial: u32,
    first_packets: u32,
}

/// How many pairs and packs the lists have space for.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub(super) pairs: u32,
    pub(super) packets: u32,
}

impl Capacity {
    pub(super) const FIRST: Self = Self { pairs: 1 << 17, packets: 1 << 17 };

    /// A member that finds no space is drawn into every dirty page, which is far dearer than a spilled packet. So the first
    /// sight of a whole scene must fit, in which few members are in more than two pages.
    pub(super) fn for_scene(self, scene: &Scene) -> Self {
        Self { pairs: self.pairs.max(scene.totals.casters.saturating_mul(2)), ..self }
    }

    /// The lists grow before they are full, so a view that changes smoothly never spills.
    pub(super) fn learn(&mut self, counters: &WorkCounters) {
        let packets = counters.packets.max(counters.first_packets);
        for (held, needed) in [(&mut self.pairs, counters.pairs), (&mut self.packets, packets)] {
            if needed.saturating_add(needed / 4) > *held {
                *held = needed.saturating_add(needed / 2);
            }
        }
    }
}

/// How many pages a cache has. It depends on nothing that differs between modes, since it decides when shadows coarsen.
pub(super) fn page_count([width, height]: [u32; 2], most_words: u64) -> u32 {
    let wanted = LEAST_PAGES + u64::from(width) * u64::from(height) / PIXELS_PER_PAGE;
    wanted.min(MOST_PAGES).min(most_words / u64::from(SHADOW_PAGE.pow(2))) as u32
}

/// A table has at least four slots for each page.
pub(super) fn table_bits(pages: u32) -> u32 {
    (4 * pages).max(64).next_power_of_two().ilog2()
}

pub(super) fn request_words(pages: u32) -> u64 {
    (SHADOW_TABLES_AT + (SHADOW_ATTEMPTS << table_bits(pages)) * SHADOW_ENTRY_WORDS).into()
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ShadowLayout {
    is_dirty: u32,
    dirty: u32,
    free: u32,
    bin_sizes: u32,
    pub(super) bin_count: u32,
    pub(super) instance_bits: u32,
    groups: u32,
    pub(super) group_count: u32,
    pairs: u32,
    pair_capacity: u32,
    all_pairs: u32,
    packets: u32,
    sorted_packets: u32,
    packet_capacity: u32,
    spill_scan: u32,
    spill_scan_levels: u32,
    pub(super) pair_stride: u32,
    padding: [u32; 3],
}

pub(super) struct Work {
    pub(super) at: ShadowLayout,
    pub(super) spill_scan_starts: [u32; 8],
    /// How many words there are, and how many of the first must start as zeros.
    pub(super) words: u64,
    pub(super) zeroed_words: u64,
}

impl Work {
    pub(super) fn new(scene: &Scene, pages: u32, wanted: Capacity, most_words: u64) -> Self {
        // The two lists leave half of a buffer to the rest.
        let most = (most_words / 28) as u32;
        let (pair_capacity, packet_capacity) = (wanted.pairs.min(most), wanted.packets.min(most));
        let all_pairs = pair_capacity + scene.totals.casters.max(1);
        let (bin_count, group_count) = (scene.emitters.caster_bins.end(), scene.tree.groups.len());

        let mut words = Cursor { end: WORK_COUNTER_WORDS };
        let [is_dirty, bin_sizes, instance_bits, spill_scan] =
            [pages.div_ceil(32), bin_count, scene.entries.end().div_ceil(32), scan::words(all_pairs)]
                .map(|count| words.take(count));
        let zeroed_words = words.end;

        let (mut spill_scan_starts, mut spill_scan_levels, mut start) = ([0; 8], 0, spill_scan);
        for last in std::iter::successors(Some(all_pairs), |last| Some(last / SCAN_RADIX))
            .take_while(|&last| last != 0)
        {
            spill_scan_starts[spill_scan_levels as usize] = start;
            (spill_scan_levels, start) = (spill_scan_levels + 1, start + last + 1);
        }
        let at = ShadowLayout {
            is_dirty,
            dirty: words.take(pages),
            free: words.take(pages * FREE_LISTS),
            bin_sizes,
            bin_count,
            instance_bits,
            groups: words.take(group_count),
            group_count,
            pairs: words.take(u64::from(all_pairs) * SHADOW_PAIR_WORDS),
            pair_capacity,
            all_pairs,
            packets: words.take(u64::from(packet_capacity) * (SHADOW_PACKET_WORDS + 1)),
            sorted_packets: words.take(u64::from(packet_capacity) * SHADOW_PACKET_WORDS),
            packet_capacity,
            spill_scan,
            spill_scan_levels,
            pair_stride: pair_capacity.div_ceil(PAIRS_IN_TURN),
            padding: [0; 3],
        };
        Self { at, spill_scan_starts, words: words.end, zeroed_words }
    }
}

#[test]
fn the_layouts_match_the_shaders() {
    use std::mem::offset_of;

    use crate::core::clusters::detail::ERROR_ROW_WORDS;
    use crate::cull::scene::changes::Change;
    use crate::cull::scene::drivers::Driven;
    use crate::gpu::shader::Shader;
    use crate::gpu::shader::tests::{assert_constants, assert_layout, constant, layout};
    let [casters, invalidate] = ["cull/shadows/casters.wgsl", "cull/shadows/invalidate.wgsl"].map(Shader::at);

    assert_constants!(casters, SHADOW_PAGE SHADOW_ATTEMPTS CALL_WORDS CALL_ARGUMENTS_AT SHADOW_PACKET_CORNERS SHADOW_TABLES_AT);
    assert_constants!(casters, SHADOW_ENTRY_WORDS SHADOW_PAIR_WORDS SHADOW_PACKET_WORDS WORK_COUNTER_WORDS FREE_LISTS);
    assert_eq!(constant(&casters, "SHADOW_ERROR_ROW_WORDS") as usize, ERROR_ROW_WORDS as usize);
    assert_eq!(constant(&casters, "SERIAL") as usize * 4, offset_of!(WorkCounters, serial));
    assert_layout!(casters, "ShadowLayout", ShadowLayout,
        is_dirty dirty free bin_sizes bin_count instance_bits groups group_count pairs pair_capacity all_pairs packets
        sorted_packets packet_capacity spill_scan spill_scan_levels pair_stride);
    assert_constants!(casters, LANES_PER_PAIR);
    assert_constants!(Shader::at("render/shadows.wgsl"), SHADOW_GUARD_BAND);
    assert_layout!(invalidate, "Change", Change, center layers half_extents);
    assert_layout!(invalidate, "Driven", Driven, center instance half_extents revision);
    let words = ["ShadowPage", "Seen"].map(|name| layout(&invalidate, name).0 as u64 / 4);
    assert_eq!(words, [PAGE_ROW_WORDS, SEEN_WORDS]);
}
