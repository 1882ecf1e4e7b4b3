//! What a view keeps for its shadows: the pages that it has requested, and what came back of them.

use std::num::NonZeroU32;

use wgpu::BufferUsages as Usage;

use super::layout::{Capacity, ShadowLayout, WorkCounters};
use super::passes::{Invalidation, ShadowStage};
use super::uniform::ShadowFrame;
use crate::cull::bindings::BindGroups;
use crate::cull::visibility::depth::Depths;
use crate::gpu;
use crate::gpu::arena::Arena;
use crate::gpu::owned::Owned;
use crate::gpu::readback::Readback;

/// What the shadows of one frame of one view took.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShadowCounters {
    /// The view's frame that these are from.
    pub frame: u64,
    /// The pages that visible pixels needed.
    pub pages: u32,
    /// Those of them that were drawn into, because the cache lacked some or all of them, or something had changed in them.
    pub drawn_pages: u32,
    /// Triangles submitted. Each counts once for every page that it is drawn into.
    pub triangles: u64,
    /// How many times the shadows' resolution was halved for the pages to fit in the cache. At 5 there are no shadows.
    pub coarsened: u32,
    /// Whether the lists of casters were outgrown, so that some were drawn untested.
    pub spilled: bool,
}

/// A frame's update of a cache.
#[derive(Clone, Copy)]
pub(super) struct Update {
    /// The cache's stamp and serial number.
    pub(super) of: (NonZeroU32, u32),
    pub(super) pages: u32,
    pub(super) at: ShadowLayout,
    pub(super) zeroed_words: u64,
    pub(super) invalidation: Invalidation,
    pub(super) progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Requested,
    Culled,
    Confirmed,
}

pub(crate) struct Requests {
    /// The view's frame that last made any.
    pub(crate) frame: u64,
    pub(super) update: Option<Update>,
    pub(super) uniform: Owned<wgpu::Buffer>,
    pub(super) table: Arena,
    /// Keeps the cache's pages for as long as they may be sampled.
    pub(super) texels: Option<Owned<wgpu::Buffer>>,
    pub(super) depths: Depths,
    pub(super) bind_groups: BindGroups,
    /// For the host's passes, by [`ShadowStage`].
    pub(super) host_groups: Option<[wgpu::BindGroup; ShadowStage::COUNT]>,
    pub(super) capacity: Capacity,
    /// Each with the view's frame and the cache's serial number.
    pub(super) readback: Readback<(u64, u32)>,
    pub(super) latest: Option<ShadowCounters>,
}

impl Requests {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let size = size_of::<ShadowFrame>() as u64;
        Self {
            frame: 0,
            update: None,
            uniform: gpu::buffer(device, "occlux shadows", size, Usage::UNIFORM | Usage::COPY_DST).into(),
            table: Arena::new(
                device,
                "a view's requests for shadows, in bytes,",
                Usage::STORAGE | Usage::COPY_DST,
            ),
            texels: None,
            depths: Depths::default(),
            bind_groups: BindGroups::default(),
            host_groups: None,
            capacity: Capacity::FIRST,
            readback: Readback::default(),
            latest: None,
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.uniform.size() + self.table.size() + self.depths.bytes() + self.readback.bytes()
    }

    /// Takes in the counters that have arrived.
    pub(crate) fn collect(&mut self) {
        self.readback.collect(|(frame, serial), words| {
            let counters: &WorkCounters = bytemuck::from_bytes(bytemuck::cast_slice(words));
            // wgpu maps the buffer even if it rejected the frame's commands.
            if counters.serial == serial {
                self.capacity.learn(counters);
                self.latest = Some(ShadowCounters {
                    frame,
                    pages: counters.requested_pages,
                    drawn_pages: counters.dirty_pages,
                    triangles: counters.cast_triangles.into(),
                    coarsened: counters.chosen_attempt,
                    spilled: counters.spilled_copies > 0,
                });
            }
        });
    }
}
