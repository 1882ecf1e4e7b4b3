//! Spatial groups of up to 32 members, kept tight as things come, move and go.
//!
//! Members are ordered along a Morton curve, and each group owns a stretch of it, like a leaf of a
//! B-tree. A full group splits at the largest octree boundary inside it, and sparse neighbours
//! merge. An edit touches two or three groups at most, so nothing is ever rebuilt.

use std::collections::BTreeMap;

use glam::Vec3;

use super::rows::{GroupRow, LANES, Member};
use crate::core::bits::ones;
use crate::gpu::table::Table;

/// Neighbours merge when they have no more members than this between them.
const MERGE_AT: u32 = LANES / 2;
/// Cells of the curve in one world unit. With 42 bits an axis it spans 67 million units each way.
const CELLS_PER_UNIT: f64 = 32768.0;

/// A member's place in the order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    morton: u128,
    pub(super) member: Member,
}

impl Place {
    pub(super) fn new(center: Vec3, member: Member) -> Self {
        let axis = |k: usize| {
            let cell = ((f64::from(center[k]) * CELLS_PER_UNIT + 2f64.powi(41)) as u64).min((1 << 42) - 1);
            (u128::from(spread(cell >> 21)) << 63 | u128::from(spread(cell))) << k
        };
        Self { morton: axis(0) | axis(1) | axis(2), member }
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
    start: Place,
    lanes: u32,
    places: [Place; LANES as usize],
    stale: bool,
}

pub(crate) struct Groups {
    /// Where each group's stretch starts, for drawn parts and for proxies, which never share a group.
    curves: [BTreeMap<Place, u32>; 2],
    groups: Vec<Group>,
    free: Vec<u32>,
    stale: Vec<u32>,
    pub(crate) rows: Table<GroupRow>,
    pub(crate) members: Table<Member>,
}

impl Groups {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            curves: Default::default(),
            groups: Vec::new(),
            free: Vec::new(),
            stale: Vec::new(),
            rows: Table::new(device, "the table of groups, in bytes,"),
            members: Table::new(device, "the table of group members, in bytes,"),
        }
    }

    pub(crate) fn len(&self) -> u32 {
        self.groups.len() as u32
    }

    pub(super) fn insert(&mut self, proxy: bool, place: Place) {
        let mut group = self.owner(proxy, place).unwrap_or_else(|| self.open(proxy, Place::default()));
        if self.groups[group as usize].lanes == u32::MAX {
            self.split(proxy, group, place);
            group = self.owner(proxy, place).expect("the two halves cover the old stretch");
        }
        self.put(group, place);
    }

    pub(super) fn remove(&mut self, proxy: bool, place: Place) {
        let (group, lane) = self.find(proxy, place);
        self.groups[group as usize].lanes &= !(1 << lane);
        self.mark_stale(group);

        let (curve, start) = (&self.curves[usize::from(proxy)], self.groups[group as usize].start);
        let before = curve.range(..start).next_back().map(|(_, &other)| (other, group));
        let after = curve.range(start..).nth(1).map(|(_, &other)| (group, other));
        let count = |group: u32| self.groups[group as usize].lanes.count_ones();
        let sparse = |&(low, high): &(u32, u32)| count(group) == 0 || count(low) + count(high) <= MERGE_AT;
        if let Some((low, high)) = before.into_iter().chain(after).find(sparse) {
            self.transfer(high, low, Place::default());
            self.curves[usize::from(proxy)].remove(&self.groups[high as usize].start);
            self.free.push(high);
        }
    }

    /// Moves a member. Within its group it keeps its lane, and with that its history.
    pub(super) fn replace(&mut self, proxy: bool, old: Place, new: Place) {
        let (group, lane) = self.find(proxy, old);
        if self.owner(proxy, new) == Some(group) {
            self.groups[group as usize].places[lane as usize] = new;
            self.mark_stale(group);
        } else {
            self.remove(proxy, old);
            self.insert(proxy, new);
        }
    }

    pub(super) fn mark_stale(&mut self, group: u32) {
        if !std::mem::replace(&mut self.groups[group as usize].stale, true) {
            self.stale.push(group);
        }
    }

    /// Has `fit` work out the row of each group that changed, from its lanes and their members.
    pub(super) fn refit(&mut self, mut fit: impl FnMut(u32, &[Place]) -> GroupRow) {
        for index in self.stale.drain(..) {
            let group = &mut self.groups[index as usize];
            group.stale = false;
            let row = fit(group.lanes, &group.places);
            if self.rows[index] != row {
                *self.rows.edit(index) = row;
            }
        }
    }

    fn owner(&self, proxy: bool, place: Place) -> Option<u32> {
        self.curves[usize::from(proxy)].range(..=place).next_back().map(|(_, &group)| group)
    }

    fn find(&self, proxy: bool, place: Place) -> (u32, u32) {
        let index = self.owner(proxy, place).expect("the member was inserted");
        let group = &self.groups[index as usize];
        let lane = ones(group.lanes).find(|&lane| group.places[lane as usize] == place);
        (index, lane.expect("a member is in the group that owns its place"))
    }

    fn open(&mut self, proxy: bool, start: Place) -> u32 {
        let group = self.free.pop().unwrap_or_else(|| {
            self.groups.push(Group::default());
            self.len() - 1
        });
        self.rows.edit(group);
        self.groups[group as usize].start = start;
        self.curves[usize::from(proxy)].insert(start, group);
        group
    }

    fn put(&mut self, index: u32, place: Place) {
        let group = &mut self.groups[index as usize];
        let lane = group.lanes.trailing_ones();
        group.lanes |= 1 << lane;
        group.places[lane as usize] = place;
        *self.members.edit(index * LANES + lane) = place.member;
        self.mark_stale(index);
    }

    /// Moves the members at or after `start` to another group.
    fn transfer(&mut self, from: u32, to: u32, start: Place) {
        for lane in ones(self.groups[from as usize].lanes) {
            let place = self.groups[from as usize].places[lane as usize];
            if place >= start {
                self.groups[from as usize].lanes &= !(1 << lane);
                self.put(to, place);
            }
        }
        self.mark_stale(from);
    }

    /// Splits a full group so that there is room for `newcomer`.
    fn split(&mut self, proxy: bool, group: u32, newcomer: Place) {
        let mut sorted = [newcomer; LANES as usize + 1];
        sorted[1..].copy_from_slice(&self.groups[group as usize].places);
        sorted.sort_unstable();
        let (first, last) = (sorted[0].morton, sorted[LANES as usize].morton);
        let start = match (first ^ last).checked_ilog2() {
            Some(bit) => Place { morton: last >> bit << bit, member: Member::default() },
            None => sorted[sorted.len() / 2],
        };
        let upper = self.open(proxy, start);
        self.transfer(group, upper, start);
    }
}
