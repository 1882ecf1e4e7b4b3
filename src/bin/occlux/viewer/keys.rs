//! The keyboard: one table for the shortcuts and their help.

use std::collections::HashSet;

use egui::Key;
use occlux::glam::Vec3;

use super::action::Action;
use super::editor::{Command, Tool};

pub struct Shortcut {
    pub key: Key,
    /// With Ctrl, or Command on a Mac.
    pub command: bool,
    pub action: Action,
    pub help: &'static str,
}

impl Shortcut {
    pub fn keys(&self) -> String {
        let command = if cfg!(target_os = "macos") { "Cmd+" } else { "Ctrl+" };
        format!("{}{}", if self.command { command } else { "" }, self.key.name())
    }
}

const fn plain(key: Key, action: Action, help: &'static str) -> Shortcut {
    Shortcut { key, command: false, action, help }
}

const fn with_command(key: Key, command: Command, help: &'static str) -> Shortcut {
    Shortcut { key, command: true, action: Action::Edit(command), help }
}

pub const SHORTCUTS: &[Shortcut] = &[
    plain(Key::Space, Action::Occlusion, "Occlusion on or off"),
    plain(Key::K, Action::Compare, "Compare with no culling"),
    plain(Key::Num8, Action::Measure, "Measure this level"),
    plain(Key::F, Action::Freeze, "Freeze the culling camera"),
    plain(Key::T, Action::Map, "Top-down inset"),
    plain(Key::B, Action::Bounds, "Bounds"),
    plain(Key::X, Action::Proxies, "Proxies"),
    plain(Key::L, Action::NextLevel, "Next pyramid level"),
    plain(Key::V, Action::Rooms, "Rooms, cells and windows"),
    plain(Key::Z, Action::NextSurfaces, "Clusters, overdraw or levels"),
    plain(Key::Slash, Action::Search, "Search the scene tree"),
    plain(Key::Minus, Action::Hide, "Hide the object"),
    plain(Key::Period, Action::Isolate, "Isolate the object"),
    plain(Key::Y, Action::Section, "Section at the height of the click"),
    plain(Key::Num0, Action::ShowAll, "Show all again"),
    plain(Key::O, Action::Orbit, "Orbit or fly"),
    plain(Key::C, Action::NextCamera, "The scene's next camera"),
    plain(Key::Home, Action::Whole, "The whole scene"),
    plain(Key::P, Action::Play, "Walk the tour, or play the path"),
    plain(Key::R, Action::Record, "Record a path"),
    plain(Key::F12, Action::Screenshot, "Screenshot"),
    plain(Key::Num9, Action::Detail, "Levels of detail on or off"),
    plain(Key::M, Action::SmoothEdges, "Smooth edges"),
    plain(Key::G, Action::Edit(Command::Toggle), "Edit occluders"),
    plain(Key::N, Action::Edit(Command::FillObject), "New box that fills the object"),
    plain(Key::J, Action::Edit(Command::AddAtClick), "New box in the wall at the click"),
    plain(Key::Num1, Action::Edit(Command::Use(Tool::Move)), "Move the box"),
    plain(Key::Num2, Action::Edit(Command::Use(Tool::Turn)), "Turn the box"),
    plain(Key::Num3, Action::Edit(Command::Use(Tool::Size)), "Size the box"),
    plain(Key::I, Action::Edit(Command::Fit), "Fit the box"),
    plain(Key::Delete, Action::Edit(Command::Delete), "Delete the box"),
    with_command(Key::Z, Command::Undo, "Undo"),
    with_command(Key::Y, Command::Redo, "Redo"),
    with_command(Key::S, Command::Save, "Save a copy; with Shift, choose where"),
    Shortcut { key: Key::O, command: true, action: Action::Open, help: "Open a file" },
    plain(Key::U, Action::Panel, "Hide the panel"),
    plain(Key::H, Action::Help, "This help"),
    plain(Key::Escape, Action::Quit, if cfg!(target_family = "wasm") { "Close this help" } else { "Quit" }),
];

/// The actions of this frame's key presses, in order.
pub fn pressed(input: &egui::InputState) -> impl Iterator<Item = Action> {
    input.events.iter().filter_map(|event| {
        let egui::Event::Key { key, pressed: true, repeat: false, modifiers, .. } = *event else {
            return None;
        };
        let key = if key == Key::F1 { Key::H } else { key };
        let found = SHORTCUTS.iter().find(|known| (known.key, known.command) == (key, modifiers.command))?;
        Some(match found.action {
            Action::Edit(Command::Undo) if modifiers.shift => Action::Edit(Command::Redo),
            Action::Edit(Command::Save) if modifiers.shift => Action::SaveAs,
            action => action,
        })
    })
}

/// The keys that are down, by their place on the keyboard, so that WASD is one cluster in any layout.
#[derive(Default)]
pub struct Held(HashSet<Key>);

impl Held {
    pub fn take(&mut self, input: &egui::InputState) {
        for event in &input.events {
            match *event {
                // A key that opens a dialog is never seen to rise.
                egui::Event::Key { physical_key: Some(key), pressed: true, modifiers, .. }
                    if !modifiers.command =>
                {
                    _ = self.0.insert(key)
                }
                egui::Event::Key { physical_key: Some(key), .. } => _ = self.0.remove(&key),
                egui::Event::WindowFocused(false) => self.0.clear(),
                _ => {}
            }
        }
    }

    /// Right, up and forward, each from -1 to 1.
    pub fn direction(&self) -> Vec3 {
        use Key::*;
        let any = |keys: [Key; 2]| f32::from(keys.iter().any(|key| self.0.contains(key)));
        Vec3::new(
            any([D, ArrowRight]) - any([A, ArrowLeft]),
            any([E, PageUp]) - any([Q, PageDown]),
            any([W, ArrowUp]) - any([S, ArrowDown]),
        )
    }
}
