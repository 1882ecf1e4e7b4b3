//! Shadows that cost what is visible: virtual shadow maps for the sun and for lamps.
//!
//! A frame has three steps. The camera's finished depth *requests* the pages that it will sample. The cache then finds
//! which of those it lacks or something has changed in, and what casts into them. Last, the host draws those casters,
//! in two phases.
//! `docs/shadows.md` describes the method, and `frame.wgsl` the words.

pub(crate) mod bins;
pub(crate) mod cache;
pub(crate) mod draws;
mod layout;
mod levels;
pub(crate) mod passes;
pub(crate) mod requests;
pub(crate) mod uniform;

use wgpu::CommandEncoder;

use self::cache::ShadowCache;
use self::draws::ShadowDraws;
use self::layout::{Capacity, SHADOW_PACKET_CORNERS, ShadowLayout, Work, WorkCounters};
use self::passes::ShadowStage;
use self::requests::{Progress, Requests, ShadowCounters, Update};
use self::uniform::{ShadowFrame, ShadowOptions};
use super::Culler;
use super::bindings::Binding;
use super::kernel::StepRecorder;
use super::plan::{DepthSource, Method, StepPlan};
use super::target::DepthTarget;
use super::uniforms::StepId;
use super::view::timer::Pass;
use super::view::{Current, Stage, View};
use crate::core::error::Error;
use crate::gpu::arena::Arena;
use crate::gpu::compute::Compute;
use crate::gpu::grow;
use crate::gpu::shader::Shader;

impl Culler {
    /// Requests the shadows of all that a view's frame has drawn into `depth`. That must be finished: in a frame of two
    /// phases, [confirm](Self::confirm) it and draw the second phase's depth first. Surfaces that write no depth request
    /// theirs after this, in a pass of [`ShadowStage::Request`]. Then call [`Self::cull_shadows`].
    ///
    /// # Errors
    /// If the cache belongs to another culler, the frame is not ready, the depth cannot be read or is not the size of the
    /// view, the distance is not above 0, or the scene has outgrown the device's limits.
    pub fn request_shadows(
        &mut self,
        encoder: &mut CommandEncoder,
        (view, cache): (&mut View, &mut ShadowCache),
        depth: &DepthTarget<'_>,
        options: &ShadowOptions,
    ) -> Result<(), Error> {
        let &Current { plan, info, stage, .. } = self.current(view)?;
        options.validate()?;
        if cache.culler != self.stamp {
            return Err(Error::Stale("cache of shadows"));
        }
        if plan.method.has_second_phase() && stage == Stage::Culled {
            return Err(Error::Order("a view requests shadows after it is confirmed"));
        }
        depth.validate(false)?;
        let is_multisampled = depth.texture.sample_count() > 1;
        if !self.can_read(depth.texture)
            || depth.size() != view.uniforms.frame.size
            || is_multisampled && depth.texture.sample_count() != view.uniforms.frame.samples
        {
            return Err(Error::Target(
                "shadows need depth that shaders can read, with the view's size and its samples or one"
                    .into(),
            ));
        }
        if plan.method == Method::Nothing {
            cache.clear();
        }

        let own = view.shadows.get_or_insert_with(|| Requests::new(&self.device).into());
        (own.frame, own.update) = (info.frame, None);
        if own.depths.set_target(&mut self.depth_reader, depth) {
            own.bind_groups.forget(DepthSource::Target);
        }
        let (frame, limit) =
            (&view.uniforms.frame, grow::size_limit(&self.limits, wgpu::BufferUsages::STORAGE));
        let depth_step = depth.depth_step() + self.quirks.depth_rounding;
        let (mut uniform, levels) = ShadowFrame::new(&info.camera, frame, depth_step, options);
        uniform.depth_origin = own.depths.origin(Some(DepthSource::Target), depth.viewport);
        uniform.viewport = [depth.viewport.x, depth.viewport.y];
        uniform.detail = if self.scene.totals.detailed > 0 { view.detail } else { 0.0 };
        uniform.source_count = if options.lamps { self.scene.lights.source_count() } else { 0 };
        // A lamp is asked only if it reaches the middle of a block, so lamps need smaller ones.
        uniform.block = if uniform.source_count > 0 { 4 } else { 8 };
        uniform.page_count = layout::page_count(frame.size, limit / 4);
        uniform.tests_members_only = (plan.method == Method::Nothing).into();

        let capacity = Capacity {
            pairs: own
                .capacity
                .for_scene(&self.scene)
                .pairs
                .min(view.stream_needs.most_clusters.saturating_mul(uniform.page_count)),
            packets: own.capacity.packets.min(view.stream_needs.most_indices / SHADOW_PACKET_CORNERS),
        };
        let (pages, work) =
            (uniform.page_count, Work::new(&self.scene, uniform.page_count, capacity, limit / 4));
        Arena::fit_all(&self.device, &mut [(&mut own.table, layout::request_words(pages))], limit, false)?;
        let invalidation = cache.begin(
            (&self.device, encoder),
            (&self.scene, frame),
            (&mut uniform, levels),
            &work,
            limit,
        )?;
        let of = (cache.stamp, cache.serial);
        own.update = Some(Update {
            of,
            pages,
            at: work.at,
            zeroed_words: work.zeroed_words,
            invalidation,
            progress: Progress::Requested,
        });
        self.staging.write(&self.device, encoder, &own.uniform, &[uniform]);
        encoder.clear_buffer(&own.table, 0, None);
        own.depths.capture_target(encoder);

        self.bind_shadows(view, cache);
        self.record_shadows(encoder, (view, cache), (Pass::RequestShadows, plan.first), |step| {
            self.shadows.request(step, uniform.block, is_multisampled)
        });
        Ok(())
    }

