//! Small scenes of boxes to bake.

use std::ops::ControlFlow;

use occlux::bake::{self, BakeOptions};
use occlux::glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use occlux::model::{Model, OccluderMark, OccluderShape, Placement, PortalMark, Primitive, RoomMark};
use occlux::{Aabb, Bake, Camera, Material, Mesh};

use crate::anywhere;

/// The primitive that walls are made of: a cube from -1 to 1.
pub const WALL: usize = 0;
/// The same cube, with a material of its own.
pub const PROP: usize = 1;

pub fn empty() -> Model {
    let mut model = Model::default();
    model.materials = vec![Material::default(); 2];
    model.primitives = [WALL, PROP].map(|material| Primitive::new(Mesh::cuboid(Vec3::ONE), material)).into();
    model
}

fn place(model: &mut Model, primitive: usize, center: Vec3, half: Vec3, turn: f32) -> Placement {
    let transform = Affine3A::from_scale_rotation_translation(half, Quat::from_rotation_y(turn), center);
    let placed = Placement::new(model.placements.len() as u32, primitive, transform);
    model.placements.push(placed);
    placed
}

/// Adds a small cube and gives its index.
pub fn prop(model: &mut Model, center: Vec3) -> u32 {
    place(model, PROP, center, Vec3::splat(0.15), 0.0).node
}

/// Adds a box that is its own authored occluder.
pub fn wall(model: &mut Model, center: Vec3, half: Vec3, turn: f32) {
    let placed = place(model, WALL, center, half, turn);
    model.occluders.push(OccluderMark::new(placed.node, placed.transform, OccluderShape::Box(half.abs())));
}

/// A wall across Z at 0, 40 wide and high, with one prop before it and one behind.
pub fn one_wall() -> Model {
    let mut model = empty();
    wall(&mut model, Vec3::ZERO, vec3(20.0, 20.0, 0.25), 0.0);
    prop(&mut model, Vec3::Z * 9.0);
    prop(&mut model, Vec3::Z * -9.0);
    model
}

/// Blocks on a ground, some mirrored and turned by up to `turn`, among props.
pub fn town(rng: &mut fastrand::Rng, turn: f32) -> Model {
    let mut model = empty();
    place(&mut model, WALL, vec3(0.0, -0.5, 0.0), vec3(60.0, 0.5, 60.0), turn);
    for (x, z) in (-2..2).flat_map(|x| (-2..2).map(move |z| (x as f32 + 0.5, z as f32 + 0.5))) {
        let half =
            (vec3(7.0, 6.0, 7.0) + anywhere(rng) * 1.5) * vec3(if rng.bool() { 1.0 } else { -1.0 }, 1.0, 1.0);
        wall(&mut model, vec3(x * 20.0, half.y, z * 20.0), half, turn * rng.f32());
    }
    for _ in 0..400 {
        prop(&mut model, anywhere(rng) * vec3(45.0, 0.0, 45.0) + Vec3::Y * (0.15 + 14.0 * rng.f32().powi(4)));
    }
    model
}

/// Five by five furnished rooms, 8 wide and 3 high, with a door in each wall that is not at high X or Z.
pub fn offices(rng: &mut fastrand::Rng) -> Model {
    let mut model = empty();
    for y in [-0.15, 3.15] {
        wall(&mut model, vec3(20.0, y, 20.0), vec3(20.1, 0.15, 20.1), 0.0);
    }
    for (line, k, across) in (0..=5).flat_map(|line| (0..10).map(move |k| (line, k / 2, k % 2 == 1))) {
        let turn = if across { -std::f32::consts::FRAC_PI_2 } else { 0.0 };
        let at = |along: f32, y: f32| {
            let (along, line) = (k as f32 * 8.0 + along, line as f32 * 8.0);
            if across { vec3(line, y, along) } else { vec3(along, y, line) }
        };
        let door = 1.0 + rng.f32() * 4.8;
        let lintel = if line < 5 { 2.2 } else { 0.0 };
        for (from, to, low) in [(0.0, door, 0.0), (door, door + 1.2, lintel), (door + 1.2, 8.0, 0.0)] {
            wall(
                &mut model,
                at((from + to) / 2.0, (low + 3.0) / 2.0),
                vec3(to - from, 3.0 - low, 0.2) / 2.0,
                turn,
            );
        }
        let transform = Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), at(door + 0.6, 1.1));
        model.portals.extend((line < 5).then(|| PortalMark::new(u32::MAX, transform, Vec2::new(0.6, 1.1))));
    }
    for room in 0..25 {
        let center = vec3((room / 5) as f32 * 8.0 + 4.0, 1.5, (room % 5) as f32 * 8.0 + 4.0);
        model.rooms.push(RoomMark::new(u32::MAX, Affine3A::from_translation(center), vec3(4.0, 1.5, 4.0)));
        for _ in 0..20 {
            prop(&mut model, center + anywhere(rng) * vec3(3.6, 1.3, 3.6));
        }
    }
    model
}

/// Moves a whole scene by a transform that scales alike on every axis.
pub fn carry(model: &mut Model, by: Affine3A) {
    let scale = by.matrix3.x_axis.length();
    model.placements.iter_mut().for_each(|placed| placed.transform = by * placed.transform);
    for mark in &mut model.occluders {
        mark.transform = by * mark.transform;
        if let OccluderShape::Box(half) = &mut mark.shape {
            *half *= scale;
        }
    }
    for room in &mut model.rooms {
        (room.transform, room.half_extents) = (by * room.transform, room.half_extents * scale);
    }
    for portal in &mut model.portals {
        (portal.transform, portal.half_extents) = (by * portal.transform, portal.half_extents * scale);
    }
}

pub fn within(min: [f32; 3], max: [f32; 3]) -> BakeOptions {
    let mut options = BakeOptions::default();
    options.region = Some(Aabb::new(min.into(), max.into()));
    options
}

pub fn baked(model: &Model, options: &BakeOptions) -> Bake {
    bake::bake(model, options, |_, _| ControlFlow::Continue(())).unwrap()
}

pub fn look(eye: Vec3, way: Vec3) -> Camera {
    Camera::look_at(eye, eye + way, 60_f32.to_radians(), 16.0 / 9.0, 0.1).unwrap()
}

/// The sorted set for a camera at `eye` that looks along -Z.
pub fn set_at(bake: &Bake, eye: Vec3) -> Option<Vec<u32>> {
    let mut set: Vec<u32> = bake.visible_from(&look(eye, Vec3::NEG_Z))?.collect();
    set.sort_unstable();
    Some(set)
}
