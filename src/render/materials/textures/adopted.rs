//! Textures of the host's own, which materials read as they are.

use std::num::NonZeroU32;
use std::sync::{Arc, Weak};

use wgpu::{Texture, TextureDimension, TextureSampleType, TextureViewDimension};

use crate::core::error::Error;
use crate::gpu::compat;
use crate::render::materials::image::{Image, Source};

/// Says what keeps a shader from filtering a texture through this kind of view, as the end of a sentence about it.
pub(crate) fn check(
    device: &wgpu::Device,
    texture: &Texture,
    view: TextureViewDimension,
) -> Result<(), String> {
    let (format, is_flat) = (texture.format(), texture.dimension() == TextureDimension::D2);
    let is_cube = is_flat && texture.width() == texture.height() && texture.depth_or_array_layers() >= 6;
    if !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) || texture.sample_count() > 1 {
        Err("needs TEXTURE_BINDING and one sample".into())
    } else if format.sample_type(None, Some(device.features()))
        != Some(TextureSampleType::Float { filterable: true })
    {
        Err(format!("is {format:?}, which this device cannot filter"))
    } else if view.compatible_texture_dimension() != texture.dimension()
        || view == TextureViewDimension::Cube && !is_cube
    {
        Err(format!("cannot be read as {view:?}"))
    } else if is_flat
        && device.adapter_info().backend == wgpu::Backend::Gl
        && compat::gl_view_dimension(texture) != view
    {
        Err(format!(
            "cannot be read as {view:?} on OpenGL, where its number of layers makes it {:?}",
            compat::gl_view_dimension(texture)
        ))
    } else {
        Ok(())
    }
}

/// Each texture, with the ticket of its images.
#[derive(Default)]
pub(super) struct Adopted(Vec<(Weak<NonZeroU32>, Texture)>);

impl Adopted {
    pub(super) fn add(&mut self, device: &wgpu::Device, texture: &Texture) -> Result<Arc<Image>, Error> {
        check(device, texture, TextureViewDimension::D2Array)
            .map_err(|fault| Error::Invalid(format!("the texture {fault}")))?;
        let ticket = Arc::new(crate::core::slots::fresh_stamp());
        self.0.push((Arc::downgrade(&ticket), texture.clone()));
        let source = Source::Adopted { format: texture.format(), ticket };
        Ok(Arc::new(Image { width: texture.width(), height: texture.height(), rgba: Vec::new(), source }))
    }

    /// The texture of an image that this renderer has made.
    pub(super) fn of(&self, image: &Image) -> Option<&Texture> {
        let Source::Adopted { ticket, .. } = &image.source else { return None };
        self.0.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(ticket)).map(|(_, texture)| texture)
    }

    /// Lets go of those that no image stands for.
    pub(super) fn drop_unused(&mut self) {
        self.0.retain(|(ticket, _)| ticket.strong_count() > 0);
    }
}
