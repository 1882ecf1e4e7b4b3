//! The culler's copy of the scene: tables on both sides, kept in step at a cost that follows the edits.

pub(super) mod baked;
pub(super) mod batches;
pub(super) mod entries;
mod groups;
pub(super) mod rows;
mod shapes;

use std::collections::HashMap;

use bytemuck::Zeroable;

use self::rows::{GroupRow, InstanceRow, LANES};
use crate::core::bits::ones;
use crate::core::bounds::{Aabb, Obb};
use crate::core::error::Error;
use crate::core::rooms::{Portal, RoomGraph};
use crate::core::slots::Slots;
use crate::gpu::journal::Journal;
use crate::gpu::scatter::Scatter;
use crate::gpu::table::Table;

/// With more changed rooms than this, it is quicker to refit every group than to search for them.
const MAX_CHANGED_ROOMS: usize = 64;

pub(crate) struct Scene {
    pub(super) shapes: shapes::Shapes,
    pub(super) batches: batches::Batches,
    pub(super) groups: groups::Groups,
    pub(super) entries: Slots<entries::Entry>,
    pub(super) instances: Table<InstanceRow>,
    /// The occluders that each instance carries.
    followers: HashMap<u32, Vec<u32>>,
    /// The parts of all entries, hidden or not.
    claimed_parts: u64,
    pub(super) totals: entries::Totals,
    /// Each room's box and half extents.
    pub(super) rooms: Slots<(Obb, glam::Vec3)>,
    pub(super) portals: Slots<Portal>,
    pub(super) room_graph: RoomGraph,
    /// Where rooms have come or gone since the last flush.
    pub(super) changed_rooms: Vec<Aabb>,
    nearby_rooms: Vec<u32>,
    pub(super) bake: Option<baked::Baked>,
    /// Counts edits.
    pub(super) revision: u64,
    flushed: Option<u64>,
    pub(super) uploaded: u64,
    scatter: Scatter,
    journal: Journal,
}

impl Scene {
    pub(super) fn new(device: &wgpu::Device) -> Result<Self, Error> {
        Ok(Self {
            shapes: shapes::Shapes::new(device)?,
            batches: batches::Batches::new(device),
            groups: groups::Groups::new(device),
            entries: Slots::new("instance or occluder"),
            instances: Table::new(device, "the table of instances, in bytes,"),
            followers: HashMap::new(),
            claimed_parts: 0,
            totals: entries::Totals::default(),
            rooms: Slots::new("room"),
            portals: Slots::new("portal"),
            room_graph: RoomGraph::default(),
            changed_rooms: Vec::new(),
            nearby_rooms: Vec::new(),
            bake: None,
            revision: 0,
            flushed: None,
            uploaded: 0,
            scatter: Scatter::new(device),
            journal: Journal::default(),
        })
    }

    /// Records the uploads for every edit since the last flush. After an error it can be tried again.
    pub(super) fn flush(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        if self.flushed != Some(self.revision) {
            self.journal_edits(device)?;
            self.flushed = Some(self.revision);
        }
        self.journal.record(encoder);
        Ok(())
    }

    fn journal_edits(&mut self, device: &wgpu::Device) -> Result<(), Error> {
        self.batches.lay_out();
        self.room_graph.settle();
        self.refit_groups();

        let (scatter, batches, groups) = (&self.scatter, &mut self.batches, self.groups.len());
        let journal = &mut self.journal;
        self.uploaded += self.shapes.vertices.flush(device, journal)?
            + self.shapes.indices.flush(device, journal)?
            + self.instances.flush(device, journal, scatter, self.entries.end())?
            + self.groups.rows.flush(device, journal, scatter, groups)?
            + self.groups.members.flush(device, journal, scatter, groups * LANES)?
            + batches.parts.flush(device, journal, scatter, batches.part_ranges.end())?
            + batches.ranks.flush(device, journal, scatter, batches.rank_ranges.end())?
            + batches.records.flush(device, journal, scatter, batches.record_ranges.end())?
            + batches.record_of_word.flush(device, journal, scatter, batches.word_ranges.end())?;
        Ok(())
    }

    /// The buffers that shaders read. One is replaced when it grows.
    pub(super) fn tables(&self) -> [&wgpu::Buffer; 7] {
        [
            self.groups.rows.buffer(),
            self.groups.members.buffer(),
            self.instances.buffer(),
            self.batches.parts.buffer(),
            self.batches.records.buffer(),
            self.batches.record_of_word.buffer(),
            self.batches.ranks.buffer(),
        ]
    }

    pub(super) fn is_indoors(&self, bounds: Obb) -> bool {
        let mut near = Vec::new();
        self.room_graph.rooms_near(bounds.aabb(), &mut near);
        self.room_graph.is_indoors(&near, bounds)
    }

    fn refit_groups(&mut self) {
        if !self.changed_rooms.is_empty() {
            let all = self.changed_rooms.len() > MAX_CHANGED_ROOMS;
            for group in 0..self.groups.len() {
                let row = &self.groups.rows[group];
                let bounds = Aabb::from_center(row.center, row.half_extents);
                if all || self.changed_rooms.iter().any(|room| room.intersects(bounds)) {
                    self.groups.mark_stale(group);
                }
            }
            self.changed_rooms.clear();
        }

        let Self { instances, batches, room_graph, nearby_rooms, .. } = self;
        let has_rooms = self.rooms.end() > 0;
        self.groups.refit(|lanes, places| {
            let mut row = GroupRow { lanes, ..GroupRow::zeroed() };
            if lanes == 0 {
                return row;
            }
            let placed = |lane: u32| {
                let member = places[lane as usize].member;
                let instance = &instances[member.instance];
                let local = &batches.parts[instance.bounds_for(member.part)];
                (
                    local.placed(instance.transform()),
                    local.rounding(instance),
                    instance,
                    &batches.parts[member.part],
                )
            };
            let mut all = Aabb::EMPTY;
            for lane in ones(lanes) {
                let (bounds, rounding, instance, part) = placed(lane);
                // Twice the member's own margin, so that no test of the group is stricter than its member's.
                all = all.union(bounds.aabb().grown(2.0 * rounding));
                let has = |flag: u32| u32::from((instance.flags | part.flags) & flag != 0);
                row.flags |= (has(rows::PROXY) * rows::GROUP_OF_PROXIES)
                    | (has(rows::NEVER_CULL) * rows::GROUP_EXEMPT)
                    | (has(rows::SPLIT) * rows::GROUP_SPLIT)
                    | (has(rows::THIN) * rows::GROUP_THIN);
                row.counted |= has(rows::COUNTED) << lane;
                row.cost = row.cost.saturating_add(part.cost());
            }
            (row.center, row.half_extents) = (all.center(), all.half_extents());
            if has_rooms {
                nearby_rooms.clear();
                room_graph.rooms_near(all, nearby_rooms);
                let indoors = ones(lanes).filter(|&lane| room_graph.is_indoors(nearby_rooms, placed(lane).0));
                row.indoors = indoors.fold(0, |mask, lane| mask | 1 << lane);
            }
            row
        });
    }
}
