//! Occlux's markup in a node's extras and name, in its full form and the flat one that Blender writes.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use serde_json::Value;
use serde_json::value::RawValue;

use super::error::{At, Fault, Result, refuse};
use super::limits::MARKUP_BYTES;
use super::numbers;
use super::schema::{Document, Node};

/// What `"occluder"` says.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Occluder {
    /// A proxy may be generated.
    #[default]
    Auto,
    Never,
    Box(Vec3),
    Mesh,
    Only,
}

/// What one `extras` says. `None` is what it is silent on.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Markup {
    pub occluder: Option<Occluder>,
    pub portal: Option<Vec2>,
    pub room: Option<Vec3>,
    pub never_cull: Option<bool>,
    pub depth_test: Option<bool>,
    /// A key that some other key differs from only in case or underscores.
    pub misspelt: Option<&'static str>,
    /// The node is scaled to a line or a point, so its mesh is no proxy whatever `occluder` says.
    pub has_no_area: bool,
}

/// Reads nodes' markup, taking each mesh's own once.
pub(crate) struct MarkupReader<'a> {
    document: &'a Document<'a>,
    meshes: Vec<Option<Markup>>,
}

impl<'a> MarkupReader<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, meshes: vec![None; document.meshes.len()] }
    }

    /// A node's markup: key by key, its own extras, or else what it inherits.
    pub fn of(&mut self, node: &Node<'_>) -> Result<Markup> {
        let (own, inherited) = (Markup::new(node.extras)?, self.inherited(node)?);
        Ok(Markup {
            occluder: own.occluder.or(inherited.occluder),
            portal: own.portal.or(inherited.portal),
            room: own.room.or(inherited.room),
            never_cull: own.never_cull.or(inherited.never_cull),
            depth_test: own.depth_test.or(inherited.depth_test),
            misspelt: own.misspelt.or(inherited.misspelt),
            has_no_area: false,
        })
    }

    /// What a node's name says, or else its mesh's extras, where Blender puts the properties of
    /// object data.
    pub fn inherited(&mut self, node: &Node<'_>) -> Result<Markup> {
        let mut markup = Markup::default();
        if let Some(index) = node.mesh {
            let mesh = index.of(&self.document.meshes, "meshes")?;
            markup = match self.meshes[index.index()] {
                Some(known) => known,
                None => Markup::new(mesh.extras).at(format_args!("meshes[{index}]"))?,
            };
            self.meshes[index.index()] = Some(markup);
        }
        markup.occluder = node.name.as_deref().and_then(from_name).or(markup.occluder);
        Ok(markup)
    }
}

impl Markup {
    fn new(extras: Option<&RawValue>) -> Result<Self> {
        let mut markup = Self::default();
        // Extras that are not an object belong to some other tool.
        let entries =
            extras.and_then(|extras| serde_json::from_str::<BTreeMap<String, &RawValue>>(extras.get()).ok());
        for (key, raw) in entries.unwrap_or_default() {
            markup.set(&key, raw).at(format_args!("extras.{key}"))?;
        }
        Ok(markup)
    }

    fn set(&mut self, key: &str, raw: &RawValue) -> Result<()> {
        const OCCLUDER: &str = "half extents [x, y, z], \"mesh\", \"only\", \"auto\" or false";
        match key {
            _ if raw.get() == "null" => {}
            "occluder" => self.occluder = Some(read(raw, OCCLUDER, occluder)?),
            "room" => self.room = Some(read(raw, "half extents [x, y, z]", three_extents)?),
            "portal" => self.portal = Some(read(raw, "half extents [x, y]", two_extents)?),
            "cull" => self.never_cull = Some(read(raw, "\"never\" or \"auto\"", never_cull)?),
            "depthTest" => self.depth_test = Some(read(raw, "true or false", |value| Ok(flag(value)))?),
            // "Room" is left out: building models are full of it.
            _ => {
                let plain = key.replace(['_', ' '], "");
                let close = ["occluder", "portal", "cull", "depthTest"]
                    .into_iter()
                    .find(|k| k.eq_ignore_ascii_case(&plain));
                self.misspelt = self.misspelt.or(close);
            }
        }
        Ok(())
    }
}

