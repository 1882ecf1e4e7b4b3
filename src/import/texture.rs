//! Images and samplers.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use wgpu::{AddressMode, FilterMode};

use super::buffers::Buffers;
use super::error::{At, Result, Warnings};
use super::limits::{TEXTURE_BYTES, ensure_memory};
use super::pixels::{self, Deferred, FALLBACK, forgiven};
use super::schema::{Int, Sampler};
use crate::render::materials::image::Image;
use crate::render::materials::material::Texture;

/// glTF's codes for what lies beyond a texture's edge.
pub(crate) const WRAPS: [(u32, AddressMode); 3] =
    [(10497, AddressMode::Repeat), (33071, AddressMode::ClampToEdge), (33648, AddressMode::MirrorRepeat)];

/// The document's textures. An image is decoded when a material first needs it.
pub(super) struct Textures<'a> {
    buffers: &'a Buffers<'a>,
    /// The scene's own file, if the images inside it may be left for later.
    file: Option<&'a [u8]>,
    pub deferred: Vec<Deferred>,
    images: HashMap<u32, Option<Arc<Image>>>,
    reds: HashMap<u32, Option<[f32; 2]>>,
}

impl<'a> Textures<'a> {
    pub fn new(buffers: &'a Buffers<'a>, file: Option<&'a [u8]>) -> Self {
        Self { buffers, file, deferred: Vec::new(), images: HashMap::new(), reds: HashMap::new() }
    }

    /// Holds the images of these textures to the budget and to the memory that there is, before any is decoded.
    /// What cannot be read is left for the material to report.
    pub fn admit(&self, textures: impl Iterator<Item = Int>) -> Result<()> {
        let mut unheard = Warnings::default();
        let images: BTreeSet<_> =
            textures.filter_map(|texture| Some(self.source(texture, &mut unheard).ok()??.0)).collect();
        let mut all = 0;
        for &index in &images {
            all += forgiven(self.read(Int(index), true, pixels::decoded_size), &mut unheard)?.unwrap_or(0);
        }
        let location = format_args!("its {} images", images.len());
        TEXTURE_BYTES.check(all).and_then(|()| ensure_memory(all)).at(location)
    }

    /// A texture, or `None` with a warning if its image cannot be read.
    pub fn texture(&mut self, index: Int, warnings: &mut Warnings) -> Result<Option<Texture>> {
        let document = self.buffers.document;
        let Some(source) = self.source(index, warnings)? else { return Ok(None) };
        if !self.images.contains_key(&source.0) {
            let image = self.defer(source).map_or_else(|| self.image(source, warnings), |it| Ok(Some(it)))?;
            self.images.insert(source.0, image);
        }
        let image = self.images[&source.0].clone();
        let sampler = document.textures[index.index()]
            .sampler
            .map(|sampler| sampler.of(&document.samplers, "samplers"));
        let sampler = sampler.transpose().at(format_args!("textures[{index}]"))?;
        Ok(image.map(|image| sampled(image, sampler.unwrap_or(&Sampler::default()))))
    }

    /// The least and the most red in a texture, from 0 to 1, or `None` with a warning if its image cannot be read.
    pub fn range_of_red(&mut self, index: Int, warnings: &mut Warnings) -> Result<Option<[f32; 2]>> {
        let Some(source) = self.source(index, warnings)? else { return Ok(None) };
        if !self.reds.contains_key(&source.0) {
            let range = |image: Arc<Image>| {
                let reds = image.rgba.iter().step_by(4);
                reds.fold([u8::MAX, 0], |[least, most], &red| [least.min(red), most.max(red)])
                    .map(|red| f32::from(red) / 255.0)
            };
            let range = self.image(source, warnings)?.map(range);
            self.reds.insert(source.0, range);
        }
        Ok(self.reds[&source.0])
    }

    fn source(&self, index: Int, warnings: &mut Warnings) -> Result<Option<Int>> {
        let texture = index.of(&self.buffers.document.textures, "textures")?;
        // KTX2 comes first, since it can stay compressed.
        let source = texture.extensions.basisu.source.or(texture.extensions.webp.source).or(texture.source);
        if source.is_none() {
            warnings.push(format_args!("textures[{index}] has no PNG, JPEG, WebP or KTX2 image; {FALLBACK}"));
        }
        Ok(source)
    }

    /// A stand-in with no pixels, if the image is in the scene's own file and starts well.
    fn defer(&mut self, index: Int) -> Option<Arc<Image>> {
        let (file, view) = (self.file?, self.buffers.document.images.get(index.index())?.buffer_view?);
        let bytes = self.buffers.view(view).ok()?.0;
        let start = file.element_offset(bytes.first()?)?;
        pixels::decoded_size(bytes).ok()?;
        let stand_in = Arc::new(Image::new(0, 0, Vec::new()));
        self.deferred.push(Deferred {
            index: index.0,
            range: start..start + bytes.len(),
            stand_in: stand_in.clone(),
        });
        Some(stand_in)
    }

    fn image(&self, index: Int, warnings: &mut Warnings) -> Result<Option<Arc<Image>>> {
        let is_decoded = |image: &&Option<Arc<Image>>| image.as_ref().is_none_or(|image| image.width > 0);
        if let Some(image) = self.images.get(&index.0).filter(is_decoded) {
            return Ok(image.clone());
        }
        index.of(&self.buffers.document.images, "images")?;
        forgiven(self.read(index, false, |file| pixels::decode(file).map(Arc::new)), warnings)
    }

    /// Hands an image's file to `take`. Only the `first` reading counts toward the limit on data.
    fn read<T>(&self, index: Int, first: bool, take: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let image = index.of(&self.buffers.document.images, "images")?;
        let location = match &image.uri {
            Some(uri) if !uri.0.starts_with("data:") => {
                format!("images[{index}]: {}", super::error::quoted(&uri.0))
            }
            _ => format!("images[{index}]"),
        };
        take(&self.buffers.image(image, first).at(format_args!("images[{index}]"))?).at(location)
    }
}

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
    texture.mipmaps = !matches!(sampler.min_filter.0, 9728 | 9729);
    texture
}
