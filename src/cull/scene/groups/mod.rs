//! The scene's spatial index: members in groups, and groups in *regions*.
//!
//! Both are the same structure. A region's members are groups, ordered by where their stretches start.

pub(super) mod grouping;

use bytemuck::Zeroable;

use self::grouping::{Curve, Grouping, SortKey};
use super::rows::{GroupRow, Member, ROUNDING};
use crate::core::bits::ones;
use crate::core::bounds::Aabb;
use crate::core::error::Error;
use crate::gpu::table::Uploader;

pub(crate) struct GroupTree {
    pub(crate) groups: Grouping<Member>,
    pub(crate) regions: Grouping<u32>,
}

impl GroupTree {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self { groups: Grouping::new(device), regions: Grouping::new(device) }
    }

    /// Counts the refits.
    pub(crate) fn version(&self) -> u32 {
        self.groups.version
    }

    pub(super) fn insert(&mut self, curve: Curve, key: SortKey, member: Member, is_fresh: bool) {
        if let Some(opened) = self.groups.insert(curve, key, member, is_fresh) {
            self.regions.insert(curve, self.groups.start(opened).1, opened, false);
        }
    }

    pub(super) fn remove(&mut self, curve: Curve, key: SortKey) -> Member {
        let (member, closed) = self.groups.remove(curve, key);
        if let Some(closed) = closed {
            self.regions.remove(curve, self.groups.start(closed).1);
        }
        member
    }

    /// Has `fit` work out the row of each group that changed, and then fits the regions round them.
    pub(super) fn refit(&mut self, fit: impl FnMut(Curve, u32, &[Member]) -> GroupRow) {
        let Self { groups, regions } = self;
        for &group in groups.stale() {
            let (curve, start) = groups.start(group);
            let region = regions.owner(curve, start).expect("the regions cover the curve of any group");
            regions.mark_stale(region);
            if groups.is_renewed(group) {
                regions.renew(region);
            }
        }
        groups.refit(fit);
        regions.refit(|_, lanes, members| {
            region_of(lanes, ones(lanes).map(|lane| (lane, &groups.rows[members[lane as usize]])))
        });
    }

    pub(super) fn flush(&mut self, uploader: &mut Uploader<'_>) -> Result<(), Error> {
        self.groups.flush(uploader)?;
        self.regions.flush(uploader)
    }

    /// Forgets every group, once all members have been removed.
    pub(super) fn clear(&mut self) {
        self.groups.clear();
        self.regions.clear();
    }
}

/// The row of a region, from the rows of the groups in its lanes.
fn region_of<'a>(lanes: u32, groups: impl Iterator<Item = (u32, &'a GroupRow)>) -> GroupRow {
    let mut row = GroupRow { lanes, indoors: lanes, all_layers: u32::MAX, ..GroupRow::zeroed() };
    let mut all = Aabb::EMPTY;
    for (lane, group) in groups.filter(|(_, group)| group.lanes != 0) {
        // Covers the rounding of the corners, so that no test of the region is stricter than its group's.
        let margin = ROUNDING * (group.center.abs() + group.half_extents).max_element();
        all = all.union(Aabb::from_center(group.center, group.half_extents).grown(margin));
        (row.center, row.half_extents) = (all.center(), all.half_extents());
        row.flags |= group.flags;
        row.indoors &= !(u32::from(group.indoors != group.lanes) << lane);
        row.cost = row.cost.saturating_add(group.cost);
        row.instances += group.instances;
        (row.any_layers, row.all_layers) =
            (row.any_layers | group.any_layers, row.all_layers & group.all_layers);
    }
    row
}
