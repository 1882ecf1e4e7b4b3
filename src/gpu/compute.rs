//! A compute pass that folds long dispatches, and counts them.

use wgpu::{BindGroup, Buffer, CommandEncoder, ComputePassTimestampWrites, ComputePipeline};

use super::WORKGROUP;

pub(crate) struct Compute<'a> {
    pass: wgpu::ComputePass<'a>,
    pub(crate) dispatches: u32,
}

impl<'a> Compute<'a> {
    pub(crate) fn begin(
        encoder: &'a mut CommandEncoder,
        label: &str,
        timestamp_writes: Option<ComputePassTimestampWrites<'_>>,
    ) -> Self {
        let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes };
        Self { pass: encoder.begin_compute_pass(&descriptor), dispatches: 0 }
    }

    pub(crate) fn bind(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
        self.pass.set_bind_group(index, group, offsets);
    }

    /// Runs at least `count` invocations, folded into rows of `row` workgroups.
    pub(crate) fn run(&mut self, pipeline: &ComputePipeline, count: u32, row: u32) {
        let workgroups = count.div_ceil(WORKGROUP);
        if workgroups > 0 {
            self.pass.set_pipeline(pipeline);
            self.pass.dispatch_workgroups(workgroups.min(row), workgroups.div_ceil(row), 1);
            self.dispatches += 1;
        }
    }

    /// Runs as many workgroups as an earlier dispatch wrote at `offset`.
    pub(crate) fn run_indirect(&mut self, pipeline: &ComputePipeline, sizes: &Buffer, offset: u64) {
        self.pass.set_pipeline(pipeline);
        self.pass.dispatch_workgroups_indirect(sizes, offset);
        // Outside a browser, wgpu checks the size with a dispatch of its own.
        self.dispatches += if cfg!(target_family = "wasm") { 1 } else { 2 };
    }
}
