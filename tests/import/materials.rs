//! Materials, textures and samplers.

use occlux::glam::{Affine3A, Vec2, Vec3, Vec4};
use occlux::import::{self, ErrorKind};
use occlux::model::LightMark;
use occlux::wgpu::{AddressMode, FilterMode};
use occlux::{Alpha, Light, LightKind, Map, Material};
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
fn transmission_keeps_the_alpha_mode_and_metal_has_none() {
    let with = |factor: f32, metallic: f32| {
        let glass = json!({ "KHR_materials_transmission": { "transmissionFactor": factor } });
        read(json!({ "pbrMetallicRoughness": { "metallicFactor": metallic }, "extensions": glass }))
    };
    let clear = with(1.0, 0.0);
    assert_eq!((clear.alpha, clear.base_color.w, clear.transmission), (Alpha::Opaque, 1.0, 1.0));
    assert_eq!(
        [with(0.0, 0.0), with(0.01, 0.0), with(1.0, 1.0)].map(|it| it.writes_depth()),
        [true, false, true]
    );
}

#[test]
fn a_transmission_texture_is_a_map_unless_it_is_even_and_where_it_is_zero_the_surface_is_solid() {
    let with = |reds: [u8; 2]| {
        let glass = json!({ "transmissionFactor": 1, "transmissionTexture": { "index": 0 } });
        let file = File::triangle().textured(&data_uri(&png(&reds.map(|red| [red, 9, 9, 255]))));
        file.material(json!({ "extensions": { "KHR_materials_transmission": glass } }))
            .load()
            .materials
            .remove(0)
    };
    assert_eq!((with([0, 0]), with([0, 2])), (read(json!({})), read(json!({}))));
    let [even, uneven] = [[255, 255], [0, 255]].map(with);
    assert_eq!((even.transmission, even.transmission_map), (1.0, None));
    assert_eq!(uneven.transmission, 0.0);
    assert_eq!(uneven.transmission_map.unwrap().strength, 1.0);
}

/// Every map, of which the normals are tiled twice as finely and the occlusion takes the second UVs.
fn mapped(mut file: File) -> File {
    file.primitive()["attributes"]["TEXCOORD_1"] = file.floats(&[[0.5, 0.25]; 3], "VEC2").into();
    let tiled = |times: f32| json!({ "KHR_texture_transform": { "scale": [times, times] } });
    file.material(json!({
        "pbrMetallicRoughness": {
            "baseColorTexture": { "index": 0, "extensions": tiled(2.0) },
            "metallicRoughnessTexture": { "index": 0, "extensions": tiled(2.0) },
        },
        "normalTexture": { "index": 0, "scale": 3, "extensions": tiled(4.0) },
        "occlusionTexture": { "index": 0, "strength": 0.5, "texCoord": 1 },
        "emissiveFactor": [1, 0.5, 1], "emissiveTexture": { "index": 0 },
    }))
}

#[test]
fn maps_are_placed_from_the_base_colours_uvs_or_the_second_set_and_survive_export() {
    let model = mapped(textured()).load();
    let material = &model.materials[0];
    let place =
        |map: &Option<Map>| map.as_ref().map(|map| (map.strength, map.second_uvs, map.transform.x_axis.x));
    assert_eq!(place(&material.normal_map), Some((3.0, false, 2.0)));
    assert_eq!(place(&material.metallic_roughness_map), Some((1.0, false, 1.0)));
    assert_eq!(place(&material.occlusion_map), Some((0.5, true, 1.0)));
    assert_eq!(place(&material.emissive_map), Some((1.0, false, 0.5)));
    assert_eq!(model.primitives[0].mesh.second_uvs, [Vec2::new(0.5, 0.25); 3]);

    let folder = tempfile::tempdir().unwrap();
    import::export(&model, folder.path().join("out.glb")).unwrap();
    let again = import::load(folder.path().join("out.glb")).unwrap();
    assert_eq!((&again.materials, &again.primitives[0].mesh), (&model.materials, &model.primitives[0].mesh));
}

#[test]
fn without_its_maps_a_material_neither_glows_nor_turns_to_metal() {
    let material = mapped(File::triangle().textured(&data_uri(b"GIF89a"))).load().materials.remove(0);
    assert_eq!(material, Material::default());
}

#[test]
fn specular_comes_from_the_glossy_model_or_the_index_of_refraction() {
    let glossy = json!({ "specularFactor": [1, 0.5, 0], "glossinessFactor": 0.75, "specularGlossinessTexture": { "index": 0 } });
    let file =
        textured().material(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": glossy } }));
    let material = file.load().materials.remove(0);
    assert_eq!((material.specular, material.roughness), (Vec3::new(1.0, 0.5, 0.0), 0.25));
    assert!(material.specular_glossiness_map.is_some());
    let dense =
        json!({ "KHR_materials_ior": { "ior": 3 }, "KHR_materials_specular": { "specularFactor": 0.5 } });
    assert_eq!(read(json!({ "extensions": dense })).specular, Vec3::splat(0.125));
}

#[test]
fn lights_are_placed_and_exported_and_a_wrong_one_is_left_out() {
    let lights = json!([
        { "type": "spot", "color": [1, 0.5, 0], "intensity": 8, "range": 0, "spot": { "outerConeAngle": 0.5 } },
        { "type": "area" },
    ]);
    let carrying = |light: u32| json!({ "translation": [1, 2, 3], "extensions": { "KHR_lights_punctual": { "light": light } } });
    let file = File::triangle()
        .with("/extensions/KHR_lights_punctual/lights", lights)
        .with("/scenes/0/nodes", json!([0, 1, 2, 3]));
    let model = (0..3).fold(file, |file, k| file.with(&format!("/nodes/{}", k + 1), carrying(k))).load();
    let spot = Light::new(LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5 }, Vec3::new(8.0, 4.0, 0.0));
    assert_eq!(model.lights, [LightMark::new(1, Affine3A::from_translation(Vec3::new(1.0, 2.0, 3.0)), spot)]);
    warns(&model, &["nodes[2]", "area"]);
    warns(&model, &["nodes[3]", "lights[2] does not exist"]);

    let folder = tempfile::tempdir().unwrap();
    import::export(&model, folder.path().join("out.glb")).unwrap();
    assert_eq!(import::load(folder.path().join("out.glb")).unwrap().lights, model.lights);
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
