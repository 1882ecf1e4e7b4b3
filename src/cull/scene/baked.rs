//! Ties a bake's instance numbers to the scene's slots.

use std::num::NonZeroU32;
use std::sync::Arc;

use crate::core::bits::Bits;
use crate::core::cells::Bake;
use crate::gpu::NONE;

pub(crate) struct Baked {
    pub(crate) table: Arc<Bake>,
    /// Tells this binding from any other.
    pub(crate) stamp: NonZeroU32,
    /// The slot of each of the bake's instances, or `NONE`.
    slots: Vec<u32>,
    known: Bits,
    /// Where the bake's origin is, from the scene's first.
    pub(crate) origin: glam::DVec3,
}

impl Baked {
    pub(crate) fn new(table: Arc<Bake>, slots: Vec<u32>, origin: glam::DVec3) -> Self {
        let mut known = Bits::default();
        slots.iter().filter(|&&slot| slot != NONE).for_each(|&slot| known.set(slot, true));
        Self { table, stamp: crate::core::slots::fresh_stamp(), slots, known, origin }
    }

    pub(super) fn knows(&self, slot: u32) -> bool {
        self.known.get(slot)
    }

    /// The slots that the bake knows and that cannot be seen from the cell.
    pub(crate) fn refuse(&self, cell: u32, refused: &mut Bits) {
        refused.copy_from(&self.known.words);
        self.table.visible(cell, |index| {
            if let Some(&slot) = self.slots.get(index as usize).filter(|&&slot| slot != NONE) {
                refused.set(slot, false);
            }
        });
    }
}
