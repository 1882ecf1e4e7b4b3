//! Houses and towers: textured walls with an occluder box, a roof, and what hangs on the front.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::facades::{self, BAYS, STOREYS, STYLES};
use crate::render::meshes::mesh::Mesh;
use crate::scenes::builder::MeshBuilder;
use crate::scenes::canvas::Canvas;
use crate::scenes::stage::{Piece, Stage, at};

/// The width and depth of a house before it is stretched to its plot.
pub(super) const HOUSE: f32 = 12.0;
const STOREY: f32 = 3.2;
const HOUSE_STOREYS: [u32; 4] = [2, 3, 4, 5];
const TOWER: f32 = 18.0;
const TOWER_STOREYS: [u32; 3] = [9, 14, 21];
/// How far an occluder lies inside its walls, which is more than any rounding.
const INSET: f32 = 0.02;
const STONE: u32 = 0xeee6d6;

pub(super) struct Buildings {
    /// By style, then by height.
    houses: [[Piece; 4]; 12],
    roofs: Vec<Piece>,
    towers: [[Piece; 3]; 3],
    crown: Piece,
    awnings: [Piece; 4],
    balcony: Piece,
    window_box: Piece,
    chimney: Piece,
}

impl Buildings {
    pub fn new(stage: &mut Stage) -> Self {
        let random = &mut stage.random.fork();
        let tiles = stage.textured(Canvas::coursed([16, 32], 0xa8a8a8, random), 0.95);
        let houses = STYLES.map(|style| {
            let material = stage.textured(facades::house(style, random), 0.85 + 0.15 * random.f32());
            HOUSE_STOREYS.map(|storeys| stage.piece(walls(HOUSE, storeys), material))
        });
        let towers = [(0xdfe2e4, 0x5f8fb0, 2), (0xdccfb8, 0x4c6678, 12), (0x56626c, 0x74a8b0, 4)];
        let towers = towers.map(|(frame, glass, pier)| {
            let material =
                stage.textured(facades::tower(frame, glass, pier, random), 0.8 + 0.2 * random.f32());
            TOWER_STOREYS.map(|storeys| stage.piece(walls(TOWER, storeys), material))
        });
        let roofs = [0xc06a48, 0xa85840, 0xcc8458, 0x66707c]
            .into_iter()
            .flat_map(|color| [gabled(color), hipped(color), mansard(color)])
            .chain([flat_roof(HOUSE)]);
        let mut chimney = MeshBuilder::new();
        chimney.paint(0xa8705a).block([-0.4, 0.0, -0.7], [0.4, 4.6, 0.7]);
        chimney.paint(0x8c857c).block([-0.5, 4.6, -0.8], [0.5, 4.8, 0.8]);
        let mut window_box = MeshBuilder::new();
        window_box.paint(0x7a5a44).block([-0.65, 0.45, 0.0], [0.65, 0.68, 0.28]);
        window_box.paint(0x5f9444).lump([0.0, 0.74, 0.16], [0.7, 0.18, 0.2], 5, random).paint(0xe05a6a);
        for x in [-0.4, 0.0, 0.4] {
            window_box.lathe([x, 0.78, 0.26], 4, &[[0.0, -0.1], [0.14, 0.0], [0.0, 0.12]]);
        }
        Self {
            houses,
            roofs: roofs.map(|mesh| stage.piece(mesh, tiles)).collect(),
            towers,
            crown: stage.piece(flat_roof(TOWER), tiles),
            awnings: [0xc04a42, 0x3f7a5c, 0x3c6496, 0xdc9c38].map(|color| stage.matte(awning(color))),
            balcony: stage.matte(balcony()),
            window_box: stage.matte(window_box.finish()),
            chimney: stage.matte(chimney.finish()),
        }
    }

