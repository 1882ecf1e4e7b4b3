//! Where edits have changed the scene, for the caches of shadows. Each cache reads on from where it last stopped.

use std::collections::VecDeque;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fixedbitset::FixedBitSet;
use glam::Vec3;

use super::Scene;
use super::rows::{Flags, PartRow};
use crate::core::bits::ones;

/// The log holds this many boxes, and two more for each instance. A cache that is further behind starts afresh.
const LEAST_KEPT: usize = 4096;

/// Described in `invalidate.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Change {
    pub(crate) center: Vec3,
    pub(crate) layers: u32,
    pub(crate) half_extents: Vec3,
    padding: u32,
}

/// How often each clock has ticked.
type Ticks = [u32; 32];

/// A cache's place in the log. While there is none, nothing is logged.
pub(crate) struct Reader {
    next: Option<u64>,
    ticks: Ticks,
    _alive: Arc<()>,
}

#[derive(Default)]
pub(crate) struct Changes {
    log: VecDeque<Change>,
    /// The number of the first in the log.
    first: u64,
    /// The instances edited since the last flush, which then logs where they have come to be.
    pending: Vec<u32>,
    is_pending: FixedBitSet,
    ticks: Ticks,
    readers: Arc<()>,
}

impl Changes {
    /// A reader that knows nothing yet.
    pub(crate) fn reader(&self) -> Reader {
        Reader { next: None, ticks: self.ticks, _alive: self.readers.clone() }
    }

    /// What has changed since a reader last asked, unless that is no longer known.
    pub(crate) fn read(&self, reader: &mut Reader) -> Option<impl Iterator<Item = Change>> {
        let next = reader.next.replace(self.first + self.log.len() as u64)?;
        Some(self.log.range(next.checked_sub(self.first)? as usize..).copied())
    }

    pub(crate) fn tick(&mut self, clocks: u32) {
        ones(clocks)
            .for_each(|clock| self.ticks[clock as usize] = self.ticks[clock as usize].wrapping_add(1));
    }

    /// A bit for each clock that has ticked since a reader last asked.
    pub(crate) fn read_clocks(&self, reader: &mut Reader) -> u32 {
        let seen = std::mem::replace(&mut reader.ticks, self.ticks);
        (0..seen.len())
            .filter(|&clock| seen[clock] != self.ticks[clock])
            .fold(0, |bits, clock| bits | 1 << clock)
    }

    /// Says that anything may have changed.
    pub(super) fn forget(&mut self) {
        self.first += self.log.len() as u64 + 1;
        self.log = VecDeque::new();
    }

    fn is_read(&self) -> bool {
        Arc::strong_count(&self.readers) > 1
    }

    /// Says whether the instance was not pending before.
    pub(super) fn add_pending(&mut self, slot: u32) -> bool {
        let is_new = !self.is_pending.contains(slot as usize);
        if is_new {
            self.is_pending.grow_and_insert(slot as usize);
            self.pending.push(slot);
        }
        is_new
    }
}

impl Scene {
    /// Notes that an entry is about to change, or has just been added, in a way that may change its shadow.
    pub(crate) fn log_change(&mut self, slot: u32) {
        let matters = self.changes.is_read() || self.entries[slot].driver.is_some();
        if matters && self.is_instance(slot) && self.changes.add_pending(slot) {
            self.log_bounds(slot);
        }
    }

    /// Logs where the pending instances now are.
    pub(super) fn settle_changes(&mut self) {
        while let Some(slot) = self.changes.pending.pop() {
            self.changes.is_pending.remove(slot as usize);
            if self.entries.key(slot).is_some() && self.is_instance(slot) {
                self.log_bounds(slot);
                self.describe_driven(slot);
            }
        }
        let kept = if self.changes.is_read() { LEAST_KEPT + 2 * self.entries.len() as usize } else { 0 };
        let dropped = self.changes.log.len().saturating_sub(kept);
        self.changes.log.drain(..dropped);
        self.changes.first += dropped as u64;
    }

    /// Only the GPU knows where a driven instance is, and it finds those changes itself.
    fn log_bounds(&mut self, slot: u32) {
        let (entry, row) = (&self.entries[slot], &self.instances[slot]);
        if entry.hidden
            || entry.driver.is_some()
            || row.flags().contains(Flags::NO_SHADOW)
            || !self.changes.is_read()
        {
            return;
        }
        let local = PartRow::with_bounds(self.local_bounds(slot));
        let bounds = local.in_world(row.transform()).aabb().grown(2.0 * local.rounding(row));
        let (center, half_extents) = (bounds.center(), bounds.half_extents());
        self.changes.log.push_back(Change { center, layers: row.layers, half_extents, padding: 0 });
    }
}
