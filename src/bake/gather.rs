//! Takes from a model what a bake works on: targets to hide, and occluders to hide them behind.

use std::cell::OnceCell;
use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use super::fuse::fuse;
use super::occluder::{Convex, Occluder, area_vector};
use super::options::BakeOptions;
use super::polygons::convex_polygons;
use super::portals::Interior;
use crate::core::bounds::{Aabb, Obb, mirrors};
use crate::core::cells::error::BakeError;
use crate::core::cells::grid::Grid;
use crate::core::proxy::ProxyMesh;
use crate::core::rooms::block::Block;
use crate::core::topology::Topology;
use crate::core::tree::Tree;
use crate::model::{Model, OccluderShape, Placement};

/// The triangles in a generated proxy. A bake can afford more than a frame.
const BUDGET: usize = 16 * ProxyMesh::DEFAULT_BUDGET;

pub(super) struct Scene {
    /// The instances that can be hidden. A rank in its order is a rank in the bake's.
    pub targets: Tree,
    /// The instances that are in every set. They come last in the bake's order.
    pub constant: Vec<u32>,
    pub occluders: Vec<Occluder>,
    pub occluder_tree: Tree,
    pub interior: Option<Interior>,
    pub cell_size: f32,
    /// How close a camera may come to an occluder and still use the table. From an occluder's very
    /// surface, sight would run along it without end.
    pub clearance: f32,
}

pub(super) fn check_indices(model: &Model) -> Result<(), BakeError> {
    let check = |owner: &str, at: usize, what: &str, index: usize, len: usize| {
        let message = || format!("{owner} {at} refers to {what} {index}, but there are {len}");
        (index < len).then_some(()).ok_or_else(|| BakeError::Invalid(message()))
    };
    for (at, primitive) in model.primitives.iter().enumerate() {
        check("primitive", at, "material", primitive.material, model.materials.len())?;
    }
    for (at, placed) in model.placements.iter().enumerate() {
        check("instance", at, "primitive", placed.primitive, model.primitives.len())?;
    }
    for (at, occluder) in model.occluders.iter().enumerate() {
        if let OccluderShape::Mesh(index) | OccluderShape::Only(index) = occluder.shape {
            check("occluder", at, "primitive", index, model.primitives.len())?;
        }
    }
    Ok(())
}

impl Scene {
    /// The model's indices must have passed [`check_indices`].
    pub fn new(model: &Model, options: &BakeOptions, grid: &Grid) -> Self {
        let local: Vec<Aabb> = model.primitives.iter().map(|primitive| primitive.mesh.bounds()).collect();
        let bounds: Vec<Obb> =
            model.placements.iter().map(|p| local[p.primitive].transformed(p.transform)).collect();
        let (mut targets, mut constant) = (Vec::new(), Vec::new());
        for (index, (placed, bounds)) in (0..).zip(model.placements.iter().zip(&bounds)) {
            let finite = bounds.corners().iter().all(|corner| corner.is_finite());
            if finite && can_hide(model, placed) {
                targets.push((index, Block::from(bounds.aabb()).aabb()));
            } else {
                constant.push(index);
            }
        }
        let targets = Tree::new(targets);

        let clearance = grid.cell_size / 128.0;
        let least_area = (grid.cell_size / 16.0).powi(2);
        let mut gatherer = Gatherer::new(model, least_area);
        if options.authored_proxies {
            gatherer.add_authored(&bounds, clearance);
        }
        if options.generated_proxies {
            gatherer.add_generated(options.authored_proxies);
        }
        let mut occluders = fuse(gatherer.occluders);
        // Small boxes stay, because a camera in one must skip the table.
        occluders
            .retain(|found| matches!(found.convex, Convex::Box { .. }) || found.area() >= 2.0 * least_area);
        let reach = |occluder: &Occluder| occluder.solid().unwrap_or(occluder.block).aabb();
        let occluder_tree = Tree::in_order(occluders.iter().map(reach));
        let interior = Interior::new(model, targets.order.iter().map(|&index| bounds[index as usize]));
        Self { targets, constant, occluders, occluder_tree, interior, cell_size: grid.cell_size, clearance }
    }
}

/// Whether the instance stays within its bounds and behind what is in front of it. Lines and points
/// are a pixel wide at any distance, so they do not.
fn can_hide(model: &Model, placed: &Placement) -> bool {
    let primitive = &model.primitives[placed.primitive];
    let bounded = !placed.moves && !primitive.deforms && primitive.mesh.topology == Topology::Triangles;
    bounded && !placed.never_cull && model.materials[primitive.material].depth_test
}

