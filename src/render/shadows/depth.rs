//! The depth that a view's shadows are requested from.

use wgpu::{BindGroup, BindGroupLayout, Texture, TextureUsages};

use crate::cull::target::DepthTarget;
use crate::gpu::owned::Owned;
use crate::gpu::{self, bind};

/// The layouts that shaders read it by, with one sample and with several.
pub(crate) fn layouts(device: &wgpu::Device) -> [BindGroupLayout; 2] {
    [false, true].map(|multisampled| {
        bind::layout(
            device,
            "occlux finished depth",
            wgpu::ShaderStages::FRAGMENT,
            &[bind::depth(multisampled)],
        )
    })
}

#[derive(Default)]
pub(crate) struct FinishedDepth {
    /// Takes the prepass when the host's depth cannot be read.
    own: Option<Owned<Texture>>,
    /// With the texture and the layer that it is for.
    bound: Option<(Texture, u32, BindGroup)>,
}

impl FinishedDepth {
    /// A readable texture of one sample, to stand in for the host's.
    pub(crate) fn stand_in_for(&mut self, device: &wgpu::Device, depth: &Texture) -> Texture {
        let (size, usage) = (
            [depth.width(), depth.height()],
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        );
        self.own.take_if(|own| ([own.width(), own.height()], own.format()) != (size, depth.format()));
        let make = || gpu::texture(device, "occlux receivers", size, depth.format(), 1, usage).into();
        Texture::clone(self.own.get_or_insert_with(make))
    }

    pub(super) fn bind_group(
        &mut self,
        device: &wgpu::Device,
        layouts: &[BindGroupLayout; 2],
        target: &DepthTarget<'_>,
    ) -> &BindGroup {
        let (depth, layer) = (target.texture(), target.layer());
        self.bound.take_if(|(bound, bound_layer, _)| (&*bound, *bound_layer) != (depth, layer));
        let make = || {
            let view = gpu::layer_view(depth, layer, wgpu::TextureAspect::DepthOnly);
            let layout = &layouts[usize::from(depth.sample_count() > 1)];
            (depth.clone(), layer, bind::group(device, layout, [wgpu::BindingResource::TextureView(&view)]))
        };
        &self.bound.get_or_insert_with(make).2
    }
}
