//! Hands a phase's records to wgpu.

use std::ops::Range;

use wgpu::FrontFace;

use super::layout::{NO_LIMIT_AT, RECORD_WORDS};
use crate::cull::draws::Draws;
use crate::cull::scene::rows::Bin;

/// One indirect call, for hosts that issue their own. All offsets are in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct IndirectCall {
    /// Where its indexed draw records start in [`Draws::indirect_buffer`].
    pub offset: u64,
    /// How many records there are, or with `count_offset` how many there can be.
    pub count: u32,
    /// If set, the real count is here in the same buffer, for `multi_draw_indexed_indirect_count`.
    pub count_offset: Option<u64>,
    /// Where to bind [`Draws::id_buffer`] from.
    pub id_offset: u64,
}

/// The records.
impl<'a> Draws<'a> {
    /// Draws a bin, whichever way its instances wind. For pipelines that cull no faces, and scenes
    /// with nothing mirrored. `id_slot` is the vertex buffer slot that takes the ids.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, id_slot: u32, bin: u32) {
        [false, true]
            .into_iter()
            .for_each(|mirrored| self.draw_facing(pass, id_slot, bin, self.front_face(mirrored)));
    }

    /// Draws every bin as one, for a pass that needs no material and culls no faces, such as a shadow map's. On a
    /// device with `INDIRECT_FIRST_INSTANCE` that is one call.
    pub fn draw_all(&self, pass: &mut wgpu::RenderPass<'_>, id_slot: u32) {
        let layout = &self.step_or_first().records;
        if layout.has_first_instance == 0 {
            self.bins(0..u32::MAX)
                .for_each(|(bin, front_face)| self.draw_facing(pass, id_slot, bin, front_face));
            self.draw(pass, id_slot, u32::MAX);
        } else if self.step.is_some() && layout.record_count > 0 {
            pass.set_vertex_buffer(id_slot, self.id_buffer().slice(..));
            pass.multi_draw_indexed_indirect(
                self.indirect_buffer(),
                u64::from(layout.draws) * 4,
                layout.record_count,
            );
            self.count_issued(layout.record_count);
        }
    }

    /// Draws the instances of a bin whose counter-clockwise triangles need a pipeline with this
    /// front face. It is `Cw` for mirrored instances, and the other way round under a mirrored camera.
    pub fn draw_facing(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        id_slot: u32,
        bin: u32,
        front_face: FrontFace,
    ) {
        self.draw_records(pass, id_slot, Bin::Host(bin), front_face);
    }

    /// The bins in a range that have instances, in order, once for each front face that they need.
    pub fn bins(&self, range: Range<u32>) -> impl Iterator<Item = (u32, FrontFace)> + use<'a> {
        let (draws, range) = (*self, if self.step.is_some() { range } else { 0..0 });
        self.scene
            .emitters
            .records
            .host_bins(range)
            .map(move |(bin, mirrored)| (bin, draws.front_face(mirrored)))
    }

    /// As [`Self::draw_facing`], into a render bundle. A bundle has no multi-draw, so each record is a call.
    pub fn bundle_facing(
        &self,
        bundle: &mut wgpu::RenderBundleEncoder<'a>,
        id_slot: u32,
        bin: u32,
        front_face: FrontFace,
    ) {
        for call in self.calls_that_draw(Bin::Host(bin), front_face) {
            bundle.set_vertex_buffer(id_slot, self.id_buffer().slice(call.id_offset..));
            for record in 0..call.count {
                bundle.draw_indexed_indirect(
                    self.indirect_buffer(),
                    call.offset + u64::from(record * RECORD_WORDS) * 4,
                );
            }
        }
    }

    /// The calls that [`Self::draw_facing`] makes. Issue them all, in order.
    pub fn calls(&self, bin: u32, front_face: FrontFace) -> impl Iterator<Item = IndirectCall> + use<'a> {
        self.all_calls(Bin::Host(bin), front_face)
    }

    /// The buffer of draw records.
    pub fn indirect_buffer(&self) -> &'a wgpu::Buffer {
        &self.buffers.records.indirect
    }

    /// The buffer of `u32` instance ids.
    pub fn id_buffer(&self) -> &'a wgpu::Buffer {
        &self.buffers.records.ids
    }

    pub(crate) fn draw_records(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        id_slot: u32,
        bin: Bin,
        front_face: FrontFace,
    ) {
        let indirect = self.indirect_buffer();
        for call in self.all_calls(bin, front_face) {
            pass.set_vertex_buffer(id_slot, self.id_buffer().slice(call.id_offset..));
            self.count_issued(call.count);
            match call.count_offset {
                Some(at) => {
                    pass.multi_draw_indexed_indirect_count(indirect, call.offset, indirect, at, call.count)
                }
                None => pass.multi_draw_indexed_indirect(indirect, call.offset, call.count),
            }
        }
    }

    /// Where the driver would apply a call's count to later draws, an empty call with no limit follows it.
    fn all_calls(&self, bin: Bin, front_face: FrontFace) -> impl Iterator<Item = IndirectCall> + use<'a> {
        let no_limit = IndirectCall {
            offset: 0,
            count: 1,
            count_offset: Some(u64::from(NO_LIMIT_AT) * 4),
            id_offset: 0,
        };
        let keeps_count = self.quirks.keeps_draw_count;
        self.calls_that_draw(bin, front_face)
            .flat_map(move |call| {
                [Some(call), (keeps_count && call.count_offset.is_some()).then_some(no_limit)]
            })
            .flatten()
    }

    fn calls_that_draw(
        &self,
        bin: Bin,
        front_face: FrontFace,
    ) -> impl Iterator<Item = IndirectCall> + use<'a> {
        let (batches, layout) = (&self.scene.emitters.records, &self.step_or_first().records);
        let mirrored = front_face != self.front_face(false);
        let records = self.step.map_or(0..0, |_| batches.bin((bin, mirrored)));
        // With no first instance in the records, each needs the ids bound at its own offset.
        let is_one_call = layout.has_first_instance != 0;
        let count = if is_one_call { records.len().max(1) } else { 1 };
        records.step_by(count).map(move |record| IndirectCall {
            offset: u64::from(layout.draws + record * RECORD_WORDS) * 4,
            count: count as u32,
            count_offset: (layout.is_packed != 0).then_some(u64::from(layout.draw_counts + record) * 4),
            id_offset: if is_one_call {
                0
            } else {
                u64::from(layout.ids + batches.records[record].first_rank) * 4
            },
        })
    }
}
