//! From a glTF material to a [`Material`].

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::error::{Result, Warnings, quoted, refuse};
use super::schema::{self, TextureUse};
use super::texture::Textures;
use crate::render::material::{Alpha, Material};

/// How much of its alpha a fully transmissive surface keeps, so that clear glass can still be seen.
const GLASS_ALPHA: f32 = 0.25;

/// Where the coordinates of a material's texture come from.
#[derive(Clone, Copy)]
pub(super) struct UvSource {
    pub set: u32,
    pub transform: Affine2,
}

impl UvSource {
    fn new(used: &TextureUse) -> Self {
        let uv = &used.extensions.transform;
        let scale = uv.scale.map_or(Vec2::ONE, Vec2::from);
        // V points down, so glTF's counter-clockwise turn is a negative angle.
        let transform = Affine2::from_scale_angle_translation(scale, -uv.rotation, uv.offset.into());
        Self { set: uv.tex_coord.unwrap_or(used.tex_coord).0, transform }
    }
}

/// The textures that [`read`] decodes, each with whether its pixels are kept.
pub(super) fn textures(source: &schema::Material) -> impl Iterator<Item = (schema::Int, bool)> {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
    let color = extensions.glossy.as_ref().map_or(&pbr.base_color_texture, |old| &old.diffuse_texture);
    let emissive = source.emissive_texture.as_ref().filter(|_| source.emissive_factor != [0.0; 3]);
    let finish = pbr.metallic_roughness_texture.as_ref().filter(|_| extensions.unlit.is_none());
    let all = [(color.as_ref(), true), (emissive, false), (finish, false)];
    all.into_iter().filter_map(|(used, is_kept)| Some((used?.index, is_kept)))
}

pub(super) fn read(
    source: &schema::Material,
    textures: &mut Textures<'_>,
    warnings: &mut Warnings,
) -> Result<(Material, Option<UvSource>)> {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
    let or_one = |factor: Option<f32>| factor.unwrap_or(1.0);
    let (color, color_texture, metallic, roughness) = match &extensions.glossy {
        Some(old) => (old.diffuse_factor, &old.diffuse_texture, 0.0, 1.0 - or_one(old.glossiness_factor)),
        None => (
            pbr.base_color_factor,
            &pbr.base_color_texture,
            or_one(pbr.metallic_factor),
            or_one(pbr.roughness_factor),
        ),
    };
    let color = color.map_or(Vec4::ONE, Vec4::from);
    let emissive = Vec3::from(source.emissive_factor) * or_one(extensions.emissive.emissive_strength);
    let (cutoff, transmission) =
        (source.alpha_cutoff.unwrap_or(0.5), extensions.transmission.transmission_factor);
    // The parser refuses a number that is too large, but not two whose product is.
    if !emissive.is_finite() {
        refuse!("its emissive factor times its strength is not finite");
    }

    let mut material = Material::new(color.clamp(Vec4::ZERO, Vec4::ONE));
    material.metallic = metallic.clamp(0.0, 1.0);
    material.roughness = roughness.clamp(0.0, 1.0);
    material.emissive = emissive.max(Vec3::ZERO);
    material.unlit = extensions.unlit.is_some();
    material.double_sided = source.double_sided;
    material.alpha = match source.alpha_mode.as_deref() {
        None | Some("OPAQUE") => Alpha::Opaque,
        Some("MASK") => Alpha::Mask(cutoff.max(0.0)),
        Some("BLEND") => Alpha::Blend,
        Some(other) => refuse!("alphaMode is {}, but must be OPAQUE, MASK or BLEND", quoted(other)),
    };
    if transmission > 0.0 {
        let coverage = if material.alpha == Alpha::Opaque { 1.0 } else { material.base_color.w };
        material.base_color.w = coverage * (1.0 - (1.0 - GLASS_ALPHA) * transmission.min(1.0));
        material.alpha = Alpha::Blend;
    }

    if let Some(used) = color_texture {
        material.texture = textures.texture(used.index, warnings)?;
    }
    if let Some(used) = source.emissive_texture.as_ref().filter(|_| material.emissive != Vec3::ZERO) {
        // Without its mask the whole surface would glow.
        material.emissive *= textures.mean(used.index, warnings)?.map_or(Vec3::ZERO, |mean| mean.color);
    }
    if let Some(used) = pbr.metallic_roughness_texture.as_ref().filter(|_| !material.unlit) {
        // Most surfaces are matte, and the factors beside a texture are nearly always 1.
        let mean = textures.mean(used.index, warnings)?.map_or(Vec3::Y, |mean| mean.data);
        material.roughness *= mean.y;
        material.metallic *= mean.z;
    }
    let uv_source = color_texture.as_ref().filter(|_| material.texture.is_some()).map(UvSource::new);
    Ok((material, uv_source))
}
