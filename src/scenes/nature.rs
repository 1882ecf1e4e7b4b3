//! Trees, bushes, flowers, rocks and grassland.

use fastrand::Rng;
use glam::{Vec2, vec2};

use super::builder::MeshBuilder;
use super::canvas::Canvas;
use super::stage::{Piece, Stage};
use crate::render::meshes::mesh::Mesh;

pub(super) const GRASS: u32 = 0x7da350;
const BARK: u32 = 0x6b5340;

pub(super) struct Nature {
    /// Broadleaved trees: green ones first, then [`Self::SHOWY`] in blossom or autumn colours.
    pub trees: [Piece; 7],
    pub pines: [Piece; 2],
    pub bushes: [Piece; 2],
    pub flowers: [Piece; 3],
    pub rocks: [Piece; 2],
    /// The material of grass and other speckled ground.
    pub ground: usize,
}

impl Nature {
    const SHOWY: usize = 2;

    pub fn new(stage: &mut Stage) -> Self {
        let random = &mut stage.random.fork();
        let leaves = [0x6c9e44, 0x7fae4a, 0x5a9048, 0x94b650, 0x679a52, 0xeeb4c4, 0xe0a640];
        let mut lump = |color, radii: [f32; 3]| {
            stage.matte(
                MeshBuilder::new().paint(color).lump([0.0, radii[1] / 2.0, 0.0], radii, 6, random).finish(),
            )
        };
        Self {
            bushes: [lump(0x5b8c42, [0.8, 0.65, 0.8]), lump(0x7aa548, [0.9, 0.55, 0.7])],
            rocks: [lump(0xa09c94, [0.8, 0.45, 0.6]), lump(0x8c8a88, [0.5, 0.4, 0.6])],
            trees: leaves.map(|color| stage.matte(tree(color, random))),
            pines: [0x3f7048, 0x4f7d45].map(|color| stage.matte(pine(color))),
            flowers: [0xe2564e, 0xf4cf4a, 0xb088dc].map(|color| stage.matte(flowers(color, random))),
            ground: stage.textured(Canvas::speckled(0.13, random), 0.9),
        }
    }

    pub fn green_trees(&self) -> &[Piece] {
        &self.trees[..self.trees.len() - Self::SHOWY]
    }

    /// Lays level grass between the `lines` of a grid, which are the same along X and Z, but not in the cells whose
    /// middles are covered.
    ///
    /// Some rasterisers round the depth of a huge triangle by more than a few centimetres, and it then shows through
    /// what lies on it. So the cells should be small wherever something does.
    pub fn grassland(&self, stage: &mut Stage, lines: &[f32], y: f32, is_covered: impl Fn(Vec2) -> bool) {
        let mut builder = MeshBuilder::new();
        builder.paint(GRASS).tiled(9.0);
        for (x, z) in lines.windows(2).flat_map(|x| lines.windows(2).map(move |z| (x, z))) {
            if !is_covered(vec2(x[0] + x[1], z[0] + z[1]) / 2.0) {
                builder.sheet([x[0], z[0]], [x[1], z[1]], y);
            }
        }
        let mesh = builder.finish();
        let grass = stage.piece(mesh, self.ground);
        let node = stage.put(grass, glam::Affine3A::IDENTITY);
        stage.name(node, "ground");
    }
}

/// The lines of `count` cells of a size on each side of a middle one, and then those of the horizon.
pub(super) fn grid_lines(count: i32, size: f32, horizon: f32) -> Vec<f32> {
    let near = (-count - 1..=count).map(|cell| (cell as f32 + 0.5) * size);
    [-horizon].into_iter().chain(near).chain([horizon]).collect()
}

fn tree(leaves: u32, random: &mut Rng) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(BARK).lathe([0.0; 3], 6, &[[0.24, -0.2], [0.15, 0.6], [0.12, 3.8]]);
    builder.paint(leaves).lump([0.0, 5.0, 0.0], [1.8, 1.9, 1.8], 8, random);
    for [x, z] in [[1.1, 0.3], [-0.8, 0.9], [-0.4, -1.1]] {
        builder.lump([x, 3.7 + random.f32() * 0.8, z], [1.25, 1.1, 1.25], 6, random);
    }
    builder.finish()
}

fn pine(needles: u32) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(BARK).lathe([0.0; 3], 5, &[[0.25, -0.2], [0.18, 1.6]]).paint(needles);
    for (radius, y) in [(2.1, 1.3), (1.65, 3.2), (1.15, 5.1)] {
        builder.lathe([0.0, y, 0.0], 8, &[[0.0, 0.3], [radius, 0.0], [0.0, 3.4]]);
    }
    builder.finish()
}

fn flowers(petals: u32, random: &mut Rng) -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(0x568a3e).lump([0.0, 0.1, 0.0], [0.5, 0.25, 0.5], 5, random).paint(petals);
    for _ in 0..9 {
        let at = [random.f32() * 0.7 - 0.35, 0.26 + random.f32() * 0.14, random.f32() * 0.7 - 0.35];
        builder.lathe(at, 4, &[[0.0, -0.05], [0.08, 0.03], [0.0, 0.06]]);
    }
    builder.finish()
}
