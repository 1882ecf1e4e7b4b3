//! Occlusion culling for Bevy that changes what a frame costs, never what it shows.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_occlux::OccluxPlugin;
//!
//! App::new().add_plugins((DefaultPlugins, OccluxPlugin::default())).run();
//! ```
//!
//! Every 3D camera is then culled. The plugin draws a depth buffer of its own with [Occlux](occlux), tests each mesh
//! against it, and takes the hidden ones out of the lists that Bevy's GPU preprocessing reads. Bevy draws the rest
//! with its own pipelines. Whatever the plugin cannot bound is left in those lists.
//!
//! | To | Use |
//! |---|---|
//! | Turn it off, or change it, for one camera | [`OccluxSettings`] |
//! | Have it leave a mesh alone | [`NeverCull`] |
//! | Tell it of a wall that it cannot find | [`OccluderBox`] |
//! | Ask whether an entity showed | [`Seen`] |
//! | See what it saves | [`OccluxCounters`] |

mod components;
mod counters;
#[cfg(feature = "gltf")]
mod markup;
mod render;

use bevy::prelude::*;

pub use self::components::{NeverCull, OccluderBox, OccluxMode, OccluxSettings, Seen};
pub use self::counters::OccluxCounters;

/// Culls the meshes that are hidden from each 3D camera. Add it after `DefaultPlugins`.
#[derive(Debug, Clone, Default)]
pub struct OccluxPlugin {
    /// For the cameras that have no [`OccluxSettings`] of their own.
    pub settings: OccluxSettings,
}

impl Plugin for OccluxPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(counters::plugin);
        #[cfg(feature = "gltf")]
        app.add_systems(PostUpdate, markup::add_components);
    }

    /// Only now has Bevy a device, and so knows whether it can preprocess meshes on the GPU.
    fn finish(&self, app: &mut App) {
        render::install(app, self.settings);
    }
}
