//! The carriage where it stands at time zero, along X about the origin.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec2, vec2, vec3};

use crate::core::bounds::Aabb;
use crate::render::meshes::mesh::Mesh;
use crate::scenes::builder::MeshBuilder;
use crate::scenes::stage::{Stage, at};

/// The room, which reaches to the middle of the walls.
pub(super) const ROOM: Aabb = Aabb::new(vec3(-4.5, FLOOR, -1.5), vec3(4.5, FLOOR + 2.4, 1.5));
/// Half the size of a window.
pub(super) const WINDOW: Vec2 = vec2(0.95, 0.5);
pub(super) const FLOOR: f32 = 1.2;
/// Where along the carriage the windows are.
const BAYS: [f32; 3] = [-2.9, 0.0, 2.9];
/// The height of the middle of a window.
const GLAZED: f32 = FLOOR + 1.4;
/// Half a wall's thickness.
const WALL: f32 = 0.04;

/// Where each window is. Its +Z points out.
pub(super) fn windows() -> [Affine3A; 6] {
    std::array::from_fn(|k| at(0.0, 0.0, 0.0, (k / 3) as f32 * PI) * at(BAYS[k % 3], GLAZED, ROOM.max.z, 0.0))
}

pub(super) fn build(stage: &mut Stage) {
    let [cream, green, floor, ceiling] =
        [0xf0e6cc, 0x3c6c5c, 0x9c7454, 0xf6f2e8].map(|color| stage.cube(color));
    let (x, top, z) = ROOM.max.into();
    let (sill, head) = (GLAZED - WINDOW.y, GLAZED + WINDOW.y);
    let whole = Affine3A::IDENTITY;
    stage.slab(floor, whole, [[-x - 0.1, FLOOR - 0.2, -z - 0.06], [x + 0.1, FLOOR, z + 0.06]], "floor");
    stage.slab(ceiling, whole, [[-x - 0.1, top, -z - 0.06], [x + 0.1, top + 0.08, z + 0.06]], "ceiling");
    let seats = stage.matte(seats());
    let fittings = stage.matte(fittings());
    for half in [whole, at(0.0, 0.0, 0.0, PI)] {
        let (inside, outside) = (z - WALL, z + WALL);
        stage.slab(cream, half, [[x - WALL, FLOOR, -inside], [x + WALL, top, inside]], "end wall");
        stage.slab(green, half, [[-x - WALL, FLOOR, inside], [x + WALL, sill, outside]], "side wall");
        stage.slab(cream, half, [[-x - WALL, head, inside], [x + WALL, top, outside]], "side wall");
        let mut left = -x - WALL;
        for right in BAYS.map(|bay| bay - WINDOW.x).into_iter().chain([x + WALL]) {
            stage.slab(cream, half, [[left, sill, inside], [right, head, outside]], "pillar");
            left = right + WINDOW.x * 2.0;
        }
        for bay in BAYS {
            stage.put(seats, half * at(bay, FLOOR, 0.95, 0.0));
        }
    }
    for window in windows() {
        stage.portal(window, WINDOW, "window");
        stage.put(fittings, window);
    }
    let body = stage.matte(body());
    stage.put(body, whole);
    stage.room(Affine3A::from_translation(ROOM.center()), ROOM.half_extents(), "carriage");
}

/// Two benches that face each other across a table.
fn seats() -> Mesh {
    let mut builder = MeshBuilder::new();
    builder.around(2, |builder| {
        builder
            .paint(0x8c6444)
            .block([0.78, 0.0, -0.47], [1.33, 0.3, 0.47])
            .block([1.33, 0.0, -0.5], [1.4, 1.15, 0.5]);
        for z in [-0.49, 0.0] {
            builder.paint(0xb04c44).taper([0.7, 0.3, z], [1.25, 0.46, z + 0.49], [0.03, 0.02]);
            builder.taper([1.15, 0.46, z], [1.36, 1.1, z + 0.49], [0.05, 0.02]);
            builder.paint(0xf4f0e4).block([1.18, 0.92, z + 0.1], [1.32, 1.11, z + 0.39]);
        }
        builder
    });
    builder.paint(0xd8b488).block([-0.35, 0.7, -0.3], [0.35, 0.74, 0.5]);
    builder.paint(0x707478).lathe([0.0; 3], 8, &[[0.15, 0.0], [0.03, 0.05], [0.03, 0.7]]);
    builder.paint(0xf8f8f4).lathe([0.15, 0.74, 0.1], 8, &[[0.03, 0.0], [0.045, 0.08], [0.0, 0.06]]).finish()
}

/// A window's frame, and the luggage rack over it.
fn fittings() -> Mesh {
    let Vec2 { x, y } = WINDOW;
    let mut builder = MeshBuilder::new();
    builder.paint(0x8c6444).around(2, |builder| builder.block([x - 0.02, -y, -0.06], [x + 0.05, y, 0.06]));
    for edge in [-y, y] {
        builder.block([-x - 0.06, edge - 0.035, -0.07], [x + 0.06, edge + 0.035, 0.07]);
    }
    builder.paint(0xc8a858);
    for z in [-0.4, -0.28, -0.16] {
        builder.block([-1.4, 0.66, z], [1.4, 0.68, z + 0.02]);
    }
    builder.paint(0x5c7088).block([-0.9, 0.68, -0.42], [-0.3, 0.88, -0.06]).finish()
}

/// The roof, the end doors and the running gear.
fn body() -> Mesh {
    let (x, top, z) = ROOM.max.into();
    let mut builder = MeshBuilder::new();
    builder.paint(0x80868c).taper(
        [-x - 0.2, top + 0.08, -z - 0.12],
        [x + 0.2, top + 0.45, z + 0.12],
        [0.3, 0.8],
    );
    builder.around(2, |builder| {
        builder.within(at(0.0, FLOOR, 0.0, FRAC_PI_2), |builder| {
            builder.paint(0x8c6444).block([-0.38, 0.0, x - 0.07], [0.38, 2.0, x + 0.07]);
            builder.paint(0xc8d8dc).block([-0.24, 1.1, x - 0.08], [0.24, 1.8, x + 0.08])
        });
        builder.paint(0x34363a).block([1.9, 0.6, -0.7], [4.1, FLOOR - 0.2, 0.7]);
        for x in [2.3, 3.7] {
            let axle =
                Affine3A::from_rotation_translation(Quat::from_rotation_x(FRAC_PI_2), vec3(x, 0.68, 0.0));
            builder.within(axle, |builder| {
                builder.lathe([0.0; 3], 12, &[[0.0, -0.82], [0.38, -0.82], [0.38, 0.82], [0.0, 0.82]])
            });
        }
        builder
    });
    builder.finish()
}
