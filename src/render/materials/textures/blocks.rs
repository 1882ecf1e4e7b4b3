//! Images that stay compressed on the GPU.

use std::borrow::Cow;

use wgpu::{Extent3d, TextureFormat};

use super::limits::TextureLimits;
use super::set::Encoding;
use crate::core::error::Error;
use crate::render::materials::image::{Image, Source};

/// How a compressed image is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Blocks {
    pub(super) format: TextureFormat,
    pub(super) mip_levels: u32,
}

/// One mip level.
pub(super) struct BlockLevel {
    /// In texels, up to whole blocks.
    pub(super) extent: Extent3d,
    /// The bytes in a row of blocks, and how many rows there are.
    pub(super) row_bytes: u32,
    pub(super) rows: u32,
}

impl BlockLevel {
    pub(super) fn new(format: TextureFormat, size: [u32; 2], mip: u32) -> Self {
        let [width, height] = size.map(|side| (side >> mip).max(1));
        let extent = Extent3d { width, height, depth_or_array_layers: 1 }.physical_size(format);
        let (across, down) = format.block_dimensions();
        Self {
            extent,
            row_bytes: extent.width / across * format.block_copy_size(None).unwrap_or(0),
            rows: extent.height / down,
        }
    }

    /// The bytes from one row to the next in a staging buffer.
    pub(super) fn stride(&self) -> u32 {
        self.row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
    }
}

impl Blocks {
    /// How an image is stored on a device, or `None` if that is as pixels.
    pub(super) fn of(
        image: &Image,
        encoding: Encoding,
        features: wgpu::Features,
        limits: TextureLimits,
    ) -> Result<Option<Self>, Error> {
        let found = match &image.source {
            Source::Blocks { format, levels } => {
                let blocks = Self { format: *format, mip_levels: levels.len() as u32 };
                blocks
                    .check([image.width, image.height], features, limits)
                    .and_then(|()| blocks.check_levels(image, levels))
                    .map_err(|fault| {
                        Error::Invalid(format!(
                            "the {}x{} image in {format:?} {fault}",
                            image.width, image.height
                        ))
                    })?;
                Some(blocks)
            }
            #[cfg(feature = "import")]
            Source::Basis { levels, checksum, .. } => {
                let mut all =
                    basis::TARGETS.into_iter().map(|(format, _)| Self { format, mip_levels: *levels });
                all.find(|it| it.check([image.width, image.height], features, limits).is_ok())
                    .filter(|_| basis::checksum(image) == *checksum)
            }
            Source::Pixels | Source::Adopted { .. } => None,
        };
        let read_as = |format: TextureFormat| {
            if encoding == Encoding::Data { format.remove_srgb_suffix() } else { format.add_srgb_suffix() }
        };
        Ok(found.map(|blocks| Self { format: read_as(blocks.format), ..blocks }))
    }

    /// Says why a device cannot hold such an image, as the end of a sentence about it.
    fn check(
        self,
        size @ [width, height]: [u32; 2],
        features: wgpu::Features,
        limits: TextureLimits,
    ) -> Result<(), String> {
        let ((across, down), lacking) =
            (self.format.block_dimensions(), self.format.required_features() - features);
        if !self.format.is_compressed() {
            Err("is not in a compressed format".into())
        } else if !lacking.is_empty() {
            Err(format!("needs a device with {lacking}"))
        } else if width.min(height) == 0 || !width.is_multiple_of(across) || !height.is_multiple_of(down) {
            Err(format!("is not whole blocks of {across}x{down}"))
        } else if !(1..=width.max(height).ilog2() + 1).contains(&self.mip_levels) {
            Err(format!("cannot have {} mip levels", self.mip_levels))
        } else if width.max(height) > limits.side
            || limits.most_layers(size) == 0
            || self.staging_bytes(size) > limits.buffer_bytes
        {
            Err("is too large for the device".into())
        } else {
            Ok(())
        }
    }

    fn check_levels(self, image: &Image, levels: &[Vec<u8>]) -> Result<(), String> {
        for (mip, (level, bytes)) in self.levels([image.width, image.height]).zip(levels).enumerate() {
            let needed = level.row_bytes as usize * level.rows as usize;
            if bytes.len() != needed {
                return Err(format!("has {} bytes in level {mip}, which needs {needed}", bytes.len()));
            }
        }
        Ok(())
    }

    pub(super) fn levels(self, size: [u32; 2]) -> impl Iterator<Item = BlockLevel> {
        (0..self.mip_levels).map(move |mip| BlockLevel::new(self.format, size, mip))
    }

    pub(super) fn staging_bytes(self, size: [u32; 2]) -> u64 {
        self.levels(size).map(|level| u64::from(level.stride()) * u64::from(level.rows)).sum()
    }

    /// The blocks of each level of an image that is stored like this.
    pub(super) fn bytes_of(self, image: &Image) -> Cow<'_, [Vec<u8>]> {
        match &image.source {
            Source::Blocks { levels, .. } => levels.into(),
            #[cfg(feature = "import")]
            Source::Basis { file, .. } => basis::transcode(file, self).into(),
            Source::Pixels | Source::Adopted { .. } => Cow::default(),
        }
    }
}

#[cfg(feature = "import")]
pub(crate) mod basis {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};
    use wgpu::{AstcBlock, AstcChannel, TextureFormat};

    use super::{Blocks, Image};

    /// What Basis Universal can become, best first. Each takes a byte for a texel, and has alpha.
    pub(super) const TARGETS: [(TextureFormat, TargetFormat); 3] = [
        (TextureFormat::Bc7RgbaUnorm, TargetFormat::Bc7Rgba),
        (
            TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm },
            TargetFormat::Astc4x4Rgba,
        ),
        (TextureFormat::Etc2Rgba8Unorm, TargetFormat::Etc2Rgba),
    ];

    /// Changes with an image's size and pixels.
    pub(crate) fn checksum(image: &Image) -> u32 {
        crc32fast::hash(&image.rgba) ^ image.width
    }

    /// The importer has decoded every level once, so this does not fail.
    pub(super) fn transcode(file: &[u8], blocks: Blocks) -> Vec<Vec<u8>> {
        let target = TARGETS.into_iter().find(|&(format, _)| format == blocks.format.remove_srgb_suffix());
        let Some(((_, target), transcoder)) = target.zip(Transcoder::new(file).ok()) else {
            return Vec::new();
        };
        (0..blocks.mip_levels)
            .map_while(|mip| transcoder.transcode(mip, target, DecodeFlags::NONE).ok())
            .collect()
    }
}
