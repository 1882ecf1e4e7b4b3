//! Enlarges an image to a size that other images have too, so that they can share an array.

use super::mipmap::Mean;
use super::set::Encoding;
use crate::render::materials::image::Image;

/// A side that is shorter than this may be a palette's. It grows fourfold or more, which keeps its colours apart.
const FEW_TEXELS: u32 = 16;

/// Each side is a power of two.
pub(super) fn shared_size(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| match side {
        _ if side.is_power_of_two() => side,
        ..FEW_TEXELS => (4 * side).next_power_of_two(),
        _ => side.next_power_of_two(),
    })
}

/// The image as a sampler would show it at this size.
pub(super) fn stretched(image: &Image, [width, height]: [u32; 2], encoding: Encoding) -> Image {
    // The two texels on either side of each new one, with their shares.
    let taps = |from: u32, to: u32| {
        Vec::from_iter((0..to).map(|nth| {
            let at = ((nth as f32 + 0.5) * from as f32 / to as f32 - 0.5).clamp(0.0, (from - 1) as f32);
            [(at as usize, 1.0 - at.fract()), (at.ceil() as usize, at.fract())]
        }))
    };
    let (columns, rows) = (taps(image.width, width), taps(image.height, height));
    let texels = image.rgba.as_chunks::<4>().0;
    let mut rgba = Vec::with_capacity(columns.len() * rows.len() * 4);
    for (rows, columns) in rows.iter().flat_map(|rows| columns.iter().map(move |columns| (rows, columns))) {
        let mut mean = Mean::new(encoding);
        for (&(row, down), &(column, across)) in rows.iter().flat_map(|row| [row; 2].into_iter().zip(columns))
        {
            mean.add(texels[row * image.width as usize + column], down * across);
        }
        rgba.extend(mean.texel());
    }
    Image::new(width, height, rgba)
}
