//! The size of the prefix scan that `scan.wgsl` describes.

pub(crate) const SCAN_RADIX: u32 = 16;

/// The words that a scan of this many items takes.
pub(crate) fn words(items: u32) -> u32 {
    let levels = std::iter::successors(Some(items), |last| Some(last / SCAN_RADIX));
    levels.take_while(|&last| last != 0).map(|last| last + 1).sum()
}
