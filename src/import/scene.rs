//! From a document to a [`Model`]: count, then read the meshes, then place them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, Vec4};

use super::buffers::Buffers;
use super::census::Census;
use super::error::{At, Fault, Result, Warnings, refuse};
use super::hierarchy::{Hierarchy, Visit, usable};
use super::limits::{ensure_memory, reserved};
use super::markup::MarkupReader;
use super::meshes::{MeshReader, MeshUse};
use super::origin::Shift;
use super::pixels::Deferred;
use super::rig::RigReader;
use super::{alpha, animation, camera, instancing, lights, loose_rooms, switched_off, up};
use crate::core::bounds::{Aabb, Obb};
use crate::core::topology::Topology;
use crate::markup::{KEYS, Markup, Occluder};
use crate::model::capacity::Capacity;
use crate::model::rig::Rig;
use crate::model::{LightMark, Model, OccluderMark, OccluderShape, Placement, PortalMark, RoomMark};

/// A model that lacks only its deferred images and its warnings.
pub(super) struct Built {
    pub model: Model,
    pub warnings: Warnings,
    pub deferred: Vec<Deferred>,
}

impl Built {
    pub fn finish(mut self) -> Model {
        alpha::simplify(&mut self.model);
        self.model.warnings = self.warnings.finish();
        self.model
    }
}

/// Images that lie inside `file` are deferred. `progress` hears of the share done, from 0 to 1.
pub(super) fn build(
    buffers: &Buffers<'_>,
    file: Option<&[u8]>,
    capacity: Option<Capacity>,
    progress: &mut dyn FnMut(f32),
) -> Result<Built> {
    let document = buffers.document;
    let hierarchy = Hierarchy::new(document)?;
    let mut markups = MarkupReader::new(document);
    let census = Census::take(document, &hierarchy, &mut markups, capacity)?;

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
    model.occluders = reserved(census.occluders)?;
    let mut rig = RigReader::new(buffers, &hierarchy);
    rig.rig.bindings = reserved(census.moving)?;
    // Choosing an origin sorts one number for each instance.
    ensure_memory(census.instances * 8)?;
    let mut placer =
        Placer { buffers, meshes, rig, model, shift: Shift::default(), gaps: Vec::new(), warnings };
    placer.place(&hierarchy, &mut markups)?;
    if let Some(shift) = Shift::choose(&placer.model, &hierarchy)? {
        placer.place_again(shift, &hierarchy, &mut markups)?;
    }

    let Placer { mut model, mut warnings, .. } = placer;
    camera::fit_far_planes(&mut model);
    model.own_up = up::of_tile(&model, document.extensions.rtc.center);
    model.light_unit = lights::unit(&model, document);
    model.clips = animation::read(buffers, &model.rig, &mut warnings)?;
    model.tour =
        hierarchy.scene.map_or(Ok(Vec::new()), |scene| camera::tour(document, scene, model.origin))?;
    Ok(Built { model, warnings, deferred: reader.textures.deferred })
}

struct Placer<'a> {
    buffers: &'a Buffers<'a>,
    /// Each mesh's primitives in the model, and the box round them.
    meshes: BTreeMap<MeshUse, (Range<usize>, Aabb)>,
    rig: RigReader<'a>,
    model: Model,
    shift: Shift,
    /// Where the walls and portals that are switched off would be.
    gaps: Vec<Obb>,
    warnings: Warnings,
}

