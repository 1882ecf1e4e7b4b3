//! Draws what the culler sees into the host's own pass: bounds, frustums, windows, proxies, the
//! Hi-Z pyramid, clusters and overdraw.
//!
//! [`Lines`] keeps its memory and a [`LinePainter`] its buffer, so once they have grown to a
//! frame's needs neither allocates.
//!
//! ```
//! use occlux::debug::{LinePainter, Lines, reason_color};
//! use occlux::{Camera, Culler, View, wgpu};
//!
//! fn show_bounds(
//!     (lines, painter): (&mut Lines, &mut LinePainter),
//!     (culler, view, camera): (&Culler, &View, &Camera),
//!     pass: &mut wgpu::RenderPass<'_>,
//! ) -> Result<(), occlux::Error> {
//!     lines.clear();
//!     for id in culler.instances() {
//!         lines.on_top(reason_color(view.reason(culler, id))).bounds(culler.bounds(id)?);
//!     }
//!     painter.draw(pass, lines, camera);
//!     Ok(())
//! }
//! ```

mod lines;
mod painter;
mod pipeline;
mod pyramid;
mod surfaces;

pub use lines::{Lines, Pen};
pub use painter::LinePainter;
pub use pipeline::PassFormat;
pub use pyramid::PyramidPainter;
pub use surfaces::{SurfacePainter, Surfaces};

use crate::cull::view::answers::Reason;

/// The colour, as sRGB and alpha, that the viewer gives to each reason.
pub fn reason_color(reason: Reason) -> [u8; 4] {
    match reason {
        Reason::Visible => [80, 220, 130, 255],
        Reason::NeverCulled => [255, 255, 255, 255],
        Reason::Occluded => [255, 85, 85, 255],
        Reason::OutsideFrustum => [110, 140, 190, 255],
        Reason::Portals => [255, 175, 55, 255],
        Reason::Baked => [200, 115, 255, 255],
        Reason::HiddenByHost | Reason::Unknown => [130, 130, 130, 255],
    }
}
