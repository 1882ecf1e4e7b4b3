//! Faults of particular drivers that would change the picture.

pub(crate) struct Quirks {
    /// wgpu's GL back end makes a multisampled texture only as a plain attachment. One that shaders may read
    /// passes validation, and then nothing is drawn to it.
    pub(crate) cannot_read_samples: bool,
    /// llvmpipe takes triangles a few hundred at a time, and judges which way they face after snapping. If any
    /// of them needs clipping, it also judges all of them before snapping. So whether a sliver shows depends on
    /// its neighbours, and in the stream culling changes those. A triangle off screen at the end of each cluster
    /// makes every lot need clipping.
    pub(crate) faces_depend_on_neighbours: bool,
}

impl Quirks {
    pub(crate) fn of(device: &wgpu::Device) -> Self {
        let adapter = device.adapter_info();
        Self {
            cannot_read_samples: adapter.backend == wgpu::Backend::Gl,
            faces_depend_on_neighbours: adapter.name.contains("llvmpipe"),
        }
    }
}
