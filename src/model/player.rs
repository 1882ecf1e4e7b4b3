//! Keeps a staged model's instances, lights and markup where its rig puts them.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, DMat3, Vec3};

use super::rig::{Binding, Placed, Posture, Rig};
use super::{Model, Placement};
use crate::core::error::Error;
use crate::core::transform::invertible;
use crate::cull::Culler;
use crate::cull::shape::{Anchor, InstanceId, Occluder, OccluderId, PortalId, RoomId};
use crate::render::Renderer;
use crate::render::lights::LightId;
use crate::render::materials::MaterialId;
use crate::render::meshes::MeshId;
use crate::render::meshes::prepared::{MeshOptions, PreparedMesh};

/// This many instances with the same weights, which no clip changes, share one morphed mesh.
const LEAST_SHARING: usize = 16;
/// A scale that changes by less than this share is constant but for an exporter's rounding.
const SCALE_ROUNDING: f64 = 1e-5;

#[derive(Debug, Clone)]
struct Actor {
    id: InstanceId,
    binding: Binding,
    is_posed: bool,
    /// As the player left it, so that it does not undo the host's own hiding.
    visible: bool,
}

/// An authored occluder or a room, which is out of the scene at the times when it is not true.
#[derive(Debug, Clone)]
struct Mark<T> {
    /// Which of the model's it is.
    index: usize,
    node: u32,
    what: T,
    is_out: bool,
}

/// The handles that playing replaces.
pub(super) struct Handles<'a> {
    pub occluders: &'a mut [Option<OccluderId>],
    pub rooms: &'a mut [RoomId],
}

#[derive(Debug, Clone, Default)]
pub(super) struct Player {
    pub rig: Arc<Rig>,
    /// What it last showed.
    pub posture: Posture,
    actors: Vec<Actor>,
    occluders: Vec<Mark<(Occluder, Option<InstanceId>, Binding)>>,
    /// Each with its half extents, and whether a clip may open it.
    rooms: Vec<Mark<(Vec3, bool)>>,
    portals: Vec<(PortalId, u32)>,
    /// Each with its node, and whether the player left it shining.
    lights: Vec<(LightId, u32, bool)>,
    /// The morphed meshes that instances share.
    pub meshes: Vec<MeshId>,
}

impl Player {
    /// Takes on the model's instances that move or deform, and poses them at rest.
    pub fn cast(
        &mut self,
        model: &Model,
        instances: &[InstanceId],
        materials: &[MaterialId],
        renderer: &mut Renderer,
    ) -> Result<(), Error> {
        (self.rig, self.posture) = (model.rig.clone(), model.rig.rest.clone());
        let bound = || {
            let all = model.placements.iter().zip(instances);
            all.filter_map(|(placed, &id)| Some((placed, id, model.binding(placed.binding)?)))
        };
        let fixed_weights = |placed: &Placement, binding: Binding| {
            let is_fixed = binding.skin.is_none() && !model.rig.nodes[binding.node as usize].morphs;
            let bits: Vec<u32> = model.rig.rest[binding.node].weights.iter().map(|it| it.to_bits()).collect();
            is_fixed.then_some((placed.primitive, bits))
        };
        let mut sharing: HashMap<_, (usize, Option<MeshId>)> = HashMap::new();
        for key in bound().filter_map(|(placed, _, binding)| fixed_weights(placed, binding)) {
            sharing.entry(key).or_default().0 += 1;
        }

        let mut joints = Vec::new();
        for (placed, id, binding) in bound() {
            let (primitive, Placed { visible, weights, .. }) =
                (model.primitive(placed.primitive)?.0, &self.posture[binding.node]);
            let morphs = model.rig.nodes[binding.node as usize].morphs || weights.iter().any(|&it| it != 0.0);
            let mut is_posed = binding.skin.is_some() && !primitive.mesh.joints.is_empty()
                || morphs && !primitive.mesh.targets.is_empty();
            let shared = fixed_weights(placed, binding).and_then(|key| sharing.get_mut(&key));
            if is_posed && let Some((count @ LEAST_SHARING.., shared)) = shared {
                if shared.is_none() {
                    let emitter = super::emitters::for_count(*count);
                    let options = MeshOptions { proxy_budget: 0, emitter, ..MeshOptions::default() };
                    let mesh = primitive.mesh.posed(&[], weights)?;
                    let mesh = PreparedMesh::new(&mesh, model.primitive(placed.primitive)?.1, options)?;
                    *shared = Some(renderer.add_prepared(&mesh, materials[primitive.material])?);
                    self.meshes.extend(*shared);
                }
                shared.map_or(Ok(()), |mesh| renderer.set_mesh(id, mesh))?;
                is_posed = false;
            } else if is_posed {
                self.rig.place(binding, &self.posture, &mut joints)?;
                renderer.set_pose(id, &joints, weights)?;
            }
            renderer.set_hidden(id, !visible)?;
            self.actors.push(Actor { id, binding, is_posed, visible: *visible });
        }
        Ok(())
    }

    /// Takes on one of the model's occluders.
    pub fn carry_occluder(&mut self, index: usize, occluder: Occluder, anchor: Anchor, binding: Binding) {
        let owner = if let Anchor::Instance(owner) = anchor { Some(owner) } else { None };
        self.occluders.push(Mark {
            index,
            node: binding.node,
            what: (occluder, owner, binding),
            is_out: false,
        });
    }

