//! Copies the depth that the faces left, for `lift.wgsl`.

use wgpu::{BindGroupLayout, RenderPass, RenderPipeline, TextureFormat, TextureView};

use crate::gpu::bind;
use crate::gpu::shader::Shader;

/// Not every device can draw into 32-bit floats.
pub(super) const FORMAT: TextureFormat = TextureFormat::R32Uint;

pub(super) struct FaceDepth {
    device: wgpu::Device,
    /// From a depth with one sample, and with several.
    pipelines: [Option<RenderPipeline>; 2],
}

impl FaceDepth {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), pipelines: [None, None] }
    }

    pub(super) fn copy(
        &mut self,
        mut pass: RenderPass<'_>,
        layouts: &[BindGroupLayout; 2],
        (depth, has_samples): (TextureView, bool),
    ) {
        let (device, layout) = (&self.device, &layouts[usize::from(has_samples)]);
        let entry = if has_samples { "copy_first_sample" } else { "copy_depth" };
        pass.set_pipeline(
            self.pipelines[usize::from(has_samples)].get_or_insert_with(|| pipeline(device, layout, entry)),
        );
        pass.set_bind_group(
            0,
            &bind::group(device, layout, [wgpu::BindingResource::TextureView(&depth)]),
            &[],
        );
        pass.draw(0..3, 0..1);
    }
}

fn pipeline(device: &wgpu::Device, layout: &BindGroupLayout, entry: &str) -> RenderPipeline {
    let module = &Shader::at("render/face_depth.wgsl").module(device);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(entry),
        layout: Some(&bind::pipeline_layout(device, &[layout])),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("corner"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
