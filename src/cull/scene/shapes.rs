//! Shapes as the culler stores them, with their proxies' geometry.

use std::ops::Range;

use glam::Vec3;
use wgpu::BufferUsages;

use super::batches::BinKind;
use super::rows::{self, PartRow};
use crate::core::bounds::Aabb;
use crate::core::error::Error;
use crate::core::proxy::ProxyMesh;
use crate::core::slots::{Key, Slots};
use crate::cull::shape::{Content, Draw, Part, Shape};
use crate::gpu::grow::GrowBuffer;
use crate::gpu::ranges::Ranges;

pub(crate) struct StoredPart {
    pub(crate) row: PartRow,
    pub(super) draw: Option<(BinKind, Draw)>,
    /// A proxy's mesh, and its range of the vertex buffer.
    pub(crate) proxy: Option<(std::sync::Arc<ProxyMesh>, Range<u32>)>,
}

pub(crate) struct StoredShape {
    pub(crate) parts: Vec<StoredPart>,
    /// Round all parts, proxies included.
    pub(super) bounds: Aabb,
    pub(crate) draws: bool,
    /// Its families of plain and of mirrored instances, where it has any.
    pub(super) families: [Option<u32>; 2],
}

pub(crate) struct Shapes {
    pub(crate) stored: Slots<StoredShape>,
    /// The shape of every box occluder.
    pub(super) cuboid: u32,
    pub(crate) vertices: GrowBuffer,
    pub(crate) indices: GrowBuffer,
    vertex_ranges: Ranges,
    index_ranges: Ranges,
}

impl Shapes {
    pub(super) fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let mut shapes = Self {
            stored: Slots::new("shape"),
            cuboid: 0,
            vertices: GrowBuffer::new(device, "the proxies' vertex buffer, in bytes,", BufferUsages::VERTEX),
            indices: GrowBuffer::new(device, "the proxies' index buffer, in bytes,", BufferUsages::INDEX),
            vertex_ranges: Ranges::default(),
            index_ranges: Ranges::default(),
        };
        // Three faces, in the form that `cuboid` in proxy.wgsl reads.
        let corner = |i: usize| {
            let [normal, u, v] = [0, 1, 2].map(|k| Vec3::AXES[(i / 4 + k) % 3]);
            normal * 2.0 + u * [-1.0, 1.0, 1.0, -1.0][i % 4] + v * [-1.0, -1.0, 1.0, 1.0][i % 4]
        };
        let indices = (0..3).flat_map(|face| [0, 1, 2, 0, 2, 3].map(|k| face * 4 + k)).collect();
        let mut shape = Shape::proxy(ProxyMesh::new((0..12).map(corner).collect(), indices, true)?);
        shape.parts[0].bounds = Aabb::from_center(Vec3::ZERO, Vec3::ONE);
        shapes.cuboid = shapes.add(&shape)?.slot;
        if let Some((bin, _)) = &mut shapes.stored[shapes.cuboid].parts[0].draw {
            *bin = BinKind::Boxes;
        }
        Ok(shapes)
    }

    pub(crate) fn add(&mut self, shape: &Shape) -> Result<Key, Error> {
        shape.validate()?;
        let proxies = shape.parts.iter().filter_map(|part| match &part.content {
            Content::Proxy(mesh) => Some((mesh.positions().len() as u64, mesh.indices().len() as u64)),
            _ => None,
        });
        let ends = (u64::from(self.vertex_ranges.end()), u64::from(self.index_ranges.end()));
        let (vertices, indices) = proxies.fold(ends, |sum, more| (sum.0 + more.0, sum.1 + more.1));
        self.vertices.check(vertices * 12)?;
        self.indices.check(indices * 4)?;

        let tested = || shape.parts.iter().filter(|part| !matches!(part.content, Content::Proxy(_)));
        let whole = tested().fold(Aabb::EMPTY, |all, part| all.union(part.bounds));
        // Levels of one part each share their bounds, so that culling does not depend on the level.
        let split = tested().zip(tested().skip(1)).any(|(a, b)| a.sizes.is_none() || a.sizes == b.sizes)
            || tested().any(|part| matches!(part.content, Content::Nothing)) && tested().count() > 1;
        let bounds = shape.parts.iter().fold(Aabb::EMPTY, |all, part| all.union(part.bounds));

        let mut draws = false;
        let mut parts = Vec::with_capacity(shape.parts.len());
        for part in &shape.parts {
            let is_proxy = matches!(part.content, Content::Proxy(_));
            let mut stored = self.store(part, if split || is_proxy { part.bounds } else { whole });
            if let Some(sizes) = &part.sizes {
                let sphere = if whole.is_empty() { bounds } else { whole };
                stored.row.detail_sphere = sphere.center().extend(sphere.half_extents().length());
                stored.row.detail_range = [sizes.start, sizes.end];
                stored.row.flags |= rows::HAS_LEVELS;
            }
            if let Content::Draw(_) = part.content {
                stored.row.flags |=
                    if split { rows::SPLIT | rows::COUNTED } else { rows::COUNTED * u32::from(!draws) };
                draws = true;
            }
            parts.push(stored);
        }
        Ok(self.stored.insert(StoredShape { parts, bounds, draws, families: [None; 2] }))
    }

    fn store(&mut self, part: &Part, bounds: Aabb) -> StoredPart {
        let mut stored = StoredPart { row: PartRow::with_bounds(bounds), draw: None, proxy: None };
        match &part.content {
            Content::Nothing => {}
            Content::Draw(draw) => {
                stored.row.flags = (rows::NEVER_CULL * u32::from(draw.never_cull))
                    | (rows::THIN * u32::from(draw.triangles == 0));
                stored.draw = Some((BinKind::Host(draw.bin), draw.clone()));
            }
            Content::Proxy(mesh) => {
                let vertices = self.vertex_ranges.take(mesh.positions().len() as u32);
                let indices = self.index_ranges.take(mesh.indices().len() as u32);
                let rebased: Vec<u32> = mesh.indices().iter().map(|index| index + vertices.start).collect();
                self.vertices.write(u64::from(vertices.start) * 12, bytemuck::cast_slice(mesh.positions()));
                self.indices.write(u64::from(indices.start) * 4, bytemuck::cast_slice(&rebased));
                let bin = if mesh.is_double_sided() { BinKind::TwoSided } else { BinKind::OneSided };
                stored.row.flags = rows::PROXY;
                stored.draw = Some((bin, Draw::new(indices)));
                stored.proxy = Some((mesh.clone(), vertices));
            }
        }
        stored.row.triangles = stored.draw.as_ref().map_or(0, |(_, draw)| draw.triangles);
        stored
    }

    pub(crate) fn remove(&mut self, key: Key) -> Result<(), Error> {
        if self.stored.get(key)?.families != [None; 2] {
            return Err(Error::InUse("shape"));
        }
        for part in self.stored.remove(key.slot).parts {
            if let (Some((_, vertices)), Some((_, draw))) = (part.proxy, part.draw) {
                self.vertex_ranges.give_back(vertices);
                self.index_ranges.give_back(draw.indices);
            }
        }
        Ok(())
    }
}
