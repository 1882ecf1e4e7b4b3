//! What frames cost: on against off, the plot, the counters and the hints.

use egui::{Frame, Margin, RichText, Sense, Stroke, Ui};
use egui_plot::{Bar, BarChart, Plot, VLine};
use occlux::glam::Vec3;
use occlux::headless::Gpu;
use occlux::import::escaped;
use occlux::model::Pose;
use occlux::scenes::Train;

use super::controls;
use crate::cli::output::count;
use crate::viewer::action::Action;
use crate::viewer::choices::Choices;
use crate::viewer::hints;
use crate::viewer::meter::{HISTORY, Meter, Sample};
use crate::viewer::scene::Scene;
use crate::viewer::theme;

pub fn summary(
    ui: &mut Ui,
    scene: &mut Scene,
    choices: &mut Choices,
    is_touched: bool,
    actions: &mut Vec<Action>,
) {
    ui.columns(2, |columns| {
        for (ui, is_on) in columns.iter_mut().zip([true, false]) {
            if side(ui, is_on, choices.is_on == is_on, scene.meter.side(is_on)) {
                choices.is_on = is_on;
            }
        }
    });
    ui.vertical_centered(|ui| match scene.meter.speed_up() {
        Some((ratio, is_same_view)) => {
            let text = if ratio >= 1.0 {
                format!("{ratio:.1}× faster")
            } else {
                format!("{:.1}× slower", ratio.recip())
            };
            let color =
                if is_same_view { theme::side_color(ratio >= 1.0) } else { ui.visuals().weak_text_color() };
            ui.label(RichText::new(text).size(22.0).color(color));
            let note = match (is_same_view, is_touched) {
                (true, true) => "In this view. Tap a card to switch",
                (true, false) => "In this view. Space toggles occlusion",
                (false, true) => "From different views: tap the other card",
                (false, false) => "From different views: press Space again",
            };
            ui.label(RichText::new(note).small().weak());
        }
        None => {
            let how = if is_touched { "Tap the other card to compare" } else { "Press Space to compare" };
            ui.label(RichText::new(how).size(17.0));
        }
    });
    if !scene.editor.is_open {
        plot(ui, &scene.meter);
    }

    if let Some(counters) = scene.view.counters() {
        table(ui, "instances", |row| {
            row("Instances", count(counters.instances));
            row("Outside the frustum", count(counters.culled.saturating_sub(counters.occluded)));
            row("Occluded", count(counters.occluded));
            row("Drawn", count(counters.drawn));
            let lights = scene.source.model.lights.len() as u32;
            if lights > 0 {
                row("Lights kept", count(counters.lights));
                row("Lights culled", count(lights.saturating_sub(counters.lights)));
            }
            if let Some(ride) = &scene.ride {
                row("Animations updated", format!("{} of {}", ride.updated, Train::ANIMATED));
            }
        });
        if let Some(hint) = scene.source.remark().or(hints::why_nothing_is_hidden(&counters)) {
            ui.colored_label(theme::OFF, hint);
        }
    }
    // The editor gives its own verdict on the selected box.
    if scene.editor.current().is_none() {
        too_big(ui, scene);
    }
    ui.horizontal(|ui| {
        controls::button(ui, "Compare with no culling", Action::Compare, actions);
        controls::button(
            ui,
            if scene.frozen.is_some() { "Unfreeze" } else { "Freeze" },
            Action::Freeze,
            actions,
        );
    });
}

/// One of the two cards. Returns whether it was clicked.
fn side(ui: &mut Ui, is_on: bool, is_current: bool, sample: Option<&Sample>) -> bool {
    let color = theme::side_color(is_on);
    let rim = Stroke::new(1.5, if is_current { color } else { theme::WELL });
    let frame =
        Frame::new().fill(theme::WELL).stroke(rim).corner_radius(6).inner_margin(Margin::symmetric(9, 7));
    let card = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.colored_label(color, if is_on { "Occlusion on" } else { "Occlusion off" });
        let time = sample.map_or("–".into(), |sample| milliseconds(sample.frame));
        ui.label(RichText::new(time).size(24.0).strong());
        let triangles =
            sample.map_or(" ".into(), |sample| format!("{} triangles", count(sample.counters.triangles)));
        ui.label(RichText::new(triangles).small().weak());
    });
    let help = "The median time to cull and draw a frame, from the first command until the GPU is done";
    card.response.interact(Sense::click()).on_hover_text(help).clicked()
}

