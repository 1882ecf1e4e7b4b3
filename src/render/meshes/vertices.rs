//! The vertex buffers that all meshes share, and the indices of those that have draw records.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use wgpu::{BufferUsages, VertexStepMode};

use crate::core::error::Error;
use crate::gpu::bind;
use crate::gpu::compat::VertexSlot;
use crate::gpu::grow::{GrowBuffer, is_sparse};
use crate::gpu::journal::Journal;
use crate::gpu::ranges::Ranges;
use crate::render::meshes::mesh::Mesh;

/// The vertex buffer that takes instance ids.
pub(crate) const ID_BUFFER: u32 = 1;
/// A vertex has this many bytes in each of three buffers, so a pass reads only what it needs and no one
/// buffer meets the device's limit early.
const STRIDE: u64 = 12;
/// Stands for no normal: the one value that a snorm16 pair never needs.
const NO_NORMAL: u32 = 0x8000_8000;
/// The bits of no finite number, with the lowest clear.
const ELSEWHERE: u32 = 0xffff_fffe;

/// Positions, ids, UVs and materials, then normals and colours.
pub(crate) fn layouts() -> [VertexSlot<'static>; 4] {
    [
        bind::vertex_buffer(
            STRIDE,
            VertexStepMode::Vertex,
            &const { wgpu::vertex_attr_array![0 => Float32x3] },
        ),
        bind::vertex_buffer(4, VertexStepMode::Instance, &const { wgpu::vertex_attr_array![1 => Uint32] }),
        bind::vertex_buffer(
            STRIDE,
            VertexStepMode::Vertex,
            &const { wgpu::vertex_attr_array![2 => Float32x2, 3 => Uint32] },
        ),
        bind::vertex_buffer(
            STRIDE,
            VertexStepMode::Vertex,
            &const { wgpu::vertex_attr_array![4 => Uint32x3] },
        ),
    ]
}

/// A mesh's vertices as the buffers hold them, but for the material.
///
/// After its normal, a vertex has two words. If the lowest bit of the last is set they are its colour, and else its second
/// UVs. A mesh that has both keeps them in a twin of each vertex, which is never drawn, and the two words are then the
/// distance to that and [`ELSEWHERE`].
#[derive(Debug, Clone)]
pub(crate) struct Packed {
    positions: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals_and_colors: Vec<[u32; 3]>,
}

impl Packed {
    pub(crate) fn new(mesh: &Mesh) -> Self {
        let count = mesh.positions.len();
        let has_twins = mesh.is_colored() && !mesh.second_uvs.is_empty();
        let color = |vertex: usize| {
            let color = mesh.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
            let [red, green, blue, alpha] = (color * 65535.0).round().to_array().map(|c| u32::from(c as u16));
            [red | green << 16, blue | 1 | alpha << 16]
        };
        let own = |vertex: usize| {
            let [low, high] = match mesh.second_uvs.get(vertex) {
                Some(_) if has_twins => [count as u32, ELSEWHERE],
                Some(uv) if uv.is_finite() => [uv.x.to_bits(), uv.y.to_bits() & !1],
                Some(_) => [0; 2],
                None => color(vertex),
            };
            [
                mesh.normals.get(vertex).and_then(|normal| normal.try_normalize()).map_or(NO_NORMAL, fold),
                low,
                high,
            ]
        };
        let (mut positions, mut uvs) = (mesh.positions.clone(), mesh.uvs.clone());
        let mut normals_and_colors: Vec<_> = (0..count).map(own).collect();
        if has_twins {
            positions.resize(2 * count, Vec3::ZERO);
            uvs.resize(count, Vec2::ZERO);
            uvs.extend(&mesh.second_uvs);
            normals_and_colors.extend((0..count).map(color).map(|[low, high]| [NO_NORMAL, low, high]));
        }
        Self { positions, uvs, normals_and_colors }
    }
}

/// Folds a unit vector onto a square by way of an octahedron, after Cigolle and others, "A survey of
/// efficient representations for independent unit vectors", 2014.
fn fold(normal: Vec3) -> u32 {
    let on_octahedron = normal / normal.abs().element_sum();
    let upper = on_octahedron.xy();
    let square = if normal.z < 0.0 { (1.0 - on_octahedron.yx().abs()) * upper.signum() } else { upper };
    let [x, y] = (square * 32767.0).round().to_array().map(|c| u32::from(c as i16 as u16));
    x | y << 16
}

