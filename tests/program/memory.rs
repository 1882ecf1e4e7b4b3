//! Under a limit on its memory, the program does its work or says that it cannot.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::commands::{VIEW, folder};

#[test]
fn a_small_scene_is_drawn_or_refused_under_any_limit_on_address_space() {
    let folder = folder(1.0);
    let mut statuses = Vec::new();
    for mebibytes in (700..900).step_by(50).chain((900..2000).step_by(200)).chain([64 << 10]) {
        // A driver that runs out of memory may hang, and `timeout` ends it.
        let script = format!(
            "ulimit -v {}; exec timeout 300 \"$0\" render scene.glb --out out {VIEW}",
            mebibytes << 10
        );
        let mut shell = Command::new("sh");
        let output = shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_occlux")])
            .current_dir(folder.path())
            .output()
            .unwrap();
        let (status, message) = (output.status.code(), String::from_utf8_lossy(&output.stderr));
        let is_refused = matches!(status, Some(2 | 3)) && message.contains("enough memory");
        assert!(status == Some(0) || is_refused, "{mebibytes} MiB: {}\n{message}", output.status);
        statuses.push(status);
    }
    assert_eq!((statuses[0], statuses[statuses.len() - 1]), (Some(3), Some(0)));
}

#[test]
fn a_scene_that_passes_the_counts_and_still_does_not_fit_is_refused_in_triangles() {
    use occlux::model::{Model, Placement, Primitive, Proxies};
    use occlux::{Error, Material, Mesh, Renderer, wgpu};
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 64 << 10, ..Default::default() };
    let gpu = occlux::headless::Gpu::with(wgpu::Features::empty(), limits).unwrap();
    // A mesh of one triangle takes a whole cluster.
    let mut model = Model::default();
    model.materials.push(Material::default());
    for index in 0..1000 {
        model.primitives.push(Primitive::new(Mesh::new(occlux::glam::Vec3::AXES.into(), vec![0, 1, 2]), 0));
        model.placements.push(Placement::new(0, index, Default::default()));
    }
    let refusal =
        model.stage(&mut Renderer::new(&gpu.device, &gpu.queue).unwrap(), Proxies::None).unwrap_err();
    let is_in_triangles =
        matches!(refusal, Error::Limit { what, needed: 1000, limit: 100..800 } if what.contains("triangles"));
    assert!(is_in_triangles, "{refusal}");
}
