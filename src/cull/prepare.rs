//! Readies a view for a frame: fits its buffers, makes the plan, and gives that to the shaders.

use wgpu::{CommandEncoder, Features};

use super::Culler;
use super::plan::{DepthSource, FramePlan, Situation};
use super::scene::rows::{Flags, LANES, when};
use super::settings::{Mode, Settings};
use super::target::DepthTarget;
use super::uniforms::StepId;
use super::view::View;
use super::view::layout::{Layout, LayoutOptions};
use super::view::results::FrameInfo;
use super::view::timer::Timer;
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::gpu::grow;

impl Culler {
    /// Only fitting the buffers can fail, and that comes before the view learns anything from the frame.
    pub(super) fn prepare(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        settings: Settings,
        camera: &Camera,
        target: &DepthTarget<'_>,
        has_receivers: bool,
    ) -> Result<(FramePlan, FrameInfo), Error> {
        let layout = self.fit_buffers(encoder, view, settings, target, has_receivers)?;
        view.lights = layout.lights;
        self.restart_timer(encoder, view, settings);

        let shift = std::mem::replace(&mut view.origin, self.scene.origin) - self.scene.origin;
        let last_camera = view.cuts.follow(camera, shift, view.frames);
        self.describe_view(view, settings, camera, last_camera.as_ref(), target);
        let filters = view.find_filters(&mut self.scene, settings, camera);
        let uncovered_cost = view.uncovered_cost(&self.scene, camera);
        let plan = FramePlan::new(Situation {
            device: self.device_type,
            settings,
            totals: &self.scene.totals,
            regions: self.scene.tree.regions.len(),
            frame: view.frames,
            pixels: target.size().map(u64::from).iter().product(),
            samples: target.texture.sample_count(),
            can_read_samples: !self.quirks.cannot_read_samples,
            has_pixel_level: layout.pixel_words > 0,
            lights: view.lights.listed(),
            is_cut: last_camera.is_none(),
            uncovered_cost,
            has_history: view.has_history,
            has_readers: *view.has_readers.get_mut(),
            has_receivers,
            filters,
            payoff: &view.payoff,
        });
        let info = self.commit(view, &plan, camera);

        self.bind(view, &plan, settings, camera, target);
        self.describe_plan(view, &plan, &info, target);
        view.upload_refused(&self.device, encoder, self.scene.entries.end().div_ceil(32));
        view.lights.reset(
            &self.device,
            &self.staging,
            encoder,
            &view.buffers.lights,
            camera,
            target.viewport,
        );
        self.staging.write(&self.device, encoder, &view.buffers.uniforms, view.uniforms.bytes());
        Ok((plan, info))
    }

    /// Lays the frame out and makes the buffers fit it, with the history kept.
    fn fit_buffers(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        settings: Settings,
        target: &DepthTarget<'_>,
        has_receivers: bool,
    ) -> Result<Layout, Error> {
        let limit = grow::size_limit(&self.limits, wgpu::BufferUsages::STORAGE);
        let options = LayoutOptions {
            settings,
            size: target.size(),
            samples: target.texture.sample_count(),
            keeps_back_faces: view.back_faces,
            lists_lights: view.lists_lights,
            has_receivers,
            needs: &view.stream_needs,
            last_history: &view.history,
            features: self.features,
            quirks: self.quirks,
            most_words: limit / 4,
        };
        let layout = Layout::new(&self.scene, &options, &mut view.uniforms);
        let needed = layout.widest_dispatch(u64::from(self.scene.tree.groups.len()) * u64::from(LANES));
        let most = self.scene.widest_dispatch();
        if needed > most {
            return Err(Error::Limit { what: "a dispatch, in invocations,", needed, limit: most });
        }

        let (old_history, old_refused) = (view.buffers.history.hold(), view.buffers.refused.hold());
        view.buffers.fit(&self.device, encoder, &layout, limit, view.frames > 0)?;
        if *view.buffers.history != *old_history && view.has_history && layout.history_words > 0 {
            encoder.copy_buffer_to_buffer(&old_history, 0, &view.buffers.history, 0, view.history.bytes());
        }
        if *view.buffers.refused != *old_refused {
            view.filter.forget_upload();
        }
        view.history = layout.next_history.clone();
        Ok(layout)
    }

