//! The culler's copy of the scene: tables on both sides, kept in step at a cost that follows the edits.

pub(super) mod baked;
mod batches;
mod drivers;
pub(super) mod entries;
mod groups;
mod members;
mod motion;
pub(super) mod rows;
pub(super) mod seats;
pub(super) mod shapes;
pub(super) mod sheets;
mod store;
pub(super) mod totals;

use std::collections::{HashMap, VecDeque};

use self::rows::{InstanceRow, LANES, Member};
use crate::core::bounds::{Aabb, Obb};
use crate::core::error::Error;
use crate::core::rooms::{Portal, RoomGraph};
use crate::core::slots::{Key, Slots};
use crate::gpu::journal::Journal;
use crate::gpu::scatter::Scatter;
use crate::gpu::table::Table;
use crate::gpu::{WORKGROUP, grow, sort};

pub(crate) struct Scene {
    pub(super) shapes: shapes::Shapes,
    pub(super) batches: batches::Batches,
    pub(super) seats: seats::Seats,
    pub(super) groups: groups::Groups,
    pub(super) sheets: sheets::Sheets,
    pub(super) entries: Slots<entries::Entry>,
    pub(super) instances: Table<InstanceRow>,
    /// The occluders that each instance carries.
    followers: HashMap<u32, Vec<u32>>,
    /// The entries in the pool, in the order that they are looked at, and some that are gone.
    pool: VecDeque<Key>,
    pub(super) drivers: drivers::Drivers,
    /// Where the origin is now, from where it began.
    pub(super) origin: glam::DVec3,
    /// Workgroups in one row of a dispatch.
    pub(super) row: u32,
    /// Frames begun in any view.
    frames: u32,
    /// What all entries take, hidden or not, and the most members since the scene was packed.
    claimed: shapes::Claim,
    most_members: u64,
    /// The most clusters that a view's lists can hold on this device.
    pub(super) most_listed: u32,
    pub(super) totals: totals::Totals,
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
    pub(super) journal: Journal,
}

/// The buffers that shaders read. One is replaced when it grows or shrinks.
#[derive(Clone, PartialEq)]
pub(super) struct Tables {
    pub(super) instances: wgpu::Buffer,
    pub(super) regions: wgpu::Buffer,
    pub(super) region_members: wgpu::Buffer,
    pub(super) groups: wgpu::Buffer,
    pub(super) members: wgpu::Buffer,
    pub(super) parts: wgpu::Buffer,
    pub(super) records: wgpu::Buffer,
    pub(super) record_of_word: wgpu::Buffer,
    pub(super) seats: wgpu::Buffer,
    pub(super) order: wgpu::Buffer,
    pub(super) clusters: wgpu::Buffer,
}

impl Tables {
    pub(super) fn bytes(&self) -> u64 {
        let Self {
            instances,
            regions,
            region_members,
            groups,
            members,
            parts,
            records,
            record_of_word,
            seats,
            order,
            clusters,
        } = self;
        [
            instances,
            regions,
            region_members,
            groups,
            members,
            parts,
            records,
            record_of_word,
            seats,
            order,
            clusters,
        ]
        .map(wgpu::Buffer::size)
        .iter()
        .sum()
    }
}

