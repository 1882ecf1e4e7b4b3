//! Surfaces that are drawn last, from back to front: blended ones, then those with no depth test.
//!
//! Ordering them is the only work that a frame does on the CPU for each instance.

use std::collections::HashMap;

use super::bins;
use super::materials::Materials;
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::core::slots::Slots;
use crate::cull::Culler;
use crate::cull::shape::{Instance, InstanceId, Shape, ShapeId};

/// One level of one instance.
#[derive(Clone, Copy)]
struct Surface {
    instance: InstanceId,
    /// The bin that it would have if it were not sorted.
    look: u32,
}

/// A sorted instance's own shape, and its surfaces' slots.
struct Owned {
    mesh: u32,
    shape: ShapeId,
    surfaces: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Queued {
    overlay: bool,
    distance: f32,
    pub(super) bin: u32,
    pub(super) look: u32,
}

pub(super) struct Sorted {
    surfaces: Slots<Option<Surface>>,
    owned: HashMap<InstanceId, Owned>,
    /// This frame's surfaces, in drawing order.
    pub(super) queue: Vec<Queued>,
}

impl Sorted {
    pub(super) fn new() -> Self {
        Self { surfaces: Slots::new("surface"), owned: HashMap::new(), queue: Vec::new() }
    }

    pub(super) fn add(
        &mut self,
        culler: &mut Culler,
        materials: &Materials,
        mesh: u32,
        template: &Shape,
        instance: impl FnOnce(ShapeId) -> Instance,
    ) -> Result<InstanceId, Error> {
        let mut taken = Vec::new();
        let shape = template.clone().map_draws(|draw| {
            if materials.stored[bins::meaning(draw.bin).0].style.is_sorted() {
                let slot = self.surfaces.insert(None).slot;
                taken.push((slot, std::mem::replace(&mut draw.bin, bins::SORTED + slot)));
            }
        });
        let added = culler.add_shape(&shape).and_then(|shape| match culler.add_instance(instance(shape)) {
            Ok(id) => Ok((shape, id)),
            Err(error) => culler.remove_shape(shape).and(Err(error)),
        });
        for &(slot, look) in &taken {
            match added {
                Ok((_, instance)) => self.surfaces[slot] = Some(Surface { instance, look }),
                Err(_) => _ = self.surfaces.remove(slot),
            }
        }
        let (shape, id) = added?;
        self.owned
            .insert(id, Owned { mesh, shape, surfaces: taken.into_iter().map(|(slot, _)| slot).collect() });
        Ok(id)
    }

    /// Frees what a removed instance had, if it was sorted.
    pub(super) fn forget(&mut self, culler: &mut Culler, id: InstanceId) -> Result<(), Error> {
        let Some(owned) = self.owned.remove(&id) else { return Ok(()) };
        owned.surfaces.into_iter().for_each(|slot| _ = self.surfaces.remove(slot));
        culler.remove_shape(owned.shape)
    }

    /// The sorted instances of a mesh, including any that the host removed through the culler.
    pub(super) fn instances_of(&self, mesh: u32) -> Vec<InstanceId> {
        let mut ids: Vec<_> =
            self.owned.iter().filter(|(_, owned)| owned.mesh == mesh).map(|(&id, _)| id).collect();
        ids.sort_unstable();
        ids
    }

    /// Orders the surfaces by the middles of their bounds. Equal distances keep their bins' order.
    pub(super) fn sort(
        &mut self,
        culler: &Culler,
        materials: &Materials,
        camera: &Camera,
        skip_unseen: bool,
    ) {
        self.queue.clear();
        for (key, &surface) in self.surfaces.iter() {
            let Some(Surface { instance, look }) = surface else { continue };
            let (Ok(false), Ok(bounds)) = (culler.is_hidden(instance), culler.bounds(instance)) else {
                continue;
            };
            if !skip_unseen || camera.sees(bounds) {
                let offset = bounds.center - camera.eye();
                let distance =
                    if camera.is_orthographic() { offset.dot(camera.forward()) } else { offset.length() };
                let overlay = !materials.stored[bins::meaning(look).0].style.depth_test;
                self.queue.push(Queued { overlay, distance, bin: bins::SORTED + key.slot, look });
            }
        }
        self.queue.sort_unstable_by(|a, b| {
            a.overlay.cmp(&b.overlay).then(b.distance.total_cmp(&a.distance)).then(a.bin.cmp(&b.bin))
        });
    }
}
