//! A model's instances and marks as glTF nodes with markup.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::{Affine3A, Mat3};
use serde_json::{Value, json};

use super::materials::PUNCTUAL;
use super::rewrite::raw;
use super::transform;
use super::writer::Writer;
use crate::import::error::{At, Result, refuse};
use crate::import::limits::ENTRIES;
use crate::markup::{Occluder, from_name};
use crate::model::camera::CameraMark;
use crate::model::{Model, OccluderShape};
use crate::render::lights::Light;

/// Where something is: the model's node, the bits of its transform, and whether it moves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site(u32, [u32; 12], bool);

impl Site {
    fn new(node: u32, transform: Affine3A, moves: bool) -> Self {
        // Adding zero gives both zeros the same bits.
        Self(node, transform.to_cols_array().map(|number| (number + 0.0).to_bits()), moves)
    }
}

/// How a node's mesh is treated. Primitives share a node only if they agree on it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Role {
    occluder: Occluder,
    never_cull: bool,
    on_top: bool,
}

/// A node to be written.
struct Draft {
    site: Site,
    role: Role,
    primitives: Vec<usize>,
    /// Half extents, by their key in the extras.
    boxes: BTreeMap<&'static str, Vec<f32>>,
    camera: Option<Value>,
    light: Option<Light>,
}

#[derive(Default)]
struct Drafts {
    all: Vec<Draft>,
    by_site: HashMap<Site, Vec<usize>>,
}

impl Drafts {
    /// A draft at the site that `suits`, or else a new one.
    fn at(&mut self, site: Site, suits: impl Fn(&Draft) -> bool) -> &mut Draft {
        let here = self.by_site.entry(site).or_default();
        // Looking at only the last few keeps a pile of marks in one place from taking quadratic time.
        let index =
            here.iter().rev().take(16).rev().copied().find(|&index| suits(&self.all[index])).unwrap_or_else(
                || {
                    here.push(self.all.len());
                    self.all.push(Draft {
                        site,
                        role: Role::default(),
                        primitives: Vec::new(),
                        boxes: BTreeMap::new(),
                        camera: None,
                        light: None,
                    });
                    self.all.len() - 1
                },
            );
        &mut self.all[index]
    }

    fn primitive(&mut self, site: Site, role: Role, primitive: usize) {
        let draft = self.at(site, |draft| draft.role == role);
        draft.role = role;
        draft.primitives.push(primitive);
    }

    fn extents(&mut self, site: Site, key: &'static str, half_extents: &[f32]) -> Result<()> {
        if !half_extents.iter().all(|extent| extent.is_finite() && *extent >= 0.0) {
            refuse!("node {}: the half extents of its {key} are negative or not finite", site.0);
        }
        let own_proxy = |draft: &Draft| {
            key == "occluder" && matches!(draft.role.occluder, Occluder::Mesh | Occluder::Only)
        };
        self.at(site, |draft| !own_proxy(draft) && !draft.boxes.contains_key(key))
            .boxes
            .insert(key, half_extents.into());
        Ok(())
    }

    fn new(model: &Model) -> Result<Self> {
        let mut drafts = Self::default();
        let marks = || {
            model.occluders.iter().map(|mark| (Site::new(mark.node, mark.transform, mark.moves), mark.shape))
        };
        let own = |(site, shape)| {
            if let OccluderShape::Mesh(primitive) = shape { Some((site, primitive)) } else { None }
        };
        let mut undrawn: HashSet<(Site, usize)> = marks().filter_map(own).collect();
        let source = |site: Site, primitive: usize| match model.primitives.get(primitive) {
            Some(source) => Ok(source),
            None => refuse!("node {}: its primitive {primitive} does not exist", site.0),
        };
        for placed in &model.placements {
            let site = Site::new(placed.node, placed.transform, placed.moves);
            let source = source(site, placed.primitive)?;
            let occluder = match undrawn.remove(&(site, placed.primitive)) {
                true => Occluder::Mesh,
                false if placed.may_occlude && !source.deforms => Occluder::Auto,
                false => Occluder::Never,
            };
            let on_top = !model.materials[source.material].depth_test;
            drafts.primitive(
                site,
                Role { occluder, never_cull: placed.never_cull, on_top },
                placed.primitive,
            );
        }
        for (site, shape) in marks() {
            match shape {
                OccluderShape::Box(half_extents) => {
                    drafts.extents(site, "occluder", &half_extents.to_array())?
                }
                OccluderShape::Mesh(primitive) if !undrawn.contains(&(site, primitive)) => {}
                OccluderShape::Mesh(primitive) | OccluderShape::Only(primitive) => {
                    let on_top = !model.materials[source(site, primitive)?.material].depth_test;
                    drafts.primitive(
                        site,
                        Role { occluder: Occluder::Only, never_cull: false, on_top },
                        primitive,
                    );
                }
            }
        }
        for room in &model.rooms {
            drafts.extents(
                Site::new(room.node, room.transform, room.moves),
                "room",
                &room.half_extents.to_array(),
            )?;
        }
        for portal in &model.portals {
            let site = Site::new(portal.node, portal.transform, portal.moves);
            drafts.extents(site, "portal", &portal.half_extents.to_array())?;
        }
        for mark in &model.cameras {
            let (transform, camera) = camera(mark).at(format_args!("node {}", mark.node))?;
            drafts.at(Site::new(mark.node, transform, false), |draft| draft.camera.is_none()).camera =
                Some(camera);
        }
        for mark in &model.lights {
            drafts.at(Site::new(mark.node, mark.transform, false), |draft| draft.light.is_none()).light =
                Some(mark.light);
        }
        Ok(drafts)
    }
}

