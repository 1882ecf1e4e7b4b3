//! The pictures that textures show.

use std::num::NonZeroU32;
use std::sync::Arc;

use wgpu::TextureFormat;

/// A picture with straight alpha. It is sRGB where it holds colours.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Red, green, blue and alpha bytes, in rows from the top. An image that the host has [compressed](Self::compressed), or
    /// that is [its own texture](crate::Renderer::adopt_texture), has none.
    pub rgba: Vec<u8>,
    pub(crate) source: Source,
}

/// Where the GPU gets an image from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Source {
    /// Its `rgba`.
    Pixels,
    /// The blocks of each mip level, finest first.
    Blocks { format: TextureFormat, levels: Vec<Vec<u8>> },
    /// A KTX2 file with sound mip levels, which `rgba` was decoded from. It is used only while those bytes have this checksum,
    /// since the host may edit them.
    #[cfg(feature = "import")]
    Basis { file: Vec<u8>, levels: u32, checksum: u32 },
    /// The renderer keeps the texture for as long as this ticket lasts.
    Adopted { format: TextureFormat, ticket: Arc<NonZeroU32> },
}

impl Image {
    /// A picture from its bytes. The renderer makes its mipmaps.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Self {
        Self { width, height, rgba, source: Source::Pixels }
    }

    /// A picture in a BCn, ETC2 or ASTC format, which stays so on the GPU. `levels` are the blocks of its mipmaps, finest first
    /// and in rows from the top, and need not go down to one texel. Its size must be whole blocks.
    ///
    /// Whether it is read as sRGB follows from what a material uses it for. A normal map may have just red and green.
    #[doc(alias("BC7", "DDS", "KTX2"))]
    pub fn compressed(width: u32, height: u32, format: TextureFormat, levels: Vec<Vec<u8>>) -> Self {
        Self { width, height, rgba: Vec::new(), source: Source::Blocks { format, levels } }
    }

    pub(crate) fn is_adopted(&self) -> bool {
        matches!(self.source, Source::Adopted { .. })
    }

    /// Whether any of its pixels is not opaque.
    pub(crate) fn has_alpha(&self) -> bool {
        self.rgba.as_chunks::<4>().0.iter().any(|pixel| pixel[3] != u8::MAX)
    }

    pub(crate) fn has_two_channels(&self) -> bool {
        matches!(self.source, Source::Blocks { format, .. } | Source::Adopted { format, .. } if format.components() == 2)
    }
}
