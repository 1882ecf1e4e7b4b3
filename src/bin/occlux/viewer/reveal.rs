//! What the user has taken away to see inside: hidden instances, and section planes.

use occlux::glam::{Quat, Vec3, Vec4};
use occlux::{Aabb, Error, View};

use crate::cli::setup::Setup;

/// Everything starts in the lowest layer. While anything is hidden, the view shows only this one, so
/// that rooms, bakes and occluders with no instance of their own stand aside: their walls may be gone.
const SHOWN: u32 = 2;

/// The sides of the section box, each with the direction in which it removes things.
pub const SIDES: [(&str, Vec3); View::MAX_CLIP_PLANES] = [
    ("Top", Vec3::Y),
    ("Bottom", Vec3::NEG_Y),
    ("+X", Vec3::X),
    ("-X", Vec3::NEG_X),
    ("+Z", Vec3::Z),
    ("-Z", Vec3::NEG_Z),
];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sections {
    /// For each of the [`SIDES`] that is in use, where it is along its [axis](Self::axis).
    pub offsets: [Option<f32>; SIDES.len()],
    /// About Y, in degrees, for a building that does not lie along the axes.
    pub turn: f32,
}

impl Sections {
    pub fn axis(&self, side: usize) -> Vec3 {
        Quat::from_rotation_y(self.turn.to_radians()) * SIDES[side].1.abs()
    }

    /// Where a box starts and ends along a side's axis.
    pub fn range(&self, side: usize, bounds: Aabb) -> [f32; 2] {
        let axis = self.axis(side);
        [-1.0, 1.0].map(|sign| bounds.center().dot(axis) + sign * bounds.half_extents().dot(axis.abs()))
    }

    /// Turns the box about a point, from which each side keeps its distance.
    pub fn turn_about(&mut self, pivot: Vec3, turn: f32) {
        let before = std::mem::replace(self, Self { turn, ..*self });
        for side in 0..SIDES.len() {
            self.offsets[side] =
                before.offsets[side].map(|at| at + pivot.dot(self.axis(side) - before.axis(side)));
        }
    }

    pub fn planes(&self) -> Vec<Vec4> {
        let plane =
            |side: usize| Some((-self.axis(side)).extend(self.offsets[side]?) * SIDES[side].1.element_sum());
        (0..SIDES.len()).filter_map(plane).collect()
    }

    pub fn any(&self) -> bool {
        self.offsets.iter().any(Option::is_some)
    }
}

#[derive(Default)]
pub struct Reveal {
    pub sections: Sections,
    /// For each placement.
    hidden: Vec<bool>,
    hidden_count: usize,
    /// How often the hidden set has changed, and how often when the culler was last told.
    edits: [u64; 2],
}

impl Reveal {
    pub fn new(placements: usize) -> Self {
        Self { hidden: vec![false; placements], ..Self::default() }
    }

    pub fn is_hidden(&self, placement: usize) -> bool {
        self.hidden[placement]
    }

    pub fn hidden_count(&self) -> usize {
        self.hidden_count
    }

    /// Two frames with the same stamp had the same taken away.
    pub fn stamp(&self) -> (u64, Sections) {
        (self.edits[0], self.sections)
    }

    pub fn set_hidden(&mut self, placements: &[usize], is_hidden: bool) {
        placements.iter().for_each(|&placement| self.hidden[placement] = is_hidden);
        self.hidden_count = self.hidden.iter().filter(|&&is_hidden| is_hidden).count();
        self.edits[0] += 1;
    }

    /// Shows these and nothing else, or everything if that is how it already is.
    pub fn isolate(&mut self, placements: &[usize]) {
        let is_isolated = self.hidden.len() - self.hidden_count == placements.len()
            && placements.iter().all(|&placement| !self.hidden[placement]);
        self.hidden.fill(!is_isolated);
        self.set_hidden(placements, false);
    }

    pub fn show_all(&mut self) {
        self.hidden.fill(false);
        self.set_hidden(&[], false);
    }

    /// Call this before the frame is culled.
    pub fn apply(&mut self, setup: &mut Setup, view: &mut View) -> Result<(), Error> {
        if self.edits[0] != self.edits[1] {
            self.edits[1] = self.edits[0];
            for (&id, &is_hidden) in setup.staged.instances.iter().zip(&self.hidden) {
                setup.renderer.culler_mut().set_layers(id, if is_hidden { 1 } else { 1 | SHOWN })?;
            }
        }
        self.restrict(view)
    }

    /// Makes any view show the same.
    pub fn restrict(&self, view: &mut View) -> Result<(), Error> {
        view.set_layers(if self.hidden_count > 0 { SHOWN } else { u32::MAX });
        view.set_clip_planes(&self.sections.planes())
    }
}

#[cfg(test)]
#[test]
fn each_side_removes_what_lies_beyond_it_however_the_box_is_turned() {
    for (side, (_, outward)) in SIDES.into_iter().enumerate() {
        let mut sections = Sections { turn: 30.0, ..Sections::default() };
        sections.offsets[side] = Some(5.0);
        let (on_plane, outward) =
            (sections.axis(side) * 5.0, Quat::from_rotation_y(30f32.to_radians()) * outward);
        let [beyond, within] =
            [outward, -outward].map(|step| sections.planes()[0].dot((on_plane + step).extend(1.0)));
        assert!((beyond + 1.0).abs() < 1e-5 && (within - 1.0).abs() < 1e-5, "{side}");
    }
}
