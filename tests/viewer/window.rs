//! Drives the real window: a blue wall with 25 red crates behind it.

use std::ops::Range;

use occlux::glam::{Affine3A, Vec3};
use occlux::model::{Model, Placement, Primitive};
use occlux::{Material, Mesh, import};

use crate::desktop::{Desktop, SCREEN};

pub const OPTIONS: &str = "--size 700x500 --shading flat --always-cull --proxies authored --path eye.txt";
const PANEL: Range<usize> = 0..295;
pub const PICTURE: Range<usize> = 305..700;

pub const WALL: [u8; 3] = [0, 0, 255];
const CRATE: [u8; 3] = [255, 0, 0];
const FRUSTUM: [u8; 3] = [255, 225, 90];
pub const PICKED: [u8; 3] = [255, 255, 255];
const ON: [u8; 3] = [84, 214, 160];
const OFF: [u8; 3] = [245, 176, 88];
pub const BAD: [u8; 3] = [255, 92, 120];

pub fn desktop() -> Desktop {
    let mut model = Model::default();
    model.materials = vec![Material::new([0.0, 0.0, 1.0, 1.0]), Material::new([1.0, 0.0, 0.0, 1.0])];
    let cuboid = |half_extents, material| Primitive::new(Mesh::cuboid(half_extents), material);
    model.primitives = vec![cuboid(Vec3::new(2.0, 1.2, 0.2), 0), cuboid(Vec3::splat(0.3), 1)];
    model.placements.push(Placement::new(0, 0, Affine3A::from_translation(Vec3::Z * -5.0)));
    for cell in 0..25 {
        let at = Vec3::new((cell % 5) as f32 - 2.0, 0.0, -10.0 - (cell / 5) as f32);
        model.placements.push(Placement::new(cell + 1, 1, Affine3A::from_translation(at)));
    }
    model.names.extend(
        (0..26).map(|node| (node, if node == 0 { "Wall".into() } else { format!("Crate.{node:03}") })),
    );
    let desktop = Desktop::start();
    import::export(&model, desktop.folder().join("yard.glb")).unwrap();
    std::fs::write(desktop.folder().join("eye.txt"), "0 0 0 0 0 -1").unwrap();
    desktop
}

