//! The page's events, as egui takes them. `web/site/input.js` sends them.

use egui::{Key, Modifiers, MouseWheelUnit, PointerButton, RawInput, Rect, TouchPhase, pos2, vec2};
use serde::Deserialize;
use web_time::Instant;

/// Positions are in CSS pixels, which are egui's points.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event {
    Call {
        id: u32,
        call: serde_json::Value,
    },
    /// The screen is steered by fingers.
    Touchable,
    Size {
        width: u32,
        height: u32,
        scale: f32,
    },
    Focus {
        focused: bool,
    },
    Modifiers {
        alt: bool,
        ctrl: bool,
        shift: bool,
        meta: bool,
    },
    Key {
        key: String,
        code: String,
        pressed: bool,
        repeat: bool,
    },
    Text {
        text: String,
    },
    Move {
        x: f32,
        y: f32,
    },
    Button {
        x: f32,
        y: f32,
        button: usize,
        pressed: bool,
    },
    Gone,
    Wheel {
        x: f32,
        y: f32,
        lines: bool,
    },
    Touch {
        x: f32,
        y: f32,
        id: i64,
        phase: Phase,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Start,
    Move,
    End,
}

pub struct Input {
    /// In the device's pixels.
    pub size: [u32; 2],
    scale: f32,
    focused: bool,
    modifiers: Modifiers,
    events: Vec<egui::Event>,
    start: Instant,
}

impl Default for Input {
    fn default() -> Self {
        let (modifiers, events) = Default::default();
        Self { size: [1; 2], scale: 1.0, focused: false, modifiers, events, start: Instant::now() }
    }
}

impl Input {
    pub fn add(&mut self, event: Event) {
        const BUTTONS: [PointerButton; 3] =
            [PointerButton::Primary, PointerButton::Middle, PointerButton::Secondary];
        let modifiers = self.modifiers;
        self.events.push(match event {
            Event::Call { .. } | Event::Touchable => return,
            Event::Size { width, height, scale } => {
                return (self.size, self.scale) = ([width, height], scale);
            }
            Event::Focus { focused } => {
                self.focused = focused;
                egui::Event::WindowFocused(focused)
            }
            Event::Modifiers { alt, ctrl, shift, meta } => {
                self.modifiers = Modifiers { alt, ctrl, shift, mac_cmd: meta, command: ctrl || meta };
                egui::Event::ModifiersChanged(self.modifiers)
            }
            Event::Key { key, code, pressed, repeat } => {
                let physical_key = Key::from_name(code.strip_prefix("Key").unwrap_or(&code));
                // Shortcuts work by place on a keyboard that has no Latin letters.
                let Some(key) = Key::from_name(&key).or(physical_key) else { return };
                egui::Event::Key { key, physical_key, pressed, repeat, modifiers }
            }
            Event::Text { text } => egui::Event::Text(text),
            Event::Move { x, y } => egui::Event::PointerMoved(pos2(x, y)),
            Event::Button { x, y, button, pressed } => {
                let Some(&button) = BUTTONS.get(button) else { return };
                egui::Event::PointerButton { pos: pos2(x, y), button, pressed, modifiers }
            }
            Event::Gone => egui::Event::PointerGone,
            Event::Wheel { x, y, lines } => egui::Event::MouseWheel {
                unit: if lines { MouseWheelUnit::Line } else { MouseWheelUnit::Point },
                delta: -vec2(x, y),
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers,
            },
            Event::Touch { x, y, id, phase } => egui::Event::Touch {
                device_id: egui::TouchDeviceId(0),
                id: egui::TouchId(id as u64),
                phase: match phase {
                    Phase::Start => TouchPhase::Start,
                    Phase::Move => TouchPhase::Move,
                    Phase::End => TouchPhase::End,
                },
                pos: pos2(x, y),
                force: None,
            },
        });
    }

    pub fn take(&mut self) -> RawInput {
        let points = vec2(self.size[0] as f32, self.size[1] as f32) / self.scale;
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(pos2(0.0, 0.0), points)),
            time: Some(self.start.elapsed().as_secs_f64()),
            events: std::mem::take(&mut self.events),
            focused: self.focused,
            ..Default::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(self.scale);
        input
    }
}
