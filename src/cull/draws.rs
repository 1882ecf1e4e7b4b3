//! The indirect draws that a phase leaves for the host.

use std::ops::Range;

use wgpu::FrontFace;

use super::pass::frame::{FIRST_INSTANCE, PACK_RECORDS, StepId};
use super::scene::Scene;
use super::scene::batches::BinKind;
use crate::cull::view::View;

const RECORD_BYTES: u64 = size_of::<wgpu::util::DrawIndexedIndirectArgs>() as u64;

/// One of the two lists of draws in a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    /// What [`Culler::cull`](crate::Culler::cull) passed.
    First,
    /// What [`Culler::confirm`](crate::Culler::confirm) added. Empty except in `hybrid` mode.
    Second,
}

/// The draws of one phase of one view.
///
/// The host sets its pipeline, bind groups, index buffer and vertex buffers, and leaves one vertex
/// buffer slot for the ids: one `Uint32` attribute, stepped by instance. Each id is an
/// [`InstanceId::index`](crate::InstanceId::index).
#[derive(Clone, Copy)]
pub struct Draws<'a> {
    pub(super) scene: &'a Scene,
    pub(super) view: &'a View,
    /// `None` when the phase did not run.
    pub(super) step: Option<StepId>,
    pub(super) mirrored_camera: bool,
}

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

impl<'a> Draws<'a> {
    /// Draws a bin, whichever way its instances wind. For pipelines that cull no faces, and scenes
    /// with nothing mirrored. `id_slot` is the vertex buffer slot that takes the ids.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, id_slot: u32, bin: u32) {
        let plain_first = if self.mirrored_camera {
            [FrontFace::Cw, FrontFace::Ccw]
        } else {
            [FrontFace::Ccw, FrontFace::Cw]
        };
        plain_first.into_iter().for_each(|front_face| self.draw_facing(pass, id_slot, bin, front_face));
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
        self.issue(pass, id_slot, BinKind::Host(bin), front_face);
    }

    /// The bins in a range that have instances, in order, once for each front face that they need.
    pub fn bins(&self, range: Range<u32>) -> impl Iterator<Item = (u32, FrontFace)> + use<'a> {
        let (flip, range) = (self.mirrored_camera, if self.step.is_some() { range } else { 0..0 });
        let face = move |mirrored| if mirrored == flip { FrontFace::Ccw } else { FrontFace::Cw };
        self.scene.batches.host_bins(range).map(move |(bin, mirrored)| (bin, face(mirrored)))
    }

    /// The calls that [`Self::draw_facing`] makes.
    pub fn calls(&self, bin: u32, front_face: FrontFace) -> impl Iterator<Item = IndirectCall> + use<'a> {
        self.calls_of(BinKind::Host(bin), front_face)
    }

    /// The buffer of draw records.
    pub fn indirect_buffer(&self) -> &'a wgpu::Buffer {
        &self.view.buffers.indirect
    }

    /// The buffer of `u32` instance ids.
    pub fn id_buffer(&self) -> &'a wgpu::Buffer {
        &self.view.buffers.ids
    }

    /// Whether this frame has a second phase. If not, the first main pass can finish the picture.
    pub fn has_second_phase(&self) -> bool {
        self.view.current.is_some_and(|current| current.tag.method.has_second_phase())
    }

    pub(super) fn calls_of(
        &self,
        kind: BinKind,
        front_face: FrontFace,
    ) -> impl Iterator<Item = IndirectCall> + use<'a> {
        let (batches, id) = (&self.scene.batches, self.step.unwrap_or(StepId::First));
        let mirrored = (front_face == FrontFace::Cw) != self.mirrored_camera;
        let records = self.step.map_or(0..0, |_| batches.bin((kind, mirrored)));
        let step = self.view.uniforms.step(id);
        // Without `first_instance` each record needs the ids bound at its own offset.
        let together = step.flags & FIRST_INSTANCE != 0;
        let count = if together { records.len().max(1) } else { 1 };
        records.step_by(count).map(move |record| IndirectCall {
            offset: u64::from(step.draws) * 4 + u64::from(record) * RECORD_BYTES,
            count: count as u32,
            count_offset: (step.flags & PACK_RECORDS != 0)
                .then_some(u64::from(step.draw_counts + record) * 4),
            id_offset: if together {
                0
            } else {
                u64::from(batches.records[record].first_id[usize::from(id == StepId::Second)]) * 4
            },
        })
    }

    pub(super) fn issue(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        id_slot: u32,
        kind: BinKind,
        front_face: FrontFace,
    ) {
        let indirect = self.indirect_buffer();
        for call in self.calls_of(kind, front_face) {
            pass.set_vertex_buffer(id_slot, self.id_buffer().slice(call.id_offset..));
            match call.count_offset {
                Some(at) => {
                    pass.multi_draw_indexed_indirect_count(indirect, call.offset, indirect, at, call.count)
                }
                None => pass.multi_draw_indexed_indirect(indirect, call.offset, call.count),
            }
        }
    }
}
