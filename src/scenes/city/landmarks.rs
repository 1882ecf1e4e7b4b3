//! The blocks that are not houses: squares with a clock tower, and parks.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Quat, Vec3, vec3};

use super::{KERB, Town};
use crate::render::meshes::mesh::Mesh;
use crate::scenes::builder::{MeshBuilder, heading};
use crate::scenes::nature::GRASS;
use crate::scenes::stage::{Piece, Stage, at};

const SANDSTONE: u32 = 0xe4d2ac;
const WATER: u32 = 0x5ca4c4;
/// Half the size of the clock tower's shaft.
const SHAFT: Vec3 = vec3(3.5, 15.0, 3.5);

pub(super) struct Landmarks {
    clock_tower: Piece,
    fountain: Piece,
    lawns: Piece,
}

impl Landmarks {
    pub fn new(stage: &mut Stage, masonry: usize, ground: usize) -> Self {
        let mut lawns = MeshBuilder::new();
        lawns.paint(GRASS).tiled(9.0).around(4, |builder| builder.sheet([1.8; 2], [24.0; 2], 0.03));
        lawns.paint(0xd8c8a4).lathe([0.0, 0.06, 0.0], 24, &[[11.0, 0.0], [0.0, 0.0]]);
        Self {
            clock_tower: stage.piece(clock_tower(), masonry),
            fountain: stage.matte(fountain()),
            lawns: stage.piece(lawns.finish(), ground),
        }
    }
}

impl Town {
    /// A market square about the origin of `block`.
    pub(super) fn square(&self, stage: &mut Stage, block: Affine3A) {
        let tower = block * at(0.0, SHAFT.y, -14.0, 0.0);
        stage.put_solid(self.landmarks.clock_tower, tower, SHAFT - 0.02, "clock tower");
        self.fountain(stage, block * at(0.0, KERB, 6.0, 0.0));
        for row in 0..5 {
            let z = row as f32 * 6.0 - 8.0;
            stage.put_any(&self.props.stalls, block * at(-17.0, KERB, z, FRAC_PI_2));
            for x in [15.0, 19.5] {
                let turn = stage.between(0.0, TAU);
                stage.put_any(&self.props.parasols, block * at(x, KERB, z + x / 5.0 - 3.0, turn));
            }
        }
        for x in [-20.0, -11.0, 11.0, 20.0] {
            stage.plant(&self.nature.trees, block.transform_point3(vec3(x, KERB, -18.0)), 1.35);
        }
        for _ in 0..36 {
            let spot = heading(stage.between(0.0, TAU)) * stage.between(9.5, 14.0) + vec3(0.0, KERB, 6.0);
            self.person(stage, block.transform_point3(spot));
        }
    }

    /// A park about the origin of `block`.
    pub(super) fn park(&self, stage: &mut Stage, block: Affine3A) {
        stage.put(self.landmarks.lawns, block * at(0.0, KERB, 0.0, 0.0));
        self.fountain(stage, block * at(0.0, KERB + 0.06, 0.0, 0.0));
        for quarter in 0..4 {
            let lawn = block * at(0.0, KERB, 0.0, quarter as f32 * FRAC_PI_2);
            for [x, z] in [[6.0, 14.0], [14.0, 6.0], [7.0, 21.0], [21.0, 7.0], [14.0, 14.0], [20.0, 20.0]] {
                let [x, z] = [x, z].map(|middle| middle + stage.between(-1.5, 1.5));
                stage.plant(&self.nature.trees, lawn.transform_point3(vec3(x, 0.0, z)), 1.4);
                stage.plant(&self.nature.bushes, lawn.transform_point3(vec3(x + 1.5, 0.0, z - 2.0)), 1.2);
            }
            for step in 0..6 {
                for spot in
                    [vec3(2.6, 0.0, 12.0 + step as f32 * 2.0), vec3(12.0 + step as f32 * 2.0, 0.0, 2.6)]
                {
                    stage.plant(&self.nature.flowers, lawn.transform_point3(spot), 1.2);
                }
            }
            let stroll = stage.between(9.0, 22.0);
            self.person(stage, lawn.transform_point3(vec3(1.0, 0.0, stroll)));
        }
    }

