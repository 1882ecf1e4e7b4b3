//! What the interface remembers between frames.

#[derive(Default)]
pub struct Interface {
    pub shows_help: bool,
    pub hides_panel: bool,
    /// Whether fingers steer, so that no text should ask for a key.
    pub is_touched: bool,
    /// Whether the first screen's words have been read, or the user has set off without them.
    pub is_welcomed: bool,
    /// Whether the scene's own warnings have been dismissed.
    pub hides_file_warnings: bool,
    /// Where the picture was last laid out.
    pub picture: Option<egui::Rect>,
    /// Whether a field, menu or dialog had the keyboard as the last frame ended. Esc then closes
    /// that, and does not quit.
    pub has_keyboard: bool,
    /// How far open the editor's section was, and whether it showed a box.
    pub editor_extent: (f32, bool),
}
