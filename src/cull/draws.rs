//! The indirect draws that a phase leaves for the host.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use wgpu::FrontFace;

use super::bindings::buffers::Buffers;
use super::bindings::layout::RECORD_WORDS;
use super::bindings::uniforms::{StepFlags, StepId, Uniforms};
use super::emit::stream::StreamBindings;
use super::scene::Scene;
use super::scene::seats::Winding;
use super::scene::shapes::BinKind;
use crate::gpu::encoder::DrawEncoder;

/// One of the two lists of draws in a frame.
#[doc(alias = "two-phase")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    /// What [`Culler::cull`](crate::Culler::cull) passed.
    First,
    /// What [`Culler::confirm`](crate::Culler::confirm) added. Empty except in `hybrid` mode.
    Second,
}

/// The draws of one phase of one view.
///
/// Shapes made from a [`Draw`](crate::Draw) have *records*. The host sets its pipeline, bind groups, index buffer and vertex buffers, and leaves one vertex
/// buffer slot for the ids: one `Uint32` attribute, stepped by instance. Each id is an
/// [`InstanceId::index`](crate::InstanceId::index). [Streamed](crate::Shape::streamed) shapes are in
/// the [stream](Self::stream).
#[derive(Clone, Copy)]
pub struct Draws<'a> {
    pub(super) scene: &'a Scene,
    pub(super) uniforms: &'a Uniforms,
    pub(super) buffers: &'a Buffers,
    pub(super) stream: Option<&'a StreamBindings>,
    /// Counts the records that have been drawn.
    pub(super) issued: &'a AtomicU32,
    /// `None` when the phase did not run.
    pub(super) step: Option<StepId>,
    pub(super) mirrored_camera: bool,
}

/// A bin of the stream: the visible clusters of any number of meshes, which one pipeline draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamBin {
    /// The host's [number](crate::StreamDraw::bin) for it.
    pub bin: u32,
    /// The front face that its pipeline needs for counter-clockwise triangles.
    pub front_face: FrontFace,
    /// Whether its clusters are in order from back to front. Draw such bins last.
    pub sorted: bool,
    number: u32,
}