    /// Takes on the model's rooms and portals that a clip may change.
    pub fn carry_rooms(&mut self, model: &Model, portals: &[PortalId]) {
        let node = |number: u32| model.rig.by_number.get(&number).copied();
        for (index, room) in model.rooms.iter().enumerate() {
            let what = (room.half_extents, model.rig.loose_rooms.binary_search(&room.node).is_ok());
            let node = node(room.node).filter(|_| room.moves || what.1);
            self.rooms.extend(node.map(|node| Mark { index, node, what, is_out: false }));
        }
        let moving = model.portals.iter().zip(portals).filter(|(portal, _)| portal.moves);
        self.portals.extend(moving.filter_map(|(portal, &id)| Some((id, node(portal.node)?))));
    }

    /// Takes on the model's lights that a clip may move or hide.
    pub fn carry_lights(
        &mut self,
        model: &Model,
        lights: &[LightId],
        renderer: &mut Renderer,
    ) -> Result<(), Error> {
        for (mark, &id) in model.lights.iter().zip(lights) {
            let Some(Binding { node, .. }) = model.binding(mark.binding) else { continue };
            let visible = self.posture[node].visible;
            renderer.set_light_hidden(id, !visible)?;
            self.lights.push((id, node, visible));
        }
        Ok(())
    }

    /// Puts everything where [`Self::posture`] has it. It goes on past a failure, so that one instance that
    /// cannot follow does not leave other walls apart from their occluders, and returns the first.
    pub fn show(
        &mut self,
        renderer: &mut Renderer,
        handles: Handles<'_>,
        world_from_model: Affine3A,
        is_playing: bool,
    ) -> Result<(), Error> {
        let Self { rig, posture, .. } = self;
        let (mut joints, mut first_failure) = (Vec::new(), None);
        // What the host has removed is no fault.
        let mut note = |done: Result<(), Error>| {
            first_failure = first_failure.take().or(done.err().filter(|it| !matches!(it, Error::Stale(_))));
        };
        for actor in &mut self.actors {
            let Placed { visible, weights, .. } = &posture[actor.binding.node];
            if std::mem::replace(&mut actor.visible, *visible) != *visible {
                note(renderer.set_hidden(actor.id, !visible));
            }
            note(rig.place(actor.binding, posture, &mut joints).and_then(|transform| {
                renderer.set_transform(actor.id, world_from_model * transform)?;
                if actor.is_posed { renderer.set_pose(actor.id, &joints, weights) } else { Ok(()) }
            }));
        }

        let place = |node: u32| invertible(posture[node].world).map(|transform| world_from_model * transform);
        for (id, node, was_visible) in &mut self.lights {
            let visible = posture[*node].visible;
            if std::mem::replace(was_visible, visible) != visible {
                note(renderer.set_light_hidden(*id, !visible));
            }
            note(place(*node).and_then(|transform| renderer.set_light_transform(*id, transform)));
        }

        let culler = renderer.culler_mut();
        // Half extents do not read scale, so they are true only at the scale that they were written for.
        let keeps_shape = |node: u32| is_rigid(rig.rest[node].world.matrix3, posture[node].world.matrix3);
        for mark in &mut self.occluders {
            let (occluder, owner, binding) = mark.what;
            let is_true = posture[mark.node].visible
                && (keeps_shape(mark.node) || !matches!(occluder, Occluder::Box(_)));
            let anchor =
                rig.place(binding, posture, &mut joints).map(|transform| world_from_model * transform);
            let anchor = anchor.ok().filter(|_| is_true).map(|it| owner.map_or(it.into(), Anchor::Instance));
            if let Some(handle) = handles.occluders.get_mut(mark.index) {
                note(show_occluder(culler, handle, &mut mark.is_out, occluder, anchor));
            }
        }
        for mark in &mut self.rooms {
            let (half_extents, is_loose) = mark.what;
            let is_true = posture[mark.node].visible && keeps_shape(mark.node) && !(is_loose && is_playing);
            let Some(id) = handles.rooms.get_mut(mark.index) else { continue };
            note(match (place(mark.node).ok().filter(|_| is_true), mark.is_out) {
                (Some(transform), false) => culler.set_room_transform(*id, transform),
                (Some(to), true) => {
                    culler.add_room(to, half_extents).map(|new| (*id, mark.is_out) = (new, false))
                }
                (None, false) => culler.remove_room(*id).map(|()| mark.is_out = true),
                (None, true) => Ok(()),
            });
        }
        for &(id, node) in &self.portals {
            note(place(node).and_then(|transform| culler.set_portal_transform(id, transform)));
        }
        first_failure.map_or(Ok(()), Err)
    }
}

/// With no anchor the occluder is taken out.
fn show_occluder(
    culler: &mut Culler,
    handle: &mut Option<OccluderId>,
    is_out: &mut bool,
    occluder: Occluder,
    anchor: Option<Anchor>,
) -> Result<(), Error> {
    match (*handle, anchor) {
        (Some(id), Some(Anchor::World(transform))) => culler.set_occluder_transform(id, transform)?,
        (Some(id), None) => culler.remove_occluder(id).map(|()| (*handle, *is_out) = (None, true))?,
        (None, Some(anchor)) if *is_out => {
            (*handle, *is_out) = (Some(culler.add_occluder(occluder, anchor)?), false);
        }
        _ => {}
    }
    Ok(())
}

/// Whether axes have only turned.
fn is_rigid(before: DMat3, now: DMat3) -> bool {
    let turn = now * before.inverse();
    turn.determinant() > 0.0 && (turn.transpose() * turn).abs_diff_eq(DMat3::IDENTITY, 2.0 * SCALE_ROUNDING)
}
