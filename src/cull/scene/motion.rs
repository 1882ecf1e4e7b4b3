//! What moves lives in a flat pool that the GPU tests whole, so that a move is a write and no more.
//! What has been still for a while goes back to the groups, a little in each frame.

use glam::Affine3A;

use super::Scene;
use super::rows::Flags;
use crate::core::error::Error;

/// Frames of any view for which an entry must be still to leave the pool.
const STILL_FRAMES: u32 = 32;
/// The most entries of the pool that one frame looks at, and the most that leave it.
const MOST_LOOKED_AT: usize = 2048;
const MOST_SETTLED: usize = 256;

impl Scene {
    /// Moves an entry and its followers, all or none.
    pub(crate) fn set_anchor(&mut self, slot: u32, anchor: Affine3A) -> Result<(), Error> {
        let own = self.transform_under(slot, anchor)?;
        if self.instances[slot].flags.contains(Flags::OCCLUDER) {
            let followers = self.followers_of(slot);
            let theirs = followers.iter().map(|&follower| self.transform_under(follower, anchor));
            let theirs = theirs.collect::<Result<Vec<_>, _>>()?;
            followers.into_iter().zip(theirs).for_each(|(follower, to)| self.move_to(follower, to));
        }
        self.move_to(slot, own);
        Ok(())
    }

    fn transform_under(&self, slot: u32, anchor: Affine3A) -> Result<(Affine3A, bool), Error> {
        self.entries[slot].role.transform(self.local_bounds(slot), anchor)
    }

    fn move_to(&mut self, slot: u32, (transform, mirrored): (Affine3A, bool)) {
        if transform == self.instances[slot].transform() {
            return;
        }
        self.touch(slot);
        self.wake(slot);
        self.instances.edit(slot).set_transform(transform);
        if mirrored != self.batches.sets[self.entries[slot].set].mirrored {
            let (shape, _) = self.detach(slot);
            self.attach(slot, shape, mirrored);
        }
    }

    /// Puts an entry in the pool, before its transform or bounds change.
    pub(super) fn wake(&mut self, slot: u32) {
        if self.entries[slot].moved.replace(self.frames).is_none() {
            self.regroup(slot, true);
            self.pool.extend(self.entries.key(slot));
        }
    }

    /// Returns some of what has stopped to the groups, and says whether there was any.
    pub(super) fn settle(&mut self) -> bool {
        let mut settled = 0;
        for _ in 0..self.pool.len().min(MOST_LOOKED_AT) {
            let Some(key) = self.pool.pop_front_if(|_| settled < MOST_SETTLED) else { break };
            match self.entries.get(key).map(|entry| entry.moved) {
                Ok(Some(moved)) if self.frames.wrapping_sub(moved) < STILL_FRAMES => self.pool.push_back(key),
                Ok(Some(_)) => {
                    self.entries[key.slot].moved = None;
                    self.regroup(key.slot, false);
                    settled += 1;
                }
                _ => {}
            }
        }
        settled > 0
    }
}
