//! The list of gestures and keys.

use egui::Ui;

use crate::viewer::keys::SHORTCUTS;
use crate::viewer::theme;

const TOUCH: [(&str, &str); 4] = [
    ("Drag", "Look, or orbit"),
    ("Pinch", "Move, or zoom in an orbit"),
    ("Two fingers", "Pan"),
    ("Tap", "Why is this drawn?"),
];

const POINTER: [(&str, &str); 7] = [
    ("W A S D", "Fly; faster with Shift"),
    ("Q E", "Down and up"),
    ("Drag", "Look, or orbit"),
    ("Shift+drag", "Pan"),
    ("Wheel", "Speed, or zoom in an orbit"),
    ("Click", "Why is this drawn?"),
    ("Shift+click", "Pick a culled object"),
];

/// What a column of keys and their meanings takes, in points.
pub const COLUMN_WIDTH: f32 = 340.0;

pub fn show(ui: &mut Ui, is_touched: bool) {
    let gestures = if is_touched { &TOUCH[..] } else { &POINTER };
    let shortcuts = SHORTCUTS.iter().filter(|_| !is_touched).map(|shortcut| (shortcut.keys(), shortcut.help));
    let rows: Vec<_> =
        gestures.iter().map(|&(keys, help)| (keys.to_owned(), help)).chain(shortcuts).collect();
    let columns = if ui.available_width() < 2.0 * COLUMN_WIDTH - 1.0 { 1 } else { 2 };
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.columns(columns, |each| {
        for (ui, rows) in each.iter_mut().zip(rows.chunks(rows.len().div_ceil(columns))) {
            for (keys, help) in rows {
                ui.horizontal_top(|ui| {
                    let keys = ui.colored_label(theme::ON, keys);
                    ui.add_space(76.0 - keys.rect.width());
                    ui.add(egui::Label::new(*help).wrap());
                });
                ui.add_space(3.0);
            }
        }
    });
}
