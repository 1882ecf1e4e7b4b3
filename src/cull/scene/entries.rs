//! Instances and occluders, which share one table, coming, going and changing shape.

use bytemuck::Zeroable;
use glam::{Affine3A, DVec3, Vec3};

use super::Scene;
use super::rows::{Flags, InstanceRow, PartRow, when};
use super::shapes::{StoredShape, Usage};
use crate::core::bounds::{Aabb, Obb, mirrors, without_scale};
use crate::core::error::Error;
use crate::core::slots::Key;
use crate::cull::shape::Shape;
use crate::gpu::NONE;

/// Coordinates stay below this, so that their squares are finite.
pub(super) const MAX_COORDINATE: f32 = 1e18;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Instance {
        use_proxies: bool,
    },
    /// A box with these half extents.
    Box(Vec3),
    /// The proxies of its shape.
    Mesh,
}

impl Role {
    /// The transform that an entry stores when its anchor has this one, and whether it mirrors.
    pub(super) fn transform(self, bounds: Aabb, anchor: Affine3A) -> Result<(Affine3A, bool), Error> {
        let mirrored = mirrors(anchor)?;
        self.check_reach(bounds, &anchor)?;
        Ok(self.under(&anchor, mirrored))
    }

    /// As [`Self::transform`], for an anchor that has been checked. It is inlined, as are the others that each move calls,
    /// since passing transforms through memory would take half of a move's time.
    #[inline(always)]
    pub(super) fn under(self, anchor: &Affine3A, mirrored: bool) -> (Affine3A, bool) {
        match self {
            // The shader reads a box's rotation from its axes, so none may vanish.
            Self::Box(half) => {
                (without_scale(*anchor) * Affine3A::from_scale(half.max(Vec3::splat(1e-12))), false)
            }
            _ => (*anchor, mirrored),
        }
    }

    #[inline(always)]
    pub(super) fn check_reach(self, bounds: Aabb, anchor: &Affine3A) -> Result<(), Error> {
        let (stored, _) = self.under(anchor, false);
        let reach = stored.matrix3.abs() * glam::Vec3A::from(bounds.half_extents());
        let farthest = stored.transform_point3a(bounds.center().into()).abs() + reach;
        if !farthest.cmplt(glam::Vec3A::splat(MAX_COORDINATE)).all() {
            return Err(Error::Invalid(format!(
                "the bounds reach beyond {MAX_COORDINATE:e} from the origin"
            )));
        }
        Ok(())
    }
}

/// What the CPU knows of an instance or an occluder.
pub(crate) struct Entry {
    pub(crate) role: Role,
    pub(super) set: u32,
    /// Its place in that set.
    pub(super) place: u32,
    pub(crate) hidden: bool,
    /// The frame in which it last moved, while it counts as moving.
    pub(super) moved: Option<u32>,
    /// Its position when it last joined the groups, from the scene's first origin. The groups find it by this.
    pub(super) grouped_at: DVec3,
    /// The driver that moves it, and which of that one's transforms it takes.
    pub(crate) driver: Option<(u32, u32)>,
    /// The instance that an occluder follows.
    pub(crate) owner: Option<u32>,
    /// The revisions of the scene that added it and that last changed it.
    pub(crate) born: u64,
    pub(crate) changed: u64,
}

impl Scene {
    pub(crate) fn shape_of(&self, slot: u32) -> &StoredShape {
        &self.shapes[self.shape_slot(slot)]
    }

    pub(crate) fn shape_slot(&self, slot: u32) -> u32 {
        self.sets.stored[self.entries[slot].set].shape
    }

    pub(crate) fn is_instance(&self, slot: u32) -> bool {
        matches!(self.entries[slot].role, Role::Instance { .. })
    }

    pub(crate) fn is_never_culled(&self, slot: u32) -> bool {
        let flags = self.instances[slot].flags();
        self.shape_of(slot).parts.iter().any(|part| (part.row.flags | flags).contains(Flags::NEVER_CULL))
    }

    /// The box round all that is tested of an entry, in its own space.
    pub(super) fn local_bounds(&self, slot: u32) -> Aabb {
        self.own_bounds(slot).unwrap_or_else(|| self.shape_of(slot).bounds)
    }

    fn own_bounds(&self, slot: u32) -> Option<Aabb> {
        let row = &self.sets.parts[self.instances[slot].own_bounds()?];
        Some(Aabb::from_center(row.center, row.half_extents))
    }

    pub(crate) fn world_bounds(&self, slot: u32) -> Obb {
        self.local_bounds(slot).transformed(self.instances[slot].transform())
    }

    /// The entries that have a shape.
    pub(crate) fn users(&self, shape: u32) -> impl Iterator<Item = u32> {
        let sets = self.shapes[shape].instance_sets.into_iter().flatten();
        sets.flat_map(|set| self.sets.stored[set].instances.values())
    }

    pub(crate) fn user_count(&self, shape: u32) -> usize {
        self.shapes[shape]
            .instance_sets
            .into_iter()
            .flatten()
            .map(|set| self.sets.stored[set].instances.len())
            .sum()
    }

