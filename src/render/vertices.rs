//! The vertex and index buffers that all meshes share, so that one call can draw many.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, VertexStepMode};

use crate::core::error::Error;
use crate::gpu::bind;
use crate::gpu::grow::GrowBuffer;
use crate::gpu::journal::Journal;
use crate::gpu::ranges::Ranges;
use crate::render::mesh::{Mesh, Topology};

/// The vertex buffer slot that takes instance ids.
pub(super) const ID_SLOT: u32 = 1;

/// All but the position, which has a buffer of its own for the passes that need nothing else.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Attributes {
    normal: [i16; 4],
    uv: Vec2,
    color: [u16; 4],
}

const ATTRIBUTE_BYTES: u64 = size_of::<Attributes>() as u64;

/// Positions, ids, then the rest.
pub(super) fn layouts() -> [Option<wgpu::VertexBufferLayout<'static>>; 3] {
    [
        bind::vertex_buffer(12, VertexStepMode::Vertex, &const { wgpu::vertex_attr_array![0 => Float32x3] }),
        bind::vertex_buffer(4, VertexStepMode::Instance, &const { wgpu::vertex_attr_array![1 => Uint32] }),
        bind::vertex_buffer(
            ATTRIBUTE_BYTES,
            VertexStepMode::Vertex,
            &const { wgpu::vertex_attr_array![2 => Snorm16x4, 3 => Float32x2, 4 => Unorm16x4] },
        ),
    ]
}

/// Where one mesh lies in the buffers.
#[derive(Clone, Default)]
pub(super) struct Span {
    vertices: Range<u32>,
    pub(super) indices: Range<u32>,
}

pub(super) struct Vertices {
    positions: GrowBuffer,
    attributes: GrowBuffer,
    indices: GrowBuffer,
    vertex_ranges: Ranges,
    index_ranges: Ranges,
    journal: Journal,
    pub(super) uploaded: u64,
}

impl Vertices {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            positions: GrowBuffer::new(device, "the position buffer, in bytes,", BufferUsages::VERTEX),
            attributes: GrowBuffer::new(device, "the vertex buffer, in bytes,", BufferUsages::VERTEX),
            indices: GrowBuffer::new(device, "the index buffer, in bytes,", BufferUsages::INDEX),
            vertex_ranges: Ranges::default(),
            index_ranges: Ranges::default(),
            journal: Journal::default(),
            uploaded: 0,
        }
    }

    /// Stores a valid mesh's vertices, with `indices` in place of its own.
    pub(super) fn add(&mut self, mesh: &Mesh, mut indices: Vec<u32>) -> Result<Span, Error> {
        self.attributes.check(mesh.positions.len() as u64 * ATTRIBUTE_BYTES)?;
        self.indices.check(indices.len() as u64 * 4)?;
        let vertices = self.vertex_ranges.take(mesh.positions.len() as u32);
        let span = Span { vertices, indices: self.index_ranges.take(indices.len() as u32) };
        let fits = self.attributes.check(u64::from(span.vertices.end) * ATTRIBUTE_BYTES);
        if let Err(error) = fits.and(self.indices.check(u64::from(span.indices.end) * 4)) {
            self.remove(span);
            return Err(error);
        }

        // A zero normal is shaded by its face, which lines and points lack.
        let fallback = if mesh.topology == Topology::Triangles { Vec3::ZERO } else { Vec3::Y };
        let attributes = |vertex: usize| {
            let normal = mesh.normals.get(vertex).map_or(fallback, |normal| normal.normalize_or(fallback));
            let color = mesh.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
            Attributes {
                normal: (normal.extend(0.0) * 32767.0).round().to_array().map(|c| c as i16),
                uv: mesh.uvs.get(vertex).copied().unwrap_or_default(),
                color: (color * 65535.0).round().to_array().map(|c| c as u16),
            }
        };
        let attributes: Vec<_> = (0..mesh.positions.len()).map(attributes).collect();
        // Not every back end adds a base vertex to the shader's vertex index, which ids use.
        indices.iter_mut().for_each(|index| *index += span.vertices.start);
        let first = u64::from(span.vertices.start);
        self.positions.write(first * 12, bytemuck::cast_slice(&mesh.positions));
        self.attributes.write(first * ATTRIBUTE_BYTES, bytemuck::cast_slice(&attributes));
        self.indices.write(u64::from(span.indices.start) * 4, bytemuck::cast_slice(&indices));
        Ok(span)
    }

    pub(super) fn remove(&mut self, span: Span) {
        self.vertex_ranges.give_back(span.vertices);
        self.index_ranges.give_back(span.indices);
    }

    pub(super) fn flush(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        for buffer in [&mut self.positions, &mut self.attributes, &mut self.indices] {
            self.uploaded += buffer.flush(device, &mut self.journal)?;
        }
        self.journal.record(encoder);
        Ok(())
    }

    pub(super) fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.positions.buffer().slice(..));
        pass.set_vertex_buffer(2, self.attributes.buffer().slice(..));
        pass.set_index_buffer(self.indices.buffer().slice(..), wgpu::IndexFormat::Uint32);
    }

    pub(super) fn bytes(&self) -> u64 {
        [&self.positions, &self.attributes, &self.indices].map(|buffer| buffer.buffer().size()).iter().sum()
    }
}
