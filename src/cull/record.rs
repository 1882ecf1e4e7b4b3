//! Records one view's frame.

use wgpu::{CommandEncoder, Features};

use super::pass::frame::*;
use super::scene::rows;
use super::view::buffers::{Bindings, COUNTER_WORDS};
use super::view::results::Tag;
use super::view::timer::Timer;
use super::view::{Current, strategy};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::Culler;
use crate::cull::draws::{Draws, Phase};
use crate::cull::settings::{Mode, Policy};
use crate::cull::target::DepthTarget;
use crate::cull::view::View;
use crate::cull::view::results::Method;
use crate::cull::view::timer::Pass;
use crate::gpu::{self, bind};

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
    /// device's limits.
    pub fn cull(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
        target: &DepthTarget<'_>,
    ) -> Result<(), Error> {
        self.owns(view)?;
        target.validate(view.settings.mode == Mode::Hybrid)?;
        if view.current.take().is_some_and(|last| last.tag.method.has_second_phase() && !last.confirmed) {
            log::warn!("a hybrid frame was culled but never confirmed, so it may have missed instances");
            view.strategy.has_history = false;
        }
        view.watch(encoder);
        self.scene.flush(&self.device, encoder)?;
        let replaced =
            view.buffers.fit(self, &mut view.uniforms, [target.viewport.width, target.viewport.height])?;
        view.strategy.has_history &= !replaced.history;
        if replaced.any || !view.bindings.as_ref().is_some_and(|bindings| bindings.is_current(self)) {
            view.bindings = Some(Bindings::new(self, &view.buffers));
            view.filter.forget_upload();
        }
        view.poll();
        self.restart_timer(encoder, view);

        let current = self.plan(encoder, view, camera, target);
        gpu::write(&self.device, encoder, &view.buffers.uniforms, view.uniforms.bytes());
        encoder.clear_buffer(&view.buffers.state, 0, Some(u64::from(view.uniforms.frame.work) * 4));
        encoder.clear_buffer(&view.buffers.dispatch, 0, None);
        if view.uniforms.step(StepId::First).flags & FROM_PROXIES != 0 {
            self.record_proxies(encoder, view, camera, target);
        }
        self.record_step(encoder, view, StepId::First, Pass::Test);

        let bindings = view.bindings.as_mut().expect("made above");
        if view.settings.mode != Mode::Hybrid {
            bindings.real_depth = None;
        }
        if current.retests {
            bindings.bind_real_depth(self, &view.buffers, target);
        } else {
            self.request_results(encoder, view, current.tag);
        }
        view.current = Some(current);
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
        let current = self.current(view)?;
        if current.confirmed {
            return Err(Error::Order("this frame of the view is already confirmed"));
        }
        let real_depth = view.bindings.as_ref().and_then(|bindings| bindings.real_depth.as_ref());
        if let Some((.., source)) = real_depth.filter(|_| current.retests) {
            let mut pass = begin(encoder, view, Pass::DepthPyramid);
            self.passes.pyramid.record(&mut pass, &source.pyramid, &view.uniforms.frame, StepId::Second);
            drop(pass);
            self.record_step(encoder, view, StepId::Second, Pass::Retest);
            self.request_results(encoder, view, current.tag);
        }
        view.current = Some(Current { confirmed: true, ..current });
        Ok(current.tag.method.has_second_phase())
    }

    /// The draws of a phase of the view's current frame. They can be drawn any number of times,
    /// until the scene is edited or the view is culled again.
    ///
    /// # Errors
    /// If the phase has not been recorded, or the scene was edited since.
    pub fn draws<'a>(&'a self, view: &'a View, phase: Phase) -> Result<Draws<'a>, Error> {
        let current = self.current(view)?;
        let step = match phase {
            Phase::First => Some(StepId::First),
            Phase::Second if !current.tag.method.has_second_phase() => None,
            Phase::Second if current.confirmed => Some(StepId::Second),
            Phase::Second => return Err(Error::Order("the second phase has no draws before `confirm`")),
        };
        Ok(Draws { scene: &self.scene, view, step, mirrored_camera: current.tag.camera.is_mirrored() })
    }

    fn owns(&self, view: &View) -> Result<(), Error> {
        if view.culler == self.stamp { Ok(()) } else { Err(Error::Stale("view")) }
    }

    fn current(&self, view: &View) -> Result<Current, Error> {
        self.owns(view)?;
        match view.current {
            None => Err(Error::Order("the view has not been culled")),
            Some(current) if current.tag.revision != self.scene.revision => {
                Err(Error::Order("the scene was edited after the view was culled"))
            }
            Some(current) => Ok(current),
        }
    }

    fn restart_timer(&self, encoder: &mut CommandEncoder, view: &mut View) {
        if !(view.settings.timing && self.features.contains(Features::TIMESTAMP_QUERY)) {
            view.timer = None;
            return;
        }
        let timer = view.timer.get_or_insert_with(|| Timer::new(&self.device, &self.queue));
        timer.resolve(&self.device, encoder, view.frames.saturating_sub(1));
    }

    /// Chooses the frame's method, and fills in its uniforms.
    fn plan(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
        target: &DepthTarget<'_>,
    ) -> Current {
        let (settings, totals) = (view.settings, &self.scene.totals);
        let last_camera = view.strategy.follow(camera, view.frames, totals);
        let method = match settings.mode {
            Mode::Off => Method::Nothing,
            Mode::Frustum => Method::Frustum,
            Mode::Proxy => Method::Proxies,
            Mode::Late => Method::Late,
            Mode::Hybrid => view.strategy.choose(view.frames, totals, target.samples(), settings.always_cull),
        };
        let uses_proxies = totals.proxies > 0
            && matches!(method, Method::Proxies | Method::Late | Method::PredictFromProxies);
        let retests = method.has_second_phase()
            || method == Method::BackedOff && view.strategy.wants_estimate(view.frames);
        view.strategy.has_history = method.has_second_phase();
        let tag = Tag {
            frame: view.frames,
            method,
            revision: self.scene.revision,
            instances: totals.instances,
            camera: *camera,
        };

        view.uniforms.set_camera(
            camera,
            last_camera.as_ref(),
            &view.detail_camera.unwrap_or(*camera),
            target,
        );
        let frame = &mut view.uniforms.frame;
        frame.proxy_share = strategy::proxy_share(&settings, totals);
        frame.exempt_flags = rows::NEVER_CULL | (rows::OCCLUDER * u32::from(settings.policy.draw_occluders));
        frame.draw_above_radius = settings.policy.draw_above_radius.unwrap_or(f32::MAX);
        frame.draw_below_triangles = settings.policy.draw_below_triangles;
        if view.filter(&mut self.scene, camera) {
            gpu::write(&self.device, encoder, &view.buffers.refused, &view.filter.refused.words);
        }

        let when = |on: bool, flags: u32| if on { flags } else { 0 };
        let shared = when(method != Method::Nothing, TEST_FRUSTUM)
            | when(self.features.contains(Features::INDIRECT_FIRST_INSTANCE), FIRST_INSTANCE)
            | when(
                self.features
                    .contains(Features::INDIRECT_FIRST_INSTANCE | Features::MULTI_DRAW_INDIRECT_COUNT),
                PACK_RECORDS,
            );
        let occlusion = TEST_PYRAMID | when(target.texture.sample_count() == 1, TEST_PIXELS);
        let tests = shared | view.filter.flags | when(settings.policy != Policy::default(), OPEN_GROUPS);
        view.uniforms.step_mut(StepId::Proxies).flags =
            shared | SELECT_PROXIES | (view.filter.flags & TEST_ROOMS);
        view.uniforms.step_mut(StepId::First).flags = tests
            | when(uses_proxies, occlusion | FROM_PROXIES)
            | when(method == Method::PredictFromHistory, PREDICT);
        view.uniforms.step_mut(StepId::Second).flags =
            tests | SECOND | if method == Method::BackedOff { TEST_PYRAMID | SPARSE } else { occlusion };
        Current { tag, retests, confirmed: false }
    }

    /// Selects proxies, draws them and builds the pyramid from their depth.
    fn record_proxies(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
        target: &DepthTarget<'_>,
    ) {
        let order = camera.depth_order();
        self.passes.proxy.prepare(&self.device, target.texture, order);
        view.bindings.iter_mut().for_each(|bindings| bindings.bind_proxy_depth(self, &view.buffers, target));
        self.record_step(encoder, view, StepId::Proxies, Pass::SelectProxies);

        let Some(Bindings { proxy, proxy_depth: Some((depth, source)), .. }) = &view.bindings else { return };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(Pass::DrawProxies.name()),
            depth_stencil_attachment: bind::depth_attachment(depth, Some(order.far())),
            timestamp_writes: view.timer.as_ref().map(|timer| timer.render(Pass::DrawProxies)),
            ..Default::default()
        });
        target.viewport.apply(&mut pass);
        let draws = Draws {
            scene: &self.scene,
            view,
            step: Some(StepId::Proxies),
            mirrored_camera: camera.is_mirrored(),
        };
        self.passes.proxy.record(&mut pass, proxy, draws, target.texture, order);
        drop(pass);
        self.passes.pyramid.record(
            &mut begin(encoder, view, Pass::ProxyPyramid),
            &source.pyramid,
            &view.uniforms.frame,
            StepId::First,
        );
    }

    fn record_step(&self, encoder: &mut CommandEncoder, view: &View, step: StepId, timed_as: Pass) {
        let (Some(bindings), frame) = (&view.bindings, &view.uniforms.frame) else { return };
        if step == StepId::Second {
            encoder.clear_buffer(&view.buffers.state, u64::from(frame.history) * 4, None);
        }
        let mut pass = begin(encoder, view, timed_as);
        let source = match step {
            StepId::Second => bindings.real_depth.as_ref().map(|(.., source)| source),
            _ => bindings.proxy_depth.as_ref().map(|(_, source)| source),
        };
        self.passes.test.record(
            &mut pass,
            &bindings.test,
            source.and_then(|source| source.pixels.as_ref()),
            frame,
            step,
        );
        if view.uniforms.step(step).flags & SPARSE == 0 {
            self.passes.compact.record(&mut pass, &bindings.compact, frame, step);
        }
    }

    fn request_results(&self, encoder: &mut CommandEncoder, view: &mut View, tag: Tag) {
        let visible = u64::from(view.uniforms.step(tag.deciding_step()).visible) * 4;
        let ranges = [
            0..u64::from(COUNTER_WORDS) * 4,
            visible..visible + u64::from(view.uniforms.frame.instance_words) * 4,
        ];
        view.readback.request(&self.device, encoder, &view.buffers.state, &ranges, tag);
    }
}

fn begin<'a>(encoder: &'a mut CommandEncoder, view: &View, pass: Pass) -> wgpu::ComputePass<'a> {
    let timestamp_writes = view.timer.as_ref().map(|timer| timer.compute(pass));
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(pass.name()), timestamp_writes })
}
