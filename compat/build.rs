//! Sets the `cfg` that `src/gpu/compat.rs` reads: `occlux_wgpu_29` for the package `occlux-wgpu-29`.

fn main() {
    println!("cargo::rerun-if-changed=../build.rs");
    println!("cargo::rustc-check-cfg=cfg(occlux_suspends, occlux_wgpu_29, occlux_wgpu_31)");
    println!(r#"cargo::rustc-check-cfg=cfg(feature, values("viewer"))"#);
    println!("cargo::rustc-cfg={}", env!("CARGO_PKG_NAME").replace('-', "_"));
}
