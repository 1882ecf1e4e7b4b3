//! Draws a view's clusters, or its overdraw.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};
use wgpu::{BlendComponent, BlendFactor, BlendState, BufferUsages, PrimitiveTopology};

use super::pipeline::PassFormat;
use crate::core::camera::{Camera, DepthOrder};
use crate::core::error::Error;
use crate::core::topology::Topology;
use crate::cull::view::View;
use crate::gpu::owned::Owned;
use crate::gpu::{self, bind, shader, texels};
use crate::render::bare::BareBin;
use crate::render::{RenderView, Renderer};

/// As in the shader.
const STREAM_GROUP: u32 = 1;

/// What a [`SurfacePainter`] shows in place of materials. A cut-out counts as whole, and
/// [custom shaders](crate::MaterialShader) are not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Surfaces {
    /// A colour for each cluster, or for each instance of a mesh that is culled whole. It tests and writes
    /// depth, so clear that first.
    Clusters,
    /// A colour for how often each cluster was [simplified](crate::Detail): white for none, then red, yellow, green,
    /// cyan, blue, violet and round again. Depth is as for clusters.
    Levels,
    /// Each surface that was submitted over a pixel, in sight or not, adds [`SurfacePainter::HEAT`] to it.
    /// Clear the colour to black first. Depth is left alone.
    Overdraw,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Sight {
    clip_from_eye: Mat4,
    eye: Vec3,
    is_linear: u32,
    heat: Vec3,
    by_level: u32,
    clip_planes: [Vec4; View::MAX_CLIP_PLANES],
}

/// Draws what a [`RenderView`]'s last frame submitted as [`Surfaces`], into passes of one format.
#[derive(Debug)]
pub struct SurfacePainter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    format: PassFormat,
    sight: Owned<wgpu::Buffer>,
    layout: wgpu::BindGroupLayout,
    module: wgpu::ShaderModule,
    pipelines: HashMap<(Surfaces, BareBin, DepthOrder), wgpu::RenderPipeline>,
}

impl SurfacePainter {
    /// The red, green and blue that each layer of overdraw adds. A pixel is red at 8 layers, yellow at 32
    /// and white at 128.
    pub const HEAT: Vec3 = Vec3::new(1.0 / 8.0, 1.0 / 32.0, 1.0 / 128.0);

    /// A painter on the host's device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: PassFormat) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let types = [[bind::UNIFORM, bind::READ, bind::READ], [texels::BINDING; 3]].concat();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            format,
            sight: gpu::buffer(device, "occlux surfaces", size_of::<Sight>() as u64, usage).into(),
            layout: bind::layout(device, "occlux surfaces", wgpu::ShaderStages::VERTEX_FRAGMENT, &types),
            module: shader::Shader::at("debug/surfaces.wgsl").module(device),
            pipelines: HashMap::new(),
        }
    }

    /// Draws from any camera, without culling again.
    ///
    /// The camera is uploaded through the queue, so a painter draws once for each submission.
    ///
    /// # Errors
    /// If the view has no frame, or the scene was edited since.
    pub fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        renderer: &Renderer,
        view: &RenderView,
        camera: &Camera,
        surfaces: Surfaces,
    ) -> Result<(), Error> {
        let from_eye =
            |plane: &Vec4| plane.with_w(plane.as_dvec4().dot(camera.eye().extend(1.0).as_dvec4()) as f32);
        let sight = Sight {
            clip_from_eye: camera.clip_from_eye(),
            eye: camera.eye(),
            is_linear: self.format.is_linear(),
            heat: Self::HEAT,
            by_level: (surfaces == Surfaces::Levels).into(),
            clip_planes: std::array::from_fn(|plane| view.clip_planes().get(plane).map_or(Vec4::W, from_eye)),
        };
        self.queue.write_buffer(&self.sight, 0, bytemuck::bytes_of(&sight));
        let buffers = [&self.sight, renderer.culler().instance_buffer(), renderer.positions()];
        let tables = renderer.pose_tables().map(wgpu::BindingResource::TextureView);
        let resources = buffers.map(wgpu::Buffer::as_entire_binding).into_iter().chain(tables);
        let bindings = bind::group(&self.device, &self.layout, resources);
        pass.set_bind_group(0, &bindings, &[]);
        renderer.draw_bare(pass, (view, camera), STREAM_GROUP, |pass, bin| {
            let key = (surfaces, bin, camera.depth_order());
            if !self.pipelines.contains_key(&key) {
                self.pipelines.insert(key, self.pipeline(renderer, key));
            }
            pass.set_pipeline(&self.pipelines[&key]);
        })
    }

    fn pipeline(
        &self,
        renderer: &Renderer,
        (surfaces, bin, order): (Surfaces, BareBin, DepthOrder),
    ) -> wgpu::RenderPipeline {
        let adding = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::REPLACE };
        let (fragment, blend, compare) = match surfaces {
            Surfaces::Clusters | Surfaces::Levels => {
                ("clusters", bin.is_blended.then_some(BlendState::ALPHA_BLENDING), order.compare())
            }
            Surfaces::Overdraw => {
                ("overdraw", Some(BlendState { color: adding, alpha: adding }), wgpu::CompareFunction::Always)
            }
        };
        let groups = [&self.layout, renderer.culler().stream_layout()];
        let target =
            wgpu::ColorTargetState { format: self.format.color, blend, write_mask: wgpu::ColorWrites::COLOR };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&bind::pipeline_layout(&self.device, &groups[..1 + usize::from(bin.is_streamed)])),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(if bin.is_streamed { "from_stream" } else { "from_record" }),
                compilation_options: Default::default(),
                buffers: &bin.vertex_buffers(),
            },
            primitive: wgpu::PrimitiveState {
                topology: match bin.topology {
                    Topology::Triangles => PrimitiveTopology::TriangleList,
                    Topology::Lines => PrimitiveTopology::LineList,
                    Topology::Points => PrimitiveTopology::PointList,
                },
                front_face: bin.front_face,
                cull_mode: (!bin.double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: self
                .format
                .depth
                .map(|format| bind::depth_state(format, blend.is_none(), compare)),
            multisample: wgpu::MultisampleState { count: self.format.samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

#[cfg(test)]
#[test]
fn sight_matches_the_shader() {
    shader::tests::assert_layout!(shader::Shader::at("debug/surfaces.wgsl"), "Sight", Sight, clip_from_eye eye is_linear heat by_level clip_planes);
}
