//! Where each instance's bit, id and record live.
//!
//! A *batch* is one part of a shape, for the instances of one [set](crate::cull::scene::sets). It has a bit and an
//! id for each rank of that set, and one record in its bin. Draw order is by bin, then record, then rank, so it
//! is the same in every mode. Ranges are laid out at the next flush, which fits a bulk load exactly.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::core::error::Error;
use crate::core::free_list::FreeList;
use crate::cull::scene::rows::{Bin, PartRow};
use crate::cull::shape::{BOX_INDICES, Content, Draw};
use crate::gpu::ranges::Ranges;
use crate::gpu::table::{Table, Uploader};

/// A bin, and whether the instances are mirrored, since those need another pipeline.
pub(crate) type BinKey = (Bin, bool);

/// `Record` in `emit.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct RecordRow {
    index_count: u32,
    first_index: u32,
    base_vertex: i32,
    pub(crate) triangles: u32,
    first_word: u32,
    pub(crate) first_rank: u32,
    bin_start: u32,
    bin_end: u32,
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

/// The batches of one instance set.
#[derive(Default)]
struct SetBatches {
    batches: Vec<Batch>,
    /// One past the highest rank that has been used, and how many have space on the GPU.
    rank_end: u32,
    rank_capacity: u32,
}

/// The records of one bin.
#[derive(Default)]
struct BinRecords {
    /// The instance set of each.
    sets: FreeList,
    /// Their space on the GPU, which may be too little until the next flush.
    records: Range<u32>,
}

pub(crate) struct Batches {
    by_set: HashMap<u32, SetBatches, foldhash::fast::FixedState>,
    bins: BTreeMap<BinKey, BinRecords>,
    stale_sets: BTreeSet<u32>,
    stale_bins: BTreeSet<BinKey>,
    pub(crate) records: Table<RecordRow>,
    record_of_word: Table<u32>,
    pub(super) rank_ranges: Ranges,
    pub(super) record_ranges: Ranges,
    pub(super) word_ranges: Ranges,
    /// Counts the changes to where records and ids lie.
    pub(crate) layouts: u64,
}

/// The bin and the draw of a part, if it has a record.
fn draw_of(content: &Content) -> Option<(Bin, Draw)> {
    match content {
        Content::Draw(draw) => Some((Bin::Host(draw.bin), draw.clone())),
        Content::Box => Some((Bin::Boxes, Draw::new(0..BOX_INDICES))),
        _ => None,
    }
}

/// A new capacity, if `needed` has outgrown the old one. What has grown before gets some to spare, so that growth
/// costs a constant for each element.
fn grown(capacity: u32, needed: u32) -> Option<u32> {
    (needed > capacity).then_some(needed + if capacity == 0 { 0 } else { needed / 4 + 1 })
}

fn empty_record(bin: &Range<u32>) -> RecordRow {
    RecordRow { bin_start: bin.start, bin_end: bin.end, ..RecordRow::zeroed() }
}

