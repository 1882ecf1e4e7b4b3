//! Ties a bake's instance numbers to the scene's slots.

use std::num::NonZeroU32;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::core::cells::Bake;
use crate::gpu::NONE;

pub(crate) struct Baked {
    pub(crate) table: Arc<Bake>,
    /// Tells this binding from any other.
    pub(crate) stamp: NonZeroU32,
    /// The slot of each of the bake's instances, or `NONE`.
    slots: Vec<u32>,
    known: FixedBitSet,
    /// Where the bake's origin is, from the scene's first.
    pub(crate) origin: glam::DVec3,
}

impl Baked {
    pub(crate) fn new(table: Arc<Bake>, slots: Vec<u32>, origin: glam::DVec3) -> Self {
        let known = slots.iter().filter(|&&slot| slot != NONE).map(|&slot| slot as usize).collect();
        Self { table, stamp: crate::core::slots::fresh_stamp(), slots, known, origin }
    }

    pub(super) fn knows(&self, slot: u32) -> bool {
        self.known.contains(slot as usize)
    }

    /// The slots that the bake knows and that cannot be seen from the cell.
    pub(crate) fn refuse(&self, cell: u32, refused: &mut FixedBitSet) {
        refused.clone_from(&self.known);
        self.table.visible(cell, |index| {
            if let Some(&slot) = self.slots.get(index as usize).filter(|&&slot| slot != NONE) {
                refused.remove(slot as usize);
            }
        });
    }
}
