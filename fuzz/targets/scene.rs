//! The glTF importer: whatever it accepts must be a model that the renderer can take, and that can
//! be saved and read again.
//!
//! Changing bytes at random nearly always breaks the JSON, so most mutations change one JSON value
//! or a stretch of the binary chunk, which is where the images and compressed meshes lie.
#![no_main]

use std::sync::LazyLock;

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use occlux::import;
use occlux::model::Model;
use serde_json::{Value, json};

fuzz_target!(|bytes: &[u8]| match import::from_bytes(bytes, None) {
    Ok(model) => {
        check(&model);
        // Writing files is slow, so only a share of the inputs go round.
        if crc32fast::hash(bytes).is_multiple_of(16) {
            save_and_reopen(bytes, &model);
        }
    }
    Err(error) => assert!(!error.to_string().contains(char::is_control)),
});

fn check(model: &Model) {
    for primitive in &model.primitives {
        let (mesh, vertices) = (&primitive.mesh, primitive.mesh.positions.len());
        assert!(primitive.material < model.materials.len());
        assert!(!mesh.indices.is_empty() && mesh.indices.iter().all(|&index| (index as usize) < vertices));
        assert!(
            [mesh.normals.len(), mesh.uvs.len(), mesh.colors.len()].iter().all(|&n| n == 0 || n == vertices)
        );
        assert!(mesh.positions.iter().chain(&mesh.normals).all(|vector| vector.is_finite()));
    }
    for placed in &model.placements {
        assert!(placed.primitive < model.primitives.len() && placed.transform.is_finite());
        assert_ne!(placed.transform.matrix3.as_dmat3().determinant(), 0.0);
    }
    assert_eq!(model.exact_bounds().is_empty(), model.placements.is_empty());
    assert!(!model.warnings.iter().any(|warning| warning.contains(char::is_control)));
}

fn save_and_reopen(bytes: &[u8], model: &Model) {
    let folder = tempfile::tempdir().unwrap();
    let (source, copy) = (folder.path().join("source"), folder.path().join("copy.glb"));
    if import::export(model, &copy).is_ok() {
        // Rounding may carry a number at the very end of the range past it.
        match import::from_bytes(&std::fs::read(&copy).unwrap(), None) {
            Ok(exported) => assert_eq!(exported.triangles(), model.triangles()),
            Err(error) => assert!(error.to_string().contains("not finite"), "{error}"),
        }
    }
    std::fs::write(&source, bytes).unwrap();
    let Ok(model) = &import::load(&source) else { return };
    let mut boxes = import::OccluderBox::all_in(model);
    boxes.pop();
    boxes.iter_mut().step_by(2).for_each(|edited| edited.position.x += 1.0);
    if import::save_occluders(model, &copy, &boxes).is_ok() {
        let saved = import::from_bytes(&std::fs::read(&copy).unwrap(), None).unwrap();
        assert_eq!(import::OccluderBox::all_in(&saved).len(), boxes.len());
        assert_eq!(saved.placements.len(), model.placements.len());
    }
}

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let Some((mut document, mut bin)) = split(&data[..size]).filter(|_| rng.u8(..12) > 0) else {
        return fuzzer_mutate(data, size, most);
    };
    if bin.is_empty() || rng.bool() {
        mutate_json(&mut document, &mut rng);
    } else {
        let start = rng.usize(..bin.len());
        let length = rng.usize(1..=(bin.len() - start).min(32));
        fuzzer_mutate(&mut bin[start..start + length], length, length);
    }
    let file = join(&document, &bin);
    if file.len() > most {
        return fuzzer_mutate(data, size, most);
    }
    data[..file.len()].copy_from_slice(&file);
    file.len()
});

fn split(file: &[u8]) -> Option<(Value, Vec<u8>)> {
    if !file.starts_with(b"glTF") {
        return Some((serde_json::from_slice(file).ok()?, Vec::new()));
    }
    let end = 20 + u32::from_le_bytes(file.get(12..16)?.try_into().ok()?) as usize;
    Some((serde_json::from_slice(file.get(20..end)?).ok()?, file.get(end + 8..).unwrap_or_default().to_vec()))
}

fn join(document: &Value, bin: &[u8]) -> Vec<u8> {
    let text = document.to_string();
    let word = |number: usize| (number as u32).to_le_bytes();
    let length = 28 + text.len() + bin.len();
    [
        b"glTF",
        &word(2),
        &word(length),
        &word(text.len()),
        b"JSON",
        text.as_bytes(),
        &word(bin.len()),
        b"BIN\0",
        bin,
    ]
    .concat()
}

/// Values at the edges of ranges, and the words that the importer knows.
static VALUES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let numbers = json!([-1, 0.5, 1e-30, 1e30, 3e38, 1e300, 255, 256, 65535, 65536, 2147483648u32, u32::MAX]);
    let codes = json!([5120, 5121, 5122, 5123, 5125, 5126, 9728, 33071, 33648, null, true, false, [], {}]);
    let words = json!([
        "SCALAR",
        "VEC2",
        "VEC3",
        "VEC4",
        "MAT4",
        "ATTRIBUTES",
        "TRIANGLES",
        "INDICES",
        "OCTAHEDRAL",
        "QUATERNION",
        "EXPONENTIAL",
        "COLOR",
        "MASK",
        "BLEND",
        "mesh",
        "only",
        "never",
        "1, 2, 3",
        "a-occ.001",
        "b-occonly",
        "data:;base64,AAAA",
        "a\\b%20\n.bin",
        [0, 0, 0],
        [0, 1, 0, 0],
        [1, -1, 1e-30]
    ]);
    [numbers, codes, words].iter().flat_map(|list| list.as_array().unwrap().clone()).collect()
});

fn mutate_json(document: &mut Value, rng: &mut Rng) {
    let mut places = Vec::new();
    list_places(document, String::new(), &mut places);
    let [place, other] = [(); 2].map(|()| rng.choice(&places).unwrap());
    let donor = document.pointer(other).cloned().unwrap_or_default();
    let Some(value) = document.pointer_mut(place) else { return };
    match (value, rng.u8(..8)) {
        (value, 0) => *value = donor,
        (Value::Array(items), 1..=3) if !items.is_empty() => {
            items.push(items[rng.usize(..items.len())].clone())
        }
        (Value::Array(items), 4..=6) if !items.is_empty() => drop(items.remove(rng.usize(..items.len()))),
        (Value::Object(entries), 1..=4) => {
            drop(entries.insert(other.rsplit('/').next().unwrap().into(), donor))
        }
        (Value::Object(entries), 5..=6) => entries.retain(|_, _| rng.u8(..4) > 0),
        (Value::Number(number), 1..=2) => *number = rng.u8(..8).into(),
        (Value::Number(number), 3..=4) => {
            *number = number.as_i64().unwrap_or(0).saturating_add(rng.i64(-4..=4)).into()
        }
        (Value::Number(number), 5) => *number = (rng.u32(..) >> rng.u32(..32)).into(),
        (value, _) => *value = rng.choice(&*VALUES).unwrap().clone(),
    }
}

fn list_places(value: &Value, place: String, places: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(i, item)| list_places(item, format!("{place}/{i}"), places))
        }
        Value::Object(entries) => {
            entries.iter().for_each(|(key, item)| list_places(item, format!("{place}/{key}"), places))
        }
        _ => {}
    }
    places.push(place);
}
