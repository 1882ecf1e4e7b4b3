//! A set of small integers, laid out as the shaders read it.

/// Bit `i % 32` of word `i / 32` stands for `i`. Bits past the end are clear.
#[derive(Debug, Clone, Default)]
pub(crate) struct Bits {
    pub(crate) words: Vec<u32>,
}

impl Bits {
    pub(crate) fn get(&self, index: u32) -> bool {
        self.word(index as usize / 32) >> (index % 32) & 1 != 0
    }

    pub(crate) fn word(&self, word: usize) -> u32 {
        self.words.get(word).copied().unwrap_or(0)
    }

    pub(crate) fn set(&mut self, index: u32, value: bool) {
        let word = index as usize / 32;
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        self.words[word] = self.words[word] & !(1 << (index % 32)) | u32::from(value) << (index % 32);
    }

    /// Becomes a copy of `words`, in the memory that it already has.
    pub(crate) fn copy_from(&mut self, words: &[u32]) {
        self.words.clear();
        self.words.extend_from_slice(words);
    }
}

/// The positions of a word's set bits, lowest first.
pub(crate) fn ones(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(lowest)
    })
}
