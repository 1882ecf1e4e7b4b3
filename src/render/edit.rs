//! Materials, meshes and instances coming and going.

use glam::Affine3A;

use super::vertices::Span;
use super::{Renderer, bins};
use crate::core::bounds::Aabb;
use crate::core::error::Error;
use crate::core::proxy::ProxyMesh;
use crate::core::proxy::split::split_mesh;
use crate::core::slots::handle;
use crate::cull::shape::{Draw, Instance, InstanceId, Shape, ShapeId};
use crate::render::material::Material;
use crate::render::mesh::{Mesh, Topology};

handle! {
    /// Names a [`Material`] in a renderer.
    MaterialId;
    /// Names a mesh with its material, or a group of levels of detail, in a renderer.
    MeshId;
}

/// How a mesh is prepared for culling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshOptions {
    /// The most triangles in the generated proxy of each part, or 0 for no proxies. Only opaque
    /// meshes get them.
    pub proxy_budget: usize,
    /// A mesh with more triangles than this is split into compact parts that are culled apart.
    pub part_triangles: usize,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { proxy_budget: ProxyMesh::DEFAULT_BUDGET, part_triangles: 4096 }
    }
}

pub(super) struct StoredMesh {
    template: Shape,
    /// `None` if it has a sorted surface, since each instance then needs a shape of its own.
    shape: Option<ShapeId>,
    span: Span,
    material: Option<u32>,
    /// The meshes that are its levels, and how many groups have it as one.
    levels: Vec<u32>,
    users: u32,
}

