//! Under a limit on its memory, the program does its work or says that it cannot.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::commands::{VIEW, folder};

#[test]
fn a_small_scene_is_drawn_or_refused_under_any_limit_on_address_space() {
    let folder = folder(1.0);
    let mut statuses = Vec::new();
    for mebibytes in (600..1000).step_by(50).chain([1100, 1200, 1400, 64 << 10]) {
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
