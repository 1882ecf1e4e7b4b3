//! How much memory blending takes, and in how many rounds. It needs no device.

use crate::core::error::Error;

// As in `buckets.wgsl`.
const BUCKET_SIDE: u32 = 8;
const BUCKET_PIXELS: u64 = 64;
const FIRST_BUCKET: u64 = 1;
const BUCKET_WORDS: u64 = 19;

/// Unless the device's limits allow no more, the pool is large enough for any frame to fit in this many rounds.
const USUAL_ROUNDS: u64 = 2;
/// A viewport that would need more than this many is refused.
pub(super) const LIMIT_OF_ROUNDS: u32 = 128;
/// What a frame needed is forgotten after this many others, or up to twice as many.
const MEMORY_FRAMES: u32 = 64;

/// How many entries a pixel's list holds, and how many of those are always exact. With several samples, two triangles
/// of one surface often share a pixel.
pub(super) fn list_lengths(samples: u32) -> [u32; 2] {
    if samples == 1 { [15, 8] } else { [23, 16] }
}

/// The parts of the buffer for one viewport, in words.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub(super) buckets: u64,
    pub(super) most_listed: u32,
}

impl Sizes {
    pub(super) fn new(size: [u32; 2], samples: u32) -> Self {
        let buckets = size.map(|side| u64::from(side.div_ceil(BUCKET_SIDE))).iter().product();
        Self { buckets, most_listed: list_lengths(samples)[0] }
    }

    /// Where the pool starts.
    pub(super) fn pool(self) -> u64 {
        FIRST_BUCKET + self.buckets * BUCKET_WORDS
    }

    fn largest_bucket(self) -> u64 {
        BUCKET_PIXELS * u64::from(self.most_listed + 1)
    }

    /// What the lists take if every one is full.
    fn worst(self) -> u64 {
        self.buckets * self.largest_bucket()
    }

    /// The buffer in which lists of this many words take one round. A round's last bucket may pass its end.
    pub(super) fn words_for(self, lists: u64) -> u64 {
        self.pool() + lists.clamp(self.worst().div_ceil(USUAL_ROUNDS), self.worst()) + self.largest_bucket()
    }

    /// The words of lists that one round takes in a buffer of this size, and the rounds that any frame fits in.
    pub(super) fn rounds_in(self, words: u64) -> [u32; 2] {
        let capacity = words - self.pool() - self.largest_bucket();
        [capacity as u32, self.worst().div_ceil(capacity) as u32]
    }

    /// Refuses a viewport that a buffer of at most `limit` words would take too many rounds for.
    pub(super) fn check(self, limit: u64) -> Result<(), Error> {
        let needed = self.pool() + self.worst().div_ceil(LIMIT_OF_ROUNDS.into()) + self.largest_bucket();
        if needed > limit {
            return Err(Error::Limit {
                what: "blending in this viewport, in bytes,",
                needed: needed * 4,
                limit: limit * 4,
            });
        }
        // Shaders count the words of all rounds in 32 bits.
        let (needed, limit) = (self.worst(), u32::MAX.into());
        if needed > limit {
            return Err(Error::Limit { what: "blending in this viewport, in entries,", needed, limit });
        }
        Ok(())
    }
}

/// The most words that a recent frame has wanted.
#[derive(Default)]
pub(super) struct Peak {
    /// In the frames that are being counted, and in as many before them.
    words: [u64; 2],
    frames: u32,
}

impl Peak {
    pub(super) fn note(&mut self, words: u64) {
        self.words[0] = self.words[0].max(words);
    }

    pub(super) fn next_frame(&mut self) {
        self.frames = (self.frames + 1) % MEMORY_FRAMES;
        if self.frames == 0 {
            self.words = [0, self.words[0]];
        }
    }

    pub(super) fn words(&self) -> u64 {
        self.words[0].max(self.words[1])
    }
}

#[test]
fn the_buckets_are_as_the_shaders_declare_them() {
    use crate::gpu::shader::{Shader, tests};
    tests::assert_constants!(Shader::at("render/blending/rounds.wgsl"), BUCKET_SIDE BUCKET_PIXELS FIRST_BUCKET BUCKET_WORDS);
}

#[test]
fn default_limits_blend_the_largest_target_and_a_larger_one_is_refused() {
    let limit = (128 << 20) / 4;
    assert!(
        Sizes::new([7680, 4320], 4).check(limit).is_ok() && Sizes::new([8192; 2], 1).check(limit).is_ok()
    );
    assert!(Sizes::new([16384; 2], 4).check(u64::MAX).is_err());
    let sizes = Sizes::new([1280, 720], 1);
    assert_eq!([0, u64::MAX].map(|lists| sizes.rounds_in(sizes.words_for(lists))[1]), [2, 1]);
}
