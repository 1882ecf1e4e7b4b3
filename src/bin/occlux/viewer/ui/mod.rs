//! The interface: a panel beside the picture, and dialogs over both.

mod cards;
mod controls;
mod cost;
mod dialogs;
mod help;
mod inspect;
mod picture;
mod sections;
#[cfg(test)]
mod tests;
mod tree;

use egui::{Frame, Margin, RichText, Ui};
use occlux::import::escaped;

use super::action::Action;
use super::app::App;
use super::{editor, keys, theme};

const PANEL_WIDTH: f32 = 300.0;
/// How much of the height the panel takes where it lies below the picture, as on a phone.
const PANEL_SHARE: f32 = 0.42;

pub fn show(ui: &mut Ui, app: &mut App, seconds: f32) {
    ui.input(|input| take_input(input, app));
    if !app.interface.hides_panel {
        let frame = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(14, 12));
        let whole = ui.max_rect().size();
        let side = if whole.x < 2.0 * PANEL_WIDTH && whole.x < whole.y {
            egui::Panel::bottom("panel below").exact_size((whole.y * PANEL_SHARE).round())
        } else {
            egui::Panel::left("panel").exact_size(PANEL_WIDTH)
        };
        side.resizable(false)
            .frame(frame)
            .show(ui, |ui| egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| panel(ui, app)));
    }
    let frame = Frame::new().fill(theme::WELL);
    let rect =
        egui::CentralPanel::no_frame().frame(frame).show(ui, |ui| picture::show(ui, app, seconds)).inner;
    app.interface.picture = Some(rect);
    cards::show(ui.ctx(), app, rect);
    dialogs::show(ui.ctx(), app);

    let is_typing = ui.ctx().egui_wants_keyboard_input();
    app.interface.has_keyboard = is_typing || egui::Popup::is_any_open(ui.ctx()) || app.question.is_some();
    if let Some(scene) =
        app.scene.as_mut().filter(|_| !is_typing && !ui.input(|input| input.pointer.any_down()))
    {
        scene.editor.boxes.end_gesture();
    }
}

fn take_input(input: &egui::InputState, app: &mut App) {
    use egui::Event;
    app.held.take(input);
    for event in &input.events {
        match event {
            Event::Touch { .. } => app.interface.is_touched = true,
            Event::Key { .. } => app.interface.is_touched = false,
            _ => {}
        }
        let only_hovers = matches!(
            event,
            Event::PointerMoved(_) | Event::MouseMoved(_) | Event::PointerGone | Event::WindowFocused(_)
        );
        if !only_hovers || input.pointer.any_down() {
            app.pacing.note_change();
        }
    }
    for action in keys::pressed(input).filter(|_| !app.interface.has_keyboard) {
        // Esc quits only if there is nothing to close or to cancel.
        match action {
            Action::Quit if app.interface.shows_help => app.interface.shows_help = false,
            Action::Quit if app.measuring.is_some() || app.measured.is_some() => {
                (app.measuring, app.measured) = (None, None)
            }
            action => app.actions.push(action),
        }
    }
}

fn panel(ui: &mut Ui, app: &mut App) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("Occlux").size(19.0).strong());
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            controls::button(ui, "Help", Action::Help, &mut app.actions);
            controls::scene_picker(ui, app);
        });
    });
    let (is_measuring, is_touched) = (app.measuring.is_some(), app.interface.is_touched);
    let App { scene: Some(scene), choices, layers, actions, device, .. } = app else { return };
    let gpu = &device.gpu;
    ui.add_space(2.0);
    controls::tour(ui, scene, is_measuring, actions);
    controls::mode(ui, choices, scene);
    // In a scope, so that hints that come and go leave the ids of what follows alone.
    ui.scope(|ui| cost::summary(ui, scene, choices, is_touched, actions));
    if gpu.is_software() {
        ui.label(RichText::new("Software adapter: the CPU draws these frames.").small().color(theme::OFF))
            .on_hover_text(gpu.name());
    }
    ui.separator();
    scene.playback.controls(ui, &scene.source.model.clips, scene.editor.is_open);
    ui.collapsing("Counters and passes", |ui| cost::details(ui, scene, gpu));
    ui.collapsing("What the culler sees", |ui| inspect::layers(ui, layers, scene, actions));
    ui.collapsing("Camera and picture", |ui| controls::camera(ui, scene, choices, actions));
    let header = egui::CollapsingHeader::new("Scene tree").open(Some(scene.tree.is_open));
    let is_clicked = header.show(ui, |ui| tree::show(ui, scene)).header_response.clicked();
    scene.tree.is_open ^= is_clicked;
    ui.collapsing("Section planes", |ui| sections::show(ui, scene));
    let header = egui::CollapsingHeader::new("Edit occluders").open(Some(scene.editor.is_open));
    let section =
        header.show(ui, |ui| editor::panel::show(ui, &mut scene.editor, scene.picked.is_some(), actions));
    scene.editor.is_open ^= section.header_response.clicked();
    // The editor is at the bottom, and a key can open it.
    let extent = (section.openness, scene.editor.current().is_some());
    if std::mem::replace(&mut app.interface.editor_extent, extent) != extent && scene.editor.is_open {
        ui.scroll_to_cursor(Some(egui::Align::BOTTOM));
    }
    let warnings = &scene.source.model.warnings;
    if !warnings.is_empty() {
        let title = RichText::new(format!("Warnings from the file ({})", warnings.len())).color(theme::OFF);
        ui.collapsing(title, |ui| warnings.iter().for_each(|warning| _ = ui.small(escaped(warning))));
    }
}
