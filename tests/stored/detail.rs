//! Generated levels of detail that a game built ahead of time.

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::{Camera, Detail, Mesh};

/// From `Detail::generate` and `Detail::to_bytes`, for [`hills`].
const VERSION_1: &[u8] = include_bytes!("hills.detail");

/// A grid of 12 by 12 squares, with whole numbers for heights so that it is the same on every machine.
fn hills() -> Mesh {
    let positions =
        (0..169).map(|at| vec3((at % 13) as f32, (at % 13 * (at / 13) / 24) as f32, (at / 13) as f32));
    let squares = (0..144).map(|square| square / 12 * 13 + square % 12);
    Mesh::new(
        positions.collect(),
        squares.flat_map(|at| [at, at + 13, at + 1, at + 1, at + 13, at + 14]).collect(),
    )
}

#[test]
fn version_1_opens_with_every_level() {
    let (mesh, stored) = (hills(), VERSION_1);
    let detail = Detail::from_bytes(stored, &mesh.positions, &mesh.indices).unwrap();
    let camera = Camera::look_at(vec3(0.0, 0.0, 1000.0), Vec3::ZERO, 1.0, 1.0, 0.1).unwrap();
    let every_level = detail.indices_within(f32::INFINITY, (&camera, [64, 64]), Affine3A::IDENTITY);
    assert!(every_level.len() > mesh.indices.len() * 3 / 2);
    assert!(detail.to_bytes() == stored);
}
