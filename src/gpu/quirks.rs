//! Faults of particular drivers that would change the picture.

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
}

impl Quirks {
    pub(crate) fn of(device: &wgpu::Device) -> Self {
        let adapter = device.adapter_info();
        let is_gl = adapter.backend == wgpu::Backend::Gl;
        Self {
            cannot_read_samples: is_gl,
            depth_rounding: if is_gl { 2.0 * f32::EPSILON } else { 0.0 },
            faces_depend_on_neighbours: adapter.name.contains("llvmpipe"),
        }
    }
}
