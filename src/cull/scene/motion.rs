//! What moves lives in a flat pool that the GPU tests whole, so that a move is a write and no more.
//! What has been still for a while goes back to the groups, a little in each frame.

use glam::{Affine3A, Vec3};

use super::Scene;
use super::entries::MAX_COORDINATE;
use super::rows::Flags;
use crate::core::error::Error;
use crate::core::slots::Key;

/// Frames of any view for which an entry must be still to leave the pool.
const STILL_FRAMES: u32 = 32;
/// The most entries of the pool that one frame looks at, and the most that leave it.
const MOST_LOOKED_AT: usize = 2048;
const MOST_SETTLED: usize = 256;

impl Scene {
    /// Moves an entry and its followers, all or none.
    pub(crate) fn set_anchor(&mut self, slot: u32, anchor: Affine3A) -> Result<(), Error> {
        let own = self.transform_under(slot, anchor)?;
        if self.instances[slot].flags().contains(Flags::OCCLUDER) {
            let followers = self.followers_of(slot);
            let theirs = followers.iter().map(|&follower| self.transform_under(follower, anchor));
            let theirs = theirs.collect::<Result<Vec<_>, _>>()?;
            followers.into_iter().zip(theirs).for_each(|(follower, to)| self.move_to(follower, to));
        }
        self.move_to(slot, own);
        Ok(())
    }

    /// Moves instances and their followers, all or none.
    pub(crate) fn set_anchors(
        &mut self,
        moves: impl Iterator<Item = (Key, Affine3A)> + Clone,
    ) -> Result<(), Error> {
        let mut windings = Vec::with_capacity(moves.size_hint().0);
        for (key, anchor) in moves.clone() {
            let slot = self.entries.slot(key)?;
            windings.push(self.transform_under(slot, anchor)?.1);
            self.followers_of(slot)
                .into_iter()
                .try_for_each(|follower| self.transform_under(follower, anchor).map(drop))?;
        }
        for ((Key { slot, .. }, anchor), mirrored) in moves.zip(windings) {
            if self.instances[slot].flags().contains(Flags::OCCLUDER) {
                self.set_anchor(slot, anchor)?;
            } else {
                self.move_to(slot, (anchor, mirrored));
            }
        }
        Ok(())
    }

    fn transform_under(&self, slot: u32, anchor: Affine3A) -> Result<(Affine3A, bool), Error> {
        if self.entries[slot].driver.is_some() {
            return Err(Error::Invalid("the instance takes its transform from a buffer".into()));
        }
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

    /// Puts the origin at a point. No member changes group, so all that views know still holds.
    pub(crate) fn move_origin(&mut self, to: Vec3) -> Result<(), Error> {
        if !to.is_finite() {
            return Err(Error::NotFinite("the new origin"));
        }
        if (self.origin + to.as_dvec3()).abs().max_element() >= f64::from(MAX_COORDINATE) {
            return Err(Error::Invalid(format!(
                "the origin would be beyond {MAX_COORDINATE:e} from where it began"
            )));
        }
        self.revision += 1;
        self.origin += to.as_dvec3();
        for (key, _) in self.entries.iter() {
            let row = self.instances.edit(key.slot);
            (row.row_x.w, row.row_y.w, row.row_z.w) =
                (row.row_x.w - to.x, row.row_y.w - to.y, row.row_z.w - to.z);
        }
        (0..self.groups.leaves.len()).for_each(|group| self.groups.leaves.mark_stale(group));
        for slot in self.rooms.iter().map(|(key, _)| key.slot).collect::<Vec<_>>() {
            self.rooms[slot].0.center -= to;
            self.room_graph.set_room(slot, Some(self.rooms[slot].0));
        }
        for slot in self.portals.iter().map(|(key, _)| key.slot).collect::<Vec<_>>() {
            self.portals[slot].world_from_portal.translation -= glam::Vec3A::from(to);
            self.room_graph.set_portal(slot, Some(self.portals[slot]));
        }
        Ok(())
    }

    /// Returns some of what has stopped to the groups, and says whether there was any.
    pub(super) fn settle(&mut self) -> bool {
        let mut settled = 0;
        for _ in 0..self.pool.len().min(MOST_LOOKED_AT) {
            let Some(key) = self.pool.pop_front_if(|_| settled < MOST_SETTLED) else { break };
            match self
                .entries
                .get(key)
                .map(|entry| if entry.driver.is_some() { Some(self.frames) } else { entry.moved })
            {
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