    /// Gives each page that the view has requested a place in the cache, and finds the large casters of those that must be
    /// drawn. In `off` that is all of them. Draw the casters, and then call [`Self::confirm_shadows`].
    ///
    /// # Errors
    /// If the last thing that was done with the view and with the cache was not [`Self::request_shadows`], or the scene
    /// was edited since.
    pub fn cull_shadows<'a>(
        &'a self,
        encoder: &mut CommandEncoder,
        (view, cache): (&'a mut View, &'a mut ShadowCache),
    ) -> Result<ShadowDraws<'a>, Error> {
        let plan = self.current(view)?.plan.first;
        let Update { pages, at, zeroed_words, invalidation, .. } =
            view.advance_shadows(cache, Progress::Requested, Progress::Culled)?;
        encoder.clear_buffer(&cache.work, 0, Some(zeroed_words * 4));
        encoder.clear_buffer(&cache.dispatch, 0, None);
        self.record_shadows(encoder, (view, cache), (Pass::CullShadows, plan), |step| {
            self.shadows.update(step, pages, &at, invalidation)
        });
        Ok(self.shadow_draws((view, cache), &at, Pass::DrawShadows))
    }

    /// Finds the rest of the casters, but for those that the first have hidden from the light. Draw them too.
    ///
    /// # Errors
    /// If the last thing that was done with the view and with the cache was not [`Self::cull_shadows`], or the scene was
    /// edited since.
    pub fn confirm_shadows<'a>(
        &'a self,
        encoder: &mut CommandEncoder,
        (view, cache): (&'a mut View, &'a mut ShadowCache),
    ) -> Result<ShadowDraws<'a>, Error> {
        let &Current { plan, info, .. } = self.current(view)?;
        let Update { at, .. } = view.advance_shadows(cache, Progress::Culled, Progress::Confirmed)?;
        cache.is_confirmed = true;
        self.record_shadows(encoder, (view, cache), (Pass::RetestShadows, plan.first), |step| {
            self.shadows.confirm(step, &at)
        });
        let counters = [(&*cache.work, 0..size_of::<WorkCounters>() as u64)];
        view.shadows.iter_mut().for_each(|own| {
            own.readback.request(&self.device, encoder, &counters, (info.frame, cache.serial))
        });
        Ok(self.shadow_draws((view, cache), &at, Pass::DrawSecondShadows))
    }

    fn shadow_draws<'a>(
        &'a self,
        (view, cache): (&'a View, &'a ShadowCache),
        at: &ShadowLayout,
        pass: Pass,
    ) -> ShadowDraws<'a> {
        ShadowDraws {
            bins: &self.scene.emitters.caster_bins,
            bind_group: view.shadow_group(ShadowStage::Cast).expect("the request made it"),
            calls: &cache.calls,
            instance_bits: (&cache.work, at.instance_bits),
            viewport: self.shadows.viewport(&self.device),
            timestamp_writes: view.timestamps_of(pass),
            has_spill: pass == Pass::DrawSecondShadows,
            issued: &view.issued,
        }
    }

    /// Whether shaders on this device can read a depth texture, as [`Self::request_shadows`] needs.
    pub fn can_read(&self, depth: &wgpu::Texture) -> bool {
        depth.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
            && !(depth.sample_count() > 1 && self.quirks.cannot_read_samples)
    }

    /// WGSL for the host's three [stages](ShadowStage), with their bindings in `group`. It needs [`Self::lights_wgsl`] and
    /// [`Self::stream_wgsl`] beside it. The [guide](crate::guide::shadows) lists what it declares. Its other names, which
    /// all start with `shadow` in some case, are private and may change.
    pub fn shadows_wgsl(group: u32) -> String {
        format!(
            "{}const SHADOW_GROUP = {group}u;\n",
            Shader::at("cull/shadows/host.wgsl").source_within("cull/shadows/")
        )
    }

    /// The layout of the group that [`Self::shadows_wgsl`] binds in one stage.
    pub fn shadow_layout(&self, stage: ShadowStage) -> &wgpu::BindGroupLayout {
        &self.shadows.layouts[stage as usize]
    }

    /// The group for [`ShadowStage::Request`], between [`Self::request_shadows`] and [`Self::cull_shadows`].
    ///
    /// # Errors
    /// At any other time.
    pub fn shadow_requests<'a>(&self, view: &'a View) -> Result<&'a wgpu::BindGroup, Error> {
        let group = view
            .shadow_group(ShadowStage::Request)
            .filter(|_| view.shadow_progress() == Some(Progress::Requested));
        group.ok_or(Error::Order("surfaces request shadows between `request_shadows` and `cull_shadows`"))
    }

    /// The group for [`ShadowStage::Sample`]. Unless the view [has shadows](View::has_shadows), every light gets everywhere.
    pub fn shadow_maps<'a>(&'a self, view: &'a View) -> &'a wgpu::BindGroup {
        let group = view
            .shadow_group(ShadowStage::Sample)
            .filter(|_| view.has_shadows() && view.culler == self.stamp);
        group.unwrap_or_else(|| self.shadows.no_shadows(&self.device))
    }

    /// Makes the bind groups again if any buffer in them has been replaced.
    fn bind_shadows(&self, view: &mut View, cache: &ShadowCache) {
        let Some(own) = view.shadows.as_deref_mut() else { return };
        let [a, b, c, d, e, f, g] = cache.bindings();
        let sources = (Binding::LightSources, self.scene.lights.buffers()[1]);
        let driven = (Binding::Driven, self.scene.drivers.rows.buffer());
        let others = [
            a,
            b,
            c,
            d,
            e,
            f,
            g,
            sources,
            driven,
            (Binding::ShadowFrame, &own.uniform),
            (Binding::Requests, &own.table),
        ];
        if own.bind_groups.update(&self.scene, &view.buffers, &others) {
            let bind = |stage: ShadowStage| {
                stage.bind(&self.device, self.shadow_layout(stage), |binding| own.bind_groups.buffer(binding))
            };
            (own.host_groups, own.texels) = (Some(ShadowStage::ALL.map(bind)), Some(cache.texels.hold()));
        }
    }

    /// Records one compute pass. Its kernels have the view's `frame`, and no use for a step.
    fn record_shadows(
        &self,
        encoder: &mut CommandEncoder,
        (view, cache): (&mut View, &ShadowCache),
        (name, plan): (Pass, StepPlan),
        record: impl FnOnce(&mut StepRecorder<'_>),
    ) {
        let Some(own) = view.shadows.as_deref_mut() else { return };
        let mut recorder = StepRecorder {
            id: StepId::First,
            plan,
            frame: &view.uniforms.frame,
            step: view.uniforms.step(StepId::First),
            pass: Compute::begin(encoder, name.name(), view.timer.as_ref().map(|timer| timer.compute(name))),
            dispatch: &cache.dispatch,
            device: &self.device,
            bind_groups: &mut own.bind_groups,
            depth: own.depths.bound(&self.depth_reader, Some(DepthSource::Target)),
        };
        record(&mut recorder);
        view.dispatches += recorder.pass.dispatches;
    }
}

