//! The culler's copy of the scene: tables on both sides, kept in step at a cost that follows the edits.

pub(super) mod baked;
pub(super) mod changes;
pub(super) mod drivers;
pub(super) mod entries;
mod groups;
mod members;
mod motion;
pub(super) mod rows;
pub(super) mod sets;
pub(super) mod shapes;
pub(super) mod totals;

use std::collections::{HashMap, VecDeque};

use glam::Vec3;

use self::rows::{InstanceRow, Member};
use self::shapes::{StoredShape, Usage};
use crate::core::bounds::{Aabb, Obb};
use crate::core::error::Error;
use crate::core::rooms::{Portal, RoomGraph};
use crate::core::slots::{Key, Slots};
use crate::cull::emitters::Emitters;
use crate::cull::lights::bounds::LightBounds;
use crate::cull::shape::{Content, Shape};
use crate::gpu::grow;
use crate::gpu::journal::Journal;
use crate::gpu::scatter::Scatter;
use crate::gpu::table::{Table, Uploader};

pub(crate) struct Scene {
    pub(super) shapes: Slots<StoredShape>,
    /// The shape of every box occluder.
    box_shape: u32,
    /// Every instance and occluder: what the CPU knows of it, and at the same index its row on the GPU.
    pub(super) entries: Slots<entries::Entry>,
    pub(super) instances: Table<InstanceRow>,
    /// The occluders that each instance carries.
    anchored: HashMap<u32, Vec<u32>>,
    sets: sets::Sets,
    pub(super) tree: groups::GroupTree,
    pub(super) emitters: Emitters,
    pub(super) lights: LightBounds,
    /// The entries that have moved lately, in the order that they are looked at, and some that are gone.
    moving: VecDeque<Key>,
    /// The longest that it has been since it was last empty.
    most_moving: usize,
    pub(super) drivers: drivers::Drivers,
    pub(super) changes: changes::Changes,
    /// Where the origin is now, from where it began.
    pub(super) origin: glam::DVec3,
    /// Workgroups in one row of a dispatch.
    pub(super) dispatch_width: u32,
    /// Frames begun in any view.
    frames: u32,
    /// What all entries take, hidden or not, and the most members since the scene was packed.
    usage: Usage,
    most_members: u64,
    pub(super) totals: totals::Totals,
    /// Each room's box and half extents.
    pub(super) rooms: Slots<(Obb, Vec3)>,
    pub(super) portals: Slots<Portal>,
    pub(super) room_graph: RoomGraph,
    /// Where rooms have come or gone since the last flush.
    pub(super) changed_rooms: Vec<Aabb>,
    nearby_rooms: Vec<u32>,
    pub(super) bake: Option<baked::Baked>,
    /// Counts edits.
    pub(super) revision: u64,
    /// The revision that the GPU has, or will have once the journal has run.
    flushed: Option<u64>,
    pub(super) uploaded: u64,
    scatter: Scatter,
    pub(super) journal: Journal,
}

impl Scene {
    pub(super) fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let (mut shapes, mut emitters) = (Slots::new("shape"), Emitters::new(device));
        let cube = Shape::of(Aabb::from_center(Vec3::ZERO, Vec3::ONE), Content::Box);
        Ok(Self {
            box_shape: shapes.insert(StoredShape::new(&cube, &mut emitters)?).slot,
            shapes,
            entries: Slots::new("instance or occluder"),
            instances: Table::new(device, "the table of instances, in bytes,"),
            anchored: HashMap::new(),
            sets: sets::Sets::new(device),
            tree: groups::GroupTree::new(device),
            emitters,
            lights: LightBounds::new(device),
            moving: VecDeque::new(),
            most_moving: 0,
            drivers: drivers::Drivers::new(device),
            changes: changes::Changes::default(),
            origin: glam::DVec3::ZERO,
            dispatch_width: device.limits().max_compute_workgroups_per_dimension.min(65535),
            frames: 0,
            usage: Usage::default(),
            most_members: 0,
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
        if self.journal.recover() {
            self.revision += 1;
            self.changes.forget();
        }
        self.settle_changes();
        let is_edited = self.flushed != Some(self.revision);
        let member_bytes = |members: u64| members * size_of::<Member>() as u64;
        let is_sparse = grow::is_sparse(member_bytes(self.usage.members), member_bytes(self.most_members));
        if is_edited && (is_sparse || self.emitters.stream.is_sparse()) {
            self.most_members = 0;
            self.pack();
        }
        let has_regrouped = (is_edited || is_idle) && self.regroup_stopped();
        if is_edited || has_regrouped {
            self.flushed = None;
            self.journal_edits(device)?;
            self.flushed = Some(self.revision);
        }
        self.uploaded += self.lights.flush(device, &mut self.journal, &self.scatter, self.origin)?;
        self.journal.record(device, encoder);
        self.drivers.record(device, encoder, self.instances.buffer(), self.dispatch_width);
        Ok(())
    }

    fn journal_edits(&mut self, device: &wgpu::Device) -> Result<(), Error> {
        self.room_graph.settle();
        self.refit_groups();
        self.sets.version = self.tree.version().wrapping_add(1);

        let uploader = &mut Uploader {
            device,
            journal: &mut self.journal,
            scatter: &self.scatter,
            bytes: &mut self.uploaded,
        };
        self.tree.flush(uploader)?;
        self.drivers.flush(uploader)?;
        self.emitters.flush(uploader, &mut self.sets.parts)?;
        uploader.flush(&mut self.instances, self.entries.end())?;
        uploader.flush(&mut self.sets.parts, self.sets.part_ranges.end())
    }

    /// The instances, the parts, the regions with their groups, and the groups with their members. A buffer is
    /// replaced when its table grows or shrinks.
    pub(super) fn tables(&self) -> [&wgpu::Buffer; 6] {
        let groups::GroupTree { groups, regions } = &self.tree;
        let (instances, parts) = (self.instances.buffer(), self.sets.parts.buffer());
        [
            instances,
            parts,
            regions.rows.buffer(),
            regions.members.buffer(),
            groups.rows.buffer(),
            groups.members.buffer(),
        ]
    }

    /// What all its tables take, and those of the emitters.
    pub(super) fn bytes(&self) -> u64 {
        let Emitters { records, stream, .. } = &self.emitters;
        let tables = self.tables().into_iter().chain(records.tables()).chain(stream.tables());
        tables.chain(self.lights.buffers()).chain([self.drivers.rows.buffer()]).map(wgpu::Buffer::size).sum()
    }

    /// The most invocations that one dispatch can have.
    pub(super) fn widest_dispatch(&self) -> u64 {
        u64::from(self.dispatch_width).pow(2) * u64::from(crate::gpu::WORKGROUP)
    }

    pub(super) fn is_indoors(&self, bounds: Obb) -> bool {
        let mut near = Vec::new();
        self.room_graph.rooms_near(bounds.aabb(), &mut near);
        self.room_graph.is_indoors(&near, bounds)
    }
}
