//! The switches that apply to every scene.

use occlux::{Mode, Settings};

/// How the user has asked for frames to be drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct Choices {
    pub culling: Settings,
    /// Whether `culling` is in use, and not the frustum alone.
    pub is_on: bool,
    pub shadows: bool,
    pub smooth_edges: bool,
    /// Whether surfaces show how many lights each pixel has to try.
    pub counts_lights: bool,
    /// The error of generated levels of detail, in pixels.
    pub detail: f32,
}

impl Choices {
    pub fn settings(&self) -> Settings {
        let mut settings = if self.is_on { self.culling } else { Mode::Frustum.into() };
        settings.timing = true;
        settings
    }
}
