//! From a glTF material to a [`Material`].

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::error::{Result, Warnings, quoted, refuse};
use super::fallback;
use super::schema::{self, TextureUse};
use super::texture::Textures;
use crate::render::materials::image::Image;
use crate::render::materials::material::{Alpha, Map, Material, Texture};

/// A transmission texture with no more red than this is opaque. Lossy formats do not keep an exact zero.
const OPAQUE_RED: f32 = 2.5 / 255.0;

/// Where a mesh's UVs come from. They are those of the material's first texture, under its transform.
#[derive(Clone, Copy)]
pub(super) struct UvSource {
    pub set: u32,
    pub transform: Affine2,
    /// Another set that some map takes, with no transform.
    pub second_set: Option<u32>,
}

impl UvSource {
    fn new(used: &TextureUse) -> Self {
        let uv = &used.extensions.transform;
        let scale = uv.scale.map_or(Vec2::ONE, Vec2::from);
        // V points down, so glTF's counter-clockwise turn is a negative angle.
        let transform = Affine2::from_scale_angle_translation(scale, -uv.rotation, uv.offset.into());
        Self { set: uv.tex_coord.unwrap_or(used.tex_coord).0, transform, second_set: None }
    }

    /// Whether a map with its `own` source takes the second UVs, and its transform from those that it takes.
    /// `None` if it would need a third set.
    fn place(&mut self, own: Self) -> Option<(bool, Affine2)> {
        let relative = if own.transform == self.transform {
            Affine2::IDENTITY
        } else {
            own.transform * self.transform.inverse()
        };
        if own.set == self.set && relative.is_finite() {
            return Some((false, relative));
        }
        (*self.second_set.get_or_insert(own.set) == own.set && own.transform.is_finite())
            .then_some((true, own.transform))
    }
}

/// The textures that can change how a material looks.
struct Uses<'a> {
    color: Option<&'a TextureUse>,
    normal: Option<&'a TextureUse>,
    /// Metallic and roughness, or specular and glossiness.
    finish: Option<&'a TextureUse>,
    emissive: Option<&'a TextureUse>,
    transmission: Option<&'a TextureUse>,
    occlusion: Option<&'a TextureUse>,
}

