//! Windows and baked visibility, against exact rays on the CPU.

mod bake_file;
mod bake_sets;
mod game_logic;
mod rays;
mod stage;
mod windows;

use occlux::glam::Vec3;

/// A point in the cube from -1 to 1.
fn anywhere(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}
