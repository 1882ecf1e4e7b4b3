//! Random skins, morph targets and poses.

use fastrand::Rng;
use occlux::glam::{Affine3A, Quat, Vec3};
use occlux::{Mesh, MorphTarget};

use super::{between, within};

const JOINTS: u16 = 5;
const TARGETS: usize = 5;

/// The mesh with a skin that bends it along X, with morph targets, or with both.
pub fn rigged(mut mesh: Mesh, random: &mut Rng) -> Mesh {
    let (kind, each) = (random.u32(..3), random.u32(1..=6) as u16);
    for position in mesh.positions.iter().filter(|_| kind != 0) {
        let nearest = ((position.x + 1.0) * 2.0) as u16;
        mesh.joints.extend((0..each).map(|nth| (nearest + nth) % JOINTS));
        mesh.joint_weights.extend((0..each).map(|nth| random.f32().powi(1 + 3 * i32::from(nth))));
    }
    for _ in (0..TARGETS).filter(|_| kind != 1) {
        let (shove, from) = (within(random, Vec3::ONE), between(random, -2.0, 1.0));
        let change = |position: &Vec3| shove * (position.y - from).max(0.0);
        mesh.targets.push(MorphTarget::new(mesh.positions.iter().map(change).collect()));
    }
    mesh
}

/// Joints and weights that take a rigged mesh far outside its bounds. Some joints mirror, or have no size.
pub fn pose(random: &mut Rng) -> (Vec<Affine3A>, Vec<f32>) {
    let (count, away) = (if random.u32(..8) == 0 { 0 } else { JOINTS }, within(random, Vec3::splat(3.0)));
    let joint = |_| {
        let scale = if random.u32(..16) == 0 { Vec3::ZERO } else { within(random, Vec3::ONE) + 0.8 };
        let turn = Quat::from_scaled_axis(within(random, Vec3::ONE));
        Affine3A::from_scale_rotation_translation(scale, turn, away + within(random, Vec3::splat(0.5)))
    };
    let joints = (0..count).map(joint).collect();
    (joints, (0..random.u32(..=TARGETS as u32)).map(|_| between(random, -1.0, 1.5)).collect())
}
