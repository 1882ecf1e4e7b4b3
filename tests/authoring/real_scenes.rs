//! Proxies of scenes that other people made. They need the folder that `OCCLUX_TEST_DATA` names.

use std::path::Path;

use occlux::glam::Vec3;
use occlux::{ProxyMesh, import};

use crate::shapes::triangles;

fn area(positions: &[Vec3], indices: &[u32]) -> f32 {
    triangles(positions, indices).iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[test]
#[ignore = "needs OCCLUX_TEST_DATA"]
fn the_walls_of_real_scenes_get_proxies() {
    let data = std::env::var_os("OCCLUX_TEST_DATA").expect("OCCLUX_TEST_DATA is set");
    for file in ["godot-rooms/rooms-1024.glb", "duplex/duplex.glb", "intel-castle/castle.glb"] {
        let model = import::load(Path::new(&data).join("scenes").join(file)).expect("the scene loads");
        let (mut whole, mut kept) = (0.0, 0.0);
        for mesh in model.primitives.iter().map(|primitive| &primitive.mesh) {
            whole += area(&mesh.positions, &mesh.indices);
            let proxy = ProxyMesh::generate(&mesh.positions, &mesh.indices, false, ProxyMesh::DEFAULT_BUDGET);
            kept += proxy.map_or(0.0, |proxy| area(proxy.positions(), proxy.indices()));
        }
        assert!(kept > whole * 0.75 && kept < whole, "{file}: {kept} of {whole}");
    }
}
