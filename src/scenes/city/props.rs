//! What stands in the street: cars, people, lamps, benches and stalls.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use glam::{Affine3A, Quat, vec3};

use crate::render::materials::material::Material;
use crate::render::meshes::mesh::Mesh;
use crate::scenes::builder::MeshBuilder;
use crate::scenes::stage::{Piece, Stage};

const IRON: u32 = 0x34403e;
const WOOD: u32 = 0xa87848;
const GLASS: u32 = 0x3c4e5e;

pub(super) struct Props {
    /// Each faces +X.
    pub cars: Vec<Piece>,
    pub people: [Piece; 6],
    pub lamp: Piece,
    pub bench: Piece,
    pub bin: Piece,
    pub parasols: [Piece; 2],
    pub stalls: [Piece; 3],
}

impl Props {
    pub fn new(stage: &mut Stage) -> Self {
        let random = &mut stage.random.fork();
        let gloss = stage.material(Material { roughness: 0.35, ..Material::new([0.9, 0.9, 0.9, 1.0]) });
        let saloons = [0xc03c36, 0x34609c, 0xe8e8e4, 0x3a4048, 0xe8b838].map(|color| car(color, -1.45, 1.42));
        let estates = [0x5c8c78, 0xb4bac0, 0x7cb0cc].map(|color| car(color, -2.05, 1.6));
        let clothes = [
            [0xc8483c, 0x34405c, 0xe8b898],
            [0x3c70a8, 0xb8a888, 0x8c5c40],
            [0xe8c050, 0x40444c, 0xd8a078],
            [0xf0ece4, 0x486488, 0x6c4830],
            [0x508868, 0x54483c, 0xf0c8a8],
            [0x8c5c94, 0x30343c, 0xc08c64],
        ];
        let mut bin = MeshBuilder::new();
        bin.paint(0x3c5c4c).lathe([0.0; 3], 7, &[[0.22, 0.0], [0.27, 0.8], [0.0, 0.95]]);
        Self {
            cars: saloons.into_iter().chain(estates).map(|mesh| stage.piece(mesh, gloss)).collect(),
            people: clothes.map(|colors| stage.matte(person(colors, random))),
            lamp: stage.matte(lamp()),
            bench: stage.matte(bench()),
            bin: stage.matte(bin.finish()),
            parasols: [0xf2ead8, 0xc85448].map(|color| stage.matte(cafe_table(color))),
            stalls: [0xd05a48, 0x4c8c68, 0xe8b848].map(|color| stage.matte(stall(color, random))),
        }
    }
}

/// A car whose cabin reaches back to `tail` and up to `roof`.
fn car(color: u32, tail: f32, roof: f32) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(0x2c2e32).block([-2.15, 0.22, -0.84], [2.15, 0.4, 0.84]);
    builder.paint(color).block([-2.12, 0.4, -0.86], [2.12, 0.74, 0.86]);
    builder.taper([-2.12, 0.74, -0.86], [2.12, 0.92, 0.86], [0.14, 0.06]);
    builder.taper([tail + 0.43, roof - 0.06, -0.67], [0.62, roof, 0.67], [0.1, 0.06]);
    builder.taper([-0.3, 0.92, -0.795], [-0.18, roof - 0.06, 0.795], [0.0, 0.13]);
    builder.paint(GLASS).taper([tail, 0.92, -0.78], [1.05, roof - 0.06, 0.78], [0.45, 0.13]);
    for (yaw, light) in [(FRAC_PI_2, 0xfff6dc), (-FRAC_PI_2, 0xb82420)] {
        builder.within(Affine3A::from_rotation_y(yaw), |builder| {
            builder.paint(light).panel([-0.78, 0.56], [-0.42, 0.71], 2.13).panel(
                [0.42, 0.56],
                [0.78, 0.71],
                2.13,
            );
            builder.paint(0xdcdcd4).panel([-0.24, 0.43], [0.24, 0.54], 2.13)
        });
    }
    for x in [-1.32, 1.32] {
        let axle = Affine3A::from_rotation_translation(Quat::from_rotation_x(FRAC_PI_2), vec3(x, 0.33, 0.66));
        builder.around(2, |builder| {
            builder.within(axle, |builder| {
                builder.paint(0x202124).lathe([0.0; 3], 9, &[[0.34, 0.0], [0.34, 0.23], [0.0, 0.23]]);
                builder.paint(0xc4c8cc).lathe([0.0; 3], 7, &[[0.2, 0.235], [0.0, 0.25]])
            })
        });
    }
    builder.finish()
}

