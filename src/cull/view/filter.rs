//! What the CPU decides for a frame: the rooms in sight, the baked cell and the late answers.

use std::num::NonZeroU32;

use fixedbitset::FixedBitSet;

use super::View;
use crate::core::bits;
use crate::core::camera::Camera;
use crate::core::rooms::Sight;
use crate::cull::plan::{Filters, Method, Refusal};
use crate::cull::scene::Scene;
use crate::cull::settings::{Mode, Settings};
use crate::gpu;

#[derive(Default)]
pub(crate) struct Filter {
    /// Which of the rest apply to the frame last culled.
    pub(super) applied: Filters,
    pub(super) sight: Sight,
    /// A bit for each instance that is refused before any test.
    pub(super) refused: FixedBitSet,
    /// What the bake alone refuses, and the bake and cell that it is for.
    baked: FixedBitSet,
    cell: Option<(NonZeroU32, u32)>,
    /// How many words of the GPU's copy of `refused` are known to be those of `baked`.
    uploaded_words: Option<u32>,
}

impl Filter {
    /// Says that the GPU's copy of the refused bits is gone.
    pub(crate) fn forget_upload(&mut self) {
        self.uploaded_words = None;
    }
}

impl View {
    /// Works out this frame's filters, once the uniforms have its camera.
    pub(crate) fn find_filters(&mut self, scene: &mut Scene, settings: Settings, camera: &Camera) -> Filters {
        // Rooms and bakes rest on walls, which a hidden layer takes away. A plane opens them too, unless
        // the eye is on the side that it keeps: sight then never leaves that side.
        let planes = &self.uniforms.frame.planes[..self.uniforms.frame.clip_plane_count as usize];
        let near = camera.near_corners().map(|corner| (corner - camera.eye()).extend(1.0));
        let trusts_walls = settings.mode != Mode::Off
            && scene.totals.are_all_in(self.layers)
            && !camera.is_oblique()
            && planes.iter().all(|plane| near.iter().all(|&corner| plane.dot(corner) > 0.0));

        let filter = &mut self.filter;
        self.uniforms.frame.room_count = 0;
        let mut rooms = false;
        if settings.portals && trusts_walls && scene.rooms.end() > 0 {
            scene.room_graph.flow(camera, self.uniforms.frame.size, &mut filter.sight);
            rooms = self.uniforms.set_rooms(&filter.sight);
        }

        let bake = scene.bake.as_ref().filter(|_| settings.baked && trusts_walls);
        let cell = bake.and_then(|bake| {
            Some((bake.stamp, bake.table.cell(&camera.shifted(scene.origin - bake.origin))?))
        });
        if filter.cell != cell {
            (filter.cell, filter.uploaded_words) = (cell, None);
            match bake.zip(cell) {
                Some((bake, (_, cell))) => bake.refuse(cell, &mut filter.baked),
                None => filter.baked.clear(),
            }
        }
        let refusal =
            if settings.mode == Mode::Late { Some(Refusal::Late) } else { cell.map(|_| Refusal::Baked) };
        if refusal != Some(Refusal::Baked) || filter.uploaded_words.is_none() {
            filter.uploaded_words = None;
            filter.refused.clear();
            filter.refused.union_with(&filter.baked);
        }
        filter.applied = Filters { rooms, refusal };
        if refusal == Some(Refusal::Late) {
            self.refuse_late(scene);
        }
        self.filter.applied
    }

    /// Refuses what was in the frustum and hidden in the latest result, and has not changed since.
    fn refuse_late(&mut self, scene: &Scene) {
        let Some(info) = self.results.as_ref().map(|results| results.info) else { return };
        if info.method != Method::Late || info.frame < self.cuts.last_cut || info.layers != self.layers {
            return;
        }
        let camera = info.camera_at(scene.origin);
        for (key, entry) in scene.entries.iter() {
            if !self.visible.contains(key.slot as usize)
                && entry.changed <= info.revision
                && entry.driver.is_none()
                && camera.sees(scene.world_bounds(key.slot))
            {
                self.filter.refused.grow_and_insert(key.slot as usize);
            }
        }
    }

    /// Puts this many words of refused bits where the shaders read them. A bake's go up only when they change.
    pub(crate) fn upload_refused(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        words: u32,
    ) {
        let (filter, buffers) = (&mut self.filter, &self.buffers);
        let Some(refusal) = filter.applied.refusal else { return };
        if filter.uploaded_words != Some(words) {
            gpu::write(device, encoder, &buffers.refused, 0, bits::first_words(&mut filter.refused, words));
            filter.uploaded_words = (refusal == Refusal::Baked).then_some(words);
        }
        let to = u64::from(self.uniforms.frame.refused) * 4;
        encoder.copy_buffer_to_buffer(&buffers.refused, 0, &buffers.state, to, u64::from(words) * 4);
    }
}
