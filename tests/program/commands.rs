//! Each command's output and exit status, on scenes made here.

use std::fs;

use occlux::glam::{Affine3A, Quat, Vec3, vec3};
use occlux::model::{Model, OccluderMark, OccluderShape, Placement, Primitive};
use occlux::{Material, Mesh, import};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{command, finish, occlux};

/// It clears a terminal twice over, and then writes from right to left.
const NAME: &str = "wall\u{1b}[2J\u{9b}2J\u{202e}";
pub const VIEW: &str = "--path walk.txt --size 97x55 --shading flat";

/// A folder with `scene.glb`: a wall whose occluder is `swell` times its width, a prop behind it, and
/// a prop to its side.
pub fn folder(swell: f32) -> TempDir {
    let (folder, mut model) = (TempDir::new().unwrap(), Model::default());
    model.materials.push(Material::default());
    model.primitives.push(Primitive::new(Mesh::cuboid(Vec3::ONE), 0));
    let blocks = [
        (Vec3::ZERO, vec3(3.0, 3.0, 0.25)),
        (Vec3::Z * -3.0, Vec3::splat(0.5)),
        (vec3(7.0, 0.0, -3.0), Vec3::splat(0.5)),
    ];
    for (node, (at, half)) in (0..).zip(blocks) {
        model.placements.push(Placement::new(
            node,
            0,
            Affine3A::from_scale_rotation_translation(half, Quat::IDENTITY, at),
        ));
    }
    model.occluders.push(OccluderMark::new(
        0,
        model.placements[0].transform,
        OccluderShape::Box(vec3(3.0 * swell, 3.0, 0.25)),
    ));
    model.names.insert(0, NAME.into());
    import::export(&model, folder.path().join("scene.glb")).unwrap();
    fs::write(folder.path().join("walk.txt"), "0 0 10 0 0 0\n0.1 0 10 0.1 0 0\n").unwrap();
    folder
}

#[test]
fn info_counts_what_the_file_places() {
    let info = occlux(folder(1.0).path(), "info scene.glb --json").json(0);
    let expected = json!({ "instances": 3, "triangles": 36, "occluders": 1, "portals": 0, "rooms": 0, "min": [-3.0, -3.0, -3.5], "max": [7.5, 3.0, 0.25] });
    assert!(expected.as_object().unwrap().iter().all(|(key, value)| info[key] == *value), "{info}");
}

#[test]
fn render_writes_pictures_raw_buffers_and_each_frames_own_counters() {
    let folder = folder(1.0);
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    for mode in ["off", "proxy"] {
        occlux(folder.path(), &format!("render scene.glb --out {mode} --cull {mode} --raw {VIEW}"))
            .assert_ok();
    }
    for file in ["0000.png", "0001.png", "0001.depth", "0001.ids"] {
        assert!(read(&format!("off/{file}")) == read(&format!("proxy/{file}")), "{file}");
    }
    occlux(folder.path(), &format!("render scene.glb --out plain {VIEW}")).assert_ok();
    assert!(
        ["0000.png", "0001.png"].iter().all(|it| read(&format!("plain/{it}")) == read(&format!("off/{it}")))
    );
    let (depth, ids, middle) = (read("proxy/0000.depth"), read("proxy/0000.ids"), 27 * 97 + 48);
    assert_eq!((depth.len(), ids.len()), (97 * 55 * 4, 97 * 55 * 4));
    assert!((f32::from_le_bytes(depth.as_chunks().0[middle]) - 0.1 / 9.75).abs() < 1e-7);
    assert_eq!([0, middle].map(|pixel| u32::from_le_bytes(ids.as_chunks().0[pixel])), [0, 1]);

    let stats: Vec<Value> = String::from_utf8(read("proxy/stats.jsonl"))
        .unwrap()
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(stats.len(), 2);
    let keys = ["frame", "instances", "drawn", "culled", "occluded", "triangles", "rescued"];
    assert_eq!(keys.map(|key| stats[1][key].as_u64().unwrap()), [1, 3, 2, 1, 1, 24, 0]);
}

#[test]
fn compare_fails_on_wrong_pixels_only_in_a_mode_that_promises_none() {
    let modes = |swell: f32, modes: &str, status: i32| {
        occlux(folder(swell).path(), &format!("compare scene.glb --json --always-cull --cull {modes} {VIEW}"))
            .json(status)["modes"]
            .take()
    };
    let right = modes(1.0, "frustum,proxy,hybrid,ideal", 0);
    assert_eq!(
        ["frustum", "proxy", "hybrid", "ideal"].map(|mode| right[mode]["drawn"].as_f64().unwrap()),
        [3.0, 2.0, 2.0, 2.0]
    );
    assert!(right.as_object().unwrap().values().all(|mode| mode["wrong_pixels"] == 0
        && mode["stray_pixels"] == 0
        && mode["median_ms"].as_f64().unwrap() > 0.0));
    assert!(modes(3.0, "proxy", 1)["proxy"]["wrong_pixels"].as_u64().unwrap() > 0);
    let excused = modes(3.0, "hybrid,late", 0);
    assert!(excused["hybrid"]["wrong_pixels"] == 0 && excused["late"]["wrong_pixels"] != 0, "{excused}");
}

