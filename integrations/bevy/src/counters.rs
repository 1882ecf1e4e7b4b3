//! What culling has saved, as a resource and in Bevy's diagnostics.

use bevy::diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy::prelude::*;

/// The latest frame that has come back from the GPU, summed over the cameras that were culled.
///
/// Meshes are counted only if they are in the frustum.
#[derive(Resource, Debug, Clone, Copy, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct OccluxCounters {
    /// The cameras that were culled. One that is off, or has backed off, adds nothing to any counter.
    pub cameras: u32,
    /// The meshes that Bevy drew.
    pub meshes_drawn: u32,
    /// The meshes that it was spared.
    pub meshes_hidden: u32,
    /// The triangles of those that it drew.
    pub triangles_drawn: u64,
    /// The triangles that it was spared.
    pub triangles_hidden: u64,
    /// The triangles that it was spared in shadow cascades.
    pub shadow_triangles_hidden: u64,
}

impl OccluxCounters {
    /// The diagnostic of [`Self::cameras`].
    pub const CAMERAS: DiagnosticPath = DiagnosticPath::const_new("occlux/cameras");
    /// The diagnostic of [`Self::meshes_drawn`].
    pub const MESHES_DRAWN: DiagnosticPath = DiagnosticPath::const_new("occlux/meshes_drawn");
    /// The diagnostic of [`Self::meshes_hidden`].
    pub const MESHES_HIDDEN: DiagnosticPath = DiagnosticPath::const_new("occlux/meshes_hidden");
    /// The diagnostic of [`Self::triangles_drawn`].
    pub const TRIANGLES_DRAWN: DiagnosticPath = DiagnosticPath::const_new("occlux/triangles_drawn");
    /// The diagnostic of [`Self::triangles_hidden`].
    pub const TRIANGLES_HIDDEN: DiagnosticPath = DiagnosticPath::const_new("occlux/triangles_hidden");
    /// The diagnostic of [`Self::shadow_triangles_hidden`].
    pub const SHADOW_TRIANGLES_HIDDEN: DiagnosticPath =
        DiagnosticPath::const_new("occlux/shadow_triangles_hidden");

    fn measurements(self) -> [(DiagnosticPath, f64); 6] {
        [
            (Self::CAMERAS, self.cameras.into()),
            (Self::MESHES_DRAWN, self.meshes_drawn.into()),
            (Self::MESHES_HIDDEN, self.meshes_hidden.into()),
            (Self::TRIANGLES_DRAWN, self.triangles_drawn as f64),
            (Self::TRIANGLES_HIDDEN, self.triangles_hidden as f64),
            (Self::SHADOW_TRIANGLES_HIDDEN, self.shadow_triangles_hidden as f64),
        ]
    }
}

pub(crate) fn plugin(app: &mut App) {
    for (path, _) in OccluxCounters::default().measurements() {
        app.register_diagnostic(Diagnostic::new(path));
    }
    app.init_resource::<OccluxCounters>().add_systems(PreUpdate, measure);
}

fn measure(counters: Res<OccluxCounters>, mut diagnostics: Diagnostics) {
    for (path, value) in counters.measurements() {
        diagnostics.add_measurement(&path, || value);
    }
}
