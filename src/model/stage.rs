//! Puts a model into a renderer.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

#[cfg(feature = "parallel")]
use rayon::prelude::*;

use super::{Model, OccluderShape, Primitive, parts};
use crate::core::cells::Bake;
use crate::core::error::Error;
use crate::core::proxy::ProxyMesh;
use crate::cull::shape::{
    Anchor, Instance, InstanceId, Occluder, OccluderId, PortalId, RoomId, Shape, ShapeId,
};
use crate::render::Renderer;
use crate::render::edit::{MaterialId, MeshId};
use crate::render::material::Material;
use crate::render::prepared::{MeshOptions, PreparedMesh};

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
    materials: Vec<MaterialId>,
    meshes: HashMap<usize, MeshId>,
    proxy_shapes: HashMap<usize, ShapeId>,
}

fn item<'a, T>(items: &'a [T], what: &'static str, index: usize) -> Result<&'a T, Error> {
    items.get(index).ok_or(Error::OutOfRange { what, index: index as u64, len: items.len() as u64 })
}

impl Model {
    /// Adds everything in the model to a renderer.
    ///
    /// # Errors
    /// If the renderer refuses any of it. It is then left as it was.
    pub fn stage(&self, renderer: &mut Renderer, proxies: Proxies) -> Result<Staged, Error> {
        let mut staged = Staged::default();
        match staged.fill(self, renderer, proxies) {
            Ok(()) => Ok(staged),
            Err(error) => {
                staged.remove(renderer);
                Err(error)
            }
        }
    }

    fn primitive(&self, index: usize) -> Result<(&Primitive, &Material), Error> {
        let primitive = item(&self.primitives, "primitive", index)?;
        Ok((primitive, item(&self.materials, "material", primitive.material)?))
    }
}

impl Staged {
    fn fill(&mut self, model: &Model, renderer: &mut Renderer, proxies: Proxies) -> Result<(), Error> {
        for material in &model.materials {
            self.materials.push(renderer.add_material(material)?);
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

        let part_triangles = parts::affordable_size(model);
        let prepare = |&index: &usize| {
            let (primitive, material) = model.primitive(index)?;
            let mut options = MeshOptions::default();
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
        for batch in used.chunks(PREPARED_AT_ONCE) {
            #[cfg(feature = "parallel")]
            let prepared: Vec<_> = batch.par_iter().map(prepare).collect();
            #[cfg(not(feature = "parallel"))]
            let prepared = batch.iter().map(prepare);
            for (&index, mesh) in batch.iter().zip(prepared) {
                self.meshes.insert(
                    index,
                    renderer.add_prepared(&mesh?, self.materials[model.primitives[index].material])?,
                );
            }
        }
        for placed in &model.placements {
            let mut instance = Instance::new(self.meshes[&placed.primitive], placed.transform);
            (instance.never_cull, instance.use_proxies) = (placed.never_cull, generates(placed));
            self.instances.push(renderer.add_instance(instance)?);
        }
        for (index, placed) in model.placements.iter().enumerate() {
            owners.entry(placed.node).and_modify(|placements| placements.push(index));
        }

        for mark in authored {
            let same = |&&index: &&usize| model.placements[index].transform == mark.transform;
            let anchor = owners[&mark.node]
                .iter()
                .find(same)
                .map_or(Anchor::World(mark.transform), |&index| self.instances[index].into());
            let occluder = self.occluder(model, renderer, mark.shape)?;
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
        Ok(())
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

    /// Starts using a bake of the same model. [`bake::verify`](crate::bake::verify) says whether it is.
    ///
    /// The model may since have been moved as a whole, but not turned.
    ///
    /// # Errors
    /// If the bake has another number of instances, or one of them has been removed or moved apart from the rest.
    pub fn set_bake(&self, model: &Model, renderer: &mut Renderer, bake: Arc<Bake>) -> Result<(), Error> {
        // Rounding to the file's coordinates moves walls by more than the bake allowed for.
        let holds = bake.shifted.is_none() || model.shift().is_some();
        if !holds {
            log::warn!("the bake hides nothing unless its scene is loaded with `LoadOptions::near_origin`");
        }
        let bake = match bake.viewed_from == model.origin {
            true => bake,
            false => Arc::new(Arc::unwrap_or_clone(bake).relative_to(model.origin)),
        };
        let pairs = model.placements.iter().zip(&self.instances);
        let mut offset = None;
        for (placed, &id) in pairs.clone().filter(|(placed, _)| !placed.moves) {
            let (then, now) = (placed.transform, renderer.culler().transform(id)?);
            let step = now.translation - then.translation;
            // Each step is rounded to the size of the coordinates that it came from.
            let rounding = (now.translation.abs() + then.translation.abs()) * 4.0 * f32::EPSILON;
            let (first, first_rounding) = *offset.get_or_insert((step, rounding));
            if now.matrix3 != then.matrix3 || (step - first).abs().cmpgt(rounding + first_rounding).any() {
                return Err(Error::Invalid(format!(
                    "node {} has moved apart from the rest, so the bake may hide too much",
                    placed.node
                )));
            }
        }
        let still = pairs.map(|(placed, &id)| (holds && !placed.moves).then_some(id));
        renderer.culler_mut().set_bake_at(
            bake,
            still,
            offset.map_or(glam::Vec3::ZERO, |(step, _)| step.into()),
        )
    }

    /// Takes the model out of its renderer, except for what the host has since removed or still uses.
    pub fn remove(self, renderer: &mut Renderer) {
        let culler = renderer.culler_mut();
        self.portals.into_iter().for_each(|id| _ = culler.remove_portal(id));
        self.rooms.into_iter().for_each(|id| _ = culler.remove_room(id));
        self.occluders.into_iter().flatten().for_each(|id| _ = culler.remove_occluder(id));
        sorted(self.proxy_shapes).for_each(|id| _ = culler.remove_shape(id));
        self.instances.into_iter().for_each(|id| _ = renderer.remove_instance(id));
        sorted(self.meshes).for_each(|id| _ = renderer.remove_mesh(id));
        self.materials.into_iter().for_each(|id| _ = renderer.remove_material(id));
    }
}

/// The order of removal decides which slots are reused, and so the order of later draws.
fn sorted<T: Ord>(handles: HashMap<usize, T>) -> impl Iterator<Item = T> {
    handles.into_values().collect::<std::collections::BTreeSet<_>>().into_iter()
}
