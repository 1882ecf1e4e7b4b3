//! Writes an editor's occluder boxes into a copy of a glTF file.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use glam::{Affine3A, DVec3, Quat, Vec3};

use super::rewrite::{Object, Raw, Rewrite, object, raw};
use crate::core::bounds::{Obb, without_scale};
use crate::import::atomic::write_atomically;
use crate::import::container::Container;
use crate::import::error::{At, Fault, ImportError, Result, refuse};
use crate::import::hierarchy::{Hierarchy, Visit, usable};
use crate::import::markup::{MarkupReader, Occluder};
use crate::import::numbers::Coordinate;
use crate::import::schema::Document;
use crate::import::{document, switched_off, uri};
use crate::model::{Model, OccluderShape};

/// An occluder box as an editor holds it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct OccluderBox {
    /// The node that carries it in the source file, or `None` for a new box.
    pub node: Option<u32>,
    /// Its middle in the world.
    pub position: Vec3,
    /// Its rotation in the world.
    pub rotation: Quat,
    /// Half its size in world units.
    pub half_extents: Vec3,
    /// The name for a node that carries nothing but this box. Other nodes keep theirs.
    pub name: String,
}

impl OccluderBox {
    /// A new box with no name.
    pub fn new(position: Vec3, rotation: Quat, half_extents: Vec3) -> Self {
        Self { node: None, position, rotation, half_extents, name: String::new() }
    }

    /// The model's authored boxes, in the order of [`Model::occluders`].
    pub fn all_in(model: &Model) -> Vec<Self> {
        let boxes = model.occluders.iter().filter_map(|mark| match mark.shape {
            OccluderShape::Box(half_extents) => Some((mark.node, Self::on(mark.transform, half_extents))),
            _ => None,
        });
        boxes.map(|(node, found)| Self { node: Some(node), name: model.name(node).into(), ..found }).collect()
    }

    /// The box in the world.
    pub fn bounds(&self) -> Obb {
        Obb::on_owner(
            Affine3A::from_rotation_translation(self.rotation.normalize(), self.position),
            self.half_extents,
        )
    }

    fn on(owner: Affine3A, half_extents: Vec3) -> Self {
        Self::new(owner.translation.into(), Quat::from_mat3a(&without_scale(owner).matrix3), half_extents)
    }

    /// Allows for the rounding of an editor that passes the box through a matrix and back.
    fn sits_like(&self, other: &Self) -> bool {
        let [a, b] = [self.rotation, other.rotation].map(Quat::normalize);
        (self.position - other.position).abs().cmple(other.position.abs() * f32::EPSILON).all()
            && (a.abs_diff_eq(b, 1e-6) || a.abs_diff_eq(-b, 1e-6))
    }

    fn validate(&self) -> Result<()> {
        if !(self.position.is_finite()
            && self.rotation.normalize().is_normalized()
            && self.half_extents.is_finite())
        {
            refuse!("its position, rotation or half extents are not finite, or its rotation is zero");
        }
        if self.half_extents.min_element() < 0.0 {
            refuse!("its half extents {} are negative", self.half_extents);
        }
        Ok(())
    }
}

/// Writes a copy of the glTF file `source` whose occluder boxes are exactly `boxes`, atomically.
/// Returns the node that carries each box in the copy.
///
/// Everything else in the file is kept, and no node's index changes. A box that has not moved stays
/// on its node. One that is new, or has moved off a node that carries anything else, gets a new
/// root node. Relative URIs are rewritten to resolve from the destination's folder. The copy is a
/// GLB or plain JSON as its extension says, or else as the source is. It may replace the source.
///
/// # Errors
/// If the source cannot be read, a box is not finite, or the copy cannot be written.
pub fn save_occluders(
    source: impl AsRef<Path>,
    destination: impl AsRef<Path>,
    boxes: &[OccluderBox],
) -> Result<Vec<u32>, ImportError> {
    save_occluders_relative(source, destination, boxes, DVec3::ZERO)
}

/// Like [`save_occluders`], for boxes that are measured from [`Model::origin`]. The copy is in the
/// source's coordinates.
///
/// # Errors
/// As [`save_occluders`].
pub fn save_occluders_relative(
    source: impl AsRef<Path>,
    destination: impl AsRef<Path>,
    boxes: &[OccluderBox],
    origin: DVec3,
) -> Result<Vec<u32>, ImportError> {
    let (source, destination) = (source.as_ref(), destination.as_ref());
    let (in_source, in_copy) =
        (|fault: Fault| fault.in_file(Some(source)), |fault: Fault| fault.in_file(Some(destination)));
    if !origin.is_finite() {
        return Err(in_copy(Fault::invalid("the origin is not finite")));
    }
    for (index, edited) in boxes.iter().enumerate() {
        edited.validate().at(format_args!("box {index}")).map_err(in_copy)?;
    }
    let bytes = uri::read_file(source, None).map_err(in_source)?;
    let container = Container::split(&bytes).map_err(in_source)?;
    let document = document::parse(&container).map_err(in_source)?;
    let mut rewrite = Rewrite::new(&container).map_err(in_source)?;
    let nodes = apply(&document, &mut rewrite, boxes, origin).map_err(in_source)?;
    write_atomically(destination, &rewrite.finish(source, destination).map_err(in_copy)?)?;
    Ok(nodes)
}

