//! Bind groups and pipelines whose bindings are numbered in order.

use wgpu::{BindGroupLayout, BindingResource, BindingType, BufferBindingType, Device, ShaderStages};

use super::compat::{VertexSlot, vertex_slot};
use crate::core::camera::DepthOrder;

const fn buffer(ty: BufferBindingType, has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

pub(crate) const UNIFORM: BindingType = buffer(BufferBindingType::Uniform, false);
pub(crate) const UNIFORM_AT_OFFSET: BindingType = buffer(BufferBindingType::Uniform, true);
pub(crate) const READ: BindingType = buffer(BufferBindingType::Storage { read_only: true }, false);
pub(crate) const WRITE: BindingType = buffer(BufferBindingType::Storage { read_only: false }, false);
pub(crate) const NEAREST: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering);

pub(crate) const fn texture(sample_type: wgpu::TextureSampleType, multisampled: bool) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled }
}

/// Depth bound as plain floats, which every back end can load from.
pub(crate) const fn depth(multisampled: bool) -> BindingType {
    texture(wgpu::TextureSampleType::Float { filterable: false }, multisampled)
}

pub(crate) fn layout(
    device: &Device,
    label: &str,
    visibility: ShaderStages,
    types: &[BindingType],
) -> BindGroupLayout {
    layout_by_stage(device, label, &[(visibility, types)])
}

/// A layout of runs of bindings that different stages see.
pub(crate) fn layout_by_stage(
    device: &Device,
    label: &str,
    runs: &[(ShaderStages, &[BindingType])],
) -> BindGroupLayout {
    let types = runs.iter().flat_map(|&(visibility, types)| types.iter().map(move |&ty| (visibility, ty)));
    let entry =
        |(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

pub(crate) fn group<'a>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// `size` bytes of a buffer, from `offset`.
pub(crate) fn part(buffer: &wgpu::Buffer, offset: usize, size: usize) -> BindingResource<'_> {
    let size = wgpu::BufferSize::new(size as u64);
    BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: offset as u64, size })
}

pub(crate) fn pipeline_layout(device: &Device, groups: &[&BindGroupLayout]) -> wgpu::PipelineLayout {
    let groups: Vec<_> = groups.iter().copied().map(Some).collect();
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups,
        immediate_size: 0,
    })
}

pub(crate) fn compute(
    device: &Device,
    module: &wgpu::ShaderModule,
    entry: &str,
    groups: &[&BindGroupLayout],
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry),
        layout: Some(&pipeline_layout(device, groups)),
        module,
        entry_point: Some(entry),
        compilation_options: Default::default(),
        cache: None,
    })
}

pub(crate) fn vertex_buffer(
    array_stride: u64,
    step_mode: wgpu::VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> VertexSlot<'_> {
    vertex_slot(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
}

/// A depth attachment that is kept, and first cleared if `clear` gives a depth.
pub(crate) fn depth_attachment(
    view: &wgpu::TextureView,
    clear: Option<f32>,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let load = clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
    let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}

pub(crate) fn depth_state(
    format: wgpu::TextureFormat,
    write: bool,
    compare: wgpu::CompareFunction,
) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

impl DepthOrder {
    /// The depth test under which the nearer surface wins, and the later of two equal ones.
    pub fn compare(self) -> wgpu::CompareFunction {
        match self {
            Self::Reversed => wgpu::CompareFunction::GreaterEqual,
            Self::Ordinary => wgpu::CompareFunction::LessEqual,
        }
    }

    /// The farthest depth, which a depth texture is cleared to.
    pub fn far(self) -> f32 {
        f32::from(u8::from(self == Self::Ordinary))
    }
}
