//! A set of instances, as one bit for each rank in the bake's order. A tree's node is a range of
//! ranks, so it works on ranges, in the widest words.

use std::ops::Range;

use crate::core::tree::{Node, Tree};

#[derive(Debug, Clone)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    pub fn new(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64)])
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    pub fn insert(&mut self, range: Range<u32>) {
        words(range).for_each(|(word, mask)| self.0[word] |= mask);
    }

    /// Inserts the rank of every leaf that `enter` accepts all the way down.
    pub fn insert_leaves(&mut self, tree: &Tree, enter: impl Fn(&Self, &Node) -> bool) {
        tree.walk(self, enter, |ranks, rank| ranks.insert(rank..rank + 1));
    }

    pub fn insert_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    /// Inserts the part of `other` that is in the range.
    pub fn insert_from(&mut self, other: &Self, range: Range<u32>) {
        words(range).for_each(|(word, mask)| self.0[word] |= other.0[word] & mask);
    }

    /// Whether this set has all of the range.
    pub fn contains(&self, range: Range<u32>) -> bool {
        words(range).all(|(word, mask)| self.0[word] & mask == mask)
    }

    /// Whether this set has something in the range that `other` lacks.
    pub fn exceeds(&self, other: &Self, range: Range<u32>) -> bool {
        words(range).any(|(word, mask)| self.0[word] & !other.0[word] & mask != 0)
    }

    pub fn runs(&self) -> Vec<Range<u32>> {
        let (mut ends, mut carry) = (Vec::new(), 0);
        for (index, &word) in self.0.iter().chain(&[0]).enumerate() {
            let mut changes = word ^ (word << 1 | carry);
            carry = word >> 63;
            while changes != 0 {
                ends.push(index as u32 * 64 + changes.trailing_zeros());
                changes &= changes - 1;
            }
        }
        ends.as_chunks().0.iter().map(|&[start, end]| start..end).collect()
    }
}

/// The words that a range covers, each with the mask of its bits in the range.
fn words(range: Range<u32>) -> impl Iterator<Item = (usize, u64)> {
    let from = |bit: u32| u64::MAX.checked_shl(bit).unwrap_or(0);
    (range.start / 64..range.end.div_ceil(64)).map(move |word| {
        (word as usize, from(range.start.saturating_sub(word * 64)) & !from(range.end - word * 64))
    })
}
