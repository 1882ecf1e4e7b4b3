//! The two depth textures that a view can test against: that of its proxies, and the host's.

use wgpu::{TextureFormat, TextureUsages, TextureView, TextureViewDimension};

use super::layer::{COPY_FORMAT, LayerCopy, LayerPipelines};
use crate::cull::bindings::BoundDepth;
use crate::cull::plan::DepthSource;
use crate::cull::target::{DepthTarget, Viewport};
use crate::gpu::owned::Owned;
use crate::gpu::quirks::Quirks;
use crate::gpu::{self, compat};

/// What all the views of a culler need to read depth.
pub(crate) struct DepthReader {
    device: wgpu::Device,
    quirks: Quirks,
    sampler: wgpu::Sampler,
    /// Bound by a step that reads no depth.
    stand_in: OwnDepth,
    layers: LayerPipelines,
}

impl DepthReader {
    pub(crate) fn new(device: &wgpu::Device, quirks: Quirks) -> Self {
        Self {
            device: device.clone(),
            quirks,
            sampler: device.create_sampler(&Default::default()),
            stand_in: OwnDepth::new(device, "occlux no depth", [1, 1], COPY_FORMAT, 1),
            layers: LayerPipelines::default(),
        }
    }
}

/// A depth texture that the culler draws into.
pub(crate) struct OwnDepth {
    pub(crate) texture: Owned<wgpu::Texture>,
    pub(crate) attachment: TextureView,
    readable: TextureView,
}

impl OwnDepth {
    fn new(device: &wgpu::Device, label: &str, size: [u32; 2], format: TextureFormat, samples: u32) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let texture = gpu::texture(device, label, size, format, samples, usage);
        Self {
            attachment: texture.create_view(&Default::default()),
            readable: gpu::layer_view(&texture, 0, wgpu::TextureAspect::DepthOnly),
            texture: texture.into(),
        }
    }

    fn bytes(&self) -> u64 {
        let texture = &self.texture;
        texture.format().theoretical_memory_footprint(texture.size()) * u64::from(texture.sample_count())
    }
}

/// How the host's depth is read.
enum Access {
    Direct(TextureView),
    /// Through a copy of this viewport.
    Copied(Viewport, LayerCopy, Box<OwnDepth>),
}

#[derive(Default)]
pub(crate) struct Depths {
    pub(crate) proxies: Option<OwnDepth>,
    /// With the texture and the layer that it is for.
    target: Option<(wgpu::Texture, u32, Access)>,
}

impl Depths {
    /// Gives the proxies a texture for a target, and says whether it is a new one. It has the target's format and
    /// sample count, so that they cover and round as the real surfaces do.
    pub(crate) fn fit_proxies(&mut self, device: &wgpu::Device, target: &DepthTarget<'_>) -> bool {
        let (size, format, samples) = (target.size(), target.texture.format(), target.texture.sample_count());
        let fits = self.proxies.as_ref().is_some_and(|OwnDepth { texture, .. }| {
            ([texture.width(), texture.height()], texture.format(), texture.sample_count())
                == (size, format, samples)
        });
        if !fits {
            self.proxies = Some(OwnDepth::new(device, "occlux proxy depth", size, format, samples));
        }
        !fits
    }

    /// Readies a target for reading, and says whether it is another than the last.
    pub(crate) fn set_target(&mut self, reader: &mut DepthReader, target: &DepthTarget<'_>) -> bool {
        let is_same = self.target.as_ref().is_some_and(|(texture, layer, access)| {
            (texture, *layer) == (target.texture, target.layer)
                && !matches!(access, Access::Copied(viewport, ..) if *viewport != target.viewport)
        });
        if !is_same {
            let DepthReader { device, quirks, sampler, layers, .. } = reader;
            let dimension = compat::gl_view_dimension(target.texture);
            let access = if quirks.cannot_read_layers && dimension != TextureViewDimension::D2 {
                let copy = OwnDepth::new(device, "occlux copy of a layer", target.size(), COPY_FORMAT, 1);
                Access::Copied(
                    target.viewport,
                    layers.copy_of(device, target, dimension, sampler),
                    copy.into(),
                )
            } else {
                Access::Direct(gpu::layer_view(target.texture, target.layer, wgpu::TextureAspect::DepthOnly))
            };
            self.target = Some((target.texture.clone(), target.layer, access));
        }
        !is_same
    }

    /// Lets go of the host's texture, and says whether there was one.
    pub(crate) fn forget_target(&mut self) -> bool {
        self.target.take().is_some()
    }

    /// Makes what the host has drawn so far readable.
    pub(crate) fn capture_target(&self, encoder: &mut wgpu::CommandEncoder) {
        if let Some((.., Access::Copied(_, copy, to))) = &self.target {
            copy.record(encoder, &to.attachment);
        }
    }

    /// Where a viewport starts in a source. Our own textures hold nothing but the viewport.
    pub(crate) fn origin(&self, source: Option<DepthSource>, viewport: Viewport) -> [u32; 2] {
        match (source, &self.target) {
            (Some(DepthSource::Target), Some((.., Access::Direct(_)))) => [viewport.x, viewport.y],
            _ => [0, 0],
        }
    }

    pub(crate) fn bound<'a>(
        &'a self,
        reader: &'a DepthReader,
        source: Option<DepthSource>,
    ) -> BoundDepth<'a> {
        let view = match (source, &self.proxies, &self.target) {
            (Some(DepthSource::Proxies), Some(own), _) => &own.readable,
            (Some(DepthSource::Target), _, Some((.., Access::Copied(.., copy)))) => &copy.readable,
            (Some(DepthSource::Target), _, Some((.., Access::Direct(view)))) => view,
            _ => &reader.stand_in.readable,
        };
        BoundDepth { source, view, sampler: &reader.sampler }
    }

    /// What the textures that the view made take.
    pub(crate) fn bytes(&self) -> u64 {
        let copy = match &self.target {
            Some((.., Access::Copied(.., copy))) => Some(&**copy),
            _ => None,
        };
        self.proxies.iter().chain(copy).map(OwnDepth::bytes).sum()
    }
}