fn person([coat, trousers, skin]: [u32; 3], random: &mut Rng) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.around(2, |builder| {
        builder.paint(trousers).lathe([0.09, 0.0, 0.05], 4, &[[0.07, 0.0], [0.11, 0.86]]);
        builder.paint(coat).lathe([0.24, 0.8, -0.03], 4, &[[0.04, 0.0], [0.07, 0.55], [0.0, 0.63]])
    });
    builder.paint(coat).taper([-0.18, 0.82, -0.13], [0.18, 1.44, 0.13], [-0.02, 0.03]);
    builder.paint(skin).lump([0.0, 1.58, 0.0], [0.105, 0.135, 0.11], 6, random);
    builder.paint(0x403028).lathe([0.0, 1.6, -0.02], 6, &[[0.125, 0.0], [0.1, 0.1], [0.0, 0.14]]).finish()
}

fn lamp() -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(IRON).lathe([0.0; 3], 5, &[[0.13, 0.0], [0.06, 0.9], [0.045, 3.8]]);
    builder.lathe([0.0, 4.3, 0.0], 5, &[[0.0, 0.0], [0.32, 0.0], [0.0, 0.28]]);
    builder.paint(0xfff4d4).lathe([0.0, 3.8, 0.0], 5, &[[0.0, 0.0], [0.13, 0.0], [0.25, 0.5]]).finish()
}

fn bench() -> Mesh {
    let mut builder = MeshBuilder::new();
    builder
        .paint(WOOD)
        .block([-0.9, 0.4, -0.22], [0.9, 0.46, 0.25])
        .block([-0.9, 0.58, -0.28], [0.9, 0.88, -0.23]);
    for x in [-0.78, 0.72] {
        builder.paint(IRON).taper([x, 0.0, -0.32], [x + 0.06, 0.4, 0.24], [0.0, 0.06]);
        builder.block([x, 0.3, -0.33], [x + 0.06, 0.84, -0.28]);
    }
    builder.finish()
}

fn cafe_table(color: u32) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(color).lathe([0.0, 2.1, 0.0], 8, &[[0.0, 0.4], [1.3, 0.0], [1.3, 0.1], [0.0, 0.55]]);
    builder.paint(IRON).lathe([0.0; 3], 4, &[[0.035, 0.0], [0.025, 2.5]]);
    builder.paint(0xe8e0d0).lathe([0.0, 0.7, 0.0], 8, &[[0.45, 0.0], [0.45, 0.04], [0.0, 0.04]]).paint(WOOD);
    builder.around(3, |builder| {
        builder
            .taper([-0.14, 0.0, 0.7], [0.14, 0.45, 0.98], [-0.06, -0.06])
            .block([-0.2, 0.45, 1.0], [0.2, 0.85, 1.04])
    });
    builder.finish()
}

fn stall(color: u32, random: &mut Rng) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(WOOD).block([-1.4, 0.0, -0.7], [1.4, 0.85, 0.7]);
    for [x, z] in [[-1.4, -0.7], [1.4, -0.7], [1.4, 0.7], [-1.4, 0.7]] {
        builder.lathe([x, 0.0, z], 4, &[[0.05, 0.0], [0.05, 2.2]]);
    }
    for stripe in 0..7 {
        let left = stripe as f32 * 0.5 - 1.75;
        builder.paint(if stripe % 2 == 0 { color } else { 0xf4efe4 });
        builder.taper([left, 2.2, -1.2], [left + 0.5, 2.85, 1.2], [0.0, 1.2]);
    }
    for (x, fruit) in [(-0.9, 0xe88830), (0.0, 0x88b440), (0.9, 0xd04038)] {
        builder.paint(fruit).lump([x, 0.88, 0.0], [0.42, 0.22, 0.58], 6, random);
    }
    builder.finish()
}
