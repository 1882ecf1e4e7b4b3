//! The renderer's part in shadows. The culler decides which pages to draw and what casts into them.

pub(super) mod depth;
mod reach;
mod sharing;

use wgpu::CommandEncoder;

use self::depth::FinishedDepth;
use self::reach::Extent;
use self::sharing::{Caches, Kind, Share};
use super::bins;
use super::draw::{Drawer, supplies};
use super::lights::lighting::Shading;
use super::state::{Output, SHADOW_GROUP};
use super::target::Attachments;
use super::{RenderView, Renderer};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::cull::shadows::draws::ShadowDraws;
use crate::cull::shadows::uniform::ShadowOptions;
use crate::cull::target::DepthTarget;
use crate::cull::view::timer::Pass;

pub(super) struct Shadows {
    caches: Caches,
    extent: Extent,
    pub(super) depth_layouts: [wgpu::BindGroupLayout; 2],
}

impl Shadows {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self { caches: Caches::default(), extent: Extent::default(), depth_layouts: depth::layouts(device) }
    }

    /// Has every page drawn again.
    pub(super) fn clear(&mut self) {
        self.caches.clear();
    }
}

/// What a view has while it has shadows.
#[derive(Default)]
pub(super) struct ViewShadows {
    share: Option<Share>,
    pub(super) depth: FinishedDepth,
}

impl RenderView {
    /// Chooses the [layers](crate::Culler::set_layers) that cast shadows. With `None`, as at first, they are the layers that
    /// it shows. An instance in a layer that casts and is not shown has a shadow and no body.
    pub fn set_shadow_layers(&mut self, mask: Option<u32>) {
        self.shadow_layers = mask;
    }
}

impl Renderer {
    /// The bytes that the views' shadows hold on the GPU. Views that stand together share theirs.
    pub fn shadow_memory(&self) -> u64 {
        self.shadows.caches.bytes()
    }

    /// The shadows that a view's frame is to have. If it has none, it gives up what it held for them.
    pub(super) fn plan_shadows(
        &mut self,
        view: &mut RenderView,
        camera: &Camera,
    ) -> Result<Option<ShadowOptions>, Error> {
        let lighting = &self.lighting;
        let takes_light =
            lighting.shading == Shading::Lit && self.materials.unlit < self.materials.stored.len();
        let mut options = ShadowOptions {
            toward_sun: lighting.sun(),
            distance: lighting.shadow_distance.filter(|_| takes_light),
            lamps: takes_light && lighting.lamp_shadows && self.lamps.any_casts(),
            layers: view.shadow_layers.unwrap_or(view.layers()),
        };
        options.validate()?;
        options.distance =
            options.distance.map(|distance| self.shadows.extent.reach(distance, camera, &self.culler));
        view.shadow_options = (options.distance.is_some() || options.lamps).then_some(options);
        if view.shadow_options.is_none() {
            view.shadows = ViewShadows::default();
        }
        self.shadows.caches.drop_unused();
        Ok(view.shadow_options)
    }

    /// A depth texture of the view's own for a frame with shadows, if the renderer's shaders cannot read the host's.
    pub(super) fn stand_in_for(&self, view: &mut RenderView, depth: &wgpu::Texture) -> Option<wgpu::Texture> {
        (view.shadow_options.is_some() && !self.can_read(depth))
            .then(|| view.shadows.depth.stand_in_for(&self.device, depth))
    }

    /// Brings the pages that a view's frame will sample up to date, once `depth` has all of it. `output` is for its colour.
    pub(super) fn render_shadows(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut RenderView,
        (camera, options): (&Camera, &ShadowOptions),
        depth: &DepthTarget<'_>,
        (attachments, output): (&Attachments, Output),
    ) -> Result<(), Error> {
        let size = [depth.viewport().width, depth.viewport().height];
        let kind = Kind {
            settings: *view.settings(),
            layers: options.layers,
            detail: [view.detail(), view.lod_bias()],
            size,
        };
        let cache = self.shadows.caches.choose(&mut view.shadows.share, kind, camera, &self.culler);
        self.culler.request_shadows(encoder, (&mut view.view, cache), depth, options)?;

        let draws = self.culler.draws(&view.view, Phase::Second)?;
        if draws.stream(bins::LATE).next().is_some() {
            let finished = view.shadows.depth.bind_group(&self.device, &self.shadows.depth_layouts, depth);
            let mut pass =
                attachments.begin_request(encoder, view.view.timestamps_of(Pass::RequestLateShadows));
            pass.set_bind_group(1, finished, &[]);
            pass.set_bind_group(SHADOW_GROUP, self.culler.shadow_requests(&view.view)?, &[]);
            let output = output.for_requests(depth.texture().sample_count() > 1);
            Drawer::new(&mut self.pipelines, supplies!(self), output).draw(&mut pass, &draws, bins::LATE);
        }

        let cache = view
            .shadows
            .share
            .as_ref()
            .and_then(|share| self.shadows.caches.of(share))
            .expect("it was just chosen");
        let mut cast = |encoder: &mut CommandEncoder, casters: ShadowDraws<'_>| {
            let mut pass = casters.begin_pass(encoder);
            let mut drawer = Drawer::new(&mut self.pipelines, supplies!(self), Output::for_casters());
            casters.draw(&mut pass, SHADOW_GROUP, |pass, bin| drawer.prepare_casters(pass, bin));
        };
        let large = self.culler.cull_shadows(encoder, (&mut view.view, cache))?;
        cast(encoder, large);
        let rest = self.culler.confirm_shadows(encoder, (&mut view.view, cache))?;
        cast(encoder, rest);
        Ok(())
    }
}
