//! Choosing what the overlay shows, and the words for what it means.

use egui::{Color32, RichText, Ui};
use occlux::Reason;
use occlux::debug::reason_color;
use occlux::import::escaped;

use crate::cli::output::count;
use crate::viewer::action::Action;
use crate::viewer::overlay::{Layers, MOST_OUTLINED, SURFACES};
use crate::viewer::picked::Picked;
use crate::viewer::scene::Scene;

const REASONS: [(Reason, &str, &str); 6] = [
    (Reason::Visible, "drawn", "Drawn: part of its bounds may be in sight"),
    (Reason::Occluded, "occluded", "Not drawn: its bounds are behind other things"),
    (Reason::OutsideFrustum, "outside", "Not drawn: it is outside the frustum"),
    (Reason::Portals, "portals", "Not drawn: no open portal shows it"),
    (Reason::Baked, "baked", "Not drawn: the bake says that this cell cannot see it"),
    (Reason::NeverCulled, "never culled", "Drawn: it is marked so that occlusion never refuses it"),
];

pub fn color(reason: Reason) -> Color32 {
    let [r, g, b, _] = reason_color(reason);
    Color32::from_rgb(r, g, b)
}

pub fn layers(ui: &mut Ui, layers: &mut Layers, scene: &mut Scene, actions: &mut Vec<Action>) {
    let mut is_frozen = scene.frozen.is_some();
    actions
        .extend(ui.checkbox(&mut is_frozen, "Freeze the culling camera").changed().then_some(Action::Freeze));
    ui.horizontal(|ui| {
        for (index, (_, name, _)) in SURFACES.into_iter().enumerate() {
            ui.selectable_value(&mut layers.surfaces, index, name);
        }
    });
    let limit = format!("The {} that look largest", count(MOST_OUTLINED));
    ui.horizontal(|ui| {
        ui.checkbox(&mut layers.bounds, "Bounds").on_hover_text(&limit);
        ui.checkbox(&mut layers.proxies, "Proxies").on_hover_text(&limit);
    });
    ui.checkbox(&mut layers.rooms, "Rooms, baked cells and windows");
    ui.horizontal(|ui| {
        ui.checkbox(&mut layers.map, "From above");
        ui.add_enabled(layers.map, egui::Checkbox::new(&mut layers.sections_map, "Section at eye height"));
    });
    ui.horizontal(|ui| {
        let mut is_shown = layers.level.is_some();
        ui.checkbox(&mut is_shown, "Pyramid");
        layers.level = is_shown.then(|| layers.level.unwrap_or(0));
        if let (Some(level), Some(last)) = (&mut layers.level, scene.view.pyramid().count().checked_sub(1)) {
            ui.add(egui::Slider::new(level, 0..=last));
        }
    });
    ui.horizontal(|ui| {
        ui.weak("Reach").on_hover_text("How far frustums are drawn, and how much is seen from above");
        let step = scene.reach / 100.0;
        ui.add(egui::DragValue::new(&mut scene.reach).speed(step).range(1e-6..=1e12));
        if let Some(ride) = &mut scene.ride {
            ui.checkbox(&mut ride.is_paused, "Stop the train");
        }
    });
}

pub fn legend(ui: &mut Ui) {
    ui.horizontal(|ui| {
        for (reason, word, _) in REASONS {
            ui.label(RichText::new(word).small().color(color(reason)));
        }
    });
}

pub fn picked(ui: &mut Ui, scene: &Scene, picked: &Picked) {
    let model = &scene.source.model;
    let placed = &model.placements[picked.placement];
    let name = Some(escaped(model.name(placed.node))).filter(|name| !name.is_empty());
    ui.strong(name.unwrap_or("Unnamed".into()));
    let triangles = count(model.primitives[placed.primitive].mesh.triangles());
    ui.label(RichText::new(format!("node {}, {triangles} triangles", placed.node)).small().weak());
    let reason = scene.view.reason(scene.setup.renderer.culler(), picked.id);
    let words =
        REASONS.iter().find(|(known, ..)| *known == reason).map_or("No answer yet", |(.., words)| words);
    let is_tested = !matches!(
        scene.view.counters().map(|counters| counters.method),
        Some(occlux::Method::Nothing | occlux::Method::Frustum | occlux::Method::BackedOff)
    );
    let untested = "Drawn: this frame made no occlusion test";
    ui.colored_label(color(reason), if reason == Reason::Visible && !is_tested { untested } else { words });
}
