//! Instances and occluders, which share one table, coming, going and changing shape.

use bytemuck::Zeroable;
use glam::{Affine3A, DVec3, Vec3};

use super::Scene;
use super::rows::{Flags, InstanceRow, PartRow, when};
use super::shapes::{Claim, StoredShape};
use crate::core::bounds::{Aabb, Obb, mirrors, without_scale};
use crate::core::error::Error;
use crate::core::slots::Key;
use crate::cull::shape::Shape;
use crate::gpu::NONE;

/// Coordinates stay below this, so that their squares are finite.
pub(super) const MAX_COORDINATE: f32 = 1e18;
/// The most clusters that all instances can have between them, so that their count fits a word.
const MOST_CLUSTERS: u64 = i32::MAX as u64;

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
        let (stored, mirrored) = match self {
            // The shader reads a box's rotation from its axes, so none may vanish.
            Self::Box(half) => {
                (without_scale(anchor) * Affine3A::from_scale(half.max(Vec3::splat(1e-12))), false)
            }
            _ => (anchor, mirrored),
        };
        let reach = stored.matrix3.abs() * glam::Vec3A::from(bounds.half_extents());
        let farthest = stored.transform_point3a(bounds.center().into()).abs() + reach;
        if !farthest.cmplt(glam::Vec3A::splat(MAX_COORDINATE)).all() {
            return Err(Error::Invalid(format!(
                "the bounds reach beyond {MAX_COORDINATE:e} from the origin"
            )));
        }
        Ok((stored, mirrored))
    }
}

