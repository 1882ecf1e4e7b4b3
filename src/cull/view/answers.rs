//! A view's answers about single instances, for game logic and debugging.

use std::sync::atomic::Ordering;

use glam::Vec4;

use super::View;
use crate::core::bounds::Obb;
use crate::cull::Culler;
use crate::cull::plan::{Method, Refusal};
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

impl Reason {
    /// Whether the instance is known to have been left out.
    pub fn is_culled(self) -> bool {
        !matches!(self, Self::Unknown | Self::Visible | Self::NeverCulled)
    }
}

impl View {
    /// Whether an instance could be seen in the latest frame that has come back.
    ///
    /// Answers need the occlusion test, so once this or [`Self::take_changes`] is called, `hybrid` no longer
    /// backs off in this view. If it already had, what is in the frustum is `Unknown` until a tested frame is back.
    pub fn visibility(&self, culler: &Culler, id: InstanceId) -> Visibility {
        self.has_readers.store(true, Ordering::Relaxed);
        match self.latest_verdict(culler, id) {
            Visibility::Visible { .. } if self.was_backed_off() => Visibility::Unknown,
            verdict => verdict,
        }
    }

    fn was_backed_off(&self) -> bool {
        self.results.as_ref().is_some_and(|results| results.info.method == Method::BackedOff)
    }

    /// Whether an instance passed the tests of the latest frame that has come back, whichever those were.
    fn latest_verdict(&self, culler: &Culler, id: InstanceId) -> Visibility {
        let info = self.results.as_ref().map(|results| results.info).filter(|_| self.culler == culler.stamp);
        match info.zip(culler.scene.entries.get(id.0).ok()) {
            // An instance born after that frame may hold the slot of one that was in it.
            Some((info, entry)) if entry.born <= info.revision => {
                let frame = info.frame;
                if self.visible.contains(id.index() as usize) {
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
        *self.has_readers.get_mut() = true;
        let has_answers = self.culler == culler.stamp && !self.was_backed_off();
        let Some(results) = self.results.as_ref().filter(|_| has_answers) else { return };
        let (entries, revision) = (&culler.scene.entries, results.info.revision);
        for index in self.visible.union(&self.reported) {
            let slot = index as u32;
            let Some(key) = entries.key(slot).filter(|_| entries[slot].born <= revision) else { continue };
            let was_visible = self.reported.contains(index) && entries[slot].born <= self.reported_revision;
            if was_visible != self.visible.contains(index) {
                each(InstanceId(key), !was_visible);
            }
        }
        self.reported.clone_from(&self.visible);
        self.reported_revision = revision;
    }

    /// The instances to draw from the CPU in the frame last culled: those in the frustum that no
    /// late answer or bake refuses. This is for [`Mode::Late`](crate::Mode::Late), and visits every instance.
    pub fn late_draws<'a>(&'a self, culler: &'a Culler) -> impl Iterator<Item = InstanceId> + 'a {
        let (scene, camera) = (&culler.scene, self.cuts.last_camera);
        culler.instances().filter(move |id| {
            let slot = id.index();
            let refused = self.culler == culler.stamp && self.filter.refused.contains(slot as usize);
            !scene.entries[slot].hidden
                && scene.shape_of(slot).draws
                && !refused
                && scene.instances[slot].layers & self.layers != 0
                && camera.is_none_or(|camera| {
                    scene.entries[slot].driver.is_some() || camera.sees(scene.world_bounds(slot))
                })
        })
    }

    /// The likeliest reason that an instance was drawn or not, for debugging. Asking does not change how the view
    /// culls. It joins the latest result to the current filters, so it can lag while the camera moves.
    pub fn reason(&self, culler: &Culler, id: InstanceId) -> Reason {
        let (scene, slot) = (&culler.scene, id.index());
        let (visibility, Some(results)) = (self.latest_verdict(culler, id), &self.results) else {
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
        } else if !results.info.camera_at(scene.origin).sees(bounds) {
            Reason::OutsideFrustum
        } else if self.filter.applied.refusal == Some(Refusal::Baked)
            && self.filter.refused.contains(slot as usize)
        {
            Reason::Baked
        } else if self.filter.applied.rooms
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
        self.filter.sight.rooms.iter().filter(|_| self.filter.applied.rooms).map(|&(room, _)| room)
    }
}
