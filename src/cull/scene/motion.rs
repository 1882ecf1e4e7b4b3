//! What moves is kept in groups that have no bounds, whose members the GPU always tests. A move is then one write.
//! What has been still for a while goes back to groups with bounds, a little in each frame.

use glam::{Affine3A, Vec3};

use super::Scene;
use super::entries::MAX_COORDINATE;
use crate::core::bounds::mirrors;
use crate::core::error::Error;
use crate::core::slots::Key;

/// Frames of any view for which an entry must be still to get a group with bounds again.
const STILL_FRAMES: u32 = 32;
/// The most moving entries that one frame looks at, and the most that it regroups.
const MOST_LOOKED_AT: usize = 2048;
const MOST_REGROUPED: usize = 256;
/// Where more have moved, a frame takes so many that all are back in this many frames.
const MOST_FRAMES_TO_REGROUP: usize = 30;

impl Scene {
    /// Moves an entry and its occluders, all or none.
    pub(crate) fn set_anchor(&mut self, slot: u32, anchor: Affine3A) -> Result<(), Error> {
        let mirrored = self.check_anchor(slot, &anchor)?;
        self.move_with_occluders(slot, &anchor, mirrored);
        Ok(())
    }

    /// Moves instances and their occluders, all or none.
    pub(crate) fn set_anchors<'a>(
        &mut self,
        moves: impl Iterator<Item = (Key, &'a Affine3A)> + Clone,
    ) -> Result<(), Error> {
        let mut windings = Vec::with_capacity(moves.size_hint().0);
        for (key, anchor) in moves.clone() {
            windings.push(self.check_anchor(self.entries.slot(key)?, anchor)?);
        }
        for ((key, anchor), mirrored) in moves.zip(windings) {
            self.move_with_occluders(key.slot, anchor, mirrored);
        }
        Ok(())
    }

    /// Refuses an anchor that the entry or one of its occluders cannot have, and says whether it mirrors.
    #[inline(always)]
    fn check_anchor(&self, slot: u32, anchor: &Affine3A) -> Result<bool, Error> {
        if self.entries[slot].driver.is_some() {
            return Err(Error::Invalid("the instance takes its transform from a buffer".into()));
        }
        let mirrored = mirrors(*anchor)?;
        self.entries[slot].role.check_reach(self.local_bounds(slot), anchor)?;
        for occluder in self.occluders_on(slot) {
            self.entries[occluder].role.check_reach(self.local_bounds(occluder), anchor)?;
        }
        Ok(mirrored)
    }

    #[inline(always)]
    fn move_with_occluders(&mut self, slot: u32, anchor: &Affine3A, mirrored: bool) {
        for occluder in self.occluders_on(slot) {
            self.move_to(occluder, anchor, mirrored);
        }
        self.move_to(slot, anchor, mirrored);
    }

    #[inline(always)]
    fn move_to(&mut self, slot: u32, anchor: &Affine3A, mirrored: bool) {
        let (transform, mirrored) = self.entries[slot].role.under(anchor, mirrored);
        if transform == self.instances[slot].transform() {
            return;
        }
        self.note_change(slot);
        self.start_moving(slot);
        self.instances.edit(slot).set_transform(transform);
        if mirrored != self.sets.stored[self.entries[slot].set].mirrored {
            let (shape, _) = self.leave_set(slot);
            self.join_set(slot, shape, mirrored);
        }
    }

    /// Counts an entry as moving, before its transform or bounds change.
    pub(super) fn start_moving(&mut self, slot: u32) {
        if self.entries[slot].moved.replace(self.frames).is_none() {
            self.regroup(slot, true);
            self.moving.extend(self.entries.key(slot));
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
        self.changes.forget();
        self.origin += to.as_dvec3();
        for (key, _) in self.entries.iter() {
            let row = self.instances.edit(key.slot);
            (row.row_x.w, row.row_y.w, row.row_z.w) =
                (row.row_x.w - to.x, row.row_y.w - to.y, row.row_z.w - to.z);
        }
        (0..self.tree.groups.len()).for_each(|group| self.tree.groups.mark_stale(group));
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
    pub(super) fn regroup_stopped(&mut self) -> bool {
        let mut regrouped = 0;
        self.most_moving = if self.moving.is_empty() { 0 } else { self.most_moving.max(self.moving.len()) };
        let share = self.most_moving.div_ceil(MOST_FRAMES_TO_REGROUP);
        for _ in 0..self.moving.len().min(MOST_LOOKED_AT.max(share)) {
            let Some(key) = self.moving.pop_front_if(|_| regrouped < MOST_REGROUPED.max(share)) else {
                break;
            };
            match self
                .entries
                .get(key)
                .map(|entry| if entry.driver.is_some() { Some(self.frames) } else { entry.moved })
            {
                Ok(Some(moved)) if self.frames.wrapping_sub(moved) < STILL_FRAMES => {
                    self.moving.push_back(key)
                }
                Ok(Some(_)) => {
                    self.entries[key.slot].moved = None;
                    self.regroup(key.slot, false);
                    regrouped += 1;
                }
                _ => {}
            }
        }
        regrouped > 0
    }
}
