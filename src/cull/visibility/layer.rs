//! Copies one layer of an array of depth to a plain texture, for the back ends whose shaders cannot read a layer alone.

use std::collections::HashMap;

use wgpu::{BindingResource, TextureViewDimension};

use crate::cull::target::DepthTarget;
use crate::gpu::owned::Owned;
use crate::gpu::shader::Shader;
use crate::gpu::{self, bind};

/// It holds the values of every other depth format exactly.
pub(crate) const COPY_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A pipeline for each kind of view that an array has needed.
#[derive(Default)]
pub(crate) struct LayerPipelines(
    HashMap<TextureViewDimension, (wgpu::BindGroupLayout, wgpu::RenderPipeline)>,
);

/// The copy of one target's viewport.
pub(crate) struct LayerCopy {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    _source: Owned<wgpu::Buffer>,
}

impl LayerPipelines {
    /// `dimension` is that of the one view by which the target's texture can be read.
    pub(crate) fn copy_of(
        &mut self,
        device: &wgpu::Device,
        target: &DepthTarget<'_>,
        dimension: TextureViewDimension,
        sampler: &wgpu::Sampler,
    ) -> LayerCopy {
        let (layout, pipeline) = self.0.entry(dimension).or_insert_with(|| pipeline(device, dimension));
        let layers = target.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            aspect: wgpu::TextureAspect::DepthOnly,
            mip_level_count: Some(1),
            ..Default::default()
        });
        let source = [target.viewport.x, target.viewport.y, target.layer, target.texture.width()];
        let source = gpu::buffer_with(device, "occlux layer", &source, wgpu::BufferUsages::UNIFORM);
        let resources = [
            source.as_entire_binding(),
            BindingResource::TextureView(&layers),
            BindingResource::Sampler(sampler),
        ];
        LayerCopy {
            pipeline: pipeline.clone(),
            bindings: bind::group(device, layout, resources),
            _source: source.into(),
        }
    }
}

fn pipeline(
    device: &wgpu::Device,
    view_dimension: TextureViewDimension,
) -> (wgpu::BindGroupLayout, wgpu::RenderPipeline) {
    let sample_type = wgpu::TextureSampleType::Float { filterable: false };
    let layers = wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false };
    let layout = bind::layout(
        device,
        "occlux layer",
        wgpu::ShaderStages::FRAGMENT,
        &[bind::UNIFORM, layers, bind::NEAREST],
    );
    let module = &Shader::at("cull/visibility/layer.wgsl").module(device);
    let entry_point = Some(match view_dimension {
        TextureViewDimension::Cube => "from_cube",
        TextureViewDimension::CubeArray => "from_cubes",
        _ => "from_layers",
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("occlux layer"),
        layout: Some(&bind::pipeline_layout(device, &[&layout])),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("cover"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: Default::default(),
            targets: &[],
        }),
        depth_stencil: Some(bind::depth_state(COPY_FORMAT, true, wgpu::CompareFunction::Always)),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    (layout, pipeline)
}

impl LayerCopy {
    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder, to: &wgpu::TextureView) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("occlux layer"),
            depth_stencil_attachment: bind::depth_attachment(to, Some(0.0)),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
