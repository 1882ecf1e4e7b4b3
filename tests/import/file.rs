//! A glTF file built in a test, and the claims that tests make of one.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use occlux::glam::Vec3;
use occlux::import::{self, ErrorKind, ImportError};
use occlux::model::Model;
use serde_json::{Value, json};

pub const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub bin: Vec<u8>,
}

impl File {
    /// One node with one triangle. Accessor 0 is its positions and accessor 1 its indices.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
            "accessors": [],
            "bufferViews": [],
        });
        let mut file = Self { json, bin: Vec::new() };
        file.floats(&CORNERS.map(Vec3::into), "VEC3");
        file.accessor(&[0, 1, 2], 5121, "SCALAR", 3);
        file
    }

    /// Sets the value at a JSON pointer, making the objects and last elements on the way.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let mut place = &mut self.json;
        for step in pointer.split('/').skip(1) {
            place = match (step.parse::<usize>(), place) {
                (Ok(index), Value::Array(items)) => {
                    items.resize(items.len().max(index + 1), json!({}));
                    &mut items[index]
                }
                (_, object) => &mut object[step],
            };
        }
        *place = value;
        self
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.bin.len() }]);
        self.append("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.append(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }),
        )
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]], kind: &str) -> usize {
        self.accessor(bytemuck::cast_slice(elements.as_flattened()), 5126, kind, elements.len())
    }

    fn append(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives the triangle UVs and a material whose base colour is this image.
    pub fn textured(mut self, uri: &str) -> Self {
        self.primitive()["attributes"]["TEXCOORD_0"] =
            self.floats(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]], "VEC2").into();
        self.material(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }))
            .with("/textures", json!([{ "source": 0 }]))
            .with("/images", json!([{ "uri": uri }]))
    }

    pub fn material(self, material: Value) -> Self {
        self.with("/materials", json!([material])).with("/meshes/0/primitives/0/material", json!(0))
    }

    /// The file as a `.gltf`, with its buffer in a data URI unless it has another.
    pub fn text(&self) -> String {
        let mut json = self.json.clone();
        if json["buffers"][0]["uri"].is_null() {
            json["buffers"][0]["uri"] = data_uri(&self.bin).into();
        }
        json.to_string()
    }

    pub fn write(&self, folder: &Path, name: &str) -> PathBuf {
        write(folder, name, self.text().as_bytes())
    }

    pub fn load(&self) -> Model {
        import::from_bytes(self.text().as_bytes(), None).unwrap()
    }

    #[track_caller]
    pub fn is_refused(&self, kind: ErrorKind, words: &[&str]) {
        refused(import::from_bytes(self.text().as_bytes(), None), kind, words);
    }
}

/// Claims an error of this kind whose message has all of `words`.
#[track_caller]
pub fn refused<T>(result: Result<T, ImportError>, kind: ErrorKind, words: &[&str]) {
    let Err(error) = result else { panic!("it was accepted, not refused with {words:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}\nlacks one of {words:?}");
}

#[track_caller]
pub fn warns(model: &Model, words: &[&str]) {
    let has_all = |warning: &String| words.iter().all(|word| warning.contains(word));
    assert!(model.warnings.iter().any(has_all), "{:?} lacks {words:?}", model.warnings);
}

pub fn write(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import/fixtures").join(name)
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A PNG of one row.
pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let row = image::RgbaImage::from_raw(pixels.len() as u32, 1, pixels.as_flattened().into()).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    row.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The first primitive's vertices, in the order of its indices.
pub fn corners(model: &Model) -> Vec<Vec3> {
    let mesh = &model.primitives[0].mesh;
    mesh.indices.iter().map(|&index| mesh.positions[index as usize]).collect()
}
