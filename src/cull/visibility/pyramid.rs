//! Builds the Hi-Z pyramid, after Greene, Kass and Miller, "Hierarchical Z-buffer visibility", 1993.
//!
//! All levels lie in one storage buffer. A dispatch can then make several, which the limit of four
//! storage textures would prevent, and level sizes can round up, which mipmaps' cannot.

use std::sync::OnceLock;

use crate::cull::bindings::Binding::*;
use crate::cull::kernel::{Kernel, StepRecorder};
use crate::cull::plan::DepthSource;
use crate::gpu::WORKGROUP;
use crate::gpu::shader::Shader;

pub(crate) struct PyramidPasses {
    module: wgpu::ShaderModule,
    gather: Kernel,
    /// Made at first need, since GL cannot compile it.
    gather_samples: OnceLock<Kernel>,
    /// Made at first need, as only lights have receivers.
    gather_receivers: OnceLock<Kernel>,
    reduce: Kernel,
}

impl PyramidPasses {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let module = Shader::at("cull/visibility/pyramid.wgsl").module(device);
        Self {
            gather: Kernel::new(device, &module, "gather", &[Depth, Nearest], &[Pyramid]),
            gather_samples: OnceLock::new(),
            gather_receivers: OnceLock::new(),
            reduce: Kernel::new(device, &module, "reduce", &[], &[Pyramid]),
            module,
        }
    }

    /// Builds the pyramid that a step tests against.
    pub(crate) fn build(&self, step: &mut StepRecorder<'_>) {
        let gather = match step.frame.samples {
            _ if step.plan.occluder == Some(DepthSource::Receivers) => self
                .gather_receivers
                .get_or_init(|| Kernel::new(step.device, &self.module, "gather_receivers", &[], &[Pyramid])),
            1 => &self.gather,
            _ => self.gather_samples.get_or_init(|| {
                Kernel::new(step.device, &self.module, "gather_samples", &[DepthSamples], &[Pyramid])
            }),
        };
        let [first, .., last] = step.frame.levels.map(|[_, width, height, _]| width * height);
        step.run(gather, first);
        step.run(&self.reduce, last * WORKGROUP);
    }
}