impl Batches {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self {
            by_set: HashMap::default(),
            bins: BTreeMap::new(),
            stale_sets: BTreeSet::new(),
            stale_bins: BTreeSet::new(),
            records: Table::new(device, "the table of draws, in bytes,"),
            record_of_word: Table::new(device, "the table of draw bits, in bytes,"),
            rank_ranges: Ranges::default(),
            record_ranges: Ranges::default(),
            word_ranges: Ranges::default(),
            layouts: 0,
        }
    }

    pub(crate) fn tables(&self) -> [&wgpu::Buffer; 2] {
        [self.records.buffer(), self.record_of_word.buffer()]
    }

    /// The records of a bin that have ever been used.
    pub(super) fn bin(&self, key: BinKey) -> Range<u32> {
        self.bins.get(&key).map_or(0..0, |bin| bin.records.start..bin.records.start + bin.sets.end())
    }

    /// The host's bins that have instances, in order, each with whether they are mirrored.
    pub(super) fn host_bins(&self, bins: Range<u32>) -> impl Iterator<Item = (u32, bool)> {
        let keys = (Bin::Host(bins.start), false)..(Bin::Host(bins.end.max(bins.start)), false);
        self.bins.range(keys).filter_map(|(&(bin, mirrored), _)| match bin {
            Bin::Host(bin) => Some((bin, mirrored)),
            _ => None,
        })
    }

    /// Gives a part of a new instance set its batch, if it has a record.
    pub(crate) fn add_part(&mut self, set: u32, mirrored: bool, part: u32, content: &Content) {
        let Some((bin, draw)) = draw_of(content) else { return };
        let row = RecordRow {
            index_count: draw.indices.len() as u32,
            first_index: draw.indices.start,
            base_vertex: draw.base_vertex,
            triangles: draw.triangles,
            ..RecordRow::zeroed()
        };
        let bin = (bin, mirrored);
        let record = self.bins.entry(bin).or_default().sets.insert(set);
        self.by_set.entry(set).or_default().batches.push(Batch {
            part,
            bin,
            record,
            words: 0..0,
            ranks: 0..0,
            row,
        });
        self.stale_bins.insert(bin);
    }

    /// Makes sure that the batches of a set have this rank after the next flush.
    pub(crate) fn reserve_rank(&mut self, set: u32, rank: u32) {
        let Some(own) = self.by_set.get_mut(&set) else { return };
        own.rank_end = own.rank_end.max(rank + 1);
        if own.rank_end > own.rank_capacity {
            self.stale_sets.insert(set);
        }
    }

    /// Frees all that a set had.
    pub(crate) fn remove_set(&mut self, set: u32) {
        self.stale_sets.remove(&set);
        for batch in self.by_set.remove(&set).into_iter().flat_map(|own| own.batches) {
            self.word_ranges.give_back(batch.words);
            self.rank_ranges.give_back(batch.ranks);
            self.layouts += 1;
            let bin = self.bins.get_mut(&batch.bin).expect("a batch keeps its bin alive");
            bin.sets.remove(batch.record);
            if bin.sets.len() == 0 {
                self.record_ranges.give_back(bin.records.clone());
                self.bins.remove(&batch.bin);
                self.stale_bins.remove(&batch.bin);
            } else if (batch.record as usize) < bin.records.len() {
                *self.records.edit(bin.records.start + batch.record) = empty_record(&bin.records);
            }
        }
    }

    /// Finds space for the bins and sets that outgrew theirs, and tells the parts where their bits now are.
    pub(crate) fn lay_out(&mut self, parts: &mut Table<PartRow>) {
        while let Some(key) = self.stale_bins.pop_first() {
            let bin = self.bins.get_mut(&key).expect("a removed bin is not stale");
            if let Some(capacity) = grown(bin.records.len() as u32, bin.sets.end()) {
                self.record_ranges.resize(&mut bin.records, capacity);
                bin.records
                    .clone()
                    .for_each(|record| *self.records.edit(record) = empty_record(&bin.records));
                self.stale_sets.extend(bin.sets.values());
            }
        }
        while let Some(set) = self.stale_sets.pop_first() {
            let own = self.by_set.get_mut(&set).expect("a removed set is not stale");
            let capacity = grown(own.rank_capacity, own.rank_end);
            own.rank_capacity = capacity.unwrap_or(own.rank_capacity);
            self.layouts += 1;
            for batch in &mut own.batches {
                if let Some(capacity) = capacity {
                    self.word_ranges.resize(&mut batch.words, capacity.div_ceil(32));
                    self.rank_ranges.resize(&mut batch.ranks, capacity);
                    let part = parts.edit(batch.part);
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

    pub(crate) fn flush(&mut self, uploader: &mut Uploader<'_>) -> Result<(), Error> {
        uploader.flush(&mut self.records, self.record_ranges.end())?;
        uploader.flush(&mut self.record_of_word, self.word_ranges.end())
    }
}

#[test]
fn a_record_has_the_layout_that_the_shader_declares() {
    use crate::gpu::shader::{Shader, tests};
    tests::assert_layout!(Shader::at("cull/records/emit.wgsl"), "Record", RecordRow,
        index_count first_index base_vertex triangles first_word first_rank bin_start bin_end);
}
