//! Office furniture, and the ways in which a room is laid out with it.

use std::f32::consts::{FRAC_PI_2, PI};

use fastrand::Rng;
use glam::{Affine3A, vec3};

use super::HEIGHT;
use crate::render::materials::material::Material;
use crate::render::meshes::mesh::Mesh;
use crate::scenes::builder::MeshBuilder;
use crate::scenes::stage::{Piece, Stage, at};

const OAK: u32 = 0xd8b488;
const STEEL: u32 = 0x484c54;
const WHITE: u32 = 0xf4f4f0;
const BRIGHT: [u32; 6] = [0xc85848, 0x4878a8, 0xe8b850, 0x58906c, 0xece4d4, 0x6c5c8c];
/// The height of a desk or table.
const TOP: f32 = 0.74;

/// Whoever sits at or on a piece is on its +Z side, or faces +Z.
pub(super) struct Furniture {
    /// Each has its back to a wall at Z = 0.
    pub by_the_wall: [Piece; 6],
    desk: Piece,
    computer: Piece,
    chairs: [Piece; 3],
    table: Piece,
    sofas: [Piece; 2],
    coffee_table: Piece,
    plant: Piece,
    clutter: [Piece; 3],
    light: Piece,
}

impl Furniture {
    pub fn new(stage: &mut Stage) -> Self {
        let random = &mut stage.random.fork();
        let glow = stage.material(Material { unlit: true, ..Material::new([1.0, 0.97, 0.88, 1.0]) });
        let by_the_wall = [
            shelves(random),
            shelves(random),
            cabinet(random),
            pictures(random),
            pictures(random),
            whiteboard(random),
        ];
        let mut builder = MeshBuilder::new();
        builder
            .paint(STEEL)
            .block([-0.32, 0.12, -0.24], [0.32, 0.5, -0.21])
            .block([-0.04, 0.0, -0.28], [0.04, 0.3, -0.24]);
        builder.block([-0.22, 0.0, 0.05], [0.22, 0.02, 0.2]).paint(0x88b8e0).panel(
            [-0.3, 0.14],
            [0.3, 0.48],
            -0.205,
        );
        let computer = builder.paint(WHITE).panel([-0.26, 0.18], [0.06, 0.44], -0.2).finish();
        builder.paint(0xb87858).lathe([0.0; 3], 10, &[[0.17, 0.0], [0.25, 0.45], [0.21, 0.45], [0.0, 0.4]]);
        builder.paint(0x6b5340).lathe([0.0; 3], 4, &[[0.03, 0.4], [0.02, 1.3]]).paint(0x589448);
        for leaves in [[0.12, 0.95, 0.1], [-0.14, 1.15, -0.05], [0.03, 1.45, -0.04]] {
            builder.lump(leaves, [0.3; 3], 7, random);
        }
        let plant = builder.finish();
        let mug =
            builder.paint(BRIGHT[0]).lathe([0.0; 3], 10, &[[0.04, 0.0], [0.045, 0.1], [0.0, 0.07]]).finish();
        builder.paint(BRIGHT[1]).block([-0.09, 0.0, -0.12], [0.09, 0.04, 0.12]);
        let books = builder.paint(BRIGHT[2]).block([-0.07, 0.04, -0.11], [0.08, 0.07, 0.1]).finish();
        builder.paint(WHITE).lathe([0.0; 3], 8, &[[0.04, 0.0], [0.06, 0.09]]);
        let cactus = builder.paint(0x68a058).lump([0.0, 0.13, 0.0], [0.07, 0.09, 0.07], 6, random).finish();
        let light = builder.paint(0xffffff).block([-0.6, -0.04, -0.2], [0.6, 0.0, 0.2]).finish();
        builder.paint(0xd8d0c0).block([-1.7, 0.0, -1.3], [1.7, 0.015, 1.3]).paint(OAK);
        builder.lathe([0.0; 3], 16, &[[0.25, 0.0], [0.06, 0.36], [0.6, 0.36], [0.6, 0.4], [0.0, 0.4]]);
        Self {
            by_the_wall: by_the_wall.map(|mesh| stage.matte(mesh)),
            desk: stage.matte(table([0.75, 0.4], WHITE)),
            computer: stage.matte(computer),
            chairs: [0x3c6c94, 0xc86840, 0x50585c].map(|color| stage.matte(chair(color))),
            table: stage.matte(table([2.0, 0.7], OAK)),
            sofas: [0x4c8484, 0xd8a448].map(|color| stage.matte(sofa(color))),
            coffee_table: stage.matte(builder.finish()),
            plant: stage.matte(plant),
            clutter: [mug, books, cactus].map(|mesh| stage.matte(mesh)),
            light: stage.piece(light, glow),
        }
    }