    fn restart_timer(&mut self, encoder: &mut CommandEncoder, view: &mut View, settings: Settings) {
        if !(settings.timing && self.features.contains(Features::TIMESTAMP_QUERY)) {
            view.timer = None;
        } else if let Some(timer) = &mut view.timer {
            timer.resolve(&self.device, encoder, view.frames.saturating_sub(1));
        } else {
            let queries = self.query_sets.take(&self.device, self.quirks.most_query_sets);
            view.timer = queries.map(|queries| Timer::new(&self.device, &self.queue, queries));
        }
    }

    /// Fills in the uniforms that do not depend on the plan: the camera and the policy.
    fn describe_view(
        &self,
        view: &mut View,
        settings: Settings,
        camera: &Camera,
        last_camera: Option<&Camera>,
        target: &DepthTarget<'_>,
    ) {
        let has_distant_near_plane = view.cuts.has_distant_near_plane(camera);
        view.uniforms.set_camera(camera, last_camera, &view.clip_planes, has_distant_near_plane, target);
        view.uniforms.set_detail(camera, view.detail);
        view.lod.follow(camera, view.origin, &mut view.uniforms.frame);
        let (frame, policy) = (&mut view.uniforms.frame, settings.policy);
        (frame.layers, frame.back_faces) = (view.layers, view.back_faces.into());
        (frame.shading_cost, frame.clamps_depth) = (view.shading_cost, view.clamps_depth.into());
        frame.answers_only = view.answers_only.into();
        frame.depth_step += self.quirks.depth_rounding;
        frame.exempt_flags = Flags::NEVER_CULL | when(policy.draw_occluders, Flags::OCCLUDER);
        frame.draw_above_radius = policy.draw_above_radius.unwrap_or(f32::MAX);
        frame.draw_below_triangles = policy.draw_below_triangles;
    }

    /// Notes in the view what later plans need to know of this one, and returns what its results will need.
    fn commit(&self, view: &mut View, plan: &FramePlan, camera: &Camera) -> FrameInfo {
        let instances = self.scene.totals.instances;
        view.has_history = plan.method.has_second_phase();
        if plan.starts_afresh {
            view.payoff.start_afresh();
        }
        if plan.second.is_some() {
            view.payoff.note_retest(view.frames, instances);
        }
        let streams = [StepId::First, StepId::Second].map(|step| view.uniforms.step(step).stream);
        FrameInfo {
            frame: view.frames,
            method: plan.method,
            revision: self.scene.revision,
            instances,
            camera: *camera,
            origin: view.origin,
            layers: view.layers,
            overhead: plan.overhead,
            unlisted_lights: if view.lists_lights { view.lights.count - view.lights.listed() } else { 0 },
            stream_capacity: streams.map(|stream| (stream.index_capacity, stream.block_capacity)),
        }
    }

    /// Readies the depth that the plan reads, and drops the bind groups that hold anything else.
    fn bind(
        &mut self,
        view: &mut View,
        plan: &FramePlan,
        settings: Settings,
        camera: &Camera,
        target: &DepthTarget<'_>,
    ) {
        if view.bind_groups.update(&self.scene, &view.buffers, &[]) {
            let bindings = self.stream.bind(&self.device, &self.scene.emitters.stream, &view.buffers.stream);
            view.stream_bindings = Some(bindings);
        }
        if plan.proxies.is_some() {
            self.proxies.prepare(&self.device, target.texture, camera.depth_order());
            if view.depths.fit_proxies(&self.device, target) {
                view.bind_groups.forget(DepthSource::Proxies);
            }
        }
        let has_changed = match plan.second {
            Some(_) => view.depths.set_target(&mut self.depth_reader, target),
            None => settings.mode != Mode::Hybrid && view.depths.forget_target(),
        };
        if has_changed {
            view.bind_groups.forget(DepthSource::Target);
        }
    }

    fn describe_plan(&self, view: &mut View, plan: &FramePlan, info: &FrameInfo, target: &DepthTarget<'_>) {
        let frame = &mut view.uniforms.frame;
        (frame.serial, frame.proxy_share, frame.cheap_cut_cost) =
            (info.serial(), plan.proxy_share, plan.cheap_cut_cost);
        for (id, planned) in StepId::ALL.into_iter().zip([plan.proxies, Some(plan.first), plan.second]) {
            let (Some(planned), step) = (planned, view.uniforms.step_mut(id)) else { continue };
            (step.flags, step.depth_origin) =
                (planned.into(), view.depths.origin(planned.occluder, target.viewport));
        }
    }
}
