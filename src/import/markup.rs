//! Occlux's markup in a node's extras and name, in its full form and the flat one that Blender writes.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use serde_json::Value;
use serde_json::value::RawValue;

use super::attempt::is_attempt;
use super::error::{At, Fault, Result, refuse};
use super::limits::MARKUP_BYTES;
use super::numbers;
use super::schema::{Document, Node};

pub(super) const KEYS: [&str; 5] = ["occluder", "room", "portal", "cull", "depthTest"];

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
    /// Which of [`KEYS`] hold some other program's data.
    pub foreign: [bool; KEYS.len()],
    /// The node is hidden, or scaled to a line or a point, so its mesh is no proxy.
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
            foreign: std::array::from_fn(|key| own.foreign[key] || inherited.foreign[key]),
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
        let is_ours = match key {
            _ if raw.get() == "null" => return Ok(()),
            "occluder" => OCCLUDER.read(raw, &mut self.occluder)?,
            "room" => ROOM.read(raw, &mut self.room)?,
            "portal" => PORTAL.read(raw, &mut self.portal)?,
            "cull" => CULL.read(raw, &mut self.never_cull)?,
            "depthTest" => DEPTH_TEST.read(raw, &mut self.depth_test)?,
            // "Room" is left out: building models are full of it.
            _ => {
                let plain = key.replace(['_', ' '], "");
                let close = KEYS.into_iter().find(|&k| k != "room" && k.eq_ignore_ascii_case(&plain));
                self.misspelt = self.misspelt.or(close);
                return Ok(());
            }
        };
        KEYS.iter().zip(&mut self.foreign).for_each(|(&known, it)| *it |= known == key && !is_ours);
        Ok(())
    }
}

/// What one key may hold.
struct Form<T> {
    expected: &'static str,
    /// The words that it takes, or that someone might think it does.
    words: &'static [&'static str],
    has_extents: bool,
    /// Gives `None` for a value of another form.
    parse: fn(&Value) -> Result<Option<T>>,
}

const OCCLUDER: Form<Occluder> = Form {
    expected: "half extents [x, y, z], \"mesh\", \"only\", \"auto\" or false",
    words: &["mesh", "only", "auto", "true", "false", "box", "never"],
    has_extents: true,
    parse: occluder,
};
const ROOM: Form<Vec3> =
    Form { expected: "half extents [x, y, z]", words: &[], has_extents: true, parse: three_extents };
const PORTAL: Form<Vec2> =
    Form { expected: "half extents [x, y]", words: &[], has_extents: true, parse: two_extents };
const CULL: Form<bool> = Form {
    expected: "\"never\" or \"auto\"",
    words: &["never", "auto", "true", "false"],
    has_extents: false,
    parse: never_cull,
};
const DEPTH_TEST: Form<bool> = Form {
    expected: "true or false",
    words: &["true", "false"],
    has_extents: false,
    parse: |value| Ok(flag(value)),
};

impl<T> Form<T> {
    /// Says whether the value is markup. One that is a wrong attempt at it is refused.
    fn read(&self, raw: &RawValue, parsed: &mut Option<T>) -> Result<bool> {
        let text = raw.get();
        if text.len() as u64 > MARKUP_BYTES.most() && !text.starts_with('[') && !text.contains("halfExtents")
        {
            return Ok(false);
        }
        MARKUP_BYTES.check(text.len() as u64)?;
        let mut value: Value = serde_json::from_str(text).map_err(Fault::invalid)?;
        // Blender keeps as a string whatever is typed into a string property, JSON and Python included.
        let inner = value.as_str().and_then(|text| serde_json::from_str(&text.replace('\'', "\"")).ok());
        value = inner.unwrap_or(value);
        match (self.parse)(&value) {
            Ok(Some(markup)) => *parsed = Some(markup),
            _ if !is_attempt(&value, self.words, self.has_extents) => return Ok(false),
            Ok(None) => refuse!("it must be {}, but is {value}", self.expected),
            Err(fault) => return Err(fault),
        }
        Ok(true)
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
