//! Records one view's frame, from top to bottom:
//!
//! 1. Upload the scene's edits.
//! 2. Draw the sun's shadow map, unless it is up to date.
//! 3. Cull, skin what passed, and draw it.
//! 4. In `hybrid` mode, test the rest against that depth, skin what now passes, and draw it too.
//! 5. In the last pass, draw the sky and then the sorted surfaces.

use wgpu::{CommandEncoder, RenderPass};

use super::draw::Drawer;
use super::lights::lighting::{Globals, Shading, ToneMapping};
use super::pipelines::Output;
use super::target::Target;
use super::{RenderView, Renderer, bins, shadows};
use crate::core::camera::{Camera, DepthOrder};
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::cull::settings::Mode;
use crate::cull::target::DepthTarget;
use crate::cull::view::View;
use crate::gpu::{self, bind};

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
        self.upload_edits(encoder)?;
        let shadow_draws = self.render_shadows(encoder, view, camera)?;
        view.other_draws = shadow_draws + u32::from(self.lighting.shows_sky());

        self.cull(encoder, view, camera, &target.depth)?;
        view.last_frame = Some((*camera, target.depth.viewport()));
        let output = self.write_uniforms(encoder, view, camera, target);
        let attachments = target.attachments(camera.depth_order());

        let is_last = !self.culler.draws(view, Phase::First)?.has_second_phase();
        let mut pass = attachments.begin_pass(encoder, true, is_last, view.timestamp_writes(Phase::First));
        self.draw(&mut pass, view, output, &[Phase::First], is_last)?;
        drop(pass);

        if self.confirm(encoder, view)? {
            let mut pass = attachments.begin_pass(encoder, false, true, view.timestamp_writes(Phase::Second));
            self.draw(&mut pass, view, output, &[Phase::Second], true)?;
        }
        self.poses.count(&self.device, encoder, &mut view.deformed);
        Ok(())
    }

    /// Draws what a view's last frame drew, from any camera, without culling again. It shows what
    /// the culler kept, as from a frozen camera. Shadows, if they are still on, stay as they were last drawn.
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
        self.culler.draws(view, Phase::Second)?;
        let output = self.write_uniforms(encoder, view, camera, target);
        let output = Output { flips_winding: view.is_mirror_image(camera), ..output };
        let mut pass = target.attachments(camera.depth_order()).begin_pass(encoder, true, true, None);
        self.draw(&mut pass, view, output, &[Phase::First, Phase::Second], true)
    }

    fn upload_edits(&mut self, encoder: &mut CommandEncoder) -> Result<(), Error> {
        self.recover_lost_uploads();
        self.pack_vertices()?;
        self.rebuild_stale_shapes()?;
        self.vertices.flush(&self.device, &mut self.journal)?;
        self.vertices.uploaded += self.poses.flush(&self.device, &mut self.journal, &self.meshes)?;
        self.materials.flush(&self.device, &mut self.journal)?;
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
        let output = Output::depth_only(shadows::FORMAT, DepthOrder::Reversed);
        for (phase, clear) in [(Phase::First, Some(output.order.far())), (Phase::Second, None)] {
            if phase == Phase::First || self.confirm(encoder, sun_view)? {
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    label: Some("occlux shadow"),
                    depth_stencil_attachment: bind::depth_attachment(&map, clear),
                    ..Default::default()
                });
                self.draw(&mut pass, sun_view, output, &[phase], false)?;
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
        self.poses.deform(&self.device, encoder, self.culler.draws(view, Phase::Second)?, &self.vertices);
        Ok(has_second_phase)
    }

    /// Writes the camera and the lights for the main passes, and says what their pipelines must do.
    fn write_uniforms(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        camera: &Camera,
        target: &Target<'_>,
    ) -> Output {
        let contents = self.lighting.shadow_distance.and(self.shadow.contents);
        let shadow = contents.map(|contents| (contents.sun, contents.texel));
        let uniform = Globals::new(camera, &self.lighting, shadow, view.clip_planes());
        gpu::write(&self.device, encoder, &self.uniform, 0, &[uniform]);
        let is_lit = self.lighting.shading == Shading::Lit;
        let punctual = is_lit && self.lights.write(&self.device, encoder, camera, self.culler.origin());
        let depth = target.depth.texture();
        Output {
            color: Some(target.color.format()),
            depth: depth.format(),
            samples: depth.sample_count(),
            ids: target.ids.is_some(),
            order: camera.depth_order(),
            shading: self.lighting.shading,
            clips: !view.clip_planes().is_empty(),
            shadows: is_lit && shadow.is_some(),
            punctual,
            tone_maps: is_lit && self.lighting.tone_mapping == ToneMapping::Neutral,
            flips_winding: false,
        }
    }

    /// Draws the phases' surfaces that write depth and, if this is the last pass, all that follows them.
    fn draw(
        &mut self,
        pass: &mut RenderPass<'_>,
        view: &View,
        output: Output,
        phases: &[Phase],
        is_last: bool,
    ) -> Result<(), Error> {
        pass.set_bind_group(0, self.frame_bind_group(output.color.is_some()), &[]);
        let mut drawer = Drawer::new(pass, &mut self.pipelines, &self.materials, &self.vertices, output);
        for &phase in phases {
            drawer.draw(&self.culler.draws(view, phase)?, bins::SOLID);
        }
        if is_last {
            if self.lighting.shows_sky() {
                drawer.draw_sky();
            }
            for &phase in phases {
                drawer.draw(&self.culler.draws(view, phase)?, bins::SORTED);
            }
        }
        Ok(())
    }
}
