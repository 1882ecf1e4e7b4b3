//! wgpu's boilerplate, so that each pass reads as its algorithm.

pub(crate) mod arena;
pub(crate) mod bind;
pub(crate) mod compat;
pub(crate) mod compute;
pub(crate) mod encoder;
pub(crate) mod grow;
pub(crate) mod journal;
pub(crate) mod owned;
pub(crate) mod quirks;
pub(crate) mod ranges;
pub(crate) mod readback;
pub(crate) mod receipt;
pub(crate) mod recycled;
pub(crate) mod scan;
pub(crate) mod scatter;
pub(crate) mod shader;
pub(crate) mod sort;
pub(crate) mod table;
pub(crate) mod texels;
pub(crate) mod timestamps;

use bytemuck::Pod;
use wgpu::BufferUsages;

use self::owned::Owned;

/// Invocations in every one-dimensional workgroup. `WORKGROUP` in the shaders.
pub(crate) const WORKGROUP: u32 = 64;

/// An index that refers to nothing. `NONE` in the shaders.
pub(crate) const NONE: u32 = u32::MAX;

/// An empty buffer. wgpu cannot bind one of no size, so small ones are rounded up.
pub(crate) fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let size = size.max(256);
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// A buffer that holds `contents`.
pub(crate) fn buffer_with<T: Pod>(
    device: &wgpu::Device,
    label: &str,
    contents: &[T],
    usage: BufferUsages,
) -> wgpu::Buffer {
    let bytes: &[u8] = bytemuck::cast_slice(contents);
    buffer_filled(device, label, bytes.len() as u64, usage, |mapped| mapped.copy_from_slice(bytes))
}

/// A buffer of zeros, but for what `fill` writes.
pub(crate) fn buffer_filled(
    device: &wgpu::Device,
    label: &str,
    size: u64,
    usage: BufferUsages,
    fill: impl FnOnce(&mut wgpu::BufferViewMut),
) -> wgpu::Buffer {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: true,
    });
    // Mapping fails only on a lost device or with no memory left, which wgpu reports to the host.
    if let Some(mut mapped) = compat::mapped_mut(&buffer) {
        fill(&mut mapped);
        drop(mapped);
        buffer.unmap();
    }
    buffer
}

/// A two-dimensional texture with one level.
pub(crate) fn texture(
    device: &wgpu::Device,
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let plain = compat::texture_descriptor(label, size, format, usage);
    device.create_texture(&wgpu::TextureDescriptor { sample_count, ..plain })
}

/// A view of the first level of one layer.
pub(crate) fn layer_view(
    texture: &wgpu::Texture,
    layer: u32,
    aspect: wgpu::TextureAspect,
) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        aspect,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

/// A buffer to copy `data` from. wgpu's staging belt would save an allocation, but panics on a lost device.
pub(crate) fn staging<T: Pod>(device: &wgpu::Device, data: &[T]) -> Owned<wgpu::Buffer> {
    buffer_with(device, "occlux staging", data, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC).into()
}

/// Writes to a buffer in the encoder's order, so that it can hold different values for
/// several passes of one submission.
pub(crate) fn write<T: Pod>(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    to: &wgpu::Buffer,
    offset: u64,
    data: &[T],
) {
    if !data.is_empty() {
        owned::in_use_by(encoder);
        encoder.copy_buffer_to_buffer(&staging(device, data), 0, to, offset, size_of_val(data) as u64);
    }
}
