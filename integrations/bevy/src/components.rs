//! What an app can say to the plugin, and ask of it.

use bevy::prelude::*;

/// What decides whether a camera draws a mesh.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub enum OccluxMode {
    /// Bevy alone.
    Off,
    /// The depth of the opaque meshes. It is exact even if an [`OccluderBox`] is wrong.
    #[default]
    Hybrid,
    /// The depth of generated proxies and of each [`OccluderBox`]. It costs less and hides less, and is exact
    /// while every box lies inside something opaque.
    Proxy,
}

/// How one camera is culled. It may be added, changed or removed on any frame.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq, Reflect)]
#[reflect(Component, Default, Debug, Clone, PartialEq)]
pub struct OccluxSettings {
    /// What decides.
    pub mode: OccluxMode,
    /// Keep culling even while that costs more than it saves.
    pub always_cull: bool,
    /// Also leave out of the camera's shadow cascades the casters whose shadows it cannot see. That is done only with
    /// `Msaa::Off`.
    pub cull_shadows: bool,
}

impl OccluxSettings {
    /// The camera is left to Bevy.
    pub const OFF: Self = Self { mode: OccluxMode::Off, always_cull: false, cull_shadows: false };
}

impl Default for OccluxSettings {
    fn default() -> Self {
        Self { mode: OccluxMode::default(), always_cull: false, cull_shadows: true }
    }
}

/// The plugin leaves this entity's mesh alone: it is never culled, and hides nothing.
///
/// The glTF markup `"cull": "never"` puts it on a node's primitives.
#[derive(Component, Debug, Clone, Copy, Default, Reflect)]
#[reflect(Component, Default, Debug, Clone)]
pub struct NeverCull;

/// A box that sight does not pass through. It follows its entity's position, rotation, visibility and render layers.
///
/// In [`OccluxMode::Hybrid`] it helps to guess what a camera will see after a jump. In [`OccluxMode::Proxy`] it is
/// trusted. The glTF markup `"occluder": [x, y, z]` puts it on a node.
#[derive(Component, Debug, Clone, Copy, Default, PartialEq, Reflect)]
#[reflect(Component, Default, Debug, Clone, PartialEq)]
#[require(Transform, Visibility)]
pub struct OccluderBox {
    /// In world units. The entity's scale is not read.
    pub half_extents: Vec3,
}

/// Whether some camera showed the mesh of this entity, or of any of its descendants. Insert it to have it kept up to date.
///
/// The answer is two or three frames old, and errs toward `true`. It is written only when it changes, so `Changed<Seen>`
/// works. While any entity has one, no camera backs off.
#[derive(Component, Debug, Clone, Copy, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default, Debug, Clone, PartialEq)]
pub struct Seen(pub(crate) bool);

impl Seen {
    /// The answer.
    pub fn get(self) -> bool {
        self.0
    }
}
