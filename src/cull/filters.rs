//! Rooms, portals and the bake: what the filters know of the scene.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

use super::scene::baked::Baked;
use crate::core::bounds::{Obb, mirrors};
use crate::core::cells::Bake;
use crate::core::error::Error;
use crate::core::rooms::Portal;
use crate::cull::Culler;
use crate::cull::shape::{InstanceId, PortalId, RoomId};
use crate::gpu::NONE;

pub(super) fn extents(half_extents: Vec3) -> Result<Vec3, Error> {
    if !half_extents.is_finite() {
        return Err(Error::NotFinite("a half extent"));
    }
    if half_extents.min_element() < 0.0 {
        return Err(Error::Invalid(format!("the half extents {half_extents} are negative")));
    }
    Ok(half_extents)
}

/// These matter to views with [`Settings::portals`](crate::Settings::portals) or
/// [`Settings::baked`](crate::Settings::baked). Rooms and portals take a transform's position and
/// rotation, but not its scale.
impl Culler {
    /// Adds a box that can be seen out of, or into, only through its portals.
    ///
    /// # Errors
    /// If an extent is negative, or the transform is singular or not finite.
    pub fn add_room(&mut self, world_from_room: Affine3A, half_extents: Vec3) -> Result<RoomId, Error> {
        mirrors(world_from_room)?;
        let bounds = Obb::on_owner(world_from_room, extents(half_extents)?);
        let key = self.scene.rooms.insert((bounds, half_extents));
        self.set_room_bounds(key.slot, Some(bounds));
        Ok(RoomId(key))
    }

    /// Moves a room. Its portals, and the instances in it, move separately.
    ///
    /// # Errors
    /// If the handle is stale, or the transform is singular or not finite.
    pub fn set_room_transform(&mut self, id: RoomId, world_from_room: Affine3A) -> Result<(), Error> {
        mirrors(world_from_room)?;
        let &(old, half_extents) = self.scene.rooms.get(id.0)?;
        let bounds = Obb::on_owner(world_from_room, half_extents);
        self.scene.changed_rooms.push(old.aabb());
        self.scene.rooms[id.0.slot].0 = bounds;
        self.set_room_bounds(id.0.slot, Some(bounds));
        Ok(())
    }

    /// Removes a room. Its space becomes part of whatever is round it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_room(&mut self, id: RoomId) -> Result<(), Error> {
        let slot = self.scene.rooms.slot(id.0)?;
        let (old, _) = self.scene.rooms.remove(slot);
        self.scene.changed_rooms.push(old.aabb());
        self.set_room_bounds(slot, None);
        Ok(())
    }

    fn set_room_bounds(&mut self, slot: u32, bounds: Option<Obb>) {
        self.scene.room_graph.set_room(slot, bounds);
        self.scene.changed_rooms.extend(bounds.map(Obb::aabb));
        self.scene.revision += 1;
    }

    /// Adds an open rectangle in the transform's XY plane. It joins the rooms on its two sides, or
    /// a room and the outside.
    ///
    /// # Errors
    /// If an extent is negative, or the transform is singular or not finite.
    pub fn add_portal(&mut self, world_from_portal: Affine3A, half_extents: Vec2) -> Result<PortalId, Error> {
        mirrors(world_from_portal)?;
        extents(half_extents.extend(0.0))?;
        let id = PortalId(self.scene.portals.insert(Portal { world_from_portal, half_extents, open: true }));
        self.edit_portal(id, |_| {}).map(|()| id)
    }

    /// Moves a portal.
    ///
    /// # Errors
    /// If the handle is stale, or the transform is singular or not finite.
    pub fn set_portal_transform(&mut self, id: PortalId, world_from_portal: Affine3A) -> Result<(), Error> {
        mirrors(world_from_portal)?;
        self.edit_portal(id, |portal| portal.world_from_portal = world_from_portal)
    }

    /// Opens or closes a portal. Close one only while something opaque fills it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_portal_open(&mut self, id: PortalId, open: bool) -> Result<(), Error> {
        self.edit_portal(id, |portal| portal.open = open)
    }

    /// Removes a portal.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_portal(&mut self, id: PortalId) -> Result<(), Error> {
        let slot = self.scene.portals.slot(id.0)?;
        self.scene.portals.remove(slot);
        self.scene.room_graph.set_portal(slot, None);
        Ok(())
    }

    fn edit_portal(&mut self, id: PortalId, edit: impl FnOnce(&mut Portal)) -> Result<(), Error> {
        let slot = self.scene.portals.slot(id.0)?;
        edit(&mut self.scene.portals[slot]);
        self.scene.room_graph.set_portal(slot, Some(self.scene.portals[slot]));
        Ok(())
    }

    /// Starts using a bake. `instances` has an item for each of the bake's instances, in its order:
    /// the instance that stands for it, or `None` if it moves or is not in the scene.
    ///
    /// They must be where they were baked. All other instances draw as usual. Moving, hiding or removing one that is listed could
    /// uncover what the bake hides, so that drops the bake.
    ///
    /// # Errors
    /// If a handle is stale, or the number of items is not the bake's.
    #[doc(alias = "PVS")]
    pub fn set_bake(
        &mut self,
        bake: Arc<Bake>,
        instances: impl IntoIterator<Item = Option<InstanceId>>,
    ) -> Result<(), Error> {
        self.set_bake_at(bake, instances, Vec3::ZERO)
    }

    /// As [`Self::set_bake`], for a scene that now lies this far from where it was baked.
    ///
    /// # Errors
    /// As for [`Self::set_bake`], or if the offset is not finite.
    pub fn set_bake_at(
        &mut self,
        bake: Arc<Bake>,
        instances: impl IntoIterator<Item = Option<InstanceId>>,
        offset: Vec3,
    ) -> Result<(), Error> {
        if !offset.is_finite() {
            return Err(Error::NotFinite("the bake's offset"));
        }
        let slot = |id: Option<InstanceId>| id.map_or(Ok(NONE), |id| self.scene.entries.slot(id.0));
        let slots = instances.into_iter().map(slot).collect::<Result<Vec<_>, _>>()?;
        if slots.len() != bake.instances() {
            let (has, given) = (bake.instances(), slots.len());
            return Err(Error::Invalid(format!("the bake is of {has} instances, but {given} were given")));
        }
        if slots.iter().any(|&slot| slot != NONE && self.scene.entries[slot].hidden) {
            return Err(Error::Invalid(
                "an instance of the bake is hidden, so the bake may hide too much".into(),
            ));
        }
        if slots.iter().any(|&slot| slot != NONE && self.scene.entries[slot].driver.is_some()) {
            return Err(Error::Invalid("an instance of the bake takes its transform from a buffer".into()));
        }
        self.scene.bake = Some(Baked::new(bake, slots, self.scene.origin + offset.as_dvec3()));
        Ok(())
    }

    /// The bake in use, unless there is none or an edit has dropped it.
    pub fn bake(&self) -> Option<&Arc<Bake>> {
        self.scene.bake.as_ref().map(|baked| &baked.table)
    }
}
