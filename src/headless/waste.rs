//! What a frame submitted for each instance, and how much of that was for nothing.

use std::collections::BTreeMap;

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
pub fn submitted(
    gpu: &Gpu,
    renderer: &Renderer,
    view: &RenderView,
    picture: &Picture,
) -> Result<BTreeMap<u32, Submitted>, Error> {
    let phases =
        [renderer.culler().draws(view, Phase::First)?, renderer.culler().draws(view, Phase::Second)?];
    let (mut readback, mut encoder) = (Readback::default(), gpu.encoder());
    for (index, buffer) in phases[0].ledgers().iter().enumerate() {
        readback.request(&gpu.device, &mut encoder, &[(buffer, 0..buffer.size())], index);
    }
    gpu.finish(encoder)?;
    let mut copies: [Vec<u32>; 4] = Default::default();
    readback.collect(|index, words| copies[index] = words.to_vec());
    if copies.iter().any(Vec::is_empty) {
        return Err(Error::Lost("a frame's lists did not come back".into()));
    }

    let (owners, mut all) = (picture.owners(), BTreeMap::<u32, Submitted>::new());
    for draws in phases {
        draws.each_submitted(copies.each_ref().map(Vec::as_slice), |instance, triangles, ids| {
            let next = owners.get(owners.partition_point(|&owner| owner < [instance, ids.start]));
            let shows = next.is_some_and(|&owner| owner < [instance, ids.end]);
            let sum = all.entry(instance).or_default();
            sum.triangles += u64::from(triangles);
            sum.unseen += if shows { 0 } else { triangles.into() };
        });
    }
    Ok(all)
}
