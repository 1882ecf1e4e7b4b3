//! How a surface looks.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};

use super::image::Image;

/// What a surface's alpha means.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// Pixels whose alpha is below this threshold are left out. The rest occlude by their real depth.
    Mask(f32),
    /// Blended over what is behind, in the right order at each pixel. Writes no depth and never occludes.
    Blend,
}

/// An image and how it is sampled. Textures that share an `Arc` share GPU memory.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// The picture.
    pub image: Arc<Image>,
    /// What lies beyond the edges, along U and V.
    pub wrap: [wgpu::AddressMode; 2],
    /// The filter when a texel is larger than a pixel.
    pub mag_filter: wgpu::FilterMode,
    /// The filter when a texel is smaller than a pixel.
    pub min_filter: wgpu::FilterMode,
    /// When `false` only the finest level is read, as a palette needs.
    pub mipmaps: bool,
}

impl Texture {
    /// A repeating texture with mipmaps, which is filtered smoothly and anisotropically.
    pub fn new(image: Arc<Image>) -> Self {
        let smooth = wgpu::FilterMode::Linear;
        Self {
            image,
            wrap: [wgpu::AddressMode::Repeat; 2],
            mag_filter: smooth,
            min_filter: smooth,
            mipmaps: true,
        }
    }
}

/// A texture other than the base colour's, and where on the surface it lies.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// The image and its sampler.
    pub texture: Texture,
    /// How much of its effect it has, from 0 to 1. A normal map's may be any number, and scales its slopes.
    pub strength: f32,
    /// Whether it takes the mesh's [second UVs](crate::Mesh::second_uvs). On a mesh with none it shows its mean.
    pub second_uvs: bool,
    /// From the mesh's UVs to the texture's.
    pub transform: Affine2,
}

impl Map {
    /// A map at full strength that lies as the base colour's texture does.
    pub fn new(texture: Texture) -> Self {
        Self { texture, strength: 1.0, second_uvs: false, transform: Affine2::IDENTITY }
    }
}

/// How a surface looks, by glTF's metallic-roughness model. Colours are linear.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Colour and alpha.
    pub base_color: Vec4,
    /// Multiplies `base_color`.
    pub texture: Option<Texture>,
    /// From 0 for paint or stone to 1 for metal.
    pub metallic: f32,
    /// From 0 for polished to 1 for matte.
    pub roughness: f32,
    /// Light that the surface gives off.
    pub emissive: Vec3,
    /// The share of light that it mirrors from straight on, where it is not metal. Most things have 0.04.
    pub specular: Vec3,
    /// The share of its diffuse light that passes through in place of scattering, as in glass, where it is not metal. The
    /// base colour tints it. Such a surface writes no depth, whatever its `alpha`.
    pub transmission: f32,
    /// Normals in tangent space: red along U, and green up the picture. Meshes need no tangents.
    pub normal_map: Option<Map>,
    /// Green multiplies `roughness`, and blue `metallic`.
    pub metallic_roughness_map: Option<Map>,
    /// Its sRGB colour multiplies `specular`, and its alpha 1 - `roughness`. It replaces `metallic_roughness_map`.
    pub specular_glossiness_map: Option<Map>,
    /// Red multiplies the light from the sky.
    pub occlusion_map: Option<Map>,
    /// Its sRGB colour multiplies `emissive`.
    pub emissive_map: Option<Map>,
    /// Red takes the place of `transmission`, as far as the map has strength.
    pub transmission_map: Option<Map>,
    /// Show the colour as it is, with no light.
    pub unlit: bool,
    /// Draw back faces too.
    pub double_sided: bool,
    /// What alpha means.
    pub alpha: Alpha,
    /// When `false` the surface is drawn over everything, writes no depth, and is never occluded.
    pub depth_test: bool,
}

impl Material {
    /// What an index of refraction of 1.5 gives.
    pub(crate) const SPECULAR: f32 = 0.04;

    /// A matte, opaque, single-sided material.
    pub fn new(base_color: impl Into<Vec4>) -> Self {
        Self {
            base_color: base_color.into(),
            texture: None,
            metallic: 0.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            specular: Vec3::splat(Self::SPECULAR),
            transmission: 0.0,
            normal_map: None,
            metallic_roughness_map: None,
            specular_glossiness_map: None,
            occlusion_map: None,
            emissive_map: None,
            transmission_map: None,
            unlit: false,
            double_sided: false,
            alpha: Alpha::Opaque,
            depth_test: true,
        }
    }

    /// Its base colour's texture, and those of its maps.
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let maps = [
            &self.normal_map,
            &self.metallic_roughness_map,
            &self.specular_glossiness_map,
            &self.occlusion_map,
            &self.emissive_map,
            &self.transmission_map,
        ];
        self.texture.iter().chain(maps.into_iter().flatten().map(|map| &map.texture))
    }

    /// Lets `keep` change each texture, and drops those for which it says `false`.
    pub fn retain_textures(&mut self, mut keep: impl FnMut(&mut Texture) -> bool) {
        self.texture.take_if(|texture| !keep(texture));
        for map in [
            &mut self.normal_map,
            &mut self.metallic_roughness_map,
            &mut self.specular_glossiness_map,
            &mut self.occlusion_map,
            &mut self.emissive_map,
            &mut self.transmission_map,
        ] {
            map.take_if(|map| !keep(&mut map.texture));
        }
    }

    /// Whether it shows by its own light alone, as a sky does.
    pub(crate) fn glows(&self) -> bool {
        self.unlit
            || self.emissive.max_element() > 0.0
                && self.emissive.max_element() >= self.base_color.truncate().max_element()
    }

    /// Whether light passes through any part of it that is not cut out.
    pub fn transmits(&self) -> bool {
        let is_all_metal = self.metallic >= 1.0 && self.metallic_roughness_map.is_none();
        self.has_transmission() && !is_all_metal
    }

    /// Whether it would transmit if it were not metal.
    pub(crate) fn has_transmission(&self) -> bool {
        self.transmission > 0.0 || self.transmission_map.as_ref().is_some_and(|map| map.strength > 0.0)
    }

    /// Whether it writes depth and ids, and so can hide things and be picked. The rest are blended.
    pub fn writes_depth(&self) -> bool {
        self.alpha != Alpha::Blend && self.depth_test && !self.transmits()
    }

    /// Whether every pixel of the surface hides what is behind it, as a proxy must.
    pub(crate) fn is_solid(&self) -> bool {
        self.alpha == Alpha::Opaque && self.writes_depth()
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Vec4::ONE)
    }
}
