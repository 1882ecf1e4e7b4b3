//! Materials, textures and samplers.

use occlux::glam::{Vec2, Vec3, Vec4};
use occlux::import::ErrorKind;
use occlux::wgpu::{AddressMode, FilterMode};
use occlux::{Alpha, Material};
use serde_json::{Value, json};

use crate::file::{File, data_uri, png, warns};

const USE: &str = "/materials/0/pbrMetallicRoughness/baseColorTexture";

fn read(material: Value) -> Material {
    File::triangle().material(material).load().materials.remove(0)
}

/// One pixel of black and one of (255, 255, 0).
fn textured() -> File {
    File::triangle().textured(&data_uri(&png(&[[0, 0, 0, 255], [255, 255, 0, 255]])))
}

#[test]
fn factors_and_flags_are_read() {
    let material = read(json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.25, "roughnessFactor": 0.5 },
        "emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": true,
        "extensions": { "KHR_materials_unlit": {}, "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
    }));
    let mut expected = Material::new([0.1, 0.2, 0.3, 0.4]);
    (expected.metallic, expected.roughness, expected.emissive) = (0.25, 0.5, Vec3::new(4.0, 2.0, 0.0));
    (expected.alpha, expected.double_sided, expected.unlit) = (Alpha::Mask(0.3), true, true);
    assert_eq!(material, expected);
    let glossy = read(
        json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [1, 0, 0, 1] } } }),
    );
    assert_eq!((glossy.base_color, glossy.metallic), (Vec4::new(1.0, 0.0, 0.0, 1.0), 0.0));
}

#[test]
fn transmission_is_see_through() {
    let with = |factor: f32| {
        read(json!({ "extensions": { "KHR_materials_transmission": { "transmissionFactor": factor } } }))
    };
    assert_eq!((with(1.0).alpha, with(1.0).base_color.w), (Alpha::Blend, 0.25));
    assert_eq!((with(0.0).alpha, with(0.01).alpha), (Alpha::Opaque, Alpha::Blend));
}

#[test]
fn textures_that_are_not_sampled_scale_their_factors_by_their_mean() {
    let material = json!({
        "pbrMetallicRoughness": { "metallicRoughnessTexture": { "index": 0 } },
        "emissiveFactor": [1, 0.5, 1], "emissiveTexture": { "index": 0 },
    });
    let model = textured().material(material).load();
    let material = &model.materials[0];
    assert_eq!(
        (material.emissive, material.roughness, material.metallic),
        (Vec3::new(0.5, 0.25, 0.0), 0.5, 0.0)
    );
    assert!(material.texture.is_none() && model.primitives[0].mesh.uvs.is_empty());
}

#[test]
fn uvs_are_the_set_that_the_texture_uses_under_its_transform() {
    let mut file = textured();
    file.primitive()["attributes"]["TEXCOORD_1"] = file.floats(&[[1.0, 0.0]; 3], "VEC2").into();
    let first_uv = |file: File| file.load().primitives[0].mesh.uvs[0];
    assert_eq!(first_uv(file.clone()), Vec2::ZERO);
    assert_eq!(first_uv(file.clone().with(&format!("{USE}/texCoord"), json!(1))), Vec2::X);
    let transform = json!({ "texCoord": 1, "scale": [2, 3], "rotation": std::f32::consts::FRAC_PI_2, "offset": [10, 20] });
    let turned = first_uv(file.with(&format!("{USE}/extensions/KHR_texture_transform"), transform));
    assert!(turned.abs_diff_eq(Vec2::new(10.0, 18.0), 1e-5), "{turned}");
}

#[test]
fn samplers_are_read_and_copies_of_a_material_share_its_image() {
    let model = textured()
        .with("/samplers", json!([{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9987 }]))
        .with("/textures/0/sampler", json!(0))
        .with("/nodes/1", json!({ "mesh": 0, "extras": { "depthTest": false } }))
        .with("/scenes/0/nodes", json!([0, 1]))
        .load();
    let [a, b] = [0, 1].map(|index| model.materials[index].texture.as_ref().unwrap());
    assert_eq!(a.wrap, [AddressMode::ClampToEdge, AddressMode::MirrorRepeat]);
    assert_eq!((a.mag_filter, a.min_filter), (FilterMode::Nearest, FilterMode::Linear));
    assert!(std::sync::Arc::ptr_eq(&a.image, &b.image));
}

#[test]
fn an_unreadable_texture_is_a_warning_and_a_plain_colour() {
    let whole = png(&[[1; 4]; 64]);
    for (bytes, cause) in [(&b"GIF89a"[..], "not a PNG"), (&whole[..whole.len() - 24], "damaged")] {
        let model = File::triangle().textured(&data_uri(bytes)).load();
        assert!(model.materials[0].texture.is_none() && model.placements.len() == 1);
        warns(&model, &["images[0]", cause]);
    }
}

#[test]
fn an_image_bomb_is_refused_from_its_header() {
    for side in [16_385u32, 100_000, i32::MAX as u32] {
        let mut bomb = png(&[[0; 4]]);
        bomb[16..24].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
        let checksum = crc32fast::hash(&bomb[12..29]);
        bomb[29..33].copy_from_slice(&checksum.to_be_bytes());
        File::triangle().textured(&data_uri(&bomb)).is_refused(ErrorKind::Limit, &["images[0]"]);
    }
}
