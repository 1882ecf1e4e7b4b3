//! Paints the scenes' textures out of rectangles.

use std::sync::Arc;

use fastrand::Rng;

use crate::render::materials::image::Image;
use crate::render::materials::material::Texture;

/// A picture whose rectangles are `[left, top, width, height]` in pixels, and wrap round its edges.
pub(super) struct Canvas {
    width: u32,
    height: u32,
    pixels: Vec<[u8; 4]>,
}

/// The sRGB colour `share` of the way from one to another.
pub(super) fn mix(from: u32, to: u32, share: f32) -> u32 {
    let (from, to) = (from.to_be_bytes(), to.to_be_bytes());
    u32::from_be_bytes(std::array::from_fn(|k| {
        (f32::from(from[k]) * (1.0 - share) + f32::from(to[k]) * share).round() as u8
    }))
}

impl Canvas {
    pub fn new(width: u32, height: u32, color: u32) -> Self {
        Self { width, height, pixels: vec![rgba(color); (width * height) as usize] }
    }

    /// A pale, speckled square for paint to tint: asphalt, grass or carpet.
    pub fn speckled(contrast: f32, random: &mut Rng) -> Self {
        let mut canvas = Self::new(128, 128, 0xffffff);
        for _ in 0..9000 {
            let rectangle = [random.u32(..128), random.u32(..128), random.u32(1..4), random.u32(1..4)];
            canvas.fill(rectangle, mix(0xffffff, 0, contrast * random.f32()));
        }
        canvas
    }

    /// A pale square of flagstones or roof tiles for paint to tint.
    pub fn coursed(unit: [u32; 2], joint: u32, random: &mut Rng) -> Self {
        let mut canvas = Self::new(256, 256, joint);
        canvas.lay(unit, [0xffffff, 0xe2e2e2], random);
        // What is not tiled samples this corner, and must keep its own colour.
        canvas.fill([255, 255, 2, 2], 0xffffff);
        canvas
    }

    pub fn fill(&mut self, rectangle: [u32; 4], color: u32) {
        self.shade(rectangle, [color; 2]);
    }

    /// Fills with colours that run from top to bottom.
    pub fn shade(&mut self, [left, top, width, height]: [u32; 4], [upper, lower]: [u32; 2]) {
        for row in 0..height {
            let color = rgba(mix(upper, lower, row as f32 / height as f32));
            let line = &mut self.pixels[((top + row) % self.height * self.width) as usize..];
            let (start, end) = (left % self.width, left % self.width + width);
            line[start as usize..end.min(self.width) as usize].fill(color);
            line[..end.saturating_sub(self.width) as usize].fill(color);
        }
    }

    /// Covers the picture with staggered bricks between two colours, leaving their joints as they are.
    pub fn lay(&mut self, [width, height]: [u32; 2], [one, other]: [u32; 2], random: &mut Rng) {
        let joint = 1 + height / 24;
        for course in 0..self.height / height {
            for brick in 0..self.width / width {
                let left = brick * width + course % 2 * width / 2;
                self.fill(
                    [left, course * height, width - joint, height - joint],
                    mix(one, other, random.f32()),
                );
            }
        }
    }

    pub fn texture(self) -> Texture {
        Texture::new(Arc::new(Image::new(self.width, self.height, self.pixels.into_flattened())))
    }
}

fn rgba(color: u32) -> [u8; 4] {
    (color << 8 | 0xff).to_be_bytes()
}
