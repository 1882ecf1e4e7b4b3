//! Exactness and cull rates on other people's scenes.

use std::path::Path;

#[test]
#[ignore = "needs OCCLUX_TEST_DATA"]
fn real_scenes_are_exact_and_well_culled_with_no_authoring() {
    let data = std::env::var_os("OCCLUX_TEST_DATA").expect("OCCLUX_TEST_DATA names the folder of test data");
    let folder = tempfile::TempDir::new().unwrap();
    // The largest share of the frustum's instances that hybrid may draw, and the poses to take.
    for (scene, share, poses) in [
        ("godot-rooms/rooms-1024.glb", 0.05, 3),
        ("intel-castle/castle.glb", 0.5, 12),
        ("duplex/duplex.glb", 0.5, 24),
        ("kenney-city/city.glb", 0.99, 6),
        ("truck-town/town_model.gltf", 1.0, 6),
    ] {
        let scene = Path::new(&data).join("scenes").join(scene);
        let path = std::fs::read_to_string(scene.with_extension("path")).unwrap();
        std::fs::write(folder.path().join("path"), path.lines().take(poses).collect::<Vec<_>>().join("\n"))
            .unwrap();
        let arguments = "compare --json --cull frustum,proxy,hybrid --always-cull --shading flat --size 427x241 --path path";
        let modes =
            crate::finish(crate::command(folder.path(), arguments).arg(&scene)).json(0)["modes"].take();
        let drawn = |mode: &str| modes[mode]["drawn"].as_f64().unwrap();
        assert!(modes["proxy"]["wrong_pixels"] == 0 && modes["hybrid"]["wrong_pixels"] == 0, "{scene:?}");
        assert!(
            drawn("hybrid") < drawn("frustum") * share,
            "{scene:?}: {} of {}",
            drawn("hybrid"),
            drawn("frustum")
        );
    }
}
