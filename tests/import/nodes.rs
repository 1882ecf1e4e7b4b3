//! Scenes, transforms, instancing, animation, cameras and the model's extent.

use occlux::glam::{Affine3A, Quat, Vec3};
use occlux::model::{Model, Placement, Primitive};
use occlux::{Aabb, Mesh, import};
use serde_json::{Value, json};

use crate::file::{File, fixture, warns};

fn tree(nodes: Value) -> File {
    File::triangle().with("/nodes", nodes)
}

#[test]
fn a_child_takes_its_parents_transform_and_keeps_its_name() {
    let model = tree(json!([
        { "children": [1], "rotation": [0, 1, 0, 0], "scale": [2, 2, 2], "translation": [10, 0, 0] },
        { "mesh": 0, "name": "wall", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1] },
    ]))
    .load();
    assert_eq!(model.placements[0].transform.transform_point3(Vec3::X), Vec3::new(6.0, 4.0, -6.0));
    assert_eq!((model.placements[0].node, model.name(1)), (1, "wall"));
}

#[test]
fn large_offsets_that_cancel_lose_nothing() {
    let nodes = json!([{ "children": [1], "translation": [-5e6, 0, 0] }, { "mesh": 0, "translation": [5_000_000.001, 0, 0] }]);
    assert!((tree(nodes).load().placements[0].transform.translation.x - 0.001).abs() < 1e-9);
}

#[test]
fn only_the_default_scene_is_placed_and_each_node_once() {
    let file = tree(json!([{ "mesh": 0 }, { "children": [2], "translation": [5, 0, 0] }, { "mesh": 0 }]));
    let placed = |model: &Model| {
        model.placements.iter().map(|at| (at.node, at.transform.translation.x)).collect::<Vec<_>>()
    };
    let model = file.clone().with("/scenes/1/nodes", json!([2, 1, 1])).with("/scene", json!(1)).load();
    assert_eq!(placed(&model), [(2, 5.0)]);
    warns(&model, &["2 scenes"]);
    assert_eq!(placed(&file.with("/scenes", json!([])).load()), [(0, 0.0), (2, 5.0)]);
}

#[test]
fn a_zero_scale_still_places_an_instance_that_has_an_inverse() {
    for scale in [[1, 0, 1], [0, 0, 1], [0, 1, 0], [0, 0, 0]] {
        for rotation in [[0.0, 0.0, 0.0, 1.0], [0.5; 4], [0.1, 0.2, 0.3, 0.9]] {
            let model =
                tree(json!([{ "children": [1], "scale": scale }, { "mesh": 0, "rotation": rotation }]))
                    .load();
            let found = model.placements[0].transform;
            assert!(found.matrix3.as_dmat3().determinant() > 0.0);
            let flat = Affine3A::from_scale(scale.map(|s| s as f32).into())
                * Affine3A::from_quat(Quat::from_array(rotation).normalize());
            assert!(found.abs_diff_eq(flat, 3e-6), "{found}");
        }
    }
}

#[test]
fn gpu_instances_are_placed_inside_their_node() {
    let mut file = File::triangle();
    let (at, size) = (
        file.floats(&[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]], "VEC3"),
        file.floats(&[[1.0; 3], [3.0; 3]], "VEC3"),
    );
    let model = file
        .with(
            "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes",
            json!({ "TRANSLATION": at, "SCALE": size }),
        )
        .with("/nodes/0/scale", json!([10, 10, 10]))
        .with("/nodes/0/extras/occluder", json!("mesh"))
        .load();
    let tips: Vec<f32> =
        model.placements.iter().map(|placed| placed.transform.transform_point3(Vec3::X).x).collect();
    assert_eq!((tips, model.occluders.len()), (vec![20.0, 50.0], 2));
}

#[test]
fn what_lies_under_an_animated_transform_moves() {
    let marked =
        json!({ "mesh": 0, "extras": { "occluder": [1, 1, 1], "room": [1, 1, 1], "portal": [1, 1] } });
    let file = tree(json!([{ "mesh": 0, "children": [1] }, { "children": [2] }, marked]));
    let pointer = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": "/nodes/1/scale" } } });
    for (target, moves) in [
        (json!({ "node": 1, "path": "rotation" }), true),
        (pointer, true),
        (json!({ "node": 1, "path": "weights" }), false),
    ] {
        let model = file.clone().with("/animations", json!([{ "channels": [{ "target": target }] }])).load();
        assert!(!model.placements[0].moves);
        assert_eq!(
            [
                model.placements[1].moves,
                model.occluders[0].moves,
                model.rooms[0].moves,
                model.portals[0].moves
            ],
            [moves; 4]
        );
    }
}

