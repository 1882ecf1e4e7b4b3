//! A town of terraced blocks, with squares, parks and a few towers.

mod buildings;
mod facades;
mod landmarks;
mod props;
mod streets;

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, IVec2, Vec3, ivec2, vec2, vec3};

use self::buildings::{Buildings, HOUSE};
use self::landmarks::Landmarks;
use self::props::Props;
use self::streets::Streets;
use super::builder::MeshBuilder;
use super::nature::{self, GRASS, Nature};
use super::stage::{Piece, Stage, at};
use crate::model::Model;

/// From the middle of one block to the next.
const PITCH: f32 = 68.0;
/// From the middle of a block to the fronts of its houses.
const FRONTAGE: f32 = 24.0;
/// The height of a pavement.
const KERB: f32 = 0.14;
/// The town is a disc, this many blocks in radius.
const RADIUS: f32 = 15.7;
/// The block that the towers gather round.
const BUSINESS: IVec2 = ivec2(2, -5);

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Houses,
    Towers,
    Square,
    Park,
    Country,
}

/// Everything that the town is made of.
struct Town {
    nature: Nature,
    buildings: Buildings,
    props: Props,
    streets: Streets,
    landmarks: Landmarks,
    garden: Piece,
}

/// A town of about 100,000 instances, most of which cannot be seen from any one street. Each
/// building has an occluder box.
pub fn city() -> Model {
    let mut stage = Stage::new(1);
    let town = Town::new(&mut stage);
    let is_paved = |at: glam::Vec2| use_of((at / PITCH).round().as_ivec2()) != Use::Country;
    town.nature.grassland(&mut stage, &nature::grid_lines(RADIUS as i32, PITCH, 4000.0), 0.0, is_paved);
    let reach = RADIUS as i32 + 3;
    for z in -reach..=reach {
        for x in -reach..=reach {
            town.block(&mut stage, ivec2(x, z));
        }
    }
    let eye = |x, z| vec3(x, 1.75, z);
    stage.shot([eye(34.0, 55.0), eye(34.0, 49.0)], [PI + 0.3, PI + 0.1], 0.17);
    stage.shot([eye(7.5, 26.0), eye(11.5, 24.5)], [PI - 0.05, PI + 0.45], 0.37);
    stage.shot([eye(-136.0, 102.0), eye(-130.0, 102.0)], [FRAC_PI_2 + 0.45, FRAC_PI_2 - 0.2], 0.1);
    stage.model
}

fn use_of(block: IVec2) -> Use {
    if block.as_vec2().length() > RADIUS {
        Use::Country
    } else if block.distance_squared(BUSINESS) <= 2 {
        Use::Towers
    } else if [IVec2::ZERO, ivec2(-7, -5), ivec2(8, 3), ivec2(-3, 9)].contains(&block) {
        Use::Square
    } else if (block.x * 5 + block.y * 11).rem_euclid(29) == 1 {
        Use::Park
    } else {
        Use::Houses
    }
}

impl Town {
    fn new(stage: &mut Stage) -> Self {
        let nature = Nature::new(stage);
        let streets = Streets::new(stage, nature.ground);
        let garden =
            MeshBuilder::new().paint(GRASS).tiled(9.0).sheet([-10.5; 2], [10.5; 2], KERB + 0.03).finish();
        Self {
            buildings: Buildings::new(stage),
            props: Props::new(stage),
            landmarks: Landmarks::new(stage, streets.masonry, nature.ground),
            garden: stage.piece(garden, nature.ground),
            nature,
            streets,
        }
    }

    /// Builds a block, and the roads on its +X and +Z sides.
    fn block(&self, stage: &mut Stage, lot: IVec2) {
        let frame = at(lot.x as f32 * PITCH, 0.0, lot.y as f32 * PITCH, 0.0);
        let bustle = 1.0 - lot.as_vec2().length() / RADIUS;
        let used = use_of(lot);
        match used {
            Use::Houses => self.terraces(stage, frame, bustle),
            Use::Towers => {
                for [x, z] in [[-13.0, -13.0], [13.0, 13.0], [13.0, -13.0]] {
                    self.buildings.tower(stage, frame * at(x, 0.0, z, 0.0));
                }
                self.garden(stage, frame * at(-12.0, 0.0, 12.0, 0.0));
            }
            Use::Square => self.square(stage, frame),
            Use::Park => self.park(stage, frame),
            Use::Country => return self.woods(stage, frame, bustle),
        }
        self.pave(stage, frame);
        for (side, step) in [IVec2::Y, IVec2::X, IVec2::NEG_Y, IVec2::NEG_X].into_iter().enumerate() {
            let facing = frame * at(0.0, 0.0, 0.0, side as f32 * FRAC_PI_2);
            let across = use_of(lot + step);
            // Every fifth road along a line is built over, in a pattern that shifts from line to line.
            let twice = lot * 2 + step;
            let turn = if step.x == 0 { twice.x * 3 + twice.y } else { twice.x + twice.y * 3 };
            let closed = used == Use::Houses && across == Use::Houses && turn.rem_euclid(5) == 0;
            if !closed {
                self.furnish(stage, facing, bustle);
            }
            let road = facing * at(0.0, 0.0, PITCH / 2.0, 0.0);
            match (side < 2 && across != Use::Country, closed) {
                (true, true) => self.close(stage, road, bustle),
                (true, false) => self.road(stage, road, bustle),
                (false, _) => {}
            }
        }
    }

    /// Twelve houses round a garden. Each side has three, the first of them on the corner.
    fn terraces(&self, stage: &mut Stage, block: Affine3A, bustle: f32) {
        for side in 0..4 {
            let facing = block * at(0.0, 0.0, 0.0, side as f32 * FRAC_PI_2);
            let [first, second] = [-HOUSE, 0.0].map(|wall| wall + stage.between(-1.3, 1.3));
            for plot in [-FRONTAGE, first, second, FRONTAGE - HOUSE].windows(2) {
                let setback = if plot[0] == -FRONTAGE { 0.0 } else { stage.between(0.1, 0.6) };
                let size = vec2(plot[1] - plot[0], HOUSE - setback);
                let middle = at(plot[0] + size.x / 2.0, 0.0, FRONTAGE - HOUSE + size.y / 2.0, 0.0);
                self.buildings.house(stage, facing * middle, size, bustle);
            }
        }
        self.garden(stage, block);
    }

    fn garden(&self, stage: &mut Stage, frame: Affine3A) {
        stage.put(self.garden, frame);
        for (pieces, size) in [(&self.nature.trees[..], 1.5), (&self.nature.bushes, 1.4)] {
            for _ in 0..3 {
                let spot = scatter(stage, frame, 7.5);
                stage.plant(pieces, spot, size);
            }
        }
    }

    /// Trees that thin out away from the town, where `bustle` falls below zero.
    fn woods(&self, stage: &mut Stage, block: Affine3A, bustle: f32) {
        for _ in 0..(16.0 + bustle * 70.0) as u32 {
            let spot = scatter(stage, block, PITCH / 2.0 - 3.0).with_y(0.0);
            let pieces = if stage.chance(0.5) { &self.nature.pines } else { self.nature.green_trees() };
            stage.plant(pieces, spot, 2.0);
        }
    }
}

fn scatter(stage: &mut Stage, frame: Affine3A, reach: f32) -> Vec3 {
    frame.transform_point3(vec3(stage.between(-reach, reach), KERB, stage.between(-reach, reach)))
}
