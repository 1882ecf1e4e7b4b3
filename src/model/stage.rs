//! Puts a model into a renderer.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use glam::Affine3A;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use super::capacity::{Capacity, DETAILED_TRIANGLES, TRIANGLES, in_triangles};
use super::clip::Clip;
use super::player::{Handles, Player};
use super::{Model, OccluderShape, Primitive, colors, emitters, item, parts};
use crate::core::clusters::detail::Detail;
use crate::core::error::Error;
use crate::core::proxy::ProxyMesh;
use crate::cull::shape::{
    Anchor, Instance, InstanceId, Occluder, OccluderId, PortalId, RoomId, Shape, ShapeId,
};
use crate::model::sky;
use crate::render::Renderer;
use crate::render::lights::LightId;
use crate::render::materials::{MaterialId, MaterialKind};
use crate::render::meshes::MeshId;
use crate::render::meshes::mesh::Mesh;
use crate::render::meshes::prepared::{MeshOptions, PreparedMesh};

/// Meshes that are prepared side by side, and so are in memory twice.
const PREPARED_AT_ONCE: usize = 256;

/// Which proxies a model brings with it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proxies {
    /// None at all.
    None,
    /// Only the authored occluders.
    Authored,
    /// Only generated proxies.
    Auto,
    /// The authored occluders, and generated proxies for the nodes that have none.
    #[default]
    Both,
}

impl Proxies {
    /// Whether authored occluders are used.
    pub fn authored(self) -> bool {
        matches!(self, Self::Authored | Self::Both)
    }

    /// Whether proxies are generated.
    pub fn generated(self) -> bool {
        matches!(self, Self::Auto | Self::Both)
    }
}

/// The handles of a model in a renderer, each list in the model's own order.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Staged {
    /// One for each placement.
    pub instances: Vec<InstanceId>,
    /// One for each authored occluder, or `None` where it is not used. An occluder on a node that
    /// places one mesh is anchored to that instance.
    pub occluders: Vec<Option<OccluderId>>,
    /// One for each room.
    pub rooms: Vec<RoomId>,
    /// One for each portal.
    pub portals: Vec<PortalId>,
    /// One for each light.
    pub lights: Vec<LightId>,
    /// Where [`Self::play`] takes the model to be, if the host has moved it. It starts as the identity.
    pub world_from_model: Affine3A,
    /// One for each placement, as it was staged.
    pub(super) appearances: Vec<Appearance>,
    player: Player,
    materials: Vec<MaterialId>,
    meshes: HashMap<usize, MeshId>,
    proxy_shapes: HashMap<usize, ShapeId>,
}

/// What decides how much an instance hides, and what hides it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Appearance {
    /// The culler's shape and the kind of material. They change with the mesh, and with a material that blends, masks, culls
    /// faces or tests depth in another way.
    pub in_renderer: (ShapeId, Option<MaterialKind>),
    /// The model's primitive, and the flags of its material that bear on sight.
    pub in_model: (u32, [bool; 3]),
}

impl Appearance {
    pub fn of(
        model: &Model,
        placed: &super::Placement,
        renderer: &Renderer,
        id: InstanceId,
    ) -> Result<Self, Error> {
        let material = model.primitive(placed.primitive)?.1;
        let flags = [material.is_solid(), material.double_sided, material.depth_test];
        Ok(Self {
            in_renderer: (renderer.culler().shape(id)?, renderer.material_kind(id)),
            in_model: (placed.primitive as u32, flags),
        })
    }
}

impl Model {
    /// Adds everything in the model to a renderer.
    ///
    /// # Errors
    /// If the renderer refuses any of it. It is then left as it was.
    pub fn stage(&self, renderer: &mut Renderer, proxies: Proxies) -> Result<Staged, Error> {
        Capacity::new(&renderer.device.limits()).check(self)?;
        let mut staged = Staged::default();
        match staged.fill(self, renderer, proxies) {
            Ok(()) => Ok(staged),
            Err(error) => {
                staged.remove(renderer);
                Err(error)
            }
        }
    }
}

impl Staged {
    /// The renderer's material for the model's that has this index, for [editing](Renderer::replace_material).
    pub fn material(&self, index: usize) -> Option<MaterialId> {
        self.materials.get(index).copied()
    }

