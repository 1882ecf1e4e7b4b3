//! From a document to a [`Model`]: count, then read the meshes, then place them.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Affine3A, DAffine3, DVec3, Vec3};

use super::buffers::Buffers;
use super::error::{At, Result, Warnings, refuse};
use super::hierarchy::{Hierarchy, Visit, usable};
use super::limits::{Budget, INDICES, INSTANCES, POSES, VERTICES, reserved};
use super::markup::{Markup, MarkupReader, Occluder};
use super::meshes::{MeshReader, MeshUse};
use super::origin::Shift;
use super::pixels::Deferred;
use super::schema::{Document, Node, objects};
use super::{instancing, primitive, switched_off};
use crate::bake::fingerprint;
use crate::core::bounds::{Aabb, Obb};
use crate::core::topology::Topology;
use crate::model::{
    CameraMark, Model, OccluderMark, OccluderShape, Placement, PortalMark, Pose, RoomMark, Rounded,
};

/// A model that lacks only its deferred images and its warnings.
pub(super) struct Built {
    pub model: Model,
    pub warnings: Warnings,
    pub deferred: Vec<Deferred>,
}

impl Built {
    pub fn finish(mut self) -> Model {
        self.model.warnings = self.warnings.finish();
        if let count @ 1.. = self.model.primitives.iter().filter(|primitive| primitive.deforms).count() {
            self.model.warnings.push(format!(
                "skinned or morphed primitives ({count}) are shown at rest and never become proxies"
            ));
        }
        self.model
    }
}

/// Images that lie inside `file` are deferred. `progress` hears of the share done, from 0 to 1.
pub(super) fn build(
    buffers: &Buffers<'_>,
    file: Option<&[u8]>,
    near_origin: bool,
    progress: &mut dyn FnMut(f32),
) -> Result<Built> {
    let document = buffers.document;
    let hierarchy = Hierarchy::new(document)?;
    let mut markups = MarkupReader::new(document);
    let census = Census::take(document, &hierarchy, &mut markups)?;

    let (mut model, mut warnings) = (Model::default(), Warnings::default());
    if let (Some(scene), count @ 2..) = (hierarchy.scene, document.scenes.len()) {
        warnings.push(format_args!("the file has {count} scenes; its default, scenes[{scene}], is shown"));
    }
    let mut reader = MeshReader::new(buffers, file, census.meshes.keys().copied())?;
    let (mut meshes, mut done) = (BTreeMap::new(), 0);
    for (&used, &indices) in &census.meshes {
        progress(0.1 + 0.8 * (done as f64 / census.indices.max(1) as f64) as f32);
        let first = model.primitives.len();
        reader.read(used, &mut model, &mut warnings)?;
        let bounds = model.primitives[first..].iter().map(|p| p.mesh.bounds()).fold(Aabb::EMPTY, Aabb::union);
        meshes.insert(used, (first..model.primitives.len(), bounds));
        done += indices;
    }
    progress(0.9);

    model.placements = reserved(census.instances)?;
    let mut placer = Placer { buffers, meshes, model, shift: Shift::default(), gaps: Vec::new(), warnings };
    placer.place(&hierarchy, &mut markups)?;
    if near_origin && let Some(shift) = Shift::choose(&placer.model, &hierarchy)? {
        placer.place_again(shift, &hierarchy, &mut markups)?;
    }

    let Placer { mut model, warnings, .. } = placer;
    model.tour = hierarchy.scene.map_or(Ok(Vec::new()), |scene| tour(document, scene, model.origin))?;
    Ok(Built { model, warnings, deferred: reader.textures.deferred })
}

/// What the scene will come to, found from counts alone and held to the limits.
struct Census {
    /// The meshes in use, with how many indices each has.
    meshes: BTreeMap<MeshUse, u64>,
    indices: u64,
    instances: u64,
}

