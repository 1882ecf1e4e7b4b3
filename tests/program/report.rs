//! `occlux report`.

use serde_json::Value;

use crate::{command, finish, occlux};

fn written(folder: &tempfile::TempDir, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(folder.path().join(name)).unwrap()).unwrap()
}

#[test]
fn a_report_holds_the_adapter_and_the_results() {
    let folder = tempfile::tempdir().unwrap();
    occlux(folder.path(), "report --frames 1 --scenes train --size 32x18").assert_ok();
    let report = written(&folder, "occlux-report.json");
    assert!(report["adapter"]["limits"]["max_buffer_size"].as_u64().unwrap() >= 1 << 20);
    let (name, runs) = (report["adapter"]["name"].as_str().unwrap(), report["runs"].as_array().unwrap());
    assert_eq!(runs.len(), 4);
    assert_eq!(runs[3]["results"]["size"], serde_json::json!([16, 9]));
    assert!(runs.iter().all(|run| run["results"]["adapter"].as_str().unwrap().starts_with(name)));
    assert!(runs.iter().all(|run| run["passed"] == true), "{runs:#?}");
    for soak in runs[..2].iter().map(|run| &run["results"]) {
        assert!(
            soak["frames"].as_u64() > Some(0)
                && soak["edits"].as_u64() > Some(0)
                && soak["wrong_pixels"] == 0,
            "{soak}"
        );
    }
    let compared = &runs[2]["results"];
    let hybrid = &compared["modes"]["hybrid"];
    assert!(hybrid["median_ms"].as_f64().unwrap() > 0.0);
    // The passes have times exactly if some of the frames had timestamps.
    assert!(hybrid["pass_frames"].as_u64().unwrap() <= compared["frames"].as_u64().unwrap());
    assert_eq!(hybrid["pass_frames"] != 0, hybrid["pass_ms"]["test"].is_number(), "{hybrid}");
}

#[test]
fn a_report_says_that_there_is_no_adapter() {
    let folder = tempfile::tempdir().unwrap();
    let outcome =
        finish(command(folder.path(), "report --out none.json").env("WGPU_ADAPTER_NAME", "no such adapter"));
    assert_eq!(outcome.status, 3);
    assert!(
        written(&folder, "none.json")["adapter"]["error"].as_str().unwrap().contains("no graphics adapter")
    );
}
