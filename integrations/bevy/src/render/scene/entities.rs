//! The culler's instances for Bevy's entities.

use bevy::prelude::*;
use bevy::render::sync_world::{MainEntity, MainEntityHashMap};
use occlux::{Aabb, Culler, Error, Instance, InstanceId, ShapeId, wgpu};

use super::meshes::Meshes;
use super::pipelines::DepthUse;
use super::queued::{Description, Role};
use super::slots::{Slot, Slots};
use crate::render::cameras::CASTER_LAYER;

/// Sums over the entities in one layer.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Load {
    /// Of the meshes that could be culled.
    pub(in crate::render) triangles: i64,
    pub(in crate::render) meshes: i64,
    /// The meshes that may show behind a nearer surface.
    pub(in crate::render) showing_through: i64,
    /// Those that may let others do so.
    pub(in crate::render) erasing_depth: i64,
}

/// An instance of the culler, if there is one. Its layers are none if there is not.
#[derive(Default)]
struct Placed {
    id: Option<InstanceId>,
    layers: u32,
    has_own_bounds: bool,
}

impl Placed {
    /// If the culler refuses, as it does a transform of no volume, there is no instance, and so Bevy draws the mesh.
    fn set(&mut self, shape: Option<ShapeId>, layers: u32, description: &Description, culler: &mut Culler) {
        if shape.is_none_or(|shape| self.edit(shape, layers, description, culler).is_err()) {
            self.remove(culler);
        }
    }

    fn edit(
        &mut self,
        shape: ShapeId,
        layers: u32,
        description: &Description,
        culler: &mut Culler,
    ) -> Result<(), Error> {
        let Description { world_from_local, posed_bounds, .. } = *description;
        let id = match self.id {
            Some(id) => {
                if culler.shape(id)? != shape {
                    culler.set_shape(id, shape)?;
                }
                if culler.transform(id)? != world_from_local {
                    culler.set_transform(id, world_from_local)?;
                }
                id
            }
            None => {
                // A new instance is in the lowest layer.
                self.layers = 1;
                *self.id.insert(culler.add_instance(Instance::new(shape, world_from_local))?)
            }
        };
        if self.has_own_bounds || posed_bounds.is_some() {
            culler.set_bounds(id, posed_bounds)?;
        }
        if self.layers != layers {
            culler.set_layers(id, layers)?;
        }
        (self.layers, self.has_own_bounds) = (layers, posed_bounds.is_some());
        Ok(())
    }

    fn remove(&mut self, culler: &mut Culler) {
        if let Some(id) = std::mem::take(self).id {
            culler.remove_instance(id).expect("nothing else removes the instance");
        }
    }

    fn index(&self) -> u32 {
        self.id.map_or(0, InstanceId::index)
    }
}

/// What is kept of an entity's [`Description`], with its instances.
#[derive(Default)]
struct Tracked {
    mesh: Option<AssetId<Mesh>>,
    triangles: u32,
    input: u32,
    layers: u32,
    depth: DepthUse,
    /// For the cameras.
    instance: Placed,
    /// For their cascades. It is only bounds, since what hides things from a camera need not cast a shadow.
    caster: Placed,
}

impl Tracked {
    fn update(&mut self, now: &Description, culler: &mut Culler, meshes: &mut Meshes) {
        let Description { mesh, triangles, input, layers, depth, .. } = *now;
        let shape = match now.role {
            _ if layers == 0 => None,
            Role::Untouched => None,
            Role::Occludee => meshes.bounds_shape(mesh, culler),
            Role::Occluder(sides) => {
                meshes.occluder_shape(mesh, sides, culler).or_else(|| meshes.bounds_shape(mesh, culler))
            }
        };
        self.instance.set(shape, layers, now, culler);
        let shape = if now.is_caster { meshes.bounds_shape(mesh, culler) } else { None };
        self.caster.set(shape, CASTER_LAYER, now, culler);
        (self.mesh, self.triangles, self.input, self.layers, self.depth) =
            (Some(mesh), triangles, input, layers, depth);
    }

    fn slot(&self) -> Slot {
        let layers = self.instance.layers | self.caster.layers;
        Slot { layers, instance: self.instance.index(), caster: self.caster.index() }
    }

    /// Adds it to the loads of its layers, or with a sign of -1 takes it out.
    fn count(&self, loads: &mut [Load; 32], sign: i64) {
        for layer in bits(self.slot().layers) {
            loads[layer].triangles += sign * i64::from(self.triangles);
            loads[layer].meshes += sign;
        }
        for layer in bits(self.layers) {
            loads[layer].showing_through += sign * i64::from(self.depth >= DepthUse::ShowsThrough);
            loads[layer].erasing_depth += sign * i64::from(self.depth == DepthUse::Erases);
        }
    }
}

/// The positions of the bits that are set.
fn bits(mask: u32) -> impl Iterator<Item = usize> {
    let without_lowest = |&rest: &u32| Some(rest & rest.wrapping_sub(1));
    std::iter::successors(Some(mask), without_lowest)
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

pub(in crate::render) struct Entities {
    tracked: MainEntityHashMap<Tracked>,
    slots: Slots,
    /// For each layer.
    loads: [Load; 32],
    /// Holds every caster that there has been.
    pub(in crate::render) caster_bounds: Aabb,
}

impl Entities {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            tracked: default(),
            slots: Slots::new(device, queue),
            loads: default(),
            caster_bounds: Aabb::EMPTY,
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = MainEntity> {
        self.tracked.keys().copied()
    }

    pub(in crate::render) fn load(&self, layer: u32) -> Load {
        self.loads[layer.trailing_zeros() as usize]
    }

    pub(in crate::render) fn slots(&self) -> &wgpu::Buffer {
        &self.slots.buffer
    }

    pub(in crate::render) fn instance_in(&self, entity: MainEntity, layer: u32) -> Option<InstanceId> {
        let instance = &self.tracked.get(&entity)?.instance;
        instance.id.filter(|_| instance.layers & layer != 0)
    }

    pub(super) fn release_input(&mut self, entity: MainEntity) {
        if let Some(tracked) = self.tracked.get(&entity) {
            self.slots.set(tracked.input, Slot::default());
        }
    }

    pub(super) fn set(
        &mut self,
        entity: MainEntity,
        now: &Description,
        culler: &mut Culler,
        meshes: &mut Meshes,
    ) {
        let tracked = self.tracked.entry(entity).or_default();
        meshes.move_user(entity, tracked.mesh, Some(now.mesh));
        tracked.count(&mut self.loads, -1);
        tracked.update(now, culler, meshes);
        tracked.count(&mut self.loads, 1);
        self.slots.set(now.input, tracked.slot());
        if let Some(bounds) = tracked.caster.id.and_then(|id| culler.bounds(id).ok()) {
            self.caster_bounds = self.caster_bounds.union(bounds.aabb());
        }
    }

    pub(super) fn remove(&mut self, entity: MainEntity, culler: &mut Culler, meshes: &mut Meshes) {
        if let Some(mut tracked) = self.tracked.remove(&entity) {
            meshes.move_user(entity, tracked.mesh, None);
            tracked.count(&mut self.loads, -1);
            tracked.instance.remove(culler);
            tracked.caster.remove(culler);
        }
    }

    pub(super) fn upload(&mut self) {
        self.slots.upload();
    }
}
