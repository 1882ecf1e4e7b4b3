//! Sets the `train` scene going.

use occlux::glam::{Affine3A, Vec3};
use occlux::model::Model;
use occlux::scenes::Train;

use crate::cli::setup::Setup;

#[derive(Default)]
pub struct Ride {
    pub train: Train,
    pub time: f32,
    pub is_paused: bool,
    /// How many animated things the last frame updated.
    pub updated: usize,
}

impl Ride {
    pub fn carriage(&self) -> Affine3A {
        self.train.carriage(self.time)
    }

    pub fn advance(&mut self, seconds: f32) {
        if !self.is_paused {
            self.time += seconds;
        }
    }

    /// Moves the carriage with its markup, and the animated things that `eye` may see.
    pub fn update(&mut self, model: &Model, setup: &mut Setup, eye: Vec3) -> Result<(), occlux::Error> {
        let (Setup { renderer, staged, .. }, carriage) = (setup, self.carriage());
        for index in self.train.carriage_placements() {
            renderer.set_transform(staged.instances[index], carriage * model.placements[index].transform)?;
        }
        self.updated = 0;
        for (index, transform) in self.train.updates(self.time, eye) {
            renderer.set_transform(staged.instances[index], transform)?;
            self.updated += 1;
        }
        let culler = renderer.culler_mut();
        for (mark, id) in model.occluders.iter().zip(&staged.occluders) {
            // One that is anchored to an instance refuses, and has moved with it.
            _ = id.map(|id| culler.set_occluder_transform(id, carriage * mark.transform));
        }
        for (mark, &id) in model.rooms.iter().zip(&staged.rooms) {
            culler.set_room_transform(id, carriage * mark.transform)?;
        }
        for (mark, &id) in model.portals.iter().zip(&staged.portals) {
            culler.set_portal_transform(id, carriage * mark.transform)?;
        }
        Ok(())
    }
}
