//! A small glTF scene of coloured boxes, written by a test and rendered by the program.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use occlux::Mesh;
use occlux::glam::Vec3;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
pub const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
pub const WIDTH: usize = 128;
/// Of a box.
pub const VERTICES: usize = 24;

pub struct Stage {
    pub json: Value,
    bin: Vec<u8>,
}

/// A frame's colours, and the node of each pixel plus 1.
pub struct Frame {
    pub colors: Vec<[u8; 3]>,
    pub ids: Vec<u32>,
}

impl Frame {
    pub fn pixels_of(&self, node: usize) -> usize {
        self.ids.iter().filter(|&&id| id as usize == node + 1).count()
    }

    /// Claims the same picture, which is not a blank one.
    #[track_caller]
    pub fn assert_like(&self, twin: &Self) {
        assert!(twin.colors.iter().any(|&color| color != twin.colors[0]), "the twin is blank");
        assert_eq!(self.colors.iter().zip(&twin.colors).filter(|(a, b)| a != b).count(), 0);
    }
}

impl Stage {
    /// Node 0 is a camera at (0, 1, 6) that looks along -Z.
    pub fn new() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "camera": 0, "translation": [0, 1, 6] }],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 60f32.to_radians(), "znear": 0.1 } }],
        });
        Self { json, bin: Vec::new() }
    }

    /// Node 1 is a red crate in the middle of the picture.
    pub fn with_crate() -> Self {
        let mut stage = Self::new();
        stage.block([0.5; 3], [0.0; 3], RED, json!({ "translation": [0, 1, -2] }));
        stage
    }

    pub fn add(&mut self, list: &str, entry: Value) -> usize {
        let mut all = self.json[list].as_array().cloned().unwrap_or_default();
        all.push(entry);
        self.json[list] = all.clone().into();
        all.len() - 1
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        self.bin.extend(bytes);
        let view = self.add("bufferViews", view);
        self.add(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }),
        )
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4");
        self.accessor(bytemuck::cast_slice(elements.as_flattened()), 5126, kind, elements.len())
    }

    /// Gives `node` a mesh of its own, blended if the colour has alpha, and adds it.
    pub fn surface(
        &mut self,
        corners: &[[f32; 3]],
        indices: &[u32],
        color: [f32; 4],
        mut node: Value,
    ) -> usize {
        let mode = if color[3] < 1.0 { "BLEND" } else { "OPAQUE" };
        let pbr = json!({ "baseColorFactor": color, "metallicFactor": 0 });
        let primitive = json!({
            "attributes": { "POSITION": self.floats(corners) },
            "indices": self.accessor(bytemuck::cast_slice(indices), 5125, "SCALAR", indices.len()),
            "material": self.add("materials", json!({ "pbrMetallicRoughness": pbr, "alphaMode": mode })),
        });
        node["mesh"] = self.add("meshes", json!({ "primitives": [primitive] })).into();
        self.add("nodes", node)
    }

    /// A box whose vertices lie about `center`.
    pub fn block(&mut self, half: [f32; 3], center: [f32; 3], color: [f32; 4], node: Value) -> usize {
        let mesh = Mesh::cuboid(half.into());
        let corners: Vec<[f32; 3]> =
            mesh.positions.iter().map(|&at| (at + Vec3::from(center)).into()).collect();
        let node = self.surface(&corners, &mesh.indices, color, node);
        let normals = self.floats(&mesh.normals.iter().map(Vec3::to_array).collect::<Vec<_>>());
        self.primitive(node)["attributes"]["NORMAL"] = normals.into();
        node
    }

    pub fn primitive(&mut self, node: usize) -> &mut Value {
        let mesh = self.json["nodes"][node]["mesh"].as_u64().unwrap() as usize;
        &mut self.json["meshes"][mesh]["primitives"][0]
    }

    /// Gives a box a target that moves it as a whole.
    pub fn morph(&mut self, node: usize, by: [f32; 3]) {
        self.primitive(node)["targets"] = json!([{ "POSITION": self.floats(&[by; VERTICES]) }]);
    }

    /// Binds a box to one joint.
    pub fn skin(&mut self, node: usize, joint: usize, unbind: [f32; 16]) {
        let joints = self.accessor(&[0; 4 * VERTICES], 5121, "VEC4", VERTICES);
        let weights = self.floats(&[[1.0, 0.0, 0.0, 0.0]; VERTICES]);
        let attributes = &mut self.primitive(node)["attributes"];
        (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (joints.into(), weights.into());
        let skin = json!({ "joints": [joint], "inverseBindMatrices": self.floats(&[unbind]) });
        self.json["nodes"][node]["skin"] = self.add("skins", skin).into();
    }

    /// A folder with `scene.gltf`, and `walk.txt`, which stays this many frames where the camera first was.
    pub fn write(&self, frames: usize) -> TempDir {
        let (folder, mut json) = (TempDir::new().unwrap(), self.json.clone());
        let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.bin));
        json["buffers"] = json!([{ "uri": uri, "byteLength": self.bin.len() }]);
        fs::write(folder.path().join("scene.gltf"), json.to_string()).unwrap();
        fs::write(folder.path().join("walk.txt"), "0 1 6 0 1 5\n".repeat(frames)).unwrap();
        folder
    }

    pub fn render(&self, frames: usize, options: &str) -> Vec<Frame> {
        let folder = self.write(frames);
        crate::occlux(folder.path(), &format!("render scene.gltf --out . --raw --size {WIDTH}x72 {options}"))
            .assert_ok();
        let frame = |frame| {
            let file = |extension| folder.path().join(format!("{frame:04}.{extension}"));
            let (colors, ids) =
                (image::open(file("png")).unwrap().into_rgb8(), fs::read(file("ids")).unwrap());
            let ids = ids.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
            Frame { colors: colors.as_chunks().0.to_vec(), ids }
        };
        (0..frames).map(frame).collect()
    }
}
