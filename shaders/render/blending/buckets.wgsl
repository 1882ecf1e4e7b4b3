// The buffer that blending works in. `blending/mod.rs` tells the method.
//
// It starts with the number of words that the frame's lists need in all. Then comes a record for each *bucket* of 8 by 8
// pixels, and then the *pool*, which holds the lists. Every pixel of a bucket has a list of the same length.

const BUCKET_SIDE = 8u;
const BUCKET_PIXELS = 64u;
const FIRST_BUCKET = 1u;

// The words of a bucket. The most fragments that any of its pixels has:
const MOST = 0u;
// Where its lists would start in a pool that had no end:
const START = 1u;
// Where they start in the buffer, or 0 if this round leaves the bucket alone:
const PLACE = 2u;
// A byte for each pixel, which counts its fragments:
const COUNTS = 3u;
const BUCKET_WORDS = 19u;

// The words that each pixel of a bucket has. A lone fragment needs no list. One that cannot hold all its fragments ends
// with a word for what is left out.
fn list_words(most: u32, most_listed: u32) -> u32 {
    return select(0u, min(most, most_listed + 1u), most > 1u);
}
