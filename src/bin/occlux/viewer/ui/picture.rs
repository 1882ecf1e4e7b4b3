//! The picture: steering by pointer and keys, and what is laid over it.

use egui::{Align2, Color32, FontId, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};
use occlux::glam::{Vec2, Vec3};

use crate::cli::args::most_samples;
use crate::viewer::action::Action;
use crate::viewer::app::App;
use crate::viewer::editor::gizmo;
use crate::viewer::projection::Projection;
use crate::viewer::scene::Scene;
use crate::viewer::screen::{Resolution, Screen};
use crate::viewer::theme;

const RADIANS_PER_POINT: f32 = 0.004;
/// How many times faster the camera flies with Shift.
const HURRY: f32 = 5.0;
/// How long a flight it is worth to spread two fingers e times as far apart.
const SECONDS_PER_PINCH: f32 = 2.0;
/// In points.
const INSET_WIDTH: f32 = 220.0;
pub const GAP: f32 = 12.0;

/// Returns the picture's rectangle.
pub fn show(ui: &mut Ui, app: &mut App, seconds: f32) -> Rect {
    let (rect, scale) = (ui.max_rect(), ui.pixels_per_point());
    let Some(scene) = &mut app.scene else { return rect };
    let response = ui.interact(rect, egui::Id::unique("picture"), Sense::CLICK | Sense::DRAG);
    let modifiers = ui.input(|input| input.modifiers);
    let keys =
        if app.interface.has_keyboard || modifiers.command { Vec3::ZERO } else { app.held.direction() };
    app.interface.is_welcomed |= keys != Vec3::ZERO || response.dragged() || response.clicked();
    steer(ui, &response, scene, keys * seconds * if modifiers.shift { HURRY } else { 1.0 });
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked())
        && scene.comparison.take().is_none()
    {
        let at = (pointer - rect.center()) / rect.size() * 2.0;
        app.actions.push(Action::Pick { at: Vec2::new(at.x, -at.y), culled: modifiers.shift });
    }

    let limit = app.device.gpu.device.limits().max_texture_dimension_2d;
    let size = [rect.width(), rect.height()].map(|points| ((points * scale).round() as u32).clamp(1, limit));
    scene.advance(
        seconds,
        Resolution {
            size,
            samples: if app.choices.smooth_edges { most_samples(&app.device.gpu) } else { 1 },
        },
    );

    if let Some(comparison) = &mut scene.comparison {
        let load =
            || ui.ctx().load_texture("comparison", comparison.image.clone(), egui::TextureOptions::NEAREST);
        image(ui, comparison.texture.get_or_insert_with(load).id(), rect);
        return rect;
    }
    app.screens.main.iter().for_each(|screen| image(ui, screen.id, rect));
    let projection = Projection { camera: scene.camera, rect };
    if app.layers.rooms {
        label_windows(ui, scene, &projection);
    }
    gizmo::show(ui, &mut scene.editor, &projection);

    let width = INSET_WIDTH.min(rect.size().min_elem() / 2.5).round();
    app.screens.inset_width = (width * scale) as u32;
    let mut corner = rect.right_top() + vec2(-GAP - width, GAP);
    if app.layers.map {
        inset(
            ui,
            app.screens.map.as_ref(),
            Rect::from_min_size(corner, vec2(width, width)),
            "Drawn, from above",
        );
        corner.y += width + GAP;
    }
    if let Some(wanted) = app.layers.level {
        let area = Rect::from_min_size(corner, vec2(width, (width / rect.aspect_ratio()).min(width)));
        match scene.view.pyramid().take(wanted + 1).enumerate().last() {
            Some((index, level)) => {
                let caption = format!("Level {index}: {} × {}", level.width, level.height);
                inset(ui, app.screens.level.as_ref(), area, &caption);
            }
            None => inset(ui, None, area, "This frame built no pyramid"),
        }
    }
    rect
}

fn steer(ui: &Ui, response: &Response, scene: &mut Scene, flight: Vec3) {
    if let Some(touch) =
        ui.input(|input| input.multi_touch()).filter(|touch| response.rect.contains(touch.start_pos))
    {
        scene.track.stop_playing();
        let slide = touch.translation_delta / response.rect.height().max(1.0);
        scene.rig.pan(Vec2::new(slide.x, slide.y));
        return if scene.rig.orbits {
            scene.rig.zoom(touch.zoom_delta)
        } else {
            scene.rig.fly(Vec3::Z * touch.zoom_delta.ln() * SECONDS_PER_PINCH)
        };
    }
    let drag = Vec2::new(response.drag_delta().x, response.drag_delta().y);
    if flight != Vec3::ZERO || drag != Vec2::ZERO {
        scene.track.stop_playing();
        scene.comparison = None;
    }
    scene.rig.fly(flight);
    if response.dragged_by(PointerButton::Middle) || ui.input(|input| input.modifiers.shift) {
        scene.rig.pan(drag / response.rect.height().max(1.0));
    } else if drag != Vec2::ZERO {
        scene.rig.turn(drag * RADIANS_PER_POINT);
    }
    let zoom = ui.input(|input| (input.smooth_scroll_delta.y / 400.0).exp() * input.zoom_delta());
    if response.hovered() && zoom != 1.0 {
        scene.rig.zoom(zoom);
    }
}

fn image(ui: &Ui, texture: egui::TextureId, rect: Rect) {
    ui.painter().image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
}

fn inset(ui: &Ui, screen: Option<&Screen>, rect: Rect, caption: &str) {
    ui.painter().rect(
        rect,
        0,
        theme::WELL,
        Stroke::new(1.0, Color32::from_gray(110)),
        egui::StrokeKind::Outside,
    );
    screen.iter().for_each(|screen| image(ui, screen.id, rect));
    label(ui, rect.left_top() + vec2(6.0, 5.0), Align2::LEFT_TOP, caption.into());
}

/// Each label keeps its window's number and a fixed point of it, and sits on whole pixels.
fn label_windows(ui: &Ui, scene: &Scene, projection: &Projection) {
    let Some(ride) = &scene.ride else { return };
    let eye = scene.culling_camera().eye();
    for (index, window) in ride.train.windows(ride.time).into_iter().enumerate() {
        let (frustum, [.., right, left]) = (window.frustum(eye), window.corners());
        let seen = ride.train.visibility(ride.time, eye).filter(|&(sphere, _)| frustum.sees_sphere(sphere));
        // From afar the six would pile up.
        let is_near = left.distance(projection.camera.eye()) < window.size.x * 12.0;
        if let Some(at) = projection.project(left.midpoint(right)).filter(|_| is_near) {
            label(
                ui,
                at.round() - vec2(0.0, 6.0),
                Align2::LEFT_BOTTOM,
                format!("Window {}: {}", index + 1, seen.count()),
            );
        }
    }
}

fn label(ui: &Ui, at: Pos2, anchor: Align2, text: String) {
    let text = ui.painter().layout_no_wrap(text, FontId::proportional(11.5), Color32::WHITE);
    let rect = anchor.anchor_size(at, text.size());
    ui.painter().rect_filled(rect.expand2(vec2(4.0, 2.0)), 3, Color32::from_black_alpha(190));
    ui.painter().galley(rect.min, text, Color32::WHITE);
}
