//! Public test models and real scenes against counts and bounds from another glTF reader.

use std::collections::BTreeMap;
use std::path::PathBuf;

use occlux::glam::Vec3;
use occlux::import::{self, ErrorKind};
use serde_json::Value;

#[test]
#[ignore = "needs the models in OCCLUX_TEST_DATA"]
fn public_models_match_their_expected_counts_and_bounds() {
    let folder = PathBuf::from(std::env::var_os("OCCLUX_TEST_DATA").expect("OCCLUX_TEST_DATA is set"));
    let text = std::fs::read_to_string(folder.join("expected.json")).unwrap();
    let entries: BTreeMap<String, Value> = serde_json::from_str(&text).unwrap();
    assert!(!entries.is_empty());
    for (name, expected) in entries {
        let loaded = import::load(folder.join(&name));
        if expected["refuse"] == true {
            assert_eq!(loaded.unwrap_err().kind(), ErrorKind::Unsupported, "{name}");
            continue;
        }
        let model = loaded.unwrap();
        assert_eq!(model.placements.len(), expected["instances"], "{name}");
        assert_eq!(model.triangles(), expected["triangles"], "{name}");
        let corner = |key: &str| Vec3::from_array(serde_json::from_value(expected[key].clone()).unwrap());
        let (min, max, bounds) = (corner("min"), corner("max"), model.exact_bounds());
        // The expected figures have six digits.
        let slack = min.abs().max(max.abs()).max_element() * 1e-5;
        assert!(
            bounds.min.abs_diff_eq(min, slack) && bounds.max.abs_diff_eq(max, slack),
            "{name}: {bounds:?}"
        );
        assert!(
            !model.warnings.iter().any(|warning| warning.contains("images[")),
            "{name}: {:?}",
            model.warnings
        );
    }
}
