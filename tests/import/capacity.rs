//! A scene that is too large is refused from its counts. None of these files holds the data that it counts,
//! so any attempt to decode one would give another error.

use occlux::glam::Affine3A;
use occlux::import::{ErrorKind, LoadOptions};
use occlux::model::{Capacity, Placement};
use occlux::{Error, wgpu};
use serde_json::json;

use crate::file::{File, refused, write};

fn with_triangles(count: u64) -> File {
    File::triangle().with("/accessors/1/count", json!(count * 3))
}

fn options(has_detail: bool) -> LoadOptions {
    let mut options = LoadOptions::default();
    options.capacity = Some(Capacity::new(&wgpu::Limits::default()).with_detail(has_detail));
    options
}

#[test]
fn too_many_triangles_for_the_device_are_refused_in_triangles() {
    let read = |count, has_detail| options(has_detail).read(with_triangles(count).text().as_bytes(), None);
    refused(read(50_000_000, false), ErrorKind::Limit, &["triangles", "50000000", "22369621"]);
    refused(read(15_000_000, true), ErrorKind::Limit, &["triangles with levels of detail", "15000000"]);
    refused(read(15_000_000, false), ErrorKind::Invalid, &["bufferViews"]);
}

#[test]
fn a_glb_is_refused_before_its_binary_chunk_is_read() {
    let (folder, json) = (tempfile::tempdir().unwrap(), with_triangles(50_000_000).text());
    // The header is wrong about the length, which only a reading of the whole file finds.
    let header = [*b"glTF", 2u32.to_le_bytes(), [0xff; 4], (json.len() as u32).to_le_bytes(), *b"JSON"];
    let path =
        write(folder.path(), "vast.glb", &[header.as_flattened(), json.as_bytes(), &[0; 1 << 20]].concat());
    refused(options(false).load(&path, &mut |_| {}), ErrorKind::Limit, &["vast.glb", "50000000"]);
    refused(occlux::import::load(&path), ErrorKind::Invalid, &["truncated"]);
}

#[test]
fn twenty_million_animated_or_occluding_instances_are_refused() {
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 2 } } });
    let node = json!({ "mesh": 0, "extensions": instancing });
    let crowd = File::triangle()
        .with("/accessors/2", json!({ "componentType": 5126, "type": "VEC3", "count": 10_000_000 }))
        .with("/nodes", json!([{ "children": [1, 2] }, node, node]));
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
    let clip = json!([{ "channels": [channel], "samplers": [{ "input": 1, "output": 0 }] }]);
    crowd.clone().with("/animations", clip).is_refused(ErrorKind::Limit, &["animated", "5000000"]);
    crowd
        .clone()
        .with("/meshes/0/extras/occluder", json!("mesh"))
        .is_refused(ErrorKind::Limit, &["occluders"]);
    refused(options(false).read(crowd.text().as_bytes(), None), ErrorKind::Limit, &["instances", "20000000"]);
}

#[test]
fn a_model_counts_each_mesh_once_however_often_it_is_placed() {
    let small = Capacity::new(&wgpu::Limits { max_storage_buffer_binding_size: 640, ..Default::default() });
    let mut model = File::triangle().load();
    model.primitives[0].mesh.indices = [0, 1, 2].repeat(100);
    model.placements = vec![Placement::new(0, 0, Affine3A::IDENTITY); 10];
    assert_eq!(small.check(&model), Ok(()));
    assert!(matches!(small.with_detail(true).check(&model), Err(Error::Limit { needed: 100, .. })));
    model.primitives[0].mesh.positions.resize(54, Default::default());
    assert!(matches!(small.check(&model), Err(Error::Limit { needed: 54, limit: 53, .. })));
}