/// Says whether a render bundle still holds: it does while [`Draws::bundle_key`] is equal to the one it was
/// recorded under. Moving things does not change it, nor does the camera
/// unless the view's lists must grow.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BundleKey {
    buffers: [wgpu::Buffer; 7],
    instances: wgpu::Buffer,
    layouts: [u64; 2],
    offsets: Option<[u32; 3]>,
    has_second_phase: bool,
    mirrored_camera: bool,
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
        [false, true]
            .into_iter()
            .for_each(|mirrored| self.draw_facing(pass, id_slot, bin, self.front_face(mirrored)));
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

    /// A storage buffer with a bit for each instance that the phase draws, and the word at which they start,
    /// unless the phase did not run. An instance's is bit `index % 32` of word `index / 32`. The second
    /// phase's may also have those that the first drew.
    ///
    /// Read it in a compute pass before the phase's draws, to skin only what will be drawn.
    pub fn instance_bits(&self) -> Option<(&'a wgpu::Buffer, u32)> {
        self.step.map(|step| (&*self.buffers.state, self.uniforms.step(step).drawn))
    }

    /// The bins in a range that have instances, in order, once for each front face that they need.
    pub fn bins(&self, range: Range<u32>) -> impl Iterator<Item = (u32, FrontFace)> + use<'a> {
        let (draws, range) = (*self, if self.step.is_some() { range } else { 0..0 });
        self.scene.batches.host_bins(range).map(move |(bin, mirrored)| (bin, draws.front_face(mirrored)))
    }

    /// The bins of the stream in a range that have instances, in order. A number comes up to three
    /// times: for its plain, its mirrored and its sorted instances. Sorted ones come only in the
    /// frame's last phase.
    pub fn stream(&self, range: Range<u32>) -> impl Iterator<Item = StreamBin> + use<'a> {
        self.stream_of(BinKind::Host(range.start)..BinKind::Host(range.end)).map(|(_, bin)| bin)
    }

    /// Draws a bin of the stream. The host has set a pipeline with no vertex buffers, which has
    /// [`Culler::stream_layout`](crate::Culler::stream_layout) at `group`. This sets that group and the index buffer.
    pub fn draw_stream(&self, pass: &mut wgpu::RenderPass<'_>, group: u32, bin: StreamBin) {
        self.issue_stream(pass, group, bin, false);
    }

    /// As [`Self::draw_facing`], into a render bundle. A bundle has no multi-draw, so each record is a call.
    pub fn bundle_facing(
        &self,
        bundle: &mut wgpu::RenderBundleEncoder<'a>,
        id_slot: u32,
        bin: u32,
        front_face: FrontFace,
    ) {
        for call in self.calls(bin, front_face) {
            bundle.set_vertex_buffer(id_slot, self.id_buffer().slice(call.id_offset..));
            for record in 0..call.count {
                bundle.indexed(
                    self.indirect_buffer(),
                    call.offset + u64::from(record * RECORD_WORDS) * 4,
                    None,
                );
            }
        }
    }

    /// As [`Self::draw_stream`], into a render bundle.
    pub fn bundle_stream(&self, bundle: &mut wgpu::RenderBundleEncoder<'a>, group: u32, bin: StreamBin) {
        self.issue_stream(bundle, group, bin, true);
    }

    /// What a bundle of these draws depends on, [`Culler::instance_buffer`](crate::Culler::instance_buffer) included.
    pub fn bundle_key(&self) -> BundleKey {
        let (scene, Buffers { lists, indices, calls, ids, indirect, .. }) =
            (self.scene.tables(), self.buffers);
        let [lists, indices, calls, ids, indirect] =
            [lists, indices, calls, ids, indirect].map(|buffer| wgpu::Buffer::clone(buffer));
        BundleKey {
            buffers: [lists, indices, calls, ids, indirect, scene.seats, scene.clusters],
            instances: scene.instances,
            layouts: [self.scene.batches.layouts, self.scene.seats.layouts],
            offsets: self
                .step
                .map(|id| self.uniforms.step(id))
                .map(|step| [step.draws, step.ids, step.calls]),
            has_second_phase: self.has_second_phase(),
            mirrored_camera: self.mirrored_camera,
        }
    }

    /// The calls that [`Self::draw_facing`] makes.
    pub fn calls(&self, bin: u32, front_face: FrontFace) -> impl Iterator<Item = IndirectCall> + use<'a> {
        self.calls_of(BinKind::Host(bin), front_face)
    }

    /// The buffer of draw records.
    pub fn indirect_buffer(&self) -> &'a wgpu::Buffer {
        &self.buffers.indirect
    }

    /// The buffer of `u32` instance ids.
    pub fn id_buffer(&self) -> &'a wgpu::Buffer {
        &self.buffers.ids
    }

    /// Whether this frame has a second phase. If not, the first main pass can finish the picture.
    pub fn has_second_phase(&self) -> bool {
        self.uniforms.step(StepId::First).flags.contains(StepFlags::DEFER_SORTED)
    }

    pub(super) fn front_face(&self, mirrored: bool) -> FrontFace {
        if mirrored == self.mirrored_camera { FrontFace::Ccw } else { FrontFace::Cw }
    }

    pub(super) fn stream_of(
        &self,
        kinds: Range<BinKind>,
    ) -> impl Iterator<Item = (BinKind, StreamBin)> + use<'a> {
        let (draws, defers) = (*self, self.step == Some(StepId::First) && self.has_second_phase());
        self.scene.seats.bins(kinds).filter_map(move |(kind, winding, number)| {
            let (bin, sorted) =
                (if let BinKind::Host(bin) = kind { bin } else { 0 }, winding == Winding::Sorted);
            let front_face = draws.front_face(winding == Winding::Mirrored);
            (draws.step.is_some() && !(sorted && defers))
                .then_some((kind, StreamBin { bin, front_face, sorted, number }))
        })
    }

    /// A bundle outlasts the frame, so it always has the spill.
    fn issue_stream(&self, pass: &mut impl DrawEncoder<'a>, group: u32, bin: StreamBin, lasts: bool) {
        let (Some(id), Some(stream), frame) = (self.step, self.stream, &self.uniforms.frame) else { return };
        let (step, totals) = (self.uniforms.step(id), &self.scene.totals);
        let all = if id == StepId::Proxies { totals.proxy_stream } else { totals.stream };
        let may_spill =
            lasts || all.clusters > frame.cluster_room || all.most_indices() > step.index_room.into();
        // A bin that the host kept from another scene may not be in this one.
        if bin.number < frame.bin_count && all.members > 0 {
            stream.draw(pass, group, step, bin.number, may_spill);
            self.issued.fetch_add(1 + u32::from(may_spill), Ordering::Relaxed);
        }
    }

    fn calls_of(&self, kind: BinKind, front_face: FrontFace) -> impl Iterator<Item = IndirectCall> + use<'a> {
        let (batches, id) = (&self.scene.batches, self.step.unwrap_or(StepId::First));
        let mirrored = (front_face == FrontFace::Cw) != self.mirrored_camera;
        let records = self.step.map_or(0..0, |_| batches.bin((kind, mirrored)));
        let step = self.uniforms.step(id);
        // Without `first_instance` each record needs the ids bound at its own offset.
        let together = step.flags.contains(StepFlags::FIRST_INSTANCE);
        let count = if together { records.len().max(1) } else { 1 };
        records.step_by(count).map(move |record| IndirectCall {
            offset: u64::from(step.draws + record * RECORD_WORDS) * 4,
            count: count as u32,
            count_offset: step
                .flags
                .contains(StepFlags::PACK_RECORDS)
                .then_some(u64::from(step.draw_counts + record) * 4),
            id_offset: if together {
                0
            } else {
                u64::from(step.ids + batches.records[record].first_rank) * 4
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
            self.issued.fetch_add(call.count, Ordering::Relaxed);
            match call.count_offset {
                Some(at) => {
                    pass.multi_draw_indexed_indirect_count(indirect, call.offset, indirect, at, call.count)
                }
                None => pass.multi_draw_indexed_indirect(indirect, call.offset, call.count),
            }
        }
    }
}
