//! Scenes far from their file's origin: measured from a point within them, and written back as they were.

use std::ops::ControlFlow;

use occlux::bake::{self, BakeOptions};
use occlux::glam::{DAffine3, DQuat, DVec3, Quat, Vec3, dvec3};
use occlux::import::{self, OccluderBox};
use occlux::model::{Model, Pose};
use occlux::{Bake, BakeError, Camera, Mesh, check};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::file::File;

const MAP: DVec3 = dvec3(5_400_000.0, 0.0, -700_000.0);
const EARTH: DVec3 = dvec3(4_157_222.543, 4_774_952.099, -664_789.307);

/// A file whose mesh is a cube from -1 to 1 about `center`.
fn cubes(center: Vec3, nodes: Value) -> File {
    let (mut file, cube) = (File::triangle(), Mesh::cuboid(Vec3::ONE));
    let corners: Vec<_> =
        cube.indices.iter().map(|&at| (cube.positions[at as usize] + center).to_array()).collect();
    *file.primitive() = json!({ "attributes": { "POSITION": file.floats(&corners, "VEC3") } });
    file.with("/nodes", nodes).with("/scenes", json!([]))
}

/// A wall whose occluder is `reach` wide, and a crate on each side, under a root.
fn yard(root: DVec3, reach: f32) -> File {
    let wall = json!({ "mesh": 0, "translation": [0.1, 0, 0], "scale": [20, 20, 0.25], "extras": { "occluder": [reach, 20, 0.25] } });
    let [front, back] = [9.3, -9.3].map(|z| json!({ "mesh": 0, "translation": [0.3, 0, z] }));
    cubes(Vec3::ZERO, json!([wall, front, back, { "children": [0, 1, 2], "translation": root.to_array() }]))
}

/// Claims that each instance is a cube about its point, with small numbers throughout.
#[track_caller]
fn assert_cubes(model: &Model, centers: &[DVec3]) {
    assert_eq!(model.placements.len(), centers.len());
    for (placed, &center) in model.placements.iter().zip(centers) {
        let bounds = model.primitives[placed.primitive].mesh.bounds();
        let found = model.in_file(placed.transform.transform_point3(bounds.center()));
        assert!(found.distance(center) < 1e-4, "{found} is not {center}");
        assert!(placed.transform.translation.length() < 200.0 && bounds.max.length() < 200.0);
    }
}

#[test]
fn large_numbers_lose_nothing_in_a_root_its_children_gpu_instances_or_vertices() {
    let steps = [0.0, 0.3, 0.6].map(|x| DVec3::X * x);
    let at = |base: DVec3| steps.map(|step| json!({ "mesh": 0, "translation": (base + step).to_array() }));
    assert_cubes(&cubes(Vec3::ZERO, json!(at(EARTH))).load(), &steps.map(|step| EARTH + step));

    let ([a, b, c], turn) = (at(DVec3::ZERO), DQuat::from_rotation_arc(DVec3::Y, EARTH.normalize()));
    let root = json!({ "children": [0, 1, 2], "translation": EARTH.to_array(), "rotation": turn.to_array() });
    assert_cubes(&cubes(Vec3::ZERO, json!([a, b, c, root])).load(), &steps.map(|step| EARTH + turn * step));

    let mut node = json!({ "mesh": 0, "translation": [0.3, 0, 0], "rotation": turn.to_array() });
    let world = DAffine3::from_rotation_translation(turn, steps[1]);
    assert_cubes(&cubes(MAP.as_vec3(), json!([node])).load(), &[world.transform_point3(MAP)]);

    let (mut file, copies) = (cubes(Vec3::ZERO, json!([])), [MAP, MAP + DVec3::X * 2.0]);
    let stored = file.floats(&copies.map(|copy| copy.as_vec3().to_array()), "VEC3");
    node["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": stored } } });
    assert_cubes(
        &file.with("/nodes", json!([node])).load(),
        &copies.map(|copy| world.transform_point3(copy)),
    );

    let back = json!([{ "mesh": 0, "translation": (steps[1] - MAP).to_array() }]);
    assert_cubes(&cubes(MAP.as_vec3(), back).load(), &steps[1..2]);
}

