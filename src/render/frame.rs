//! Records one view's frame, from top to bottom:
//!
//! 1. Upload the scene's edits.
//! 2. Cull.
//! 3. Draw what passed, retest against its depth, and draw again. There are two orders:
//!    - *Depth first.* The first pass writes only depth. The second shades all that is visible, each pixel once. With
//!      shadows, the depth is finished between the two, and says which pages of shadow to draw.
//!    - *Colour first.* Both passes shade, and the second has only what the first missed, unless a probe finds that
//!      some of it ties with the first.
//! 4. Draw the sky, and then what [needs the finished depth](super::late): lines, what the host adds, and blended surfaces.
//! 5. If the view has motion vectors, copy what the next frame needs of this one.

use std::ops::Range;

use wgpu::{CommandEncoder, RenderPass};

use super::draw::{Drawer, supplies};
use super::late::{ColorFrame, LatePlan};
use super::lights::lighting::{Globals, LampChoice, Shading, ToneMapping};
use super::order::{self, Workload};
use super::state::{Output, Purpose, SHADOW_GROUP};
use super::target::{Attachments, Drawn, Target};
use super::{RenderView, Renderer, bins, sky};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::cull::settings::Mode;
use crate::cull::shadows::uniform::ShadowOptions;
use crate::cull::target::DepthTarget;
use crate::cull::view::View;
use crate::cull::view::timer::Pass;
use crate::gpu::quirks::Quirks;

/// Where a frame's last pass draws the sky.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sky {
    Everywhere,
    /// The pass is over the depth that the view was confirmed with, whose pyramid says where no sky can show.
    WhereUncovered,
}

impl Renderer {
    /// Culls and draws one frame of a view.
    ///
    /// The encoder carries the scene's edits, so submit it in order with the other encoders that this
    /// renderer has recorded into. If it is dropped, the next frame carries them.
    ///
    /// # Errors
    /// If the view belongs to another renderer, the target is unusable, or the scene has outgrown
    /// the device's limits.
    pub fn render(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut RenderView,
        camera: &Camera,
        target: &Target<'_>,
    ) -> Result<(), Error> {
        self.render_with(encoder, view, camera, target, |_| {})
    }

