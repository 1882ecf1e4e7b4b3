//! The end of a frame, which needs the finished depth of the solid surfaces: lines, the host's own draws, and blending.

use wgpu::{CommandEncoder, RenderPass, TextureAspect, TextureUsages, TextureView};

use super::draw::{Drawer, supplies};
use super::state::{BLENDING_GROUP, Output, Purpose, SHADOW_GROUP, STAND_IN_COLOR};
use super::target::{Attachments, Drawn};
use super::{Renderer, bins, blending, face_depth};
use crate::core::error::Error;
use crate::core::topology::Topology;
use crate::cull::draws::Phase;
use crate::cull::target::DepthTarget;
use crate::cull::view::View;
use crate::cull::view::timer::Pass;
use crate::gpu::layer_view;
use crate::gpu::quirks::Quirks;

const READ_AND_DRAWN: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);

/// What the passes with colour draw into, and what the host adds to them.
pub(super) struct ColorFrame<'a> {
    pub(super) attachments: &'a Attachments,
    pub(super) depth: DepthTarget<'a>,
    pub(super) output: Output,
    pub(super) late: LatePlan,
    pub(super) between: &'a mut dyn FnMut(&mut RenderPass<'_>),
}

/// What a frame has after its solid surfaces, with the memory for it.
pub(super) struct LatePlan {
    /// Takes a copy of the faces' depth, if the scene has lines.
    pub(super) face_depth: Option<TextureView>,
    pub(super) blending: Option<blending::Plan>,
    /// Takes the solid surfaces' depth once more, if it is needed and the host's cannot be read.
    pub(super) stand_in: Option<wgpu::Texture>,
    pub(super) is_timed: bool,
}

impl LatePlan {
    pub(super) fn is_empty(&self) -> bool {
        self.face_depth.is_none() && self.blending.is_none()
    }
}

impl ColorFrame<'_> {
    /// The finished depth as a shader reads it, and whether it has several samples.
    fn readable_depth(&self) -> (TextureView, bool) {
        let depth = self.late.stand_in.as_ref().map_or(self.depth, DepthTarget::new);
        (
            layer_view(depth.texture(), depth.layer(), TextureAspect::DepthOnly),
            depth.texture().sample_count() > 1,
        )
    }

    /// The timestamps for the first and the last of some passes that are timed as one.
    fn timestamps<'a>(&self, view: &'a View, pass: Pass) -> [Option<wgpu::RenderPassTimestampWrites<'a>>; 2] {
        let Some(both) = self.late.is_timed.then(|| view.timestamps_of(pass)).flatten() else {
            return [None, None];
        };
        [
            Some(wgpu::RenderPassTimestampWrites { end_of_pass_write_index: None, ..both.clone() }),
            Some(wgpu::RenderPassTimestampWrites { beginning_of_pass_write_index: None, ..both }),
        ]
    }
}

impl Renderer {
    /// The bytes that blending and lines hold on the GPU. All views share them, and they follow the largest of the
    /// latest frames: its viewport, and the layers of glass that it had in view.
    pub fn blending_memory(&self) -> u64 {
        self.blending.bytes() + self.scratch.bytes()
    }

    /// Whether the renderer's shaders can read a depth texture of the host's.
    pub(super) fn can_read(&self, depth: &wgpu::Texture) -> bool {
        self.culler.can_read(depth)
            && !(depth.depth_or_array_layers() > 1 && Quirks::of(&self.device).cannot_read_layers)
    }

    /// Takes memory for the frame of a view that has been culled.
    pub(super) fn plan_late(&mut self, view: &View, target: &DepthTarget<'_>) -> Result<LatePlan, Error> {
        let (draws, depth) = (self.culler.draws(view, Phase::First)?, target.texture());
        let has_lines =
            draws.stream(bins::LATE).any(|it| bins::Bin::from_number(it.bin).topology == Topology::Lines);
        let blends = draws.stream(bins::BLENDED).next().is_some();

        self.scratch.age();
        let blending = self.blending.plan(blends.then_some(target))?;
        let size = [depth.width(), depth.height()];
        let face_depth = has_lines.then(|| self.scratch.get(size, face_depth::FORMAT, 1, READ_AND_DRAWN).1);
        let stand_in = ((has_lines || blends) && !self.can_read(depth)).then(|| {
            let samples = if Quirks::of(&self.device).cannot_read_samples { 1 } else { depth.sample_count() };
            self.scratch.get(size, depth.format(), samples, READ_AND_DRAWN).0
        });
        Ok(LatePlan { face_depth, blending, stand_in, is_timed: true })
    }

