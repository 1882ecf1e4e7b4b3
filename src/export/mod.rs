//! Writes glTF: a whole model, or an editor's boxes into a copy of a file.
//!
//! The writers share the reader's schema, limits and errors, so that what is written reads back.
//! Their public paths are in [`import`](crate::import).

mod as_shown;
mod assets;
mod boxes;
mod carry;
pub(crate) mod glb;
mod materials;
mod merge;
mod nodes;
mod rewrite;
pub(crate) mod save;
mod transform;
mod writer;
