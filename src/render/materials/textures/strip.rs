//! Folds long, thin images for the atlas.
//!
//! An image in the atlas has only the mip levels at which its shorter side is still a texel wide, and a layer
//! must be as long as its longest image. So a *strip*, an image that is far longer than it is wide, is stored in
//! another shape: the texels of all its levels, one after another, in the rows of a square or so. `atlas.wgsl`
//! unfolds it.

use std::borrow::Cow;

use super::mipmap::{halved, shrink};
use crate::render::materials::image::Image;

/// An image is a strip if its length is more than this many times its width. Its coarsest level is about this long.
const THINNEST: u32 = 16;

pub(super) fn is_strip([width, height]: [u32; 2]) -> bool {
    width.max(height) / THINNEST > width.min(height)
}

fn levels(size: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    let count = (size[0].max(size[1]) / THINNEST).ilog2() + 1;
    std::iter::successors(Some(size), |&size| Some(halved(size))).take(count as usize)
}

/// The size of a strip once it is folded. The width is a power of two, so that the shader needs no division.
pub(super) fn folded_size(size: [u32; 2]) -> [u32; 2] {
    let columns = 2 << ((size[0] * size[1]).ilog2() / 2);
    [columns, levels(size).map(|[width, height]| width * height).sum::<u32>().div_ceil(columns)]
}

/// Folds an image that is stored as a strip of `size`.
pub(super) fn fold(image: &Image, size: [u32; 2], is_color: bool) -> Image {
    let [columns, rows] = folded_size(size);
    let (mut level, mut rgba) = (Cow::Borrowed(image), Vec::new());
    for size in levels(size) {
        shrink(&mut level, size, is_color);
        rgba.extend(&level.rgba);
    }
    rgba.resize(columns as usize * rows as usize * 4, 0);
    Image::new(columns, rows, rgba)
}

#[test]
fn the_shader_agrees_on_what_a_strip_is() {
    crate::gpu::shader::tests::assert_constants!(
        crate::gpu::shader::Shader::at("render/surface.wgsl"),
        THINNEST
    );
}
