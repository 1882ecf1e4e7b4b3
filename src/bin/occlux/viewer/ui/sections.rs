//! The section planes' part of the panel.

use egui::{DragValue, Grid, Slider, SliderClamping, Ui};

use crate::viewer::reveal::SIDES;
use crate::viewer::scene::Scene;

pub fn show(ui: &mut Ui, scene: &mut Scene) {
    let (bounds, origin, through) = (scene.source.bounds, scene.source.model.origin, scene.focus());
    let sections = &mut scene.reveal.sections;
    Grid::new("sections").show(ui, |ui| {
        for (side, (name, _)) in SIDES.into_iter().enumerate() {
            let (axis, [low, high]) = (sections.axis(side), sections.range(side, bounds));
            let mut is_used = sections.offsets[side].is_some();
            ui.checkbox(&mut is_used, name);
            // The numbers are the file's.
            let shift = origin.dot(axis.as_dvec3());
            let before = f64::from(sections.offsets[side].unwrap_or(through.dot(axis))) + shift;
            let mut at = before;
            let decimals = (3.5 - (high - low).max(1e-6).log10()).max(1.0) as usize;
            let slider = Slider::new(&mut at, f64::from(low) + shift..=f64::from(high) + shift);
            let slider = slider
                .clamping(SliderClamping::Never)
                .smart_aim(false)
                .drag_value_speed(f64::from(scene.rig.speed) / 100.0);
            let is_moved = ui.add(slider.custom_formatter(|at, _| format!("{at:.decimals$}"))).changed();
            if is_moved || is_used != sections.offsets[side].is_some() {
                sections.offsets[side] =
                    Some((at - shift) as f32).filter(|at| (is_used || is_moved) && at.is_finite());
            }
            ui.end_row();
        }
        ui.weak("Turn").on_hover_text("About Y, for a building that does not lie along the axes");
        let mut turn = sections.turn;
        if ui.add(DragValue::new(&mut turn).speed(0.25).range(-90.0..=90.0).suffix("°")).changed()
            && turn.is_finite()
        {
            sections.turn_about(through, turn);
        }
    });
}