impl View {
    /// Whether its last frame has [confirmed its shadows](Culler::confirm_shadows).
    pub fn has_shadows(&self) -> bool {
        self.shadow_progress() == Some(Progress::Confirmed)
    }

    /// What the shadows of the latest frame that has come back took, while the view has any.
    pub fn shadow_counters(&self) -> Option<ShadowCounters> {
        self.current_shadows()?.latest
    }

    fn current_shadows(&self) -> Option<&Requests> {
        self.shadows.as_deref().filter(|own| own.frame + 1 == self.frames && own.update.is_some())
    }

    fn shadow_progress(&self) -> Option<Progress> {
        Some(self.current_shadows()?.update?.progress)
    }

    /// Takes this frame's update of a cache from one step to the next.
    fn advance_shadows(
        &mut self,
        cache: &ShadowCache,
        from: Progress,
        to: Progress,
    ) -> Result<Update, Error> {
        let is_next = self.shadow_progress() == Some(from);
        let update = self.shadows.as_mut().and_then(|own| own.update.as_mut());
        let update = update.filter(|update| is_next && update.of == (cache.stamp, cache.serial));
        let update = update
            .ok_or(Error::Order("shadows are requested, culled and confirmed in turn, with one cache"))?;
        update.progress = to;
        Ok(*update)
    }

    fn shadow_group(&self, stage: ShadowStage) -> Option<&wgpu::BindGroup> {
        Some(&self.current_shadows()?.host_groups.as_ref()?[stage as usize])
    }
}
