//! GPU-driven occlusion culling for wgpu. It changes what a frame costs, never what it shows.
//!
//! Compute shaders build a quarter-resolution Hi-Z depth pyramid, test bounding boxes against it in two
//! phases and write the indirect draws that the main pass consumes. Results come back a frame late,
//! without a stall. The host owns the device, encoder and targets.
//!
//! | To | Start at |
//! |---|---|
//! | Embed it, step by step | the [`guide`] |
//! | Have it draw your meshes | [`Renderer`] |
//! | Give a material a shader of its own | [`MaterialShader`] |
//! | Cull for your own pipelines | [`Culler`] |
//! | Choose how a camera culls, and read its results | [`View`], [`Mode`] |
//! | Draw distant things with fewer triangles | [`Detail`] |
//! | Ask what shows through an opening, on the CPU | [`Window`] |
//! | Load, check and bake whole scenes | [`model`], [`check`], [`bake`] |
//! | Make a camera path for a scene | [`tour`] |
//! | Draw bounds, frustums, proxies and the pyramid | [`debug`] |
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `markup` | Reading the markup in glTF extras, for hosts with a loader of their own |
//! | `import` | That, with glTF files and camera paths |
//! | `headless` | A device, a canvas and exact comparison of pictures, with no window |
//! | `detail` | Generating levels of detail. It needs a C++ compiler, as `import` does |
//! | `parallel` | Staging, simplifying, baking and checking on every core |
//! | `program` | All of those, and the `occlux` command |
//! | `viewer` (default) | The command's window |

mod core;
mod cull;
#[cfg(feature = "import")]
mod export;
mod gpu;
mod render;
#[cfg(feature = "detail")]
mod simplify;

pub mod bake;
pub mod check;
pub mod debug;
pub mod guide;
#[cfg(feature = "headless")]
pub mod headless;
#[cfg(feature = "import")]
pub mod import;
#[cfg(feature = "markup")]
pub mod markup;
pub mod model;
pub mod scenes;
pub mod tour;

pub use glam;
pub use wgpu;

pub use self::core::bounds::{Aabb, Obb};
pub use self::core::camera::{Camera, DepthOrder};
pub use self::core::cells::Bake;
pub use self::core::cells::error::BakeError;
pub use self::core::clusters::Clusters;
pub use self::core::clusters::detail::Detail;
pub use self::core::error::Error;
pub use self::core::proxy::ProxyMesh;
pub use self::core::proxy::split::split_mesh;
pub use self::core::topology::Topology;
pub use self::core::window::frustum::WindowFrustum;
pub use self::core::window::set::WindowSet;
pub use self::core::window::{Sphere, Window};
pub use cull::device::{WANTED_FEATURES, check_adapter, recommended_limits, required_limits};
pub use cull::draws::{BundleKey, Draws, Phase};
pub use cull::plan::Method;
pub use cull::records::draws::IndirectCall;
pub use cull::settings::{Mode, Policy, Settings};
pub use cull::shadows::cache::ShadowCache;
pub use cull::shadows::draws::ShadowDraws;
pub use cull::shadows::passes::ShadowStage;
pub use cull::shadows::requests::ShadowCounters;
pub use cull::shadows::uniform::ShadowOptions;
pub use cull::shape::{
    Anchor, Draw, DriverId, Instance, InstanceId, Occluder, OccluderId, PortalId, RoomId, Shape, ShapeId,
    StreamDraw,
};
pub use cull::stream::draws::StreamBin;
pub use cull::target::{DepthTarget, Viewport};
pub use cull::view::answers::Reason;
pub use cull::view::results::{Counters, Visibility};
pub use cull::view::timer::{Pass, Timings};
pub use cull::view::{PyramidLevel, View, ViewMemory};
pub use cull::{Culler, Memory};
pub use render::custom::shader::MaterialShader;
pub use render::lights::lighting::{Lighting, Shading, ToneMapping};
pub use render::lights::{Light, LightId, LightKind};
pub use render::materials::MaterialId;
pub use render::materials::image::Image;
pub use render::materials::material::{Alpha, Map, Material, Texture};
pub use render::meshes::MeshId;
pub use render::meshes::mesh::{Mesh, MorphTarget};
pub use render::meshes::prepared::{Emitter, MeshOptions, PreparedMesh};
pub use render::pick::Pick;
pub use render::target::Target;
pub use render::{RenderView, Renderer};