    /// Refuses a scene that takes more than the device has.
    fn check(&self, usage: Usage) -> Result<(), Error> {
        self.tree.groups.members.check(usage.members)?;
        self.emitters.stream.check(usage.streamed_members, usage.clusters, usage.sorted_clusters)
    }

    pub(crate) fn add(
        &mut self,
        role: Role,
        shape: Option<u32>,
        anchor: Affine3A,
        flags: Flags,
        owner: Option<u32>,
    ) -> Result<Key, Error> {
        let shape = shape.unwrap_or(self.box_shape);
        let stored = &self.shapes[shape];
        let (transform, mirrored) = role.transform(stored.bounds, anchor)?;
        let slot = self.entries.next_slot();
        self.instances.check(u64::from(slot) + 1)?;
        self.check(self.usage.plus(stored.usage, 1))?;

        self.revision += 1;
        let layers = owner.map_or(1, |owner| self.instances[owner].layers);
        let row = self.instances.edit(slot);
        *row = InstanceRow::zeroed();
        row.layers = layers;
        row.set(flags | when(owner.is_some(), Flags::ANCHORED), None);
        row.set_transform(transform);
        let (hidden, born) = (owner.is_some_and(|owner| self.entries[owner].hidden), self.revision);
        let key = self.entries.insert(Entry {
            role,
            set: NONE,
            place: NONE,
            hidden,
            moved: None,
            grouped_at: DVec3::ZERO,
            driver: None,
            owner,
            born,
            changed: born,
        });
        self.join_set(slot, shape, mirrored);
        self.log_change(slot);
        if let Some(owner) = owner {
            self.anchored.entry(owner).or_default().push(slot);
            self.set_flag(owner, Flags::OCCLUDER, true);
            self.point_occluders_at(owner);
        }
        Ok(key)
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        self.occluders_on(slot).into_iter().for_each(|occluder| self.remove(occluder));
        self.note_change(slot);
        self.leave_set(slot);
        self.set_own_bounds(slot, None);
        self.entries[slot].driver.into_iter().for_each(|driver| self.drivers.forget(driver));
        let Some(owner) = self.entries.remove(slot).owner else { return };
        let occluders = self.anchored.entry(owner).or_default();
        occluders.retain(|&occluder| occluder != slot);
        if occluders.is_empty() {
            self.anchored.remove(&owner);
            self.set_flag(owner, Flags::OCCLUDER, false);
        }
    }

    pub(crate) fn set_hidden(&mut self, slot: u32, hidden: bool) {
        if self.entries[slot].hidden != hidden {
            self.note_change(slot);
            self.remove_members(slot);
            self.entries[slot].hidden = hidden;
            self.add_members(slot);
            self.occluders_on(slot).into_iter().for_each(|occluder| self.set_hidden(occluder, hidden));
        }
    }

    pub(crate) fn set_bounds(&mut self, slot: u32, bounds: Option<Aabb>) -> Result<(), Error> {
        if let Some(bounds) = bounds {
            bounds.validate()?;
            self.entries[slot].role.transform(bounds, self.instances[slot].transform())?;
        }
        self.note_change(slot);
        if let Some((bounds, old)) = bounds.zip(self.instances[slot].own_bounds()) {
            self.start_moving(slot);
            *self.sets.parts.edit(old) = PartRow::with_bounds(bounds);
            return Ok(());
        }
        self.remove_members(slot);
        self.set_own_bounds(slot, bounds);
        self.add_members(slot);
        Ok(())
    }

    /// Sets the layers of an entry and its occluders.
    pub(crate) fn set_layers(&mut self, slot: u32, layers: u32) {
        self.log_change(slot);
        self.revision += 1;
        self.entries[slot].changed = self.revision;
        self.count_instance(slot, -1);
        self.instances.edit(slot).layers = layers;
        self.count_instance(slot, 1);
        self.mark_groups(slot);
        self.occluders_on(slot).into_iter().for_each(|occluder| self.set_layers(occluder, layers));
    }

    pub(crate) fn set_casts_shadows(&mut self, slot: u32, casts: bool) {
        self.log_change(slot);
        self.revision += 1;
        self.set_flag(slot, Flags::NO_SHADOW, !casts);
    }

    pub(crate) fn set_shape(&mut self, slot: u32, shape: u32) -> Result<(), Error> {
        let new = &self.shapes[shape];
        Role::Mesh.transform(new.bounds, self.instances[slot].transform())?;
        self.check(self.usage.plus(self.shape_of(slot).usage, -1).plus(new.usage, 1))?;
        if shape != self.shape_slot(slot) {
            self.note_change(slot);
            let (_, mirrored) = self.leave_set(slot);
            self.join_set(slot, shape, mirrored);
        }
        Ok(())
    }

