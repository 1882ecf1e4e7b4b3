//! What the painters need to draw into a pass that is not theirs.

use wgpu::TextureFormat;

use crate::gpu::bind;
use crate::gpu::compat::VertexSlot;

/// The attachments of the pass that a painter draws into: one colour texture, and perhaps depth.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassFormat {
    /// The colour format, which must be one that can be blended.
    pub color: TextureFormat,
    /// The depth format. With none, all lines are drawn on top.
    pub depth: Option<TextureFormat>,
    /// Samples for each pixel.
    pub samples: u32,
}

impl PassFormat {
    /// A pass with these attachments.
    pub fn new(color: TextureFormat, depth: Option<TextureFormat>, samples: u32) -> Self {
        Self { color, depth, samples }
    }

    /// 1 if shaders write linear light to the colour texture, and 0 if they write sRGB.
    pub(super) fn is_linear(self) -> u32 {
        use TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        u32::from(!matches!(self.color, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm))
    }

    /// A pipeline of a module's `vertex` and `fragment` that blends, and leaves depth as it is.
    pub(super) fn pipeline(
        self,
        device: &wgpu::Device,
        (module, layout): (&wgpu::ShaderModule, &wgpu::BindGroupLayout),
        buffers: &[VertexSlot<'_>],
        topology: wgpu::PrimitiveTopology,
        compare: wgpu::CompareFunction,
    ) -> wgpu::RenderPipeline {
        let (blend, write_mask) = (Some(wgpu::BlendState::ALPHA_BLENDING), wgpu::ColorWrites::ALL);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("occlux debug"),
            layout: Some(&bind::pipeline_layout(device, &[layout])),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { format: self.color, blend, write_mask })],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: self.depth.map(|format| bind::depth_state(format, false, compare)),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
