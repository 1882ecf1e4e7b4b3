//! Cards over the picture, the key help and the questions about unsaved edits and outside files.

use std::path::{Path, PathBuf};

use egui::{Align2, Context, Id, Key, Rect, RichText, Ui};
use occlux::import::escaped;

use super::inspect;
use super::picture::GAP;
use crate::cli::output::count;
use crate::viewer::app::{App, Question};
use crate::viewer::comparison::Comparison;
use crate::viewer::keys::SHORTCUTS;
use crate::viewer::overlay::SURFACES;
use crate::viewer::{system, theme};

const POINTER_HELP: [(&str, &str); 7] = [
    ("W A S D", "Fly; faster with Shift"),
    ("Q E", "Down and up"),
    ("Drag", "Look, or orbit"),
    ("Shift+drag", "Pan"),
    ("Wheel", "Speed, or zoom in an orbit"),
    ("Click", "Why is this drawn?"),
    ("Shift+click", "Pick a culled object"),
];

pub fn show(context: &Context, app: &mut App, picture: Rect) {
    let inside = picture.shrink(GAP);
    let stack = |name: &str, anchor: Align2, contents: &mut dyn FnMut(&mut Ui)| {
        let area = egui::Area::new(Id::unique(name)).pivot(anchor).fixed_pos(anchor.pos_in_rect(&inside));
        area.fade_in(false).show(context, |ui| {
            ui.set_max_width(inside.width().clamp(100.0, 560.0));
            contents(ui);
        });
    };
    stack("status", Align2::LEFT_TOP, &mut |ui| status(ui, app));
    if let Some(scene) = &app.scene {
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
    if app.interface.shows_help {
        stack("help", Align2::CENTER_CENTER, &mut |ui| card(ui, help));
    }
    if app.question.is_some() {
        egui::Modal::new(Id::unique("question")).show(context, |ui| {
            ui.set_width(ui.ctx().content_rect().width().min(420.0) - 40.0);
            match &app.question {
                Some(Question::Allow { args, files }) => {
                    ask_to_allow(ui, &args.scene, files).into_iter().for_each(|answer| app.allow(answer));
                }
                _ => ask_to_save(ui, app),
            }
        });
    }
}

fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    theme::card().show(ui, contents);
}

fn status(ui: &mut Ui, app: &mut App) {
    let loading =
        app.loader.as_ref().map(|loader| (format!("Loading {}…", escaped(&loader.name)), loader.progress()));
    let simplifying = app.scene.as_ref().and_then(|scene| scene.levels.progress());
    for (task, share) in loading.into_iter().chain(simplifying.map(|share| ("Simplifying…".into(), share)))
    {
        card(ui, |ui| {
            ui.label(task);
            ui.add(egui::ProgressBar::new(share).desired_width(220.0).desired_height(6.0));
        });
    }
    if let Some(warning) = app.notices.warning().map(str::to_owned) {
        card(ui, |ui| {
            ui.colored_label(theme::BAD, warning);
            if ui.button("Dismiss").clicked() {
                app.notices.clear_warning();
            }
        });
    }
    if let Some(scene) = &app.scene {
        if let Some(comparison) = &scene.comparison {
            card(ui, |ui| verdict(ui, comparison));
        } else if scene.frozen.is_some() {
            card(ui, |ui| {
                _ = ui.label("Frozen: only what the yellow camera draws is shown. F returns to it.")
            });
        }
        if scene.track.is_recording() {
            card(ui, |ui| _ = ui.colored_label(theme::BAD, "Recording a path. R stops and saves it."));
        }
    }
    app.notices.news().iter().for_each(|&news| card(ui, |ui| _ = ui.label(news)));
}

fn verdict(ui: &mut Ui, Comparison { mode, difference, .. }: &Comparison) {
    let color = if difference.wrong + difference.ties == 0 { theme::ON } else { theme::BAD };
    let text = format!("{} wrong pixels in {mode}, against no culling", count(difference.wrong));
    ui.label(RichText::new(text).size(16.0).color(color));
    if difference.ties > 0 {
        ui.colored_label(
            theme::BAD,
            format!("{} more show another surface at exactly the same depth", count(difference.ties)),
        );
    }
    ui.label(RichText::new("Click the picture to go back").small().weak());
}

fn help(ui: &mut Ui) {
    let shortcuts = SHORTCUTS.iter().map(|shortcut| (shortcut.keys(), shortcut.help));
    let rows: Vec<_> =
        POINTER_HELP.iter().map(|&(keys, help)| (keys.to_owned(), help)).chain(shortcuts).collect();
    let half = rows.len().div_ceil(2);
    egui::Grid::new("keys").spacing([14.0, 3.0]).show(ui, |ui| {
        for row in 0..half {
            for (keys, help) in rows[row..].iter().step_by(half) {
                ui.colored_label(theme::ON, keys);
                ui.label(*help);
            }
            ui.end_row();
        }
    });
}

fn is_pressed(ui: &Ui, key: Key) -> bool {
    let is_fresh = |event: &egui::Event| matches!(*event, egui::Event::Key { key: pressed, pressed: true, repeat: false, .. } if pressed == key);
    ui.input(|input| input.events.iter().any(is_fresh))
}

/// The answer, once there is one. Enter gives none, so that habit cannot allow a stranger's file.
fn ask_to_allow(ui: &mut Ui, scene: &Path, files: &[PathBuf]) -> Option<bool> {
    ui.label(RichText::new("Open files outside the scene's folder?").size(17.0).strong());
    ui.label(format!("{} names these. Allow them only if you trust it.", escaped(&scene.to_string_lossy())));
    egui::ScrollArea::vertical().max_height(140.0).show(ui, |ui| {
        files.iter().for_each(|file| _ = ui.colored_label(theme::OFF, escaped(&file.to_string_lossy())));
    });
    let [allow, refuse] =
        ui.horizontal(|ui| ["Allow (Y)", "Refuse (Esc)"].map(|text| ui.button(text).clicked())).inner;
    let (allow, refuse) = (allow || is_pressed(ui, Key::Y), refuse || is_pressed(ui, Key::Escape));
    (allow || refuse).then_some(!refuse)
}

fn ask_to_save(ui: &mut Ui, app: &mut App) {
    let Some(scene) = &app.scene else { return };
    ui.label(RichText::new("Save the edited occluders?").size(17.0).strong());
    ui.label(format!("They go in a copy: {}", escaped(&scene.editor.destination().to_string_lossy())));
    app.notices.warning().iter().for_each(|&warning| _ = ui.colored_label(theme::BAD, warning));
    // Enter belongs to a button that has the focus.
    let is_free = ui.memory(|memory| memory.focused().is_none());
    let [enter, escape] = [Key::Enter, Key::Escape].map(|key| is_pressed(ui, key));
    let offered = [("Save", true), ("Save as…", system::NAMES_FILES), ("Discard", true), ("Cancel", true)];
    let [save, save_as, discard, cancel] =
        ui.horizontal(|ui| offered.map(|(text, is_offered)| is_offered && ui.button(text).clicked())).inner;
    if save || enter && is_free && !save_as && !discard && !cancel {
        app.save(None);
    } else if save_as {
        app.choose_destination();
    } else if discard {
        app.go_ahead();
    } else if cancel || escape {
        app.question = None;
    }
}
