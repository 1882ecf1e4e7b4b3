//! Readies a view for a frame: chooses its method, fits its buffers and fills in its uniforms.

use glam::Vec4;
use wgpu::{CommandEncoder, Features};

use super::Culler;
use super::bindings::layout;
use super::bindings::uniforms::{StepFlags as Do, StepId};
use super::hiz::pyramid;
use super::scene::rows::{Flags, LANES, when};
use super::settings::{Mode, Policy};
use super::target::DepthTarget;
use super::view::results::{Method, Tag};
use super::view::timer::Timer;
use super::view::{Current, View, strategy};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::gpu::{self, grow};

/// The groups of this many regions are tested in less time than one more dispatch takes.
const FEW_REGIONS: u32 = 32;

impl Culler {
    pub(super) fn plan(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
        target: &DepthTarget<'_>,
    ) -> Result<Current, Error> {
        self.fit(encoder, view, target)?;
        self.restart_timer(encoder, view);

        let (settings, totals) = (view.in_force, &self.scene.totals);
        let step = std::mem::replace(&mut view.origin, self.scene.origin) - self.scene.origin;
        view.strategy.last_camera = view.strategy.last_camera.map(|last| last.shifted(step));
        let last_camera = view.strategy.follow(camera, view.frames);
        let method = match settings.mode {
            Mode::Off => Method::Nothing,
            Mode::Frustum => Method::Frustum,
            _ if target.texture.sample_count() > 1 && self.quirks.cannot_read_samples => Method::Frustum,
            Mode::Proxy => Method::Proxies,
            Mode::Late => Method::Late,
            Mode::Hybrid => view.strategy.choose(view.frames, totals, target.samples(), settings.always_cull),
        };
        let uses_proxies = totals.proxies > 0
            && matches!(method, Method::Proxies | Method::Late | Method::PredictFromProxies);
        let retests = view.strategy.retests(method, view.frames, totals);
        view.strategy.has_history = method.has_second_phase();
        let (revision, instances) = (self.scene.revision, totals.instances);
        let tag = Tag {
            frame: view.frames,
            method,
            revision,
            instances,
            camera: *camera,
            room: view.room,
            origin: view.origin,
            layers: view.layers,
        };

        view.uniforms.frame.serial = tag.serial();
        self.describe(view, camera, last_camera.as_ref(), target);
        if view.filter(&mut self.scene, camera) {
            let offset = u64::from(view.uniforms.frame.refused) * 4;
            gpu::write(&self.device, encoder, &view.buffers.given, offset, &view.filter.refused.words);
        }
        self.set_flags(view, method, [uses_proxies, retests], target);
        gpu::write(&self.device, encoder, &view.buffers.uniforms, 0, view.uniforms.bytes());

        let bindings = self.passes.bind(&mut view.bindings, self.scene.tables(), &view.buffers);
        if uses_proxies {
            self.passes.bind_proxy_depth(bindings, target);
        }
        if retests {
            self.passes.bind_real_depth(bindings, target);
        } else if settings.mode != Mode::Hybrid {
            bindings.real_depth = None;
        }
        Ok(Current { tag, retest: retests.then(|| self.between_phases.clone()), confirmed: false })
    }

    /// Lays the frame out, makes the buffers fit it with the history kept, and clears them.
    fn fit(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        target: &DepthTarget<'_>,
    ) -> Result<(), Error> {
        let limit = grow::size_limit(&self.limits, wgpu::BufferUsages::STORAGE);
        view.room = view.needs.room(&self.scene, limit / 4, view.in_force.mode == Mode::Hybrid);
        let layout = layout::lay_out(&self.scene, view.room, &mut view.uniforms);
        let frame = &mut view.uniforms.frame;
        let texels;
        (frame.levels, texels) = pyramid::levels([target.viewport.width, target.viewport.height]);
        frame.row = self.scene.row;
        let widest =
            frame.record_words.max(frame.record_count).max(frame.seat_words).max(frame.bin_count).max(texels);
        let needed = (u64::from(self.scene.groups.leaves.len()) * u64::from(LANES)).max(widest.into());
        let most = u64::from(frame.row).pow(2) * u64::from(gpu::WORKGROUP);
        if needed > most {
            return Err(Error::Limit { what: "a dispatch, in invocations,", needed, limit: most });
        }

        // The history is read from the start of `given`, and the next one is copied there.
        let (old, last) = (view.buffers.given.clone(), &view.history);
        let refused = if view.in_force.mode == Mode::Hybrid {
            last.words.len().max(layout.history.words.len()) as u32
        } else {
            0
        };
        let owners = view.owners.as_deref().unwrap_or_default();
        let given = u64::from(refused) + u64::from(frame.instance_words) + owners.len() as u64 * 2;
        view.buffers.fit(&self.device, limit, &layout, [given, texels.into()], view.frames > 0)?;
        if view.buffers.given != old && view.strategy.has_history && refused > 0 {
            encoder.copy_buffer_to_buffer(&old, 0, &view.buffers.given, 0, last.words.len() as u64 * 4);
        }
        if view.buffers.given != old || frame.refused != refused {
            view.filter.forget_upload();
        }
        [
            frame.last_instances,
            frame.last_regions,
            frame.last_lanes,
            frame.last_seats,
            frame.last_clusters,
            frame.last_starts,
        ] = last.sections;
        (frame.last_version, frame.refused) = (last.version, refused);
        frame.owners = [refused + frame.instance_words, owners.len() as u32];
        gpu::write(&self.device, encoder, &view.buffers.given, u64::from(frame.owners[0]) * 4, owners);

        encoder.clear_buffer(&view.buffers.state, 0, Some(u64::from(layout.cleared) * 4));
        encoder.clear_buffer(&view.buffers.dispatch, 0, None);
        // A bundle draws the records after a bin's count too.
        encoder.clear_buffer(&view.buffers.indirect, 0, Some(layout.indirect * 4));
        view.history = layout.history;
        Ok(())
    }

