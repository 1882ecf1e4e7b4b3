//! Decodes image files, within a budget and within the memory that there is.

use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;

use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageReader};

use super::error::{At, ErrorKind, Fault, Result, Warnings};
use super::ktx2;
use super::limits::{IMAGE_SIDE, ensure_memory};
use crate::model::Model;
use crate::render::materials::image::Image;

pub(super) const FALLBACK: &str = "the material's plain colour stands in";

fn unreadable(error: ImageError) -> Fault {
    match error {
        ImageError::Limits(error) => {
            Fault::new(ErrorKind::Limit, format_args!("the image is too large: {error}"))
        }
        ImageError::Unsupported(error) => {
            Fault::unsupported(format_args!("not a PNG, JPEG, WebP or KTX2 image: {error}"))
        }
        error => Fault::invalid(format_args!("the image is damaged: {}", error.to_string().trim_end())),
    }
}

fn decoder(file: &[u8]) -> Result<impl ImageDecoder> {
    // The JPEG and WebP decoders copy the file.
    ensure_memory(2 * file.len() as u64)?;
    let decoder =
        ImageReader::new(Cursor::new(file)).with_guessed_format()?.into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    IMAGE_SIDE.check(width.max(height).into())?;
    if width.min(height) == 0 {
        return Err(Fault::invalid("the image has no pixels"));
    }
    Ok(decoder)
}

fn rgba_bytes(decoder: &impl ImageDecoder) -> u64 {
    let (width, height) = decoder.dimensions();
    4 * u64::from(width) * u64::from(height)
}

/// How many bytes the image has once decoded, from its header alone.
pub(super) fn decoded_size(file: &[u8]) -> Result<u64> {
    if ktx2::is_ktx2(file) {
        return ktx2::decoded_size(file);
    }
    decoder(file).map(|decoder| rgba_bytes(&decoder))
}

pub(super) fn decode(file: &[u8]) -> Result<Image> {
    if ktx2::is_ktx2(file) {
        return ktx2::decode(file).map(|image| Image { rgba: in_own_pages(image.rgba), ..image });
    }
    let decoder = decoder(file)?;
    // The decoders abort when memory runs out. A progressive JPEG takes the most: its pixels, and
    // twice as much for its coefficients.
    ensure_memory(decoder.total_bytes() + rgba_bytes(&decoder).max(2 * decoder.total_bytes()))?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    if !matches!(color, ColorType::Rgb8 | ColorType::Rgba8) {
        let rgba = DynamicImage::from_decoder(decoder).map_err(unreadable)?.into_rgba8();
        return Ok(Image::new(width, height, in_own_pages(rgba.into_raw())));
    }
    // The usual kinds are decoded where they will stay, and widened there from the last pixel back.
    let (bytes, decoded) = (rgba_bytes(&decoder) as usize, decoder.total_bytes() as usize);
    let mut rgba = own_pages(bytes).unwrap_or_default();
    rgba.resize(bytes, 0);
    rgba.shrink_to_fit();
    decoder.read_image(&mut rgba[..decoded]).map_err(unreadable)?;
    if color == ColorType::Rgb8 {
        for pixel in (0..bytes / 4).rev() {
            let [red, green, blue] = rgba.as_chunks().0[pixel];
            rgba.as_chunks_mut().0[pixel] = [red, green, blue, u8::MAX];
        }
    }
    Ok(Image::new(width, height, rgba))
}

/// A vector for pixels, in memory that goes back to the system when they are dropped, if they would not get such anyway.
/// glibc keeps freed blocks of up to 32 MiB for reuse, but maps a larger one apart, and leaves it so when it shrinks.
fn own_pages(bytes: usize) -> Option<Vec<u8>> {
    const POOLED: Range<usize> = 256 << 10..33 << 20;
    let mut pixels = Vec::new();
    (POOLED.contains(&bytes) && pixels.try_reserve_exact(POOLED.end).is_ok()).then_some(pixels)
}

fn in_own_pages(pixels: Vec<u8>) -> Vec<u8> {
    let Some(mut moved) = own_pages(pixels.len()) else { return pixels };
    moved.extend_from_slice(&pixels);
    moved.shrink_to_fit();
    moved
}

/// Turns a fault into a warning, unless it is a limit.
pub(super) fn forgiven<T>(result: Result<T>, warnings: &mut Warnings) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(fault) if fault.kind == ErrorKind::Limit => Err(fault),
        Err(fault) => {
            warnings.push(format_args!("{fault}; {FALLBACK}"));
            Ok(None)
        }
    }
}

/// An image inside the scene's own file, which is decoded once the rest of the file has been read.
pub(super) struct Deferred {
    pub index: u32,
    /// Its part of the file.
    pub range: Range<usize>,
    /// What its materials hold until then.
    pub stand_in: Arc<Image>,
}

/// Decodes from the end of the file and gives back what has been read, so that the file and all its
/// pixels are never in memory together.
pub(super) fn decode_deferred(
    mut file: Vec<u8>,
    mut images: Vec<Deferred>,
    model: &mut Model,
    warnings: &mut Warnings,
    progress: &mut dyn FnMut(f32),
) -> Result<()> {
    images.sort_by_key(|image| std::cmp::Reverse(image.range.end));
    let mut decoded = std::collections::HashMap::new();
    for (done, Deferred { index, range, stand_in }) in images.iter().enumerate() {
        progress(done as f32 / images.len() as f32);
        file.truncate(range.end);
        file.shrink_to_fit();
        let image = forgiven(decode(&file[range.clone()]).at(format_args!("images[{index}]")), warnings)?;
        decoded.insert(Arc::as_ptr(stand_in), image.map(Arc::new));
    }
    for material in &mut model.materials {
        super::fallback::retain_textures(material, |texture| {
            match decoded.get(&Arc::as_ptr(&texture.image)) {
                Some(image) => image.clone().map(|image| texture.image = image).is_some(),
                None => true,
            }
        });
    }
    Ok(())
}
