//! Draws boxes inside occlusion queries, against a quarter-resolution copy of the frame's depth.

use occlux::glam::{Vec3, Vec4};
use occlux::headless::Gpu;
use occlux::{Camera, Obb};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, CompareFunction};

use crate::Outcome;

/// How far a box grows for each unit of distance: a little over half a texel, so that a small one
/// cannot slip between the samples.
pub const GROWTH: f32 = 0.004;

const SET_SIZE: usize = wgpu::QUERY_SET_MAX_QUERIES as usize;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// The twelve outward triangles between corners whose bit `k` is their side along axis `k`.
const TRIANGLES: [u16; 36] = [
    1, 3, 7, 1, 7, 5, 0, 6, 2, 0, 4, 6, 2, 6, 7, 2, 7, 3, 0, 5, 4, 0, 1, 5, 4, 5, 7, 4, 7, 6, 0, 3, 1, 0, 2,
    3,
];

/// A pipeline with its one bind group.
struct Program(wgpu::RenderPipeline, wgpu::BindGroup);

pub struct Queries {
    shrink: Program,
    query: Program,
    depth: wgpu::TextureView,
    frame: wgpu::Buffer,
    boxes: wgpu::Buffer,
    triangles: wgpu::Buffer,
    sets: Vec<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
    /// How much of `readback` the last frame filled.
    pending_bytes: u64,
}

/// The centre and three right-handed axes, as the shader takes them.
fn pack(bounds: &Obb) -> [Vec4; 4] {
    let mut axes = [0, 1, 2].map(|k| {
        let normal = bounds.half_axes[(k + 1) % 3].cross(bounds.half_axes[(k + 2) % 3]);
        bounds.half_axes[k].normalize_or(normal.normalize_or(Vec3::AXES[k]))
    });
    axes[2] *= axes[0].cross(axes[1]).dot(axes[2]).signum();
    let [x, y, z] = [0, 1, 2].map(|k| axes[k].extend(bounds.half_axes[k].length()));
    [bounds.center.extend(1.0), x, y, z]
}

impl Queries {
    pub fn new(gpu: &Gpu, full_depth: &wgpu::Texture, boxes: &[Obb]) -> Self {
        let device = &gpu.device;
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let frame = buffer(&[0; 80], BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let module = device.create_shader_module(wgpu::include_wgsl!("boxes.wgsl"));
        // The program with a fragment stage writes depth, and the one without tests it.
        let program = |vertex, buffers, fragment: Option<&str>, binding, resource| {
            let compare = fragment.map_or(CompareFunction::GreaterEqual, |_| CompareFunction::Always);
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: None,
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: fragment.map(|entry| wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    targets: &[],
                }),
                primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: FORMAT,
                    depth_write_enabled: Some(fragment.is_some()),
                    depth_compare: Some(compare),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            });
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry { binding, resource }],
            });
            Program(pipeline, group)
        };
        let layout = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<[Vec4; 4]>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4],
        })];
        let full_view = full_depth.create_view(&Default::default());
        let shrink = program("cover", &[], Some("shrink"), 1, wgpu::BindingResource::TextureView(&full_view));
        let query = program("box", &layout, None, 0, frame.as_entire_binding());

        let depth = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("quarter depth"),
            size: full_depth.size().mip_level_size(2, wgpu::TextureDimension::D2),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let set =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Occlusion, count: SET_SIZE as u32 };
        let results = vec![0; boxes.len() * size_of::<u64>()];
        Self {
            shrink,
            query,
            depth: depth.create_view(&Default::default()),
            frame,
            boxes: buffer(
                bytemuck::cast_slice(&boxes.iter().map(pack).collect::<Vec<_>>()),
                BufferUsages::VERTEX,
            ),
            triangles: buffer(bytemuck::cast_slice(&TRIANGLES), BufferUsages::INDEX),
            sets: boxes.chunks(SET_SIZE).map(|_| device.create_query_set(&set)).collect(),
            resolved: buffer(&results, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readback: buffer(&results, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            pending_bytes: 0,
        }
    }

    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        Program(pipeline, group): &Program,
        set: Option<&wgpu::QuerySet>,
    ) -> wgpu::RenderPass<'a> {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            occlusion_query_set: set,
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        pass
    }

    /// Records a query for each of these boxes, after the frame's drawing.
    pub fn record(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, camera: &Camera, asked: &[u32]) {
        if asked.is_empty() {
            return;
        }
        let matrix = camera.clip_from_world();
        let frame = [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.w_axis, camera.eye().extend(GROWTH)];
        gpu.queue.write_buffer(&self.frame, 0, bytemuck::cast_slice(&frame));
        self.begin(encoder, &self.shrink, None).draw(0..3, 0..1);
        for (set, boxes) in self.sets.iter().zip(asked.chunks(SET_SIZE)) {
            let mut pass = self.begin(encoder, &self.query, Some(set));
            pass.set_vertex_buffer(0, self.boxes.slice(..));
            pass.set_index_buffer(self.triangles.slice(..), wgpu::IndexFormat::Uint16);
            for (query, &index) in (0..).zip(boxes) {
                pass.begin_occlusion_query(query);
                pass.draw_indexed(0..TRIANGLES.len() as u32, 0, index..index + 1);
                pass.end_occlusion_query();
            }
        }
        for (set, boxes) in self.sets.iter().zip(asked.chunks(SET_SIZE)) {
            encoder.resolve_query_set(set, 0..boxes.len() as u32, &self.resolved, self.pending_bytes);
            self.pending_bytes += (boxes.len() * size_of::<u64>()) as u64;
        }
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, self.pending_bytes);
        encoder.map_buffer_on_submit(&self.readback, wgpu::MapMode::Read, ..self.pending_bytes, drop);
    }

    /// The samples that passed each query of the last frame, which must have finished.
    pub fn answers(&mut self) -> Outcome<Vec<u64>> {
        let bytes = std::mem::take(&mut self.pending_bytes);
        if bytes == 0 {
            return Ok(Vec::new());
        }
        let samples = bytemuck::cast_slice(&self.readback.get_mapped_range(..bytes)?).to_vec();
        self.readback.unmap();
        Ok(samples)
    }
}
