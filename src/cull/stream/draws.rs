//! Hands a phase's stream to wgpu.

use std::ops::Range;

use wgpu::FrontFace;

use super::layout::{CALL_ARGUMENTS_AT, most_blocks};
use super::ranks::Winding;
use crate::cull::draws::Draws;
use crate::cull::scene::rows::Bin;
use crate::cull::uniforms::StepId;
use crate::gpu::encoder::{Arguments, DrawEncoder};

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
    /// Its index in the stream's tables.
    pub(super) index: u32,
}

/// The stream.
impl<'a> Draws<'a> {
    /// The bins of the stream in a range that have instances, in order. A number comes up to three
    /// times: for its plain, its mirrored and its sorted instances. Sorted ones come only in the
    /// frame's last phase.
    pub fn stream(&self, range: Range<u32>) -> impl Iterator<Item = StreamBin> + use<'a> {
        self.stream_of(Bin::Host(range.start)..Bin::Host(range.end)).map(|(_, bin)| bin)
    }

    /// All the bins of the stream that are not sorted, as one, for a pass that needs no material and culls no faces.
    /// Its number is `u32::MAX`.
    pub fn whole_stream(&self) -> StreamBin {
        let index = self.step_or_first().stream.bin_count;
        StreamBin { bin: u32::MAX, front_face: self.front_face(false), sorted: false, index }
    }

    /// Draws a bin of the stream. The host has set a pipeline with no vertex buffers, which has
    /// [`Culler::stream_layout`](crate::Culler::stream_layout) at `group`. This sets that group and the index buffer.
    pub fn draw_stream(&self, pass: &mut wgpu::RenderPass<'_>, group: u32, bin: StreamBin) {
        self.issue_stream(pass, group, bin, false);
    }

    /// As [`Self::draw_stream`], into a render bundle.
    pub fn bundle_stream(&self, bundle: &mut wgpu::RenderBundleEncoder<'a>, group: u32, bin: StreamBin) {
        self.issue_stream(bundle, group, bin, true);
    }

    /// A storage buffer, and the words of it that hold the arguments of the stream's indirect draws.
    pub fn stream_arguments(&self) -> (&'a wgpu::Buffer, Range<u32>) {
        let layout = &self.step_or_first().stream;
        (&self.buffers.stream.calls, layout.calls..layout.calls_of(layout.bin_count + 1)[0])
    }

    /// The same draws, with their [arguments](Self::stream_arguments) read from an `INDIRECT` buffer that starts with a
    /// copy of those words. Zeros draw nothing, so a shader of the host's can decide whether a pass has any work.
    #[must_use]
    pub fn with_stream_arguments(self, copy: &'a wgpu::Buffer) -> Self {
        Self { stream_arguments: Some(copy), ..self }
    }

    pub(crate) fn stream_of(&self, range: Range<Bin>) -> impl Iterator<Item = (Bin, StreamBin)> + use<'a> {
        let (draws, is_last_phase) = (*self, self.step != Some(StepId::First) || !self.has_second_phase());
        self.scene.emitters.stream.ranks.bins(range).filter_map(move |(bin, winding, index)| {
            let (number, sorted) =
                (if let Bin::Host(number) = bin { number } else { 0 }, winding == Winding::Sorted);
            let front_face = draws.front_face(winding == Winding::Mirrored);
            let is_drawn = draws.step.is_some() && (is_last_phase || !sorted);
            is_drawn.then_some((bin, StreamBin { bin: number, front_face, sorted, index }))
        })
    }

    /// Draws a bin's indices, and then its spill if there can be one. A bundle outlasts the frame, so it always can.
    fn issue_stream(&self, pass: &mut impl DrawEncoder<'a>, group: u32, bin: StreamBin, is_bundle: bool) {
        let (Some(step), Some(bindings)) = (self.step, self.stream_bindings) else { return };
        let (layout, buffers) = (&self.uniforms.step(step).stream, &self.buffers.stream);
        let all = self.scene.emitters.stream.totals(step == StepId::Proxies);
        // A bin that the host kept from another scene may not be in this one.
        if bin.index > layout.bin_count || all.members == 0 {
            return;
        }
        let may_spill = is_bundle
            || all.clusters > layout.cluster_capacity
            || all.most_indices() > layout.index_capacity.into()
            || most_blocks(all.clusters, all.most_indices()) > layout.block_capacity.into();
        let [indexed, spill] = layout.calls_of(bin.index);
        let (buffer, first) = self.stream_arguments.map_or((&*buffers.calls, 0), |copy| (copy, layout.calls));
        let arguments = |call: u32| Arguments {
            buffer,
            offset: u64::from(call - first + CALL_ARGUMENTS_AT) * 4,
            is_indexed: call == indexed,
            no_limit: bindings.no_limit.as_deref(),
        };
        pass.indices(&buffers.indices);
        pass.bind(group, &bindings.draw, indexed * 4);
        pass.issue(arguments(indexed));
        if may_spill {
            pass.bind(group, &bindings.draw, spill * 4);
            pass.issue(arguments(spill));
        }
        self.count_issued(1 + u32::from(may_spill));
    }
}
