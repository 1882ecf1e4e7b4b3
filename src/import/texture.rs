//! Images and samplers.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};
use wgpu::{AddressMode, FilterMode};

use super::buffers::Buffers;
use super::error::{At, ErrorKind, Fault, Result, Warnings};
use super::limits::{Budget, IMAGE_SIDE, PIXELS};
use super::schema::{Int, Sampler};
use crate::render::material::{Image, Texture};

/// glTF's codes for what lies beyond a texture's edge.
pub(crate) const WRAPS: [(u32, AddressMode); 3] =
    [(10497, AddressMode::Repeat), (33071, AddressMode::ClampToEdge), (33648, AddressMode::MirrorRepeat)];

/// An image's mean colour, read both ways.
#[derive(Clone, Copy)]
pub(super) struct Mean {
    /// Of the bytes as they are.
    pub data: Vec3,
    /// Of the linear colours, taking the bytes as sRGB.
    pub color: Vec3,
}

/// The document's textures. An image is decoded when a material first needs it.
pub(super) struct Textures<'a> {
    buffers: &'a Buffers<'a>,
    pixels: Budget,
    images: HashMap<u32, Option<Arc<Image>>>,
    means: HashMap<u32, Option<Mean>>,
}

impl<'a> Textures<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, pixels: Budget::new(PIXELS), images: HashMap::new(), means: HashMap::new() }
    }

    /// A texture, or `None` with a warning if its image cannot be read.
    pub fn texture(&mut self, index: Int, warnings: &mut Warnings) -> Result<Option<Texture>> {
        let document = self.buffers.document;
        let Some(source) = self.source(index, warnings)? else { return Ok(None) };
        let image = self.image(source, warnings)?;
        self.images.insert(source.0, image.clone());
        let sampler = document.textures[index.index()]
            .sampler
            .map(|sampler| sampler.of(&document.samplers, "samplers"));
        let sampler = sampler.transpose().at(format_args!("textures[{index}]"))?;
        Ok(image.map(|image| sampled(image, sampler.unwrap_or(&Sampler::default()))))
    }

    /// The mean of a texture that the renderer does not sample. Its pixels are not kept.
    pub fn mean(&mut self, index: Int, warnings: &mut Warnings) -> Result<Option<Mean>> {
        let Some(source) = self.source(index, warnings)? else { return Ok(None) };
        if !self.means.contains_key(&source.0) {
            let image = self.image(source, warnings)?;
            self.means.insert(source.0, image.as_deref().map(mean));
        }
        Ok(self.means[&source.0])
    }

    fn source(&self, index: Int, warnings: &mut Warnings) -> Result<Option<Int>> {
        let texture = index.of(&self.buffers.document.textures, "textures")?;
        let source = texture.extensions.webp.source.or(texture.source);
        if source.is_none() {
            warnings.push(format_args!("textures[{index}] has no PNG, JPEG or WebP image; {FALLBACK}"));
        }
        Ok(source)
    }

    fn image(&self, index: Int, warnings: &mut Warnings) -> Result<Option<Arc<Image>>> {
        if let Some(image) = self.images.get(&index.0) {
            return Ok(image.clone());
        }
        let image = index.of(&self.buffers.document.images, "images")?;
        let location = match &image.uri {
            Some(uri) if !uri.0.starts_with("data:") => {
                format!("images[{index}]: {}", super::error::quoted(&uri.0))
            }
            _ => format!("images[{index}]"),
        };
        let file = self.buffers.image(image).at(format_args!("images[{index}]"));
        match file.and_then(|file| self.decode(&file).at(location)) {
            Ok(image) => Ok(Some(Arc::new(image))),
            Err(fault) if fault.kind == ErrorKind::Limit => Err(fault),
            Err(fault) => {
                warnings.push(format_args!("{fault}; {FALLBACK}"));
                Ok(None)
            }
        }
    }

    /// Reads the size from the header and checks it before any pixel is decoded.
    fn decode(&self, file: &[u8]) -> Result<Image> {
        let unreadable = |error| match error {
            ImageError::Limits(error) => {
                Fault::new(ErrorKind::Limit, format_args!("the image is too large: {error}"))
            }
            ImageError::Unsupported(error) => {
                Fault::unsupported(format_args!("not a PNG, JPEG or WebP image: {error}"))
            }
            error => Fault::invalid(format_args!("the image is damaged: {}", error.to_string().trim_end())),
        };
        let decoder =
            ImageReader::new(Cursor::new(file)).with_guessed_format()?.into_decoder().map_err(unreadable)?;
        let (width, height) = decoder.dimensions();
        IMAGE_SIDE.check(width.max(height).into())?;
        self.pixels.spend(u64::from(width) * u64::from(height))?;
        if width.min(height) == 0 {
            return Err(Fault::invalid("the image has no pixels"));
        }
        let rgba = DynamicImage::from_decoder(decoder).map_err(unreadable)?.into_rgba8();
        Ok(Image::new(width, height, rgba.into_raw()))
    }
}

const FALLBACK: &str = "the material's plain colour stands in";

fn sampled(image: Arc<Image>, sampler: &Sampler) -> Texture {
    let wrap =
        |code: Int| WRAPS.iter().find(|wrap| wrap.0 == code.0).map_or(AddressMode::Repeat, |wrap| wrap.1);
    let filter = |code: Int| match code.0 {
        9728 | 9984 | 9986 => FilterMode::Nearest,
        _ => FilterMode::Linear,
    };
    let mut texture = Texture::new(image);
    texture.wrap = [wrap(sampler.wrap_s), wrap(sampler.wrap_t)];
    texture.mag_filter = filter(sampler.mag_filter);
    texture.min_filter = filter(sampler.min_filter);
    texture
}

fn mean(image: &Image) -> Mean {
    let mut counts = [[0u32; 256]; 3];
    for pixel in image.rgba.as_chunks::<4>().0 {
        for (channel, &byte) in counts.iter_mut().zip(pixel) {
            channel[usize::from(byte)] += 1;
        }
    }
    let of = |curve: fn(f64) -> f64| {
        let sum = |channel: [u32; 256]| {
            (0..).zip(channel).map(|(byte, n)| curve(f64::from(byte) / 255.0) * f64::from(n)).sum()
        };
        (DVec3::from(counts.map(sum)) / (image.rgba.len() / 4) as f64).as_vec3()
    };
    let linear = |srgb: f64| if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) };
    Mean { data: of(|value| value), color: of(linear) }
}
