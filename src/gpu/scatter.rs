//! Writes many scattered elements of a table with one upload and one dispatch.

use super::journal::Journal;
use super::{WORKGROUP, bind, shader};

pub(crate) struct Scatter {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
    /// The most words that one dispatch can write.
    pub(super) max_words: usize,
}

impl Scatter {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let layout =
            bind::layout(device, "occlux scatter", wgpu::ShaderStages::COMPUTE, &[bind::READ, bind::WRITE]);
        let pipeline = bind::compute(
            device,
            &shader::Shader::at("gpu/scatter.wgsl").module(device),
            "scatter",
            &[&layout],
        );
        let max_words = device.limits().max_compute_workgroups_per_dimension as usize * WORKGROUP as usize;
        Self { layout, pipeline, max_words }
    }

    /// Copies `elements[index]` to the same place in `table` for each index, and returns the bytes uploaded.
    pub(super) fn record<T: bytemuck::Pod>(
        &self,
        device: &wgpu::Device,
        journal: &mut Journal,
        table: &wgpu::Buffer,
        elements: &[T],
        indices: &[u32],
    ) -> u64 {
        let (count, stride) = (indices.len() as u32, size_of::<T>() as u32 / 4);
        let mut words = Vec::with_capacity(2 + indices.len() * (1 + stride as usize));
        words.extend([count, stride]);
        words.extend(indices);
        for &index in indices {
            words.extend_from_slice(bytemuck::cast_slice(std::slice::from_ref(&elements[index as usize])));
        }
        let changes = super::buffer_with(device, "occlux changes", &words, wgpu::BufferUsages::STORAGE);
        let bindings =
            bind::group(device, &self.layout, [changes.as_entire_binding(), table.as_entire_binding()]);
        let workgroups = (count * stride).div_ceil(WORKGROUP);
        let pipeline = self.pipeline.clone();
        journal.push(move |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(workgroups, 1, 1);
        });
        journal.release(changes.into());
        size_of_val(&words[..]) as u64
    }
}