    fn fill(&mut self, model: &Model, renderer: &mut Renderer, proxies: Proxies) -> Result<(), Error> {
        for material in &model.materials {
            self.materials.push(renderer.add_material(material)?);
        }
        for mark in &model.lights {
            self.lights.push(renderer.add_light(&model.scaled(mark.light), mark.transform)?);
        }
        let authored = if proxies.authored() { &model.occluders[..] } else { &[] };
        let mut owners: HashMap<u32, Vec<usize>> =
            authored.iter().map(|mark| (mark.node, Vec::new())).collect();
        let generates = |placed: &super::Placement| {
            proxies.generated() && placed.may_occlude && !owners.contains_key(&placed.node)
        };
        let occluding: HashSet<usize> = model
            .placements
            .iter()
            .filter(|placed| generates(placed))
            .map(|placed| placed.primitive)
            .collect();

        let (part_triangles, emitters) = (parts::affordable_size(model), emitters::choose(model));
        let prepare = |&index: &usize| {
            let (primitive, material) = model.primitive(index)?;
            let mut options = MeshOptions { emitter: emitters[index], ..MeshOptions::default() };
            if primitive.mesh.triangles() > parts::WHOLE_TRIANGLES {
                options.part_triangles = part_triangles;
            }
            if primitive.deforms || !occluding.contains(&index) {
                options.proxy_budget = 0;
            }
            PreparedMesh::new(&primitive.mesh, material, options)
        };
        let mut seen = HashSet::new();
        let used: Vec<_> = model
            .placements
            .iter()
            .map(|placed| placed.primitive)
            .filter(|&index| seen.insert(index))
            .collect();
        let triangles = |&index: &usize| model.primitives.get(index).map_or(0, |it| it.mesh.triangles());
        let (all, mut tried) = (used.iter().map(triangles).sum(), 0);
        for batch in used.chunks(PREPARED_AT_ONCE) {
            #[cfg(feature = "parallel")]
            let prepared: Vec<_> = batch.par_iter().map(prepare).collect();
            #[cfg(not(feature = "parallel"))]
            let prepared = batch.iter().map(prepare);
            for (&index, mesh) in batch.iter().zip(prepared) {
                tried += triangles(&index);
                let added = renderer.add_prepared(&mesh?, self.materials[model.primitives[index].material]);
                self.meshes.insert(index, added.map_err(|error| in_triangles(error, TRIANGLES, tried, all))?);
            }
        }
        for placed in &model.placements {
            let mut instance = Instance::new(self.meshes[&placed.primitive], placed.transform);
            (instance.never_cull, instance.use_proxies) = (placed.never_cull, generates(placed));
            self.instances.push(renderer.add_instance(instance)?);
        }
        for index in sky::placements(model) {
            renderer.set_casts_shadows(self.instances[index], false)?;
        }
        self.player.cast(model, &self.instances, &self.materials, renderer)?;
        colors::apply(model, &self.instances, renderer, &mut self.materials)?;
        for (index, placed) in model.placements.iter().enumerate() {
            self.appearances.push(Appearance::of(model, placed, renderer, self.instances[index])?);
            owners.entry(placed.node).and_modify(|placements| placements.push(index));
        }

        for mark in authored {
            let same = |&&index: &&usize| model.placements[index].transform == mark.transform;
            let anchor = owners[&mark.node]
                .iter()
                .find(same)
                .map_or(Anchor::World(mark.transform), |&index| self.instances[index].into());
            let occluder = self.occluder(model, renderer, mark.shape)?;
            if let Some((occluder, binding)) = occluder.zip(model.binding(mark.binding)) {
                self.player.carry_occluder(self.occluders.len(), occluder, anchor, binding);
            }
            self.occluders.push(
                occluder.map(|occluder| renderer.culler_mut().add_occluder(occluder, anchor)).transpose()?,
            );
        }
        self.occluders.resize(model.occluders.len(), None);
        for room in &model.rooms {
            self.rooms.push(renderer.culler_mut().add_room(room.transform, room.half_extents)?);
        }
        for portal in &model.portals {
            self.portals.push(renderer.culler_mut().add_portal(portal.transform, portal.half_extents)?);
        }
        self.player.carry_rooms(model, &self.portals);
        self.player.carry_lights(model, &self.lights, renderer)
    }

