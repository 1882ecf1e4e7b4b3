//! `compare` on a file with no tour: the tour that it makes, its verdict and its report.

use std::fs;

use occlux::glam::{Affine3A, Vec3, vec3};
use occlux::model::{Model, Placement, Primitive};
use occlux::{Material, Mesh, import};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::occlux;
use crate::stage::{BLUE, Stage};

const SMALL: &str = "--size 64x36 --shading flat";
const NAME: &str = "<img src=x onerror=alert(1)> & \"co\"";

/// A folder with `scene.glb`: boxes of these half extents at these places. The last is named.
fn folder(boxes: impl IntoIterator<Item = (Mesh, Vec3)>) -> TempDir {
    let (folder, mut model) = (TempDir::new().unwrap(), Model::default());
    model.materials.push(Material::default());
    for (node, (mesh, at)) in (0..).zip(boxes) {
        model.placements.push(Placement::new(node, model.primitives.len(), Affine3A::from_translation(at)));
        model.primitives.push(Primitive::new(mesh, 0));
    }
    model.names.insert(model.placements.len() as u32 - 1, NAME.into());
    import::export(&model, folder.path().join("scene.glb")).unwrap();
    folder
}

fn town() -> TempDir {
    let house = |k: u8| {
        (Mesh::cuboid(vec3(6.0, 5.0, 6.0)), vec3(f32::from(k % 6) * 18.0, 5.0, f32::from(k / 6) * 18.0))
    };
    folder((0..36).map(house))
}

