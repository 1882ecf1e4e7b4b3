//! Spatial groups of up to 32 members, kept tight as things come, move and go.
//!
//! Members are ordered along a Morton curve, and each group owns a stretch of it, like a leaf of a
//! B-tree. A full group splits at the largest octree boundary inside it, and sparse neighbours
//! merge. An edit touches two or three groups at most, so nothing is ever rebuilt.
//!
//! What moves is ordered by its instance's index instead, on a curve of its own. Its groups
//! have no bounds, so moving there changes no group.

use std::collections::BTreeMap;

use bytemuck::Pod;
use glam::DVec3;

use crate::core::bits::ones;
use crate::core::error::Error;
use crate::cull::scene::rows::{GroupRow, LANES};
use crate::gpu::table::{Table, Uploader};

/// Neighbours merge when they have no more members than this between them.
const MERGE_AT: u32 = LANES / 2;
/// Cells of the curve in one world unit. With 42 bits an axis it spans 67 million units each way.
const CELLS_PER_UNIT: f64 = 32768.0;

/// One of the orders of members. No group has members of two.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Curve {
    pub(crate) proxies: bool,
    pub(crate) moving: bool,
}

impl Curve {
    fn index(self) -> usize {
        usize::from(self.proxies) * 2 + usize::from(self.moving)
    }
}

/// What a member is ordered by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SortKey {
    code: u128,
    instance: u32,
    part: u32,
}

impl SortKey {
    pub(crate) fn still(center: DVec3, instance: u32, part: u32) -> Self {
        let axis = |k: usize| {
            let cell = ((center[k] * CELLS_PER_UNIT + 2f64.powi(41)) as u64).min((1 << 42) - 1);
            (u128::from(spread(cell >> 21)) << 63 | u128::from(spread(cell))) << k
        };
        Self { code: axis(0) | axis(1) | axis(2), instance, part }
    }

    pub(crate) fn moving(instance: u32, part: u32) -> Self {
        Self { code: instance.into(), instance, part }
    }
}

/// Moves each of the low 21 bits to three times its position.
fn spread(value: u64) -> u64 {
    let steps = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    steps.iter().fold(value & 0x1f_ffff, |bits, &(shift, mask)| (bits | bits << shift) & mask)
}

#[derive(Default)]
struct Group {
    curve: Curve,
    start: SortKey,
    lanes: u32,
    keys: [SortKey; LANES as usize],
    /// The version in which a member last came into it.
    version: u32,
    /// The lanes that were filled in that version by members that had not been shown.
    fresh: u32,
    stale: bool,
}

/// `M` is what the GPU reads in each lane.
pub(crate) struct Grouping<M> {
    /// Where each group's stretch starts, on each curve.
    curves: [BTreeMap<SortKey, u32>; 4],
    groups: Vec<Group>,
    free: Vec<u32>,
    stale: Vec<u32>,
    /// Counts the refits.
    pub(super) version: u32,
    pub(crate) rows: Table<GroupRow>,
    pub(crate) members: Table<M>,
}

