//! How large a file may be. Each limit is checked before the memory that it guards is taken.
#![allow(unexpected_cfgs, reason = "cargo fuzz sets `fuzzing`")]

use std::cell::Cell;

use super::error::{ErrorKind, Fault, Result};

/// The most there may be of something.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limit {
    most: u64,
    what: &'static str,
}

/// A GLB's own length field has 32 bits.
pub(super) const FILE_BYTES: Limit = Limit::new(u32::MAX as u64, "bytes in a file");
pub(super) const DATA_BYTES: Limit = Limit::scaled(8 << 30, "bytes of buffers and decompressed data");
pub(crate) const ENTRIES: Limit = Limit::scaled(10_000_000, "entries");
/// For the lists that stay short in real scenes, and whose entries are large once read.
pub(super) const FEW_ENTRIES: Limit = Limit::scaled(1_000_000, "entries");
pub(super) const NESTING: Limit = Limit::new(10_000, "levels of nesting");
pub(super) const INSTANCES: Limit = Limit::scaled(20_000_000, "instances");
/// These two kinds of instance take twice the memory of the others.
pub(super) const MOVING_INSTANCES: Limit = Limit::scaled(5_000_000, "animated, skinned or morphed instances");
pub(super) const OCCLUDER_MESHES: Limit = Limit::scaled(5_000_000, "instances that are marked as occluders");
pub(super) const VERTICES: Limit = Limit::scaled(100_000_000, "vertices");
pub(super) const INDICES: Limit = Limit::scaled(600_000_000, "indices");
/// Such an accessor costs the file nothing, whatever its count.
pub(super) const UNBACKED: Limit = Limit::scaled(10_000_000, "elements in an accessor with no buffer view");
pub(super) const IMAGE_SIDE: Limit = Limit::new(16_384, "pixels along a side of an image");
pub(super) const TEXTURE_BYTES: Limit = Limit::scaled(8 << 30, "bytes of decoded images");
pub(super) const PATH_BYTES: Limit = Limit::new(128 << 20, "bytes in a camera path");
pub(super) const LINE_BYTES: Limit = Limit::new(65_536, "bytes in a line");
pub(super) const POSES: Limit = Limit::new(1_000_000, "poses");

impl Limit {
    const fn new(most: u64, what: &'static str) -> Self {
        Self { most, what }
    }

    /// Lower under a fuzzer, so that it reaches the limit, and so that an input which is slow or
    /// takes much memory there has found a way round one.
    const fn scaled(most: u64, what: &'static str) -> Self {
        Self::new(if cfg!(fuzzing) { most / 1024 } else { most }, what)
    }

    pub const fn most(self) -> u64 {
        self.most
    }

    pub fn check(self, count: u64) -> Result<()> {
        if count > self.most {
            let Self { most, what } = self;
            return Err(Fault::new(
                ErrorKind::Limit,
                format_args!("{count} {what}, but the limit is {most}"),
            ));
        }
        Ok(())
    }
}

/// A limit on a running total.
pub(crate) struct Budget {
    limit: Limit,
    spent: Cell<u64>,
}

impl Budget {
    pub fn new(limit: Limit) -> Self {
        Self { limit, spent: Cell::new(0) }
    }

    pub fn spend(&self, count: u64) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(count));
        self.limit.check(self.spent.get())
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub fn left(&self) -> u64 {
        self.limit.most.saturating_sub(self.spent.get())
    }
}

/// An empty vector with capacity for `count` items, or an error if there is not that much memory.
pub(super) fn reserved<T>(count: u64) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(usize::try_from(count).unwrap_or(usize::MAX)).map_err(|_| {
        let bytes = count.saturating_mul(size_of::<T>() as u64);
        Fault::new(ErrorKind::Limit, format_args!("not enough memory for {bytes} bytes"))
    })?;
    Ok(items)
}

/// Refuses work that will take `bytes` in code that aborts when memory runs out.
pub(super) fn ensure_memory(bytes: u64) -> Result<()> {
    /// For the small allocations on the way.
    const SPARE: u64 = 16 << 20;
    // An allocation that nothing looks at may be optimised away.
    reserved::<u8>(bytes.saturating_add(SPARE)).map(|memory| drop(std::hint::black_box(memory)))
}

/// `collect`, with an error where memory runs out.
pub(super) fn collected<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = reserved(items.len() as u64)?;
    all.extend(items);
    Ok(all)
}