fn verdict(json: &Value) -> String {
    json["verdict"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| line.as_str().unwrap())
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn a_town_is_measured_from_its_streets_and_the_saved_tour_gives_the_same() {
    let folder = town();
    let compare = |more: &str| {
        occlux(folder.path(), &format!("compare scene.glb --json --always-cull {SMALL}{more}")).json(0)
    };
    let generated = compare("");
    assert!(generated["tour"] == "walk" && generated["frames"].as_u64().unwrap() >= 30, "{generated}");
    assert!(generated["modes"].as_object().unwrap().keys().eq(["frustum", "proxy", "hybrid"]));
    let triangles = |mode: &Value| mode["triangles"].as_f64().unwrap();
    let [frustum, hybrid] = ["frustum", "hybrid"].map(|mode| triangles(&generated["modes"][mode]));
    assert!(triangles(&generated["ideal"]) <= hybrid && hybrid < frustum * 0.8, "{generated}");
    let words = verdict(&generated);
    assert!(
        words.starts_with("hybrid saves")
            && words.contains("ideal, a perfect")
            && words.contains("picture is the same"),
        "{words}"
    );

    occlux(folder.path(), "tour scene.glb --out tour.txt").assert_ok();
    let replayed = compare(" --cull hybrid --path tour.txt --no-check");
    assert_eq!(triangles(&replayed["modes"]["hybrid"]), hybrid);
    assert!(verdict(&replayed).contains("not checked") && !verdict(&replayed).contains("is the same"));

    occlux(folder.path(), &format!("render scene.glb --out frames {SMALL}")).assert_ok();
    assert_eq!(fs::read_dir(folder.path().join("frames")).unwrap().count(), 2);
}

#[test]
fn the_verdict_on_a_lone_object_says_why_little_was_saved() {
    let folder = folder([(Mesh::cuboid(Vec3::splat(0.01)), Vec3::ZERO)]);
    let outcome =
        occlux(folder.path(), &format!("compare scene.glb --always-cull --cull frustum,hybrid {SMALL}"));
    let said = outcome.stdout.split_once("Verdict").unwrap().1.replace("\n ", "");
    assert!(
        ["12 triangles", "Why so little", "stays outside", "--path"].iter().all(|words| said.contains(words)),
        "{said}"
    );

    fs::write(folder.path().join("away.txt"), "0 0 9 0 0 10").unwrap();
    let away = occlux(folder.path(), &format!("compare scene.glb --json --path away.txt {SMALL}")).json(0);
    assert!(verdict(&away).starts_with("Nothing was drawn"), "{away}");
}

#[test]
fn the_report_counts_the_triangles_that_did_not_show_and_keeps_names_as_text() {
    let wall = (Mesh::cuboid(vec3(3.0, 3.0, 0.2)), Vec3::ZERO);
    let folder = folder([wall, (Mesh::cuboid(Vec3::ONE), Vec3::Z * -4.0)]);
    fs::write(folder.path().join("eye.txt"), "0 0 10 0 0 0\n0 0 9 0 0 0").unwrap();
    let wasted = |modes: &str| {
        let arguments = format!(
            "compare scene.glb --report page.html --path eye.txt --always-cull --cull {modes} {SMALL}"
        );
        occlux(folder.path(), &arguments).assert_ok();
        let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
        assert!(!page.contains("<img src=x") && !page.contains("<script") && !page.contains("://"));
        page.split_once("&#60;img src=x").map(|(_, rest)| {
            rest.split("<td>")
                .skip(1)
                .take(5)
                .map(|cell| cell.replace("</td>", ""))
                .collect::<Vec<_>>()
                .join(" ")
        })
    };
    // Its primitive and material, its instances, and the triangles that were submitted and wasted.
    assert_eq!(wasted("frustum").as_deref(), Some("mesh 1, primitive 0 material 0 1 12 12"));
    assert_eq!(wasted("frustum,hybrid"), None);
}

#[test]
fn by_default_it_measures_the_viewers_frame_and_says_so_with_the_mean() {
    let folder = town();
    fs::write(folder.path().join("eye.txt"), "9 2 -9 20 2 20\n9 2 -8 20 2 20").unwrap();
    let compare = |more: &str| {
        occlux(folder.path(), &format!("compare scene.glb --json --path eye.txt --size 64x36{more}")).json(0)
    };
    let (usual, plain) = (compare(""), compare(" --shadows off --samples 4"));
    let pages = |json: &Value| json["modes"]["hybrid"]["shadow_pages"].as_f64().unwrap();
    assert!(pages(&usual) > 0.0 && pages(&plain) == 0.0);
    assert!(usual["shadows"] == true && usual["ideal"]["wrong_pixels"] == 0, "{usual}");
    assert!(
        ["lit, with shadows, at 64x36", "the mean frame"].iter().all(|words| verdict(&usual).contains(words))
    );
    assert!(verdict(&plain).contains("lit, with no shadows, at 64x36 with 4 samples"), "{plain}");
}

#[test]
fn the_report_names_each_primitive_of_one_node_and_shows_the_frame_that_differs() {
    let mut stage = Stage::with_crate();
    // It hides the crate, and is no solid.
    stage.add(
        "nodes",
        json!({ "translation": [0, 1, 2], "extras": { "occluder": { "halfExtents": [3, 3, 0.1] } } }),
    );
    stage.block([9.0, 9.0, 0.1], [0.0; 3], BLUE, json!({ "translation": [0, 1, -3] }));
    let behind = stage.block([0.5; 3], [0.0; 3], BLUE, json!({ "translation": [0, 1, -9] }));
    let mesh = stage.json["nodes"][behind]["mesh"].as_u64().unwrap() as usize;
    let mut second = stage.json["meshes"][mesh]["primitives"][0].clone();
    second["material"] = stage.add("materials", json!({ "name": "<i>Oak" })).into();
    stage.json["meshes"][mesh]["primitives"].as_array_mut().unwrap().push(second);
    (stage.json["meshes"][mesh]["name"], stage.json["materials"][0]["name"]) = ("Shed".into(), 5.into());
    let folder = stage.write(1);
    let page = |modes: &str| {
        occlux(
            folder.path(),
            &format!("compare scene.gltf --report page.html --path walk.txt --cull {modes} {SMALL}"),
        );
        fs::read_to_string(folder.path().join("page.html")).unwrap()
    };
    let exact = page("frustum");
    assert!(exact.contains("Shed (mesh 2, primitive 1)</td><td>&#60;i&#62;Oak (material 3)"), "{exact}");
    assert!(
        !exact.contains("Where the picture differs")
            && page("frustum,proxy").contains("<b>proxy</b>, frame 0: ")
    );
}

#[test]
fn a_report_or_a_tour_replaces_no_input_and_a_bad_place_is_refused_first() {
    let folder = town();
    fs::write(folder.path().join("eye.txt"), "0 0 10 0 0 0").unwrap();
    for (arguments, words) in [
        ("compare scene.glb --report scene.glb", &["scene itself"][..]),
        ("compare scene.glb --path eye.txt --report ./eye.txt", &["is the camera path"]),
        ("compare scene.glb --report nowhere/page.html", &["nowhere"]),
        ("compare scene.glb --report .", &["folder"]),
        ("tour scene.glb --out scene.glb", &["scene itself"]),
    ] {
        occlux(folder.path(), arguments).assert_refused(words);
    }
}

#[test]
fn built_in_scenes_open_where_much_is_hidden() {
    let folder = TempDir::new().unwrap();
    // The train is light enough for its first frame, which has no history, to draw nearly all at once.
    for (scene, frames, least) in [("city", 1, 5.0), ("offices", 1, 5.0), ("train", 3, 2.0)] {
        let first = occlux::scenes::by_name(scene).unwrap().tour[0];
        import::write_path(folder.path().join("first.txt"), &vec![first; frames], &Default::default())
            .unwrap();
        occlux(
            folder.path(),
            &format!("render {scene} --out . --path first.txt --size 640x360 --shading flat"),
        )
        .assert_ok();
        let stats = fs::read_to_string(folder.path().join("stats.jsonl")).unwrap();
        let stats: Value = stats.lines().last().unwrap().parse().unwrap();
        assert!(
            stats["occluded"].as_f64().unwrap() >= least * stats["drawn"].as_f64().unwrap(),
            "{scene}: {stats}"
        );
    }
}
