//! The least that any culler of clusters could draw, as a yardstick for `occlux compare`.

use std::collections::BTreeSet;

use super::Gpu;
use super::canvas::Canvas;
use super::picture::Picture;
use super::waste::{copies_of, owns_a_pixel};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::cull::settings::{Mode, Settings};
use crate::cull::stream::inspect::DrawnBin;
use crate::cull::view::results::Counters;
use crate::render::{RenderView, Renderer, bins};

/// The most frames that a view's lists take to grow to what it needs.
const MOST_FRAMES: usize = 4;

/// Renders a frame, and then rewrites its stream on the CPU to hold only the clusters that own a pixel or lie under a line, and the
/// blended ones that depth does not hide. [`Renderer::redraw`] draws those at no cost of culling, with the shadows that this frame drew. Returns the whole
/// picture, and the counters of what is left.
///
/// It moves all the renderer's meshes to the stream for good, so give it a renderer and a view of its own.
///
/// # Errors
/// As for [`Renderer::render`], or if the device is lost.
pub async fn keep_only_owners(
    gpu: &Gpu,
    renderer: &mut Renderer,
    view: &mut RenderView,
    camera: &Camera,
    canvas: &Canvas,
) -> Result<(Picture, Counters), Error> {
    renderer.stream_everything()?;
    *view.settings_mut() = Settings { always_cull: true, ..Mode::Hybrid.into() };
    view.set_depth_first(Some(true));
    for _ in 0..MOST_FRAMES {
        let mut encoder = gpu.encoder();
        renderer.render(&mut encoder, view, camera, &canvas.target_with_ids())?;
        gpu.queue.submit([encoder.finish()]);
        gpu.idle().await?;
        view.poll();
        if view.counters().is_some_and(|counters| !counters.spilled) {
            break;
        }
    }
    let picture = canvas.picture(gpu.encoder()).await?;
    let mut counters =
        view.counters().ok_or_else(|| Error::Lost("a frame's counters did not come back".into()))?;

    let draws = renderer.culler().draws(view, Phase::Second)?;
    let buffers = draws.stream_buffers();
    let (copies, [calls, indices, ..]) = (copies_of(gpu, buffers).await?, buffers.map(Clone::clone));
    let set_count = |bin: &DrawnBin<'_>, count: u32| {
        gpu.queue.write_buffer(&calls, u64::from(bin.count_at) * 4, &count.to_le_bytes());
    };
    let (all_bins, mut owners, mut drawn) = (draws.drawn_bins(&copies), picture.owners(), BTreeSet::new());

    // A line takes its depth from the faces under it, so those count though it covers them.
    let lines: Vec<_> = all_bins.iter().filter(|bin| bins::LINES.contains(&bin.number)).collect();
    if !lines.is_empty() {
        lines.into_iter().for_each(|bin| set_count(bin, 0));
        let mut encoder = gpu.encoder();
        renderer.redraw(&mut encoder, view, camera, &canvas.target_with_ids())?;
        owners.extend(canvas.picture(encoder).await?.owners());
        owners.sort_unstable();
    }

    (counters.triangles, counters.clusters) = (0, 0);
    for bin in &all_bins {
        let mut kept: Vec<u32> = Vec::new();
        for cluster in &bin.clusters {
            if bins::BLENDED.contains(&bin.number)
                || owns_a_pixel(&owners, cluster.instance, cluster.vertex_ids.clone())
            {
                kept.extend(cluster.indices);
                drawn.insert(cluster.instance);
                counters.triangles += u64::from(cluster.triangles);
                counters.clusters += 1;
            }
        }
        gpu.queue.write_buffer(&indices, u64::from(bin.first_index) * 4, bytemuck::cast_slice(&kept));
        set_count(bin, kept.len() as u32);
    }
    gpu.queue.submit([]);
    gpu.idle().await?;

    let left_out = counters.drawn - drawn.len() as u32;
    let (drawn, culled, occluded) =
        (drawn.len() as u32, counters.culled + left_out, counters.occluded + left_out);
    Ok((picture, Counters { drawn, culled, occluded, ..counters }))
}
