//! What Occlux needs from a device, and what it would like.

use wgpu::{DownlevelFlags, Features, Limits};

use crate::core::error::Error;

/// Optional features that Occlux uses when the device has them. It needs none.
///
/// | Feature | Gain |
/// |---|---|
/// | `INDIRECT_FIRST_INSTANCE` | One call draws a whole bin |
/// | `MULTI_DRAW_INDIRECT_COUNT` | With the above, empty draws are skipped |
/// | `TIMESTAMP_QUERY` | [`View::timings`](crate::View::timings) |
/// | `TEXTURE_COMPRESSION_BC`, `_ETC2` or `_ASTC` | KTX2 textures stay compressed |
pub const WANTED_FEATURES: Features = Features::INDIRECT_FIRST_INSTANCE
    .union(Features::MULTI_DRAW_INDIRECT_COUNT)
    .union(Features::TIMESTAMP_QUERY)
    .union(Features::TEXTURE_COMPRESSION_BC)
    .union(Features::TEXTURE_COMPRESSION_ETC2)
    .union(Features::TEXTURE_COMPRESSION_ASTC);

/// The least limits that Occlux runs within. WebGPU's defaults are above them. Larger buffer limits
/// allow larger scenes: the default 128 MiB binding holds two million instances.
pub fn required_limits() -> Limits {
    Limits {
        max_storage_buffers_per_shader_stage: 8,
        max_uniform_buffer_binding_size: 16 << 10,
        max_storage_buffer_binding_size: 64 << 10,
        max_buffer_size: 1 << 20,
        max_compute_workgroups_per_dimension: 16,
        ..Limits::downlevel_defaults()
    }
}

/// The limits to ask a device for: WebGPU's defaults as far as the adapter has them, with the largest
/// buffers and textures that it allows, since those bound the size of a scene.
pub fn recommended_limits(adapter: &wgpu::Adapter) -> Limits {
    let most = adapter.limits();
    Limits {
        max_buffer_size: most.max_buffer_size,
        max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
        max_texture_array_layers: most.max_texture_array_layers,
        ..Limits::defaults().or_worse_values_from(&most).using_resolution(most)
    }
}

/// Says whether an adapter can run Occlux, before a device is made from it.
///
/// # Errors
/// [`Error::Device`] names the first thing that it lacks.
pub fn check_adapter(adapter: &wgpu::Adapter) -> Result<(), Error> {
    let needed = DownlevelFlags::COMPUTE_SHADERS
        | DownlevelFlags::INDIRECT_EXECUTION
        | DownlevelFlags::VERTEX_STORAGE
        | DownlevelFlags::FRAGMENT_WRITABLE_STORAGE;
    let missing = needed - adapter.get_downlevel_capabilities().flags;
    match missing.iter_names().next() {
        Some((name, _)) => Err(Error::Device(name.into())),
        None => check_limits(&adapter.limits()),
    }
}

pub(super) fn check_limits(limits: &Limits) -> Result<(), Error> {
    let mut lack = None;
    required_limits().check_limits_with_fail_fn(limits, true, |name, needed, has| {
        lack = Some(format!("a limit: {name} is {has} and must be {needed}"));
    });
    lack.map_or(Ok(()), |what| Err(Error::Device(what)))
}
