//! The plugin's own depth buffer.
//!
//! Bevy's prepass would serve too, but it draws whole meshes, and turning it on recompiles every material and changes some
//! pixels. This pass draws only the clusters that are likely to show, and can be left out on any frame.

use bevy::platform::collections::HashMap;
use bevy::prelude::{Mat4, default};
use bevy::render::render_resource::binding_types::storage_buffer_read_only_sized;
use bevy::render::render_resource::{BindGroupEntries, BindGroupLayoutEntries};
use occlux::wgpu::{self, FrontFace, TextureUsages};
use occlux::{Culler, DepthOrder, DepthTarget, Draws};

use crate::render::cameras::Lens;
use crate::render::scene::meshes::Sides;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const STREAM_GROUP: u32 = 1;

pub(super) fn create_texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    sample_count: u32,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("occlux depth"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

#[derive(Default)]
pub(super) struct DepthTexture(Option<wgpu::TextureView>);

impl DepthTexture {
    /// The viewport is where it is in Bevy's target, since a triangle at another offset could round to other samples.
    pub(super) fn fit(
        &mut self,
        device: &wgpu::Device,
        lens: &Lens,
    ) -> (DepthTarget<'_>, &wgpu::TextureView) {
        let Lens { viewport, samples, .. } = *lens;
        let size = [viewport.x + viewport.width, viewport.y + viewport.height];
        let fits = |it: &wgpu::Texture| [it.width(), it.height()] == size && it.sample_count() == samples;
        self.0.take_if(|view| !fits(view.texture()));
        let view =
            self.0.get_or_insert_with(|| create_texture(device, size, samples).create_view(&default()));
        (DepthTarget::new(view.texture()).with_viewport(viewport), view)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PipelineKey {
    samples: u32,
    /// `None` draws both faces.
    front_face: Option<FrontFace>,
}

pub(in crate::render) struct DepthPass {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    group_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    pipelines: HashMap<PipelineKey, wgpu::RenderPipeline>,
}

impl DepthPass {
    pub(in crate::render) fn new(device: &wgpu::Device, culler: &Culler) -> Self {
        let label = Some("occlux depth");
        let source =
            [Culler::INSTANCE_WGSL, &Culler::stream_wgsl(STREAM_GROUP), include_str!("depth.wgsl")].concat();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let buffer = || storage_buffer_read_only_sized(false, None);
        let entries = BindGroupLayoutEntries::sequential(wgpu::ShaderStages::VERTEX, (buffer(), buffer()));
        let group_layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&group_layout), Some(culler.stream_layout())],
            immediate_size: size_of::<Mat4>() as u32,
        });
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        Self { device: device.clone(), module, group_layout, layout, pipelines: default() }
    }

    fn pipeline(&mut self, key: PipelineKey) -> &wgpu::RenderPipeline {
        self.pipelines.entry(key).or_insert_with(|| {
            self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("occlux depth"),
                layout: Some(&self.layout),
                vertex: wgpu::VertexState {
                    module: &self.module,
                    entry_point: None,
                    compilation_options: default(),
                    buffers: &[],
                },
                primitive: wgpu::PrimitiveState {
                    front_face: key.front_face.unwrap_or_default(),
                    cull_mode: key.front_face.map(|_| wgpu::Face::Back),
                    ..default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(DepthOrder::Reversed.compare()),
                    stencil: default(),
                    bias: default(),
                }),
                multisample: wgpu::MultisampleState { count: key.samples, ..default() },
                fragment: None,
                multiview_mask: None,
                cache: None,
            })
        })
    }

    pub(super) fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
        lens: &Lens,
        [instances, positions]: [&wgpu::Buffer; 2],
        draws: Draws<'_>,
    ) {
        let label = Some("occlux depth");
        let entries =
            BindGroupEntries::sequential((instances.as_entire_binding(), positions.as_entire_binding()));
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &self.group_layout,
            entries: &entries,
        });
        let clear = wgpu::Operations {
            load: wgpu::LoadOp::Clear(DepthOrder::Reversed.far()),
            store: wgpu::StoreOp::Store,
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label,
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(clear),
                stencil_ops: None,
            }),
            ..default()
        });
        lens.viewport.apply(&mut pass);
        pass.set_bind_group(0, &group, &[]);
        for bin in draws.stream(0..Sides::Both as u32 + 1) {
            let front_face = (bin.bin == Sides::Front as u32).then_some(bin.front_face);
            pass.set_pipeline(self.pipeline(PipelineKey { samples: lens.samples, front_face }));
            pass.set_immediates(0, bytemuck::bytes_of(&lens.clip_from_world.to_cols_array()));
            draws.draw_stream(&mut pass, STREAM_GROUP, bin);
        }
    }
}
