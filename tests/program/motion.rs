//! Clips, as `--fps` and a host play them.

use std::f32::consts::{FRAC_PI_2, PI};

use occlux::glam::{Affine3A, Mat4, Quat, Vec3, vec3};
use occlux::headless::Gpu;
use occlux::model::Proxies;
use occlux::{Renderer, import};
use serde_json::{Value, json};

use crate::occlux;
use crate::stage::{BLUE, RED, Stage};

impl Stage {
    /// Adds a channel to the first clip, with keyframes at 0 and 2 seconds.
    pub fn animate<const N: usize>(&mut self, node: usize, path: &str, how: &str, values: &[[f32; N]]) {
        let pointer = json!({ "KHR_animation_pointer": { "pointer": format!("/nodes/{node}/{path}") } });
        let target = match path.contains('/') {
            true => json!({ "path": "pointer", "extensions": pointer }),
            false => json!({ "node": node, "path": path }),
        };
        let (input, output) = (self.floats(&[[0.0], [2.0]]), self.floats(values));
        if self.json["animations"].is_null() {
            self.add("animations", json!({ "samplers": [], "channels": [] }));
        }
        let clip = &mut self.json["animations"][0];
        let sampler = clip["samplers"].as_array().unwrap().len();
        let entries = [
            ("samplers", json!({ "input": input, "output": output, "interpolation": how })),
            ("channels", json!({ "sampler": sampler, "target": target })),
        ];
        entries.into_iter().for_each(|(list, entry)| clip[list].as_array_mut().unwrap().push(entry));
    }
}

#[test]
fn each_interpolation_moves_turns_scales_and_morphs_as_gltf_says() {
    let mut stage = Stage::new();
    let mut animated = |path: &str, how: &str, values: &[[f32; 4]]| {
        let node = stage.block([0.5; 3], [0.0; 3], RED, json!({}));
        match path {
            "rotation" => stage.animate(node, path, how, values),
            "weights" => {
                stage.morph(node, [1.0, 0.0, 0.0]);
                stage.animate(node, path, how, &values.iter().map(|it| [it[0]]).collect::<Vec<_>>());
            }
            _ => stage.animate(
                node,
                path,
                how,
                &values.iter().map(|it| [it[0], it[1], it[2]]).collect::<Vec<_>>(),
            ),
        }
    };
    let [one, three, five, unused] = [1.0, 3.0, 5.0, 99.0].map(|number| [number; 4]);
    for path in ["translation", "scale", "weights"] {
        animated(path, "STEP", &[one, five]);
        animated(path, "LINEAR", &[one, five]);
        animated(path, "CUBICSPLINE", &[unused, one, three, one, five, unused]);
    }
    // The second is written with the other sign, and must still be reached the short way.
    let turns = [Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2)].map(|turn| turn.to_array());
    animated("rotation", "LINEAR", &[turns[0], turns[1].map(|number| -number)]);
    animated("rotation", "CUBICSPLINE", &[unused, turns[0], [0.0; 4], [0.0; 4], turns[1], unused]);

    let (model, gpu) = (import::load(stage.write(1).path().join("scene.gltf")).unwrap(), Gpu::new().unwrap());
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
    let mut staged = model.stage(&mut renderer, Proxies::Both).unwrap();
    staged.world_from_model = Affine3A::from_translation(Vec3::Y * 10.0);
    // A quarter of the way, the Hermite weights of the values are 27/32 and 5/32, and of the tangents 9/64 and -3/64.
    let cubic = 27.0 / 32.0 + 5.0 * 5.0 / 32.0 + 2.0 * (3.0 * 9.0 - 3.0) / 64.0;
    let mixed =
        (Quat::IDENTITY * 27.0 + Quat::from_rotation_z(FRAC_PI_2) * 5.0).normalize().to_axis_angle().1;
    for (seconds, numbers, angles) in [
        (0.5, [1.0, 2.0, cubic], [PI / 8.0, mixed]),
        (-1.0, [1.0; 3], [0.0; 2]),
        (7.0, [5.0; 3], [FRAC_PI_2; 2]),
    ] {
        staged.play(&mut renderer, model.clips.first(), seconds).unwrap();
        let corner = model.primitives[0].mesh.bounds().max;
        let expected = (numbers.map(|by| corner + by).into_iter().chain(numbers.map(|by| corner * by)))
            .chain(numbers.map(|by| corner + Vec3::X * by))
            .chain(angles.map(|angle| Quat::from_rotation_z(angle) * corner));
        for (placement, expected) in expected.enumerate() {
            let transform = renderer.culler().transform(staged.instances[placement]).unwrap();
            let found = transform.transform_point3(staged.posed(&model, placement).unwrap().bounds().max);
            assert!(
                found.abs_diff_eq(expected + vec3(0.0, 10.0, 0.0), 1e-5),
                "{placement} at {seconds}: {found}"
            );
        }
    }
    staged.play(&mut renderer, None, 0.0).unwrap();
    assert_eq!(renderer.culler().transform(staged.instances[0]).unwrap(), staged.world_from_model);
}

