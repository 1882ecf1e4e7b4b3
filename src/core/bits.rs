//! Bits as the shaders lay them out, where bit `i % 32` of word `i / 32` stands for `i`.

use fixedbitset::FixedBitSet;

/// Makes a set a copy of `words`, in the memory that it already has.
pub(crate) fn copy_from_words(set: &mut FixedBitSet, words: &[u32]) {
    set.clear();
    set.grow(words.len() * 32);
    bytemuck::cast_slice_mut(set.as_mut_slice())[..words.len()].copy_from_slice(words);
}

/// The first `count` words of a set, which grows to have them.
pub(crate) fn first_words(set: &mut FixedBitSet, count: u32) -> &[u32] {
    set.grow(count as usize * 32);
    &bytemuck::cast_slice(set.as_slice())[..count as usize]
}

/// The positions of a word's set bits, lowest first.
pub(crate) fn ones(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(lowest)
    })
}
