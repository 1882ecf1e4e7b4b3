//! Builds the Hi-Z pyramid, after Greene, Kass and Miller, "Hierarchical Z-buffer visibility", 1993.
//!
//! All levels lie in one storage buffer. A dispatch can then make several, which the limit of four
//! storage textures would prevent, and level sizes can round up, which mipmaps' cannot.

use crate::cull::bindings::buffers::Buffers;
use crate::cull::bindings::uniforms::{Frame, LEVELS, StepId, Uniforms};
use crate::gpu::bind::{self, UNIFORM, UNIFORM_AT_OFFSET, WRITE};
use crate::gpu::compute::Compute;
use crate::gpu::shader;

/// Levels that one reduction makes.
const SPAN: usize = 3;

/// The offset, width and height of each level for a viewport, and the texels in all.
pub(crate) fn levels(size: [u32; 2]) -> ([[u32; 4]; LEVELS], u32) {
    let mut end = 0;
    let levels = std::array::from_fn(|level| {
        let [width, height] = size.map(|pixels| pixels.div_ceil(4 << level));
        let offset = end;
        end += width * height;
        [offset, width, height, 0]
    });
    (levels, end)
}

struct Variant {
    layout: wgpu::BindGroupLayout,
    /// Each has an invocation for every texel of the last level that it makes.
    stages: [wgpu::ComputePipeline; 3],
}

impl Variant {
    fn new(device: &wgpu::Device, multisampled: bool) -> Self {
        let nearest = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering);
        let types = [UNIFORM, UNIFORM_AT_OFFSET, WRITE, bind::depth(multisampled), nearest];
        let layout = bind::layout(device, "occlux pyramid", wgpu::ShaderStages::COMPUTE, &types);
        let module = shader::PYRAMID.module(device);
        let pipeline = |entry| bind::compute(device, &module, entry, &[&layout]);
        let gather = if multisampled { "gather_samples" } else { "gather" };
        Self { stages: [gather, "reduce_lower", "reduce_upper"].map(pipeline), layout }
    }
}

pub(crate) struct PyramidPass {
    plain: Variant,
    multisampled: std::sync::OnceLock<Variant>,
    sampler: wgpu::Sampler,
    device: wgpu::Device,
}

impl PyramidPass {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self {
            plain: Variant::new(device, false),
            multisampled: Default::default(),
            sampler: device.create_sampler(&Default::default()),
            device: device.clone(),
        }
    }

    fn variant(&self, samples: u32) -> &Variant {
        if samples == 1 {
            &self.plain
        } else {
            self.multisampled.get_or_init(|| Variant::new(&self.device, true))
        }
    }

    pub(crate) fn bind(&self, view: &Buffers, depth: &wgpu::TextureView) -> wgpu::BindGroup {
        let [frame, step, _] = Uniforms::bindings(&view.uniforms);
        let resources = [
            frame,
            step,
            view.pyramid.as_entire_binding(),
            wgpu::BindingResource::TextureView(depth),
            wgpu::BindingResource::Sampler(&self.sampler),
        ];
        bind::group(&self.device, &self.variant(depth.texture().sample_count()).layout, resources)
    }

    /// Builds the pyramid that `step` tests against.
    pub(crate) fn record(
        &self,
        pass: &mut Compute<'_>,
        bindings: &wgpu::BindGroup,
        frame: &Frame,
        step: StepId,
    ) {
        let variant = self.variant(frame.samples);
        pass.bind(0, bindings, &step.offset());
        for (pipeline, [_, width, height, _]) in variant.stages.iter().zip(frame.levels.iter().step_by(SPAN))
        {
            pass.run(pipeline, width * height, frame.row);
        }
    }
}
