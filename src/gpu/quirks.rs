//! Faults and limits of particular drivers, which would change the picture or lose the device.

#[derive(Debug, Clone, Copy)]
pub(crate) struct Quirks {
    /// wgpu's GL back end makes a multisampled texture only as a plain attachment. One that shaders may read
    /// passes validation, and then nothing is drawn to it.
    pub(crate) cannot_read_samples: bool,
    /// On GL depth passes through a range of -1 to 1, where small values lose their precision. This bounds how far
    /// that moves two surfaces against each other.
    pub(crate) depth_rounding: f32,
    /// llvmpipe takes triangles a few hundred at a time, and judges which way they face after snapping. If any
    /// of them needs clipping, it also judges all of them before snapping. So whether a sliver shows depends on
    /// its neighbours, and in the stream culling changes those. A triangle off screen at the end of each cluster
    /// makes every lot need clipping.
    pub(crate) faces_depend_on_neighbours: bool,
    /// On GL a shader cannot read a view of one layer of an array. wgpu only logs that, and the reads give zeros.
    /// On DX12 wgpu binds an array's view where the shader declares a plain texture, and vkd3d then reads the wrong texels.
    pub(crate) cannot_read_layers: bool,
    /// On GL wgpu puts a barrier only after a write, so a dispatch can change a buffer that an earlier draw has yet to read.
    /// An empty dispatch that may write to it brings one about.
    pub(crate) lets_writes_pass_reads: bool,
    /// After a draw with a count buffer, lavapipe limits every later indirect draw of the submit to that count, the
    /// host's own and those of bundles too. So each such draw is followed by an empty one whose count limits nothing.
    pub(crate) keeps_draw_count: bool,
    /// On GL, resolving an occlusion query may make the CPU wait. In a browser, wgpu does not give a pass its set of them.
    pub(crate) lacks_occlusion_queries: bool,
    /// A process has 32 query sets on Metal, and one more loses the device. Half are left to the host.
    pub(crate) most_query_sets: u32,
    /// Some mobile GPUs take no index of 2^24 or more. Only the adapter can say, and we have only the device.
    pub(crate) has_short_indices: bool,
    /// Before Mesa 25, an anisotropic sampler of llvmpipe blurs what it magnifies, and ignores a shader's level and bias.
    /// Cut-outs then lose most of their cover.
    pub(crate) lacks_anisotropy: bool,
    /// From Mesa 25 such a sampler takes its gradients from the next pixels, even where the shader gives them. One that has been
    /// discarded holds what other draws left, so no texture may be sampled after a discard.
    pub(crate) ignores_gradients: bool,
}

impl Quirks {
    pub(crate) fn of(device: &wgpu::Device) -> Self {
        let adapter = device.adapter_info();
        let is_gl = adapter.backend == wgpu::Backend::Gl;
        let is_llvmpipe = adapter.name.contains("llvmpipe");
        let mesa = adapter
            .driver_info
            .split_once("Mesa ")
            .and_then(|(_, version)| version.split('.').next()?.parse().ok());
        let lacks_anisotropy = is_llvmpipe && mesa.is_some_and(|major: u32| major < 25);
        Self {
            lacks_anisotropy,
            ignores_gradients: is_llvmpipe && !lacks_anisotropy,
            cannot_read_samples: is_gl,
            depth_rounding: if is_gl { 2.0 * f32::EPSILON } else { 0.0 },
            faces_depend_on_neighbours: is_llvmpipe,
            cannot_read_layers: is_gl || adapter.backend == wgpu::Backend::Dx12,
            lets_writes_pass_reads: is_gl,
            keeps_draw_count: is_llvmpipe,
            lacks_occlusion_queries: is_gl || cfg!(target_family = "wasm"),
            most_query_sets: if adapter.backend == wgpu::Backend::Metal { 16 } else { u32::MAX },
            has_short_indices: (is_gl || adapter.backend == wgpu::Backend::Vulkan)
                && adapter.device_type != wgpu::DeviceType::DiscreteGpu,
        }
    }
}