    /// Builds a house of `size` about the origin of `plot`, facing +Z. `bustle`, from 0 to 1, makes
    /// it likelier to be tall and to have a shop.
    pub fn house(&self, stage: &mut Stage, plot: Affine3A, size: Vec2, bustle: f32) {
        let shop = stage.chance(0.2 + 0.6 * bustle);
        let styles: Vec<usize> = (0..STYLES.len()).filter(|&style| STYLES[style].shop == shop).collect();
        let style = stage.pick(&styles);
        let height = ((bustle * 1.7 + stage.between(0.0, 2.2)) as usize).min(HOUSE_STOREYS.len() - 1);
        let storeys = HOUSE_STOREYS[height];
        let stretch = vec3(size.x / HOUSE, stage.between(1.0, 1.12), size.y / HOUSE);
        let frame = plot * Affine3A::from_scale(stretch);
        let top = storeys as f32 * STOREY;
        let half = vec3(HOUSE, top, HOUSE) / 2.0 * stretch - INSET;
        stage.put_solid(self.houses[style][height], frame * at(0.0, top / 2.0, 0.0, 0.0), half, "house");

        let turn = if stage.chance(0.25) { FRAC_PI_2 } else { 0.0 };
        stage.put_any(&self.roofs, frame * at(0.0, top, 0.0, turn));
        let (x, z) = (stage.pick(&[-3.2, 3.2]), stage.between(-2.0, 2.0));
        stage.put(self.chimney, frame * at(x, top, z, 0.0));

        let bay = |bay: u32, storey: u32| {
            frame
                * at(
                    (bay as f32 + 0.5) * HOUSE / BAYS as f32 - HOUSE / 2.0,
                    storey as f32 * STOREY,
                    HOUSE / 2.0,
                    0.0,
                )
        };
        if shop && stage.chance(0.7) {
            let awning = stage.pick(&self.awnings);
            for k in [0, 2, 3] {
                stage.put(awning, bay(k, 0));
            }
        }
        let (ornament, bays) =
            stage.pick(&[(self.balcony, [1, 2]), (self.balcony, [0, 3]), (self.window_box, [0, 2])]);
        for k in bays {
            let storey = if storeys > 2 && stage.chance(0.3) { 2 } else { 1 };
            stage.put(ornament, bay(k, storey));
        }
    }

    /// Builds an office tower about the origin of `plot`.
    pub fn tower(&self, stage: &mut Stage, plot: Affine3A) {
        let (style, height) = (stage.pick(&self.towers), stage.pick(&[0, 0, 1, 1, 2]));
        let top = TOWER_STOREYS[height] as f32 * STOREY;
        let half = vec3(TOWER, top, TOWER) / 2.0 - INSET;
        stage.put_solid(style[height], plot * at(0.0, top / 2.0, 0.0, 0.0), half, "tower");
        stage.put(self.crown, plot * at(0.0, top, 0.0, 0.0));
    }
}

/// Four walls and a lid about the origin. The ground closes the bottom.
fn walls(width: f32, storeys: u32) -> Mesh {
    let Vec3 { x, y, z } = vec3(width, storeys as f32 * STOREY, width) / 2.0;
    let (right, top) = (width / HOUSE, 1.0 - storeys as f32 / STOREYS as f32);
    let mut builder = MeshBuilder::new();
    let corners = [vec2(-x, z), vec2(x, z), vec2(x, -z), vec2(-x, -z), vec2(-x, z)];
    for wall in corners.windows(2) {
        let point = |end: usize, y: f32| vec3(wall[end].x, y, wall[end].y);
        builder.mapped(&[
            (point(0, -y), vec2(0.0, 1.0)),
            (point(1, -y), vec2(right, 1.0)),
            (point(1, y), vec2(right, top)),
            (point(0, y), vec2(0.0, top)),
        ]);
    }
    builder.sheet([-x, -z], [x, z], y).finish()
}

fn cornice() -> MeshBuilder {
    let mut builder = MeshBuilder::new();
    builder.paint(STONE).taper([-6.05, -0.3, -6.05], [6.05, 0.15, 6.05], [-0.2, -0.35]);
    builder
}

