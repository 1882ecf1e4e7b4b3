//! One floor of offices: a grid of rooms joined by doorways, with windows to the outside.

mod furniture;

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, vec2, vec3};

use self::furniture::Furniture;
use super::builder::{MeshBuilder, heading};
use super::nature::Nature;
use super::stage::{Piece, Stage, at};
use crate::model::Model;

/// Rooms along each side of the building.
const SIDE: u32 = 20;
/// From the middle of one wall to the next.
const ROOM: f32 = 8.0;
const HEIGHT: f32 = 3.0;
/// Half a wall's thickness.
const WALL: f32 = 0.1;
/// Half the size of a doorway, and of a window.
const DOOR: [f32; 2] = [0.7, 1.1];
const WINDOW: [f32; 2] = [3.0, 0.8];

struct Building {
    walls: [Piece; 6],
    floors: [Piece; 4],
    ceiling: Piece,
    door_frame: Piece,
    window_frame: Piece,
    furniture: Furniture,
}

/// A floor of 400 furnished offices. Each is a room with a portal in every doorway and window, and
/// every wall, floor and ceiling has an occluder box.
pub fn offices() -> Model {
    let mut stage = Stage::new(2);
    let nature = Nature::new(&mut stage);
    let building = Building {
        walls: [0xf2eee6, 0xf2eee6, 0xe8e2d4, 0x8fb8b4, 0xe8c880, 0xd89c84].map(|color| stage.cube(color)),
        floors: [0xc8a478, 0x8894a0, 0xb08c64, 0xa8aca0].map(|color| stage.cube(color)),
        ceiling: stage.cube(0xfafaf8),
        door_frame: stage.matte(frame(DOOR, 0xa07850, &[])),
        window_frame: stage.matte(frame(WINDOW, 0x505860, &[-1.5, 0.0, 1.5])),
        furniture: Furniture::new(&mut stage),
    };
    for line in 0..=SIDE {
        for k in 0..SIDE {
            let (across, along) = (line as f32 * ROOM, (k as f32 + 0.5) * ROOM);
            for wall in [at(along, 0.0, across, 0.0), at(across, 0.0, along, FRAC_PI_2)] {
                building.wall(&mut stage, wall, line % SIDE == 0);
            }
            if line < SIDE {
                building.room(
                    &mut stage,
                    at(along, 0.0, across + ROOM / 2.0, 0.0),
                    &format!("office {line}.{k}"),
                );
            }
        }
    }
    let width = SIDE as f32 * ROOM;
    let is_built_on = |at: glam::Vec2| at.min_element() > 0.0 && at.max_element() < width;
    nature.grassland(&mut stage, &[-2000.0, -ROOM, 0.0, width, width + ROOM, 2000.0], -0.1, is_built_on);
    let middle = width / 2.0;
    for _ in 0..400 {
        let way = heading(stage.between(0.0, TAU));
        let spot = way / way.abs().max_element() * (middle + stage.between(8.0, 50.0));
        stage.plant(&nature.trees, spot + vec3(middle, -0.1, middle), 1.3);
    }
    let eye = |x, z| vec3(x, 1.65, z);
    stage.shot([eye(80.9, 80.9), eye(80.8, 82.1)], [0.6, 1.5], -0.12);
    stage.shot([eye(127.1, 40.9), eye(125.8, 40.8)], [-0.9, -0.1], -0.12);
    stage.shot([eye(7.1, 7.1), eye(5.9, 7.2)], [PI + 0.9, PI + 0.3], -0.12);
    stage.model
}

impl Building {
    /// A wall along X through the origin of `wall`, with a doorway or a window in it.
    fn wall(&self, stage: &mut Stage, wall: Affine3A, outer: bool) {
        let (name, frame, [half_width, half_height], x, y) = if outer {
            ("window", self.window_frame, WINDOW, 0.0, 1.7)
        } else {
            let x = stage.between(1.0, 2.6) * stage.pick(&[-1.0, 1.0]);
            ("doorway", self.door_frame, DOOR, x, DOOR[1])
        };
        let (left, right, end) = (x - half_width, x + half_width, ROOM / 2.0);
        let paint = if outer { self.walls[0] } else { stage.pick(&self.walls) };
        for [x0, x1, y0, y1] in [
            [-end, left, 0.0, HEIGHT],
            [right, end, 0.0, HEIGHT],
            [left, right, y + half_height, HEIGHT],
            [left, right, 0.0, y - half_height],
        ] {
            if y0 < y1 {
                stage.slab(paint, wall, [[x0, y0, -WALL], [x1, y1, WALL]], "wall");
            }
        }
        stage.portal(wall * at(x, y, 0.0, 0.0), vec2(half_width, half_height), name);
        stage.put(frame, wall * at(x, y, 0.0, 0.0));
        if !outer {
            for (z, yaw) in [(WALL, 0.0), (-WALL, PI)] {
                stage.put_any(&self.furniture.by_the_wall, wall * at(x.signum() * -1.7, 0.0, z, yaw));
            }
        }
    }

    fn room(&self, stage: &mut Stage, room: Affine3A, name: &str) {
        let (half, floor) = (ROOM / 2.0, stage.pick(&self.floors));
        stage.room(room * at(0.0, HEIGHT / 2.0, 0.0, 0.0), vec3(half, HEIGHT / 2.0, half), name);
        stage.slab(floor, room, [[-half, -0.3, -half], [half, 0.0, half]], "floor");
        stage.slab(self.ceiling, room, [[-half, HEIGHT, -half], [half, HEIGHT + 0.3, half]], "ceiling");
        let turn = stage.pick(&[0.0, FRAC_PI_2]);
        self.furniture.arrange(stage, room * at(0.0, 0.0, 0.0, turn));
    }
}

/// A frame that lines an opening and stands proud of the wall. One with mullions also has a sill.
fn frame([x, y]: [f32; 2], color: u32, mullions: &[f32]) -> crate::render::meshes::mesh::Mesh {
    let depth = WALL + 0.02;
    let mut builder = MeshBuilder::new();
    builder
        .paint(color)
        .around(2, |builder| builder.block([x - 0.03, -y, -depth], [x + 0.07, y - 0.03, depth]));
    builder.block([-x - 0.07, y - 0.03, -depth], [x + 0.07, y + 0.07, depth]);
    for &x in mullions {
        builder.block([x - 0.03, -y, -0.04], [x + 0.03, y, 0.04]);
    }
    if !mullions.is_empty() {
        builder.block([-x - 0.1, -y - 0.05, -0.18], [x + 0.1, 0.02 - y, 0.18]);
    }
    builder.finish()
}
