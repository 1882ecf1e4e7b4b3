//! What covers the whole window: the help, a measurement's verdict, and the questions about unsaved edits and outside files.

use std::path::{Path, PathBuf};

use egui::{Context, Id, Key, RichText, Ui};
use occlux::import::escaped;

use super::help;
use crate::viewer::action::Action;
use crate::viewer::app::{App, Question};
use crate::viewer::{system, theme};

/// The points that a dialog's frame and the gap round it take from the window.
const MARGINS: f32 = 40.0;

pub fn show(context: &Context, app: &mut App) {
    if app.interface.shows_help {
        let is_touched = app.interface.is_touched;
        let width = if is_touched { 1.0 } else { 2.0 } * help::COLUMN_WIDTH;
        app.interface.shows_help =
            is_left_open(context, ("Help", width), |_| {}, |ui| help::show(ui, is_touched));
    }
    if let Some(outcome) = &app.measured {
        let save = |ui: &mut Ui| {
            let is_clicked = ui.button("Save the report").on_hover_text("Key: Enter").clicked();
            app.actions.extend((is_clicked || is_pressed(ui, Key::Enter)).then_some(Action::SaveReport));
        };
        let paragraphs = |ui: &mut Ui| outcome.verdict.iter().for_each(|paragraph| _ = ui.label(paragraph));
        if !is_left_open(context, ("Verdict", 560.0), save, paragraphs) {
            app.measured = None;
        }
    }
    if app.question.is_some() {
        egui::Modal::new(Id::unique("question")).show(context, |ui| {
            ui.set_width(ui.ctx().content_rect().width().min(420.0) - MARGINS);
            match &app.question {
                Some(Question::Allow { args, files }) => {
                    ask_to_allow(ui, &args.scene, files).into_iter().for_each(|answer| app.allow(answer));
                }
                _ => ask_to_save(ui, app),
            }
        });
    }
}

/// Shows a text that scrolls, under a row of buttons that does not. It fits any window, and a click beside it closes it.
fn is_left_open(
    context: &Context,
    (title, width): (&str, f32),
    buttons: impl FnOnce(&mut Ui),
    text: impl FnOnce(&mut Ui),
) -> bool {
    let room = context.content_rect().size() - egui::Vec2::splat(MARGINS);
    let shown = egui::Modal::new(Id::unique(title)).show(context, |ui| {
        ui.set_width(width.min(room.x).max(1.0));
        let heading = |ui: &mut Ui| ui.label(RichText::new(title).size(17.0).strong());
        let (_, is_closed) = egui::Sides::new().show(ui, heading, |ui| {
            let is_closed = ui.button("Close").clicked();
            buttons(ui);
            is_closed
        });
        let height = (room.y - ui.min_rect().height() - MARGINS / 2.0).max(1.0);
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, text);
        is_closed
    });
    !shown.inner && !shown.backdrop_response.clicked()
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