#[test]
fn only_a_distant_scene_is_moved() {
    let (close, twin) = (yard(DVec3::X * 900.0, 20.0).load(), yard(DVec3::ZERO, 20.0).load());
    assert_eq!((close.origin, close.placements[1].transform.translation.x), (DVec3::ZERO, 900.3));
    let moved = yard(MAP, 20.0).load();
    assert_eq!((moved.origin, &moved.occluders), (MAP, &twin.occluders));
}

#[test]
fn twenty_panels_in_map_coordinates_land_in_twenty_places() {
    let (folder, places) = (TempDir::new().unwrap(), (0..20).map(|k| MAP + DVec3::X * 0.3 * f64::from(k)));
    let nodes = places.clone().map(|at| json!({ "mesh": 0, "translation": at.to_array() })).collect();
    let model = import::load(cubes(Vec3::ZERO, nodes).write(folder.path(), "panels.gltf")).unwrap();
    assert_cubes(&model, &places.collect::<Vec<_>>());
}

#[test]
fn paths_tours_exports_and_saved_boxes_are_in_the_files_coordinates() {
    let folder = TempDir::new().unwrap();
    let [copy, path] = ["copy.glb", "walk.txt"].map(|name| folder.path().join(name));
    let pose = [EARTH + DVec3::X * 0.125, EARTH + DVec3::X * 0.25].map(|point| point.to_array());
    let scene = json!([{ "nodes": [3], "extras": { "occluxTour": [pose.as_flattened()] } }]);
    let source = yard(EARTH, 20.0).with("/scenes", scene).write(folder.path(), "yard.gltf");
    let load = |path| import::load(path).unwrap();
    let model = load(&source);
    assert_eq!(model.tour, [Pose { eye: Vec3::X * 0.125, target: Vec3::X * 0.25 }]);

    import::write_path(&path, &model.tour, &model).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().starts_with("4157222.66"));
    assert_eq!(import::read_path(&path, &model).unwrap(), model.tour);

    import::export(&model, &copy).unwrap();
    let again = load(&copy);
    assert_cubes(
        &again,
        &[dvec3(0.1, 0.0, 0.0), dvec3(0.3, 0.0, 9.3), dvec3(0.3, 0.0, -9.3)].map(|at| EARTH + at),
    );
    assert!(again.in_file(again.tour[0].eye).distance(pose[0].into()) < 1e-4);

    let mut boxes = OccluderBox::all_in(&model);
    boxes.push(OccluderBox::new(Vec3::X * 0.01, Quat::IDENTITY, Vec3::ONE));
    import::save_occluders(&model, &copy, &boxes).unwrap();
    assert!(OccluderBox::all_in(&load(&copy))[1].position.abs_diff_eq(Vec3::X * 0.01, 1e-6));
}

#[test]
fn a_check_finds_a_small_overhang_and_says_where_in_the_file() {
    let faults = |reach| check::check(&yard(MAP + 100.0, reach).load(), &mut |_| {}).faults;
    assert_eq!(faults(20.0), []);
    let found = faults(20.2);
    assert!(found[0].message.contains("[5400120.3") || found[0].message.contains("[5400079.9"), "{found:?}");
}

#[test]
fn a_bake_is_in_its_models_coordinates_and_fits_no_other_place() {
    let model = yard(MAP, 20.0).load();
    let made = bake::bake(&model, &BakeOptions::default(), |_, _| ControlFlow::Continue(())).unwrap();
    let table = Bake::from_bytes(&made.to_bytes()).unwrap();
    assert_eq!((bake::verify(&table, &model), bake::renewal(&table, &model)), (Ok(()), None));
    let camera = Camera::look_at(Vec3::new(1.0, 1.0, 8.0), Vec3::ZERO, 1.0, 1.0, 0.05).unwrap();
    let mut seen: Vec<u32> = table.visible_from(&camera).unwrap().collect();
    seen.sort_unstable();
    assert_eq!(seen, [0, 1]);

    let elsewhere = yard(MAP + DVec3::Y * 3.0, 20.0).load();
    assert_eq!(bake::verify(&table, &elsewhere), Err(BakeError::Stale("position")));
    let mut edited = model;
    edited.placements[1].transform.translation.x += 0.01;
    assert_eq!(bake::verify(&table, &edited), Err(BakeError::Stale("instances")));
}