fn plot(ui: &mut Ui, meter: &Meter) {
    let history = &meter.history;
    // One slow frame, such as the first, must not flatten the rest.
    let typical =
        [true, false].into_iter().filter_map(|is_on| Some(meter.side(is_on)?.frame)).fold(0.01, f32::max);
    let top = f64::from(typical) * 1.5;
    let plot = Plot::new("frame times").height(72.0).show_axes(false).show_grid(false).sense(Sense::hover());
    let plot = plot.allow_zoom(false).allow_scroll(false).allow_drag(false).show_x(false).show_y(false);
    plot.show(ui, |plot| {
        plot.set_plot_bounds_x(-0.5..=history.len().max(HISTORY / 3) as f64 - 0.5);
        plot.set_plot_bounds_y(0.0..=top);
        let bar = |(index, sample): (usize, &Sample)| {
            let bar = Bar::new(index as f64, f64::from(sample.frame).min(top)).width(1.0);
            bar.fill(theme::side_color(sample.choices.is_on)).stroke(Stroke::NONE)
        };
        plot.bar_chart(BarChart::new("", history.iter().enumerate().map(bar).collect()));
        for index in (1..history.len()).filter(|&index| history[index].choices != history[index - 1].choices)
        {
            plot.vline(VLine::new("", index as f64 - 0.5).color(egui::Color32::from_gray(190)).width(1.0));
        }
    });
}

fn too_big(ui: &mut Ui, scene: &mut Scene) {
    let Some((slot, found)) = scene.editor.first_too_big() else { return };
    let (name, bounds) = (escaped(&found.name), found.bounds());
    let text = RichText::new(format!("This occluder is too big: {name} (show it)")).color(theme::BAD);
    if ui.link(text).clicked() {
        let (eye, radius) = (scene.camera.eye(), bounds.aabb().half_extents().length());
        let eye = bounds.center + (eye - bounds.center).normalize_or(Vec3::Z) * radius * 2.5;
        scene.jump(Pose { eye, target: bounds.center });
        (scene.editor.selected, scene.editor.is_open) = (Some(slot), true);
    }
}

pub fn details(ui: &mut Ui, scene: &Scene, gpu: &Gpu) {
    let Some(latest) = scene.meter.history.back().and_then(|last| scene.meter.side(last.choices.is_on))
    else {
        return;
    };
    table(ui, "details", |row| {
        row("Method", latest.counters.method.name().into());
        row("Occluders taken", count(latest.counters.occluders));
        row("Rescued at the last cut", count(scene.rescued));
        row("Pixels", format!("{} × {}", latest.resolution.size[0], latest.resolution.size[1]));
        row("CPU", milliseconds(latest.cpu));
        match scene.view.timings() {
            Some(timings) => {
                timings
                    .passes()
                    .for_each(|(pass, time)| row(&format!("GPU: {}", pass.name()), milliseconds(time)));
            }
            None => row("GPU passes", "no timestamps".into()),
        }
    });
    ui.label(RichText::new(gpu.name()).small().weak());
}

/// Names on the left, and values on the right.
fn table(ui: &mut Ui, id: &str, rows: impl FnOnce(&mut dyn FnMut(&str, String))) {
    ui.push_id(id, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        rows(&mut |name, value| _ = egui::Sides::new().show(ui, |ui| ui.weak(name), |ui| ui.label(value)));
    });
}

fn milliseconds(time: f32) -> String {
    format!("{time:.*} ms", [100.0, 10.0].iter().filter(|&&limit| time < limit).count())
}
