//! Records one view's frame, from top to bottom:
//!
//! 1. Upload the scene's edits.
//! 2. Draw the sun's shadow map, unless it is up to date.
//! 3. Cull, and skin what passed.
//! 4. Draw that, retest against its depth, skin what is new, and draw again. There are two orders:
//!    - *Depth first.* The first pass writes only depth. The second shades all that is visible, each pixel once.
//!    - *Colour first.* Both passes shade, and the second has only what the first missed, unless a probe finds that
//!      some of it ties with the first.
//! 5. In the last pass, draw the sky and then the sorted surfaces.

use wgpu::{CommandEncoder, RenderPass};

use super::draw::Drawer;
use super::lights::lighting::{Globals, LampChoice, Shading, ToneMapping};
use super::order::{self, Workload};
use super::pipelines::{Output, Purpose};
use super::target::{Attachments, ColorPass, Target};
use super::{RenderView, Renderer, bins, shadows, sky};
use crate::core::camera::{Camera, DepthOrder};
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::cull::settings::Mode;
use crate::cull::target::DepthTarget;
use crate::cull::view::View;
use crate::gpu::{self, bind};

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
        // Another renderer's view must not be given a shadow view of this one.
        if let Err(error @ Error::Stale(_)) = self.culler.draws(view, Phase::First) {
            return Err(error);
        }
        self.upload_edits(encoder)?;
        let shadow_draws = self.render_shadows(encoder, view, camera)?;
        view.other_draws = shadow_draws + u32::from(self.lighting.shows_sky());

        let is_lit = self.lighting.shading == Shading::Lit;
        view.list_lights(is_lit);
        let has_dear_pixels = is_lit && self.materials.are_mostly_lit();
        view.set_shading_cost(if has_dear_pixels { order::LIT_COST } else { 1.0 })?;
        self.cull(encoder, view, camera, &target.depth)?;
        (view.last_frame, view.listed_lamps) = (Some((*camera, target.depth.viewport())), self.lamps.flushed);
        view.has_own_depth = target.clear.is_some();
        let output = self.write_uniforms(encoder, view, camera, target, LampChoice::OfTile);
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
        if cannot_probe || view.depth_first.unwrap_or(workload.prefers_depth_first()) {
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
        let mut pass = attachments.begin_prepass(encoder, view.timestamp_writes(Phase::First));
        self.draw(&mut pass, view, output.without_color(Purpose::Prepass), &[Phase::First], Then::Nothing)?;
        drop(pass);

        self.culler.confirm_all(encoder, view)?;
        self.deform_second_phase(encoder, view)?;
        let mut pass =
            attachments.begin_color(encoder, ColorPass::AfterPrepass, view.timestamp_writes(Phase::Second));
        self.draw(&mut pass, view, output, &[Phase::Second], Then::UncoveredSkyAndSorted)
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

        if self.confirm(encoder, view)? {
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
        let mut pass = attachments.begin_probe(encoder, &probe.queries, view.probe_timestamp_writes());
        pass.begin_occlusion_query(0);
        self.draw(&mut pass, view, output.without_color(Purpose::Probe), &[Phase::Second], Then::Nothing)?;
        pass.end_occlusion_query();
        drop(pass);
        encoder.resolve_query_set(&probe.queries, 0..1, &probe.samples, 0);
        self.culler.resolve_ties(encoder, view, &probe.samples)
    }

    /// Draws what a view's last frame drew, from any camera, without culling again. It shows what
    /// the culler kept, as from a frozen camera. Shadows, if they are still on, stay as they were last drawn, and
    /// only the lights that the view kept shine. If the lights or the exposure have changed since, they all do.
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
        let output = self.write_uniforms(encoder, view, camera, target, lamps);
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
            self.shadow.contents = None;
        }
    }

    /// Draws the shadow map from a view of its own, in the same two phases as the camera's. Returns how many
    /// draws that took.
    fn render_shadows(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut RenderView,
        camera: &Camera,
    ) -> Result<u32, Error> {
        let planned =
            self.shadow.plan(&self.culler, &self.lighting, (view, camera), self.meshes.has_levels())?;
        let Some(contents) = planned else { return Ok(0) };
        let map = self.shadow.begin(&self.device, encoder);
        let sun_view = view.shadow.get_or_insert_with(|| View::new(&self.culler, contents.mode));
        contents.configure(sun_view, &view.view)?;

        self.cull(encoder, sun_view, &contents.sun, &DepthTarget::new(map.texture()))?;
        let uniform = Globals::new(&contents.sun, &self.lighting, None, &[]);
        gpu::write(&self.device, encoder, &self.uniform, 0, &[uniform]);
        let output = Output::for_shadows(shadows::FORMAT, DepthOrder::Reversed);
        for (phase, clear) in [(Phase::First, Some(output.order.far())), (Phase::Second, None)] {
            if phase == Phase::First || self.confirm(encoder, sun_view)? {
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    label: Some("occlux shadow"),
                    depth_stencil_attachment: bind::depth_attachment(&map, clear),
                    ..Default::default()
                });
                self.draw(&mut pass, sun_view, output, &[phase], Then::Nothing)?;
            }
        }
        self.shadow.contents = Some(contents);
        Ok(sun_view.draw_records())
    }

    /// [`Culler::cull`](crate::Culler::cull), and then deforms what passed.
    fn cull(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
        target: &DepthTarget<'_>,
    ) -> Result<(), Error> {
        self.culler.cull(encoder, view, camera, target)?;
        self.poses.deform(&self.device, encoder, self.culler.draws(view, Phase::First)?, &self.vertices);
        Ok(())
    }

    /// [`Culler::confirm`](crate::Culler::confirm), and then deforms what it added.
    fn confirm(&self, encoder: &mut CommandEncoder, view: &mut View) -> Result<bool, Error> {
        let has_second_phase = self.culler.confirm(encoder, view)?;
        self.deform_second_phase(encoder, view)?;
        Ok(has_second_phase)
    }

    fn deform_second_phase(&self, encoder: &mut CommandEncoder, view: &View) -> Result<(), Error> {
        let draws = self.culler.draws(view, Phase::Second)?;
        if draws.has_second_phase() {
            self.poses.deform(&self.device, encoder, draws, &self.vertices);
        }
        Ok(())
    }

    /// Writes the camera and the lights for the main passes, and says what their pipelines must do.
    fn write_uniforms(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        camera: &Camera,
        target: &Target<'_>,
        lamps: LampChoice,
    ) -> Output {
        let contents = self.lighting.shadow_distance.and(self.shadow.contents);
        let shadow = contents.map(|contents| (contents.sun, contents.texel));
        let uniform = Globals::new(camera, &self.lighting, shadow, view.clip_planes())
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
            shadows: is_lit && shadow.is_some(),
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
        pass.set_bind_group(0, self.frame_bind_group(view, output.purpose != Purpose::Shadow), &[]);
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