    /// `None` for a mesh that cannot hide anything: one that is see-through, deformed or not triangles.
    fn occluder(
        &mut self,
        model: &Model,
        renderer: &mut Renderer,
        shape: OccluderShape,
    ) -> Result<Option<Occluder>, Error> {
        let (index, is_drawn) = match shape {
            OccluderShape::Box(half_extents) => return Ok(Some(Occluder::Box(half_extents))),
            OccluderShape::Mesh(index) => (index, true),
            OccluderShape::Only(index) => (index, false),
        };
        let (Primitive { mesh, deforms, .. }, material) = model.primitive(index)?;
        if mesh.triangles() == 0 || *deforms || is_drawn && !material.is_solid() {
            return Ok(None);
        }
        if let Entry::Vacant(new) = self.proxy_shapes.entry(index) {
            let proxy = ProxyMesh::new(mesh.positions.clone(), mesh.indices.clone(), material.double_sided)?;
            new.insert(renderer.culler_mut().add_shape(&Shape::proxy(proxy))?);
        }
        Ok(Some(Occluder::Mesh(self.proxy_shapes[&index])))
    }

    /// Gives each of the model's primitives its [levels of detail](Renderer::add_detail), where it has any.
    ///
    /// # Errors
    /// If the renderer refuses some. Those before them stay in use.
    pub fn add_detail(&self, renderer: &mut Renderer, details: &[Option<Detail>]) -> Result<(), Error> {
        let staged =
            details.iter().enumerate().filter_map(|(index, it)| self.meshes.get(&index).zip(it.as_ref()));
        let (all, mut tried) = (staged.clone().map(|(_, detail)| detail.origin.triangles).sum(), 0);
        for (&mesh, detail) in staged {
            tried += detail.origin.triangles;
            renderer
                .add_detail(mesh, detail)
                .map_err(|error| in_triangles(error, DETAILED_TRIANGLES, tried, all))?;
        }
        Ok(())
    }

    /// Shows the model as one of its [clips](Model::clips) has it at a time, or with `None` as it was staged.
    /// It costs the CPU what the model's animated nodes and joints do, and nothing for the rest.
    ///
    /// Lights and markup follow their nodes. An occluder or a room is taken out while a clip hides or scales its node, and
    /// so is a room whose wall or portal a clip may move. It comes back with a new handle.
    ///
    /// # Errors
    /// If the time is not finite, or the clip takes something too far out. All the rest is still played.
    #[doc(alias = "animate")]
    pub fn play(&mut self, renderer: &mut Renderer, clip: Option<&Clip>, seconds: f32) -> Result<(), Error> {
        if !seconds.is_finite() {
            return Err(Error::NotFinite("the time"));
        }
        self.player.posture = self.player.rig.posture(clip.map_or(&[], |clip| &clip.channels), seconds);
        let handles = Handles { occluders: &mut self.occluders, rooms: &mut self.rooms };
        self.player.show(renderer, handles, self.world_from_model, clip.is_some())
    }

    /// As [`Model::posed`], for the time last [played](Self::play). The instance's transform in the
    /// [culler](crate::Culler::transform) takes it to the world.
    ///
    /// # Errors
    /// If the model has no such placement, or is not the one that was staged.
    pub fn posed<'a>(&self, model: &'a Model, placement: usize) -> Result<Cow<'a, Mesh>, Error> {
        let placed = item(&model.placements, "placement", placement)?;
        let (Player { rig, posture, .. }, mesh) = (&self.player, &model.primitive(placed.primitive)?.0.mesh);
        let Some(binding) = placed.binding else { return Ok(Cow::Borrowed(mesh)) };
        rig.pose(*item(&rig.bindings, "binding", binding as usize)?, posture, mesh).map(|(mesh, _)| mesh)
    }

    /// Takes the model out of its renderer, except for what the host has since removed or still uses.
    pub fn remove(self, renderer: &mut Renderer) {
        let culler = renderer.culler_mut();
        self.portals.into_iter().for_each(|id| _ = culler.remove_portal(id));
        self.rooms.into_iter().for_each(|id| _ = culler.remove_room(id));
        self.occluders.into_iter().flatten().for_each(|id| _ = culler.remove_occluder(id));
        sorted(self.proxy_shapes).for_each(|id| _ = culler.remove_shape(id));
        self.instances.into_iter().for_each(|id| _ = renderer.remove_instance(id));
        sorted(self.meshes).chain(self.player.meshes).for_each(|id| _ = renderer.remove_mesh(id));
        self.lights.into_iter().for_each(|id| _ = renderer.remove_light(id));
        self.materials.into_iter().for_each(|id| _ = renderer.remove_material(id));
    }
}

/// The order of removal decides which indices are reused, and so the order of later draws.
fn sorted<T: Ord>(handles: HashMap<usize, T>) -> impl Iterator<Item = T> {
    handles.into_values().collect::<std::collections::BTreeSet<_>>().into_iter()
}
