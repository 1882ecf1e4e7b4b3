//! The emitter for shapes that are made from a [`Draw`](crate::Draw). Each gets one indirect draw *record*, which
//! draws all its visible instances from the host's own buffers, and a list of their ids.
//!
//! `batches` is what it knows of the scene, `layout` is its memory in a view, `passes` writes the records on the
//! GPU, and `draws` hands them to wgpu.

pub(super) mod batches;
pub(crate) mod draws;
#[cfg(feature = "headless")]
mod inspect;
pub(super) mod layout;
pub(super) mod passes;
