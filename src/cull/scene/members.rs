//! Puts the parts of entries into groups and emitters, and keeps the groups' rows true.

use bytemuck::Zeroable;
use glam::Vec3;

use super::Scene;
use super::entries::Role;
use super::groups::grouping::{Curve, SortKey};
use super::rows::{Flags, GroupFlags, GroupRow, Member, PartRow, when};
use crate::core::bits::ones;
use crate::core::bounds::Aabb;

/// With more changed rooms than this, it is quicker to refit every group than to search for them.
const MAX_CHANGED_ROOMS: usize = 64;

impl Scene {
    /// Whether an entry takes a part of its shape.
    pub(crate) fn takes(&self, slot: u32, part: &PartRow) -> bool {
        let is_proxy = part.flags.contains(Flags::PROXY);
        match self.entries[slot].role {
            // A mesh with bounds of its own is deformed, and no longer holds its proxies.
            Role::Instance { use_proxies } => {
                !is_proxy || use_proxies && self.instances[slot].own_bounds().is_none()
            }
            Role::Box(_) | Role::Mesh => is_proxy,
        }
    }

    /// Calls `each` with an entry's members: the shape, which part of it, and that part's row.
    fn for_members(&mut self, slot: u32, mut each: impl FnMut(&mut Self, u32, usize, u32)) {
        let set = &self.sets.stored[self.entries[slot].set];
        let (shape, parts) = (set.shape, if self.entries[slot].hidden { 0..0 } else { set.parts.clone() });
        for (nth, part) in parts.enumerate() {
            if self.takes(slot, &self.sets.parts[part]) {
                each(self, shape, nth, part);
            }
        }
    }

    fn key_of(&self, slot: u32, part: u32, moving: bool) -> (Curve, SortKey) {
        let curve = Curve { proxies: self.sets.parts[part].flags.contains(Flags::PROXY), moving };
        if moving {
            return (curve, SortKey::moving(slot, part));
        }
        let instance = &self.instances[slot];
        let center = self.sets.parts[instance.bounds_for(part)].center;
        let center =
            self.entries[slot].grouped_at + instance.transform().transform_vector3(center).as_dvec3();
        (curve, SortKey::still(center, slot, part))
    }

    /// Notes where an entry's members are about to be put on the curve.
    fn note_position(&mut self, slot: u32) {
        self.entries[slot].grouped_at =
            self.origin + Vec3::from(self.instances[slot].transform().translation).as_dvec3();
    }

    pub(super) fn count_instance(&mut self, slot: u32, sign: i32) {
        if !self.entries[slot].hidden && self.is_instance(slot) && self.shape_of(slot).draws {
            self.totals.count_instance(self.instances[slot].layers, sign);
        }
    }

    /// Makes members of an entry's parts, unless it is hidden.
    pub(super) fn add_members(&mut self, slot: u32) {
        self.count_instance(slot, 1);
        self.note_position(slot);
        self.for_members(slot, |scene, shape, nth, part| {
            let (row, content) = (&scene.sets.parts[part], &scene.shapes[shape].parts[nth].content);
            let mut member = Member { instance: slot, part, rank: scene.entries[slot].place };
            scene.totals.count_member(row, 1);
            scene.emitters.add_member(&mut member, row, content);
            let (curve, key) = scene.key_of(slot, part, scene.entries[slot].moved.is_some());
            scene.tree.insert(curve, key, member, true);
        });
    }

    pub(super) fn remove_members(&mut self, slot: u32) {
        self.count_instance(slot, -1);
        self.for_members(slot, |scene, shape, nth, part| {
            let (curve, key) = scene.key_of(slot, part, scene.entries[slot].moved.is_some());
            let (row, content) = (&scene.sets.parts[part], &scene.shapes[shape].parts[nth].content);
            scene.totals.count_member(row, -1);
            scene.emitters.remove_member(scene.tree.remove(curve, key), row, content);
        });
    }

    /// Takes an entry's members to the groups of what moves, or back from them. They keep their ranks.
    pub(super) fn regroup(&mut self, slot: u32, is_moving: bool) {
        if !is_moving {
            self.note_position(slot);
        }
        self.for_members(slot, |scene, _, _, part| {
            let [(from, old), (to, new)] =
                [!is_moving, is_moving].map(|moving| scene.key_of(slot, part, moving));
            let member = scene.tree.remove(from, old);
            scene.tree.insert(to, new, member, false);
        });
    }

    /// Has the groups of an entry's members fitted again.
    pub(super) fn mark_groups(&mut self, slot: u32) {
        self.for_members(slot, |scene, _, _, part| {
            let (curve, key) = scene.key_of(slot, part, scene.entries[slot].moved.is_some());
            scene.tree.groups.mark_stale(scene.tree.groups.find(curve, key).0);
        });
    }

    pub(super) fn refit_groups(&mut self) {
        if !self.changed_rooms.is_empty() {
            let all = self.changed_rooms.len() > MAX_CHANGED_ROOMS;
            for group in 0..self.tree.groups.len() {
                let row = &self.tree.groups.rows[group];
                let bounds = Aabb::from_center(row.center, row.half_extents);
                if all || self.changed_rooms.iter().any(|room| room.intersects(bounds)) {
                    self.tree.groups.mark_stale(group);
                }
            }
            self.changed_rooms.clear();
        }

        let Self { instances, sets, room_graph, nearby_rooms, .. } = self;
        let has_rooms = self.rooms.end() > 0;
        self.tree.refit(|curve, lanes, members| {
            let flags = when(curve.proxies, GroupFlags::OF_PROXIES) | when(curve.moving, GroupFlags::MOVING);
            let mut row = GroupRow { lanes, flags, all_layers: u32::MAX, ..GroupRow::zeroed() };
            if lanes == 0 {
                return row;
            }
            let member = |lane: u32| {
                let Member { instance, part, .. } = members[lane as usize];
                let instance = &instances[instance];
                let local = &sets.parts[instance.bounds_for(part)];
                (local.in_world(instance.transform()), local.rounding(instance), instance, &sets.parts[part])
            };
            let mut all = Aabb::EMPTY;
            for lane in ones(lanes) {
                let (bounds, rounding, instance, part) = member(lane);
                // Twice the member's own margin, so that no test of the group is stricter than its member's.
                all = all.union(bounds.aabb().grown(2.0 * rounding));
                let has = |flag| (instance.flags() | part.flags).contains(flag);
                row.flags |= when(has(Flags::NEVER_CULL), GroupFlags::EXEMPT)
                    | when(has(Flags::SPLIT), GroupFlags::SPLIT)
                    | when(has(Flags::HAS_LODS), GroupFlags::LODS)
                    | when(part.clocks != 0, GroupFlags::CLOCKED)
                    | when(has(Flags::THIN), GroupFlags::THIN);
                (row.any_layers, row.all_layers) =
                    (row.any_layers | instance.layers, row.all_layers & instance.layers);
                row.counted |= u32::from(has(Flags::COUNTED)) << lane;
                row.cost = row.cost.saturating_add(part.cost());
            }
            row.instances = row.counted.count_ones();
            (row.center, row.half_extents) = (all.center(), all.half_extents());
            if has_rooms && !curve.moving {
                nearby_rooms.clear();
                room_graph.rooms_near(all, nearby_rooms);
                let indoors = ones(lanes).filter(|&lane| room_graph.is_indoors(nearby_rooms, member(lane).0));
                row.indoors = indoors.fold(0, |mask, lane| mask | 1 << lane);
            }
            row
        });
    }
}
