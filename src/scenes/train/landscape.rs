//! The country round the circular track, and the things in it that are animated.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Vec3, vec3};

use super::{Train, along_track};
use crate::render::meshes::mesh::Mesh;
use crate::scenes::builder::MeshBuilder;
use crate::scenes::nature::{Nature, grid_lines};
use crate::scenes::stage::{Stage, at};

/// The height of a windmill's hub, and the length of a sail.
const HUB: f32 = 11.0;
const SAIL: f32 = 8.0;
/// How far a balloon drifts, and a sheep wanders, from where it belongs.
const DRIFT: f32 = 4.0;

#[derive(Debug, Clone, Copy)]
enum Motion {
    Sails,
    Balloon,
    Sheep,
}

/// Something that moves about one place.
#[derive(Debug, Clone)]
pub(super) struct Animated {
    pub placement: usize,
    pub home: Affine3A,
    /// It is always within this distance of home, so a stale pose is hidden whenever a fresh one is.
    pub reach: f32,
    motion: Motion,
    phase: f32,
}

impl Animated {
    pub fn transform(&self, time: f32) -> Affine3A {
        let time = time + self.phase;
        let circling = |speed: f32| at(0.0, 0.0, 0.0, time * speed) * at(0.0, 0.0, DRIFT, 0.0);
        self.home
            * match self.motion {
                Motion::Sails => Affine3A::from_rotation_z(time * 0.9),
                Motion::Balloon => circling(0.2),
                Motion::Sheep => circling(0.3) * at(0.0, (time * 5.0).sin().abs() * 0.15, 0.0, 0.0),
            }
    }
}

/// A frame `share` of the way round the track and `aside` from it, with +X along the track.
fn beside(share: f32, aside: f32) -> Affine3A {
    along_track(share * TAU) * at(0.0, 0.0, aside, 0.0)
}

pub(super) fn build(stage: &mut Stage) {
    let nature = Nature::new(stage);
    nature.grassland(stage, &grid_lines(7, 100.0, 3000.0), 0.0, |_| false);
    let (track, pole) = (stage.matte(track()), stage.matte(pole()));
    for length in 0..200 {
        stage.put(track, beside(length as f32 / 200.0, 0.0));
        if length % 4 == 2 {
            stage.put(pole, beside(length as f32 / 200.0, -4.0));
        }
    }
    let random = &mut stage.random.fork();
    let hills = [0x86aa5c, 0x74a064].map(|color| {
        stage.matte(MeshBuilder::new().paint(color).lump([0.0; 3], [130.0, 42.0, 110.0], 14, random).finish())
    });
    let cottages = [0xf2ead8, 0xe8c888].map(|color| stage.matte(cottage(color)));
    let edges = [&nature.flowers[..], &nature.bushes, &nature.rocks].concat();
    let woods = [&nature.trees[..], &nature.pines].concat();
    for (pieces, count, aside, size) in [
        (&edges[..], 3000, [5.0, 45.0], 1.3),
        (&woods, 250, [24.0, 75.0], 1.3),
        (&woods, 2200, [75.0, 170.0], 1.7),
        (&cottages, 50, [45.0, 75.0], 1.0),
    ] {
        for _ in 0..count {
            let aside = stage.between(aside[0], aside[1]) * stage.pick(&[-1.0, 1.0]);
            let spot = beside(stage.random.f32(), aside).translation.into();
            stage.plant(pieces, spot, size);
        }
    }
    for hill in 0..30 {
        let aside = stage.between(-560.0, -340.0);
        stage.plant(&hills, beside(hill as f32 / 30.0, aside).translation.into(), 1.2);
    }
    stage.plant(&hills, beside(0.0, super::RADIUS).translation.into(), 0.9);
}

/// Places the animated things as they are at time zero.
pub(super) fn animate(stage: &mut Stage) -> Vec<Animated> {
    let (mill, sails) = (stage.matte(mill()), stage.matte(sails()));
    let balloons = [0xd85048, 0x4888c8, 0xf0b838].map(|color| stage.matte(balloon(color)));
    let sheep = sheep(&mut stage.random);
    let sheep = stage.matte(sheep);
    let mut all = Vec::new();
    for k in 0..Train::ANIMATED {
        let (side, facing) = if k % 2 == 0 { (1.0, PI) } else { (-1.0, 0.0) };
        let trackside =
            |aside: f32| beside(k as f32 / Train::ANIMATED as f32, aside * side) * at(0.0, 0.0, 0.0, facing);
        let (motion, piece, home, name) = match k % 3 {
            0 => {
                let foot = trackside(stage.between(45.0, 70.0));
                stage.put(mill, foot);
                (Motion::Sails, sails, foot * at(0.0, HUB, 2.8, 0.0), "sails")
            }
            1 => {
                let home =
                    trackside(stage.between(90.0, 160.0)) * at(0.0, stage.between(18.0, 40.0), 0.0, 0.0);
                (Motion::Balloon, stage.pick(&balloons), home, "balloon")
            }
            _ => (Motion::Sheep, sheep, trackside(stage.between(12.0, 20.0)), "sheep"),
        };
        let (placement, phase) = (stage.model.placements.len(), stage.between(0.0, 30.0));
        let mut animated = Animated { placement, home, reach: 0.0, motion, phase };
        stage.moves = true;
        let node = stage.put(piece, animated.transform(0.0));
        stage.moves = false;
        stage.name(node, name);
        let mesh = &stage.model.primitives[stage.model.placements[placement].primitive].mesh;
        let size = mesh.positions.iter().map(|position| position.length()).fold(0.0, f32::max);
        animated.reach = size + if matches!(motion, Motion::Sails) { 0.1 } else { DRIFT + 0.2 };
        all.push(animated);
    }
    all
}