/// Each of these takes effect from the next [`Renderer::render`]. One that returns an error changes nothing.
impl Renderer {
    /// Adds a material.
    ///
    /// # Errors
    /// If a number is not finite, or its image's bytes do not match its size.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId, Error> {
        if self.materials.stored.next_slot() >= bins::MAX_MATERIALS {
            let limit = bins::MAX_MATERIALS.into();
            return Err(Error::Limit { what: "the table of materials", needed: limit + 1, limit });
        }
        self.materials.add(&self.device, &self.queue, material).map(MaterialId)
    }

    /// Removes a material.
    ///
    /// # Errors
    /// If the handle is stale, or a mesh still uses it.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<(), Error> {
        self.materials.remove(id.0)
    }

    /// Adds a mesh, splitting it if it is large and generating proxies for it.
    ///
    /// # Errors
    /// If the material is stale, an index is out of range, a position is not finite, or the device
    /// has no room.
    pub fn add_mesh(&mut self, mesh: &Mesh, material: MaterialId) -> Result<MeshId, Error> {
        self.add_mesh_with(mesh, material, MeshOptions::default())
    }

    /// Adds a mesh, prepared as the options say.
    ///
    /// # Errors
    /// As for [`Self::add_mesh`].
    pub fn add_mesh_with(
        &mut self,
        mesh: &Mesh,
        material: MaterialId,
        options: MeshOptions,
    ) -> Result<MeshId, Error> {
        let stored = self.materials.stored.get(material.0)?;
        let (style, is_triangles) = (stored.style, mesh.topology == Topology::Triangles);
        mesh.validate()?;

        let mut indices = mesh.indices.clone();
        // Splitting reorders triangles, which would show in a surface that blends over itself.
        let ranges = if mesh.triangles() > options.part_triangles.max(1) && !style.is_sorted() {
            split_mesh(&mesh.positions, &mut indices, options.part_triangles.max(1))
        } else {
            std::iter::once(0..indices.len() as u32).collect()
        };
        let parts = ranges.into_iter().map(|range| {
            let own = &indices[range.start as usize..range.end as usize];
            let mut draw = Draw::new(range).in_bin(bins::of(material.0.slot, style, mesh.topology));
            (draw.triangles, draw.never_cull) = (draw.triangles * u32::from(is_triangles), !style.depth_test);
            let part =
                Shape::new(Aabb::from_points(own.iter().map(|&index| mesh.positions[index as usize])), draw);
            let occludes = stored.solid && is_triangles && options.proxy_budget > 0;
            let proxy = occludes
                .then(|| ProxyMesh::generate(&mesh.positions, own, style.double_sided, options.proxy_budget));
            proxy.flatten().into_iter().fold(part, Shape::with_proxy)
        });
        let shape = Shape::from_parts(parts);

        let span = self.vertices.add(mesh, indices)?;
        let first = span.indices.start;
        let template =
            shape.map_draws(|draw| draw.indices = first + draw.indices.start..first + draw.indices.end);
        let shape = (!style.is_sorted()).then(|| self.culler.add_shape(&template)).transpose();
        let shape = shape.inspect_err(|_| self.vertices.remove(span.clone()))?;
        self.materials.stored[material.0.slot].users += 1;
        let material = Some(material.0.slot);
        Ok(MeshId(self.meshes.insert(StoredMesh {
            template,
            shape,
            span,
            material,
            levels: Vec::new(),
            users: 0,
        })))
    }

    /// Groups meshes as levels of detail, which the GPU chooses between the same way in every mode.
    /// The sizes are as for [`Shape::from_levels`].
    ///
    /// # Errors
    /// If there are none, one is stale or is itself a group, or the sizes do not fall.
    pub fn add_levels(&mut self, levels: &[(MeshId, f32)]) -> Result<MeshId, Error> {
        let meshes = levels.iter().map(|(id, _)| self.meshes.get(id.0)).collect::<Result<Vec<_>, _>>()?;
        let template = Shape::from_levels(
            meshes.iter().zip(levels).map(|(mesh, level)| (mesh.template.clone(), level.1)),
        )?;
        let is_sorted = meshes.iter().any(|mesh| mesh.shape.is_none());
        let shape = (!is_sorted).then(|| self.culler.add_shape(&template)).transpose()?;
        let levels: Vec<_> = levels.iter().map(|(id, _)| id.0.slot).collect();
        levels.iter().for_each(|&level| self.meshes[level].users += 1);
        self.level_groups += 1;
        Ok(MeshId(self.meshes.insert(StoredMesh {
            template,
            shape,
            span: Span::default(),
            material: None,
            levels,
            users: 0,
        })))
    }

    /// Removes a mesh or a group of levels.
    ///
    /// # Errors
    /// If the handle is stale, or an instance or group still uses it.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<(), Error> {
        let mesh = self.meshes.get(id.0)?;
        let sorted = if mesh.shape.is_none() { self.sorted.instances_of(id.0.slot) } else { Vec::new() };
        if mesh.users > 0 || sorted.iter().any(|&instance| self.culler.transform(instance).is_ok()) {
            return Err(Error::InUse("mesh"));
        }
        if let Some(shape) = mesh.shape {
            self.culler.remove_shape(shape).map_err(|_| Error::InUse("mesh"))?;
        }
        sorted.into_iter().try_for_each(|instance| self.sorted.forget(&mut self.culler, instance))?;
        let mesh = self.meshes.remove(id.0.slot);
        self.vertices.remove(mesh.span);
        self.level_groups -= u32::from(!mesh.levels.is_empty());
        mesh.material.into_iter().for_each(|material| self.materials.stored[material].users -= 1);
        mesh.levels.into_iter().for_each(|level| self.meshes[level].users -= 1);
        Ok(())
    }

    /// Adds an instance of a mesh.
    ///
    /// # Errors
    /// If the mesh is stale, the transform is singular or not finite, or the device has no room.
    pub fn add_instance(&mut self, instance: Instance<MeshId>) -> Result<InstanceId, Error> {
        let Instance { of, world_from_local, never_cull, use_proxies } = instance;
        let of_shape = |of| Instance { of, world_from_local, never_cull, use_proxies };
        let mesh = self.meshes.get(of.0)?;
        match mesh.shape {
            Some(shape) => self.culler.add_instance(of_shape(shape)),
            None => self.sorted.add(&mut self.culler, &self.materials, of.0.slot, &mesh.template, of_shape),
        }
    }

    /// Removes an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<(), Error> {
        self.culler.remove_instance(id)?;
        self.sorted.forget(&mut self.culler, id)
    }

    /// Moves an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale, or the transform is singular or not finite.
    pub fn set_transform(&mut self, id: InstanceId, world_from_local: Affine3A) -> Result<(), Error> {
        self.culler.set_transform(id, world_from_local)
    }

    /// Hides or shows an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_hidden(&mut self, id: InstanceId, hidden: bool) -> Result<(), Error> {
        self.culler.set_hidden(id, hidden)
    }
}
