//! One cell's record: the solids that reach into it, then its visible set as runs. Every number is
//! unsigned LEB128.

use std::ops::Range;

pub(crate) fn write_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Writes the first half of a record.
pub(crate) fn write_solids(bytes: &mut Vec<u8>, solids: &[u32]) {
    write_number(bytes, solids.len() as u32);
    solids.iter().for_each(|&solid| write_number(bytes, solid));
}

/// Writes the second half of a record. The runs are in rising order and do not overlap.
pub(crate) fn write_runs(bytes: &mut Vec<u8>, runs: &[Range<u32>]) {
    write_number(bytes, runs.len() as u32);
    let mut end = 0;
    for run in runs {
        write_number(bytes, run.start - end);
        write_number(bytes, run.end - run.start);
        end = run.end;
    }
}

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*taken)
    }

    pub fn number(&mut self) -> Option<u32> {
        let mut number = 0;
        for shift in [0, 7, 14, 21, 28] {
            let [byte] = self.take()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number.try_into().ok();
            }
        }
        None
    }

    /// Steps over a record. `None` if it is truncated or refers to something that does not exist.
    pub fn check_record(&mut self, solids: usize, instances: usize) -> Option<()> {
        for _ in 0..self.number()? {
            self.number().filter(|&solid| (solid as usize) < solids)?;
        }
        let mut left = instances;
        for _ in 0..2 * u64::from(self.number()?) {
            left = left.checked_sub(self.number()? as usize)?;
        }
        Some(())
    }

    /// The solids of the checked record that starts here.
    pub fn solids(mut self) -> impl Iterator<Item = u32> {
        (0..self.number().unwrap_or(0)).map_while(move |_| self.number())
    }

    /// The runs of the checked record that starts here.
    pub fn runs(mut self) -> impl Iterator<Item = Range<usize>> {
        for _ in 0..self.number().unwrap_or(0) {
            self.number();
        }
        let mut end = 0;
        (0..self.number().unwrap_or(0)).map_while(move |_| {
            let start = end + self.number()? as usize;
            end = start + self.number()? as usize;
            Some(start..end)
        })
    }
}