/// Adds a row of dormer windows, whose fronts stand at `z`, to both long sides of a roof.
fn dormers(builder: &mut MeshBuilder, color: u32, z: f32, offsets: &[f32]) -> Mesh {
    for &x in offsets {
        builder.around(2, |builder| {
            builder.paint(STONE).block([x - 0.65, 0.6, z - 2.6], [x + 0.65, 2.1, z]);
            builder.paint(0x3c4c5c).panel([x - 0.42, 0.95], [x + 0.42, 1.9], z + 0.02);
            builder.paint(color).taper([x - 0.85, 2.1, z - 3.2], [x + 0.85, 2.6, z + 0.15], [0.85, 0.0])
        });
    }
    builder.finish()
}

fn gabled(color: u32) -> Mesh {
    let mut builder = cornice();
    builder.around(2, |builder| {
        let (eaves, ridge) = (vec3(6.0, 0.15, 6.45), vec3(6.0, 4.6, 0.0));
        let (mirror, back) = (vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.0, -1.0));
        builder.paint(color).tiled(3.0).face(&[eaves * mirror, eaves, ridge, ridge * mirror]);
        builder.paint(0xdccfb8).face(&[eaves, eaves * back, ridge])
    });
    dormers(&mut builder, color, 5.4, &[-3.0, 3.0])
}

fn hipped(color: u32) -> Mesh {
    cornice().paint(color).tiled(3.0).taper([-6.3, 0.15, -6.5], [6.3, 3.8, 6.5], [4.6, 6.5]).finish()
}

fn mansard(color: u32) -> Mesh {
    let mut builder = cornice();
    builder.paint(color).tiled(3.0).taper([-6.0, 0.15, -6.1], [6.0, 2.9, 6.1], [1.0, 1.25]);
    builder.taper([-5.0, 2.9, -4.85], [5.0, 3.9, 4.85], [3.5, 4.85]);
    dormers(&mut builder, color, 6.0, &[-3.0, 0.0, 3.0])
}

fn flat_roof(width: f32) -> Mesh {
    let edge = width / 2.0 + 0.15;
    let mut builder = MeshBuilder::new();
    builder
        .paint(STONE)
        .around(4, |builder| builder.block([-edge, -0.2, edge - 0.5], [edge - 0.5, 0.7, edge]));
    builder.paint(0x96948e).sheet([0.5 - edge; 2], [edge - 0.5; 2], 0.1);
    builder.paint(0xcac4b8).block([-2.0, 0.1, -3.5], [2.0, 2.6, -0.5]);
    builder
        .paint(0xb0b6ba)
        .block([-1.0, 0.1, 1.5], [0.6, 1.1, 2.7])
        .block([1.2, 0.1, 1.5], [2.4, 1.1, 2.7])
        .finish()
}

fn awning(color: u32) -> Mesh {
    let mut builder = MeshBuilder::new();
    for stripe in 0..7 {
        let [left, right] = [stripe, stripe + 1].map(|edge| edge as f32 * 0.4 - 1.4);
        let slope =
            [vec3(left, 2.3, 1.2), vec3(right, 2.3, 1.2), vec3(right, 2.95, 0.0), vec3(left, 2.95, 0.0)];
        builder.paint(if stripe % 2 == 0 { color } else { 0xf4efe4 });
        builder.face(&slope).face(&[slope[3], slope[2], slope[1], slope[0]]).panel(
            [left, 2.12],
            [right, 2.3],
            1.2,
        );
    }
    builder.finish()
}

fn balcony() -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.paint(STONE).block([-1.1, 0.3, 0.0], [1.1, 0.48, 0.8]).paint(0x363a40);
    builder.block([-1.06, 1.36, 0.72], [1.06, 1.42, 0.78]);
    for x in [-1.06, 1.0] {
        builder.block([x, 1.36, 0.0], [x + 0.06, 1.42, 0.72]);
    }
    let front = (0..7).map(|k| [k as f32 * 0.343 - 1.03, 0.48, 0.75]);
    for foot in front.chain([[-1.03, 0.48, 0.38], [1.03, 0.48, 0.38]]) {
        builder.lathe(foot, 3, &[[0.03, 0.0], [0.03, 0.88]]);
    }
    builder.finish()
}