/// A box that the source has.
struct Authored<'a> {
    visit: Visit<'a>,
    found: OccluderBox,
    /// Moving or renaming its node would affect nothing else.
    alone: bool,
}

fn apply(
    document: &Document<'_>,
    rewrite: &mut Rewrite<'_>,
    boxes: &[OccluderBox],
    origin: DVec3,
) -> Result<Vec<u32>> {
    let hierarchy = Hierarchy::new(document)?;
    let mut markups = MarkupReader::new(document);
    let mut unclaimed = authored(document, &hierarchy, &mut markups, origin)?;
    let mut nodes = rewrite.list("nodes")?;
    let first_new = nodes.len() as u32;

    let mut carriers = Vec::new();
    for edited in boxes {
        let stays = |old: &&Authored<'_>| old.alone || edited.sits_like(&old.found);
        let own = edited.node.and_then(|node| unclaimed.get(&node)).filter(stays).map(|old| old.visit.index);
        let index = own.unwrap_or(nodes.len() as u32);
        match unclaimed.remove(&index) {
            Some(old) if old.alone && !(edited.sits_like(&old.found) && edited.name == old.found.name) => {
                nodes[index as usize] = carrier(edited, origin)?;
            }
            Some(old) if edited.half_extents != old.found.half_extents => {
                set_occluder(&mut nodes[index as usize], Some(markup(edited)?)).at(old.visit)?;
            }
            Some(_) => {}
            None => nodes.push(carrier(edited, origin)?),
        }
        carriers.push(index);
    }
    for Authored { visit, .. } in unclaimed.into_values() {
        // The node's name or mesh would speak up in the silence.
        let silenced = markups.inherited(visit.node)?.occluder.map(|_| raw(&"auto")).transpose()?;
        set_occluder(&mut nodes[visit.index as usize], silenced).at(visit)?;
    }

    let added = first_new..nodes.len() as u32;
    rewrite.set_list("nodes", &nodes)?;
    if let Some(scene) = hierarchy.scene.filter(|_| !added.is_empty()) {
        let roots: Vec<u32> = document.scenes[scene].nodes.iter().map(|root| root.0).chain(added).collect();
        let mut scenes = rewrite.list("scenes")?;
        let mut entries = object(&scenes[scene]).at(format_args!("scenes[{scene}]"))?;
        entries.insert("nodes".into(), raw(&roots)?);
        scenes[scene] = raw(&entries)?;
        rewrite.set_list("scenes", &scenes)?;
    }
    Ok(carriers)
}

fn authored<'a>(
    document: &Document<'_>,
    hierarchy: &Hierarchy<'a>,
    markups: &mut MarkupReader<'_>,
    origin: DVec3,
) -> Result<BTreeMap<u32, Authored<'a>>> {
    let joints: HashSet<u32> =
        document.skins.iter().flat_map(|skin| &skin.joints).map(|joint| joint.0).collect();
    let mut all = BTreeMap::new();
    hierarchy.walk(|mut visit| {
        visit.world.translation -= origin;
        let node = visit.node;
        // A box that is switched off was never in the editor, so it is not one that was removed there.
        let markup = switched_off::in_force(markups.of(node)?, visit);
        let Some(Occluder::Box(half_extents)) = markup.occluder else { return Ok(()) };
        let name = node.name.as_deref().unwrap_or_default().into();
        let found = OccluderBox { name, ..OccluderBox::on(usable(visit.world)?, half_extents) };
        let empty = node.mesh.is_none()
            && node.camera.is_none()
            && node.extensions.is_none()
            && node.children.is_empty();
        let free = visit.is_root && visit.body.is_none() && !joints.contains(&visit.index);
        let alone = empty
            && free
            && node.extras.is_some_and(|extras| object(extras).is_ok_and(|keys| keys.len() == 1));
        all.insert(visit.index, Authored { visit, found, alone });
        Ok(())
    })?;
    Ok(all)
}

fn markup(edited: &OccluderBox) -> Result<Raw> {
    raw(&BTreeMap::from([("halfExtents", edited.half_extents.to_array())]))
}

/// A root node that carries a box and nothing else.
fn carrier(edited: &OccluderBox, origin: DVec3) -> Result<Raw> {
    let mut node = Object::from([
        ("translation".into(), raw(&[0, 1, 2].map(|k| Coordinate::new(edited.position[k], origin[k])))?),
        ("rotation".into(), raw(&edited.rotation.normalize().to_array().map(|part| part.clamp(-1.0, 1.0)))?),
        ("extras".into(), raw(&BTreeMap::from([("occluder", markup(edited)?)]))?),
    ]);
    if !edited.name.is_empty() {
        node.insert("name".into(), raw(&edited.name)?);
    }
    raw(&node)
}

fn set_occluder(node: &mut Raw, occluder: Option<Raw>) -> Result<()> {
    let mut entries = object(node)?;
    let extras = entries.remove("extras").filter(|extras| extras.get() != "null");
    let mut extras = extras.map_or(Ok(Object::new()), |extras| object(&extras)).at("extras")?;
    extras.remove("occluder");
    extras.extend(occluder.map(|occluder| ("occluder".into(), occluder)));
    if !extras.is_empty() {
        entries.insert("extras".into(), raw(&extras)?);
    }
    *node = raw(&entries)?;
    Ok(())
}
