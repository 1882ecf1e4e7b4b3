//! Records one view's frame.

use wgpu::{CommandEncoder, RenderPass};

use crate::core::camera::{Camera, DepthOrder};
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::cull::settings::Mode;
use crate::cull::target::DepthTarget;
use crate::cull::view::View;
use crate::gpu::{self, bind};
use crate::render::lights::lighting::Shading;
use crate::render::lights::lighting::{LightUniform, ToneMapping};
use crate::render::painter::Painter;
use crate::render::pipelines::Output;
use crate::render::target::Attachments;
use crate::render::target::Target;
use crate::render::{RenderView, Renderer, bins, shadows};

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
        let mode = view.settings().mode;
        target.validate(self.device.features(), mode == Mode::Hybrid)?;
        self.flush(encoder)?;
        view.other_draws = self.lighting.shows_sky().into();
        self.render_shadows(encoder, view, camera)?;
        self.cull(encoder, view, camera, &target.depth)?;
        view.shot = Some((*camera, target.depth.viewport()));
        let (output, attachments) = self.begin(encoder, view, camera, target);

        let is_last = !self.culler.draws(view, Phase::First)?.has_second_phase();
        let mut pass = begin_pass(
            encoder,
            target,
            &attachments,
            output,
            true,
            is_last,
            view.timestamp_writes(Phase::First),
        );
        self.draw(&mut pass, view, output, &[Phase::First], is_last, false)?;
        drop(pass);
        if self.confirm(encoder, view)? {
            let mut pass = begin_pass(
                encoder,
                target,
                &attachments,
                output,
                false,
                true,
                view.timestamp_writes(Phase::Second),
            );
            self.draw(&mut pass, view, output, &[Phase::Second], true, false)?;
        }
        self.count_deformed(encoder, view);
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
        let flip = view.shot.is_some_and(|(culled, _)| culled.is_mirrored() != camera.is_mirrored());
        let (output, attachments) = self.begin(encoder, view, camera, target);
        let mut pass = begin_pass(encoder, target, &attachments, output, true, true, None);
        self.draw(&mut pass, view, output, &[Phase::First, Phase::Second], true, flip)
    }

    /// Records the upload of a few megabytes of the images that new materials have brought, and says whether
    /// more are waiting.
    ///
    /// The next frame would upload them all at once, with a staging copy of each. To load a scene in
    /// little more memory than its textures take on the GPU, drop your own `Arc`s to the images, and then
    /// call this, submit and wait until it returns `false`.
    pub fn upload_textures(&mut self, encoder: &mut CommandEncoder) -> bool {
        const BATCH_BYTES: u64 = 4 << 20;
        // This lets go of the last batch's staging buffers before the next are made.
        self.recover();
        let more = self.materials.textures.upload(&mut self.journal, BATCH_BYTES);
        self.journal.record(&self.device, encoder);
        more
    }

    /// Queues again the uploads of any encoder that never ran.
    fn recover(&mut self) {
        if self.journal.recover() {
            self.poses.are_stale = true;
            self.shadow.contents = None;
        }
    }

    fn flush(&mut self, encoder: &mut CommandEncoder) -> Result<(), Error> {
        self.recover();
        self.pack_vertices()?;
        self.vertices.flush(&self.device, &mut self.journal)?;
        self.flush_poses()?;
        self.materials.flush(&self.device, &mut self.journal)?;
        self.journal.record(&self.device, encoder);
        Ok(())
    }

    /// Sets up what both main passes share.
    fn begin(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        camera: &Camera,
        target: &Target<'_>,
    ) -> (Output, Attachments) {
        let contents = self.lighting.shadow_distance.and(self.shadow.contents);
        let shadow = contents.map(|contents| (contents.sun, contents.texel));
        gpu::write(
            &self.device,
            encoder,
            &self.light,
            0,
            &[LightUniform::new(camera, &self.lighting, shadow, view.clip_planes())],
        );
        let is_lit = self.lighting.shading == Shading::Lit;
        let punctual = is_lit && self.lights.write(&self.device, encoder, camera, self.culler.origin());
        let depth = target.depth.texture();
        let output = Output {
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
        };
        (output, target.attachments())
    }

    /// Draws the phases' surfaces that write depth and, if this is the last pass, all that follows them.
    fn draw(
        &mut self,
        pass: &mut RenderPass<'_>,
        view: &View,
        output: Output,
        phases: &[Phase],
        is_last: bool,
        flip: bool,
    ) -> Result<(), Error> {
        pass.set_bind_group(0, self.frame_bindings(output.color.is_some()), &[]);
        let (pipelines, materials, vertices) = (&mut self.pipelines, &self.materials, &self.vertices);
        let mut painter =
            Painter { pass, pipelines, materials, vertices, output, flip, subject: None, textures: None };
        for &phase in phases {
            painter.draw(&self.culler.draws(view, phase)?, bins::SOLID);
        }
        if is_last {
            if self.lighting.shows_sky() {
                painter.draw_sky();
            }
            for &phase in phases {
                painter.draw(&self.culler.draws(view, phase)?, bins::SORTED);
            }
        }
        Ok(())
    }

    fn frame_bindings(&mut self, with_shadow_map: bool) -> &wgpu::BindGroup {
        let [positions, uvs, looks] = self.vertices.buffers();
        let [materials, maps] = self.materials.buffers();
        let buffers = [self.culler.instance_buffer(), materials, positions, uvs, looks, maps];
        let map = if with_shadow_map { self.shadow.map_or_stand_in() } else { &self.shadow.stand_in.1 };
        let cached = &mut self.frame_bindings[usize::from(with_shadow_map)];
        cached.take_if(|(bound, view, _)| (bound.each_ref(), &*view) != (buffers, map));
        let (.., group) = cached.get_or_insert_with(|| {
            let shadow = [
                wgpu::BindingResource::TextureView(map),
                wgpu::BindingResource::Sampler(&self.shadow.sampler),
            ];
            let [for_vertices @ .., maps] = buffers;
            let resources = std::iter::once(&*self.light)
                .chain(for_vertices)
                .map(wgpu::Buffer::as_entire_binding)
                .chain(shadow)
                .chain([&*self.lights.buffer, maps].map(wgpu::Buffer::as_entire_binding));
            (
                buffers.map(Clone::clone),
                map.clone(),
                bind::group(&self.device, &self.pipelines.frame_layout, resources),
            )
        });
        group
    }

    /// Draws the shadow map from a view of its own, unless it already holds the same.
    fn render_shadows(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut RenderView,
        camera: &Camera,
    ) -> Result<(), Error> {
        let Some(distance) = self.lighting.shadow_distance.filter(|_| self.lighting.shading == Shading::Lit)
        else {
            self.shadow.contents = None;
            return Ok(());
        };
        // The camera's filters, proxies and late answers say nothing of what the sun sees.
        let mode = match view.settings().mode {
            mode @ (Mode::Off | Mode::Frustum) => mode,
            _ => Mode::Hybrid,
        };
        let (sun, texel) = shadows::fit::sun_camera(
            camera,
            self.lighting.sun(),
            distance,
            self.shadow.extent.seen_from(camera, &self.culler),
        )?;
        let detail = (self.level_groups > 0).then_some(view.detail_camera().unwrap_or(*camera));
        let contents = shadows::Contents {
            sun,
            texel,
            revision: self.culler.revision(),
            mode,
            detail,
            layers: view.layers(),
            lod_bias: view.lod_bias(),
            error: view.detail(),
        };
        if !self.shadow.receipt.take_lost()
            && !self.culler.has_drivers()
            && self.shadow.contents == Some(contents)
        {
            return Ok(());
        }
        self.shadow.contents = None;
        self.shadow.receipt.prove(&self.shadow.receipt, &self.device, encoder);

        let (map, sun_view) =
            (self.shadow.map(&self.device), view.shadow.get_or_insert_with(|| View::new(&self.culler, mode)));
        sun_view.settings_mut().mode = mode;
        sun_view.keep_back_faces(true);
        sun_view.set_layers(view.view.layers());
        sun_view.copy_lod_from(&view.view);
        sun_view.set_detail_camera(detail);
        sun_view.set_detail(contents.error)?;
        self.cull(encoder, sun_view, &sun, &DepthTarget::new(map.texture()))?;
        gpu::write(
            &self.device,
            encoder,
            &self.light,
            0,
            &[LightUniform::new(&sun, &self.lighting, None, &[])],
        );
        let order = DepthOrder::Reversed;
        let output = Output {
            color: None,
            depth: shadows::FORMAT,
            samples: 1,
            ids: false,
            order,
            shading: Shading::Flat,
            clips: false,
            shadows: false,
            punctual: false,
            tone_maps: false,
        };
        for (phase, clear) in [(Phase::First, Some(order.far())), (Phase::Second, None)] {
            if phase == Phase::First || self.confirm(encoder, sun_view)? {
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    label: Some("occlux shadow"),
                    depth_stencil_attachment: bind::depth_attachment(&map, clear),
                    ..Default::default()
                });
                self.draw(&mut pass, sun_view, output, &[phase], false, false)?;
            }
        }
        view.other_draws += sun_view.draw_records();
        self.shadow.contents = Some(contents);
        Ok(())
    }
}

fn begin_pass<'a>(
    encoder: &'a mut CommandEncoder,
    target: &Target<'_>,
    attachments: &Attachments,
    output: Output,
    is_first: bool,
    is_last: bool,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
) -> RenderPass<'a> {
    let clear = target.clear.filter(|_| is_first);
    let attach = |view, resolve_target, clear: Option<wgpu::Color>| {
        let ops = wgpu::Operations {
            load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
            store: wgpu::StoreOp::Store,
        };
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
    };
    let colors = [
        attach(&attachments.color, attachments.resolve.as_ref().filter(|_| is_last), clear),
        attachments.ids.as_ref().and_then(|ids| attach(ids, None, clear.map(|_| wgpu::Color::TRANSPARENT))),
    ];
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("occlux main"),
        color_attachments: &colors[..1 + usize::from(output.ids)],
        depth_stencil_attachment: bind::depth_attachment(
            &attachments.depth,
            clear.map(|_| output.order.far()),
        ),
        timestamp_writes,
        ..Default::default()
    });
    target.depth.viewport().apply(&mut pass);
    pass
}
