//! Where each instance's draw bit, id and record live.
//!
//! A *family* is the instances of one shape and winding. Each has a *rank* in it, which it keeps
//! for life. A *batch* is one part of a family: it has a bit and an id slot for each rank, and one
//! draw record in its *bin*. Draw order is by bin, then record, then rank, so it is the same in
//! every mode. Ranges are laid out at the next flush, which fits a bulk load exactly.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bytemuck::Zeroable;

use super::rows::{PartRow, RecordRow};
use super::shapes::StoredShape;
use crate::core::slots::Slots;
use crate::gpu::ranges::Ranges;
use crate::gpu::table::Table;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BinKind {
    Boxes,
    OneSided,
    TwoSided,
    Host(u32),
}

/// A kind of bin, and whether its instances are mirrored.
pub(crate) type BinKey = (BinKind, bool);

/// Numbered places that are reused once given back.
#[derive(Default)]
struct Roster {
    holders: Vec<Option<u32>>,
    free: Vec<u32>,
    /// The places' range on the GPU, which may be too short until the next flush.
    range: Range<u32>,
}

impl Roster {
    fn join(&mut self, holder: u32) -> u32 {
        let place = self.free.pop().unwrap_or(self.holders.len() as u32);
        self.holders.resize(self.holders.len().max(place as usize + 1), None);
        self.holders[place as usize] = Some(holder);
        place
    }

    /// Says whether nobody is left.
    fn leave(&mut self, place: u32) -> bool {
        self.holders[place as usize] = None;
        self.free.push(place);
        self.free.len() == self.holders.len()
    }

    /// Moves to a longer range if it must, and says whether it did. One that has grown before gets
    /// room to spare, so that growth costs a constant for each place.
    fn regrow(&mut self, ranges: &mut Ranges) -> bool {
        let needed = self.holders.len() as u32;
        let outgrown = needed > self.range.len() as u32;
        if outgrown {
            let spare = if self.range.is_empty() { 0 } else { needed / 4 + 1 };
            ranges.give_back(self.range.clone());
            self.range = ranges.take(needed + spare);
        }
        outgrown
    }
}

struct Batch {
    part: u32,
    bin: BinKey,
    place: u32,
    words: Range<u32>,
    ids: Range<u32>,
    row: RecordRow,
}

pub(super) struct Family {
    pub(super) shape: u32,
    pub(super) mirrored: bool,
    pub(super) parts: Range<u32>,
    ranks: Roster,
    batches: Vec<Batch>,
}

pub(crate) struct Batches {
    pub(super) families: Slots<Family>,
    bins: BTreeMap<BinKey, Roster>,
    stale_families: BTreeSet<u32>,
    stale_bins: BTreeSet<BinKey>,
    pub(crate) parts: Table<PartRow>,
    pub(crate) records: Table<RecordRow>,
    pub(crate) record_of_word: Table<u32>,
    pub(crate) ranks: Table<u32>,
    pub(super) part_ranges: Ranges,
    pub(super) rank_ranges: Ranges,
    pub(crate) record_ranges: Ranges,
    pub(crate) word_ranges: Ranges,
    pub(crate) id_ranges: Ranges,
}