pub(crate) struct Entry {
    pub(crate) role: Role,
    pub(super) set: u32,
    rank: u32,
    pub(crate) hidden: bool,
    /// The frame in which it last moved, while it is in the pool.
    pub(super) moved: Option<u32>,
    /// Its position when it last joined the groups, from the scene's first origin. The groups find it by this.
    pub(super) home: DVec3,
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
        &self.shapes.stored[self.shape_slot(slot)]
    }

    pub(crate) fn shape_slot(&self, slot: u32) -> u32 {
        self.batches.sets[self.entries[slot].set].shape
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
        let row = &self.batches.parts[self.instances[slot].own_bounds()?];
        Some(Aabb::from_center(row.center, row.half_extents))
    }

    pub(crate) fn world_bounds(&self, slot: u32) -> Obb {
        self.local_bounds(slot).transformed(self.instances[slot].transform())
    }

    /// The entries that have a shape.
    pub(crate) fn users(&self, shape: u32) -> impl Iterator<Item = u32> {
        let sets = self.shapes.stored[shape].instance_sets.into_iter().flatten();
        sets.flat_map(|set| self.batches.sets[set].instances())
    }

    pub(crate) fn user_count(&self, shape: u32) -> usize {
        self.shapes.stored[shape]
            .instance_sets
            .into_iter()
            .flatten()
            .map(|set| self.batches.sets[set].len())
            .sum()
    }

    /// Refuses a scene that takes more than the device has.
    fn check(&self, claim: Claim) -> Result<(), Error> {
        self.groups.leaves.members.check(claim.members)?;
        self.seats.rows.check(claim.seats)?;
        for (what, needed, limit) in [
            ("the scene, in clusters of all instances,", claim.clusters, MOST_CLUSTERS),
            ("sorting, in clusters of all instances,", claim.sorted_clusters, self.most_listed.into()),
        ] {
            if needed > limit {
                return Err(Error::Limit { what, needed, limit });
            }
        }
        Ok(())
    }

    pub(crate) fn add(
        &mut self,
        role: Role,
        shape: Option<u32>,
        anchor: Affine3A,
        flags: Flags,
        owner: Option<u32>,
    ) -> Result<Key, Error> {
        let shape = shape.unwrap_or(self.shapes.cuboid);
        let stored = &self.shapes.stored[shape];
        let (transform, mirrored) = role.transform(stored.bounds, anchor)?;
        let slot = self.entries.next_slot();
        self.instances.check(u64::from(slot) + 1)?;
        self.check(self.claimed.plus(stored.claim, 1))?;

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
            rank: NONE,
            hidden,
            moved: None,
            home: DVec3::ZERO,
            driver: None,
            owner,
            born,
            changed: born,
        });
        self.attach(slot, shape, mirrored);
        if let Some(owner) = owner {
            self.followers.entry(owner).or_default().push(slot);
            self.set_flag(owner, Flags::OCCLUDER, true);
            self.introduce(owner);
        }
        Ok(key)
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        self.followers_of(slot).into_iter().for_each(|follower| self.remove(follower));
        self.touch(slot);
        self.detach(slot);
        self.set_own_bounds(slot, None);
        self.entries[slot].driver.into_iter().for_each(|driver| self.drivers.forget(driver));
        let Some(owner) = self.entries.remove(slot).owner else { return };
        let followers = self.followers.entry(owner).or_default();
        followers.retain(|&follower| follower != slot);
        if followers.is_empty() {
            self.followers.remove(&owner);
            self.set_flag(owner, Flags::OCCLUDER, false);
        }
    }

    pub(crate) fn set_hidden(&mut self, slot: u32, hidden: bool) {
        if self.entries[slot].hidden != hidden {
            self.touch(slot);
            self.unlink(slot);
            self.entries[slot].hidden = hidden;
            self.link(slot);
            self.followers_of(slot).into_iter().for_each(|follower| self.set_hidden(follower, hidden));
        }
    }

    pub(crate) fn set_bounds(&mut self, slot: u32, bounds: Option<Aabb>) -> Result<(), Error> {
        if let Some(bounds) = bounds {
            bounds.validate()?;
            self.entries[slot].role.transform(bounds, self.instances[slot].transform())?;
        }
        self.touch(slot);
        if let Some((bounds, old)) = bounds.zip(self.instances[slot].own_bounds()) {
            self.wake(slot);
            *self.batches.parts.edit(old) = PartRow::with_bounds(bounds);
            return Ok(());
        }
        self.unlink(slot);
        self.set_own_bounds(slot, bounds);
        self.link(slot);
        Ok(())
    }

    /// Sets the layers of an entry and its followers.
    pub(crate) fn set_layers(&mut self, slot: u32, layers: u32) {
        self.revision += 1;
        self.entries[slot].changed = self.revision;
        self.count_instance(slot, -1);
        self.instances.edit(slot).layers = layers;
        self.count_instance(slot, 1);
        self.mark_groups(slot);
        self.followers_of(slot).into_iter().for_each(|follower| self.set_layers(follower, layers));
    }

    pub(crate) fn set_shape(&mut self, slot: u32, shape: u32) -> Result<(), Error> {
        let new = &self.shapes.stored[shape];
        Role::Mesh.transform(new.bounds, self.instances[slot].transform())?;
        self.check(self.claimed.plus(self.shape_of(slot).claim, -1).plus(new.claim, 1))?;
        if shape != self.shape_slot(slot) {
            self.touch(slot);
            let (_, mirrored) = self.detach(slot);
            self.attach(slot, shape, mirrored);
        }
        Ok(())
    }

    /// Gives every user of a shape another way to draw the same surfaces.
    pub(crate) fn replace_shape(&mut self, slot: u32, shape: &Shape) -> Result<(), Error> {
        let new = self.shapes.store(shape)?;
        let users: Vec<_> = self.users(slot).collect();
        let count = users.len() as i64;
        let claim = self.claimed.plus(self.shapes.stored[slot].claim, -count).plus(new.claim, count);
        let fits = |&user: &u32| Role::Mesh.transform(new.bounds, self.instances[user].transform()).map(drop);
        if let Err(error) = self.check(claim).and_then(|()| users.iter().try_for_each(fits)) {
            self.shapes.release(new);
            return Err(error);
        }
        self.revision += 1;
        let windings: Vec<_> = users.iter().map(|&user| self.detach(user).1).collect();
        let old = std::mem::replace(&mut self.shapes.stored[slot], new);
        self.shapes.release(old);
        users.into_iter().zip(windings).for_each(|(user, mirrored)| self.attach(user, slot, mirrored));
        Ok(())
    }

    pub(crate) fn remove_shape(&mut self, key: Key) -> Result<(), Error> {
        if self.shapes.stored.get(key)?.instance_sets != [None; 2] {
            return Err(Error::InUse("shape"));
        }
        let shape = self.shapes.stored.remove(key.slot);
        self.shapes.release(shape);
        self.revision += u64::from(self.shapes.store.is_sparse());
        Ok(())
    }

    /// Lays everything out afresh, with no gaps. Only the instances keep their indices.
    pub(super) fn pack(&mut self) {
        let slots: Vec<_> = self.entries.iter().map(|(key, _)| key.slot).collect();
        let take_out = |&slot: &u32| {
            let (own, shape_and_winding) = (self.own_bounds(slot), self.detach(slot));
            self.set_own_bounds(slot, None);
            (slot, shape_and_winding, own)
        };
        let taken: Vec<_> = slots.iter().map(take_out).collect();
        self.groups.clear();
        self.shapes.pack();
        for (slot, (shape, mirrored), own) in taken {
            self.set_own_bounds(slot, own);
            self.attach(slot, shape, mirrored);
        }
    }

    /// Makes an entry one of a shape's instances.
    pub(super) fn attach(&mut self, slot: u32, shape: u32, mirrored: bool) {
        let (entry, stored) = (&mut self.entries[slot], &mut self.shapes.stored[shape]);
        (entry.set, entry.rank) = self.batches.join(shape, stored, mirrored, slot);
        self.claimed = self.claimed.plus(stored.claim, 1);
        self.most_members = self.most_members.max(self.claimed.members);
        self.link(slot);
        self.introduce(slot);
    }

    /// Tells an instance's occluders where its bounds are, if one part has them all.
    fn introduce(&mut self, owner: u32) {
        for follower in self.followers_of(owner) {
            let whole = |part: &u32| !self.batches.parts[*part].flags.intersects(Flags::PROXY | Flags::SPLIT);
            let part = self.batches.sets[self.entries[owner].set].parts.clone().find(whole);
            self.instances.edit(follower).data = part.map_or([0; 2], |part| [owner + 1, part]);
        }
    }

    /// Undoes [`Self::attach`], and returns the shape and whether the entry was mirrored.
    pub(super) fn detach(&mut self, slot: u32) -> (u32, bool) {
        self.unlink(slot);
        let Entry { set, rank, .. } = self.entries[slot];
        let (shape, mirrored) = (self.batches.sets[set].shape, self.batches.sets[set].mirrored);
        self.claimed = self.claimed.plus(self.shapes.stored[shape].claim, -1);
        self.batches.leave(set, rank, &mut self.shapes.stored[shape]);
        (shape, mirrored)
    }

    pub(super) fn rank_of(&self, slot: u32) -> u32 {
        self.entries[slot].rank
    }

    pub(super) fn followers_of(&self, slot: u32) -> Vec<u32> {
        let has_any = self.instances[slot].flags().contains(Flags::OCCLUDER);
        if has_any { self.followers[&slot].clone() } else { Vec::new() }
    }

    /// Notes a change that could uncover what the bake hides.
    pub(super) fn touch(&mut self, slot: u32) {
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
        old.into_iter().for_each(|part| self.batches.part_ranges.give_back(part..part + 1));
        let new = bounds.map(|bounds| {
            let part = self.batches.part_ranges.take(1).start;
            *self.batches.parts.edit(part) = PartRow::with_bounds(bounds);
            part
        });
        if new != old {
            let row = self.instances.edit(slot);
            row.set(row.flags(), new);
        }
    }
}
