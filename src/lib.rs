//! GPU-driven occlusion culling for wgpu. It changes what a frame costs, never what it shows.
//!
//! Compute shaders build a quarter-resolution depth pyramid, test bounding boxes against it and
//! write the indirect draws that the main pass consumes. Results come back a frame late, without a
//! stall. The host owns the device, encoder and targets.
//!
//! | To | Start at |
//! |---|---|
//! | Embed it, step by step | the [`guide`] |
//! | Have it draw your meshes | [`Renderer`] |
//! | Cull for your own pipelines | [`Culler`] |
//! | Choose how a camera culls, and read its results | [`View`], [`Mode`] |
//! | Ask what shows through an opening, on the CPU | [`Window`] |
//! | Load, check and bake whole scenes | [`model`], [`check`], [`bake`] |
//! | Draw bounds, frustums, proxies and the pyramid | [`debug`] |
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `import` | glTF files and camera paths |
//! | `headless` | A device, a canvas and exact comparison of pictures, with no window |
//! | `parallel` | Baking and checking on every core |
//! | `program` | All of those, and the `occlux` command |
//! | `viewer` (default) | The command's window |

mod cull;
mod error;
mod geometry;
mod gpu;
mod render;

pub mod bake;
pub mod check;
pub mod debug;
#[doc = include_str!("../docs/embedding.md")]
pub mod guide {}
#[cfg(feature = "headless")]
pub mod headless;
#[cfg(feature = "import")]
pub mod import;
pub mod model;
pub mod scenes;

pub use glam;
pub use wgpu;

pub use cull::device::{WANTED_FEATURES, check_adapter, required_limits};
pub use cull::draws::{Draws, IndirectCall, Phase};
pub use cull::settings::{Mode, Policy, Settings};
pub use cull::shape::{
    Anchor, Draw, Instance, InstanceId, Occluder, OccluderId, PortalId, RoomId, Shape, ShapeId,
};
pub use cull::target::{DepthTarget, Viewport};
pub use cull::{
    Counters, Culler, Memory, Method, Pass, PyramidLevel, Reason, Timings, View, ViewMemory, Visibility,
};
pub use error::Error;
pub use geometry::bounds::{Aabb, Obb};
pub use geometry::camera::{Camera, DepthOrder};
pub use geometry::{cells::*, proxy::*, window::*};
pub use render::edit::{MaterialId, MeshId, MeshOptions};
pub use render::lighting::{Lighting, Shading};
pub use render::material::{Alpha, Image, Material, Texture};
pub use render::mesh::{Mesh, Topology};
pub use render::target::Target;
pub use render::{RenderView, Renderer};
