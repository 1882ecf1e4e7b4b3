//! What the CPU decides for a frame: the rooms in sight, the baked cell and the late answers.

use std::num::NonZeroU32;

use super::View;
use crate::core::bits::Bits;
use crate::core::camera::Camera;
use crate::core::rooms::Sight;
use crate::cull::bindings::uniforms::StepFlags;
use crate::cull::scene::Scene;
use crate::cull::settings::Mode;
use crate::cull::view::results::Method;

#[derive(Default)]
pub(crate) struct Filter {
    pub(super) sight: Sight,
    /// A bit for each slot that is refused before any test.
    pub(crate) refused: Bits,
    /// What the bake alone refuses, and the bake and cell that it is for.
    baked: Bits,
    cell: Option<(NonZeroU32, u32)>,
    /// Whether `refused` is `baked`, here and on the GPU.
    holds_baked: bool,
    /// The step flags that turn this frame's filters on.
    pub(crate) flags: StepFlags,
}

impl Filter {
    /// Says that the GPU's copy of the refused bits is gone.
    pub(crate) fn forget_upload(&mut self) {
        self.holds_baked = false;
    }
}

impl View {
    /// Works out this frame's filters, and says whether the refused bits must be uploaded.
    pub(crate) fn filter(&mut self, scene: &mut Scene, camera: &Camera) -> bool {
        let (settings, filter) = (self.in_force, &mut self.filter);
        (filter.flags, self.uniforms.frame.room_count) = (StepFlags::empty(), 0);
        if settings.mode == Mode::Off {
            return false;
        }
        // Rooms and bakes rest on walls, which a hidden layer takes away. A plane opens them too, unless
        // the eye is on the side that it keeps: sight then never leaves that side.
        let planes = &self.uniforms.frame.planes[..self.uniforms.frame.plane_count as usize];
        let near = camera.near_corners().map(|corner| (corner - camera.eye()).extend(1.0));
        let are_walls_whole = scene.totals.are_all_in(self.layers)
            && planes.len() == self.clip_planes.len()
            && planes.iter().all(|plane| near.iter().all(|&corner| plane.dot(corner) > 0.0));
        if settings.portals && are_walls_whole && scene.rooms.end() > 0 {
            scene.room_graph.flow(camera, self.uniforms.frame.size, &mut filter.sight);
            if self.uniforms.set_rooms(&filter.sight) {
                filter.flags |= StepFlags::TEST_ROOMS;
            }
        }

        let bake = scene.bake.as_ref().filter(|_| settings.baked && are_walls_whole);
        let cell = bake.and_then(|bake| {
            Some((bake.stamp, bake.table.cell(&camera.shifted(scene.origin - bake.origin))?))
        });
        if filter.cell != cell {
            (filter.cell, filter.holds_baked) = (cell, false);
            match bake.zip(cell) {
                Some((bake, (_, cell))) => bake.refuse(cell, &mut filter.baked),
                None => filter.baked.words.clear(),
            }
        }
        let is_late = settings.mode == Mode::Late;
        if is_late {
            filter.flags |= StepFlags::DRAW_UNREFUSED | StepFlags::OPEN_GROUPS;
        } else if cell.is_some() {
            filter.flags |= StepFlags::TEST_REFUSED;
        }
        if filter.holds_baked && !is_late {
            return false;
        }
        filter.holds_baked = !is_late;
        filter.refused.copy_from(&filter.baked.words);
        if is_late {
            self.refuse_late(scene);
        }
        self.filter.refused.words.resize(self.uniforms.frame.instance_words as usize, 0);
        true
    }

    /// Refuses what was in the frustum and hidden in the latest result, and has not changed since.
    fn refuse_late(&mut self, scene: &Scene) {
        let usable = |tag: &super::results::Tag| {
            tag.method == Method::Late && tag.frame >= self.strategy.cut_frame && tag.layers == self.layers
        };
        let Some(tag) = self.outcome.as_ref().map(|outcome| outcome.tag).filter(usable) else { return };
        let camera = tag.camera_at(scene.origin);
        for (key, entry) in scene.entries.iter() {
            if !self.visible.get(key.slot)
                && entry.changed <= tag.revision
                && entry.driver.is_none()
                && camera.sees(scene.world_bounds(key.slot))
            {
                self.filter.refused.set(key.slot, true);
            }
        }
    }
}