    /// A fountain in a ring of benches and flowers.
    fn fountain(&self, stage: &mut Stage, frame: Affine3A) {
        stage.put(self.landmarks.fountain, frame);
        for seat in 0..8 {
            let spoke = frame * at(0.0, 0.0, 0.0, (seat as f32 + 0.5) * TAU / 8.0);
            stage.put(self.props.bench, spoke * at(0.0, 0.0, 8.0, PI));
            for x in [-1.6, 1.6] {
                stage.plant(&self.nature.flowers, spoke.transform_point3(vec3(x, 0.0, 8.0)), 1.0);
            }
        }
    }
}

fn fountain() -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(SANDSTONE).lathe([0.0; 3], 16, &[[4.4, 0.0], [4.4, 0.6], [4.0, 0.6], [4.0, 0.4]]);
    builder.lathe([0.0; 3], 10, &[[0.8, 0.4], [0.35, 1.6], [1.8, 2.1], [1.8, 2.25], [1.6, 2.25]]);
    builder.lathe([0.0; 3], 8, &[[0.3, 2.2], [0.18, 3.1], [0.85, 3.45], [0.0, 3.45]]);
    builder.paint(WATER).lathe([0.0; 3], 16, &[[4.0, 0.42], [0.0, 0.42]]);
    builder.lathe([0.0; 3], 10, &[[1.6, 2.24], [0.0, 2.24]]);
    builder.paint(0xdcf0f8).lathe([0.0, 3.45, 0.0], 6, &[[0.06, 0.0], [0.2, 0.7], [0.0, 1.0]]).finish()
}

/// The tower, about the middle of its shaft.
fn clock_tower() -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(SANDSTONE).tiled(8.0).block((-SHAFT).into(), SHAFT.into()).paint(0xf2e8d2);
    for y in [-15.0, -8.0, 0.0, 7.5, 14.6] {
        builder.block([-3.85, y, -3.85], [3.85, y + 0.6, 3.85]);
    }
    builder.block([-2.7, 15.2, -2.7], [2.7, 20.0, 2.7]);
    builder.paint(0x68a494).taper([-3.3, 20.0, -3.3], [3.3, 21.5, 3.3], [1.2, 1.2]);
    builder.taper([-2.1, 21.5, -2.1], [2.1, 31.0, 2.1], [2.1, 2.1]);
    let dial = Affine3A::from_rotation_translation(Quat::from_rotation_x(FRAC_PI_2), vec3(0.0, 11.3, 3.5));
    builder.around(4, |builder| {
        builder.paint(0xd4c098).block([2.9, -14.4, 2.9], [3.7, 14.6, 3.7]);
        builder.within(dial, |builder| {
            builder.paint(0x3a4654).lathe([0.0; 3], 20, &[[2.3, 0.05], [2.0, 0.1]]);
            builder.paint(0xfaf6ea).lathe([0.0; 3], 20, &[[2.0, 0.1], [0.0, 0.1]])
        });
        builder.paint(0x2e3640).panel([-0.1, 11.1], [0.1, 13.0], 3.65).panel(
            [0.1, 11.18],
            [1.25, 11.42],
            3.65,
        );
        for (x, y, z, half, height) in [
            (0.0, -14.4, 3.52, 1.1, 3.0),
            (0.0, -6.0, 3.52, 0.6, 3.2),
            (-1.1, 2.0, 3.52, 0.5, 3.2),
            (1.1, 2.0, 3.52, 0.5, 3.2),
            (-1.1, 16.0, 2.72, 0.65, 2.4),
            (1.1, 16.0, 2.72, 0.65, 2.4),
        ] {
            let arch = [(-1.0, 0.0), (1.0, 0.0), (1.0, height), (0.0, height + half), (-1.0, height)];
            builder.face(&arch.map(|(side, up)| vec3(x + side * half, y + up, z)));
        }
        builder
    });
    builder.finish()
}
