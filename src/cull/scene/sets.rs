//! An *instance set* is the instances of one shape that wind the same way, since mirrored ones need another pipeline.
//! It has a row in the table of parts for each part of that shape.

use std::ops::Range;

use super::rows::{Flags, PartRow, when};
use super::shapes::StoredShape;
use crate::core::free_list::FreeList;
use crate::core::slots::Slots;
use crate::cull::emitters::Emitters;
use crate::gpu::ranges::Ranges;
use crate::gpu::table::Table;

pub(super) struct InstanceSet {
    pub(super) shape: u32,
    pub(super) mirrored: bool,
    pub(super) parts: Range<u32>,
    /// Each keeps its place for as long as it stays.
    pub(super) instances: FreeList,
}

pub(super) struct Sets {
    pub(super) stored: Slots<InstanceSet>,
    /// It also has a row for each instance with bounds of its own.
    pub(super) parts: Table<PartRow>,
    pub(super) part_ranges: Ranges,
    /// The version of the groups that new parts are made in.
    pub(super) version: u32,
}

impl Sets {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            stored: Slots::new("instance set"),
            parts: Table::new(device, "the table of parts, in bytes,"),
            part_ranges: Ranges::default(),
            version: 1,
        }
    }

    /// Returns the instance's set, and its place in that. `slot` is the shape's.
    pub(super) fn join(
        &mut self,
        emitters: &mut Emitters,
        (slot, shape): (u32, &mut StoredShape),
        mirrored: bool,
        instance: u32,
    ) -> (u32, u32) {
        let known = shape.instance_sets[usize::from(mirrored)];
        let set = known.unwrap_or_else(|| self.open(emitters, slot, shape, mirrored));
        shape.instance_sets[usize::from(mirrored)] = Some(set);
        let place = self.stored[set].instances.insert(instance);
        emitters.add_instance(set, place);
        (set, place)
    }

    fn open(&mut self, emitters: &mut Emitters, slot: u32, shape: &StoredShape, mirrored: bool) -> u32 {
        let (set, parts) = (self.stored.next_slot(), self.part_ranges.take(shape.parts.len() as u32));
        for (part, stored) in parts.clone().zip(&shape.parts) {
            let row = self.parts.edit(part);
            *row = stored.row;
            (row.flags, row.version) = (row.flags | when(mirrored, Flags::MIRRORED), self.version);
            emitters.add_part(set, mirrored, part, row, &stored.content);
            stored.caster.iter().for_each(|caster| emitters.add_caster(row, &stored.content, caster));
        }
        self.stored.insert(InstanceSet { shape: slot, mirrored, parts, instances: FreeList::default() }).slot
    }

    /// Takes an instance out of its set. The last one to leave frees all that the set had.
    pub(super) fn leave(&mut self, emitters: &mut Emitters, set: u32, place: u32, shape: &mut StoredShape) {
        self.stored[set].instances.remove(place);
        if self.stored[set].instances.len() == 0 {
            let InstanceSet { mirrored, parts, .. } = self.stored.remove(set);
            shape.instance_sets[usize::from(mirrored)] = None;
            self.part_ranges.give_back(parts);
            emitters.remove_set(set);
        }
    }
}
