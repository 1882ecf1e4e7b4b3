//! The culler's compute passes: how one is declared, and how a step runs it.

use super::bindings::{BindGroups, Binding, BoundDepth, PassBindings};
use super::plan::StepPlan;
use super::uniforms::{Dispatch, Frame, Step, StepId};
use crate::gpu::bind;
use crate::gpu::compute::Compute;

/// Up to this many invocations that find no work cost a GPU less than an indirect dispatch does, which wgpu checks with a
/// dispatch of its own, between barriers.
const MOST_IDLE: u32 = 1 << 16;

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

    /// As [`Self::run_indirect`], for a kernel that needs no more than `most` and bears any more than it needs.
    pub(crate) fn run_up_to(&mut self, kernel: &Kernel, most: u32, size: Dispatch) {
        if most <= MOST_IDLE { self.run(kernel, most) } else { self.run_indirect(kernel, size) }
    }

    /// Runs a kernel that takes each listed cluster, or each bin.
    pub(crate) fn run_over_clusters(&mut self, kernel: &Kernel) {
        let layout = self.step.stream;
        // Levels of detail are chosen for the clusters that do not fit in the list too.
        let most =
            if layout.spill_bits == 0 { layout.cluster_capacity.max(layout.bin_count + 1) } else { u32::MAX };
        self.run_up_to(kernel, most, Dispatch::Clusters);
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
