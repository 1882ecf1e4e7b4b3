//! KTX2 images with Basis Universal compression, as `KHR_texture_basisu` has them. Only the finest level is read.

use basisu::{DecodeFlags, TargetFormat, Transcoder};

use super::error::{Fault, Result, refuse};
use super::limits::{IMAGE_SIDE, ensure_memory};
use crate::render::materials::material::Image;

/// Where the header has the format, the size, the counts of layers and faces, and the first level's inflated length.
const FORMAT_AT: usize = 12;
const SIZE_AT: usize = 20;
const LAYERS_AT: usize = 32;
const INFLATED_AT: usize = 96;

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
    let [low, high] = pair(file, INFLATED_AT)?;
    if high > 0 || low > size[0].div_ceil(4) * size[1].div_ceil(4) * 16 {
        refuse!("the KTX2 image is damaged: its first level is longer than its size allows");
    }
    Ok(4 * u64::from(size[0]) * u64::from(size[1]))
}

pub(super) fn decode(file: &[u8]) -> Result<Image> {
    // Its inflated blocks take a quarter as much as its pixels.
    ensure_memory(decoded_size(file)? / 4 * 5)?;
    let transcode = || {
        let transcoder = Transcoder::new(file).ok()?;
        let (width, height) = transcoder.base_dimensions();
        Some(Image::new(
            width,
            height,
            transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).ok()?,
        ))
    };
    transcode().ok_or_else(|| Fault::invalid("the KTX2 image is damaged, or is not in ETC1S or UASTC"))
}
