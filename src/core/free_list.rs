//! Numbers that are reused once given back, the latest first.

/// What a free number holds.
const FREE: u32 = u32::MAX;

/// Gives each value a number, which it keeps until it is removed.
#[derive(Default)]
pub(crate) struct FreeList {
    values: Vec<u32>,
    free: Vec<u32>,
}

impl FreeList {
    /// Returns the value's number.
    pub(crate) fn insert(&mut self, value: u32) -> u32 {
        let number = self.free.pop().unwrap_or(self.end());
        self.values.resize(self.values.len().max(number as usize + 1), FREE);
        self.values[number as usize] = value;
        number
    }

    pub(crate) fn remove(&mut self, number: u32) {
        self.values[number as usize] = FREE;
        self.free.push(number);
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len() - self.free.len()
    }

    /// One past the highest number that has ever been in use.
    pub(crate) fn end(&self) -> u32 {
        self.values.len() as u32
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = u32> {
        self.values.iter().copied().filter(|&value| value != FREE)
    }
}
