//! What exporters write of materials, lights and damaged data, each against a twin that says it plainly.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use occlux::glam::{DVec3, Quat, Vec3};
use occlux::{Alpha, import};
use serde_json::{Value, json};

use crate::occlux;
use crate::stage::{BLUE, RED, Stage, VERTICES, WIDTH};
use crate::twins::assert_twins;

const WHITE: [f32; 4] = [1.0; 4];
const QUAD: [u32; 6] = [0, 1, 2, 0, 2, 3];
const CORNERS: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];

impl Stage {
    /// A rectangle that faces the camera, with these UVs.
    fn card(&mut self, half: f32, z: f32, color: [f32; 4], uvs: [[f32; 2]; 4]) -> usize {
        let corners = CORNERS.map(|[u, v]| [(2.0 * u - 1.0) * half, 1.0 + (1.0 - 2.0 * v) * half, z]);
        let node = self.surface(&corners, &QUAD, color, json!({}));
        self.primitive(node)["attributes"]["TEXCOORD_0"] = self.floats(&uvs).into();
        node
    }

    fn material(&mut self, node: usize) -> &mut Value {
        let index = self.primitive(node)["material"].as_u64().unwrap() as usize;
        &mut self.json["materials"][index]
    }

    /// Gives a node's material a square image for its base colour.
    fn paint(&mut self, node: usize, side: u32, sampler: Value, texel: impl Fn(u32, u32) -> [u8; 4]) {
        let mut png = Cursor::new(Vec::new());
        let image = image::RgbaImage::from_fn(side, side, |x, y| texel(x, y).into());
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        let uri = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png.into_inner()));
        let texture = json!({ "source": self.add("images", json!({ "uri": uri })), "sampler": self.add("samplers", sampler) });
        let index = self.add("textures", texture);
        self.material(node)["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": index });
    }

    /// A grey wall with a red lamp before it, under a parent. It returns the parent, and the lamp's node is the one before.
    fn lamp(&mut self, candela: f32, parent: Value) -> usize {
        self.card(4.0, -1.0, [0.3, 0.3, 0.3, 1.0], CORNERS);
        let light = json!({ "type": "point", "color": [1, 0, 0], "intensity": candela, "range": 4 });
        self.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
        let lamp = self.add(
            "nodes",
            json!({ "translation": [0, 1, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } }),
        );
        let parent = self.add("nodes", parent);
        self.json["nodes"][parent]["children"] = json!([lamp]);
        parent
    }

    fn load(&self) -> occlux::model::Model {
        import::load(self.write(1).path().join("scene.gltf")).unwrap()
    }
}

#[test]
fn blend_whose_alpha_is_one_is_opaque_and_occludes_but_for_the_primitive_that_fades() {
    let mut stage = Stage::with_crate();
    let [wall, fading] = [0.0, 9.0].map(|x| stage.block([3.0, 3.0, 0.1], [x, 1.0, 0.0], BLUE, json!({})));
    stage.material(wall)["alphaMode"] = "BLEND".into();
    stage.primitive(fading)["material"] = stage.primitive(wall)["material"].clone();
    stage.primitive(fading)["attributes"]["COLOR_0"] = stage.floats(&[[1.0, 1.0, 1.0, 0.5]; VERTICES]).into();

    let model = stage.load();
    let alphas = [1, 2].map(|primitive| model.materials[model.primitives[primitive].material].alpha);
    assert_eq!(alphas, [Alpha::Opaque, Alpha::Blend]);
    let compared =
        occlux(stage.write(2).path(), "compare scene.gltf --path walk.txt --cull proxy --size 128x72 --json");
    assert_eq!(compared.json(0)["modes"]["proxy"]["drawn"], 2.0);
}

#[test]
fn a_bake_that_took_such_a_wall_for_glass_still_opens_and_one_that_took_glass_for_a_wall_does_not() {
    let [glass, wall] = [0.5, 1.0].map(|alpha| {
        let mut stage = Stage::with_crate();
        let wall = stage.block([3.0, 3.0, 0.1], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0, alpha], json!({}));
        stage.material(wall)["alphaMode"] = "BLEND".into();
        stage.load()
    });
    let bake = |model| {
        occlux::bake::bake(model, &Default::default(), |_, _| std::ops::ControlFlow::Continue(())).unwrap()
    };
    assert!(
        occlux::bake::verify(&bake(&glass), &wall).is_ok()
            && occlux::bake::verify(&bake(&wall), &glass).is_err()
    );
}

#[test]
fn blend_whose_alpha_is_zero_or_one_is_a_cut_out_with_a_shadow_and_ids() {
    let frames = ["BLEND", "MASK"].map(|mode| {
        let mut stage = Stage::new();
        stage.card(4.0, -1.0, WHITE, CORNERS);
        let leaves = stage.card(1.5, 0.0, RED, CORNERS);
        stage.paint(leaves, 4, json!({ "magFilter": 9728 }), |x, y| {
            [255, 255, 255, 255 * ((x + y) % 2) as u8]
        });
        stage.material(leaves)["alphaMode"] = mode.into();
        stage.render(1, "--shadows on").remove(0)
    });
    frames[0].assert_like(&frames[1]);
    assert!(frames[0].ids == frames[1].ids && frames[0].pixels_of(2) > 300);
}