    /// Gives every user of a shape another way to draw the same surfaces.
    pub(crate) fn replace_shape(&mut self, slot: u32, shape: &Shape) -> Result<(), Error> {
        let new = StoredShape::new(shape, &mut self.emitters)?;
        let users: Vec<_> = self.users(slot).collect();
        let count = users.len() as i64;
        let usage = self.usage.plus(self.shapes[slot].usage, -count).plus(new.usage, count);
        let fits = |&user: &u32| Role::Mesh.transform(new.bounds, self.instances[user].transform()).map(drop);
        if let Err(error) = self.check(usage).and_then(|()| users.iter().try_for_each(fits)) {
            new.release(&mut self.emitters);
            return Err(error);
        }
        self.revision += 1;
        users.iter().for_each(|&user| self.log_change(user));
        let windings: Vec<_> = users.iter().map(|&user| self.leave_set(user).1).collect();
        let old = std::mem::replace(&mut self.shapes[slot], new);
        old.release(&mut self.emitters);
        users.into_iter().zip(windings).for_each(|(user, mirrored)| self.join_set(user, slot, mirrored));
        Ok(())
    }

    pub(crate) fn add_shape(&mut self, shape: &Shape) -> Result<Key, Error> {
        Ok(self.shapes.insert(StoredShape::new(shape, &mut self.emitters)?))
    }

    pub(crate) fn remove_shape(&mut self, key: Key) -> Result<(), Error> {
        if self.shapes.get(key)?.instance_sets != [None; 2] {
            return Err(Error::InUse("shape"));
        }
        self.shapes.remove(key.slot).release(&mut self.emitters);
        self.revision += u64::from(self.emitters.stream.is_sparse());
        Ok(())
    }

    /// Lays everything out afresh, with no gaps. Only the instances keep their indices.
    pub(super) fn pack(&mut self) {
        let slots: Vec<_> = self.entries.iter().map(|(key, _)| key.slot).collect();
        let take_out = |&slot: &u32| {
            let (own, shape_and_winding) = (self.own_bounds(slot), self.leave_set(slot));
            self.set_own_bounds(slot, None);
            (slot, shape_and_winding, own)
        };
        let taken: Vec<_> = slots.iter().map(take_out).collect();
        self.tree.clear();
        let shapes: Vec<_> = self.shapes.iter().map(|(_, shape)| shape).collect();
        self.emitters.stream.pack(shapes.iter().flat_map(|shape| shape.contents()));
        for (slot, (shape, mirrored), own) in taken {
            self.set_own_bounds(slot, own);
            self.join_set(slot, shape, mirrored);
        }
    }

    /// Makes an entry one of a shape's instances.
    pub(super) fn join_set(&mut self, slot: u32, shape: u32, mirrored: bool) {
        let (entry, stored) = (&mut self.entries[slot], &mut self.shapes[shape]);
        (entry.set, entry.place) = self.sets.join(&mut self.emitters, (shape, stored), mirrored, slot);
        self.usage = self.usage.plus(stored.usage, 1);
        self.most_members = self.most_members.max(self.usage.members);
        self.add_members(slot);
        self.point_occluders_at(slot);
    }

    /// Tells an instance's occluders where its bounds are, if one part has them all.
    fn point_occluders_at(&mut self, owner: u32) {
        for occluder in self.occluders_on(owner) {
            let whole = |part: &u32| !self.sets.parts[*part].flags.intersects(Flags::PROXY | Flags::SPLIT);
            let part = self.sets.stored[self.entries[owner].set].parts.clone().find(whole);
            self.instances.edit(occluder).set_owner(part.map(|part| (owner, part)));
        }
    }

    /// Undoes [`Self::join_set`], and returns the shape and whether the entry was mirrored.
    pub(super) fn leave_set(&mut self, slot: u32) -> (u32, bool) {
        self.remove_members(slot);
        let Entry { set, place, .. } = self.entries[slot];
        let (shape, mirrored) = (self.sets.stored[set].shape, self.sets.stored[set].mirrored);
        self.usage = self.usage.plus(self.shapes[shape].usage, -1);
        self.sets.leave(&mut self.emitters, set, place, &mut self.shapes[shape]);
        (shape, mirrored)
    }

    #[inline(always)]
    pub(super) fn occluders_on(&self, slot: u32) -> Vec<u32> {
        let has_any = self.instances[slot].flags().contains(Flags::OCCLUDER);
        if has_any { self.anchored[&slot].clone() } else { Vec::new() }
    }

    /// Notes a change that could uncover what the bake hides.
    #[inline]
    pub(crate) fn note_change(&mut self, slot: u32) {
        self.log_change(slot);
        self.revision += 1;
        self.entries[slot].changed = self.revision;
        self.bake.take_if(|bake| bake.knows(slot));
    }

    fn set_flag(&mut self, slot: u32, flag: Flags, on: bool) {
        let row = self.instances.edit(slot);
        row.set((row.flags() - flag) | when(on, flag), row.own_bounds());
    }

    fn set_own_bounds(&mut self, slot: u32, bounds: Option<Aabb>) {
        let old = self.instances[slot].own_bounds();
        old.into_iter().for_each(|part| self.sets.part_ranges.give_back(part..part + 1));
        let new = bounds.map(|bounds| {
            let part = self.sets.part_ranges.take(1).start;
            *self.sets.parts.edit(part) = PartRow::with_bounds(bounds);
            part
        });
        if new != old {
            let row = self.instances.edit(slot);
            row.set(row.flags(), new);
        }
    }
}