impl<'a> Uses<'a> {
    fn new(source: &'a schema::Material) -> Self {
        let (pbr, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
        let (color, finish) = match &extensions.glossy {
            Some(old) => (&old.diffuse_texture, &old.specular_glossiness_texture),
            None => (&pbr.base_color_texture, &pbr.metallic_roughness_texture),
        };
        let lit = |used: &'a Option<TextureUse>| used.as_ref().filter(|_| extensions.unlit.is_none());
        let glass = &extensions.transmission;
        Self {
            color: color.as_ref(),
            normal: lit(&source.normal_texture),
            finish: lit(finish),
            emissive: lit(&source.emissive_texture).filter(|_| source.emissive_factor != [0.0; 3]),
            transmission: glass.transmission_texture.as_ref().filter(|_| glass.transmission_factor > 0.0),
            occlusion: lit(&source.occlusion_texture),
        }
    }
}

/// The textures that [`read`] decodes.
pub(super) fn textures(source: &schema::Material) -> impl Iterator<Item = schema::Int> {
    let Uses { color, normal, finish, emissive, transmission, occlusion } = Uses::new(source);
    [color, normal, finish, emissive, transmission, occlusion].into_iter().flatten().map(|used| used.index)
}

pub(super) fn read(
    source: &schema::Material,
    textures: &mut Textures<'_>,
    warnings: &mut Warnings,
) -> Result<(Material, Option<UvSource>)> {
    let (mut material, mut uses) = (factors(source)?, Uses::new(source));
    let mut transmission = source.extensions.transmission.transmission_factor.clamp(0.0, 1.0);
    if let Some(used) = uses.transmission {
        // An even texture is a factor, and where that is zero the surface is solid and may hide things.
        let [least, most] = textures.range_of_red(used.index, warnings)?.unwrap_or([1.0; 2]);
        if least == most || most <= OPAQUE_RED {
            (transmission, uses.transmission) =
                (if most <= OPAQUE_RED { 0.0 } else { transmission * most }, None);
        }
    }
    material.transmission = if uses.transmission.is_some() { 0.0 } else { transmission };

    if let Some(used) = uses.color {
        material.texture = textures.texture(used.index, warnings)?;
    }
    let mut uv_source = uses.color.filter(|_| material.texture.is_some()).map(UvSource::new);
    let lost = Arc::new(Image::new(0, 0, Vec::new()));
    let mut map = |used: Option<&TextureUse>, strength: Option<f32>| -> Result<Option<Map>> {
        let Some(used) = used else { return Ok(None) };
        let (own, mut map) = (UvSource::new(used), Map::new(Texture::new(lost.clone())));
        map.strength = strength.unwrap_or(1.0);
        if let Some(texture) = textures.texture(used.index, warnings)? {
            match uv_source.get_or_insert(own).place(own) {
                Some(place) => (map.texture, (map.second_uvs, map.transform)) = (texture, place),
                None => warnings.push(format_args!(
                    "textures[{}] is left out: a material can take only two sets of UVs",
                    used.index
                )),
            }
        }
        Ok(Some(map))
    };
    material.normal_map = map(uses.normal, uses.normal.and_then(|used| used.scale))?;
    match source.extensions.glossy {
        Some(_) => material.specular_glossiness_map = map(uses.finish, None)?,
        None => material.metallic_roughness_map = map(uses.finish, None)?,
    }
    material.emissive_map = map(uses.emissive, None)?;
    material.transmission_map = map(uses.transmission, Some(transmission))?;
    material.occlusion_map = map(uses.occlusion, uses.occlusion.and_then(|used| used.strength))?;
    fallback::retain_textures(&mut material, |texture| !Arc::ptr_eq(&texture.image, &lost));
    Ok((material, uv_source))
}

/// All but the textures and transmission.
pub(super) fn factors(source: &schema::Material) -> Result<Material> {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
    let or_one = |factor: Option<f32>| factor.unwrap_or(1.0);
    let or_white = |factor: Option<[f32; 3]>| factor.map_or(Vec3::ONE, Vec3::from);
    let (color, metallic, roughness, specular) = match &extensions.glossy {
        Some(old) => {
            (old.diffuse_factor, 0.0, 1.0 - or_one(old.glossiness_factor), or_white(old.specular_factor))
        }
        None => {
            let fresnel = |ior: f32| ((ior.max(0.0) - 1.0) / (ior.max(0.0) + 1.0)).powi(2);
            let tinted = or_white(extensions.specular.specular_color_factor)
                * extensions.ior.ior.map_or(Material::SPECULAR, fresnel);
            let specular = tinted.min(Vec3::ONE) * or_one(extensions.specular.specular_factor);
            (pbr.base_color_factor, or_one(pbr.metallic_factor), or_one(pbr.roughness_factor), specular)
        }
    };
    let emissive = Vec3::from(source.emissive_factor) * or_one(extensions.emissive.emissive_strength);
    // The parser refuses a number that is too large, but not two whose product is.
    if !emissive.is_finite() {
        refuse!("its emissive factor times its strength is not finite");
    }

    let mut material = Material::new(color.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE));
    material.metallic = metallic.clamp(0.0, 1.0);
    material.roughness = roughness.clamp(0.0, 1.0);
    material.specular = specular.clamp(Vec3::ZERO, Vec3::ONE);
    material.emissive = emissive.max(Vec3::ZERO);
    material.unlit = extensions.unlit.is_some();
    material.double_sided = source.double_sided;
    material.alpha = match source.alpha_mode.as_deref() {
        None | Some("OPAQUE") => Alpha::Opaque,
        Some("MASK") => Alpha::Mask(source.alpha_cutoff.unwrap_or(0.5).max(0.0)),
        Some("BLEND") => Alpha::Blend,
        Some(other) => refuse!("alphaMode is {}, but must be OPAQUE, MASK or BLEND", quoted(other)),
    };
    Ok(material)
}
