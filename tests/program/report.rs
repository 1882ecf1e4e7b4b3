//! `occlux report`.

use serde_json::Value;

use crate::{command, finish, occlux};

fn written(folder: &tempfile::TempDir, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(folder.path().join(name)).unwrap()).unwrap()
}

#[test]
fn a_report_holds_the_adapter_and_the_results() {
    let folder = tempfile::tempdir().unwrap();
    occlux(folder.path(), "report --frames 0 --scenes train --size 32x18").assert_ok();
    let report = written(&folder, "occlux-report.json");
    assert!(report["adapter"]["limits"]["max_buffer_size"].as_u64().unwrap() >= 1 << 20);
    let (name, runs) = (report["adapter"]["name"].as_str().unwrap(), report["runs"].as_array().unwrap());
    assert_eq!(runs.len(), 3);
    assert!(runs.iter().all(|run| run["results"]["adapter"].as_str().unwrap().starts_with(name)));
    assert!(runs[2]["results"]["modes"]["hybrid"]["median_ms"].as_f64().unwrap() > 0.0);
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
