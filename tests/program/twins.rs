//! Files as exporters write them, each against a twin that says the same thing plainly.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use occlux::glam::{Mat4, Quat, Vec3};
use serde_json::json;

use crate::stage::{BLUE, RED, Stage};

/// `build` is told whether it makes the twin.
#[track_caller]
pub fn assert_twins(options: &str, build: impl Fn(bool) -> Stage) {
    let [case, twin] = [false, true].map(|is_twin| build(is_twin).render(1, options).remove(0));
    case.assert_like(&twin);
}

#[test]
fn a_wall_under_a_hidden_parent_or_one_of_no_size_neither_shows_nor_hides() {
    let hidden = json!({ "children": [2], "extensions": { "KHR_node_visibility": { "visible": false } } });
    for parent in [hidden, json!({ "children": [2], "scale": [0, 0, 0] })] {
        assert_twins("--cull proxy", |is_twin| {
            let mut stage = Stage::with_crate();
            if !is_twin {
                stage.block(
                    [6.0, 6.0, 0.2],
                    [0.0; 3],
                    BLUE,
                    json!({ "extras": { "occluder": [6, 6, 0.2] } }),
                );
                stage.add("nodes", parent.clone());
                stage.json["extensionsRequired"] = json!(["KHR_node_visibility"]);
            }
            stage
        });
    }
}

#[test]
fn a_figure_under_a_scaled_armature_is_placed_by_its_joints() {
    assert_twins("--cull hybrid", |is_twin| {
        let mut stage = Stage::new();
        let figure = stage.block([0.3, 0.9, 0.2], [0.7, 0.9, 0.0], RED, json!({}));
        if !is_twin {
            let joint = stage.add("nodes", json!({}));
            let turn = [FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];
            stage.add(
                "nodes",
                json!({ "children": [figure, joint], "scale": [0.01, 0.01, 0.01], "rotation": turn }),
            );
            let unbind = Mat4::from_rotation_x(-FRAC_PI_2) * Mat4::from_scale(Vec3::splat(100.0));
            stage.skin(figure, joint, unbind.to_cols_array());
        }
        stage
    });
}

#[test]
fn a_default_weight_lifts_a_shutter_off_a_crate_in_one_instance_or_many() {
    for copies in [1, 20] {
        assert_twins("--cull proxy", |is_twin| {
            let mut stage = Stage::with_crate();
            let places: Vec<_> = (0..copies).map(|copy| [0.0, 0.0, copy as f32 * -0.25]).collect();
            let instancing = json!({ "attributes": { "TRANSLATION": stage.floats(&places) } });
            let node = json!({ "extensions": { "EXT_mesh_gpu_instancing": instancing } });
            let shutter =
                stage.block([1.5, 1.5, 0.1], [0.0, if is_twin { 4.0 } else { 1.0 }, 0.0], BLUE, node);
            if !is_twin {
                stage.morph(shutter, [0.0, 3.0, 0.0]);
                stage.json["meshes"][1]["weights"] = json!([1]);
            }
            stage
        });
    }
}

#[test]
fn another_programs_room_and_portal_change_nothing() {
    assert_twins("--cull portal", |is_twin| {
        let mut stage = Stage::with_crate();
        if !is_twin {
            stage.json["nodes"][1]["extras"] = json!({ "room": "Kitchen", "portal": true });
        }
        stage
    });
}

#[test]
fn a_camera_brings_its_lens_unless_the_options_say_otherwise() {
    let part = |unit: f32, degrees: f32| {
        let mut stage = Stage::new();
        stage.json["nodes"][0]["translation"] = json!([0, 0, 6.0 * unit]);
        stage.json["cameras"][0]["perspective"] =
            json!({ "yfov": degrees.to_radians(), "znear": 0.1 * unit });
        stage.block([unit; 3], [0.0; 3], RED, json!({}));
        stage
    };
    part(0.01, 30.0).render(1, "--shading flat")[0]
        .assert_like(&part(1.0, 90.0).render(1, "--shading flat --fov 30")[0]);
    assert_eq!(part(0.01, 30.0).render(1, "--near 0.1")[0].pixels_of(1), 0);
}

#[test]
fn touching_panels_in_map_coordinates_leave_no_gap() {
    assert_twins("--cull hybrid", |is_twin| {
        let mut stage = Stage::with_crate();
        for panel in 0..20 {
            let node = json!({ "translation": [0.3 * f64::from(panel) - 2.85, 1, 0] });
            stage.block([0.15, 2.0, 0.05], [0.0; 3], BLUE, node);
        }
        let root = if is_twin { [0, 0, 0] } else { [5_400_000, 0, -700_000] };
        stage.add("nodes", json!({ "children": (0..22).collect::<Vec<_>>(), "translation": root }));
        stage
    });
}

#[test]
fn gpu_instances_take_their_colours() {
    let (places, colors) = ([-2.0, 0.0, 2.0].map(|x| [x, 1.0, 0.0]), [RED, [0.8, 0.31, 0.07, 1.0], BLUE]);
    assert_twins("--cull hybrid", |is_twin| {
        let mut stage = Stage::new();
        if is_twin {
            for (place, color) in places.into_iter().zip(colors) {
                stage.block([0.5; 3], [0.0; 3], color, json!({ "translation": place }));
            }
        } else {
            let attributes =
                json!({ "TRANSLATION": stage.floats(&places), "_COLOR_0": stage.floats(&colors) });
            let node = json!({ "extensions": { "EXT_mesh_gpu_instancing": { "attributes": attributes } } });
            stage.block([0.5; 3], [0.0; 3], [1.0; 4], node);
        }
        stage
    });
}

#[test]
fn a_pane_stands_in_front_of_water_whose_middle_is_nearer() {
    assert_twins("--shading flat", |is_twin| {
        let mut stage = Stage::new();
        let down = Quat::from_rotation_x(-0.46).to_array();
        stage.json["nodes"][0] = json!({ "camera": 0, "translation": [0, 5, 2], "rotation": down });
        let (near, quad) = (if is_twin { 10.0 } else { 3e3 }, [0, 1, 2, 0, 2, 3]);
        let water = [[-3e3, 0.0, near], [3e3, 0.0, near], [3e3, 0.0, -3e3], [-3e3, 0.0, -3e3]];
        stage.surface(&water, &quad, [0.0, 0.0, 1.0, 0.9], json!({}));
        let pane = [[-1.0, 0.2, -6.0], [1.0, 0.2, -6.0], [1.0, 2.0, -6.0], [-1.0, 2.0, -6.0]];
        stage.surface(&pane, &quad, [1.0, 0.0, 0.0, 0.9], json!({}));
        stage
    });
}

#[test]
fn a_pane_that_morphs_past_another_blends_over_it() {
    assert_twins("--shading flat", |is_twin| {
        let mut stage = Stage::new();
        stage.block([1.0, 1.0, 0.1], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0, 0.6], json!({}));
        let center = [0.5, 1.0, if is_twin { 1.0 } else { -3.0 }];
        let pane = stage.block([1.0, 1.0, 0.1], center, [0.0, 0.0, 1.0, 0.6], json!({ "weights": [1] }));
        if !is_twin {
            stage.morph(pane, [0.0, 0.0, 4.0]);
        }
        stage
    });
}
