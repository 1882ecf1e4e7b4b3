//! Cards over the picture: the first words, progress, warnings, and what was picked.

use egui::{Align2, Context, Id, Rect, RichText, Ui};
use occlux::import::escaped;

use super::picture::GAP;
use super::{controls, inspect};
use crate::cli::output::count;
use crate::viewer::action::Action;
use crate::viewer::app::App;
use crate::viewer::comparison::Comparison;
use crate::viewer::overlay::SURFACES;
use crate::viewer::{system, theme};

/// The most of a file's warnings that its card lists.
const MOST_WARNINGS: usize = 3;

pub fn show(context: &Context, app: &mut App, picture: Rect) {
    let inside = picture.shrink(GAP);
    let stack = |name: &str, anchor: Align2, contents: &mut dyn FnMut(&mut Ui)| {
        let area = egui::Area::new(Id::unique(name)).pivot(anchor).fixed_pos(anchor.pos_in_rect(&inside));
        area.fade_in(false).show(context, |ui| {
            ui.set_max_width(inside.width().clamp(100.0, 560.0));
            contents(ui);
        });
    };
    stack("status", Align2::LEFT_TOP, &mut |ui| {
        if system::DRAWS_NOTICES {
            notices(ui, app);
        }
        status(ui, app);
    });
    // With no panel, the picture may be part of someone's page, which has its own words for these.
    if let Some(scene) = app.scene.as_ref().filter(|_| !app.interface.hides_panel) {
        stack("picked", Align2::LEFT_BOTTOM, &mut |ui| {
            scene.picked.iter().for_each(|picked| card(ui, |ui| inspect::picked(ui, scene, picked)));
            if let (Some(_), _, meaning) = SURFACES[app.layers.surfaces] {
                card(ui, |ui| _ = ui.small(meaning));
            }
            if app.layers.bounds {
                card(ui, inspect::legend);
            }
        });
    }
}

fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    theme::card().show(ui, contents);
}

fn notices(ui: &mut Ui, app: &mut App) {
    if let Some((task, share)) = app.task() {
        card(ui, |ui| {
            ui.label(task);
            share.iter().for_each(|&share| {
                _ = ui.add(egui::ProgressBar::new(share).desired_width(220.0).desired_height(6.0))
            });
            if app.measuring.is_some() {
                controls::button(ui, "Cancel", Action::Measure, &mut app.actions);
            }
        });
    }
    if let Some(warning) = app.notices.warning().map(str::to_owned) {
        card(ui, |ui| {
            ui.colored_label(theme::BAD, warning);
            if ui.button("Dismiss").clicked() {
                app.notices.take_warning();
            }
        });
    }
}

fn status(ui: &mut Ui, app: &mut App) {
    let App { scene: Some(scene), interface, .. } = app else { return };
    let (warnings, is_touched) = (&scene.source.model.warnings, interface.is_touched);
    if !interface.hides_panel && !interface.hides_file_warnings && !warnings.is_empty() {
        card(ui, |ui| interface.hides_file_warnings = file_warnings(ui, warnings));
    }
    if let Some(comparison) = &scene.comparison {
        card(ui, |ui| verdict(ui, comparison, is_touched));
    } else if !interface.hides_panel && scene.frozen.is_some() {
        card(ui, |ui| {
            _ = ui.label("Frozen: this is what the yellow camera draws. What it culled is outlined, through the walls.")
        });
    } else if !interface.hides_panel && !interface.is_welcomed {
        card(ui, |ui| welcome(ui, scene.rig.orbits, is_touched));
    }
    interface.is_welcomed |= scene.track.is_running();
    if scene.track.is_recording() {
        card(ui, |ui| _ = ui.colored_label(theme::BAD, "Recording a path. Stop to save it."));
    }
    if let Some((news, time_left)) = app.notices.news() {
        card(ui, |ui| _ = ui.label(news));
        ui.ctx().request_repaint_after(time_left);
    }
}

fn welcome(ui: &mut Ui, orbits: bool, is_touched: bool) {
    ui.label(RichText::new("Occlux draws only what you can see, and shows what that saves.").strong());
    ui.label(match (is_touched, orbits) {
        (true, true) => "Drag to orbit, and pinch to zoom.",
        (true, false) => "Drag to look, and pinch to move.",
        (false, true) => "Drag to orbit, and scroll to zoom.",
        (false, false) => "Drag to look, and move with W A S D.",
    });
}

/// Returns whether they were dismissed.
fn file_warnings(ui: &mut Ui, warnings: &[String]) -> bool {
    ui.colored_label(theme::OFF, "Not all of this file can be shown as it is");
    warnings.iter().take(MOST_WARNINGS).for_each(|warning| _ = ui.small(escaped(warning)));
    if warnings.len() > MOST_WARNINGS {
        ui.small(format!("The end of the panel lists all {}.", count(warnings.len())));
    }
    ui.button("Dismiss").clicked()
}

fn verdict(ui: &mut Ui, Comparison { mode, difference, .. }: &Comparison, is_touched: bool) {
    let color = if difference.wrong + difference.ties == 0 { theme::ON } else { theme::BAD };
    let text = format!("{} wrong pixels in {mode}, against no culling", count(difference.wrong));
    ui.label(RichText::new(text).size(16.0).color(color));
    if difference.ties > 0 {
        ui.colored_label(
            theme::BAD,
            format!("{} more show another surface at exactly the same depth", count(difference.ties)),
        );
    }
    ui.label(
        RichText::new(format!("{} the picture to go back", if is_touched { "Tap" } else { "Click" }))
            .small()
            .weak(),
    );
}
