//! What the interface remembers between frames.

#[derive(Default)]
pub struct Interface {
    pub shows_help: bool,
    pub hides_panel: bool,
    /// Whether a field, menu or dialog had the keyboard as the last frame ended. Esc then closes
    /// that, and does not quit.
    pub has_keyboard: bool,
    /// How far open the editor's section was, and whether it showed a box.
    pub editor_extent: (f32, bool),
}
