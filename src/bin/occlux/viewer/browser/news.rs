//! What the viewer tells its page unasked, as `ToPage` in `web/site/messages.d.ts`.

use std::sync::{Arc, Weak};

use serde_json::{Value, json};

use super::edits::Edits;
use super::view::View;
use crate::cli::page;
use crate::cli::source::Source;
use crate::viewer::app::App;
use crate::viewer::scene::Scene;

pub fn tell(message: Value) {
    page::with(|page| page.tell(&message.to_string()));
}

/// What the page has been told.
#[derive(Default)]
pub struct News {
    source: Weak<Source>,
    picks: u64,
    frames: u64,
    status: Value,
}

impl News {
    /// Tells of a scene that has come on show, and returns whether one has.
    pub fn tell_of_scene(&mut self, app: &App) -> bool {
        let Some(scene) = app.scene.as_ref().filter(|it| !self.source.ptr_eq(&Arc::downgrade(&it.source)))
        else {
            return false;
        };
        let (source, is_file) = (&scene.source, scene.source.file.is_some());
        *self = Self { source: Arc::downgrade(source), ..Self::default() };
        tell(json!({
            "type": "shown",
            "scene": (!is_file).then_some(&source.name),
            "files": is_file.then_some(scene.editor.files),
            "instances": source.model.placements.len(),
            "warnings": source.model.warnings,
        }));
        true
    }

    pub fn tell_of_frame(&mut self, app: &mut App) {
        if let Some(text) = app.notices.take_warning() {
            tell(json!({ "type": "warning", "text": text }));
        }
        let Some(scene) = &app.scene else { return };
        if std::mem::replace(&mut self.picks, scene.picks) != scene.picks {
            tell(json!({ "type": "pick", "pick": picked(scene) }));
        }
        if let Some(sample) = scene.meter.history.back()
            && std::mem::replace(&mut self.frames, sample.counters.frame + 1) != sample.counters.frame + 1
        {
            let it = sample.counters;
            let counters = json!({
                "mode": sample.choices.settings().to_string(),
                "milliseconds": sample.frame,
                "instances": it.instances,
                "drawn": it.drawn,
                "culled": it.culled,
                "occluded": it.occluded,
                "triangles": it.triangles,
                "lights": it.lights,
            });
            tell(json!({ "type": "frame", "counters": counters }));
        }
    }

    pub fn tell_status(&mut self, app: &App, cursor: egui::CursorIcon) {
        use egui::CursorIcon as Icon;
        let scene = app.scene.as_ref();
        let status = json!({
            "type": "status",
            "view": scene.map(|scene| View::of(scene, &app.choices)),
            "edits": scene.and_then(Edits::of),
            "isUnsaved": scene.is_some_and(|scene| scene.editor.boxes.is_unsaved()),
            "task": app.task().map(|(task, share)| json!({ "task": task, "share": share })),
            "isMeasuring": app.measuring.is_some(),
            "hasDialog": app.question.is_some() || app.measured.is_some() || app.interface.shows_help,
            "cursor": match cursor {
                Icon::Text => "text",
                Icon::PointingHand => "pointer",
                Icon::ResizeHorizontal => "ew-resize",
                Icon::Grab => "grab",
                Icon::Grabbing => "grabbing",
                _ => "default",
            },
        });
        if status != self.status {
            self.status = status.clone();
            tell(status);
        }
    }
}

/// What the last click found, as `Pick` in `occlux-viewer.d.ts`.
pub fn picked(scene: &Scene) -> Value {
    let Some(picked) = &scene.picked else { return Value::Null };
    let model = &scene.source.model;
    let describe = |node: u32| {
        let extras = model.extras.get(&node).and_then(|text| serde_json::from_str::<Value>(text).ok());
        json!({ "node": node, "name": model.name(node), "extras": extras })
    };
    let node = model.placements[picked.placement].node;
    let above = std::iter::successors(model.parents.get(&node), |parent| model.parents.get(parent));
    let mut pick = describe(node);
    pick["ancestors"] = above.copied().map(describe).collect();
    pick["point"] = json!(model.in_file(picked.point).to_array());
    pick
}
