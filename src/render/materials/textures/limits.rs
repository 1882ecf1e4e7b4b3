//! The largest array texture that a device is sure to make.

use crate::gpu::grow;

/// wgpu has no limit on a texture's bytes, but drivers do. Vulkan promises 2 GiB, and lavapipe gives no more: past
/// that, making the texture fails, and on GL it fails silently.
const MOST_BYTES: u64 = i32::MAX as u64;

#[derive(Clone, Copy)]
pub(super) struct TextureLimits {
    /// The most texels along a side.
    pub(super) side: u32,
    pub(super) layers: u32,
    /// The most bytes in a staging buffer.
    pub(super) buffer_bytes: u64,
    pub(super) is_gl: bool,
}

impl TextureLimits {
    pub(super) fn new(limits: &wgpu::Limits, backend: wgpu::Backend) -> Self {
        Self {
            // The shader takes a width and a height as 16 bits each.
            side: 1 << limits.max_texture_dimension_2d.ilog2().min(15),
            layers: limits.max_texture_array_layers,
            buffer_bytes: grow::size_limit(limits, wgpu::BufferUsages::COPY_SRC),
            is_gl: backend == wgpu::Backend::Gl,
        }
    }

    /// How many layers to make a texture with, so that `used` of them can be used. wgpu's GL back end takes
    /// one layer for a plain texture and a multiple of six for cube maps, so those get a spare one.
    pub(super) fn layers_to_make(self, used: u32) -> u32 {
        used + u32::from(self.is_gl && (used == 1 || used.is_multiple_of(6)))
    }

    /// The most layers of this size that can be used in one texture. It may be 0.
    pub(super) fn most_layers(self, layer_size: [u32; 2]) -> u32 {
        let most = (MOST_BYTES / layer_bytes(layer_size)).min(self.layers.into()) as u32;
        if self.layers_to_make(most) > most { most.saturating_sub(1) } else { most }
    }
}

/// What one layer takes with its mipmaps, with rows and columns padded as a driver may pad them.
fn layer_bytes([width, height]: [u32; 2]) -> u64 {
    let padded = |side: u32, level: u32, step: u64| u64::from(side >> level).max(1).next_multiple_of(step);
    (0..=width.max(height).ilog2()).map(|level| padded(width, level, 64) * padded(height, level, 4) * 4).sum()
}

#[test]
fn no_texture_passes_2_gib_with_the_spare_layer_that_gl_needs() {
    let on = |backend| TextureLimits::new(&wgpu::Limits::default(), backend);
    let most = |size| [wgpu::Backend::Vulkan, wgpu::Backend::Gl].map(|backend| on(backend).most_layers(size));
    assert_eq!(most([4096; 2]), [23, 23]);
    assert_eq!(most([8192; 2]), [5, 5]);
    assert_eq!(most([16384; 2]), [1, 0]);
    assert_eq!(most([32768; 2]), [0, 0]);
    assert_eq!(most([8000; 2]), [6, 5]);
}
