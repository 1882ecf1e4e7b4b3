//! A material as the shaders read it.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::core::error::Error;
use crate::render::materials::material::{Alpha, Map, Material};
use crate::render::materials::textures::set::{ROLES, Role, sampler_of};

/// Every role but the base colour is a map's.
pub(super) const MAPS: usize = ROLES - 1;

bitflags! {
    #[derive(Clone, Copy)]
    struct Flags: u32 {
        const UNLIT = 1;
        const BLENDS = 2;
        const MASKED = 4;
        const HAS_MAPS = 8;
        const SECOND_UVS = 32;
        const GLOSSY = 64;
        const TWO_CHANNELS = 128;
        const ANISOTROPIC = 256;
    }
}

/// The maps that can change how a material looks, in the order of their roles.
pub(super) fn maps_of(material: &Material) -> [Option<&Map>; MAPS] {
    let lit = [
        material.emissive_map.as_ref().filter(|_| material.emissive != Vec3::ZERO),
        material.normal_map.as_ref(),
        material.specular_glossiness_map.as_ref().or(material.metallic_roughness_map.as_ref()),
        material.occlusion_map.as_ref(),
    ];
    let [emissive, normal, finish, occlusion] = if material.unlit { [None; 4] } else { lit };
    [emissive, normal, finish, occlusion, material.transmission_map.as_ref().filter(|_| material.transmits())]
}

/// Described in `vertex.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct MaterialRow {
    pub(super) base_color: Vec4,
    emissive: Vec3,
    pub(super) cutoff: f32,
    pub(super) image: [u32; 3],
    padding: u32,
    pub(super) finish: [u32; 4],
}

impl MaterialRow {
    /// `maps` is its row in the table of maps, if it has any.
    pub(super) fn new(material: &Material, maps: Option<u32>) -> Result<Self, Error> {
        let cutoff = if let Alpha::Mask(cutoff) = material.alpha { Some(cutoff) } else { None };
        let [metallic, roughness, transmission] =
            [material.metallic, material.roughness, material.transmission]
                .map(|factor| factor.clamp(0.0, 1.0));
        let numbers =
            [material.base_color, material.emissive.extend(metallic), material.specular.extend(roughness)];
        if !(numbers.iter().all(|four| four.is_finite())
            && cutoff.is_none_or(f32::is_finite)
            && transmission.is_finite())
        {
            return Err(Error::NotFinite("a number in the material"));
        }
        let mut flags = Flags::empty();
        flags.set(Flags::UNLIT, material.unlit);
        flags.set(Flags::BLENDS, material.alpha == Alpha::Blend);
        flags.set(Flags::MASKED, cutoff.is_some());
        flags.set(
            Flags::ANISOTROPIC,
            material.texture.as_ref().is_some_and(|it| sampler_of(it).is_anisotropic()),
        );
        flags.set(Flags::HAS_MAPS, maps.is_some());
        let specular = u32::from_le_bytes(root_bytes(material.specular.extend(transmission)));
        Ok(Self {
            base_color: material.base_color,
            emissive: material.emissive,
            cutoff: cutoff.unwrap_or(f32::MIN),
            image: [flags.bits(), 0, 0],
            padding: 0,
            finish: [metallic.to_bits(), roughness.to_bits(), specular, maps.unwrap_or(0) * MAPS as u32],
        })
    }
}

/// Numbers from 0 to 1 as their square roots, for fine steps in the dark.
pub(crate) fn root_bytes(shares: Vec4) -> [u8; 4] {
    shares.to_array().map(|share| (share.clamp(0.0, 1.0).sqrt() * 255.0).round() as u8)
}

/// Described in `material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(super) struct MapRow {
    pub(super) image: [u32; 3],
    strength: f32,
    turn: [f32; 4],
    offset: Vec2,
    padding: [u32; 2],
}

impl MapRow {
    /// A material's rows. Those of the maps that it lacks are zeros.
    pub(super) fn all_of(material: &Material) -> Result<[Self; MAPS], Error> {
        let mut rows = [Self::zeroed(); MAPS];
        for ((row, map), &role) in rows.iter_mut().zip(maps_of(material)).zip(&Role::ALL[1..]) {
            let Some(map) = map else { continue };
            if !(map.strength.is_finite() && map.transform.is_finite()) {
                return Err(Error::NotFinite("a number in one of the material's maps"));
            }
            let mut flags = Flags::empty();
            flags.set(Flags::SECOND_UVS, map.second_uvs);
            flags.set(Flags::GLOSSY, role == Role::Finish && material.specular_glossiness_map.is_some());
            flags.set(Flags::TWO_CHANNELS, map.texture.image.has_two_channels());
            row.image[0] = flags.bits();
            (row.turn, row.offset) = (map.transform.matrix2.to_cols_array(), map.transform.translation);
            row.strength = if role == Role::Normal { map.strength } else { map.strength.clamp(0.0, 1.0) };
        }
        Ok(rows)
    }
}

#[test]
fn rows_flags_and_roles_match_the_shader() {
    use crate::gpu::shader::Shader;
    use crate::gpu::shader::tests::{assert_layout, constant};
    const SURFACE: Shader = Shader::at("render/surface.wgsl");

    assert_layout!(SURFACE, "Material", MaterialRow, base_color emissive cutoff image finish);
    assert_layout!(SURFACE, "Map", MapRow, image strength turn offset);
    Flags::all().iter_names().for_each(|(name, flag)| assert_eq!(constant(&SURFACE, name), flag.bits()));
    let roles = ["BASE_COLOR", "EMISSIVE", "NORMAL", "FINISH", "OCCLUSION", "TRANSMISSION"];
    assert_eq!(roles.map(|name| constant(&SURFACE, name)), Role::ALL.map(|role| role as u32));
}