    /// Records what must come before the pass that [`Self::draw_late`] goes on with.
    pub(super) fn prepare_late(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &ColorFrame<'_>,
    ) -> Result<(), Error> {
        frame.late.blending.iter().for_each(|plan| plan.clear_counts(encoder));
        let Some(stand_in) = &frame.late.stand_in else { return Ok(()) };
        let output = Output {
            samples: stand_in.sample_count(),
            flips_winding: frame.output.flips_winding,
            ..frame.output.without_color(Purpose::Prepass)
        };
        let mut pass =
            frame.attachments.with_depth(stand_in, output.order).begin_prepass(encoder, Phase::First, None);
        self.draw(&mut pass, view, output, self.color_phases(view)?, bins::SOLID)
    }

    /// Finishes a frame from the pass that has drawn its solid surfaces.
    pub(super) fn draw_late(
        &mut self,
        encoder: &mut CommandEncoder,
        mut pass: RenderPass<'static>,
        view: &View,
        frame: &mut ColorFrame<'_>,
    ) -> Result<(), Error> {
        let second = self.culler.draws(view, Phase::Second)?;
        let phase = if second.is_whole() || second.has_second_phase() { Phase::Second } else { Phase::First };
        if let Some(copy) = &frame.late.face_depth {
            drop(pass);
            let [start, end] = frame.timestamps(view, Pass::DrawLines);
            let copying =
                begin_with_only(encoder, frame, (copy, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT)), start);
            self.face_depth.copy(copying, &self.shadows.depth_layouts, frame.readable_depth());
            let which = (Drawn::DepthAndColor, frame.late.blending.is_none());
            pass = frame.attachments.begin_color(encoder, which, end).forget_lifetime();
            self.draw(&mut pass, view, frame.output, &[phase], bins::LINES)?;
        }
        (frame.between)(&mut pass);

        let Some(plan) = &frame.late.blending else { return Ok(()) };
        frame.attachments.viewport().apply(&mut pass);
        pass.set_bind_group(BLENDING_GROUP, &plan.counting, &[]);
        let draws = self.culler.draws(view, phase)?;
        Drawer::new(&mut self.pipelines, supplies!(self), frame.output).draw(
            &mut pass,
            &draws,
            bins::BLENDED,
        );
        drop(pass);
        self.draw_rounds(encoder, view, (frame, plan), phase)
    }

    /// Lists the blended surfaces' fragments and adds their light, as [`blending`] tells.
    fn draw_rounds(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        (frame, plan): (&ColorFrame<'_>, &blending::Plan),
        phase: Phase,
    ) -> Result<(), Error> {
        let all = self.culler.draws(view, phase)?;
        let (depth, reads_samples) = frame.readable_depth();
        let rounds =
            self.blending.begin_rounds(encoder, plan, all.stream_arguments(), (&depth, reads_samples));
        let size = [frame.depth.texture().width(), frame.depth.texture().height()];
        let listing = Output {
            samples: blending::listed_samples(&self.device, frame.output.samples),
            ..frame.output.for_lists(reads_samples)
        };
        let (_, unused) =
            self.scratch.get(size, STAND_IN_COLOR, listing.samples, TextureUsages::RENDER_ATTACHMENT);
        let (attachments, [mut start, mut end]) =
            (frame.attachments.without_further(), frame.timestamps(view, Pass::Blend));

        for round in 0..plan.rounds {
            let is_last = round + 1 == plan.rounds;
            let draws = if round == 0 { all } else { all.with_stream_arguments(&rounds.arguments) };
            let mut draw = |pass: &mut RenderPass<'_>, output| {
                Drawer::new(&mut self.pipelines, supplies!(self), output).draw(pass, &draws, bins::BLENDED);
            };
            self.blending.place_buckets(encoder, &rounds, round, start.take());

            let mut pass = begin_with_only(encoder, frame, (&unused, wgpu::LoadOp::Load), None);
            pass.set_bind_group(BLENDING_GROUP, &rounds.listing, &[]);
            draw(&mut pass, listing);
            drop(pass);

            let mut pass =
                attachments.begin_color(encoder, (Drawn::DepthAndColor, is_last), end.take_if(|_| is_last));
            pass.set_bind_group(SHADOW_GROUP, self.culler.shadow_maps(view), &[]);
            draw(&mut pass, frame.output.for_adding());
        }
        self.blending.read_back_needs(encoder, plan);
        Ok(())
    }
}

/// Begins a pass in the frame's viewport of one texture.
fn begin_with_only<'a>(
    encoder: &'a mut CommandEncoder,
    frame: &ColorFrame<'_>,
    (view, load): (&TextureView, wgpu::LoadOp<wgpu::Color>),
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
) -> RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let color = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("occlux late"),
        color_attachments: &[Some(color)],
        timestamp_writes,
        ..Default::default()
    });
    frame.attachments.viewport().apply(&mut pass);
    pass
}
