//! One view's frame, from top to bottom.
//!
//! `hybrid` is two-phase occlusion culling: [`Culler::cull`] predicts what is visible, the host draws
//! that, and [`Culler::confirm`] tests everything against a Hi-Z pyramid of the depth that it left.
//! The other modes have the first phase alone.

use wgpu::CommandEncoder;

use super::Culler;
use super::draws::{Draws, Phase};
use super::kernel::StepRecorder;
use super::plan::{self, DepthSource, Goal, StepPlan};
use super::settings::Mode;
use super::stream::passes::StreamBindings;
use super::target::DepthTarget;
use super::uniforms::StepId;
use super::view::results::FrameInfo;
use super::view::timer::Pass;
use super::view::{Current, View};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::gpu::compute::Compute;
use crate::gpu::{bind, owned};

impl Culler {
    /// Starts a view's frame: uploads the scene's edits, and records the passes that write the
    /// draws of [`Phase::First`].
    ///
    /// Draw those into `target`, then call [`Self::confirm`]. Do not edit the scene until the
    /// frame's last draw is recorded. The encoder carries the edits, so submit it in order with the
    /// other encoders that this culler has recorded into. If it is dropped, the next frame carries them.
    ///
    /// # Errors
    /// If the view belongs to another culler, the target is unusable, or the scene has outgrown the
    /// device's limits. [`Error::Order`] if the view's last frame had a second phase, was not confirmed, and
    /// its encoder was not dropped. That frame is then forgotten, so the next call succeeds.
    pub fn cull(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
        target: &DepthTarget<'_>,
    ) -> Result<(), Error> {
        self.owns(view)?;
        let settings =
            plan::safe_settings(view.settings, view.detail > 0.0 && self.scene.totals.detailed > 0);
        target.validate(settings.mode == Mode::Hybrid)?;
        owned::in_use_by(encoder);
        view.begin_frame(encoder)?;
        self.scene.flush(&self.device, encoder, !self.between_phases.is_held())?;
        let (plan, info) = self.prepare(encoder, view, settings, camera, target)?;

        if let Some(proxies) = plan.proxies {
            self.run_step(encoder, view, Pass::SelectProxies, StepId::Proxies, proxies);
            self.draw_proxies(encoder, view, camera);
            self.build_pyramid(encoder, view, Pass::ProxyPyramid, StepId::First, plan.first);
        }
        self.run_step(encoder, view, Pass::Test, StepId::First, plan.first);
        if plan.second.is_none() {
            self.request_results(encoder, view, info);
        }

        let between_phases = plan.second.map(|_| self.between_phases.clone());
        view.current = Some(Current { plan, info, between_phases, is_confirmed: false });
        view.frames += 1;
        Ok(())
    }

    /// Ends a view's frame, once the draws of [`Phase::First`] are recorded. In `hybrid` mode it
    /// retests everything against their depth. Returns whether [`Phase::Second`] must be drawn, into
    /// the same target without clearing it.
    ///
    /// # Errors
    /// If the view has no frame waiting, or the scene was edited since [`Self::cull`].
    pub fn confirm(&self, encoder: &mut CommandEncoder, view: &mut View) -> Result<bool, Error> {
        let &Current { plan, info, is_confirmed, .. } = self.current(view)?;
        if is_confirmed {
            return Err(Error::Order("this frame of the view is already confirmed"));
        }
        if let Some(second) = plan.second {
            view.depths.capture_target(encoder);
            self.build_pyramid(encoder, view, Pass::DepthPyramid, StepId::Second, second);
            self.run_step(encoder, view, Pass::Retest, StepId::Second, second);
            self.request_results(encoder, view, info);
        }
        if plan.method.has_second_phase() {
            view.history.keep(encoder, &view.buffers.state, &view.buffers.history);
        }
        if let Some(current) = &mut view.current {
            (current.between_phases, current.is_confirmed) = (None, true);
        }
        Ok(plan.method.has_second_phase())
    }

    /// The draws of a phase of the view's current frame. They can be drawn any number of times,
    /// until the scene is edited or the view is culled again.
    ///
    /// # Errors
    /// If the phase has not been recorded, or the scene was edited since.
    pub fn draws<'a>(&'a self, view: &'a View, phase: Phase) -> Result<Draws<'a>, Error> {
        let current = self.current(view)?;
        let has_second_phase = current.plan.method.has_second_phase();
        let step = match phase {
            Phase::First => Some(StepId::First),
            Phase::Second if !has_second_phase => None,
            Phase::Second if current.is_confirmed => Some(StepId::Second),
            Phase::Second => return Err(Error::Order("the second phase has no draws before `confirm`")),
        };
        Ok(Draws { has_second_phase, ..self.draws_of(view, step, &current.info.camera) })
    }