impl Scene {
    pub(super) fn new(device: &wgpu::Device) -> Result<Self, Error> {
        // A listed cluster takes up to 12 words of one buffer, and an invocation.
        let limits = device.limits();
        let by_size = grow::size_limit(&limits, wgpu::BufferUsages::STORAGE) / 64;
        let by_dispatch =
            u64::from(limits.max_compute_workgroups_per_dimension).pow(2).saturating_mul(WORKGROUP.into());
        Ok(Self {
            shapes: shapes::Shapes::new(device)?,
            batches: batches::Batches::new(device),
            seats: seats::Seats::new(device),
            groups: groups::Groups::new(device),
            sheets: sheets::Sheets::default(),
            entries: Slots::new("instance or occluder"),
            instances: Table::new(device, "the table of instances, in bytes,"),
            followers: HashMap::new(),
            pool: VecDeque::new(),
            drivers: drivers::Drivers::new(),
            origin: glam::DVec3::ZERO,
            row: limits.max_compute_workgroups_per_dimension.min(65535),
            frames: 0,
            claimed: shapes::Claim::default(),
            most_members: 0,
            most_listed: by_size.min(by_dispatch).min(sort::MOST_KEYS.into()) as u32,
            totals: totals::Totals::default(),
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
    ///
    /// Unless `is_idle`, some view is between its phases, and the groups change only if an edit has
    /// ended that frame anyway.
    pub(super) fn flush(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        is_idle: bool,
    ) -> Result<(), Error> {
        self.frames = self.frames.wrapping_add(1);
        // What was drawn without the lost edits, such as a shadow map, is out of date.
        self.revision += u64::from(self.journal.recover());
        let is_edited = self.flushed != Some(self.revision);
        let member_bytes = |members: u64| members * size_of::<Member>() as u64;
        let is_sparse = grow::is_sparse(member_bytes(self.claimed.members), member_bytes(self.most_members));
        if is_edited && (is_sparse || self.shapes.store.is_sparse()) {
            self.most_members = 0;
            self.pack();
        }
        let has_settled = (is_edited || is_idle) && self.settle();
        if is_edited || has_settled {
            self.flushed = None;
            self.journal_edits(device)?;
            self.flushed = Some(self.revision);
        }
        self.journal.record(device, encoder);
        self.drivers.record(device, encoder, self.instances.buffer(), self.row);
        Ok(())
    }

    fn journal_edits(&mut self, device: &wgpu::Device) -> Result<(), Error> {
        self.batches.lay_out();
        self.seats.lay_out();
        self.room_graph.settle();
        self.refit_groups();
        self.batches.version = self.groups.version().wrapping_add(1);

        let (seat_end, order_len) = (self.seats.end(), self.seats.order_len());
        let Self { scatter, batches, journal, .. } = self;
        for level in [&mut self.groups.leaves, &mut self.groups.regions] {
            let groups = level.len();
            self.uploaded += level.rows.flush(device, journal, scatter, groups)?
                + level.members.flush(device, journal, scatter, groups * LANES)?;
        }
        self.uploaded += self.shapes.store.flush(device, journal)?
            + self.drivers.flush(device, journal, scatter)?
            + self.instances.flush(device, journal, scatter, self.entries.end())?
            + self.seats.rows.flush(device, journal, scatter, seat_end)?
            + self.seats.order.flush(device, journal, scatter, order_len)?
            + batches.parts.flush(device, journal, scatter, batches.part_ranges.end())?
            + batches.records.flush(device, journal, scatter, batches.record_ranges.end())?
            + batches.record_of_word.flush(device, journal, scatter, batches.word_ranges.end())?;
        Ok(())
    }

    pub(super) fn tables(&self) -> Tables {
        Tables {
            instances: self.instances.buffer().clone(),
            regions: self.groups.regions.rows.buffer().clone(),
            region_members: self.groups.regions.members.buffer().clone(),
            groups: self.groups.leaves.rows.buffer().clone(),
            members: self.groups.leaves.members.buffer().clone(),
            parts: self.batches.parts.buffer().clone(),
            records: self.batches.records.buffer().clone(),
            record_of_word: self.batches.record_of_word.buffer().clone(),
            seats: self.seats.rows.buffer().clone(),
            order: self.seats.order.buffer().clone(),
            clusters: self.shapes.store.buffer().clone(),
        }
    }

    pub(super) fn is_indoors(&self, bounds: Obb) -> bool {
        let mut near = Vec::new();
        self.room_graph.rooms_near(bounds.aabb(), &mut near);
        self.room_graph.is_indoors(&near, bounds)
    }
}
