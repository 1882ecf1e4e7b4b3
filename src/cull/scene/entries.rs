//! Instances and occluders, which share one table, and what each edit does to them.

use glam::{Affine3A, Vec3};

use super::Scene;
use super::groups::Place;
use super::rows::{self, InstanceRow, Member, PartRow};
use crate::core::bounds::{Aabb, Obb, mirrors, without_scale};
use crate::core::error::Error;
use crate::core::slots::Key;
use crate::gpu::NONE;

/// Coordinates stay below this, so that their squares are finite.
const MAX_COORDINATE: f32 = 1e18;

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

pub(crate) struct Entry {
    pub(crate) role: Role,
    family: u32,
    pub(crate) hidden: bool,
    /// The instance that an occluder follows.
    pub(crate) owner: Option<u32>,
    /// The revisions of the scene that added it and that last changed it.
    pub(crate) born: u64,
    pub(crate) changed: u64,
}

/// Sums over the members of all groups.
#[derive(Default)]
pub(crate) struct Totals {
    /// Instances that are shown and draw something.
    pub(crate) instances: u32,
    pub(crate) proxies: u32,
    pub(crate) cost: u64,
    parts: i64,
    size_exponents: i64,
}

impl Totals {
    /// The geometric mean of the parts' radii: a length that is typical in any unit.
    pub(crate) fn typical_size(&self) -> f32 {
        (self.size_exponents as f32 / self.parts.max(1) as f32).exp2()
    }

    fn count(&mut self, part: &PartRow, bounds: Obb, sign: i32) {
        if part.flags & rows::PROXY != 0 {
            self.proxies = self.proxies.wrapping_add_signed(sign);
        } else {
            let radius = bounds.aabb().half_extents().length().max(1e-9);
            self.cost = self.cost.wrapping_add_signed(i64::from(sign) * i64::from(part.cost()));
            self.parts += i64::from(sign);
            self.size_exponents += i64::from(sign) * (i64::from(radius.to_bits() >> 23) - 127);
        }
    }
}

impl Scene {
    pub(crate) fn shape_of(&self, slot: u32) -> u32 {
        self.batches.families[self.entries[slot].family].shape
    }

    pub(crate) fn is_instance(&self, slot: u32) -> bool {
        matches!(self.entries[slot].role, Role::Instance { .. })
    }

    pub(crate) fn is_never_culled(&self, slot: u32) -> bool {
        let parts = &self.shapes.stored[self.shape_of(slot)].parts;
        parts.iter().any(|part| (part.row.flags | self.instances[slot].flags) & rows::NEVER_CULL != 0)
    }

    /// Whether an entry takes a part of its shape.
    pub(crate) fn takes(&self, slot: u32, part: &PartRow) -> bool {
        let is_proxy = part.flags & rows::PROXY != 0;
        match self.entries[slot].role {
            // A mesh with bounds of its own is deformed, and no longer holds its proxies.
            Role::Instance { use_proxies } => !is_proxy || use_proxies && self.instances[slot].bounds == NONE,
            Role::Box(_) | Role::Mesh => is_proxy,
        }
    }

    /// The box round all that is tested of an instance.
    pub(crate) fn world_bounds(&self, slot: u32) -> Obb {
        let row = &self.instances[slot];
        if row.bounds == NONE {
            self.shapes.stored[self.shape_of(slot)].bounds.transformed(row.transform())
        } else {
            self.batches.parts[row.bounds].placed(row.transform())
        }
    }

    /// The transform that an entry stores when its anchor has this one, and whether it mirrors.
    pub(crate) fn placement(
        &self,
        role: Role,
        bounds: Aabb,
        anchor: Affine3A,
    ) -> Result<(Affine3A, bool), Error> {
        let mirrored = mirrors(anchor)?;
        let placed = match role {
            // The shader reads a box's rotation from its axes, so none may vanish.
            Role::Box(half) => {
                (without_scale(anchor) * Affine3A::from_scale(half.max(Vec3::splat(1e-12))), false)
            }
            _ => (anchor, mirrored),
        };
        let world = bounds.transformed(placed.0).aabb();
        if !world.min.abs().max(world.max.abs()).cmplt(Vec3::splat(MAX_COORDINATE)).all() {
            return Err(Error::Invalid(format!(
                "the bounds reach beyond {MAX_COORDINATE:e} from the origin"
            )));
        }
        Ok(placed)
    }

