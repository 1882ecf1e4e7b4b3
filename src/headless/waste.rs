//! What a frame submitted for each instance, and how much of that was for nothing.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::Gpu;
use super::picture::Picture;
use crate::core::error::Error;
use crate::cull::draws::Phase;
use crate::gpu::readback::Readback;
use crate::render::{RenderView, Renderer};

/// The triangles that one frame submitted for one instance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Submitted {
    /// All of them.
    pub triangles: u64,
    /// Those in clusters that own no pixel, or for a mesh that is drawn whole, all if it owns none. A
    /// surface that writes no depth never owns one.
    pub unseen: u64,
}

/// What a view's last frame submitted, by [instance index](crate::InstanceId::index). `picture` is that
/// frame's, with ids. A frame that [spilled](crate::Counters::spilled) may have submitted more.
///
/// It waits for a copy of the scene's clusters, so it is for tools and not for every frame.
///
/// # Errors
/// If the scene was edited since the frame, or the device is lost.
pub async fn submitted(
    gpu: &Gpu,
    renderer: &Renderer,
    view: &RenderView,
    picture: &Picture,
) -> Result<BTreeMap<u32, Submitted>, Error> {
    let phases =
        [renderer.culler().draws(view, Phase::First)?, renderer.culler().draws(view, Phase::Second)?];
    let records = copies_of(gpu, phases[0].record_buffers()).await?;
    let stream = copies_of(gpu, phases[0].stream_buffers()).await?;

    let (owners, mut all) = (picture.owners(), BTreeMap::<u32, Submitted>::new());
    let [first, second] = phases.map(|draws| {
        let instances =
            draws.drawn_instances(&records).map(|(instance, triangles)| (instance, triangles, 0..u32::MAX));
        let clusters = draws.drawn_bins(&stream).into_iter().flat_map(|bin| bin.clusters);
        instances.chain(clusters.map(|it| (it.instance, it.triangles, it.vertex_ids))).collect::<Vec<_>>()
    });
    // The second phase may draw again what the first did.
    let in_first: HashSet<_> = first.iter().collect();
    let both = first.iter().chain(second.iter().filter(|drawn| !in_first.contains(drawn)));
    for (instance, triangles, vertex_ids) in both.filter(|(_, triangles, _)| *triangles > 0).cloned() {
        let sum = all.entry(instance).or_default();
        sum.triangles += u64::from(triangles);
        sum.unseen += if owns_a_pixel(&owners, instance, vertex_ids) { 0 } else { triangles.into() };
    }
    Ok(all)
}

/// Whether an instance shows a triangle that has any of these vertices. `owners` are a [picture's](Picture::owners).
pub(super) fn owns_a_pixel(owners: &[[u32; 2]], instance: u32, vertex_ids: Range<u32>) -> bool {
    let next = owners.get(owners.partition_point(|&owner| owner < [instance, vertex_ids.start]));
    next.is_some_and(|&owner| owner < [instance, vertex_ids.end])
}

/// Waits for the contents of some buffers.
pub(super) async fn copies_of<const N: usize>(
    gpu: &Gpu,
    buffers: [&wgpu::Buffer; N],
) -> Result<[Vec<u32>; N], Error> {
    let (mut readback, mut encoder) = (Readback::default(), gpu.encoder());
    for (index, buffer) in buffers.into_iter().enumerate() {
        readback.request(&gpu.device, &mut encoder, &[(buffer, 0..buffer.size())], index);
    }
    gpu.queue.submit([encoder.finish()]);
    gpu.idle().await?;
    let mut copies = std::array::from_fn(|_| Vec::new());
    readback.collect(|index, words| copies[index] = words.to_vec());
    if copies.iter().any(Vec::is_empty) {
        return Err(Error::Lost("a frame's lists did not come back".into()));
    }
    Ok(copies)
}
