//! A view as a page holds it, in the coordinates of the scene's file. `web/site/view.js` gives it its text.

use std::collections::BTreeMap;

use occlux::glam::DVec3;
use occlux::model::{Model, Pose};
use serde::{Deserialize, Serialize};

use crate::cli::failure::Failure;
use crate::viewer::choices::Choices;
use crate::viewer::reveal::{SIDES, Sections};
use crate::viewer::scene::Scene;

/// Past this, the squares of distances are no longer finite.
const FARTHEST: f64 = 1e18;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FilePose {
    eye: [f64; 3],
    target: [f64; 3],
}

impl FilePose {
    fn of(Pose { eye, target }: Pose, model: &Model) -> Self {
        Self { eye: model.in_file(eye).into(), target: model.in_file(target).into() }
    }

    pub fn in_model(self, model: &Model) -> Result<Pose, Failure> {
        let [eye, target] = [self.eye, self.target].map(|point| DVec3::from(point) - model.origin);
        if eye.abs().max(target.abs()).max_element() > FARTHEST || eye.as_vec3() == target.as_vec3() {
            return Err(Failure::input(format!(
                "a camera needs an eye and a target that differ, within {FARTHEST:e}"
            )));
        }
        Ok(Pose { eye: eye.as_vec3(), target: target.as_vec3() })
    }
}

/// Where each side that is in use lies, by its name in lower case, and the `turn` in degrees.
#[derive(Serialize, Deserialize)]
pub struct FileSections(BTreeMap<String, f64>);

impl FileSections {
    fn of(sections: &Sections, model: &Model) -> Self {
        let side = |(side, (name, _)): (usize, (&str, _))| {
            let shift = model.origin.dot(sections.axis(side).as_dvec3());
            Some((name.to_lowercase(), f64::from(sections.offsets[side]?) + shift))
        };
        let turn = (sections.any() && sections.turn != 0.0).then(|| ("turn".into(), sections.turn.into()));
        Self(SIDES.into_iter().enumerate().filter_map(side).chain(turn).collect())
    }

    pub fn in_model(mut self, model: &Model) -> Result<Sections, Failure> {
        let mut sections =
            Sections { turn: (self.0.remove("turn").unwrap_or(0.0) % 360.0) as f32, ..Sections::default() };
        for (name, at) in self.0 {
            let Some(side) = SIDES.iter().position(|(known, _)| known.eq_ignore_ascii_case(&name)) else {
                return Err(Failure::input(format!(
                    "{name} is no section. There are top, bottom, +x, -x, +z, -z and turn"
                )));
            };
            let offset = at - model.origin.dot(sections.axis(side).as_dvec3());
            sections.offsets[side] = Some(offset.clamp(-FARTHEST, FARTHEST) as f32);
        }
        Ok(sections)
    }
}

#[derive(Serialize)]
pub struct View {
    mode: String,
    camera: FilePose,
    frozen: Option<FilePose>,
    sections: FileSections,
}

impl View {
    pub fn of(scene: &Scene, choices: &Choices) -> Self {
        let model = &scene.source.model;
        Self {
            mode: choices.settings().to_string(),
            camera: FilePose::of(scene.rig.pose(), model),
            frozen: scene.frozen.map(|frozen| FilePose::of(frozen.rig.pose(), model)),
            sections: FileSections::of(&scene.reveal.sections, model),
        }
    }
}
