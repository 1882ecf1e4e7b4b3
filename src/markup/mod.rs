//! Occlux's markup in a glTF node's extras and name, in its full form and the flat one that Blender writes.
//!
//! It is for hosts that load glTF files themselves. `docs/formats.md` says what each key means.
//!
//! ```
//! use occlux::markup::{Markup, Occluder};
//!
//! let markup = Markup::from_extras(r#"{"occluder": "2, 1.5, 0.1", "room": "Kitchen"}"#)?;
//! assert_eq!(markup.occluder, Some(Occluder::Box([2.0, 1.5, 0.1].into())));
//! assert_eq!(markup.room, None);
//! # Ok::<(), occlux::markup::MarkupError>(())
//! ```

mod attempt;
pub(crate) mod fields;

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use serde_json::Value;
use serde_json::value::RawValue;

use self::attempt::is_attempt;

/// The most bytes in one value.
const MOST_BYTES: usize = 65_536;

pub(crate) const KEYS: [&str; 5] = ["occluder", "room", "portal", "cull", "depthTest"];

/// A value that is an attempt at markup, and is wrong.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("extras.{key}: {cause}")]
pub struct MarkupError {
    key: String,
    pub(crate) cause: Cause,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{0}")]
    Invalid(String),
    #[error("{0} bytes in one value of markup, but the limit is {MOST_BYTES}")]
    TooLong(usize),
}

type Result<T, E = Cause> = std::result::Result<T, E>;

/// What `"occluder"` says.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Occluder {
    /// A proxy may be generated.
    #[default]
    Auto,
    /// None may.
    Never,
    /// A box with these half extents.
    Box(Vec3),
    /// The node's mesh is drawn, and is its own proxy.
    Mesh,
    /// The node's mesh is a proxy, and is not drawn.
    Only,
}

/// What one `extras` says. `None` is what it is silent on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Markup {
    /// `"occluder"`.
    pub occluder: Option<Occluder>,
    /// The half extents of `"portal"`.
    pub portal: Option<Vec2>,
    /// The half extents of `"room"`.
    pub room: Option<Vec3>,
    /// Whether `"cull"` is `"never"`.
    pub never_cull: Option<bool>,
    /// `"depthTest"`.
    pub depth_test: Option<bool>,
    /// A key that some other key differs from only in case or underscores.
    pub(crate) misspelt: Option<&'static str>,
    /// Which of [`KEYS`] hold some other program's data.
    pub(crate) foreign: [bool; KEYS.len()],
    /// The node is hidden, or scaled to a line or a point, so its mesh is no proxy.
    pub(crate) has_no_area: bool,
}

impl Markup {
    /// Reads the JSON of a node's or a mesh's `extras`. What belongs to other programs is ignored.
    ///
    /// # Errors
    /// If a value is an attempt at markup and is wrong, such as two half extents for a box.
    pub fn from_extras(json: &str) -> Result<Self, MarkupError> {
        let mut markup = Self::default();
        // Extras that are not an object belong to some other tool.
        for (key, raw) in serde_json::from_str::<BTreeMap<String, &RawValue>>(json).unwrap_or_default() {
            markup.set(&key, raw).map_err(|cause| MarkupError { key, cause })?;
        }
        Ok(markup)
    }

    /// Key by key, what this says or else what `other` does, as a node's extras come before its mesh's.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            occluder: self.occluder.or(other.occluder),
            portal: self.portal.or(other.portal),
            room: self.room.or(other.room),
            never_cull: self.never_cull.or(other.never_cull),
            depth_test: self.depth_test.or(other.depth_test),
            misspelt: self.misspelt.or(other.misspelt),
            foreign: std::array::from_fn(|key| self.foreign[key] || other.foreign[key]),
            has_no_area: self.has_no_area,
        }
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
        if text.len() > MOST_BYTES {
            let is_ours = text.starts_with('[') || text.contains("halfExtents");
            return if is_ours { Err(Cause::TooLong(text.len())) } else { Ok(false) };
        }
        let mut value: Value =
            serde_json::from_str(text).map_err(|error| Cause::Invalid(error.to_string()))?;
        // Blender keeps as a string whatever is typed into a string property, JSON and Python included.
        let inner = value.as_str().and_then(|text| serde_json::from_str(&text.replace('\'', "\"")).ok());
        value = inner.unwrap_or(value);
        match (self.parse)(&value) {
            Ok(Some(markup)) => *parsed = Some(markup),
            _ if !is_attempt(&value, self.words, self.has_extents) => return Ok(false),
            Ok(None) => return Err(Cause::Invalid(format!("it must be {}, but is {value}", self.expected))),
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
            let fields = fields::fields(text, 2).map_err(|error| Cause::Invalid(error.to_string()))?;
            fields.into_iter().map(|field| field.parse().ok()).collect()
        }
        _ => None,
    };
    match all.iter().flatten().find(|extent| !(extent.is_finite() && **extent >= 0.0)) {
        Some(extent) => {
            Err(Cause::Invalid(format!("a half extent is {extent}, but must be finite and not negative")))
        }
        None => Ok(all),
    }
}

/// What a node's name says by Godot's suffixes, `-occ` and `-occonly`, before the `.001` that Blender gives to a copy.
pub fn from_name(name: &str) -> Option<Occluder> {
    let is_counter = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let name = name.rsplit_once('.').filter(|(_, end)| is_counter(end)).map_or(name, |(stem, _)| stem);
    let suffix = name.trim_end().rsplit_once('-')?.1;
    let known = [("occ", Occluder::Mesh), ("occonly", Occluder::Only)];
    known.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(suffix)).map(|(_, occluder)| occluder)
}
