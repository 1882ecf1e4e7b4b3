//! Bounds, cameras, windows, rooms, cells, clusters, proxy meshes, handles and errors: plain CPU code with no wgpu.

pub(crate) mod bits;
pub(crate) mod bounds;
pub(crate) mod camera;
pub(crate) mod cells;
pub(crate) mod clusters;
pub(crate) mod error;
pub(crate) mod free_list;
pub(crate) mod origin;
pub(crate) mod proxy;
pub(crate) mod rooms;
pub(crate) mod runs;
pub(crate) mod shell;
pub(crate) mod slots;
pub(crate) mod topology;
pub(crate) mod transform;
pub(crate) mod tree;
pub(crate) mod window;