    /// Furnishes the room about the origin of `room`, leaving a way round by the walls.
    pub fn arrange(&self, stage: &mut Stage, room: Affine3A) {
        let chair = stage.pick(&self.chairs);
        let layout = stage.random.u32(..5);
        for half in [room, room * at(0.0, 0.0, 0.0, PI)] {
            for z in [-2.0, 0.0, 2.0] {
                stage.put(self.light, half * at(1.8, HEIGHT, z, 0.0));
            }
            stage.plant(&[self.plant], half.transform_point3(vec3(2.7, 0.0, -0.1)), 1.1);
            match layout {
                0 => {
                    let sofa = stage.pick(&self.sofas);
                    stage.put(sofa, half * at(0.0, 0.0, -1.6, 0.0));
                    stage.put(chair, half * at(-1.7, 0.015, 0.0, FRAC_PI_2));
                    stage.plant(&self.clutter, half.transform_point3(vec3(0.25, 0.4, 0.1)), 1.0);
                }
                1 => [-1.4, -0.47, 0.47, 1.4]
                    .into_iter()
                    .for_each(|x| self.seat(stage, half * at(x, 0.0, 0.3, 0.0), chair)),
                _ => {
                    for x in [-1.52, 0.0, 1.52] {
                        let frame = half * at(x, 0.0, 0.41, 0.0);
                        stage.put(self.desk, frame);
                        stage.put(self.computer, frame * at(0.0, TOP, 0.0, 0.0));
                        stage.plant(&self.clutter, frame.transform_point3(vec3(-0.55, TOP, -0.1)), 1.0);
                        self.seat(stage, frame, chair);
                    }
                }
            }
        }
        if let Some(&middle) = [self.coffee_table, self.table].get(layout as usize) {
            stage.put(middle, room);
        }
    }

    /// A chair drawn up to a table, and something left on the table by it.
    fn seat(&self, stage: &mut Stage, frame: Affine3A, chair: Piece) {
        let (back, swivel) = (stage.between(0.65, 0.95), stage.between(-0.6, 0.6));
        stage.put(chair, frame * at(0.0, 0.0, back, PI + swivel));
        stage.plant(&self.clutter, frame.transform_point3(vec3(0.45, TOP, 0.15)), 1.0);
    }
}

fn table([x, z]: [f32; 2], color: u32) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(color).block([-x, TOP - 0.04, -z], [x, TOP, z]).paint(STEEL);
    for [x, z] in [[x - 0.08, z - 0.08], [x - 0.08, 0.08 - z]] {
        builder.around(2, |builder| builder.lathe([x, 0.0, z], 6, &[[0.02, 0.0], [0.03, TOP - 0.04]]));
    }
    builder.finish()
}

