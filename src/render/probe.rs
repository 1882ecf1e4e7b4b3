//! The occlusion query that tells the culler whether the second phase ties with the first.

use crate::gpu;
use crate::gpu::owned::Owned;

/// All views share one, since each is done with it before the next pass begins.
#[derive(Clone)]
pub(super) struct Probe {
    pub(super) queries: Owned<wgpu::QuerySet>,
    /// Not zero if any sample passed.
    pub(super) samples: Owned<wgpu::Buffer>,
}

impl Probe {
    /// `None` if the device has no such query that can be used.
    pub(super) fn new(device: &wgpu::Device) -> Option<Self> {
        let label = "occlux probe";
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some(label), ty: wgpu::QueryType::Occlusion, count: 1 };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        (!gpu::quirks::Quirks::of(device).lacks_occlusion_queries).then(|| Self {
            queries: device.create_query_set(&descriptor).into(),
            samples: gpu::buffer(device, label, 0, usage).into(),
        })
    }
}
