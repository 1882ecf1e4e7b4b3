//! The pages that have been drawn, and all that tells whether they still hold.

use std::num::NonZeroU32;

use glam::Vec4;
use wgpu::BufferUsages as Usage;

use super::layout::{self, CALL_WORDS, PAGE_ROW_WORDS, SEEN_WORDS, SHADOW_PAGE, Work};
use super::levels::Levels;
use super::passes::Invalidation;
use super::uniform::ShadowFrame;
use crate::core::error::Error;
use crate::cull::Culler;
use crate::cull::bindings::Binding;
use crate::cull::scene::Scene;
use crate::cull::scene::changes::{Change, Reader};
use crate::cull::uniforms::{Frame, LOD_EYES};
use crate::gpu;
use crate::gpu::arena::Arena;
use crate::gpu::owned::Owned;

/// Shadow maps that are kept from frame to frame, as *pages*: small squares, each drawn when a visible pixel first needs
/// it and again only when something that casts into it changes.
///
/// Views that stand together, such as two eyes, can share one. Views that are far apart or differ in size should each
/// have their own. The [guide](crate::guide::shadows) shows a frame.
#[doc(alias("virtual shadow maps", "clipmap"))]
pub struct ShadowCache {
    /// The stamp of the culler that it belongs to.
    pub(super) culler: NonZeroU32,
    /// Tells it from every other cache.
    pub(super) stamp: NonZeroU32,
    /// Counts updates. Skipping a number makes every page out of date.
    pub(super) serial: u32,
    last: Option<LastUpdate>,
    /// Whether that update went on to its second phase, without which its pages are incomplete.
    pub(super) is_confirmed: bool,
    reader: Reader,
    changed: Vec<Change>,
    /// How many rows of `seen` have ever been in use.
    most_driven: u32,

    pub(super) texels: Arena,
    pages: Arena,
    seen: Arena,
    changes: Arena,
    pub(super) work: Arena,
    pub(super) calls: Arena,
    pub(super) dispatch: Owned<wgpu::Buffer>,
}

/// What the pages were drawn for.
struct LastUpdate {
    levels: Levels,
    /// The layers that cast, the error of detail, and the number of pages.
    contents: (u32, f32, u32),
    lod: ([Vec4; LOD_EYES], f32, u32),
}

impl ShadowCache {
    /// An empty cache for the culler's scene. It takes memory when it is first used.
    pub fn new(culler: &Culler) -> Self {
        let arena = |what, usage| Arena::new(&culler.device, what, Usage::STORAGE | usage);
        let copied = Usage::COPY_SRC | Usage::COPY_DST;
        Self {
            culler: culler.stamp,
            stamp: crate::core::slots::fresh_stamp(),
            serial: 0,
            last: None,
            is_confirmed: false,
            reader: culler.scene.changes.reader(),
            changed: Vec::new(),
            most_driven: 0,
            texels: arena("the shadows' pages, in bytes,", Usage::empty()),
            pages: arena("the table of the shadows' pages, in bytes,", Usage::empty()),
            seen: arena("the shadows' copy of driven instances, in bytes,", Usage::empty()),
            changes: arena("the edits since the last shadows, in bytes,", copied),
            work: arena("the shadows' lists of casters, in bytes,", copied),
            calls: arena("the shadows' calls, in bytes,", Usage::INDIRECT | Usage::UNIFORM),
            dispatch: gpu::buffer(
                &culler.device,
                "occlux shadow dispatch",
                0,
                Usage::STORAGE | Usage::INDIRECT | copied,
            )
            .into(),
        }
    }

    /// Has every page drawn again. Call it when casters change in a way that the culler is not told of, as when the host
    /// edits a vertex or an alpha mask.
    pub fn clear(&mut self) {
        self.last = None;
    }

    /// The bytes that it holds on the GPU.
    pub fn memory(&self) -> u64 {
        self.bindings().iter().map(|(_, buffer)| buffer.size()).sum()
    }