pub fn wait_to_see(desktop: &mut Desktop, what: &str, columns: Range<usize>, color: [u8; 3], pixels: usize) {
    desktop.wait_for(what, |desktop| desktop.count(columns.clone(), color) >= pixels);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn it_starts_toggles_freezes_resizes_and_quits() {
    let mut desktop = desktop();
    desktop.open(&format!("yard.glb {OPTIONS}"));
    desktop.wait_for_title("yard - hybrid - 1 of 26 drawn");
    wait_to_see(&mut desktop, "the wall", PICTURE, WALL, 50_000);
    wait_to_see(&mut desktop, "bars for occlusion on", PANEL, ON, 400);
    let wall = desktop.count(PICTURE, WALL);

    desktop.press("space", "yard - frustum - 26 of 26 drawn");
    wait_to_see(&mut desktop, "bars for occlusion off", PANEL, OFF, 400);
    assert_eq!([WALL, CRATE, FRUSTUM].map(|color| desktop.count(PICTURE, color)), [wall, 0, 0]);

    desktop.press("f", "yard - frustum - 26 of 26 drawn - frozen");
    wait_to_see(&mut desktop, "the frozen frustum", PICTURE, FRUSTUM, 200);
    wait_to_see(&mut desktop, "crates over the wall", PICTURE, CRATE, 500);
    desktop.press("space", "yard - hybrid - 1 of 26 drawn - frozen");
    desktop.wait_for("the crates to go", |desktop| desktop.count(PICTURE, CRATE) == 0);
    assert!(desktop.count(PICTURE, WALL) > 500);

    desktop.press("f", "yard - hybrid - 1 of 26 drawn");
    desktop.wait_for("the first view again", |desktop| desktop.count(PICTURE, WALL) == wall);
    desktop.xdotool(&format!("windowsize WINDOW {} {}", SCREEN[0], SCREEN[1]));
    wait_to_see(&mut desktop, "a larger wall", 0..SCREEN[0], WALL, wall * 14 / 10);
    assert!(desktop.count(PICTURE.end..SCREEN[0], WALL) > 10_000);

    desktop.xdotool("key Escape");
    assert_eq!(desktop.wait_for_exit(), Some(0));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn an_occluder_that_is_placed_saved_and_reopened_culls_the_same() {
    let mut desktop = desktop();
    let original = std::fs::read(desktop.folder().join("yard.glb")).unwrap();
    desktop.open(&format!("yard.glb --cull proxy {OPTIONS}"));
    desktop.wait_for_title("yard - proxy - 26 of 26 drawn");
    desktop.xdotool("mousemove 520 230 click 1");
    wait_to_see(&mut desktop, "the wall's outline", PICTURE, PICKED, 600);

    desktop.press("n", "yard* - proxy - 1 of 26 drawn");
    desktop.press("Delete", "yard - proxy - 26 of 26 drawn");
    desktop.press("ctrl+z", "yard* - proxy - 1 of 26 drawn");
    desktop.press("Escape", "yard* - proxy - 1 of 26 drawn - save?");
    desktop.press("Escape", "yard* - proxy - 1 of 26 drawn");
    desktop.press("Escape", "yard* - proxy - 1 of 26 drawn - save?");
    desktop.xdotool("key Return");
    assert_eq!(desktop.wait_for_exit(), Some(0));

    assert_eq!(std::fs::read(desktop.folder().join("yard.glb")).unwrap(), original);
    let saved = import::load(desktop.folder().join("yard-occluders.glb")).unwrap();
    assert_eq!((saved.occluders.len(), occlux::check::check(&saved, &mut |_| {}).faults), (1, Vec::new()));
    desktop.open(&format!("yard-occluders.glb --cull proxy {OPTIONS}"));
    desktop.wait_for_title("yard-occluders - proxy - 1 of 26 drawn");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_systems_dialogs_name_what_is_saved_and_opened() {
    let mut desktop = desktop();
    let zenity = desktop.folder().join("zenity");
    std::fs::write(
        &zenity,
        "#!/bin/sh\ncase \"$*\" in *--save*) echo 'my copy' ;; *) echo 'my copy.glb' ;; esac\n",
    )
    .unwrap();
    std::fs::set_permissions(&zenity, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    desktop.open(&format!("yard.glb --cull proxy {OPTIONS}"));
    desktop.wait_for_title("yard - proxy - 26 of 26 drawn");
    desktop.xdotool("mousemove 520 230 click 1");
    wait_to_see(&mut desktop, "the wall's outline", PICTURE, PICKED, 600);
    desktop.press("n", "yard* - proxy - 1 of 26 drawn");
    desktop.press("ctrl+shift+s", "yard - proxy - 1 of 26 drawn");
    assert_eq!(import::load(desktop.folder().join("my copy.glb")).unwrap().occluders.len(), 1);
    desktop.xdotool("key ctrl+o");
    desktop.wait_for("the copy", |desktop| desktop.xdotool("getwindowname WINDOW").starts_with("my copy - "));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn hiding_isolating_and_a_section_show_what_the_wall_hid() {
    let mut desktop = desktop();
    desktop.open(&format!("yard.glb {OPTIONS}"));
    desktop.wait_for_title("yard - hybrid - 1 of 26 drawn");
    desktop.xdotool("mousemove 520 262 click 1");
    wait_to_see(&mut desktop, "the wall's outline", PICTURE, PICKED, 600);
    desktop.xdotool("key y");
    desktop.wait_for("a section", |desktop| desktop.title().ends_with("drawn - section - Occlux"));
    wait_to_see(&mut desktop, "crates over the lowered wall", PICTURE, CRATE, 50);
    desktop.xdotool("key k");
    desktop.wait_for("a comparison", |desktop| desktop.title().ends_with("section - 0 wrong - Occlux"));
    desktop.xdotool("key k");
    desktop.press("0", "yard - hybrid - 1 of 26 drawn");

    desktop.xdotool("key minus");
    desktop.wait_for("the wall to go", |desktop| desktop.title().ends_with("1 hidden - Occlux"));
    wait_to_see(&mut desktop, "the crates", PICTURE, CRATE, 3_000);
    assert_eq!(desktop.count(PICTURE, WALL), 0);
    desktop.press("0", "yard - hybrid - 1 of 26 drawn");

    desktop.xdotool("key slash sleep 1 type 013");
    desktop.press("Return", "yard - hybrid - 1 of 26 drawn - 25 hidden");
    wait_to_see(&mut desktop, "one crate", PICTURE, CRATE, 300);
    assert!(desktop.count(PICTURE, WALL) == 0 && desktop.count(PICTURE, CRATE) < 1_000);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn overdraw_shows_what_occlusion_saves_and_a_generated_tour_plays() {
    // Each layer adds an eighth to red, a 32nd to green and a 128th to blue.
    const ONE_LAYER: [u8; 3] = [99, 49, 22];
    let mut desktop = desktop();
    desktop.open(&format!("yard.glb {OPTIONS}"));
    wait_to_see(&mut desktop, "the wall", PICTURE, WALL, 50_000);
    let wall = desktop.count(PICTURE, WALL);
    desktop.xdotool("key z");
    desktop.wait_for("clusters", |desktop| desktop.count(PICTURE, WALL) == 0);
    desktop.xdotool("key z");
    wait_to_see(&mut desktop, "one layer all over the wall", PICTURE, ONE_LAYER, wall);
    desktop.press("space", "yard - frustum - 26 of 26 drawn");
    desktop.wait_for("more layers", |desktop| desktop.count(PICTURE, ONE_LAYER) < wall - 3_000);

    desktop.open("yard.glb --size 700x500 --shading flat --always-cull");
    wait_to_see(&mut desktop, "the whole yard", PICTURE, WALL, 500);
    let still = desktop.count(PICTURE, WALL);
    desktop.xdotool("key p");
    desktop.wait_for("the camera to move", |desktop| desktop.count(PICTURE, WALL) != still);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn comparing_marks_what_an_occluder_in_the_open_hides() {
    let mut desktop = desktop();
    let (scene, copy) = (desktop.folder().join("yard.glb"), desktop.folder().join("wrong.glb"));
    let in_the_open = import::OccluderBox::new(Vec3::Z * -2.0, Default::default(), Vec3::new(3.0, 3.0, 0.1));
    import::save_occluders(&import::load(scene).unwrap(), copy, &[in_the_open]).unwrap();
    desktop.open(&format!("wrong.glb --cull proxy {OPTIONS}"));
    desktop.wait_for_title("wrong - proxy - 0 of 26 drawn");
    assert_eq!(desktop.count(PICTURE, BAD), 0);
    desktop.xdotool("key k");
    wait_to_see(&mut desktop, "the missing wall", PICTURE, BAD, 50_000);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn it_outlives_a_hidden_or_tiny_window_and_ends_with_status_3_if_that_is_destroyed() {
    let mut desktop = desktop();
    desktop.open(&format!("yard.glb {OPTIONS}"));
    desktop.xdotool("windowunmap --sync WINDOW windowmap --sync WINDOW windowsize --sync WINDOW 1 1");
    desktop.wait_for("the wall to go", |desktop| desktop.count(PICTURE, WALL) == 0);
    desktop.xdotool("windowsize WINDOW 700 500");
    wait_to_see(&mut desktop, "the wall again", PICTURE, WALL, 50_000);
    desktop.xdotool("windowclose WINDOW");
    assert_eq!(desktop.wait_for_exit(), Some(3));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_broken_first_scene_ends_with_status_2() {
    let mut desktop = desktop();
    std::fs::write(desktop.folder().join("broken.glb"), "glTF").unwrap();
    desktop.launch("broken.glb");
    assert_eq!(desktop.wait_for_exit(), Some(2));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_level_is_measured_and_its_report_saved_and_escape_cancels_without_quitting() {
    let mut desktop = desktop();
    desktop.open("yard.glb --size 700x500 --shading flat");
    let comes_to = |desktop: &mut Desktop, key: &str, end: &str| {
        desktop.xdotool(&format!("key {key}"));
        desktop.wait_for(end, |desktop| desktop.title().ends_with(&format!("{end} - Occlux")));
    };
    comes_to(&mut desktop, "8", "measuring");
    comes_to(&mut desktop, "Escape", "drawn");
    comes_to(&mut desktop, "8", "measured");
    comes_to(&mut desktop, "Return", "drawn");
    let report = std::fs::read_to_string(desktop.folder().join("occlux-yard-report.html")).unwrap();
    assert!(report.contains("60 frames at 400x500") && report.contains("no pixel of any frame is wrong"));
}