pub(crate) struct Vertices {
    buffers: [GrowBuffer; 3],
    indices: GrowBuffer,
    vertex_ranges: Ranges,
    index_ranges: Ranges,
    pub(crate) uploaded: u64,
}

impl Vertices {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let usage = BufferUsages::VERTEX | BufferUsages::STORAGE;
        Self {
            buffers: [(); 3].map(|()| GrowBuffer::new(device, "a vertex buffer, in bytes,", usage)),
            indices: GrowBuffer::new(device, "the index buffer, in bytes,", BufferUsages::INDEX),
            vertex_ranges: Ranges::default(),
            index_ranges: Ranges::default(),
            uploaded: 0,
        }
    }

    pub(crate) fn buffers(&self) -> [&wgpu::Buffer; 3] {
        self.buffers.each_ref().map(GrowBuffer::buffer)
    }

    pub(crate) fn add(&mut self, packed: &Packed, material: u32) -> Result<Range<u32>, Error> {
        let count = packed.positions.len();
        let range =
            self.vertex_ranges.take_within(count as u64, |end| self.buffers[0].check(end * STRIDE))?;
        let uv = |vertex: usize| packed.uvs.get(vertex).copied().unwrap_or_default();
        let uvs: Vec<_> = (0..count).map(uv).map(|uv| [uv.x.to_bits(), uv.y.to_bits(), material]).collect();
        let contents = [
            bytemuck::cast_slice(&packed.positions),
            bytemuck::cast_slice(&uvs),
            bytemuck::cast_slice(&packed.normals_and_colors),
        ];
        self.buffers
            .iter_mut()
            .zip(contents)
            .for_each(|(buffer, bytes)| buffer.write(u64::from(range.start) * STRIDE, bytes));
        Ok(range)
    }

    pub(crate) fn remove(&mut self, vertices: Range<u32>) {
        self.vertex_ranges.give_back(vertices);
    }

    pub(crate) fn add_indices(&mut self, indices: &[u32]) -> Result<Range<u32>, Error> {
        let range = self.index_ranges.take_within(indices.len() as u64, |end| self.indices.check(end * 4))?;
        self.indices.write(u64::from(range.start) * 4, bytemuck::cast_slice(indices));
        Ok(range)
    }

    pub(crate) fn remove_indices(&mut self, indices: Range<u32>) {
        self.index_ranges.give_back(indices);
    }

    /// Whether the vertices that are left lie far apart.
    pub(crate) fn is_sparse(&self) -> bool {
        is_sparse(u64::from(self.vertex_ranges.used()) * STRIDE, u64::from(self.vertex_ranges.end()) * STRIDE)
    }

    /// Moves the vertices to smaller buffers, end to end, and updates `ranges`, which are all that are in use.
    pub(crate) fn pack<'a>(
        &mut self,
        device: &wgpu::Device,
        journal: &mut Journal,
        ranges: impl Iterator<Item = &'a mut Range<u32>>,
    ) -> Result<(), Error> {
        self.flush(device, journal)?;
        self.vertex_ranges = Ranges::default();
        let relocate = |range: &mut Range<u32>| {
            let from = std::mem::replace(range, self.vertex_ranges.take(range.len() as u32));
            (from, range.start)
        };
        let moves: Vec<_> = ranges.map(relocate).collect();
        let bytes = |vertex: u32| u64::from(vertex) * STRIDE;
        for buffer in &mut self.buffers {
            let old = buffer.replace(device, bytes(self.vertex_ranges.end()))?;
            for (from, to) in &moves {
                journal.copy(&old, bytes(from.start)..bytes(from.end), buffer.buffer(), bytes(*to));
            }
            journal.release(old);
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self, device: &wgpu::Device, journal: &mut Journal) -> Result<(), Error> {
        for buffer in &mut self.buffers {
            self.uploaded += buffer.flush(device, journal, u64::from(self.vertex_ranges.end()) * STRIDE)?;
        }
        self.uploaded += self.indices.flush(device, journal, u64::from(self.index_ranges.end()) * 4)?;
        Ok(())
    }

    /// Sets what records draw from.
    pub(crate) fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        [0, 2, 3]
            .into_iter()
            .zip(self.buffers())
            .for_each(|(index, buffer)| pass.set_vertex_buffer(index, buffer.slice(..)));
        pass.set_index_buffer(self.indices.buffer().slice(..), wgpu::IndexFormat::Uint32);
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.buffers.iter().chain([&self.indices]).map(|buffer| buffer.buffer().size()).sum()
    }
}
