//! Ranges of a buffer that grows, with freed ones reused.

use std::ops::Range;

use range_alloc::RangeAllocator;

use crate::core::error::Error;

/// Hands out ranges from the lowest part of the `u32`s that will do.
pub(crate) struct Ranges {
    allocator: RangeAllocator<u32>,
    end: u32,
    used: u32,
}

impl Default for Ranges {
    fn default() -> Self {
        Self { allocator: RangeAllocator::new(0..u32::MAX), end: 0, used: 0 }
    }
}

impl Ranges {
    /// Callers first check the total against the device's limits, which are kept far below the `u32`s.
    pub(crate) fn take(&mut self, len: u32) -> Range<u32> {
        if len == 0 {
            return 0..0;
        }
        let range = self.allocator.allocate_range(len).expect("the total was checked");
        (self.end, self.used) = (self.end.max(range.end), self.used + len);
        range
    }

    pub(crate) fn give_back(&mut self, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        self.used -= range.len() as u32;
        let was_last = range.end == self.end;
        self.allocator.free_range(range);
        if was_last {
            self.end = self.allocator.allocated_ranges().last().map_or(0, |used| used.end);
        }
    }

    /// Takes a range unless `check` refuses where it would end.
    pub(crate) fn take_within(
        &mut self,
        len: u64,
        check: impl Fn(u64) -> Result<(), Error>,
    ) -> Result<Range<u32>, Error> {
        check(len)?;
        let range = self.take(len as u32);
        check(range.end.into()).inspect_err(|_| self.give_back(range.clone())).map(|()| range)
    }

    /// Swaps a range for one of another length, whose contents start afresh.
    pub(crate) fn resize(&mut self, range: &mut Range<u32>, len: u32) {
        self.give_back(range.clone());
        *range = self.take(len);
    }

    /// How many elements are in use.
    pub(crate) fn used(&self) -> u32 {
        self.used
    }

    /// One past the last element in use.
    pub(crate) fn end(&self) -> u32 {
        self.end
    }
}
