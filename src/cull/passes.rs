//! Every pipeline of the culler, and their bind groups for one view.

use super::bindings::buffers::Buffers;
use super::emit::records::EmitRecords;
use super::emit::stream::{EmitStream, StreamBindings};
use super::hiz::proxy::ProxyPass;
use super::hiz::pyramid::PyramidPass;
use super::scene::Tables;
use super::target::DepthTarget;
use super::visibility::{VisibilityBindings, VisibilityPasses};
use crate::gpu;
use crate::gpu::owned::Owned;

pub(crate) struct Passes {
    device: wgpu::Device,
    pub(super) visibility: VisibilityPasses,
    pub(super) records: EmitRecords,
    pub(super) stream: EmitStream,
    pub(super) pyramid: PyramidPass,
    pub(super) proxy: ProxyPass,
}

/// What the passes bind for one view. It is made again when any buffer in it is replaced.
pub(crate) struct Bindings {
    tables: Tables,
    buffers: Buffers,
    pub(super) visibility: VisibilityBindings,
    pub(super) records: wgpu::BindGroup,
    pub(super) stream: StreamBindings,
    pub(super) proxy: wgpu::BindGroup,
    /// The pyramid's two sources: the host's depth, and that of the proxies.
    pub(super) real_depth: Option<Source>,
    pub(super) proxy_depth: Option<Source>,
    proxy_texture: Option<Owned<wgpu::Texture>>,
}

/// A layer of a depth texture, bound for building the pyramid and for the test by pixels.
pub(crate) struct Source {
    pub(super) texture: wgpu::Texture,
    layer: u32,
    pub(super) pyramid: wgpu::BindGroup,
    pub(super) pixels: Option<wgpu::BindGroup>,
}

impl Passes {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let stream = EmitStream::new(device);
        Self {
            device: device.clone(),
            visibility: VisibilityPasses::new(device),
            records: EmitRecords::new(device),
            pyramid: PyramidPass::new(device),
            proxy: ProxyPass::new(device, &stream.draw_layout),
            stream,
        }
    }

    /// Makes a view's bindings current.
    pub(super) fn bind<'a>(
        &self,
        old: &'a mut Option<Bindings>,
        tables: Tables,
        buffers: &Buffers,
    ) -> &'a mut Bindings {
        let stale = old.take_if(|old| old.tables != tables || old.buffers != *buffers);
        old.get_or_insert_with(|| {
            let proxy_texture = stale.and_then(|stale| stale.proxy_texture);
            Bindings {
                visibility: self.visibility.bind(&self.device, &tables, buffers),
                records: self.records.bind(&self.device, &tables, buffers),
                stream: self.stream.bind(&self.device, &tables, buffers),
                proxy: self.proxy.bind(&self.device, &tables, buffers),
                real_depth: None,
                proxy_depth: proxy_texture.as_ref().map(|texture| self.source(buffers, texture, 0)),
                proxy_texture,
                tables,
                buffers: buffers.clone(),
            }
        })
    }

    fn source(&self, buffers: &Buffers, texture: &wgpu::Texture, layer: u32) -> Source {
        let depth = gpu::layer_view(texture, layer, wgpu::TextureAspect::DepthOnly);
        let (pyramid, pixels) =
            (self.pyramid.bind(buffers, &depth), self.visibility.bind_depth(&self.device, &depth));
        Source { texture: texture.clone(), layer, pyramid, pixels }
    }

    pub(super) fn bind_real_depth(&self, bindings: &mut Bindings, target: &DepthTarget<'_>) {
        if bindings
            .real_depth
            .as_ref()
            .is_none_or(|old| (&old.texture, old.layer) != (target.texture, target.layer))
        {
            bindings.real_depth = Some(self.source(&bindings.buffers, target.texture, target.layer));
        }
    }

    /// Proxies get the host's format and sample count, so that they cover and round as the real
    /// surfaces do.
    pub(super) fn bind_proxy_depth(&self, bindings: &mut Bindings, target: &DepthTarget<'_>) {
        let wanted = (
            [target.viewport.width, target.viewport.height],
            target.texture.format(),
            target.texture.sample_count(),
        );
        let current = bindings.proxy_depth.as_ref().map(|source| &source.texture);
        if current.is_none_or(|t| ([t.width(), t.height()], t.format(), t.sample_count()) != wanted) {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
            let texture =
                gpu::texture(&self.device, "occlux proxy depth", wanted.0, wanted.1, wanted.2, usage);
            bindings.proxy_depth = Some(self.source(&bindings.buffers, &texture, 0));
            bindings.proxy_texture = Some(texture.into());
        }
    }
}
