//! A view, as the page's address holds it.

use occlux::glam::Vec3;
use occlux::import::parse_path;
use occlux::model::{Model, Pose};
use occlux::{Mode, Settings, scenes};
use serde::{Deserialize, Serialize};

use crate::viewer::app::App;
use crate::viewer::choices::Choices;
use crate::viewer::scene::Scene;

#[derive(Default, Serialize, Deserialize)]
pub struct Link {
    scene: Option<String>,
    mode: Option<String>,
    /// The eye and the target, as in a camera path.
    camera: Option<String>,
}

impl Link {
    /// Nothing of a user's own file goes into an address.
    pub fn to(scene: &Scene, choices: &Choices) -> Self {
        let mode = Some(choices.settings().to_string());
        if scene.source.file.is_some() {
            return Self { mode, ..Self::default() };
        }
        let Pose { eye, target } = scene.frozen.map_or(scene.rig, |(_, rig)| rig).pose();
        let numbers = [eye, target].map(|Vec3 { x, y, z }| format!("{x:.3},{y:.3},{z:.3}"));
        Self { scene: Some(scene.source.name.clone()), mode, camera: Some(numbers.join(",")) }
    }

    /// Sets the mode and starts loading the scene. Returns the pose to take once that shows.
    pub fn follow(self, app: &mut App) -> Option<Pose> {
        let current = app.scene.as_ref().map(|scene| scene.source.name.clone());
        let wanted = self.scene.filter(|name| {
            let is_known = scenes::NAMES.contains(&name.as_str());
            if !is_known {
                let known = scenes::NAMES.join(", ");
                app.notices
                    .warn(format_args!("The address names the scene {name}, but there are only {known}"));
            }
            is_known
        });
        let is_empty = current.is_none() && app.loader.is_none();
        if let Some(name) =
            wanted.or(is_empty.then(|| "city".into())).filter(|name| current.as_ref() != Some(name))
        {
            app.open(name.as_ref());
        }

        match self.mode.map(|mode| mode.parse::<Settings>()) {
            Some(Ok(settings)) if settings.baked => {
                app.notices.warn("The address asks for a bake, and a page has none")
            }
            Some(Ok(settings)) if settings == Mode::Frustum.into() => app.choices.is_on = false,
            Some(Ok(settings)) => (app.choices.culling, app.choices.is_on) = (settings, true),
            Some(Err(error)) => app.notices.warn(format_args!("The mode in the address: {error}")),
            None => {}
        }
        // An address names only built-in scenes, and those lie at the origin.
        let poses = parse_path(&self.camera?, &Model::default());
        poses
            .map_err(|error| app.notices.warn(format_args!("The camera in the address: {error}")))
            .ok()?
            .pop()
    }
}
