//! The choices of scene, mode and camera.

use egui::{Button, Checkbox, ComboBox, Ui};
use occlux::import::escaped;
use occlux::{Mode, Settings, scenes};

use crate::cli::names::stem;

use crate::viewer::action::Action;
use crate::viewer::app::App;
use crate::viewer::choices::Choices;
use crate::viewer::keys::SHORTCUTS;
use crate::viewer::scene::Scene;

const MODES: [(Mode, &str); 5] = [
    (Mode::Hybrid, "Predicts, then confirms against real depth. Exact, with or without proxies"),
    (Mode::Proxy, "Tests against this frame's proxies. Exact while they lie inside solid geometry"),
    (Mode::Late, "Uses an earlier frame's answers. Things can appear a frame late"),
    (Mode::Frustum, "The frustum, and the filters alone"),
    (Mode::Off, "Draws everything"),
];

/// A button that names its key when hovered.
pub fn button(ui: &mut Ui, text: &str, action: Action, actions: &mut Vec<Action>) {
    let mut response = ui.button(text);
    if let Some(shortcut) = SHORTCUTS.iter().find(|shortcut| shortcut.action == action) {
        response = response.on_hover_text(format!("Key: {}", shortcut.keys()));
    }
    actions.extend(response.clicked().then_some(action));
}

pub fn scene_picker(ui: &mut Ui, app: &mut App) {
    let name = app.scene.as_ref().map(|scene| escaped(&stem(&scene.source.name))).unwrap_or_default();
    let picker = ComboBox::from_id_salt("scene").selected_text(name.as_str()).width(130.0).truncate();
    picker.show_ui(ui, |ui| {
        for &scene in scenes::NAMES {
            if ui.selectable_label(name == scene, scene).clicked() {
                app.open(scene.as_ref());
            }
        }
        ui.separator();
        button(ui, "Open a file…", Action::Open, &mut app.actions);
        ui.small("Or drop one on the window.");
    });
}

pub fn tour(ui: &mut Ui, scene: &Scene, is_measuring: bool, actions: &mut Vec<Action>) {
    let walk = if scene.track.is_running() { "Stop walking" } else { "Walk the tour" };
    let measure = if is_measuring { "Cancel" } else { "Measure this level" };
    let offers = [
        (walk, Action::Play, !is_measuring && !scene.track.is_recording()),
        (measure, Action::Measure, true),
    ];
    ui.columns(2, |columns| {
        for (ui, (text, action, is_enabled)) in columns.iter_mut().zip(offers) {
            let button = Button::new(text).fill(ui.visuals().selection.bg_fill);
            let sized = |ui: &mut Ui| ui.add_sized([ui.available_width(), 26.0], button);
            actions.extend(ui.add_enabled_ui(is_enabled, sized).inner.clicked().then_some(action));
        }
    });
}

pub fn mode(ui: &mut Ui, choices: &mut Choices, scene: &Scene) {
    let before = choices.culling;
    let (culling, name) = (&mut choices.culling, |mode| Settings::from(mode).to_string());
    ui.horizontal(|ui| {
        ComboBox::from_id_salt("mode").selected_text(name(culling.mode)).width(96.0).show_ui(ui, |ui| {
            for (mode, help) in MODES {
                ui.selectable_value(&mut culling.mode, mode, name(mode)).on_hover_text(help);
            }
        });
        ui.add_enabled(!scene.source.model.rooms.is_empty(), Checkbox::new(&mut culling.portals, "Portals"))
            .on_disabled_hover_text("This scene has no rooms");
        ui.add_enabled(
            scene.setup.renderer.culler().bake().is_some(),
            Checkbox::new(&mut culling.baked, "Baked"),
        )
        .on_disabled_hover_text("Make a table with occlux bake, and give it with --baked");
    });
    choices.is_on |= choices.culling != before;
    ui.horizontal(|ui| {
        ui.weak("Detail").on_hover_text(
            "The error on screen that generated levels of detail may have. 0 draws meshes in full",
        );
        let slider = egui::Slider::new(&mut choices.detail, 0.0..=8.0).max_decimals(2).suffix(" px");
        ui.add(slider.clamping(egui::SliderClamping::Edits));
    });
}

pub fn camera(ui: &mut Ui, scene: &mut Scene, choices: &mut Choices, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        for (orbits, name) in [(false, "Fly"), (true, "Orbit")] {
            if ui.selectable_label(scene.rig.orbits == orbits, name).clicked() && scene.rig.orbits != orbits {
                actions.push(Action::Orbit);
            }
        }
        ui.weak("Speed");
        let step = scene.rig.speed / 50.0;
        ui.add(egui::DragValue::new(&mut scene.rig.speed).speed(step).range(1e-9..=1e12));
    });
    ui.horizontal(|ui| {
        button(ui, "Whole scene", Action::Whole, actions);
        let model = &scene.source.model;
        if !model.cameras.is_empty() {
            ComboBox::from_id_salt("cameras").selected_text("Cameras").show_ui(ui, |ui| {
                for (index, camera) in model.cameras.iter().enumerate() {
                    let name = format!("{} {}", index + 1, escaped(model.name(camera.node)));
                    actions
                        .extend(ui.selectable_label(false, name).clicked().then_some(Action::Camera(index)));
                }
            });
        }
    });
    ui.horizontal(|ui| {
        button(
            ui,
            if scene.track.is_recording() { "Stop" } else { "Record a path" },
            Action::Record,
            actions,
        );
        button(ui, "Screenshot", Action::Screenshot, actions);
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut choices.shadows, "Shadows");
        ui.checkbox(&mut choices.smooth_edges, "Smooth edges");
    });
    if !scene.source.model.lights.is_empty() {
        ui.checkbox(&mut choices.counts_lights, "Lights for each pixel")
            .on_hover_text("Black is none, blue 2, green 7, yellow 22 and red 64 or more");
    }
}
