//! Storage behind generational handles.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering};

use crate::core::error::Error;

/// A slot and the stamp of the value that it held when the key was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key {
    pub(crate) slot: u32,
    stamp: NonZeroU32,
}

/// Declares public handles, each a [`Key`] under a name of its own.
macro_rules! handle {
    ($($(#[$doc:meta])* $name:ident;)+) => {$(
        $(#[$doc])*
        ///
        /// Once that is removed the handle is stale for good, and calls that take it return
        /// [`Error::Stale`](crate::Error::Stale).
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) $crate::core::slots::Key);
    )+};
}
pub(crate) use handle;

/// Stamps are unique across the process, so a key from another scene is stale here too.
pub(crate) fn fresh_stamp() -> NonZeroU32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NonZeroU32::new(NEXT.fetch_add(1, Ordering::Relaxed)).unwrap_or(NonZeroU32::MAX)
}

/// Values in numbered slots. The lowest free slot is reused first, so the numbers stay small.
pub(crate) struct Slots<T> {
    what: &'static str,
    values: Vec<Option<(NonZeroU32, T)>>,
    free: BTreeSet<u32>,
}

impl<T> Slots<T> {
    /// `what` names a value in errors.
    pub(crate) fn new(what: &'static str) -> Self {
        Self { what, values: Vec::new(), free: BTreeSet::new() }
    }

    pub(crate) fn insert(&mut self, value: T) -> Key {
        let slot = self.next_slot();
        if self.free.pop_first().is_none() {
            self.values.push(None);
        }
        let stamp = fresh_stamp();
        self.values[slot as usize] = Some((stamp, value));
        Key { slot, stamp }
    }

    /// The slot that the next value will take.
    pub(crate) fn next_slot(&self) -> u32 {
        self.free.first().copied().unwrap_or(self.values.len() as u32)
    }

    /// The key's slot, if the key is current.
    pub(crate) fn slot(&self, key: Key) -> Result<u32, Error> {
        if self.key(key.slot) == Some(key) { Ok(key.slot) } else { Err(Error::Stale(self.what)) }
    }

    pub(crate) fn get(&self, key: Key) -> Result<&T, Error> {
        Ok(&self[self.slot(key)?])
    }

    /// The current key of a slot, if it is in use.
    pub(crate) fn key(&self, slot: u32) -> Option<Key> {
        let &(stamp, _) = self.values.get(slot as usize)?.as_ref()?;
        Some(Key { slot, stamp })
    }

    pub(crate) fn remove(&mut self, slot: u32) -> T {
        let (_, value) = self.values[slot as usize].take().expect("the slot is in use");
        self.free.insert(slot);
        while self.values.pop_if(|last| last.is_none()).is_some() {
            self.free.pop_last();
        }
        value
    }

    /// One past the highest slot in use.
    pub(crate) fn end(&self) -> u32 {
        self.values.len() as u32
    }

    pub(crate) fn len(&self) -> u32 {
        self.end() - self.free.len() as u32
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values.iter_mut().flatten().map(|(_, value)| value)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        (0..).zip(&self.values).filter_map(|(slot, value)| {
            let (stamp, value) = value.as_ref()?;
            Some((Key { slot, stamp: *stamp }, value))
        })
    }
}

impl<T> Index<u32> for Slots<T> {
    type Output = T;

    fn index(&self, slot: u32) -> &T {
        &self.values[slot as usize].as_ref().expect("the slot is in use").1
    }
}

impl<T> IndexMut<u32> for Slots<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.values[slot as usize].as_mut().expect("the slot is in use").1
    }
}