/// Writes the nodes, meshes and cameras, and gives the roots.
pub(super) fn write(model: &Model, primitives: &[Value], writer: &mut Writer) -> Result<Vec<usize>> {
    let drafts = Drafts::new(model)?.all;
    let kept = drafts.iter().map(|draft| u64::from(draft.site.0) + 1).max().unwrap_or(0);
    ENTRIES.check(kept).at("nodes")?;
    let mut taken = vec![false; kept as usize];
    if kept > 0 {
        writer.lists.insert("nodes", vec![raw(&json!({}))?; kept as usize]);
    }

    let (mut roots, mut moving, mut meshes) = (Vec::new(), Vec::new(), HashMap::new());
    for draft in &drafts {
        let Site(id, bits, moves) = draft.site;
        let transform = Affine3A::from_cols_array(&bits.map(f32::from_bits));
        let (mut node, parent) =
            transform::as_nodes(transform, model.origin).at(format_args!("node {id}"))?;
        describe(draft, model.name(id), &mut node);
        if !draft.primitives.is_empty() {
            if !meshes.contains_key(&draft.primitives) {
                let listed: Vec<&Value> =
                    draft.primitives.iter().map(|&primitive| &primitives[primitive]).collect();
                meshes.insert(&draft.primitives, writer.push("meshes", &json!({ "primitives": listed }))?);
            }
            node["mesh"] = meshes[&draft.primitives].into();
        }
        if let Some(camera) = &draft.camera {
            node["camera"] = writer.push("cameras", camera)?.into();
        }
        if let Some(light) = &draft.light {
            node["extensions"][PUNCTUAL] = writer.light(light).at(format_args!("node {id}"))?;
        }
        let mut index = id as usize;
        if std::mem::replace(&mut taken[index], true) {
            index = writer.push("nodes", &node)?;
        } else {
            writer.lists.entry("nodes").or_default()[index] = raw(&node)?;
        }
        if let Some(mut parent) = parent {
            parent["children"] = json!([index]);
            index = writer.push("nodes", &parent)?;
        }
        if moves { &mut moving } else { &mut roots }.push(index);
    }
    if !moving.is_empty() {
        roots.push(animated_parent(&moving, writer)?);
    }
    Ok(roots)
}

/// Gives a node its name and markup.
fn describe(draft: &Draft, name: &str, node: &mut Value) {
    if !name.is_empty() {
        node["name"] = name.into();
    }
    let occluder = match draft.role.occluder {
        Occluder::Mesh => Some(json!("mesh")),
        Occluder::Only => Some(json!("only")),
        Occluder::Never => Some(json!(false)),
        _ => from_name(name).map(|_| json!("auto")),
    };
    let flags = [
        ("occluder", occluder),
        ("cull", draft.role.never_cull.then(|| json!("never"))),
        ("depthTest", draft.role.on_top.then(|| json!(false))),
    ];
    let boxes = draft.boxes.iter().map(|(key, half_extents)| (*key, json!({ "halfExtents": half_extents })));
    for (key, value) in flags.into_iter().filter_map(|(key, value)| Some((key, value?))).chain(boxes) {
        node["extras"][key] = value;
    }
}

/// A parent whose animation holds it still: that is how a file says that its children may move.
fn animated_parent(children: &[usize], writer: &mut Writer) -> Result<usize> {
    let node = writer.push("nodes", &json!({ "children": children }))?;
    let sampler =
        json!({ "input": writer.floats(&[0.0], 1, None)?, "output": writer.floats(&[0.0; 3], 3, None)? });
    let channel = json!({ "sampler": 0, "target": { "node": node, "path": "translation" } });
    writer.push("animations", &json!({ "samplers": [sampler], "channels": [channel] }))?;
    Ok(node)
}

fn camera(mark: &CameraMark) -> Result<(Affine3A, Value)> {
    let Ok(camera) = mark.camera(1.0) else { refuse!("its camera has no direction or an impossible lens") };
    let (kind, mut lens) = match (mark.fov_y, mark.half_height) {
        (Some(fov), _) => ("perspective", json!({ "yfov": fov })),
        (_, half) => ("orthographic", json!({ "xmag": half, "ymag": half })),
    };
    lens["znear"] = mark.near.into();
    if let Some(far) = mark.far {
        lens["zfar"] = far.into();
    }
    let rotation = Mat3::from_mat4(camera.view_from_world()).transpose();
    Ok((Affine3A::from_mat3_translation(rotation, mark.pose.eye), json!({ "type": kind, kind: lens })))
}
