//! The packages for other versions of wgpu build the same source, so they need the same crates.

use std::collections::BTreeSet;

/// The lines that name a dependency of the library or of the program without its viewer.
fn dependencies(folder: &str, wgpu: u32) -> BTreeSet<String> {
    let text =
        std::fs::read_to_string(format!("{}/{folder}/Cargo.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let is_left_out =
        |line: &str| ["egui", "epaint", "rfd", "winit", "#"].iter().any(|name| line.starts_with(name));
    let tables = text.split("\n[").filter_map(|table| table.split_once("]\n"));
    let wanted = tables.filter(|(name, _)| {
        name.ends_with("dependencies") && !name.contains("dev-") && !name.contains("occlux_suspends")
    });
    wanted
        .flat_map(|(name, lines)| lines.lines().map(move |line| (name, line)))
        .filter(|(_, line)| !line.is_empty() && !is_left_out(line))
        .map(|(name, line)| {
            let versioned =
                |line: String, name| line.replace(&format!("{name} = {{ version = \"{wgpu}\""), name);
            format!("{name}: {}", ["wgpu", "naga"].into_iter().fold(line.to_owned(), versioned))
        })
        .collect()
}

#[test]
fn every_package_has_the_same_dependencies_but_for_wgpu_and_its_naga() {
    let root = dependencies(".", 30);
    assert!(
        root.iter().any(|line| line.starts_with("dependencies: wgpu,")),
        "the root package is on wgpu 30"
    );
    for version in [29, 31] {
        let other = dependencies(&format!("compat/wgpu-{version}"), version);
        assert_eq!(Vec::from_iter(root.symmetric_difference(&other)), [""; 0], "wgpu {version}");
    }
}
