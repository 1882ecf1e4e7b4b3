//! Bounds, cameras, windows, rooms, cells and proxy meshes: plain CPU code with no wgpu.

pub(crate) mod bits;
pub(crate) mod bounds;
pub(crate) mod camera;
pub(crate) mod cells;
pub(crate) mod proxy;
pub(crate) mod rooms;
pub(crate) mod tree;
pub(crate) mod window;