#[test]
fn metal_does_not_transmit_and_opaque_glass_ignores_its_alpha() {
    let before_a_wall = |transmission: f32, metallic: f32, alpha: u8| {
        let mut stage = Stage::new();
        stage.card(4.0, -1.0, WHITE, CORNERS);
        let pane = stage.card(1.5, 0.0, RED, CORNERS);
        stage.paint(pane, 2, json!({}), |_, _| [255, 255, 255, alpha]);
        stage.material(pane)["pbrMetallicRoughness"]["metallicFactor"] = metallic.into();
        stage.material(pane)["extensions"] =
            json!({ "KHR_materials_transmission": { "transmissionFactor": transmission } });
        stage
    };
    assert_twins("--cull hybrid", |is_twin| before_a_wall(if is_twin { 0.0 } else { 1.0 }, 1.0, 255));
    assert_twins("--cull hybrid", |is_twin| before_a_wall(0.3, 0.0, if is_twin { 255 } else { 0 }));
}

#[test]
fn a_sampler_that_asks_for_no_mipmaps_keeps_a_palettes_colours_apart() {
    for filter in [9728, 9729] {
        assert_twins("--cull hybrid", |is_twin| {
            let mut stage = Stage::new();
            let card = stage.card(2.0, 0.0, WHITE, CORNERS.map(|[_, v]| [0.25, 300.0 * v]));
            let texel = |x, _| if x < 4 || is_twin { [255, 0, 0, 255] } else { [0, 0, 255, 255] };
            stage.paint(card, 8, json!({ "minFilter": filter }), texel);
            stage
        });
    }
}