    pub(super) fn bindings(&self) -> [(Binding, &wgpu::Buffer); 7] {
        [
            (Binding::Texels, &self.texels),
            (Binding::Pages, &self.pages),
            (Binding::Seen, &self.seen),
            (Binding::Changes, &self.changes),
            (Binding::State, &self.work),
            (Binding::Calls, &self.calls),
            (Binding::Dispatch, &self.dispatch),
        ]
    }

    /// Begins an update: fits the buffers, and tells the uniform what has changed since the last. `frame` is the view's.
    pub(super) fn begin(
        &mut self,
        (device, encoder): (&wgpu::Device, &mut wgpu::CommandEncoder),
        (scene, frame): (&Scene, &Frame),
        (uniform, levels): (&mut ShadowFrame, Levels),
        work: &Work,
        limit: u64,
    ) -> Result<Invalidation, Error> {
        let contents = (uniform.layers, uniform.detail, uniform.page_count);
        let lod = (frame.lod_eyes, frame.lod_scale, frame.lod_orthographic);
        let was_confirmed = std::mem::take(&mut self.is_confirmed);
        let mut last = self.last.take().filter(|last| was_confirmed && last.contents == contents);
        self.changed.clear();
        match scene.changes.read(&mut self.reader) {
            Some(changes) if last.is_some() => self.changed.extend(changes),
            _ => last = None,
        }
        if size_of_val(&self.changed[..]) as u64 > limit {
            self.changed.clear();
            last = None;
        }

        uniform.driven_count = scene.drivers.row_ranges.end();
        let (pages, old_seen) = (u64::from(uniform.page_count), self.seen.hold());
        // These two only grow, as the number of edits varies widely from one frame to the next.
        let seen_words = (u64::from(uniform.driven_count) * SEEN_WORDS).max(self.seen.size() / 4);
        let change_words = (size_of_val(&self.changed[..]) as u64).max(self.changes.size()) / 4;
        let exact = &mut [
            (&mut self.texels, pages * u64::from(SHADOW_PAGE.pow(2))),
            (&mut self.pages, pages * PAGE_ROW_WORDS),
        ];
        Arena::fit_all(device, exact, limit, false)?;
        let growing = &mut [
            (&mut self.seen, seen_words),
            (&mut self.changes, change_words),
            (&mut self.work, work.words),
            (&mut self.calls, u64::from(work.at.bin_count * 2 * CALL_WORDS)),
        ];
        Arena::fit_all(device, growing, limit, true)?;
        // A larger copy of the driven instances does not know where the earlier ones were.
        let last = last.filter(|_| *self.seen == *old_seen || self.most_driven == 0);
        gpu::write(device, encoder, &self.changes, 0, &self.changed);

        self.serial = self.serial.wrapping_add(if last.is_some() { 1 } else { 2 });
        (uniform.serial, uniform.change_count) = (self.serial, self.changed.len() as u32);
        (uniform.table_bits, uniform.at, uniform.spill_scan_starts) =
            (layout::table_bits(uniform.page_count), work.at, work.spill_scan_starts);
        if let Some(last) = &last {
            uniform.stale_levels = levels.changed_since(&last.levels);
            (uniform.last_lod_eyes, uniform.last_lod_scale, uniform.last_lod_orthographic) = last.lod;
        }
        uniform.ticked = scene.changes.read_clocks(&mut self.reader);
        let invalidation = Invalidation {
            has_ticked: scene.totals.clocked > 0 && uniform.ticked != 0,
            changes: uniform.change_count,
            driven: uniform.driven_count.max(self.most_driven),
            may_switch_lods: scene.totals.with_lods > 0 && last.is_some_and(|last| last.lod != lod),
        };
        self.most_driven = invalidation.driven;
        self.last = Some(LastUpdate { levels, contents, lod });
        Ok(invalidation)
    }
}
