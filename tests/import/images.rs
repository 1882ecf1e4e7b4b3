//! The budget on images, those that lie inside a GLB, and KTX2.

use occlux::import::{self, ErrorKind};
use serde_json::json;
use tempfile::TempDir;

use crate::file::{File, data_uri, fixture, png, warns, write};

/// One primitive for each image, all in the buffer.
fn gallery(images: &[Vec<u8>]) -> File {
    let mut file = File::triangle().textured("");
    for (k, image) in images.iter().enumerate() {
        let (view, primitive) = (file.view(image), file.primitive().clone());
        file = file
            .with(&format!("/images/{k}"), json!({ "bufferView": view }))
            .with(&format!("/textures/{k}"), json!({ "source": k }))
            .with(
                &format!("/materials/{k}"),
                json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": k } } }),
            )
            .with(&format!("/meshes/0/primitives/{k}"), primitive)
            .with(&format!("/meshes/0/primitives/{k}/material"), json!(k));
    }
    file
}

/// A PNG whose header claims a square that its data do not fill.
fn claiming(side: u32) -> Vec<u8> {
    let mut bytes = png(&[[0; 4]]);
    bytes[16..24].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
    let checksum = crc32fast::hash(&bytes[12..29]);
    bytes[29..33].copy_from_slice(&checksum.to_be_bytes());
    bytes
}

#[test]
fn the_budget_is_held_against_all_headers_together() {
    let total = (40_u64 << 30).to_string();
    gallery(&vec![claiming(16_384); 40]).is_refused(ErrorKind::Limit, &["40 images", &total, "8589934592"]);
}

#[test]
fn images_inside_a_glb_reach_their_own_materials_and_a_damaged_one_is_stood_in_for() {
    let file = gallery(&[png(&[[1; 4]]), claiming(64), png(&[[255; 4]])])
        .with("/materials/0/emissiveFactor", json!([1, 1, 1]))
        .with("/materials/2/emissiveFactor", json!([1, 1, 1]))
        .with("/materials/2/emissiveTexture", json!({ "index": 2 }));
    let mut text = file.json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [all, json, bin] =
        [28 + text.len() + file.bin.len(), text.len(), file.bin.len()].map(|n| (n as u32).to_le_bytes());
    let glb = [b"glTF\x02\0\0\0", &all[..], &json, b"JSON", &text, &bin, b"BIN\0", &file.bin].concat();
    let folder = TempDir::new().unwrap();
    let model = import::load(write(folder.path(), "gallery.glb", &glb)).unwrap();
    let pixels = model.materials.iter().map(|material| Some(material.texture.as_ref()?.image.rgba.clone()));
    assert_eq!(pixels.collect::<Vec<_>>(), [Some(vec![1; 4]), None, Some(vec![255; 4])]);
    assert_eq!(model.materials, file.load().materials);
    warns(&model, &["images[1]", "damaged"]);
}

fn with_ktx2(bytes: &[u8]) -> File {
    File::triangle()
        .textured(&data_uri(bytes))
        .with("/textures/0", json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } }))
        .with("/extensionsRequired", json!(["KHR_texture_basisu"]))
}

#[test]
fn ktx2_is_decoded_from_either_codec() {
    for name in ["etc1s.ktx2", "uastc-zstd.ktx2"] {
        let model = with_ktx2(&std::fs::read(fixture(name)).unwrap()).load();
        let image = &model.materials[0].texture.as_ref().unwrap().image;
        assert_eq!((image.width, image.height), (14, 8));
        for (at, texel) in image.rgba.chunks(4).enumerate() {
            let expected = if at % 14 < 8 { [200, 100, 50, 255] } else { [50, 100, 200, 128] };
            assert!(texel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 8), "{name}: {texel:?}");
        }
    }
}

#[test]
fn a_ktx2_image_that_is_truncated_or_has_any_byte_changed_does_not_panic() {
    for name in ["etc1s.ktx2", "uastc-zstd.ktx2"] {
        let whole = std::fs::read(fixture(name)).unwrap();
        warns(&with_ktx2(&whole[..whole.len() - 2]).load(), &["images[0]", "KTX2", "damaged"]);
        let mut huge = whole.clone();
        huge[22] = 1;
        with_ktx2(&huge).is_refused(ErrorKind::Limit, &["images[0]", "16384"]);
        for (at, flipped) in (0..whole.len()).flat_map(|at| [(at, 0xff), (at, 0x01), (at, 0x20)]) {
            let mut bytes = whole.clone();
            bytes[at] ^= flipped;
            match import::from_bytes(with_ktx2(&bytes).text().as_bytes(), None) {
                Ok(model) => assert_eq!(model.materials[0].texture.is_some(), model.warnings.is_empty()),
                Err(error) => assert_eq!(error.kind(), ErrorKind::Limit),
            }
        }
    }
}
