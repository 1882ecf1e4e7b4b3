//! The depth that a view's shadows are requested from.

use wgpu::{BindGroup, BindGroupLayout, Texture, TextureUsages};

use crate::gpu::owned::Owned;
use crate::gpu::{self, bind};

/// The layouts that sorted surfaces read it by, with one sample and with several.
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
    bound: Option<(Texture, BindGroup)>,
}

impl FinishedDepth {
    /// A readable texture of one sample, to stand in for the host's.
    pub(crate) fn stand_in_for(&mut self, device: &wgpu::Device, depth: &Texture) -> Texture {
        let (size, usage) = (
            [depth.width(), depth.height()],
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        );
        self.own.take_if(|own| [own.width(), own.height()] != size);
        let make = || {
            gpu::texture(device, "occlux receivers", size, wgpu::TextureFormat::Depth32Float, 1, usage).into()
        };
        Texture::clone(self.own.get_or_insert_with(make))
    }

    pub(super) fn bind_group(
        &mut self,
        device: &wgpu::Device,
        layouts: &[BindGroupLayout; 2],
        depth: &Texture,
    ) -> &BindGroup {
        self.bound.take_if(|(bound, _)| bound != depth);
        let make = || {
            let view = gpu::layer_view(depth, 0, wgpu::TextureAspect::DepthOnly);
            let layout = &layouts[usize::from(depth.sample_count() > 1)];
            (depth.clone(), bind::group(device, layout, [wgpu::BindingResource::TextureView(&view)]))
        };
        &self.bound.get_or_insert_with(make).1
    }
}
