//! Tells a mistake in markup from another program's use of the same key, as in `"room": "Kitchen"`.

use serde_json::Value;

/// Whether a value that is not markup was meant to be. `words` are those that its key takes, and
/// `has_extents` says whether it takes half extents.
pub(super) fn is_attempt(value: &Value, words: &[&str], has_extents: bool) -> bool {
    match value {
        Value::Object(entries) => has_extents && entries.keys().any(|key| names_extents(key)),
        Value::Array(items) => has_extents && items.iter().any(|item| item.is_number() || item.is_array()),
        Value::String(text) => {
            let text = text.trim().to_ascii_lowercase();
            words.iter().any(|word| is_slip(&text, word))
                || has_extents && (text.split(':').next().is_some_and(names_extents) || lists_numbers(&text))
        }
        _ => false,
    }
}

fn names_extents(key: &str) -> bool {
    let letters: String = key.chars().filter(char::is_ascii_alphabetic).collect();
    ["halfextents", "halfextent", "extents"].iter().any(|name| is_slip(&letters.to_ascii_lowercase(), name))
}

/// Most of its fields are numbers, and more than one, which could be a room's.
fn lists_numbers(text: &str) -> bool {
    let fields = text.split(|c: char| c.is_whitespace() || ",;|()[]".contains(c)).filter(|it| !it.is_empty());
    let numbers = fields.clone().filter(|field| field.parse::<f32>().is_ok()).count();
    numbers > 1 && 2 * numbers > fields.count()
}

/// The word itself, or the word with one letter added, dropped or changed, or two swapped.
fn is_slip(typed: &str, word: &str) -> bool {
    strsim::osa_distance(typed, word) <= 1
}
