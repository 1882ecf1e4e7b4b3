//! Instances whose transforms the host's own shaders write.
//!
//! The host has a buffer of its own, which every frame copies into the table of instances after the
//! CPU's edits. So the table may grow, shrink or be uploaded again, and no transform is lost.

use super::Scene;
use super::rows::Flags;
use crate::core::error::Error;
use crate::core::slots::{Key, Slots};
use crate::gpu::compute::Compute;
use crate::gpu::table::{Table, Uploader};
use crate::gpu::{NONE, bind, grow, shader};

/// Three rows of four floats.
const TRANSFORM_BYTES: usize = 48;

struct Driver {
    /// The instance that each transform is for.
    slots: Table<u32>,
    count: u32,
    source: wgpu::Buffer,
    /// With the two tables that it binds.
    bindings: Option<([wgpu::Buffer; 2], wgpu::BindGroup)>,
}

pub(crate) struct Drivers {
    stored: Slots<Driver>,
    pass: Option<(wgpu::BindGroupLayout, wgpu::ComputePipeline)>,
}

impl Drivers {
    pub(super) fn new() -> Self {
        Self { stored: Slots::new("driver"), pass: None }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.stored.end() == 0
    }

    /// Stops copying one transform, whose instance is gone.
    pub(super) fn forget(&mut self, (driver, index): (u32, u32)) {
        *self.stored[driver].slots.edit(index) = NONE;
    }

    pub(super) fn flush(&mut self, uploader: &mut Uploader<'_>) -> Result<(), Error> {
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
        for Driver { slots, count, source, bindings } in self.stored.values_mut() {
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
        }
        Ok(self.drivers.stored.insert(Driver {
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
        Ok(())
    }
}
