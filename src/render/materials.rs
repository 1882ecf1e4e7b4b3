//! Materials on the GPU.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use wgpu::{BindingResource, FilterMode};

use super::mipmap;
use crate::core::error::Error;
use crate::core::slots::{Key, Slots};
use crate::gpu::{self, bind};
use crate::render::material::{Alpha, Image, Material, Texture};

/// Described in `surface.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniform {
    base_color: Vec4,
    emissive: Vec3,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    unlit: u32,
    least_alpha: f32,
}

/// What of a material is fixed in a pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Style {
    pub(super) cutout: bool,
    pub(super) blend: bool,
    pub(super) double_sided: bool,
    pub(super) depth_test: bool,
}

impl Style {
    /// Whether it is drawn after the surfaces that write depth, from back to front.
    pub(super) fn is_sorted(self) -> bool {
        self.blend || !self.depth_test
    }
}

pub(super) struct StoredMaterial {
    pub(super) style: Style,
    pub(super) solid: bool,
    pub(super) bindings: wgpu::BindGroup,
    /// Meshes that use it.
    pub(super) users: u32,
    image: Arc<SharedImage>,
}

struct SharedImage {
    view: wgpu::TextureView,
    /// Keeps the address that the image is known by from being reused, without keeping its pixels.
    source: Weak<Image>,
}

type SamplerKey = ([wgpu::AddressMode; 2], FilterMode, FilterMode);

pub(super) struct Materials {
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) stored: Slots<StoredMaterial>,
    white: Texture,
    images: HashMap<usize, Arc<SharedImage>>,
    samplers: HashMap<SamplerKey, wgpu::Sampler>,
}

impl Materials {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let types = [
            bind::UNIFORM,
            bind::texture(wgpu::TextureSampleType::Float { filterable: true }, false),
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let (white, nearest) = (Texture::new(Arc::new(Image::new(1, 1, vec![255; 4]))), FilterMode::Nearest);
        Self {
            layout: bind::layout(device, "occlux material", wgpu::ShaderStages::FRAGMENT, &types),
            stored: Slots::new("material"),
            white: Texture { mag_filter: nearest, min_filter: nearest, ..white },
            images: HashMap::new(),
            samplers: HashMap::new(),
        }
    }

    pub(super) fn add(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        material: &Material,
    ) -> Result<Key, Error> {
        let cutoff = if let Alpha::Mask(cutoff) = material.alpha { Some(cutoff) } else { None };
        let blend = material.alpha == Alpha::Blend;
        let uniform = Uniform {
            base_color: material.base_color,
            emissive: material.emissive,
            cutoff: cutoff.unwrap_or(0.0),
            metallic: material.metallic.clamp(0.0, 1.0),
            roughness: material.roughness.clamp(0.0, 1.0),
            unlit: material.unlit.into(),
            least_alpha: if blend { 0.0 } else { 1.0 },
        };
        if !bytemuck::cast::<_, [f32; 12]>(uniform).iter().all(|number| number.is_finite()) {
            return Err(Error::NotFinite("a number in the material"));
        }
        let texture = material.texture.as_ref().unwrap_or(&self.white);
        if texture.wrap.contains(&wgpu::AddressMode::ClampToBorder) {
            return Err(Error::Invalid("a texture cannot clamp to a border".into()));
        }

        let address = Arc::as_ptr(&texture.image) as usize;
        let image = match self.images.entry(address) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let view = mipmap::upload(device, queue, &texture.image)?;
                new.insert(Arc::new(SharedImage { view, source: Arc::downgrade(&texture.image) })).clone()
            }
        };
        let (wrap, mag_filter, min_filter) = (texture.wrap, texture.mag_filter, texture.min_filter);
        let sampler = self.samplers.entry((wrap, mag_filter, min_filter)).or_insert_with(|| {
            let smooth = min_filter == FilterMode::Linear;
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wrap[0],
                address_mode_v: wrap[1],
                mag_filter,
                min_filter,
                mipmap_filter: if smooth {
                    wgpu::MipmapFilterMode::Linear
                } else {
                    wgpu::MipmapFilterMode::Nearest
                },
                ..Default::default()
            })
        });
        let buffer = gpu::buffer_with(device, "occlux material", &[uniform], wgpu::BufferUsages::UNIFORM);
        let resources = [
            buffer.as_entire_binding(),
            BindingResource::TextureView(&image.view),
            BindingResource::Sampler(sampler),
        ];
        let bindings = bind::group(device, &self.layout, resources);
        let style = Style {
            cutout: cutoff.is_some(),
            blend,
            double_sided: material.double_sided,
            depth_test: material.depth_test,
        };
        Ok(self.stored.insert(StoredMaterial {
            style,
            solid: material.is_solid(),
            bindings,
            users: 0,
            image,
        }))
    }

    pub(super) fn remove(&mut self, key: Key) -> Result<(), Error> {
        if self.stored.get(key)?.users > 0 {
            return Err(Error::InUse("material"));
        }
        let image = self.stored.remove(key.slot).image;
        // The map and this handle are the last two.
        if Arc::strong_count(&image) == 2 {
            self.images.remove(&(image.source.as_ptr() as usize));
        }
        Ok(())
    }
}

#[test]
fn uniform_matches_the_shader() {
    crate::gpu::shader::tests::assert_layout!(
        crate::gpu::shader::SURFACE,
        "Material",
        Uniform,
        base_color,
        emissive,
        cutoff,
        metallic,
        roughness,
        unlit,
        least_alpha
    );
}
