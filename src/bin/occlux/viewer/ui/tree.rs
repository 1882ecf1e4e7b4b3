//! The scene tree: search, hide and isolate.

use egui::{
    Align, Button, Checkbox, Key, Layout, RichText, ScrollArea, Sense, Shape, Stroke, TextEdit, Ui, vec2,
};

use crate::cli::output::count;
use crate::viewer::outline::Outline;
use crate::viewer::reveal::Reveal;
use crate::viewer::scene::Scene;

/// In points.
const ROW: f32 = 18.0;
const HEIGHT: f32 = 230.0;
const INDENT: f32 = 9.0;
/// Deeper entries are not indented further, so that their names stay in sight.
const DEEPEST: usize = 8;

/// What was asked of a row.
enum Asked {
    Choose,
    GoTo,
    Fold,
}

pub fn show(ui: &mut Ui, scene: &mut Scene) {
    let Scene { tree, reveal, source, .. } = scene;
    let field = TextEdit::singleline(&mut tree.words).hint_text("Search names. Enter isolates");
    let field = ui.add(field.id_salt("search").desired_width(f32::INFINITY));
    if std::mem::take(&mut tree.wants_keyboard) {
        field.request_focus();
        field.scroll_to_me(Some(Align::TOP));
    }
    let (words, clicked, mut chosen) = (tree.words.clone(), tree.to_reveal.take(), tree.chosen);
    let outline = tree.outline(&source.model);
    let mut list = ScrollArea::vertical().id_salt("tree").max_height(HEIGHT).min_scrolled_height(HEIGHT);
    if field.changed() {
        outline.search(&words);
        (chosen, list) = (None, list.vertical_scroll_offset(0.0));
    }
    if let Some(entry) = clicked.and_then(|placement| outline.entry_of(placement)) {
        chosen = Some(entry);
        if let Some(row) = outline.reveal(entry) {
            list = list.vertical_scroll_offset((row as f32 * ROW - HEIGHT / 2.0).max(0.0));
        }
    }

    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    buttons(ui, outline, reveal, chosen, is_entered);
    let mut asked = None;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = vec2(3.0, 0.0);
        ui.spacing_mut().button_padding = vec2(3.0, 0.0);
        list.auto_shrink([false, true]).show_rows(ui, ROW, outline.rows.len(), |ui, rows| {
            for &entry in &outline.rows[rows] {
                let layout = Layout::left_to_right(Align::Center);
                let contents = |ui: &mut Ui| {
                    ui.push_id(entry, |ui| row(ui, outline, reveal, entry, chosen == Some(entry))).inner
                };
                let answer =
                    ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW), layout, contents).inner;
                asked = answer.map(|answer| (entry, answer)).or(asked.take());
            }
        });
    });
    let mut destination = Vec::new();
    match asked {
        Some((entry, Asked::Fold)) => outline.toggle(entry),
        Some((entry, Asked::Choose)) => chosen = Some(entry).filter(|_| chosen != Some(entry)),
        Some((entry, Asked::GoTo)) => {
            (chosen, destination) = (Some(entry), outline.placements_of(entry).to_vec())
        }
        None => {}
    }
    if std::mem::replace(&mut tree.chosen, chosen) != chosen && clicked.is_none() {
        scene.picked = None;
    }
    scene.go_to(&destination);
}

/// They act on the chosen entry, or else on all that the search found.
fn buttons(ui: &mut Ui, outline: &Outline, reveal: &mut Reveal, chosen: Option<usize>, is_entered: bool) {
    let entries = if chosen.is_some() { chosen.as_slice() } else { outline.matches().unwrap_or_default() };
    let placements =
        || entries.iter().flat_map(|&entry| outline.placements_of(entry)).copied().collect::<Vec<_>>();
    ui.horizontal(|ui| {
        let has_any = !entries.is_empty();
        if ui.add_enabled(has_any, Button::new("Hide")).clicked() {
            reveal.set_hidden(&placements(), true);
        }
        if ui.add_enabled(has_any, Button::new("Isolate")).clicked() || has_any && is_entered {
            reveal.isolate(&placements());
        }
        if ui.add_enabled(reveal.hidden_count() > 0, Button::new("Show all")).clicked() {
            reveal.show_all();
        }
        if let Some(matches) = outline.matches() {
            ui.label(RichText::new(format!("{} found", count(matches.len()))).small().weak());
        }
    });
}

fn row(ui: &mut Ui, outline: &Outline, reveal: &mut Reveal, index: usize, is_chosen: bool) -> Option<Asked> {
    let (entry, placements) = (&outline.entries[index], outline.placements_of(index));
    // Each match starts at the margin.
    let top = outline
        .matches()
        .map_or(0, |matches| outline.entries[matches[matches.partition_point(|&at| at <= index) - 1]].depth);
    ui.add_space((entry.depth - top).min(DEEPEST) as f32 * INDENT);
    let (rect, fold) = ui.allocate_exact_size(vec2(12.0, ROW), Sense::click());
    if outline.has_children(index) {
        let tip = if entry.is_open { vec2(0.0, 3.5) } else { vec2(3.5, 0.0) };
        let corners =
            [tip, tip.rot90() - tip * 0.6, -tip.rot90() - tip * 0.6].map(|corner| rect.center() + corner);
        ui.painter().add(Shape::convex_polygon(
            corners.into(),
            ui.style().interact(&fold).text_color(),
            Stroke::NONE,
        ));
    }
    let hidden = placements.iter().filter(|&&placement| reveal.is_hidden(placement)).count();
    let mut is_shown = hidden == 0;
    if ui
        .add(Checkbox::without_text(&mut is_shown).indeterminate(0 < hidden && hidden < placements.len()))
        .changed()
    {
        reveal.set_hidden(placements, !is_shown);
    }
    let text = RichText::new(&entry.label);
    let label = ui.add(
        Button::selectable(is_chosen, if hidden == placements.len() { text.weak() } else { text }).truncate(),
    );
    [(label.double_clicked(), Asked::GoTo), (label.clicked(), Asked::Choose), (fold.clicked(), Asked::Fold)]
        .into_iter()
        .find_map(|(happened, asked)| happened.then_some(asked))
}
