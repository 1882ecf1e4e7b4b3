//! Records one view's frame, from top to bottom:
//!
//! 1. Upload the scene's edits.
//! 2. Cull, and skin what passed.
//! 3. Draw that, retest against its depth, skin what is new, and draw again. There are two orders:
//!    - *Depth first.* The first pass writes only depth. The second shades all that is visible, each pixel once. With
//!      shadows, the depth is finished between the two, and says which pages of shadow to draw.
//!    - *Colour first.* Both passes shade, and the second has only what the first missed, unless a probe finds that
//!      some of it ties with the first.
//! 4. In the last pass, draw the sky and then the sorted surfaces.

use wgpu::{CommandEncoder, RenderPass};

use super::draw::Drawer;
use super::lights::lighting::{Globals, LampChoice, Shading, ToneMapping};
use super::order::{self, Workload};
use super::pipelines::{Output, Purpose, SHADOW_GROUP};
use super::target::{Attachments, ColorPass, Target};
use super::{RenderView, Renderer, bins, sky};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::cull::settings::Mode;
use crate::cull::shadows::uniform::ShadowOptions;
use crate::cull::target::DepthTarget;
use crate::cull::view::View;
use crate::cull::view::timer::Pass;
use crate::gpu;

/// What a pass draws after the surfaces that write depth.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Then {
    Nothing,
    SkyAndSorted,
    /// The same, in a pass over the depth that the view was confirmed with. Its pyramid says where no sky can show.
    UncoveredSkyAndSorted,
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
        target.validate(self.device.features(), view.settings().mode == Mode::Hybrid)?;
        if let Err(error @ Error::Stale(_)) = self.culler.draws(view, Phase::First) {
            return Err(error);
        }
        self.upload_edits(encoder)?;
        let shadows = self.plan_shadows(view, camera)?;
        view.other_draws = u32::from(self.lighting.shows_sky());

        let is_lit = self.lighting.shading == Shading::Lit;
        view.list_lights(is_lit);
        let has_dear_pixels = is_lit && self.materials.are_mostly_lit();
        view.take_answers_only(false);
        view.set_shading_cost(if has_dear_pixels { order::LIT_COST } else { 1.0 })?;
        self.culler.cull(encoder, view, camera, &target.depth)?;
        self.deform(encoder, view, Phase::First)?;
        (view.last_frame, view.listed_lamps) = (Some((*camera, target.depth.viewport())), self.lamps.flushed);
        view.has_own_depth = target.clear.is_some();
        let output = self.write_uniforms(encoder, view, camera, target, LampChoice::OfTile, shadows);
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
        if let Some(options) = shadows {
            self.draw_with_shadows(encoder, view, (camera, &options), &target.depth, (&attachments, output))?;
        } else if cannot_probe || view.depth_first.unwrap_or(workload.prefers_depth_first()) {
            self.draw_depth_first(encoder, view, &attachments, output)?;
        } else {
            self.draw_color_first(encoder, view, &attachments, output)?;
        }
        self.poses.count(&self.device, encoder, &mut view.deformed);
        Ok(())
    }

    fn draw_depth_first(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        attachments: &Attachments,
        output: Output,
    ) -> Result<(), Error> {
        self.draw_depth(encoder, view, (attachments, output), Phase::First)?;
        self.culler.confirm_all(encoder, view)?;
        self.deform(encoder, view, Phase::Second)?;
        let mut pass =
            attachments.begin_color(encoder, ColorPass::AfterPrepass, view.timestamp_writes(Phase::Second));
        self.draw(&mut pass, view, output, &[Phase::Second], Then::UncoveredSkyAndSorted)
    }

    fn draw_with_shadows(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut RenderView,
        camera_and_options: (&Camera, &ShadowOptions),
        depth: &DepthTarget<'_>,
        (attachments, output): (&Attachments, Output),
    ) -> Result<(), Error> {
        // Only a mode with one phase can have depth that shaders cannot read.
        let is_readable = self.culler.can_read(depth.texture());
        let stand_in = (!is_readable).then(|| view.shadows.depth.stand_in_for(&self.device, depth.texture()));
        let own = stand_in.as_ref().map(|texture| {
            let output = Output { depth: texture.format(), samples: 1, ..output };
            (attachments.with_depth(texture, output.order), output)
        });
        let prepass =
            own.as_ref().map_or((attachments, output), |(attachments, output)| (attachments, *output));
        self.draw_depth(encoder, view, prepass, Phase::First)?;
        if self.culler.confirm(encoder, view)? {
            self.deform(encoder, view, Phase::Second)?;
            self.draw_depth(encoder, view, prepass, Phase::Second)?;
        }
        self.culler.confirm_all(encoder, view)?;

        let finished = stand_in
            .as_ref()
            .map_or(*depth, |texture| DepthTarget::new(texture).with_viewport(depth.viewport()));
        self.render_shadows(encoder, view, camera_and_options, &finished, (attachments, output))?;
        let which = if is_readable { ColorPass::AfterPrepass } else { ColorPass::Only };
        let mut pass = attachments.begin_color(encoder, which, view.timestamp_writes(Phase::Second));
        self.draw(&mut pass, view, output, &[Phase::Second], Then::UncoveredSkyAndSorted)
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
        self.draw(&mut pass, view, output.without_color(Purpose::Prepass), &[phase], Then::Nothing)
    }

    fn draw_color_first(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        attachments: &Attachments,
        output: Output,
    ) -> Result<(), Error> {
        let is_last = !self.culler.draws(view, Phase::First)?.has_second_phase();
        let (which, then) = if is_last {
            (ColorPass::Only, Then::SkyAndSorted)
        } else {
            (ColorPass::FirstOfTwo, Then::Nothing)
        };
        let mut pass = attachments.begin_color(encoder, which, view.timestamp_writes(Phase::First));
        self.draw(&mut pass, view, output, &[Phase::First], then)?;
        drop(pass);

        if self.culler.confirm(encoder, view)? {
            self.deform(encoder, view, Phase::Second)?;
            self.resolve_ties(encoder, view, attachments, output)?;
            let mut pass = attachments.begin_color(
                encoder,
                ColorPass::SecondOfTwo,
                view.timestamp_writes(Phase::Second),
            );
            self.draw(&mut pass, view, output, &[Phase::Second], Then::UncoveredSkyAndSorted)?;
        }
        Ok(())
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
        self.draw(&mut pass, view, output.without_color(Purpose::Probe), &[Phase::Second], Then::Nothing)?;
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
    /// If the target is unusable, or the scene was edited since the view was rendered.
    pub fn redraw(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &RenderView,
        camera: &Camera,
        target: &Target<'_>,
    ) -> Result<(), Error> {
        target.validate(self.device.features(), false)?;
        let phases = self.color_phases(view)?;
        self.recover_lost_uploads();
        self.flush_lamps()?;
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
        let output = self.write_uniforms(encoder, view, camera, target, lamps, shadows);
        let output = Output { flips_winding: view.is_mirror_image(camera), ..output };
        let mut pass = target.attachments(camera.depth_order()).begin_color(encoder, ColorPass::Only, None);
        self.draw(&mut pass, view, output, phases, Then::SkyAndSorted)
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
        self.rebuild_stale_shapes()?;
        self.vertices.flush(&self.device, &mut self.journal)?;
        self.vertices.uploaded += self.poses.flush(&self.device, &mut self.journal, &self.meshes)?;
        self.materials.flush(&self.device, &mut self.journal)?;
        self.flush_lamps()?;
        self.journal.record(&self.device, encoder);
        Ok(())
    }

    /// Queues again the uploads of any encoder that never ran.
    pub(super) fn recover_lost_uploads(&mut self) {
        if self.journal.recover() {
            self.poses.are_stale = true;
            self.shadows.clear();
        }
    }

    /// Deforms what a phase draws, if it is a phase of its own.
    fn deform(&self, encoder: &mut CommandEncoder, view: &View, phase: Phase) -> Result<(), Error> {
        let draws = self.culler.draws(view, phase)?;
        if phase == Phase::First || draws.has_second_phase() {
            self.poses.deform(&self.device, encoder, draws.instance_bits(), &self.vertices);
        }
        Ok(())
    }

    /// Writes the camera and the lights for the main passes, and says what their pipelines must do.
    fn write_uniforms(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &RenderView,
        camera: &Camera,
        target: &Target<'_>,
        lamps: LampChoice,
        shadows: Option<ShadowOptions>,
    ) -> Output {
        let uniform = Globals::new(camera, &self.lighting, view.clip_planes())
            .with_shadows(camera, view.last_frame.as_ref().map_or(camera, |(culled, _)| culled))
            .with_lamps(self.lamps.count(), lamps)
            .with_sky(target.depth.viewport(), sky::level(view).map_or(0, |level| level.offset));
        gpu::write(&self.device, encoder, &self.uniform, 0, &[uniform]);
        let is_lit = self.lighting.shading == Shading::Lit;
        let depth = target.depth.texture();
        Output {
            purpose: Purpose::Color(target.color.format()),
            depth: depth.format(),
            samples: depth.sample_count(),
            ids: target.ids.is_some(),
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

    /// Draws the phases' surfaces that write depth, and then what follows them in this pass.
    fn draw(
        &mut self,
        pass: &mut RenderPass<'_>,
        view: &View,
        output: Output,
        phases: &[Phase],
        then: Then,
    ) -> Result<(), Error> {
        pass.set_bind_group(0, self.frame_bind_group(view), &[]);
        pass.set_bind_group(SHADOW_GROUP, self.culler.shadow_maps(view), &[]);
        let mut drawer = Drawer::new(pass, &mut self.pipelines, &self.materials, &self.vertices, output);
        for &phase in phases {
            drawer.draw(&self.culler.draws(view, phase)?, bins::SOLID);
        }
        if then != Then::Nothing {
            if self.lighting.shows_sky() {
                // Only a second phase builds its pyramid from the real depth.
                let has_pyramid = then == Then::UncoveredSkyAndSorted
                    && self.culler.draws(view, Phase::First)?.has_second_phase();
                let level = sky::level(view).filter(|_| has_pyramid);
                drawer.draw_sky(level.map(|level| self.sky.of(&self.device, level)));
            }
            for &phase in phases {
                drawer.draw(&self.culler.draws(view, phase)?, bins::SORTED);
            }
        }
        Ok(())
    }
}
