//! The emitter for shapes that are made of [`Clusters`](crate::Clusters). The indices of all the visible clusters of
//! a bin go into one buffer, the *stream*, so that one draw holds any number of meshes.
//!
//! `tables` is what it knows of the scene, `capacity` and `layout` are its memory in a view, `passes` writes the
//! indices on the GPU, and `draws` hands them to wgpu.

pub(super) mod capacity;
mod clusters;
pub(crate) mod draws;
#[cfg(feature = "headless")]
pub(crate) mod inspect;
pub(super) mod layout;
pub(super) mod passes;
mod ranks;
pub(super) mod tables;
