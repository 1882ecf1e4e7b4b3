//! The culler's instances for Bevy's entities.

use bevy::prelude::*;
use bevy::render::sync_world::{MainEntity, MainEntityHashMap};
use occlux::{Aabb, Culler, Error, Instance, InstanceId, ShapeId, glam, wgpu};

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

/// An instance as the culler has it.
#[derive(Clone, Copy, PartialEq)]
struct Placement {
    shape: ShapeId,
    world_from_local: glam::Affine3A,
    bounds: Option<Aabb>,
    layers: u32,
}

#[derive(Default)]
struct Placed(Option<(InstanceId, Placement)>);

impl Placed {
    /// If the culler refuses, as it does a transform of no volume, there is no instance, and so Bevy draws the mesh.
    fn set(&mut self, wanted: Option<Placement>, culler: &mut Culler) {
        let is_placed = wanted.is_some_and(|wanted| self.edit(wanted, culler).is_ok());
        if let Some((id, _)) = self.0.take_if(|_| !is_placed) {
            culler.remove_instance(id).expect("nothing else removes the instance");
        }
    }

    fn edit(&mut self, wanted: Placement, culler: &mut Culler) -> Result<(), Error> {
        let (id, had) = match &mut self.0 {
            Some(placed) => placed,
            none => {
                let id = culler.add_instance(Instance::new(wanted.shape, wanted.world_from_local))?;
                none.insert((id, Placement { bounds: None, layers: 1, ..wanted }))
            }
        };
        if had.shape != wanted.shape {
            culler.set_shape(*id, wanted.shape)?;
        }
        if had.world_from_local != wanted.world_from_local {
            culler.set_transform(*id, wanted.world_from_local)?;
        }
        if had.bounds != wanted.bounds {
            culler.set_bounds(*id, wanted.bounds)?;
        }
        if had.layers != wanted.layers {
            culler.set_layers(*id, wanted.layers)?;
        }
        *had = wanted;
        Ok(())
    }

    fn layers(&self) -> u32 {
        self.0.map_or(0, |(_, placement)| placement.layers)
    }

    fn index(&self) -> u32 {
        self.0.map_or(0, |(id, _)| id.index())
    }
}

struct Tracked {
    description: Description,
    /// For the cameras.
    instance: Placed,
    /// For their cascades. It is only bounds, since what hides things from a camera need not cast a shadow.
    caster: Placed,
}

impl Tracked {
    fn cullable_layers(&self) -> u32 {
        self.instance.layers() | self.caster.layers()
    }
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
        let (id, placement) = self.tracked.get(&entity)?.instance.0?;
        (placement.layers & layer != 0).then_some(id)
    }

    pub(super) fn release_input(&mut self, entity: MainEntity) {
        if let Some(tracked) = self.tracked.get(&entity) {
            self.slots.set(tracked.description.input, Slot::default());
        }
    }

    pub(super) fn set(
        &mut self,
        entity: MainEntity,
        now: Option<Description>,
        culler: &mut Culler,
        meshes: &mut Meshes,
    ) {
        let before = self.tracked.remove(&entity);
        meshes.move_user(entity, before.as_ref().map(|it| it.description.mesh), now.map(|it| it.mesh));
        before.iter().for_each(|before| self.count(before, -1));
        let (mut instance, mut caster) = before.map(|it| (it.instance, it.caster)).unwrap_or_default();
        let Some(description @ Description { mesh, world_from_local, posed_bounds, .. }) = now else {
            instance.set(None, culler);
            caster.set(None, culler);
            return;
        };

        let place = |shape: Option<ShapeId>, layers| {
            Some(Placement { shape: shape?, world_from_local, bounds: posed_bounds, layers })
        };
        let shape = match description.role {
            _ if description.layers == 0 => None,
            Role::Untouched => None,
            Role::Occludee => meshes.bounds_shape(mesh, culler),
            Role::Occluder(sides) => {
                meshes.occluder_shape(mesh, sides, culler).or_else(|| meshes.bounds_shape(mesh, culler))
            }
        };
        instance.set(place(shape, description.layers), culler);
        let shape = if description.is_caster { meshes.bounds_shape(mesh, culler) } else { None };
        caster.set(place(shape, CASTER_LAYER), culler);
        if let Some(bounds) = caster.0.and_then(|(id, _)| culler.bounds(id).ok()) {
            self.caster_bounds = self.caster_bounds.union(bounds.aabb());
        }

        let tracked = Tracked { description, instance, caster };
        let slot = Slot {
            layers: tracked.cullable_layers(),
            instance: tracked.instance.index(),
            caster: tracked.caster.index(),
        };
        self.slots.set(description.input, slot);
        self.count(&tracked, 1);
        self.tracked.insert(entity, tracked);
    }

    pub(super) fn upload(&mut self) {
        self.slots.upload();
    }

    fn count(&mut self, tracked: &Tracked, sign: i64) {
        let Description { layers, triangles, depth, .. } = tracked.description;
        for layer in bits(tracked.cullable_layers()) {
            self.loads[layer].triangles += sign * i64::from(triangles);
            self.loads[layer].meshes += sign;
        }
        for layer in bits(layers) {
            self.loads[layer].showing_through += sign * i64::from(depth >= DepthUse::ShowsThrough);
            self.loads[layer].erasing_depth += sign * i64::from(depth == DepthUse::Erases);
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