    /// One trip through the scene: finds the visible set, and then writes its draws.
    fn run_step(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        name: Pass,
        id: StepId,
        plan: StepPlan,
    ) {
        let has_stream = self.scene.emitters.stream.totals(plan.goal == Goal::SelectProxies).members > 0;
        let pixels = plan.occluder.filter(|_| plan.tests_pixels);
        self.compute(encoder, view, name, (id, plan), pixels, |step, stream| {
            let stream = stream.filter(|_| has_stream);
            self.visibility.cull_members(step);
            if stream.is_some() {
                self.stream.list(step);
                self.visibility.cull_clusters(step);
            }
            if plan.goal != Goal::Estimate {
                stream.into_iter().for_each(|bindings| self.stream.emit(step, bindings));
                self.records.emit(step);
            }
        });
    }

    /// Builds the pyramid that a step tests against.
    fn build_pyramid(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        name: Pass,
        id: StepId,
        plan: StepPlan,
    ) {
        self.compute(encoder, view, name, (id, plan), plan.occluder, |step, _| self.pyramid.build(step));
    }

    /// Records one compute pass of a step. Its kernels can read `depth`.
    fn compute(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        name: Pass,
        (id, plan): (StepId, StepPlan),
        depth: Option<DepthSource>,
        record: impl FnOnce(&mut StepRecorder<'_>, Option<&StreamBindings>),
    ) {
        let mut recorder = StepRecorder {
            id,
            plan,
            frame: &view.uniforms.frame,
            step: view.uniforms.step(id),
            pass: Compute::begin(encoder, name.name(), view.timer.as_ref().map(|timer| timer.compute(name))),
            dispatch: &view.buffers.dispatch,
            device: &self.device,
            bind_groups: &mut view.bind_groups,
            depth: view.depths.bound(&self.depth_reader, depth),
        };
        record(&mut recorder, view.stream_bindings.as_ref());
        view.dispatches += recorder.pass.dispatches;
    }

    fn draw_proxies(&self, encoder: &mut CommandEncoder, view: &mut View, camera: &Camera) {
        let no_depth = view.depths.bound(&self.depth_reader, None);
        let bindings = view.bind_groups.get(&self.device, &self.proxies.bindings, no_depth).clone();
        let (Some(depth), order) = (&view.depths.proxies, camera.depth_order()) else { return };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(Pass::DrawProxies.name()),
            depth_stencil_attachment: bind::depth_attachment(&depth.attachment, Some(order.far())),
            timestamp_writes: view.timer.as_ref().map(|timer| timer.render(Pass::DrawProxies)),
            ..Default::default()
        });
        let draws = self.draws_of(view, Some(StepId::Proxies), camera);
        self.proxies.record(&mut pass, &bindings, draws, &depth.texture, order);
    }

    fn request_results(&self, encoder: &mut CommandEncoder, view: &mut View, info: FrameInfo) {
        let (instance_words, uploads) =
            (self.scene.entries.end().div_ceil(32), self.scene.journal.intact.clone());
        view.request_results(&self.device, encoder, info, instance_words, uploads);
    }

    fn draws_of<'a>(&'a self, view: &'a View, step: Option<StepId>, camera: &Camera) -> Draws<'a> {
        Draws {
            scene: &self.scene,
            quirks: self.quirks,
            uniforms: &view.uniforms,
            buffers: &view.buffers,
            stream_bindings: view.stream_bindings.as_ref(),
            issued: &view.issued,
            step,
            has_second_phase: false,
            mirrored_camera: camera.is_mirrored(),
        }
    }

    fn owns(&self, view: &View) -> Result<(), Error> {
        if view.culler == self.stamp { Ok(()) } else { Err(Error::Stale("view")) }
    }

    fn current<'a>(&self, view: &'a View) -> Result<&'a Current, Error> {
        self.owns(view)?;
        match &view.current {
            None => Err(Error::Order("the view has not been culled")),
            Some(current) if current.info.revision != self.scene.revision => {
                Err(Error::Order("the scene was edited after the view was culled"))
            }
            Some(current) => Ok(current),
        }
    }
}
