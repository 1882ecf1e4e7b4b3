//! One view's frame, from top to bottom.
//!
//! `hybrid` is two-phase occlusion culling: [`Culler::cull`] predicts what is visible, the host draws
//! that, and [`Culler::confirm`] tests everything against a Hi-Z pyramid of the depth that it left.
//! The other modes have the first phase alone.

use wgpu::CommandEncoder;

use super::Culler;
use super::bindings::uniforms::{StepFlags, StepId};
use super::draws::{Draws, Phase};
use super::passes::{Bindings, Source};
use super::settings::Mode;
use super::target::DepthTarget;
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
    /// device's limits.
    pub fn cull(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
        target: &DepthTarget<'_>,
    ) -> Result<(), Error> {
        self.owns(view)?;
        let settings = view.safe_settings(&self.scene.totals);
        target.validate(settings.mode == Mode::Hybrid)?;
        view.in_force = settings;
        owned::in_use_by(encoder);
        view.begin_frame(encoder);
        self.scene.flush(&self.device, encoder, !self.between_phases.is_held())?;
        let current = self.plan(encoder, view, camera, target)?;

        if view.uniforms.step(StepId::First).flags.contains(StepFlags::FROM_PROXIES) {
            self.passes.proxy.prepare(&self.device, target.texture, camera.depth_order());
            compute(encoder, view, Pass::SelectProxies, |pass, view| self.step(pass, view, StepId::Proxies));
            self.draw_proxies(encoder, view, camera);
            compute(encoder, view, Pass::ProxyPyramid, |pass, view| {
                self.build_pyramid(pass, view, StepId::First)
            });
        }
        compute(encoder, view, Pass::Test, |pass, view| self.step(pass, view, StepId::First));
        if current.retest.is_none() {
            view.request_results(self, encoder, current.tag);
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
        let Current { tag, retest, confirmed } = self.current(view)?.clone();
        if confirmed {
            return Err(Error::Order("this frame of the view is already confirmed"));
        }
        if retest.is_some() {
            compute(encoder, view, Pass::DepthPyramid, |pass, view| {
                self.build_pyramid(pass, view, StepId::Second)
            });
            compute(encoder, view, Pass::Retest, |pass, view| self.step(pass, view, StepId::Second));
            view.request_results(self, encoder, tag);
        }
        if tag.method.has_second_phase() {
            view.keep_history(encoder);
        }
        view.current = Some(Current { tag, retest: None, confirmed: true });
        Ok(tag.method.has_second_phase())
    }

    /// One trip through the scene: finds the visible set, then emits it.
    fn step(&self, pass: &mut Compute<'_>, view: &View, step: StepId) {
        let (Some(bindings), passes, frame) = (&view.bindings, &self.passes, &view.uniforms.frame) else {
            return;
        };
        let (flags, totals) = (view.uniforms.step(step).flags, &self.scene.totals);
        let pixels = source(bindings, step).and_then(|source| source.pixels.as_ref());
        let has_stream =
            if step == StepId::Proxies { totals.proxy_stream } else { totals.stream }.members > 0;

        if flags.contains(StepFlags::TEST_REGIONS) {
            passes.visibility.cull_regions(pass, &bindings.visibility, frame, step);
        }
        passes.visibility.cull_members(pass, &bindings.visibility, pixels, frame, step);
        if has_stream {
            passes.visibility.cull_clusters(pass, &bindings.visibility, pixels, frame, step);
        }
        if flags.contains(StepFlags::ESTIMATE) {
            return;
        }
        if has_stream {
            let sorts = !flags.intersects(StepFlags::SELECT_PROXIES | StepFlags::DEFER_SORTED);
            passes.stream.record(
                pass,
                &bindings.stream,
                step,
                if sorts { totals.sorted_clusters } else { 0 },
            );
        }
        passes.records.record(pass, &bindings.records, frame, step);
    }

    fn draw_proxies(&self, encoder: &mut CommandEncoder, view: &View, camera: &Camera) {
        let Some(Bindings { proxy, proxy_depth: Some(source), .. }) = &view.bindings else { return };
        let (depth, order) = (source.texture.create_view(&Default::default()), camera.depth_order());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(Pass::DrawProxies.name()),
            depth_stencil_attachment: bind::depth_attachment(&depth, Some(order.far())),
            timestamp_writes: view.timer.as_ref().map(|timer| timer.render(Pass::DrawProxies)),
            ..Default::default()
        });
        let draws = view.draws(&self.scene, Some(StepId::Proxies), camera.is_mirrored());
        self.passes.proxy.record(&mut pass, proxy, draws, &source.texture, order);
    }

    /// Builds the pyramid that `step` tests against.
    fn build_pyramid(&self, pass: &mut Compute<'_>, view: &View, step: StepId) {
        if let Some(source) = view.bindings.as_ref().and_then(|bindings| source(bindings, step)) {
            self.passes.pyramid.record(pass, &source.pyramid, &view.uniforms.frame, step);
        }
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
        Ok(view.draws(&self.scene, step, current.tag.camera.is_mirrored()))
    }

    fn owns(&self, view: &View) -> Result<(), Error> {
        if view.culler == self.stamp { Ok(()) } else { Err(Error::Stale("view")) }
    }

    fn current<'a>(&self, view: &'a View) -> Result<&'a Current, Error> {
        self.owns(view)?;
        match &view.current {
            None => Err(Error::Order("the view has not been culled")),
            Some(current) if current.tag.revision != self.scene.revision => {
                Err(Error::Order("the scene was edited after the view was culled"))
            }
            Some(current) => Ok(current),
        }
    }
}

/// The depth that a step's pyramid is built from.
fn source(bindings: &Bindings, step: StepId) -> Option<&Source> {
    if step == StepId::Second { bindings.real_depth.as_ref() } else { bindings.proxy_depth.as_ref() }
}

fn compute(
    encoder: &mut CommandEncoder,
    view: &mut View,
    name: Pass,
    record: impl FnOnce(&mut Compute<'_>, &View),
) {
    let mut pass = Compute::begin(encoder, name.name(), view.timer.as_ref().map(|timer| timer.compute(name)));
    record(&mut pass, view);
    view.dispatches += pass.dispatches;
}