#[test]
fn a_camera_looks_along_its_negative_z_even_far_from_the_origin() {
    let turn = Quat::from_rotation_y(0.3);
    let model = tree(json!([{ "camera": 0, "translation": [1e4, 0, 1e4], "rotation": turn.to_array(), "scale": [5, 5, 5] }]))
        .with("/cameras", json!([{ "type": "perspective", "perspective": { "yfov": 0.5 } }]))
        .load();
    let camera = model.cameras[0];
    assert_eq!((camera.pose.eye, camera.fov_y), (Vec3::new(1e4, 0.0, 1e4), Some(0.5)));
    assert!((camera.pose.target - camera.pose.eye).normalize().abs_diff_eq(turn * Vec3::NEG_Z, 2e-5));
}

#[test]
fn progress_rises_from_zero_to_one() {
    let mut heard = Vec::new();
    import::LoadOptions::default().load(fixture("markup.glb"), &mut |share| heard.push(share)).unwrap();
    assert!(heard.len() > 3 && heard.is_sorted() && heard[0] == 0.0 && heard.ends_with(&[1.0]), "{heard:?}");
}

#[test]
fn exact_bounds_are_those_of_every_transformed_vertex() {
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut point = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let ball: Vec<Vec3> = (0..150).map(|_| point().normalize()).collect();
        let mut model = Model::default();
        model.primitives.push(Primitive::new(Mesh::new(ball.clone(), (0..150).collect()), 0));
        for node in 0..100 {
            let transform =
                Affine3A::from_cols(point().into(), point().into(), point().into(), point().into());
            model.placements.push(Placement::new(node, 0, transform));
        }
        let all = model
            .placements
            .iter()
            .flat_map(|placed| ball.iter().map(|&vertex| placed.transform.transform_point3(vertex)));
        let expected = Aabb::from_points(all);
        model.placements.push(Placement::new(0, 7, Affine3A::IDENTITY));
        let found = model.exact_bounds();
        assert!(
            found.min.abs_diff_eq(expected.min, 1e-5) && found.max.abs_diff_eq(expected.max, 1e-5),
            "seed {seed}"
        );
        assert!(model.bounds().max.cmpgt(found.max + 0.01).any());
    }
}

#[test]
fn a_camera_brings_its_lens_and_roll_and_keeps_them_through_export() {
    let turn = Quat::from_rotation_y(0.7) * Quat::from_rotation_x(-0.4) * Quat::from_rotation_z(0.3);
    let down = Quat::from_rotation_y(1.0) * Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let folder = tempfile::TempDir::new().unwrap();
    // Each with the top of its picture on the near plane and on the far one, in its own space.
    let lenses = [
        (
            json!({ "perspective": { "yfov": 1f64.atan() * 2.0, "znear": 0.5, "zfar": 8 } }),
            [[0.5, 0.5], [8.0, 8.0]],
        ),
        (
            json!({ "orthographic": { "xmag": 9, "ymag": 3, "znear": 0, "zfar": 8 } }),
            [[3.0, 0.0], [3.0, 8.0]],
        ),
    ];
    for turn in [turn, down] {
        for (lens, tops) in lenses.clone() {
            let file =
                tree(json!([{ "camera": 0, "rotation": turn.to_array() }])).with("/cameras", json!([lens]));
            import::export(&file.load(), folder.path().join("copy.glb")).unwrap();
            for model in [file.load(), import::load(folder.path().join("copy.glb")).unwrap()] {
                let clip_from_world = model.cameras[0].camera(2.0).unwrap().clip_from_world();
                for ([y, distance], depth) in tops.into_iter().zip([1.0, 0.0]) {
                    let found = clip_from_world.project_point3(turn * Vec3::new(y, y, -distance));
                    assert!(found.abs_diff_eq(Vec3::new(0.5, 1.0, depth), 1e-4), "{lens}: {found}");
                }
            }
        }
    }
}

#[test]
fn an_impossible_lens_is_mended_with_a_warning() {
    for (lens, fov_y, near) in [
        (json!({ "perspective": { "yfov": 45, "znear": 1 } }), 60f32.to_radians(), 0.1),
        (json!({ "perspective": { "yfov": 1, "znear": 0 } }), 1.0, 0.1),
        (json!({ "perspective": { "yfov": 1, "znear": 2, "zfar": 1 } }), 1.0, 2.0),
        (json!({ "orthographic": { "ymag": 0, "zfar": 1 } }), 60f32.to_radians(), 0.1),
    ] {
        let model = tree(json!([{ "camera": 0 }])).with("/cameras", json!([lens])).load();
        let camera = model.cameras[0];
        assert_eq!((camera.fov_y, camera.near, camera.far), (Some(fov_y), near, None));
        warns(&model, &["cameras[0]", "lens"]);
    }
}