    pub(crate) fn add(
        &mut self,
        role: Role,
        shape: Option<u32>,
        anchor: Affine3A,
        flags: u32,
        owner: Option<u32>,
    ) -> Result<Key, Error> {
        let shape = shape.unwrap_or(self.shapes.cuboid);
        let stored = &self.shapes.stored[shape];
        let (transform, mirrored) = self.placement(role, stored.bounds, anchor)?;
        let slot = self.entries.next_slot();
        self.instances.check(u64::from(slot) + 1)?;
        self.groups.members.check(self.claimed_parts + stored.parts.len() as u64)?;
        self.claimed_parts += stored.parts.len() as u64;

        self.revision += 1;
        let (family, rank) = self.batches.join(shape, &mut self.shapes.stored[shape], mirrored, slot);
        let row = self.instances.edit(slot);
        *row = InstanceRow { rank, flags, bounds: NONE, ..*row };
        row.set_transform(transform);
        let hidden = owner.is_some_and(|owner| self.entries[owner].hidden);
        let key = self.entries.insert(Entry {
            role,
            family,
            hidden,
            owner,
            born: self.revision,
            changed: self.revision,
        });
        self.link(slot, true);
        if let Some(owner) = owner {
            self.followers.entry(owner).or_default().push(slot);
            self.instances.edit(owner).flags |= rows::OCCLUDER;
        }
        Ok(key)
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        self.followers_of(slot).into_iter().for_each(|follower| self.remove(follower));
        self.touch(slot);
        self.link(slot, false);
        self.free_bounds(slot);
        self.claimed_parts -= self.shapes.stored[self.shape_of(slot)].parts.len() as u64;
        self.leave_family(slot);
        let Some(owner) = self.entries.remove(slot).owner else { return };
        let followers = self.followers.entry(owner).or_default();
        followers.retain(|&follower| follower != slot);
        if followers.is_empty() {
            self.followers.remove(&owner);
            self.instances.edit(owner).flags &= !rows::OCCLUDER;
        }
    }

    pub(crate) fn set_hidden(&mut self, slot: u32, hidden: bool) {
        if self.entries[slot].hidden != hidden {
            self.touch(slot);
            self.link(slot, false);
            self.entries[slot].hidden = hidden;
            self.link(slot, true);
            self.followers_of(slot).into_iter().for_each(|follower| self.set_hidden(follower, hidden));
        }
    }

    pub(crate) fn set_bounds(&mut self, slot: u32, bounds: Option<Aabb>) -> Result<(), Error> {
        if let Some(bounds) = bounds {
            bounds.validate()?;
            self.placement(self.entries[slot].role, bounds, self.instances[slot].transform())?;
        }
        self.touch(slot);
        let (transform, old) = (self.instances[slot].transform(), self.instances[slot].bounds);
        if let Some(bounds) = bounds.filter(|_| old != NONE) {
            self.shift(slot, transform, Some(PartRow::with_bounds(bounds)));
            return Ok(());
        }
        self.link(slot, false);
        self.free_bounds(slot);
        if let Some(bounds) = bounds {
            let part = self.batches.part_ranges.take(1).start;
            *self.batches.parts.edit(part) = PartRow::with_bounds(bounds);
            self.instances.edit(slot).bounds = part;
        }
        self.link(slot, true);
        Ok(())
    }

