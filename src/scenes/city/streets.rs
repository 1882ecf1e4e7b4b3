//! Roads with their markings and traffic, and pavements with what stands on them.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Vec3, vec2, vec3};

use super::buildings::HOUSE;
use super::{FRONTAGE, KERB, PITCH, Town};
use crate::scenes::builder::MeshBuilder;
use crate::scenes::canvas::Canvas;
use crate::scenes::stage::{Piece, Stage, at};

/// From the middle of a block to its kerb.
const PAVED: f32 = FRONTAGE + 4.5;
/// From the middle of a road to its kerb.
const ROAD: f32 = PITCH / 2.0 - PAVED;
const PAVING: u32 = 0xcfc6b6;

pub(super) struct Streets {
    /// The asphalt under one block, out to the middle of the roads round it.
    asphalt: Piece,
    pavement: Piece,
    /// What paves over a road that is built across.
    infill: Piece,
    markings: Piece,
    /// The material of flagstones and ashlar.
    pub masonry: usize,
}

impl Streets {
    pub fn new(stage: &mut Stage, ground: usize) -> Self {
        let flagstones = Canvas::coursed([64, 32], 0xc0c0c0, &mut stage.random);
        let masonry = stage.textured(flagstones, 0.97);
        let mut builder = MeshBuilder::new();
        let asphalt =
            builder.paint(0x66686c).tiled(4.0).sheet([-PITCH / 2.0; 2], [PITCH / 2.0; 2], 0.0).finish();

        let inner = PAVED - 0.3;
        builder.paint(PAVING).tiled(4.0).sheet([-inner; 2], [inner; 2], KERB).paint(0xb4b2ac);
        let pavement =
            builder.around(4, |builder| builder.block([-PAVED, 0.0, inner], [inner, KERB, PAVED])).finish();
        let infill =
            builder.paint(PAVING).tiled(4.0).block([-PAVED, 0.0, -ROAD], [PAVED, KERB, ROAD]).finish();

        builder.paint(0xeceae2).around(2, |builder| {
            for stripe in 0..10 {
                let z = stripe as f32 - 4.75;
                builder.sheet([FRONTAGE + 0.5, z], [FRONTAGE + 3.5, z + 0.5], 0.01);
            }
            for dash in 0..4 {
                let x = dash as f32 * 6.0 + 1.5;
                builder.sheet([x, -0.07], [x + 3.0, 0.07], 0.01);
            }
            builder.sheet([22.5, 0.07], [22.9, 3.2], 0.01).sheet([-21.0, 3.2], [21.0, 3.3], 0.01)
        });
        Self {
            asphalt: stage.piece(asphalt, ground),
            pavement: stage.piece(pavement, masonry),
            infill: stage.piece(infill, masonry),
            markings: stage.matte(builder.finish()),
            masonry,
        }
    }
}

impl Town {
    /// Lays the ground of the block about the origin of `block`.
    pub(super) fn pave(&self, stage: &mut Stage, block: Affine3A) {
        stage.put(self.streets.asphalt, block);
        stage.put(self.streets.pavement, block);
    }

    /// Furnishes the pavement along the +Z side of `block`.
    pub(super) fn furnish(&self, stage: &mut Stage, block: Affine3A, bustle: f32) {
        let kerbside = PAVED - 0.9;
        let trees = if stage.chance(0.15) { &self.nature.trees[..] } else { self.nature.green_trees() };
        let species = [stage.pick(trees)];
        for x in [-18.0, 0.0, 18.0] {
            stage.plant(&species, block.transform_point3(vec3(x, KERB, kerbside)), 1.0);
        }
        for x in [-9.0, 9.0] {
            stage.put(self.props.lamp, block * at(x, KERB, kerbside + 0.3, 0.0));
        }
        let x = stage.pick(&[-13.5, -4.5, 4.5, 13.5]);
        stage.put(self.props.bench, block * at(x, KERB, kerbside, PI));
        stage.put(self.props.bin, block * at(x + 1.6, KERB, kerbside, 0.0));
        for _ in 0..(bustle * 3.0 + stage.between(0.5, 1.5)) as u32 {
            let spot = vec3(stage.between(-FRONTAGE, FRONTAGE), KERB, FRONTAGE + stage.between(0.8, 2.6));
            self.person(stage, block.transform_point3(spot));
        }
    }

    pub(super) fn person(&self, stage: &mut Stage, spot: Vec3) {
        let facing = stage.between(0.0, TAU);
        stage.put_any(&self.props.people, at(spot.x, spot.y, spot.z, facing));
    }

    /// A road that runs along X through the origin of `road`, from one junction to the next.
    pub(super) fn road(&self, stage: &mut Stage, road: Affine3A, bustle: f32) {
        stage.put(self.streets.markings, road);
        for side in [road, road * at(0.0, 0.0, 0.0, PI)] {
            for bay in 0..7 {
                if stage.chance(0.22 + 0.25 * bustle) {
                    let x = bay as f32 * 5.8 - 17.4 + stage.between(-0.4, 0.4);
                    stage.put_any(&self.props.cars, side * at(x, 0.0, ROAD - 1.1, 0.0));
                }
            }
            if stage.chance(0.4) {
                let x = stage.between(-16.0, 16.0);
                stage.put_any(&self.props.cars, side * at(x, 0.0, 1.7, 0.0));
            }
        }
    }

    /// Builds across both ends of a road, which closes the view along it.
    pub(super) fn close(&self, stage: &mut Stage, road: Affine3A, bustle: f32) {
        stage.put(self.streets.infill, road);
        let width = PITCH / 2.0 - FRONTAGE;
        for yaw in [FRAC_PI_2, -FRAC_PI_2] {
            for x in [-width / 2.0, width / 2.0] {
                let plot = road * at(0.0, 0.0, 0.0, yaw) * at(x, 0.0, FRONTAGE - HOUSE / 2.0 - 0.7, 0.0);
                self.buildings.house(stage, plot, vec2(width, HOUSE), bustle);
            }
        }
        for x in [-5.0, 5.0] {
            stage.plant(&self.nature.trees, road.transform_point3(vec3(x, KERB, 0.0)), 1.4);
        }
    }
}
