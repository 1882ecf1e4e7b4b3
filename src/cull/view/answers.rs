//! A view's answers about single instances, for game logic and debugging.

use glam::Vec4;

use super::View;
use crate::core::bits::ones;
use crate::core::bounds::Obb;
use crate::cull::Culler;
use crate::cull::bindings::uniforms::StepFlags;
use crate::cull::shape::InstanceId;
use crate::cull::view::results::Visibility;

/// Why an instance was drawn or not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// No frame with it has come back yet, or its handle is stale.
    Unknown,
    /// It passed every test.
    Visible,
    /// It is in the frustum, and marked so that occlusion never refuses it.
    NeverCulled,
    /// The host has hidden it, or it is in none of the view's layers.
    HiddenByHost,
    /// It is outside the frustum.
    OutsideFrustum,
    /// The bake says that it cannot be seen from the camera's cell.
    Baked,
    /// It is in a place that no open portal shows.
    Portals,
    /// It is behind other things, or beside the portals that lead to it.
    Occluded,
}

impl View {
    /// Whether an instance could be seen in the latest frame that has come back.
    pub fn visibility(&self, culler: &Culler, id: InstanceId) -> Visibility {
        let tag = self.outcome.as_ref().map(|outcome| outcome.tag).filter(|_| self.culler == culler.stamp);
        match tag.zip(culler.scene.entries.get(id.0).ok()) {
            // An instance born after that frame may hold the slot of one that was in it.
            Some((tag, entry)) if entry.born <= tag.revision => {
                let frame = tag.frame;
                if self.visible.get(id.index()) {
                    Visibility::Visible { frame }
                } else {
                    Visibility::Hidden { frame }
                }
            }
            _ => Visibility::Unknown,
        }
    }

    /// Calls `each` with every instance that became visible (`true`) or hidden (`false`) since the
    /// last call. A new instance starts as hidden, and a removed one is not reported.
    pub fn take_changes(&mut self, culler: &Culler, mut each: impl FnMut(InstanceId, bool)) {
        let Some(outcome) = self.outcome.as_ref().filter(|_| self.culler == culler.stamp) else { return };
        let (entries, revision) = (&culler.scene.entries, outcome.tag.revision);
        for word in 0..self.visible.words.len().max(self.reported.words.len()) {
            for slot in
                ones(self.visible.word(word) | self.reported.word(word)).map(|bit| word as u32 * 32 + bit)
            {
                let Some(key) = entries.key(slot).filter(|_| entries[slot].born <= revision) else {
                    continue;
                };
                let was = self.reported.get(slot) && entries[slot].born <= self.reported_revision;
                if was != self.visible.get(slot) {
                    each(InstanceId(key), !was);
                }
            }
        }
        self.reported.copy_from(&self.visible.words);
        self.reported_revision = revision;
    }

    /// The instances to draw from the CPU in the frame last culled: those in the frustum that no
    /// late answer or bake refuses. This is for [`Mode::Late`](crate::Mode::Late), and visits every instance.
    pub fn late_draws<'a>(&'a self, culler: &'a Culler) -> impl Iterator<Item = InstanceId> + 'a {
        let (scene, camera) = (&culler.scene, self.strategy.last_camera);
        culler.instances().filter(move |id| {
            let slot = id.index();
            let refused = self.culler == culler.stamp && self.filter.refused.get(slot);
            !scene.entries[slot].hidden
                && scene.shape_of(slot).draws
                && !refused
                && scene.instances[slot].layers & self.layers != 0
                && camera.is_none_or(|camera| {
                    scene.entries[slot].driver.is_some() || camera.sees(scene.world_bounds(slot))
                })
        })
    }

    /// The likeliest reason for an instance's [visibility](Self::visibility), for debugging. It
    /// joins the latest result to the current filters, so it can lag while the camera moves.
    pub fn reason(&self, culler: &Culler, id: InstanceId) -> Reason {
        let (scene, slot) = (&culler.scene, id.index());
        let (visibility, Some(outcome)) = (self.visibility(culler, id), &self.outcome) else {
            return Reason::Unknown;
        };
        if visibility == Visibility::Unknown {
            return Reason::Unknown;
        }
        let bounds = scene.world_bounds(slot);
        let in_sight = |(room, _): &(Obb, Vec4)| room.aabb().intersects(bounds.aabb());
        if scene.entries[slot].hidden || scene.instances[slot].layers & self.layers == 0 {
            Reason::HiddenByHost
        } else if !visibility.is_hidden() {
            if scene.is_never_culled(slot) { Reason::NeverCulled } else { Reason::Visible }
        } else if !outcome.tag.camera_at(scene.origin).sees(bounds) {
            Reason::OutsideFrustum
        } else if self.filter.flags.contains(StepFlags::TEST_REFUSED) && self.filter.refused.get(slot) {
            Reason::Baked
        } else if self.filter.flags.contains(StepFlags::TEST_ROOMS)
            && !self.filter.sight.rooms.iter().any(in_sight)
            && (self.filter.sight.outside.is_none() || scene.is_indoors(bounds))
        {
            Reason::Portals
        } else {
            Reason::Occluded
        }
    }

    /// The rooms that the portal filter found in sight in the frame last culled, a little grown.
    pub fn rooms_in_sight(&self) -> impl Iterator<Item = Obb> + '_ {
        self.filter
            .sight
            .rooms
            .iter()
            .filter(|_| self.filter.flags.contains(StepFlags::TEST_ROOMS))
            .map(|&(room, _)| room)
    }
}