/// Convex polygons in a mesh's own space with their areas, largest first.
type Polygons = Vec<(f32, Vec<Vec3>)>;

struct Gatherer<'a> {
    model: &'a Model,
    least_area: f32,
    /// For each primitive, its generated proxy and its whole mesh as a proxy.
    polygons: Vec<[OnceCell<Polygons>; 2]>,
    occluders: Vec<Occluder>,
}

impl<'a> Gatherer<'a> {
    fn new(model: &'a Model, least_area: f32) -> Self {
        Self {
            model,
            least_area,
            polygons: vec![Default::default(); model.primitives.len()],
            occluders: Vec::new(),
        }
    }

    fn add_authored(&mut self, bounds: &[Obb], clearance: f32) {
        let mut drawn: HashMap<u32, Vec<Obb>> =
            self.model.occluders.iter().map(|mark| (mark.node, Vec::new())).collect();
        for (placed, &bounds) in self.model.placements.iter().zip(bounds) {
            drawn.entry(placed.node).and_modify(|all| all.push(bounds));
        }
        for mark in self.model.occluders.iter().filter(|mark| !mark.moves && mark.transform.is_finite()) {
            match mark.shape {
                OccluderShape::Box(half_extents) => {
                    let Some(block) = Block::new(Obb::on_owner(mark.transform, half_extents)) else {
                        continue;
                    };
                    let own = Aabb::new(-block.half, block.half);
                    let parts = drawn[&mark.node].iter().map(|&part| block.local_bounds(part));
                    let all = parts.filter(|part| part.intersects(own)).fold(own, Aabb::union);
                    let slight = own.grown(clearance / 2.0);
                    let shell = (slight.union(all) != slight).then(|| block.with_local_bounds(all));
                    self.occluders.push(Occluder { block, convex: Convex::Box { shell } });
                }
                OccluderShape::Mesh(primitive) if !self.is_solid(primitive) => {}
                OccluderShape::Mesh(primitive) | OccluderShape::Only(primitive) => {
                    self.add_mesh(primitive, mark.transform, true)
                }
            }
        }
    }

    fn add_generated(&mut self, unless_authored: bool) {
        let marks = self.model.occluders.iter().filter(|mark| unless_authored || mark.moves);
        let mut marked: Vec<u32> = marks.map(|mark| mark.node).collect();
        marked.sort_unstable();
        for placed in self.model.placements.iter().filter(|placed| placed.may_occlude && !placed.moves) {
            if self.is_solid(placed.primitive) && marked.binary_search(&placed.node).is_err() {
                self.add_mesh(placed.primitive, placed.transform, false);
            }
        }
    }

    fn is_solid(&self, primitive: usize) -> bool {
        self.model.materials[self.model.primitives[primitive].material].is_solid()
    }

    fn add_mesh(&mut self, index: usize, transform: Affine3A, authored: bool) {
        let primitive = &self.model.primitives[index];
        let (mesh, double_sided) = (&primitive.mesh, self.model.materials[primitive.material].double_sided);
        let (Ok(mirrored), false, Topology::Triangles) =
            (mirrors(transform), primitive.deforms, mesh.topology)
        else {
            return;
        };
        let polygons = self.polygons[index][usize::from(authored)].get_or_init(|| {
            let proxy = if authored {
                ProxyMesh::new(mesh.positions.clone(), mesh.indices.clone(), double_sided).ok()
            } else {
                ProxyMesh::generate(&mesh.positions, &mesh.indices, double_sided, BUDGET)
            };
            let polygons = proxy.iter().flat_map(convex_polygons);
            let mut polygons: Polygons =
                polygons.map(|corners| (area_vector(&corners).length(), corners)).collect();
            polygons.sort_by(|a, b| b.0.total_cmp(&a.0));
            polygons
        });
        let stretch =
            [0, 1, 2].map(|k| transform.matrix3.col(k).length_squared()).into_iter().fold(0.0, f32::max);
        for (_, corners) in polygons.iter().take_while(|(area, _)| area * stretch >= self.least_area) {
            let to_world =
                |corner: &Vec3| transform.as_daffine3().transform_point3(corner.as_dvec3()).as_vec3();
            let mut corners: Vec<Vec3> = corners.iter().map(to_world).collect();
            if mirrored {
                corners.reverse();
            }
            let occluder = Occluder::polygon(corners, double_sided);
            self.occluders.extend(occluder.filter(|occluder| occluder.area() >= self.least_area));
        }
    }
}
