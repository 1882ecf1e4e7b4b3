//! Loading and saving in the real window, while files and the window change.

use std::fs;

use occlux::glam::{Quat, Vec3};
use occlux::import::{self, OccluderBox};
use occlux::{Image, Material, Texture};
use serde_json::Value;

use crate::desktop::Desktop;
use crate::window::{BAD, OPTIONS, PICKED, PICTURE, WALL, desktop, wait_to_see};

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_buffer_outside_the_folder_is_opened_only_if_the_user_allows_it() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let mut desktop = desktop();
    let (folder, scene) = (desktop.folder().to_owned(), desktop.folder().join("level/yard.gltf"));
    fs::create_dir(folder.join("level")).unwrap();
    import::export(&import::load(folder.join("yard.glb")).unwrap(), &scene).unwrap();
    let mut json: Value = serde_json::from_slice(&fs::read(&scene).unwrap()).unwrap();
    let data = std::mem::replace(&mut json["buffers"][0]["uri"], "../yard.bin".into());
    let data = BASE64_STANDARD.decode(data.as_str().unwrap().split_once(',').unwrap().1).unwrap();
    fs::write(folder.join("yard.bin"), data).and_then(|()| fs::write(&scene, json.to_string())).unwrap();

    desktop.launch(&format!("level/yard.gltf {OPTIONS}"));
    desktop.focus("allow.*Occlux");
    desktop.xdotool("key Escape");
    assert_eq!(desktop.wait_for_exit(), Some(2));

    desktop.launch(&format!("level/yard.gltf {OPTIONS}"));
    desktop.focus("allow.*Occlux");
    desktop.press("y", "yard - hybrid - 1 of 26 drawn");
    wait_to_see(&mut desktop, "the wall", PICTURE, WALL, 50_000);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_save_keeps_the_boxes_of_a_newer_export_and_outlives_the_file() {
    let mut desktop = desktop();
    let folder = desktop.folder().to_owned();
    let boxes = |name: &str| OccluderBox::all_in(&import::load(folder.join(name)).unwrap()).len();
    desktop.open(&format!("yard.glb --cull proxy {OPTIONS}"));
    desktop.xdotool("mousemove 520 230 click 1");
    wait_to_see(&mut desktop, "the wall's outline", PICTURE, PICKED, 600);
    desktop.press("n", "yard* - proxy - 1 of 26 drawn");

    let (level, newer) =
        (folder.join("yard.glb"), OccluderBox::new(Vec3::Z * -12.0, Quat::IDENTITY, Vec3::splat(0.2)));
    import::save_occluders(&import::load(&level).unwrap(), &level, &[newer]).unwrap();
    desktop.press("ctrl+s", "yard - proxy - 1 of 26 drawn");
    assert_eq!(boxes("yard-occluders.glb"), 2);

    fs::remove_file(level).unwrap();
    desktop.xdotool("key ctrl+s");
    desktop.wait_for("a second copy", |_| folder.join("yard-occluders-2.glb").exists());
    assert_eq!(["yard-occluders.glb", "yard-occluders-2.glb"].map(boxes), [2, 1]);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_window_may_be_resized_while_a_scene_loads() {
    let mut desktop = desktop();
    write_heavy_scene(&desktop);
    desktop.launch(&format!("heavy.glb {OPTIONS}"));
    desktop.focus("Occlux");
    let mut step = 0;
    desktop.wait_for("the scene", |desktop| {
        step += 1;
        desktop.xdotool(&format!("windowsize WINDOW {} 500", 600 + step % 100));
        desktop.title().contains("drawn")
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_scene_stays_when_the_next_runs_out_of_gpu_memory() {
    let mut desktop = desktop();
    let folder = desktop.folder().to_owned();
    write_heavy_scene(&desktop);
    fs::write(folder.join("zenity"), "#!/bin/sh\necho heavy.glb\n").unwrap();
    fs::set_permissions(folder.join("zenity"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let (source, library) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/viewer/no_memory.c"), folder.join("no_memory.so"));
    let mut compiler = std::process::Command::new("cc");
    assert!(
        compiler.args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(&library).status().unwrap().success()
    );
    desktop.environment =
        vec![("LD_PRELOAD", library.display().to_string()), ("WGPU_ADAPTER_NAME", "llvmpipe".into())];

    // Memory runs out while a second device is opened, and then part of the way through the textures.
    for granted in [0, 3] {
        desktop.open(&format!("yard.glb {OPTIONS}"));
        fs::write(folder.join("full"), vec![0; granted]).unwrap();
        desktop.xdotool("key ctrl+o");
        wait_to_see(&mut desktop, "the error", PICTURE, BAD, 20);
        desktop.press("space", "yard - frustum - 26 of 26 drawn");
        fs::remove_file(folder.join("full")).unwrap();
    }
    desktop.xdotool("key ctrl+o");
    desktop.wait_for("the next scene", |desktop| desktop.title().starts_with("heavy - frustum"));
}

/// Writes `heavy.glb`: the yard with 26 large textures.
fn write_heavy_scene(desktop: &Desktop) {
    let mut model = import::load(desktop.folder().join("yard.glb")).unwrap();
    // Large textures go to the device a few at a time, so the load submits work again and again.
    model.materials = Vec::from_iter((0..26).map(|shade| {
        let mut material = Material::default();
        material.texture = Some(Texture::new(Image::new(2048, 2048, vec![shade; 4 << 22]).into()));
        material
    }));
    model.primitives = (0..26)
        .map(|material| occlux::model::Primitive::new(model.primitives[1].mesh.clone(), material))
        .collect();
    model.placements.iter_mut().enumerate().for_each(|(index, placed)| placed.primitive = index);
    import::export(&model, desktop.folder().join("heavy.glb")).unwrap();
}
