//! The order in which the stream draws.
//!
//! Each streamed member has a *seat*, which it keeps while it is shown. Seats come in pages, and a
//! page belongs to one bin, so a bin grows without moving anything. A short table lists the pages
//! bin by bin. Sorted bins come first, so that their clusters always have slots.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::rows::{PAGE_WORDS, SeatRow};
use super::shapes::{BinKind, Streamed};
use crate::core::slots::Slots;
use crate::gpu::table::Table;

const PAGE_SEATS: u32 = PAGE_WORDS * 32;

/// How the members of a stream bin are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Winding {
    Plain,
    Mirrored,
    /// Both together, in order of distance, with the mirrored triangles turned round.
    Sorted,
}

struct Page {
    bin: u32,
    taken: [u32; PAGE_WORDS as usize],
}

struct Bin {
    key: (BinKind, Winding),
    pages: Vec<u32>,
    with_room: BTreeSet<u32>,
}

pub(crate) struct Seats {
    pages: Slots<Page>,
    bins: Slots<Bin>,
    by_key: BTreeMap<(BinKind, Winding), u32>,
    is_stale: bool,
    /// Counts the bins that have come and gone.
    pub(crate) layouts: u64,
    pub(crate) rows: Table<SeatRow>,
    /// The first and last word of each bin, then the pages in drawing order.
    pub(crate) order: Table<u32>,
    /// The words of seats that sorted bins have.
    pub(crate) sorted_words: u32,
}

impl Seats {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            pages: Slots::new("page"),
            bins: Slots::new("bin"),
            by_key: BTreeMap::new(),
            is_stale: false,
            layouts: 0,
            rows: Table::new(device, "the table of streamed parts, in bytes,"),
            order: Table::new(device, "the stream's order, in bytes,"),
            sorted_words: 0,
        }
    }

    /// One past the last seat.
    pub(crate) fn end(&self) -> u32 {
        self.pages.end() * PAGE_SEATS
    }

    /// The words of seats in drawing order.
    pub(crate) fn words(&self) -> u32 {
        self.pages.len() * PAGE_WORDS
    }

    /// One past the last bin's number.
    pub(crate) fn bin_count(&self) -> u32 {
        self.bins.end()
    }

    pub(super) fn order_len(&self) -> u32 {
        self.bin_count() * 2 + self.pages.len()
    }

    /// The bins that have members, in order, with their numbers.
    pub(crate) fn bins(&self, kinds: Range<BinKind>) -> impl Iterator<Item = (BinKind, Winding, u32)> {
        let keys = (kinds.start, Winding::Plain)..(kinds.end.max(kinds.start), Winding::Plain);
        self.by_key.range(keys).map(|(&(kind, winding), &number)| (kind, winding, number))
    }

    pub(super) fn take(&mut self, streamed: Streamed, winding: Winding, instance: u32, part: u32) -> u32 {
        let key = (streamed.bin, winding);
        let new_bin = || self.bins.insert(Bin { key, pages: Vec::new(), with_room: BTreeSet::new() }).slot;
        let number = *self.by_key.entry(key).or_insert_with(new_bin);
        let bin = &mut self.bins[number];
        self.layouts += u64::from(bin.pages.is_empty());
        let page = bin.with_room.first().copied().unwrap_or_else(|| {
            let page = self.pages.insert(Page { bin: number, taken: Default::default() }).slot;
            bin.pages.push(page);
            bin.with_room.insert(page);
            self.is_stale = true;
            page
        });
        let taken = &mut self.pages[page].taken;
        let word = taken.iter().position(|&word| word != u32::MAX).expect("the page has room");
        let bit = taken[word].trailing_ones();
        taken[word] |= 1 << bit;
        if taken.iter().all(|&word| word == u32::MAX) {
            bin.with_room.remove(&page);
        }
        let seat = page * PAGE_SEATS + word as u32 * 32 + bit;
        let clusters_and_bin = streamed.clusters | number << 16;
        *self.rows.edit(seat) = SeatRow { instance, part, headers: streamed.headers, clusters_and_bin };
        seat
    }

    pub(super) fn give_back(&mut self, seat: u32) {
        let (index, word) = (seat / PAGE_SEATS, seat % PAGE_SEATS / 32);
        let page = &mut self.pages[index];
        page.taken[word as usize] &= !(1 << (seat % 32));
        let (number, bin) = (page.bin, &mut self.bins[page.bin]);
        if page.taken.iter().any(|&word| word != 0) {
            bin.with_room.insert(index);
            return;
        }
        self.pages.remove(index);
        bin.with_room.remove(&index);
        bin.pages.retain(|&other| other != index);
        if bin.pages.is_empty() {
            self.by_key.remove(&self.bins.remove(number).key);
            self.layouts += 1;
        }
        self.is_stale = true;
    }

    /// Lists the pages again, if any came or went.
    pub(super) fn lay_out(&mut self) {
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
