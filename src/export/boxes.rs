//! Finds the occluder boxes in a glTF document, and replaces them with others.

use std::collections::{BTreeMap, HashSet};

use glam::{DVec3, Quat};

use super::rewrite::{Object, Raw, Rewrite, object, raw};
use crate::import::error::{At, Result};
use crate::import::hierarchy::{Hierarchy, usable};
use crate::import::markup::MarkupReader;
use crate::import::numbers::Coordinate;
use crate::import::schema::Document;
use crate::import::switched_off;
use crate::markup::Occluder;
use crate::model::occluder_box::OccluderBox;

/// A box that the document has.
struct Authored {
    found: OccluderBox,
    /// Moving or renaming its node would affect nothing else.
    is_alone: bool,
    /// Its node's name or mesh has occluder markup too, which would apply if the box were just removed.
    inherits: bool,
}

/// A document's boxes, by node.
pub(super) struct Markings {
    authored: BTreeMap<u32, Authored>,
    /// The scene that is shown and its roots, unless the document has no scenes.
    scene: Option<(usize, Vec<u32>)>,
    /// The point of the file that boxes are measured from.
    origin: DVec3,
}

impl Markings {
    pub fn read(document: &Document<'_>, origin: DVec3) -> Result<Self> {
        let (hierarchy, mut markups) = (Hierarchy::new(document)?, MarkupReader::new(document));
        let joints: HashSet<u32> =
            document.skins.iter().flat_map(|skin| &skin.joints).map(|joint| joint.0).collect();
        let mut authored = BTreeMap::new();
        hierarchy.walk(|mut visit| {
            visit.world.translation -= origin;
            let node = visit.node;
            // A box that is switched off was never in the editor, so it is not one that was removed there.
            let markup = switched_off::in_force(markups.of(node)?, visit);
            let Some(Occluder::Box(half_extents)) = markup.occluder else { return Ok(()) };
            let found = OccluderBox {
                node: Some(visit.index),
                name: node.name.as_deref().unwrap_or_default().into(),
                ..OccluderBox::on(usable(visit.world)?, half_extents)
            };
            let is_empty = node.mesh.is_none()
                && node.camera.is_none()
                && node.extensions.is_none()
                && node.children.is_empty();
            let is_free = visit.is_root && visit.body.is_none() && !joints.contains(&visit.index);
            let is_alone = is_empty
                && is_free
                && node.extras.is_some_and(|extras| object(extras).is_ok_and(|keys| keys.len() == 1));
            let inherits = markups.inherited(node)?.occluder.is_some();
            authored.insert(visit.index, Authored { found, is_alone, inherits });
            Ok(())
        })?;
        let roots = |scene: usize| document.scenes[scene].nodes.iter().map(|root| root.0).collect();
        Ok(Self { authored, scene: hierarchy.scene.map(|scene| (scene, roots(scene))), origin })
    }

    pub fn boxes(&self) -> impl Iterator<Item = OccluderBox> {
        self.authored.values().map(|authored| authored.found.clone())
    }

    /// Makes the document's boxes exactly these. A box that has not moved stays on its node. One that is new,
    /// or has moved off a node that carries anything else, gets a new root node.
    pub fn replace(self, boxes: &[OccluderBox], rewrite: &mut Rewrite<'_>) -> Result<()> {
        let Self { authored: mut unclaimed, scene, origin } = self;
        let mut nodes = rewrite.list("nodes")?;
        let first_new = nodes.len() as u32;
        for edited in boxes {
            let stays = |old: &Authored| old.is_alone || sits_like(edited, &old.found);
            let own = edited.node.filter(|node| unclaimed.get(node).is_some_and(stays));
            let Some((index, old)) = own.and_then(|node| unclaimed.remove_entry(&node)) else {
                nodes.push(box_node(edited, origin)?);
                continue;
            };
            if old.is_alone && !(sits_like(edited, &old.found) && edited.name == old.found.name) {
                nodes[index as usize] = box_node(edited, origin)?;
            } else if edited.half_extents != old.found.half_extents {
                set_occluder(&mut nodes[index as usize], Some(markup(edited)?))
                    .at(format_args!("nodes[{index}]"))?;
            }
        }
        for (index, removed) in unclaimed {
            let unmarked = removed.inherits.then(|| raw(&"auto")).transpose()?;
            set_occluder(&mut nodes[index as usize], unmarked).at(format_args!("nodes[{index}]"))?;
        }

        let added = first_new..nodes.len() as u32;
        rewrite.set_list("nodes", &nodes)?;
        if let Some((scene, mut roots)) = scene.filter(|_| !added.is_empty()) {
            roots.extend(added);
            let mut scenes = rewrite.list("scenes")?;
            let mut entries = object(&scenes[scene]).at(format_args!("scenes[{scene}]"))?;
            entries.insert("nodes".into(), raw(&roots)?);
            scenes[scene] = raw(&entries)?;
            rewrite.set_list("scenes", &scenes)?;
        }
        Ok(())
    }
}

/// Allows for the rounding of an editor that passes the box through a matrix and back.
fn sits_like(edited: &OccluderBox, found: &OccluderBox) -> bool {
    let [a, b] = [edited.rotation, found.rotation].map(Quat::normalize);
    (edited.position - found.position).abs().cmple(found.position.abs() * f32::EPSILON).all()
        && (a.abs_diff_eq(b, 1e-6) || a.abs_diff_eq(-b, 1e-6))
}

fn markup(edited: &OccluderBox) -> Result<Raw> {
    raw(&BTreeMap::from([("halfExtents", edited.half_extents.to_array())]))
}

/// A root node that carries a box and nothing else.
fn box_node(edited: &OccluderBox, origin: DVec3) -> Result<Raw> {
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
