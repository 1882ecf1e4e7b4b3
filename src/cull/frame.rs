//! One view's frame, from top to bottom.
//!
//! `hybrid` is two-phase occlusion culling: [`Culler::cull`] predicts what is visible, the host draws
//! that, and the *retest* tests everything against a Hi-Z pyramid of the depth that it left. The retest lists what
//! the first phase missed. To *widen* that list is to add the rest of what is visible, so that one pass over it
//! settles coplanar surfaces as `off` does. The other modes have the first phase alone.

use std::mem::offset_of;

use wgpu::CommandEncoder;

use super::Culler;
use super::draws::{Draws, Phase};
use super::kernel::StepRecorder;
use super::plan::{self, DepthSource, FramePlan, Goal, StepPlan};
use super::settings::Mode;
use super::stream::passes::StreamBindings;
use super::target::DepthTarget;
use super::uniforms::{Frame, StepCounters, StepId};
use super::view::results::FrameInfo;
use super::view::timer::Pass;
use super::view::{Current, Stage, View};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::gpu::compute::Compute;
use crate::gpu::{bind, owned};

/// The size of an occlusion query's result.
const QUERY_BYTES: u64 = 8;

impl Culler {
    /// Starts a view's frame: uploads the scene's edits, and records the passes that write the
    /// draws of [`Phase::First`].
    ///
    /// Draw those into `target`, then call [`Self::confirm_all`] or [`Self::confirm`]. Do not edit the scene until the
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
        let (plan, info) = self.begin(encoder, view, camera, target, false)?;
        self.first_phase(encoder, view, plan, info);
        Ok(())
    }

    /// Uploads the edits, and readies a view for its frame.
    pub(super) fn begin(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
        target: &DepthTarget<'_>,
        has_receivers: bool,
    ) -> Result<(FramePlan, FrameInfo), Error> {
        self.owns(view)?;
        let draws_simplified = view.detail > 0.0 && self.scene.totals.detailed > 0;
        let settings = plan::safe_settings(view.settings, draws_simplified || view.clamps_depth);
        target.validate(settings.mode == Mode::Hybrid)?;
        owned::in_use_by(encoder);
        view.begin_frame(encoder)?;
        self.scene.flush(&self.device, encoder, !self.between_phases.is_held())?;
        self.prepare(encoder, view, settings, camera, target, has_receivers)
    }

    pub(super) fn first_phase(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        plan: FramePlan,
        info: FrameInfo,
    ) {
        if let Some(proxies) = plan.proxies {
            self.run_step(encoder, view, Pass::SelectProxies, StepId::Proxies, proxies, false);
            self.draw_proxies(encoder, view, &info.camera);
        }
        if plan.first.occluder.is_some() {
            self.build_pyramid(encoder, view, Pass::ProxyPyramid, StepId::First, plan.first);
        }
        self.run_step(encoder, view, Pass::Test, StepId::First, plan.first, false);
        self.list_lights(encoder, view, StepId::First, plan.first);
        if plan.second.is_none() {
            self.request_results(encoder, view, info);
        }

        let between_phases = plan.second.map(|_| self.between_phases.clone());
        view.current = Some(Current { plan, info, between_phases, stage: Stage::Culled });
        view.frames += 1;
    }

    /// Ends a view's frame, once the draws of [`Phase::First`] are recorded as a depth prepass. [`Phase::Second`]
    /// then holds all that is visible, in every mode and in one fixed order. Draw it over that depth, with colour.
    ///
    /// It may follow [`Self::confirm`], for a host that first completes the depth with what that added.
    ///
    /// # Errors
    /// If the view has no frame waiting, or the scene was edited since [`Self::cull`].
    #[doc(alias("prepass", "z-prepass"))]
    pub fn confirm_all(&self, encoder: &mut CommandEncoder, view: &mut View) -> Result<(), Error> {
        let &Current { plan, stage, .. } = self.current(view)?;
        if stage != Stage::Confirmed {
            return self.retest(encoder, view, Stage::Whole).map(drop);
        }
        if let Some(second) = plan.second.filter(|second| second.goal == Goal::Retest) {
            self.ask_to_widen(encoder, view);
            self.emit_again(encoder, view, second);
        }
        view.current.iter_mut().for_each(|current| current.stage = Stage::Whole);
        Ok(())
    }

    /// Ends a view's frame, once the draws of [`Phase::First`] are recorded. In `hybrid` mode it
    /// retests everything against their depth. Returns whether [`Phase::Second`] must be drawn, into
    /// the same target without clearing it.
    ///
    /// That phase has only what the first missed, so a surface in it covers any of the first at exactly the same depth.
    /// [`Self::confirm_all`] and [`Self::resolve_ties`] each settle such ties as `off` does.
    ///
    /// # Errors
    /// If the view has no frame waiting, or the scene was edited since [`Self::cull`].
    pub fn confirm(&self, encoder: &mut CommandEncoder, view: &mut View) -> Result<bool, Error> {
        self.retest(encoder, view, Stage::Confirmed)
    }

    /// After [`Self::confirm`], makes [`Phase::Second`] hold all that is visible if any of it ties with the first.
    ///
    /// To find that out, draw it inside an occlusion query, with a depth test of `Equal` and no writes, and resolve
    /// the query to the start of `samples`. The GPU decides, so nothing waits.
    ///
    /// # Errors
    /// If the last call for this view was not `confirm`, the scene was edited since, or `samples` does not have
    /// `COPY_SRC` and 8 bytes.
    pub fn resolve_ties(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        samples: &wgpu::Buffer,
    ) -> Result<(), Error> {
        let &Current { plan, stage, .. } = self.current(view)?;
        if stage != Stage::Confirmed {
            return Err(Error::Order("ties are resolved once, after `confirm`"));
        }
        if samples.size() < QUERY_BYTES || !samples.usage().contains(wgpu::BufferUsages::COPY_SRC) {
            return Err(Error::Invalid("the buffer of the query's result needs COPY_SRC and 8 bytes".into()));
        }
        if let Some(second) = plan.second.filter(|second| second.goal == Goal::Retest) {
            encoder.copy_buffer_to_buffer(samples, 0, &view.buffers.state, widen_at(view), QUERY_BYTES);
            self.emit_again(encoder, view, second);
        }
        view.current.iter_mut().for_each(|current| current.stage = Stage::TiesResolved);
        Ok(())
    }

    /// The frame's serial number is a word that is not zero, and is on the GPU already.
    fn ask_to_widen(&self, encoder: &mut CommandEncoder, view: &View) {
        let serial = offset_of!(Frame, serial) as u64;
        encoder.copy_buffer_to_buffer(&view.buffers.uniforms, serial, &view.buffers.state, widen_at(view), 4);
    }

    /// Writes the second phase's draws again, widened if they have been asked to be.
    fn emit_again(&self, encoder: &mut CommandEncoder, view: &mut View, second: StepPlan) {
        self.compute(encoder, view, Pass::ResolveTies, (StepId::Second, second), None, |step, stream| {
            self.emit(step, stream, true);
        });
    }

    /// Takes a frame that has been culled to its next stage, and says whether it has a second phase.
    fn retest(&self, encoder: &mut CommandEncoder, view: &mut View, next: Stage) -> Result<bool, Error> {
        let &Current { plan, info, stage, .. } = self.current(view)?;
        if stage != Stage::Culled {
            return Err(Error::Order("this frame of the view is already confirmed"));
        }
        if let Some(second) = plan.second {
            let widens = next == Stage::Whole && second.goal == Goal::Retest;
            if widens {
                self.ask_to_widen(encoder, view);
            }
            view.depths.capture_target(encoder);
            self.build_pyramid(encoder, view, Pass::DepthPyramid, StepId::Second, second);
            self.run_step(encoder, view, Pass::Retest, StepId::Second, second, widens);
            self.list_lights(encoder, view, StepId::Second, second);
            self.request_results(encoder, view, info);
        }
        if plan.method.has_second_phase() {
            view.history.keep(encoder, &view.buffers.state, &view.buffers.history);
        }
        if let Some(current) = &mut view.current {
            (current.between_phases, current.stage) = (None, next);
        }
        Ok(plan.method.has_second_phase() && !view.answers_only)
    }

    /// The draws of a phase of the view's current frame. They can be drawn any number of times,
    /// until the scene is edited or the view is culled again.
    ///
    /// # Errors
    /// If the phase has not been recorded, or the scene was edited since.
    pub fn draws<'a>(&'a self, view: &'a View, phase: Phase) -> Result<Draws<'a>, Error> {
        let current = self.current(view)?;
        let has_second_phase = current.plan.method.has_second_phase();
        let is_whole = phase == Phase::Second && current.stage == Stage::Whole;
        let step = match phase {
            Phase::First => Some(StepId::First),
            Phase::Second if view.answers_only => {
                return Err(Error::Order("a view that takes only answers has no second phase to draw"));
            }
            Phase::Second if !has_second_phase => is_whole.then_some(StepId::First),
            Phase::Second if current.stage != Stage::Culled => Some(StepId::Second),
            Phase::Second => return Err(Error::Order("the second phase has no draws before `confirm`")),
        };
        Ok(Draws { has_second_phase, is_whole, ..self.draws_of(view, step, &current.info.camera) })
    }

    /// A storage buffer with a bit for each instance that may be visible in the view's current frame, and the word at which
    /// they start. An instance's is bit `index % 32` of word `index / 32`. [Bounds that draw nothing](crate::Shape::bounds_only)
    /// have one too, so a host that makes its own draws on the GPU can leave out those whose bit is clear.
    ///
    /// # Errors
    /// If the frame has a second phase and is not yet confirmed, or the scene was edited since [`Self::cull`].
    pub fn visible_bits<'a>(&self, view: &'a View) -> Result<(&'a wgpu::Buffer, u32), Error> {
        let current = self.current(view)?;
        if current.plan.method.has_second_phase() && current.stage == Stage::Culled {
            return Err(Error::Order("what is visible is not known before `confirm`"));
        }
        Ok((&view.buffers.state, view.uniforms.step(current.info.deciding_step()).visible))
    }

    /// One trip through the scene: finds the visible set, and then writes its draws.
    fn run_step(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        name: Pass,
        id: StepId,
        plan: StepPlan,
        widens: bool,
    ) {
        let pixels = plan.occluder.filter(|_| plan.tests_pixels && view.uniforms.frame.samples == 1);
        let has_draws = plan.goal != Goal::Estimate && !(plan.goal == Goal::Retest && view.answers_only);
        self.compute(encoder, view, name, (id, plan), pixels, |step, stream| {
            self.visibility.cull_members(step, self.scene.tree.groups.len());
            if stream.is_some() {
                self.stream.list(step);
                self.visibility.cull_clusters(step);
            }
            if has_draws {
                stream.into_iter().for_each(|bindings| self.stream.sort(step, bindings));
                self.records.count(step);
                self.emit(step, stream, widens);
            }
        });
    }

    /// Writes a step's draws. A second call writes the same, but for what it has widened them by.
    fn emit(&self, step: &mut StepRecorder<'_>, stream: Option<&StreamBindings>, widens: bool) {
        if stream.is_some() {
            if widens {
                self.stream.widen(step);
            }
            self.stream.emit(step);
        }
        if widens {
            self.records.widen(step);
        }
        self.records.emit(step);
    }

    /// Lists the lights for each tile, if this is the step of the frame's last phase.
    fn list_lights(&self, encoder: &mut CommandEncoder, view: &mut View, id: StepId, plan: StepPlan) {
        let layout = view.lights;
        if plan.goal.is_last_phase() && layout.listed() > 0 {
            self.compute(encoder, view, Pass::Lights, (id, plan), None, |step, _| {
                self.lights.list(step, &layout)
            });
        }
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

    /// Records one compute pass of a step. Its kernels can read `depth`, and get the stream's bindings if the step has any
    /// streamed member.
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
        let has_stream = self.scene.emitters.stream.totals(plan.goal == Goal::SelectProxies).members > 0;
        record(&mut recorder, view.stream_bindings.as_ref().filter(|_| has_stream));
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
            stream_arguments: None,
            issued: &view.issued,
            step,
            has_second_phase: false,
            is_whole: false,
            mirrored_camera: camera.is_mirrored(),
        }
    }

    fn owns(&self, view: &View) -> Result<(), Error> {
        if view.culler == self.stamp { Ok(()) } else { Err(Error::Stale("view")) }
    }

    pub(super) fn current<'a>(&self, view: &'a View) -> Result<&'a Current, Error> {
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

/// Where in `state`, in bytes, the retest is told whether to widen its draws.
fn widen_at(view: &View) -> u64 {
    u64::from(view.uniforms.step(StepId::Second).counters) * 4 + offset_of!(StepCounters, widen) as u64
}