#[test]
fn fps_plays_a_skin_looping_and_without_it_nothing_moves() {
    let figure = |x: f32| {
        let mut stage = Stage::new();
        stage.block([0.5; 3], [x, 1.0, 0.0], RED, json!({}));
        stage
    };
    let mut stage = figure(0.0);
    let joint = stage.add("nodes", json!({}));
    stage.skin(1, joint, Mat4::IDENTITY.to_cols_array());
    stage.animate(joint, "translation", "LINEAR", &[[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    let played = stage.render(5, "--path walk.txt --fps 2");
    for (frame, x) in [(0, -2.0), (3, 1.0), (4, -2.0)] {
        played[frame].assert_like(&figure(x).render(1, "--path walk.txt")[0]);
    }
    stage.render(2, "--path walk.txt")[1].assert_like(&played[2]);

    let still = figure(0.0).write(1);
    let outcome = occlux(still.path(), "render scene.gltf --out . --size 8x8 --fps 30");
    assert!(outcome.status == 0 && outcome.stderr.contains("no animation"), "{}", outcome.stderr);
    occlux(still.path(), "render scene.gltf --out . --fps 0").assert_refused(&["--fps"]);
}

/// Claims that every mode that trusts markup is exact over a second of play, in which the crate comes to show.
#[track_caller]
fn assert_uncovers_the_crate(stage: &Stage) {
    let folder = stage.write(4);
    occlux(folder.path(), "bake scene.gltf --out bake --cell 2 --region -1,0,5,1,2,7").assert_ok();
    let options = "--path walk.txt --fps 2 --shading flat --always-cull";
    let compare =
        "compare scene.gltf --json --size 128x72 --baked bake --cull frustum,proxy,hybrid,portal,baked";
    let modes = occlux(folder.path(), &format!("{compare} {options}")).json(0)["modes"].take();
    for (mode, found) in modes.as_object().unwrap() {
        assert!(found["wrong_pixels"] == 0 && found["stray_pixels"] == 0, "{mode}: {found}");
    }
    assert!(modes["hybrid"]["drawn"].as_f64() < modes["frustum"]["drawn"].as_f64());
    let frames = stage.render(4, options);
    assert!(frames[0].pixels_of(1) == 0 && frames[3].pixels_of(1) > 0);
}

fn walled(extras: Value) -> Stage {
    let mut stage = Stage::with_crate();
    stage.block([9.0, 5.0, 0.1], [0.0; 3], BLUE, json!({ "extras": extras }));
    stage
}

#[test]
fn a_marked_wall_that_slides_shrinks_or_vanishes_stops_hiding() {
    let boxed = json!({ "occluder": [9, 5, 0.1] });
    let mut slides = walled(json!({}));
    slides.add("nodes", json!({ "extras": boxed }));
    let parent = slides.add("nodes", json!({ "children": [2, 3] }));
    slides.animate(parent, "translation", "LINEAR", &[[0.0; 3], [0.0, -12.0, 0.0]]);
    assert_uncovers_the_crate(&slides);

    let mut shrinks = walled(boxed.clone());
    shrinks.animate(2, "scale", "LINEAR", &[[1.0; 3], [1.0, -0.3, 1.0]]);
    assert_uncovers_the_crate(&shrinks);

    let mut vanishes = walled(boxed);
    vanishes.animate(2, "extensions/KHR_node_visibility/visible", "STEP", &[[1.0], [0.0]]);
    vanishes.json["animations"][0]["samplers"][0]["input"] = vanishes.floats(&[[0.0], [1.0]]).into();
    vanishes.animate(1, "scale", "STEP", &[[1.0; 3]; 2]);
    assert_uncovers_the_crate(&vanishes);
}

#[test]
fn a_room_hides_neither_what_leaves_it_nor_what_its_morphing_wall_uncovers() {
    let room = json!({ "translation": [0, 0, -3], "extras": { "room": [8, 4, 3] } });
    let mut leaves = walled(json!({}));
    leaves.add("nodes", room.clone());
    leaves.morph(1, [0.0, 0.0, 5.0]);
    leaves.animate(1, "weights", "LINEAR", &[[0.0], [1.0]]);
    assert_uncovers_the_crate(&leaves);

    let mut opens = walled(json!({}));
    opens.add("nodes", room);
    opens.morph(2, [0.0, -12.0, 0.0]);
    opens.animate(2, "weights/0", "LINEAR", &[[0.0], [1.0]]);
    assert_uncovers_the_crate(&opens);
}

#[test]
#[ignore = "needs OCCLUX_TEST_DATA"]
fn an_animated_town_plays_along_its_path_exactly() {
    let data = std::env::var_os("OCCLUX_TEST_DATA").expect("OCCLUX_TEST_DATA names the folder of test data");
    let folder = std::path::Path::new(&data).join("scenes/tokyo");
    let compare =
        "compare tokyo.glb --path tokyo.path --fps 6 --json --always-cull --shading flat --size 320x180";
    let modes = occlux(&folder, compare).json(0)["modes"].take();
    assert!(modes["proxy"]["wrong_pixels"] == 0 && modes["hybrid"]["wrong_pixels"] == 0);
    assert!(modes["hybrid"]["triangles"].as_f64() < modes["frustum"]["triangles"].as_f64());
}
