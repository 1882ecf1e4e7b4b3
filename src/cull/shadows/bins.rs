//! The host's bins of casters, numbered from 0 for the shaders.

use std::collections::{BTreeMap, BTreeSet};

use crate::core::error::Error;
use crate::core::slots::Slots;

/// Each is a draw in every frame, and the packets of all before it are summed to find its own.
const MOST_BINS: usize = 2048;

pub(crate) struct CasterBins {
    /// How many parts each has.
    users: Slots<u32>,
    indices: BTreeMap<u32, u32>,
}

impl CasterBins {
    pub(crate) fn new() -> Self {
        Self { users: Slots::new("bin of casters"), indices: BTreeMap::new() }
    }

    /// Refuses bins that would not all fit.
    pub(crate) fn check(&self, bins: impl Iterator<Item = u32>) -> Result<(), Error> {
        let new: BTreeSet<_> = bins.filter(|bin| !self.indices.contains_key(bin)).collect();
        let (needed, limit) = ((self.indices.len() + new.len()) as u64, MOST_BINS as u64);
        if needed > limit { Err(Error::Limit { what: "shadows, in bins,", needed, limit }) } else { Ok(()) }
    }

    pub(crate) fn acquire(&mut self, bin: u32) {
        let index = *self.indices.entry(bin).or_insert_with(|| self.users.insert(0).slot);
        self.users[index] += 1;
    }

    pub(crate) fn release(&mut self, bin: u32) {
        let index = self.index_of(bin);
        self.users[index] -= 1;
        if self.users[index] == 0 {
            self.users.remove(index);
            self.indices.remove(&bin);
        }
    }

    pub(crate) fn index_of(&self, bin: u32) -> u32 {
        self.indices[&bin]
    }

    /// One past the last index.
    pub(super) fn end(&self) -> u32 {
        self.users.end()
    }

    /// The host's number for each, in order, with its index.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.indices.iter().map(|(&bin, &index)| (bin, index))
    }
}
