//! GPU-driven occlusion culling for wgpu.

mod error;
mod geometry;
mod render;

pub mod bake;
pub mod check;
#[cfg(feature = "import")]
pub mod import;
pub mod model;
pub mod scenes;

pub use glam;
pub use wgpu;

pub use error::Error;
pub use geometry::bounds::{Aabb, Obb};
pub use geometry::camera::{Camera, DepthOrder};
pub use geometry::{cells::*, proxy::*, rooms::*, window::*};
pub use render::material::{Alpha, Image, Material, Texture};
pub use render::mesh::{Mesh, Topology};
