//! The budget on images, and those that lie inside a GLB.

use occlux::import::{self, ErrorKind};
use serde_json::json;
use tempfile::TempDir;

use crate::file::{File, png, warns, write};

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