impl Census {
    fn take(
        document: &Document<'_>,
        hierarchy: &Hierarchy<'_>,
        markups: &mut MarkupReader<'_>,
    ) -> Result<Self> {
        let [instances, vertices, indices] = [INSTANCES, VERTICES, INDICES].map(Budget::new);
        let mut meshes = BTreeMap::new();
        hierarchy.walk(|Visit { node, .. }| {
            let Some(used) = mesh_use(node, markups.of(node)?) else { return Ok(()) };
            meshes.insert(used, 0);
            let copies =
                instancing::of(node).map_or(Ok(1), |attributes| instancing::count(attributes, document))?;
            instances.spend(copies * document.meshes[used.mesh].primitives.len().max(1) as u64)
        })?;
        for (used, total) in &mut meshes {
            for (index, source) in document.meshes[used.mesh].primitives.iter().enumerate() {
                let location = format_args!("meshes[{}].primitives[{index}]", used.mesh);
                let size = primitive::size(source, document).at(location)?;
                vertices.spend(size.0).and(indices.spend(size.1)).at(location)?;
                *total += size.1;
            }
        }
        Ok(Self { meshes, indices: indices.spent(), instances: instances.spent() })
    }
}

fn mesh_use(node: &Node<'_>, markup: Markup) -> Option<MeshUse> {
    Some(MeshUse { mesh: node.mesh?.index(), depth_test: markup.depth_test.unwrap_or(true) })
}

struct Placer<'a> {
    buffers: &'a Buffers<'a>,
    /// Each mesh's primitives in the model, and the box round them.
    meshes: BTreeMap<MeshUse, (Range<usize>, Aabb)>,
    model: Model,
    shift: Shift,
    /// Where the walls and portals that are switched off would be.
    gaps: Vec<Obb>,
    warnings: Warnings,
}

impl Placer<'_> {
    fn place(&mut self, hierarchy: &Hierarchy<'_>, markups: &mut MarkupReader<'_>) -> Result<()> {
        let mut names = Vec::new();
        hierarchy.walk(|mut visit| {
            let name = visit.node.name.as_deref().filter(|name| !name.is_empty());
            names.extend(name.map(|name| (visit.index, name.into())));
            visit.world.translation -= self.shift.origin;
            visit.switched_on.translation -= self.shift.origin;
            self.node(visit, markups.of(visit.node)?)
        })?;
        self.model.names = names.into_iter().collect();
        for node in switched_off::remove_open_rooms(&mut self.model.rooms, &std::mem::take(&mut self.gaps)) {
            self.warnings.push(format_args!(
                "nodes[{node}]: the room is ignored, because one of its walls or portals is scaled to zero"
            ));
        }
        Ok(())
    }

    /// Replaces what was placed in the file's coordinates, from which the shift was chosen.
    fn place_again(
        &mut self,
        shift: Shift,
        hierarchy: &Hierarchy<'_>,
        markups: &mut MarkupReader<'_>,
    ) -> Result<()> {
        let (rounded, model) = (fingerprint::of(&self.model), &mut self.model);
        shift.move_vertices(model);
        model.placements.clear();
        (model.occluders, model.rooms, model.portals, model.cameras) = Default::default();
        (model.origin, self.shift) = (shift.origin, shift);
        let told = std::mem::take(&mut self.warnings);
        self.place(hierarchy, markups)?;
        self.warnings = told;
        self.model.rounded = Some(Rounded { fingerprint: rounded, of: fingerprint::of(&self.model) });
        Ok(())
    }

    fn node(&mut self, visit: Visit<'_>, written: Markup) -> Result<()> {
        let markup = switched_off::in_force(written, visit.world.matrix3);
        let mesh = mesh_use(visit.node, markup).map(|used| self.meshes[&used].1);
        self.gaps.extend(switched_off::gaps(written, markup, visit.switched_on.as_affine3a(), mesh));
        let Visit { index: node, moves, .. } = visit;
        let transform = usable(visit.world)?;
        if let Some(key) = markup.misspelt {
            self.warnings.push(format_args!("{visit}: a key in its extras is ignored; spell it \"{key}\""));
        }
        if let Some(Occluder::Box(half_extents)) = markup.occluder {
            self.model.occluders.push(OccluderMark {
                node,
                transform,
                shape: OccluderShape::Box(half_extents),
                moves,
            });
        }
        self.model.rooms.extend(markup.room.map(|half_extents| RoomMark {
            node,
            transform,
            half_extents,
            moves,
        }));
        self.model.portals.extend(markup.portal.map(|half_extents| PortalMark {
            node,
            transform,
            half_extents,
            moves,
        }));
        if let Some(camera) = visit.node.camera {
            let lens = camera.of(&self.buffers.document.cameras, "cameras")?.perspective.as_ref();
            let fov_y = lens.map(|lens| lens.yfov).filter(|&fov| fov > 0.0 && fov < std::f32::consts::PI);
            self.model.cameras.extend(pose(transform).map(|pose| CameraMark { node, pose, fov_y }));
        }

        let authored = self.model.occluders.len();
        if let Some(used) = mesh_use(visit.node, markup) {
            match instancing::of(visit.node) {
                None => self.add_placements(visit, markup, used, visit.world)?,
                Some(attributes) => {
                    for (copy, local) in instancing::transforms(attributes, self.buffers)?.enumerate() {
                        let placed = self.add_placements(visit, markup, used, visit.world * local);
                        placed.at(format_args!("instance {copy}"))?;
                    }
                }
            }
        }
        if matches!(markup.occluder, Some(Occluder::Mesh | Occluder::Only))
            && !markup.has_no_area
            && self.model.occluders.len() == authored
        {
            self.warnings
                .push(format_args!("{visit}: it is marked as an occluder, but has no rigid triangles"));
        }
        Ok(())
    }

    fn add_placements(
        &mut self,
        visit: Visit<'_>,
        markup: Markup,
        used: MeshUse,
        world: DAffine3,
    ) -> Result<()> {
        let (Visit { index: node, moves, .. }, transform) = (visit, usable(world)?);
        let (primitives, bounds) = self.meshes[&used].clone();
        if !primitives.is_empty() && bounds.transformed(transform).aabb().validate().is_err() {
            refuse!("its vertices are not finite once transformed");
        }
        let occluder = markup.occluder.unwrap_or_default();
        for primitive in primitives {
            let source = &self.model.primitives[primitive];
            let about = |pivot: Vec3| usable(world * DAffine3::from_translation(pivot.into()));
            let transform = self.shift.pivot(primitive).map_or(Ok(transform), about)?;
            let shape = match occluder {
                _ if markup.has_no_area || source.deforms || source.mesh.topology != Topology::Triangles => {
                    None
                }
                Occluder::Mesh => Some(OccluderShape::Mesh(primitive)),
                Occluder::Only => Some(OccluderShape::Only(primitive)),
                _ => None,
            };
            self.model.occluders.extend(shape.map(|shape| OccluderMark { node, transform, shape, moves }));
            if occluder != Occluder::Only {
                let (never_cull, may_occlude) =
                    (markup.never_cull == Some(true), occluder != Occluder::Never);
                self.model.placements.push(Placement {
                    node,
                    primitive,
                    transform,
                    never_cull,
                    may_occlude,
                    moves,
                });
            }
        }
        Ok(())
    }
}

