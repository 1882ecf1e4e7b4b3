//! What comparing a frame with an unculled one found.

use egui::ColorImage;
use occlux::headless::Difference;

/// The current frame against one with no culling.
pub struct Comparison {
    pub mode: String,
    pub difference: Difference,
    /// The reference, dimmed, with the differing pixels marked.
    pub image: ColorImage,
    pub texture: Option<egui::TextureHandle>,
}
