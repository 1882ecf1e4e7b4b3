//! All that differs between the versions of wgpu. `compat/build.rs` sets the `cfg`s, and 30 has none.

use std::ops::RangeBounds;

use wgpu::{Buffer, BufferView, BufferViewMut, VertexBufferLayout};

/// What a pipeline takes for each vertex buffer.
#[cfg(occlux_wgpu_29)]
pub(crate) type VertexSlot<'a> = VertexBufferLayout<'a>;
#[cfg(not(occlux_wgpu_29))]
pub(crate) type VertexSlot<'a> = Option<VertexBufferLayout<'a>>;

pub(crate) fn vertex_slot(layout: VertexBufferLayout<'_>) -> VertexSlot<'_> {
    #[cfg(not(occlux_wgpu_29))]
    let layout = Some(layout);
    layout
}

/// Where later versions return an error, 29 panics.
pub(crate) fn mapped(buffer: &Buffer, bytes: impl RangeBounds<u64>) -> Result<BufferView, String> {
    #[cfg(occlux_wgpu_29)]
    return Ok(buffer.get_mapped_range(bytes));
    #[cfg(not(occlux_wgpu_29))]
    buffer.get_mapped_range(bytes).map_err(|error| error.to_string())
}

pub(crate) fn mapped_mut(buffer: &Buffer) -> Option<BufferViewMut> {
    #[cfg(occlux_wgpu_29)]
    return Some(buffer.get_mapped_range_mut(..));
    #[cfg(not(occlux_wgpu_29))]
    buffer.get_mapped_range_mut(..).ok()
}

/// A two-dimensional texture with one level and one sample, as a base for the fields that differ.
pub(crate) fn texture_descriptor(
    label: &str,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        #[cfg(occlux_wgpu_31)]
        texture_binding_view_dimension: None,
    }
}

/// 29 has no way to.
#[cfg(target_family = "wasm")]
pub(crate) fn destroy_queries(_queries: &wgpu::QuerySet) {
    #[cfg(not(occlux_wgpu_29))]
    _queries.destroy();
}

/// The one kind of view through which a shader can read a texture on GL, where that is fixed when the texture is made.
pub(crate) fn gl_view_dimension(texture: &wgpu::Texture) -> wgpu::TextureViewDimension {
    use wgpu::TextureViewDimension as Dimension;
    #[cfg(occlux_wgpu_31)]
    if let Some(dimension) = texture.texture_binding_view_dimension() {
        return dimension;
    }
    // Before 31, wgpu guesses it from the size.
    let may_be_cubes = !cfg!(occlux_wgpu_31) && texture.width() == texture.height();
    match texture.depth_or_array_layers() {
        1 => Dimension::D2,
        6 if may_be_cubes => Dimension::Cube,
        layers if may_be_cubes && layers.is_multiple_of(6) => Dimension::CubeArray,
        _ => Dimension::D2Array,
    }
}
