//! The order in which the stream draws.
//!
//! Each streamed member has a rank, which it keeps while it is shown. Ranks are handed out in pages, and a
//! page belongs to one bin, so a bin grows without moving anything. A short table lists the pages
//! bin by bin. Sorted bins come first, so that their clusters always fit in a view's list.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::core::error::Error;
use crate::core::slots::Slots;
use crate::cull::scene::rows::Bin;
use crate::gpu::table::{Table, Uploader};

/// Words of bits that the ranks of a page take.
const PAGE_WORDS: u32 = 8;
const PAGE_RANKS: u32 = PAGE_WORDS * 32;

/// `StreamMember` in `tables.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct StreamMember {
    pub(super) instance: u32,
    pub(super) part: u32,
    pub(super) headers: u32,
    pub(super) clusters_and_bin: u32,
}

/// How the members of a stream bin are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Winding {
    Plain,
    Mirrored,
    /// Both together, in order of distance, with the mirrored triangles turned round.
    Sorted,
}

struct Page {
    bin: u32,
    taken: [u32; PAGE_WORDS as usize],
}

/// The pages of one bin and winding.
struct BinPages {
    key: (Bin, Winding),
    pages: Vec<u32>,
    not_full: BTreeSet<u32>,
}

pub(super) struct Ranks {
    pages: Slots<Page>,
    bins: Slots<BinPages>,
    by_key: BTreeMap<(Bin, Winding), u32>,
    is_stale: bool,
    /// Counts the bins that have come and gone.
    pub(super) layouts: u64,
    pub(super) members: Table<StreamMember>,
    /// The first and last word of each bin, then the pages in drawing order.
    pub(super) order: Table<u32>,
    /// The words of ranks that sorted bins have.
    pub(super) sorted_words: u32,
}

impl Ranks {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            pages: Slots::new("page"),
            bins: Slots::new("bin"),
            by_key: BTreeMap::new(),
            is_stale: false,
            layouts: 0,
            members: Table::new(device, "the table of streamed parts, in bytes,"),
            order: Table::new(device, "the stream's order, in bytes,"),
            sorted_words: 0,
        }
    }

    /// One past the last rank.
    pub(super) fn end(&self) -> u32 {
        self.pages.end() * PAGE_RANKS
    }

    /// The words of ranks in drawing order.
    pub(super) fn words(&self) -> u32 {
        self.pages.len() * PAGE_WORDS
    }

    /// One past the last bin's number.
    pub(super) fn bin_count(&self) -> u32 {
        self.bins.end()
    }

    /// The bins that have members, in order, with their numbers.
    pub(super) fn bins(&self, range: Range<Bin>) -> impl Iterator<Item = (Bin, Winding, u32)> {
        let keys = (range.start, Winding::Plain)..(range.end.max(range.start), Winding::Plain);
        self.by_key.range(keys).map(|(&(bin, winding), &number)| (bin, winding, number))
    }

    /// Gives a member the lowest free rank of its bin, and fills in the bin's number.
    pub(super) fn take(&mut self, key: (Bin, Winding), mut member: StreamMember) -> u32 {
        let new_bin =
            || self.bins.insert(BinPages { key, pages: Vec::new(), not_full: BTreeSet::new() }).slot;
        let number = *self.by_key.entry(key).or_insert_with(new_bin);
        let bin = &mut self.bins[number];
        self.layouts += u64::from(bin.pages.is_empty());
        let page = bin.not_full.first().copied().unwrap_or_else(|| {
            let page = self.pages.insert(Page { bin: number, taken: Default::default() }).slot;
            bin.pages.push(page);
            bin.not_full.insert(page);
            self.is_stale = true;
            page
        });
        let taken = &mut self.pages[page].taken;
        let word = taken.iter().position(|&word| word != u32::MAX).expect("the page is not full");
        let bit = taken[word].trailing_ones();
        taken[word] |= 1 << bit;
        if taken.iter().all(|&word| word == u32::MAX) {
            bin.not_full.remove(&page);
        }
        let rank = page * PAGE_RANKS + word as u32 * 32 + bit;
        member.clusters_and_bin |= number << 16;
        *self.members.edit(rank) = member;
        rank
    }

    pub(super) fn give_back(&mut self, rank: u32) {
        let (index, word) = (rank / PAGE_RANKS, rank % PAGE_RANKS / 32);
        let page = &mut self.pages[index];
        page.taken[word as usize] &= !(1 << (rank % 32));
        let (number, bin) = (page.bin, &mut self.bins[page.bin]);
        if page.taken.iter().any(|&word| word != 0) {
            bin.not_full.insert(index);
            return;
        }
        self.pages.remove(index);
        bin.not_full.remove(&index);
        bin.pages.retain(|&other| other != index);
        if bin.pages.is_empty() {
            self.by_key.remove(&self.bins.remove(number).key);
            self.layouts += 1;
        }
        self.is_stale = true;
    }

    pub(super) fn flush(&mut self, uploader: &mut Uploader<'_>) -> Result<(), Error> {
        self.lay_out();
        let (end, order_len) = (self.end(), self.bin_count() * 2 + self.pages.len());
        uploader.flush(&mut self.members, end)?;
        uploader.flush(&mut self.order, order_len)
    }

    /// Lists the pages again, if any came or went.
    fn lay_out(&mut self) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        let (first_page, mut turn) = (self.bin_count() * 2, 0);
        (0..first_page).for_each(|word| self.order.set(word, 0));
        for sorted in [true, false] {
            for (key, bin) in self.bins.iter().filter(|(_, bin)| (bin.key.1 == Winding::Sorted) == sorted) {
                self.order.set(key.slot * 2, turn * PAGE_WORDS);
                (turn..).zip(&bin.pages).for_each(|(turn, &page)| self.order.set(first_page + turn, page));
                turn += bin.pages.len() as u32;
                self.order.set(key.slot * 2 + 1, turn * PAGE_WORDS);
            }
            if sorted {
                self.sorted_words = turn * PAGE_WORDS;
            }
        }
    }
}

#[test]
fn a_member_and_a_page_are_as_the_shaders_declare_them() {
    use crate::gpu::shader::{Shader, tests};
    tests::assert_layout!(Shader::at("cull/stream/tables.wgsl"), "StreamMember", StreamMember, instance part headers clusters_and_bin);
    tests::assert_constants!(Shader::at("cull/stream/tables.wgsl"), PAGE_WORDS);
}