fn chair(color: u32) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(STEEL).around(5, |builder| builder.block([-0.02, 0.02, 0.0], [0.02, 0.07, 0.3]));
    builder.lathe([0.0; 3], 6, &[[0.03, 0.05], [0.03, 0.42]]).block([-0.03, 0.42, -0.29], [0.03, 0.8, -0.26]);
    builder.paint(color).taper([-0.24, 0.42, -0.24], [0.24, 0.5, 0.24], [0.02, 0.02]);
    builder.taper([-0.23, 0.6, -0.27], [0.23, 1.02, -0.2], [0.04, 0.01]).finish()
}

fn sofa(color: u32) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(color).block([-1.05, 0.08, -0.45], [1.05, 0.3, 0.4]);
    for x in [-1.05, -0.35, 0.35] {
        builder.taper([x, 0.3, -0.2], [x + 0.7, 0.46, 0.44], [0.03, 0.03]);
        builder.taper([x, 0.3, -0.45], [x + 0.7, 0.88, -0.15], [0.03, 0.06]);
    }
    for x in [-1.25, 1.05] {
        builder.taper([x, 0.0, -0.46], [x + 0.2, 0.62, 0.42], [0.02, 0.02]);
    }
    builder.finish()
}

fn bright(random: &mut Rng) -> u32 {
    BRIGHT[random.u32(..BRIGHT.len() as u32) as usize]
}

fn shelves(random: &mut Rng) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(OAK).block([-0.95, 0.0, 0.0], [-0.9, 2.0, 0.35]).block([0.9, 0.0, 0.0], [0.95, 2.0, 0.35]);
    for shelf in 0..5 {
        let y = 0.06 + shelf as f32 * 0.47;
        builder.paint(OAK).block([-0.9, y, 0.0], [0.9, y + 0.04, 0.34]);
        let mut x = -0.88;
        while shelf < 4 && x < 0.6 {
            let (width, height) = (0.12 + random.f32() * 0.16, 0.26 + random.f32() * 0.14);
            builder.paint(bright(random)).block([x, y + 0.04, 0.04], [x + width, y + height, 0.28]);
            x += width + random.f32().powi(3) * 0.3;
        }
    }
    builder.finish()
}

fn cabinet(random: &mut Rng) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(OAK).block([-1.0, 0.0, 0.0], [1.0, 0.9, 0.42]);
    for x in [-0.97, -0.48, 0.01, 0.5] {
        builder.paint(WHITE).block([x, 0.08, 0.42], [x + 0.47, 0.86, 0.44]);
    }
    builder
        .paint(bright(random))
        .lathe([0.5, 0.9, 0.2], 8, &[[0.06, 0.0], [0.12, 0.15], [0.04, 0.4]])
        .finish()
}

fn pictures(random: &mut Rng) -> Mesh {
    let mut builder = MeshBuilder::new();
    for x in [-0.6, 0.6] {
        builder.paint(STEEL).block([x - 0.45, 1.1, 0.0], [x + 0.45, 2.2, 0.03]);
        builder.paint(WHITE).panel([x - 0.42, 1.13], [x + 0.42, 2.17], 0.033);
        for layer in 0..4 {
            let corner = [x - 0.34 + random.f32() * 0.34, 1.22 + random.f32() * 0.46];
            builder.paint(bright(random)).panel(
                corner,
                [corner[0] + 0.34, corner[1] + 0.4],
                0.036 + layer as f32 * 0.003,
            );
        }
    }
    builder.finish()
}

fn whiteboard(random: &mut Rng) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder
        .paint(0xb0b4b8)
        .block([-1.1, 0.95, 0.0], [1.1, 2.15, 0.03])
        .block([-0.6, 0.92, 0.0], [0.6, 0.95, 0.1]);
    builder.paint(0xffffff).panel([-1.07, 0.98], [1.07, 2.12], 0.033);
    for note in 0..24 {
        let [x, y] = [(note % 6) as f32 * 0.32 - 0.9, (note / 6) as f32 * 0.24 + 1.12];
        if random.bool() {
            builder.paint(bright(random)).panel([x, y], [x + 0.14, y + 0.14], 0.036);
        }
    }
    builder.finish()
}
