//! Instances whose transforms the host's own shaders write.
//!
//! The host has a buffer of its own, which every frame copies into the table of instances after the
//! CPU's edits. So the table may grow, shrink or be uploaded again, and no transform is lost.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Scene;
use super::rows::Flags;
use crate::core::error::Error;
use crate::core::slots::{Key, Slots};
use crate::gpu::compute::Compute;
use crate::gpu::ranges::Ranges;
use crate::gpu::table::{Table, Uploader};
use crate::gpu::{NONE, bind, grow, shader};

/// Three rows of four floats.
const TRANSFORM_BYTES: usize = 48;

/// What a cache of shadows needs to follow a driven instance. Described in `invalidate.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Driven {
    pub(crate) center: Vec3,
    pub(crate) instance: u32,
    pub(crate) half_extents: Vec3,
    pub(crate) revision: u32,
}

struct Driver {
    /// Its part of the table of driven instances.
    rows: Range<u32>,
    /// The instance that each transform is for.
    slots: Table<u32>,
    count: u32,
    source: wgpu::Buffer,
    /// With the two tables that it binds.
    bindings: Option<([wgpu::Buffer; 2], wgpu::BindGroup)>,
}

pub(crate) struct Drivers {
    stored: Slots<Driver>,
    pub(crate) rows: Table<Driven>,
    pub(crate) row_ranges: Ranges,
    pass: Option<(wgpu::BindGroupLayout, wgpu::ComputePipeline)>,
}

impl Drivers {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let rows = Table::new(device, "the table of driven instances, in bytes,");
        Self { stored: Slots::new("driver"), rows, row_ranges: Ranges::default(), pass: None }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.stored.end() == 0
    }

    /// Stops copying one transform, whose instance is gone.
    pub(super) fn forget(&mut self, (driver, index): (u32, u32)) {
        *self.stored[driver].slots.edit(index) = NONE;
        *self.rows.edit(self.stored[driver].rows.start + index) = Driven::zeroed();
    }

    pub(super) fn flush(&mut self, uploader: &mut Uploader<'_>) -> Result<(), Error> {
        uploader.flush(&mut self.rows, self.row_ranges.end())?;
        self.stored.values_mut().try_for_each(|driver| uploader.flush(&mut driver.slots, driver.count))
    }

    pub(super) fn record(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        instances: &wgpu::Buffer,
        dispatch_width: u32,
    ) {
        if self.is_empty() {
            return;
        }
        let (layout, pipeline) = self.pass.get_or_insert_with(|| {
            let layout = bind::layout(
                device,
                "occlux drive",
                wgpu::ShaderStages::COMPUTE,
                &[bind::READ, bind::READ, bind::WRITE],
            );
            let pipeline = bind::compute(
                device,
                &shader::Shader::at("cull/scene/drive.wgsl").module(device),
                "drive",
                &[&layout],
            );
            (layout, pipeline)
        });
        let mut pass = Compute::begin(encoder, "occlux drive", None);
        for Driver { slots, count, source, bindings, .. } in self.stored.values_mut() {
            let tables = [slots.buffer(), instances];
            bindings.take_if(|(bound, _)| bound.each_ref() != tables);
            let (_, group) = bindings.get_or_insert_with(|| {
                let rows = bind::part(source, 0, *count as usize * TRANSFORM_BYTES);
                (
                    tables.map(Clone::clone),
                    bind::group(
                        device,
                        layout,
                        [tables[0].as_entire_binding(), rows, instances.as_entire_binding()],
                    ),
                )
            });
            pass.bind(0, group, &[]);
            pass.run(pipeline, *count, dispatch_width);
        }
    }
}

impl Scene {
    pub(crate) fn add_driver(
        &mut self,
        device: &wgpu::Device,
        instances: &[u32],
        source: &wgpu::Buffer,
    ) -> Result<Key, Error> {
        let (needed, mut sorted) = ((instances.len() * TRANSFORM_BYTES) as u64, instances.to_vec());
        sorted.sort_unstable();
        let refusal = if instances.is_empty() {
            Some("a driver needs at least one instance".into())
        } else if !source.usage().contains(wgpu::BufferUsages::STORAGE) || source == self.instances.buffer() {
            Some("the transforms need a buffer of their own, with STORAGE usage".into())
        } else if source.size() < needed {
            Some(format!(
                "{} transforms take {needed} bytes, and the buffer has {}",
                instances.len(),
                source.size()
            ))
        } else if sorted.windows(2).any(|pair| pair[0] == pair[1])
            || instances.iter().any(|&slot| self.entries[slot].driver.is_some())
        {
            Some("an instance can take only one transform".into())
        } else if instances.iter().any(|&slot| self.instances[slot].flags().contains(Flags::OCCLUDER)) {
            Some("an instance that carries an occluder cannot take its transform from a buffer".into())
        } else {
            None
        };
        refusal.map_or(Ok(()), |cause| Err(Error::Invalid(cause)))?;
        grow::size_for(
            "a driver's transforms, in bytes,",
            needed,
            grow::size_limit(&device.limits(), source.usage()),
        )?;

        let (mut slots, driver) =
            (Table::new(device, "a driver's instances, in bytes,"), self.drivers.stored.next_slot());
        for (index, &slot) in (0..).zip(instances) {
            *slots.edit(index) = slot;
            self.note_change(slot);
            self.start_moving(slot);
            self.entries[slot].driver = Some((driver, index));
            self.changes.add_pending(slot);
        }
        Ok(self.drivers.stored.insert(Driver {
            rows: self.drivers.row_ranges.take(instances.len() as u32),
            slots,
            count: instances.len() as u32,
            source: source.clone(),
            bindings: None,
        }))
    }

    pub(crate) fn remove_driver(&mut self, key: Key) -> Result<(), Error> {
        let driver = self.drivers.stored.remove(self.drivers.stored.slot(key)?);
        for slot in (0..driver.count).map(|index| driver.slots[index]).filter(|&slot| slot != NONE) {
            self.note_change(slot);
            self.entries[slot].driver = None;
            // The CPU's transform goes up again.
            self.instances.edit(slot);
        }
        driver.rows.clone().for_each(|row| *self.drivers.rows.edit(row) = Driven::zeroed());
        self.drivers.row_ranges.give_back(driver.rows);
        Ok(())
    }

    /// Brings an instance's row of the table of driven ones up to date, if it has one.
    pub(super) fn describe_driven(&mut self, slot: u32) {
        let Some((driver, index)) = self.entries[slot].driver else { return };
        let bounds = self.local_bounds(slot);
        let row = Driven {
            center: bounds.center(),
            instance: if self.entries[slot].hidden { 0 } else { slot + 1 },
            half_extents: bounds.half_extents(),
            revision: self.revision as u32,
        };
        *self.drivers.rows.edit(self.drivers.stored[driver].rows.start + index) = row;
    }
}
