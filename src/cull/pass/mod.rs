//! The GPU passes. Each has a shader of the same name.

pub(super) mod compact;
pub(super) mod frame;
pub(super) mod proxy;
pub(super) mod pyramid;
pub(super) mod test;

use crate::gpu::WORKGROUP;

pub(crate) struct Passes {
    pub(super) test: test::Test,
    pub(super) compact: compact::Compact,
    pub(super) pyramid: pyramid::PyramidPass,
    pub(super) proxy: proxy::Proxy,
}

impl Passes {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            test: test::Test::new(device),
            compact: compact::Compact::new(device),
            pyramid: pyramid::PyramidPass::new(device),
            proxy: proxy::Proxy::new(device),
        }
    }
}

/// Runs at least `count` invocations, folded into rows as `flat_index` in the shaders expects.
fn dispatch(pass: &mut wgpu::ComputePass<'_>, pipeline: &wgpu::ComputePipeline, count: u32, row: u32) {
    let workgroups = count.div_ceil(WORKGROUP);
    pass.set_pipeline(pipeline);
    pass.dispatch_workgroups(workgroups.min(row), workgroups.div_ceil(row), 1);
}
