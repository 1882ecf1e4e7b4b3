//! What the checker reports.

use std::fmt;

use glam::{DVec3, Vec3};

use super::overhang::Overhang;
use crate::core::origin::in_file;
use crate::model::Model;

/// What kind of thing is wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// An occluder box, or a mesh that is only an occluder, sticks out of solid geometry.
    SticksOut,
    /// A mesh that is its own occluder can be seen through.
    SeeThrough,
    /// The markup has numbers that are not finite, or a mesh that cannot be an occluder.
    Unusable,
    /// A portal has no room on either side, or the same one on both.
    PortalJoinsNothing,
    /// A room can be seen out of where there is no portal.
    UncoveredOpening,
    /// An occluder box or a room is flat, or a portal has no area. This is only a warning.
    NoVolume,
}

impl FaultKind {
    /// A name for scripts, such as `sticks-out`. It never changes.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::SticksOut => "sticks-out",
            Self::SeeThrough => "see-through",
            Self::Unusable => "unusable",
            Self::PortalJoinsNothing => "portal-joins-nothing",
            Self::UncoveredOpening => "uncovered-opening",
            Self::NoVolume => "no-volume",
        }
    }

    /// Whether this is probably a slip, but not wrong in itself.
    pub fn is_warning(self) -> bool {
        self == Self::NoVolume
    }
}

/// An occluder box that fits, turned as the faulty one is.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Suggestion {
    /// Its middle in the world. If that is not the node's position, the box needs a node of its own.
    pub center: Vec3,
    /// Its half extents in world units.
    pub half_extents: Vec3,
}

/// One thing that is wrong with one node's markup. It displays as one line that is safe to print.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// The node that carries the markup.
    pub node: u32,
    /// The node's name as the file has it, control characters included, or an empty string.
    pub name: String,
    /// What kind of thing is wrong.
    pub kind: FaultKind,
    /// What is wrong, where, and what would mend it. It holds no text from the file.
    pub message: String,
    /// Where to look, in the model's coordinates. The message has it in the file's.
    pub position: Option<Vec3>,
    /// How far an occluder sticks out.
    pub distance: Option<f32>,
    /// A box to use in place of one that sticks out.
    pub suggestion: Option<Suggestion>,
}

impl Fault {
    pub(super) fn new(model: &Model, node: u32, kind: FaultKind, message: String) -> Self {
        let name = model.name(node).to_owned();
        Self { node, name, kind, message, position: None, distance: None, suggestion: None }
    }

    /// Says that these half extents would be right in another order.
    pub(super) fn blame_axes(&mut self, Vec3 { x, y, z }: Vec3) {
        self.message += &format!(
            "; with Y and Z swapped, half extents [{x}, {z}, {y}] would fit: they go along glTF's axes, where Y is up, \
             and not along Blender's"
        );
    }

    pub(super) fn sticks_out(model: &Model, node: u32, overhang: Overhang) -> Self {
        let fault = Self::new(model, node, FaultKind::SticksOut, format!("the occluder {overhang}"));
        Self { position: Some(overhang.position), distance: overhang.distance, ..fault }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {}", self.node)?;
        if !self.name.is_empty() {
            write!(f, " {:?}", self.name)?;
        }
        write!(f, ": {}", self.message)
    }
}

/// Reads on from a subject such as "the box".
impl fmt::Display for Overhang {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(distance) = self.distance.map(f64::from) else {
            return write!(f, "has no solid geometry near it at {}", spot(self.position, self.origin));
        };
        let step = distance / 100.0;
        write!(
            f,
            "sticks out of solid geometry by {} at {}",
            number(distance, step),
            point(in_file(self.position, self.origin), step)
        )
    }
}

/// A number to within `step`, with no more digits than that takes.
pub(super) fn number(value: f64, step: f64) -> String {
    let digits = (-step.log10()).ceil().clamp(0.0, 40.0) as usize;
    let text = format!("{value:.digits$}");
    let text = if digits > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.to_owned()
}

pub(super) fn point(point: DVec3, step: f64) -> String {
    format!("[{}]", point.to_array().map(|value| number(value, step)).join(", "))
}

/// A position in the file's coordinates, to the precision that the model has it.
pub(super) fn spot(position: Vec3, origin: DVec3) -> String {
    if origin == DVec3::ZERO {
        return position.to_string();
    }
    point(in_file(position, origin), f64::from(position.abs().max_element().max(1.0) * f32::EPSILON) * 10.0)
}