#[test]
fn check_names_the_node_and_keeps_its_name_as_text() {
    assert_eq!(occlux(folder(1.0).path(), "check scene.glb --json").json(0)["faults"], json!([]));
    let folder = folder(3.0);
    let fault = occlux(folder.path(), "check scene.glb --json").json(1)["faults"][0].take();
    assert_eq!(
        [&fault["node"], &fault["name"], &fault["kind"]],
        [&json!(0), &json!(NAME), &json!("sticks-out")]
    );
    for command in ["check scene.glb", "check scene.glb --json"] {
        let text = occlux(folder.path(), command).stdout;
        assert!(text.contains("wall") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{text:?}");
    }
}

#[test]
fn a_bake_culls_its_own_scene_and_is_refused_for_another_or_when_damaged() {
    let (own, other) = (folder(1.0), folder(0.5));
    occlux(own.path(), "bake scene.glb --out scene.bake --cell 2 --region -1,-1,9,1,1,11").assert_ok();
    let compare = format!("compare scene.glb --json --cull baked --baked scene.bake {VIEW}");
    assert_eq!(occlux(own.path(), &compare).json(0)["modes"]["baked"]["drawn"], 2.0);

    let mut bytes = fs::read(own.path().join("scene.bake")).unwrap();
    fs::write(other.path().join("scene.bake"), &bytes).unwrap();
    occlux(other.path(), &compare).assert_refused(&["scene.bake"]);
    bytes.pop();
    fs::write(own.path().join("scene.bake"), &bytes).unwrap();
    occlux(own.path(), &compare).assert_refused(&["scene.bake"]);
    occlux(own.path(), "bake scene.glb --out big.bake --cell 0.0001").assert_refused(&["scene.glb", "cell"]);
    assert!(!own.path().join("big.bake").exists());
}

#[test]
fn bad_input_gets_status_2_and_a_message_with_the_file_and_cause() {
    let folder = folder(1.0);
    fs::write(folder.path().join("half.glb"), &fs::read(folder.path().join("scene.glb")).unwrap()[..200])
        .unwrap();
    fs::write(folder.path().join("short.txt"), "0 0 10 0 0\n").unwrap();
    for (arguments, words) in [
        ("info gone.glb", &["gone.glb"][..]),
        ("gone.glb", &["gone.glb"]),
        ("rendr", &["rendr", "city"]),
        ("render half.glb --out out", &["half.glb"]),
        ("render scene.glb --out out --path short.txt", &["short.txt", "line 1"]),
        ("render scene.glb --out walk.txt", &["walk.txt"]),
        ("render scene.glb --out out --size 0x9", &["--size"]),
        ("render scene.glb --out out --cull baked", &["--baked"]),
        ("compare scene.glb --cull proxy,quick", &["quick"]),
        ("bake scene.glb --out nowhere/scene.bake", &["nowhere"]),
        ("bake scene.glb --out scene.glb", &["scene itself"]),
    ] {
        occlux(folder.path(), arguments).assert_refused(words);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_viewer_says_so_compares_and_writes_a_picture() {
    let folder = folder(1.0);
    let outcome = occlux(folder.path(), &format!("scene.glb {VIEW}"));
    outcome.assert_ok();
    assert!(
        outcome.stderr.contains("no display") && outcome.stdout.contains("wrong pixels"),
        "{}",
        outcome.stderr
    );
    assert!(fs::read(folder.path().join("occlux-scene.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn with_no_adapter_it_says_what_to_install() {
    let folder = folder(1.0);
    let outcome = finish(
        command(folder.path(), "render scene.glb --out out").env("WGPU_ADAPTER_NAME", "no such adapter"),
    );
    assert!(outcome.status == 3 && outcome.stderr.contains("mesa-vulkan-drivers"), "{}", outcome.stderr);
}

#[test]
#[cfg(unix)]
fn an_interrupted_bake_leaves_no_file() {
    use std::io::{BufRead, BufReader};
    let folder = TempDir::new().unwrap();
    let mut child = command(folder.path(), "bake city --out city.bake --region -600,0,-600,600,8,600")
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("baking")));
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!((child.wait().unwrap().code(), fs::read_dir(folder.path()).unwrap().count()), (Some(130), 0));
}

fn assert_soak_passes(arguments: &str) {
    let soak = occlux(&std::env::temp_dir(), &format!("soak --json --frames 450 {arguments}")).json(0);
    assert!(soak["wrong_pixels"] == 0 && soak["tie_pixels"] == 0 && soak["wrong_answers"] == 0, "{soak}");
    assert!(soak["kept_shadow_pages"].as_u64().unwrap() > 0, "{soak}");
    assert!(soak["deformed_vertices"].as_u64().unwrap() > 1000, "{soak}");
    assert!(soak["edits"].as_u64().unwrap() > 1000 && soak["occluded"].as_u64().unwrap() > 1000, "{soak}");
}

#[test]
fn a_thousand_random_edits_resizes_and_mode_switches_match_off() {
    assert_soak_passes("--seed 1");
}

#[test]
fn a_thousand_random_edits_match_off_within_default_limits() {
    assert_soak_passes("--seed 100 --baseline");
}

#[test]
fn samples_smooth_the_picture_and_raw_files_keep_one_value_for_each_pixel() {
    let folder = folder(1.0);
    let [one, four] = [1, 4].map(|samples| {
        occlux(folder.path(), &format!("render scene.glb --out {samples} --samples {samples} --raw {VIEW}"))
            .assert_ok();
        ["png", "depth"].map(|kind| fs::read(folder.path().join(format!("{samples}/0000.{kind}"))).unwrap())
    });
    assert!(one[0] != four[0] && one[1].len() == four[1].len());
    let compared =
        occlux(folder.path(), &format!("compare scene.glb --json --samples 4 --always-cull {VIEW}")).json(0);
    let hybrid = &compared["modes"]["hybrid"];
    assert!(hybrid["wrong_pixels"] == 0 && hybrid["tie_pixels"] == 0 && hybrid["drawn"] == 2.0, "{hybrid}");
    assert!(hybrid["lights"] == 0.0 && hybrid["mean_ms"].as_f64() > Some(0.0), "{hybrid}");
}
