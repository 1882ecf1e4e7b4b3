//! Where each thing lies in a view's buffers. It is worked out afresh for every frame, since only the
//! history outlives one, and that is copied away.

use std::ops::Range;

use super::uniforms::{COUNTER_WORDS, DISPATCH_WORDS, StepId, Uniforms};
use crate::cull::scene::Scene;
use crate::gpu::{scan, sort};

/// Words for each call of the stream: a uniform's least alignment.
pub(crate) const CALL_WORDS: u32 = 64;
/// Where a draw's count and its arguments are in its call.
pub(crate) const CALL_COUNT_AT: u32 = 7;
pub(crate) const CALL_ARGUMENTS_AT: u32 = 8;
/// Words of an indexed draw record.
pub(crate) const RECORD_WORDS: u32 = 5;

/// What a view's lists can hold. The spill draws what does not fit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct StreamRoom {
    pub(crate) clusters: u32,
    /// For the first list, which proxies use too, and for the second.
    pub(crate) indices: [u32; 2],
}

/// What one frame leaves for the next, which lies together in `state`.
#[derive(Clone, Default)]
pub(crate) struct History {
    pub(crate) words: Range<u32>,
    /// The offset in those words and the length of: the instances, regions, lanes, seats and clusters that
    /// passed, and where each seat's clusters started.
    pub(crate) sections: [[u32; 2]; 6],
    /// The version of the groups that it is of.
    pub(crate) version: u32,
}

/// The words that each buffer needs.
pub(crate) struct Layout {
    pub(crate) state: u64,
    /// How many words at the start of `state` must be zero when a frame begins.
    pub(crate) cleared: u32,
    pub(crate) lists: u64,
    pub(crate) indices: u64,
    pub(crate) calls: u64,
    pub(crate) ids: u64,
    pub(crate) indirect: u64,
    pub(crate) history: History,
}

/// Hands out words in turn. An offset that wraps is never used, as its buffer is then refused.
struct Cursor(u64);

impl Cursor {
    fn take(&mut self, words: impl Into<u64>) -> u32 {
        let start = self.0;
        self.0 += words.into();
        start as u32
    }
}

/// Writes the scene's counts and every offset into `uniforms`.
pub(crate) fn lay_out(scene: &Scene, room: StreamRoom, uniforms: &mut Uniforms) -> Layout {
    let (batches, seats, totals) = (&scene.batches, &scene.seats, &scene.totals);
    let (record_words, records) = (batches.word_ranges.end(), batches.record_ranges.end());
    let (groups, instance_words, ranks) =
        (scene.groups.leaves.len(), scene.entries.end().div_ceil(32), batches.rank_ranges.end());
    let (seat_bits, turns, regions) = (seats.end() / 32, seats.words(), scene.groups.regions.len());

    let mut state = Cursor((3 * COUNTER_WORDS).into());
    for id in StepId::ALL {
        let step = uniforms.step_mut(id);
        step.counters = id as u32 * COUNTER_WORDS;
        [step.seen, step.drawn] = [instance_words; 2].map(|words| state.take(words));
        [step.record_bits, step.record_scan] =
            [record_words, scan::words(record_words)].map(|words| state.take(words));
        [step.counts, step.filled_scan] = [records, scan::words(records)].map(|words| state.take(words));
        [step.seat_bits, step.exempt, step.indoors] = [seat_bits; 3].map(|words| state.take(words));
        [step.member_scan, step.cluster_scan] = [scan::words(turns); 2].map(|words| state.take(words));
        step.index_scan = state.take(scan::words(room.clusters));
        // The second step's is the first section of the history.
        step.visible = state.take(instance_words);
        step.draws = id as u32 * records * (RECORD_WORDS + 1);
        step.draw_counts = step.draws + records * RECORD_WORDS;
        step.calls = id as u32 * seats.bin_count() * 2 * CALL_WORDS;
        step.dispatch = id as u32 * DISPATCH_WORDS;
    }
    let lengths =
        [instance_words, regions.div_ceil(32), groups, seat_bits, room.clusters.div_ceil(32), seats.end()];
    let mut starts = [uniforms.step(StepId::Second).visible; 6];
    (1..6).for_each(|section| starts[section] = state.take(lengths[section]));
    let history = History {
        words: starts[0]..state.0 as u32,
        sections: std::array::from_fn(|section| [starts[section].wrapping_sub(starts[0]), lengths[section]]),
        version: scene.groups.version(),
    };

    // Proxies are drawn before the first list is made, so they borrow it.
    let mut lists = Cursor(sort::SORT_HEADER_WORDS.into());
    lists.take(u64::from(totals.sorted_clusters) * u64::from(sort::WORDS_PER_KEY + 2));
    let first_starts = state.take(seats.end());
    for (list, ids) in [&[StepId::Proxies, StepId::First][..], &[StepId::Second]].into_iter().enumerate() {
        let members = totals.stream.members.max(totals.proxy_stream.members);
        let [listed, slots] = [members, room.clusters].map(|pairs| lists.take(u64::from(pairs) * 2));
        // Of the levels of detail that have no slot, the spill must still draw only those that are chosen.
        let chosen = (totals.detailed > 0 && totals.stream.clusters > room.clusters)
            .then(|| lists.take(totals.stream.clusters.div_ceil(64) * 2));
        for &id in ids {
            let step = uniforms.step_mut(id);
            step.chosen = chosen.filter(|_| id != StepId::Proxies).unwrap_or(0);
            (step.listed, step.slots, step.starts) = (listed, slots, [first_starts, starts[5]][list]);
            (step.indices, step.index_room) = (list as u32 * room.indices[0], room.indices[list]);
            step.ids = list as u32 * ranks;
        }
    }

    let (first, frame) = (*uniforms.step(StepId::First), &mut uniforms.frame);
    (frame.region_count, frame.instance_words) = (regions, instance_words);
    (frame.record_words, frame.record_count) = (record_words, records);
    (frame.seat_words, frame.bin_count, frame.sorted_words) = (turns, seats.bin_count(), seats.sorted_words);
    (frame.cluster_room, frame.sort_room) = (room.clusters, totals.sorted_clusters);
    [frame.region_queue, frame.group_queue, frame.word_queue, frame.ranked, frame.cluster_queue] =
        [regions, groups, record_words, ranks, room.clusters].map(|words| state.take(words));
    [_, frame.next_regions, frame.next_lanes, frame.next_seats, frame.next_clusters, _] = starts;
    (frame.first_visible, frame.first_drawn, frame.first_record_bits) =
        (first.visible, first.drawn, first.record_bits);
    (frame.first_seat_bits, frame.first_starts, frame.first_slots) =
        (first.seat_bits, first.starts, first.slots);
    Layout {
        state: state.0,
        cleared: starts[5],
        lists: lists.0,
        indices: room.indices.map(u64::from).iter().sum(),
        calls: u64::from(3 * seats.bin_count() * 2 * CALL_WORDS),
        ids: 2 * u64::from(ranks),
        indirect: 3 * u64::from(records) * u64::from(RECORD_WORDS + 1),
        history,
    }
}
