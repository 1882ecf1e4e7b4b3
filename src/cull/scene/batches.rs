//! Where each instance's draw bit, id and record live.
//!
//! An *instance set* is the instances of one shape and winding. Each has a *rank* in it, which it
//! keeps while it stays. A *batch* is one part of a set that has a draw record: it has a bit and an
//! id for each rank, and one record in its *bin*. Draw order is by bin, then record, then rank, so it
//! is the same in every mode. Ranges are laid out at the next flush, which fits a bulk load exactly.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bytemuck::Zeroable;

use super::rows::{Flags, PartRow, RecordRow, when};
use super::shapes::{BinKind, StoredShape};
use crate::core::slots::Slots;
use crate::gpu::NONE;
use crate::gpu::ranges::Ranges;
use crate::gpu::table::Table;

/// A kind of bin, and whether its instances are mirrored.
pub(crate) type BinKey = (BinKind, bool);

/// Values at numbers that are reused once given back.
#[derive(Default)]
struct FreeList {
    /// `NONE` at a free number.
    values: Vec<u32>,
    free: Vec<u32>,
    /// How many numbers have room on the GPU, which may be too few until the next flush.
    room: u32,
}

impl FreeList {
    fn insert(&mut self, value: u32) -> u32 {
        let number = self.free.pop().unwrap_or(self.values.len() as u32);
        self.values.resize(self.values.len().max(number as usize + 1), NONE);
        self.values[number as usize] = value;
        number
    }

    fn remove(&mut self, number: u32) {
        self.values[number as usize] = NONE;
        self.free.push(number);
    }

    fn len(&self) -> usize {
        self.values.len() - self.free.len()
    }

    fn iter(&self) -> impl Iterator<Item = u32> {
        self.values.iter().copied().filter(|&value| value != NONE)
    }

    /// Takes more room if it must, and says whether it did. One that has grown before gets room to
    /// spare, so that growth costs a constant for each number.
    fn regrow(&mut self) -> bool {
        let needed = self.values.len() as u32;
        let outgrown = needed > self.room;
        if outgrown {
            self.room = needed + if self.room == 0 { 0 } else { needed / 4 + 1 };
        }
        outgrown
    }
}

struct Batch {
    part: u32,
    bin: BinKey,
    /// Which record of its bin it has.
    record: u32,
    words: Range<u32>,
    ranks: Range<u32>,
    row: RecordRow,
}

#[derive(Default)]
struct Bin {
    /// The instance set of each record.
    sets: FreeList,
    records: Range<u32>,
}

pub(super) struct InstanceSet {
    pub(super) shape: u32,
    pub(super) mirrored: bool,
    pub(super) parts: Range<u32>,
    /// The instance at each rank.
    ranks: FreeList,
    batches: Vec<Batch>,
}

impl InstanceSet {
    pub(super) fn len(&self) -> usize {
        self.ranks.len()
    }

    pub(super) fn instances(&self) -> impl Iterator<Item = u32> {
        self.ranks.iter()
    }
}

pub(crate) struct Batches {
    pub(super) sets: Slots<InstanceSet>,
    bins: BTreeMap<BinKey, Bin>,
    stale_sets: BTreeSet<u32>,
    stale_bins: BTreeSet<BinKey>,
    pub(crate) parts: Table<PartRow>,
    pub(crate) records: Table<RecordRow>,
    pub(crate) record_of_word: Table<u32>,
    pub(super) part_ranges: Ranges,
    pub(crate) rank_ranges: Ranges,
    pub(crate) record_ranges: Ranges,
    pub(crate) word_ranges: Ranges,
    /// The version of the groups that new parts are made in.
    pub(super) version: u32,
    /// Counts the changes to where records and ids lie.
    pub(crate) layouts: u64,
}