/// `parse` gives `None` for a value of the wrong form.
fn read<T>(raw: &RawValue, expected: &str, parse: impl Fn(&Value) -> Result<Option<T>>) -> Result<T> {
    MARKUP_BYTES.check(raw.get().len() as u64)?;
    let mut value: Value = serde_json::from_str(raw.get()).map_err(Fault::invalid)?;
    // Blender keeps as a string whatever is typed into a string property, JSON and Python included.
    if let Some(inner) = value.as_str().and_then(|text| serde_json::from_str(&text.replace('\'', "\"")).ok())
    {
        value = inner;
    }
    match parse(&value)? {
        Some(parsed) => Ok(parsed),
        None => refuse!("it must be {expected}, but is {value}"),
    }
}

fn occluder(value: &Value) -> Result<Option<Occluder>> {
    Ok(match (word(value).as_deref(), flag(value)) {
        (Some("mesh"), _) | (_, Some(true)) => Some(Occluder::Mesh),
        (Some("only"), _) => Some(Occluder::Only),
        (Some("auto"), _) => Some(Occluder::Auto),
        (_, Some(false)) => Some(Occluder::Never),
        _ => three_extents(value)?.map(Occluder::Box),
    })
}

fn never_cull(value: &Value) -> Result<Option<bool>> {
    Ok(match word(value).as_deref() {
        Some("never") => Some(true),
        Some("auto") => Some(false),
        _ => flag(value).map(|cull| !cull),
    })
}

fn word(value: &Value) -> Option<String> {
    value.as_str().map(|text| text.trim().to_ascii_lowercase())
}

/// Blender had no boolean properties before 3.5, and a new property is the float 1.0.
fn flag(value: &Value) -> Option<bool> {
    let number = value.as_f64().filter(|&number| number == 0.0 || number == 1.0);
    value.as_bool().or(number.map(|number| number == 1.0)).or_else(|| word(value)?.parse().ok())
}

fn three_extents(value: &Value) -> Result<Option<Vec3>> {
    Ok(extents(value)?.and_then(|all| <[f32; 3]>::try_from(all).ok()).map(Vec3::from))
}

/// Blender's arrays start with three elements, so a last one of zero is let through.
fn two_extents(value: &Value) -> Result<Option<Vec2>> {
    Ok(match extents(value)?.as_deref() {
        Some(&[x, y] | &[x, y, 0.0]) => Some(Vec2::new(x, y)),
        _ => None,
    })
}

fn extents(value: &Value) -> Result<Option<Vec<f32>>> {
    let all: Option<Vec<f32>> = match value.get("halfExtents").unwrap_or(value) {
        Value::Array(items) => items.iter().map(|item| Some(item.as_f64()? as f32)).collect(),
        // With no other rows to settle it, a comma here only ever separates.
        Value::String(text) => {
            numbers::fields(text, 2)?.into_iter().map(|field| field.parse().ok()).collect()
        }
        _ => None,
    };
    match all.iter().flatten().find(|extent| !(extent.is_finite() && **extent >= 0.0)) {
        Some(extent) => refuse!("a half extent is {extent}, but must be finite and not negative"),
        None => Ok(all),
    }
}

/// Godot's suffixes, before the `.001` that Blender gives to a copy.
pub(crate) fn from_name(name: &str) -> Option<Occluder> {
    let is_counter = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let name = name.rsplit_once('.').filter(|(_, end)| is_counter(end)).map_or(name, |(stem, _)| stem);
    let suffix = name.trim_end().rsplit_once('-')?.1;
    let known = [("occ", Occluder::Mesh), ("occonly", Occluder::Only)];
    known.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(suffix)).map(|(_, occluder)| occluder)
}
