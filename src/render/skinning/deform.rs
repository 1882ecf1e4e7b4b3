//! The pass that morphs and skins, between a phase's culling and its draws.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Affine3A, Mat4};
use wgpu::{BufferUsages, CommandEncoder, Device};

use crate::core::error::Error;
use crate::gpu::bind::{self, READ, WRITE};
use crate::gpu::compute::Compute;
use crate::gpu::grow::GrowBuffer;
use crate::gpu::journal::Journal;
use crate::gpu::owned::Owned;
use crate::gpu::ranges::Ranges;
use crate::gpu::readback::Readback;
use crate::gpu::scatter::Scatter;
use crate::gpu::table::Table;
use crate::gpu::{self, NONE, WORKGROUP, shader};
use crate::render::skinning::deformation::Deformation;

const CHUNK: u32 = WORKGROUP;
const HEADER_ROWS: u32 = 3;
/// The bytes of the queue that are a dispatch, that count vertices, and that come before its chunks.
const DISPATCH_BYTES: u64 = 12;
const VERTICES_AT: u64 = 28;
const QUEUE_HEADER_BYTES: u64 = 32;

/// The rows and chunks that one posed surface has in the tables.
pub(super) struct Block {
    /// The mesh that it deforms.
    mesh: u32,
    rows: Range<u32>,
    chunks: Range<u32>,
    version: u32,
}

pub(super) struct Deform {
    layout: wgpu::BindGroupLayout,
    queue_chunks: wgpu::ComputePipeline,
    deform: wgpu::ComputePipeline,
    scatter: Scatter,
    /// Workgroups in one row of a dispatch.
    row: u32,
    deformations: GrowBuffer,
    deformation_ranges: Ranges,
    /// Where each mesh's deformation is, and how many blocks use it.
    stored: HashMap<u32, (Range<u32>, u32)>,
    poses: Table<[u32; 4]>,
    pose_ranges: Ranges,
    chunks: Table<[u32; 2]>,
    chunk_ranges: Ranges,
    queue: GrowBuffer,
    dispatch: Owned<wgpu::Buffer>,
}

impl Deform {
    pub(super) fn new(device: &Device) -> Self {
        let types = [READ, READ, READ, WRITE, WRITE, WRITE, WRITE, WRITE];
        let layout = bind::layout(device, "occlux deform", wgpu::ShaderStages::COMPUTE, &types);
        let module = shader::Shader::at("render/deform.wgsl").module(device);
        let [queue_chunks, deform] =
            ["queue_chunks", "deform"].map(|entry| bind::compute(device, &module, entry, &[&layout]));
        let storage = |what| GrowBuffer::new(device, what, BufferUsages::STORAGE);
        Self {
            layout,
            queue_chunks,
            deform,
            scatter: Scatter::new(device),
            row: device.limits().max_compute_workgroups_per_dimension.min(65535),
            deformations: storage("the buffer of skins and morph targets, in bytes,"),
            deformation_ranges: Ranges::default(),
            stored: HashMap::new(),
            poses: Table::new(device, "the table of poses, in bytes,"),
            pose_ranges: Ranges::default(),
            chunks: Table::new(device, "the table of posed vertices, in bytes,"),
            chunk_ranges: Ranges::default(),
            queue: storage("the queue of posed vertices, in bytes,"),
            dispatch: gpu::buffer(
                device,
                "occlux deform",
                0,
                BufferUsages::INDIRECT | BufferUsages::COPY_DST,
            )
            .into(),
        }
    }

    /// Takes a block for one instance of a surface with this many vertices. It must be posed and invalidated
    /// before a frame.
    pub(super) fn add(
        &mut self,
        mesh: u32,
        deformation: &Deformation,
        vertices: u32,
    ) -> Result<Block, Error> {
        if !self.stored.contains_key(&mesh) {
            let words = &deformation.words;
            let range = self
                .deformation_ranges
                .take_within(words.len() as u64, |end| self.deformations.check(end * 4))?;
            self.deformations.write(u64::from(range.start) * 4, bytemuck::cast_slice(words));
            self.stored.insert(mesh, (range, 0));
        }
        self.stored.entry(mesh).and_modify(|(_, users)| *users += 1);
        let mut block = Block { mesh, rows: 0..0, chunks: 0..0, version: 0 };
        match self.fit(&mut block, deformation, vertices) {
            Ok(()) => Ok(block),
            Err(error) => {
                self.remove(block);
                Err(error)
            }
        }
    }

    fn fit(&mut self, block: &mut Block, deformation: &Deformation, vertices: u32) -> Result<(), Error> {
        let rows =
            HEADER_ROWS as usize + 3 * deformation.joint_count() + deformation.target_count().div_ceil(4);
        block.rows = self.pose_ranges.take_within(rows as u64, |end| self.poses.check(end))?;
        let limit = u64::from(self.row).pow(2);
        block.chunks = self.chunk_ranges.take_within(vertices.div_ceil(CHUNK).into(), |needed| {
            let what = "deforming, in workgroups,";
            if needed > limit { Err(Error::Limit { what, needed, limit }) } else { self.chunks.check(needed) }
        })?;
        block.chunks.clone().for_each(|chunk| *self.chunks.edit(chunk) = [block.rows.start, 0]);
        block.rows.clone().for_each(|row| *self.poses.edit(row) = [0; 4]);
        let (start, stride) = (self.stored[&block.mesh].0.start, 1 + 2 * deformation.influences);
        let weights = block.rows.start + HEADER_ROWS + 3 * deformation.joint_count() as u32;
        self.poses.set(block.rows.start + 1, [vertices, start, stride, 0]);
        self.poses
            .set(block.rows.start + 2, [block.chunks.start, weights, deformation.target_count() as u32, 0]);
        Ok(())
    }

