//! The editor's part of the panel.

use egui::{Button, DragValue, Ui};
use occlux::glam::{DVec3, EulerRot, Quat, Vec3};
use occlux::import::{OccluderBox, escaped};

use super::{Command, Editor, Tool};
use crate::cli::output::count;
use crate::viewer::action::Action;
use crate::viewer::{system, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor, has_picked: bool, actions: &mut Vec<Action>) {
    if let Some(refusal) = editor.refusal {
        ui.weak(refusal);
        return;
    }
    let mut button = |ui: &mut Ui, is_enabled, text: &str, command| {
        if ui.add_enabled(is_enabled, Button::new(text)).clicked() {
            actions.push(Action::Edit(command));
        }
    };
    ui.horizontal(|ui| {
        button(ui, has_picked, "Fill the object", Command::FillObject);
        button(ui, has_picked, "Add at the click", Command::AddAtClick);
    });
    if let Some((number, mut new)) = editor.current().map(|(number, current)| (number, current.clone())) {
        ui.horizontal(|ui| {
            for (tool, name) in [(Tool::Move, "Move"), (Tool::Turn, "Turn"), (Tool::Size, "Size")] {
                ui.selectable_value(&mut editor.tool, tool, name);
            }
            button(ui, true, "Fit", Command::Fit);
            button(ui, true, "Delete", Command::Delete);
        });
        numbers(ui, &mut new, editor.source.model.origin);
        editor.boxes.drag(number, new);
        match editor.judge.verdict(number) {
            None => ui.weak("Checking…"),
            Some(None) => ui.colored_label(theme::ON, "The box is inside solid geometry."),
            Some(Some(overhang)) => ui.colored_label(theme::BAD, format!("The box {overhang}.")),
        };
    } else {
        ui.weak("Click a wall to add a box, or a box to change it.");
    }

    ui.horizontal(|ui| {
        let [can_undo, can_redo] = editor.boxes.can_undo_and_redo();
        button(ui, can_undo, "Undo", Command::Undo);
        button(ui, can_redo, "Redo", Command::Redo);
        ui.checkbox(
            &mut editor.judge.checks_all,
            format!("Check all {}", count(editor.boxes.iter().count())),
        );
        if editor.judge.checks_all && editor.judge.is_busy() {
            ui.spinner();
        }
    });
    ui.horizontal(|ui| {
        let save = ui
            .button("Save a copy")
            .on_hover_ui(|ui| _ = ui.label(escaped(&editor.destination().to_string_lossy())));
        actions.extend(save.clicked().then_some(Action::Edit(Command::Save)));
        actions.extend((system::NAMES_FILES && ui.button("Save as…").clicked()).then_some(Action::SaveAs));
    });
}

fn numbers(ui: &mut Ui, edited: &mut OccluderBox, origin: DVec3) {
    let step = (edited.half_extents.max_element() / 200.0).max(1e-6);
    let (yaw, pitch, roll) = edited.rotation.to_euler(EulerRot::YXZ);
    egui::Grid::new("box").min_col_width(56.0).show(ui, |ui| {
        let mut row = |name, value: Vec3, origin: DVec3, speed: f32| {
            let mut value = origin + value.as_dvec3();
            ui.weak(name);
            let (mut is_changed, decimals) = (false, (-speed.log10()).ceil() as usize);
            for axis in 0..3 {
                is_changed |=
                    ui.add(DragValue::new(&mut value[axis]).speed(speed).fixed_decimals(decimals)).changed();
            }
            ui.end_row();
            let value = (value - origin).as_vec3();
            (is_changed && value.is_finite()).then_some(value)
        };
        edited.position = row("Centre", edited.position, origin, step).unwrap_or(edited.position);
        if let Some(degrees) = row("Turn", Vec3::new(pitch, yaw, roll).map(f32::to_degrees), DVec3::ZERO, 0.5)
        {
            let angles = degrees.map(f32::to_radians);
            edited.rotation = Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z);
        }
        if let Some(size) = row("Size", edited.half_extents * 2.0, DVec3::ZERO, step) {
            edited.half_extents = (size / 2.0).max(Vec3::ZERO);
        }
    });
}
