//! The built-in scenes. Each is the same every time, and has a tour of 60 poses with two cuts.

mod builder;
mod canvas;
mod city;
mod field;
mod nature;
mod offices;
mod stage;
mod train;

pub use city::city;
pub use field::field;
pub use offices::offices;
pub use train::{Train, train};

use crate::model::Model;

/// The names that [`by_name`] knows.
pub const NAMES: &[&str] = &["city", "offices", "train", "field"];

/// The built-in scene with one of the [`NAMES`].
pub fn by_name(name: &str) -> Option<Model> {
    match name {
        "city" => Some(city()),
        "offices" => Some(offices()),
        "train" => Some(train()),
        "field" => Some(field()),
        _ => None,
    }
}