    pub(super) fn remove(&mut self, block: Block) {
        block.chunks.clone().for_each(|chunk| *self.chunks.edit(chunk) = [NONE, 0]);
        self.chunk_ranges.give_back(block.chunks);
        self.pose_ranges.give_back(block.rows);
        let (range, users) = self.stored.get_mut(&block.mesh).expect("it was added");
        *users -= 1;
        if *users == 0 {
            self.deformation_ranges.give_back(range.clone());
            self.stored.remove(&block.mesh);
        }
    }

    /// Marks an instance's deformed vertices as out of date, and says where the mesh's vertices and the
    /// instance's copy of them now start.
    pub(super) fn invalidate(&mut self, block: &mut Block, instance: u32, [source, copy]: [u32; 2]) {
        block.version = block.version % u32::MAX + 1;
        self.poses.set(block.rows.start, [instance, block.version, source, copy]);
    }

    /// Writes a pose that suits the deformation.
    pub(super) fn set_pose(
        &mut self,
        block: &Block,
        deformation: &Deformation,
        joints: &[Affine3A],
        weights: &[f32],
    ) {
        let [vertices, start, stride, _] = self.poses[block.rows.start + 1];
        let influences = if joints.is_empty() { 0 } else { deformation.influences };
        self.poses.set(block.rows.start + 1, [vertices, start, stride, influences]);
        let joints = (0..deformation.joint_count()).flat_map(|joint| {
            let rows = joints.get(joint).map_or(Mat4::ZERO, |&joint| Mat4::from(joint).transpose());
            [rows.x_axis, rows.y_axis, rows.z_axis].map(|row| row.to_array())
        });
        let weights = (0..).map(|row| [0, 1, 2, 3].map(|k| weights.get(row * 4 + k).copied().unwrap_or(0.0)));
        for (row, numbers) in (block.rows.start + HEADER_ROWS..block.rows.end).zip(joints.chain(weights)) {
            self.poses.set(row, numbers.map(f32::to_bits));
        }
    }

    /// Journals the changes, and returns the bytes uploaded.
    pub(super) fn flush(&mut self, device: &Device, journal: &mut Journal) -> Result<u64, Error> {
        self.queue.fit(device, journal, QUEUE_HEADER_BYTES + u64::from(self.chunk_ranges.end()) * 4)?;
        Ok(self.deformations.flush(device, journal, u64::from(self.deformation_ranges.end()) * 4)?
            + self.poses.flush(device, journal, &self.scatter, self.pose_ranges.end())?
            + self.chunks.flush(device, journal, &self.scatter, self.chunk_ranges.end())?)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.buffers().into_iter().map(wgpu::Buffer::size).sum()
    }

    fn buffers(&self) -> [&wgpu::Buffer; 4] {
        [self.poses.buffer(), self.deformations.buffer(), self.chunks.buffer(), self.queue.buffer()]
    }

    /// Brings up to date the copies of the instances whose bits are set, from this word of a buffer.
    pub(super) fn record(
        &self,
        device: &Device,
        encoder: &mut CommandEncoder,
        (drawn, first_word): (&wgpu::Buffer, u32),
        vertices: [&wgpu::Buffer; 3],
    ) {
        let (chunks, queue) = (self.chunk_ranges.end(), self.queue.buffer());
        gpu::write(device, encoder, queue, 0, &[0, 0, 1, 0, chunks, first_word, self.row]);
        let buffers = [drawn].into_iter().chain(self.buffers()).chain(vertices);
        let bindings = bind::group(device, &self.layout, buffers.map(wgpu::Buffer::as_entire_binding));
        let mut pass = Compute::begin(encoder, "occlux deform", None);
        pass.bind(0, &bindings, &[]);
        pass.run(&self.queue_chunks, chunks, self.row);
        drop(pass);
        encoder.copy_buffer_to_buffer(queue, 0, &self.dispatch, 0, DISPATCH_BYTES);
        let mut pass = Compute::begin(encoder, "occlux deform", None);
        pass.bind(0, &bindings, &[]);
        pass.run_indirect(&self.deform, &self.dispatch, 0);
    }

    /// Reads back how many vertices were deformed since this was last asked.
    pub(super) fn request_count(&self, device: &Device, encoder: &mut CommandEncoder, to: &mut Readback<()>) {
        to.request(device, encoder, &[(self.queue.buffer(), VERTICES_AT..QUEUE_HEADER_BYTES)], ());
        encoder.clear_buffer(self.queue.buffer(), VERTICES_AT, Some(QUEUE_HEADER_BYTES - VERTICES_AT));
    }
}

#[cfg(test)]
#[test]
fn the_shader_agrees_on_sizes() {
    use crate::render::skinning::deformation::DELTA_WORDS;
    shader::tests::assert_constants!(shader::Shader::at("render/deform.wgsl"), CHUNK HEADER_ROWS DELTA_WORDS);
    let members = shader::tests::layout(&shader::Shader::at("render/deform.wgsl"), "Queue").1;
    assert_eq!([3, 7, 8].map(|nth| members[nth].1 as u64), [DISPATCH_BYTES, VERTICES_AT, QUEUE_HEADER_BYTES]);
}