/// A two-hundredth of the track, a little long so that the lengths meet on the outside of the curve.
fn track() -> Mesh {
    let half = super::RADIUS * PI / 200.0 + 0.02;
    let mut builder = MeshBuilder::new();
    builder.paint(0x9c9488).taper([-half, 0.0, -2.2], [half, 0.12, 2.2], [0.0, 0.4]).paint(0x5c4838);
    for sleeper in 0..12 {
        let x = ((sleeper as f32 + 0.5) / 6.0 - 1.0) * half;
        builder.block([x - 0.13, 0.12, -1.25], [x + 0.13, 0.18, 1.25]);
    }
    builder
        .paint(0x8c9094)
        .around(2, |builder| builder.block([-half, 0.18, 0.72], [half, 0.3, 0.79]))
        .finish()
}

fn pole() -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(0x6b5340).lathe([0.0; 3], 6, &[[0.14, 0.0], [0.1, 7.0], [0.0, 7.0]]);
    builder.block([-0.05, 6.3, -0.8], [0.05, 6.42, 0.8]).finish()
}

fn cottage(color: u32) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(color).block([-4.5, 0.0, -3.0], [4.5, 3.2, 3.0]).block([2.0, 3.2, -0.4], [2.8, 6.8, 0.4]);
    builder.paint(0xb86044).taper([-5.0, 3.2, -3.5], [5.0, 6.2, 3.5], [1.2, 3.5]);
    builder.around(2, |builder| {
        builder.paint(0x48586c).panel([-3.4, 1.2], [-2.0, 2.5], 3.02).panel([2.0, 1.2], [3.4, 2.5], 3.02);
        builder.paint(0x4c6c54).panel([-0.55, 0.0], [0.55, 2.3], 3.02)
    });
    builder.finish()
}

fn mill() -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(0xf0e8d8).lathe([0.0; 3], 10, &[[3.2, 0.0], [1.9, HUB - 0.8]]);
    builder.paint(0x8c5440).lathe(
        [0.0, HUB - 0.8, 0.0],
        10,
        &[[0.0, 0.0], [2.4, 0.0], [1.9, 1.6], [0.0, 3.0]],
    );
    builder
        .block([-0.2, HUB - 0.2, 0.0], [0.2, HUB + 0.2, 2.7])
        .block([-0.6, 0.0, 2.0], [0.6, 2.2, 3.25])
        .finish()
}

fn sails() -> Mesh {
    let mut builder = MeshBuilder::new();
    for sail in 0..4 {
        builder.within(Affine3A::from_rotation_z(sail as f32 * FRAC_PI_2), |builder| {
            builder.paint(0x6b5340).block([-0.1, 0.1, -0.1], [0.1, SAIL, 0.2]);
            builder.paint(0xfaf4e4).block([0.1, 1.8, 0.05], [1.6, SAIL, 0.1])
        });
    }
    builder.finish()
}

fn balloon(color: u32) -> Mesh {
    let envelope = [[0.7, -5.0], [3.2, -2.0], [4.4, 0.4], [4.4, 2.2], [3.4, 4.0], [1.8, 5.0], [0.0, 5.3]];
    let mut builder = MeshBuilder::new();
    for (band, profile) in envelope.windows(2).enumerate() {
        builder.paint(if band % 2 == 0 { color } else { 0xf8f0dc }).lathe([0.0; 3], 14, profile);
    }
    builder.paint(0x8c6840).block([-0.6, -7.2, -0.6], [0.6, -6.3, 0.6]);
    builder.around(4, |builder| builder.lathe([0.5, -6.3, 0.5], 3, &[[0.04, 0.0], [0.04, 1.4]])).finish()
}

/// A sheep that faces +X.
fn sheep(random: &mut fastrand::Rng) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(0xfcfaf2).lump([0.0, 0.85, 0.0], [0.8, 0.5, 0.5], 8, random);
    builder.paint(0x3c3634).lump([0.85, 1.1, 0.0], [0.27, 0.2, 0.18], 6, random);
    for foot in [vec3(0.4, 0.0, 0.2), vec3(0.4, 0.0, -0.2)].map(Vec3::into) {
        builder.around(2, |builder| builder.lathe(foot, 4, &[[0.05, 0.0], [0.08, 0.6]]));
    }
    builder.finish()
}