impl Batches {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            families: Slots::new("family"),
            bins: BTreeMap::new(),
            stale_families: BTreeSet::new(),
            stale_bins: BTreeSet::new(),
            parts: Table::new(device, "the table of parts, in bytes,"),
            records: Table::new(device, "the table of draws, in bytes,"),
            record_of_word: Table::new(device, "the table of draw bits, in bytes,"),
            ranks: Table::new(device, "the table of ranks, in bytes,"),
            part_ranges: Ranges::default(),
            rank_ranges: Ranges::default(),
            record_ranges: Ranges::default(),
            word_ranges: Ranges::default(),
            id_ranges: Ranges::default(),
        }
    }

    /// The records of a bin that have ever been used.
    pub(crate) fn bin(&self, key: BinKey) -> Range<u32> {
        self.bins.get(&key).map_or(0..0, |bin| bin.range.start..bin.range.start + bin.holders.len() as u32)
    }

    /// The host's bins that have instances, in order.
    pub(crate) fn host_bins(&self, bins: Range<u32>) -> impl Iterator<Item = (u32, bool)> {
        let keys = (BinKind::Host(bins.start), false)..(BinKind::Host(bins.end.max(bins.start)), false);
        self.bins.range(keys).filter_map(|(&(kind, mirrored), _)| match kind {
            BinKind::Host(bin) => Some((bin, mirrored)),
            _ => None,
        })
    }

    /// Gives an instance its family and rank.
    pub(super) fn join(
        &mut self,
        slot: u32,
        shape: &mut StoredShape,
        mirrored: bool,
        instance: u32,
    ) -> (u32, u32) {
        let index =
            shape.families[usize::from(mirrored)].unwrap_or_else(|| self.found(slot, shape, mirrored));
        shape.families[usize::from(mirrored)] = Some(index);
        let ranks = &mut self.families[index].ranks;
        let rank = ranks.join(instance);
        if rank < ranks.range.len() as u32 {
            *self.ranks.edit(ranks.range.start + rank) = instance;
        } else {
            self.stale_families.insert(index);
        }
        (index, rank)
    }

    fn found(&mut self, slot: u32, shape: &StoredShape, mirrored: bool) -> u32 {
        let index = self.families.next_slot();
        let parts = self.part_ranges.take(shape.parts.len() as u32);
        let mut batches = Vec::new();
        for (part, stored) in parts.clone().zip(&shape.parts) {
            *self.parts.edit(part) = stored.row;
            let Some((kind, draw)) = &stored.draw else { continue };
            let bin = (*kind, mirrored);
            let row = RecordRow {
                index_count: draw.indices.len() as u32,
                first_index: draw.indices.start,
                base_vertex: draw.base_vertex,
                triangles: draw.triangles,
                ..RecordRow::zeroed()
            };
            let place = self.bins.entry(bin).or_default().join(index);
            batches.push(Batch { part, bin, place, words: 0..0, ids: 0..0, row });
            self.stale_bins.insert(bin);
        }
        self.families.insert(Family { shape: slot, mirrored, parts, ranks: Roster::default(), batches }).slot
    }

    /// Takes an instance out of its family. The last one to leave frees all that the family had.
    pub(super) fn leave(&mut self, index: u32, rank: u32, shape: &mut StoredShape) {
        if !self.families[index].ranks.leave(rank) {
            return;
        }
        let family = self.families.remove(index);
        shape.families[usize::from(family.mirrored)] = None;
        self.stale_families.remove(&index);
        self.part_ranges.give_back(family.parts);
        self.rank_ranges.give_back(family.ranks.range);
        for batch in family.batches {
            self.word_ranges.give_back(batch.words);
            self.id_ranges.give_back(batch.ids);
            let bin = self.bins.get_mut(&batch.bin).expect("a batch keeps its bin alive");
            if bin.leave(batch.place) {
                self.record_ranges.give_back(bin.range.clone());
                self.bins.remove(&batch.bin);
                self.stale_bins.remove(&batch.bin);
            } else if batch.place < bin.range.len() as u32 {
                *self.records.edit(bin.range.start + batch.place) = empty_record(&bin.range);
            }
        }
    }

    /// Finds room for the families and bins that outgrew theirs.
    pub(super) fn lay_out(&mut self) {
        while let Some(key) = self.stale_bins.pop_first() {
            let bin = self.bins.get_mut(&key).expect("a removed bin is not stale");
            if bin.regrow(&mut self.record_ranges) {
                bin.range.clone().for_each(|record| *self.records.edit(record) = empty_record(&bin.range));
                self.stale_families.extend(bin.holders.iter().flatten());
            }
        }
        while let Some(index) = self.stale_families.pop_first() {
            let family = &mut self.families[index];
            let moved = family.ranks.regrow(&mut self.rank_ranges);
            let ranks = family.ranks.range.clone();
            if moved {
                for (at, holder) in ranks.clone().zip(&family.ranks.holders) {
                    *self.ranks.edit(at) = holder.unwrap_or(0);
                }
            }
            for batch in &mut family.batches {
                let capacity = ranks.len() as u32;
                if moved {
                    self.word_ranges.give_back(batch.words.clone());
                    self.id_ranges.give_back(batch.ids.clone());
                    // Proxies are drawn once in a frame, and the host's batches up to twice.
                    let lists = if matches!(batch.bin.0, BinKind::Host(_)) { 2 } else { 1 };
                    batch.words = self.word_ranges.take(capacity.div_ceil(32));
                    batch.ids = self.id_ranges.take(capacity * lists);
                    self.parts.edit(batch.part).first_word = batch.words.start;
                }
                let bin = &self.bins[&batch.bin].range;
                let record = bin.start + batch.place;
                batch.words.clone().for_each(|word| *self.record_of_word.edit(word) = record);
                *self.records.edit(record) = RecordRow {
                    first_word: batch.words.start,
                    first_rank: ranks.start,
                    first_id: [batch.ids.start, batch.ids.end - capacity],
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