impl Batches {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            sets: Slots::new("instance set"),
            bins: BTreeMap::new(),
            stale_sets: BTreeSet::new(),
            stale_bins: BTreeSet::new(),
            parts: Table::new(device, "the table of parts, in bytes,"),
            records: Table::new(device, "the table of draws, in bytes,"),
            record_of_word: Table::new(device, "the table of draw bits, in bytes,"),
            part_ranges: Ranges::default(),
            rank_ranges: Ranges::default(),
            record_ranges: Ranges::default(),
            word_ranges: Ranges::default(),
            version: 1,
            layouts: 0,
        }
    }

    /// The records of a bin that have ever been used.
    pub(crate) fn bin(&self, key: BinKey) -> Range<u32> {
        self.bins
            .get(&key)
            .map_or(0..0, |bin| bin.records.start..bin.records.start + bin.sets.values.len() as u32)
    }

    /// The host's bins that have instances, in order.
    pub(crate) fn host_bins(&self, bins: Range<u32>) -> impl Iterator<Item = (u32, bool)> {
        let keys = (BinKind::Host(bins.start), false)..(BinKind::Host(bins.end.max(bins.start)), false);
        self.bins.range(keys).filter_map(|(&(kind, mirrored), _)| match kind {
            BinKind::Host(bin) => Some((bin, mirrored)),
            _ => None,
        })
    }

    /// Gives an instance its set and rank.
    pub(super) fn join(
        &mut self,
        slot: u32,
        shape: &mut StoredShape,
        mirrored: bool,
        instance: u32,
    ) -> (u32, u32) {
        let index =
            shape.instance_sets[usize::from(mirrored)].unwrap_or_else(|| self.open(slot, shape, mirrored));
        shape.instance_sets[usize::from(mirrored)] = Some(index);
        let set = &mut self.sets[index];
        let rank = set.ranks.insert(instance);
        if rank >= set.ranks.room && !set.batches.is_empty() {
            self.stale_sets.insert(index);
        }
        (index, rank)
    }

    fn open(&mut self, slot: u32, shape: &StoredShape, mirrored: bool) -> u32 {
        let index = self.sets.next_slot();
        let parts = self.part_ranges.take(shape.parts.len() as u32);
        let mut batches = Vec::new();
        for (part, stored) in parts.clone().zip(&shape.parts) {
            *self.parts.edit(part) = PartRow {
                flags: stored.row.flags | when(mirrored, Flags::MIRRORED),
                first_word: stored.ladder().unwrap_or(NONE),
                first_rank: self.version,
                ..stored.row
            };
            let Some((kind, draw)) = stored.record() else { continue };
            let bin = (kind, mirrored);
            let row = RecordRow {
                index_count: draw.indices.len() as u32,
                first_index: draw.indices.start,
                base_vertex: draw.base_vertex,
                triangles: draw.triangles,
                ..RecordRow::zeroed()
            };
            let record = self.bins.entry(bin).or_default().sets.insert(index);
            batches.push(Batch { part, bin, record, words: 0..0, ranks: 0..0, row });
            self.stale_bins.insert(bin);
        }
        self.sets
            .insert(InstanceSet { shape: slot, mirrored, parts, ranks: FreeList::default(), batches })
            .slot
    }

    /// Takes an instance out of its set. The last one to leave frees all that the set had.
    pub(super) fn leave(&mut self, index: u32, rank: u32, shape: &mut StoredShape) {
        self.sets[index].ranks.remove(rank);
        if self.sets[index].len() > 0 {
            return;
        }
        let set = self.sets.remove(index);
        shape.instance_sets[usize::from(set.mirrored)] = None;
        self.stale_sets.remove(&index);
        self.part_ranges.give_back(set.parts);
        for batch in set.batches {
            self.word_ranges.give_back(batch.words);
            self.layouts += 1;
            self.rank_ranges.give_back(batch.ranks);
            let bin = self.bins.get_mut(&batch.bin).expect("a batch keeps its bin alive");
            bin.sets.remove(batch.record);
            if bin.sets.len() == 0 {
                self.record_ranges.give_back(bin.records.clone());
                self.bins.remove(&batch.bin);
                self.stale_bins.remove(&batch.bin);
            } else if batch.record < bin.sets.room {
                *self.records.edit(bin.records.start + batch.record) = empty_record(&bin.records);
            }
        }
    }

    /// Finds room for the sets and bins that outgrew theirs.
    pub(super) fn lay_out(&mut self) {
        while let Some(key) = self.stale_bins.pop_first() {
            let bin = self.bins.get_mut(&key).expect("a removed bin is not stale");
            if bin.sets.regrow() {
                self.record_ranges.resize(&mut bin.records, bin.sets.room);
                bin.records
                    .clone()
                    .for_each(|record| *self.records.edit(record) = empty_record(&bin.records));
                self.stale_sets.extend(bin.sets.iter());
            }
        }
        while let Some(index) = self.stale_sets.pop_first() {
            let set = &mut self.sets[index];
            let moved = set.ranks.regrow();
            self.layouts += 1;
            for batch in &mut set.batches {
                if moved {
                    self.word_ranges.resize(&mut batch.words, set.ranks.room.div_ceil(32));
                    self.rank_ranges.resize(&mut batch.ranks, set.ranks.room);
                    let part = self.parts.edit(batch.part);
                    (part.first_word, part.first_rank) = (batch.words.start, batch.ranks.start);
                }
                let bin = &self.bins[&batch.bin].records;
                let record = bin.start + batch.record;
                batch.words.clone().for_each(|word| self.record_of_word.set(word, record));
                *self.records.edit(record) = RecordRow {
                    first_word: batch.words.start,
                    first_rank: batch.ranks.start,
                    bin_start: bin.start,
                    bin_end: bin.end,
                    ..batch.row
                };
            }
        }
    }
}

fn empty_record(bin: &Range<u32>) -> RecordRow {
    RecordRow { bin_start: bin.start, bin_end: bin.end, ..RecordRow::zeroed() }
}
