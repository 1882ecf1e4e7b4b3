//! A picture in memory, and how two differ.

use bytemuck::{Pod, Zeroable};

/// What one sample of a pixel holds.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Sample {
    /// The depth as stored.
    pub depth: f32,
    id: u32,
    pub(super) triangle: u32,
}

impl Sample {
    /// The [index](crate::InstanceId::index) of the instance that wrote the depth, if ids were drawn.
    pub fn instance(&self) -> Option<u32> {
        self.id.checked_sub(1)
    }
}

/// The colour, depth and ids of a frame, in rows from the top.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// sRGB and alpha for each pixel.
    pub color: Vec<[u8; 4]>,
    /// The samples of each pixel in turn.
    pub samples: Vec<Sample>,
}

/// How a pixel differs from its reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mismatch {
    /// Its depth differs, or its colour does though the surface is the same.
    Wrong,
    /// Another surface shows, at exactly the same depth.
    Tie,
}

/// How many pixels differ between two pictures.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Pixels that are [`Mismatch::Wrong`].
    pub wrong: u64,
    /// Pixels that are [`Mismatch::Tie`]. They are faults too.
    pub ties: u64,
    /// Pixels where the rasteriser drew the reference nearer than its triangles are. Only
    /// [`Self::excuse_strays`] tells them from wrong ones.
    pub strays: u64,
}

impl Picture {
    /// The index of each pixel that differs at all, and how. In a picture of another size, all are wrong.
    pub fn mismatches<'a>(&'a self, reference: &'a Self) -> impl Iterator<Item = (usize, Mismatch)> + 'a {
        let shape = |picture: &Self| (picture.width, picture.color.len(), picture.samples.len());
        let (alike, each) = (shape(self) == shape(reference), self.samples.len() / self.color.len().max(1));
        (0..self.color.len()).filter_map(move |pixel| {
            if !alike {
                return Some((pixel, Mismatch::Wrong));
            }
            let mut pairs =
                self.samples[pixel * each..][..each].iter().zip(&reference.samples[pixel * each..]);
            if pairs.clone().any(|(a, b)| a.depth.to_bits() != b.depth.to_bits()) {
                Some((pixel, Mismatch::Wrong))
            } else if pairs.any(|(a, b)| (a.id, a.triangle) != (b.id, b.triangle)) {
                Some((pixel, Mismatch::Tie))
            } else {
                (self.color[pixel] != reference.color[pixel]).then_some((pixel, Mismatch::Wrong))
            }
        })
    }

    /// Each instance and triangle that shows, once and in order.
    pub(super) fn owners(&self) -> Vec<[u32; 2]> {
        let mut owners: Vec<_> =
            self.samples.iter().filter_map(|sample| Some([sample.instance()?, sample.triangle])).collect();
        owners.dedup();
        owners.sort_unstable();
        owners.dedup();
        owners
    }

    /// Counts the [mismatches](Self::mismatches).
    pub fn compare(&self, reference: &Self) -> Difference {
        self.mismatches(reference).fold(Difference::default(), |sum, (_, mismatch)| match mismatch {
            Mismatch::Wrong => Difference { wrong: sum.wrong + 1, ..sum },
            Mismatch::Tie => Difference { ties: sum.ties + 1, ..sum },
        })
    }
}
