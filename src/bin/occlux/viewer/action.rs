//! What keys and buttons ask for.

use occlux::glam::Vec2;

use super::app::App;
use super::{editor, probe};
use crate::failure::Failure;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Quit,
    Help,
    Panel,
    Occlusion,
    Freeze,
    Map,
    Bounds,
    Proxies,
    Places,
    NextLevel,
    SmoothEdges,
    Orbit,
    Whole,
    NextCamera,
    Camera(usize),
    Play,
    Record,
    Screenshot,
    Compare,
    /// Select what is at this point of clip space: the surface there, or the nearest culled bounds.
    Pick {
        at: Vec2,
        culled: bool,
    },
    Edit(editor::Command),
}

impl App {
    /// Call this after the scene is drawn: some actions draw the same frame again.
    pub fn perform(&mut self, action: Action) -> Result<(), Failure> {
        let (layers, notices) = (&mut self.layers, &mut self.notices);
        match (action, &mut self.scene) {
            (Action::Quit, _) => self.ask_to_quit(),
            (Action::Help, _) => self.interface.shows_help ^= true,
            (Action::Panel, _) => self.interface.hides_panel ^= true,
            (Action::Occlusion, _) => self.choices.is_on ^= true,
            (Action::SmoothEdges, _) => self.choices.smooth_edges ^= true,
            (Action::Map, _) => layers.map ^= true,
            (Action::Bounds, _) => layers.bounds ^= true,
            (Action::Proxies, _) => layers.proxies ^= true,
            (Action::Places, _) => layers.places ^= true,
            (_, None) => {}
            (Action::NextLevel, Some(scene)) => {
                let next = layers.level.map_or(0, |level| level + 1);
                layers.level = (next < scene.view.pyramid().count().max(1)).then_some(next);
            }
            (Action::Freeze, Some(scene)) => scene.toggle_freeze(),
            (Action::Orbit, Some(scene)) => scene.toggle_orbit(),
            (Action::Whole, Some(scene)) => scene.show_whole(),
            (Action::NextCamera, Some(scene)) => scene.use_camera(scene.next_camera),
            (Action::Camera(index), Some(scene)) => scene.use_camera(index),
            (Action::Play, Some(scene)) => scene.track.toggle_play(),
            (Action::Record, Some(scene)) if scene.track.is_recording() => scene.end_recording(notices),
            (Action::Record, Some(scene)) => scene.track.record(),
            (Action::Screenshot, Some(scene)) => {
                let path = probe::screenshot(&self.gpu, scene)?;
                notices.tell(format_args!("Wrote {}", path.display()));
            }
            (Action::Compare, Some(scene)) if scene.comparison.is_some() => scene.comparison = None,
            (Action::Compare, Some(scene)) => scene.comparison = Some(probe::compare(&self.gpu, scene)?),
            (Action::Pick { at, culled }, Some(scene)) => {
                scene.picked = probe::pick(&self.gpu, scene, at, culled)?;
                let ray = super::ray::Ray::through(&scene.camera, at);
                scene.editor.click(ray, scene.picked.as_ref());
            }
            (Action::Edit(command), Some(scene)) => {
                scene.editor.perform(command, scene.picked.as_ref(), notices)?;
            }
        }
        Ok(())
    }
}
