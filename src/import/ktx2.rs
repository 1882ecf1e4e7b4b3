//! KTX2 images with Basis Universal compression, as `KHR_texture_basisu` has them.
//!
//! The finest level is decoded to pixels. The file is kept beside them, for a renderer whose device can keep it compressed.

use basisu::{DecodeFlags, TargetFormat, Transcoder};

use super::error::{Fault, Result, refuse};
use super::limits::{IMAGE_SIDE, ensure_memory};
use crate::render::materials::image::{Image, Source};
use crate::render::materials::textures::blocks::basis;

/// Where the header has the format, the size, the counts of layers and faces, and the first level's inflated length.
const FORMAT_AT: usize = 12;
const SIZE_AT: usize = 20;
const LAYERS_AT: usize = 32;
const INFLATED_AT: usize = 96;
/// From that length to the next level's.
const LEVEL_STRIDE: usize = 24;

pub(super) fn is_ktx2(file: &[u8]) -> bool {
    file.starts_with(b"\xabKTX 20\xbb\r\n\x1a\n")
}

fn pair(file: &[u8], at: usize) -> Result<[u32; 2]> {
    match file.get(at..at + 8).map(<[u8]>::as_chunks) {
        Some((&[first, second], _)) => Ok([first, second].map(u32::from_le_bytes)),
        _ => refuse!("the KTX2 image is damaged: its header is truncated"),
    }
}

/// How many bytes the image has once decoded, from its header alone. The transcoder takes memory by the header's
/// word, so this also holds that to the size.
pub(super) fn decoded_size(file: &[u8]) -> Result<u64> {
    let ([format, _], size) = (pair(file, FORMAT_AT)?, pair(file, SIZE_AT)?);
    IMAGE_SIDE.check(size[0].max(size[1]).into())?;
    if format != 0 || pair(file, LAYERS_AT)?.iter().any(|&count| count > 1) {
        return Err(Fault::unsupported("the KTX2 image is not a single picture in ETC1S or UASTC"));
    }
    if !is_level_short_enough(file, size, 0)? {
        refuse!("the KTX2 image is damaged: its first level is longer than its size allows");
    }
    Ok(4 * u64::from(size[0]) * u64::from(size[1]))
}

fn is_level_short_enough(file: &[u8], size: [u32; 2], mip: u32) -> Result<bool> {
    let [low, high] = pair(file, INFLATED_AT + mip as usize * LEVEL_STRIDE)?;
    let [across, down] = size.map(|side| (side >> mip).max(1).div_ceil(4));
    Ok(high == 0 && low <= across * down * 16)
}

pub(super) fn decode(file: &[u8]) -> Result<Image> {
    // Its inflated blocks take a quarter as much as its pixels.
    ensure_memory(decoded_size(file)? / 4 * 5 + file.len() as u64)?;
    let transcode = || {
        let transcoder = Transcoder::new(file).ok()?;
        let (width, height) = transcoder.base_dimensions();
        let mut image = Image::new(width, height, pixels_of(&transcoder, 0)?);
        if has_mipmaps(file, &transcoder) {
            image.source = Source::Basis {
                file: file.to_vec(),
                levels: transcoder.level_count(),
                checksum: basis::checksum(&image),
            };
        }
        Some(image)
    };
    transcode().ok_or_else(|| Fault::invalid("the KTX2 image is damaged, or is not in ETC1S or UASTC"))
}

fn pixels_of(transcoder: &Transcoder<'_>, mip: u32) -> Option<Vec<u8>> {
    transcoder.transcode(mip, TargetFormat::Rgba32, DecodeFlags::NONE).ok()
}

/// Whether it has coarser levels, and all are sound. Mipmaps can be made only of pixels, and an image would shimmer without.
fn has_mipmaps(file: &[u8], transcoder: &Transcoder<'_>) -> bool {
    let (size, levels) = (transcoder.base_dimensions().into(), transcoder.level_count());
    let is_sound = |mip| {
        is_level_short_enough(file, size, mip).is_ok_and(|is_short| is_short)
            && pixels_of(transcoder, mip).is_some()
    };
    (2..u32::BITS).contains(&levels) && (1..levels).all(is_sound)
}