impl<M: Pod> Grouping<M> {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            curves: Default::default(),
            groups: Vec::new(),
            free: Vec::new(),
            stale: Vec::new(),
            version: 0,
            rows: Table::new(device, "the table of groups, in bytes,"),
            members: Table::new(device, "the table of group members, in bytes,"),
        }
    }

    pub(crate) fn len(&self) -> u32 {
        self.groups.len() as u32
    }

    /// Returns the group that had to be opened for it, if any.
    pub(super) fn insert(&mut self, curve: Curve, key: SortKey, member: M, is_fresh: bool) -> Option<u32> {
        let opened = match self.owner(curve, key) {
            None => self.open(curve, SortKey::default()),
            Some(group) if self.groups[group as usize].lanes == u32::MAX => self.split(curve, group, key),
            Some(group) => {
                self.put(group, key, member, is_fresh);
                return None;
            }
        };
        let group = self.owner(curve, key).expect("the groups cover the curve");
        self.put(group, key, member, is_fresh);
        Some(opened)
    }

    /// Returns the member, and the group that was closed, if any.
    pub(super) fn remove(&mut self, curve: Curve, key: SortKey) -> (M, Option<u32>) {
        let (group, lane) = self.find(curve, key);
        let member = self.members[group * LANES + lane];
        self.groups[group as usize].lanes &= !(1 << lane);
        self.mark_stale(group);

        let (starts, start) = (&self.curves[curve.index()], self.groups[group as usize].start);
        let before = starts.range(..start).next_back().map(|(_, &other)| (other, group));
        let after = starts.range(start..).nth(1).map(|(_, &other)| (group, other));
        let count = |group: u32| self.groups[group as usize].lanes.count_ones();
        let sparse = |&(low, high): &(u32, u32)| count(group) == 0 || count(low) + count(high) <= MERGE_AT;
        let pair = before.into_iter().chain(after).find(sparse);
        if let Some((low, high)) = pair {
            self.transfer(high, low, SortKey::default());
            self.curves[curve.index()].remove(&self.groups[high as usize].start);
            self.free.push(high);
        }
        (member, pair.map(|(_, high)| high))
    }

    /// Where a group's stretch starts.
    pub(super) fn start(&self, group: u32) -> (Curve, SortKey) {
        (self.groups[group as usize].curve, self.groups[group as usize].start)
    }

    pub(super) fn stale(&self) -> &[u32] {
        &self.stale
    }

    /// Has the next refit give a group its version, as if a member had come into it.
    pub(super) fn renew(&mut self, group: u32) {
        self.groups[group as usize].version = self.version.wrapping_add(1);
    }

    /// Whether a member has come into a group since the last refit.
    pub(super) fn is_renewed(&self, group: u32) -> bool {
        self.groups[group as usize].version == self.version.wrapping_add(1)
    }

    pub(crate) fn mark_stale(&mut self, group: u32) {
        if !std::mem::replace(&mut self.groups[group as usize].stale, true) {
            self.stale.push(group);
        }
    }

    /// Has `fit` work out the row of each group that changed, from its lanes and their members.
    pub(super) fn refit(&mut self, mut fit: impl FnMut(Curve, u32, &[M]) -> GroupRow) {
        self.version = self.version.wrapping_add(1);
        for index in self.stale.drain(..) {
            let group = &mut self.groups[index as usize];
            group.stale = false;
            let row = fit(group.curve, group.lanes, self.members.tail(index * LANES));
            self.rows.set(index, GroupRow { version: group.version, fresh: group.fresh, ..row });
        }
    }

    pub(super) fn flush(&mut self, uploader: &mut Uploader<'_>) -> Result<(), Error> {
        let groups = self.len();
        uploader.flush(&mut self.rows, groups)?;
        uploader.flush(&mut self.members, groups * LANES)
    }

    /// Forgets every group, once all members have been removed.
    pub(super) fn clear(&mut self) {
        (self.curves, self.groups, self.free, self.stale) = Default::default();
    }

    pub(super) fn owner(&self, curve: Curve, key: SortKey) -> Option<u32> {
        self.curves[curve.index()].range(..=key).next_back().map(|(_, &group)| group)
    }

    /// The group and lane of a member.
    pub(crate) fn find(&self, curve: Curve, key: SortKey) -> (u32, u32) {
        let index = self.owner(curve, key).expect("the member was inserted");
        let group = &self.groups[index as usize];
        let lane = ones(group.lanes).find(|&lane| group.keys[lane as usize] == key);
        (index, lane.expect("a member is in the group that owns its key"))
    }

    fn open(&mut self, curve: Curve, start: SortKey) -> u32 {
        let group = self.free.pop().unwrap_or_else(|| {
            self.groups.push(Group::default());
            self.len() - 1
        });
        self.rows.edit(group);
        (self.groups[group as usize].curve, self.groups[group as usize].start) = (curve, start);
        self.curves[curve.index()].insert(start, group);
        group
    }

    fn put(&mut self, index: u32, key: SortKey, member: M, is_fresh: bool) {
        let group = &mut self.groups[index as usize];
        let lane = group.lanes.trailing_ones();
        group.lanes |= 1 << lane;
        let next = self.version.wrapping_add(1);
        let earlier =
            if std::mem::replace(&mut group.version, next) == next { group.fresh & !(1 << lane) } else { 0 };
        group.fresh = earlier | u32::from(is_fresh) << lane;
        group.keys[lane as usize] = key;
        *self.members.edit(index * LANES + lane) = member;
        self.mark_stale(index);
    }

    /// Moves the members at or after `start` to another group.
    fn transfer(&mut self, from: u32, to: u32, start: SortKey) {
        for lane in ones(self.groups[from as usize].lanes) {
            let key = self.groups[from as usize].keys[lane as usize];
            if key >= start {
                self.groups[from as usize].lanes &= !(1 << lane);
                let Group { version, fresh, .. } = self.groups[from as usize];
                let is_fresh = version == self.version.wrapping_add(1) && fresh >> lane & 1 != 0;
                self.put(to, key, self.members[from * LANES + lane], is_fresh);
            }
        }
        self.mark_stale(from);
    }

    /// Splits a full group so that `newcomer` fits, and returns the upper half.
    fn split(&mut self, curve: Curve, group: u32, newcomer: SortKey) -> u32 {
        let mut sorted = [newcomer; LANES as usize + 1];
        sorted[1..].copy_from_slice(&self.groups[group as usize].keys);
        sorted.sort_unstable();
        let (first, last) = (sorted[0].code, sorted[LANES as usize].code);
        let start = match (first ^ last).checked_ilog2() {
            Some(bit) => SortKey { code: last >> bit << bit, ..SortKey::default() },
            None => sorted[sorted.len() / 2],
        };
        let upper = self.open(curve, start);
        self.transfer(group, upper, start);
        upper
    }
}
