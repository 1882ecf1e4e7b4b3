//! How a surface looks.

use std::sync::Arc;

use glam::{Vec3, Vec4};

/// What a surface's alpha means.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// Pixels whose alpha is below this cut-off are left out. The rest occlude by their real depth.
    Mask(f32),
    /// Blended over what is behind, from back to front. Writes no depth and never occludes.
    Blend,
}

/// An sRGB picture with straight alpha. The renderer makes its mipmaps.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Red, green, blue and alpha bytes, in rows from the top.
    pub rgba: Vec<u8>,
}

impl Image {
    /// A picture from its bytes.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Self {
        Self { width, height, rgba }
    }
}

/// An image and how it is sampled. Textures that share an `Arc` share GPU memory.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// The picture.
    pub image: Arc<Image>,
    /// What lies beyond the edges, along U and V.
    pub wrap: [wgpu::AddressMode; 2],
    /// The filter when a texel is larger than a pixel.
    pub mag_filter: wgpu::FilterMode,
    /// The filter when a texel is smaller than a pixel.
    pub min_filter: wgpu::FilterMode,
}

impl Texture {
    /// A repeating, smoothly filtered texture.
    pub fn new(image: Arc<Image>) -> Self {
        let smooth = wgpu::FilterMode::Linear;
        Self { image, wrap: [wgpu::AddressMode::Repeat; 2], mag_filter: smooth, min_filter: smooth }
    }
}

/// How a surface looks. Colours are linear.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Colour and alpha.
    pub base_color: Vec4,
    /// Multiplies `base_color`.
    pub texture: Option<Texture>,
    /// From 0 for paint or stone to 1 for metal.
    pub metallic: f32,
    /// From 0 for polished to 1 for matte.
    pub roughness: f32,
    /// Light that the surface gives off.
    pub emissive: Vec3,
    /// Show the colour as it is, with no light.
    pub unlit: bool,
    /// Draw back faces too.
    pub double_sided: bool,
    /// What alpha means.
    pub alpha: Alpha,
    /// When `false` the surface is drawn over everything, writes no depth, and is never occluded.
    pub depth_test: bool,
}

impl Material {
    /// A matte, opaque, single-sided material.
    pub fn new(base_color: impl Into<Vec4>) -> Self {
        Self {
            base_color: base_color.into(),
            texture: None,
            metallic: 0.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            unlit: false,
            double_sided: false,
            alpha: Alpha::Opaque,
            depth_test: true,
        }
    }

    /// Whether every pixel of the surface hides what is behind it, as a proxy must.
    pub(crate) fn is_solid(&self) -> bool {
        self.alpha == Alpha::Opaque && self.depth_test
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Vec4::ONE)
    }
}
