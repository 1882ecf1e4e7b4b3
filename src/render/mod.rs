//! The renderer.

pub(crate) mod material;
pub(crate) mod mesh;