#[test]
fn stripes_along_a_road_stay_sharp_into_the_distance() {
    let mut stage = Stage::new();
    let corners = [[-1.5, 0.0, 4.0], [1.5, 0.0, 4.0], [1.5, 0.0, -4.0], [-1.5, 0.0, -4.0]];
    let road = stage.surface(&corners, &QUAD, WHITE, json!({}));
    stage.primitive(road)["attributes"]["TEXCOORD_0"] =
        stage.floats(&CORNERS.map(|[u, v]| [u, v * 8.0 / 3.0])).into();
    stage.paint(road, 256, json!({}), |x, _| if x / 64 % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    stage.material(road)["extensions"] = json!({ "KHR_materials_unlit": {} });
    let frame = stage.render(1, "--cull hybrid").remove(0);
    let far_row = frame.ids.iter().position(|&id| id == 2).unwrap() / WIDTH + 1;
    let reds = || {
        (far_row * WIDTH..(far_row + 1) * WIDTH)
            .filter(|&at| frame.ids[at] == 2)
            .map(|at| frame.colors[at][0])
    };
    assert!(reds().min() < Some(60) && reds().max() > Some(240), "{:?}", Vec::from_iter(reds()));
}

#[test]
fn a_primitive_with_no_material_has_the_default_one() {
    assert_twins("--cull hybrid", |is_twin| {
        let mut stage = Stage::with_crate();
        *stage.material(1) = json!({});
        if !is_twin {
            stage.primitive(1).as_object_mut().unwrap().remove("material");
        }
        stage
    });
}

#[test]
fn a_lamp_follows_the_node_above_it_as_that_moves_and_hides() {
    let at = |x: f32| {
        let mut stage = Stage::new();
        stage.lamp(8.0, json!({ "translation": [x, 0, 0] }));
        stage.render(1, "--path walk.txt").remove(0)
    };
    let mut stage = Stage::new();
    let trolley = stage.lamp(8.0, json!({}));
    stage.animate(trolley, "translation", "LINEAR", &[[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    let moving = stage.render(2, "--path walk.txt --fps 1");
    moving[0].assert_like(&at(-2.0));
    moving[1].assert_like(&at(0.0));

    let (hidden, mut unlit) =
        (json!({ "extensions": { "KHR_node_visibility": { "visible": false } } }), Stage::new());
    unlit.lamp(0.0, json!({}));
    let mut stage = Stage::new();
    let switch = stage.lamp(8.0, hidden);
    stage.render(1, "--path walk.txt")[0].assert_like(&unlit.render(1, "--path walk.txt")[0]);
    stage.animate(switch, "extensions/KHR_node_visibility/visible", "STEP", &[[1.0], [1.0]]);
    stage.render(1, "--path walk.txt")[0].assert_like(&unlit.render(1, "--path walk.txt")[0]);
    stage.render(1, "--path walk.txt --fps 1")[0].assert_like(&at(0.0));
}

#[test]
fn blenders_lights_are_as_bright_in_either_of_its_units_and_after_a_tool_has_dropped_its_name() {
    for generator in ["Khronos glTF Blender I/O v4.2.57", "gltfpack 0.22"] {
        assert_twins("--cull hybrid", |is_twin| {
            let mut stage = Stage::new();
            stage.lamp(if is_twin { 8.0 } else { 8.0 * 683.0 }, json!({}));
            stage.json["asset"]["generator"] = generator.into();
            stage
        });
    }
}

#[test]
fn what_cannot_be_shown_is_left_out_with_a_warning_and_the_rest_opens() {
    type Damage<'a> = &'a dyn Fn(&mut Stage);
    let instanced = |stage: &mut Stage, attributes: Value| {
        stage.json["nodes"][1]["extensions"] =
            json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    };
    let cases: [(Damage<'_>, Option<&str>); 7] = [
        (
            &|stage| {
                stage.json["extensions"] = json!({ "CESIUM_RTC": { "center": [3.9e6, 3.3e5, 5.02e6] } });
                stage.json["extensionsRequired"] = json!(["CESIUM_RTC"]);
            },
            None,
        ),
        (&|stage| stage.json["cameras"][0]["perspective"]["zfar"] = f64::MAX.into(), None),
        (
            &|stage| {
                let ids = stage.floats(&[[0.0]]);
                instanced(stage, json!({ "_FEATURE_ID_0": ids }));
            },
            None,
        ),
        (
            &|stage| {
                let places = stage.floats(&[[0.0; 3], [f32::NAN; 3]]);
                instanced(stage, json!({ "TRANSLATION": places }));
            },
            Some("instance 1 is not finite"),
        ),
        (
            &|stage| _ = stage.surface(&[[0.0; 3], [1.0; 3], [f32::NAN; 3]], &[0, 1, 2], BLUE, json!({})),
            Some("vertex 2"),
        ),
        (
            &|stage| {
                _ = stage.surface(&[[f32::INFINITY; 3], [0.0; 3], [1.0; 3]], &[0, 1, 2], BLUE, json!({}))
            },
            Some("vertex 0"),
        ),
        (&|stage| stage.animate(9, "translation", "LINEAR", &[[0.0; 3]; 2]), Some("nodes[9] does not exist")),
    ];
    let twin = Stage::with_crate().render(1, "--cull hybrid").remove(0);
    for (damage, warning) in cases {
        let mut stage = Stage::with_crate();
        damage(&mut stage);
        stage.render(1, "--cull hybrid")[0].assert_like(&twin);
        let told = stage.load().warnings;
        assert!(
            warning.map_or(told.is_empty(), |words| told.iter().any(|it| it.contains(words))),
            "{told:?}"
        );
    }
}

#[test]
fn an_orthographic_camera_with_no_far_plane_still_tells_near_from_far() {
    assert_twins("--cull hybrid", |is_twin| {
        let mut stage = Stage::with_crate();
        stage.card(2.0, -3.0, BLUE, CORNERS);
        let lens =
            json!({ "xmag": 3, "ymag": 3, "znear": 0.1, "zfar": if is_twin { 20.0 } else { f64::MAX } });
        stage.json["cameras"][0] = json!({ "type": "orthographic", "orthographic": lens });
        stage
    });
}

#[test]
fn the_first_view_shows_the_houses_and_not_the_way_to_a_marker_at_the_origin() {
    assert_twins("--cull hybrid", |is_twin| {
        let mut stage = Stage::new();
        stage.json["nodes"][0] = json!({});
        (0..4u8).for_each(|nth| {
            _ = stage.block([4.0; 3], [3000.0 + 12.0 * f32::from(nth), 4.0, 1000.0], RED, json!({}))
        });
        if !is_twin {
            stage.block([0.05; 3], [0.0, -50.0, 0.0], BLUE, json!({}));
        }
        stage
    });
}

#[test]
fn a_tile_has_its_own_up_only_if_its_ground_lies_along_the_earths() {
    let center = DVec3::new(3.9e6, 5.02e6, -3.3e5);
    let up = center.normalize().as_vec3();
    for (turn, is_rtc, expected) in [(up, false, Some(up)), (up, true, Some(up)), (Vec3::Y, false, None)] {
        let mut stage = Stage::new();
        let translation = if is_rtc { DVec3::ZERO } else { center }.to_array();
        let node = json!({ "translation": translation, "rotation": Quat::from_rotation_arc(Vec3::Y, turn).to_array() });
        stage.block([50.0, 1.0, 50.0], [0.0; 3], RED, node);
        if is_rtc {
            stage.json["extensions"] = json!({ "CESIUM_RTC": { "center": [center.x, -center.z, center.y] } });
        }
        let found = stage.load().own_up;
        assert!(
            found.is_some() == expected.is_some()
                && found.zip(expected).is_none_or(|(a, b)| a.distance(b) < 1e-3)
        );
    }
}