impl Placer<'_> {
    fn place(&mut self, hierarchy: &Hierarchy<'_>, markups: &mut MarkupReader<'_>) -> Result<()> {
        let (mut bodies, mut parents) = (HashMap::new(), Vec::new());
        let (mut names, mut hidden, mut foreign) = (Vec::new(), Vec::new(), [None; KEYS.len()]);
        hierarchy.walk(|mut visit| {
            let name = visit.node.name.as_deref().filter(|name| !name.is_empty());
            names.extend(name.map(|name| (visit.index, name.into())));
            self.model.extras.extend(visit.node.extras.map(|extras| (visit.index, extras.get().to_owned())));
            parents.extend(
                hierarchy.parent(visit.index).filter(|_| !visit.is_root).map(|above| (visit.index, above)),
            );
            visit.world.translation -= self.shift.origin;
            visit.switched_on.translation -= self.shift.origin;
            let markup = markups.of(visit.node)?;
            for (seen, _) in foreign.iter_mut().zip(markup.foreign).filter(|(_, is_foreign)| *is_foreign) {
                seen.get_or_insert((visit, 0)).1 += 1;
            }
            hidden.extend((!visit.visible && visit.node.mesh.is_some()).then_some(visit));
            bodies.extend(visit.body.map(|body| (visit.index, body)));
            self.node(visit, markup)
        })?;
        for (key, (first, count)) in KEYS.iter().zip(foreign).filter_map(|(key, seen)| Some((key, seen?))) {
            let others = if count > 1 { format!(", here and on {} more", count - 1) } else { String::new() };
            self.warnings.push(format_args!("{first}: extras.{key} is not markup and is ignored{others}"));
        }
        if !self.model.rooms.is_empty() {
            self.gaps.extend(switched_off::hidden_meshes(&hidden, self.buffers)?);
        }
        (self.model.names, self.model.parents) = (names.into_iter().collect(), parents.into_iter().collect());
        for node in switched_off::remove_open_rooms(&mut self.model.rooms, &std::mem::take(&mut self.gaps)) {
            self.warnings.push(format_args!(
                "nodes[{node}]: the room is ignored, because one of its walls or portals is hidden, deformed or scaled to zero"
            ));
        }
        self.finish_rig(hierarchy, &bodies)
    }

    /// Gives the model its rig, and its skinned instances the transforms that their joints are measured from.
    fn finish_rig(&mut self, hierarchy: &Hierarchy<'_>, bodies: &HashMap<u32, u32>) -> Result<()> {
        let Self { model, rig: reader, .. } = self;
        let portals = model.portals.iter().filter(|portal| portal.moves).map(|portal| portal.node);
        let has_motion = !reader.rig.bindings.is_empty() || !bodies.is_empty();
        for node in portals.chain(model.rooms.iter().filter(|_| has_motion).map(|room| room.node)) {
            reader.node(node)?;
        }
        reader.rig.origin = self.shift.origin;
        reader.rig.rest = reader.rig.posture(&[], 0.0);
        // The reader keeps its nodes and skins, in case the scene is placed again.
        let bindings = std::mem::take(&mut reader.rig.bindings);
        let (mut rig, mut joints) = (Rig { bindings, ..reader.rig.clone() }, Vec::new());
        for placed in &mut model.placements {
            let Some(binding) = placed.binding.map(|index| rig.bindings[index as usize]) else { continue };
            if binding.skin.is_some() {
                let transform = rig.place(binding, &rig.rest, &mut joints).map_err(Fault::invalid);
                placed.transform = transform.at(format_args!("nodes[{}]", placed.node))?;
                if !joints.iter().all(|joint| joint.is_finite()) {
                    refuse!("nodes[{}]: the transform of one of its joints is not finite", placed.node);
                }
            }
        }
        if has_motion && !model.rooms.is_empty() {
            let morphs = |node| hierarchy.motion(node).morphs;
            rig.loose_rooms = loose_rooms::find(model, &rig, |node| bodies.get(&node).copied(), morphs);
        }
        model.rig = Arc::new(rig);
        Ok(())
    }

    /// Replaces what was placed in the file's coordinates, from which the shift was chosen.
    fn place_again(
        &mut self,
        shift: Shift,
        hierarchy: &Hierarchy<'_>,
        markups: &mut MarkupReader<'_>,
    ) -> Result<()> {
        let model = &mut self.model;
        shift.move_vertices(model);
        model.placements.clear();
        model.lights.clear();
        model.occluders.clear();
        (model.rooms, model.portals, model.cameras) = Default::default();
        self.rig.rig.bindings = Arc::unwrap_or_clone(std::mem::take(&mut model.rig)).bindings;
        self.rig.rig.bindings.clear();
        (model.origin, model.is_shifted, self.shift) = (shift.origin, true, shift);
        let told = std::mem::take(&mut self.warnings);
        self.place(hierarchy, markups)?;
        self.warnings = told;
        Ok(())
    }

    fn node(&mut self, visit: Visit<'_>, written: Markup) -> Result<()> {
        let markup = switched_off::in_force(written, visit);
        let used = MeshUse::of(visit.node, markup).filter(|_| visit.may_show);
        let mesh = used.map(|used| self.meshes[&used].1);
        self.gaps.extend(switched_off::gaps(written, markup, visit.switched_on.as_affine3a(), mesh));
        let (node, moves) = (visit.index, visit.body.is_some());
        let transform = usable(visit.world)?;
        if let Some(key) = markup.misspelt {
            self.warnings.push(format_args!("{visit}: a key in its extras is ignored; spell it \"{key}\""));
        }
        if visit.deforms && matches!(written.occluder, Some(Occluder::Box(_))) {
            self.warnings.push(format_args!("{visit}: its occluder is ignored, because its mesh deforms"));
        }
        if let Some(Occluder::Box(half_extents)) = markup.occluder {
            self.model.occluders.push(OccluderMark {
                node,
                transform,
                shape: OccluderShape::Box(half_extents),
                moves,
                binding: self.rig.bind(visit, DAffine3::IDENTITY, None, &mut self.warnings)?,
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
        if let Some(light) = lights::of(visit, self.buffers.document, &mut self.warnings) {
            let binding = self.rig.bind(visit, DAffine3::IDENTITY, None, &mut self.warnings)?;
            self.model.lights.push(LightMark { node, transform, light, binding });
        }
        if let Some(index) = visit.node.camera
            && let Some((mark, is_as_written)) =
                camera::read(index.of(&self.buffers.document.cameras, "cameras")?, node, transform)
        {
            self.model.cameras.push(mark);
            if !is_as_written {
                self.warnings.push(format_args!("cameras[{index}]: its lens is impossible, and is mended"));
            }
        }

        let (authored, mut nowhere) = (self.model.occluders.len(), None);
        if let Some(used) = used {
            for (index, copy) in instancing::copies(visit.node, self.buffers)?.enumerate() {
                if !copy.0.is_finite() {
                    nowhere.get_or_insert((index, 0)).1 += 1;
                    continue;
                }
                let placed = self.add_placements(visit, markup, used, copy);
                match instancing::of(visit.node) {
                    None => placed?,
                    Some(_) => placed.at(format_args!("instance {index}"))?,
                }
            }
        }
        if let Some((first, count)) = nowhere {
            self.warnings.push(format_args!(
                "{visit}: instance {first} is not finite, so {count} of them are left out"
            ));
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
        (local, color): (DAffine3, Vec4),
    ) -> Result<()> {
        let world = visit.world * local;
        let (node, moves, transform) = (visit.index, visit.body.is_some(), usable(world)?);
        let (primitives, bounds) = self.meshes[&used].clone();
        if !primitives.is_empty() && bounds.transformed(transform).aabb().validate().is_err() {
            refuse!("its vertices are not finite once transformed");
        }
        let occluder = markup.occluder.unwrap_or_default();
        for primitive in primitives {
            let source = &self.model.primitives[primitive];
            let pivot = self.shift.pivot(primitive).map(|pivot| DAffine3::from_translation(pivot.into()));
            let transform = pivot.map_or(Ok(transform), |pivot| usable(world * pivot))?;
            let (local, mesh) = (pivot.map_or(local, |pivot| local * pivot), Some((primitive, &source.mesh)));
            let binding = self.rig.bind(visit, local, mesh, &mut self.warnings)?;
            let shape = match occluder {
                _ if markup.has_no_area || source.deforms || source.mesh.topology != Topology::Triangles => {
                    None
                }
                Occluder::Mesh => Some(OccluderShape::Mesh(primitive)),
                Occluder::Only => Some(OccluderShape::Only(primitive)),
                _ => None,
            };
            self.model.occluders.extend(shape.map(|shape| OccluderMark {
                node,
                transform,
                shape,
                moves,
                binding,
            }));
            if occluder != Occluder::Only {
                let (never_cull, may_occlude) =
                    (markup.never_cull == Some(true), occluder != Occluder::Never);
                self.model.placements.push(Placement {
                    node,
                    primitive,
                    transform,
                    color,
                    never_cull,
                    may_occlude,
                    moves,
                    binding,
                });
            }
        }
        Ok(())
    }
}
