//! The culler's compute passes: how one is declared, and how a step runs it.

use super::bindings::{BindGroups, Binding, BoundDepth, PassBindings};
use super::plan::StepPlan;
use super::uniforms::{Dispatch, Frame, Step, StepId};
use crate::gpu::bind;
use crate::gpu::compute::Compute;

/// An entry point of a compute shader, with what it binds.
pub(crate) struct Kernel {
    bindings: PassBindings,
    pipeline: wgpu::ComputePipeline,
}

impl Kernel {
    /// wgpu checks `reads` and `writes` against what the entry point uses.
    pub(crate) fn new(
        device: &wgpu::Device,
        module: &wgpu::ShaderModule,
        entry_point: &'static str,
        reads: &[Binding],
        writes: &[Binding],
    ) -> Self {
        let bindings = PassBindings::new(device, entry_point, wgpu::ShaderStages::COMPUTE, reads, writes);
        Self { pipeline: bind::compute(device, module, entry_point, &[&bindings.layout]), bindings }
    }
}

/// Records kernels of one step of one view into a compute pass.
pub(crate) struct StepRecorder<'a> {
    pub(crate) id: StepId,
    pub(crate) plan: StepPlan,
    pub(crate) frame: &'a Frame,
    pub(crate) step: &'a Step,
    pub(crate) pass: Compute<'a>,
    /// The sizes of the indirect dispatches.
    pub(crate) dispatch: &'a wgpu::Buffer,
    pub(super) device: &'a wgpu::Device,
    pub(super) bind_groups: &'a mut BindGroups,
    pub(super) depth: BoundDepth<'a>,
}

impl StepRecorder<'_> {
    /// Runs at least this many invocations.
    pub(crate) fn run(&mut self, kernel: &Kernel, invocations: u32) {
        if invocations > 0 {
            self.bind(kernel);
            self.pass.run(&kernel.pipeline, invocations, self.frame.dispatch_width);
        }
    }

    /// Runs as many as an earlier kernel of the step asked for.
    pub(crate) fn run_indirect(&mut self, kernel: &Kernel, size: Dispatch) {
        self.bind(kernel);
        self.pass.run_indirect(&kernel.pipeline, self.dispatch, self.id.dispatch(size));
    }

    /// Runs as many as an earlier kernel wrote at the start of the buffer of sizes.
    pub(crate) fn run_as_sized(&mut self, kernel: &Kernel) {
        self.bind(kernel);
        self.pass.run_indirect(&kernel.pipeline, self.dispatch, 0);
    }

    fn bind(&mut self, kernel: &Kernel) {
        self.pass.bind(0, self.bind_groups.get(self.device, &kernel.bindings, self.depth), &self.id.offset());
    }
}
