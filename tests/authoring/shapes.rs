//! The meshes that these tests are made of.

use std::f32::consts::{PI, TAU};

use occlux::check::{Fault, check};
use occlux::glam::{Affine3A, Quat, Vec3, vec3};
use occlux::model::{Model, Placement, Primitive};
use occlux::{Material, Mesh};

pub fn triangles(positions: &[Vec3], indices: &[u32]) -> Vec<[Vec3; 3]> {
    indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| positions[index as usize])).collect()
}

pub fn merged(meshes: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut all = Mesh::default();
    for mesh in meshes {
        all.indices.extend(mesh.indices.iter().map(|index| index + all.positions.len() as u32));
        all.positions.extend(mesh.positions);
    }
    all
}

pub fn block(center: Vec3, half_extents: Vec3) -> Mesh {
    let mut mesh = Mesh::cuboid(half_extents);
    mesh.positions.iter_mut().for_each(|position| *position += center);
    mesh
}

/// The squares of an `n` by `n` grid that `keep` allows, with no vertex shared, as exporters leave them.
pub fn grid(n: u32, at: impl Fn(f32, f32) -> Vec3, keep: impl Fn(u32, u32) -> bool) -> Mesh {
    merged((0..n * n).map(|k| (k % n, k / n)).filter(|&(i, j)| keep(i, j)).map(|(i, j)| {
        let corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)];
        Mesh::new(corners.map(|(i, j)| at(i as f32, j as f32)).into(), vec![0, 1, 2, 0, 2, 3])
    }))
}

pub fn ball(center: Vec3, radius: f32, n: u32) -> Mesh {
    let at = |i: f32, j: f32| {
        let (around, down) = (i % n as f32 / n as f32 * TAU, j / n as f32 * PI);
        let ring = if j == n as f32 { 0.0 } else { down.sin() };
        center + vec3(ring * around.cos(), down.cos(), ring * around.sin()) * radius
    };
    grid(n, at, |_, _| true)
}

/// A model with a node for each mesh, all opaque and single-sided, placed by `world`.
pub fn model_of(meshes: impl IntoIterator<Item = Mesh>, world: Affine3A) -> Model {
    let mut model = Model::default();
    model.materials.push(Material::default());
    for (mesh, node) in meshes.into_iter().zip(0..) {
        model.placements.push(Placement::new(node, model.primitives.len(), world));
        model.primitives.push(Primitive::new(mesh, 0));
    }
    model
}

/// Places and sizes at which a verdict must be the same, each with its scale.
pub fn worlds() -> [(Affine3A, f32); 5] {
    let turned = |scale: f32, at| {
        (Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_y(0.7), at), scale)
    };
    [
        (Affine3A::IDENTITY, 1.0),
        turned(0.001, Vec3::ZERO),
        turned(1000.0, vec3(40.0, 5.0, 0.0)),
        turned(1.0, vec3(10_000.0, 30.0, -10_000.0)),
        (Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)), 1.0),
    ]
}

pub fn faults(model: &Model) -> Vec<Fault> {
    check(model, &mut |_| {}).faults
}
