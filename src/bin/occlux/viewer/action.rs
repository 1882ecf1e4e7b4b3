//! What keys and buttons ask for.

use occlux::glam::Vec2;

use super::editor;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Quit,
    Open,
    SaveAs,
    Help,
    Panel,
    Occlusion,
    Freeze,
    Map,
    Bounds,
    Proxies,
    Rooms,
    NextLevel,
    NextSurfaces,
    Search,
    Hide,
    Isolate,
    ShowAll,
    Section,
    SmoothEdges,
    Detail,
    Orbit,
    Whole,
    NextCamera,
    Camera(usize),
    Play,
    Record,
    Screenshot,
    Compare,
    /// Start measuring the level, or cancel that.
    Measure,
    SaveReport,
    /// Select what is at this point of clip space: the surface there, or the nearest culled bounds.
    Pick {
        at: Vec2,
        culled: bool,
    },
    Edit(editor::Command),
}
