//! Handles on the selected box, along its own axes.

use std::f32::consts::{FRAC_PI_4, TAU};

use egui::{Color32, Rect, Sense, Stroke, Ui};
use occlux::glam::{Quat, Vec3};

use super::{Editor, Tool};
use crate::viewer::projection::Projection;

const COLORS: [Color32; 3] =
    [Color32::from_rgb(255, 105, 105), Color32::from_rgb(130, 225, 110), Color32::from_rgb(100, 165, 255)];
/// The length of an arm, as a share of its distance from the eye.
const ARM: f32 = 0.14;
/// In points.
const KNOB: f32 = 6.0;

pub fn show(ui: &mut Ui, editor: &mut Editor, projection: &Projection) {
    let Some((number, current)) = editor.current() else { return };
    let (mut new, center) = (current.clone(), current.position);
    let arm = center.distance(projection.camera.eye()) * ARM;
    let axes = Vec3::AXES.map(|axis| current.rotation * axis);

    for (index, axis) in axes.into_iter().enumerate() {
        let mut handle = Handle { ui, projection, color: COLORS[index], probe: arm * 0.05 };
        match editor.tool {
            Tool::Move => new.position += axis * handle.drag((index, 0), [center, center + axis * arm], axis),
            Tool::Size => {
                for (side, outward) in [axis, -axis].into_iter().enumerate() {
                    let face = center + outward * current.half_extents[index];
                    let moved = handle.drag((index, side), [face, face + outward * arm * 0.3], outward);
                    // The opposite face stays where it is.
                    let grown = (moved / 2.0).max(new.half_extents[index] * -0.9);
                    new.half_extents[index] += grown;
                    new.position += outward * grown;
                }
            }
            Tool::Turn => {
                let spoke = |angle: f32| Quat::from_axis_angle(axis, angle) * axes[(index + 1) % 3];
                for step in 0..48 {
                    handle.line([step, step + 1].map(|step| center + spoke(step as f32 * TAU / 48.0) * arm));
                }
                let knob = spoke(FRAC_PI_4);
                let angle = handle.drag((index, 0), [center + knob * arm; 2], axis.cross(knob)) / arm;
                if angle != 0.0 && angle.is_finite() {
                    new.rotation = (Quat::from_axis_angle(axis, angle) * new.rotation).normalize();
                }
            }
        }
    }
    editor.boxes.drag(number, new);
}

struct Handle<'a> {
    ui: &'a mut Ui,
    projection: &'a Projection,
    color: Color32,
    /// A short distance in the world.
    probe: f32,
}

impl Handle<'_> {
    fn line(&self, ends: [Vec3; 2]) {
        if let [Some(from), Some(to)] = ends.map(|end| self.projection.project(end)) {
            self.ui.painter().line_segment([from, to], Stroke::new(2.0, self.color));
        }
    }

    /// Draws a stalk with a knob, and returns how far the knob was dragged along `direction`.
    fn drag(&mut self, id: (usize, usize), [foot, knob]: [Vec3; 2], direction: Vec3) -> f32 {
        let [Some(at), Some(ahead)] =
            [knob, knob + direction * self.probe].map(|end| self.projection.project(end))
        else {
            return 0.0;
        };
        let area = Rect::from_center_size(at, egui::Vec2::splat(KNOB * 3.0));
        let response = self.ui.interact(area, egui::Id::unique(("handle", id)), Sense::drag());
        self.line([foot, knob]);
        let rim = if response.hovered() || response.dragged() { Color32::WHITE } else { Color32::BLACK };
        self.ui.painter().circle(at, KNOB, self.color, Stroke::new(1.5, rim));
        // An axis that points at the eye must not leap.
        let step = ahead - at;
        response.drag_delta().dot(step) / step.length_sq().max(1.0) * self.probe
    }
}