    fn restart_timer(&self, encoder: &mut CommandEncoder, view: &mut View) {
        if !(view.in_force.timing && self.features.contains(Features::TIMESTAMP_QUERY)) {
            view.timer = None;
            return;
        }
        let timer = view.timer.get_or_insert_with(|| Timer::new(&self.device, &self.queue));
        timer.resolve(&self.device, encoder, view.frames.saturating_sub(1));
    }

    /// Fills in the camera, the policy and the sheets.
    fn describe(&self, view: &mut View, camera: &Camera, last: Option<&Camera>, target: &DepthTarget<'_>) {
        view.uniforms.set_camera(camera, last, &view.clip_planes, target);
        view.uniforms.set_detail(camera, view.detail);
        view.lod.follow(camera, view.origin, &mut view.uniforms.frame);
        let (frame, policy, scene) = (&mut view.uniforms.frame, view.in_force.policy, &self.scene);
        (frame.layers, frame.light_cost) = (view.layers, strategy::light_cost(target.samples()));
        frame.depth_step += self.quirks.depth_rounding;
        frame.back_faces = view.back_faces.into();
        frame.proxy_share = strategy::proxy_share(&view.in_force, &scene.totals);
        frame.exempt_flags = Flags::NEVER_CULL | when(policy.draw_occluders, Flags::OCCLUDER);
        frame.draw_above_radius = policy.draw_above_radius.unwrap_or(f32::MAX);
        frame.draw_below_triangles = policy.draw_below_triangles;
        let toward_eye = if camera.is_orthographic() { -camera.sight().extend(0.0) } else { Vec4::W };
        frame.sheet_count = scene.sheets.planes(
            |slot| scene.instances[slot].transform(),
            (camera.eye(), toward_eye),
            &mut frame.sheet_planes,
            &mut frame.sheet_thickness,
        );
    }

    /// Says what each step does.
    fn set_flags(
        &self,
        view: &mut View,
        method: Method,
        [uses_proxies, retests]: [bool; 2],
        target: &DepthTarget<'_>,
    ) {
        let has = |features| self.features.contains(features);
        let shared = when(method != Method::Nothing, Do::TEST_FRUSTUM)
            | when(view.uniforms.frame.region_count > FEW_REGIONS, Do::TEST_REGIONS)
            | when(self.quirks.faces_depend_on_neighbours && !view.back_faces, Do::PAD_CLUSTERS)
            | when(has(Features::INDIRECT_FIRST_INSTANCE), Do::FIRST_INSTANCE)
            | when(
                has(Features::INDIRECT_FIRST_INSTANCE | Features::MULTI_DRAW_INDIRECT_COUNT),
                Do::PACK_RECORDS,
            );
        let is_cut = method == Method::PredictFromProxies || view.strategy.cut_frame == view.frames;
        let occlusion = Do::TEST_PYRAMID | when(target.texture.sample_count() == 1, Do::TEST_PIXELS);
        let tests = shared
            | view.filter.flags
            | when(view.in_force.policy != Policy::default(), Do::OPEN_GROUPS)
            | when(view.owners.is_some(), Do::ONLY_OWNERS);
        view.uniforms.step_mut(StepId::Proxies).flags =
            shared | Do::SELECT_PROXIES | (view.filter.flags & Do::TEST_ROOMS);
        view.uniforms.step_mut(StepId::First).flags = tests
            | when(uses_proxies, occlusion | Do::FROM_PROXIES)
            | when(method.has_second_phase(), if is_cut { Do::CUT } else { Do::PREDICT })
            | when(method.has_second_phase(), Do::DEFER_SORTED);
        let retest = occlusion | when(method == Method::BackedOff, Do::ESTIMATE);
        view.uniforms.step_mut(StepId::Second).flags = when(retests, tests | Do::SECOND | retest);
    }
}
