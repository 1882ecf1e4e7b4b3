//! One module for each command.

pub mod bake;
pub mod check;
pub mod compare;
pub mod info;
pub mod measure;
pub mod preview;
pub mod render;
pub mod report;
pub mod soak;
pub mod tour;
