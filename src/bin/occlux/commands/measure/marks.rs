//! Shows where a picture differs from its reference.

use image::{Rgb, RgbImage};
use occlux::headless::{Mismatch, Picture};

const TIE: Rgb<u8> = Rgb([245, 176, 88]);
const WRONG: Rgb<u8> = Rgb([255, 92, 120]);

/// The reference in dim grey, with ties in amber and wrong pixels in red. Each mark is grown, so that one pixel can be found.
pub fn marked(picture: &Picture, reference: &Picture) -> RgbImage {
    let (width, height) = (reference.width, reference.height);
    let mut image = RgbImage::from_fn(width, height, |x, y| {
        let [r, g, b, _] = reference.color[(y * width + x) as usize];
        Rgb([r / 8 + g / 4 + b / 16; 3])
    });
    for (kind, color) in [(Mismatch::Tie, TIE), (Mismatch::Wrong, WRONG)] {
        for (pixel, _) in picture.mismatches(reference).filter(|(_, mismatch)| *mismatch == kind) {
            let (x, y) = (pixel as u32 % width, pixel as u32 / width);
            for row in y.saturating_sub(1)..height.min(y + 2) {
                (x.saturating_sub(1)..width.min(x + 2))
                    .for_each(|column| image.put_pixel(column, row, color));
            }
        }
    }
    image
}
