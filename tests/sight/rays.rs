//! The reference for a bake: rays against the drawn boxes of a [`stage`](crate::stage), with back
//! faces left out as the renderer leaves them out.

use occlux::glam::{DAffine3, DVec3, Vec3};
use occlux::model::Model;
use occlux::{Bake, Camera};

use crate::anywhere;
use crate::stage::WALL;

/// What a run of poses found.
#[derive(Debug)]
pub struct Tally {
    /// The poses that got a set.
    pub served: usize,
    /// The mean share of the instances that those sets hold.
    pub kept: f32,
}

/// Asserts that, from each eye that gets a set, no ray reaches an instance that the set leaves out.
pub fn assert_sound(model: &Model, bake: &Bake, eyes: &[Vec3], near: f32, rng: &mut fastrand::Rng) -> Tally {
    let walls = model.placements.iter().filter(|placed| placed.primitive == WALL);
    let walls: Vec<(u32, DAffine3)> =
        walls.map(|placed| (placed.node, placed.transform.as_daffine3().inverse())).collect();
    let (mut served, mut kept) = (0, 0);
    for &eye in eyes {
        let camera =
            Camera::look_at(eye, eye + anywhere(rng) * near * 100.0, 1.05, 16.0 / 9.0, near).unwrap();
        let Some(set) = bake.visible_from(&camera) else { continue };
        let mut listed = vec![false; model.placements.len()];
        set.for_each(|instance| listed[instance as usize] = true);
        served += 1;
        kept += listed.iter().filter(|&&listed| listed).count();
        // A set does not depend on which way the camera faces, so rays go every way from its near plane.
        let from = (eye + camera.forward() * near).as_dvec3();
        let mut last = 0;
        for placed in model.placements.iter().filter(|placed| !listed[placed.node as usize]) {
            for _ in 0..3 {
                let on = (anywhere(rng) * 3.0).clamp(Vec3::splat(-0.999), Vec3::splat(0.999));
                let to = placed.transform.as_daffine3().transform_point3(on.as_dvec3());
                let blocks = |&at: &usize| walls[at].0 != placed.node && enters(&walls[at].1, from, to);
                let blocker = (last..walls.len()).chain(0..last).find(blocks);
                last =
                    blocker.unwrap_or_else(|| panic!("instance {} shows at {to} from {from}", placed.node));
            }
        }
    }
    Tally { served, kept: kept as f32 / (served * model.placements.len()) as f32 }
}

/// Whether the segment goes into the box through one of its faces.
fn enters(box_from_world: &DAffine3, from: DVec3, to: DVec3) -> bool {
    let (from, to) = (box_from_world.transform_point3(from), box_from_world.transform_point3(to));
    let (a, b) = ((-1.0 - from) / (to - from), (1.0 - from) / (to - from));
    let entry = a.min(b).max_element();
    entry > 0.0 && entry <= a.max(b).min_element().min(1.0)
}

/// Eyes all over a bake's region. One coordinate in three is on a cell's border.
pub fn eyes(bake: &Bake, count: usize, rng: &mut fastrand::Rng) -> Vec<Vec3> {
    let (region, cell) = (bake.region(), bake.cell_size());
    let mut along = |size: f32| {
        let at = rng.f32() * size;
        if rng.u8(..3) == 0 { ((at / cell).round() * cell).min(size) } else { at }
    };
    (0..count)
        .map(|_| {
            (region.min + Vec3::from((region.max - region.min).to_array().map(&mut along))).min(region.max)
        })
        .collect()
}
