//! A model's opaque, rigid geometry, indexed for questions about small parts of it.

use std::sync::OnceLock;

use glam::{DAffine3, DVec3, Vec3};

use crate::core::bounds::Aabb;
use crate::core::topology::Topology;
use crate::core::tree::Tree;
use crate::model::{Model, Primitive};
use crate::render::materials::material::Material;

/// One primitive's triangles.
#[derive(Debug)]
pub(super) struct SolidMesh {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    bounds: Aabb,
    pub double_sided: bool,
    /// It faces every way equally, as a mesh with no holes does.
    pub closed: bool,
    /// Built on first use, since most meshes are nowhere near an occluder's surface.
    tree: OnceLock<Tree>,
}

#[derive(Debug)]
pub(super) struct Instance {
    pub node: u32,
    mesh: usize,
    pub bounds: Aabb,
    pub world_from_local: DAffine3,
    pub local_from_world: DAffine3,
}

#[derive(Debug)]
pub(super) struct Solids {
    meshes: Vec<Option<SolidMesh>>,
    /// In order of node.
    pub instances: Vec<Instance>,
    pub tree: Tree,
}

/// The triangles of a primitive whose corners all exist and are finite.
pub(super) fn usable_triangles(primitive: &Primitive) -> impl Iterator<Item = [u32; 3]> {
    let mesh = &primitive.mesh;
    let indices = if mesh.topology == Topology::Triangles { &mesh.indices[..] } else { &[] };
    let usable = |&index: &u32| mesh.positions.get(index as usize).is_some_and(|at| at.is_finite());
    indices.as_chunks::<3>().0.iter().copied().filter(move |corners| corners.iter().all(usable))
}

impl SolidMesh {
    fn new(primitive: &Primitive, material: &Material) -> Option<Self> {
        if primitive.deforms || !material.is_solid() {
            return None;
        }
        let mut mesh = Self {
            positions: primitive.mesh.positions.clone(),
            triangles: usable_triangles(primitive).collect(),
            bounds: Aabb::EMPTY,
            double_sided: material.double_sided,
            closed: false,
            tree: OnceLock::new(),
        };
        let (mut facing, mut area) = (DVec3::ZERO, 0.0);
        for triangle in 0..mesh.triangles.len() {
            let corners = mesh.corners(triangle);
            let [a, b, c] = corners.map(Vec3::as_dvec3);
            let normal = (b - a).cross(c - a);
            (facing, area) = (facing + normal, area + normal.length());
            mesh.bounds = mesh.bounds.union(Aabb::from_points(corners));
        }
        mesh.closed = facing.length() < area * 1e-6;
        (area > 0.0).then_some(mesh)
    }

    fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|index| self.positions[index as usize])
    }

    /// Visits every triangle whose bounds `wanted` accepts.
    pub fn visit(&self, wanted: impl Fn(Aabb) -> bool, mut visit: impl FnMut([DVec3; 3])) {
        if wanted(self.bounds) {
            let boxes = (0..self.triangles.len()).map(|triangle| Aabb::from_points(self.corners(triangle)));
            let tree = self.tree.get_or_init(|| Tree::in_order(boxes));
            tree.visit(wanted, |triangle| visit(self.corners(triangle).map(Vec3::as_dvec3)));
        }
    }
}

impl Solids {
    /// Leaves out whatever could not be drawn.
    pub fn new(model: &Model) -> Self {
        let meshes: Vec<Option<SolidMesh>> = (model.primitives.iter())
            .map(|primitive| SolidMesh::new(primitive, model.materials.get(primitive.material)?))
            .collect();
        let instances = model.placements.iter().filter_map(|placed| {
            let bounds = meshes.get(placed.primitive)?.as_ref()?.bounds.transformed(placed.transform).aabb();
            let far = bounds.min.abs().max(bounds.max.abs()).max(placed.transform.translation.abs().into());
            let world_from_local = placed.transform.as_daffine3();
            let instance = Instance {
                node: placed.node,
                mesh: placed.primitive,
                bounds: bounds.grown(far.max_element() * 8.0 * f32::EPSILON),
                world_from_local,
                local_from_world: world_from_local.inverse(),
            };
            (instance.local_from_world.is_finite() && far.is_finite()).then_some(instance)
        });
        let mut instances: Vec<Instance> = instances.collect();
        instances.sort_by_key(|instance| instance.node);
        Self { tree: Tree::in_order(instances.iter().map(|instance| instance.bounds)), meshes, instances }
    }

    pub fn of_node(&self, node: u32) -> &[Instance] {
        let from = &self.instances[self.instances.partition_point(|instance| instance.node < node)..];
        &from[..from.partition_point(|instance| instance.node == node)]
    }

    pub fn mesh(&self, instance: &Instance) -> &SolidMesh {
        self.meshes[instance.mesh].as_ref().expect("only meshes that exist are placed")
    }
}
