//! Accessors, primitive modes, compression and vertex order.

use occlux::glam::{Vec2, Vec3, Vec4};
use occlux::{Topology, import};
use serde_json::json;

use crate::file::{CORNERS, File, corners, fixture, warns};

/// Four points along X with no indices, blended so that their order is kept.
fn four_points(mode: u32) -> File {
    let mut file = File::triangle();
    let positions = file.floats(&[0.0, 1.0, 2.0, 3.0].map(|x| [x, 0.0, 0.0]), "VEC3");
    *file.primitive() = json!({ "attributes": { "POSITION": positions }, "mode": mode });
    file.material(json!({ "alphaMode": "BLEND" }))
}

#[test]
fn every_mode_becomes_a_list_with_its_winding() {
    for (mode, topology, order) in [
        (0, Topology::Points, &[0, 1, 2, 3][..]),
        (1, Topology::Lines, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (4, Topology::Triangles, &[0, 1, 2]),
        (5, Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ] {
        let model = four_points(mode).load();
        assert_eq!(model.primitives[0].mesh.topology, topology);
        assert_eq!(
            corners(&model).iter().map(|corner| corner.x as i32).collect::<Vec<_>>(),
            order,
            "mode {mode}"
        );
    }
    warns(&four_points(4).load(), &["meshes[0].primitives[0]", "not a multiple of 3"]);
}

#[test]
fn every_index_width_is_read_and_missing_normals_stay_empty() {
    for (bytes, component) in
        [(bytemuck::cast_slice(&[0u16, 1, 2]), 5123), (bytemuck::cast_slice(&[0u32, 1, 2]), 5125)]
    {
        let mut file = File::triangle();
        file.primitive()["indices"] = file.accessor(bytes, component, "SCALAR", 3).into();
        let model = file.load();
        assert_eq!(corners(&model), CORNERS);
        assert!(model.primitives[0].mesh.normals.is_empty() && model.warnings.is_empty());
    }
}

#[test]
fn interleaved_quantised_attributes_are_scaled() {
    let mut file = File::triangle();
    let vertices: [[i16; 6]; 3] = [[0, 0, 0, 0, -1, 0], [32767, 0, 0, 0, -1, 0], [0, -32768, 0, 0, -1, 0]];
    let view = file.view(bytemuck::cast_slice(&vertices));
    let model = file
        .with("/bufferViews/2/byteStride", json!(12))
        .with("/accessors/0", json!({ "bufferView": view, "componentType": 5122, "normalized": true, "type": "VEC3", "count": 3.0 }))
        .with("/accessors/2", json!({ "bufferView": view, "byteOffset": 8, "componentType": 5121, "normalized": true, "type": "VEC3", "count": 3 }))
        .with("/meshes/0/primitives/0/attributes/COLOR_0", json!(2))
        .load();
    assert_eq!(corners(&model), [Vec3::ZERO, Vec3::X, Vec3::NEG_Y]);
    assert_eq!(model.primitives[0].mesh.colors, [Vec4::new(1.0, 1.0, 0.0, 1.0); 3]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut file = File::triangle();
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::cast_slice(&[7.0f32; 3])));
    let sparse = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    let file = file.with("/accessors/0/sparse", sparse);
    assert_eq!(corners(&file.load()), [Vec3::ZERO, Vec3::X, Vec3::splat(7.0)]);
    let unbacked = file.with("/accessors/0/bufferView", json!(null));
    assert_eq!(corners(&unbacked.load()), [Vec3::ZERO, Vec3::ZERO, Vec3::splat(7.0)]);
}

#[test]
fn compressed_meshes_and_each_image_format_decode_to_their_source() {
    for name in ["draco-png.glb", "draco-sequential-webp.glb", "meshopt-jpeg.glb"] {
        let model = import::load(fixture(name)).unwrap();
        let mesh = &model.primitives[0].mesh;
        assert_eq!((model.triangles(), mesh.positions.len()), (32, 25), "{name}");
        for vertex in 0..25 {
            let Vec3 { x, y, z } = model.placements[0].transform.transform_point3(mesh.positions[vertex]);
            assert!((y - x * z).abs() < 1e-3, "{name}");
            assert!(mesh.normals[vertex].abs_diff_eq(Vec3::new(-z, 1.0, -x).normalize(), 0.02), "{name}");
            assert!(mesh.uvs[vertex].abs_diff_eq(Vec2::new(x, z), 1e-3), "{name}");
            assert!(mesh.colors[vertex].abs_diff_eq(Vec4::new(x, 0.0, z, 1.0), 0.01), "{name}");
        }
        for triangle in corners(&model).chunks(3) {
            assert!((triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]).y > 0.0, "{name}");
        }
        let image = &model.materials[0].texture.as_ref().unwrap().image;
        assert_eq!((image.width, image.height), (8, 4));
        assert!(
            image.rgba.iter().zip([200, 100, 50, 255]).all(|(&got, wanted)| got.abs_diff(wanted) <= 2),
            "{name}"
        );
    }
}

#[test]
fn vertices_are_welded_and_only_opaque_triangles_are_reordered() {
    let mut triangles: Vec<[Vec3; 3]> = (0..256)
        .map(|cell| CORNERS.map(|corner| corner + Vec3::new((cell % 16) as f32, (cell / 16) as f32, 0.0)))
        .collect();
    fastrand::Rng::with_seed(1).shuffle(&mut triangles);
    let mut file = File::triangle();
    let positions = file.floats::<3>(bytemuck::cast_slice(&triangles), "VEC3");
    *file.primitive() = json!({ "attributes": { "POSITION": positions } });

    let opaque = file.load();
    assert_eq!(opaque.primitives[0].mesh.positions.len(), 17 * 17 - 1);
    let reordered = corners(&opaque);
    assert_ne!(reordered, triangles.as_flattened());
    assert!(
        reordered.len() == 768 && triangles.iter().all(|triangle| reordered.as_chunks().0.contains(triangle))
    );
    assert_eq!(
        corners(&file.clone().material(json!({ "alphaMode": "BLEND" })).load()),
        triangles.as_flattened()
    );
    assert_eq!(
        corners(&file.with("/nodes/0/extras/depthTest", json!(false)).load()),
        triangles.as_flattened()
    );
}

#[test]
fn unused_vertices_count_in_the_extent_but_not_in_the_bounds_that_are_culled() {
    let mut file = File::triangle();
    let shared = file.floats(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [9.0; 3]], "VEC3");
    file.primitive()["attributes"]["POSITION"] = shared.into();
    let model = file.load();
    assert_eq!(model.primitives[0].mesh.bounds().max, Vec3::new(1.0, 1.0, 0.0));
    assert_eq!(model.exact_bounds().max, Vec3::splat(9.0));
}

#[test]
fn a_primitive_with_nothing_to_draw_is_left_out_with_a_warning() {
    for (pointer, value) in
        [("/accessors/1/count", json!(0)), ("/meshes/0/primitives/0/attributes", json!({}))]
    {
        let model = File::triangle().with(pointer, value).load();
        assert!(model.placements.is_empty() && model.exact_bounds().is_empty());
        warns(&model, &["meshes[0].primitives[0]", "nothing to draw"]);
    }
}

#[test]
fn normals_that_are_not_finite_become_flat_shading() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["NORMAL"] =
        file.floats(&[[f32::NAN; 3], [0.0, 0.0, 2.0], [0.0; 3]], "VEC3").into();
    let model = file.load();
    assert_eq!(model.primitives[0].mesh.normals, [Vec3::ZERO, Vec3::Z, Vec3::ZERO]);
    warns(&model, &["NORMAL", "not finite"]);
}