/// A glTF camera looks along its -Z. Far from the origin the target moves out, or rounding it would
/// turn the view.
fn pose(transform: Affine3A) -> Option<Pose> {
    let eye = Vec3::from(transform.translation);
    let forward = (-transform.z_axis.as_dvec3()).normalize_or(DVec3::NEG_Z).as_vec3();
    let target = eye + forward * (eye.abs().max_element() / 100.0).max(1.0);
    target.is_finite().then_some(Pose { eye, target })
}

objects! {
    struct SceneExtras { occlux_tour: Vec<[f32; 6]> }
    struct DistantExtras { occlux_tour: Vec<[f64; 6]> }
}

fn tour(document: &Document<'_>, scene: usize, origin: DVec3) -> Result<Vec<Pose>> {
    let Some(extras) = document.scenes[scene].extras.filter(|extras| extras.get().starts_with('{')) else {
        return Ok(Vec::new());
    };
    let read = || {
        let near = |pose: [f64; 6]| std::array::from_fn(|k| (pose[k] - origin[k % 3]) as f32);
        let poses = if origin == DVec3::ZERO {
            serde_json::from_str(extras.get()).map(|SceneExtras { occlux_tour }| occlux_tour)
        } else {
            serde_json::from_str(extras.get())
                .map(|DistantExtras { occlux_tour }| occlux_tour.into_iter().map(near).collect())
        };
        let poses = poses.map_err(super::error::Fault::invalid)?;
        POSES.check(poses.len() as u64)?;
        poses.into_iter().map(super::path::pose).collect::<Result<_>>()
    };
    read().at(format_args!("scenes[{scene}].extras.occluxTour"))
}
