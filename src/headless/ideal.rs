//! The least that any culler of clusters could draw, as a yardstick.

use super::Gpu;
use super::canvas::Canvas;
use super::picture::Picture;
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::settings::Mode;
use crate::render::{RenderView, Renderer};

/// The most frames that a view's lists take to grow to what it needs.
const MOST_FRAMES: usize = 4;

/// Leaves in `view` only the clusters that own a pixel, and the sorted ones that depth does not hide,
/// for [`Renderer::redraw`] to draw at no cost of culling. Returns the whole picture that they came from.
///
/// It moves all the renderer's meshes to the stream for good, so give it a renderer and a view of its own.
///
/// # Errors
/// As for [`Renderer::render`], or if the device is lost.
pub fn keep_only_owners(
    gpu: &Gpu,
    renderer: &mut Renderer,
    view: &mut RenderView,
    camera: &Camera,
    canvas: &Canvas,
) -> Result<Picture, Error> {
    renderer.stream_everything()?;
    (view.owners, *view.settings_mut()) = (None, Mode::Hybrid.into());
    view.settings_mut().always_cull = true;
    let mut encoder = gpu.encoder();
    renderer.render(&mut encoder, view, camera, &canvas.target_with_ids())?;
    let picture = canvas.read(encoder)?;

    view.owners = Some(picture.owners());
    for _ in 0..MOST_FRAMES {
        let mut encoder = gpu.encoder();
        renderer.render(&mut encoder, view, camera, &canvas.target())?;
        gpu.finish(encoder)?;
        view.poll();
        if view.counters().is_some_and(|counters| !counters.spilled) {
            break;
        }
    }
    Ok(picture)
}