    /// As [`Self::render`], with the host's own draws between the opaque surfaces and the blended ones, so that glass
    /// blends over them. `between` is called once, after the sky is drawn.
    ///
    /// Its pass has the target's viewport and depth, and as attachments its colour, ids, motion and normals, in that order and
    /// up to the last that it has. It may set any state. What it draws is tested against the scene's depth, but hides nothing from the
    /// culler and casts no shadow.
    ///
    /// # Errors
    /// As for `render`.
    pub fn render_with(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut RenderView,
        camera: &Camera,
        target: &Target<'_>,
        mut between: impl FnMut(&mut RenderPass<'_>),
    ) -> Result<(), Error> {
        self.record_frame(encoder, view, camera, target, &mut between)
    }

    fn record_frame(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut RenderView,
        camera: &Camera,
        target: &Target<'_>,
        between: &mut dyn FnMut(&mut RenderPass<'_>),
    ) -> Result<(), Error> {
        self.check_target(target, view.settings().mode == Mode::Hybrid)?;
        if let Err(error @ Error::Stale(_)) = self.culler.draws(view, Phase::First) {
            return Err(error);
        }
        self.recall_motion(view, target.motion.is_some());
        self.upload_edits(encoder)?;
        let shadows = self.plan_shadows(view, camera)?;
        view.other_draws = u32::from(self.lighting.shows_sky());

        let is_lit = self.lighting.shading == Shading::Lit;
        view.list_lights(is_lit);
        let has_dear_pixels = is_lit && self.materials.are_mostly_lit();
        view.take_answers_only(false);
        view.set_shading_cost(if has_dear_pixels { order::LIT_COST } else { 1.0 })?;
        let stand_in = self.stand_in_for(view, target.depth.texture());
        let own_depth =
            stand_in.as_ref().map(|own| DepthTarget::new(own).with_viewport(target.depth.viewport()));
        // The culler reads the depth that the prepass is drawn into. If the host's has more samples, it reads none.
        let culled_by =
            own_depth.filter(|_| target.depth.texture().sample_count() == 1).unwrap_or(target.depth);
        self.culler.cull(encoder, view, camera, &culled_by)?;
        if target.motion.is_some() {
            self.begin_motion(encoder, view, camera)?;
        }
        (view.last_frame, view.listed_lamps) = (Some((*camera, target.depth.viewport())), self.lamps.flushed);
        (view.has_own_depth, view.time) = (target.clear.is_some(), self.customs.time);
        let late = self.plan_late(view, &target.depth)?;
        view.other_dispatches = late.blending.as_ref().map_or(0, |plan| plan.rounds);
        let output = self.write_uniforms(encoder, view, camera, (target, &late), LampChoice::OfTile, shadows);
        let attachments = target.attachments(camera.depth_order());

        let has_second_phase = self.culler.draws(view, Phase::First)?.has_second_phase();
        let workload = Workload {
            has_dear_pixels,
            lamps: if is_lit { self.lamps.count() } else { 0 },
            has_second_phase,
            pixels: u64::from(target.depth.viewport().width) * u64::from(target.depth.viewport().height),
            triangles: view.counters().map(|counters| counters.triangles),
        };
        let cannot_probe = has_second_phase && self.probe.is_none();
        let mut frame = ColorFrame { attachments: &attachments, depth: target.depth, output, late, between };
        if let Some(options) = shadows {
            self.draw_with_shadows(encoder, view, (camera, &options), own_depth, &mut frame)?;
        } else if cannot_probe || view.depth_first.unwrap_or(workload.prefers_depth_first()) {
            self.draw_depth_first(encoder, view, &mut frame)?;
        } else {
            self.draw_color_first(encoder, view, &mut frame)?;
        }
        view.memento.iter_mut().for_each(|memento| self.remember_frame(encoder, memento, camera));
        Ok(())
    }

    fn check_target(&self, target: &Target<'_>, reads_depth: bool) -> Result<(), Error> {
        target.validate(self.device.features(), reads_depth)?;
        if target
            .textures()
            .any(|texture| self.materials.textures.read(texture) || self.customs.read(texture))
        {
            return Err(Error::Target(
                "a material reads one of its textures. Draw into another, and copy that".into(),
            ));
        }
        Ok(())
    }

    fn draw_depth_first(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        frame: &mut ColorFrame<'_>,
    ) -> Result<(), Error> {
        self.draw_depth(encoder, view, (frame.attachments, frame.output), Phase::First)?;
        self.culler.confirm_all(encoder, view)?;
        self.draw_last(encoder, view, frame, (Drawn::Depth, &[Phase::Second]), Sky::WhereUncovered)
    }

    /// `stand_in` takes the prepass, if the host's depth cannot be read.
    fn draw_with_shadows(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut RenderView,
        camera_and_options: (&Camera, &ShadowOptions),
        stand_in: Option<DepthTarget<'_>>,
        frame: &mut ColorFrame<'_>,
    ) -> Result<(), Error> {
        let ColorFrame { attachments, output, .. } = *frame;
        let own = stand_in.map(|own| attachments.with_depth(own.texture(), output.order));
        let prepass =
            own.as_ref().map_or((attachments, output), |own| (own, Output { samples: 1, ..output }));
        self.draw_depth(encoder, view, prepass, Phase::First)?;
        if self.culler.confirm(encoder, view)? {
            self.draw_depth(encoder, view, prepass, Phase::Second)?;
        }
        self.culler.confirm_all(encoder, view)?;

        let finished = stand_in.unwrap_or(frame.depth);
        self.render_shadows(encoder, view, camera_and_options, &finished, (attachments, output))?;
        let drawn = if stand_in.is_some() { Drawn::Nothing } else { Drawn::Depth };
        self.draw_last(encoder, view, frame, (drawn, &[Phase::Second]), Sky::WhereUncovered)
    }

    fn draw_depth(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        (attachments, output): (&Attachments, Output),
        phase: Phase,
    ) -> Result<(), Error> {
        let name = if phase == Phase::First { Pass::DrawFirst } else { Pass::DrawSecondDepth };
        let mut pass = attachments.begin_prepass(encoder, phase, view.timestamps_of(name));
        self.draw(&mut pass, view, output.without_color(Purpose::Prepass), &[phase], bins::SOLID)
    }

    fn draw_color_first(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        frame: &mut ColorFrame<'_>,
    ) -> Result<(), Error> {
        let ColorFrame { attachments, output, .. } = *frame;
        if !self.culler.draws(view, Phase::First)?.has_second_phase() {
            self.draw_last(encoder, view, frame, (Drawn::Nothing, &[Phase::First]), Sky::Everywhere)?;
            return self.culler.confirm(encoder, view).map(drop);
        }
        let mut pass =
            attachments.begin_color(encoder, (Drawn::Nothing, false), view.timestamp_writes(Phase::First));
        self.draw(&mut pass, view, output, &[Phase::First], bins::SOLID)?;
        drop(pass);
        self.culler.confirm(encoder, view)?;
        self.resolve_ties(encoder, view, attachments, output)?;
        self.draw_last(encoder, view, frame, (Drawn::DepthAndColor, &[Phase::Second]), Sky::WhereUncovered)
    }

    /// Asks whether any surface of the second phase has exactly the depth that the first left, and tells the culler.
    fn resolve_ties(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        attachments: &Attachments,
        output: Output,
    ) -> Result<(), Error> {
        let Some(probe) = self.probe.clone() else { return Ok(()) };
        let mut pass = attachments.begin_probe(encoder, &probe.queries, view.timestamps_of(Pass::ProbeTies));
        pass.begin_occlusion_query(0);
        self.draw(&mut pass, view, output.without_color(Purpose::Probe), &[Phase::Second], bins::SOLID)?;
        pass.end_occlusion_query();
        drop(pass);
        encoder.resolve_query_set(&probe.queries, 0..1, &probe.samples, 0);
        self.culler.resolve_ties(encoder, view, &probe.samples)
    }

    /// Draws what a view's last frame drew, from any camera, without culling again. It shows what
    /// the culler kept, as from a frozen camera. Shadows, if they are still on, fall only near what the view saw, and
    /// only the lights that it kept shine. If the lights or the exposure have changed since, they all do.
    ///
    /// # Errors
    /// If the target is unusable or has motion vectors, or the scene was edited since the view was rendered.
    pub fn redraw(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &RenderView,
        camera: &Camera,
        target: &Target<'_>,
    ) -> Result<(), Error> {
        self.check_target(target, false)?;
        if target.motion.is_some() {
            return Err(Error::Target("only `render` writes motion vectors".into()));
        }
        let phases = self.color_phases(view)?;
        self.recover_lost_uploads();
        self.flush_lamps()?;
        // A material may have gained a shader since, whose slab must be there to be bound.
        self.flush_customs()?;
        self.journal.record(&self.device, encoder);
        let lamps = if view.listed_lamps != self.lamps.flushed {
            LampChoice::All
        } else if view.has_own_depth && view.last_frame == Some((*camera, target.depth.viewport())) {
            LampChoice::OfTile
        } else {
            LampChoice::Kept
        };
        let shadows = view.shadow_options.filter(|_| view.has_shadows()).map(|options| ShadowOptions {
            distance: options.distance.and(self.lighting.shadow_distance),
            lamps: options.lamps && self.lighting.lamp_shadows && lamps != LampChoice::All,
            ..options
        });
        let late = LatePlan { is_timed: false, ..self.plan_late(view, &target.depth)? };
        let output = self.write_uniforms(encoder, view, camera, (target, &late), lamps, shadows);
        let output = Output { flips_winding: view.is_mirror_image(camera), ..output };
        let attachments = &target.attachments(camera.depth_order());
        let frame = &mut ColorFrame { attachments, depth: target.depth, output, late, between: &mut |_| {} };
        self.draw_last(encoder, view, frame, (Drawn::Nothing, phases), Sky::Everywhere)
    }

    /// The phases that a view's last frame drew in colour.
    pub(super) fn color_phases(&self, view: &View) -> Result<&'static [Phase], Error> {
        let is_whole = self.culler.draws(view, Phase::Second)?.is_whole();
        Ok(if is_whole { &[Phase::Second] } else { &[Phase::First, Phase::Second] })
    }

    fn flush_lamps(&mut self) -> Result<(), Error> {
        let uploads = (&mut self.journal, &self.materials.scatter);
        self.lamps.flush(&self.device, uploads, &mut self.culler, self.lighting.exposure)
    }

    fn upload_edits(&mut self, encoder: &mut CommandEncoder) -> Result<(), Error> {
        self.recover_lost_uploads();
        self.pack_vertices()?;
        self.settle_materials()?;
        self.vertices.flush(&self.device, &mut self.journal)?;
        self.vertices.uploaded += self.poses.flush(&self.device, &mut self.journal);
        self.vertices.uploaded += self.supplements.table.flush(&self.device, &mut self.journal);
        self.flush_customs()?;
        self.materials.flush(&self.device, &mut self.journal)?;
        self.flush_lamps()?;
        self.journal.record(&self.device, encoder);
        Ok(())
    }

    /// Queues again the uploads of any encoder that never ran.
    pub(super) fn recover_lost_uploads(&mut self) {
        if self.journal.recover() {
            self.shadows.clear();
        }
    }

    /// Writes the camera and the lights for the main passes, readies their bind groups, and says what their pipelines must do.
    fn write_uniforms(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &RenderView,
        camera: &Camera,
        (target, late): (&Target<'_>, &LatePlan),
        lamps: LampChoice,
        shadows: Option<ShadowOptions>,
    ) -> Output {
        let uniform = Globals::new(camera, &self.lighting, view.clip_planes())
            .with_shadows(camera, view.last_frame.as_ref().map_or(camera, |(culled, _)| culled))
            .with_lamps(self.lamps.count(), lamps)
            .with_materials(view.time, view.mip_bias)
            .with_motion(view.memento.as_ref().map(|memento| memento.seen_from(camera, self.culler.origin())))
            .with_target(camera, &target.depth, Quirks::of(&self.device).depth_rounding)
            .with_sky(sky::level(view).map_or(0, |level| level.offset));
        self.staging.write(&self.device, encoder, &self.uniform, &[uniform]);
        self.bind_frame(view, late.face_depth.as_ref(), late.blending.as_ref().map(|plan| &plan.buffer));
        let is_lit = self.lighting.shading == Shading::Lit;
        let depth = target.depth.texture();
        Output {
            purpose: Purpose::Color(target.color.format()),
            depth: depth.format(),
            samples: depth.sample_count(),
            ids: target.ids.is_some(),
            motion: target.motion.is_some(),
            normals: target.normals.is_some(),
            order: camera.depth_order(),
            shading: self.lighting.shading,
            clips: !view.clip_planes().is_empty(),
            sun_shadows: is_lit && shadows.is_some_and(|options| options.distance.is_some()),
            lamp_shadows: is_lit && shadows.is_some_and(|options| options.lamps),
            lamps: is_lit && self.lamps.count() > 0,
            counts_lamps: is_lit && self.lighting.count_lights,
            has_unlit: is_lit && self.materials.unlit > 0,
            tone_maps: is_lit && self.lighting.tone_mapping == ToneMapping::Neutral,
            flips_winding: false,
        }
    }

    /// Draws these phases' solid surfaces, the sky, and all that comes after.
    fn draw_last(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &mut ColorFrame<'_>,
        (drawn, phases): (Drawn, &[Phase]),
        sky: Sky,
    ) -> Result<(), Error> {
        self.prepare_late(encoder, view, frame)?;
        let timestamps = view.timestamp_writes(phases[0]).filter(|_| frame.late.is_timed);
        let mut pass = frame
            .attachments
            .begin_color(encoder, (drawn, frame.late.is_empty()), timestamps)
            .forget_lifetime();
        self.draw(&mut pass, view, frame.output, phases, bins::SOLID)?;
        if self.lighting.shows_sky() {
            // Only a second phase builds its pyramid from the real depth.
            let has_pyramid =
                sky == Sky::WhereUncovered && self.culler.draws(view, Phase::First)?.has_second_phase();
            let texels =
                sky::level(view).filter(|_| has_pyramid).map(|level| self.sky.of(&self.device, level));
            Drawer::new(&mut self.pipelines, supplies!(self), frame.output).draw_sky(&mut pass, texels);
        }
        self.draw_late(encoder, pass, view, frame)
    }

    /// Draws some of the phases' bins, whatever state the pass is in.
    pub(super) fn draw(
        &mut self,
        pass: &mut RenderPass<'_>,
        view: &View,
        output: Output,
        phases: &[Phase],
        bins: Range<u32>,
    ) -> Result<(), Error> {
        pass.set_bind_group(SHADOW_GROUP, self.culler.shadow_maps(view), &[]);
        let mut drawer = Drawer::new(&mut self.pipelines, supplies!(self), output);
        for &phase in phases {
            drawer.draw(pass, &self.culler.draws(view, phase)?, bins.clone());
        }
        Ok(())
    }
}
