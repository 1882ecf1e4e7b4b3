//! Sums over all that is shown.

use std::collections::BTreeMap;

use super::rows::{Flags, PartRow};

#[derive(Default)]
pub(crate) struct Totals {
    /// Instances that draw something.
    pub(crate) instances: u32,
    /// How many of those have each mask of layers.
    masks: BTreeMap<u32, u32>,
    /// Members that are proxies.
    pub(crate) proxies: u32,
    /// What drawing all the other members would take, in units of cost.
    pub(crate) cost: u64,
    /// Members whose clusters are levels of detail.
    pub(crate) detailed: u32,
    /// Members that are authored levels of detail.
    pub(crate) with_lods: u32,
    /// Members that may be drawn with no depth test.
    pub(crate) never_culled: u32,
    pub(crate) casters: u32,
    /// Members whose shadows follow a clock.
    pub(crate) clocked: u32,
}

impl Totals {
    pub(super) fn count_instance(&mut self, layers: u32, sign: i32) {
        self.instances = self.instances.wrapping_add_signed(sign);
        let count = self.masks.entry(layers).or_default();
        *count = count.wrapping_add_signed(sign);
        if *count == 0 {
            self.masks.remove(&layers);
        }
    }

    /// Whether a view of these layers shows every instance.
    pub(crate) fn are_all_in(&self, layers: u32) -> bool {
        self.masks.keys().all(|mask| mask & layers != 0)
    }

    /// Counts a member that comes, with a `sign` of 1, or goes, with -1.
    pub(super) fn count_member(&mut self, part: &PartRow, sign: i32) {
        if part.flags.contains(Flags::PROXY) {
            self.proxies = self.proxies.wrapping_add_signed(sign);
        } else {
            self.cost = self.cost.wrapping_add_signed(i64::from(sign) * i64::from(part.cost()));
        }
        for (count, is_one) in [
            (&mut self.detailed, part.flags.contains(Flags::DETAILED)),
            (&mut self.with_lods, part.flags.contains(Flags::HAS_LODS)),
            (&mut self.never_culled, part.flags.contains(Flags::NEVER_CULL)),
            (&mut self.casters, part.caster_clusters_and_bin != 0),
            (&mut self.clocked, part.clocks != 0),
        ] {
            *count = count.wrapping_add_signed(sign * i32::from(is_one));
        }
    }
}
