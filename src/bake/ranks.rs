//! A set of instances, as one bit for each rank in the bake's order. A tree's node is a range of ranks, so
//! the set works on ranges.

use std::ops::Range;

use fixedbitset::{Block, FixedBitSet};

use crate::core::tree::{Node, Tree};

#[derive(Debug, Clone)]
pub(super) struct Ranks(FixedBitSet);

impl Ranks {
    pub fn new(len: usize) -> Self {
        Self(FixedBitSet::with_capacity(len))
    }

    pub fn count(&self) -> usize {
        self.0.count_ones(..)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn insert(&mut self, range: Range<u32>) {
        self.0.insert_range(range.start as usize..range.end as usize);
    }

    /// Inserts the rank of every leaf that `enter` accepts all the way down.
    pub fn insert_leaves(&mut self, tree: &Tree, enter: impl Fn(&Self, &Node) -> bool) {
        tree.walk(self, enter, |ranks, rank| ranks.0.insert(rank as usize));
    }

    pub fn insert_all(&mut self, other: &Self) {
        self.0.union_with(&other.0);
    }

    /// Whether this set has all of the range.
    pub fn contains(&self, range: Range<u32>) -> bool {
        self.0.contains_all_in_range(range.start as usize..range.end as usize)
    }

    /// Inserts the part of `other` that is in the range.
    pub fn insert_from(&mut self, other: &Self, range: Range<u32>) {
        let (own, other) = (self.0.as_mut_slice(), other.0.as_slice());
        blocks(range).for_each(|(block, mask)| own[block] |= other[block] & mask);
    }

    /// Whether this set has something in the range that `other` lacks.
    pub fn exceeds(&self, other: &Self, range: Range<u32>) -> bool {
        let (own, other) = (self.0.as_slice(), other.0.as_slice());
        blocks(range).any(|(block, mask)| own[block] & !other[block] & mask != 0)
    }

    pub fn runs(&self) -> Vec<Range<u32>> {
        let mut runs: Vec<Range<u32>> = Vec::new();
        for rank in self.0.ones().map(|rank| rank as u32) {
            match runs.last_mut() {
                Some(run) if run.end == rank => run.end += 1,
                _ => runs.push(rank..rank + 1),
            }
        }
        runs
    }
}

/// The blocks that a range covers, each with the mask of its bits in the range. `FixedBitSet` can join two
/// sets only whole.
fn blocks(range: Range<u32>) -> impl Iterator<Item = (usize, Block)> {
    let from = |bit: u32| Block::MAX.checked_shl(bit).unwrap_or(0);
    (range.start / Block::BITS..range.end.div_ceil(Block::BITS)).map(move |block| {
        let first = block * Block::BITS;
        (block as usize, from(range.start.saturating_sub(first)) & !from(range.end - first))
    })
}
