//! Finds boxes by position, at a constant cost for each one that moves: a loose, hashed octree.

use std::collections::HashMap;

use glam::IVec3;

use crate::core::bounds::Aabb;

/// A cube of side two to the power of the first number.
type Key = (i32, IVec3);

#[derive(Debug, Clone, Copy)]
struct Entry {
    bounds: Aabb,
    key: Key,
    previous: Option<u32>,
    next: Option<u32>,
}

/// Each box is listed in the cube that holds its middle, at the first level whose cubes are as large
/// as the box. The lists run through `entries`, so that a move allocates nothing.
#[derive(Debug, Clone, Default)]
pub(super) struct BoxIndex {
    entries: Vec<Option<Entry>>,
    first: HashMap<Key, u32>,
    /// The levels in use, with how many boxes each has.
    levels: Vec<(i32, usize)>,
}

impl BoxIndex {
    pub fn set(&mut self, slot: u32, bounds: Option<Aabb>) {
        if let Some(old) = super::at_slot(&mut self.entries, slot).take() {
            self.unlink(old);
        }
        let Some(bounds) = bounds else { return };
        let level = (bounds.half_extents().max_element().log2().ceil() + 1.0).clamp(-126.0, 129.0) as i32;
        let key = (level, (bounds.center().as_dvec3() / f64::from(level).exp2()).floor().as_ivec3());
        let next = self.first.insert(key, slot);
        if let Some(next) = self.entry(next) {
            next.previous = Some(slot);
        }
        self.entries[slot as usize] = Some(Entry { bounds, key, previous: None, next });
        match self.levels.iter_mut().find(|(used, _)| *used == level) {
            Some((_, boxes)) => *boxes += 1,
            None => self.levels.push((level, 1)),
        }
    }

    /// Calls `each` once for every box that meets `bounds`.
    pub fn near(&self, bounds: Aabb, mut each: impl FnMut(u32)) {
        if bounds.is_empty() {
            return;
        }
        let span = |level: i32| {
            let side = f64::from(level).exp2();
            ((bounds.min.as_dvec3() / side - 0.51).floor(), (bounds.max.as_dvec3() / side + 0.51).floor())
        };
        let cubes = self.levels.iter().map(|&(level, _)| span(level));
        let cubes: f64 = cubes.map(|(low, high)| (high - low + 1.0).element_product()).sum();
        // Looking up a cube costs as much as testing several boxes.
        if cubes.is_nan() || cubes * 4.0 > self.entries.len() as f64 {
            let meets = |entry: &Option<Entry>| entry.is_some_and(|entry| entry.bounds.intersects(bounds));
            return (0..)
                .zip(&self.entries)
                .filter(|(_, entry)| meets(entry))
                .for_each(|(slot, _)| each(slot));
        }
        for &(level, _) in &self.levels {
            let (low, high) = span(level);
            let (low, high) = (low.as_ivec3(), high.as_ivec3());
            let columns = (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y)));
            for cube in columns.flat_map(|(x, y)| (low.z..=high.z).map(move |z| IVec3::new(x, y, z))) {
                let mut next = self.first.get(&(level, cube)).copied();
                while let Some((slot, Some(entry))) = next.map(|slot| (slot, &self.entries[slot as usize])) {
                    if entry.bounds.intersects(bounds) {
                        each(slot);
                    }
                    next = entry.next;
                }
            }
        }
    }

    /// The box round all the boxes.
    pub fn bounds(&self) -> Aabb {
        self.entries.iter().flatten().fold(Aabb::EMPTY, |all, entry| all.union(entry.bounds))
    }

    fn entry(&mut self, slot: Option<u32>) -> Option<&mut Entry> {
        self.entries[slot? as usize].as_mut()
    }

    fn unlink(&mut self, old: Entry) {
        if let Some(next) = self.entry(old.next) {
            next.previous = old.previous;
        }
        match (self.entry(old.previous), old.next) {
            (Some(previous), next) => previous.next = next,
            (None, Some(next)) => _ = self.first.insert(old.key, next),
            (None, None) => _ = self.first.remove(&old.key),
        }
        self.levels.retain_mut(|(level, boxes)| {
            *boxes -= usize::from(*level == old.key.0);
            *boxes > 0
        });
    }
}
