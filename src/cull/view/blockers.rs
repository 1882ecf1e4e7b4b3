//! Notices, before a frame is drawn, that something which filled much of the screen has gone: a door has opened, or
//! the camera has walked through it. The history knows nothing of what it hid, so such a frame starts from proxies.
//!
//! The retest names those *blockers*. A coarse grid of rays then meets their boxes as they were in the last frame, and
//! as they are now. A wrong guess costs only time.

use glam::{Mat3, Vec3};

use crate::core::bounds::Obb;
use crate::core::camera::Camera;
use crate::core::slots::Key;
use crate::cull::scene::Scene;
use crate::cull::uniforms::MOST_BLOCKERS;

/// Columns and rows of rays.
const GRID: [u32; 2] = [16, 9];
/// A ray is uncovered if it now goes this many times as far.
const FARTHER: f32 = 4.0;
/// Less of the screen than this comes and goes at every edge, and is not counted.
const LEAST_SHARE: f32 = 0.04;
/// A flat box gets this share of its size as thickness.
const LEAST_THICKNESS: f32 = 1e-4;

#[derive(Default)]
pub(crate) struct Blockers {
    /// Each with its box in the last frame.
    watched: Vec<(Key, Slabs)>,
    /// The same in this frame, which is kept only for its memory.
    moved: Vec<(Key, Slabs)>,
    /// The last frame's eye, and the scene's revision then.
    seen_from: (Vec3, u64),
}

/// A box that has been turned into the cube from -1 to 1, as seen from an eye.
#[derive(Clone, Copy)]
struct Slabs {
    cube_from_world: Mat3,
    eye: Vec3,
}

impl Slabs {
    fn new(bounds: Obb, eye: Vec3) -> Self {
        let axes = bounds.half_axes;
        let least = LEAST_THICKNESS * axes.iter().map(|axis| axis.length()).sum::<f32>();
        let [x, y, z] = std::array::from_fn(|nth| {
            let square = || axes[(nth + 1) % 3].cross(axes[(nth + 2) % 3]).normalize_or_zero() * least;
            if axes[nth].length() < least { square() } else { axes[nth] }
        });
        let cube_from_world = Mat3::from_cols(x, y, z).inverse();
        Self { cube_from_world, eye: cube_from_world * (eye - bounds.center) }
    }

    /// How far along a ray it is entered, if that is beyond the near plane, which is at 1.
    fn entry(&self, ray: Vec3) -> Option<f32> {
        let per_unit = (self.cube_from_world * ray).recip();
        let [low, high] = [-1.0, 1.0].map(|side: f32| (side - self.eye) * per_unit);
        let (entry, exit) = (low.min(high).max_element(), low.max(high).min_element());
        (1.0 <= entry && entry <= exit).then_some(entry)
    }
}

impl Blockers {
    /// Returns the share of the screen that has been uncovered since the last call, and then watches these instances.
    pub(crate) fn follow(&mut self, scene: &Scene, camera: &Camera, slots: impl Iterator<Item = u32>) -> f32 {
        let now = |key: Key| {
            let entry = scene.entries.get(key).ok()?;
            (!entry.hidden && entry.driver.is_none())
                .then(|| (key, Slabs::new(scene.world_bounds(key.slot), camera.eye())))
        };
        let seen_from = (camera.eye(), scene.revision);
        let has_changed = std::mem::replace(&mut self.seen_from, seen_from) != seen_from;
        let mut share = 0.0;
        if has_changed && !self.watched.is_empty() && !camera.is_orthographic() {
            self.moved.extend(self.watched.iter().filter_map(|&(key, _)| now(key)));
            let reach = |boxes: &[(Key, Slabs)], ray| {
                boxes.iter().filter_map(|(_, slabs)| slabs.entry(ray)).fold(f32::INFINITY, f32::min)
            };
            let uncovered =
                rays(camera).filter(|&ray| reach(&self.moved, ray) > FARTHER * reach(&self.watched, ray));
            share = uncovered.count() as f32 / (GRID[0] * GRID[1]) as f32;
        }
        for boxes in [&mut self.watched, &mut self.moved] {
            boxes.clear();
            boxes.reserve(MOST_BLOCKERS);
        }
        self.watched.extend(slots.filter_map(|slot| now(scene.entries.key(slot)?)));
        if share < LEAST_SHARE { 0.0 } else { share }
    }
}

/// From the eye to points all over the near rectangle.
fn rays(camera: &Camera) -> impl Iterator<Item = Vec3> {
    let ([corner, right, _, up], [columns, rows]) =
        (camera.near_corners().map(|corner| corner - camera.eye()), GRID);
    (0..columns * rows).map(move |nth| {
        let (x, y) =
            (((nth % columns) as f32 + 0.5) / columns as f32, ((nth / columns) as f32 + 0.5) / rows as f32);
        corner + (right - corner) * x + (up - corner) * y
    })
}
