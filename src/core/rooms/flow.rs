//! What a camera sees of the rooms in one frame.

use glam::{DMat4, DVec2, DVec3, DVec4, Vec4, Vec4Swizzles};

use super::block::Block;
use super::flood::{Flood, Rays, WHOLE};
use super::{RoomGraph, Sight, Space};
use crate::core::camera::Camera;

impl RoomGraph {
    /// Replaces `sight` with what the camera sees. `viewport` is its size in pixels.
    pub fn flow(&mut self, camera: &Camera, viewport: [u32; 2], sight: &mut Sight) {
        self.settle();
        let mut flood = std::mem::take(&mut self.flood);
        flood.clear();
        sight.rooms.clear();
        sight.outside = None;
        let known = Block::near(camera).is_some_and(|near| {
            self.start(&near, &mut flood) && flood.spread(self, &Pixels::new(camera, viewport))
        });
        if known {
            for (space, rect) in flood.reached() {
                match self.outer(space) {
                    Some(room) => sight.rooms.push((room.obb(), rect)),
                    None => sight.outside = Some(rect),
                }
            }
        } else {
            let all = self.room_index.bounds();
            sight.rooms.extend((!all.is_empty()).then(|| (all.into(), WHOLE)));
            sight.outside = Some(WHOLE);
        }
        self.flood = flood;
    }

    /// Admits the spaces that the near rectangle is in. `false` if it may be inside a wall or a slab,
    /// whose back faces are not drawn, so that it could see into any room that shares that solid.
    fn start(&self, near: &Block, flood: &mut Flood) -> bool {
        self.starts(near, |space| flood.admit(space, WHOLE));
        let (mut deep, mut held, mut astride) = (false, false, false);
        self.rooms_touching(near, |_, room| {
            deep |= room.inner().holds(near.obb());
            held |= room.block.holds(near.obb());
            astride |= !room.block.holds(near.obb());
        });
        if deep || self.start_in_doorway(near, flood) {
            return true;
        }
        // Close to a face of its room, the near rectangle may be through a wall that stands within it.
        flood.admit(Space::OUTSIDE, WHOLE);
        held || !astride
    }

    /// Whether the near rectangle is squarely before, in or behind a portal, where there is no wall.
    fn start_in_doorway(&self, near: &Block, flood: &mut Flood) -> bool {
        let mut found = false;
        self.doorway_index.near(near.aabb(), |slot| {
            let doorway = &self.doorways[slot as usize];
            let Some(opening) = doorway.opening.filter(|_| !doorway.links.is_empty()) else { return };
            let rooms = doorway.links.iter().filter_map(|link| self.room(link.space.slot()?));
            let (depth, rim) = rooms.fold((opening.half.max_element(), 0.0), |(depth, rim), room| {
                (depth.min(room.block.half.min_element()), room.tolerance.max(rim))
            });
            // A portal may reach as far into its floor, lintel and jambs as a room's box may.
            if (Block { half: (opening.half - rim).with_z(depth), ..opening }).holds(near.obb()) {
                found = true;
                // Sight starts outside only on a side that has the outside.
                let span = opening.local_bounds(near.obb());
                let sides = [span.min.z <= 0.0, span.max.z >= 0.0];
                let here = |link: &&super::doorway::Link| (0..2).any(|side| sides[side] && link.sides[side]);
                doorway.links.iter().filter(here).for_each(|link| flood.admit(link.space, WHOLE));
            }
        });
        found
    }
}

/// The rays through a camera's pixels.
pub(super) struct Pixels<'a> {
    camera: &'a Camera,
    clip_from_eye: DMat4,
    /// The width and height of a pixel in normalised device coordinates.
    pixel: DVec2,
    /// Positive for clip positions beyond a plane a little before the near plane.
    ahead: DVec4,
}

impl<'a> Pixels<'a> {
    pub fn new(camera: &'a Camera, viewport: [u32; 2]) -> Self {
        let ahead = match camera.depth_order() {
            crate::core::camera::DepthOrder::Reversed => DVec4::new(0.0, 0.0, -1.0, 1.001),
            crate::core::camera::DepthOrder::Ordinary => DVec4::new(0.0, 0.0, 1.0, 0.001),
        };
        let pixel = 2.0 / DVec2::from(viewport.map(|side| f64::from(side.max(1))));
        Self { camera, clip_from_eye: camera.clip_from_eye().as_dmat4(), pixel, ahead }
    }
}

impl Rays for Pixels<'_> {
    fn enter_from(&self, passage: &Block) -> [bool; 2] {
        let (side, doubt) = if self.camera.is_orthographic() {
            (-self.camera.forward().dot(passage.axes.z_axis), 1e-4)
        } else {
            (passage.local(self.camera.eye()).z, passage.half.z)
        };
        [side <= doubt, side >= -doubt]
    }

    fn through(&self, passage: &Block) -> Option<Vec4> {
        let center = passage.center.as_dvec3() - self.camera.eye().as_dvec3();
        let half_axes = passage.axes.as_dmat3().mul_diagonal_scale(passage.half.as_dvec3());
        let corners: [DVec4; 8] = std::array::from_fn(|i| {
            let side = DVec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 }));
            self.clip_from_eye * (center + half_axes * side).extend(1.0)
        });
        let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        let mut add = |clip: DVec4| {
            let (from, to) = if clip.w > 0.0 {
                (clip.xy() / clip.w, clip.xy() / clip.w)
            } else {
                (-DVec2::ONE, DVec2::ONE)
            };
            (low, high) = (low.min(from), high.max(to));
        };
        // The corners of the part that is ahead: those of the box, and where its edges are cut.
        for (i, &corner) in corners.iter().enumerate() {
            let height = self.ahead.dot(corner);
            if height >= 0.0 {
                add(corner);
                for other in [1, 2, 4].map(|bit| corners[i ^ bit]) {
                    let other_height = self.ahead.dot(other);
                    if other_height < 0.0 {
                        add(corner.lerp(other, height / (height - other_height)));
                    }
                }
            }
        }
        let (low, high) = ((low - self.pixel).as_vec2(), (high + self.pixel).as_vec2());
        super::flood::overlap(Vec4::new(low.x, low.y, high.x, high.y), WHOLE)
    }
}