    /// Moves an entry and its followers, all or none.
    pub(crate) fn set_anchor(&mut self, slot: u32, anchor: Affine3A) -> Result<(), Error> {
        let followers = self.followers_of(slot);
        let place = |scene: &Self, slot: u32| {
            let bounds = match scene.instances[slot].bounds {
                NONE => scene.shapes.stored[scene.shape_of(slot)].bounds,
                own => scene.batches.parts[own].placed(Affine3A::IDENTITY).aabb(),
            };
            scene.placement(scene.entries[slot].role, bounds, anchor)
        };
        followers.iter().try_for_each(|&follower| place(self, follower).map(drop))?;
        for slot in std::iter::once(slot).chain(followers) {
            let (transform, mirrored) = place(self, slot)?;
            if transform == self.instances[slot].transform() {
                continue;
            }
            self.touch(slot);
            if mirrored == self.batches.families[self.entries[slot].family].mirrored {
                self.shift(slot, transform, None);
                continue;
            }
            let shape = self.shape_of(slot);
            self.link(slot, false);
            self.leave_family(slot);
            let (family, rank) = self.batches.join(shape, &mut self.shapes.stored[shape], mirrored, slot);
            self.entries[slot].family = family;
            let row = self.instances.edit(slot);
            row.rank = rank;
            row.set_transform(transform);
            self.link(slot, true);
        }
        Ok(())
    }

    fn followers_of(&self, slot: u32) -> Vec<u32> {
        let has_any = self.instances[slot].flags & rows::OCCLUDER != 0;
        if has_any { self.followers[&slot].clone() } else { Vec::new() }
    }

    fn touch(&mut self, slot: u32) {
        self.revision += 1;
        self.entries[slot].changed = self.revision;
        self.bake.take_if(|bake| bake.knows(slot));
    }

    fn leave_family(&mut self, slot: u32) {
        let shape = self.shape_of(slot);
        self.batches.leave(
            self.entries[slot].family,
            self.instances[slot].rank,
            &mut self.shapes.stored[shape],
        );
    }

    fn free_bounds(&mut self, slot: u32) {
        let part = self.instances[slot].bounds;
        if part != NONE {
            self.batches.part_ranges.give_back(part..part + 1);
            self.instances.edit(slot).bounds = NONE;
        }
    }

    /// The parts that an entry has in groups: none while it is hidden.
    fn linked_parts(&self, slot: u32) -> std::ops::Range<u32> {
        let entry = &self.entries[slot];
        if entry.hidden { 0..0 } else { self.batches.families[entry.family].parts.clone() }
    }

    /// Puts an entry's parts into their groups, or takes them out.
    fn link(&mut self, slot: u32, insert: bool) {
        let (sign, transform) = (if insert { 1 } else { -1 }, self.instances[slot].transform());
        if !self.entries[slot].hidden
            && self.is_instance(slot)
            && self.shapes.stored[self.shape_of(slot)].draws
        {
            self.totals.instances = self.totals.instances.wrapping_add_signed(sign);
        }
        for part in self.linked_parts(slot) {
            let (row, member) = (self.batches.parts[part], Member { instance: slot, part });
            if self.takes(slot, &row) {
                let bounds = self.batches.parts[self.instances[slot].bounds_for(part)].placed(transform);
                self.totals.count(&row, bounds, sign);
                let (proxy, place) = (row.flags & rows::PROXY != 0, Place::new(bounds.center, member));
                if insert { self.groups.insert(proxy, place) } else { self.groups.remove(proxy, place) }
            }
        }
    }

    /// Gives an entry a new transform, and perhaps new bounds in place of those it was given before.
    fn shift(&mut self, slot: u32, transform: Affine3A, own_bounds: Option<PartRow>) {
        let instance = self.instances[slot];
        for part in self.linked_parts(slot) {
            let (row, member) = (self.batches.parts[part], Member { instance: slot, part });
            if self.takes(slot, &row) {
                let local = self.batches.parts[instance.bounds_for(part)];
                let (old, new) =
                    (local.placed(instance.transform()), own_bounds.unwrap_or(local).placed(transform));
                self.totals.count(&row, old, -1);
                self.totals.count(&row, new, 1);
                let [old, new] = [old, new].map(|bounds| Place::new(bounds.center, member));
                self.groups.replace(row.flags & rows::PROXY != 0, old, new);
            }
        }
        match own_bounds {
            Some(bounds) => *self.batches.parts.edit(instance.bounds) = bounds,
            None => self.instances.edit(slot).set_transform(transform),
        }
    }
}
